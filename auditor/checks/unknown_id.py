from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Part, Weight
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.ids import is_distinctive, nouns
from auditor.evidence.model import Argument, Origin
from auditor.evidence.records import shape
from auditor.evidence.text import Text, stems
from auditor.words import words

_CONSEQUENCES = {
    Weight.WEAK: " If the call writes, the graded end state lacks it.",
    Weight.MINOR: " It is not graded, so the score is not affected.",
}
# In a sentence, a shorter number is as likely an amount.
_LEAST_DIGITS = 8


def inspect(case: Case) -> Iterator[Finding]:
    yield from _in_statements(case)
    for argument in case.evidence.arguments:
        if not argument.is_id or argument.record or _is_new(case, argument):
            continue
        call, value = argument.call, str(argument.value)
        subject = f"{call.action.name} {argument.field} {value}"
        said = f"{call.action.name} names {argument.field} {value}"
        if argument.origin is Origin.NOWHERE:
            weight = _weight(case, argument)
            yield CHECK.finding(
                weight,
                "fails-correct" if weight > Weight.MINOR else "none",
                f"{said}, which neither the database nor the scenario has.{_CONSEQUENCES.get(weight, '')}",
                advice="Use the id of the record that the scenario means, or remove the call.",
                subject=subject,
                evidence=[cite_call(call)],
            )
        elif argument.origin is Origin.UNKNOWN and case.task.initial.calls and case.changes is None:
            yield CHECK.finding(
                0,
                "none",
                f"{said}, which is not in the database. The set-up calls may create it: only a replay can tell.",
                advice="Check that the task's set-up creates this record.",
                subject=subject,
                evidence=[cite_call(call)],
            )
        elif argument.origin is Origin.SCENARIO and _is_meant_to_succeed(case, argument):
            yield CHECK.finding(
                Weight.FIRM,
                "fails-correct",
                f"{said}, which the scenario gives but the database lacks, so the write cannot succeed.",
                advice="Add the record, or correct the id in both places. If the agent should refuse, drop the call.",
                subject=subject,
                evidence=[case.cite_scenario(value), cite_call(call)],
            )


def _weight(case: Case, argument: Argument) -> float:
    call, index = argument.call, case.evidence.index
    if not call.action.expected:
        return Weight.MINOR
    # A field that is only named like an id may hold one from outside the database, such as a tax id.
    is_a_records_id = (
        case.context.usage.takes_ids(call.action.name, argument.field)
        or index.is_key_field(argument.field)
        or shape(str(argument.value)) in index.shapes
    )
    # An earlier call that is only taken for a lookup may have made the record after all.
    earlier = case.evidence.calls[: call.position]
    is_proven = is_a_records_id and not any(case.context.usage.seems_to_look_up(one.action) for one in earlier)
    return min(case.gravest(call, argument.path[0]), Weight.ERROR if is_proven else Weight.FIRM)


def _in_statements(case: Case) -> Iterator[Finding]:
    """A word that has the shape of a table's ids, and that nothing in the task holds or could make."""
    criteria, usage = case.task.criteria, case.context.usage
    if case.task.initial.calls or any(usage.creates(a) or usage.may_create(a) for a in criteria.actions):
        return
    graded = criteria.grades(Part.STATEMENTS)
    for number, statement in enumerate(criteria.statements, 1):
        for token in dict.fromkeys(Text(statement).tokens):
            if (table := _table_of(case, token)) and not _is_known(case, token):
                yield CHECK.finding(
                    Weight.FIRM if graded else Weight.MINOR,
                    "fails-correct" if graded else "none",
                    f"A statement names {token}, which looks like an id in {table}, but which neither the database "
                    f"nor the scenario has.{'' if graded else _CONSEQUENCES[Weight.MINOR]}",
                    advice="Use the id of the record that the scenario means.",
                    subject=f"statement {token}",
                    evidence=[Citation(source="outcome", at=f"statement {number}", text=statement)],
                )


def _table_of(case: Case, token: str) -> str | None:
    could_be_id = len(token) >= _LEAST_DIGITS if token.isdigit() else is_distinctive(token)
    return case.evidence.index.shapes.get(shape(token)) if could_be_id else None


def _is_known(case: Case, token: str) -> bool:
    """An id that a call passes too is judged there."""
    evidence = case.evidence
    if evidence.index.find_spoken(token) or evidence.index.holds(token):
        return True
    passed = Text(" ".join(str(argument.value) for argument in evidence.arguments))
    texts = [evidence.scenario, evidence.setup, passed, case.context.gather.policy_for(case.task)]
    return any(text.has(token) for text in (*texts, *(row.text for row in evidence.reach), *evidence.replies()))


def _is_new(case: Case, argument: Argument) -> bool:
    """Whether this call or an earlier one picks the id of what it creates, as `create_claim(claim_id)` does."""
    return any(
        case.context.usage.creates(call.action)
        and argument.value in call.action.arguments.values()
        and nouns(argument.field) - stems(words("tools", "owners")) <= nouns(call.action.name)
        and call.action.name.lower().startswith(tuple(words("tools", "picks_ids")))
        for call in case.evidence.calls[: argument.call.position + 1]
    )


def _is_meant_to_succeed(case: Case, argument: Argument) -> bool:
    return (
        argument.call.writes
        and case.task.criteria.grades(Part.STATE)
        and not case.task.initial.calls
        and case.evidence.index.is_key_field(argument.field)
    )


CHECK = Check("unknown-id", "An id in an action, an assertion or a statement that exists nowhere", on_task=inspect)
