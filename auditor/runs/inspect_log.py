"""An Inspect log as a run: each epoch of a sample is a trial."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from auditor.benchmark import Benchmark, Task
from auditor.benchmark.policy import squeezed
from auditor.llm.cost import price
from auditor.llm.request import Tokens
from auditor.runs.conversation import FINAL_REPLY, successful_calls
from auditor.runs.model import Record, Trial
from auditor.runs.notice import notice
from auditor.runs.reader import NotARun, Reader, Wanted
from auditor.sources.inspect_log.log import SUFFIXES, is_log, open_log, replaced
from auditor.sources.inspect_log.sample import given_a_pass, is_generated, task_of, text_of
from auditor.sources.inspect_log.scores import choose_score

if TYPE_CHECKING:
    from inspect_ai.log import EvalSample
    from inspect_ai.model import ChatMessage


def _name(file: Path) -> str:
    spec = open_log(file).header.eval
    return f"{spec.model} on {spec.task}"


def _trials(file: Path, wanted: Wanted) -> Iterator[Trial | None]:
    log = open_log(file)
    score = choose_score(log, wanted.scorer)
    for remark in score.remarks:
        if not (wanted.source and remark in wanted.source.remarks):
            notice(remark)
    if not log.is_finished:
        notice(f"{file}: the eval did not finish (its status is {log.header.status}). Its scored samples count.")
    if log.header.eval.config.log_samples is False:
        raise NotARun(f"{file}: the log holds no samples. {log.why_empty()}")
    twins = _Twins(wanted.source)
    for position, sample in enumerate(log.samples()):
        reward = score.reward(sample)
        if reward is None or getattr(sample, "invalidation", None):
            yield None
            continue
        if not 0 <= reward <= 1:
            raise NotARun(
                f"{file}: sample {sample.id} scores {reward:g} on '{score.name}', and a reward must be between 0 "
                "and 1. If the log has another score, choose it with --scorer."
            )
        task, messages = task_of(sample, score), _messages(sample)
        if wanted.records and reward == 1:
            task = given_a_pass(task)
        ending = f"{sample.limit.type}_limit" if sample.limit else "error" if sample.error else None
        yield Trial(
            task.id,
            sample.epoch - 1,
            reward,
            cost=_cost(sample, log.header.eval.model),
            turns=sum(map(is_generated, sample.messages)),
            fingerprint=twins.of(task).fingerprint,
            calls=successful_calls(messages) if wanted.calls else None,
            crashed=ending is not None,
            position=position,
            record=Record(wanted.shelf.put(messages), ending, task=task) if wanted.records else None,
        )


class _Twins:
    """The tasks of the dataset that the eval ran on, where that is the source: a table of inputs and targets."""

    def __init__(self, source: Benchmark | None) -> None:
        tasks = [task for task in source.tasks if task.criteria.answer is None] if source else []
        self._by_content = {(squeezed(task.scenario.text), task.criteria.statements): task for task in tasks}

    def of(self, task: Task) -> Task:
        targets = tuple(target.strip() for target in task.criteria.answer.targets) if task.criteria.answer else ()
        asked = (text for part, text in task.scenario.parts.items() if part.startswith(("input", "user")))
        return self._by_content.get((squeezed("\n".join(asked)), targets), task)


def _cost(sample: "EvalSample", model: str) -> float | None:
    """Of the evaluated model, not of another that graded it: as recorded, or else at list prices."""
    if (usage := sample.model_usage.get(model)) is None:
        return None
    if usage.total_cost is not None:
        return usage.total_cost
    # Inspect counts cached input apart from the rest.
    read, written = usage.input_tokens_cache_read or 0, usage.input_tokens_cache_write or 0
    return price(model, Tokens(usage.input_tokens + read + written, usage.output_tokens, read, written))


def _messages(sample: "EvalSample") -> list[dict[str, Any]]:
    """A scorer reads the sample's output, which a solver may have set to something that no message says."""
    messages, reply = [_message(message) for message in sample.messages], sample.output.completion
    if messages and messages[-1] == {"role": "assistant", "content": reply}:
        messages.pop()
    return [*messages, {"role": "assistant", "content": reply, FINAL_REPLY: True}]


def _message(message: "ChatMessage") -> dict[str, Any]:
    plain: dict[str, Any] = {"role": message.role, "content": text_of(message)}
    if message.role == "assistant" and message.tool_calls:
        plain["tool_calls"] = [{"id": c.id, "name": c.function, "arguments": c.arguments} for c in message.tool_calls]
    if message.role == "tool":
        plain["tool_call_id"] = message.tool_call_id
        plain |= {"error": True, "content": message.error.message} if message.error else {}
    return plain


def _conversations(file: Path, positions: Collection[int]) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    samples = enumerate(open_log(file).samples())
    return ((position, _messages(sample)) for position, sample in samples if position in positions)


READER = Reader(
    suffixes=SUFFIXES, recognises=is_log, trials=_trials, name=_name, conversations=_conversations, replaced=replaced
)
