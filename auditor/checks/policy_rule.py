import re
from collections.abc import Iterator

from auditor.benchmark import Citation, Effect, Finding, Part, Weight
from auditor.benchmark.policy import squeezed
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.model import Call
from auditor.rules.evaluate import Step
from auditor.rules.expression import program
from auditor.rules.pack import Pack, Rule

_SAID = re.compile(r"\bsaid\s*\(")
# A scenario in the policy's language has about half of its words from it, and one in another hardly any.
_LEAST_SHARED_WORDS = 0.15


def inspect(case: Case) -> Iterator[Finding]:
    rules = case.context.rules
    if rules is None:
        return
    for call, step in zip(case.evidence.calls, case.steps, strict=False):
        for ruling in step.broken:
            rule = ruling.rule
            weight, effect, consequence = _consequence(case, call, step)
            weight = min(weight, _gravest(case, rules.pack, rule))
            quote = Citation(source="policy", at=", ".join(rules.items[rule.id]) or rule.id, text=squeezed(rule.quote))
            yield CHECK.finding(
                weight,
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


def is_proof(case: Case, rule: Rule) -> bool:
    """Whether a call that breaks this rule is surely forbidden."""
    return case.context.rules is not None and _gravest(case, case.context.rules.pack, rule) >= Weight.ERROR


def _gravest(case: Case, pack: Pack, rule: Rule) -> float:
    """A rule proves nothing by the scenario's words, or by who the user is taken to be."""
    sources = _sources(pack, rule.when, rule.require)
    if any(map(_SAID.search, sources)):
        return Weight.FIRM if _is_in_policys_language(case) else Weight.MINOR
    guesses_user = not case.evidence.user_is_certain and any("user_id" in program(one).free for one in sources)
    return Weight.FIRM if guesses_user or rule.severity == "warning" else Weight.ERROR


def _sources(pack: Pack, *expressions: str) -> list[str]:
    """These expressions, and the definitions that they use."""
    used = [pack.define[name] for source in expressions for name in program(source).free if name in pack.define]
    return [*expressions, *(_sources(pack, *set(used)) if used else ())]


def _is_in_policys_language(case: Case) -> bool:
    words, known = case.evidence.scenario.words, set(case.context.gather.policy.words)
    return sum(word in known for word in words) >= _LEAST_SHARED_WORDS * len(words)


def _consequence(case: Case, call: Call, step: Step) -> tuple[float, Effect, str]:
    if not step.refused:
        return Weight.ERROR, "fails-correct", ""
    later = (other.action for other in case.steps[call.position + 1 :] if not other.broken and other.changes)
    if not case.task.criteria.grades(Part.CALLS) and any(a.arguments == call.action.arguments for a in later):
        return Weight.WEAK, "none", " The call fails, but a later action makes the same change legally."
    return Weight.ERROR, "fails-correct", " The call fails, so the graded end state lacks it."


CHECK = Check("policy-rule", "An expected action that the policy forbids, by the rule pack", on_task=inspect)
