"""The options that say how to audit. The studies take those of the checks; `run` and its kin take all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from typer import Option

from auditor.cli.groups import NO_FLAG
from auditor.cli.models import Models
from auditor.cli.options import CoverageK, MinSupport, Read, ReplayTimeout, Rules
from auditor.cli.playing import interpreter
from auditor.cli.reading import ReadingFlags
from auditor.play.options import PlayOptions
from auditor.replay.options import REPLAY_SECONDS
from auditor.runs.options import READ, RunOptions

if TYPE_CHECKING:
    from auditor.checks.case import Context
    from auditor.pipeline import Examination
    from auditor.release.settings import Settings


@dataclass(frozen=True)
class CheckFlags(ReadingFlags):
    rules: Rules = None
    coverage_k: CoverageK = None
    ignore: Annotated[list[str] | None, Option(metavar="CHECK", help="Switch a check off. Repeatable.")] = None
    checks: Mapping[str, str] = field(default_factory=dict, metadata=NO_FLAG)

    def under(self, settings: "Settings") -> Self:
        return replace(
            super().under(settings),
            rules=self.rules or settings.rules,
            coverage_k=self.coverage_k or settings.coverage_k,
            checks=settings.checks,
        )

    def reading_options(self) -> list[str]:
        return [*super().reading_options(), *(("--rules", str(self.rules)) if self.rules else ())]

    def open(self, source: str) -> "Context":
        from auditor.pipeline import open_context

        return open_context(self.load(source), self.rules)

    def examiner(self) -> "partial[Examination]":
        """`examine`, with what the user chose for the checks."""
        from auditor.pipeline import examine
        from auditor.witnesses.registry import chosen_levels

        return partial(examine, coverage_k=self.coverage_k or 3, levels=chosen_levels(self.checks, self.ignore or ()))


@dataclass(frozen=True)
class AuditFlags(CheckFlags):
    replay: Annotated[
        str | None, Option(metavar="PYTHON", help="Run the benchmark's own tools in this interpreter.")
    ] = None
    replay_timeout: ReplayTimeout = REPLAY_SECONDS
    runs: Annotated[list[Path] | None, Option(metavar="PATH", help="Agent runs as a second witness. Repeatable.")] = (
        None
    )
    guidelines: Annotated[Path | None, Option(metavar="FILE", help="Sort failing tasks into hard and suspect.")] = None
    read: Read = READ
    min_support: MinSupport = 1
    runs_compact: Annotated[list[Path] | None, Option(metavar="PATH", help="Runs with the compact guidelines.")] = None
    runs_full: Annotated[list[Path] | None, Option(metavar="PATH", help="Runs with all the guidelines.")] = None

    def under(self, settings: "Settings") -> Self:
        return replace(super().under(settings), runs=self.runs or settings.runs)

    def repeating_options(self) -> list[str]:
        """The words with which a suggested command keeps this audit's checks, replay and runs."""
        words = self.reading_options()
        for flag, values in (("--ignore", self.ignore), ("--runs", self.runs)):
            words += [word for value in values or () for word in (flag, str(value))]
        return [*words, "--replay", self.replay] if self.replay else words

    def examine(
        self,
        source: "str | Context",
        asked: Models,
        tasks: Sequence[str] = (),
        split: str | None = None,
        play: PlayOptions | None = None,
        *,
        for_page: bool = False,
    ) -> "Examination":
        from auditor.pipeline import select_cases
        from auditor.report.scope import with_scope

        examine = self.examiner()
        runs = RunOptions(
            runs=self.runs or (),
            guidelines=self.guidelines,
            min_support=self.min_support,
            compact=self.runs_compact or (),
            full=self.runs_full or (),
            read=self.read,
            for_page=for_page,
        )
        cases = select_cases(self.open(source) if isinstance(source, str) else source, tasks, split)
        asker = (asked.client, asked.names[0]) if asked.names else None
        result = examine(
            cases,
            asked.judges,
            runs=runs,
            asker=asker,
            replay=interpreter(self.replay, cases[0].context.benchmark) if play else self.replay,
            play=(asked.client, play) if play else None,
            replay_timeout=self.replay_timeout,
            whole_set=not tasks,
        )
        return replace(result, report=with_scope(result.report, cases[0].context.benchmark, self.repeating_options()))


PLAIN_CHECKS = CheckFlags()
PLAIN_AUDIT = AuditFlags()
