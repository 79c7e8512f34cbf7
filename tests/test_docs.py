"""The documentation's commands run and its links resolve. Both are read out of the Markdown."""

import csv
import re
import shlex
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from fake_vendor import FakeVendor, attempt, claim, content, judgement, write_answers
from guidelines.scripted import lesson, merge_equal, reviewing
from support import DEMO, ROOT, audited, read_tasks, with_tasks

import auditor
from auditor.checks.registry import CHECKS, RETIRED

GUIDES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*GUIDES, *sorted(ROOT.glob("reports/*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
INTERPRETERS = {"path/to/tau2-bench/.venv/bin/python": "tau", "bfcl/bin/python": "bfcl"}
"""The fixture that stands in for each."""
MODEL = "anthropic/claude-sonnet-4-5"
"""Only the fake vendor is asked, but --max-cost needs a name that has a price."""
PLACEHOLDERS = {"SOURCE": "demo", "python3": sys.executable} | dict.fromkeys(
    ("anthropic/MODEL", "PROVIDER/MODEL", "$JUDGE"), MODEL
)


def name(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return [code for kind, code in FENCED.findall(page.read_text(encoding="utf-8")) if kind == language]


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line.strip() for line in lines if re.match(r"\s*(\.venv/bin/)?audit ", line)]


def answer(call):
    """A model that has something to say at every step, so that the later steps have work to do."""
    match call.schema:
        case None:
            return "How can I help?" if call.tools else "Goodbye. ###STOP###"
        case "Judgement" if scenario := re.search(r"<scenario>\s*(.{40,}?)\n", call.prompt):
            # A claim reaches the rebuttal only if it drops a write, as this does in two of that customer's tasks.
            doubt = claim(scenario[1], attempt=attempt(leaves_out=[5]))
            return judgement(doubt) if "yusuf_rossi_9620" in call.prompt else judgement()
        case "Lessons":
            return {"analysis": "It hurried.", "lessons": [lesson("Check the reservation first.")]}
        case "Groups":
            return merge_equal(call.prompt)
        case "Reviews":
            return reviewing()(call.prompt)
        case "Rewrites":
            return {"purpose": "A change.", "right_end_state": "As it is.", "decision": "It is sound.", "repairs": []}
        case "WrittenTask":
            scenario = {"known_info": "You are Ann.", "reason_for_call": "Say hello.", "task_instructions": "Be brief."}
            return {"purpose": "A greeting.", **scenario, "actions": [], "must_say": []}
    return content(call)


def provide(word, cli, data):
    """Make the input that a page leaves to its reader, if `word` names one."""
    file = Path(word)
    match word:
        case "baseline.json":
            file.write_text(cli("run", "demo", "--format", "json").out, encoding="utf-8")
        case "a1.jsonl" | "a2.jsonl":
            write_answers(Path(f"r{word[1:]}"), file, answer)
        case "decisions.csv":
            rows = [f"{task.id},{task.flagged},fp_{task.fingerprint}\n" for task in audited(DEMO).tasks]
            file.write_text("".join(["task_id,broken,task_fingerprint\n", *rows]), encoding="utf-8")
        case "labels.csv" if file.exists():
            rows = csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines(keepends=True))
            filled = [f"{row['task_id']},{n % 2}\n" for n, row in enumerate(rows)]
            file.write_text("".join(["task_id,broken\n", *filled]), encoding="utf-8")
        case "my-runs":
            file.mkdir(exist_ok=True)
            (file / "agent.json").write_bytes((data / "runs/airline/gpt-5.4.json").read_bytes())
        case "weak":
            with_tasks(data / "tau3/airline", file, read_tasks(data / "tau3/airline")[:5])


def expected_status(line):
    if stated := re.search(r"#.*exits (\d)", line):
        return int(stated[1])
    # The example benchmarks all have errors, and only a baseline accepts them.
    return int("audit check " in line and "--baseline" not in line)


@pytest.mark.parametrize(
    "page", [page for page in GUIDES if page.name != "performance.md" and commands(page)], ids=name
)
def test_the_commands_of_a_page_run_in_order(page, cli, data, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    with FakeVendor(answer) as vendor:
        for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):  # for a command that names a model and no server
            monkeypatch.setenv(variable, vendor.url)
        for line in commands(page):
            command, _, redirected = line.partition(" > ")
            words = shlex.split(command, comments=True)[1:]
            words = [PLACEHOLDERS.get(word, word) for word in words]
            words = [request.getfixturevalue(INTERPRETERS[word]) if word in INTERPRETERS else word for word in words]
            # A page names real servers, and no test may call one.
            words = [re.sub(r"https?://\S+", vendor.url, word) for word in words]
            for word in words:
                provide(word, cli, data)
            result = cli(*words, *(("--base-url", vendor.url) if "--judge" in words else ()))
            assert result.status == expected_status(line), f"{line}\n{result.err}"
            assert result.out or result.err, line
            if redirected:
                Path(redirected.split()[0]).write_text(result.out, encoding="utf-8")


def test_the_python_example_prints_the_riskiest_tasks(capsys):
    example = blocks(ROOT / "docs/architecture.md", "python")[0]
    exec(example, {})
    printed = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert printed == [task.id for task in audited(DEMO).by_risk()[:3]]


def test_the_stable_names_are_those_that_the_package_exports():
    [row] = re.findall(r"^\| `auditor` \|(.*)", prose(ROOT / "docs/architecture.md"), re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", row)) == sorted(auditor.__all__)


def test_the_failing_verdict_in_the_studies_is_what_the_command_prints(cli, data):
    printed = " ".join(cli("validate", "tau2/airline", "--fixed-in", "tau3/airline").out.split())
    shown = [" ".join(line.split()) for line in blocks(ROOT / "docs/studies.md", "text")[1].splitlines() if line != "…"]
    assert "The judge fails" in shown[-1] and [line for line in shown if line not in printed] == []


def test_every_check_has_a_heading_and_every_heading_a_check():
    headings = re.findall(r"^### (.*)", prose(ROOT / "docs/checks.md"), re.MULTILINE)
    assert sorted(headings) == sorted(check.id for check in (*CHECKS, *RETIRED))


@pytest.mark.parametrize("page", ["checks.md", "metrics.md", "replay.md", "studies.md"])
def test_the_output_under_a_pages_first_command_is_what_it_prints(page, cli):
    page = ROOT / "docs" / page
    words = [PLACEHOLDERS.get(word, word) for word in shlex.split(commands(page)[0])[1:]]
    printed = " ".join(cli(*words).out.split())
    shown = [" ".join(line.split()) for line in blocks(page, "text")[0].splitlines() if line != "…"]
    assert [line for line in shown if line not in printed] == []


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them: a repeated heading gets a number."""
    headings = re.findall(r"^#+ +(.*?) *$", re.sub(r"\]\([^)]*\)", "]", prose(page)), re.MULTILINE)
    slugs = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {f"{slug}-{n}" if (n := slugs[:place].count(slug)) else slug for place, slug in enumerate(slugs)}


def resolves(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = (page.parent / path).resolve() if path else page.resolve()
    if not (target.exists() and target.is_relative_to(ROOT.resolve())):
        return False
    return not anchor or target.suffix != ".md" or anchor in anchors(target)


def test_relative_links_and_anchors_resolve():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page)))
        if not re.match(r"[a-z]+:", link)
    ]
    broken = [f"{name(page)}: {link}" for page, link in links if not resolves(page, link)]
    assert links and not broken, "\n".join(broken)
