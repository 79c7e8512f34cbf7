"""A task's conversations as a model is shown them to learn from."""

from collections.abc import Sequence

from auditor.checks.case import Case
from auditor.judges.dossier import dossier
from auditor.llm.request import block, prompt_file
from auditor.reading.exhibits import Exhibit
from auditor.runs.conversation import transcript


def policy_prefix(prompt: str, case: Case) -> str:
    return f"{prompt_file('auditor.guidelines', prompt)}\n\n{block('policy', case.context.benchmark.policy.text)}"


def task_with_conversations(case: Case, shown: Sequence[Exhibit]) -> str:
    """The records are in the tool results, so no other evidence is needed."""
    conversations = (
        block("conversation", f"Conversation {n}, reward {exhibit.trial.reward:g}\n{transcript(exhibit.turns)}")
        for n, exhibit in enumerate(shown, 1)
    )
    return "\n\n".join([str(dossier(case, with_database=False)), *conversations])
