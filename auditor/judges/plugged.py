"""A plug-in's judge, wrapped so that a failure leaves its scores not assessed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from auditor.benchmark import Finding
from auditor.checks.case import Case, Context
from auditor.checks.plugged import checked_finding
from auditor.errors import AuditError
from auditor.judges.local import NAME as LOCAL
from auditor.judges.verdict import MODEL_METRICS, Judge, Review, Verdict, review_by
from auditor.plugins.guard import PluginError, checked, guarded, note_fault
from auditor.plugins.installed import SWITCH, Loaded, Plugin, installed, load_plugins, require_name

_COUNTS = ("complexity", "challenges")
_WORST_SCORE, _BEST_SCORE = 1, 10

Findings = Mapping[Case | None, list[Finding]]


@dataclass(frozen=True)
class PluggedJudge:
    plugin: Plugin
    name: str
    version: str
    own: Judge

    def __call__(self, cases: Sequence[Case], findings: Findings) -> list[Verdict]:
        try:
            with guarded("judging"):
                verdicts = list(self.own(list(cases), findings))
            if len(verdicts) != len(cases):
                raise PluginError(f"it must give a verdict for each task, and gave {len(verdicts)} for {len(cases)}")
        except PluginError as error:
            return [self._failed(error)] * len(cases)
        return list(map(self._checked, cases, verdicts))

    def review_policy(self, context: Context) -> Review | None:
        try:
            with guarded("review_policy"):
                review = review_by(self.own, context)
            return None if review is None else checked(review, Review, "review_policy")
        except PluginError as error:
            note_fault(self.plugin, str(error))
            return None

    def _checked(self, case: Case, given: object) -> Verdict:
        try:
            verdict = checked(given, Verdict, "judging")
            _check_scores(verdict)
            known = {item.id for item in case.context.benchmark.policy.items}
            if strange := {*verdict.items, *verdict.challenged} - known:
                raise PluginError(f"it named '{min(strange)}', which is no item of the policy")
            return replace(verdict, findings=tuple(checked_finding(one, self.name) for one in verdict.findings))
        except PluginError as error:
            return self._failed(error)

    def _failed(self, error: PluginError) -> Verdict:
        note_fault(self.plugin, str(error))
        return Verdict.none(f"{self.plugin} failed")


def _check_scores(verdict: Verdict) -> None:
    for metric, score in verdict.scores.items():
        if metric not in MODEL_METRICS:
            raise PluginError(f"it scored '{metric}', and the metrics are {', '.join(MODEL_METRICS)}")
        is_valid = 0 <= score < math.inf if metric in _COUNTS else _WORST_SCORE <= score <= _BEST_SCORE
        if not is_valid:
            raise PluginError(f"it gave {score:g} for {metric}, which is outside that metric's range")


def _accept(plugin: Plugin, given: Any) -> PluggedJudge:
    own = given() if isinstance(given, type) else given
    if not (callable(own) and isinstance(getattr(own, "version", None), str) and hasattr(own, "name")):
        raise PluginError(f"its entry point gave {type(own).__name__}, not a Judge with a name, a version and a call")
    require_name(plugin, own.name)
    return PluggedJudge(plugin, plugin.name, own.version, own)


def plugged_judges() -> Loaded[PluggedJudge]:
    return load_plugins("judge", [LOCAL], _accept)


def chosen_judges(names: Sequence[str]) -> tuple[list[Judge], list[str]]:
    """The plug-ins' judges among these names, and the names that are left.

    One that cannot be loaded is in neither list: the audit names it, as it does every plug-in that fails.
    """
    declared = [plugin for plugin in installed("judge") if plugin.name in names and plugin.name != LOCAL]
    if not declared:
        return [], list(names)
    plugged = {plugin.name for plugin in declared}
    if off := plugged - {plugin.name for plugin in declared if not plugin.is_off}:
        raise AuditError(f"The judge '{min(off)}' is switched off by {SWITCH}.")
    judges: list[Judge] = [judge for judge in plugged_judges().working.values() if judge.name in plugged]
    return judges, [name for name in names if name not in plugged]
