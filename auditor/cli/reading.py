"""The options that say how to read a benchmark, and the settings behind them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from typer import Option

from auditor.cli.options import tell
from auditor.errors import AuditError

if TYPE_CHECKING:
    from auditor.benchmark import Benchmark
    from auditor.release.settings import Settings


@dataclass(frozen=True)
class ReadingFlags:
    config: Annotated[Path | None, Option(metavar="FILE", help="Default: audit.toml here or beside SOURCE.")] = None
    column: Annotated[
        list[str] | None, Option(metavar="FIELD=HEADING", help="For a plain table: where a field is. Repeatable.")
    ] = None
    policy: Annotated[Path | None, Option(metavar="FILE", help="The policy, if it is not beside the tasks.")] = None
    tools: Annotated[Path | None, Option(metavar="FILE", help="Tool schemas in the OpenAI or MCP form.")] = None
    scorer: Annotated[str | None, Option(metavar="NAME", help="For a log with several scores: which counts.")] = None
    grading: Annotated[
        list[str] | None,
        Option(metavar="WAYS", help="For a plain table: state, calls, names, words or statements, parted by commas."),
    ] = None

    def settings(self, *sources: str | None, for_any_source: bool = False) -> "Settings":
        """One file's settings for all of `sources`. It says which file, since nobody typed its name."""
        from auditor.release.settings import Settings, find_settings, read_settings

        given = [source for source in sources if source]
        file = self.config or find_settings(given, for_any_source)
        if file is None:
            return Settings()
        settings = read_settings(file)
        if self.config or for_any_source or settings.is_for(given) or file.parent != Path():
            tell(f"Settings from {file}")
            return settings
        tell(f"Settings from {file}: only [checks] and coverage_k, since the rest is for {settings.source}")
        return Settings(checks=settings.checks, coverage_k=settings.coverage_k)

    def under(self, settings: "Settings") -> Self:
        """The flags, with the settings wherever no flag was given."""
        return replace(
            self,
            policy=self.policy or settings.policy,
            tools=self.tools or settings.tools,
            grading=self.grading or list(settings.grading) or None,
            column=[*(f"{field}={heading}" for field, heading in settings.columns.items()), *(self.column or ())],
        )

    def settled(self, source: str | None, for_any_source: bool = False) -> tuple[str, Self, "Settings"]:
        """The source and the flags with the settings filled in, and the settings for what else a command takes."""
        settings = self.settings(source, for_any_source=for_any_source)
        if (source := settings.source if source is None else source) is None:
            raise AuditError("Give a SOURCE, or set `source` in audit.toml.")
        return source, self.under(settings), settings

    def columns(self) -> dict[str, str]:
        if wrong := [pair for pair in self.column or () if "=" not in pair]:
            raise AuditError(f"--column takes FIELD=HEADING, such as scenario=Prompt; not '{wrong[0]}'.")
        return dict(pair.split("=", 1) for pair in self.column or ())

    def reading_options(self) -> list[str]:
        """The words that another command needs in order to read the same benchmark."""
        given = [("--column", pair) for pair in self.column or ()]
        given += [("--grading", ways) for ways in self.grading or ()]
        single = {"--config": self.config, "--policy": self.policy, "--tools": self.tools, "--scorer": self.scorer}
        given += [(option, str(value)) for option, value in single.items() if value]
        return [word for pair in given for word in pair]

    def load(self, source: str) -> "Benchmark":
        from auditor.sources import load

        benchmark = load(
            source,
            columns=self.columns(),
            policy=self.policy,
            tools=self.tools,
            scorer=self.scorer,
            grading=self.grading,
        )
        for remark in benchmark.remarks:
            tell(remark)
        return benchmark


PLAIN_READING = ReadingFlags()
