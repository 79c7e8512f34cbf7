"""The scenario dictates a text, and the outcome has a near miss of it."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.values import leaves, replaced
from auditor.checks.case import Case, Check
from auditor.checks.trials import settled
from auditor.evidence.model import Argument, Origin
from auditor.evidence.text import phrase

_NEAR = 0.85
# In a shorter text, one letter makes another word.
_SHORTEST = 6
_QUOTED = re.compile(
    r"""(?<![A-Za-z0-9])(?:'((?:[^']|'(?=[a-z])){1,400}?)'|‘(.{1,400}?)’)(?![A-Za-z0-9])"""
    r"""|"([^"]+)"|“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|「([^「」]+)」|`([^`]+)`"""
)
# A file's name or a path is dictated even without quotes.
_FILE_NAME = re.compile(r"(?<![\w@./-])[\w/-]{2,}(?:\.[\w-]+)*\.[A-Za-z]\w{1,4}(?![\w@-]|\.\w)", re.ASCII)
_SENTENCE_MARKS = ".,;!?。"
# A tool may want a tag or a handle with its sign.
_SIGILS = "#@"
_PLACEHOLDER = re.compile(r"\{.*\}|\[.*\]|<.*>|\b[xX]+\b|\.\.\.|…|__")
_HAS_A_SOURCE = (Origin.RECORD, Origin.SHARED, Origin.FIXED_LIST, Origin.EARLIER_CALL)


def inspect(case: Case) -> Iterator[Finding]:
    dictated = _dictated(case.task.scenario.text)
    for argument in case.evidence.arguments if dictated else ():
        if isinstance(argument.value, str) and case.affects_grade(argument):
            wanted = _nearly(argument.value, dictated)
            if wanted and not _is_meant(case, argument, wanted):
                yield _finding(case, argument, wanted)


@lru_cache(maxsize=256)
def _dictated(scenario: str) -> tuple[str, ...]:
    quoted = ("".join(groups).strip() for groups in _QUOTED.findall(scenario))
    files = (name for word in scenario.split() if "." in word for name in _FILE_NAME.findall(word))
    return tuple(dict.fromkeys(text for text in (*quoted, *files) if len(text) >= _SHORTEST))


def _nearly(value: str, dictated: tuple[str, ...]) -> str | None:
    """The dictated text that the value is close to, if it is none of them."""
    # The mark that ends the scenario's sentence may stand inside the quotes.
    if any(value in (text, text.rstrip(_SENTENCE_MARKS)) for text in dictated):
        return None
    matchers = {text: SequenceMatcher(None, text.lower(), value.lower(), autojunk=False) for text in dictated}
    likeness = {text: one.ratio() for text, one in matchers.items() if one.real_quick_ratio() >= _NEAR}
    return max((text for text in likeness if likeness[text] >= _NEAR), key=likeness.__getitem__, default=None)


def _is_meant(case: Case, argument: Argument, wanted: str) -> bool:
    """Whether the agent has a reason to pass this value and not the dictated one."""
    value, evidence = argument.value, case.evidence
    if argument.origin in _HAS_A_SOURCE or evidence.index.holds(value) or evidence.index.holds(wanted):
        return True
    if "_" in value and "_" not in wanted and phrase(value) == phrase(wanted):
        return True  # a tool's label for the user's words
    if wanted in value and value in case.task.scenario.text:
        return True  # the text goes on beyond what was taken for it, as a path does with its drive
    if value in wanted and any(f"{mark}{value}{mark}" in case.task.scenario.text for mark in "'\""):
        return True  # a missing space joined two quotations into one
    if value.lstrip(_SIGILS) == wanted or _is_template(wanted, value):
        return True
    elsewhere = "\n".join([case.task.scenario.text.replace(wanted, ""), case.context.gather.policy_for(case.task).raw])
    is_used = any(wanted == other for call in evidence.calls for _, other in leaves(call.action.arguments))
    return value in elsewhere or is_used


def _is_template(wanted: str, value: str) -> bool:
    """Whether the dictated text has a gap, which the value fills."""
    return any(gap not in value for gap in _PLACEHOLDER.findall(wanted))


def _finding(case: Case, argument: Argument, wanted: str) -> Finding:
    call, value = argument.call, argument.value
    part = next((name for name, text in case.task.scenario.parts.items() if wanted in text), "")
    # Many tools ignore case, and a scenario may say in its own words where the lines break.
    same_letters = value.lower().split() == wanted.lower().split()
    finding = CHECK.finding(
        Weight.WEAK if same_letters else Weight.FIRM,
        "fails-correct",
        f"The scenario dictates {_shown(wanted)}, but {call.action.name} is graded on {_shown(value)}.",
        advice="Make the scenario and the outcome agree to the letter.",
        subject=f"{call.action.name} {argument.field} {value}",
        evidence=[
            Citation(source="scenario", at=part, text=wanted),
            Citation(source="outcome", at=call.label, text=f"{argument.name}={_shown(value)}"),
        ],
    )
    if call.position >= len(case.task.criteria.actions):
        return finding
    as_dictated = replaced(call.action.arguments, argument.path, wanted)
    return settled(finding, case.trials.each(call.position, {"as dictated": as_dictated}))


def _shown(text: str) -> str:
    """With its escapes, so that a line break and a backslash before an n look different."""
    return json.dumps(text, ensure_ascii=False)


CHECK = Check("dictated-text", "A graded value is a near miss of what the scenario dictates", on_task=inspect)
