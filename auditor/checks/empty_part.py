from collections.abc import Iterator
from functools import cache

from auditor.benchmark import Citation, Criteria, Finding, Part, Weight
from auditor.checks.case import Case, Check, Context
from auditor.checks.habit import told_once
from auditor.checks.inaction_passes import passes_by_inaction
from auditor.sources import format_named

# By part: its key in a task's file, and its field of `Criteria`.
_CRITERIA = {
    Part.STATEMENTS: ("nl_assertions", "statements"),
    Part.ASSERTIONS: ("env_assertions", "assertions"),
    Part.WORDS: ("communicate_info", "must_say"),
    Part.CALLS: ("actions", "actions"),
}


def inspect(context: Context) -> Iterator[tuple[Case | None, Finding]]:
    # The default basis is nobody's choice, so it promises nothing.
    chosen = [case for case in context.cases if case.task.has_outcome and case.task.criteria.basis != Criteria.basis]
    chosen = [case for case in chosen if not (case.task.criteria.rule or format_named(case.task.format).grades_prose)]
    for part, (key, field) in _CRITERIA.items():
        listing = [case for case in chosen if part in case.task.criteria.basis]
        empty = [case for case in listing if not getattr(case.task.criteria, field)]
        told = [case for case in empty if not passes_by_inaction(case.task, context.usage)]
        found = {case: _finding(case.task.criteria.basis, part, key) for case in told}
        # Where inaction passes, that is told instead.
        possible = len(listing) - len(empty) + len(found)
        gap = f"reward_basis has {part} but {key} is empty, so that part always passes"
        yield from told_once(found, possible, gap, subject=f"set {part}")


@cache  # a whole set can have the same one
def _finding(basis: frozenset[str], part: Part, key: str) -> Finding:
    return CHECK.finding(
        Weight.MINOR,
        "passes-wrong",
        f"reward_basis has {part} but {key} is empty, so that part always passes.",
        advice=f"Write the {key} that were meant, or take {part} out of reward_basis.",
        subject=part,
        evidence=[
            Citation(source="outcome", at="reward_basis", text=", ".join(sorted(basis))),
            Citation(source="outcome", at=key, text="empty or absent"),
        ],
    )


CHECK = Check("empty-part", "A part of the reward with nothing in it", on_set=inspect)
