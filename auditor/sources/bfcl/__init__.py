"""The Berkeley Function Calling Leaderboard, version 4."""

from auditor.sources.bfcl.multi_turn import FORMAT, read, recognises
from auditor.sources.bfcl.multi_turn_grade import grade

__all__ = ["FORMAT", "grade", "read", "recognises"]
