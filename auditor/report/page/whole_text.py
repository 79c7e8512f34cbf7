"""The whole of a text that a citation quotes only in part."""

import sys
from collections.abc import Iterator, Sequence

from auditor.benchmark.finding import Citation
from auditor.benchmark.task import Difference
from auditor.benchmark.values import brief, dig
from auditor.checks.case import Case
from auditor.errors import dotted
from auditor.evidence.digest import shown_records
from auditor.sources.tau_calls import PAYLOAD

_CUT = "…"


def whole_text(citation: Citation, case: Case, differences: Sequence[Difference]) -> str | None:
    """None if nothing was cut, or if the text is not the task's own, as a replayed call's result is not.

    `differences` are those between the task and its second copy.
    """
    piece = citation.text.strip(_CUT)
    if piece == citation.text or not piece or case.task.malformed:
        return None
    candidates = _stored(citation.at, case) if citation.source == "db" else _written(case, differences)
    found = [(at, text) for at, text in candidates if piece in text]
    texts = {text for at, text in found if citation.at == at} or {text for _, text in found}
    # Two texts can start alike, and the wrong one would be false evidence.
    return texts.pop() if len(texts) == 1 and citation.text not in texts else None


def _stored(at: str, case: Case) -> Iterator[tuple[str, str]]:
    for row, _ in shown_records(case.evidence, sys.maxsize)[0]:
        if at.startswith(row.at):
            paths = {leaf[:length] for leaf, _ in row.leaves for length in range(len(row.path), len(leaf) + 1)}
            yield from ((at, brief(dig(row.data, path[len(row.path) :]))) for path in paths if dotted(path) == at)


def _written(case: Case, differences: Sequence[Difference]) -> Iterator[tuple[str, str]]:
    """Each with the place that a citation gives for it."""
    task = case.task
    yield from task.scenario.parts.items()
    yield from task.criteria.lines()
    yield "ticket", task.ticket or ""
    for number, action in enumerate(task.criteria.actions, 1):
        if action.wrapper:
            yield f"action {number}", str(action.wrapper.arguments.get(PAYLOAD))
    for number, call in enumerate(task.initial.calls, 1):
        yield f"set-up call {number}", str(call)
    for number, recorded in enumerate(task.reference.calls if task.reference else (), 1):
        yield f"call {number}", str(recorded.action)
        yield f"result {number}", recorded.result or ""
    for difference in differences:
        place = dotted(difference.path)
        yield f"tasks/{task.file.name if task.file else ''}, {place}", brief(difference.graded)
        yield f"tasks.json, {place}", brief(difference.copied)
