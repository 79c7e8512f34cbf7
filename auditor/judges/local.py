"""The judge that needs no model. docs/metrics.md gives its method."""

from collections.abc import Sequence
from functools import cached_property

from auditor.benchmark import Finding, Policy, Weight
from auditor.checks.case import Case
from auditor.checks.ungrounded_value import amount_source, amounts_to_say
from auditor.evidence.model import Origin
from auditor.judges.matching import Matcher, task_terms
from auditor.judges.verdict import Verdict

NAME = "local"

FIT_CHECKS = frozenset({"unknown-id", "foreign-record", "ungrounded-value", "scenario-contradicts-db", "no-effect"})
_UNGROUNDED = (Origin.NOWHERE, Origin.FOREIGN)
_UNTESTED = (Origin.FIXED_LIST, Origin.FORMULA, Origin.FREE_TEXT, Origin.UNKNOWN)
_UNGOVERNED, _DOUBTFUL = 3.0, 5.0


class LocalJudge:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._no_items = "no item was found in the policy" if policy.text.strip() else "no policy was found"
        self._order = {item.id: position for position, item in enumerate(policy.items)}

    def __call__(self, case: Case, findings: Sequence[Finding]) -> Verdict:
        items = self._items(case)
        results: dict[str, float | str] = {
            "fit": _fit(case, findings),
            "policy": _policy(case) if self._order else self._no_items,
            "complexity": len(items) if self._order else self._no_items,
        }
        return Verdict(
            scores={metric: result for metric, result in results.items() if not isinstance(result, str)},
            not_assessed={metric: result for metric, result in results.items() if isinstance(result, str)},
            items=tuple(items),
        )

    def _items(self, case: Case) -> list[str]:
        rules = case.context.rules
        ruled = (
            {item for step in case.steps for r in step.rulings for item in rules.items[r.rule.id]} if rules else set()
        )
        required = [name for name in case.task.documents if name in self._policy.documents]
        return sorted(ruled.union(required or self._match(task_terms(case))), key=self._order.__getitem__)

    @cached_property
    def _match(self) -> Matcher:
        return Matcher(self._policy)


def _fit(case: Case, findings: Sequence[Finding]) -> float | str:
    """The share of the outcome's values that are grounded, capped by the gravest finding about grounding."""
    gravest = max((f.weight for f in findings if f.check in FIT_CHECKS and f.weight > Weight.MINOR), default=0)
    # Where any value may exist unseen, none can count against the task, and a 10 would say nothing.
    if not gravest and not case.evidence.index.database:
        return "there is no database to trace values in"
    if not gravest and any(a.origin is Origin.UNKNOWN and case.affects_grade(a) for a in case.evidence.arguments):
        return "set-up calls may create its values"
    tested = [argument for argument in case.evidence.arguments if argument.origin not in _UNTESTED]
    graded = [argument for argument in tested if case.affects_grade(argument)]
    grounded = [argument.origin not in _UNGROUNDED for argument in graded or tested]
    if case.evidence.index.database and not case.task.initial.calls:
        grounded += [amount_source(case, size) is not None for _, _, size in amounts_to_say(case)]
    if not grounded:
        return "the expected outcome has no value to trace"
    return round(min(1 + 9 * sum(grounded) / len(grounded), 10 - 7 * gravest), 1)


def _policy(case: Case) -> float | str:
    rules = case.context.rules
    writes = [call for call in case.evidence.writes if call.action.requestor == "assistant"]
    if rules is None:
        return "no rule pack fits this policy"
    rulings = [ruling for step in case.steps for ruling in step.rulings]
    broken = {ruling.rule.severity for ruling in rulings if ruling.verdict == "broken"}
    if "error" in broken:
        return 1.0
    if any(not rules.by_tool.get(call.action.name) for call in writes):
        return _UNGOVERNED
    if broken:
        return _DOUBTFUL
    for ruling in rulings:
        if ruling.verdict == "undecided":
            return f"rule {ruling.rule.id} could not be decided"
    return 10.0 if writes else "no write for the rules to decide"
