"""What the checks and the judges make of documents and wrapped calls."""

import pytest
from checks.knowledge import DOCUMENTS, GENERAL, citing, wrapped, write_knowledge
from checks.library import ADA
from fake_vendor import attempt
from support import call, found, task

from auditor import audit
from auditor.judges.dossier import dossier, shared_part
from auditor.judges.model import ModelJudge
from auditor.judges.schema import Claim, Judgement
from auditor.pipeline import open_context


def audited(library, *actions, scenario=ADA, **files):
    return audit(write_knowledge(library, citing(task(scenario, *actions), "doc_fines"), **files)).tasks[0]


def test_checks_see_the_real_tool(library):
    (finding,) = found(audited(library, wrapped("return_loan", loan_id=library.no_loan)), "unknown-id")
    assert finding.severity == "warning" and finding.message.startswith("return_loan names loan_id")


def test_arguments_that_are_not_json_are_reported(library):
    action = call("call_discoverable_agent_tool", agent_tool_name="return_loan", arguments="{'loan_id': 1}")
    assert [finding.severity for finding in found(audited(library, action), "argument-shape")] == ["warning"]


@pytest.mark.parametrize(
    ("action", "is_graded"),
    [
        (call("unlock_discoverable_agent_tool", agent_tool_name="return_loan"), False),
        (call("give_discoverable_user_tool", discoverable_tool_name="return_loan"), True),
        (wrapped("get_hours"), True),
    ],
)
def test_discovering_a_tool_is_no_write_but_may_be_logged(library, action, is_graded):
    (case,) = open_context(write_knowledge(library, task(ADA, action))).cases
    assert case.evidence.writes == [] and case.is_graded(case.evidence.calls[0]) == is_graded
    assert bool(found(audited(library, action), "inaction-passes")) != is_graded


@pytest.mark.parametrize(("value", "reported"), [("Storm Damage Scheme", 0), ("Walnut Cabinet", 0), ("Oak Hall", 1)])
def test_any_document_grounds_a_value(library, value, reported):
    report = audited(library, wrapped("waive_fine", loan_id=library.loan, scheme=value))
    assert len(found(report, "ungrounded-value")) == reported


def test_an_amount_from_a_rate_is_not_judged(library):
    action = wrapped("waive_fine", loan_id=library.loan, amount=3.9375)
    rates = DOCUMENTS | {"doc_fines": ("Fines", "Waive 12.5% of the fine.")}
    assert found(audited(library, action), "ungrounded-value")
    assert not found(audited(library, action, documents=rates), "ungrounded-value")


def test_values_that_a_tool_returns_are_grounded(library):
    action = wrapped("log_visit", member_id=library.ada, at="2025-03-10 09:30:00 EST", locker_code="8351")
    assert len(found(audited(library, action), "ungrounded-value")) == 2
    report = audited(library, wrapped("get_locker_code"), action, general=GENERAL + "Use get_current_time().")
    assert found(report, "ungrounded-value") == []


def test_items_and_coverage_go_by_required_document(library):
    tasks = [citing(task(ADA, id=name), "doc_rooms", *more) for name, *more in (("a",), ("b", "doc_fines"), ("c",))]
    report = audit(write_knowledge(library, *tasks))
    assert report.task("b").items == ["doc_fines", "doc_rooms"] and report.metrics["coverage"] == 0.333


@pytest.fixture
def case(library):
    asks = citing(task(ADA + "Your book was flooded and you dried it; ask about the fine."), "doc_fines")
    return open_context(write_knowledge(library, asks)).cases[0]


def test_a_model_gets_the_general_policy_once_and_documents_by_task(case):
    prefix, own = shared_part("", case.context), str(dossier(case))
    assert "Search the knowledge base" in prefix and not any(text in prefix for _, text in DOCUMENTS.values())
    assert "[1] Waiving fines" in own and "[2] Flooded books" in own and "Walnut" not in own


@pytest.mark.parametrize(
    ("quote", "item", "verified"),
    [
        ("is waived under the Storm Damage Scheme", 1, True),
        ("Search the knowledge base", 2, True),
        ("The Walnut Cabinet seats four", 1, False),
        ("is waived under the Storm Damage Scheme", 3, False),
    ],
)
def test_a_model_can_cite_only_the_documents_that_it_saw(case, quote, item, verified):
    claim = Claim(
        kind="policy-violation",
        problem="The fine is not waived.",
        quotes=[{"source": "policy", "text": quote}],
        policy_items=[item],
        action=0,
        same_as_fact=0,
        attempt=attempt(does_not_say=[1]),
        frequency="always",
        fix="Waive it.",
    )
    reasoning = dict.fromkeys(("match", "right_end_state", "likeliest_other_run"), "")
    scores = dict.fromkeys(("fit", "policy", "clarity"), 5)
    answer = Judgement(**reasoning, **scores, findings=[claim], deciding_items=[1, 3], challenged_items=[])

    class Client:
        def ask(self, requests):
            return [answer for _ in requests]

    (verdict,) = ModelJudge("fake/model", Client(), rebuttal=False)([case], {})
    assert verdict.items == ("doc_fines",) and verdict.findings[0].verified == verified
