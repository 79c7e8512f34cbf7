import os
import stat
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given, seed, settings
from hypothesis import strategies as st

from auditor import AuditError, files
from auditor.files import read_json, read_text, read_toml, write_file, write_files
from auditor.sources.documents import read_document


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1, column 1: not valid JSON: the file is empty"),
        ('[{"a": 1}', "the file ends too early"),
        ("[1,\n2,\n]", "a comma after the last entry"),
        ('{"a": 1,}', "a comma after the last entry"),
        ("// tasks\n[]", "JSON has no comments"),
        ("```json\n[]\n```", "a Markdown code fence"),
        ('{"a": 1}\n{"a": 2}', "line 2, column 1: not valid JSON: a second object"),
        ("[\nTrue]", "line 2, column 1: not valid JSON: Expecting value at 'True]'"),
        ("[" * 101 + "]" * 101, "nested deeper than the limit"),
        ("[" * 100_000, "nested deeper than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_json_names_the_file_the_place_and_the_cause(tmp_path, text, message):
    file = tmp_path / "x.json"
    file.write_text(text)
    with pytest.raises(AuditError) as error:
        read_json(file)
    assert str(error.value).startswith(str(file)) and message in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "x.json").write_bytes('{\r\n"name": "Zoë"}'.encode(encoding))
    assert read_json(tmp_path / "x.json") == {"name": "Zoë"}


def test_half_an_escaped_emoji_is_replaced_and_a_whole_one_kept(tmp_path):
    (tmp_path / "x.json").write_text(r'["cut \ud83d", "\ud83d\ude00"]')
    assert read_json(tmp_path / "x.json") == ["cut ?", "😀"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "Zoë pays 5 € – “now”.\n", "plain\n" * 5000 + "¿Señor?"], ids=len)
def test_text_as_windows_saves_it(tmp_path, text, encoding):
    (tmp_path / "x.md").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "x.md") == text


@seed(1)
@settings(deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
@example("Ã© Â£ â€™")
@example("\x00\x01é\x1b")
@example("# coding: cp1252\né")
@example("+/v8 looks like the mark of UTF-7")
def test_valid_utf8_is_never_misread(tmp_path_factory, text):
    file = tmp_path_factory.getbasetemp() / "any.md"
    file.write_bytes(text.encode())
    assert read_text(file) == text


@pytest.mark.parametrize(
    "encoding, text",
    [
        ("gbk", "# 政策\n\n客服必须先核实用户身份。订单发货后不能取消。\n"),
        ("cp1251", "# Правила\n\nАгент обязан проверить личность клиента.\n"),
        ("cp1250", "# Zasady\n\nAgent musi potwierdzić tożsamość klienta.\n"),
        ("cp1250", "Objednávku nelze zrušit po odeslání. Zákazník musí potvrdit změnu.\n"),
        ("cp1252", "El agente debe verificar al cliente. ¿Señor? Mañana.\n"),
        ("cp1252", "The fee is £5. Don’t refund it.\n"),
        ("shift_jis", "返品は三十日以内に限ります。\n"),
    ],
)
def test_a_policy_in_a_code_page_gives_the_right_text(tmp_path, encoding, text):
    (tmp_path / "policy.md").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "policy.md") == text


def test_bytes_that_are_no_known_text_are_refused(tmp_path):
    (tmp_path / "x.md").write_bytes(b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\xff\x81")
    with pytest.raises(AuditError, match="Save the file as UTF-8"):
        read_text(tmp_path / "x.md")


def test_toml_dates_become_text(tmp_path):
    (tmp_path / "x.toml").write_text("day = 2024-05-01\nat = 2024-05-01T09:30:00", encoding="utf-8-sig")
    assert read_toml(tmp_path / "x.toml") == {"day": "2024-05-01", "at": "2024-05-01T09:30:00"}


def test_an_oversized_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 3)
    (tmp_path / "x.json").write_text("[1, 2]")
    with pytest.raises(AuditError, match="larger than the limit"):
        read_json(tmp_path / "x.json")


def test_a_write_makes_its_folders_and_leaves_one_file(tmp_path):
    for content in ("old", "τ"):
        write_file(tmp_path / "a" / "x", content)
    assert [(file.name, file.read_bytes()) for file in (tmp_path / "a").iterdir()] == [("x", "τ".encode())]


@pytest.mark.parametrize(
    ("fault", "raised"), [(OSError(28, "No space left"), AuditError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_write_cut_short_leaves_the_old_file(tmp_path, monkeypatch, fault, raised):
    write_file(tmp_path / "x", "old")

    def half(path, content):
        path.write_text("ne")
        raise fault

    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(raised):
        write_file(tmp_path / "x", "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("x", "old")]


def test_a_pipe_gets_the_text_and_stays_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(tmp_path / "pipe", "τ")
        assert reader.read() == "τ".encode()
    assert [file.is_fifo() for file in tmp_path.iterdir()] == [True]


def test_a_device_gets_the_text():
    terminal, device = os.openpty()
    with os.fdopen(terminal, "rb", 0) as reader, os.fdopen(device):
        write_file(Path(os.ttyname(device)), "text")
        assert reader.read(4) == b"text"


def test_a_file_that_the_shell_holds_open_is_added_to(tmp_path):
    with (tmp_path / "log").open("a") as log:
        print("before", file=log, flush=True)
        write_file(Path(f"/dev/fd/{log.fileno()}"), "text\n")
        print("after", file=log)
    assert (tmp_path / "log").read_text() == "before\ntext\nafter\n"


def test_a_link_stays_a_link_and_its_file_keeps_its_mode(tmp_path):
    link, file = tmp_path / "link", tmp_path / "file"
    link.symlink_to(file)
    write_file(link, "old")
    file.chmod(0o600)
    write_file(link, "new")
    assert link.is_symlink() and file.read_text() == "new" and stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to(path)], ids=["folder", "loop"])
def test_a_place_that_cannot_be_written_leaves_the_other_files_alone(tmp_path, make):
    write_file(tmp_path / "a", "old")
    make(tmp_path / "b")
    with pytest.raises(AuditError, match=r"Cannot write .*b: "):
        write_files({tmp_path / "a": "new", tmp_path / "b": "new"})
    assert (tmp_path / "a").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("level", ["[", "{a: ", "- ", "? "])
def test_deep_yaml_is_refused_before_the_rest_is_read(tmp_path, level):
    (tmp_path / "x.yaml").write_text(level * 20_000 + "\n`not YAML")
    with pytest.raises(AuditError, match="nested deeper than the limit"):
        read_document(tmp_path / "x.yaml", "yaml")


def test_yaml_is_read_up_to_the_limit_however_wide(tmp_path):
    text = "- " + "[" * 99 + "]" * 99 + "\n" + "- []\n" * 200
    (tmp_path / "x.yaml").write_text(text)
    assert read_document(tmp_path / "x.yaml", "yaml") == yaml.safe_load(text)
