import json
import random

import pytest
from bfcl_single import ANSWER, answers_of, entry, write
from fake_vendor import attempt, claim, judgement
from repair.test_rewrite import Scripted

from auditor import AuditError, audit, load
from auditor.benchmark import Action, Attempt
from auditor.benchmark.versions import change_between
from auditor.checks.case import Context
from auditor.judges.dossier import dossier
from auditor.judges.model import ModelJudge
from auditor.sources import grade
from perturbations.mutation import Material
from perturbations.operators import changed_value

OTHER = entry(words="And tomorrow?")
SHOWN = 'forecast(city="Oslo" | "Oslo, Norway", days=1 | (left out))'


def test_every_view_has_all_accepted_values_the_functions_and_the_system_message(cli, tmp_path):
    file = write(tmp_path, entry(earlier=[("system", "Answer briefly.")]))
    shown = " ".join(cli("show", file, "simple_python_0").out.split())
    cli("run", file, "--out", tmp_path / "out")
    page = next((tmp_path / "out").glob("*.html")).read_text().replace("\\", "")
    for view in (shown, page, str(dossier(Context(load(file), None).cases[0]))):
        assert SHOWN in view and view.count("Answer briefly.") == 1 and "The weather to come." in view


@pytest.mark.parametrize(
    ("changed", "marked"),
    [
        (entry(ANSWER | {"city": ["Oslo", "Christiania"]}), "Christiania"),
        (entry(ANSWER | {"days": [1.0, ""]}), "{+1.0+}"),
        (entry(ANSWER | {"days": [1, "", None]}), "null"),
        (entry(unit={"type": "string"}), "forecast.parameters.properties.unit"),
        (entry(earlier=[("system", "Be brief.")]), "Be brief."),
    ],
)
def test_the_fingerprint_and_the_diff_cover_a_change(cli, tmp_path, changed, marked):
    old, new = write(tmp_path / "old", entry(), OTHER), write(tmp_path / "new", changed, OTHER)
    assert load(old).tasks[0].fingerprint != load(new).tasks[0].fingerprint
    assert marked in cli("diff", old, new, "--format", "json").out
    assert change_between(load(old).tasks[0], load(new).tasks[0], writes=lambda _: False) == "outcome"


def test_sarif_points_at_the_answer(cli, tmp_path):
    file = write(tmp_path, entry(), entry(ANSWER | {"hour": [9]}, words="And at nine?"))
    results = json.loads(cli("check", file, "--format", "sarif").out)["runs"][0]["results"]
    (place,) = (one["locations"][0]["physicalLocation"] for one in results if one["level"] == "error")
    assert "possible_answer/" in place["artifactLocation"]["uri"] and place["region"]["startLine"] == 2


@pytest.mark.parametrize(("category", "idle", "calling"), [("irrelevance", 1, 0), ("live_relevance", 0, 1)])
def test_a_relevance_set_needs_no_answers_and_grades_only_whether_a_call_is_made(tmp_path, category, idle, calling):
    file = write(tmp_path, entry(), category=category)
    (task,) = load(file).tasks
    assert [grade(task, one).reward for one in (Attempt(), Attempt((Action("other"),)))] == [idle, calling]
    assert audit(file).tasks[0].findings == []


@pytest.mark.parametrize(("city", "reward"), [("oslo norway", 1), ("Oslo, NO", 0)])
def test_a_judge_may_quote_a_function_and_its_attempt_is_tried_on_the_grader(tmp_path, city, reward):
    """The answer is scripted, so this shows no judgement."""
    quotes = [{"source": "policy", "text": "The weather to come."}]
    answer = judgement(claim("", attempt=attempt(("forecast", {"city": city}, 1)), quotes=quotes, policy_items=[]))
    cases = Context(load(write(tmp_path, entry())), None).cases
    (verdict,) = ModelJudge("offline/model", Scripted(answer), rebuttal=False)(cases, {})
    (finding,) = verdict.findings
    assert (finding.verified, finding.refuted, finding.counterexample.reward) == (True, bool(reward), reward)
    assert finding.evidence[0].source == "tools"


def test_answers_pair_by_position_unless_questions_were_picked(tmp_path):
    file = write(tmp_path, entry(), entry({"city": ["Bergen"]}), entry())
    first, second, third = answers_of(file).read_text().splitlines()
    answers_of(file).write_text("\n".join([second, first, third.replace("python_2", "pyton_2")]))
    tasks = load(file).tasks
    assert "by the answer of simple_python_1" in tasks[0].malformed and tasks[1].malformed and not tasks[2].malformed
    file.write_text(file.read_text().splitlines()[1])
    assert load(file).tasks[0].criteria.actions[0].arguments == {"city": "Bergen"}


def test_a_damaged_entry_costs_only_itself_and_missing_answers_are_named(tmp_path):
    file = write(tmp_path, entry(), entry({"city": "Oslo"}), entry(days={}), entry())
    file.write_text(file.read_text()[:-20])
    sound, bare, untyped, cut = (task.malformed for task in load(file).tasks)
    assert sound is None and "city" in bare and "days.type" in untyped and "not valid JSON" in cut
    answers_of(file).unlink()
    with pytest.raises(AuditError, match="their answers are not at"):
        load(file)


def test_a_mutant_changes_the_accepted_values_and_so_passes_its_own_grader(tmp_path):
    where = {"type": "dict", "properties": {"floor": {"type": "integer"}}}
    (case,) = Context(load(write(tmp_path, entry(ANSWER | {"where": [{"floor": [2]}]}, where=where))), None).cases
    mutant = changed_value(case, random.Random(0), Material(case.context)).task
    assert mutant.criteria.actions[0].accepted["where"] == [{"floor": [3]}]
    assert [grade(mutant, Attempt.expected(task)).reward for task in (mutant, case.task)] == [1, 0]
