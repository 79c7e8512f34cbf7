from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.values import count
from auditor.checks.case import Case, Check
from auditor.errors import suggestion


def inspect(case: Case) -> Iterator[Finding]:
    tools, needed = case.offered, case.task.needed_tools
    for name in needed if tools else ():
        if name not in tools:
            # Where neither the agent nor the grader reads the list, code cannot tell whether another tool will do.
            is_note = case.task.reference is not None
            yield CHECK.finding(
                Weight.MINOR if is_note else Weight.WEAK,
                "none" if is_note else "fails-correct",
                f"The reference needs {name}, which is not among the benchmark's tools.{suggestion(name, tools)}"
                + " No grade reads this list, so it matters only if no other tool does the work." * is_note,
                advice="Correct the name, or add the tool.",
                subject=name,
                evidence=[
                    Citation(source="task", at="tools", text=", ".join(needed)),
                    Citation(source="tools", at=name, text=f"no such name among {count(len(tools), 'tool')}"),
                ],
            )


CHECK = Check("unlisted-tool", "The reference's list of tools has a name that no tool has", on_task=inspect)
