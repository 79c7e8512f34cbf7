from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from auditor.cli.groups import with_flag_groups
from auditor.cli.models import INCOMPLETE, NO_MODELS, ModelFlags, asking
from auditor.cli.options import Format, FormatOption, MinSupport, Out, ReplayTimeout, Source, finite, print_json, tell
from auditor.cli.playing import NO_PLAY, PlayFlags, tools_to_play
from auditor.cli.reading import PLAIN_READING, ReadingFlags
from auditor.cli.studies import deliver
from auditor.errors import AuditError
from auditor.replay.options import REPLAY_SECONDS

if TYPE_CHECKING:
    from auditor.checks.case import Case, Context
    from auditor.guidelines.loop import Outcome


@dataclass(frozen=True)
class LoopFlags:
    play: Annotated[bool, Option("--play", help="Play the tasks, and measure the gain on held-out ones.")] = False
    replay: Annotated[str | None, Option(metavar="PYTHON", help="Runs the benchmark's own tools.")] = None
    replay_timeout: ReplayTimeout = REPLAY_SECONDS
    test_split: Annotated[str | None, Option(metavar="NAME", help="The held-out tasks. Default: test.")] = None
    hold_out: Annotated[
        float | None, Option(min=0.01, max=0.99, callback=finite, metavar="SHARE", help="Or set a share aside.")
    ] = None


NO_LOOP = LoopFlags()


@with_flag_groups
def learn(
    source: Source,
    runs: Annotated[list[Path] | None, Option(metavar="PATH", help="Agent runs to learn from. Repeatable.")] = None,
    split: Annotated[str | None, Option(metavar="NAME", help="Default: train. Use 'all' for every task.")] = None,
    min_support: MinSupport = 1,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    loop: LoopFlags = NO_LOOP,
    players: PlayFlags = NO_PLAY,
    how: ReadingFlags = PLAIN_READING,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Learn guidelines from agent runs, and find the tasks that teach a violation of the policy."""
    from auditor.files import write_file
    from auditor.guidelines.learn import learn_guidelines
    from auditor.guidelines.loop import Loop, Outcome
    from auditor.guidelines.model import Guidelines
    from auditor.pipeline import open_context
    from auditor.report.gain_study import with_gain
    from auditor.report.guidelines_study import guidelines_markdown, guidelines_study, policy_with
    from auditor.runs.read import read_runs

    if not loop.play and (not runs or loop != NO_LOOP or players != NO_PLAY):
        raise AuditError("Give --runs PATH, or --play. The options for playing and holding out tasks need --play.")
    source, how, settings = how.settled(source)
    earlier = Guidelines.load(out / "guidelines.json") if out and (out / "guidelines.json").is_file() else None
    context = open_context(how.load(source), settings.rules)
    benchmark = context.benchmark
    players = players.on(benchmark) if loop.play else players
    with asking(players.among(models) if loop.play else models, format, models_only=True) as asked:
        if asked.names or not loop.play:
            model = asked.only("learn from the runs")
        given = read_runs(runs, benchmark) if runs else []
        if loop.play:
            train, held_out = _divided(context, split, loop)
            with tools_to_play(loop.replay, benchmark, loop.replay_timeout) as toolbox:
                outcome = Loop(train, held_out, toolbox, asked.client, players.options(asked)).run(given, earlier)
        else:
            result = learn_guidelines(_studied(context, split), given, asked.client, model)
            kept = result.guidelines.keeping_decisions(earlier) if earlier and result.guidelines else result.guidelines
            outcome = Outcome(guidelines=kept, unlearned=result.incomplete)
    if out:
        _keep_trials(outcome, out)
    if (learned := outcome.guidelines) is None:
        if format is Format.JSON:
            print_json({"guidelines": None, "incomplete": outcome.incomplete})
        tell(f"No guidelines yet: {'; '.join(outcome.incomplete)}")
        raise typer.Exit(INCOMPLETE)
    if earlier and earlier.source != learned.source:
        tell(f"The folder held guidelines from {earlier.source}. Its approvals and rejections are kept.")
    if out:
        chosen = learned.selected(min_support)
        write_file(out / "guidelines.md", guidelines_markdown(chosen))
        write_file(out / "policy-with-guidelines.md", policy_with(benchmark.policy, chosen))
    study = guidelines_study(learned, benchmark.policy, min_support, outcome.incomplete)
    if outcome.gain:
        study = with_gain(study, outcome.gain, outcome.sets, outcome.played["none"].caveats)
    deliver(study, out, format)


def _split(context: "Context", name: str | None, default: str) -> "list[Case] | None":
    """None if no split is named, and the benchmark lacks the default one."""
    from auditor.pipeline import select_cases

    if name is None and not any(default in task.splits for task in context.benchmark.tasks):
        return None
    return select_cases(context, (), None if name == "all" else name or default)


def _studied(context: "Context", split: str | None) -> "list[Case]":
    if (cases := _split(context, split, "train")) is None:
        tell(f"{context.benchmark.name} has no train split, so every task is studied and none is held out.")
    return cases or list(context.cases)


def _divided(context: "Context", split: str | None, loop: LoopFlags) -> "tuple[list[Case], list[Case]]":
    from auditor.guidelines.held_out import divide

    if loop.test_split and loop.hold_out:
        raise AuditError("Choose one of --test-split and --hold-out.")
    train, test = _split(context, split, "train"), _split(context, loop.test_split, "test")
    train, held_out = divide(context.cases, train, test, loop.hold_out)
    tell(f"Tasks: {len(train):,} for training, {len(held_out):,} held out.")
    return train, held_out


def _keep_trials(outcome: "Outcome", out: Path) -> None:
    for name, results in outcome.played.items():
        if results.has_ended_trials:
            results.write(out / name)
