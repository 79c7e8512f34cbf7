"""Standard streams that are full, closed or in another encoding, and what may be in a CSV."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from released.surface import commands
from support import DEMO, ROOT, read_tasks, with_tasks

from auditor.sources.sheet import as_csv

FULL = Path("/dev/full")
LOST = "Error: Cannot write standard output: No space left on device.\n"
PASSING = ("check", "demo", "--task", "add-panniers")
needs_full = pytest.mark.skipif(not FULL.exists(), reason="needs /dev/full")


@pytest.fixture
def into(cli, monkeypatch):
    """Run a command with other streams, given by name."""

    def run(*arguments, **streams):
        with monkeypatch.context() as patch:
            for name, stream in streams.items():
                patch.setattr(sys, name, stream)
            return cli(*arguments)

    return run


@needs_full
@pytest.mark.parametrize(
    "arguments",
    [
        *([*name.split()[1:], "--help"] for name in commands()),
        *([*PASSING, "--format", format] for format in ("text", "json", "sarif", "markdown", "csv")),
        ["--version"],
        ["list"],
        ["rules", "init", "demo"],
    ],
    ids=" ".join,
)
def test_a_full_output_is_an_error(into, arguments):
    with FULL.open("w") as full:
        result = into(*arguments, stdout=full)
    assert (result.status, result.err) == (2, LOST)


@needs_full
def test_the_process_ends_with_that_message_alone():
    with FULL.open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "auditor", "--version"], stdout=full, stderr=subprocess.PIPE, text=True, cwd=ROOT
        )
    assert (done.returncode, done.stderr) == (2, LOST)


@pytest.mark.parametrize("format", ["text", "json"])
@pytest.mark.parametrize(("arguments", "status"), [(PASSING, 0), (("check", "demo"), 1)])
def test_output_that_nobody_reads_leaves_the_verdict(into, arguments, status, format):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as abandoned:
        for stream in (abandoned, None):
            result = into(*arguments, "--format", format, stdout=stream)
            assert (result.status, result.err) == (status, "")


@needs_full
def test_messages_that_cannot_be_shown_spoil_nothing(into, tmp_path):
    with FULL.open("w") as full:
        for stream in (full, None):
            result = into(*PASSING, "--format", "json", "--out", tmp_path, stderr=stream)
            assert result.status == 0 and result.json["gate"]["passed"]


@pytest.fixture
def renamed(tmp_path):
    """The demo, with this ending on each task's id, and as a paragraph of the policy."""

    def make(ending):
        tasks = read_tasks(DEMO)
        for task in tasks:
            task["id"] += ending
        folder = with_tasks(DEMO, tmp_path / "renamed", tasks)
        (folder / "policy.md").write_text(f"The agent must always say {ending}.\n", encoding="utf-8")
        return folder

    return make


@pytest.mark.parametrize(
    "command", ["run --format markdown", "check --format csv", "validate --sample 2", "rules init"]
)
def test_a_document_is_utf8_on_a_windows_pipe(into, renamed, command):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    into(*command.split(), renamed("é返"), stdout=pipe)
    assert "é返" in pipe.buffer.getvalue().decode("utf-8")


@pytest.mark.parametrize("command", ["diff demo", "perturb --kind mutate --per-operator 1", "validate --sample 2"])
def test_no_csv_holds_an_escape_character(cli, renamed, tmp_path, command):
    cli(*command.split(), renamed("\x1b[2J\x9b\u202e"), "--out", tmp_path / "out")
    written = "".join(file.read_text(encoding="utf-8") for file in (tmp_path / "out").glob("*.csv"))
    assert "\ufffd[2J" in written and not re.search("[\x1b\x9b\u202e]", written)


def test_a_heading_stays_text_too():
    assert as_csv([{"=run\x1b": "\t=1", "n": -1}]) == "'=run\ufffd,n\n' =1,-1\n"


def test_a_sheet_with_such_ids_can_be_filled_in_and_read(cli, renamed, tmp_path):
    source, sheet = renamed("\x1b[2J"), tmp_path / "sheet.csv"
    blank = cli("validate", source, "--sample", 4).out
    filled = blank.replace("[2J,,,", "[2J,,yes,", 2).replace("[2J,,,", "[2J,,no,")
    sheet.write_text(filled, encoding="utf-8")
    result = cli("validate", source, "--labels", sheet)
    assert (result.status, result.err) == (0, "")
