"""One list of findings for a task, from several witnesses."""

from collections import defaultdict
from collections.abc import Sequence

from auditor.benchmark import Finding, Weight
from auditor.benchmark.finding import SEVERITIES

# A model's finding repeats a check's when it is of the matching kind and about the same action.
_COUNTERPARTS = {
    "model-policy-violation": {"policy-rule"},
    "model-open-choice": {"open-choice"},
    "model-wrong-outcome": {"unknown-id", "foreign-record", "ungrounded-value", "policy-rule"},
}


def settle_refuted(findings: Sequence[Finding]) -> list[Finding]:
    """A claim that the grader disproved is a note with no weight, and another witness's untried copy of it goes."""
    refuters = {finding.fingerprint: finding.witness for finding in findings if finding.refuted}
    if not refuters:
        return list(findings)
    settled = []
    for finding in findings:
        # A model's findings on one action share a fingerprint even when they claim different things.
        untried_copy = finding.counterexample is None and not _by_model(finding)
        if finding.refuted:
            settled.append(finding.model_copy(update={"severity": "note", "weight": 0.0, "effect": "none"}))
        elif not untried_copy or refuters.get(finding.fingerprint, finding.witness) == finding.witness:
            settled.append(finding)
    return settled


def merge_findings(findings: Sequence[Finding]) -> list[Finding]:
    """Each defect once, gravest first. A check's finding keeps its place; whoever agrees is named on it."""
    kept: list[Finding] = []
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    failures = [finding for finding in findings if finding.check == "replay-fails"]
    findings = [finding for finding in findings if not _was_replayed(finding, failures)]
    for finding in sorted(findings, key=lambda f: (f.refuted, _by_model(f), f.witness != "checks", f.rank)):
        alike = places[finding.check, finding.subject]
        # Only a model's finding can repeat one of another check or subject.
        candidates = range(len(kept)) if finding.same_as or finding.check in _COUNTERPARTS else alike
        place = next((n for n in candidates if _repeats(finding, kept[n])), None)
        if place is None:
            alike.append(len(kept))
            kept.append(finding)
        elif not finding.refuted:
            kept[place] = _joined(kept[place], finding)
    return sorted(kept, key=lambda finding: finding.rank)


def _joined(first: Finding, repeat: Finding) -> Finding:
    """The first finding, with the proof and the graver severity of the two."""
    update: dict[str, object] = {"counterexample": first.counterexample or repeat.counterexample}
    if repeat.witness != first.witness and repeat.severity != "note" and repeat.weight >= Weight.WEAK:
        update["confirmed_by"] = tuple(dict.fromkeys((*first.confirmed_by, repeat.witness)))
        update["weight"] = max(first.weight, repeat.weight)
    if SEVERITIES.index(repeat.severity) < SEVERITIES.index(first.severity):
        update |= {"severity": repeat.severity, "effect": repeat.effect, "weight": max(first.weight, repeat.weight)}
        update["evidence"] = tuple(dict.fromkeys((*first.evidence, *repeat.evidence)))
        update["counterexample"] = repeat.counterexample or first.counterexample
    return first.model_copy(update=update)


def _by_model(finding: Finding) -> bool:
    return finding.check.startswith("model-")


def _was_replayed(finding: Finding, failures: Sequence[Finding]) -> bool:
    """Whether replay saw the call fail that this finding expects to fail. What was seen says more."""
    return finding.check == "argument-shape" and any(
        finding.subject.startswith(f"{seen.subject} ") and seen.weight >= finding.weight for seen in failures
    )


def _repeats(finding: Finding, earlier: Finding) -> bool:
    if (finding.check, finding.subject) == (earlier.check, earlier.subject):
        # One model can have two things to say about one action.
        return not _by_model(finding) or finding.witness != earlier.witness or finding.message == earlier.message
    if finding.same_as:
        return finding.same_as == earlier.fingerprint
    if earlier.severity != "note" and earlier.check in _COUNTERPARTS.get(finding.check, ()):
        same_kind = earlier.severity == "error" or _quotes(finding) & _quotes(earlier)
        return bool(same_kind and _actions(finding) & _actions(earlier))
    return False


def _actions(finding: Finding) -> set[str]:
    return {c.at for c in finding.evidence if c.source == "outcome" and c.at.startswith("action")}


def _quotes(finding: Finding) -> set[str]:
    """The ids in a finding's message."""
    return {word.strip(".,;:()'\"") for word in finding.message.split() if any(map(str.isdigit, word))}
