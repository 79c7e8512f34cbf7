"""Propose repairs for broken tasks, verify them, and hand them over as a patch."""
