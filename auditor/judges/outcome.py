"""A task's expected outcome as a judge sees it, with exactly what is graded."""

from auditor.benchmark import Action, Part
from auditor.checks.case import Case
from auditor.judges.turns import turn_lines

HOW_TO_READ = (
    "The note in brackets after an expected action says all that is graded about it. `effect`: what it changes, if "
    "anything, must be in the end state. `call`: it must be made, and the note names the arguments that are compared; "
    "with `no argument`, any values pass. `not graded`: the agent may leave it out or make it otherwise."
)
_GRADED_BY = {
    "rule": Part.CALLS,
    "say": Part.WORDS,
    "statement": Part.STATEMENTS,
    "assertion": Part.ASSERTIONS,
    "target": Part.ANSWER,
    "scorer": Part.ANSWER,
}


def outcome_block(case: Case) -> str:
    criteria = case.task.criteria
    graded = ", ".join(part for part in sorted(Part) if criteria.grades(part)) or "nothing"
    if case.task.is_graded_by_turn:
        return "\n".join([f"graded: {graded}", *turn_lines(case)])
    untargeted = "" if criteria.has_target else " (the task states no end state, so none is compared)"
    notes = {f"action {number}": _note(case, action) for number, action in enumerate(criteria.actions, 1)}
    # Criteria outside the reward are the authors' notes on the answer, and cannot fail an agent.
    lines = [
        f"{label}: {text} [{notes[label]}]" if label in notes else f"{label}: {text}"
        for label, text in criteria.lines()
        if label in notes or criteria.grades(_GRADED_BY[label.split()[0]])
    ]
    return "\n".join([f"graded: {graded}{untargeted}", *(lines or ["No action is expected."])])


def _note(case: Case, action: Action) -> str:
    criteria, usage, ways = case.task.criteria, case.context.usage, []
    if criteria.grades(Part.CALLS):
        ways.append(f"call: {_compared(action)}")
    if usage.may_write(action) or usage.is_logged(action):
        if criteria.grades(Part.STATE):
            ways.append("effect")
        elif criteria.grades(Part.ASSERTIONS) and criteria.assertions:
            ways.append("effect, only as far as an assertion tests it")
    return "; ".join(ways) or "not graded"


def _compared(action: Action) -> str:
    if action.accepted is not None:
        return "every argument, against its accepted values"
    if action.compare_args is None:
        return "any passed"
    return f"{', '.join(action.compare_args)} only" if action.compare_args else "no argument"
