"""Close an open choice: the scenario states the value that the outcome already expects."""

from collections.abc import Iterator, Sequence

from auditor.benchmark import Edit, Finding
from auditor.benchmark.values import field_of
from auditor.checks import open_choice
from auditor.checks.case import Case
from auditor.evidence.model import Argument
from auditor.evidence.records import Record
from auditor.evidence.text import name_words
from auditor.evidence.verbs import Verb, verb_of
from auditor.repair.entry import place_of, value_at
from auditor.repair.model import Repair

# The request itself is the best place, since a simulated user reads how to behave elsewhere.
_PARTS = ("reason_for_call", "task_instructions")
_SENTENCE_ENDS = (".", "!", "?")
_CLOSERS = "\"'’”)"


def stated_choices(case: Case, findings: Sequence[Finding]) -> Iterator[Repair]:
    """One repair for all of a task's choices, since they extend the same text."""
    sentences = {
        finding: sentence
        for finding in findings
        # A scenario that asks for another value is no open choice: either side may be the wrong one.
        if finding.check == open_choice.CHECK.id and open_choice.UNCHOSEN in finding.message
        if (sentence := _sentence(case, finding))
    }
    parts = case.task.scenario.parts
    if not (sentences and parts) or case.task.turns:  # no agent can ask a scripted user
        return
    place = place_of(case.task, next((name for name in _PARTS if name in parts), list(parts)[-1]))
    if place and isinstance(text := value_at(case.task, place), str):
        added = " ".join(dict.fromkeys(sentences.values()))
        edit = Edit("set", place, _extended(text, added))
        yield Repair(case.task.id, tuple(sentences), (edit,), f"Add to the scenario: {added}")


def _extended(text: str, added: str) -> str:
    body = text.rstrip()
    stop = "" if body.rstrip(_CLOSERS).endswith(_SENTENCE_ENDS) else "."
    return f"{body}{stop} {added}{text[len(body) :]}"


def _sentence(case: Case, finding: Finding) -> str | None:
    """It names no person, so that it suits a scenario that says `you`, `I` or `the customer`."""
    written = [argument for argument in case.evidence.arguments if argument.call.writes]
    argument = next((one for one in written if open_choice.subject_of(one) == finding.subject), None)
    # To say which value goes with which call, a sentence would have to name records that the agent should find.
    if argument is None or any(_is_rival(argument, other) for other in written):
        return None
    noun = " ".join(word for word in name_words(argument.field) if word not in ("id", "ids"))
    if argument.record is None:
        return f"If the agent asks for the {noun}{_purpose(argument)}, it is '{argument.value}'."
    return f"If the agent asks which {noun} to use, it is {_described(argument.record)}."


def _purpose(argument: Argument) -> str:
    """As in ` to cancel`, since the scenario may give a reason for something else."""
    verb = name_words(argument.call.action.name)[0]
    return f" to {verb}" if verb_of(verb) in (Verb.CHANGE, Verb.CREATE) else ""


def _is_rival(argument: Argument, other: Argument) -> bool:
    same_kind = argument.record and other.record and argument.record.kind == other.record.kind
    return bool(same_kind or other.field == argument.field) and other.value != argument.value


def _described(record: Record) -> str:
    """By the first text that none of its siblings has, as a person knows a card. Its id is the last resort."""
    siblings = record.parent.children if record.parent else []
    taken = {value for other in siblings if other is not record for _, value in other.leaves}
    own = ((path, value) for path, value in record.leaves if isinstance(value, str) and value and value not in taken)
    path, value = next((leaf for leaf in own if leaf[1] != record.id), (("id",), record.id))
    if any(map(str.isdigit, value)) or value == record.id:
        return f"the one with {' '.join(name_words(field_of(path)))} {value}"
    return f"the {value.replace('_', ' ')} one"
