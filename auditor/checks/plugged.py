"""A plug-in's check: what makes one, and what it may report."""

from collections.abc import Collection
from typing import Any

from auditor.benchmark import Finding
from auditor.checks.case import Case, Check, Context
from auditor.plugins.guard import PluginError, guarded
from auditor.plugins.installed import Plugin, require_name


def accept_check(plugin: Plugin, given: Any) -> Check:
    if not isinstance(given, Check):
        raise PluginError(f"its entry point gave {type(given).__name__}, not Check")
    require_name(plugin, given.id)
    if not (isinstance(given.summary, str) and (callable(given.on_task) or callable(given.on_set))):
        raise PluginError("it needs a summary, and a function as on_task or on_set")
    return given


def checked_finding(given: object, witness: str) -> Finding:
    """Whatever witness it names, it counts once towards a task's risk."""
    if not isinstance(given, Finding):
        raise PluginError(f"it reported {type(given).__name__}, not Finding")
    if not 0 <= given.weight <= 1:
        raise PluginError(f"it gave a finding the weight {given.weight:g}, which is not between 0 and 1")
    return given.model_copy(update={"witness": witness})


def on_task(check: Check, case: Case) -> list[Finding]:
    with guarded(f"on_task, on task {case.task.id},"):
        return [_own(check, finding) for finding in check.on_task(case)] if check.on_task else []


def on_set(check: Check, context: Context) -> list[tuple[Case | None, Finding]]:
    known: Collection[Case | None] = {None, *context.cases}
    with guarded("on_set"):
        found = list(check.on_set(context)) if check.on_set else []
        if not all(isinstance(pair, tuple) and len(pair) == 2 and pair[0] in known for pair in found):
            raise PluginError("on_set must give pairs: one of the context's cases or None, and a finding")
    return [(about, _own(check, finding)) for about, finding in found]


def _own(check: Check, given: object) -> Finding:
    finding = checked_finding(given, "checks")
    if finding.check != check.id:
        raise PluginError(f"it reported a finding of another check, '{finding.check}'")
    return finding
