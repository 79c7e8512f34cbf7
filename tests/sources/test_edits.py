import json
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor import AuditError
from auditor.benchmark import Edit, Place
from auditor.benchmark.values import dig
from auditor.sources.edits import edited

TEXT = st.text('a"\\,:]}é\n ', max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 99) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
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


def test_a_spreadsheet_is_refused(tmp_path):
    with pytest.raises(AuditError, match="only JSON"):
        changed(tmp_path / "t.csv", b"a,b\n1,2\n", ("set", (1, "a"), 3))
