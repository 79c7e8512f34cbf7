import pytest

from auditor.evidence.spelling import Day, as_days, as_number
from auditor.evidence.text import Text


@pytest.mark.parametrize(
    "text",
    "2025-06-20|2025/6/20|June 20|Jun. 20th, 2025|20 June|the 20th of June|6/20|06/20/25|20.06.2025|June 18-20|"
    "18 to 20 June|the 20th".split("|"),
)
def test_a_date_in_its_usual_spellings(text):
    days = Text(f"You arrive {text}.").days
    assert any(Day(2025, 6, 20).could_be(day) for day in days)
    assert not any(Day(2025, 6, 21).could_be(day) for day in days)


@pytest.mark.parametrize("text", ["1250", "$1,250.00", "1.250,00 €", "1.25k", "one thousand two hundred and fifty"])
def test_a_number_in_its_usual_spellings(text):
    assert 1250 in Text(f"Pay {text} now.").numbers


@pytest.mark.parametrize("text", ["4pm", "4:00 p.m.", "16:00"])
def test_a_time_in_its_usual_spellings(text):
    assert (16, 0) in Text(f"Come at {text}").times


@pytest.mark.parametrize("value", ["L702", "June", True, None, float("nan"), 10**400, "12 Elm Street"])
def test_what_is_neither_an_amount_nor_a_date(value):
    assert (as_number(value), as_days(value)) == (None, [])


def test_an_email_address_matches_only_whole():
    text = Text("Write to Ann.Lee@example.org.")
    assert text.has_exactly("ann.lee@example.org")
    assert not any(map(text.has_exactly, ["lee@example.org", "ann_lee@example.org", "ann.lee@example"]))
