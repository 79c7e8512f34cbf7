from collections.abc import Iterator

from auditor.benchmark import Attempt, Citation, Finding, Part, Task, Weight
from auditor.benchmark.values import count
from auditor.checks.case import Case, Check, Context
from auditor.evidence.usage import Usage
from auditor.sources import grade

_ADVICE = "Also grade something that only a right agent does or says, such as the refusal and its reason."
_WHY_EMPTY: dict[str, str] = {
    Part.STATE: "no expected action writes",
    Part.CALLS: "no action is expected",
    Part.WORDS: "nothing must be said",
    Part.STATEMENTS: "there is no statement to check",
    Part.ASSERTIONS: "there is no assertion",
    Part.ANSWER: "an empty reply meets the target",
}


def passes_by_inaction(task: Task, usage: Usage) -> bool:
    if task.malformed:
        return False
    idle = grade(task, Attempt())
    # Without the tools the end state is unknown, but it is the initial one if nothing writes.
    unknown = {part for part in idle.unknown if part != Part.STATE or any(map(usage.may_write, task.criteria.actions))}
    return not idle.failed and not unknown


def _why(task: Task, part: str) -> str:
    criteria = task.criteria
    if part == Part.STATE and not criteria.has_target:
        return "no end state is compared"
    if part == Part.WORDS and any(criteria.must_say):
        return "every string is said before the agent's first turn"
    if part == Part.CALLS and criteria.actions:
        return "the earlier messages make every expected call"
    return _WHY_EMPTY[part]


def inspect(context: Context) -> Iterator[tuple[Case | None, Finding]]:
    idle = [case for case in context.cases if passes_by_inaction(case.task, context.usage)]
    # Where the whole test is to make no call, that is no gap in the grader.
    idle = [case for case in idle if not case.task.criteria.rule]
    for case in idle:
        parts = "; ".join(f"{part}: {_why(case.task, part)}" for part in sorted(case.task.criteria.basis))
        finding = CHECK.finding(
            Weight.MINOR,
            "passes-wrong",
            "An agent that does nothing gets the full reward.",
            advice=_ADVICE,
            subject="",
            evidence=[Citation(source="outcome", at="reward_basis", text=parts or "nothing is graded")],
        )
        yield case, finding
    if idle:
        share = len(idle) / len(context.cases)
        message = f"An agent that does nothing passes {len(idle)} of {count(len(context.cases), 'task')} ({share:.0%})."
        tasks = [case.task.id for case in idle]
        yield None, CHECK.finding(0, "passes-wrong", message, advice=_ADVICE, subject="set", tasks=tasks)


CHECK = Check("inaction-passes", "An agent that does nothing gets the full reward", on_set=inspect)
