import os
import signal
import sys
from dataclasses import dataclass
from json import loads

import pytest
from support import SHARED

from auditor.cli import main


def pytest_configure():
    # A shell starts a background job with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's cache, data or keys, and none downloads a benchmark."""
    monkeypatch.setenv("AUDIT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("AUDIT_DATA_DIR", str(SHARED / "data"))
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("LINES", "24")
    monkeypatch.setattr("auditor.replay.expected.LATER", 0)  # only a test of the clock need wait for it
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmarks and runs. Ask for it in every test that reads them."""
    if not (SHARED / "data").is_dir():
        reason = "needs the public data in ../shared/data"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return SHARED / "data"


@pytest.fixture(scope="session")
def tau():
    """A Python that has τ v0.2."""
    if not (python := os.environ.get("AUDIT_TEST_TAU_PYTHON")):
        reason = "needs AUDIT_TEST_TAU_PYTHON, which .ci/tau prints"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return python


@pytest.fixture(scope="session")
def bfcl():
    """A Python that has bfcl-eval, without the dependencies that only its model clients need."""
    if not (python := os.environ.get("AUDIT_TEST_BFCL_PYTHON")):
        reason = "needs AUDIT_TEST_BFCL_PYTHON, which .ci/bfcl prints"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return python


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return loads(self.out)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the real `audit` command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["audit", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code, *capsys.readouterr())

    return run
