"""For a dry run of the loop: stand-ins for the requests that depend on answers. The client counts them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from auditor.checks.case import Case
from auditor.guidelines.exhibits import policy_prefix, task_with_conversations
from auditor.guidelines.learn import SHOWN, Groups, Lessons, Reviews
from auditor.llm.client import Client
from auditor.llm.request import Request, prompt_file
from auditor.play.results import Results
from auditor.reading.exhibits import Exhibit
from auditor.runs.conversation import turns_of
from auditor.runs.model import Run, Trial

# Assumed, not measured: a task leaves one guideline after merging, and a fifth of those reach the compact set.
_GUIDELINE_CHARACTERS = 200
_COMPACT_SHARE = 0.2


def count_lessons(train: Sequence[Case], training: Results, client: Client, model: str) -> None:
    """On a dry run, unfinished trials are filled up to a typical length."""
    run, shown = Run("", Path(), ()), defaultdict(list)
    for trial in training.trials:
        shown[trial.task.id].append(Exhibit(run, Trial(trial.task.id, trial.number, 0), turns_of(trial.messages)))
    prefix = policy_prefix("lessons", train[0])
    prompts = (task_with_conversations(case, shown[case.task.id][:SHOWN]) for case in train if not case.task.malformed)
    client.ask([Request(model, prefix, prompt, Lessons) for prompt in prompts])


def likely_sets(train: Sequence[Case], client: Client, model: str) -> tuple[str, str]:
    """Counts the merging and the review, and gives filler as long as the compact and the full set."""
    full = "x" * _GUIDELINE_CHARACTERS * len(train)
    client.ask([Request(model, prompt_file(__package__, "merge"), full, Groups)])
    client.ask([Request(model, policy_prefix("review", train[0]), full, Reviews)])
    return full[: round(_COMPACT_SHARE * len(full))], full
