import json
import shlex

import pytest
from support import DEMO, call, found, task, write_benchmark

from auditor import audit
from auditor.sources import load

MODELS = """
class Shelf(str, Enum):
    FRONT = "front"
    BACK = "back"

class Reader(BaseModel):
    name: str
    friend: Optional["Reader"]
"""
TOOLS = '''
from tau2.environment.toolkit import ToolKitBase, ToolType, is_discoverable_tool, is_tool
from .data_model import Reader, Shelf

raise SystemExit("this file must not be run")

class Desk(ToolKitBase):
    @is_tool(ToolType.WRITE)
    def check_loan(self, loan_id: str, days: int = 7, shelf: Shelf | None = None, readers: list[Reader] = ()):
        """Stamp a loan.

        Args:
            loan_id: The loan.
        """

    @is_tool()
    def open_catalogue(self, order: Literal["title", "year"]): ...

    @is_discoverable_tool(ToolType.GENERIC, mutates_state=True)
    def waive(self, **details): ...

    def assert_stamped(self, loan_id): ...

class Phone(ToolKitBase):
    @is_tool(tool_type=ToolType.WRITE, mutates_state=False)
    def ring(self, number: str): ...
'''
ENVIRONMENT = """
from tau2.domains.library.tools import Desk, Phone

def get_environment(db=None):
    tools = Desk(db)
    return Environment(tools=tools, user_tools=Phone(db))
"""
PLAIN = "def renew(db, loan_id, days=7):\n    db['days'] = days\n"


def package(root, name, **files):
    return write_benchmark(root / "src/tau2/domains" / name, None, **files)


def checkout(root, *actions, tools=TOOLS, environment=ENVIRONMENT, name="library", **criteria):
    package(root, "library", tools_py=tools, data_model_py=MODELS, environment_py=environment)
    return write_benchmark(root / "data/tau2/domains" / name, [task("Stamp my loan.", *actions, **criteria)])


def shapes(folder):
    return [(f.severity, f.message) for f in found(audit(folder).tasks[0], "argument-shape")]


def helper(name, **arguments):
    return {"env_type": "assistant", "func_name": name, "arguments": arguments}


@pytest.mark.parametrize("python", [".venv/bin/python", "venv/Scripts/python.exe"])
def test_finds_the_package_and_the_interpreter_of_a_checkout(tmp_path, monkeypatch, python):
    folder = checkout(tmp_path)
    assert load(folder).code.python is None
    (tmp_path / python).parent.mkdir(parents=True)
    (tmp_path / python).touch()
    (tmp_path / "link").symlink_to(folder)
    monkeypatch.chdir(tmp_path)
    for source in (folder, folder / "tasks.json", "link", "data/tau2/domains/library"):
        code = load(source).code
        assert (code.path, code.python) == (tmp_path / "src/tau2/domains/library", python)


def test_a_package_of_another_name_counts_only_if_it_names_the_data_folder(tmp_path):
    folder = checkout(tmp_path, name="books")
    assert load(folder).code is None
    package(tmp_path, "library", utils_py='DATA = DATA_DIR / "tau2" / "domains" / "books"')
    assert load(folder).code.path.name == "library"


@pytest.mark.parametrize(("sibling", "runs"), [("import json", True), ("import numpy", False)])
def test_our_python_will_do_for_the_standard_library_only(tmp_path, sibling, runs):
    write_benchmark(tmp_path, [task("Renew.")], tools_py=f"import dates\n{PLAIN}", dates_py=sibling)
    assert bool(load(tmp_path).code.python) is runs


def test_reads_schemas_and_marks(tmp_path):
    benchmark = load(checkout(tmp_path))
    marks = {name: (tool.writes, tool.hidden) for name, tool in {**benchmark.tools, **benchmark.user_tools}.items()}
    assert marks == {
        "check_loan": (True, False),
        "open_catalogue": (False, False),
        "waive": (True, True),
        "ring": (False, False),
    }
    assert list(benchmark.user_tools) == ["ring"]
    tool = benchmark.tools["check_loan"]
    assert (tool.description, tool.schema["required"]) == ("Stamp a loan.", ["loan_id"])
    assert tool.schema["properties"] == {
        "loan_id": {"type": "string", "description": "The loan."},
        "days": {"type": "integer", "default": 7},
        "shelf": {"type": "string", "enum": ["front", "back"], "default": None},
        "readers": {
            "type": "array",
            "items": {"type": "object", "properties": {"name": {"type": "string"}, "friend": {}}},
        },
    }


def test_reads_a_toolkit_that_inherits_from_another_domain(tmp_path):
    checkout(tmp_path)
    tools = "from tau2.domains.library.tools import Desk\nclass Branch(Desk):\n  def check_loan(self, card): ..."
    package(tmp_path, "branch", tools_py=tools, environment_py="from .tools import Branch\nEnvironment(tools=Branch())")
    folder = write_benchmark(tmp_path / "data/tau2/domains/branch", [task("Stamp.", call("check_loan", card="c"))])
    assert set(load(folder).tools) == {"check_loan", "open_catalogue", "waive"}
    assert shapes(folder) == []


def test_given_schemas_win_and_take_the_marks(tmp_path):
    listed = [
        {"name": "check_loan", "description": "Given.", "annotations": {"readOnlyHint": True}},
        {"name": "post_notice", "annotations": {"readOnlyHint": True}},
    ]
    tools = load(write_benchmark(checkout(tmp_path), None, tools_json=listed)).tools
    assert (tools["check_loan"].description, tools["check_loan"].writes) == ("Given.", True)
    assert tools["post_notice"].writes is False


@pytest.mark.parametrize(
    ("action", "does_nothing"),
    [(call("check_loan", loan_id="L"), False), (call("open_catalogue", order="year"), True)],
)
def test_marks_outrank_names(tmp_path, action, does_nothing):
    assert bool(found(audit(checkout(tmp_path, action)).tasks[0], "inaction-passes")) is does_nothing


@pytest.mark.parametrize(
    ("action", "basis", "severity", "words"),
    [
        (call("check_loan", loan_id="L", weeks=1), "DB", "error", "passes weeks"),
        (call("check_loan"), "DB", "error", "lacks loan_id"),
        (call("shred"), "ACTION", "error", "not among"),
        (call("assert_stamped", loan_id="L"), "ACTION", "error", "not among"),
        (call("ring") | {"requestor": "user"}, "ACTION", "error", "lacks number"),
        (call("open_catalogue"), "DB", "warning", "lacks order"),
        # The grader compares only what the agent passes, and does not look at who calls.
        (call("open_catalogue", order="year", page=2), "ACTION", "warning", "passes page"),
        (call("ring", number="1"), "ACTION", "warning", "not among"),
    ],
)
def test_a_call_that_must_raise_is_an_error_where_it_is_graded(tmp_path, action, basis, severity, words):
    [(given, message)] = shapes(checkout(tmp_path, action, reward_basis=[basis]))
    assert given == severity and words in message


def test_annotations_and_open_signatures_rule_nothing_out(tmp_path):
    assert shapes(checkout(tmp_path, call("check_loan", loan_id=5, shelf="top"), call("waive", fee=1))) == []


def test_a_missing_assertion_or_set_up_function_is_an_error(tmp_path):
    entry = task("Stamp.", env_assertions=[helper("assert_stamped", loan_id="L"), helper("assert_paid")])
    entry["initial_state"] = {"initialization_actions": [helper("update_db"), helper("lend")]}
    reported = shapes(write_benchmark(checkout(tmp_path), [entry]))
    assert sorted((severity, text.split()[0]) for severity, text in reported) == [
        ("error", "assert_paid"),
        ("error", "lend"),
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"tools": TOOLS.replace("Desk(ToolKitBase)", "Desk(Elsewhere, ToolKitBase)")},
        {"tools": TOOLS.replace("def assert_stamped", "def __getattr__")},
        {"tools": TOOLS + "\nsetattr(Desk, name, function)"},
        {"tools": TOOLS.replace("def assert_stamped", "@my_mark\n    def shred")},
        {"environment": ENVIRONMENT.replace("Desk(db)", "build(db)")},
        {"environment": ENVIRONMENT + "\nclass Own(Environment):\n  def use_tool(self, name): return 1"},
    ],
)
def test_code_that_may_have_more_tools_causes_no_finding(tmp_path, change):
    assert shapes(checkout(tmp_path, call("shred"), reward_basis=["ACTION"], **change)) == []


def test_an_unrelated_tools_py_is_not_held_against_the_calls(tmp_path):
    write_benchmark(tmp_path, [task("Renew.", call("renew"))], tools_py="def plot(results): ...")
    assert shapes(tmp_path) == [] and not load(tmp_path).tools


def test_code_that_does_not_parse_is_reported_and_the_audit_goes_on(tmp_path):
    report = audit(checkout(tmp_path, call("shred"), tools="class Desk(:"))
    assert "tools.py, line 1" in found(report, "argument-shape")[0].message
    assert not found(report.tasks[0], "argument-shape")


def test_a_call_that_fails_in_replay_too_shows_once(tmp_path):
    write_benchmark(tmp_path, [task("Renew.", call("renew", loan_id="L", weeks=1))], {"days": 0}, tools_py=PLAIN)
    assert shapes(tmp_path) == [("error", "renew passes weeks, which the tool does not take.")]
    findings = audit(tmp_path, replay=load(tmp_path).code.python).tasks[0].findings
    assert [f.check for f in findings if f.check in ("argument-shape", "replay-fails")] == ["replay-fails"]


def test_the_summary_gives_a_command_that_replays(cli):
    hint = json.loads(cli("run", str(DEMO), "--format", "json").out)["replay_hint"]
    assert hint["command"] in cli("run", str(DEMO)).out
    replayed = json.loads(cli(*shlex.split(hint["command"])[1:], "--format", "json").out)
    assert replayed["replay_hint"] is None and any(entry["changes"] for entry in replayed["tasks"])


def test_the_summary_says_what_to_put_for_a_missing_interpreter(tmp_path, cli):
    folder = write_benchmark(checkout(tmp_path / "my checkout"), None, {"loans": {}}, "You must be kind.")
    out = cli("run", str(folder)).out
    assert f"audit run '{folder}' --replay PYTHON" in out and "For PYTHON" in out


def test_code_that_only_one_version_has_is_no_change_to_the_tools(tmp_path, cli):
    tasks = [task("Renew.", call("renew", loan_id="L"))]
    bare = write_benchmark(tmp_path / "bare", tasks)
    old = write_benchmark(tmp_path / "old", tasks, tools_py=PLAIN)
    new = write_benchmark(tmp_path / "new", tasks, tools_py=PLAIN.replace("=7", "=14"))
    assert "renew" not in cli("diff", str(bare), str(old)).out
    assert "renew.schema.properties.days.default" in cli("diff", str(old), str(new)).out
