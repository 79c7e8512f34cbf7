"""What an audit did and did not do, and the one step that would add most."""

import shlex
from collections.abc import Sequence

from auditor.benchmark import Benchmark
from auditor.benchmark.format import Package
from auditor.benchmark.values import count
from auditor.judges.local import NAME as LOCAL
from auditor.report.figures import level_lines
from auditor.report.model import ReplayHint, Report, Scope, TaskReport
from auditor.sources.formats import package_of


def with_scope(report: Report, benchmark: Benchmark, options: Sequence[str] = ()) -> Report:
    """`options` are the words that another command needs in order to repeat this audit."""
    tasks = report.tasks
    tools_run = sum(task.changes is not None for task in tasks)
    policy_checked = sum(any(s.get("policy") is not None for s in task.by_judge.values()) for task in tasks)
    read = sum(map(read_by_model, tasks))
    source = f"./{benchmark.name}" if benchmark.name.startswith("-") else benchmark.name
    command = shlex.join(["audit", "run", source, *options]).replace("\n", " ")
    replayed = tools_run or any("replay" in task.not_assessed for task in tasks)
    hint = None if replayed else _replay_hint(benchmark, command)
    # A plug-in's judge need not be a model.
    reader = "a judge" if any(p.kind == "judge" and p.name in report.judges for p in report.plugins) else "a model"
    no_policy = _references(benchmark, {task.id for task in tasks}) or "policy not checked"
    parts = (
        f"Tools run{_share(tools_run, len(tasks))}" if tools_run else "Tools not run",
        f"policy checked{_share(policy_checked, len(tasks))}" if policy_checked else no_policy,
        f"{reader} read {read:,} of {count(len(tasks), 'scenario')}" if read else "no model read the scenarios",
    )
    scope = Scope(
        tools_run=tools_run,
        policy_checked=policy_checked,
        read_by_model=read,
        unassessed=sum(task.assessed is False for task in tasks),
        done=f"{'; '.join(parts)}.",
        next_step=_next_step(report, hint, command, source, package_of(benchmark)),
    )
    return report.model_copy(update={"scope": scope, "replay_hint": hint})


def _references(benchmark: Benchmark, audited: set[str]) -> str | None:
    """How far the authors' own solutions could be held against the tools. Such tasks have no policy to speak of."""
    solved = [(task, task.reference) for task in benchmark.tasks if task.reference and task.id in audited]
    if not solved:
        return None
    named = sum(bool(benchmark.offered(task) and (own.calls or task.needed_tools)) for task, own in solved)
    if not named:
        return "tool names not checked"
    tools = (benchmark.tool(call.action, task) for task, own in solved for call in own.calls)
    how = "names and arguments" if any(tool and tool.schema for tool in tools) else "names"
    return f"tool {how} checked{_share(named, len(audited))}"


def read_by_model(task: TaskReport) -> bool:
    scores = (score for judge, given in task.by_judge.items() if judge != LOCAL for score in given.values())
    return any(score is not None for score in scores)


def _share(some: int, tasks: int) -> str:
    return f" on {some:,} of {tasks:,}" if some < tasks else ""


def _replay_hint(benchmark: Benchmark, command: str) -> ReplayHint | None:
    if package_of(benchmark):
        return ReplayHint(command=f"{command} --replay PYTHON", python=None)
    code = benchmark.code
    if not code or not any(toolkit.tools for toolkit in code.toolkits.values()):
        return None
    return ReplayHint(command=f"{command} --replay {shlex.quote(code.python or 'PYTHON')}", python=code.python)


def _next_step(
    report: Report, hint: ReplayHint | None, command: str, source: str, package: Package | None
) -> str | None:
    """What is missing comes first, then what proves most: the benchmark's own tools, a model, rules, runs."""
    if report.incomplete:
        return "Finish the incomplete work, and run the same command again."
    if report.gaps:
        return report.gaps[0].advice
    if hint:
        installed = package.name if package else "the benchmark"
        where = "" if hint.python else f". For PYTHON, give the interpreter where {installed} is installed"
        return f"Run its own tools{where}: {hint.command}"
    if not any(map(read_by_model, report.tasks)):
        return f"Ask a model: {command} --judge PROVIDER/MODEL"
    if report.policy.items and not report.policy.rule_pack:
        return f"Turn the policy into rules: {shlex.join(['audit', 'rules', 'init', source])}"
    return None if report.runs else "Add agents' runs as a witness, with --runs PATH."


def unread_tasks(report: Report) -> dict[str, tuple[str, ...]]:
    """By check, the tasks in which it skipped what it reads in English."""
    notes = (f for f in report.findings if (f.check, f.subject) == ("not-checked", "language"))
    return {citation.at: note.tasks for note in notes for citation in note.evidence}


def scope_lines(report: Report) -> list[str]:
    """What stands beside every summary and verdict. A report from the first release recorded none of it."""
    if (scope := report.scope) is None:
        return []
    lines = [scope.done]
    if unread := unread_tasks(report):
        tasks = count(len({task for ids in unread.values() for task in ids}), "task")
        lines.append(f"Not English, so not fully checked in {tasks}: {', '.join(unread)}.")
    lines += [f.message for f in report.findings if (f.check, f.subject) == ("not-checked", "outcome")]
    return lines + level_lines(report)


def next_lines(report: Report) -> list[str]:
    return [f"Next: {report.scope.next_step}"] if report.scope and report.scope.next_step else []


def all_clear(report: Report, level: str) -> str:
    """That there is no finding of this level, claimed only for the tasks that were assessed."""
    tasks, unassessed = len(report.tasks), report.scope.unassessed if report.scope else 0
    if unassessed == tasks:
        return f"no outcome was assessed in {count(tasks, 'task')}, so none is known to be sound"
    rest = f"; the outcome of {unassessed:,} more was not assessed" if unassessed else ""
    return f"no {level} in {count(tasks - unassessed, 'task')}{rest}"
