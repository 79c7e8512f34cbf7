"""A model's claim as a finding: its quotes verified, and its attempt tried on the grader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from auditor.benchmark import Citation, Effect, Finding, PolicyItem, Weight
from auditor.checks.case import Case
from auditor.evidence.text import Text, clip
from auditor.judges.attempts import Result, try_attempt
from auditor.judges.dossier import Dossier
from auditor.judges.quotes import is_quote
from auditor.judges.schema import Claim, Frequency, OtherAttempt, Rebuttal
from auditor.llm.request import Failure

UNFIT_TO_FLAG = 0.2
WEIGHTS: dict[Frequency, float] = {"rare": UNFIT_TO_FLAG, "sometimes": 0.55, "often": 0.7, "always": 0.85}
# These cannot fail a correct agent, so they never flag.
_OTHER_EFFECTS: dict[str, Effect] = {"passes-wrong": "passes-wrong", "contradiction": "none"}
_SOURCES = {"records": "db", "facts": "computed"}


@dataclass(frozen=True)
class Heard:
    """One claim on its way to a finding."""

    case: Case
    shown: Dossier
    claim: Claim
    untried: Finding
    result: Result | None = None

    @property
    def is_proved(self) -> bool:
        """Whether it repeats an error that a check has shown."""
        return any(fact.fingerprint == self.untried.same_as and fact.severity == "error" for fact in self.shown.facts)

    def trying(self, attempt: OtherAttempt) -> "Heard":
        result = try_attempt(self.case, attempt, must_be_legal=self.untried.effect == "fails-correct")
        return replace(self, claim=self.claim.model_copy(update={"attempt": attempt}), result=result)

    @property
    def finding(self) -> Finding:
        finding, result = self.untried, self.result
        if result is None:
            return finding
        disproof = "passes" if finding.effect == "fails-correct" else "fails"
        if self.is_proved and result.outcome in (disproof, "illegal"):
            return finding
        tried = Citation(source="computed", at="the other attempt", text=result.reason)
        update: dict[str, object] = {"evidence": (*finding.evidence, tried), "counterexample": result.counterexample}
        if result.outcome == disproof:
            update |= {"refuted": True, "severity": "note", "weight": 0.0}
        elif result.outcome == "illegal":
            message = f"Unverified (its attempt is not one that an agent can make): {finding.message}"
            update |= {"verified": False, "severity": "note", "weight": 0.0, "message": message}
        return finding.model_copy(update=update)


def hear(claim: Claim, case: Case, shown: Dossier, sources: Mapping[str, Text], witness: str) -> Heard:
    heard = Heard(case, shown, claim, _verified(claim, case, shown, sources, witness))
    return heard.trying(claim.attempt) if heard.untried.verified and claim.kind != "contradiction" else heard


def _verified(claim: Claim, case: Case, shown: Dossier, sources: Mapping[str, Text], witness: str) -> Finding:
    items, actions = numbered_items(case, shown), case.task.criteria.actions
    true = [q for q in claim.quotes if q.source in sources and is_quote(q.text, sources[q.source])]
    faults = [f'the {q.source} does not say "{clip(q.text, 80)}"' for q in claim.quotes if q not in true]
    faults += [f"there is no policy item {n}" for n in claim.policy_items if n not in items]
    faults += ["it quotes nothing"] * (not claim.quotes)
    faults += [f"there is no action {claim.action}"] * (not 0 <= claim.action <= len(actions))
    cited = ", ".join(item_ids(claim.policy_items, items))
    evidence = [
        Citation(source=_SOURCES.get(q.source, q.source), at=cited if q.source == "policy" else "", text=q.text)
        for q in true
    ]
    if "tools" in sources:
        of_tools = [one for one in evidence if one.source == "policy" and is_quote(one.text, sources["tools"])]
        evidence = [one.model_copy(update={"source": "tools"}) if one in of_tools else one for one in evidence]
    action = actions[claim.action - 1] if 1 <= claim.action <= len(actions) else None
    if action:
        evidence.append(Citation(source="outcome", at=f"action {claim.action}", text=clip(str(action), 400)))
    fact = shown.facts[claim.same_as_fact - 1] if 1 <= claim.same_as_fact <= len(shown.facts) else None
    weight = Weight.MINOR if claim.kind in _OTHER_EFFECTS else WEIGHTS[claim.frequency]
    return Finding(
        check=f"model-{claim.kind}",
        severity="note" if faults else "warning",
        effect=_OTHER_EFFECTS.get(claim.kind, "fails-correct"),
        message=(f"Unverified ({faults[0]}): " if faults else "") + claim.problem,
        advice=claim.fix,
        evidence=tuple(evidence),
        subject=action.key if action else "",
        weight=0 if faults else weight,
        witness=witness,
        verified=not faults,
        same_as=fact.fingerprint if fact else None,
    )


def after_rebuttal(finding: Finding, answer: Rebuttal | Failure, judge: str) -> Finding:
    """Only a claim that has stood its rebuttal can flag a task."""
    update: dict[str, object] = {"weight": UNFIT_TO_FLAG}
    if isinstance(answer, Failure):
        why = f"second pass: {answer.reason}"
    elif answer.claim_stands:
        return finding
    else:
        why, update = answer.defence, update | {"rebutted": True, "severity": "note"}
    evidence = (*finding.evidence, Citation(source="rebuttal", at=judge, text=why))
    return finding.model_copy(update=update | {"evidence": evidence})


def numbered_items(case: Case, shown: Dossier) -> Mapping[int, PolicyItem]:
    """The items that the model saw. The number of any other document is a guess."""
    policy = case.context.benchmark.policy
    return shown.documents if policy.by_document else dict(enumerate(policy.items, 1))


def item_ids(numbers: Sequence[int], items: Mapping[int, PolicyItem]) -> tuple[str, ...]:
    return tuple(items[number].id for number in sorted(set(numbers)) if number in items)
