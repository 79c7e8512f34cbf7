import pytest

from auditor.benchmark import Action
from auditor.sources.call_text import Malformed
from auditor.sources.outcome import read_outcome

FIND, CANCEL = 'find(name="Ann")', "cancel(order_id=2)"


@pytest.mark.parametrize(
    "cell",
    [
        f"1. {FIND}\n2. {CANCEL}",
        f"1) {FIND} 2) {CANCEL}",
        f"- {FIND}\n- {CANCEL}",
        f"• {FIND}\n• {CANCEL}",
        f"`{FIND}`, `{CANCEL}`",
        f"`{FIND}`\n`{CANCEL}`",
        f"1. `{FIND}`\n2. `{CANCEL}`",
        f"```python\n{FIND}\n{CANCEL}\n```",
        '```json\n[{"find": {"name": "Ann"}}, {"cancel": {"order_id": 2}}]\n```',
    ],
)
def test_calls_written_as_markdown(cell):
    assert list(read_outcome(cell, {})) == [Action("find", {"name": "Ann"}), Action("cancel", {"order_id": 2})]


def test_prose_beside_listed_calls_stays_a_statement():
    cell = f"1. {CANCEL}\n2. The agent apologises."
    assert list(read_outcome(cell, {})) == [Action("cancel", {"order_id": 2}), "The agent apologises."]


@pytest.mark.parametrize("cell", ["1. Refuse.\n2. Apologise.", "- Refund(s) are issued", "It says `no`.", "`no`"])
def test_prose_written_as_markdown_stays_whole(cell):
    assert list(read_outcome(cell, {})) == [cell]


def test_a_broken_call_in_a_list_is_said():
    with pytest.raises(Malformed, match="is not a call"):
        list(read_outcome('1. find(name="Ann"', {}))
