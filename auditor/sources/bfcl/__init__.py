"""The Berkeley Function Calling Leaderboard, version 4."""

from auditor.sources.bfcl.multi_turn import FORMAT, grade, read, recognises

__all__ = ["FORMAT", "grade", "read", "recognises"]
