"""A counterexample in a few lines: where it leaves the expected outcome, and what the grader gave it."""

from collections.abc import Callable, Iterator, Sequence

from auditor.benchmark import Action, Criteria, Finding, Part
from auditor.benchmark.finding import Counterexample
from auditor.benchmark.values import brief, listing
from auditor.evidence.text import clip

_LONGEST_LINE = 300
_MOST_LINES = 8
# More omissions than this are given by number alone.
_MOST_SPELLED_OUT = 2


def explained(finding: Finding, expected: Criteria, matters: Callable[[Action], bool]) -> Finding:
    """The finding with its counterexample's `difference`, so that a saved report can show it without the task."""
    attempt = finding.counterexample
    if attempt is None:
        return finding
    lines = [*_call_differences(attempt, expected, matters), *_word_differences(attempt.said, expected.must_say)]
    difference = tuple(clip(line, _LONGEST_LINE) for line in lines or ["is the expected outcome itself"])
    return finding.model_copy(update={"counterexample": attempt.model_copy(update={"difference": difference})})


def trial_lines(finding: Finding) -> list[str]:
    """The reward, then how the attempt differs. Empty for a finding that was not tried."""
    attempt = finding.counterexample
    if attempt is None:
        return []
    reward = "no reward could be computed" if attempt.reward is None else f"reward {attempt.reward:g}"
    shown, more = attempt.difference[:_MOST_LINES], attempt.difference[_MOST_LINES:]
    rest = [f"and {len(more)} more, which the JSON lists"] if more else []
    method = f" ({attempt.method})" if attempt.method else ""
    return [f"{reward}{method} for an attempt that", *shown, *rest]


def trial_sentence(finding: Finding) -> str:
    """The same on one line, for a cell of a table."""
    lines = trial_lines(finding)
    return f"{lines[0]} {'; '.join(lines[1:])}" if lines else ""


def calls_of(attempt: Counterexample) -> list[Action]:
    return [
        Action(call["name"], call.get("arguments", {}), call.get("requestor", "assistant"), turn=call.get("turn"))
        for call in attempt.calls
    ]


def paired(made: Sequence[Action], expected: Criteria) -> list[int | None]:
    """For each call, the number of the expected action that it makes or changes. None for one that is added."""
    unmatched = _numbered(expected)
    # Equal calls are paired first, so that a changed call cannot take the partner of an unchanged one.
    partners = [_take_equal(call, unmatched) for call in made]
    for place, call in enumerate(made):
        if not partners[place] and (number := _nearest(call, unmatched)):
            partners[place] = number
            del unmatched[number]
    return partners


def ungraded_lookups(expected: Criteria, matters: Callable[[Action], bool]) -> set[int]:
    """The numbers of the expected actions that it makes no difference to leave out."""
    if expected.grades(Part.CALLS):
        return set()
    return {number for number, action in enumerate(expected.actions, 1) if not matters(action)}


def _numbered(expected: Criteria) -> dict[int, Action]:
    return {number: action.wrapper or action for number, action in enumerate(expected.actions, 1)}


def _call_differences(attempt: Counterexample, expected: Criteria, matters: Callable[[Action], bool]) -> Iterator[str]:
    made, unmatched = calls_of(attempt), _numbered(expected)
    if unmatched and not made:
        yield "makes no call"
        return
    partners = paired(made, expected)
    for call, number in zip(made, partners, strict=True):
        if number is None:
            yield f"adds {call}{f' in turn {call.turn}' if call.turn else ''}"
        elif changed := list(_changed_arguments(call, unmatched.pop(number))):
            yield f"changes action {number}, {call.name}: {', '.join(changed)}"
    ungraded = ungraded_lookups(expected, matters)
    unmatched = {number: call for number, call in unmatched.items() if number not in ungraded}
    if len(unmatched) > _MOST_SPELLED_OUT:
        yield f"leaves out actions {listing([str(number) for number in unmatched], 20)}"
    else:
        yield from (f"leaves out action {number}, {action}" for number, action in unmatched.items())
    order = [number for number in partners if number]
    if order != sorted(order):
        yield f"makes the actions in the order {', '.join(map(str, order))}"


def _take_equal(call: Action, unmatched: dict[int, Action]) -> int | None:
    for number, action in unmatched.items():
        if _same_tool(call, action) and (call.arguments, call.turn) == (action.arguments, action.turn):
            del unmatched[number]
            return number
    return None


def _nearest(call: Action, unmatched: dict[int, Action]) -> int | None:
    candidates = [number for number, action in unmatched.items() if _same_tool(call, action)]
    return min(candidates, key=lambda number: len(list(_changed_arguments(call, unmatched[number]))), default=None)


def _same_tool(call: Action, other: Action) -> bool:
    return (call.name, call.requestor) == (other.name, other.requestor)


def _changed_arguments(call: Action, expected: Action) -> Iterator[str]:
    if call.turn != expected.turn:
        yield f"in turn {call.turn} instead of {expected.turn}"
    for name, value in call.arguments.items():
        if name not in expected.arguments:
            yield f"with {name}={brief(value)}"
        elif value != expected.arguments[name]:
            new, old = brief(value), brief(expected.arguments[name])
            if new == old:  # such as 1 and "1"
                new, old = repr(value), repr(expected.arguments[name])
            yield f"{name}={new} instead of {old}"
    yield from (f"without {name}" for name in expected.arguments if name not in call.arguments)


def _word_differences(said: Sequence[str], must_say: Sequence[str]) -> Iterator[str]:
    if must_say and not said:
        yield "says nothing"
        return
    yield from (f'says "{words}"' for words in said if words not in must_say)
    yield from (f'does not say "{words}"' for words in must_say if not any(words in text for text in said))
