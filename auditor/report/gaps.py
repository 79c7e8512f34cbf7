"""What an audit lacked that it should have had. Choosing no model, no replay or no pack is no gap."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from auditor.benchmark import Finding, Part
from auditor.benchmark.values import count, listing
from auditor.checks.case import Case, Context
from auditor.report.model import Gap
from auditor.witnesses.levels import Levels
from auditor.witnesses.witness import Findings

_UNDECIDED = "undecided "


def find_gaps(cases: Sequence[Case], findings: Findings, levels: Levels) -> list[Gap]:
    """One gap for each cause: no rule is called stale for want of a policy, nor undecided for want of a database."""
    context = cases[0].context
    database = list(_database(cases))
    explained = {task for gap in database for task in gap.tasks}
    policy = list(_policy(context))
    by_task = {case.task.id: findings.get(case, []) for case in cases if case.task.id not in explained}
    rules = [] if policy or levels.get("policy-rule") == "off" else [*_stale_rules(cases), *_undecided_rules(by_task)]
    return [*database, *policy, *rules, *_splits(cases)]


def undecided_rule(finding: Finding) -> str | None:
    """The rule that this finding says could not be decided."""
    if finding.check != "policy-rule" or not finding.subject.startswith(_UNDECIDED):
        return None
    return finding.subject.removeprefix(_UNDECIDED).rpartition(" ")[0]


def _database(cases: Sequence[Case]) -> Iterator[Gap]:
    benchmark = cases[0].context.benchmark
    if benchmark.database or "database" not in benchmark.expects:
        return
    graded = (case.task for case in cases if case.task.criteria.grades(Part.STATE, Part.ASSERTIONS))
    if ids := [task.id for task in graded if not (task.initial.data or task.malformed)]:
        yield Gap(
            kind="database",
            message=f"The database is missing or empty, and {count(len(ids), 'task')} cannot be checked without it",
            advice="Put the database beside the tasks, as db.json, db.toml, db.sqlite or db/*.csv.",
            tasks=ids,
        )


def _policy(context: Context) -> Iterator[Gap]:
    benchmark = context.benchmark
    if not benchmark.policy.flat and ("policy" in benchmark.expects or context.rules):
        yield Gap(
            kind="policy",
            message="The policy is missing or empty, so no task was held to it",
            advice="Put the policy beside the tasks as policy.md, or name it with --policy.",
        )


def _stale_rules(cases: Sequence[Case]) -> Iterator[Gap]:
    context = cases[0].context
    if context.rules and (stale := context.rules.stale):
        governed = {tool for rule in stale for tool in rule.tools}
        yield Gap(
            kind="stale-rule",
            message=f"The policy no longer has the quote of {count(len(stale), 'rule')} "
            f"({listing([rule.id for rule in stale], 3)})",
            advice="Update each stale rule to the policy's wording, or delete it.",
            tasks=[case.task.id for case in cases if any(a.name in governed for a in case.task.criteria.actions)],
        )


def _calls(finding: Finding) -> set[str]:
    return {citation.at for citation in finding.evidence if citation.source == "outcome"}


def _shows_broken_call(finding: Finding) -> bool:
    """A call that names nothing, or that its tool refuses, gives a rule nothing to decide, and is reported already."""
    if finding.check == "unknown-id":
        return finding.severity != "note"
    return finding.check == "argument-shape" and finding.severity == "error"


def _undecided_rules(tasks: Mapping[str, Sequence[Finding]]) -> Iterator[Gap]:
    causes: dict[str, dict[str, str]] = defaultdict(dict)
    for task, findings in tasks.items():
        reported = {call for finding in findings if _shows_broken_call(finding) for call in _calls(finding)}
        for finding in findings:
            if (rule := undecided_rule(finding)) and not _calls(finding) & reported:
                causes[rule].setdefault(task, finding.message)
    for by_task in causes.values():
        yield Gap(
            kind="undecided-rule",
            message=next(iter(by_task.values())).removesuffix("."),
            advice="Mend the value or the field that the undecided rule reads, or the rule.",
            tasks=list(by_task),
        )


def _splits(cases: Sequence[Case]) -> Iterator[Gap]:
    """An audit of some of the tasks answers only for the splits that it covers."""
    context, audited = cases[0].context, {case.task.id for case in cases}
    is_whole = len(cases) == len(context.benchmark.tasks)
    for split, ids in context.benchmark.unmatched_ids.items():
        members = {task.id for task in context.benchmark.tasks if split in task.splits}
        if is_whole or (members and members <= audited):
            yield Gap(
                kind="split",
                message=f"The split '{split}' lists {count(len(ids), 'id')} that no task has",
                advice="Correct the ids in the split's file, or restore the tasks.",
                tasks=list(ids),
            )
