"""The start of a rule pack, for a person to fill in."""

import json
from collections import Counter

from auditor.benchmark import Action, Policy, PolicyItem
from auditor.benchmark.policy import squeezed
from auditor.checks.case import Context
from auditor.errors import AuditError
from auditor.evidence.text import Text, name_words, stems

_HEADER = """\
# Check which tools write. Then uncomment a rule, choose its quote, fill it in, and run `audit rules test`.
# A task's policy score is not assessed until each of its writes has a rule.
# `audit run SOURCE --all` lists the policy items that have none yet."""

_MOST_STUBS = 3

_RULE = """
# [[rules]]
# id = {id}
# tools = {tools}
# quote = {quote}
# require = "true"
# message = ""
# passes = {{ args = {{}} }}
# fails = {{ args = {{}} }}"""


def _string(text: str) -> str:
    """A JSON string is also a TOML string."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def skeleton(context: Context) -> str:
    benchmark, usage = context.benchmark, context.usage
    if not benchmark.policy.items:
        raise AuditError(f"{benchmark.name} has no policy to write rules for.")
    name = benchmark.folder.resolve().name if benchmark.folder else benchmark.name
    parts = [_HEADER, "format_version = 1", f"name = {_string(name)}", "\n[define]", "\n[tools]"]
    calls = Counter(action.name for task in benchmark.tasks for action in task.criteria.actions)
    for tool in sorted({*calls, *benchmark.tools}):
        arguments = _string(", ".join(sorted(usage.tasks_passing.get(tool, ()))))[1:-1]
        parts.append(f"{_string(tool)}.writes = {json.dumps(usage.writes(Action(tool)))}  # ({arguments})")
    writes = [tool for tool, _ in calls.most_common() if usage.writes(Action(tool))]
    stubs = [(item, [tool]) for tool in writes if (item := _item_about(tool, benchmark.policy))]
    for item, tools in list(dict(stubs[:_MOST_STUBS]).items()) or [(benchmark.policy.items[0], [])]:
        listed = f"[{', '.join(map(_string, tools))}]"
        parts.append(_RULE.format(id=_string(item.id), tools=listed, quote=_string(squeezed(item.text))))
    return "\n".join(parts) + "\n"


def _item_about(tool: str, policy: Policy) -> PolicyItem | None:
    """The likeliest item to start from: one under the heading that has most of the words of the tool's name."""
    wanted = stems(name_words(tool))

    def shared(item: PolicyItem) -> tuple[int, int]:
        return len(wanted & Text(item.section.rpartition(" > ")[2]).stems), len(wanted & Text(item.text).stems)

    best = max(policy.items, key=shared)
    return best if any(shared(best)) else None
