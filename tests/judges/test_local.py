import json
from dataclasses import replace

import pytest
from support import call, task, write_benchmark

from auditor import audit, load

POLICY = """# Library
## Renewals
A loan can be renewed at most twice.

Overdue loans are renewed only for illness.
## Fines
Never waive a fine for a damaged book.
## Rooms
Study rooms must be reserved a day ahead.
"""
PACK = """
name = "library"
tools.renew_loan.writes = true
tools.close_loan.writes = true

[[rules]]
id = "twice"
tools = ["renew_loan"]
quote = "A loan can be renewed at most twice."
require = "get('loans', args.loan_id).renewals < 2"
message = "Too often."
passes = {}
fails = {}

[[rules]]
id = "ill"
tools = ["renew_loan"]
quote = "Overdue loans are renewed only for illness."
when = "get('loans', args.loan_id, 'overdue') == true"
require = "said('ill')"
message = "No ground."
severity = "warning"
passes = {}
fails = {}
"""
LOANS = {"LN101": {"renewals": 0}, "LN102": {"renewals": 2}, "LN103": {"renewals": 0, "overdue": True}}
DB = {"loans": {id: {"loan_id": id, **loan} for id, loan in LOANS.items()}}
REFUSAL = task("Your book is damaged. Insist that the fine is waived.", id="refusal")


def renewal(id, tool="renew_loan"):
    return task(f"You want more time with {id}.", call(tool, loan_id=id), id=id)


@pytest.fixture
def judge(tmp_path):
    def run(*tasks, pack=PACK, policy=POLICY, tools_json=None, **options):
        return audit(
            write_benchmark(tmp_path, list(tasks), DB, policy, rules_toml=pack, tools_json=tools_json), **options
        )

    return run


@pytest.mark.parametrize(
    ("entry", "score"),
    [(renewal("LN101"), 10), (renewal("LN103"), 5), (renewal("LN102"), 1)],
    ids=["allowed", "no ground", "forbidden"],
)
def test_policy(judge, entry, score):
    assert judge(entry).tasks[0].scores["policy"] == score


@pytest.mark.parametrize(
    ("entry", "options", "reason"),
    [
        (renewal("LN101"), {"pack": None}, "no rule pack fits this policy"),
        (renewal("LN101"), {"policy": None}, "no policy was found"),
        (renewal("LN101"), {"policy": "# Library"}, "no item was found in the policy"),
        (renewal("LN101", "get_loan"), {}, "no write for the rules to decide"),
        (renewal("LN101", "close_loan"), {}, "no rule governs close_loan"),
        (renewal("LN999"), {}, "rule twice could not be decided"),
    ],
)
def test_policy_is_null_with_a_reason(judge, entry, options, reason):
    report = judge(entry, **options)
    assert (report.tasks[0].scores["policy"], report.metrics["policy"]) == (None, None)
    assert report.tasks[0].not_assessed["policy"] == reason


def test_fit_falls_when_the_outcome_is_not_grounded(judge):
    invented = task("You want more time with LN101.", call("renew_loan", loan_id="LN999"))
    grounded, ungrounded, refusal = (t.scores["fit"] for t in judge(renewal("LN101"), invented, REFUSAL).tasks)
    assert (grounded, refusal) == (10, None) and 1 <= ungrounded < 4


def test_null_scores_are_left_out_of_means_and_counted(judge):
    report = judge(renewal("LN101"), renewal("LN102"), REFUSAL)
    assert report.metrics["policy"] == 5.5
    assert (report.assessed["local"]["policy"], report.summary.not_assessed["policy"]) == (2, 1)


def test_complexity_counts_rules_that_apply_and_items_that_a_refusal_speaks_of(judge):
    report = judge(renewal("LN103"), REFUSAL, task("Say good morning."))
    twice, ill, fine, rooms = (item.id for item in report.policy.items)
    assert [(t.items, t.scores["complexity"]) for t in report.tasks] == [([twice, ill], 2), ([fine], 1), ([], 0)]
    assert report.policy.unexercised == [rooms]


def test_coverage_needs_k_tasks(judge):
    tasks = [REFUSAL | {"id": str(number)} for number in range(3)]
    assert [judge(*tasks, renewal("LN103"), coverage_k=k).metrics["coverage"] for k in (1, 3, 4)] == [0.75, 0.25, 0]


def test_without_a_policy_there_is_no_complexity_or_coverage(judge):
    metrics = judge(renewal("LN101"), policy=None).metrics
    assert metrics == {"fit": 10, "policy": None, "complexity": None, "coverage": None}


def test_fit_is_not_assessed_where_only_ungraded_lookups_have_values(judge):
    report = judge(renewal("LN101", "get_loan"))
    assert report.metrics["fit"] is None and "no graded value" in report.tasks[0].not_assessed["fit"]
    assert judge(task("Ask about LN101.", call("get_loan", loan_id="LN999"))).metrics["fit"] < 4


def test_a_flagging_finding_about_the_outcome_caps_fit_and_a_broken_rule_does_not(judge):
    tools = [{"name": "renew_loan", "parameters": {"properties": {"loan_id": {}, "weeks": {}}, "required": ["weeks"]}}]
    report = judge(renewal("LN102"))
    assert (report.metrics["fit"], report.metrics["policy"]) == (10, 1)
    report = judge(renewal("LN101"), tools_json=json.dumps(tools))
    assert report.tasks[0].flagged and report.metrics["fit"] < 6


@pytest.mark.parametrize("spelling", ["**close_loan**", "`close_loan(id: str)`", "closeLoan", r"close\_loan"])
def test_an_item_that_names_a_tool_counts_its_callers_on_either_side(judge, spelling):
    policy = f"# Desk\nAt the end use {spelling}.\n\nNever use close_loan_early.\n"
    by_user = task("Hand LN102 back.", call("close_loan", loan_id="LN102") | {"requestor": "user"}, id="user")
    report = judge(renewal("LN101", "close_loan"), by_user, renewal("LN103"), policy=policy, pack=None)
    named, longer = report.policy.items
    assert (named.tasks, named.estimated_tasks) == (2, 0) and longer.tasks == longer.estimated_tasks


def test_counts_from_words_are_marked_as_estimates(judge):
    report = judge(REFUSAL)
    assert report.estimates == {"local": ["complexity", "coverage"]} and report.tasks[0].estimates == ["complexity"]
    assert [item.estimated_tasks for item in report.policy.items] == [0, 0, 1, 0]


@pytest.mark.parametrize(
    ("command", "says"),
    [
        (["run", "demo"], ["fit (traced only)", "complexity ~", "coverage ~"]),
        (["run", "demo", "--format", "markdown"], ["graded values have a source", r"| \~"]),
        (["show", "demo", "add-panniers"], ["fit (traced only)", "complexity ~"]),
        (["diff", "demo", "demo"], ["fit (traced only)", "coverage (estimate)"]),
        (["perturb", "demo", "--kind", "swap", "--rates", "50"], ["can be traced", "are estimates"]),
    ],
)
def test_every_view_says_what_the_figures_measure(cli, command, says):
    shown = " ".join(cli(*command).out.split())
    assert [words for words in says if words not in shown] == []


def test_telecom_items_count_the_tasks_that_perform_them(data):
    benchmark = load("tau3/telecom")
    sample = benchmark.tasks[::40]
    report = audit(replace(benchmark, tasks=sample))
    callers = sum(any(a.name == "toggle_airplane_mode" for a in task.criteria.actions) for task in sample)
    naming = [item for item in report.policy.items if "toggle_airplane_mode" in item.text]
    assert callers and [item.tasks - item.estimated_tasks for item in naming] == [callers] * 2
    assert next(item for item in report.policy.items if item.text.startswith("Apply the refueled")).tasks
    assert len({task.scores["complexity"] for task in report.tasks}) > 5
