"""The sources of findings, behind one interface."""
