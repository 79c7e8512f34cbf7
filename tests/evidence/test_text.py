import pytest

from auditor.evidence.spelling import Day
from auditor.evidence.text import Text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Cancel order 17.",
        "Mehmet Öztürk. Cancel order W12.",
        "You are 王小明, user id U1001. You want to change your email.",
        "Claim ID LIFE-2024-05.\nLetters of administration\nBeneficiaries already agreed verbally.",
        "You want to send the note «merci pour tout» with your order, and you ask when it will arrive.",
    ],
)
def test_english_may_be_short_or_hold_foreign_names(text):
    assert Text(text).is_english


@pytest.mark.parametrize(
    "text",
    [
        "Bestellung W12 stornieren",
        "取消订单W12",
        "Annuler la commande",
        "Du willst die blaue Jacke von The North Face zurückgeben, weil sie zu klein ist.",
        "你想退掉 The North Face 的蓝色夹克，因为它太小了。",
        "You are Ann and you are polite.\nQuieres devolver la silla porque llegó rota, pero no la mesa.",
    ],
)
def test_a_short_or_mixed_text_is_not_english(text):
    assert not Text(text).is_english


@pytest.mark.parametrize(
    "text, size",
    [
        ("请退还1250元", 1250),
        ("请退还一千二百五十元", 1250),
        ("请退还3万5000元", 35_000),
        ("１２５０円を返してください", 1250),
        ("5만 원을 환불해 주세요", 50_000),
        ("أريد استرداد ١٢٥٠٫٥ دينارا", 1250.5),
        ("मुझे १,२५,००० रुपये वापस चाहिए", 125_000),
        ("Vous voulez récupérer 1\u202f250,50 euros.", 1250.5),
        ("Du willst zweihundertfünfzig Euro zurück.", 250),
        ("Верните мне двести пятьдесят рублей.", 250),
        ("Quieres transferir quince mil pesos a tu cuenta.", 15_000),
    ],
)
def test_a_number_in_another_language(text, size):
    assert size in Text(text).numbers
    assert size + 1 not in Text(text).numbers


@pytest.mark.parametrize(
    "text",
    [
        "Naciste el 4 de mayo de 1991 en la capital.",
        "Вы родились 4 мая 1991 года.",
        "你生于1991年5月4日。",
        "1991년 5월 4일에 태어났습니다.",
        "A születési dátumod 1991. május 4.",
    ],
)
def test_a_date_in_another_language(text):
    assert Text(text).days == {Day(1991, 5, 4)}


@pytest.mark.parametrize(
    "text, said, other",
    [
        ("你是王小明。", "王小明", "王大明"),
        ("저는 김민수입니다", "김민수", "김민서"),
        ("ฉันชื่อสมชายครับ", "สมชาย", "สมหญิง"),
        ("आप मीरा हैं।", "मीरा", "मोरा"),
        ("パンを買う", "パン", "バン"),
        ("Adınız IŞIK olacak", "Işık", "Aşık"),
    ],
)
def test_quoted_text_is_found_in_any_script(text, said, other):
    assert Text(text).has(said)
    assert not Text(text).has(other)
