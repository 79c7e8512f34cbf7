"""The plain data that every other package shares."""

from auditor.benchmark.attempt import Attempt, Grade
from auditor.benchmark.finding import Citation, Counterexample, Effect, Finding, Severity, Weight
from auditor.benchmark.policy import Policy, PolicyItem
from auditor.benchmark.task import (
    Action,
    Benchmark,
    Code,
    Criteria,
    Difference,
    InitialState,
    Part,
    Scenario,
    Task,
    Tool,
)

__all__ = [
    "Action",
    "Attempt",
    "Benchmark",
    "Citation",
    "Code",
    "Counterexample",
    "Criteria",
    "Difference",
    "Effect",
    "Finding",
    "Grade",
    "InitialState",
    "Part",
    "Policy",
    "PolicyItem",
    "Scenario",
    "Severity",
    "Task",
    "Tool",
    "Weight",
]
