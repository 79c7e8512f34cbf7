"""One task of the first τ-bench, and where each of its parts stands. It follows `tau_bench/types.py`."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from auditor.benchmark import Action, Criteria, Place, Rejection, Scenario, Task
from auditor.benchmark.values import Steps, dig
from auditor.errors import causes, explain, suggestion
from auditor.sources.tau1.literals import Constructed

NAME = "tau1"
RESPOND = "respond"
"""The action that stands for a message to the user. It is no tool."""
_NOTES = ("user_id", "annotator", "synthetic_instruction")


class _Action(BaseModel):
    name: str
    kwargs: dict[str, Any] = Field(validation_alias=AliasChoices("kwargs", "arguments"))


class _Meant(BaseModel):
    """What an entry of either form must have for its meaning to be plain."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    instruction: str
    actions: list[_Action]
    outputs: list[str] = []


class _StrictAction(BaseModel):
    name: str
    kwargs: dict[str, Any]


class _Strict(BaseModel):
    user_id: str
    instruction: str
    actions: list[_StrictAction]
    outputs: list[str]


def read_task(raw: Any, task_id: str) -> Task:
    """`user_id` is left out of the scenario, since neither the user nor the agent is told it."""
    if not isinstance(raw, dict):
        return Task(task_id, malformed="the entry is neither a Task(...) nor a dictionary", raw=raw, format=NAME)
    try:
        entry = _Meant.model_validate(raw)
    except ValidationError as error:
        return Task(task_id, malformed=explain(error), raw=raw, format=NAME)
    if not entry.instruction.strip():
        return Task(task_id, malformed="instruction: the user is told nothing", raw=raw, format=NAME)
    actions = tuple(Action(action.name, action.kwargs) for action in entry.actions if action.name != RESPOND)
    return Task(
        task_id,
        Scenario({"instruction": entry.instruction.strip()}),
        Criteria(actions=actions, must_say=tuple(entry.outputs)),
        unknown_fields=dict(_unknown(raw)),
        raw=raw,
        format=NAME,
    )


def _unknown(raw: dict[str, Any]) -> Iterator[tuple[str, tuple[Any, str]]]:
    for key, value in raw.items():
        if key not in (*_Meant.model_fields, *_NOTES) and value not in (None, "", [], {}):
            yield key, (value, suggestion(key.lower(), _Meant.model_fields))


def rejection(task: Task) -> Rejection | None:
    """Nothing validates a task that is a dictionary."""
    if isinstance(task.raw, Constructed):
        try:
            _Strict.model_validate(task.raw)
        except ValidationError as error:
            return Rejection("τ-bench cannot import the file, so none of its tasks runs", causes(error))
    return None


def locate(task: Task, part: str, argument: Steps = ()) -> Place | None:
    if task.place is None or task.malformed:
        return None
    path = _paths(task.raw).get(part)
    if path and argument:
        call = dig(task.raw, path)
        is_call = part.startswith("action ")
        path = (*path, "kwargs" if "kwargs" in call else "arguments", *argument) if is_call else None
    return task.place.below(*path) if path else None


def _paths(raw: dict[str, Any]) -> dict[str, Steps]:
    calls = [position for position, action in enumerate(raw["actions"]) if action["name"] != RESPOND]
    paths: dict[str, Steps] = {key: (key,) for key in raw}
    paths |= {f"action {number}": ("actions", position) for number, position in enumerate(calls, 1)}
    paths |= {f"say {position + 1}": ("outputs", position) for position in range(len(raw.get("outputs", ())))}
    # Repairs ask for these two by the names that they have in τ.
    return paths | {"task_instructions": ("instruction",), "communicate_info": ("outputs",)}
