from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.values import brief, listing
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.ids import nouns
from auditor.evidence.model import Argument, Evidence, Origin
from auditor.evidence.records import Record


def inspect(case: Case) -> Iterator[Finding]:
    """Who the user is and who owns a record are both inferred, so nothing here is an error."""
    evidence = case.evidence
    yield from _instead_of_the_new_customer(case)
    by_owner: dict[tuple[str, bool], list[Argument]] = {}
    for argument in evidence.arguments:
        if argument.origin is Origin.FOREIGN and argument.record:
            owner = min(evidence.index.owners(argument.record))
            by_owner.setdefault((owner, case.affects_grade(argument)), []).append(argument)

    for (owner, graded), arguments in by_owner.items():
        records = list(dict.fromkeys(a.record for a in arguments if a.record))
        weight = _weight(case, owner, arguments, graded)
        if not weight or (not graded and (owner, True) in by_owner):
            continue
        verb = "acts on" if any(argument.call.writes for argument in arguments) else "names"
        ownership = [Citation(source="db", at=record.at, text=f"belongs to {brief(owner)}") for record in records[:3]]
        yield CHECK.finding(
            weight,
            "fails-correct" if graded else "none",
            f"The outcome {verb} {listing([record.id for record in records], 3)} of customer {owner}, "
            f"but the user is {evidence.user.id if evidence.user else 'someone else'}.",
            advice="Use the user's own record, or make the scenario describe the owner.",
            subject=f"{owner} {graded}",
            evidence=[*ownership, *case.cite_user(), cite_call(arguments[0].call)],
        )


def _weight(case: Case, owner: str, arguments: list[Argument], graded: bool) -> float:
    """Nothing where the other customer has a part in the user's business, as a payee or a host has."""
    evidence = case.evidence
    other = evidence.index.customer(owner)
    is_named = other is not None and _is_named(evidence, other)
    ids_are_given = all(argument.record in evidence.mentioned for argument in arguments)
    # An assertion about a record demands a change to it, as a write does.
    first_assertion = len(case.task.criteria.actions)
    if not (graded and any(a.call.writes or a.call.position >= first_assertion for a in arguments)):
        if is_named or ids_are_given or other in evidence.counterparts:
            return 0
        return Weight.WEAK if graded else Weight.MINOR
    # With none of the user's own records in the outcome, it may serve the other customer in the user's place.
    serves_user = any(record.root in evidence.own for call in evidence.calls for record in call.records)
    if is_named and serves_user and all(argument.record is other for argument in arguments):
        return 0
    beside_own = all(any(record.root in evidence.own for record in a.call.records) for a in arguments)
    if beside_own and ids_are_given:
        return 0
    return Weight.WEAK if is_named and (beside_own or ids_are_given) else Weight.FIRM


def _is_named(evidence: Evidence, other: Record) -> bool:
    """By the scenario, or as a child is whose profile gives the user as the parent."""
    user = evidence.user
    is_namesake = user is not None and other.name == user.name
    by_name = not is_namesake and evidence.scenario.has(other.name)
    by_email = any(evidence.scenario.has_exactly(email) for _, email in other.details.get("email", ()))
    return by_name or by_email or other in evidence.mentioned or user in evidence.index.references(other)


def _instead_of_the_new_customer(case: Case) -> Iterator[Finding]:
    """The outcome registers a user whom the database lacks, and then acts for someone who is already in it."""
    evidence, user = case.evidence, case.evidence.user
    if user is None or evidence.user_is_stated:
        return
    for call in evidence.writes:
        if case.context.usage.creates(call.action) and not call.records and nouns(user.kind) <= nouns(call.action.name):
            for later in evidence.writes:
                if later.position > call.position and user in later.records and case.is_graded(later):
                    yield CHECK.finding(
                        Weight.FIRM,
                        "fails-correct",
                        f"The outcome registers a new customer but then acts for {user.id}, "
                        "whom the scenario does not mention.",
                        advice="Use the id that the registration gives.",
                        subject=f"{user.id} new",
                        evidence=[case.cite_db(user.path), cite_call(call), cite_call(later)],
                    )
                    return


CHECK = Check("foreign-record", "The outcome acts on another customer's record", on_task=inspect)
