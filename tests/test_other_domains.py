"""Telecom, banking and the community's domains: what is reported, and that nothing else is."""

from io import StringIO

import pytest
from rich.console import Console
from support import audited, found

from auditor.report.terminal import print_summary


@pytest.fixture
def banking(data):
    return audited(data / "tau3" / "banking_knowledge")


def warned(report):
    """The tasks with an error or a warning, by check."""
    by_check = {}
    for task in report.tasks:
        for finding in task.findings:
            if finding.severity != "note":
                by_check.setdefault(finding.check, set()).add(task.id)
    return by_check


def test_banking_draws_its_known_defects_and_no_false_alarm(banking):
    reported = warned(banking)
    stale = reported.pop("stale-copy")
    assert len(stale) == 13 and "task_048" in stale
    assert reported == {
        "argument-shape": {"task_083"},
        "free-text-graded": {"task_083"},
        "answer-leak": {"task_074"},
        "ungraded-handoff": {"task_005", "task_049", "task_081", "task_088", "task_092"},
        "unknown-field": {"task_058", "task_059"},
    }
    assert (len(banking.tasks), len(banking.policy.items), banking.summary.flagged) == (97, 698, 1)


def test_four_banking_calls_lack_an_argument(banking):
    findings = found(banking.task("task_083"), "argument-shape")
    assert [(f.severity, "lacks customer_max_liability_amount" in f.message) for f in findings] == [
        ("warning", True)
    ] * 4


def test_telecom_fits_one_screen_and_says_what_was_not_checked(data):
    report = audited(data / "tau3" / "telecom")
    (note,) = found(report, "not-checked")
    assert len(note.tasks) == len(report.tasks) == 2285 and warned(report) == {}
    console = Console(width=80, height=24, file=StringIO())
    print_summary(report, console)
    assert 0 < len(console.file.getvalue().splitlines()) < 24


def test_the_spanish_domains_can_be_passed_by_doing_nothing(data):
    retail, utility = (warned(audited(data / "domains" / name)) for name in ("retail_es", "utility_es"))
    assert len(retail["inaction-passes"]) == 13
    assert len(utility["inaction-passes"]) == len(utility["unknown-field"]) == 10


def test_only_the_healthcare_task_that_grades_a_free_reason_is_flagged(data):
    (task,) = (task for task in audited(data / "domains" / "healthcare").tasks if task.flagged)
    assert "book_appointment must match in reason" in found(task, "free-text-graded")[0].message
