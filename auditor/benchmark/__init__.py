"""The plain data that every other package shares."""

from auditor.benchmark.answer import Answer
from auditor.benchmark.attempt import Attempt, Grade
from auditor.benchmark.finding import Citation, Counterexample, Effect, Finding, Severity, Weight
from auditor.benchmark.format import Format, Rejection, Source
from auditor.benchmark.place import Edit, Place
from auditor.benchmark.policy import Policy, PolicyItem
from auditor.benchmark.reference import RecordedCall, Reference, Tally
from auditor.benchmark.task import Action, Benchmark, Criteria, Difference, InitialState, Part, Scenario, Task, Turn
from auditor.benchmark.tool import Code, Signature, Tool, Toolkit

__all__ = [
    "Action",
    "Answer",
    "Attempt",
    "Benchmark",
    "Citation",
    "Code",
    "Counterexample",
    "Criteria",
    "Difference",
    "Edit",
    "Effect",
    "Finding",
    "Format",
    "Grade",
    "InitialState",
    "Part",
    "Place",
    "Policy",
    "PolicyItem",
    "RecordedCall",
    "Reference",
    "Rejection",
    "Scenario",
    "Severity",
    "Signature",
    "Source",
    "Tally",
    "Task",
    "Tool",
    "Toolkit",
    "Turn",
    "Weight",
]
