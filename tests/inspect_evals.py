"""Evals for Inspect's mock model. Each sample's metadata scripts the model's reply in each epoch."""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageSystem,
    ChatMessageUser,
    ContentImage,
    ContentText,
    ModelOutput,
    ModelUsage,
    get_model,
)
from inspect_ai.scorer import Score, answer, choice, exact, includes, match, mean, pattern, scorer
from inspect_ai.solver import generate, multiple_choice, solver, system_message, use_tools
from inspect_ai.solver._task_state import sample_state
from inspect_ai.tool import ToolError, tool

PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


def scripted(messages, tools, *_):
    state = sample_state()
    calls = state.metadata.get("calls", [])
    made = sum(message.role == "tool" for message in messages)
    if made < len(calls):
        output = ModelOutput.for_tool_call("mockllm", "add", calls[made])
    else:
        replies = state.metadata["replies"]
        output = ModelOutput.from_content("mockllm", replies[(state.epoch - 1) % len(replies)])
    # Without a usage the mock counts tokens, for which it would download a vocabulary.
    output.usage = ModelUsage(input_tokens=10, output_tokens=5, total_tokens=15, total_cost=0.25)
    return output


def model():
    return get_model("mockllm/model", custom_outputs=scripted)


def sample(id, input, target, *replies, choices=None, **metadata):
    return Sample(input, choices, target, id, metadata={"replies": replies, **metadata})


@tool
def add():
    async def execute(x: int, y: int):
        """Add two numbers.

        Args:
            x: One number.
            y: The other.
        """
        if x < 0:
            raise ToolError("No negative numbers.")
        return x + y

    return execute


@solver
def may_break():
    async def solve(state, generate):
        if state.metadata.get("breaks"):
            raise RuntimeError("The sandbox is gone.")
        return state

    return solve


@scorer(metrics={"*": [mean()]})
def rubric():
    async def score(state, target):
        return Score(value={"tone": "P", "words": 7, "brief": True})

    return score


@task
def sums():
    pictured = [ContentText(text="Add the dots. " * 20), ContentImage(image=PIXEL)]
    return Task(
        [
            sample(1, "What is 2 + 3?", "5", "It is 5.", "It is 25", calls=[{"x": -2, "y": 3}, {"x": 2, "y": 3}]),
            sample("dots", [ChatMessageSystem(content="Count."), ChatMessageUser(content=pictured)], ["1", "one"], "1"),
            sample("broken", "What is 1 + 1?", "2", "2", breaks=True),
            sample("endless", "What is 4 + 4?", "8", "8", calls=[{"x": 4, "y": 4}] * 9),
        ],
        solver=[system_message("You must use the tool."), may_break(), use_tools(add()), generate()],
        scorer=[match(numeric=True), includes(), rubric()],
        model=model(),
        epochs=2,
        message_limit=9,
        fail_on_error=False,
    )


@task
def words():
    return Task(
        [
            sample("sound", "Name the capital of Peru.", "Lima", "ANSWER: lima", "The Lima."),
            sample("empty", "Name the capital of Mali.", "", "ANSWER: Bamako", ""),
            sample("echo", "Is Oslo or Bergen the capital?", "Oslo", "Oslo, or ANSWER: Bergen", "ANSWER: Oslo"),
            sample("two words", "Name the capital of India.", "New Delhi", "ANSWER: New Delhi", "new delhi"),
            sample("bern", "Name the Swiss capital.", "Bern", "Bern", "ANSWER: Bern"),
            sample("zurich", "Name the Swiss capital.", "Zurich", "Bern"),
        ],
        scorer=[includes(), match(), match("begin", ignore_case=False), exact(), answer("word"), pattern(r": (\w+)")],
        model=model(),
        epochs=2,
    )


@task
def quiz():
    colours = ["red", "green", "blue"]
    return Task(
        [
            sample("sound", "Grass is?", "B", "ANSWER: B", "**ANSWER: C**", choices=colours),
            sample("lower", "The sky is?", "c", "ANSWER: (C)", "blue", choices=colours),
            sample("beyond", "Snow is?", "D", "ANSWER: A", choices=colours),
            sample("several", "Purple takes?", ["A", "C"], "ANSWER: A,C", choices=colours),
            sample("twins", "Blood is?", "A", "ANSWER: A", "ANSWER: C", choices=["red", "blue", "red"]),
        ],
        solver=multiple_choice(),
        scorer=choice(),
        model=model(),
        epochs=2,
        fail_on_error=False,
    )
