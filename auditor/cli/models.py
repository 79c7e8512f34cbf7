"""The options that every command which asks a model shares."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from auditor.cli.groups import NO_FLAG
from auditor.cli.options import Format, print_json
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
        list[str] | None, Option(metavar="PROVIDER/MODEL", help="openai/..., anthropic/... or offline/.... Repeatable.")
    ] = None
    base_url: Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server or a gateway.")] = None
    concurrency: Annotated[int, Option(min=1, metavar="N", help="Calls at a time.")] = ModelOptions.concurrency
    max_cost: Annotated[float | None, Option(min=0, metavar="USD", help="Stop before spending more.")] = None
    dry_run: Annotated[bool, Option("--dry-run", help="Print the calls, tokens and price, and ask nothing.")] = False
    batch: Annotated[bool, Option("--batch", help="Use the vendor's batch service; run again to collect.")] = False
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

    def save_verdicts(self, folder: Path) -> None:
        from auditor.files import write_file
        from auditor.judges.recorded import verdicts_json

        if any(judge.recording.verdicts or judge.recording.reviews for judge in self.judges):
            write_file(folder / "verdicts.json", verdicts_json(self.judges))


@contextmanager
def asking(flags: ModelFlags, format: str) -> Iterator[Models]:
    """The client and judges for one command. On a dry run the command ends with this block."""
    from auditor.judges.recorded import Recorder
    from auditor.llm.client import Client
    from auditor.pipeline import model_judges

    given = {option.name: getattr(flags, option.name) for option in fields(ModelOptions)}
    given["answers"] = flags.answers or ()
    with Client(ModelOptions(**given)) as client:
        if flags.players:
            client.models(flags.players)
        has_judge = any(name != "local" for name in flags.judge or ()) or flags.export_requests or flags.answers
        names = client.models(flags.judge or ()) if has_judge or not flags.players else []
        judges = model_judges(names, client, flags.rubric.value, flags.rebuttal, flags.verdicts or ())
        yield Models(client, names, [Recorder(judge) for judge in judges])
    if flags.dry_run:
        estimate = client.estimate()
        if format == Format.JSON:
            print_json(vars(estimate))
        else:
            print(f"Would make about {estimate}.")
            print("Tokens are estimated. Cached answers are not counted, nor later rounds that depend on these.")
            if flags.players:
                print("Each conversation is counted to its end, at a typical length.")
        raise typer.Exit
