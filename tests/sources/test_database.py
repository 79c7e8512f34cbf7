import csv
import json
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from support import DEMO, call, task, write_benchmark

from auditor import AuditError, load
from auditor.pipeline import open_context, select_cases
from auditor.repair.model import Unusable
from auditor.repair.rewrite_edits import edits_of
from auditor.repair.rewrite_schema import Rewrite
from auditor.sources.database import read_database

TABLES = json.loads((DEMO / "db.json").read_text())


def grid(table):
    names = list(dict.fromkeys(name for row in table.values() for name in row))
    cells = [[row.get(name) for name in names] for row in table.values()]
    return names, [[json.dumps(cell) if isinstance(cell, dict | list) else cell for cell in row] for row in cells]


def as_sqlite(folder):
    with closing(sqlite3.connect(folder / "db.sqlite")) as connection, connection:
        for name, table in TABLES.items():
            names, rows = grid(table)
            connection.execute(f"CREATE TABLE {name} ({', '.join(names)}, PRIMARY KEY ({names[0]}))")
            connection.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(names))})", rows)


def as_csv(folder, encoding="utf-8", delimiter=",", number=str):
    (folder / "db").mkdir()
    for name, table in TABLES.items():
        names, rows = grid(table)
        rows = [[number(cell) if isinstance(cell, float) else cell for cell in row] for row in rows]
        with (folder / "db" / f"{name}.csv").open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream, delimiter=delimiter).writerows([names, *rows])


def as_german_csv(folder):
    as_csv(folder, "utf-8-sig", ";", lambda number: f"{number:.2f}".replace(".", ","))


@pytest.fixture(params=[as_sqlite, as_csv, as_german_csv])
def demo(request, tmp_path):
    folder = shutil.copytree(DEMO, tmp_path / "demo", ignore=shutil.ignore_patterns("db.json", "__pycache__"))
    request.param(folder)
    return folder


ON_THE_DEMO = {}


@pytest.fixture
def on_the_demo(cli):
    """What a command gives as JSON for the demo itself, to which each form of the database is compared."""

    def run(command, *options):
        if (command, options) not in ON_THE_DEMO:
            ON_THE_DEMO[command, options] = cli(command, DEMO, "--format", "json", *options)
        return ON_THE_DEMO[command, options].json

    return run


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def sqlite(folder, script):
    with closing(sqlite3.connect(folder / "db.sqlite")) as connection:
        connection.executescript(script)
    return read_database(folder, "db")


def table(folder, text, name="orders.csv", tasks=()):
    (folder / "db").mkdir(exist_ok=True)
    (folder / "db" / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_database(folder, "db", tasks)[name.partition(".")[0]]


@pytest.mark.parametrize("options", [[], ["--replay", sys.executable]])
def test_the_same_data_gives_the_same_findings(cli, demo, on_the_demo, options):
    ours, theirs = cli("run", demo, "--format", "json", *options).json, on_the_demo("run", *options)
    assert (ours["tasks"], ours["findings"]) == (theirs["tasks"], theirs["findings"])
    assert "policy-rule" in {finding["check"] for one in ours["tasks"] for finding in one["findings"]}


def test_other_commands_see_no_difference(cli, demo, on_the_demo):
    assert not cli("diff", DEMO, demo, "--format", "json").json["shared_changes"]
    assert cli("show", demo, "book-mountain-trail").out == cli("show", DEMO, "book-mountain-trail").out
    mutate = ("--kind", "mutate", "--per-operator", 5)
    ours, theirs = cli("perturb", demo, *mutate, "--format", "json").json, on_the_demo("perturb", *mutate)
    assert ours["operators"] == theirs["operators"]


def test_fix_repairs_the_tasks_and_leaves_the_database(cli, demo, on_the_demo):
    before, expected = contents(demo), on_the_demo("fix")["repairs"]
    repairs = cli("fix", demo, "--write", "--format", "json").json["repairs"]
    assert [(r["task"], r["verified"]) for r in repairs] == [(r["task"], r["verified"]) for r in expected]
    assert [file.name for file, content in contents(demo).items() if before.get(file) != content] == ["tasks.json"]


def test_an_edit_of_a_record_is_described_and_not_made(demo):
    record = {"path": ["bikes", "B201", "daily_price"], "value": "15"}
    edit = {"summary": "", "mends": [1], "texts": [], "calls": [], "sentences": [], "records": [record]}
    with pytest.raises(Unusable, match=r"Set bikes\.B201\.daily_price to 15 by hand"):
        edits_of(Rewrite.model_validate(edit), select_cases(open_context(demo), ["book-mountain-trail"])[0])


def test_a_plain_table_has_the_database_beside_it(cli, demo):
    (demo / "tasks.json").unlink()
    rows = [
        f"{one},I am maren.oakhurst@example.com. Cancel.,cancel_rental(rental_id='{one}')" for one in ("R1005", "R9999")
    ]
    (demo / "tasks.csv").write_text("\n".join(["id,scenario,expected", *rows]))
    tasks = cli("run", demo, "--format", "json").json["tasks"]
    assert [one["id"] for one in tasks if "unknown-id" in {f["check"] for f in one["findings"]}] == ["R9999"]


def test_two_databases_get_one_message(cli, tmp_path):
    write_benchmark(tmp_path, [task("Hello.")])
    as_sqlite(tmp_path), as_csv(tmp_path)
    result = cli("run", tmp_path)
    assert result.status == 2 and "two databases: db.sqlite and db/." in " ".join(result.err.split())
    (tmp_path / "db.json").write_text('{"a": 1}')
    assert load(tmp_path).database == {"a": 1}
    assert " ".join(cli("run", tmp_path).err.split()).count("Only db.json is read") == 1


def test_a_folder_of_code_is_no_database(tmp_path):
    write_benchmark(tmp_path / "db", None, models_py="")
    assert sqlite(tmp_path, "CREATE TABLE t (a)") == {"t": []}


def test_sqlite_values_and_odd_names(tmp_path):
    (folder := tmp_path / "a b?#%41").mkdir()
    script = """
        CREATE TABLE "the ""order""; list"
            ("group" TEXT PRIMARY KEY, paid BOOLEAN, note, tags, mark, photo, twice AS (paid * 2));
        INSERT INTO "the ""order""; list" VALUES ('007', 1, NULL, '["a"]', x'00ff', zeroblob(99));
        CREATE TABLE seats (flight_id, seat, PRIMARY KEY (flight_id, seat)); INSERT INTO seats VALUES (1, '12');
        CREATE TABLE users (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO users VALUES (5);
        CREATE VIEW everyone AS SELECT * FROM users;
    """
    tables = sqlite(folder, script)
    row = tables.pop('the "order"; list')["007"]
    assert row.pop("photo").startswith("BLOB of 99 bytes") and row.pop("paid") is True
    assert row == {"group": "007", "note": None, "tags": ["a"], "mark": "00ff", "twice": 2}
    assert tables == {"seats": [{"flight_id": 1, "seat": "12"}], "users": {"5": {"id": 5}}}


def test_sqlite_in_wal_mode_is_read_whole_and_nothing_is_written(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db.sqlite")) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (id); INSERT INTO t VALUES ('a');")
        before = contents(tmp_path)
        assert read_database(tmp_path, "db") == {"t": {"a": {"id": "a"}}} and contents(tmp_path) == before
    before = contents(tmp_path)
    assert read_database(tmp_path, "db") == {"t": {"a": {"id": "a"}}} and contents(tmp_path) == before


@pytest.mark.parametrize("damage", [lambda content: content[:5000], lambda content: b"version https://git-lfs\n" * 9])
def test_a_damaged_sqlite_file_is_named(tmp_path, damage):
    as_sqlite(tmp_path)
    (tmp_path / "db.sqlite").write_bytes(damage((tmp_path / "db.sqlite").read_bytes()))
    with pytest.raises(AuditError, match=r"db\.sqlite.*SQLite cannot read it"):
        read_database(tmp_path, "db")


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("pin", ["0860", "4426"], ["0860", "4426"]),
        ("userId", ["7.0", "12", ""], ["7", "12", None]),
        ("zip", ["19122"], ["19122"]),
        ("contact", ["+4477009"], ["+4477009"]),
        ("card", ["4417123412341234"], ["4417123412341234"]),
        ("count", ["0", "-3", "", "N/A"], [0, -3, None, None]),
        ("price", ["14", "14.5", "1,200.50", "1e-05"], [14.0, 14.5, 1200.5, 0.00001]),
        ("price", ["14", "14,5", "1.200,50"], [14.0, 14.5, 1200.5]),
        ("price", ["1,250"], ["1,250"]),
        ("size", ["12", "XL"], ["12", "XL"]),
        ("paid", ["TRUE", "false", ""], [True, False, None]),
        ("insurance", ["yes", "no", "none"], ["yes", "no", "none"]),
        ("tags", ['["a"]', "['b', True]", "{}"], [["a"], ["b", True], {}]),
        ("subject", ["[urgent] Call", "Hello"], ["[urgent] Call", "Hello"]),
    ],
)
def test_a_columns_type(tmp_path, name, cells, values):
    lines = [f'{number},"{cell.replace(chr(34), chr(34) * 2)}"' for number, cell in enumerate(cells)]
    rows = table(tmp_path, "\n".join([f"id,{name}", *lines]))
    assert repr([row[name] for row in rows.values()]) == repr(values)


def test_the_expected_calls_tell_text_from_numbers(tmp_path):
    tasks = load(write_benchmark(tmp_path, [task("Pay.", call("pay", order_id=7, pin="1234"))])).tasks
    assert table(tmp_path, "order_id,pin\n7,1234", tasks=tasks) == {"7": {"order_id": 7, "pin": "1234"}}


@pytest.mark.parametrize(
    "saved",
    [
        "name,order_id\r\nZoë Müller,007\r\n,\r\n".encode("cp1252"),
        "name\torder_id\nZoë Müller\t007\n".encode("utf-16"),
        "sep=;\nname;order_id;;\nZoë Müller;007;;\n",
        "Orders of May,\n\nname, order_id\nZoë Müller, 007\nname, order_id\n",
        ",name,order_id\n0,Zoë Müller,007\n",
    ],
)
def test_tables_as_they_are_saved(tmp_path, saved):
    assert table(tmp_path, saved) == {"007": {"name": "Zoë Müller", "order_id": "007"}}


def test_tables_without_ids_of_their_own(tmp_path):
    assert table(tmp_path, "user_id,n\nu,1\nu,2") == [{"user_id": "u", "n": 1}, {"user_id": "u", "n": 2}]
    assert table(tmp_path, "note\na\nb; c\nd") == [{"note": "a"}, {"note": "b; c"}, {"note": "d"}]
    assert table(tmp_path, "a@example.com\nb@example.com") == ["a@example.com", "b@example.com"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must hold the table's headings"),
        ("order_id,n\nA,1\nA,2", "two rows have the order_id 'A'"),
        ("order_id,n\nA,1\n,2", "row 2 has no order_id"),
        ("id,n,n\nA,1,2", "two columns are called 'n'"),
        ("id,n\nA,1,2", "line 2: more cells than headings"),
        ('id,n\nA,"1\nB,2', "line 2: a quotation mark"),
        ("id,tags\nA,[1]\nB,[2]\nC,[3", "that of row 3 is not valid"),
    ],
)
def test_a_faulty_table_is_named_with_its_cause(tmp_path, text, cause):
    with pytest.raises(AuditError, match=rf"orders\.csv.*{cause}"):
        table(tmp_path, text)


def test_a_table_that_cannot_be_read_is_not_left_out(tmp_path):
    write_benchmark(tmp_path / "db", None, users_xlsx="")
    with pytest.raises(AuditError, match=r"users\.xlsx: save this table as \.csv"):
        table(tmp_path, "id\n1")
