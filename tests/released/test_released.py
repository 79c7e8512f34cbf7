"""Whatever worked with the first release still works. More may be added; nothing may go."""

import json
from pathlib import Path

import pytest
from released import surface
from support import DEMO

import auditor
from auditor.benchmark import Finding, Weight
from auditor.checks.case import Check, cite_call
from auditor.checks.registry import CHECKS
from auditor.judges.verdict import Verdict

RELEASED = json.loads(Path(__file__).with_name("surface.json").read_bytes())


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_a_command_takes_what_it_took(name):
    then, now = RELEASED["commands"][name], surface.commands()[name]
    assert len(now["arguments"]) >= len(then["arguments"])
    assert now["options"].keys() >= then["options"].keys()
    before, after = (dict(enumerate(command["arguments"])) | command["options"] for command in (then, now))
    for parameter, traits in after.items():
        old = before.get(parameter, [])
        assert set(old) - {"required"} <= set(traits), parameter
        assert "required" in old or "required" not in traits, parameter
        assert parameter not in before or ("is_flag" in old) == ("is_flag" in traits), parameter


def test_every_check_and_catalog_name_is_still_listed(cli):
    listed = cli("list", "--format", "json").json
    assert {check["id"] for check in listed["checks"]} >= set(RELEASED["list"]["checks"])
    assert {entry["name"] for entry in listed["catalog"]} >= set(RELEASED["list"]["catalog"])


def test_no_command_has_lost_a_json_key(tmp_path):
    outputs = surface.json_outputs(tmp_path)
    lost = {name: set(keys) - surface.keys(outputs[name]) for name, keys in RELEASED["json"].items()}
    assert {name: keys for name, keys in lost.items() if keys} == {}


def test_every_file_is_still_written_with_its_columns_in_their_places(tmp_path):
    then, now = dict(RELEASED["files"]), surface.written_files(tmp_path)
    assert set(then.pop("sarif")) <= set(now["sarif"])
    assert {name: now[name][: len(columns)] for name, columns in then.items() if name in now} == then


def accepts(now, then):
    """Whether every call that fitted the parameters `then` fits `now`, and means the same."""
    positional = [parameter.partition("=")[0] for parameter in then if not parameter.startswith("*")]
    if [parameter.partition("=")[0] for parameter in now[: len(positional)]] != positional:
        return False
    old, new = (dict(parameter.lstrip("*").partition("=")[::2] for parameter in side) for side in (then, now))
    kept = all(name in new and default in ("", new[name]) for name, default in old.items())
    return kept and all(default for name, default in new.items() if name not in old)


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        (["a", "b=1", "d=0", "*c=2"], True),
        (["a=0", "b=1", "c=2"], True),
        (["a", "d=0", "b=1", "*c=2"], False),
        (["a", "*b=1", "*c=2"], False),
        (["a", "b=3", "*c=2"], False),
        (["a", "b=1"], False),
        (["a", "b=1", "*c=2", "*d"], False),
    ],
)
def test_the_comparison_of_signatures_sees_a_break(now, fits):
    assert accepts(now, ["a", "b=1", "*c=2"]) is fits


def test_python_names_keep_their_paths_and_parameters():
    now = surface.python_names()
    assert set(auditor.__all__) >= set(surface.NAMES["auditor"].split())
    assert [name for name in RELEASED["python"] if name not in now] == []
    callable_then = {name: then for name, then in RELEASED["python"].items() if then is not None}
    assert {name: now[name] for name, then in callable_then.items() if not accepts(now[name] or [], then)} == {}


def test_the_demo_keeps_its_fingerprints():
    assert surface.fingerprints(DEMO).items() >= RELEASED["demo"].items()


@pytest.mark.parametrize("name", RELEASED["public"])
def test_a_public_benchmark_keeps_its_fingerprints(data, name):
    assert surface.digest(data / name) == RELEASED["public"][name]


def _cancellations(case):
    for call in case.evidence.writes:
        if call.action.name == "cancel_rental" and case.is_graded(call):
            yield OWN_CHECK.finding(
                Weight.WEAK,
                "none",
                "It cancels.",
                advice="Read it.",
                subject=call.action.key,
                evidence=[cite_call(call)],
            )


OWN_CHECK = Check("own-check", "It cancels a rental", _cancellations)


class OwnJudge:
    name, version = "own", "7"

    def __call__(self, cases, findings):
        assert isinstance(findings[None], list)
        return [self.verdict(case, findings[case]) for case in cases]

    def verdict(self, case, found):
        if not any(finding.check == OWN_CHECK.id for finding in found):
            return Verdict.none("nothing is cancelled")
        item = case.context.benchmark.policy.items[0].id
        doubt = Finding(
            check="own-doubt",
            severity="warning",
            effect="fails-correct",
            message="?",
            advice="!",
            weight=0.6,
            witness=self.name,
        )
        return Verdict({"fit": 2, "complexity": len(case.task.criteria.actions)}, {}, (item,), findings=(doubt,))


def test_a_judge_and_a_check_that_were_written_for_the_release(monkeypatch):
    monkeypatch.setattr("auditor.witnesses.checks.CHECKS", (*CHECKS, OWN_CHECK))
    report = auditor.audit("demo", judges=[OwnJudge()])
    assert (report.judges, report.prompt_versions, report.metrics["fit"]) == (["local", "own"], {"own": "7"}, 2)
    task = report.task("cancel-work-trip")
    assert {"own-check", "own-doubt"} <= {finding.check for finding in task.findings} and task.scores["fit"] == 2
    assert report.task("new-phone").not_assessed["fit"] == "nothing is cancelled"
    assert not auditor.gate(report).passed
