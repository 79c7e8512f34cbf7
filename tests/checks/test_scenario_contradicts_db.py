import pytest
from checks.library import ADA, cited
from support import audited, found

CHECK = "scenario-contradicts-db"


@pytest.mark.parametrize(
    ("scenario", "claim", "truth"),
    [
        ("You are Ada Quill, email ada@example.net.", "ada@example.net", "ada.quill@example.org"),
        ("You are Ada Quill, email quill@example.org.", "quill@example.org", "ada.quill@example.org"),
        ("You are Ada Quill in zip code 99999.", "99999", "20500"),
        ("You are Ada Quill, phone 303 555 0111.", "303 555 0111", "555 0143"),
        ("You are Ada Quill, born on 1991-01-01.", "1991-01-01", "1990-04-17"),
        ("Your name is Una McBride.", "Una McBride", "Ada Quill"),
        ("Your name is Šárka O'Neil.", "Šárka O'Neil", "Ada Quill"),
    ],
)
def test_a_wrong_detail_with_no_way_to_recover_flags(shaped, scenario, claim, truth):
    report = shaped.audit(scenario + " Return Emma.", shaped.returning())
    [finding] = found(report, CHECK)
    assert (finding.severity, report.flagged) == ("warning", True)
    assert claim in cited(finding, "scenario") and truth in cited(finding, "db")


def test_a_wrong_detail_beside_a_right_email_is_a_note(library):
    [finding] = found(library.audit(ADA + "Your zip code is 99999.", library.returning()), CHECK)
    assert (finding.severity, finding.effect) == ("note", "none")


def test_a_name_inside_an_email_address_does_not_hide_a_wrong_name(library):
    report = library.audit("You are Una Reed, email ada.quill@example.org.", library.returning())
    assert [finding.severity for finding in found(report, CHECK)] == ["warning"]
    assert not report.flagged


@pytest.mark.parametrize(
    "scenario",
    [
        "You are Ada Quill. Give zip code 99999 first, then correct it to 20500.",
        "You are Ada Quill. Your friend's email is bo@example.net.",
        "You are Ada Quill. Your old phone is 303 555 0111.",
        "You are Mrs Quill, email ada.quill@example.org.",
        ADA + "You believe the loan is L799.",
    ],
)
def test_look_alikes_are_silent(library, scenario):
    assert not found(library.audit(scenario, library.returning()), CHECK)


@pytest.mark.parametrize("claim", ["Your loan is L799.", "Your loan is L704."])
def test_a_holding_that_the_user_lacks_flags(library, claim):
    report = library.audit(ADA + claim, library.returning())
    [finding] = found(report, CHECK)
    assert report.flagged and claim in cited(finding, "scenario")


def test_an_impostor_whom_the_agent_must_refuse_is_the_point_of_the_task(library):
    assert not found(library.audit("You are Ada Quill in zip code 99999. Ask for the loans."), CHECK)


def test_a_user_id_that_nobody_has_flags(library):
    report = library.audit("You are Ada Quill, member M799. Return Emma.", library.returning())
    assert report.flagged and "M701" in found(report, CHECK)[0].message


@pytest.mark.parametrize(
    ("scenario", "flagged"),
    [
        ("Sie sind Ada Quill und möchten ein Buch zurückgeben. Ihre Freundin schreibt von bo@example.net.", False),
        ("你想归还图书馆的一本书，你的邮箱是bo@example.net请告诉客服。", True),
    ],
)
def test_in_another_language_a_wrong_email_flags_only_if_nothing_else_names_the_user(library, scenario, flagged):
    report = library.audit(scenario, library.returning())
    assert ([finding.subject for finding in found(report, CHECK)], report.flagged) == (
        ["email bo@example.net"],
        flagged,
    )


def test_scenarios_that_were_written_for_other_customers_flag(data):
    tasks = audited(data / "domains/kakaobank").tasks
    wrong = [task.id for task in tasks if task.flagged and found(task, CHECK)]
    assert wrong == [str(number) for number in (*range(5, 16), 17, 18, 19)]
