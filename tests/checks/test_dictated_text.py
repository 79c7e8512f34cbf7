import pytest
from checks.library import ADA
from support import call, found

CHECK = "dictated-text"


def noting(library, told, stored, **criteria):
    return library.audit(ADA + told, call("add_note", loan_id=library.loan, text=stored), **criteria)


@pytest.mark.parametrize(
    ("told", "stored"),
    [
        ('Add the note "Cover is torn, don\'t lend".', "Cover is torn, dont lend"),
        ("Add the note 'It's missing two pages'.", "It's missing two page"),
        ("Notiere „Einband ist beschädigt“.", "Einband ist beschadigt"),
        ("备注写「请放在前台的蓝色箱子里」。", "请放在前台的蓝色箱子"),
        ("Call the scan spring_loans.csv please.", "spring-loans.csv"),
    ],
)
def test_a_near_miss_flags(library, told, stored):
    report = noting(library, told, stored)
    assert len(found(report, CHECK)) == 1 and report.flagged


@pytest.mark.parametrize(
    ("told", "stored"),
    [
        ('Add the note "Cover is torn."', "Cover is torn"),
        ("First say 'Shelf number 12', then correct it to Shelf number 13.", "Shelf number 13"),
        ("Add the note 'The fine on this loan is now XX euros'.", "The fine on this loan is now 31 euros"),
        ("Tag it 'summerreading'.", "#summerreading"),
        ("Say that it is 'no longer wanted'.", "no_longer_wanted"),
        ("You misremember the perk as 'journal and archive'.", "journals and archive"),
    ],
)
def test_a_difference_with_a_reason_is_quiet(library, told, stored):
    assert not found(noting(library, told, stored), CHECK)


def test_other_spacing_only_warns(library):
    report = noting(library, "Note 'Torn cover Loose spine', one fault to a line.", "Torn cover\nLoose spine")
    assert found(report, CHECK) and not report.flagged


def test_the_dictated_text_is_tried_on_the_grader(library):
    [finding] = found(noting(library, "Note 'Torn covers'.", "Torn cover", reward_basis=["ACTION"]), CHECK)
    assert finding.counterexample.reward == 0
    assert finding.counterexample.calls[0]["arguments"]["text"] == "Torn covers"
