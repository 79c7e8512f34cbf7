"""Answer a command's exported requests by script. This tests the plumbing, not a model."""

import json
import re

from runs.recordings import SAID


def numbered(prompt):
    """The numbered list that a prompt starts with, by text."""
    return [(int(number), text) for number, text in re.findall(r"^(\d+)\. (.*)$", prompt.split("</")[0], re.MULTILINE)]


def task_in(prompt):
    return re.search(r"Return loan L70(\d)", prompt)[1]


def conversations(prompt):
    return range(1, len(re.findall(r"^Conversation \d+", prompt, re.MULTILINE)) + 1)


def lesson(text, quote=SAID):
    return {"conversation": 1, "turn": 1, "quote": quote, "lesson": text}


def merge_equal(prompt):
    groups = {}
    for number, text in numbered(prompt):
        groups.setdefault(text, []).append(number)
    return {"groups": [{"members": members, "instruction": text} for text, members in groups.items()]}


def reviewing(objections=None):
    """`objections` gives, by a guideline's text, what differs from a clean review."""
    clean = {"reasoning": "Checked.", "contradicts_policy": False, "policy_quote": "", "gives_away_a_task": False}
    return lambda prompt: {
        "reviews": [{"number": n, **clean, **(objections or {}).get(text, {})} for n, text in numbered(prompt)]
    }


def rounds(cli, folder, *arguments, **script):
    """Repeat a command until it exports nothing. Returns its result, and its prompts by schema."""
    requests, answers = folder / "requests.jsonl", folder / "answers.jsonl"
    rows, prompts = [], {}
    for _ in range(6):
        answers.write_text("".join(rows), encoding="utf-8")
        result = cli(*arguments, "--export-requests", requests, "--answers", answers, "--format", "json")
        if result.status != 3:
            return result, prompts
        for request in map(json.loads, requests.read_text(encoding="utf-8").splitlines()):
            schema = request["body"]["response_format"]["json_schema"]["name"]
            prompt = request["body"]["messages"][1]["content"]
            prompts.setdefault(schema, []).append(prompt)
            rows.append(json.dumps({"custom_id": request["custom_id"], "answer": script[schema](prompt)}) + "\n")
    raise AssertionError(f"The rounds do not end: {result.err}")


def learn(cli, bench, lessons, *options, merge=merge_equal, review=None):
    """`lessons` gives each task's lessons, as texts or as whole answers."""

    def drawn(prompt):
        own = lessons.get(task_in(prompt), ())
        return {"analysis": "Read.", "lessons": [lesson(one) if isinstance(one, str) else one for one in own]}

    command = ("learn", bench.source, "--runs", bench.runs, "--out", bench.folder / "out", *options)
    return rounds(cli, bench.folder, *command, Lessons=drawn, Groups=merge, Reviews=review or reviewing())


def decide(bench, statuses):
    """Edit guidelines.json as a person would."""
    file = bench.folder / "out" / "guidelines.json"
    stored = json.loads(file.read_bytes())
    for guideline in stored["guidelines"]:
        guideline["status"] = statuses.get(guideline["text"], guideline["status"])
    file.write_text(json.dumps(stored), encoding="utf-8")
