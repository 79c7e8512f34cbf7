"""The options that say how to audit, which `run`, `show` and `check` share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from auditor.cli.models import Models
from auditor.cli.options import CoverageK, MinSupport, Rules
from auditor.errors import AuditError
from auditor.runs.options import RunOptions

if TYPE_CHECKING:
    from auditor.benchmark import Benchmark
    from auditor.pipeline import Examination


@dataclass(frozen=True)
class AuditFlags:
    column: Annotated[
        list[str] | None, Option(metavar="FIELD=HEADING", help="For a plain table: where a field is. Repeatable.")
    ] = None
    policy: Annotated[Path | None, Option(metavar="FILE", help="The policy, if it is not beside the tasks.")] = None
    tools: Annotated[Path | None, Option(metavar="FILE", help="Tool schemas in the OpenAI or MCP form.")] = None
    rules: Rules = None
    coverage_k: CoverageK = None
    replay: Annotated[
        str | None, Option(metavar="PYTHON", help="Run the benchmark's own tools in this interpreter.")
    ] = None
    replay_timeout: Annotated[float, Option(min=0.1, metavar="SECONDS", help="For one replay of one task.")] = 20
    runs: Annotated[list[Path] | None, Option(metavar="PATH", help="Agent runs as a second witness. Repeatable.")] = (
        None
    )
    guidelines: Annotated[Path | None, Option(metavar="FILE", help="Sort failing tasks into hard and suspect.")] = None
    min_support: MinSupport = 1
    runs_compact: Annotated[list[Path] | None, Option(metavar="PATH", help="Runs with the compact guidelines.")] = None
    runs_full: Annotated[list[Path] | None, Option(metavar="PATH", help="Runs with all the guidelines.")] = None

    def load(self, source: str) -> "Benchmark":
        from auditor.sources import load

        if wrong := [pair for pair in self.column or () if "=" not in pair]:
            raise AuditError(f"--column takes FIELD=HEADING, such as scenario=Prompt; not '{wrong[0]}'.")
        columns = dict(pair.split("=", 1) for pair in self.column or ())
        return load(source, columns=columns, policy=self.policy, tools=self.tools)

    def reading_options(self) -> list[str]:
        """The words that another command needs in order to read the same benchmark."""
        given = [("--column", pair) for pair in self.column or ()]
        files = {"--policy": self.policy, "--tools": self.tools, "--rules": self.rules}
        given += [(option, str(file)) for option, file in files.items() if file]
        return [word for pair in given for word in pair]

    def examine(self, source: str, asked: Models, tasks: Sequence[str] = (), split: str | None = None) -> "Examination":
        from auditor.pipeline import examine, open_context, select_cases

        runs = RunOptions(
            runs=self.runs or (),
            guidelines=self.guidelines,
            min_support=self.min_support,
            compact=self.runs_compact or (),
            full=self.runs_full or (),
        )
        cases = select_cases(open_context(self.load(source), self.rules), tasks, split)
        asker = (asked.client, asked.names[0]) if asked.names else None
        return examine(
            cases,
            asked.judges,
            coverage_k=self.coverage_k or 3,
            runs=runs,
            asker=asker,
            replay=self.replay,
            replay_timeout=self.replay_timeout,
        )


PLAIN_AUDIT = AuditFlags()
