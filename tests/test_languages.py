"""A benchmark in another language gets no flag for it, and its wrong values are still caught."""

import json
import re
import sys
import tomllib
from functools import cache
from pathlib import Path

import pytest
from support import DEMO, call, found, read_tasks, task, write_benchmark

from auditor import audit

TRANSLATIONS = Path(__file__).parent / "translations"


def demo_in(folder, language, *, pack, tools):
    """The demo with its scenarios translated, and its tools' names too if `tools`. No language leaves it English."""
    words = tomllib.loads((TRANSLATIONS / f"{language}.toml").read_text("utf-8")) if language else {}
    tasks = read_tasks(DEMO)
    for entry in tasks if language else ():
        entry["user_scenario"] = {"instructions": words["scenarios"][entry["id"]]}
    files = {file.name: file.read_text("utf-8") for file in DEMO.iterdir() if file.is_file()}
    files["tasks.json"] = json.dumps(tasks)
    if not pack:
        # Without its own policy, no shipped pack applies either.
        del files["rules.toml"]
        files["policy.md"] = re.sub(r"(?<=\w) (?=[a-z])", " so ", files["policy.md"])
    folder.mkdir()
    for name, text in files.items():
        for english, translated in words["tools"].items() if language and tools else ():
            text = text.replace(f"tools.{english}", f'tools."{english}"') if name == "rules.toml" else text
            text = re.sub(rf"\b{english}\b", translated, text)
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="module")
def in_english(tmp_path_factory):
    @cache
    def report(pack, replay):
        return audit(demo_in(tmp_path_factory.mktemp("demo") / "en", None, pack=pack, tools=False), replay=replay)

    return report


def flagged(report):
    return {entry.id for entry in report.tasks if entry.flagged}


@pytest.mark.parametrize("language", ["de", "zh"])
@pytest.mark.parametrize(
    "pack, tools, replay",
    [(True, False, None), (True, True, None), (False, True, None), (False, True, sys.executable)],
    ids=["scenarios", "tools", "no pack", "replay"],
)
def test_translating_the_demo_adds_no_flag(tmp_path, in_english, language, pack, tools, replay):
    english = in_english(pack, replay)
    translated = audit(demo_in(tmp_path / language, language, pack=pack, tools=tools), replay=replay)
    assert flagged(translated) <= flagged(english)
    assert "new-phone" in flagged(translated)
    [unread] = [finding for finding in translated.findings if finding.subject == "language"]
    assert len(unread.tasks) == len(translated.tasks)
    assert not [finding for finding in english.findings if finding.subject == "language"]


SCENARIOS = {
    "zh": "你的编号是U1001。请把邮箱改为new@example.com，并预约2025年7月3日。",
    "ja": "あなたのIDはＵ１００１です。メールをnew@example.comに変更し、２０２５年７月３日に予約してください。",
    "ko": "당신의 아이디는 U1001입니다. 연락처를 new@example.com으로 바꾸고 2025년 7월 3일에 예약하세요.",
    "th": "รหัสของคุณคือU1001ต้องการเปลี่ยนอีเมลเป็นnew@example.comและจองที่ 3 กรกฎาคม",
    "ar": "رقمك هو \u200eU1001\u200f. غيّر بريدك إلى \u202anew@example.com\u202c واحجز في ٣ يوليو ٢٠٢٥.",
    "hi": "आपकी आईडी U1001 है। ईमेल बदलकर new@example.com करें और ३ जुलाई २०२५ की बुकिंग करें।",
    "ru": "Ваш номер U1001. Смените почту на new@example.com и запишитесь на 3 июля 2025 года.",
    "tr": "Numaranız U1001'dir. E-postanızı new@example.com yapın ve 3 Temmuz 2025'te yer ayırtın.",
    "fr": "Votre identifiant est U1001. Remplacez votre courriel par new@example.com et réservez le 3 juillet 2025.",
    "es": "Tu identificador es U1001. Cambia tu correo a new@example.com y reserva para el 3 de julio de 2025.",
}
USERS = {f"U100{n}": {"user_id": f"U100{n}", "name": f"Ann Lee{n}", "email": f"ann{n}@example.com"} for n in (1, 2)}


def audited(folder, scenario, **changed):
    arguments = {"user_id": "U1001", "email": "new@example.com", "date": "2025-07-03"} | changed
    tasks = [task(scenario, call("update_booking", **arguments))]
    return audit(write_benchmark(folder, tasks, {"users": USERS})).tasks[0]


@pytest.mark.parametrize("language", SCENARIOS)
def test_values_are_traced_in_any_script(tmp_path, language):
    scenario = SCENARIOS[language]
    assert not [finding for finding in audited(tmp_path, scenario).findings if finding.severity != "note"]
    assert found(audited(tmp_path, scenario, email="ew@example.com"), "ungrounded-value")
    assert found(audited(tmp_path, scenario, date="2025-08-14"), "ungrounded-value")
    assert found(audited(tmp_path, scenario, user_id="U1002"), "foreign-record")


@pytest.mark.parametrize(
    "scenario",
    [
        "Ваш номер U1001, почта new@example.com. Запишитесь на послезавтра.",
        "Du bist U1001 mit der Adresse new@example.com. Buche drei Tage nach dem 30. Juni.",
        "Vous êtes U1001, à l'adresse new@example.com. Réservez le jeudi qui suit le 30 juin.",
        "You are U1001, and your new email is new@example.com. You arrive on 3 de julio de 2025.",
    ],
)
def test_a_date_that_cannot_be_read_is_not_missing(tmp_path, scenario):
    assert not found(audited(tmp_path, scenario), "ungrounded-value")


def test_a_name_is_known_in_another_grammatical_case(tmp_path):
    scenario = "Ваш номер U1001, почта new@example.com. Запись на 3 июля нужна для Анны Петровой."
    assert not found(audited(tmp_path, scenario, full_name="Анна Петрова"), "ungrounded-value")
    assert found(audited(tmp_path, scenario, full_name="Анна Иванова"), "ungrounded-value")


def test_said_is_undecided_on_a_scenario_that_it_cannot_read(tmp_path):
    report = audit(demo_in(tmp_path / "de", "de", pack=True, tools=False), tasks=["cancel-tomorrow"])
    [finding] = found(report.tasks[0], "policy-rule")
    assert finding.severity == "note" and "another language" in finding.model_dump_json()


GERMAN_LOOKUPS = {
    "find_user_id_by_name_zip": "kunde_nach_name_ermitteln",
    "get_user_details": "kundendaten_abrufen",
    "get_order_details": "bestellung_abrufen",
    "get_product_details": "produkt_abrufen",
}


def test_renaming_retails_lookups_adds_no_warning_and_keeps_their_unknown_ids(tmp_path, data):
    def audited_with(names):
        retail = data / "tau3" / "retail"
        tasks = read_tasks(retail)
        for action in (action for entry in tasks for action in entry["evaluation_criteria"]["actions"]):
            action["name"] = names.get(action["name"], action["name"])
        # Without the policy, no shipped pack applies.
        return audit(write_benchmark(tmp_path / str(len(names)), tasks, (retail / "db.json").read_text("utf-8")))

    def findings(report, check=None):
        every = ((entry.id, f.check, f.severity) for entry in report.tasks for f in entry.findings)
        return {finding for finding in every if check in (None, finding[1]) and finding[2] != "note"}

    english, german = audited_with({}), audited_with(GERMAN_LOOKUPS)
    assert flagged(german) <= flagged(english) and findings(german) <= findings(english)
    assert findings(german, "unknown-id") == findings(english, "unknown-id") != set()


def test_an_unknown_id_after_a_seeming_lookup_is_no_error(tmp_path):
    def moving(user_id, id):
        actions = call("kunde_abrufen", email="ann1@example.com"), call("umziehen", user_id=user_id, floor=2)
        return task("Du bist ann1@example.com.", *actions, id=id, reward_basis=["ACTION"])

    tasks = [*(moving("U1001", str(n)) for n in range(3)), moving("U1009", "wrong")]
    report = audit(write_benchmark(tmp_path, tasks, {"users": USERS}), tasks=["wrong"])
    assert [finding.severity for finding in found(report.tasks[0], "unknown-id")] == ["warning"]
