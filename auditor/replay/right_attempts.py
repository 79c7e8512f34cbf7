"""Probes for an attempt that is as right as the expected one, and that the grader fails."""

from collections.abc import Iterator, Sequence
from typing import Any

from auditor.benchmark import Finding, Part, Weight
from auditor.benchmark.values import field_of, leaves, replaced
from auditor.checks.case import Case, Check, cite_call
from auditor.checks.trials import Tried
from auditor.evidence.fields import is_prose_field
from auditor.evidence.model import Call, Origin
from auditor.evidence.spelling import as_days
from auditor.evidence.text import name_words, stem, stems
from auditor.words import words

ORDER_SENSITIVE = Check("order-sensitive", "The same list in another order gives another end state", witness="replay")
FREE_TEXT_STATE = Check("free-text-state", "Free text enters the graded end state", witness="replay")

_SEQUENCES = stems(words("fields", "sequences"))
_REMARKS = stems(words("fields", "remarks"))
_SOME_WORDS = "As the user described it."
_FREE_TEXT_ADVICE = "Give the argument a fixed list of values, or leave it out of the graded state."


def reordered(case: Case, call: Call) -> Iterator[Finding]:
    arguments = call.action.arguments
    for names in _unordered_lists(arguments):
        size = len(arguments[names[0]])
        for order in dict.fromkeys([tuple(reversed(range(size))), (*range(1, size), 0)]):
            shuffled = arguments | {name: [arguments[name][place] for place in order] for name in names}
            if shuffled == arguments or not (tried := case.trials.changing({call.position: shuffled})).grade.failed:
                continue
            result = "gives another end state" if _fails_by_state(tried) else "fails"
            finding = ORDER_SENSITIVE.finding(
                Weight.WEAK,
                "fails-correct",
                f"{call.action.name} with {' and '.join(names)} in another order {result}.",
                advice="Have the tool, or the grader, treat the list as a set.",
                subject=f"{call.action.key} {names[0]}",
                evidence=[tried.citation("reordered"), cite_call(call)],
            )
            yield tried.confirm(finding)
            break


def reworded(case: Case, call: Call) -> Iterator[Finding]:
    """Where the calls are graded instead of the state, `free-text-graded` says so."""
    parameters = case.parameters(call.action)
    for argument in case.evidence.arguments:
        is_prose = is_prose_field(argument.field) and isinstance(argument.value, str) and " " in argument.value
        if argument.call is not call or not is_prose or argument.origin not in (Origin.FREE_TEXT, Origin.SCENARIO):
            continue
        other = replaced(call.action.arguments, argument.path, f"That is: {argument.value}")
        tried = case.trials.changing({call.position: other})
        # A tool that refuses other words has a fixed list, which an agent is told.
        if tried.refusal or not _fails_by_state(tried):
            continue
        is_default = parameters.get(argument.name, {}).get("default") == argument.value
        finding = FREE_TEXT_STATE.finding(
            Weight.WEAK if is_default or case.evidence.scenario.has(argument.value) else Weight.FIRM,
            "fails-correct",
            f"{call.action.name} stores {argument.name} as written, so an agent that words it otherwise fails.",
            advice=_FREE_TEXT_ADVICE,
            subject=f"{call.action.key} {argument.name}",
            evidence=[tried.citation("reworded"), cite_call(call)],
        )
        yield tried.confirm(finding)


def with_text_added(case: Case, call: Call) -> Iterator[Finding]:
    """An optional text that the outcome leaves out, and that an agent would gladly fill in."""
    for name, schema in case.parameters(call.action).items():
        default = schema.get("default")
        is_prose = is_prose_field(name) or (isinstance(default, str) and default.count(" ") > 1)
        if call.action.arguments.get(name) is not None or not is_prose or not _takes_any_text(schema):
            continue
        tried = case.trials.changing({call.position: call.action.arguments | {name: _SOME_WORDS}})
        if not tried.fails_though_legal:
            continue
        is_stored = _fails_by_state(tried)
        finding = FREE_TEXT_STATE.finding(
            Weight.WEAK if _is_unprompted(case, name, default) else Weight.FIRM,
            "fails-correct",
            f"The outcome leaves out the optional {name} of {call.action.name}, which is "
            f"{'stored' if is_stored else 'compared'}, so an agent that passes any text fails.",
            advice=_FREE_TEXT_ADVICE if is_stored else f"Leave {name} out of the comparison, with compare_args.",
            subject=f"{call.action.key} {name}",
            evidence=[tried.citation(f"with {name}"), cite_call(call)],
        )
        yield tried.confirm(finding)


def _is_unprompted(case: Case, name: str, default: Any) -> bool:
    """A field for remarks that is empty by default, and that neither this scenario nor any outcome fills."""
    named = stems(name_words(name))
    if default or not named & _REMARKS or named & case.evidence.scenario.stems:
        return False
    return not any(passed[name]["string"] for passed in case.context.usage.tasks_passing.values() if name in passed)


def _takes_any_text(schema: dict[str, Any]) -> bool:
    choices = schema.get("anyOf", [schema])
    return any(choice.get("type", "string") == "string" and not choice.keys() & {"enum", "$ref"} for choice in choices)


def _fails_by_state(tried: Tried) -> bool:
    return False in (tried.grade.parts.get(Part.STATE), tried.grade.parts.get(Part.ASSERTIONS))


def _unordered_lists(arguments: dict[str, Any]) -> list[list[str]]:
    """The lists that stand for sets. A list of plain values pairs up with the others of its length."""
    by_length: dict[int, list[str]] = {}
    for name, value in arguments.items():
        if isinstance(value, list) and len(value) > 1:
            by_length.setdefault(len(value), []).append(name)
    groups: list[list[str]] = []
    for names in by_length.values():
        paired = any(not isinstance(arguments[name][0], dict) for name in names)
        groups += [names] if paired else [[name] for name in names]
    return [names for names in groups if not any(is_sequence(name, arguments[name]) for name in names)]


def is_sequence(name: str, entries: Sequence[Any]) -> bool:
    """Legs of a journey, by their name or by each having its date or its place in line."""
    fields = {field_of(path) for path, value in leaves(list(entries)) if as_days(value)}
    dated = any({"date", "time"} & set(name_words(field)) and "birth" not in field for field in fields)
    return dated or any(stem(word) in _SEQUENCES for word in name_words(name))
