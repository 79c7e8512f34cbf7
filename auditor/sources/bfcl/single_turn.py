"""BFCL single-turn: a file of questions, each with its own functions, and mostly `possible_answer/` beside it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from auditor.benchmark import (
    Action,
    Benchmark,
    Criteria,
    Format,
    InitialState,
    Part,
    Place,
    Scenario,
    Source,
    Task,
    Turn,
)
from auditor.benchmark.script import script_of_turns
from auditor.benchmark.values import Steps
from auditor.errors import AuditError, explain
from auditor.files import present, read_text
from auditor.sources.bfcl.schemas import line_id, stray_answers
from auditor.sources.bfcl.single_grade import ANY_CALL, NO_CALL, as_sent, best_arguments, category, grade, language_of
from auditor.sources.call_text import Malformed
from auditor.sources.documents import Line, json_lines, json_text
from auditor.sources.edits import edited
from auditor.sources.lines import lines_of
from auditor.sources.policy import split_policy

_BASIS = frozenset({Part.CALLS.value})
_QUESTION, _FUNCTIONS = re.compile(r'"question"\s*:\s*\[\s*\['), re.compile(r'"function"\s*:\s*\[')
_DESCRIPTION = """\
A test of function calling in one step. The scenario is the very messages that the agent gets, a `system` message \
among them if there is one, and no user is simulated. The agent sees them and the task's own functions, and answers \
once, with calls or with words. It cannot look anything up, sees no result, gets no reply to a question, and is not \
told today's date. There is no policy and no database, and nothing that it says is graded.

The functions' descriptions take the place of a policy: to quote one, give `policy` as the source. A correct agent \
follows them, and any format that they prescribe. The usual defects here are an accepted value that is not what the \
messages ask for (wrong-outcome); a call, or a spelling of a value, that serves the request as well and is not \
accepted, or a graded value that neither the messages nor the functions give (open-choice); and an accepted value \
that is wrong beside a right one (passes-wrong). A spelling counts only if a careful agent would really choose it. \
Where no call is allowed, the task is broken only if a function serves the request and the messages give all that it \
requires."""
_GRADING = f"""\
{Part.CALLS}: the calls are compared with the expected ones, and never run. There must be exactly as many, in any \
order. An expected call lists every accepted value of each argument, with `|` between them; `(left out)` means that \
the argument may be omitted. A task with a `rule` is graded by that rule alone.

- An argument fails if the expected call does not list it, even at its documented default. One that is listed without \
`(left out)`, or that the function requires, must be passed, even if the value is its default.
- Strings match whatever their case, their spaces and the characters , . / - _ * ^ and ' counts as ". \
So "New York, NY" matches "new york ny", but not "New York". Nothing else is forgiven: no synonym, abbreviation, \
plural, accent, other punctuation or other order of words.
- Numbers must be equal. An integer passes for a float, though not inside a list of floats. 5.0 fails for an integer, \
and so does "5".
- A list must have the same members in the same order. An object must have the listed keys and no other, and each key \
has its own accepted values. Strings directly in a list or an object match as above; anything deeper must be identical.
- Where the first accepted value is not of the parameter's type, as with a variable's name, the match must be exact.
- Where a parameter asks for Java or JavaScript source code, the agent passes a string, which is read as a literal of \
that type and then compared: "42", "42L" for a long, "true", "new int[]{{1, 2}}", "[1, 2]". The accepted values are \
shown as they are after that reading. In an attempt, give each such argument as a string of source code.

In your attempt, an argument that you do not name has its first accepted value."""


class _Message(BaseModel):
    role: str
    content: str


class _Parameter(BaseModel):
    type: str


class _Parameters(BaseModel):
    properties: dict[str, _Parameter]
    required: list[str] = []


class _Function(BaseModel):
    name: str
    description: str = ""
    parameters: _Parameters


class _Question(BaseModel):
    question: list[list[_Message]] = Field(min_length=1, max_length=1)
    function: list[_Function]


class _Answer(BaseModel):
    ground_truth: list[dict[str, dict[str, list[Any]]]] = Field(min_length=1)


def recognises(source: Source) -> bool:
    text = json_text(source.file) if source.file else ""
    return bool(_QUESTION.search(text) and _FUNCTIONS.search(text))


def read(source: Source) -> Benchmark:
    file = source.file or source.path
    if source.tools:
        raise AuditError(f"{file}: each of these tasks has its own functions, so --tools does not apply.")
    lines = json_lines(file)
    if all(line.problem for line in lines):
        raise AuditError(f"{file}: BFCL wants each question on one line, and no line here is valid JSON.")
    blank = [_blank(file, position, line) for position, line in enumerate(lines)]
    answers_file = file.parent / "possible_answer" / file.name
    needs_answers = any(not (task.malformed or _rule(task)) for task in blank)
    if needs_answers and not present(answers_file):
        raise AuditError(f"{file}: these are BFCL questions, but their answers are not at {answers_file}.")
    answers = _Answers(answers_file, json_lines(answers_file) if needs_answers else [], blank)
    tasks = []
    for task in blank:
        try:
            tasks.append(task if task.malformed else _with_answer(_with_question(task, file), answers))
        except (Malformed, ValidationError) as error:
            tasks.append(replace(task, malformed=explain(error) if isinstance(error, ValidationError) else str(error)))
    benchmark = Benchmark(source.name, tuple(tasks), folder=file.parent, stray_answers=answers.strays)
    return replace(benchmark, policy=split_policy(read_text(source.policy))) if source.policy else benchmark


def _blank(file: Path, position: int, line: Line) -> Task:
    task = Task(line_id(line) or f"(entry {position + 1})", file=file, position=position, format=FORMAT.name)
    return replace(task, raw=line.value, place=Place(file, (line.number - 1,)), malformed=line.problem or None)


def _rule(task: Task) -> str:
    name = category(task)
    return NO_CALL if "irrelevance" in name else ANY_CALL if "relevance" in name else ""


class _Answers:
    """BFCL pairs an answer with the question in the same position, and never reads its id."""

    def __init__(self, file: Path, lines: Sequence[Line], tasks: Sequence[Task]) -> None:
        self.file, self._lines = file, lines
        self._by_id = {line_id(line): line for line in lines}
        self._questions = {task.id for task in tasks}
        self._is_whole = len(lines) == len(tasks)
        self.strays = stray_answers(lines, tasks, by_position=self._is_whole)

    def of(self, task: Task) -> Line:
        # Positions mean nothing in a file from which some questions were picked.
        line = self._lines[task.position] if self._is_whole else self._by_id.get(task.id)
        if line is None or line.problem:
            raise Malformed("possible_answer/ has no readable line with this id")
        if line_id(line) != task.id and line_id(line) in self._questions and task.id in self._by_id:
            raise Malformed(f"BFCL pairs answers by position, and so grades it by the answer of {line_id(line)}")
        return line


def _with_question(task: Task, file: Path) -> Task:
    (messages,) = _Question.model_validate(task.raw).question
    if not messages:
        raise Malformed("question: there is no message")
    entry = task.place or Place(file)
    *earlier, last = messages
    labels = [f"earlier {one.role} message {number}" for number, one in enumerate(earlier, 1)] + ["turn 1"]
    if earlier and earlier[0].role == "system":
        labels[0] = "system"
    functions = tuple(task.raw["function"])
    return replace(
        task,
        scenario=Scenario({label: one.content for label, one in zip(labels, messages, strict=True)}),
        initial=InitialState(history=tuple(one.model_dump() for one in earlier), functions=functions),
        turns=(Turn(last.content),),
        tools={one["name"]: language_of(task).tool(one) for one in functions},
        places={label: entry.below("question", 0, at, "content") for at, label in enumerate(labels)},
    )


def _with_answer(task: Task, answers: _Answers) -> Task:
    if rule := _rule(task):
        return replace(task, criteria=Criteria(basis=_BASIS, rule=rule))
    line = answers.of(task)
    listed = Place(answers.file, (line.number - 1, "ground_truth"))
    actions, places = [], {**task.places, "actions": listed}
    for position, entry in enumerate(_Answer.model_validate(line.value).ground_truth):
        if len(entry) != 1:
            raise Malformed(f"ground_truth[{position}] should name one function")
        ((name, accepted),) = entry.items()
        action = Action(name, accepted=accepted, turn=1)
        actions.append(replace(action, arguments=best_arguments(task, action)))
        places[f"action {position + 1}"] = listed.below(position)
    turn = replace(task.turns[0], calls=tuple(actions))
    return replace(task, criteria=Criteria(turn.calls, basis=_BASIS), turns=(turn,), places=places)


def _locate(task: Task, part: str, argument: Steps) -> Place | None:
    """An argument's place is that of its list of accepted values."""
    place = task.places.get(part)
    if not (place and argument):
        return place
    names = {f"action {number}": action.name for number, action in enumerate(task.criteria.actions, 1)}
    return place.below(names[part], argument[0]) if part in names else None


FORMAT = Format(
    name="bfcl-single-turn",
    recognises=recognises,
    read=read,
    grade=grade,
    description=_DESCRIPTION,
    grading=_GRADING,
    locate=_locate,
    lines=lines_of,
    edit=partial(edited, syntax="lines"),
    script=partial(script_of_turns, runs_calls=False),
    not_replayable="Its calls are graded without being made, so leave out --replay.",
    as_sent=as_sent,
    accepted_entry=lambda name, accepted: {name: accepted},
)
