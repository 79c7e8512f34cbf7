from dataclasses import fields

import pytest
from typer.main import get_command

from auditor.cli import app
from auditor.cli.reading import ReadingFlags

TOP = get_command(app).commands
COMMANDS = {name: command for name, command in (TOP | TOP["rules"].commands).items() if name not in ("list", "rules")}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_that_takes_a_source_takes_every_option_for_reading_it(name):
    assert {flag.name for flag in fields(ReadingFlags)} <= {parameter.name for parameter in COMMANDS[name].params}


def test_runs_reads_its_source_by_the_given_columns(cli, tmp_path):
    tasks, rewards = tmp_path / "tasks.csv", tmp_path / "rewards.csv"
    tasks.write_text("id,Ask,Reply\na,Say hello.,hello\n")
    rewards.write_text("task_id,reward\na,1\nb,0\n")
    columns = ("--column", "scenario=Ask", "--column", "outcome=Reply")
    result = cli("runs", rewards, "--source", tasks, *columns, "--format", "json")
    assert [task["id"] for task in result.json["tasks"]] == ["a"]
    assert "--source" in cli("runs", rewards, *columns).err
