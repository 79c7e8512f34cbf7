import pytest
from checks.library import ADA
from support import found, task


@pytest.mark.parametrize(
    ("splits", "shared"),
    [
        ({"train": ["a", "b"], "test": ["b", "c"]}, [("test", ("b",))]),
        ({"train": ["a"], "test": ["b"], "dev": ["a", "c"]}, [("dev", ("a",))]),
        ({"train": ["a"], "test": ["b", "c"], "base": ["a", "b", "c"], "hard": ["a", "b"]}, []),
    ],
)
def test_held_out_tasks_are_not_trained_on(library, splits, shared):
    report = library.report(*(task(f"{ADA}Ask {name}.", id=name) for name in "abc"), split_tasks_json=splits)
    assert [(finding.subject, finding.tasks) for finding in found(report, "split-overlap")] == shared
