"""`audit rules init`."""

import re
import tomllib

from llm.shop import shop

from auditor.rules.pack import read_pack


def test_the_skeleton_is_a_pack_with_a_stub_for_a_write(cli, tmp_path):
    folder = shop(tmp_path / "shop")
    assert cli("rules", "init", folder, "--out", folder).status == 0
    assert read_pack(folder / "rules.toml").tools["cancel_order"].writes

    text = (folder / "rules.toml").read_text(encoding="utf-8")
    uncommented = re.sub(r"(?m)^# (?=\[\[|\w+ = )", "", text)
    (rule,) = tomllib.loads(uncommented)["rules"]
    assert (rule["tools"], rule["quote"] in (folder / "policy.md").read_text()) == (["cancel_order"], True)


def test_a_quote_survives_any_characters(cli, tmp_path):
    folder = shop(tmp_path / "shop")
    (folder / "policy.md").write_text('- The agent must say "adiós" \\ once,\n  and no more.\n', encoding="utf-8")
    uncommented = re.sub(r"(?m)^# (?=\[\[|\w+ = )", "", cli("rules", "init", folder).out)
    assert tomllib.loads(uncommented)["rules"][0]["quote"] == 'The agent must say "adiós" \\ once, and no more.'


def test_a_long_policy_gives_a_short_start_and_unwritten_rules_cost_no_score(data, cli, tmp_path):
    domain, pack = data / "domains/food_delivery_app", tmp_path / "rules.toml"
    start = cli("rules", "init", domain).out
    assert len(start.splitlines()) < 60
    pack.write_text(re.sub(r"(?m)^# (?=\[\[|\w+ = )", "", start, count=8), encoding="utf-8")
    report = cli("run", domain, "--rules", pack, "--format", "json").json
    assert report["metrics"]["policy"] == 10
    assert any(task["not_assessed"].get("policy", "").startswith("no rule governs") for task in report["tasks"])


def test_a_pack_is_replaced_only_with_force(cli, tmp_path):
    folder = shop(tmp_path / "shop", rules_toml="# mine")
    refused = cli("rules", "init", folder, "--out", folder)
    assert (refused.status, (folder / "rules.toml").read_text()) == (2, "# mine")
    assert cli("rules", "init", folder, "--out", folder, "--force").status == 0
    assert (folder / "rules.toml").read_text() == cli("rules", "init", folder).out


def test_a_benchmark_with_no_policy_is_refused(cli, tmp_path):
    folder = shop(tmp_path / "shop")
    (folder / "policy.md").unlink()
    result = cli("rules", "init", folder)
    assert (result.status, "no policy" in result.err) == (2, True)
