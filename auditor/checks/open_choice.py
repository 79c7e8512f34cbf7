import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from auditor.benchmark import Citation, Finding, Part, Weight
from auditor.benchmark.values import listing, replaced
from auditor.checks.case import Case, Check, cite_call
from auditor.checks.trials import settled
from auditor.evidence.model import Argument
from auditor.evidence.options import has_promised_order, twins, unchosen_siblings, was_used_before, words_for
from auditor.evidence.records import Record
from auditor.evidence.text import Text, name_words, phrase, stems
from auditor.words import words

_QUOTED = re.compile(r"(?<!\w)['\"‘“`]([^'\"‘’“”`\n]{3,40})['\"’”`](?!\w)")
# A longer list sorts situations into kinds, and the situation then chooses.
_MOST_REASONS = 5
_MOST_TRIED = 6
_MOST_SHOWN = 3
UNCHOSEN = "the scenario does not choose"
"""In the message where the scenario is silent, and not where it asks for another value."""


def inspect(case: Case) -> Iterator[Finding]:
    for argument in case.evidence.arguments:
        is_graded = argument.call.writes and case.affects_grade(argument)
        if is_graded and not case.steps[argument.call.position].broken and (finding := _choice(case, argument)):
            yield finding


def _choice(case: Case, argument: Argument) -> Finding | None:
    evidence, record = case.evidence, argument.record
    if record and (finding := _one_of_twins(case, argument, record)):
        return finding
    # The rest concludes from words that the scenario lacks.
    if not evidence.scenario.is_english:
        return None
    if record and evidence.user and record.parent is evidence.user:
        return _one_of_the_users(case, argument, record)
    if isinstance(argument.value, str) and words("choices", "reason_fields").intersection(name_words(argument.field)):
        return _one_of_the_reasons(case, argument)
    return None


def _one_of_twins(case: Case, argument: Argument, chosen: Record) -> Finding | None:
    """Two charges, say, that differ only in their ids."""
    if case.task.initial.calls:  # they may have made the two differ
        return None
    valid = [twin for twin in twins(case.evidence, chosen) if _is_another_outcome(case, argument, twin.id)]
    if not valid or has_promised_order(chosen, _told(case)):
        return None
    ids = [twin.id for twin in valid]
    finding = _finding(
        argument,
        Weight.FIRM,
        f"must use {chosen.id}, but nothing except the id tells it from {listing(ids, _MOST_SHOWN)}, "
        "and the scenario gives no id.",
        _cite_records(case, chosen, valid),
        advice="Make the records differ in something that the scenario or the policy names, or accept either.",
    )
    return _tried(case, finding, argument, ids)


def _told(case: Case) -> Text:
    descriptions = (tool.description for tool in case.offered.values())
    return Text("\n".join([case.context.gather.policy_for(case.task).raw, *descriptions]))


def _one_of_the_users(case: Case, argument: Argument, chosen: Record) -> Finding | None:
    """A payment method, an address or the like, of which the user has several."""
    evidence, scenario = case.evidence, case.evidence.scenario
    others = unchosen_siblings(evidence, argument.call, chosen)
    valid = [record for record in others if _is_another_outcome(case, argument, record.id)]
    if not valid:
        return None
    asked = [record for record in valid if set(words_for(record, scenario)) - set(words_for(chosen, scenario))]
    names = listing([record.id for record in asked or valid], _MOST_SHOWN)
    cited = _cite_records(case, chosen, valid)
    if asked:
        fault = f"must use {chosen.id}, although the scenario speaks of {names}, which is valid too."
        cited.insert(0, case.cite_scenario(*words_for(asked[0], scenario)))
    else:
        fault = f"must use {chosen.id}, but {names} would be valid too and {UNCHOSEN}."
    is_default = was_used_before(evidence, argument.call, chosen)
    if is_default:
        fault += " It is the one used before, so most agents will pick it."
    finding = _finding(argument, Weight.WEAK if is_default else Weight.FIRM, fault, cited)
    return _tried(case, finding, argument, [record.id for record in (*asked, *valid)])


def _one_of_the_reasons(case: Case, argument: Argument) -> Finding | None:
    """A reason from a short list. A scenario can give one in other words, so only a contrary one is firm."""
    value = argument.value
    reasons, source = _listed_reasons(case, argument)
    if value not in reasons or len(reasons) > _MOST_REASONS:
        return None
    # Any request for this call has words such as `order` and `need`, so they choose nothing.
    idle = stems([*name_words(argument.call.action.name), *words("choices", "idle")])
    telling = {reason: stems(phrase(reason).split()) - idle for reason in reasons}
    said = case.evidence.scenario.stems
    if telling[value] & said:
        return None
    valid = [reason for reason in reasons if reason != value and _is_another_outcome(case, argument, reason)]
    if not valid:
        return None
    asked = [reason for reason in valid if telling[reason] and telling[reason] <= said]
    if asked:
        weight, fault = Weight.FIRM, f"the scenario says '{asked[0]}'"
    else:
        weight, fault = Weight.WEAK, f"'{valid[0]}' is valid too and {UNCHOSEN}"
    finding = _finding(argument, weight, f"must give the reason '{value}', but {fault}.", [source])
    return _tried(case, finding, argument, [*asked, *valid])


def _listed_reasons(case: Case, argument: Argument) -> tuple[list[str], Citation]:
    """Those that the policy quotes beside the expected one, or else those of the tool's schema."""
    policy, tool = case.context.benchmark.policy, argument.call.action.name
    # In a knowledge base, one document lists the reasons and others say which of them a procedure takes.
    for item in () if policy.by_document else policy.items:
        quoted = _QUOTED.findall(item.text) if argument.value in item.text else []
        if argument.value in quoted and len(quoted) > 1:
            return quoted, Citation(source="policy", at=item.id, text=item.text)
    listed = [str(reason) for reason in case.context.usage.fixed_list(tool, argument.field)]
    return listed, Citation(source="tools", at=tool, text=", ".join(listed))


def _is_another_outcome(case: Case, argument: Argument, value: str) -> bool:
    """Whether the rules allow the call with `value`, and the grader could then tell the difference."""
    actions, position = list(case.task.criteria.actions), argument.call.position
    action = actions[position]
    actions[position] = replace(action, arguments=_arguments_with(argument, value))
    other, own = case.step_in(actions, position), case.steps[position]
    if other.broken:
        return False
    tool = case.context.rules.pack.tools.get(action.name) if case.context.rules else None
    tracked = tool is not None and any(f"args.{argument.path[0]}" in c.at + c.to for c in tool.changes)
    return not tracked or other.changes != own.changes or case.task.criteria.grades(Part.CALLS)


def _arguments_with(argument: Argument, value: str) -> dict[str, Any]:
    """A record's id is text, but a tool whose ids are integers must get one."""
    typed = int(value) if type(argument.value) is int and value.isdecimal() else value
    arguments: dict[str, Any] = replaced(argument.call.action.arguments, argument.path, typed)
    return arguments


def _tried(case: Case, finding: Finding, argument: Argument, values: Sequence[str]) -> Finding:
    others = {f"with {value}": _arguments_with(argument, value) for value in values[:_MOST_TRIED]}
    tried = case.trials.each(argument.call.position, others)
    failing = sum(one.fails_though_legal for one in tried.values())
    passing = 1 + sum(one.passes and not one.refusal for one in tried.values())  # the expected value is one
    # A default is the likeliest value, but no safe one where most of the valid values fail.
    if case.changes is not None and failing > passing:
        finding = finding.model_copy(update={"weight": max(finding.weight, Weight.FLAG)})
    return settled(finding, tried)


def _cite_records(case: Case, chosen: Record, others: list[Record]) -> list[Citation]:
    return [case.cite_db(record.path) for record in (chosen, *others[:_MOST_SHOWN])]


def subject_of(argument: Argument) -> str:
    return f"{argument.call.action.name} {argument.field} {argument.value}"


def _finding(
    argument: Argument,
    weight: float,
    fault: str,
    evidence: list[Citation],
    advice: str = "Say in the scenario which one the user wants, or accept each valid end state.",
) -> Finding:
    tool = argument.call.action.name
    return CHECK.finding(
        weight,
        "fails-correct",
        f"{tool} {fault}",
        advice=advice,
        subject=subject_of(argument),
        evidence=[*evidence, cite_call(argument.call)],
    )


CHECK = Check(
    "open-choice",
    "The outcome fixes a value that the scenario leaves open",
    on_task=inspect,
    reads_english="a card, an address or a reason that the scenario leaves open",
)
