"""All the trials of one play, and their file in τ's results format."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from auditor.benchmark import Benchmark, Part
from auditor.benchmark.values import count, digest, listing
from auditor.files import write_file
from auditor.play.model import Played, Record
from auditor.play.options import PlayOptions
from auditor.play.roles import AGENT, USER
from auditor.play.scripted import needs_user
from auditor.runs.model import INFRASTRUCTURE, Run
from auditor.runs.read import CANNOT_PASS, REPEATS, run_of

FILE = "results.json"
_PLAYER = "audit play"


@dataclass(frozen=True)
class Results:
    benchmark: Benchmark
    options: PlayOptions
    trials: list[Played]

    @property
    def user(self) -> str | None:
        """The model that played the user. None if the benchmark scripts it."""
        return self.options.user if needs_user(self.benchmark) else None

    @property
    def has_ended_trials(self) -> bool:
        """Whether there is anything to write yet."""
        return not all(trial.waiting for trial in self.trials)

    @property
    def incomplete(self) -> list[str]:
        """The trials that were lost or still wait for an answer, by cause."""
        return [f"play, {line}" for line in self._by_cause(lambda trial: trial.problem)]

    @property
    def caveats(self) -> list[str]:
        """What a reader of the scores must know."""
        ours = "the prompts and the simulated user" if self.user else "the requests to the model"
        lines = [f"These are not leaderboard scores: {ours} are not the benchmark's own."]
        if self.benchmark.policy.by_document:
            lines.append("The agent did not search: it was given each task's own documents, which is easier.")
        if self.options.repeat_failures:
            lines.append("Only tasks that failed were played again, so the scores count first trials only.")
        return lines + [f"Left out of the scores, {line}" for line in self._by_cause(self._unknown)]

    def _unknown(self, trial: Played) -> str | None:
        if trial.problem or not self._cannot_pass(trial):
            return None
        return "statements in prose are unknown with no --judge, so such a trial can fail but never pass."

    def _cannot_pass(self, trial: Played) -> bool:
        criteria = trial.task.criteria
        return not self.options.judge and bool(criteria.statements) and criteria.grades(Part.STATEMENTS)

    def _is_repeat(self, trial: Played) -> bool:
        return self.options.repeat_failures and trial.number > 0

    def _by_cause(self, cause_of: Callable[[Played], str | None]) -> list[str]:
        tasks = defaultdict(list)
        for trial in self.trials:
            if cause := cause_of(trial):
                tasks[cause].append(trial.task.id)
        return [
            f"{count(len(ids), 'trial')} (task {listing(list(dict.fromkeys(ids)))}): {cause}"
            for cause, ids in tasks.items()
        ]

    def run(self, name: str, path: Path = Path(FILE)) -> Run:
        """As `read_runs` would give it. Its conversations can be read again only if `path` is the written file."""
        return run_of(self.as_json(), name, path, keep_calls=True)

    def write(self, folder: Path) -> Path:
        write_file(folder / FILE, json.dumps(self.as_json(), indent=1) + "\n")
        return folder / FILE

    def as_json(self) -> dict[str, Any]:
        # τ could not load the file with any other entry in it. Trials without one are matched by their task's id.
        tasks = {t.task.id: t.task.raw for t in self.trials if t.task.format == "tau" and not t.task.malformed}
        # Apart from the rest, so that no reader takes them for a fair sample.
        repeats = [self._simulation(trial) for trial in self.trials if self._is_repeat(trial)]
        return {
            "timestamp": _time(max((trial.ended for trial in self.trials), default=0)),
            "info": self._info(),
            "tasks": [raw for raw in tasks.values() if raw],
            "simulations": [self._simulation(trial) for trial in self.trials if not self._is_repeat(trial)],
        } | ({REPEATS: repeats} if repeats else {})

    def _info(self) -> Record:
        options, benchmark = self.options, self.benchmark
        domain = benchmark.folder.absolute().name if benchmark.folder else benchmark.name
        return {
            "git_commit": "unknown",
            "num_trials": 1 if options.repeat_failures else options.trials,
            "max_steps": options.max_steps,
            "max_errors": options.max_errors,
            "agent_info": {"implementation": _PLAYER, "llm": options.agent},
            "user_info": {"implementation": _PLAYER, "llm": self.user},
            "environment_info": {"domain_name": domain, "policy": benchmark.policy.text},
            "play": {
                "judge": options.judge,
                "guidelines": options.guidelines,
                "agent_prompt": options.agent_prompt,
                "user_prompt": options.user_prompt,
                "caveats": self.caveats,
            },
        }

    def _simulation(self, trial: Played) -> Record:
        return {
            "id": digest([trial.task.id, trial.number, trial.messages], 32),
            "task_id": trial.task.id,
            "trial": trial.number,
            "timestamp": _time(trial.ended),
            "start_time": _time(trial.started),
            "end_time": _time(trial.ended),
            "duration": round(trial.ended - trial.started, 3),
            "termination_reason": INFRASTRUCTURE if trial.problem else trial.ending,
            "agent_cost": trial.cost(AGENT),
            "user_cost": trial.cost(USER),
            "reward_info": None if trial.reward is None else _reward_info(trial),
            "info": {"error": trial.problem, CANNOT_PASS: self._cannot_pass(trial)},
            "messages": [message | {"turn_idx": turn} for turn, message in enumerate(trial.messages)],
        }


def _reward_info(trial: Played) -> Record:
    parts = {part.value: trial.grade.parts[part] for part in Part if trial.grade.parts.get(part) is not None}
    state = parts.get(Part.STATE)
    return {
        "reward": trial.reward,
        "reward_basis": sorted(trial.task.criteria.basis),
        "reward_breakdown": {part: float(bool(passes)) for part, passes in parts.items()},
        "db_check": None if state is None else {"db_match": state, "db_reward": float(state)},
        "nl_assertions": trial.statements or None,
        "info": {"reasons": dict(trial.grade.reasons)},
    }


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()
