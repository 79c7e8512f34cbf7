import pytest
from support import call, task, write_benchmark

from auditor import load

HELPERS = """
def _row(db, key): return db["rows"][key]
def _copy(db, key): return dict(db["rows"][key])
"""


@pytest.mark.parametrize(
    ("body", "writes"),
    [
        ("db['rows'][key]['n'] += 1", True),
        ("row = db['rows'].get(key); row.update(n=1)", True),
        ("del _row(db, key)['n']", True),
        ("for row in db['rows'].values(): row['tags'].append(key)", True),
        ("return db['rows'][key]", None),
        ("row = _copy(db, key); row['n'] = 1", None),
        ("row = db['rows'][key]; row = dict(row); row.pop('secret')", None),
        ("tags = db['tags'][:]; tags.sort()", None),
        ("found = []; found.append(db['rows'][key])", None),
    ],
)
def test_only_a_change_to_the_database_itself_marks_a_write(tmp_path, body, writes):
    code = f"{HELPERS}\ndef frob(db, key):\n    {body}\n"
    write_benchmark(tmp_path, [task("Frob it.", call("frob", key="a"))], tools_py=code)
    assert load(tmp_path).tools["frob"].writes is writes
