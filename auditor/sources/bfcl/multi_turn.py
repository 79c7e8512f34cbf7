"""BFCL multi-turn: a file of questions, with `possible_answer/` and `multi_turn_func_doc/` beside it."""

import re
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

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
    Tool,
    Turn,
)
from auditor.benchmark.format import Package
from auditor.benchmark.script import script_of_turns
from auditor.benchmark.task import TURN
from auditor.errors import AuditError, explain
from auditor.files import present, read_text
from auditor.sources.bfcl.multi_turn_grade import PARTS, grade
from auditor.sources.bfcl.schemas import documented_functions, line_id, stray_answers
from auditor.sources.call_text import Malformed, parse_calls
from auditor.sources.documents import Line, json_lines, json_text
from auditor.sources.edits import edited
from auditor.sources.lines import lines_of
from auditor.sources.policy import split_policy
from auditor.sources.tools import read_tools

_DESCRIPTION = """\
A test of function calling. No model plays the user: the scenario is the user's own messages, and no one answers a \
question of the agent's. The agent sees the messages so far, the functions and what its own calls return. It knows of \
the records only what a function tells it. There is no policy, and nothing that it says is graded.

A turn that expects no call should lack a function or a value on purpose, which a later turn brings, and the agent \
should wait. It is a defect if that turn's request can be served as it stands, and an agent that does so fails."""
_GRADING = f"""\
The user's turns are sent word for word, one after another. Both parts must pass after every turn that expects a call, \
and the agent must make some call in such a turn.

{Part.STATE}: the state must equal the state after the expected calls, with every stored text, to the letter. The \
working directory is no part of it.
{Part.CALLS}: what each expected call returns, lookups and logins too, must be among what the agent's calls have \
returned so far. So here, unlike above, an agent fails if it skips an expected lookup or reaches its goal by another \
function, and an expected call that the request does not need is a defect. No argument is compared as such: one \
counts only by what it does to the state or to a result. Extra lookups are free.

A turn that expects no call is not checked, but a change that the agent makes in it stays.

The expected actions are listed by turn, with what they really return if they were run, and with no notes in brackets. \
Wherever you write a call's `arguments`, add `"{TURN}": 2` to put that call, new or expected, in turn 2. Without it, \
an expected action stays in its turn, and a new call is in the turn of the action that it precedes, or in the last."""
_PACKAGE = Package("bfcl-eval", "pip install --no-deps bfcl-eval mpmath", worker="bfcl_classes")
_MOST_ROUNDS = 21
"""BFCL stops an agent that has made more than 20 rounds of calls in one turn."""
_DOCUMENTS = {
    "GorillaFileSystem": "gorilla_file_system",
    "MathAPI": "math_api",
    "MessageAPI": "message_api",
    "TicketAPI": "ticket_api",
    "TradingBot": "trading_bot",
    "TravelAPI": "travel_booking",
    "TwitterAPI": "posting_api",
    "VehicleControlAPI": "vehicle_control",
}
"""By class, the file of `multi_turn_func_doc/` that describes its functions."""
_CLASSES = re.compile(r'"involved_classes"\s*:\s*\[')
_STATE = re.compile(r'"initial_config"\s*:')
_TURNS, _QUESTION_AS_TEXT = re.compile(r'"question"\s*:\s*\['), re.compile(r'"question"\s*:\s*"')
_LISTS_OF_IDS = re.compile(r'\s*\{\s*"((?:live_)?(?:simple|multiple|parallel)\w*)"\s*:\s*\[\s*"\1_\d')

_Tools = Mapping[str, Tool]


class _Message(BaseModel):
    content: str


class _Question(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    question: list[list[_Message]]
    initial_config: dict[str, Any]
    involved_classes: list[str]
    excluded_function: list[str] | None = None
    missed_function: dict[int, list[str]] | None = None
    """By the turn, counted from 0, in which they are offered."""


class _Answer(BaseModel):
    ground_truth: list[list[str]]


def recognises(source: Source) -> bool:
    text = json_text(source.file) if source.file else ""
    if _QUESTION_AS_TEXT.search(text) and not _TURNS.search(text):
        return False
    if _CLASSES.search(text) and _STATE.search(text):
        return True
    if _CLASSES.search(text) or _LISTS_OF_IDS.match(text):
        raise AuditError(
            f"{source.file}: BFCL's memory, web search and format sensitivity sets cannot be audited, since they "
            "have no expected calls of their own. `audit list` shows the sets that can."
        )
    return False


def read(source: Source) -> Benchmark:
    file, tools = source.file or source.path, source.tools
    answers_file = file.parent / "possible_answer" / file.name
    if not present(answers_file):
        raise AuditError(f"{file}: these are BFCL questions, but their answers are not at {answers_file}.")
    answer_lines = json_lines(answers_file)
    answers = {line_id(line): line for line in answer_lines}
    by_file = {} if tools else documented_functions(file.parent / "multi_turn_func_doc")
    # The memory back ends, which no multi-turn set uses, share the names of their functions.
    schemas = read_tools(tools) if tools else dict(ChainMap(*by_file.values()))
    tasks = []
    for position, line in enumerate(json_lines(file)):
        task_id = line_id(line) or f"(entry {position + 1})"
        entry = Place(file, (line.number - 1,))
        task = Task(task_id, file=file, position=position, format=FORMAT.name, raw=line.value, place=entry)
        try:
            if line.problem:
                raise Malformed(line.problem)
            tasks.append(_filled(task, answers.get(task_id), answers_file, schemas, by_file))
        except Malformed as error:
            tasks.append(replace(task, malformed=str(error)))
    strays = stray_answers(answer_lines, tasks, by_position=False)
    benchmark = Benchmark(source.name, tuple(tasks), tools=schemas, folder=file.parent, stray_answers=strays)
    return replace(benchmark, policy=split_policy(read_text(source.policy))) if source.policy else benchmark


def _filled(task: Task, answer: Line | None, answers_file: Path, tools: _Tools, by_file: Mapping[str, _Tools]) -> Task:
    try:
        question = _Question.model_validate(task.raw)
        if answer is None:
            raise Malformed("possible_answer/ has no readable line with this id")
        expected = _Answer.model_validate(answer.value).ground_truth
    except ValidationError as error:
        raise Malformed(explain(error)) from error
    if len(expected) != len(question.question):
        raise Malformed(f"question has {len(question.question)} turns, and ground_truth has {len(expected)}")
    words = ["\n".join(message.content for message in turn).strip() for turn in question.question]
    scenario = Scenario({f"turn {number}": text for number, text in enumerate(words, 1) if text})
    if not scenario.parts:
        raise Malformed("question: the user says nothing")
    entry = Place(answers_file, (answer.number - 1, "ground_truth"))
    calls = [_calls(written, entry.below(number), number + 1, tools) for number, written in enumerate(expected)]
    held_back = question.missed_function or {}
    turns = tuple(
        Turn(text, tuple(call for call, _ in calls[number]), new_tools=tuple(held_back.get(number, ())))
        for number, text in enumerate(words)
    )
    places = {f"action {number}": place for number, (_, place) in enumerate(chain(*calls), 1)}
    for number, turn in enumerate(question.question):
        places[f"calls of turn {number + 1}"] = entry.below(number)
        if task.place:  # the words of a single message can be edited as a text
            inner = (0, "content") if len(turn) == 1 else ()
            places[f"turn {number + 1}"] = task.place.below("question", number, *inner)
            for at, name in enumerate(held_back.get(number, ())):
                places[f"new tool {name}"] = task.place.below("missed_function", str(number), at)
    criteria = Criteria(tuple(call for turn in turns for call in turn.calls), basis=frozenset(PARTS))
    task = replace(task, scenario=scenario, criteria=criteria, initial=_initial(question), turns=turns, places=places)
    return replace(task, tools=_offered(question, criteria, by_file))


def _offered(question: _Question, criteria: Criteria, by_file: Mapping[str, _Tools]) -> _Tools | None:
    """None, and so all of the benchmark's, unless each class has its file."""
    files = [_DOCUMENTS.get(name, "") for name in question.involved_classes]
    if not all(file in by_file for file in files):
        return None
    # BFCL's runner does not read the list of excluded functions, so an agent can make an expected call to one.
    excluded = set(question.excluded_function or ()) - {action.name for action in criteria.actions}
    return {name: tool for file in files for name, tool in by_file[file].items() if name not in excluded}


def _calls(written: list[str], place: Place, turn: int, tools: _Tools) -> list[tuple[Action, Place]]:
    # No argument is compared as such. One counts only by what it does to the state or the result.
    return [
        (replace(call, compare_args=(), turn=turn), place.below(position))
        for position, text in enumerate(written)
        for call in parse_calls(text, tools)
    ]


def _initial(question: _Question) -> InitialState:
    """BFCL passes each class's part to its `_load_scenario`, which adds default records that only its code holds."""
    given = {name: question.initial_config.get(name) for name in question.involved_classes}
    state = {name: part if isinstance(part, dict) else {} for name, part in given.items()}
    return InitialState(state, calls=tuple(Action(f"{name}._load_scenario", part) for name, part in state.items()))


FORMAT = Format(
    name="bfcl",
    recognises=recognises,
    read=read,
    grade=grade,
    description=_DESCRIPTION,
    grading=_GRADING,
    lines=lines_of,
    edit=partial(edited, syntax="lines"),
    package=_PACKAGE,
    script=partial(script_of_turns, most_rounds=_MOST_ROUNDS),
)
