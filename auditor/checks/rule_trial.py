"""Try a rule pack on its own examples and on a benchmark's tasks."""

from dataclasses import dataclass, field

from auditor.checks.case import Context
from auditor.errors import AuditError
from auditor.rules.examples import example_problems

_ENOUGH_TASKS = 4


@dataclass
class Trial:
    id: str
    problems: list[str]
    applies: int = 0
    rejects: list[str] = field(default_factory=list)


def try_rules(context: Context) -> list[Trial]:
    book = context.rules
    if book is None:
        raise AuditError(
            f"No rule pack fits {context.benchmark.name}. Give one with --rules, or start one with `audit rules init`."
        )
    trials = {rule.id: Trial(rule.id, list(example_problems(book, rule))) for rule in book.pack.rules}
    undecided: dict[str, list[str]] = {rule: [] for rule in trials}
    governed = dict.fromkeys(trials, 0)
    reasons: dict[str, str] = {}
    for case in context.cases:
        rulings = [ruling for step in case.steps for ruling in step.rulings]
        for name in {rule.id for step in case.steps for rule in book.by_tool.get(step.action.name, ())}:
            governed[name] += 1
        for name in {ruling.rule.id for ruling in rulings}:
            own = [ruling for ruling in rulings if ruling.rule.id == name]
            trials[name].applies += 1
            if broken := [ruling for ruling in own if ruling.verdict == "broken"]:
                trials[name].rejects.append(case.task.id)
                reasons[name] = min(reasons.get(name, broken[0].message), broken[0].message)
            undecided[name] += [ruling.message for ruling in own if ruling.verdict == "undecided"][:1]
        case.release()
    for name, trial in trials.items():
        # A benchmark is mostly right, so a rule that disagrees with most of it has misread the policy.
        if governed[name] >= _ENOUGH_TASKS and 2 * len(trial.rejects) > governed[name]:
            trial.problems.append(
                f"it rejects {len(trial.rejects)} of the {governed[name]} tasks that call its tools, "
                f"for example: {reasons[name]}"
            )
        if 2 * len(undecided[name]) > trial.applies:
            trial.problems.append(f"it cannot be evaluated on most tasks: {min(undecided[name])}")
    return list(trials.values())
