"""What scripts and programs can rely on, described so that two versions can be compared.

surface.json is this description of the first release. It was made once, and is never made again from newer code:

    PYTHONPATH=RELEASED_CHECKOUT:tests python tests/released/surface.py DATA_FOLDER > tests/released/surface.json
"""

import contextlib
import csv
import hashlib
import inspect
import io
import json
import sys
import tempfile
from enum import EnumType
from importlib import import_module
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer
from guidelines.scripted import learn, rounds
from runs.recordings import RULES, Bench
from support import DEMO, read_tasks, with_tasks

import auditor
from auditor.cli import app

NAMES = {
    "auditor": "AuditError ModelOptions Report audit gate load",
    "auditor.benchmark": "Action Benchmark Citation Criteria Difference Effect Finding InitialState Policy PolicyItem "
    "Scenario Severity Task Tool Weight",
    "auditor.benchmark.finding": "Citation Finding Weight",
    "auditor.benchmark.task": "Action Benchmark Criteria Task",
    "auditor.checks.case": "Case Check Context cite_call",
    "auditor.errors": "AuditError",
    "auditor.evidence.model": "Argument Call Evidence",
    "auditor.files": "datasets_dir",
    "auditor.judges.verdict": "Judge Verdict",
    "auditor.llm.options": "ModelOptions",
    "auditor.pipeline": "Examination audit examine open_context select_cases",
    "auditor.release.gate": "gate",
    "auditor.report.model": "Gate ItemReport Panel PolicyReport Report Summary TaskFinding TaskReport",
    "auditor.rules.evaluate": "Step",
    "auditor.runs.options": "RunOptions",
    "auditor.runs.read": "read_runs",
    "auditor.sources": "load",
}
# The keys inside these are the benchmark's or the audit's data, not the format's.
DATA = {"arguments", "not_assessed", "outcome", "records", "scenario"}
WRITTEN_TASK = dict.fromkeys(("purpose", "known_info", "reason_for_call", "task_instructions"), "Say hello.") | {
    "actions": [],
    "must_say": [],
}


def commands(command=None, path="audit"):
    """Each command's arguments in order, and every spelling of its options, with how each takes its value."""
    command = command or typer.main.get_command(app)
    arguments, options = [], {}
    for parameter in command.params:
        traits = [name for name in ("required", "multiple", "is_flag") if getattr(parameter, name, False)]
        traits += ["many"] * (parameter.nargs == -1)
        traits += [f"={choice}" for choice in _choices(command.callback.__annotations__[parameter.name])]
        if parameter.param_type_name == "argument":
            arguments.append(traits)
        else:
            options |= dict.fromkeys((*parameter.opts, *parameter.secondary_opts), traits)
    found = {path: {"arguments": arguments, "options": options}}
    for name, child in getattr(command, "commands", {}).items():
        found |= commands(child, f"{path} {name}")
    return found


def _choices(annotation):
    if isinstance(annotation, EnumType):
        return [member.value for member in annotation]
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def parameters(function):
    """Each as it is written: `name`, `name=default`, and with `*` in front if it cannot be given by position."""
    written = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        plain = isinstance(parameter.default, str | int | float | None)
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}" if plain else "=..."
        written.append("*" * (parameter.kind is parameter.KEYWORD_ONLY) + parameter.name + default)
    return written


def python_names():
    """The parameters of each function, constructor and method. A plain attribute has None."""
    found = {}
    for module, names in NAMES.items():
        for name in names.split():
            thing, path = getattr(import_module(module), name), f"{module}.{name}"
            is_plain = get_origin(thing) or (inspect.isclass(thing) and issubclass(thing, Exception))
            found[path] = None if is_plain else parameters(thing)
            if inspect.isclass(thing):
                found |= {f"{path}.{member}": shape for member, shape in _members(thing).items()}
    return found


def _members(cls):
    own = [base for base in cls.__mro__ if base.__module__.startswith("auditor")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    if cls.__name__ == "Context":
        names |= set(vars(cls(auditor.load(DEMO), None)))
    public = sorted(name for name in names if name == "__call__" or not name.startswith(("_", "model_")))
    members = {name: getattr(cls, name, None) for name in public}
    return {
        name: parameters(m) if inspect.isfunction(m) or inspect.ismethod(m) else None for name, m in members.items()
    }


class Output:
    """One command, run in this process."""

    def __init__(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            self.status = app([*map(str, arguments)], standalone_mode=False) or 0
        self.out, self.err = out.getvalue(), err.getvalue()


def json_outputs(folder):
    """What each command prints with `--format json`."""
    bench = Bench(folder)
    runs = bench.agent("strong", "0", trials=2), bench.agent("weak", "012", trials=2)
    tasks = read_tasks(DEMO)
    tasks[0]["evaluation_criteria"]["actions"].pop()
    tasks[1]["user_scenario"]["instructions"]["reason_for_call"] += " Be brief."
    later = with_tasks(DEMO, folder / "later", tasks[:-1])
    labels = folder / "labels.csv"
    labels.write_text("task_id,broken\nnew-phone,yes\nadd-helmet,no\n", encoding="utf-8")
    plain = {
        "list": ["list"],
        "run": ["run", DEMO],
        "run --runs": ["run", bench.source, "--runs", bench.runs],
        "run --replay": ["run", DEMO, "--replay", sys.executable, "--task", "book-mountain-trail"],
        "check": ["check", DEMO],
        "show": ["show", DEMO, "book-mountain-trail"],
        "diff": ["diff", DEMO, later],
        "perturb swap": ["perturb", DEMO, "--kind", "swap", "--rates", "50"],
        "perturb policy": ["perturb", DEMO, "--kind", "policy", "--with", bench.source, "--rates", "50"],
        "perturb mutate": ["perturb", DEMO, "--kind", "mutate", "--per-operator", 1],
        "validate --labels": ["validate", DEMO, "--labels", labels],
        "validate --fixed-in": ["validate", DEMO, "--fixed-in", later],
        "validate --sample": ["validate", DEMO, "--sample", 2],
        "runs": ["runs", *runs, "--source", bench.source],
        "runs --compare": ["runs", *runs, "--compare"],
        "rank": ["rank", DEMO, later],
        "rules init": ["rules", "init", bench.source],
        "rules test": ["rules", "test", DEMO],
    }
    outputs = {name: Output(*arguments, "--format", "json") for name, arguments in plain.items()}
    outputs["learn"], _ = learn(Output, bench, {"0": ["Check the loan first."]})
    outputs["generate"], _ = rounds(Output, folder, "generate", DEMO, "-n", 1, WrittenTask=lambda _: WRITTEN_TASK)
    outputs["rules draft"], _ = rounds(
        Output, folder, "rules", "draft", bench.source, DraftedPack=lambda _: {"toml": RULES}
    )
    return {name: json.loads(output.out) for name, output in outputs.items()}


def written_files(folder):
    """The files that commands write, with the columns of each CSV and the keys of the SARIF."""
    bench, out = Bench(folder), folder / "written"
    runs = bench.agent("strong", "0", trials=2), bench.agent("weak", "012", trials=2)
    tasks = read_tasks(DEMO)
    tasks[0]["evaluation_criteria"]["actions"].pop()
    later = with_tasks(DEMO, folder / "later", tasks[:-1])
    for arguments in (
        ["run", DEMO],
        ["diff", DEMO, later],
        ["perturb", DEMO, "--kind", "swap", "--rates", "50"],
        ["perturb", DEMO, "--kind", "policy", "--with", bench.source, "--rates", "50"],
        ["perturb", DEMO, "--kind", "mutate", "--per-operator", 1],
        ["validate", DEMO, "--fixed-in", later],
        ["validate", DEMO, "--sample", 2],
        ["runs", *runs, "--source", bench.source],
        ["rank", DEMO, later],
    ):
        Output(*arguments, "--out", out)
    (out / "findings.csv").write_text(Output("run", DEMO, "--format", "csv").out, encoding="utf-8")
    files = {file.name: _columns(file) if file.suffix == ".csv" else [] for file in sorted(out.iterdir())}
    return files | {"sarif": sorted(keys(json.loads(Output("run", DEMO, "--format", "sarif").out)))}


def _columns(file):
    return next(csv.reader(file.read_text(encoding="utf-8-sig").splitlines()))


def keys(value, path=""):
    """The path of every key, such as `tasks[].findings[].check`."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, f"{path}[]")}
    found = set()
    for name, inner in value.items() if isinstance(value, dict) else ():
        place = f"{path}.{name}".lstrip(".")
        found |= {place} if name in DATA else {place, *keys(inner, place)}
    return found


def fingerprints(source):
    return {task.id: task.fingerprint for task in auditor.load(source).tasks}


def digest(source):
    return hashlib.sha256(json.dumps(fingerprints(source), sort_keys=True).encode()).hexdigest()[:16]


def describe(data):
    with tempfile.TemporaryDirectory() as folder:
        outputs = json_outputs(Path(folder))
    with tempfile.TemporaryDirectory() as folder:
        files = written_files(Path(folder))
    public = [*data.glob("tau?/*"), *data.glob("domains/*"), *data.glob("bfcl/*.json"), *data.glob("mcp-atlas/*.csv")]
    return {
        "commands": commands(),
        "list": {kind: [next(iter(e.values())) for e in outputs["list"][kind]] for kind in ("catalog", "checks")},
        "json": {name: sorted(keys(output)) for name, output in outputs.items()},
        "files": files,
        "python": python_names(),
        "demo": fingerprints(DEMO),
        "public": {source.relative_to(data).as_posix(): digest(source) for source in sorted(public)},
    }


if __name__ == "__main__":
    parts = [
        f'"{part}": {{\n' + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items()) + "\n}"
        for part, entries in describe(Path(sys.argv[1])).items()
    ]
    print("{" + ",\n".join(parts) + "}")
