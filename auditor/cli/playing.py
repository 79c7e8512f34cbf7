"""The options that every command which plays tasks shares."""

import shlex
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from auditor.cli.groups import NO_FLAG
from auditor.cli.models import ModelFlags, Models
from auditor.cli.options import tell
from auditor.cli.servers import without_headers
from auditor.errors import AuditError
from auditor.llm.options import Server
from auditor.play.options import PlayOptions

if TYPE_CHECKING:
    from auditor.benchmark import Benchmark
    from auditor.benchmark.environment import Toolbox

RepeatFailures = Annotated[
    bool, Option("--repeat-failures", help="Play each task once, and its other trials only if that fails.")
]


@dataclass(frozen=True)
class PlayFlags:
    agent: Annotated[str | None, Option(metavar="PROVIDER/MODEL", help="The model that plays the agent.")] = None
    user: Annotated[str | None, Option(metavar="PROVIDER/MODEL", help="The model that plays the user.")] = None
    trials: Annotated[int, Option(min=1, metavar="K", help="Conversations on each task.")] = PlayOptions.trials
    agent_url: Annotated[str | None, Option(metavar="URL", help="The agent's own server.")] = None
    user_url: Annotated[str | None, Option(metavar="URL", help="The user's own server.")] = None
    agent_key_env: Annotated[str | None, Option(metavar="VARIABLE", help="Holds the key for --agent-url.")] = None
    user_key_env: Annotated[str | None, Option(metavar="VARIABLE", help="Holds the key for --user-url.")] = None
    agent_prompt: Annotated[Path | None, Option(metavar="FILE", help="Your own words before the policy.")] = None
    user_prompt: Annotated[Path | None, Option(metavar="FILE", help="Your own words before the scenario.")] = None
    max_steps: Annotated[int, Option(min=1, metavar="N", help="In one conversation.")] = PlayOptions.max_steps
    max_errors: Annotated[int, Option(min=1, metavar="N", help="Failed tool calls in one.")] = PlayOptions.max_errors
    is_scripted: bool = field(default=False, metadata=NO_FLAG)

    def on(self, benchmark: "Benchmark") -> "PlayFlags":
        """Without the user's options, if the benchmark scripts the user."""
        from auditor.play.scripted import needs_user

        if needs_user(benchmark):
            return self
        if self.user or self.user_url or self.user_key_env or self.user_prompt:
            tell(f"{benchmark.name} scripts its user, so --user and the other options for the user are not used.")
        return replace(self, user=None, user_url=None, user_key_env=None, user_prompt=None, is_scripted=True)

    def among(self, models: ModelFlags) -> ModelFlags:
        """The model options with the players and their servers, for `asking`."""
        is_offline = models.export_requests or models.answers
        if self.is_scripted and not (self.agent or is_offline):
            raise AuditError("Name the agent: --agent PROVIDER/MODEL, or use --export-requests FILE.")
        if not (self.is_scripted or (self.agent and self.user) or is_offline):
            raise AuditError(
                "Name both players: --agent PROVIDER/MODEL --user PROVIDER/MODEL, or use --export-requests FILE."
            )
        if (self.agent_key_env and not self.agent_url) or (self.user_key_env and not self.user_url):
            raise AuditError("--agent-key-env needs --agent-url, and --user-key-env needs --user-url.")
        agent, user = self._players()
        given = (agent, self.agent_url, self.agent_key_env), (user, self.user_url, self.user_key_env)
        servers = {model: Server(url, key) for model, url, key in given if url}
        return replace(models, players=(agent,) if self.is_scripted else (agent, user), servers=servers)

    def _players(self) -> tuple[str, str]:
        """One name on two servers is two models, so a label tells them apart."""
        agent, user = self.agent or PlayOptions.agent, self.user or PlayOptions.user
        is_elsewhere = (self.agent_url, self.agent_key_env) != (self.user_url, self.user_key_env)
        return agent, f"{user}#user" if agent == user and is_elsewhere else user

    def options(self, asked: Models, guidelines: str = "", repeat_failures: bool = False) -> PlayOptions:
        """The first `--judge` grades the statements."""
        if repeat_failures and self.trials == 1:
            raise AuditError("--repeat-failures needs --trials K: the trials that a failing task gets in all.")
        agent, user = self._players()
        return PlayOptions(
            agent=agent,
            user=user,
            judge=next(iter(asked.names), None),
            trials=self.trials,
            repeat_failures=repeat_failures,
            guidelines=guidelines,
            max_steps=self.max_steps,
            max_errors=self.max_errors,
            agent_prompt=_prompt(self.agent_prompt),
            user_prompt=_prompt(self.user_prompt),
        )


NO_PLAY = PlayFlags()


def _prompt(file: Path | None) -> str | None:
    from auditor.files import read_text

    text = read_text(file).strip() if file else None
    if text == "":
        raise AuditError(f"{file}: the prompt is empty.")
    return text


def tools_to_play(
    replay: str | None, benchmark: "Benchmark", seconds: float
) -> "AbstractContextManager[Toolbox | None]":
    from auditor.play.scripted import needs_tools
    from auditor.replay.session import Session

    python = interpreter(replay, benchmark)
    return Session(python, benchmark, seconds) if python and needs_tools(benchmark) else nullcontext()


def interpreter(replay: str | None, benchmark: "Benchmark") -> str | None:
    """What `--replay` gave. Nobody's code is run unasked, so where it is needed the error has the command to type."""
    from auditor.play.scripted import needs_tools

    if not needs_tools(benchmark):
        return replay
    from auditor.sources.formats import package_of, require_runnable

    require_runnable(benchmark)
    if replay:
        return replay
    python = benchmark.code.python if benchmark.code else None
    command = shlex.join(["audit", *without_headers(sys.argv[1:]), "--replay", python or "PYTHON"])
    which = (
        "" if python else "\nPYTHON is the interpreter in which the benchmark is installed, such as .venv/bin/python."
    )
    if package := package_of(benchmark):
        which = f"\n{package.advice}"
    raise AuditError(f"Playing runs the benchmark's own tools, so it needs --replay. Type:\n  {command}{which}")
