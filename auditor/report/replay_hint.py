"""The command that would replay a benchmark on its own code."""

import shlex
from collections.abc import Sequence

from auditor.benchmark import Benchmark
from auditor.report.model import ReplayHint


def replay_hint(benchmark: Benchmark, options: Sequence[str] = ()) -> ReplayHint | None:
    code = benchmark.code
    if not code or not any(toolkit.tools for toolkit in code.toolkits.values()):
        return None
    source = f"./{benchmark.name}" if benchmark.name.startswith("-") else benchmark.name
    command = shlex.join(["audit", "run", source, *options, "--replay", code.python or "PYTHON"])
    return ReplayHint(command=command, python=code.python)
