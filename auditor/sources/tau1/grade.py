"""The first τ-bench's grader. It follows `calculate_reward` in `tau_bench/envs/base.py`."""

from auditor.benchmark import Attempt, Grade, Part, Task
from auditor.benchmark.attempt import NEEDS_TOOLS
from auditor.benchmark.environment import CannotStart, Toolbox, differences
from auditor.benchmark.values import dig
from auditor.sources.tau1.task import RESPOND
from auditor.sources.tau_grade import UNFINISHED

GRADING = """\
The reward is 1 only if both parts pass. No call is compared, and nothing else that is said.

DB: the final database must equal the database after the expected actions; one that fails is skipped.
COMMUNICATE: each `say` string must occur in the agent's messages, ignoring case and the messages' commas.

A transfer to a human ends the conversation, which is then graded. An expected transfer is not required."""


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    if not attempt.finished:
        return Grade({UNFINISHED: False}, {UNFINISHED: "the conversation did not end with a stop or a transfer"})
    words, unsaid = Part.WORDS.value, _not_said(task, attempt)
    state, parts, reasons = Part.STATE.value, {words: unsaid is None}, {words: unsaid} if unsaid else {}
    if toolbox is None:
        return Grade({state: None, **parts}, {state: NEEDS_TOOLS, **reasons})
    try:
        with toolbox.open(task) as environment:
            environment.run(attempt.calls, watched=False)
            reached = environment.state()
        apart = tuple(differences(reached, toolbox.rehearsal(task).target))
    except CannotStart as error:
        return Grade({state: None, **parts}, {state: str(error), **reasons}, crash=str(error))
    if apart:
        at, ours, wanted = apart[0]
        reasons[state] = f"{at} is {ours}; expected: {wanted}"
    return Grade({state: not apart, **parts}, reasons, differences=apart)


def _not_said(task: Task, attempt: Attempt) -> str | None:
    # The grader replays the expected actions into the agent's own record, so an expected message counts as said.
    expected = [action for action in dig(task.raw, ["actions"]) or () if dig(action, ["name"]) == RESPOND]
    replayed = [str(dig(action, ["kwargs", "content"]) or "") for action in expected]
    messages = [text.lower().replace(",", "") for text in (*attempt.said, *replayed)]
    missing = (wanted for wanted in task.criteria.must_say if not any(wanted.lower() in one for one in messages))
    return next((f'the agent never says "{wanted}"' for wanted in missing), None)
