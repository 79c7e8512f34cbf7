import pytest
from llm.fixtures import folder, judge, server, vendor  # noqa: F401

from auditor.witnesses import policy
from auditor.witnesses.registry import WITNESSES


@pytest.fixture(autouse=True)
def only_verdicts(monkeypatch):
    """These tests follow one request for each task. The policy's own is followed in judges/test_policy_review.py."""
    monkeypatch.setattr(
        "auditor.pipeline.WITNESSES", [witness for witness in WITNESSES if witness is not policy.WITNESS]
    )
