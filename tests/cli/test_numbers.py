"""Every option that takes a number, in every command."""

import math
import sys
from typing import get_args

import pytest
import typer
from fake_vendor import FakeVendor

from auditor import AuditError, ModelOptions, audit
from auditor.cli import app

ONE_TASK = ("run", "demo", "--task", "new-phone")
MEANINGFUL = {("--max-cost", "inf"), ("--seed", "-1"), ("--model-seed", "-1")}
CHECKED_WITH_THE_MODELS = {"--max-cost", "--temperature", "--timeout"}


def numeric_options(command, words=()):
    for parameter in command.params:
        kind = get_args(command.callback.__annotations__[parameter.name])[0]
        if {int, float} & {kind, *get_args(kind)}:
            yield parameter.opts[-1], words
    for name, child in getattr(command, "commands", {}).items():
        yield from numeric_options(child, (*words, name))


# Commands share an option's declaration, so one of them stands for all.
COMMANDS = dict(numeric_options(typer.main.get_command(app)))


@pytest.mark.parametrize("value", ["inf", "nan", "-1"])
@pytest.mark.parametrize("flag", COMMANDS)
def test_a_number_that_makes_no_sense_is_refused_by_name(cli, flag, value):
    if (flag, value) in MEANINGFUL:
        command = ("validate", "demo", "--sample", 1) if flag == "--seed" else ONE_TASK
        assert cli(*command, flag, value).status == 0
    else:
        result = cli(*(ONE_TASK if flag in CHECKED_WITH_THE_MODELS else COMMANDS[flag]), flag, value)
        assert result.status == 2 and flag in result.err.splitlines()[-1]


@pytest.mark.parametrize("value", ["inf", "nan", "-1"])
@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("check demo --min fit={}", "min"),
        ("perturb demo --kind swap --rates {}", "--rates"),
        ("run demo --judge openai/m --price openai/m=1,{}", "--price"),
    ],
)
def test_so_is_one_inside_a_value(cli, command, named, value):
    result = cli(*command.format(value).split())
    if command.startswith("check") and value == "-1":  # a minimum that any score meets
        assert result.status == 1 and not result.err
    else:
        assert result.status == 2 and named in result.err


@pytest.mark.server
def test_a_huge_limit_is_no_limit(cli):
    with FakeVendor() as server:
        limits = ("--timeout", "1e300", "--replay-timeout", "1e300", "--concurrency", 10**9)
        result = cli(*ONE_TASK, "--judge", "openai/m", "--base-url", server.url, "--replay", sys.executable, *limits)
    assert result.status == 0 and server.calls


@pytest.mark.parametrize("value", [math.nan, -1])
@pytest.mark.parametrize("name", ["timeout", "retries", "concurrency", "max_cost", "max_output_tokens"])
def test_python_refuses_them_too(name, value):
    with pytest.raises(AuditError, match=name.replace("_", "-")):
        audit("demo", judges=["offline/m"], models=ModelOptions(**{name: value}))


def test_python_refuses_an_endless_replay():
    with pytest.raises(AuditError, match="replay-timeout"):
        audit("demo", replay=sys.executable, replay_timeout=math.inf)
