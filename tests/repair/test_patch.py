import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import task, write_benchmark

from auditor import load
from auditor.benchmark import Edit, Place
from auditor.errors import AuditError
from auditor.repair.patch import Change, as_patch, changes, conflict
from auditor.sources import format_named

WORDS = st.text('a"\\,;é中\n ', max_size=5).map("é{}a".format)
SAVED = [("", "utf_8"), ("\ufeff", "utf_8"), ("\ufeff", "utf_16_le"), ("\ufeff", "utf_16_be")]


def git_apply(folder, patch):
    subprocess.run(["git", "apply", "-"], input=patch, cwd=folder, check=True, capture_output=True)


def document(value):
    return json.dumps(value, indent=2, ensure_ascii=False)


def lines(rows):
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)


def rows(texts):
    return [{"prompt": text, "expected": "Greets."} for text in texts]


def delimited(mark, texts):
    return "\n".join([f"prompt{mark}expected", *('"' + text.replace('"', '""') + f'"{mark}Greets.' for text in texts)])


def bfcl(texts):
    turns = [[[{"role": "user", "content": text}]] for text in texts]
    return {
        "set.json": lines(
            {"id": str(n), "question": one, "initial_config": {}, "involved_classes": []} for n, one in enumerate(turns)
        ),
        "possible_answer/set.json": lines({"id": str(n), "ground_truth": [[]]} for n in range(len(texts))),
        "multi_turn_func_doc/depot.json": lines([{"name": name, "parameters": {}} for name in ("pack", "send")]),
    }


LAYOUTS = {
    "tau": lambda texts: {"tasks.json": document([task(text, id=str(n)) for n, text in enumerate(texts)])},
    "tau files": lambda texts: {f"tasks/task_{n}.json": document(task(t, id=str(n))) for n, t in enumerate(texts)},
    "bfcl": bfcl,
    "json": lambda texts: {"our tasks é.json": document(rows(texts))},
    "jsonl": lambda texts: {"t.jsonl": lines(rows(texts))},
    "csv": lambda texts: {"t.csv": delimited(",", texts)},
    "tsv": lambda texts: {"t.tsv": delimited("\t", texts)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=15, deadline=None)
@given(
    st.lists(WORDS, min_size=2, max_size=4), WORDS, st.sampled_from(["\n", "\r\n"]), st.sampled_from(SAVED), st.data()
)
def test_in_every_format_the_patch_changes_the_edited_text_alone(
    tmp_path_factory, layout, texts, new, end, saved, data
):
    folder, last = tmp_path_factory.mktemp("benchmark"), data.draw(st.sampled_from(["", "\n"]))
    number = data.draw(st.integers(0, len(texts) - 1))
    texts[number] += "\nBye"  # so that a cell shows which line break it uses

    def files(texts):
        contents = LAYOUTS[layout](texts).items()
        return {folder / name: (saved[0] + text + last).replace("\n", end).encode(saved[1]) for name, text in contents}

    for file, content in files(texts).items():
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
    benchmark = load(folder)
    one = benchmark.tasks[number]
    place = format_named(one.format).locate(one, *one.scenario.parts, ())
    git_apply(folder, as_patch(changes(benchmark, [Edit("set", place, new)]), folder))
    found = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert found == files([*texts[:number], new, *texts[number + 1 :]])


@pytest.mark.parametrize("name", ["tasks.json", 'my "best" tasks.json'])
@pytest.mark.parametrize("old", [b"a\rb\r", b"a\r\nb\n\x0c\n", b"caf\xe9\nb"])
def test_the_patch_applies_in_a_folder_deep_in_a_repository(tmp_path, name, old):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    file = write_benchmark(tmp_path / "data" / "shop", None) / name
    file.write_bytes(old)
    git_apply(file.parent, as_patch([Change(file, old, old.replace(b"b", b"B"))], file.parent))
    assert file.read_bytes() == old.replace(b"b", b"B")


def refusal(benchmark, edits):
    try:
        changes(benchmark, edits)
    except AuditError as error:
        return str(error)
    return None


def test_a_file_that_cannot_be_edited_gives_its_reason(tmp_path):
    benchmark = load(write_benchmark(tmp_path, None, t_yaml="- prompt: Hello.\n  expected: Greets.\n"))
    assert "by hand" in refusal(benchmark, [Edit("set", benchmark.tasks[0].places["scenario"], "Hi.")])


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [
        (("set", ("a", 0), 1), ("set", ("a", 0), 2), True),
        (("remove", ("a", 0)), ("set", ("a", 0, "b"), 2), True),
        (("set", ("a",), []), ("insert", ("a", 0), 2), True),
        (("remove", ("a", 0)), ("remove", ("a", 0)), False),
        (("remove", ("a", 0)), ("insert", ("a", 0), 2), False),
        (("remove", ("a", 0)), ("set", ("a", 1, "b"), 2), False),
    ],
)
def test_edits_conflict_just_when_they_cannot_be_made_together(tmp_path, one, other, clash):
    benchmark = load(write_benchmark(tmp_path, [task("Hello.")], db={"a": [{"b": 1}, {"b": 1}]}))
    edits = [Edit(kind, Place(tmp_path / "db.json", path), *value) for kind, path, *value in (one, other)]
    assert conflict(edits[:1], edits[1:]) is conflict(edits[1:], edits[:1]) is bool(refusal(benchmark, edits)) is clash


def test_the_patch_holds_only_the_changed_lines_of_a_file_that_repeats_itself(tmp_path):
    old = [b"{\n", b"same\n", b"again\n", b"}\n"] * 500
    new = [*old[:41], b"new\n", *old[41:1001], *old[1002:1902], b"other\n", *old[1903:]]
    file = tmp_path / "tasks.json"
    file.write_bytes(b"".join(old))
    patch = as_patch([Change(file, b"".join(old), b"".join(new))], tmp_path)
    assert [line for line in patch.splitlines()[2:] if line[:1] in b"+-"] == [b"+new", b"-same", b"-again", b"+other"]
    git_apply(tmp_path, patch)
    assert file.read_bytes() == b"".join(new)
