"""Grade a reply with Inspect's own scorers: those that need no model, no sandbox and none of the eval's code."""

import re
from collections.abc import Awaitable, Sequence
from inspect import signature
from string import punctuation
from typing import TYPE_CHECKING, Any, TypeVar

from auditor.benchmark import Answer, Attempt, Grade, Part, Task
from auditor.benchmark.environment import Toolbox
from auditor.sources.inspect_log.scores import Score

if TYPE_CHECKING:
    from inspect_ai.solver import TaskState

NAME = "inspect"
DESCRIPTION = """\
An agent is given the scenario as its input, with any choices and tools that are listed. There is no simulated user, \
so it cannot ask. The harness may wrap the input in a prompt that you do not see and that says in which form to \
answer, so do not report that the scenario leaves that form open. Nor do you see what tools, files and images hold."""
GRADING = f"""\
{Part.ANSWER}: only the agent's final reply is graded. The `scorer` compares it with each `target`, and any one \
target is enough, except for `choice`.

match: the reply ends with the target, or has it at the given `location`. Case and outer punctuation do not count; \
with `numeric`, numbers are compared.
includes: the target stands anywhere in the reply, even inside a longer word.
exact: the whole reply equals the target, but for case, punctuation and articles. f1 gives the share of common words.
pattern: what the regular expression captures equals the target.
answer: the letter, word or line after `ANSWER:` equals the target.
choice: the letters of the chosen choices are exactly those of all the targets.
model_graded_qa, model_graded_fact: a model says whether the reply meets the target.
Any other scorer is the benchmark's own code, which was not seen. It may ignore the target, and an empty target is \
then no defect."""

_COMPUTED = ("match", "includes", "exact", "pattern", "answer", "choice")
_ALSO_READ_TARGETS = ("f1", "model_graded_qa", "model_graded_fact")
_SEVERAL = "multiple_correct"
_PART = Part.ANSWER.value

Result = TypeVar("Result")


def answer_of(targets: Sequence[str], score: Score, has_choices: bool) -> Answer:
    # A solver of the eval's own may supply the choices, and the log does not record those.
    if not _is_inspects(score) or (score.scorer == "choice" and not has_choices and score.choosing is None):
        # A template of the eval's own may leave the target out.
        reads = score.scorer in _ALSO_READ_TARGETS and not score.options.get("template")
        return Answer(tuple(targets), score.scorer or "none", reads_targets=reads)
    options = score.options
    if score.scorer == "choice" and score.choosing is not None:
        options = {_SEVERAL: bool(score.choosing.get(_SEVERAL))}
    replies = {
        "choice": [f"ANSWER: {','.join(targets)}"],
        "answer": [f"ANSWER: {target}" for target in targets],
        "pattern": [],
        # With `numeric`, a target can lose the brackets that a reply must not have.
        "match": [*targets, *(bare for target in targets if (bare := target.strip(punctuation)) != target)],
    }.get(score.scorer, targets)
    return Answer(tuple(targets), score.scorer, options, reads_targets=True, is_computed=True, replies=tuple(replies))


def _is_inspects(score: Score) -> bool:
    """A task file's own scorer can have the name of one of Inspect's, but hardly its options too."""
    if score.scorer not in _COMPUTED or score.name.startswith(f"{score.scorer}."):
        return False
    try:
        signature(_scorer(score.scorer)).bind(**score.options)
    except TypeError:
        return False
    return True


def _scorer(name: str) -> Any:
    from inspect_ai import scorer

    return getattr(scorer, name)


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    """Inspect scores a sample that a limit cut short like any other, so `finished` does not count."""
    answer = task.criteria.answer
    if answer is None:
        return Grade()
    if not answer.is_computed:
        return _unknown(f"code cannot apply the scorer {answer.scorer}")
    try:
        passes = _passes(task, answer, attempt.final_reply)
    except (ValueError, re.error) as error:
        return Grade({_PART: None}, crash=str(error))
    if answer.scorer == "choice" and _SEVERAL not in answer.options:
        return _unknown("the eval's own solver reads the chosen letters")
    return Grade({_PART: passes}, {} if passes else {_PART: f"{answer.scorer} does not accept the reply for {answer}"})


def _unknown(reason: str) -> Grade:
    return Grade({_PART: None}, {_PART: reason})


def _passes(task: Task, answer: Answer, reply: str) -> bool:
    from inspect_ai.model import ChatMessageUser, ModelName, ModelOutput
    from inspect_ai.scorer import CORRECT, Target
    from inspect_ai.solver import TaskState, multiple_choice

    state = TaskState(
        model=ModelName("mockllm/model"),
        sample_id=task.id,
        epoch=1,
        input="",
        messages=[ChatMessageUser(content="")],
        choices=list(task.choices.values()),
        output=ModelOutput(completion=reply),
    )
    options = dict(answer.options)
    if answer.scorer == "choice":
        state = _result(multiple_choice(multiple_correct=options.pop(_SEVERAL, False))(state, _already_answered))
    score = _result(_scorer(answer.scorer)(**options)(state, Target(answer.targets)))
    return bool(score.value == CORRECT)


async def _already_answered(state: "TaskState", *_: Any, **__: Any) -> "TaskState":
    return state


def _result(work: Awaitable[Result]) -> Result:
    """These scorers wait for nothing, so they need no event loop, which a caller may be running already."""
    try:
        next(work.__await__())
    except StopIteration as done:
        result: Result = done.value
        return result
    raise RuntimeError("One of Inspect's text scorers waited for something.")
