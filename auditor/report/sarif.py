"""SARIF 2.1.0, with each finding at the line of the part that it cites."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from auditor.benchmark import Finding, Place, Task
from auditor.benchmark.values import digest
from auditor.checks.case import Case
from auditor.report.findings_csv import citation_line
from auditor.report.model import Report
from auditor.sources import format_named
from auditor.version import __version__

_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def _uri(file: Path) -> str:
    """Relative to the working folder, which is how code scanning finds the file in a repository."""
    full, here = file.resolve(), Path.cwd().resolve()
    return quote(full.relative_to(here).as_posix()) if full.is_relative_to(here) else full.as_uri()


def _inert(text: str) -> str:
    """SARIF reads square brackets as links, and braces as placeholders."""
    return text.translate(_ESCAPES)


def _place(task: Task, finding: Finding) -> Place | None:
    """The first part of the task that the finding cites. The scenario comes last, as it is mostly the context."""
    cited = [c for sources in (("outcome", "task"), ("scenario",)) for c in finding.evidence if c.source in sources]
    locate = format_named(task.format).locate
    return next((place for citation in cited if (place := locate(task, citation.at, ()))), task.place)


def as_sarif(report: Report, cases: Sequence[Case]) -> str:
    tasks = {id(task): case.task for task, case in zip(report.tasks, cases, strict=True)}
    listed = list(report.listed())
    places = [_place(tasks[id(task)], finding) if task else None for task, finding in listed]
    lines = format_named(cases[0].task.format).lines(filter(None, places))
    rules: dict[str, dict[str, Any]] = {}
    results = []
    seen = Counter[str]()
    for (task, finding), cited in zip(listed, places, strict=True):
        source = tasks[id(task)] if task else cases[0].task
        rules.setdefault(finding.check, {"id": finding.check, "shortDescription": {"text": finding.check}})
        evidence = "".join(f"\n{citation_line(c)}" for c in finding.evidence)
        text = f"{f'Task {task.id}: ' if task else ''}{finding.message}{evidence}\nFix: {finding.advice}"
        identity = digest([task and task.id, finding.fingerprint])
        seen[identity] += 1
        result: dict[str, Any] = {
            "ruleId": finding.check,
            "level": finding.severity,
            "message": {"text": _inert(text)},
            # GitHub reads only the second. Left to itself it hashes the line, which many tasks have in common.
            "partialFingerprints": {"audit/v1": identity, "primaryLocationLineHash": f"{identity}:{seen[identity]}"},
            "properties": {"effect": finding.effect} | ({"task": task.id, "risk": task.risk} if task else {}),
        }
        if file := cited.file if cited else source.file:
            line = lines.get(cited, 1) if cited else 1
            place = {"artifactLocation": {"uri": _uri(file)}, "region": {"startLine": line}}
            result["locations"] = [{"physicalLocation": place}]
        results.append(result)
    problems = [*report.incomplete, *map(str, report.open_gaps()), *(report.gate.unmet if report.gate else ())]
    invocation = {
        "executionSuccessful": not (report.incomplete or report.open_gaps()),
        "toolExecutionNotifications": [{"level": "error", "message": {"text": _inert(text)}} for text in problems],
    }
    driver = {"name": "audit", "version": __version__, "rules": list(rules.values())}
    run = {"tool": {"driver": driver}, "invocations": [invocation]}
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0"}
    return json.dumps(log | {"runs": [run | {"results": results}]}, indent=2) + "\n"
