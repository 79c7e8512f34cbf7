"""A bar on the terminal, with what has been spent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from auditor.llm.cost import Budget, dollars


@contextmanager
def progress(label: str, total: int | None, budget: Budget) -> Iterator[Callable[[int], None]]:
    """Gives the function that advances the bar."""
    console = Console(stderr=True)
    name = TextColumn("{task.description}", markup=False)
    columns = (name, BarColumn(), MofNCompleteColumn(), TextColumn("{task.fields[cost]}"), TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        bar = display.add_task(label, total=total, cost="")
        yield lambda steps: display.update(bar, advance=steps, cost=dollars(budget.spent.cost))
