"""The repairs that need no model: the finding itself says what must change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from auditor.benchmark import Edit, Finding, Part, Weight
from auditor.benchmark.values import dig, listing
from auditor.checks import free_text_graded, policy_rule, unknown_field, unknown_id
from auditor.checks.case import Case
from auditor.evidence.model import Call
from auditor.repair.accepted import accepted_defaults
from auditor.repair.entry import cited_call, place_of, value_at
from auditor.repair.mechanical_choice import stated_choices
from auditor.repair.model import Repair
from auditor.repair.turn_edits import turn_repairs
from auditor.replay.expected import REPLAY_FAILS

_MEANT = re.compile(r"'(\w+)'")


def mechanical_repairs(case: Case, findings: Sequence[Finding]) -> list[Repair]:
    """For those of a task's findings that have one. No two of them edit the same value."""
    if case.task.malformed:
        return []
    makers = (_dropped_calls, stated_choices, _uncompared_text, _renamed_keys, accepted_defaults, turn_repairs)
    return [repair for make in makers for repair in make(case, findings)]


def _dropped_calls(case: Case, findings: Sequence[Finding]) -> Iterator[Repair]:
    dead: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if (call := cited_call(case, finding)) and _is_dead(case, call, finding):
            dead[call.label].append(finding)
    for call in case.evidence.calls:
        if call.label in dead and (place := place_of(case.task, call.label)):
            summary = f"Drop {call.label}, {call.action.name}, which fails and changes nothing."
            yield Repair(case.task.id, tuple(dead[call.label]), (Edit("remove", place),), summary)


def _is_dead(case: Case, call: Call, finding: Finding) -> bool:
    """A failing write that nothing makes good is not dead: dropping it would hide that the request is not served."""
    if finding.effect != "none":
        return False
    if finding.check == unknown_id.CHECK.id:
        # A note says only that the set-up calls may create the record.
        return finding.severity != "note" and not case.context.usage.may_write(call.action)
    return finding.check in (policy_rule.CHECK.id, REPLAY_FAILS.id) and finding.weight == Weight.WEAK


def _uncompared_text(case: Case, findings: Sequence[Finding]) -> Iterator[Repair]:
    task = case.task
    by_subject = {finding.subject: finding for finding in findings if finding.check == free_text_graded.CHECK.id}
    if not (by_subject and task.criteria.grades(Part.CALLS)):
        return
    edits, mended, names = [], list[Finding](), list[str]()
    for call in case.evidence.calls[: len(task.criteria.actions)]:
        action, place = call.action, place_of(task, call.label)
        # Only whole arguments can be left out, and a wrapped call has all of its own in one.
        free = {
            argument.field: by_subject[subject]
            for argument in case.evidence.arguments
            if argument.call is call and len(argument.path) == 1 and not action.wrapper
            if (subject := f"{action.name} {argument.field}") in by_subject
            and free_text_graded.is_composed(case, argument)
        }
        if free and place and isinstance(value_at(task, place), dict):
            compared = action.arguments if action.compare_args is None else action.compare_args
            edits.append(Edit("set", place.below("compare_args"), [name for name in compared if name not in free]))
            mended += free.values()
            names += (f"{name} of {action.name}" for name in free)
    if edits:
        summary = f"Leave {listing(list(dict.fromkeys(names)))} out of compare_args, since it is free text."
        yield Repair(task.id, tuple(dict.fromkeys(mended)), tuple(edits), summary)


def _renamed_keys(case: Case, findings: Sequence[Finding]) -> Iterator[Repair]:
    task = case.task
    for finding in findings:
        if finding.check != unknown_field.CHECK.id:
            continue
        edits, summary = list[Edit](), ""
        for at, (value, hint) in task.unknown_fields.items():
            meant, old = _MEANT.search(hint), place_of(task, at)
            if unknown_field.subject_of(at) != finding.subject or not (meant and old):
                continue
            # With content under both keys, only the author knows which is right.
            if dig(value_at(task, old.above), [meant[1]]) in (None, "", [], {}):
                edits += [Edit("remove", old), Edit("set", old.above.below(meant[1]), value)]
                summary = f"Rename {finding.subject} to {meant[1]}, so that the grader reads it."
        if edits:
            yield Repair(task.id, (finding,), tuple(edits), summary)
