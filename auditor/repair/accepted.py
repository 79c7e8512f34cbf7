"""Repairs to expected calls that have lists of accepted values."""

import json
from collections.abc import Iterator, Sequence

from auditor.benchmark import Edit, Finding, Task
from auditor.benchmark.accepted import LEFT_OUT, Accepted, stated
from auditor.benchmark.values import listing
from auditor.checks import default_fails
from auditor.checks.case import Case
from auditor.repair.entry import place_of
from auditor.repair.model import Repair


def accepted_defaults(case: Case, findings: Sequence[Finding]) -> Iterator[Repair]:
    """Accept a default both stated and left out, where the task plainly means it."""
    by_subject = {finding.subject: finding for finding in findings if finding.check == default_fails.CHECK.id}
    lapses = [lapse for lapse in default_fails.lapses(case) if lapse.subject in by_subject] if by_subject else []
    unclear = {lapse.subject for lapse in lapses if not lapse.is_firm}
    edits, mended, names = [], list[Finding](), list[str]()
    for lapse in lapses:
        parameter = lapse.parameter
        place = place_of(case.task, parameter.label, (parameter.name,))
        if place is None or lapse.subject in unclear:
            continue
        if parameter.accepted is None:
            edits.append(Edit("set", place, [*stated([lapse.default]), LEFT_OUT]))
        else:
            added = LEFT_OUT if lapse.is_omission else lapse.default
            edits.append(Edit("insert", place.below(len(parameter.accepted)), added))
        mended.append(by_subject[lapse.subject])
        names.append(parameter.name)
    if edits:
        summary = f"Accept the default of {listing(list(dict.fromkeys(names)))}, whether it is passed or left out."
        yield Repair(case.task.id, tuple(dict.fromkeys(mended)), tuple(edits), summary)


def changed_values(task: Task, label: str, old: Accepted, new: Accepted) -> Iterator[Edit]:
    """Only the arguments whose lists differ. They are compared as text, since 1 and 1.0 are graded differently."""
    for name in {**old, **new}:
        place = place_of(task, label, (name,))
        if place and json.dumps(old.get(name)) != json.dumps(new.get(name)):
            yield Edit("set", place, new[name]) if name in new else Edit("remove", place)
