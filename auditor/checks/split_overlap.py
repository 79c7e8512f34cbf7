from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.values import count, listing
from auditor.checks.case import Check, Context
from auditor.words import topic

_TRAINING = topic("splits")["training"]
_HELD_OUT = topic("splits")["held_out"]


def inspect(context: Context) -> Iterator[tuple[None, Finding]]:
    for split in _HELD_OUT:
        held_out = [task for task in context.benchmark.tasks if split in task.splits]
        if seen := [task.id for task in held_out if _TRAINING in task.splits]:
            finding = CHECK.finding(
                Weight.WEAK,
                "passes-wrong",
                f"The {split} split shares {len(seen)} of its {count(len(held_out), 'task')} with {_TRAINING}, "
                "so a trained agent is scored on what it has seen.",
                advice="Put each task in only one of the two splits.",
                subject=split,
                evidence=[Citation(source="task", at=f"in {_TRAINING} and {split}", text=listing(seen))],
                tasks=seen,
            )
            yield None, finding


CHECK = Check("split-overlap", "Held-out tasks that are training tasks too", on_set=inspect)
