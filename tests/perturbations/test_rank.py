import pytest
from fake_vendor import FakeVendor
from support import DEMO, audited, read_tasks, with_tasks


@pytest.fixture
def sets(tmp_path):
    """Three sets of the demo's tasks, with none, half and all of them flagged."""
    flagged = {task.id for task in audited(DEMO).tasks if task.flagged}
    good, bad = ([t for t in read_tasks(DEMO) if (t["id"] in flagged) is side][:4] for side in (False, True))
    chosen = {"good": good, "mixed": good[:2] + bad[:2], "bad": [t | {"generated_by": "offline/m"} for t in bad]}
    return [with_tasks(DEMO, tmp_path / name, tasks) for name, tasks in chosen.items()]


@pytest.mark.parametrize(("order", "share"), [((0, 1, 2), 1), ((1, 0, 2), 0.667), ((2, 0), 0)])
def test_the_share_of_pairs_in_the_expected_order(cli, sets, order, share):
    study = cli("rank", *sets, "--expected", ",".join(str(sets[n]) for n in order), "--format", "json").json
    assert [row["metrics"]["sound"] for row in study["sets"]] == [1, 0.5, 0]
    assert study["ordering"]["sound"] == share


def test_the_expected_order_takes_a_folder_however_it_is_spelt(cli, sets, monkeypatch):
    monkeypatch.chdir(sets[0].parent)
    study = cli("rank", "good/", "./bad", "--expected", "good,bad/", "--format", "json").json
    assert study["ordering"]["sound"] == 1


@pytest.mark.server
def test_a_model_that_judges_its_own_tasks_draws_a_warning(cli, sets, tmp_path):
    with FakeVendor() as server:
        own, other = (
            cli("rank", *sets[1:], "--judge", name, "--base-url", server.url, "--out", tmp_path / "out")
            for name in ("openai/m", "openai/n")
        )
    assert "4 tasks that the same model wrote" in " ".join(own.out.split())
    assert other.status == 0 and "same model" not in other.out
    assert {"rank.json", "rank.svg", "rank-sets.csv", "rank-means.csv"} <= {
        f.name for f in (tmp_path / "out").iterdir()
    }


def test_bad_usage_names_the_cause(cli, sets):
    assert "two different task sets" in cli("rank", "demo", "demo").err
    assert "best first" in cli("rank", *sets, "--expected", "x,y").err
