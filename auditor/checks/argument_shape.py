from collections.abc import Iterator
from difflib import SequenceMatcher

from auditor.benchmark import Action, Citation, Finding, Part, Tool, Weight
from auditor.benchmark.values import count
from auditor.checks.accepted_schema import forbidden_values
from auditor.checks.case import Case, Check, Context, cite_call
from auditor.checks.code_signature import Mismatch, costs_reward, has_fixed_signature, mismatches
from auditor.checks.tool_number import in_other_number
from auditor.errors import dotted, suggestion
from auditor.evidence.model import Call
from auditor.evidence.text import clip, name_words, stem
from auditor.evidence.usage import json_type
from auditor.sources.tau_calls import wrapped_tool

# How many other tasks must agree before their habit counts as the tool's signature.
_ENOUGH = 3
_ENOUGH_TO_RULE_OUT = 10


def inspect(case: Case) -> Iterator[Finding]:
    for number, action in enumerate(case.task.initial.calls, 1):
        cited = Citation(source="task", at=f"set-up call {number}", text=clip(str(action), 400))
        for mismatch in mismatches(case, action, is_tool=False):
            yield _raises(action, mismatch, cited, Weight.ERROR, "The task cannot start.", "set-up ")
    for call in case.evidence.calls:
        if call.action.accepted is None:
            yield from _inspect_call(case, call)
    yield from forbidden_values(case, CHECK)


def _inspect_call(case: Case, call: Call) -> Iterator[Finding]:
    benchmark, action = case.context.benchmark, call.action
    tool, is_action = benchmark.tool(action, case.task), call.position < len(case.task.criteria.actions)
    if wrapped := wrapped_tool(action):  # one that is still wrapped could not be unwrapped
        problem = f"gives {wrapped} arguments that are no JSON object"
        yield _finding(case, call, case.gravest(call), problem, "this call")
        return
    has_schema = tool is not None and not tool.from_code
    if tool and has_schema and (problems := list(against_schema(call.action, tool))):
        may_matter = case.context.usage.effect(action) is not False and case.task.criteria.grades(Part.STATE)
        weight = case.gravest(call) if call.writes or may_matter or action.compare_args is None else Weight.MINOR
        if action.compare_args == () and not may_matter:  # only the name counts
            weight, problems = min(weight, Weight.MINOR), problems if action.arguments else []
        yield from (_finding(case, call, weight, problem, "its schema") for problem in problems)
        return
    found = list(mismatches(case, action, is_action))
    for mismatch in found:
        if is_action:
            weight = case.gravest(call) if costs_reward(case, call, mismatch) else Weight.MINOR
            yield _raises(action, mismatch, cite_call(call), weight)
        else:  # the grader runs an assertion whether or not it counts
            yield _raises(action, mismatch, cite_call(call), Weight.ERROR, "The grader crashes on this assertion.")
    if found or has_schema:
        return
    listed = [name for name, one in case.offered.items() if not one.from_code]
    if listed and not tool and action.requestor == "assistant" and is_action:
        problem = f"is not among the benchmark's tools.{suggestion(action.name, listed)}".removesuffix(".")
        yield _finding(case, call, Weight.WEAK, problem, "the list of tools")
    for weight, problem in _against_other_calls(case, call, may_be_misspelt=not (listed or tool)):
        yield _finding(
            case, call, weight if case.is_graded(call) else min(weight, Weight.MINOR), problem, "other tasks"
        )


def inspect_code(context: Context) -> Iterator[tuple[None, Finding]]:
    code = context.benchmark.code
    if code and code.unreadable:
        finding = CHECK.finding(
            Weight.MINOR,
            "none",
            f"The benchmark's code cannot be read, so no call was checked against it: {code.unreadable}.",
            advice="Mend the file, or run the audit on a Python as new as the one that it was written for.",
            subject="unreadable code",
            evidence=[Citation(source="tools", at=code.path.name, text=code.unreadable)],
        )
        yield None, finding


def _raises(
    action: Action, mismatch: Mismatch, cited: Citation, weight: float, result: str = "", prefix: str = ""
) -> Finding:
    """Its subject starts as that of `replay-fails` on the same call, so that the two can be merged."""
    problem = mismatch.problem
    return CHECK.finding(
        weight,
        "fails-correct" if weight > Weight.MINOR else "none",
        f"{action.name} {problem}{'' if problem.endswith('?') else '.'} {result}".strip(),
        advice="Make the call match the benchmark's code, or add to the code what the call needs.",
        subject=f"{prefix}{action.key} {problem.partition(',')[0]}",
        evidence=[cited, mismatch.evidence],
    )


def against_schema(action: Action, tool: Tool) -> Iterator[str]:
    from jsonschema import Draft202012Validator
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    arguments = action.arguments
    # An empty registry keeps a `$ref` from reaching the network.
    validator = Draft202012Validator(tool.schema, registry=Registry())
    try:
        errors = list(validator.iter_errors(arguments))
    except (Unresolvable, RecursionError):
        errors = []
    for error in errors:
        yield f"breaks its schema: {dotted(error.path) + ': ' if error.path else ''}{clip(error.message, 160)}"
    known = tool.schema.get("properties")
    if known and "additionalProperties" not in tool.schema:
        yield from (f"passes {name}, which the tool does not take" for name in arguments if name not in known)


def _against_other_calls(case: Case, call: Call, may_be_misspelt: bool) -> Iterator[tuple[float, str]]:
    usage, action = case.context.usage, call.action
    others = usage.tasks_calling[action.name] - 1
    if not others and may_be_misspelt:
        alike = (name for name in usage.common_tools if _is_misspelling(action.name, name))
        if meant := min(alike, default=None) or in_other_number(case, call):
            yield Weight.WEAK, f"is called by no other task. Did you mean {meant}?"
    if others < _ENOUGH:
        return
    here = case.evidence.argument_types
    elsewhere = {
        name: {kind: tasks - ((action.name, name, kind) in here) for kind, tasks in kinds.items()}
        for name, kinds in usage.tasks_passing[action.name].items()
    }
    crowd = f"all {count(others, 'other task')} that call it"
    # Where the code has accepted the arguments' names, only their types are in doubt.
    names_fit = has_fixed_signature(case, action)
    missing = [
        name
        for name, kinds in elsewhere.items()
        if (name in action.arguments or not names_fit)
        and action.arguments.get(name) is None
        and not kinds.get("null")
        and sum(kinds.values()) >= others
    ]
    weight = Weight.FIRM if others >= _ENOUGH_TO_RULE_OUT else Weight.WEAK
    for name in sorted(missing):
        # A flag usually has a default, so leaving it out is no fault.
        yield 0 if elsewhere[name].keys() == {"boolean"} else weight, f"lacks {name}, which {crowd} pass"
    for name, value in action.arguments.items():
        usual = sorted(kind for kind, tasks in elsewhere[name].items() if tasks and kind != "null")
        if not names_fit and not any(elsewhere[name].values()) and (missing or others >= _ENOUGH_TO_RULE_OUT):
            yield Weight.WEAK, f"passes {name}, which none of {crowd.removeprefix('all ')} passes"
        elif len(usual) == 1 and json_type(value) not in (usual[0], "null") and elsewhere[name][usual[0]] >= _ENOUGH:
            yield weight, f"passes {name} as {_a(json_type(value))}, where every other task passes {_a(usual[0])}"


def _a(kind: str) -> str:
    return "an object" if kind == "object" else f"a {kind}"


def _is_misspelling(name: str, common: str) -> bool:
    """Whether one word is a letter or so off. `unlock` for `lock`, or a plural, names another tool."""
    words, usual = name_words(name), name_words(common)
    differing = [(a, b) for a, b in zip(words, usual, strict=False) if a != b]
    if len(words) != len(usual) or len(differing) != 1:
        return False
    a, b = differing[0]
    return a[:2] == b[:2] and stem(a) != stem(b) and SequenceMatcher(None, a, b).ratio() >= 0.88


def _finding(case: Case, call: Call, weight: float, problem: str, standard: str) -> Finding:
    name, tool = call.action.name, case.context.benchmark.tool(call.action, case.task)
    takes = tool.schema.get("properties", {}) if tool else case.context.usage.tasks_passing[name]
    signature = Citation(source="tools", at=name, text=f"arguments, by {standard}: {', '.join(sorted(takes))}")
    return CHECK.finding(
        weight,
        "fails-correct" if case.may_be_graded(call) else "none",
        f"{name} {problem}{'' if problem.endswith('?') else '.'}",
        advice="Make the call match the tool's signature, or it will fail when the expected outcome is worked out.",
        subject=f"{call.action.key} {problem.partition(',')[0]}",
        evidence=[cite_call(call), signature],
    )


CHECK = Check(
    "argument-shape",
    "Arguments that disagree with the schema, or with every other call",
    on_task=inspect,
    on_set=inspect_code,
)
