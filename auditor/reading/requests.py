"""The requests. None holds a task's id or a run's name, or anything that only a replay would know."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from auditor.benchmark import Action, Part
from auditor.benchmark.policy import squeezed
from auditor.checks.case import Case, Context
from auditor.evidence.text import clip
from auditor.judges.dossier import dossier, shared_part
from auditor.llm.request import Request, block, prompt_file
from auditor.reading.exhibits import Exhibit
from auditor.reading.schema import Achievement, Diagnoses, Passes
from auditor.reading.transcript import transcript
from auditor.runs.findings import broken_rules, difference, end_state
from auditor.runs.scripted import not_made
from auditor.sources.formats import grade

_LENGTH = 26_000
"""Characters for one task with its conversations, which is about 8,000 tokens."""
_LEAST_FOR_ONE = 5_000
_MOST_FOR_A_PASS = 6_000
_LONGEST_RECORDS = 7_000
_LENGTH_ALONE = 40_000
"""For a conversation whose tool results are the only evidence."""
_MOST_DIFFERENCES = 6
_SHORTEST_VALUE = 4


def about_failures(case: Case, shown: Sequence[Exhibit], guidelines: Sequence[str], model: str) -> Request[Diagnoses]:
    listed = "\n".join(f"{n}. {text}" for n, text in enumerate(guidelines, 1))
    task = "\n\n".join([*([block("guidelines", listed)] if listed else []), _task(case)])
    length = max((_LENGTH - len(task)) // len(shown), _LEAST_FOR_ONE)
    return Request(model, _prefix("failed", case.context), _with(task, case, shown, length), Diagnoses)


def about_passes(case: Case, shown: Sequence[Exhibit], model: str) -> Request[Passes]:
    return Request(model, _prefix("passed", case.context), _with(_task(case), case, shown, _MOST_FOR_A_PASS), Passes)


def about_achievement(case: Case, exhibit: Exhibit, model: str) -> Request[Achievement]:
    """It shows neither the recorded reward nor the grader's reasons."""
    policy = case.context.benchmark.policy.text.strip()
    prefix = [prompt_file(__package__, "achieved"), *([block("policy", policy)] if policy else [])]
    prompt = [str(dossier(case, with_database=False)), block("conversation", transcript(exhibit.turns, _LENGTH_ALONE))]
    return Request(model, "\n\n".join(prefix), "\n\n".join(prompt), Achievement)


@lru_cache(maxsize=2)
def _prefix(prompt: str, context: Context) -> str:
    without_tools = Context(context.benchmark, context.rules, context.gather.index)
    return shared_part(prompt_file(__package__, prompt), without_tools)


def _task(case: Case) -> str:
    """The records are shown once, so that each conversation's lookups can be cut short."""
    blocks = dossier(case).blocks
    objections = (
        f"Expected action {number} breaks a rule of the policy: {ruling.message}"
        for number, step in enumerate(case.steps, 1)
        for ruling in step.broken
        if ruling.rule.severity == "error"
    )
    blocks |= {"records": clip(blocks["records"], _LONGEST_RECORDS), "facts": "\n".join(objections)}
    return "\n\n".join(block(tag, text) for tag, text in blocks.items() if text)


def _with(task: str, case: Case, shown: Sequence[Exhibit], length: int) -> str:
    expected, parts = end_state(case, case.task.criteria.actions), [task]
    for number, exhibit in enumerate(shown, 1):
        made = end_state(case, exhibit.trial.calls or ())
        facts = [] if exhibit.trial.passed else list(_why_it_failed(case, exhibit, expected, made))
        facts += [f"The agent broke a rule of the policy: {message}" for message in broken_rules(case, made)]
        found = "".join(f"\n- {squeezed(fact)}" for fact in facts) or " nothing."
        heading = f"Conversation {number}\nCode found:{found}\n"
        turns = transcript(exhibit.turns, length - len(heading), _values(expected) ^ _values(made))
        parts.append(block("conversation", heading + turns))
    return "\n\n".join(parts)


def _why_it_failed(case: Case, exhibit: Exhibit, expected: Sequence[Action], made: Sequence[Action]) -> Iterator[str]:
    criteria = case.task.criteria
    if exhibit.trial.crashed:
        yield "A limit or an error cut the conversation short, which fails it."
        return
    if case.task.turns:
        yield "The user is a script, which sends its turns word for word. A fault in them is the task's."
    if case.task.turns and criteria.grades(Part.STATE):
        lacking = list(not_made(case.task, exhibit.attempt.calls))[:_MOST_DIFFERENCES]
        yield from (
            f"The user's turn {turn} expects {call}, which it did not make in this form." for turn, call in lacking
        )
    elif criteria.grades(Part.STATE, Part.ASSERTIONS):
        lines = difference(expected, made)[:_MOST_DIFFERENCES]
        yield from (f"Its writes differ from the expected ones: {line}" for line in lines)
        if not lines:
            yield "It made the expected writes and no others, though perhaps in another order."
    graded = grade(case.task, exhibit.attempt)
    yield from (f"{part} fails: {graded.reasons.get(part, '')}" for part, ok in graded.parts.items() if ok is False)
    if criteria.statements and criteria.grades(Part.STATEMENTS):
        yield "A model graded the statements, and may have found one unmet."


def _values(calls: Sequence[Action]) -> set[str]:
    """The arguments' strings that are long enough to be looked for."""

    def strings(value: object) -> Iterator[str]:
        if isinstance(value, dict | list):
            for child in value.values() if isinstance(value, dict) else value:
                yield from strings(child)
        elif isinstance(value, str) and len(value) >= _SHORTEST_VALUE:
            yield value

    return {value for call in calls for value in strings(call.arguments)}
