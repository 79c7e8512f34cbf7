"""A language model on tasks that are graded against prose: a verdict, its quotes verified, and then a rebuttal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.policy import squeezed
from auditor.benchmark.values import digest, listing
from auditor.checks.case import Case
from auditor.evidence.text import Text, clip
from auditor.judges.claims import UNFIT_TO_FLAG, WEIGHTS, after_rebuttal
from auditor.judges.prose_dossier import ProseDossier, dossier, grade_without, shared_part
from auditor.judges.prose_schema import Defect, ProseJudgement, ProseQuote
from auditor.judges.quotes import is_quote
from auditor.judges.schema import Rebuttal
from auditor.judges.verdict import MODEL_METRICS, Verdict
from auditor.llm.client import Client
from auditor.llm.request import Answer, Failure, Request, block, prompt_file

_NO_POLICY = dict.fromkeys(("policy", "complexity", "challenges"), "the benchmark grades by no policy")
_SHORTEST_FRAGMENT = 4
_TRIED = "the grade"


@dataclass(frozen=True)
class ProseJudge:
    name: str
    client: Client
    rebuttal: bool
    sample: int

    def __call__(self, cases: Sequence[Case], findings: Mapping[Case | None, list[Finding]]) -> list[Verdict]:
        shown = {case: dossier(case, findings.get(case, ())) for case in cases}
        answers = self._ask("prose", ProseJudgement, [(case, str(shown[case])) for case in cases])
        verdicts = {case: self._verdict(a, case, shown[case]) for case, a in zip(cases, answers, strict=True)}
        if self.rebuttal:
            self._rebut(verdicts, shown)
        return [verdicts[case] for case in cases]

    def _ask(self, name: str, schema: type[Answer], prompts: Sequence[tuple[Case, str]]) -> list[Answer | Failure]:
        prefix = cache(lambda context: shared_part(prompt_file("auditor.judges", name), context))
        return self.client.ask(
            [Request(self.name, prefix(c.context), text, schema, self.sample) for c, text in prompts]
        )

    def _verdict(self, answer: ProseJudgement | Failure, case: Case, shown: ProseDossier) -> Verdict:
        if isinstance(answer, Failure):
            return Verdict.none(answer.reason, MODEL_METRICS, failed=True)
        return Verdict(
            scores={"fit": answer.fit, "clarity": answer.clarity},
            not_assessed=dict(_NO_POLICY),
            findings=tuple(_finding(defect, case, shown, self.name) for defect in answer.findings),
            reasoning="\n".join([answer.match, answer.support, answer.lasting, answer.other_answer]),
        )

    def _rebut(self, verdicts: dict[Case, Verdict], shown: Mapping[Case, ProseDossier]) -> None:
        asked = [(case, f) for case, verdict in verdicts.items() for f in verdict.findings if f.weight >= Weight.FLAG]
        answers = self._ask("prose_rebuttal", Rebuttal, [(case, _with_claim(shown[case], f)) for case, f in asked])
        for (case, finding), answer in zip(asked, answers, strict=True):
            verdict, settled = verdicts[case], after_rebuttal(finding, answer, self.name)
            verdicts[case] = replace(
                verdict,
                findings=tuple(settled if one is finding else one for one in verdict.findings),
                failure=f"second pass: {answer.reason}" if isinstance(answer, Failure) else verdict.failure,
            )


def _with_claim(shown: ProseDossier, finding: Finding) -> str:
    quotes = [f"quoted from {cited.source}: {cited.text}" for cited in finding.evidence if not cited.at]
    tried = next(cited.text for cited in finding.evidence if cited.at == _TRIED)
    return "\n\n".join([str(shown), block("claim", "\n".join([finding.message, *quotes])), block("tried", tried)])


def _finding(defect: Defect, case: Case, shown: ProseDossier, witness: str) -> Finding:
    true = [quote for quote in defect.quotes if _is_there(quote, shown)]
    missed = sorted({number for number in defect.statements if 1 <= number <= len(shown.statements)})
    fault = next(_faults(defect, true, shown), None)
    evidence = [Citation(source="computed" if q.source == "facts" else q.source, at="", text=q.text) for q in true]
    evidence += [
        Citation(source="outcome", at=f"statement {n}", text=clip(shown.statements[n - 1], 400)) for n in missed
    ]
    is_lesser, weight = defect.kind == "passes-wrong", Weight.MINOR
    if not is_lesser:
        still_passes, tried = _tried(case, shown, missed)
        weight = UNFIT_TO_FLAG if still_passes else WEIGHTS[defect.frequency]
        evidence.append(Citation(source="computed", at=_TRIED, text=tried))
    fact = shown.facts[defect.same_as_fact - 1] if 1 <= defect.same_as_fact <= len(shown.facts) else None
    return Finding(
        check=f"model-{defect.kind}",
        severity="note" if fault else "warning",
        effect="passes-wrong" if is_lesser else "fails-correct",
        message=(f"Unverified ({fault}): " if fault else "") + defect.problem,
        advice=defect.fix,
        evidence=tuple(evidence),
        subject=digest(sorted(shown.statements[n - 1] for n in missed), 12) if missed else "",
        weight=0 if fault else weight,
        witness=witness,
        verified=not fault,
        same_as=fact.fingerprint if fact else None,
    )


def _is_there(quote: ProseQuote, shown: ProseDossier) -> bool:
    source, fragment = shown.blocks[quote.source], squeezed(quote.text)
    # Chinese, and data, have no spaces for a quote to begin and end at.
    is_fragment = len(fragment) >= _SHORTEST_FRAGMENT and not fragment.isascii() and fragment in squeezed(source)
    return is_fragment or is_quote(quote.text, Text(source))


def _faults(defect: Defect, true: Sequence[ProseQuote], shown: ProseDossier) -> Iterator[str]:
    yield from (f'the {q.source} does not say "{clip(q.text, 80)}"' for q in defect.quotes if q not in true)
    if not defect.quotes:
        yield "it quotes nothing"
    yield from (f"there is no statement {n}" for n in defect.statements if not 1 <= n <= len(shown.statements))
    if not defect.statements and defect.kind not in ("passes-wrong", "impossible"):
        yield "it names no statement"
    is_about_absence = defect.kind == "unsupported-statement"
    if is_about_absence and not shown.recorded:
        yield "no result is recorded"
    if unseen := shown.cut if is_about_absence else shown.cut.intersection(defect.needs_whole_results):
        yield f"the judge did not see all of result {listing([str(n) for n in sorted(unseen)])}"


def _tried(case: Case, shown: ProseDossier, missed: Sequence[int]) -> tuple[bool, str]:
    """Whether an answer that misses only these statements still passes, and that in words."""
    graded = grade_without(case.task, shown.statements, missed)
    if not missed or graded.reward is None:
        return False, "Code cannot tell: the grade is a model's verdict."
    answer = f"An answer that misses only statement {listing([str(n) for n in missed], 30)}"
    if graded.failed:
        return False, f"{answer} fails: {'; '.join(graded.reasons.values())}."
    return True, f"{answer} scores less, but still passes."
