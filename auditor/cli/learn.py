from pathlib import Path
from typing import Annotated

import typer

from auditor.cli.groups import with_flag_groups
from auditor.cli.models import INCOMPLETE, NO_MODELS, ModelFlags, asking
from auditor.cli.options import Format, FormatOption, MinSupport, Out, Source, print_json, tell
from auditor.cli.reading import PLAIN_READING, ReadingFlags
from auditor.cli.studies import deliver


@with_flag_groups
def learn(
    source: Source,
    runs: Annotated[list[Path], typer.Option(metavar="PATH", help="Agent runs to learn from. Repeatable.")],
    split: Annotated[str | None, typer.Option(metavar="NAME", help="Default: train. Use 'all' for every task.")] = None,
    min_support: MinSupport = 1,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    how: ReadingFlags = PLAIN_READING,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Learn guidelines from agent runs, and find the tasks that teach a violation of the policy."""
    from auditor.files import write_file
    from auditor.guidelines.learn import learn_guidelines
    from auditor.guidelines.model import Guidelines
    from auditor.pipeline import open_context, select_cases
    from auditor.report.guidelines_study import guidelines_markdown, guidelines_study, policy_with
    from auditor.runs.read import read_runs

    source, how, settings = how.settled(source)
    earlier = Guidelines.load(out / "guidelines.json") if out and (out / "guidelines.json").exists() else None
    with asking(models, format) as asked:
        model, context = asked.only("learn from the runs"), open_context(how.load(source), settings.rules)
        benchmark = context.benchmark
        if split is None and not any("train" in task.splits for task in benchmark.tasks):
            tell(f"{source} has no train split, so every task is studied and none is held out.")
            split = "all"
        cases = select_cases(context, (), None if split == "all" else split or "train")
        result = learn_guidelines(cases, read_runs(runs, benchmark), asked.client, model)
    if result.guidelines is None:
        if format is Format.JSON:
            print_json({"guidelines": None, "incomplete": result.incomplete})
        tell(f"No guidelines yet: {'; '.join(result.incomplete)}")
        raise typer.Exit(INCOMPLETE)
    learned = result.guidelines.keeping_decisions(earlier) if earlier else result.guidelines
    if earlier and earlier.source != learned.source:
        tell(f"The folder held guidelines from {earlier.source}. Its approvals and rejections are kept.")
    if out:
        chosen = learned.selected(min_support)
        write_file(out / "guidelines.md", guidelines_markdown(chosen))
        write_file(out / "policy-with-guidelines.md", policy_with(benchmark.policy, chosen))
    deliver(guidelines_study(learned, benchmark.policy, min_support, result.incomplete), out, format)
