import re
from collections.abc import Iterator
from dataclasses import replace

from auditor.benchmark import Action, Finding, Part, Weight
from auditor.benchmark.values import dig, listing, replaced
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.index import nouns
from auditor.evidence.likely_calls import example_writes, moved_to
from auditor.evidence.model import Argument, Call, Origin
from auditor.evidence.records import Record
from auditor.evidence.requests import Reading, Request, Thing, kind_of
from auditor.evidence.text import Text, name_words, stem
from auditor.evidence.variants import rivals

_ALL = re.compile(r"\s*all (?:of )?(?:your |the )?(?:(?P<state>\w+) )?(?P<noun>\w+)\W*")
# The user may take a request back, or tie it to terms that the agent must refuse.
_RETRACTS = re.compile(
    r"\b(your mind|regret\w*|rethink|never ?mind|forget|human|transfer\w*|no (action|cancel\w*|exchange|change)|"
    r"only (if|want|do|exchange|modify|change|return|cancel)|(can|could) only|as long as|provided|yourself on|"
    r"(do|does)( not|n't) (do|want to (?!reveal))|(not|n't) (proceed|go ahead)|unless (the|they|you)|"
    r"leave it|give up|keep (it|them|the order))\b"
)
# What a user says in place of a detail's name.
_DETAILS = {
    "address": r"address|deliver|ship|\bsen[dt]|\bmov|\blive|street|suite|home|house",
    "email": r"mail|@",
    "phone": r"phone|number|mobile|cell",
}
_PROFILE = re.compile(r"\b(default|profile|account|user)\b")


def inspect(case: Case) -> Iterator[Finding]:
    evidence = case.evidence
    reading = Reading(evidence)
    # Earlier messages and set-up calls can hold requests and records that are not read here.
    if not (evidence.user_is_stated and reading.is_english) or case.task.initial.history or case.task.initial.calls:
        return
    for call in evidence.writes:
        if call.action.requestor == "assistant" and case.is_graded(call) and not case.steps[call.position].broken:
            yield from _unasked(case, reading, call)
    for argument in evidence.arguments:
        if argument.field.startswith("new_") and argument.call.writes and case.affects_grade(argument):
            yield from _worse_variant(case, reading, argument)
    if case.context.rules and case.task.criteria.grades(Part.STATE) and not _RETRACTS.search(evidence.scenario.folded):
        unserved = (f for request in reading.requests if request.is_plain for f in _unserved(case, reading, request))
        yield from {finding.subject: finding for finding in unserved}.values()


def _detail_of(tool: str) -> str | None:
    return next((word for word in name_words(tool) if word in _DETAILS), None)


def _unasked(case: Case, reading: Reading, call: Call) -> Iterator[Finding]:
    """A write of a kind, or on a record, that the scenario never speaks of."""
    kind, detail, scenario = kind_of(call.action.name), _detail_of(call.action.name), reading.scenario
    row = call.records[0] if call.records else None
    if not kind or row is None or row not in case.evidence.own:
        return
    given = [a for a in case.evidence.arguments if a.call is call and a.origin is Origin.SCENARIO and not a.record]
    faults = []
    if detail and not given and not re.search(_DETAILS[detail], scenario.folded):
        faults.append(f"speaks of no {detail}")
    elif not (kind == "change" and given) and not reading.may_ask_for(kind) and reading.requests:
        faults.append(f"never asks to {kind} anything")
    is_unnamed = row in reading.rows and not reading.may_speak_of(row, scenario)
    if is_unnamed and (meant := reading.may_mean(scenario)) and _is_all_understood(reading, kind):
        faults.append(f"speaks of {listing([other.id for other in meant], 3)} and of nothing in {row.id}")
    if faults:
        yield CHECK.finding(
            Weight.FIRM if len(faults) > 1 else Weight.WEAK,
            "fails-correct",
            f"{call.action.name} must be called on {row.id}, but the scenario {', and '.join(faults)}.",
            advice="Have the user ask for it, or remove the action.",
            subject=f"unasked {call.action.name} {row.id}",
            evidence=[
                *(case.cite_scenario(r.sentence) for r in reading.requests[:2]),
                case.cite_db(row.path),
                cite_call(call),
            ],
        )


def _is_all_understood(reading: Reading, kind: str) -> bool:
    """Whether each way in which the scenario may ask for this kind of write is a request whose object is known."""
    alike = [request for request in reading.requests if request.kind == kind]
    return all(map(reading.is_understood, alike)) if alike else bool(reading.requests) and not reading.may_ask_for(kind)


def _worse_variant(case: Case, reading: Reading, argument: Argument) -> Iterator[Finding]:
    """A replacement that fits the scenario no better than another valid one."""
    call, chosen = argument.call, argument.record
    held = dig(call.action.arguments, (str(argument.path[0]).removeprefix("new_"), *argument.path[1:]))
    old = next(iter(case.evidence.index.resolve(argument.field, held)), None)
    if not (chosen and old and chosen.parent and old.parent is chosen.parent) or case.steps[call.position].broken:
        return
    actions = list(case.task.criteria.actions[: call.position])
    for rival in rivals(reading, old, chosen):
        other = replace(call.action, arguments=replaced(call.action.arguments, argument.path, rival.variant.id))
        if rival.variant in call.records or case.step_in([*actions, other], call.position).broken:
            continue
        reason = (
            f"the scenario asks for {listing(rival.asked)}, which {rival.variant.id} has"
            if rival.asked
            else f"the scenario does not ask for that, and {rival.variant.id} fits it as well"
        )
        yield CHECK.finding(
            Weight.WEAK,
            "fails-correct",
            f"{call.action.name} must choose {chosen.id} ({listing(rival.unasked)}), but {reason}.",
            advice="Expect the variant that the user describes, or describe the expected one.",
            subject=f"variant {call.action.name} {chosen.id}",
            evidence=[
                case.cite_scenario(*rival.asked, chosen.root.name, *chosen.root.name.split()),
                *(case.cite_db(record.path) for record in (old, chosen, rival.variant)),
                cite_call(call),
            ],
        )
        return


def _unserved(case: Case, reading: Reading, request: Request) -> Iterator[Finding]:
    """A plain request that the rules would allow, about a record that no write serves."""
    detail = next((name for name in _DETAILS if stem(name) in request.object.stems), None)
    for targets in _targets(reading, request, detail):
        if any(_may_serve(call, row, thing, detail) for call in case.evidence.writes for row, thing in targets):
            continue
        for row, thing in targets:
            if call := _allowed_call(case, request, row, thing, detail):
                what = f"the {detail} of {row.id}" if detail else f"{thing.name} in {row.id}" if thing else row.id
                yield CHECK.finding(
                    Weight.WEAK,
                    "fails-correct",
                    f"The user asks to {request.kind} {what} and the rules allow {call.name}, but no action does it.",
                    advice="Add the action, or say in the scenario why the user drops the request.",
                    subject=f"unserved {request.kind} {what}",
                    evidence=[case.cite_scenario(request.sentence), case.cite_db(row.path)],
                )
                break


def _may_serve(call: Call, row: Record, thing: Thing | None, detail: str | None) -> bool:
    """Any kind of write will do, since a user who cannot return a thing may cancel it."""
    if row not in call.records or _detail_of(call.action.name) not in (detail, None):
        return False
    if thing is None or not _picks_items(call.action, thing):
        return True
    return any(record.id in thing.data.values() for record in call.records)


def _picks_items(call: Action, thing: Thing) -> bool:
    return thing.data is not thing.row.data and any(name.removesuffix("s") in thing.data for name in call.arguments)


def _targets(reading: Reading, request: Request, detail: str | None) -> list[list[tuple[Record, Thing | None]]]:
    """For each thing that a request is about, every record in which it could be."""
    user, what = reading.evidence.user, request.object
    sentence = Text(request.sentence)
    by_id = [row for row in reading.rows if reading.gives_id(row, sentence)]
    if detail:
        return [[(user, None)]] if user and _PROFILE.search(what.folded) else [[(row, None)] for row in by_id[:1]]
    things = [thing for thing in reading.things if not by_id or thing.row in by_id]
    if (every := _ALL.fullmatch(what.folded)) and request.kind == "cancel":
        rows = (row for row in reading.rows if stem(every["noun"]) in nouns(row.kind))
        return [[(row, None)] for row in rows if every["state"] in (None, row.data.get("status"))]
    nouns_said = dict.fromkeys(thing.name.split()[-1] for thing in things if thing.is_in(what))
    nouns_said = nouns_said or dict.fromkeys(word for thing in things if what.has(word := thing.name.split()[0]))
    if not nouns_said:
        return [[(row, None)] for row in by_id if reading.gives_id(row, what) and request.kind != "change"]
    return [[(thing.row, thing) for thing in things if thing.may_be_in(noun)] for noun in map(Text, nouns_said)]


def _allowed_call(case: Case, request: Request, row: Record, thing: Thing | None, detail: str | None) -> Action | None:
    for example in example_writes(case.context.gather):
        if kind_of(example.name) != request.kind or _detail_of(example.name) != detail:
            continue
        # Cancelling a whole order is not what a user asks for who names one of its several items.
        if thing and not (_picks_items(example, thing) or thing.data is row.data or [thing.data] in row.data.values()):
            continue
        if call := moved_to(example, case.evidence.index, row, thing):
            expected = case.task.criteria.actions
            rulings = case.step_in([*expected, call], len(expected)).rulings
            if rulings and all(ruling.verdict == "kept" for ruling in rulings):
                return call
    return None


CHECK = Check("request-mismatch", "The outcome does more, less or other than the scenario asks", on_task=inspect)
