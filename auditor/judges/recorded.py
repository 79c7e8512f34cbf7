"""Verdicts kept in a file, so that figures can be recomputed with no model, whatever the prompts have become."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import BaseModel

from auditor.benchmark import Finding
from auditor.benchmark.values import Steps, dig, digest, merged
from auditor.checks.case import Case, Context
from auditor.evidence.digest import shown_records
from auditor.files import parse_stored, read_json
from auditor.judges.policy_parts import own_tools
from auditor.judges.verdict import MODEL_METRICS, Judge, Review, Verdict, review_by, second_sample


class Read(BaseModel):
    """The records that a verdict rests on."""

    places: str
    """A JSON list of their paths, as one string to keep the file short."""
    digest: str

    @classmethod
    def of(cls, case: Case) -> "Read":
        places: list[Steps] = []
        for row, _ in shown_records(case.evidence)[0]:
            # Settings share their place with whole tables, which the judge did not read.
            is_settings = not row.id and dig(case.evidence.index.database, row.path) is not row.data
            places += [(*row.path, name) for name in row.data] if is_settings else [row.path]
        return cls(places=json.dumps(places, separators=(",", ":")), digest=_content(case, places))

    def is_current(self, case: Case) -> bool:
        try:
            return _content(case, json.loads(self.places)) == self.digest
        except (ValueError, TypeError):
            return False


def _content(case: Case, places: Sequence[Steps]) -> str:
    database = merged(case.context.benchmark.database, case.task.initial.data)
    return digest([dig(database, place) for place in places])


class Recording(BaseModel):
    judge: str
    prompt_version: str
    verdicts: dict[str, Verdict] = {}
    """By `case_key`."""
    read: dict[str, Read] = {}
    """By the same key. A verdict with no entry here holds whatever the records have become."""
    repeats: dict[str, Verdict] = {}
    """By the same key, what the judge said when it was asked a second time."""
    reviews: dict[str, Review] | None = None
    """By `policy_key`. None if the judge was never asked about a policy."""


class VerdictFile(BaseModel):
    format_version: int = 1
    recordings: list[Recording]


def case_key(case: Case) -> str:
    """A verdict holds for one task under one policy."""
    return digest([case.task.fingerprint, case.context.benchmark.policy.flat])


def policy_key(context: Context) -> str:
    """A review holds for one policy, titles included, and for the tools if any were seen."""
    policy, tools = context.benchmark.policy, own_tools(context)
    titles = [document.section for document in policy.documents.values()]
    return digest([policy.flat, titles]) + (f"-{digest(tools)}" if tools else "")


@dataclass(frozen=True)
class RecordedJudge:
    name: str
    version: str
    verdicts: Mapping[str, Verdict]
    read: Mapping[str, Read] = field(default_factory=dict)
    repeats: Mapping[str, Verdict] = field(default_factory=dict)
    reviews: Mapping[str, Review] | None = None

    def review_policy(self, context: Context) -> Review | None:
        if self.reviews is None:
            return None
        key = policy_key(context)
        # Tools that only replay shows are unseen without it, which is no sign that they have changed.
        with_tools = (review for saved, review in self.reviews.items() if saved.startswith(f"{key}-"))
        lapsed = Review(failure="the file has no review of this version of the policy and the tools")
        return self.reviews.get(key) or next(with_tools, lapsed)

    def again(self) -> "RecordedJudge | None":
        return replace(self, verdicts=self.repeats, repeats={}) if self.repeats else None

    def __call__(self, cases: Sequence[Case], findings: Mapping[Case | None, list[Finding]]) -> list[Verdict]:
        return list(map(self._verdict, cases))

    def _verdict(self, case: Case) -> Verdict:
        key = case_key(case)
        if key not in self.verdicts:
            return Verdict.none("the file has no verdict on this version of the task", MODEL_METRICS, failed=True)
        if key in self.read and not self.read[key].is_current(case):
            return Verdict.none("the records have changed since the verdict was given", MODEL_METRICS, failed=True)
        return self.verdicts[key]


def read_verdicts(files: Sequence[str | Path]) -> list[Judge]:
    """One judge for each name in the files. A later file's verdict replaces an earlier one's."""
    by_judge: dict[str, Recording] = {}
    for file in map(Path, files):
        for recording in parse_stored(VerdictFile, read_json(file), file, "a file of verdicts").recordings:
            joined = by_judge.setdefault(recording.judge, recording)
            joined.read = {
                key: read for key, read in joined.read.items() if key not in recording.verdicts
            } | recording.read
            # A second answer is a repeat only of the first that it was given with.
            replaced = {key for key, verdict in recording.verdicts.items() if joined.verdicts.get(key) != verdict}
            joined.repeats = {key: v for key, v in joined.repeats.items() if key not in replaced} | recording.repeats
            joined.verdicts.update(recording.verdicts)
            if recording.reviews is not None:
                joined.reviews = (joined.reviews or {}) | recording.reviews
    return [
        RecordedJudge(name, found.prompt_version, found.verdicts, found.read, found.repeats, found.reviews)
        for name, found in by_judge.items()
    ]


class Recorder:
    """A judge that keeps what another judge says."""

    def __init__(self, judge: Judge) -> None:
        self.name, self.version, self._judge = judge.name, judge.version, judge
        self.recording = Recording(judge=judge.name, prompt_version=judge.version)

    @property
    def is_saved(self) -> bool:
        """Whether its verdicts come from a file, so that it asks no model."""
        return isinstance(self._judge, RecordedJudge)

    def review_policy(self, context: Context) -> Review | None:
        if review := review_by(self._judge, context):
            finished = {} if review.failure else {policy_key(context): review}
            self.recording.reviews = (self.recording.reviews or {}) | finished
        return review

    def again(self) -> "Recorder | None":
        if (judge := second_sample(self._judge)) is None:
            return None
        second = Recorder(judge)
        second.recording.verdicts = self.recording.repeats  # shared, so that they are saved with the first answers
        return second

    def __call__(self, cases: Sequence[Case], findings: Mapping[Case | None, list[Finding]]) -> list[Verdict]:
        verdicts = self._judge(cases, findings)
        for case, verdict in zip(cases, verdicts, strict=True):
            if not verdict.failure:
                self._keep(case, verdict)
        return verdicts

    def _keep(self, case: Case, verdict: Verdict) -> None:
        key = case_key(case)
        self.recording.verdicts[key] = verdict
        # A verdict that was only read from a file rests on what it rested on then.
        read = self._judge.read.get(key) if isinstance(self._judge, RecordedJudge) else Read.of(case)
        if read:
            self.recording.read[key] = read
        case.release()


def verdicts_json(recorders: Sequence[Recorder]) -> str:
    file = VerdictFile(format_version=1, recordings=[recorder.recording for recorder in recorders])
    return file.model_dump_json(indent=1) + "\n"
