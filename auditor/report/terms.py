"""What each metric and term means, with its scale. Every page takes its explanations from here."""

from collections.abc import Collection

from auditor.report.figures import is_local, metric_name

_METRICS = {
    "fit": "1 to 10, higher is better: the expected outcome is what the scenario asks for.",
    "fit (traced only)": (
        "1 to 10, higher is better: the graded values can be traced to the scenario or the records. "
        "Only a model judge can tell whether they are the right ones."
    ),
    "policy": "1 to 10, higher is better: the policy allows the expected outcome.",
    "clarity": "1 to 10, higher is better: a compliant agent and a faithful user can reach only the expected outcome.",
    "complexity": "A count, neither good nor bad: the policy items that decide a task's outcome.",
    "coverage": "0 to 1 (100%), higher is better: the share of the policy's items that enough tasks exercise.",
    "challenges": "A count: the policy items that the user's request pushes against.",
    "challenge coverage": "0 to 1 (100%): the share of the policy's items that enough tasks push against.",
    "risk": "0 to 1: the order in which to review tasks, from their findings. It is not a probability.",
    "flagged": "Has an error, or good evidence that a correct agent can fail it: a risk of 0.5 or more.",
    "pass by doing nothing": "The share of tasks that an agent passes without acting. Lower is better.",
    "estimate": "Rests on matched words, which can miss a task or count a wrong one. Marked ~ or (estimate).",
    "n/a": "Not assessed, which is not the same as clean.",
}
_AUDIT = {
    "judge": "What scores the tasks: a model, or “local”, which is code and reads no meaning.",
    "item": "One part of the policy: a paragraph, a list entry, a table row or, in a knowledge base, a document.",
    "rule": "An entry of the rule pack, by which code checks tasks against an item.",
    "finding": "A defect that the audit reports, in one task or in the set.",
    "error": "The data shows that the expected outcome is wrong, forbidden or impossible.",
    "warning": "A likely defect, or a grader that a wrong agent can pass.",
    "agreement": "All the judges' scores for a task are within two points, or they all flag it alike.",
    "comparable": "Nothing that an agent sees or is graded on has changed, so old and new scores measure the same.",
    "malformed": "Tasks that cannot be read.",
    "sound": "0 to 1, higher is better: the share of the assessed tasks that are not flagged.",
}
_RUNS = {
    "run": "One agent's recorded attempts at the tasks.",
    "trial": "One attempt at one task.",
    "reward": "0 to 1: the grader's score for a trial, as a mean over tasks.",
    "Pass^k": "0 to 1, higher is better: the chance that k trials of a task all pass. Pass^1 is the pass rate.",
    "score": "0 to 1, higher is better: the share of trials passed, as a mean over tasks.",
    "rank": "1 is best, on the tasks that all runs share. 2 → 1 is second, but first without the flagged tasks.",
    "cost": "The mean for a conversation, as the run recorded it; usually in dollars.",
    "turns": "The mean length of a conversation.",
    "hard": "Agents keep failing it by breaking a guideline that leads to the expected outcome.",
    "suspect": "Agents keep failing it, and no broken guideline explains that. Check the task.",
    "recorded": "By the grades in the runs' own files.",
    "regraded": "By today's grader on the same conversations.",
    "corrected": "As regraded, with wrong grades put right and void trials left out.",
    "unfair": "The grade does not reflect the agent: the simulated user, the task or the grader decided it.",
    "void": "A trial that the user or the task spoiled. It counts neither as a pass nor as a failure.",
    "examined": "Trials that code or a model looked at for an unfair grade.",
    "read": "Trials whose conversation a model read.",
}
_GUIDELINES = {
    "guideline": "An instruction for the agent, merged from lessons.",
    "lesson": "What a model drew from one conversation, with the turn that shows it.",
    "support": "The number of different tasks that taught it, by a quote that stands in the conversation.",
    "held back": "Not given to agents: it contradicts the policy, gives away a task, or could not be verified.",
    "held-out": "Tasks that no guideline was learned from.",
    "set": "The guidelines that the agent was given: none, all of them (full), or the best supported (compact).",
}
_STUDIES = {
    "damaged": "Tasks that the study broke on purpose, in a copy. The others are intact.",
    "rate of damage": "0 to 1: the share of the tasks that are damaged. “From rate” is the first that holds the task.",
    "mutant": "A copy of a task with one small defect, planted on purpose.",
    "operator": "A kind of planted defect.",
    "caught": "The mutant drew a new or graver finding about its outcome. That need not be enough to flag it.",
    "control": "A harmless change, which should alter no finding.",
    "noise": "How often the judge's findings change when it is asked again about the same task.",
    "label: outcome": "The later version changed its expected outcome. Counts as broken.",
    "label: wording": "The later version reworded its scenario. Counts as broken.",
    "label: untouched": "The later version left it alone. Counts as fine, though it may hold a defect.",
    "label: reads": "The later version changed only its lookups. Counts neither way.",
    "label: removed": "The later version dropped it. Counts neither way.",
    "label: broken": "Most of its raters called it broken.",
    "label: fine": "Most of its raters called it fine.",
}
_STATISTICS = {
    "interval": "The range, often in brackets, that holds the true figure with 95% confidence.",
    "p": "0 to 1: how often chance alone would give such a result. Below 0.05 counts as real.",
    "adjusted p": "p, raised to allow for the number of comparisons (Holm's method).",
    "AUROC": "0.5 is chance, 1 is perfect: how often a bad task is rated worse than a good one.",
    "precision": "0 to 1: the share of the flagged tasks that are broken.",
    "recall": "0 to 1: the share of the broken tasks that are flagged.",
    "F1": "0 to 1: precision and recall in one figure.",
    "Cohen's κ": "0 is chance, 1 is perfect: how far two sets of verdicts agree.",
    "Kendall τ-b, Spearman": "−1 to 1, 0 is chance: how far two rankings agree.",
}
TERMS = _METRICS | _AUDIT | _RUNS | _GUIDELINES | _STUDIES | _STATISTICS


def metric_terms(judges: Collection[str], *metrics: str) -> list[str]:
    """The terms that explain these judges' metrics."""
    names = [metric_name(metric, judges).replace("_", " ") for metric in metrics]
    estimated = is_local(judges) and {"complexity", "coverage"} & set(metrics)
    return [*names, "estimate"] if estimated else names
