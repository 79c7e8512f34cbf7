"""A conversation with a scripted user: its turns are sent word for word, and only the agent is a model."""

from collections.abc import Iterable
from contextlib import nullcontext

from auditor.benchmark import Benchmark
from auditor.benchmark.environment import Toolbox
from auditor.benchmark.script import Cue, Script
from auditor.llm.chat import Conversation, Message, ToolSpec
from auditor.llm.request import Failure, block
from auditor.play.conversation import make_calls
from auditor.play.model import Played, no_answer
from auditor.play.options import PlayOptions
from auditor.play.roles import AGENT, Role
from auditor.play.transcript import Transcript
from auditor.runs.conversation import IS_ANSWER, TURN
from auditor.sources.formats import script_of


def needs_user(benchmark: Benchmark) -> bool:
    """Whether a model must play the user."""
    return any(script is None for script in _scripts(benchmark))


def needs_tools(benchmark: Benchmark) -> bool:
    """Whether playing runs the benchmark's own code."""
    return any(script is None or script.runs_calls for script in _scripts(benchmark))


def _scripts(benchmark: Benchmark) -> Iterable[Script | None]:
    return (script_of(task, benchmark) for task in benchmark.tasks if not task.malformed)


def agent_roles(script: Script, benchmark: Benchmark, options: PlayOptions) -> list[Role]:
    """One for each turn. The agent is told nothing that the task or the command did not give."""
    told = [options.agent_prompt, *(text for role, text in script.cues[0].messages if role == "system")]
    if benchmark.policy.text.strip():
        told.append(block("policy", benchmark.policy.text))
    if guidelines := options.guidelines.strip():
        told += ["Follow these guidelines.", block("guidelines", guidelines)]
    system = "\n\n".join(filter(None, told))
    # A function that is only held back exists already, and the grader would make the call.
    reachable = {name: tool for cue in script.cues for name, tool in cue.tools.items()}
    return [Role(options.agent, system, _specs(cue), reachable) for cue in script.cues]


def _specs(cue: Cue) -> tuple[ToolSpec, ...]:
    return tuple(ToolSpec(tool.name, tool.description, tool.schema) for tool in cue.tools.values() if not tool.hidden)


def begin_turn(transcript: Transcript, cue: Cue, number: int) -> None:
    for role, text in cue.messages:
        transcript.add_record({"role": role, "content": text, "cost": 0.0, TURN: number})


def scripted_conversation(
    trial: Played, transcript: Transcript, script: Script, roles: list[Role], toolbox: Toolbox | None, max_steps: int
) -> Conversation[str]:
    """Returns τ's name for the way in which it ended. A turn ends with the agent's first reply that has no call."""
    with toolbox.open(trial.task) if toolbox and script.runs_calls else nullcontext() as environment:
        if environment:
            environment.state()  # a task that cannot start is found before any model is paid
        steps = 0
        for number, (cue, role) in enumerate(zip(script.cues, roles, strict=True), 1):
            begin_turn(transcript, cue, number)
            rounds = 0
            while rounds != script.most_rounds:
                if steps >= max_steps:
                    return "max_steps"
                reply: Message | Failure = yield role.asked(transcript.views[AGENT], trial.number)
                if isinstance(reply, Failure):
                    raise no_answer("agent", reply)
                transcript.add_reply(reply, **{TURN: number}, **({} if environment else {IS_ANSWER: True}))
                steps += 1
                if not (environment and reply.calls):
                    break
                make_calls(transcript, role, environment)
                rounds, steps = rounds + 1, steps + 1
            else:  # in the last turn no message of the user is lost, so what was done is graded
                return "agent_stop" if number == len(script.cues) else "max_steps"
    return "user_stop"
