"""A counterexample beside the expected outcome, call by call."""

from collections.abc import Callable
from typing import Any

from auditor.benchmark import Action, Counterexample, Criteria
from auditor.benchmark.values import brief
from auditor.checks.case import Case
from auditor.report.counterexample import calls_of, paired, ungraded_lookups


def comparison(attempt: Counterexample, case: Case | None) -> dict[str, Any]:
    """`case` is None for a finding about the set."""
    return {
        "reward": attempt.reward,
        "grade": attempt.grade,
        "method": attempt.method,
        "difference": attempt.difference,
        "calls": _rows(attempt, case.task.criteria, case.context.usage.does_something) if case else [],
        "said": attempt.said,
        "must_say": case.task.criteria.must_say if case else (),
        "end_states": [[place.at, place.expected, place.attempt] for place in attempt.end_states],
    }


def _rows(attempt: Counterexample, expected: Criteria, matters: Callable[[Action], bool]) -> list[dict[str, Any]]:
    """In the attempt's order. An expected call that it does not make stands before the next one that it does."""
    made, actions = calls_of(attempt), [action.wrapper or action for action in expected.actions]
    partners = paired(made, expected)
    unmade = [number for number in range(1, len(actions) + 1) if number not in partners]
    pairs: list[tuple[int | None, Action | None]] = []
    for call, partner in zip(made, partners, strict=True):
        while unmade and unmade[0] < (partner or len(actions) + 1):
            pairs.append((unmade.pop(0), None))
        pairs.append((partner, call))
    pairs += [(number, None) for number in unmade]
    sides = ((number, actions[number - 1] if number else None, call) for number, call in pairs)
    ungraded = ungraded_lookups(expected, matters)
    return [
        {"action": n, "expected": _call(action, call), "made": _call(call, action), "is_lookup": n in ungraded}
        for n, action, call in sides
    ]


def _call(call: Action | None, other: Action | None) -> dict[str, Any] | None:
    """Each argument with whether the other side has it otherwise."""
    if call is None:
        return None
    arguments = []
    for name, value in call.arguments.items():
        differs = other is not None and (name not in other.arguments or other.arguments[name] != value)
        looks_alike = other is not None and differs and brief(other.arguments.get(name)) == brief(value)  # 1 and "1"
        arguments.append([name, repr(value) if looks_alike else brief(value), differs])
    return {"name": call.name, "by_user": call.requestor == "user", "turn": call.turn, "arguments": arguments}
