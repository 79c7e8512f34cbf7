import pytest
from support import call, task, write_benchmark

JUDGE = "class Own:\n    name, version = 'own', '1'\n    def __call__(self, cases, findings): return {}"
FORMAT = """
tasks = [Task("a", Scenario({{"ask": "Say 4711."}}), Criteria(must_say=("4711",)))]
parts = dict(name="own", grading="", recognises=lambda source: source.path.suffix == ".own")
parts |= dict(read=lambda source: Benchmark(source.name, tasks), grade=lambda *_: Grade({{Part.WORDS: False}}))
Own = Format(**parts | dict({}))
"""
FOUND = "Own.finding({}, 'none', 'Odd.', advice='Mend it.', subject='')"

FAULTS = [
    *((group, "import absent_module", "No module named 'absent_module'") for group in ("checks", "formats", "judges")),
    *((group, "Own = 7", "gave int, not") for group in ("checks", "formats", "judges")),
    ("checks", "raise SystemExit(0)", "SystemExit"),
    ("checks", "def (", "SyntaxError"),
    ("checks", "Own = Check('other', '', on_task=list)", "calls itself 'other'"),
    ("checks", "Own = Check('own', 'Does nothing')", "on_task or on_set"),
    ("checks", "Own = Check('own', '', on_task=lambda case: 1 / 0)", "on task t, raised ZeroDivisionError"),
    ("checks", "Own = Check('own', '', on_task=lambda case: ['bad'])", "reported str"),
    ("checks", "Own = Check('own', '', on_task=lambda case: None)", "TypeError"),
    ("checks", f"Own = Check('own', '', on_task=lambda case: [{FOUND.format(7)}])", "weight 7"),
    ("checks", f"Own = Check('own', '', on_set=lambda context: [('t', {FOUND.format(0)})])", "pairs"),
    ("formats", FORMAT.format("recognises=lambda source: {}['key']"), "recognises raised KeyError"),
    ("judges", JUDGE.format("1 / 0"), "ZeroDivisionError"),
    ("judges", JUDGE.format("[]"), "gave 0 for 1"),
    ("judges", JUDGE.format("[{'fit': 3}]"), "gave dict, not Verdict"),
    ("judges", JUDGE.format("[Verdict({'fit': 'good'})]"), "scores.fit"),
    ("judges", JUDGE.format("[Verdict({'fit': float('nan')})]"), "nan for fit"),
    ("judges", JUDGE.format("[Verdict({'style': 3})]"), "scored 'style'"),
]


@pytest.fixture
def sound(tmp_path):
    return write_benchmark(tmp_path / "sound", [task("Say hello.")], {"users": {"ann": {}}}, "Agents must be kind.")


@pytest.mark.parametrize(("group", "code", "cause"), FAULTS, ids=[f"{group}: {cause}" for group, _, cause in FAULTS])
def test_a_faulty_plug_in_is_named_and_costs_only_its_own_work(cli, install, sound, group, code, cause):
    before = cli("run", sound, "--format", "json").json
    install("their-package", code, **{group: {"own": "Own"}})
    result = cli("check", sound, "--format", "json", *(("--judge", "own") if group == "judges" else ()))
    [reason] = result.json["incomplete"]
    assert result.status == 3 and "'own' of the package their-package" in reason and cause in reason
    assert result.json["tasks"][0]["findings"] == before["tasks"][0]["findings"] != []
    assert [plugin["status"] for plugin in result.json["plugins"]] == ["failed"]


@pytest.mark.parametrize(("group", "name"), [("checks", "unknown-id"), ("formats", "tau"), ("judges", "local")])
def test_a_name_of_the_products_own_is_refused(cli, install, sound, group, name):
    install("their-package", **{group: {name: "Own"}})
    result = cli("run", sound, "--format", "json")
    assert result.status == 3 and "audit itself already has" in result.json["incomplete"][0]
    assert not any("package" in check for check in cli("list", "--format", "json").json["checks"])


def test_of_two_with_one_name_the_second_is_refused(cli, install, sound):
    for package in ("first", "second"):
        install(package, "Own = Check('own', '', on_task=lambda case: [])", checks={"own": "Own"})
    [reason] = cli("run", sound, "--format", "json").json["incomplete"]
    assert "package second failed: first already has" in reason


def test_an_error_still_fails_the_gate_and_the_screen_gives_the_cause(cli, install):
    install("their-package", "import absent_module", checks={"own": "Own"})
    assert cli("check", "demo").status == 1
    for shown in (cli("run", "demo"), cli("list")):
        assert "their-package" in shown.out and "absent_module" in shown.out


@pytest.mark.parametrize("skipped", ["own", "other, Their_Package", "all"])
def test_a_plug_in_that_is_switched_off_is_not_imported(cli, install, sound, monkeypatch, skipped):
    install("their-package", "import absent_module", checks={"own": "Own"}, judges={"own": "Own"})
    monkeypatch.setenv("AUDIT_SKIP_PLUGINS", skipped)
    result = cli("check", sound, "--ignore", "own", "--format", "json")
    assert result.status == 0 and [plugin["status"] for plugin in result.json["plugins"]] == ["off", "off"]
    assert "switched off" in cli("run", sound, "--judge", "own").err


def test_a_check_that_fails_on_one_task_keeps_its_other_findings_and_cannot_print_into_the_report(
    cli, install, tmp_path
):
    code = f"Own = Check('own', '', on_task=lambda case: print('hi') or [{FOUND.format('1 / int(case.task.id)')}])"
    install("their-package", code, checks={"own": "Own"})
    folder = write_benchmark(tmp_path, [task("One.", call("a"), id="0"), task("Two.", call("b"), id="1")])
    failed, found = cli("run", folder, "--format", "json").json["tasks"]
    assert "own" in failed["not_assessed"] and found["findings"][0]["check"] == "own"
    assert cli("run", folder, "--ignore", "own").status == 0


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ("grade=lambda *_: 1 / 0", 3, "grade, on task a, raised ZeroDivisionError"),
        ("grade=lambda *_: 1.0", 3, "gave float, not Grade"),
        ("read=lambda source: 1 / 0", 2, "read raised ZeroDivisionError"),
        ("read=lambda source: Benchmark('b', [Task('a', 'Say 4711.')])", 2, "tasks[0].scenario"),
        ("name='other'", 2, "calls itself"),
    ],
)
def test_a_format_that_fails_on_its_own_file(cli, install, tmp_path, change, status, cause):
    install("their-package", FORMAT.format(change), formats={"own": "Own"})
    (file := tmp_path / "set.own").write_text("?")
    result = cli("run", file, "--format", "json")
    told = " ".join(result.json["incomplete"]) if status == 3 else result.err
    assert result.status == status and "their-package" in told and cause in told
    assert "inaction-passes" not in result.out
