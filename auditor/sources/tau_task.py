"""One task of the τ format. A task that cannot be read is kept, with the reason."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
)

from auditor.benchmark import Action, Criteria, InitialState, Place, Scenario, Task
from auditor.benchmark.values import Steps, normal
from auditor.errors import dotted, explain, suggestion
from auditor.sources.tau_calls import unwrap
from auditor.sources.tau_schema import RewardPart, Side


def _uncopied(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """The entry is kept too, so a copy would double what a large set's calls take."""
    validate(value)
    return value


_Arguments = Annotated[dict[str, Any], WrapValidator(_uncopied)]
_NO_CHANGES = InitialState()


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)


class _Instructions(_Part):
    domain: str | None = None
    known_info: str | None = None
    unknown_info: str | None = None
    reason_for_call: str | None = None
    task_instructions: str | None = None


class _Scenario(_Part):
    persona: str | None = None
    instructions: _Instructions

    @field_validator("instructions", mode="before")
    @classmethod
    def _plain(cls, value: Any) -> Any:
        return {"task_instructions": value} if isinstance(value, str) else value


class _Action(_Part):
    action_id: Any = None
    info: Any = None
    name: str
    arguments: _Arguments
    requestor: Side = "assistant"
    compare_args: tuple[str, ...] | None = None


class _Call(_Part):
    env_type: Side
    func_name: str
    arguments: _Arguments
    assert_value: bool = True
    message: Any = None


class _Criteria(_Part):
    actions: list[_Action] | None = None
    env_assertions: list[_Call] | None = None
    communicate_info: list[str] | None = None
    nl_assertions: list[str] | None = None
    reward_basis: list[RewardPart] | None = None


class _Data(_Part):
    agent_data: dict[str, Any] | None = None
    user_data: dict[str, Any] | None = None


class _State(_Part):
    initialization_data: _Data | None = None
    initialization_actions: list[_Call] | None = None
    message_history: list[dict[str, Any]] | None = None


class _Task(_Part):
    id: str
    user_scenario: _Scenario
    initial_state: _State | None = None
    evaluation_criteria: _Criteria | None = None
    required_documents: list[str] | None = None
    description: Any = None
    generated_by: Any = None
    ticket: Any = None
    issues: Any = None
    user_tools: Any = None


def read_task(
    raw: Any,
    file: Path | None = None,
    position: int = 0,
    splits: Mapping[str, Sequence[str]] | None = None,
    path: Steps = (),
) -> Task:
    given = raw.get("id") if isinstance(raw, dict) else None
    task_id = str(normal(given)) if isinstance(given, str | int | float) else f"(entry {position + 1})"
    place: dict[str, Any] = {
        "raw": raw,
        "place": Place(file, path) if file else None,
        "file": file,
        "position": position,
        "splits": tuple((splits or {}).get(task_id, ())),
    }
    if not isinstance(raw, dict):
        return Task(task_id, malformed="the entry is not an object", **place)
    place["generated_by"] = str(raw["generated_by"]) if raw.get("generated_by") else None
    try:
        task = _Task.model_validate(raw)
    except ValidationError as error:
        return Task(task_id, malformed=explain(error), **place)
    scenario = _scenario(task.user_scenario)
    if not scenario.parts.keys() - {"persona"}:
        return Task(task_id, malformed="user_scenario.instructions: the user is told nothing", **place)
    return Task(
        task_id,
        scenario,
        _criteria(task.evaluation_criteria or _Criteria()),
        _initial(task.initial_state) if task.initial_state else _NO_CHANGES,
        unknown_fields=dict(_unknown(task, ())),
        documents=tuple(dict.fromkeys(task.required_documents or ())),
        ticket=task.ticket.strip() if isinstance(task.ticket, str) else "",
        user_tools=tuple(map(str, task.user_tools)) if isinstance(task.user_tools, list) else None,
        **place,
    )


def _scenario(scenario: _Scenario) -> Scenario:
    told = scenario.instructions
    parts = {
        "persona": scenario.persona,
        "known_info": told.known_info,
        "unknown_info": told.unknown_info,
        "reason_for_call": told.reason_for_call,
        "task_instructions": told.task_instructions,
    }
    return Scenario({name: text.strip() for name, text in parts.items() if text and text.strip(". \r\n")})


def _calls(calls: list[_Call] | None) -> tuple[Action, ...]:
    return tuple(Action(c.func_name, c.arguments, c.env_type, expected=c.assert_value) for c in calls or ())


@lru_cache(maxsize=64)
def _basis(*parts: str) -> frozenset[str]:
    return frozenset(parts)


def _criteria(criteria: _Criteria) -> Criteria:
    return Criteria(
        actions=tuple(unwrap(Action(a.name, a.arguments, a.requestor, a.compare_args)) for a in criteria.actions or ()),
        assertions=_calls(criteria.env_assertions),
        must_say=tuple(criteria.communicate_info or ()),
        statements=tuple(criteria.nl_assertions or ()),
        basis=Criteria.basis if criteria.reward_basis is None else _basis(*criteria.reward_basis),
        has_target=criteria.actions is not None or criteria.env_assertions is not None,
    )


def _initial(state: _State) -> InitialState:
    data = state.initialization_data or _Data()
    return InitialState(
        data.agent_data or {},
        data.user_data or {},
        _calls(state.initialization_actions),
        tuple(state.message_history or ()),
    )


def _unknown(part: _Part, path: Steps) -> Iterator[tuple[str, tuple[Any, str]]]:
    for key, value in (part.model_extra or {}).items():
        if value not in (None, "", [], {}):
            yield dotted((*path, key)), (value, suggestion(key.lower(), type(part).model_fields))
    for name, child in vars(part).items():
        if isinstance(child, _Part):
            yield from _unknown(child, (*path, name))
        elif isinstance(child, list):
            for position, element in enumerate(child):
                if isinstance(element, _Part):
                    yield from _unknown(element, (*path, name, position))
