from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Part, Task, Weight
from auditor.benchmark.values import count
from auditor.checks.case import Case, Check, Context
from auditor.evidence.usage import Usage

_ADVICE = "Also grade something that only a right agent does or says, such as the refusal and its reason."
_WHY_EMPTY: dict[str, str] = {
    Part.STATE: "no expected action writes",
    Part.CALLS: "no action is expected",
    Part.WORDS: "nothing must be said",
    Part.STATEMENTS: "there is no statement to check",
    Part.ASSERTIONS: "there is no assertion",
}


def passes_by_inaction(task: Task, usage: Usage) -> bool:
    criteria = task.criteria
    demands: dict[str, object] = {
        Part.STATE: any(map(usage.may_write, criteria.actions)),
        Part.CALLS: criteria.actions,
        Part.WORDS: any(criteria.must_say),
        Part.STATEMENTS: criteria.statements,
        Part.ASSERTIONS: criteria.assertions,
    }
    return not task.malformed and not any(demands[part] for part in criteria.basis)


def inspect(context: Context) -> Iterator[tuple[Case | None, Finding]]:
    idle = [case for case in context.cases if passes_by_inaction(case.task, context.usage)]
    for case in idle:
        parts = "; ".join(f"{part}: {_WHY_EMPTY[part]}" for part in sorted(case.task.criteria.basis))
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
