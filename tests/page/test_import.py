"""The page and `read_entries` read a file alike, or refuse it alike."""

import pytest
from playwright.sync_api import expect
from reviewing import bring, export, visit

from auditor import AuditError
from auditor.release.decisions import read_entries, standing

HEAD = "task_id,rater,broken,reason,task_fingerprint,findings,format_version"
ROW = "7,Zoë,no,fine,fp_a1,fp_b2 fp_c3,1"
READABLE = {
    "bom": f"\ufeff{HEAD}\r\n{ROW}\r\n",
    "old-mac": f"{HEAD}\r{ROW}",
    "semicolons": "sep=;\n" + f"{HEAD}\n{ROW}\n".replace(",", ";").replace("fine", "a, b, c"),
    "tabs": f"{HEAD}\n{ROW}\n".replace(",", "\t"),
    "title-and-gaps": f"Our review,,\n\n{HEAD},,\n,,,,\n{ROW},,\n{HEAD},,\n",
    "headings": "Broken, Task Fingerprint, Note, ID\nWAHR, FP_A1, '+1, 7.0\nFalse, fp_b2,, 8\nn/a,,,9",
    "guard": f'{HEAD}\n7,\'@zoe,0,"\'=1+1 ""x""\nand a line",fp_a1,none,"1,0"\n8,,x,\'tis 5" long,fp_b2',
    "versions": "task,rater,broken,fingerprint,decided_at,replaces\n7,Zoë,yes,a1,at_1,\n7,ZOË,no,a1,at_2,yes_at_1\n"
    "7,Al,yes,a1,at_1,\n8,Al,yes,b2,,\n8,Al,no,b2,,yes_undated\n9,Al,yes,c3,at_3,yes_at_3",
}
UNREADABLE = {
    "": "no column 'task_id'",
    "task_id,broken\n7,no": "no column 'task_fingerprint'",
    f"{HEAD}\n{ROW}\n8,,maybe,,fp_a2": "line 3: broken is 'maybe'",
    f"{HEAD}\n{ROW}\n8,,yes,,": "line 3: no task_fingerprint",
    f'{HEAD}\n8,,yes,"open,fp_a2\n{ROW}': "line 2: a quotation mark is not closed",
    f"{HEAD}\n{ROW},more": "line 2: more cells than headings",
    f"{HEAD},Broken\n{ROW},yes": "line 1: two columns are called 'broken'",
    f"{HEAD}\n{ROW}0": "written in format version 10",
}


@pytest.fixture
def empty(cli, page, tmp_path):
    cli("run", "demo", "--task", "new-phone", "--out", tmp_path)
    return visit(page, tmp_path)


def told(entries):
    return {entry: entry.extra for entry in entries}


def test_what_the_page_imports_and_exports_is_what_the_gate_reads(empty, tmp_path):
    files = {name: text.encode() for name, text in READABLE.items()} | {"utf-16": READABLE["tabs"].encode("utf-16")}
    for name, content in files.items():
        file = tmp_path / f"{name}.csv"
        file.write_bytes(content)
        bring(empty, file)
        export(empty, tmp_path / "out.csv")
        assert told(read_entries([tmp_path / "out.csv"])) == told(standing(read_entries([file]))) != {}, name
        empty.click(".imported button")


def test_a_file_that_cannot_be_read_is_named_and_changes_nothing(empty, tmp_path):
    file = tmp_path / "bad.csv"
    for text, problem in UNREADABLE.items():
        file.write_text(text, encoding="utf-8")
        with pytest.raises(AuditError, match=problem):
            read_entries([file])
        empty.set_input_files("#files", file)
        expect(empty.locator("#refusals")).to_contain_text(problem)
    assert empty.evaluate("localStorage.length") == 0

    file.write_bytes(f"{HEAD}\n{ROW}".encode("cp1252"))
    (tmp_path / "good.csv").write_text(f"{HEAD}\n8,Al,yes,,fp_b2")
    bring(empty, tmp_path / "good.csv", file)
    expect(empty.locator("#refusals")).to_contain_text("bad.csv was not imported: not UTF-8 text. Save it as")
    empty.reload()
    assert [row["rater"] for row in export(empty, tmp_path / "out.csv")] == ["Al"]


@pytest.mark.parametrize(
    ("encoding", "choice", "rater", "reason"),
    [("cp1252", None, "Zoë", "déjà vu, “très” bien"), ("cp1251", "Cyrillic", "Ирина", "задача верна, всё хорошо")],
)
def test_a_code_page_is_read_once_the_reviewer_has_seen_its_words(empty, tmp_path, encoding, choice, rater, reason):
    file, workbook = tmp_path / "excel.csv", tmp_path / "book.csv"
    file.write_bytes(f'{HEAD}\r\n7,{rater},no,"{reason}",fp_a1,fp_b2,1\r\n'.encode(encoding))
    workbook.write_bytes(b"PK\x03\x04\x9c\xe9")
    empty.set_input_files("#files", [file, workbook])
    expect(empty.locator("#refusals .banner")).to_contain_text(["Save it as “CSV UTF-8”"] * 2)
    if choice:
        empty.select_option(".code-page select", choice)
    expect(empty.locator(".code-page b")).to_contain_text(rater)
    assert empty.evaluate("localStorage.length") == 0
    empty.click(".code-page button")
    expect(empty.locator("#refusals .banner")).to_contain_text(["book.csv"])
    assert [(row["rater"], row["reason"]) for row in export(empty, tmp_path / "out.csv")] == [(rater, reason)]
    assert read_entries([tmp_path / "out.csv"]) == read_entries([file])
