import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from auditor.benchmark import Citation, Finding, Part, Weight
from auditor.benchmark.values import is_number, listing, replaced
from auditor.checks.case import Case, Check, cite_call
from auditor.checks.trials import settled
from auditor.evidence.model import Argument, Origin
from auditor.evidence.options import open_option
from auditor.evidence.records import Record
from auditor.evidence.text import Text, name_words, phrase, stems

_QUOTED = re.compile(r"(?<!\w)['\"‘“`]([^'\"‘’“”`\n]{3,40})['\"’”`](?!\w)")
_ORIGINAL = re.compile(r"\b(original|same) (\w+ ){0,2}(payment|method|card|account)|\b(you|i) (paid|used)\b")
_OTHER = re.compile(r"\b(the|your|my) other (\w+ )?(card|account)\b")
_MOST_TRIED = 6
_ADVICE = "Say in the scenario which one the user wants, or accept each valid end state."


def inspect(case: Case) -> Iterator[Finding]:
    user = case.evidence.user
    for argument in case.evidence.arguments:
        if not (argument.call.writes and case.affects_grade(argument)) or case.steps[argument.call.position].broken:
            continue
        if argument.record and user and argument.record.parent is user:
            yield from _one_of_the_users(case, argument, argument.record, user)
        elif argument.origin is Origin.SHARED and argument.record:
            yield from _one_of_a_catalogue(case, argument, argument.record)
        elif isinstance(argument.value, str) and {"reason", "motivo"} & set(name_words(argument.field)):
            yield from _one_of_a_list(case, argument)


def _gives_another_end_state(case: Case, argument: Argument, value: Any) -> bool:
    """Whether the rules allow the call with `value`, and the database would then differ."""
    actions, position = list(case.task.criteria.actions), argument.call.position
    action = actions[position]
    actions[position] = replace(action, arguments=replaced(action.arguments, argument.path, value))
    other, own = case.step_in(actions, position), case.steps[position]
    if other.broken:
        return False
    tool = case.context.rules.pack.tools.get(action.name) if case.context.rules else None
    tracked = tool is not None and any(f"args.{argument.path[0]}" in c.at + c.to for c in tool.changes)
    return not tracked or other.changes != own.changes or case.task.criteria.grades(Part.CALLS)


def _words_for(record: Record, scenario: Text) -> list[str]:
    """The scenario's words that describe a record: its id, its kind, its brand, its last digits."""
    found = []
    for _, value in record.leaves:
        if isinstance(value, str):
            words = phrase(value).split()
            spellings = [value, f"{value}s", "".join(words), value.replace("card", " card")]
            found += [spelling for spelling in spellings if scenario.has(spelling)][:1]
            initials = "".join(word[0] for word in words).upper()
            found += [initials] if len(words) == 2 and initials.isalpha() and initials in scenario.tokens else []
    return found


def _one_of_the_users(case: Case, argument: Argument, chosen: Record, user: Record) -> Iterator[Finding]:
    """A payment method, an address or the like, of which the user has several."""
    evidence, call = case.evidence, argument.call
    scenario = evidence.scenario
    targets = [record for record in call.records if record.parent is None and record is not user]
    is_default = any(chosen in evidence.index.references(record) for record in targets)
    others = [r for r in user.children if r.kind == chosen.kind and r not in call.records]
    if not others or (is_default and _ORIGINAL.search(scenario.folded)) or _OTHER.search(scenario.folded):
        return
    own_words = set(_words_for(chosen, scenario))
    if own_words:
        # `credit card` does not choose between two cards, unless the scenario goes on to compare them.
        others = [r for r in others if own_words <= set(_words_for(r, scenario))]
        sized = any(is_number(value) for _, value in chosen.leaves)
        if sized and re.search(r"(small|larg|big|high|low)e(r|st)", scenario.folded):
            return
    valid = [record for record in others if _gives_another_end_state(case, argument, record.id)]
    if not valid:
        return
    if not is_default and not any(r.kind == chosen.kind for t in targets for r in evidence.index.references(t)):
        # A new purchase has no method of its own: the default is the one that the user's other writes undo.
        undone = (r for other in evidence.writes for r in other.records if r.parent is None and r is not user)
        is_default = any(chosen in evidence.index.references(record) for record in undone)
    asked = [record for record in valid if set(_words_for(record, scenario)) - own_words]
    names = listing([record.id for record in asked or valid], 3)
    if asked:
        reason = f"although the scenario speaks of {names}, which is valid too"
    else:
        reason = f"but {names} would be valid too and the scenario does not choose"
    quote = [case.cite_scenario(*_words_for(asked[0], scenario))] if asked else []
    finding = CHECK.finding(
        Weight.WEAK if is_default else Weight.FIRM,
        "fails-correct",
        f"{call.action.name} must use {chosen.id}, {reason}."
        + (" It is the one used before, so most agents will pick it." if is_default else ""),
        advice=_ADVICE,
        subject=f"{call.action.name} {argument.field} {chosen.id}",
        evidence=[*quote, *(case.cite_db(record.path) for record in (chosen, *valid[:3])), cite_call(call)],
    )
    yield _tried(case, finding, argument, [record.id for record in (*asked, *valid)])


def _one_of_a_catalogue(case: Case, argument: Argument, chosen: Record) -> Iterator[Finding]:
    """A room type, a rate plan or the like, which the user is free to pick."""
    call = argument.call
    option = open_option(case.evidence, call, chosen, case.context.gather.policy.sentences)
    if option is None:
        return
    rivals = [option.asked] if option.asked else option.others
    valid = [record for record in rivals if _gives_another_end_state(case, argument, record.id)]
    if not valid:
        return
    if option.asked:
        reason, quote = f"the scenario asks for {option.asked.id}", [case.cite_scenario(option.asked.name)]
    else:
        reason, quote = f"the scenario does not choose it over {listing([record.id for record in valid], 3)}", []
    finding = CHECK.finding(
        Weight.FIRM if option.is_sure and not option.is_default else Weight.WEAK,
        "fails-correct",
        f"{call.action.name} must use {chosen.id}, but {reason}.",
        advice=_ADVICE,
        subject=f"{call.action.name} {argument.field} {chosen.id}",
        evidence=[*quote, *(case.cite_db(record.path) for record in (chosen, *valid[:3])), cite_call(call)],
    )
    yield _tried(case, finding, argument, [record.id for record in valid])


def _one_of_a_list(case: Case, argument: Argument) -> Iterator[Finding]:
    """A reason from the short list that the policy or the tool's schema gives. The first is the default."""
    call, value = argument.call, argument.value
    options = [str(option) for option in case.context.usage.fixed_list(call.action.name, argument.field)]
    sources = [Citation(source="tools", at=call.action.name, text=", ".join(options))]
    policy = case.context.benchmark.policy
    # In a knowledge base, one document lists the reasons and others say which of them a procedure takes.
    for item in () if policy.by_document else policy.items:
        if value in item.text and value in (quoted := _QUOTED.findall(item.text)) and len(quoted) > 1:
            options, sources = quoted, [Citation(source="policy", at=item.id, text=item.text)]
            break
    if value not in options or len(options) > 5:
        return
    meanings = {option: stems(phrase(option).split()) for option in options}
    said = case.evidence.scenario.stems
    # Words such as `order` that stand in every scenario choose nothing.
    common = stems(name_words(call.action.name)) | {"need"}
    chosen = [option for option, words in meanings.items() if (words - common) & said]
    if value in chosen:
        return
    valid = [option for option in options if option != value and _gives_another_end_state(case, argument, option)]
    if not valid:
        return
    asked = [option for option in valid if meanings[option] <= said | common and option in chosen]
    is_default = value == options[0] and not asked
    # A scenario can give a reason in other words, which only a policy's own wording lets us rule out.
    is_sure = sources[0].source == "policy" and len(options) == 2
    other = (
        f"the scenario says '{asked[0]}'" if asked else f"'{valid[0]}' is valid too and the scenario does not choose"
    )
    finding = CHECK.finding(
        Weight.FIRM if asked or (is_sure and not is_default) else Weight.WEAK,
        "fails-correct",
        f"{call.action.name} must give the reason '{value}', but {other}.",
        advice=_ADVICE,
        subject=f"{call.action.name} {argument.field} {value}",
        evidence=[*sources, cite_call(call)],
    )
    yield _tried(case, finding, argument, [*asked, *valid])


def _tried(case: Case, finding: Finding, argument: Argument, values: Sequence[str]) -> Finding:
    call = argument.call
    others = {f"with {value}": replaced(call.action.arguments, argument.path, value) for value in values[:_MOST_TRIED]}
    tried = case.trials.each(call.position, others)
    # A default is the likeliest value, but no safe one where most of the valid values fail.
    failing = sum(one.fails_though_legal for one in tried.values())
    if case.changes is not None and failing > 1 + sum(one.passes and not one.refusal for one in tried.values()):
        finding = finding.model_copy(update={"weight": max(finding.weight, Weight.FLAG)})
    return settled(finding, tried)


CHECK = Check("open-choice", "The outcome fixes a value that the scenario leaves open", on_task=inspect)
