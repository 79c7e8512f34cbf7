"""Replay on τ's real tools."""

from support import call, found, read_tasks, task, with_tasks, write_benchmark

from auditor import audit


def having(report, check):
    assert not report.incomplete
    return {task.id: found(task, check) for task in report.tasks if found(task, check)}


def test_retail(tau, data):
    report = audit("tau2/retail", replay=tau)
    severities = {id: [f.severity for f in findings] for id, findings in having(report, "replay-fails").items()}
    assert severities == {"12": ["error"], "13": ["error"], "64": ["warning"], "105": ["error"]}
    assert set(having(report, "order-sensitive")) == {"20", "21", "36", "37", "100"}
    for check in ("rule-mismatch", "unneeded-write", "free-text-state", "unrepeatable-state"):
        assert not having(report, check)
    assert report.task("105").changes == []


def test_airline_payments_are_a_set_and_flights_a_sequence(tau, data):
    messages = {
        id: " ".join(finding.message for finding in findings)
        for id, findings in having(audit("tau3/airline", replay=tau), "order-sensitive").items()
    }
    assert {id for id, text in messages.items() if "payment_methods" in text} == {"14", "20", "23", "24", "25"}
    assert not any("flights" in text for text in messages.values())


def test_telecom_runs_set_up_calls_both_sides_and_assertions(tau, data, tmp_path):
    source = data / "tau3" / "telecom"
    tasks = read_tasks(source)[::200]
    cut = tasks[0] | {"id": "cut", "evaluation_criteria": tasks[0]["evaluation_criteria"] | {"actions": []}}
    report = audit(with_tasks(source, tmp_path, [*tasks, cut]), replay=tau)
    assert set(having(report, "replay-fails")) == {"cut"}
    assert "does not hold" in found(report.task("cut"), "replay-fails")[0].message
    assert {"user's side", "lines"} <= {c.split(".")[0].split("[")[0] for t in report.tasks for c in t.changes}


def test_a_tool_of_another_version_is_no_defect(tau, data, tmp_path):
    source = data / "tau2" / "retail"
    tasks = [read_tasks(source)[0], task("Wrap it.", call("add_gift_wrap"), id="new")]
    report = audit(with_tasks(source, tmp_path, tasks), replay=tau)
    assert [f.subject for f in report.findings if f.check == "version-mismatch"] == ["add_gift_wrap"]
    assert report.task("new").not_assessed["replay"] == "τ's retail domain lacks add_gift_wrap"
    assert report.task("0").changes


def test_a_domain_that_is_not_installed_is_bad_usage(tau, cli, tmp_path):
    result = cli("run", write_benchmark(tmp_path, [task("Feed it.", call("feed_cat"))]), "--replay", tau)
    assert result.status == 2 and "no domain of the installed τ package" in " ".join(result.err.split())


def test_no_env_file_is_loaded(tau, tmp_path):
    tools = """
import os, pathlib, dotenv
dotenv.load_dotenv(pathlib.Path(__file__).with_name(".env"))
def look(db): db["key"] = os.environ.get("OPENAI_API_KEY", "absent")
"""
    write_benchmark(tmp_path, [task("Look.", call("look"))], tools_py=tools, _env="OPENAI_API_KEY=made-up")
    assert audit(tmp_path, replay=tau).task("t").changes == ["key: absent"]
