"""All that an agent can see in one task, which is where a value's origin is looked for."""

from dataclasses import dataclass

from auditor.benchmark.values import Steps
from auditor.evidence.model import Evidence, Origin
from auditor.evidence.text import Text, phrase
from auditor.evidence.usage import Usage

Found = tuple[Origin, Steps]
"""An origin, and its place in the database if it has one."""


@dataclass(frozen=True)
class Sight:
    evidence: Evidence
    usage: Usage
    policy: Text
    library: Text
    """Every document that the agent could find, whether the task requires it or not."""
    has_setup_calls: bool

    @property
    def missing(self) -> Origin:
        """The origin of a value that was not found. Set-up calls, or a database that we lack, may still hold it."""
        return Origin.UNKNOWN if self.has_setup_calls or not self.evidence.index.database else Origin.NOWHERE

    def in_documents(self, value: str) -> bool:
        return self.policy.has(value) or self.library.has(value)

    def in_own_records(self, value: str) -> Steps | None:
        """The field that is this value, or else the row whose text has it."""
        words, own = phrase(value), self.evidence.own
        for row in own:
            if words in row.phrases:
                return row.phrases[words]
        return next((row.path for row in own if row.text.has(value)), None)
