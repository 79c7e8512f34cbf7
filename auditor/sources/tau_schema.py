"""What τ v1.0.1 demands of an entry before it loads it. The auditor's own reader is more lenient."""

from typing import Annotated, Any, Literal, NotRequired, Required

from pydantic import AfterValidator, BeforeValidator, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from auditor.errors import causes

Side = Literal["assistant", "user"]
RewardPart = Literal["DB", "COMMUNICATE", "ACTION", "NL_ASSERTION", "ENV_ASSERTION"]
_Object = dict[str, Any]


class _Instructions(TypedDict):
    domain: str
    reason_for_call: str
    task_instructions: str
    known_info: NotRequired[str | None]
    unknown_info: NotRequired[str | None]


def _structured(told: Any) -> Any:
    return {"domain": "", "reason_for_call": "", "task_instructions": told} if isinstance(told, str) else told


class _Scenario(TypedDict):
    persona: NotRequired[str | None]
    instructions: Annotated[_Instructions, BeforeValidator(_structured)]


class _Description(TypedDict, total=False):
    purpose: str | None
    relevant_policies: str | None
    notes: str | None


class _ToolCall(TypedDict):
    name: str
    arguments: _Object
    requestor: NotRequired[Side]


class _Action(_ToolCall):
    action_id: str
    info: NotRequired[str | None]
    compare_args: NotRequired[list[str] | None]


class _Call(TypedDict):
    env_type: Side
    func_name: str
    arguments: _Object


class _Assertion(_Call, total=False):
    assert_value: bool
    message: str | None


class _Criteria(TypedDict, total=False):
    actions: list[_Action] | None
    env_assertions: list[_Assertion] | None
    communicate_info: list[str] | None
    nl_assertions: list[str] | None
    reward_basis: list[RewardPart]


class _Text(TypedDict, total=False):
    content: str | None
    turn_idx: int | None
    timestamp: str | None


class _MadeCall(_ToolCall, total=False):
    id: str


class _Spoken(_Text, total=False):
    """The fields of voice conversations are left out, and so pass."""

    role: Required[Literal["assistant", "user", "system", "tool"]]
    tool_calls: list[_MadeCall] | None
    cost: float | None
    usage: _Object | None
    raw_data: _Object | None


class _Result(_Text, total=False):
    role: Required[Literal["tool"]]
    id: Required[str]
    requestor: Side
    error: bool


class _Results(TypedDict):
    tool_messages: list[_Result]


_TEXT, _SPOKEN = TypeAdapter(_Text), TypeAdapter(_Spoken)
_RESULT, _RESULTS = TypeAdapter(_Result), TypeAdapter(_Results)


def _by_role(message: _Object) -> object:
    if message.get("role") != "tool":
        return (_TEXT if message.get("role") == "system" else _SPOKEN).validate_python(message)
    try:
        return _RESULT.validate_python(message)
    except ValidationError:
        if "tool_messages" not in message:
            raise
        return _RESULTS.validate_python(message)


class _Data(TypedDict, total=False):
    agent_data: _Object | None
    user_data: _Object | None


class _State(TypedDict, total=False):
    initialization_data: _Data | None
    initialization_actions: list[_Call] | None
    message_history: list[Annotated[_Object, AfterValidator(_by_role)]] | None


class _Issue(TypedDict, total=False):
    id: Required[str]
    title: Required[str]
    status: Literal["open", "resolved", "wont_fix"]
    description: str | None
    resolution: str | None
    created_at: str | None
    resolved_at: str | None
    author_email: str | None
    pr_link: str | None
    simulation_file: str | None


class _Task(TypedDict, total=False):
    id: Required[str]
    user_scenario: Required[_Scenario]
    description: _Description | None
    ticket: str | None
    initial_state: _State | None
    evaluation_criteria: _Criteria | None
    issues: list[_Issue] | None
    required_documents: list[str] | None
    user_tools: list[str] | None


_TASK = TypeAdapter(_Task)


def objections(raw: Any) -> dict[str, str]:
    """Why τ rejects an entry, by place. Empty if it loads."""
    try:
        _TASK.validate_python(raw)
    except ValidationError as error:
        return causes(error)
    return {}
