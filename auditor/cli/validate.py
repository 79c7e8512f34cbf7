from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from auditor.cli.auditing import PLAIN_CHECKS, CheckFlags
from auditor.cli.groups import with_flag_groups
from auditor.cli.models import NO_MODELS, ModelFlags, asking
from auditor.cli.options import Format, FormatOption, Seed, Split, print_document, print_json, tell, writable
from auditor.cli.studies import deliver
from auditor.errors import AuditError

if TYPE_CHECKING:
    from auditor.report.model import Report


@with_flag_groups
def validate(
    sources: Annotated[
        list[str],
        Argument(metavar="SOURCE...", help="A benchmark, a saved report or a regrade.json. Several are pooled."),
    ],
    labels: Annotated[list[Path] | None, Option(metavar="FILE", help="People's labels, one file per source.")] = None,
    fixed_in: Annotated[list[str] | None, Option(metavar="SOURCE", help="A later version, one per source.")] = None,
    report: Annotated[list[Path] | None, Option(metavar="FILE", help="Score this saved report.")] = None,
    sample: Annotated[int | None, Option(min=1, metavar="N", help="Write a blind sheet of N tasks to label.")] = None,
    seed: Seed = 0,
    split: Split = None,
    out: Annotated[Path | None, Option(metavar="PATH", help="A folder, or with --sample a .csv file.")] = None,
    format: FormatOption = Format.TEXT,
    how: CheckFlags = PLAIN_CHECKS,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Measure how far the audit agrees with people's labels, or with a later version's fixes."""
    from auditor.pipeline import select_cases
    from auditor.report.model import Report, saved_report
    from perturbations.agreement import agreement_study
    from perturbations.grades import grades_study, saved_grades
    from perturbations.labels import blind_sheet, labels_from_fixes, read_labels

    if sum(map(bool, (labels, fixed_in, sample))) != 1:
        raise AuditError("Give one of --labels FILE, --fixed-in SOURCE and --sample N.")
    if any(given and len(given) != len(sources) for given in (labels, fixed_in, report, [sample] if sample else [])):
        raise AuditError("Give --labels, --fixed-in and --report once for each source; --sample takes one source.")
    if sample:
        _, own, settings = how.settled(sources[0])
        _deliver_sheet(
            blind_sheet(select_cases(own.open(sources[0]), (), split or settings.split), sample, seed), out, format
        )
        return
    writable(out)
    if labels and any(regrades := [saved_grades(Path(file)) for file in report or sources]):
        if None in regrades or models.judge:
            raise AuditError("Reports of `audit regrade` are scored as they are, with no judge and no other source.")
        deliver(grades_study(list(zip(filter(None, regrades), labels, strict=True))), out, format)
    pairs, lapsed = [], 0
    with asking(models, format) as asked:
        for n, source in enumerate(sources):
            in_place = saved_report(source)
            saved = Report.load(report[n]) if report else in_place
            if saved and asked.judges:
                raise AuditError("A saved report is scored as it is. Leave out the judge, or give the benchmark.")
            if saved and how.ignore:
                raise AuditError("A saved report is scored as it is. Leave out --ignore, or give the benchmark.")
            if saved and labels:
                found, left_out = read_labels(labels[n], {task.id: task.fingerprint for task in saved.tasks})
                lapsed += left_out
                pairs.append((saved, found))
                continue
            # Pooled sources are different benchmarks, so each has its own settings.
            name, own, settings = how.settled(in_place.source if in_place else source)
            context = own.open(name)
            cases = select_cases(context, (), split or settings.split)
            if labels:
                found, left_out = read_labels(labels[n], {t.id: t.fingerprint for t in context.benchmark.tasks})
                lapsed += left_out
            else:
                found = labels_from_fixes(cases, own.load((fixed_in or [])[n]))
            if saved:
                _require_same_tasks(saved, {task.fingerprint for task in context.benchmark.tasks}, source)
            wanted = {label.task_id for label in found}
            chosen = [case for case in cases if case.task.id in wanted]
            if not chosen:
                raise AuditError(f"No labelled task is in the {split or settings.split} split.")
            pairs.append((saved or own.examiner()(chosen, asked.judges).report, found))
    deliver(agreement_study(pairs, lapsed), out, format, asked)


def _require_same_tasks(report: "Report", fingerprints: set[str], source: str) -> None:
    if changed := [task.id for task in report.tasks if task.fingerprint not in fingerprints]:
        raise AuditError(f"The report is not of {source} as it is now: task {changed[0]} differs.")


def _deliver_sheet(sheet: str, out: Path | None, format: Format) -> None:
    from auditor.files import write_file

    file = out if out is None or out.suffix == ".csv" else out / "sample.csv"
    if file and file.is_file():
        raise AuditError(f"{file} exists, and may hold labels. Choose another --out.")
    if file:
        write_file(file, "\ufeff" + sheet)  # the mark tells Excel that the text is UTF-8
        tell(f"Wrote {file}. Have people fill it in, then give it with --labels.")
    if format is Format.JSON:
        print_json({"file": file and str(file), "csv": sheet})
    elif not file:
        print_document(sheet)
