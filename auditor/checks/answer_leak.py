from collections.abc import Iterator

from auditor.benchmark import Finding, Weight
from auditor.benchmark.values import listing
from auditor.checks.case import Case, Check
from auditor.evidence.records import Record
from auditor.evidence.text import name_words
from auditor.words import words

# A label on more of a table than this names the table: `ERR-1` among errors says nothing.
_MOST_LABELLED = 0.5
_MOST_CITED = 4


def inspect(case: Case) -> Iterator[Finding]:
    evidence = case.evidence
    rows = [row for row in evidence.own if row.id and row is not evidence.user]
    if labelled := [row for row in rows if _labels(row) and _stands_out(row, rows)]:
        yield CHECK.finding(
            Weight.WEAK,
            "passes-wrong",
            f"Ids that the agent sees give a verdict on their records: {listing([row.id for row in labelled], 3)}.",
            advice="Use neutral ids, and keep notes in the task's description, which the agent never sees.",
            subject="ids",
            evidence=[case.cite_db(row.path) for row in labelled[:_MOST_CITED]],
        )


def _labels(row: Record) -> frozenset[str]:
    """The verdicts in a row's id. A word of its own name, as in `mouse_trap`, is none."""
    verdicts = words("leaks", "verdicts").intersection(name_words(row.id))
    return verdicts and verdicts.difference(name_words(row.name))


def _stands_out(row: Record, rows: list[Record]) -> bool:
    table = [other for other in rows if other.kind == row.kind]
    return sum(bool(_labels(row) & _labels(other)) for other in table) <= _MOST_LABELLED * len(table)


CHECK = Check("answer-leak", "The id of a record gives the answer away", on_task=inspect)
