"""What the grader gives a task's own expected attempt, to set beside a counterexample."""

from collections.abc import Sequence
from contextlib import suppress

from auditor.benchmark import Attempt
from auditor.benchmark.environment import CannotStart, Lost
from auditor.checks.case import Case
from auditor.witnesses.witness import Section, Testimony


def expected_grades(cases: Sequence[Case], testimonies: Sequence[Testimony]) -> Testimony:
    """Only for the tasks that have a counterexample. The tools must still be open."""
    found = [(case, findings) for one in testimonies for case, findings in one.findings.items()]
    judged = [(case, v.findings) for one in testimonies for by in one.verdicts.values() for case, v in by.items()]
    tried = {case for case, findings in (*found, *judged) if any(finding.counterexample for finding in findings)}
    sections: dict[Case, Section] = {}
    for case in filter(tried.__contains__, cases):
        with suppress(Lost, CannotStart):
            sections[case] = {"expected_grade": case.trials.of(Attempt.expected(case.task)).grade.in_words}
        case.release()
    return Testimony(task_sections=sections)
