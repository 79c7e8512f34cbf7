"""The report. Its JSON is a contract: keys are added, never changed."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from auditor.benchmark import Finding
from auditor.benchmark.values import listing
from auditor.errors import AuditError, suggestion
from auditor.files import parse_stored, read_json
from auditor.runs.summary import RunsReport, TaskRuns
from auditor.sources.documents import syntax_of

DECISIONS_VERSION = 1
"""Of the CSV that the review page exports and the gate reads."""

REVIEWER = "reviewer"

Scores = dict[str, float | None]
GapKind = Literal["database", "policy", "stale-rule", "undecided-rule", "split"]

_OUT_FILES = {"report.json", "report.html", "verdicts.json", "results.json", "play.html"}


class _WithSections(BaseModel):
    """A witness may add keys of its own, which are written and read back with the rest."""

    model_config = ConfigDict(extra="allow")


class TaskReport(_WithSections):
    id: str
    fingerprint: str
    splits: list[str] = []
    risk: float
    flagged: bool
    assessed: bool | None = None
    """False if nothing judged or ran its outcome, so that its low risk says nothing. None in an older report."""
    has_target: bool | None = None
    """Whether its end state is compared, which the fingerprint does not show. None in an older report."""
    scores: Scores
    not_assessed: dict[str, str]
    estimates: list[str] = []
    """The `scores` that rest on matched words."""
    by_judge: dict[str, Scores] = {}
    items: list[str] = []
    """The policy items that decide this task."""
    challenged: list[str] = []
    reasoning: dict[str, str] = {}
    """By model judge."""
    changes: list[str] | None = None
    """What the expected actions do to the database, if they were replayed."""
    expected_grade: str | None = None
    """What the grader gives the expected attempt, in words, if the task has a counterexample."""
    runs: TaskRuns | None = None
    findings: list[Finding]


class ItemReport(BaseModel):
    id: str
    section: str
    text: str
    tasks: int
    """The number of tasks that it bears on."""
    estimated_tasks: int = 0
    """How many of those only words link to it."""
    rules: list[str]


class PolicyReport(BaseModel):
    rule_pack: str | None
    coverage_k: int
    by_document: bool = False
    """Whether each item is a whole document, with its title as its `section`."""
    items: list[ItemReport]
    unexercised: list[str]
    """Items that bear on no task."""
    without_rule: list[str]
    """Items that no rule decides."""


class Summary(BaseModel):
    tasks: int
    flagged: int
    errors: int
    warnings: int
    notes: int
    do_nothing: float
    """The share of the tasks that an agent passes by doing nothing."""
    not_assessed: dict[str, int]


class Panel(BaseModel):
    judges: list[str]
    agreement: Scores
    """The share of tasks on which all scores are within two points, or all judges flag alike."""
    split: list[str]
    """The tasks on which they differ."""


class TaskFinding(BaseModel):
    task: str | None
    """None for a finding about the set."""
    finding: Finding


class Gap(BaseModel):
    """Something that the audit should have had, and lacked."""

    kind: GapKind
    message: str
    advice: str
    tasks: list[str] = []

    def __str__(self) -> str:
        return self.message + (
            f"; {'ids' if self.kind == 'split' else 'tasks'}: {listing(self.tasks, 10)}." if self.tasks else "."
        )


class Scope(BaseModel):
    """The numbers of tasks on which each kind of work was done."""

    tools_run: int
    policy_checked: int
    read_by_model: int
    unassessed: int
    done: str
    """The first three, as a sentence."""
    next_step: str | None


class Gate(BaseModel):
    passed: bool
    fail_on: str
    failing: list[TaskFinding]
    unmet: list[str]
    """The minimum metrics that were missed."""
    in_baseline: int
    dismissed: int
    lapsed: list[str]
    """Tasks that have changed since they were dismissed."""
    gaps: list[Gap] = []
    """Those that were not accepted. With any, the gate does not pass."""
    accepted: list[Gap] = []
    flagged: list[str] = []
    """The flagged tasks that no reviewer dismissed, whether or not they fail the gate."""
    confirmed: list[str] = []
    """The tasks that a reviewer confirmed as broken."""
    disputed: list[str] = []
    """Those of them that a reviewer also dismissed."""
    withdrawn: list[str] = []
    """The tasks that are not confirmed because their reviewer took a confirmation back."""


class ReplayHint(BaseModel):
    command: str
    python: str | None
    """None if no interpreter was found. The command then has `PYTHON` in its place."""


class PluginReport(BaseModel):
    kind: str
    name: str
    package: str
    version: str
    status: str
    """`ok`, `failed` or `off`."""
    failure: str | None = None


class Report(_WithSections):
    format_version: int = 1
    source: str
    judges: list[str]
    metrics: Scores
    by_judge: dict[str, Scores]
    assessed: dict[str, dict[str, int]]
    """By judge and metric, the number of tasks behind the figure."""
    estimates: dict[str, list[str]] = {}
    """By judge, the metrics that rest on matched words."""
    incomplete: list[str] = []
    """Work that was asked for and not finished."""
    check_levels: dict[str, str] = {}
    """The checks that the user switched `off`, or gave another severity."""
    gaps: list[Gap] = []
    scope: Scope | None = None
    prompt_versions: dict[str, str] = {}
    replay_hint: ReplayHint | None = None
    """How to run the benchmark's own code, if it has some and that was not done."""
    plugins: list[PluginReport] = []
    """Those that were installed."""
    gate: Gate | None = None
    panel: Panel | None = None
    runs: RunsReport | None = None
    summary: Summary
    policy: PolicyReport
    findings: list[Finding]
    tasks: list[TaskReport]

    def task(self, task_id: str | int) -> TaskReport:
        for task in self.tasks:
            if task.id == str(task_id):
                return task
        raise no_such_task(str(task_id), self.source, (task.id for task in self.tasks))

    def by_risk(self) -> list[TaskReport]:
        return sorted(self.tasks, key=lambda task: -task.risk)

    def all_findings(self) -> list[tuple[TaskReport | None, Finding]]:
        """Each with its task, the riskiest task's first; then those about the set, with None."""
        return [*((task, f) for task in self.by_risk() for f in task.findings), *((None, f) for f in self.findings)]

    def listed(self) -> list[tuple[TaskReport | None, Finding]]:
        """The findings that an export shows: those that fail the gate or, with no gate, all but notes."""
        pairs = self.all_findings()
        if self.gate is None:
            return [(task, finding) for task, finding in pairs if finding.severity != "note"]
        failing = {(entry.task, entry.finding) for entry in self.gate.failing}
        # A reviewer's confirmation is a finding of the gate's own.
        confirmed = {entry.task: entry.finding for entry in self.gate.failing if entry.finding.witness == REVIEWER}
        pairs += [(task, confirmed[task.id]) for task in self.tasks if task.id in confirmed]
        return [(task, finding) for task, finding in pairs if (task and task.id, finding) in failing]

    def open_gaps(self) -> list[Gap]:
        return self.gate.gaps if self.gate else self.gaps

    def to_json(self) -> str:
        return self.model_dump_json(indent=2) + "\n"

    @classmethod
    def load(cls, path: str | Path) -> "Report":
        _refuse_page_or_folder(Path(path))
        return parse_stored(cls, read_json(Path(path)), Path(path), "a report of `audit run`")


def _refuse_page_or_folder(path: Path) -> None:
    """Name the report for someone who gave the folder or the page that `--out` wrote with it."""
    if path.is_dir() or path.suffix.lower() == ".html":
        report = path / "report.json" if path.is_dir() else path.with_suffix(".json")
        if report.is_file():
            raise AuditError(f"{path} is not a saved report. Give {report}.")


def no_such_task(task_id: str, source: str, known: Iterable[str]) -> AuditError:
    return AuditError(f"{source} has no task '{task_id}'.{suggestion(task_id, known)}")


def saved_report(source: str) -> Report | None:
    """The report in a file that was given in place of a benchmark, if it holds one."""
    path = Path(source)
    # A benchmark's own folder can hold a report too.
    if path.name == "report.html" or (path.is_dir() and {file.name for file in path.glob("[!.]*")} <= _OUT_FILES):
        _refuse_page_or_folder(path)
    if path.suffix.lower() != ".json" or not path.is_file() or syntax_of(path) == "lines":
        return None
    data = read_json(path)
    return Report.load(path) if isinstance(data, dict) and {"format_version", "metrics"} <= data.keys() else None
