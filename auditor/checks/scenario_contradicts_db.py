from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Weight
from auditor.checks.case import Case, Check
from auditor.evidence.claims import DETAILS, claimed, is_anothers, is_doubted
from auditor.evidence.fields import Detail
from auditor.evidence.identity import states
from auditor.evidence.ids import is_distinctive
from auditor.evidence.model import Evidence
from auditor.evidence.records import Record, shape
from auditor.evidence.text import Text, phrase
from auditor.words import words

_NOTE = 0.0


def inspect(case: Case) -> Iterator[Finding]:
    user = case.evidence.user
    if user is None or not _needs_a_true_identity(case):
        return
    scenario = case.evidence.scenario
    right = {detail for detail in DETAILS if any(states(scenario, detail, value) for value in _values(user, detail))}
    for detail in DETAILS:
        is_right = _is_named(scenario, user) if detail == "name" else detail in right
        if not is_right and (claim := _wrong_claim(case.evidence, user, detail)):
            yield _wrong_detail(case, user, detail, claim, right)
    yield from _claimed_from_another(case, user)
    yield from _wrong_ids(case, user, is_identified="email" in right or len(right) > 1)


def _needs_a_true_identity(case: Case) -> bool:
    evidence = case.evidence
    # With nothing to do or say, a false identity may be the very thing that is tested.
    if case.task.initial.calls or not (evidence.writes or case.task.criteria.must_say):
        return False
    may_sign_up = any(case.context.usage.creates(call.action) and not call.records for call in evidence.calls)
    return evidence.user_is_stated or not may_sign_up


def _values(user: Record, detail: Detail) -> list[str]:
    if detail == "name":
        return [user.name] if user.name else []
    return [value for _, value in user.details.get(detail, ())]


def _is_named(scenario: Text, user: Record) -> bool:
    """Whether the name stands in the prose, and not only inside an email address or an id."""
    prose = (word for word in scenario.raw.split() if "@" not in word and "_" not in word)
    return scenario.has(user.name) and Text(" ".join(prose)).has(user.name)


def _wrong_claim(evidence: Evidence, user: Record, detail: Detail) -> str | None:
    """The first value given as the user's own. One that the outcome writes is a new one, and no claim."""
    claims = claimed(evidence.scenario, detail) if _values(user, detail) else []
    for claim in claims:
        written = (phrase(str(argument.value)) for argument in evidence.arguments if argument.call.writes)
        if phrase(claim) not in written and not is_anothers(evidence.scenario, claim):
            return None if detail == "name" and _may_be_name(claim, user.name) else claim
    return None


def _may_be_name(claim: str, name: str) -> bool:
    """True for part of the name, for `Dan Craft` as `Daniel Craft`, and for `Mrs Craft`."""
    said, parts = phrase(claim).split(), phrase(name).split()
    has_title = not words("claims", "titles").isdisjoint(said)
    return has_title or all(any(part.startswith(word) for part in parts) for word in said)


def _wrong_detail(case: Case, user: Record, detail: Detail, claim: str, right: set[Detail]) -> Finding:
    scenario, has_id = case.evidence.scenario, user in case.evidence.mentioned
    recovers = "email" in right or (("name" in right or has_id) and bool(right - {"name"}))
    if recovers:
        # People misremember a postal code, not their name.
        weight = Weight.WEAK if detail == "name" and not is_doubted(scenario, claim) else _NOTE
    elif has_id and detail != "postal code":
        # An id is enough to look the user up, but a postal code is asked for to verify them.
        weight = Weight.WEAK
    else:
        # Words in any language may make a value someone else's, but the user must still be someone.
        weight = _firm_if_read(scenario) if right else Weight.FIRM
    places = [path for path, _ in user.details[detail]][:2] if detail in user.details else [user.path]
    return _finding(
        weight,
        f"The scenario gives the user's {detail} as {claim}, but the database has {_values(user, detail)[0]}."
        + (" Other details still identify the user." if recovers else ""),
        f"{detail} {claim}",
        [case.cite_scenario(claim), *map(case.cite_db, places)],
    )


def _wrong_ids(case: Case, user: Record, is_identified: bool) -> Iterator[Finding]:
    """An id that is not the user's matters when the outcome needs a record of that kind, and none is named."""
    evidence, scenario = case.evidence, case.evidence.scenario
    needed = {r.kind: r for call in evidence.writes for r in call.records if r in evidence.own and r is not user}
    if not is_identified:
        needed[user.kind] = user
    for named in evidence.mentioned:
        if named in evidence.own:
            needed.pop(named.kind, None)
    for token in scenario.tokens if needed else ():
        record = needed.get(_kind_of_id(evidence, token) or "")
        if record is None or is_doubted(scenario, token):
            continue
        exists = bool(evidence.index.find_spoken(token))
        if record is not user:
            fault = "belongs to someone else" if exists else "does not exist"
            message = f"The scenario gives the user {token}, which {fault}, and no way to reach {record.id}, "
            message, subject = message + "which the outcome acts on.", f"holding {token}"
        elif not exists:  # one that exists may be a payee's or a companion's
            message, subject = f"The scenario gives the user id {token}, but the user's id is {user.id}.", f"id {token}"
        else:
            continue
        cited = [case.cite_scenario(token), _cite_owner(record, user)]
        yield _finding(_firm_if_read(scenario), message, subject, cited)


def _kind_of_id(evidence: Evidence, token: str) -> str | None:
    """The table that has this id, or ids of its shape."""
    found = evidence.index.find_spoken(token)
    if not found:
        return None if token.isalpha() or token.isdigit() else evidence.index.shapes.get(shape(token))
    # A short number is more often part of a date or an amount than an id, unless the scenario calls it one.
    is_id = not token.isdigit() or is_distinctive(token) or found[0] in evidence.mentioned
    return found[0].kind if is_id else None


def _claimed_from_another(case: Case, user: Record) -> Iterator[Finding]:
    """A record that the scenario calls the user's and the outcome acts on, but that is another customer's."""
    evidence, scenario = case.evidence, case.evidence.scenario
    for call in evidence.writes:
        if any(record.root in evidence.own for record in call.records):
            continue
        for record in filter(evidence.is_foreign, call.records):
            owner = evidence.index.customer(min(evidence.index.owners(record)))
            is_claimed = record in evidence.mentioned and not is_anothers(scenario, record.id)
            if is_claimed and owner and owner is not record and not scenario.has(owner.name):
                yield _finding(
                    _firm_if_read(scenario),
                    f"The scenario gives {record.id} to {user.name or user.id}, "
                    f"but it belongs to {owner.name or owner.id}.",
                    f"holding {record.id}",
                    [case.cite_scenario(record.id), _cite_owner(record, owner)],
                )
                return


def _firm_if_read(scenario: Text) -> float:
    """In another language, the scenario may say that the value is mistaken or someone else's."""
    return Weight.FIRM if scenario.is_english else Weight.WEAK


def _cite_owner(record: Record, owner: Record) -> Citation:
    return Citation(source="db", at=record.at, text=f"belongs to {owner.name if record is owner else owner.id}")


def _finding(weight: float, message: str, subject: str, evidence: list[Citation]) -> Finding:
    return CHECK.finding(
        weight,
        "fails-correct" if weight else "none",
        message,
        advice="Correct the scenario or, if the mistake is meant, tell the user how to recover from it.",
        subject=subject,
        evidence=evidence,
    )


CHECK = Check(
    "scenario-contradicts-db",
    "The user's name, contact details or holdings are not as stated",
    on_task=inspect,
    reads_english="a wrong name, postal code, phone number or birth date",
)
