from collections.abc import Iterator

from auditor.benchmark import Citation, Effect, Finding, Part, Weight
from auditor.benchmark.policy import squeezed
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.model import Call
from auditor.rules.evaluate import Step


def inspect(case: Case) -> Iterator[Finding]:
    rules = case.context.rules
    if rules is None:
        return
    for call, step in zip(case.evidence.calls, case.steps, strict=False):
        for ruling in step.broken:
            rule = ruling.rule
            weight, effect, consequence = _consequence(case, call, step)
            quote = Citation(source="policy", at=", ".join(rules.items[rule.id]) or rule.id, text=squeezed(rule.quote))
            yield CHECK.finding(
                min(weight, Weight.FIRM) if rule.severity == "warning" else weight,
                effect,
                ruling.message + consequence,
                advice=rule.advice,
                subject=f"{rule.id} {call.action.key}",
                evidence=[*ruling.evidence, quote, cite_call(call)],
            )
        for ruling in step.rulings:
            if ruling.verdict == "undecided":
                yield CHECK.finding(
                    0,
                    "none",
                    f"Rule {ruling.rule.id} could not be decided: {ruling.message}.",
                    advice="Mend the call if another finding says so; otherwise mend the rule.",
                    subject=f"undecided {ruling.rule.id} {call.action.key}",
                    evidence=[cite_call(call)],
                )


def _consequence(case: Case, call: Call, step: Step) -> tuple[float, Effect, str]:
    if not step.refused:
        return Weight.ERROR, "fails-correct", ""
    later = (other.action for other in case.steps[call.position + 1 :] if not other.broken and other.changes)
    if not case.task.criteria.grades(Part.CALLS) and any(a.arguments == call.action.arguments for a in later):
        return Weight.WEAK, "none", " The call fails, but a later action makes the same change legally."
    return Weight.ERROR, "fails-correct", " The call fails, so the graded end state lacks it."


CHECK = Check("policy-rule", "An expected action that the policy forbids, by the rule pack", on_task=inspect)
