import shutil

import pytest

SETTINGS = '# Réglages\nsource = "benchmark"\nbaseline = "baseline.json"\n\n[min]\ncoverage = 0.5\n'


@pytest.fixture
def project(tasks, version, baseline, tmp_path, monkeypatch):
    version(tasks.values())
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_windows_saves_them(cli, project, encoding):
    (project / "audit.toml").write_text(SETTINGS, encoding=encoding, newline="\r\n")
    result = cli("check")
    assert result.status == 0 and "in the baseline" in result.out


def test_paths_are_relative_to_the_file(cli, project, monkeypatch):
    (project / "audit.toml").write_text(SETTINGS, encoding="utf-8")
    monkeypatch.chdir(project / "benchmark")
    assert cli("check", "--config", "../audit.toml").status == 0


def test_settings_beside_the_tasks_apply_and_flags_override_them(cli, project):
    (project / "benchmark/audit.toml").write_text('fail-on = "warning"\n')
    command = "check", "benchmark", "--task", "add-panniers"
    assert (cli(*command).status, cli(*command, "--fail-on", "error").status) == (1, 0)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('basline = "baseline.json"', "Did you mean 'baseline'?"),
        ('fail_on = "notes"', "fail_on"),
        ("fail_on = warning", "not valid TOML"),
        ('replay = "python"', "'replay' is no setting"),
        ('baseline = "gone.json"', "gone.json"),
        ("[min]\ncoverage = nan", "must be a number"),
        ("format_version = 2", "Upgrade"),
    ],
)
def test_bad_settings_are_refused(cli, project, text, says):
    (project / "audit.toml").write_text(text)
    result = cli("check", "benchmark")
    assert result.status == 2 and says in result.err


def test_a_source_is_needed(cli, project):
    result = cli("check")
    assert result.status == 2 and "Give a SOURCE" in result.err


@pytest.mark.parametrize("source", ["benchmark", "benchmark/tasks.json"])
@pytest.mark.parametrize(
    "command",
    [
        "run {}",
        "check {}",
        "show {} add-panniers",
        "diff demo {}",
        "validate {} --fixed-in demo",
        "perturb {} --kind swap",
        "rank demo {}",
        "rules test {}",
    ],
)
def test_every_command_reads_the_settings_beside_its_source(cli, project, command, source):
    (project / "benchmark/audit.toml").write_text('rules = "gone.toml"')
    result = cli(*command.format(source).split())
    assert result.status == 2 and "gone.toml" in result.err


@pytest.mark.parametrize(
    ("line", "says"),
    [('unkown-id = "off"', "Did you mean 'unknown-id'?"), ('unknown-id = "warn"', "off, note, warning, error")],
)
def test_a_wrong_check_or_level_is_refused_with_its_file(cli, project, line, says):
    (project / "mine.toml").write_text(f"[checks]\n{line}")
    result = cli("run", "benchmark", "--config", "mine.toml")
    assert result.status == 2 and says in result.err and "mine.toml" in result.err


def test_ignore_wins_over_the_table(cli, project):
    (project / "audit.toml").write_text('source = "benchmark"\n[checks]\nunknown-id = "note"\nno-effect = "note"')
    levels = cli("run", "--ignore", "unknown-id", "--format", "json").json["check_levels"]
    assert levels == {"no-effect": "note", "unknown-id": "off"}


def test_show_takes_the_source_and_not_the_split(cli, project):
    (project / "audit.toml").write_text('source = "benchmark"\nsplit = "none-such"')
    assert cli("show", "add-panniers", "--format", "json").json["id"] == "add-panniers"


def test_one_benchmarks_files_are_not_used_for_another(cli, project):
    (project / "audit.toml").write_text('source = "benchmark"\npolicy = "gone.md"\n[checks]\nno-effect = "off"')
    assert cli("run", "demo", "--format", "json").json["check_levels"] == {"no-effect": "off"}
    assert cli("run", "benchmark/tasks.json").status == 2


def test_a_study_follows_the_checks(cli, project):
    def flagged(*options):
        return cli("perturb", "demo", "--kind", "swap", "--format", "json", *options).json["levels"][0]["flagged"]

    assert flagged("--ignore", "policy-rule") < flagged()


def test_a_diff_reads_each_sides_own_copy_of_the_policy(cli, project):
    shutil.copytree(project / "benchmark", project / "old")
    (project / "old/agent.md").write_text("Refunds take a week.")
    (project / "benchmark/agent.md").write_text("Refunds take a month.")
    (project / "benchmark/audit.toml").write_text('policy = "agent.md"')
    assert "policy" in cli("diff", "old", "benchmark", "--format", "json").json["shared_changes"]
