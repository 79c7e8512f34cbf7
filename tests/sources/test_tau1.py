"""The first τ-bench's Python files. All of them are invented."""

import json

import pytest

from auditor import Action, Attempt, AuditError, Edit, Place, grade, load
from auditor.files import datasets_dir
from auditor.rules.pack import read_pack
from auditor.rules.select import Rulebook
from auditor.sources.policy import split_policy
from auditor.sources.tau1 import FORMAT

JSON = ("--format", "json")
ASK = "You are ann_lee_12. Renew your loan L1001."
BUILT = f'''\
from tau_bench.types import Action, Task

TASKS = [
    Task(
        annotator="é",
        user_id="ann_lee_12",
        instruction="{ASK}",
        actions=[
            Action(name="get_loan", kwargs={{"loan_id": "L1009"}}),
            Action(name="renew_loan", kwargs={{"loan_id": "L1001", "days": -7}}),
        ],
        outputs=["1200"],
    ),
]
'''
ENTRY = {
    "user_id": "ann_lee_12",
    "instruction": ASK,
    "actions": [
        {"name": "get_loan", "arguments": {"loan_id": "L1009"}},
        {"name": "renew_loan", "arguments": {"loan_id": "L1001", "days": -7}},
    ],
    "outputs": ["1200"],
}
PLAIN = f"tasks = [{ENTRY!r}]\n"
TOOL = """\
class {name}(Tool):
    @staticmethod
    def invoke(data, loan_id, days=0):
        {body}

    @staticmethod
    def get_info():
        return {{"type": "function", "function": {{"name": "{name}", "description": ("One " "loan."),
                "parameters": {{"type": "object", "properties": {{"loan_id": {{"type": "string"}}, "days": {{}}}}}}}}}}
"""


@pytest.fixture
def folder(tmp_path):
    loans = {f"L100{n}": {"loan_id": f"L100{n}", "user_id": "ann_lee_12", "fee": 1200} for n in range(1, 6)}
    files = {
        "tasks_test.py": BUILT,
        "wiki.md": "- A loan can be renewed once.",
        "data/loans.json": json.dumps(loans),
        "data/users.json": json.dumps({"ann_lee_12": {"loans": list(loans)}}),
        "tools/__init__.py": "from .a import get_loan\nfrom .b import renew_loan\nALL_TOOLS = [get_loan, renew_loan]\n",
        "tools/a.py": TOOL.format(name="get_loan", body="return data['loans'][loan_id]"),
        "tools/b.py": TOOL.format(name="renew_loan", body="data['loans'][loan_id]['days'] = days"),
    }
    for name, text in files.items():
        (file := tmp_path / "library" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return tmp_path / "library"


def saved(folder, text, name="tasks_test.py"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def test_a_folder_gives_the_test_set_with_its_policy_database_and_tools(folder):
    saved(folder, PLAIN, "tasks.py")
    benchmark = load(folder)
    [task] = benchmark.tasks
    assert (task.id, task.splits, task.scenario.text, task.criteria.must_say) == ("0", ("test",), ASK, ("1200",))
    assert task.criteria.actions[1] == Action("renew_loan", {"loan_id": "L1001", "days": -7})
    assert (list(benchmark.database), len(benchmark.policy.items)) == (["loans", "users"], 1)
    assert {name: tool.writes for name, tool in benchmark.tools.items()} == {"get_loan": None, "renew_loan": True}
    assert "not tasks.py" in benchmark.remarks[0]
    assert load(folder / "tasks.py").tasks[0].fingerprint == task.fingerprint


def test_the_user_is_not_told_the_user_id(folder):
    [task] = load(saved(folder, BUILT.replace("You are ann_lee_12. ", ""))).tasks
    assert "ann_lee_12" not in task.scenario.text and not task.unknown_fields


def test_no_file_is_ever_run(cli, folder, tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    saved(folder, f"{touch}\n" + BUILT.replace("TASKS = [", f"TASKS = [\n    Task(instruction={touch}),"))
    for name in ("tools/__init__.py", "tools/a.py", "data/__init__.py", "__init__.py", "wiki.py"):
        with (folder / name).open("a", encoding="utf-8") as stream:
            stream.write(f"\n{touch}\n")
    assert cli("run", folder, *JSON).json["summary"]["tasks"] == 2
    assert cli("fix", folder, "--write", *JSON).json["repairs"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "entry",
    [
        "Task(instruction=f'{x}')",
        "make(3)",
        "*MORE",
        "Task(**base)",
        "{'instruction': A + B}",
        "{**base}",
        "Task(1)",
        "{1}",
    ],
)
def test_an_entry_that_is_not_literal_costs_one_task(cli, folder, entry):
    saved(folder, BUILT.replace("TASKS = [", f"TASKS = [\n    {entry},"))
    broken, whole = sorted(cli("run", folder, *JSON).json["tasks"], key=lambda task: task["id"])
    [finding] = broken["findings"]
    assert finding["check"] == "malformed-task" and "line 4 " in finding["message"]
    assert "unknown-id" in {finding["check"] for finding in whole["findings"]}


def test_only_a_constructed_task_needs_its_outputs(folder):
    [built] = load(saved(folder, BUILT.replace('outputs=["1200"],', ""))).tasks
    [plain] = load(saved(folder, PLAIN.replace("'outputs'", "'output'"))).tasks
    assert FORMAT.rejection(built).causes == {"outputs": "missing"} and not built.malformed
    assert FORMAT.rejection(plain) is None and "'outputs'" in plain.unknown_fields["output"][1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BUILT[:-3], "cannot be parsed as Python"),
        ("TASKS = [Task(instruction=text) for text in texts]", "tasks that code builds cannot be read"),
        (BUILT + PLAIN, "2 lists of tasks: TASKS"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(folder, text, message):
    with pytest.raises(AuditError, match=message):
        load(saved(folder, text))


def test_what_only_running_would_show_is_said(folder):
    saved(folder, BUILT + "TASKS.reverse()\n")
    saved(folder, "class get_loan:\n    def get_info():\n        return build()\n", "tools/a.py")
    benchmark = load(folder)
    changed, unread = benchmark.remarks
    assert "line 15 uses TASKS" in changed and "a.py, get_info" in unread and not benchmark.tools


def test_a_task_runners_file_does_not_hide_a_table(tmp_path):
    saved(tmp_path, "def build(context):\n    pass\n", "tasks.py")
    saved(tmp_path, "scenario,expected\nHello.,The agent greets.\n", "set.csv")
    assert load(tmp_path).tasks[0].format == "table"


@pytest.mark.parametrize(
    ("output", "said", "passes"),
    [("1200", "It is $1,200.", True), ("1,200", "It is 1,200.", False), ("Help", "HELP", True), ("help", "", False)],
)
def test_outputs_are_looked_for_in_the_agents_own_words(folder, output, said, passes):
    [task] = load(saved(folder, BUILT.replace("1200", output))).tasks
    graded = grade(task, Attempt(said=(said,)))
    assert graded.parts == {"DB": None, "COMMUNICATE": passes} and graded.reward == (None if passes else 0)
    assert grade(task, Attempt(said=(said,), finished=False)).reward == 0


def test_an_expected_message_is_no_call_and_counts_as_said(folder):
    message = 'actions=[Action(name="respond", kwargs={"content": "1200"}),'
    [task] = load(saved(folder, BUILT.replace("actions=[", message))).tasks
    assert len(task.criteria.actions) == 2 and grade(task, Attempt()).parts["COMMUNICATE"]
    assert FORMAT.locate(task, "action 2", ("days",)).path == (0, "actions", 2, "kwargs", "days")


def test_a_finding_points_at_its_line(cli, folder):
    results = cli("run", folder, "--format", "sarif").json["runs"][0]["results"]
    [place] = next(result["locations"] for result in results if result["ruleId"] == "unknown-id")
    assert place["physicalLocation"]["region"]["startLine"] == 9


@pytest.mark.parametrize("as_saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_fix_drops_a_dead_lookup_and_keeps_every_other_byte(cli, folder, as_saved):
    file = saved(folder, as_saved(BUILT))
    [repair] = cli("fix", folder, "--write", *JSON).json["repairs"]
    kept = "".join(line for line in BUILT.splitlines(keepends=True) if "L1009" not in line)
    assert repair["verified"] and file.read_bytes() == as_saved(kept)


@pytest.mark.parametrize("text", [BUILT, PLAIN, " ".join(BUILT.partition("\n\n")[2].split())])
def test_edits_read_back_in_either_form(folder, text):
    [task] = load(file := saved(folder, text)).tasks
    words, call = 'Say "é\\".\n', {"action_id": "0_2", "name": "get_loan", "arguments": {"all": True, "of": None}}
    edits = [
        Edit("set", FORMAT.locate(task, "instruction", ()), words),
        Edit("remove", FORMAT.locate(task, "action 1", ())),
        Edit("insert", Place(file, (0, "actions", 2)), call),
        Edit("set", FORMAT.locate(task, "action 2", ("note",)), [1.5]),
        Edit("insert", Place(file, (0, "outputs", 0)), "7"),
    ]
    [new] = load(saved(folder, FORMAT.edit(file, edits))).tasks
    renewal = Action("renew_loan", {"loan_id": "L1001", "days": -7, "note": [1.5]})
    assert new.criteria.actions == (renewal, Action("get_loan", call["arguments"])) and not FORMAT.rejection(new)
    assert (new.raw["instruction"], new.criteria.must_say) == (words, ("7", "1200"))


def test_edits_that_overlap_are_refused(folder):
    file = folder / "tasks_test.py"
    edits = [Edit("remove", Place(file, (0, "actions", 0))), Edit("set", Place(file, (0, "actions", 0, "name")), "x")]
    with pytest.raises(AuditError, match="two edits change the same value"):
        FORMAT.edit(file, edits)


def test_trials_pair_by_their_task_and_not_its_number(cli, folder, tmp_path):
    def trial(task_id, instruction, graded):
        info = {"task": ENTRY | {"instruction": instruction}, "reward_info": graded}
        return {"task_id": task_id, "reward": 0, "info": info, "traj": [{"role": "assistant", "content": "1200"}]}

    runs = saved(tmp_path, json.dumps([trial(7, ASK, None), trial(0, "Another task.", {})]), "agent.json")
    assert cli("runs", runs, "--source", folder, *JSON).json["tasks"][0]["trials"] == 1
    [regraded] = cli("regrade", folder, "--runs", runs, *JSON).json["trials"]
    assert (regraded["task"], regraded["reward"]) == ("0", 0)
    assert "first τ-bench's format" in cli("regrade", "demo", "--runs", runs).err


@pytest.mark.parametrize("bags", [3, 4])
def test_the_gold_allowance_rule_holds_only_for_its_own_numbers(bags):
    pack = read_pack(datasets_dir() / "packs" / "tau-airline.rules.toml")
    [rule] = [rule for rule in pack.rules if rule.id == "bag-allowance-gold"]
    policy = split_policy("- " + rule.quote.replace("4 free", f"{bags} free"))
    assert (rule in Rulebook(pack, policy).active) == (bags == 4)
