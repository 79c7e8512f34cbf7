"""The checks and the local judge, which speak in every audit. They share one pass over the evidence."""

from collections import defaultdict
from collections.abc import Sequence

from auditor.benchmark import Finding
from auditor.checks.case import Case
from auditor.checks.doubt import doubted
from auditor.checks.not_checked import unread
from auditor.checks.registry import CHECKS
from auditor.judges import local
from auditor.judges.verdict import Verdict
from auditor.sources.formats import FORMATS
from auditor.witnesses.levels import at_levels
from auditor.witnesses.witness import Findings, Options, Testimony, Witness, readable
from auditor.workers import spread

_MOST_KEPT = 1_000
# Below this, workers save too little to be worth their memory.
_LEAST_SPREAD = 1_000


def _hear(cases: Sequence[Case], earlier: Findings, options: Options) -> Testimony:
    context, cases = cases[0].context, readable(cases)
    findings: dict[Case | None, list[Finding]] = defaultdict(list)
    for check in CHECKS:
        for about, finding in check.on_set(context) if check.on_set else ():
            findings[about].append(finding)
    judge = local.LocalJudge(context.benchmark.policy)
    # Judges and runs read the evidence again, so a set that is small enough keeps it for them.
    keep = bool(options.judges or options.runs) and len(cases) <= _MOST_KEPT

    def inspect(case: Case) -> tuple[list[Finding], Verdict, bool]:
        found = [finding for check in CHECKS if check.on_task for finding in check.on_task(case)]
        known = (*earlier.get(case, ()), *findings.get(case, ()), *found)
        verdict = judge(case, at_levels((finding for finding in known if not finding.refuted), options.levels))
        is_english = case.evidence.scenario.is_english
        if not keep:
            case.release()
        return found, verdict, is_english

    # Forked workers would all talk to the open tools over one pipe, and would keep a plug-in's faults to themselves.
    cannot_fork = context.toolbox is not None or any(case.task.format not in FORMATS for case in cases)
    in_one_process = keep or cannot_fork or len(cases) < _LEAST_SPREAD
    inspected = list(map(inspect, cases)) if in_one_process else spread(inspect, cases)
    verdicts, foreign = {}, []
    for case, (found, verdict, is_english) in zip(cases, inspected, strict=True):
        findings[case] += found
        verdicts[case] = verdict
        foreign += [] if is_english else [case.task]
    findings[None] += unread(foreign, CHECKS)
    return Testimony(findings=doubted(context, findings), verdicts={local.NAME: verdicts})


WITNESS = Witness(_hear, lambda: CHECKS)
