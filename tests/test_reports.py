"""The published figures are the ones that today's code computes."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

REPORTS = Path(__file__).parents[1] / "reports"


def recompute(part, out, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "RESULTS": str(out), **variables}
    subprocess.run([REPORTS / "recompute", part], env=environment, check=True)


@pytest.mark.parametrize(
    ("part", "table"),
    [
        ("judge", "judge/validate-classes.csv"),
        ("rank", "rank/rank-sets.csv"),
        ("planted", "planted-judge/mutate-operators.csv"),
    ],
)
def test_recomputing_gives_the_published_table(part, table, data, tmp_path):
    recompute(part, tmp_path)
    assert (tmp_path / table).read_text() == (REPORTS / "results" / table).read_text()


def test_recomputing_gives_the_published_counts_for_bfcl_and_the_mcp_benchmarks(data, bfcl, tmp_path):
    recompute("formats", tmp_path, BFCL_PYTHON=bfcl)
    for table in ("formats.csv", "formats-judged.csv"):
        assert (tmp_path / table).read_text() == (REPORTS / "results" / table).read_text()


def test_the_page_on_formats_shows_the_published_counts():
    rows = list(csv.DictReader((REPORTS / "results/formats.csv").read_text().splitlines()))
    columns = ("tasks", "errors", "flagged", "read", "real", "warned")
    counts = {row["set"]: [int(row[column]) for column in columns] for row in rows}
    counts["**All**"] = [sum(column) for column in zip(*counts.values(), strict=True)]
    page = (REPORTS / "formats.md").read_text(encoding="utf-8").splitlines()
    for name, figures in counts.items():
        assert f"| {name} | {' | '.join(f'{figure:,}' for figure in figures)} |" in page
    assert all(row["false_errors"] == "0" and row["read"] == row["flagged"] for row in rows)
