"""Fixtures for tests that ask a model."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
from fake_vendor import VENDORS, FakeVendor
from llm.shop import shop

# Real names, so that they have a price.
MODELS = {"openai": "openai/gpt-4o", "anthropic": "anthropic/claude-sonnet-4-5"}


@contextmanager
def process(folder, server, vendor, *options):
    command = [sys.executable, "-m", "auditor", "run", folder, "--judge", MODELS[vendor], "--base-url", server.url]
    with subprocess.Popen(
        [*command, "--format", "json", *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as running:
        try:
            yield running
        finally:
            running.kill()


@pytest.fixture
def server():
    with FakeVendor() as running:
        yield running


@pytest.fixture(params=VENDORS)
def vendor(request):
    return request.param


@pytest.fixture
def folder(tmp_path):
    return shop(tmp_path / "shop")


@pytest.fixture
def judge(cli, server, folder):
    """`audit run` on the shop, with a vendor's model or a named one on the fake server."""

    def run(model, *options):
        named = ("--judge", MODELS.get(model, model), "--base-url", server.url)
        return cli("run", folder, *named, "--format", "json", "--retries", 1, *options)

    return run
