"""Small defects of the kinds that real benchmarks have. No operator consults a check or a rule."""

import random
import re
from dataclasses import replace
from typing import Any

from auditor.benchmark import Part
from auditor.benchmark.values import Steps, field_of, is_number, leaves, merged, replaced
from auditor.checks.case import Case
from auditor.errors import dotted
from auditor.evidence.model import Argument
from auditor.evidence.records import Record
from auditor.evidence.text import Text, phrase
from perturbations import outcome_operators
from perturbations.mutation import (
    Material,
    Mutant,
    Operator,
    graded_arguments,
    graded_writes,
    is_lookup,
    other_amount,
    other_date,
    states,
    with_actions,
    with_value,
    without_sentence,
)
from perturbations.outcome_operators import fails_the_right_call, has_accepted_values, has_answer, is_prose

_SAID_AMOUNT = re.compile(r"^\d+(?:\.\d+)?$|(?<=[$€£])\d[\d,]*(?:\.\d+)?")
_MOST_STATUSES = 12
_SAMPLE = 200


def _siblings(case: Case, record: Record, material: Material) -> list[Record]:
    evidence = case.evidence
    if record.parent:
        family = record.parent.children
    else:
        family = evidence.own if evidence.index.owners(record) else material.tables[record.kind][:_SAMPLE]
    return [other for other in family if other.kind == record.kind and other.id not in ("", record.id)]


def _as_written(argument: Argument, record_id: str) -> Any:
    return int(record_id) if isinstance(argument.value, int) and record_id.isdigit() else record_id


def sibling_id(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    choices = [
        (a, found) for a in graded_arguments(case) if a.record and (found := _siblings(case, a.record, material))
    ]
    if not choices:
        return None
    argument, siblings = chance.choice(choices)
    return with_value(case.task, argument, _as_written(argument, chance.choice(siblings).id))


def unknown_id(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    choices = [argument for argument in graded_arguments(case) if argument.record]
    if not choices:
        return None
    argument = chance.choice(choices)
    text = str(argument.value)
    while case.evidence.index.holds(text):
        place = chance.randrange(len(text) // 2, len(text) + 1)
        text = text[:place] + chance.choice("123456789") + text[place + 1 :]
    return with_value(case.task, argument, _as_written(argument, text))


def changed_value(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    task, criteria = case.task, case.task.criteria
    mutants = []
    for argument in graded_arguments(case):
        value = argument.value
        if is_number(value) and not argument.is_id and abs(value) < 1e15:
            mutants.append(with_value(task, argument, other_amount(value, chance)))
        elif isinstance(value, str) and (moved := other_date(value, chance)):
            mutants.append(with_value(task, argument, moved))
    for part, name in ((Part.WORDS, "must_say"), (Part.STATEMENTS, "statements")):
        texts = getattr(criteria, name) if part in criteria.basis else ()
        for n, text in enumerate(texts):
            if (hit := _SAID_AMOUNT.search(text)) and len(hit[0]) < 10:
                amount = other_amount(float(hit[0].replace(",", "")), chance)
                new = f"{text[: hit.start()]}{amount:.{2 if '.' in hit[0] else 0}f}{text[hit.end() :]}"
                said: dict[str, Any] = {name: (*texts[:n], new, *texts[n + 1 :])}
                mutants.append(Mutant(replace(task, criteria=replace(criteria, **said)), f"said: {text} -> {new}"))
    if has_accepted_values(case):  # the new value may be one that was accepted all along
        mutants = [mutant for mutant in mutants if fails_the_right_call(task, mutant.task)]
    return chance.choice(mutants) if mutants else None


def dropped_write(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    writes = graded_writes(case)
    # Dropping a write that a later one overwrites would leave the end state, and the task, as it was.
    last = {(call.action.name, call.records[:1]): call for call in writes}
    lasting = [
        call
        for call in writes
        if case.context.usage.creates(call.action) or last[call.action.name, call.records[:1]] is call
    ]
    # An answer with no call is not one that a set with accepted values can have.
    if not lasting or (has_accepted_values(case) and len(writes) == 1):
        return None
    dropped = chance.choice(lasting)
    actions = [action for n, action in enumerate(case.task.criteria.actions) if n != dropped.position]
    return Mutant(with_actions(case.task, actions), f"dropped {dropped.label}: {dropped.action.name}")


def added_write(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    """A write that another task makes for this customer, or a simple write moved to one of their records."""
    evidence, criteria = case.evidence, case.task.criteria
    if not criteria.grades(Part.STATE, Part.CALLS) or not evidence.user:
        return None
    touched = {record.id for call in evidence.writes for record in call.records[:1]}
    actions = [
        call.action
        for call in material.calls[evidence.user.id][:_SAMPLE]
        if call.writes and call.records and call.records[0].id not in touched
    ]
    if not actions:
        for call in material.simple_writes:
            [old] = call.records
            path = next(path for path, value in leaves(call.action.arguments) if str(value) == old.id)
            mine = [row for row in evidence.own if row.kind == old.kind and row.id not in touched]
            actions += [replace(call.action, arguments=replaced(call.action.arguments, path, row.id)) for row in mine]
    if not actions:
        return None
    action = chance.choice(actions)
    return Mutant(with_actions(case.task, [*criteria.actions, action]), f"added {action}")


def forbidden_state(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    """Make what a write obtains unavailable, or give its record a status on which no task calls that tool."""
    evidence = case.evidence
    held = {record for row in evidence.own for record in (row, *evidence.index.references(row))}
    changes: list[tuple[Steps, Any]] = []
    for call in graded_writes(case):
        seen = material.states_met[call.action.name] | {v for r in call.records for _, v in states(call, r)}
        for record in call.records:
            if record in held and not evidence.index.owners(record):
                continue  # what the user already has need not be available
            for path, value in states(call, record):
                statuses = material.values[record.root.kind, field_of(path)]
                unseen = sorted(statuses.keys() - seen) if len(statuses) <= _MOST_STATUSES else []
                changes += [(path, False)] if value is True else [(path, chance.choice(unseen))] if unseen else []
    if not changes:
        return None
    path, value = chance.choice(changes)
    initial = replace(case.task.initial, data=merged(case.task.initial.data, replaced({}, path, value)))
    return Mutant(replace(case.task, initial=initial), f"{dotted(path)} -> {value}")


def dropped_sentence(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    """Remove the only sentence that gives a written value, or describes the record that a write chooses."""
    evidence, parts = case.evidence, case.task.scenario.parts
    values = set()
    for argument in graded_arguments(case):
        record = argument.record
        if record is None or record is not evidence.user:
            described = [value for _, value in record.leaves] if record and record.parent else []
            values |= {phrase(v) for v in (argument.value, *described) if isinstance(v, str) and len(v) > 2}
    sentences = [(part, Text(sentence)) for part, text in parts.items() for sentence in Text(text).sentences]
    user = evidence.user
    deciding: dict[tuple[str, str], None] = {}
    for value in sorted(filter(evidence.scenario.has, values)):
        holders = [(part, sentence) for part, sentence in sentences if sentence.has(value)]
        if len(holders) == 1 and not (user and any(map(holders[0][1].has, (user.id, user.name)))):
            deciding[holders[0][0], holders[0][1].raw] = None
    # A scripted user must still say something in each turn.
    choices = [(part, text) for part, text in deciding if not case.task.turns or text != parts[part].strip()]
    if not choices or len(sentences) < 2:
        return None
    part, sentence = chance.choice(choices)
    return Mutant(without_sentence(case.task, part, sentence), f"removed from {part}: {sentence[:80]}")


def lookups_removed(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    actions = case.task.criteria.actions
    # A hand-off changes no record, but it is part of what the agent should do, so removing it is not harmless.
    kept = [
        call.action
        for call in case.evidence.calls[: len(actions)]
        if not is_lookup(case.context, call) or case.context.usage.hands_off(call.action)
    ]
    if case.task.criteria.grades(Part.CALLS) or len(kept) == len(actions):
        return None
    return Mutant(with_actions(case.task, kept), "lookups removed")


def lookup_added(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    """A lookup of one of the user's own records, by a tool that the set uses for that table."""
    lookups = material.lookups
    rows = [row for row in case.evidence.own if row.kind in lookups]
    if case.task.criteria.grades(Part.CALLS) or not rows:
        return None
    row = chance.choice(rows)
    template = lookups[row.kind].action
    [(path, old)] = list(leaves(template.arguments))[:1]
    action = replace(template, arguments=replaced(template.arguments, path, type(old)(row.id)))
    return Mutant(with_actions(case.task, [action, *case.task.criteria.actions]), f"added {action}")


def _has_calls(case: Case) -> bool:
    return not (is_prose(case) or has_answer(case))


def _has_plain_calls(case: Case) -> bool:
    """Each argument has one value, and the calls act on a state."""
    return _has_calls(case) and not (has_accepted_values(case) or case.task.criteria.rule)


OPERATORS = (
    Operator("sibling-id", "a real but wrong id, such as another variant or card", sibling_id, _has_plain_calls),
    Operator("unknown-id", "an id that exists nowhere", unknown_id, _has_plain_calls),
    Operator("changed-value", "a wrong amount or date", changed_value, _has_calls),
    Operator("dropped-write", "a request that the outcome leaves out", dropped_write, _has_calls),
    Operator("added-write", "a write that nobody asked for", added_write, _has_plain_calls),
    Operator("forbidden-state", "an outcome that the records forbid", forbidden_state, _has_plain_calls),
    Operator(
        "dropped-sentence", "a scenario that no longer says what the outcome assumes", dropped_sentence, _has_calls
    ),
    *outcome_operators.OPERATORS,
)
CONTROLS = (
    Operator("lookups-removed", "", lookups_removed),
    Operator("lookup-added", "", lookup_added),
)
BREAK_A_RULE_OR_AN_ID = ("unknown-id", "forbidden-state")
