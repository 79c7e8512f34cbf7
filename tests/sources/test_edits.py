import csv
import io
import json
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor import AuditError, load
from auditor.benchmark import Edit, Place
from auditor.benchmark.values import dig
from auditor.sources.edits import edited

TEXT = st.text('a"\\,:]}é\n ', max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 99) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
CELL = st.text('a",;\t|é\n ', max_size=4).map("é{}a".format)
ENDINGS = st.sampled_from(["\n", "\r\n"])
ENCODINGS = [("", "utf_8"), ("\ufeff", "utf_8"), ("\ufeff", "utf_16_le"), ("\ufeff", "utf_16_be")]


def paths(value, path=()):
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, step)
            yield from paths(child, (*path, step))


def applied(document, kind, path, value):
    document = deepcopy(document)
    parent = dig(document, path[:-1])
    if kind == "remove":
        del parent[path[-1]]
    elif kind == "insert":
        parent.insert(path[-1], value)
    else:
        parent[path[-1]] = value
    return document


@settings(max_examples=150, deadline=None)
@given(
    VALUES,
    VALUES,
    st.sampled_from([2, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(ENCODINGS),
    st.data(),
)
def test_an_edit_gives_the_bytes_that_the_files_own_writer_would(tmp_path_factory, body, new, indent, end, saved, data):
    escapes = data.draw(st.booleans())

    def written(document):
        text = json.dumps(document, indent=indent, ensure_ascii=escapes) + "\n"
        return (saved[0] + text.replace("\n", end)).encode(saved[1])

    document = {"name": "é", "body": [body]}
    path = data.draw(st.sampled_from(list(paths(document))))
    kind = data.draw(st.sampled_from(["set", "remove", "insert" if isinstance(path[-1], int) else "set"]))
    if isinstance(target := dig(document, path), dict | list) and data.draw(st.booleans()):
        kind, path = ("set", (*path, "new")) if isinstance(target, dict) else ("insert", (*path, len(target)))
    file = tmp_path_factory.getbasetemp() / "edited.json"
    file.write_bytes(written(document))
    assert edited(file, [Edit(kind, Place(file, path), new)]) == written(applied(document, kind, path, new))


def changed(file, content, *edits):
    file.write_bytes(content)
    return edited(file, [Edit(kind, Place(file, path), *value) for kind, path, *value in edits])


def test_several_edits_name_the_old_places_and_leave_odd_spelling_alone(tmp_path):
    old = b'{"a" :1.50,  "b": [1,2,3], "c": "\\u00e9\\/ caf\xe9", "d": 1, "d": 2}'
    edits = ("remove", ("b", 0)), ("set", ("b", 2), "é"), ("insert", ("b", 1), 9), ("remove", ("d",))
    new = b'{"a" :1.50,  "b": [9,2,"\\u00e9"], "c": "\\u00e9\\/ caf\xe9"}'
    assert changed(tmp_path / "t.json", old, *edits) == new


def test_json_lines_stay_one_to_a_line(tmp_path):
    old = b'{"a": 1}\r\n\r\n{"a": 2}\n{broken'
    assert changed(tmp_path / "t.jsonl", old, ("set", (2, "a"), [1, 2])) == old.replace(b"2", b"[1, 2]")


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ([("remove", ("z",))], "no such value"),
        ([("set", ("z", "y"), 1)], "no such value"),
        ([("set", ("a", 1), 1)], "no such value"),
        ([("set", ("b", "y"), 1)], "no object"),
        ([("insert", ("a", 5), 1)], "no position"),
        ([("set", ("a", 0), 2), ("remove", ("a",))], "another edit"),
        ([("set", (), 2)], "inside it"),
    ],
)
def test_an_impossible_edit_is_refused(tmp_path, edits, cause):
    with pytest.raises(AuditError, match=cause):
        changed(tmp_path / "t.json", b'{"a": [1], "b": null}', *edits)


@pytest.mark.parametrize(
    ("name", "content"), [("t.xlsx", b"PK\x03\x04"), ("t.yaml", b"a: 1\n"), ("db.toml", b"a = [1, 2]\n")]
)
def test_other_syntaxes_are_refused(tmp_path, name, content):
    with pytest.raises(AuditError, match="only JSON, JSON Lines, CSV and TSV can be edited"):
        changed(tmp_path / name, content, ("set", ("a",), 3))


@settings(max_examples=60, deadline=None)
@given(st.lists(VALUES, min_size=2, max_size=4), VALUES, ENDINGS, st.sampled_from(ENCODINGS), st.booleans(), st.data())
def test_an_edit_to_json_lines_changes_nothing_else(tmp_path_factory, bodies, new, end, saved, escapes, data):
    last = data.draw(st.sampled_from(["", end]))

    def written(rows):
        return (saved[0] + end.join(json.dumps(row, ensure_ascii=escapes) for row in rows) + last).encode(saved[1])

    rows = [{"name": "é", "body": [body]} for body in bodies]
    path = data.draw(st.sampled_from([path for path in paths(rows) if len(path) > 1]))
    kind = data.draw(st.sampled_from(["set", "remove", "insert" if isinstance(path[-1], int) else "set"]))
    file = tmp_path_factory.getbasetemp() / "edited.jsonl"
    assert changed(file, written(rows), (kind, path, new)) == written(applied(rows, kind, path, new))


@settings(max_examples=100, deadline=None)
@given(
    st.lists(st.lists(CELL, min_size=3, max_size=3), min_size=1, max_size=3),
    CELL,
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ENDINGS,
    st.sampled_from(ENCODINGS),
    st.data(),
)
def test_an_edit_to_a_table_changes_one_cell(tmp_path_factory, rows, new, delimiter, quoting, end, saved, data):
    headings, has_last = data.draw(st.permutations(["Prompt", "Notes", "Expected"])), data.draw(st.booleans())

    def written(rows):
        stream = io.StringIO()
        csv.writer(stream, delimiter=delimiter, quoting=quoting, lineterminator=end).writerows([headings, *rows])
        text = stream.getvalue()
        return (saved[0] + (text if has_last else text.removesuffix(end))).encode(saved[1])

    number, column = data.draw(st.integers(0, len(rows) - 1)), headings.index("Prompt")
    if any(mark in rows[number][column] for mark in (delimiter, '"', "\n")):
        new += '"'  # a quoted cell stays quoted, and the writer quotes only where it must
    file = tmp_path_factory.getbasetemp() / "edited.csv"
    file.write_bytes(written(rows))
    place = load(file).tasks[number].places["scenario"]
    assert edited(file, [Edit("set", place, new)]) == written(applied(rows, "set", (number, column), new))


def test_a_cell_stays_text_and_a_title_above_the_table_stays(tmp_path):
    old = b'Our tasks\r\n\r\nid; prompt; expected\r\n1; "Two\r\nlines";Greets.\r\n2; Hello;Greets.\r\n'
    file = tmp_path / "t.csv"
    new = changed(file, old, ("set", (3, "prompt"), "Three\nlines"), ("set", (5, "prompt"), "=1+1"))
    assert new == old.replace(b"Two", b"Three").replace(b"Hello", b"'=1+1")
    file.write_bytes(new)
    assert load(file).tasks[1].scenario.text == "=1+1"


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ([("remove", (1, "a"))], "whole cell"),
        ([("set", (1, "a", 0), "x")], "whole cell"),
        ([("set", (1, "z"), "x")], "which column"),
        ([("set", (2, "b"), "x")], "no cell"),
        ([("set", (1, "a"), "x"), ("set", (1, "a"), "y")], "two edits"),
        ([("set", (1, "a"), "中")], "Save the file as UTF-8"),
    ],
)
def test_an_impossible_edit_to_a_table_is_refused(tmp_path, edits, cause):
    with pytest.raises(AuditError, match=cause):
        changed(tmp_path / "t.csv", "a,b\nUn café très léger,2\n3\n".encode("cp1252"), *edits)
