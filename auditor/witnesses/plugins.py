"""The checks that plug-ins add, and the account of every plug-in in an audit.

They run in this process however large the set is: what another package holds open may not survive a fork.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from auditor.benchmark import Benchmark, Finding
from auditor.checks import plugged
from auditor.checks.case import Case, Check
from auditor.judges.plugged import plugged_judges
from auditor.plugins.guard import PluginError, note_fault
from auditor.plugins.installed import Loaded, Plugin, installed, load_plugins
from auditor.sources.formats import plugged_formats
from auditor.witnesses.levels import Levels
from auditor.witnesses.witness import Findings, Options, Testimony, Witness, readable

Taken = Callable[[], Collection[str]]
"""Gives the product's own check ids, which costs imports."""


def plugged_checks(taken: Taken) -> Loaded[Check]:
    return load_plugins("check", taken() if installed("check") else (), plugged.accept_check)


def witness(taken: Taken) -> Witness:
    return Witness(partial(_hear, taken), lambda: list(plugged_checks(taken).working.values()))


def _hear(taken: Taken, cases: Sequence[Case], earlier: Findings, options: Options) -> Testimony:
    working = plugged_checks(taken).working
    checks = {plugin: check for plugin, check in working.items() if options.levels.get(check.id) != "off"}
    findings: dict[Case | None, list[Finding]] = defaultdict(list)
    missed: dict[Case, dict[str, str]] = defaultdict(dict)
    for plugin, check in checks.items():
        try:
            for about, finding in plugged.on_set(check, cases[0].context):
                findings[about].append(finding)
        except PluginError as error:
            note_fault(plugin, str(error))
    for case in readable(cases) if checks else ():
        for plugin, check in checks.items():
            try:
                findings[case] += plugged.on_task(check, case)
            except PluginError as error:
                note_fault(plugin, str(error))
                missed[case][check.id] = f"{plugin} failed"
        case.release()
    return Testimony(findings=findings, not_assessed=missed)


def unusable(taken: Taken) -> dict[Plugin, str]:
    """The plug-ins of every kind that cannot be loaded, with the causes."""
    return plugged_formats().failed | plugged_checks(taken).failed | plugged_judges().failed


def entry(plugin: Plugin, failure: str | None) -> dict[str, str | None]:
    """As the JSON of a report and of `audit list` has it."""
    about = {"kind": plugin.kind, "name": plugin.name, "package": plugin.package, "version": plugin.version}
    return about | {"status": "off" if plugin.is_off else "failed" if failure else "ok", "failure": failure}


def account(benchmark: Benchmark, faults: Mapping[Plugin, str], levels: Levels, taken: Taken) -> Testimony:
    """`faults` are those that came to light while the witnesses spoke."""
    ignored = [plugin for plugin in installed("check") if levels.get(plugin.name) == "off"]
    causes = {**faults, **benchmark.plugin_faults, **unusable(taken)}
    causes = {plugin: cause for plugin, cause in causes.items() if plugin not in ignored}
    entries = [entry(plugin, causes.get(plugin)) for plugin in installed()]
    return Testimony(
        incomplete=[plugin.failure(cause) for plugin, cause in causes.items()],
        section=lambda flagged: {"plugins": entries},
    )
