"""The judge that needs no model. docs/metrics.md gives its method."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from auditor.benchmark import Action, Finding, Policy, Weight
from auditor.checks.case import Case, Context
from auditor.checks.ungrounded_value import amount_source, amounts_to_say
from auditor.evidence.model import Origin
from auditor.judges.matching import Matcher, task_terms
from auditor.judges.naming import ToolNames
from auditor.judges.verdict import Verdict
from auditor.sources import format_named

NAME = "local"

FIT_CHECKS = frozenset({"unknown-id", "foreign-record", "ungrounded-value", "scenario-contradicts-db", "no-effect"})
# These rest on what the policy allows, and fit must not move with the policy.
_POLICY_CHECKS = frozenset({"policy-rule", "rule-mismatch", "open-choice"})
_UNGROUNDED = (Origin.NOWHERE, Origin.FOREIGN)
_UNTESTED = (Origin.FIXED_LIST, Origin.FORMULA, Origin.FREE_TEXT, Origin.UNKNOWN)
_DOUBTFUL = 5.0


class LocalJudge:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._tools = ToolNames(policy)
        self._naming_called = cache(self._naming_called_in)
        self._no_items = "no item was found in the policy" if policy.text.strip() else "no policy was found"
        self._order = {item.id: position for position, item in enumerate(policy.items)}

    def __call__(self, case: Case, findings: Sequence[Finding]) -> Verdict:
        documents = self._policy.documents.keys() & case.task.documents
        certain = documents | self._ruled(case) | self._naming(case.task.criteria.actions)
        estimated = set() if documents else self._matched(case) - certain
        items = sorted(certain | estimated, key=self._order.__getitem__)
        results: dict[str, float | str] = {
            "fit": _fit(case, findings),
            "policy": _policy(case) if self._order else self._no_items,
            "complexity": len(items) if self._order else self._no_items,
        }
        return Verdict(
            scores={metric: result for metric, result in results.items() if not isinstance(result, str)},
            not_assessed={metric: result for metric, result in results.items() if isinstance(result, str)},
            items=tuple(items),
            estimates=("complexity",) if self._order and not documents else (),
            estimated_items=tuple(item for item in items if item in estimated),
        )

    @staticmethod
    def _ruled(case: Case) -> set[str]:
        if (rules := case.context.rules) is None:
            return set()
        return {item for step in case.steps for ruling in step.rulings for item in rules.items[ruling.rule.id]}

    def _naming(self, actions: Iterable[Action]) -> set[str]:
        return {item for action in actions for item in self._tools.naming(action.name)}

    def _matched(self, case: Case) -> set[str]:
        """The items that share words with the task, or with the name of a write that no rule governs."""
        governed = case.context.rules.by_tool if case.context.rules else {}
        writes = {action.name for action in case.task.criteria.actions if case.context.usage.may_write(action)}
        matched = set(self._match(task_terms(case)))
        matched.update(item for tool in writes if not governed.get(tool) for item in self._tools.describing(tool))
        # An item that names a tool counts its callers. Only a refusal can bear on it with no call.
        return matched - self._naming_called(case.context) if writes else matched

    def _naming_called_in(self, context: Context) -> set[str]:
        return self._naming(action for task in context.benchmark.tasks for action in task.criteria.actions)

    @cached_property
    def _match(self) -> Matcher:
        return Matcher(self._policy)


def _caps_fit(finding: Finding) -> bool:
    """Whether it doubts where a value comes from, or shows well enough to flag that the outcome is wrong."""
    if finding.check in FIT_CHECKS:
        return finding.weight > Weight.MINOR
    return finding.effect == "fails-correct" and finding.weight >= Weight.FLAG and finding.check not in _POLICY_CHECKS


def _fit(case: Case, findings: Sequence[Finding]) -> float | str:
    """The share of the graded values that can be traced, capped by the gravest finding about the outcome."""
    gravest = max((finding.weight for finding in findings if _caps_fit(finding)), default=0)
    cap = 10 - 7 * gravest
    if format_named(case.task.format).grades_prose:
        return "the outcome is prose, which only a model can judge"
    # With no database only the tasks with a finding could have a score, and their mean would pass for the set's.
    if not case.evidence.index.database:
        return "there is no database to trace values in"
    # Where any value may exist unseen, none can count against the task, and a 10 would say nothing.
    if not gravest and any(a.origin is Origin.UNKNOWN and case.affects_grade(a) for a in case.evidence.arguments):
        return "set-up calls may create its values"
    tested = [argument for argument in case.evidence.arguments if argument.origin not in _UNTESTED]
    graded = [argument for argument in tested if case.affects_grade(argument)]
    # Lookups that are not graded earn no score, but one that cannot be traced shows an outcome that does not belong.
    counted = graded or (tested if any(argument.origin in _UNGROUNDED for argument in tested) else [])
    grounded = [argument.origin not in _UNGROUNDED for argument in counted]
    if not case.task.initial.calls:
        grounded += [amount_source(case, size) is not None for _, _, size in amounts_to_say(case)]
    if not grounded:
        return round(cap, 1) if gravest else "the expected outcome has no graded value to trace"
    return round(min(1 + 9 * sum(grounded) / len(grounded), cap), 1)


def _policy(case: Case) -> float | str:
    rules = case.context.rules
    writes = [call for call in case.evidence.writes if call.action.requestor == "assistant"]
    if rules is None:
        return "no rule pack fits this policy"
    rulings = [ruling for step in case.steps for ruling in step.rulings]
    broken = {ruling.rule.severity for ruling in rulings if ruling.verdict == "broken"}
    if "error" in broken:
        return 1.0
    if broken:
        return _DOUBTFUL
    for call in writes:
        if not rules.by_tool.get(call.action.name):
            return f"no rule governs {call.action.name}"
    for ruling in rulings:
        if ruling.verdict == "undecided":
            return f"rule {ruling.rule.id} could not be decided"
    return 10.0 if writes else "no write for the rules to decide"
