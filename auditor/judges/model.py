"""A language model as judge: a verdict, each claim tried by code, one chance to mend it, and then a rebuttal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

from auditor.benchmark import Finding, Weight
from auditor.benchmark.values import digest
from auditor.checks.case import Case, Context
from auditor.evidence.text import Text
from auditor.judges.claims import Heard, after_rebuttal, hear, item_ids, numbered_items
from auditor.judges.dossier import Dossier, dossier, numbered_policy, shared_part
from auditor.judges.policy_review import review_policy
from auditor.judges.prose import ProseJudge
from auditor.judges.schema import Judgement, Mended, Rebuttal
from auditor.judges.verdict import MODEL_METRICS, Review, Verdict
from auditor.llm.client import Client
from auditor.llm.request import Answer, Failure, Request, block, prompt_file
from auditor.sources import format_named

Rubric = Literal["evidence", "paper"]


def _instructions(name: str) -> str:
    text = prompt_file("auditor.judges", name)
    return text if name == "rebuttal" else f"{text}\n\n{prompt_file('auditor.judges', 'attempt')}"


@dataclass
class _Hearing:
    """One task's verdict, while its claims are still being tried."""

    verdict: Verdict
    claims: list[Heard] = field(default_factory=list)
    settled: dict[int, Finding] = field(default_factory=dict)
    """By place among the claims, the findings that a later round has changed."""

    def fail(self, reason: str) -> None:
        self.verdict = replace(self.verdict, failure=f"second pass: {reason}")

    def result(self) -> Verdict:
        findings = tuple(self.settled.get(place) or heard.finding for place, heard in enumerate(self.claims))
        return replace(self.verdict, findings=findings)


@dataclass(frozen=True)
class ModelJudge:
    name: str
    client: Client
    rubric: Rubric = "evidence"
    rebuttal: bool = True
    sample: int = 0

    @property
    def version(self) -> str:
        """Changes with the prompts, so that stored verdicts say what they answered."""
        prompts = [self._prompt, "mend", *(["rebuttal"] if self.rebuttal else [])]
        return digest([*map(_instructions, prompts), Judgement.as_json_schema()], 8)

    @property
    def _prompt(self) -> str:
        return "paper" if self.rubric == "paper" else "judge"

    def again(self) -> "ModelJudge":
        return replace(self, sample=self.sample + 1)

    def review_policy(self, context: Context) -> Review:
        return review_policy(context, self.client, self.name)

    def __call__(self, cases: Sequence[Case], findings: Mapping[Case | None, list[Finding]]) -> list[Verdict]:
        if self.rubric != "paper" and cases and all(format_named(case.task.format).grades_prose for case in cases):
            return ProseJudge(self.name, self.client, self.rebuttal, self.sample)(cases, findings)
        dossiers = []
        for case in cases:
            dossiers.append(dossier(case, findings.get(case, ()), with_database=self.rubric != "paper"))
            case.release()
        answers = self._ask(self._prompt, Judgement, [(c, str(d)) for c, d in zip(cases, dossiers, strict=True)])
        policy_of = cache(_policy_text)
        hearings = [
            _Hearing(Verdict.none(answer.reason, MODEL_METRICS, failed=True))
            if isinstance(answer, Failure)
            else self._hearing(answer, case, shown, policy_of(case.context))
            for answer, case, shown in zip(answers, cases, dossiers, strict=True)
        ]
        # The paper's judge sees no records, so it has nothing to mend an attempt with, and it has no rebuttal.
        if self.rubric != "paper":
            self._mend(hearings)
            if self.rebuttal:
                self._rebut(hearings)
        return [hearing.result() for hearing in hearings]

    def _ask(self, name: str, schema: type[Answer], prompts: Sequence[tuple[Case, str]]) -> list[Answer | Failure]:
        contexts = dict.fromkeys(case.context for case, _ in prompts)
        prefixes = {context: shared_part(_instructions(name), context) for context in contexts}
        requests = [Request(self.name, prefixes[case.context], text, schema, self.sample) for case, text in prompts]
        return self.client.ask(requests)

    def _hearing(self, answer: Judgement, case: Case, shown: Dossier, policy: Text) -> _Hearing:
        items, has_policy = numbered_items(case, shown), bool(case.context.benchmark.policy.items)
        deciding, challenged = item_ids(answer.deciding_items, items), item_ids(answer.challenged_items, items)
        scores: dict[str, float] = {"fit": answer.fit, "clarity": answer.clarity}
        by_policy = {"policy": answer.policy, "complexity": len(deciding), "challenges": len(challenged)}
        sources = {tag: Text(text) for tag, text in shown.blocks.items()} | {"policy": policy}
        if "tools" in shown.blocks:  # a quote has no source of this name, and a task's own tools are its rules
            sources["policy"] = Text(f"{policy.raw}\n{shown.blocks['tools']}")
        if shown.documents:
            sources["policy"] = Text(f"{policy.raw}\n{shown.blocks['policy']}")
        verdict = Verdict(
            scores=scores | by_policy if has_policy else scores,
            not_assessed={} if has_policy else dict.fromkeys(by_policy, "the benchmark has no policy"),
            items=deciding,
            challenged=challenged,
            reasoning="\n".join([answer.match, answer.right_end_state, answer.likeliest_other_run]),
        )
        claims = [hear(claim, case, shown, sources, self.name) for claim in answer.findings]
        case.release()
        return _Hearing(verdict, claims)

    def _mend(self, hearings: Sequence[_Hearing]) -> None:
        """A claim that would flag, if only its attempt could be made, gets one chance to give another."""
        asked = [
            (hearing, place, heard)
            for hearing in hearings
            for place, heard in enumerate(hearing.claims)
            if heard.result and heard.result.outcome == "illegal" and _would_flag(heard, heard.untried)
        ]
        answers = self._ask("mend", Mended, [(heard.case, _with_claim(heard)) for *_, heard in asked])
        for (hearing, place, heard), answer in zip(asked, answers, strict=True):
            if isinstance(answer, Failure):
                hearing.fail(answer.reason)
            elif answer.can_be_mended:
                hearing.claims[place] = heard.trying(answer.attempt)
                heard.case.release()

    def _rebut(self, hearings: Sequence[_Hearing]) -> None:
        """What code cannot tell: whether anybody would go that way."""
        asked = [
            (hearing, place, heard)
            for hearing in hearings
            for place, heard in enumerate(hearing.claims)
            if _would_flag(heard, heard.finding)
        ]
        answers = self._ask("rebuttal", Rebuttal, [(heard.case, _with_claim(heard)) for *_, heard in asked])
        for (hearing, place, heard), answer in zip(asked, answers, strict=True):
            if isinstance(answer, Failure):
                hearing.fail(answer.reason)
            hearing.settled[place] = after_rebuttal(heard.finding, answer, self.name)


def _policy_text(context: Context) -> Text:
    return Text(f"{numbered_policy(context)}\n{context.benchmark.policy.text}")


def _would_flag(heard: Heard, finding: Finding) -> bool:
    return finding.weight >= Weight.FLAG and not heard.is_proved


def _with_claim(heard: Heard) -> str:
    blocks = {
        "claim": heard.claim.problem,
        "attempt": heard.claim.attempt.model_dump_json(),
        "tried": heard.result.reason if heard.result else "",
    }
    return "\n\n".join([str(heard.shown), *(block(tag, text) for tag, text in blocks.items())])
