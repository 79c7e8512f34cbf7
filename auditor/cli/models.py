"""The options that every command which asks a model shares."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from auditor.cli.groups import NO_FLAG
from auditor.cli.options import Format, print_json
from auditor.cli.servers import headers_in, prices_in, servers_in
from auditor.errors import AuditError
from auditor.llm.options import ModelOptions, Server

if TYPE_CHECKING:
    from auditor.judges.recorded import Recorder
    from auditor.llm.client import Client
    from auditor.release.settings import Settings

INCOMPLETE = 3


class Rubric(StrEnum):
    EVIDENCE = "evidence"
    PAPER = "paper"


@dataclass(frozen=True)
class ModelFlags:
    judge: Annotated[
        list[str] | None,
        Option(metavar="PROVIDER/MODEL", help="openai/..., anthropic/..., offline/... or a plug-in. Repeatable."),
    ] = None
    base_url: Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server or a gateway.")] = None
    server: Annotated[list[str] | None, Option(metavar="MODEL=URL", help="One model's server. Repeatable.")] = None
    key_env: Annotated[list[str] | None, Option(metavar="MODEL=VARIABLE", help="Holds that server's key.")] = None
    header: Annotated[list[str] | None, Option(metavar="'NAME: VALUE'", help="Sent with calls. Repeatable.")] = field(
        default=None, repr=False
    )
    price: Annotated[list[str] | None, Option(metavar="MODEL=IN,OUT", help="Dollars for a million tokens.")] = None
    temperature: Annotated[float | None, Option(min=0, metavar="T", help="Default: the model's own.")] = None
    reasoning_effort: Annotated[str | None, Option(metavar="LEVEL", help="Such as low or high.")] = None
    model_seed: Annotated[int | None, Option(metavar="N", help="For a server that samples repeatably.")] = None
    concurrency: Annotated[int, Option(min=1, metavar="N", help="Calls at a time.")] = ModelOptions.concurrency
    max_cost: Annotated[float | None, Option(min=0, metavar="USD", help="Stop before spending more.")] = None
    dry_run: Annotated[bool, Option("--dry-run", help="Print the calls, tokens and price, and ask nothing.")] = False
    batch: Annotated[bool, Option("--batch", help="Use the vendor's batch service; run again to collect.")] = False
    forget_batches: Annotated[bool, Option("--forget-batches", help="Give up those that the server lost.")] = False
    export_requests: Annotated[Path | None, Option(metavar="FILE", help="Write the unanswered requests.")] = None
    answers: Annotated[list[Path] | None, Option(metavar="FILE", help="Read their results. Repeatable.")] = None
    verdicts: Annotated[list[Path] | None, Option(metavar="FILE", help="Reuse a saved verdicts.json.")] = None
    rubric: Annotated[Rubric, Option(help="With paper, the judge does not see the database.")] = Rubric.EVIDENCE
    rebuttal: Annotated[bool, Option(help="Have the model argue against each of its findings.")] = True
    max_output_tokens: Annotated[int, Option(min=1, metavar="N", help="Per call.")] = ModelOptions.max_output_tokens
    timeout: Annotated[float, Option(min=0.001, metavar="SECONDS", help="Per call.")] = ModelOptions.timeout
    retries: Annotated[int, Option(min=0, metavar="N", help="After a failed call.")] = ModelOptions.retries
    players: Sequence[str] = field(default=(), metadata=NO_FLAG)
    """The models that play tasks. With them, a command needs no judge."""
    servers: Mapping[str, Server] = field(default_factory=dict, metadata=NO_FLAG)

    def options(self) -> ModelOptions:
        headers = headers_in(self.header)
        parsed: dict[str, Any] = {
            "servers": servers_in(self.server, self.key_env, headers, self.servers),
            "headers": headers.get("", {}),
            "prices": prices_in(self.price),
            "seed": self.model_seed,
            "answers": self.answers or (),
        }
        plain = {
            option.name: getattr(self, option.name) for option in fields(ModelOptions) if option.name not in parsed
        }
        return ModelOptions(**plain, **parsed)

    def under(self, settings: "Settings") -> "ModelFlags":
        """Saved verdicts are all that the settings may say about models."""
        return replace(self, verdicts=self.verdicts or settings.verdicts)


NO_MODELS = ModelFlags()


@dataclass
class Models:
    client: "Client"
    names: list[str]
    judges: list["Recorder"] = field(default_factory=list)

    def only(self, purpose: str) -> str:
        if len(self.names) != 1:
            raise AuditError(f"Name one model to {purpose}: --judge PROVIDER/MODEL, or use --export-requests FILE.")
        return self.names[0]

    def verdicts_in(self, folder: Path | None) -> Path | None:
        """Where `save_verdicts` writes, if there is anything to save."""
        has_verdicts = any(judge.recording.verdicts or judge.recording.reviews for judge in self.judges)
        return folder / "verdicts.json" if folder and has_verdicts else None

    def save_verdicts(self, folder: Path) -> None:
        from auditor.files import write_file
        from auditor.judges.recorded import verdicts_json

        if file := self.verdicts_in(folder):
            write_file(file, verdicts_json(self.judges))


def _refuse_unused(options: ModelOptions, models: set[str]) -> None:
    """After a slip in a name, the benchmark would go to the vendor and not to the user's own server."""
    known = models | {model.partition("#")[0] for model in models}
    for flag, unused in (("--server", options.servers.keys() - models), ("--price", options.prices.keys() - known)):
        if unused:
            raise AuditError(f"{flag} names {min(unused)}, which this command does not ask. Spell it as in --judge.")
    if options.headers and models and models <= options.servers.keys():
        raise AuditError(f"A model's own server gets only its own headers: --header '{min(models)}=NAME: VALUE'.")


@contextmanager
def asking(flags: ModelFlags, format: str, models_only: bool = False) -> Iterator[Models]:
    """The client and judges for one command. On a dry run the command ends with this block.

    `models_only` is for a command that scores no task, and so has no use for a plug-in's judge.
    """
    from auditor.judges.plugged import chosen_judges
    from auditor.judges.recorded import Recorder
    from auditor.llm.client import Client
    from auditor.pipeline import model_judges

    plugged, named = chosen_judges(flags.judge or ())
    if models_only and (unusable := [name for name in flags.judge or () if name not in named]):
        raise AuditError(f"The judge '{unusable[0]}' scores tasks. This command needs a model: --judge PROVIDER/MODEL.")
    with Client(flags.options()) as client:
        if flags.players:
            client.models(flags.players)
        has_judge = any(name != "local" for name in named) or flags.export_requests or flags.answers
        names = client.models(named) if has_judge or not flags.players else []
        _refuse_unused(client.options, {*names, *flags.players})
        judges = model_judges(names, client, flags.rubric.value, flags.rebuttal, flags.verdicts or ())
        yield Models(client, names, [Recorder(judge) for judge in (*judges, *plugged)])
    if flags.dry_run:
        estimate = client.estimate()
        if format == Format.JSON:
            print_json(vars(estimate))
        else:
            print(f"Would make about {estimate}.")
            if flags.players:
                print("Tokens are estimated. Each conversation is counted to its end, at a typical length.")
                print("Cached answers are not counted, nor a judge's later rounds.")
            else:
                print("Tokens are estimated. Cached answers are not counted, nor later rounds that depend on these.")
        raise typer.Exit
