"""To leave an argument out and to pass its default are the same call, so the grader should treat them alike."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from auditor.benchmark import Effect, Finding, Weight
from auditor.checks.accepted_calls import Parameter, parameters
from auditor.checks.accepted_schema import breach
from auditor.checks.case import Case, Check
from auditor.checks.trials import Tried

# Only a quoted text, a number or a truth value that ends its sentence, so that prose is never taken for a value.
_IN_WORDS = re.compile(
    r"""\bdefaults?(?: value)?(?: is| to|:)? (?:'([^']+)'|"([^"]+)"|(-?\d+(?:\.\d+)?|true|false))(?:\)|\.?$|\.\s)""",
    re.IGNORECASE,
)
# Defaults that stand for no value. An agent seldom passes one.
_BLANKS: tuple[Any, ...] = ("", "null", [], {})


@dataclass(frozen=True)
class Lapse:
    parameter: Parameter
    default: Any
    failing: Tried
    is_omission: bool
    """True if it fails when it is left out, and False if it fails when it is stated."""

    @property
    def is_plain(self) -> bool:
        """Whether the default is the value that the task means, so that its other form is right too."""
        return self.is_omission or not self.parameter.passing_values()

    @property
    def is_firm(self) -> bool:
        """A default in words may only describe the function's behaviour, and mean something else when passed."""
        return self.is_omission or (self.is_plain and "default" in self.parameter.schema)

    @property
    def subject(self) -> str:
        return f"{self.parameter.action.name} {self.parameter.name} {'left out' if self.is_omission else 'stated'}"


def default_of(parameter: Parameter) -> Any:
    """From the schema, or else from its description. None if it has none that the schema allows."""
    schema = parameter.schema
    default = schema.get("default")
    if "default" not in schema and (said := _IN_WORDS.search(str(schema.get("description", "")))):
        default = said[1] or said[2] or said[3]
        if said[3] or breach(default, schema):
            with suppress(ValueError):
                default = json.loads(default.lower())
    return None if default is None or breach(parameter.sent(default), schema) else default


def lapses(case: Case) -> Iterator[Lapse]:
    for parameter in parameters(case):
        if parameter.is_required or (default := default_of(parameter)) is None:
            continue
        omitted, stated = parameter.left_out(), parameter.with_value(default)
        if omitted.passes and not stated.passes:
            yield Lapse(parameter, default, stated, is_omission=False)
        # A default that passes only by the grader's leniency, as "" does for " ", is not the expected value.
        elif not omitted.passes and stated.passes and _folded(default) in map(_folded, parameter.passing_values()):
            yield Lapse(parameter, default, omitted, is_omission=True)


def _folded(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value


def inspect(case: Case) -> Iterator[Finding]:
    first: dict[str, Lapse] = {}
    for lapse in lapses(case):
        first.setdefault(lapse.subject, lapse)
    return map(_finding, first.values())


def _finding(lapse: Lapse) -> Finding:
    parameter, default = lapse.parameter, json.dumps(lapse.default, ensure_ascii=False)
    scenario, tried = parameter.case.evidence.scenario, lapse.failing
    effect: Effect = "fails-correct"
    if lapse.is_omission:
        # An agent nearly always passes a value that the question names.
        weight = Weight.WEAK if scenario.has(str(lapse.default)) else Weight.FIRM
        fault, advice = ", which is accepted, but an agent that relies on that fails", "Let the argument be left out."
    elif lapse.is_plain:
        weight = Weight.FIRM if lapse.is_firm and lapse.default not in _BLANKS else Weight.WEAK
        fault, advice = f" and must be left out: an agent that passes {default} fails", "Accept the default too."
    else:  # either the default is right and fails, or it is wrong and passes unspoken
        weight, fault = Weight.WEAK, ", which fails when it is passed, though the argument may be left out"
        advice = "Accept the default if it is right here. If it is wrong, do not let the argument be left out."
        if any(scenario.has(str(value)) for value in parameter.passing_values()):
            effect, tried = "passes-wrong", parameter.left_out()
    finding = CHECK.finding(
        weight,
        effect,
        f"{parameter.name} of {parameter.action.name} defaults to {default}{fault}.",
        advice=advice,
        subject=lapse.subject,
        evidence=[parameter.cite_accepted(), parameter.cite_schema(f"default {default}")],
    )
    return tried.confirm(finding)


CHECK = Check("default-fails", "An argument's default passes only when stated, or only when left out", on_task=inspect)
