import sys
from dataclasses import replace

import pytest
from regrade.picnic import DB, TOOLS, packing, played, wanting
from support import call, write_benchmark

from auditor import load
from auditor.pipeline import open_context
from auditor.regrade.again import regrade
from auditor.replay.session import Session
from auditor.runs.read import read_runs


@pytest.fixture
def marked(picnic, monkeypatch):
    """Regrade with one tool marked as a lookup. Gives the rewards, and the names in each batch of calls made."""

    def run(lookup, trials):
        picnic.run([wanting(0)], trials)
        benchmark = load(write_benchmark(picnic.folder / "picnic", [wanting(0)], DB, tools_py=TOOLS))
        runs, made = read_runs([picnic.folder / "runs"], keep_records=True), []
        with Session(sys.executable, benchmark, 20) as toolbox:
            toolbox.tools = {**toolbox.tools, lookup: replace(toolbox.tools[lookup], writes=False)}
            ask = toolbox.ask

            def noting(environment, job):
                made.extend([[one["name"] for one in job["calls"]]] if job["do"] == "run" else [])
                return ask(environment, job)

            monkeypatch.setattr(toolbox, "ask", noting)
            result = regrade(open_context(benchmark, None), runs, toolbox)
        return [(one.reward, one.cause) for one in result.trials], made

    return run


def test_attempts_that_differ_only_in_lookups_are_run_once(marked):
    trials = [played(0, 1, *[call("get_basket", basket_id="B100")] * n, packing(0), trial=n) for n in range(4)]
    grades, made = marked("get_basket", trials)
    assert grades == [(1, None)] * 4
    assert made == [["update_basket"]] * 2  # the attempt, and the expected actions


def test_a_write_that_is_marked_as_a_lookup_fails_nobody(marked):
    grades, _ = marked("update_basket", [played(0, 1, packing(0))])
    assert grades == [(1, None)]
