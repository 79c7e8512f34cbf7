import re
from collections.abc import Iterator
from typing import Any

from auditor.benchmark import Citation, Finding, Part, Weight
from auditor.benchmark.values import brief, dig, field_of, leaves, without
from auditor.checks.case import Case, Check, cite_call
from auditor.checks.trials import settled
from auditor.evidence.amounts import derivation
from auditor.evidence.detail_origins import personal_detail
from auditor.evidence.fields import detail_of, person_name
from auditor.evidence.model import Argument, Origin
from auditor.evidence.spelling import as_days, as_number
from auditor.evidence.text import Text, phrase
from auditor.words import any_of

# More digits than a date has.
_LONG_NUMBER = 9
# No amount or time is written so: in groups with spaces, hyphens or brackets, or after a plus or a zero.
_DIALLED = re.compile(r"[+0(][\d ()-]+|\d+[ ()-][\d ()-]+")
_THOUSANDS = re.compile(r"\+?\d{1,3}( \d{3})+")
_FIGURE = r"\d[\d,]*(?:\.\d+)?"
_PRICE = re.compile(rf"[$€£]\s?{_FIGURE}|(?<![\w.,]){_FIGURE}\s?(?:[€£]|(?i:{any_of('numbers', 'currencies')})\b)")


def inspect(case: Case) -> Iterator[Finding]:
    for argument in case.evidence.arguments:
        if argument.call.writes and not argument.is_id and case.affects_grade(argument):
            detail = personal_detail(argument.call, argument.path)
            if argument.origin is Origin.NOWHERE:
                yield from _from_nowhere(case, argument, detail)
            elif detail == "birth date" and argument.origin is Origin.RECORD:
                yield from _mixed_people(case, argument)
    yield from _amounts_to_say(case)


def _from_nowhere(case: Case, argument: Argument, detail: str | None) -> Iterator[Finding]:
    call = argument.call
    if _is_unheard_number(case, argument.value):
        weight = case.gravest(call, argument.path[0])
    # A field's name says that it is a personal detail, and a search of words that nobody gives it: neither is proof.
    elif (detail and detail != "city") or as_days(argument.value):  # a city can go by a nickname
        weight = Weight.FIRM
    elif as_number(argument.value) is not None and _rules_check(case, argument):
        return
    else:
        weight = Weight.WEAK
    user = case.evidence.user
    known = [path for kind, found in user.details.items() if kind == detail for path, _ in found] if user else []
    finding = CHECK.finding(
        weight,
        "fails-correct",
        f"{call.action.name} writes {argument.name} = {brief(argument.value)}, "
        "which the agent can get neither from the user nor from the records.",
        advice="Put the value in the scenario, or use the one in the records.",
        subject=f"{call.action.name} {argument.field} {argument.value}",
        evidence=[*map(case.cite_db, known[:2]), cite_call(call)],
    )
    yield _tried_without(case, finding, argument)


def _is_unheard_number(case: Case, value: Any) -> bool:
    """Whether it is a long number, and no quantity, that stands in no text. Digits read alike in every language."""
    if not isinstance(value, str) or sum(map(str.isdigit, value)) < _LONG_NUMBER:
        return False
    if not _DIALLED.fullmatch(value) or _THOUSANDS.fullmatch(value) or as_days(value):
        return False
    return not case.evidence.index.holds(value) and not any(text.has_digits(value) for text in _visible(case))


def _visible(case: Case) -> Iterator[Text]:
    """Every text that the agent or the user can come across."""
    evidence, gather = case.evidence, case.context.gather
    yield from (evidence.scenario, evidence.setup, gather.policy, gather.library)
    yield from (row.text for row in evidence.reach)
    tools = (*gather.benchmark.tools.values(), *gather.benchmark.user_tools.values())
    yield from (Text(f"{tool.description} {tool.schema}") for tool in tools)


def _tried_without(case: Case, finding: Finding, argument: Argument) -> Finding:
    """An agent need not know a value that it may leave out. One that the tool insists on, it must."""
    call, at = argument.call, f"without {argument.field}"
    if case.changes is None or not isinstance(argument.path[-1], str):
        return finding
    tried = case.trials.each(call.position, {at: without(call.action.arguments, argument.path)})
    return finding if any(one.refusal for one in tried.values()) else settled(finding, tried)


def _rules_check(case: Case, argument: Argument) -> bool:
    """Whether a rule has already worked out this amount, which it does better than a search."""
    rules = case.context.rules
    sources = [ruling.rule.require for ruling in case.steps[argument.call.position].rulings]
    return rules is not None and any(f".{argument.field}" in s for s in (*sources, *rules.pack.define.values()))


def _mixed_people(case: Case, argument: Argument) -> Iterator[Finding]:
    """A birth date that the records give to someone with another name."""
    evidence = case.evidence
    written = person_name(dig(argument.call.action.arguments, argument.path[:-1]))
    days = set(as_days(argument.value))
    holders = [
        (path[:-1], person_name(dig(evidence.index.database, path[:-1])))
        for row in evidence.own
        for path, value in row.leaves
        if detail_of(field_of(path)) == "birth date" and isinstance(path[-1], str) and days & set(as_days(value))
    ]
    names = [phrase(name) for _, name in holders]
    if not phrase(written) or not holders or not all(names) or phrase(written) in names:
        return
    own_name = phrase(evidence.user.name) if evidence.user else ""
    # A correction of a name keeps the birth date, and the user then says whose name it is.
    if any(name != own_name and evidence.scenario.has(name.split()[0]) for name in names):
        return
    if any(name.split()[0] == phrase(written).split()[0] for name in names) and evidence.scenario.has(written):
        return
    yield CHECK.finding(
        Weight.FIRM,
        "fails-correct",
        f"{argument.call.action.name} gives {written} the birth date {argument.value}, which the scenario does "
        f"not state and which in the records belongs to {holders[0][1]}.",
        advice="Use one person's name and birth date, or state the birth date in the scenario.",
        subject=f"{written} {argument.value}",
        evidence=[case.cite_db(holders[0][0]), cite_call(argument.call)],
    )


def amounts_to_say(case: Case) -> list[tuple[str, str, float]]:
    """Each graded amount that the agent must say: its label, its text and its size."""
    criteria = case.task.criteria
    found: list[tuple[str, str, Any]] = []
    if criteria.grades(Part.WORDS):
        for n, text in enumerate(criteria.must_say, 1):
            found += [(f"say {n}", text, as_number(price)) for price in _PRICE.findall(text) or [text]]
    if criteria.grades(Part.STATEMENTS):
        for n, text in enumerate(criteria.statements, 1):
            found += [(f"statement {n}", text, as_number(price)) for price in _PRICE.findall(text)]
    return [amount for amount in found if amount[2] is not None]


def amount_source(case: Case, size: float) -> str | None:
    if size not in case.amount_sources:
        effects = (leaf for step in case.steps for path, value in step.changes for leaf in leaves(value, path))
        policy = case.context.gather.policy_for(case.task)
        case.amount_sources[size] = derivation(size, case.evidence, policy, effects=effects)
    return case.amount_sources[size]


def _amounts_to_say(case: Case) -> Iterator[Finding]:
    if case.task.initial.calls or not case.evidence.index.database:
        return
    for label, text, size in amounts_to_say(case):
        if amount_source(case, size) is None:
            yield CHECK.finding(
                Weight.WEAK,
                "fails-correct",
                f"The agent must say {size:.12g}, which is no lookup, count, sum or difference of the records.",
                advice="Work the amount out again from the database.",
                subject=f"say {size}",
                evidence=[Citation(source="outcome", at=label, text=text)],
            )


CHECK = Check(
    "ungrounded-value",
    "A value that the agent can get neither from the user nor from the records",
    on_task=inspect,
)
