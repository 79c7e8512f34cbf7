"""An expected call with lists of accepted values: its parameters, and what the grader makes of other values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from auditor.benchmark import Action, Citation
from auditor.benchmark.accepted import examples, shown
from auditor.checks.case import Case
from auditor.checks.trials import Tried
from auditor.evidence.text import clip
from auditor.sources import format_named


@dataclass(frozen=True)
class Parameter:
    """One parameter of the function that an expected call names, whether or not the call lists it."""

    case: Case
    position: int
    name: str
    schema: dict[str, Any]
    is_required: bool

    @property
    def action(self) -> Action:
        return self.case.task.criteria.actions[self.position]

    @property
    def label(self) -> str:
        return f"action {self.position + 1}"

    @property
    def accepted(self) -> Sequence[Any] | None:
        """None if the call does not list it."""
        return (self.action.accepted or {}).get(self.name)

    def sent(self, value: Any) -> Any:
        task = self.case.task
        return format_named(task.format).as_sent(task, self.action.name, self.name, value)

    def passing_values(self) -> list[Any]:
        return [value for value in examples(self.accepted or ()) if self.with_value(value).passes]

    def with_value(self, value: Any) -> Tried:
        return self.case.trials.changing({self.position: self.action.arguments | {self.name: self.sent(value)}})

    def left_out(self) -> Tried:
        others = {name: value for name, value in self.action.arguments.items() if name != self.name}
        return self.case.trials.changing({self.position: others})

    def cite_accepted(self) -> Citation:
        text = f"{self.name} is not listed" if self.accepted is None else f"{self.name}={shown(self.accepted)}"
        return Citation(source="outcome", at=self.label, text=clip(text, 400))

    def cite_schema(self, fact: str) -> Citation:
        text = f"{fact}. {self.schema.get('description', '')}".strip()
        return Citation(source="tools", at=f"{self.action.name}, {self.name}", text=clip(text, 400))


def parameters(case: Case) -> Iterator[Parameter]:
    """None unless the expected calls pass, since a trial that fails would then show nothing."""
    actions = case.task.criteria.actions
    if not any(action.accepted is not None for action in actions) or not case.trials.changing({}).passes:
        return
    for position, action in enumerate(actions):
        tool = case.tool(action)
        required = tool.schema.get("required", ()) if tool else ()
        for name, schema in case.parameters(action).items():
            yield Parameter(case, position, name, schema, name in required)
