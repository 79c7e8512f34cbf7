from typing import get_args

from auditor.checks.registry import CHECKS
from auditor.judges.schema import Kind
from auditor.witnesses.registry import every_check


def test_the_catalog_and_the_checks_in_both_formats(cli):
    listed, text = cli("list", "--format", "json").json, cli("list")
    names = [entry["name"] for entry in listed["catalog"]]
    assert set(names) >= {"demo", "tau3/retail", "tau3/airline", "tau2/retail", "tau2/airline"}
    assert listed["checks"] == [{"id": check.id, "summary": check.summary} for check in every_check()]
    ids = [check["id"] for check in listed["checks"]]
    assert ids[: len(CHECKS)] == [check.id for check in CHECKS]
    assert {f"model-{kind}" for kind in get_args(Kind)} <= set(ids)
    assert text.status == 0 and all(name in text.out for name in (*names, *ids))
