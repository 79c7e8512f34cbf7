from collections.abc import Iterator, Sequence

from auditor.benchmark import Citation, Finding, RecordedCall, Weight
from auditor.checks.argument_shape import against_schema
from auditor.checks.case import Case, Check
from auditor.errors import suggestion
from auditor.evidence.text import clip

# The grader never reads these calls. Each only suggests that no agent can reach the answer, so none is an error.


def inspect(case: Case) -> Iterator[Finding]:
    if (reference := case.task.reference) is None:
        return
    if reference.unreadable:
        yield CHECK.finding(
            Weight.MINOR,
            "none",
            f"The reference cannot be read, so nothing was checked against it: {reference.unreadable}.",
            advice="Export the task again. A spreadsheet cuts a long cell short.",
            subject="unreadable",
            evidence=[Citation(source="task", at="reference", text=reference.unreadable)],
        )
    for number, call in enumerate(reference.calls, 1):
        cited = Citation(source="reference", at=f"call {number}", text=clip(str(call.action), 400))
        yield from _not_offered(case, call, cited)
        yield from _misshapen(case, call, cited)
        if call.failed:
            yield _failed(call, reference.calls[number:], cited, number)


def _not_offered(case: Case, call: RecordedCall, cited: Citation) -> Iterator[Finding]:
    name, enabled, existing = call.action.name, case.task.tools, case.context.benchmark.tools
    if enabled is not None and name not in enabled:
        tools, problem, advice = enabled, "the task does not enable", f"Enable {name}"
    elif existing and name not in existing:
        tools, problem, advice = existing, "is not among the benchmark's tools", "Correct the name, add the tool"
    else:
        return
    yield CHECK.finding(
        Weight.MINOR if call.failed else Weight.WEAK,
        "none" if call.failed else "fails-correct",
        f"The reference calls {name}, which {problem}.{suggestion(name, tools)}",
        advice=f"{advice}, or record a reference that does without it.",
        subject=f"not offered {name}",
        evidence=[cited, Citation(source="tools", at="on offer", text=clip(", ".join(tools), 600))],
    )


def _misshapen(case: Case, call: RecordedCall, cited: Citation) -> Iterator[Finding]:
    tool = case.tool(call.action)
    for problem in against_schema(call.action, tool) if tool else ():
        yield CHECK.finding(
            Weight.MINOR,
            "none",
            f"The reference's call to {call.action.name} {problem}.",
            advice="See whether the tool has changed since, and record the reference again.",
            subject=f"{call.action.key} {problem}",
            evidence=[cited],
        )


def _failed(call: RecordedCall, later: Sequence[RecordedCall], cited: Citation, number: int) -> Finding:
    """Authors stumble and go on, as agents do. Only a reference that ends in failure has not shown its answer."""
    went_on = any(one.result and not one.failed for one in later)
    sequel = "A later call works." if went_on else "No later call works, so the answer may rest on no result."
    return CHECK.finding(
        0 if went_on else Weight.WEAK,
        "none" if went_on else "fails-correct",
        f"The reference's call to {call.action.name} returned an error. {sequel}",
        advice="See that the answer does not need this call, or record the reference again.",
        subject=f"failed {call.action.key}",
        evidence=[cited, Citation(source="reference", at=f"result {number}", text=clip(call.result or ""))],
    )


CHECK = Check("reference-call", "A recorded call whose tool is not on offer, or that is misshapen or failed", inspect)
