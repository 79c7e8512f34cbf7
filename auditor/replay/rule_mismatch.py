"""Hold the rule pack against what the tools really do."""

from collections.abc import Iterator

from auditor.benchmark import Finding, Weight
from auditor.benchmark.environment import Rehearsal, Reply
from auditor.benchmark.values import brief, normal
from auditor.checks.case import Case, Check, cite_call
from auditor.errors import dotted
from auditor.evidence.model import Call
from auditor.rules.evaluate import Step

RULE_MISMATCH = Check("rule-mismatch", "The rule pack and the tools disagree", witness="replay")


def rule_mismatches(case: Case, rehearsal: Rehearsal) -> Iterator[Finding]:
    """Only the first: once the pack and the tools differ, so do the states that later calls meet."""
    rules = case.context.rules
    for call, step, result in zip(case.evidence.calls, case.steps, rehearsal.replies, strict=False):
        tool = rules.pack.tools.get(call.action.name) if rules else None
        if tool and not result.missing and (problem := _disagreement(call, step, result, tool.writes)):
            yield RULE_MISMATCH.finding(
                Weight.MINOR,
                "none",
                problem,
                advice="The tools decide the grade, so mend the pack, unless the tool breaks the policy.",
                subject=call.action.key,
                evidence=[cite_call(call)],
            )
            return


def _disagreement(call: Call, step: Step, result: Reply, writes: bool) -> str | None:
    name = call.action.name
    if result.changes and not writes:
        return f"The pack says that {name} does not write, but it changes {dotted(result.changes[0][0])}."
    if step.refused and not result.error:
        rule = next(ruling.rule.id for ruling in step.broken if ruling.rule.enforced)
        return f"Rule {rule} says that the tool refuses this call, but {name} accepts it."
    if result.error and writes and all(ruling.verdict == "kept" for ruling in step.rulings):
        return f"The rules allow this call, but {name} refuses it: {result.error}"
    actual = {path: new for path, _, new in result.changes}
    for path, value in step.changes:
        if path in actual and not isinstance(value, dict | list) and normal(actual[path]) != normal(value):
            return f"The pack sets {dotted(path)} to {brief(value)}, but {name} sets it to {brief(actual[path])}."
    return None
