"""Defects in outcomes that are no writes to a database: lists of accepted values, prose, and final answers."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from auditor.benchmark import Action, Attempt, Task
from auditor.benchmark.accepted import LEFT_OUT, shown
from auditor.checks.case import Case
from auditor.evidence.text import Text, clip, phrase
from auditor.sources import format_named, grade
from perturbations.mutation import Material, Mutant, Operator, with_actions

# Not a part of a word, a date or a longer figure, nor the number of a list's entry.
_FIGURE = re.compile(r"(?<=[ ($€£])(?<![\d,] )\d{1,3}(?:(?:,\d{3}){1,3}|\d{0,6})(?:\.\d{1,6})?(?![\w:/)-]|[.,]\d)")
_NUMBERING = re.compile(r"\s*\d+[.)]\s+")
_YEARS = range(1900, 2100)
# Well beyond what a lenient grader forgives.
_LEAST_ERROR, _MOST_ERROR = 0.3, 0.8
_FOREIGN_WORDS = 3
_SAMPLE = 200
_SHOWN = 80


def has_accepted_values(case: Case) -> bool:
    return any(action.accepted is not None for action in case.task.criteria.actions)


def is_prose(case: Case) -> bool:
    return format_named(case.task.format).grades_prose


def has_answer(case: Case) -> bool:
    return case.task.criteria.answer is not None


def fails_the_right_call(task: Task, mutant: Task) -> bool:
    """And can still be passed, so that its only defect is the one that was planted."""
    return bool(grade(mutant, Attempt.expected(mutant)).reward) and grade(mutant, Attempt.expected(task)).failed


def _others(case: Case, action: Action, name: str, material: Material) -> Iterator[Any]:
    """Other members of an enum, the other truth value, or what other tasks pass. `changed-value` moves numbers."""
    value = (action.accepted or {})[name][0]
    if allowed := case.parameters(action).get(name, {}).get("enum"):
        yield from (other for other in allowed if type(other) is type(value))
    elif isinstance(value, bool):
        yield not value
    elif isinstance(value, str):
        elsewhere = material.accepted_strings[name][:_SAMPLE]
        yield from (other for other in elsewhere if not case.evidence.scenario.has(phrase(other)))


def wrong_accepted_value(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    """One argument that must be passed accepts only another value."""
    task = case.task
    needed = [
        (position, name, other)
        for position, action in enumerate(task.criteria.actions)
        for name, values in (action.accepted or {}).items()
        if values and LEFT_OUT not in values
        if (others := [one for one in _others(case, action, name, material) if one not in values])
        for other in [chance.choice(others)]
    ]
    for position, name, other in chance.sample(needed, len(needed)):
        actions = list(task.criteria.actions)
        old = actions[position]
        accepted, sent = old.accepted or {}, format_named(task.format).as_sent(task, old.name, name, other)
        actions[position] = replace(old, accepted={**accepted, name: [other]}, arguments=old.arguments | {name: sent})
        mutant = with_actions(task, actions)
        if fails_the_right_call(task, mutant):
            return Mutant(mutant, f"action {position + 1}: {name} {shown(accepted[name])} -> {shown([other])}")
    return None


def _with_statements(task: Task, statements: list[str]) -> Task:
    return replace(task, criteria=replace(task.criteria, statements=tuple(statements)))


def _other_figure(figure: str, chance: random.Random) -> str:
    if figure.isdigit() and int(figure) in _YEARS:
        return str(int(figure) - chance.randint(2, 9))
    amount, decimals = float(figure.replace(",", "")), len(figure.partition(".")[2])
    step = max(amount * chance.uniform(_LEAST_ERROR, _MOST_ERROR), 2 if amount >= 1 else 10**-decimals)
    return f"{amount + step:{',' * (',' in figure)}.{decimals}f}"


def wrong_figure(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    """Only a figure that the request or a recorded result gives, since a judge could not know any other."""
    task = case.task
    results = (call.result or "" for call in task.reference.calls) if task.reference else ()
    known = set(re.findall(r"\d+(?:\.\d+)?", "\n".join([task.scenario.text, *results]).replace(",", "")))
    statements = list(task.criteria.statements)
    figures = [
        (position, hit)
        for position, text in enumerate(statements)
        for hit in _FIGURE.finditer(text)
        if hit[0].replace(",", "") in known and text[: hit.start()].rpartition("\n")[2].strip()
    ]
    if not figures:
        return None
    position, hit = chance.choice(figures)
    other = _other_figure(hit[0], chance)
    statements[position] = hit.string[: hit.start()] + other + hit.string[hit.end() :]
    return Mutant(_with_statements(task, statements), f"statement {position + 1}: {hit[0]} -> {other}")


def foreign_statement(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    """A demand of another task. Where all demands are the lines of one statement, it becomes a line."""
    task, own = case.task, "\n".join(case.task.criteria.statements)
    words = Text(f"{task.scenario.text}\n{own}").stems
    # A step such as "tell the user" would suit any task.
    demands = [_unnumbered(line) for line, topic in material.demands[:_SAMPLE] if len(topic - words) >= _FOREIGN_WORDS]
    if not (own and demands):
        return None
    demand, (*earlier, last) = chance.choice(demands), task.criteria.statements
    if earlier or "\n" not in last:
        return Mutant(_with_statements(task, [*earlier, last, demand]), f"added: {clip(demand, _SHOWN)}")
    numbered = sum(bool(_NUMBERING.match(line)) for line in last.splitlines())
    line = f"{numbered + 1}. {demand}" if numbered else demand
    return Mutant(_with_statements(task, [f"{last}\n{line}"]), f"added: {clip(demand, _SHOWN)}")


def _unnumbered(line: str) -> str:
    number = _NUMBERING.match(line)
    return line[number.end() :] if number else line.strip()


def wrong_target(case: Case, chance: random.Random, material: Material) -> Mutant | None:
    """Another choice, another number, or another task's target."""
    task, answer = case.task, case.task.criteria.answer
    # A scorer of the benchmark's own may not read the target, and a wrong one would then be no defect.
    if not (answer and answer.reads_targets and answer.targets and (old := answer.targets[0]).strip()):
        return None
    if task.choices:
        right = {task.choices.get(target.upper()) for target in answer.targets}
        others = [label for label, text in task.choices.items() if text not in right and right != {None}]
    elif _FIGURE.fullmatch(f" {old}", 1):
        others = [_other_figure(old, chance)]
    else:
        given = (other.criteria.answer for other in material.tasks[:_SAMPLE])
        others = [target for other in given if other for target in other.targets[:1] if target.strip()]
    if not (others := [one for one in others if one.casefold() not in map(str.casefold, answer.targets)]):
        return None
    new = chance.choice(others)
    forms = (reply.removesuffix(old) for reply in answer.replies if reply.endswith(old))
    changed = replace(answer, targets=(new,), replies=tuple(form + new for form in forms))
    mutant = replace(task, criteria=replace(task.criteria, answer=changed))
    if any(grade(mutant, Attempt(said=(reply,))).reward for reply in answer.replies):
        return None
    return Mutant(mutant, f"target: {clip(old, _SHOWN)} -> {clip(new, _SHOWN)}")


OPERATORS = (
    Operator(
        "wrong-accepted-value",
        "an accepted value that is not the one asked for",
        wrong_accepted_value,
        has_accepted_values,
    ),
    Operator("wrong-figure", "a statement with a wrong figure", wrong_figure, is_prose),
    Operator("foreign-statement", "a statement that the request does not call for", foreign_statement, is_prose),
    Operator("wrong-target", "a wrong target", wrong_target, has_answer),
)
