"""Guidelines as an agent reads them."""

from collections.abc import Sequence
from pathlib import Path

from auditor.benchmark.policy import squeezed
from auditor.errors import AuditError
from auditor.files import read_text
from auditor.guidelines.model import Guideline, Guidelines


def as_text(guidelines: Sequence[Guideline]) -> str:
    return "".join(f"- {squeezed(guideline.text)}\n" for guideline in guidelines)


def read_guidelines(file: Path, min_support: int = 1) -> str:
    """Those in use from a guidelines.json, or all the text of any other file."""
    if file.suffix.lower() == ".json":
        text, lack = as_text(Guidelines.load(file).selected(min_support)), f"none is in use at support {min_support}"
    else:
        text, lack = read_text(file), "it is empty"
    if not text.strip():
        raise AuditError(f"{file} gives the agent no guideline: {lack}.")
    return text
