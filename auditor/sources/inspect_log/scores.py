"""Which of a log's scores is the reward."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from auditor.benchmark.values import listing
from auditor.errors import AuditError, suggestion
from auditor.sources.inspect_log.log import Log

if TYPE_CHECKING:
    from inspect_ai.log import EvalSample


@dataclass(frozen=True)
class Score:
    name: str = ""
    """As `--scorer` takes it: a scorer's name or, for one entry of its dictionary, `scorer.key`."""
    scorer: str = ""
    """The function behind it, with its package unless it is Inspect's or the task file's own."""
    options: dict[str, Any] = field(default_factory=dict)
    choosing: dict[str, Any] | None = None
    """The options of the `multiple_choice` solver, which reads the letters for the `choice` scorer."""
    remarks: tuple[str, ...] = ()

    def reward(self, sample: "EvalSample") -> float | None:
        """By Inspect's own conversion. None for a sample that was not scored."""
        from inspect_ai.scorer import value_to_float

        value = _values(sample).get(self.name)
        if value is None or isinstance(value, list):
            return None
        number = value_to_float()(value)
        return None if math.isnan(number) else number


def _values(sample: "EvalSample") -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, score in (sample.scores or {}).items():
        if isinstance(score.value, dict):
            values |= {f"{name}.{key}": value for key, value in score.value.items()}
        else:
            values[name] = score.value
    return values


def choose_score(log: Log, wanted: str | None) -> Score:
    """The one that the user names, or else the log's headline, or else its first."""
    scorers = _scorers(log)
    recorded = _recorded_names(log)
    names = recorded + [name for name in scorers if not _named(recorded, name)]
    if wanted and not _named(names, wanted):
        has = listing(names, 12) or "none"
        raise AuditError(f"{log.file}: no score is called '{wanted}'.{suggestion(wanted, names)} It has: {has}.")
    name = _named(names, wanted or _headline(log)) or next(iter(names), "")
    others = [other for other in names if other != name]
    said = f"{log.file}: the reward is the score '{name}'. Choose another with --scorer: {listing(others, 12)}."
    scorer, options = next((found for key, found in scorers.items() if _named([name], key)), (name, {}))
    choosing = next((step.params for step in log.header.plan.steps if step.solver == "multiple_choice"), None)
    return Score(name, scorer, options, choosing, (said,) if others and name != wanted else ())


def _named(names: list[str], wanted: str) -> str | None:
    """A scorer's name alone stands for the first entry of its dictionary."""
    return wanted if wanted in names else next((name for name in names if name.startswith(f"{wanted}.")), None)


def _recorded_names(log: Log) -> list[str]:
    """Only a sample shows the keys of a dictionary, and only one whose scorers all gave a value."""
    names: dict[str, Any] = {}
    for sample in log.samples():
        values = _values(sample)
        if values and not any(isinstance(value, float) and math.isnan(value) for value in values.values()):
            return list(values)
        names |= values
    return list(names)


def _headline(log: Log) -> str:
    headline = getattr(log.header.eval, "headline_metric", None)
    return ".".join(dict.fromkeys(filter(None, (headline.scorer, headline.score)))) if headline else ""


def _scorers(log: Log) -> dict[str, tuple[str, dict[str, Any]]]:
    """Each scorer and its options, by the name of its score. Inspect numbers the repeats: `match`, `match1`."""
    found: dict[str, tuple[str, dict[str, Any]]] = {}
    for scorer in log.header.eval.scorers or ():
        base = scorer.name.rpartition("/")[2]
        numbered = (f"{base}{number or ''}" for number in range(len(found) + 1))
        name = getattr(scorer, "score_name", None) or next(name for name in numbered if name not in found)
        found[name] = scorer.name.removeprefix("inspect_ai/"), scorer.options or {}
    return found
