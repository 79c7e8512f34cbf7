from dataclasses import replace

from markdown_it import MarkdownIt
from support import task, write_benchmark

from auditor import load
from auditor.benchmark import Edit, Finding
from auditor.benchmark.finding import Citation
from auditor.repair.description import description
from auditor.repair.model import MovedTrial, Repair, Step, Tried, Verification
from auditor.repair.result import status

PASSED = Verification((Step("gone", True), Step("judged", None, "no judge")), comparable=True)


def repair(benchmark, text="Hi.", task_id="t"):
    evidence = (Citation(source="scenario", at=text, text=text),)
    finding = Finding(
        check="open-choice", severity="warning", effect="none", message=text, advice="", evidence=evidence
    )
    place = benchmark.tasks[0].place.below("user_scenario", "instructions")
    return Repair(task_id, (finding,), (Edit("set", place, text),), text, proposer=text)


def test_each_repair_stands_with_its_fate_its_edit_and_its_proof(tmp_path):
    benchmark = load(write_benchmark(tmp_path, [task("Hello.")]))
    one = repair(benchmark)
    moved = replace(PASSED, comparable=False, moved=(MovedTrial("night", "t", 2, True),))
    tried = [Tried(one, PASSED), Tried(one, moved), Tried(replace(one, alternative=True), PASSED)]
    tried.append(Tried(one, Verification((Step("no easier", False, "doing nothing passes"),))))
    opening, patch, choices, rejected = description(benchmark, tried).split("\n## ")
    assert "2 repairs in 1 task" in opening and "not comparable: t." in opening and "stay comparable" not in opening
    assert 'It was "Hello."' in patch and "Not done: judged. no judge" in patch and "now pass: night" in patch
    assert choices.startswith("Not in the patch: alternatives") and "**Failed**: no easier. doing nothing" in rejected


def test_users_text_stays_text(tmp_path):
    text = "<b>x</b> [a](b) ![c](d) `e` *f* @someone\n\n# g\n```"
    benchmark = replace(load(write_benchmark(tmp_path, [task(text, id=text)])), name=text)

    def shape(text):
        proof = Verification((Step(text, True, text),), (MovedTrial(text, text, 0, False),))
        page = description(benchmark, [Tried(repair(benchmark, text, benchmark.tasks[0].id), proof)])
        assert "@someone" not in page
        return [(token.type, [child.type for child in token.children or ()]) for token in MarkdownIt().parse(page)]

    assert shape(text) == shape("plain")
    assert not {"html_inline", "link_open", "image", "code_inline"} & {c for _, kinds in shape(text) for c in kinds}


def test_a_repair_to_a_file_that_cannot_be_edited_is_still_described(tmp_path):
    benchmark = load(write_benchmark(tmp_path, None, t_yaml="- id: t\n  prompt: Hello.\n  expected: Greets.\n"))
    one = replace(repair(benchmark), edits=(Edit("set", benchmark.tasks[0].places["scenario"], "Hi."),))
    page = description(benchmark, [Tried(one, Verification((Step("the edits apply", False),)))])
    assert "check by hand" in page and 'set prompt to "Hi."' in page and "rejected" not in page
    assert status(Tried(one, Verification((Step("the edits apply", False),)))) == "by hand"
