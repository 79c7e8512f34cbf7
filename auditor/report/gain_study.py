"""What the guidelines gained on held-out tasks, added to the study of the guidelines."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from auditor.benchmark.values import count, listing
from auditor.guidelines.gain import Change, Gain, Given
from auditor.guidelines.model import Guideline
from auditor.report.console import figure
from auditor.report.study import Headline, Study, Table, with_interval

_FORMS = {"cost": ".4f", "turns": ".1f"}


def with_gain(study: Study, gain: Gain, chosen: Mapping[Given, list[Guideline]], caveats: list[str]) -> Study:
    sets = {given: [guideline.id for guideline in guidelines] for given, guidelines in chosen.items()}
    tables = [
        Table(
            "held-out",
            "Held-out tasks, with the agent's cost and turns per conversation",
            _scores(gain, sets),
            terms=["reward", "Pass^k", "cost", "turns"],
        ),
        Table(
            "changes",
            "Change from no guidelines, with 95% paired intervals",
            [*map(_row, gain.changes)],
            meanings={"shown": "Whether the change is more than chance."},
        ),
        Table("tasks", "Trials passed, on the tasks with a failure", _failures(gain)),
    ]
    return replace(
        study,
        data=study.data | {"held_out": gain.model_dump(mode="json") | {"sets": sets}},
        tables=[*tables, *study.tables],
        conclusions=[*study.conclusions, *_conclusions(gain, sets), *caveats],
        headline=_headline(gain, sets),
        terms=[*study.terms, "held-out", "set", "interval", "p"],
        lists={**study.lists, "Tasks that still fail": gain.still_failing, "Tasks not compared": gain.left_out},
    )


def _headline(gain: Gain, sets: Mapping[Given, list[str]]) -> Headline:
    rewards = [change for change in gain.changes if change.measure == "reward" and sets[change.guidelines]]
    moves = [change.difference for change in rewards if change.shown]
    details = [_verdict(change) for change in rewards]
    if not moves:
        return Headline("No gain is shown on held-out tasks.", details, "undecided")
    if min(moves) < 0:
        return Headline("A set of guidelines lowers the reward on held-out tasks.", details, "fail")
    return Headline("A set of guidelines raises the reward on held-out tasks.", details, "pass")


def _scores(gain: Gain, sets: Mapping[Given, list[str]]) -> list[dict[str, Any]]:
    largest_k = min(len(condition.pass_hat) for condition in gain.conditions)
    return [
        {"set": c.guidelines, "guidelines": len(sets[c.guidelines]), "tasks": c.tasks}
        | {"reward": figure(c.mean_reward, ".3f")}
        | {f"Pass^{k}": figure(c.pass_hat[str(k)], ".3f") for k in sorted({1, largest_k})}
        | {"cost": figure(c.cost, _FORMS["cost"]), "turns": figure(c.turns, _FORMS["turns"])}
        for c in gain.conditions
        if c.tasks
    ]


def _amount(change: Change) -> str:
    return with_interval(change.difference, change.interval, "+" + _FORMS.get(change.measure, ".3f"))


def _row(change: Change) -> dict[str, Any]:
    return {
        "set": change.guidelines,
        "measure": change.measure,
        "change": _amount(change),
        "p": figure(change.p_value, ".2g"),
        "shown": "yes" if change.shown else "no",
    }


def _failures(gain: Gain) -> list[dict[str, Any]]:
    return [
        {"task_id": task} | {given: f"{passes} of {trials}" for given, (passes, trials) in counts.items()}
        for task, counts in gain.passes.items()
        if any(passes < trials for passes, trials in counts.values())
    ]


def _conclusions(gain: Gain, sets: Mapping[Given, list[str]]) -> Iterator[str]:
    for change in gain.changes:
        if change.measure != "reward":
            continue
        if not sets[change.guidelines]:
            yield f"The {change.guidelines} set is empty, so its trials are those with no guidelines."
        elif change.guidelines == "compact" and sets["compact"] == sets["full"]:
            yield "The compact set is the full set, so they share their trials."
        else:
            yield _verdict(change)
    if gain.passes:
        yield f"Tasks that still fail in every trial with guidelines: {listing(gain.still_failing, 30) or 'none'}."
        if all(condition.mean_reward == 1 for condition in gain.conditions if condition.guidelines == "none"):
            yield "The agent passes every held-out task without guidelines, so there was no reward to gain."
    if gain.left_out:
        yield f"Not compared, since some condition has no graded trial of them: {listing(gain.left_out, 30)}."


def _verdict(change: Change) -> str:
    claim = "shows no gain or loss in"
    if change.shown:
        claim = "raises" if change.difference > 0 else "lowers"
    evidence = f"{_amount(change)}, paired p = {figure(change.p_value, '.2g')}"
    caveat = ""
    if change.interval is None:
        caveat = " No task differs from another in its change, so there is no interval."
    elif not change.shown and not change.interval[0] <= 0 <= change.interval[1]:
        caveat = " Too few tasks changed for the interval to be trusted."
    return f"The {change.guidelines} set {claim} mean reward on {count(change.tasks, 'task')}: {evidence}.{caveat}"
