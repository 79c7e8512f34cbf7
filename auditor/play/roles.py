"""What each side is told and offered. The agent never gets the scenario, and the user never gets the outcome."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from auditor.benchmark import Benchmark, Task, Tool
from auditor.benchmark.environment import Toolbox
from auditor.llm.chat import Chat, Message, ToolSpec
from auditor.llm.request import block, prompt_file
from auditor.play.options import PlayOptions

AGENT, USER = "assistant", "user"
"""The two sides, by the names that τ's messages and calls give them."""


@dataclass(frozen=True)
class Role:
    model: str
    system: str
    tools: tuple[ToolSpec, ...]
    reachable: Mapping[str, Tool]
    """The tools that a call can reach, as their code describes them."""

    def asked(self, messages: Sequence[Message], trial: int) -> Chat:
        return Chat(self.model, self.system, messages, self.tools, sample=trial)


class Cast:
    """The two roles for any task of one benchmark."""

    def __init__(self, benchmark: Benchmark, toolbox: Toolbox, options: PlayOptions) -> None:
        self._policy, self._options = benchmark.policy, options
        if benchmark.code and not benchmark.code.path.is_dir():
            self._offered = _from_one_file(benchmark, toolbox)
            self._reachable = {side: {n: toolbox.tools[n] for n in tools} for side, tools in self._offered.items()}
        else:  # τ runs any tool of the caller's side, offered or not, and its grader expects the same results
            self._offered = self._reachable = {AGENT: dict(toolbox.tools), USER: dict(toolbox.user_tools)}

    def roles(self, task: Task) -> dict[str, Role]:
        options = self._options
        agent = [options.agent_prompt or prompt_file(__package__, "agent"), *self._rules(task)]
        scenario = (f"{part.replace('_', ' ').capitalize()}:\n{text}" for part, text in task.scenario.parts.items())
        user = [options.user_prompt or prompt_file(__package__, "user"), block("scenario", "\n\n".join(scenario))]
        return {
            AGENT: self._role(AGENT, options.agent, agent, None if task.tools is None else tuple(task.tools)),
            USER: self._role(USER, options.user, user, task.user_tools),
        }

    def _role(self, side: str, model: str, told: Iterable[str], allowed: tuple[str, ...] | None) -> Role:
        offered = (tool for tool in self._offered[side].values() if allowed is None or tool.name in allowed)
        specs = tuple(ToolSpec(tool.name, tool.description, tool.schema) for tool in offered if not tool.hidden)
        return Role(model, "\n\n".join(told), specs, self._reachable[side])

    def _rules(self, task: Task) -> Iterable[str]:
        yield block("policy", self._policy.text)
        if guidelines := self._options.guidelines.strip():
            yield "Follow these guidelines too. Where one conflicts with the policy, follow the policy."
            yield block("guidelines", guidelines)
        # Sorted, since the authors' order can be that of the solution.
        if documents := [self._policy.documents[d] for d in sorted(task.documents) if d in self._policy.documents]:
            yield "You cannot search the knowledge base. These are the documents from it that you may need."
            yield from (block("document", f"{document.section}\n\n{document.text}") for document in documents)


def _from_one_file(benchmark: Benchmark, toolbox: Toolbox) -> dict[str, dict[str, Tool]]:
    """A tools.py serves both sides and the grader, and only the tasks show what each function is for."""
    tasks = benchmark.tasks
    called = [call.wrapper or call for task in tasks for call in task.criteria.actions]
    users = {call.name for call in called if call.requestor == USER}
    users |= {name for task in tasks for name in task.user_tools or ()}
    listed = {name for name, tool in benchmark.tools.items() if not tool.from_code}
    # A tool that tools.json lists stays one, though a task's set-up uses it too.
    set_up = {call.name for task in tasks for call in task.initial.calls} - listed
    assertions = {call.name for task in tasks for call in task.criteria.assertions}
    withheld = (users | set_up | assertions) - {call.name for call in called if call.requestor == AGENT}

    def described(names: Iterable[str], known: Mapping[str, Tool]) -> dict[str, Tool]:
        found = {name: known.get(name, toolbox.tools[name]) for name in names if name in toolbox.tools}
        return {name: replace(t, schema=t.schema or toolbox.tools[name].schema) for name, t in found.items()}

    return {
        AGENT: described((name for name in benchmark.tools or toolbox.tools if name not in withheld), benchmark.tools),
        USER: described(sorted(users), {**benchmark.tools, **benchmark.user_tools}),
    }
