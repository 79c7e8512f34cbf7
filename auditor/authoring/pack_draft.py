"""Have a model write a rule pack, and send it back until code finds nothing wrong with it."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass, field

import tomlkit
from pydantic import ValidationError

from auditor.benchmark.values import brief
from auditor.checks.case import Context
from auditor.checks.rule_trial import try_rules
from auditor.errors import AuditError, explain
from auditor.evidence.text import clip
from auditor.judges.dossier import tool_lines
from auditor.llm.client import Client
from auditor.llm.request import Failure, Request, Schema, block, prompt_file
from auditor.rules.pack import Pack
from auditor.rules.select import Rulebook

REPAIRS = 3
_SAMPLES = 3
_LITERAL = re.compile(r"'([^']+)'|\"([^\"]+)\"")


class DraftedPack(Schema):
    toml: str


@dataclass(frozen=True)
class Draft:
    toml: str | None = None
    rules: int = 0
    dropped: dict[str, str] = field(default_factory=dict)
    """The rules that still failed after the last repair, and why."""
    failure: str | None = None


def draft_pack(context: Context, client: Client, model: str) -> Draft:
    if not context.benchmark.policy.items:
        raise AuditError(f"{context.benchmark.name} has no policy to write rules for.")
    prefix = f"{prompt_file('auditor.authoring', 'draft')}\n\n{_benchmark(context)}"
    prompt = "Write the rule pack for this policy."
    best = Draft()
    for attempt in range(1, REPAIRS + 2):
        [answer] = client.ask([Request(model, prefix, prompt, DraftedPack)])
        if isinstance(answer, Failure):
            return Draft(failure=answer.reason)
        pack, problems = _problems(answer.toml, context)
        if pack and not problems:
            return Draft(answer.toml, len(pack.rules))
        if pack and len(pack.rules) - len(problems) > best.rules:
            best = Draft(_without(answer.toml, set(problems)), len(pack.rules) - len(problems), problems)
        listed = "\n".join(f"{name}: {problem}" for name, problem in problems.items())
        prompt = (
            f"Draft {attempt} has problems. Give the whole pack again with them mended, and drop a rule that data "
            f"cannot decide.\n\n{block('draft', answer.toml)}\n\n{block('problems', listed)}"
        )
    return best if best.toml else Draft(failure=f"no usable pack after {REPAIRS} repairs: {listed}")


def _benchmark(context: Context) -> str:
    """The policy and tools, with a few calls and rows to show their shapes."""
    calls: dict[str, dict[str, str]] = defaultdict(dict)
    for task in sorted(context.benchmark.tasks, key=lambda task: task.fingerprint):
        for action in task.criteria.actions:
            calls[action.name].setdefault(",".join(sorted(action.arguments)), clip(str(action), 600))
    index = context.gather.index
    rows = defaultdict(list)
    for row in index.rows:
        rows[row.kind].append(row)
    lines = []
    for kind, found in rows.items():
        is_catalogue = len(found) <= 10 and not index.owners(found[0])
        lines.append(f"{kind or 'settings'}: {len(found)} in all")
        lines += [f"  {row.at}: {clip(brief(row.data), 1500)}" for row in found[: 10 if is_catalogue else _SAMPLES]]
    samples = [call for _, shapes in sorted(calls.items()) for call in list(shapes.values())[:_SAMPLES]]
    parts = {
        "policy": [context.benchmark.policy.text],
        "tools": tool_lines(context),
        "calls": samples,
        "database": lines,
    }
    return "\n\n".join(block(tag, "\n".join(content)) for tag, content in parts.items())


def _problems(toml: str, context: Context) -> tuple[Pack | None, dict[str, str]]:
    try:
        pack = Pack.model_validate(tomllib.loads(toml))
    except tomllib.TOMLDecodeError as error:
        return None, {"the file": f"not valid TOML: {error}"}
    except RecursionError:
        return None, {"the file": "nested too deeply"}
    except ValidationError as error:
        return None, {"the file": explain(error)}
    if not pack.rules:
        return None, {"the file": "it has no rules"}
    index = context.gather.index
    trial = Context(context.benchmark, Rulebook(pack, context.benchmark.policy), index)
    problems = {result.id: "; ".join(result.problems) for result in try_rules(trial) if result.problems}
    for rule in pack.rules:
        sources = [rule.when, rule.require]
        sources += [
            source for name, source in pack.define.items() if re.search(rf"\b{re.escape(name)}\b", " ".join(sources))
        ]
        for literal in (a or b for source in sources for a, b in _LITERAL.findall(source)):
            if any(map(index.owners, index.find(literal))):
                problems[rule.id] = f"it names {literal}, which is one customer's record"
    return pack, problems


def _without(toml: str, rules: set[str]) -> str:
    document = tomlkit.parse(toml)
    listed = document.get("rules", [])
    for position in reversed(range(len(listed))):
        if listed[position]["id"] in rules:
            del listed[position]
    return tomlkit.dumps(document)
