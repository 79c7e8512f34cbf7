"""The worker as a process: what it inherits, how long we wait for it, and how it ends."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from auditor.benchmark.environment import Lost
from auditor.evidence.text import clip

_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|AUTH|^(OPENAI|ANTHROPIC|AZURE|AWS)_", re.IGNORECASE)
# An interpreter, or a script that starts one, can print before the worker takes over its output.
_MARK = "answer:"
_LOG_TAIL = 2000


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not _SECRET.search(name)}
    if search := kept.get("PYTHONPATH"):  # the worker runs in another folder
        kept["PYTHONPATH"] = os.pathsep.join(str(Path(entry).absolute()) for entry in search.split(os.pathsep))
    return kept | {"PYTHON_DOTENV_DISABLED": "1", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"}


class Worker:
    def __init__(self, python: Path, scratch: Path) -> None:
        self._log = scratch / "worker.log"
        try:
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [python, Path(__file__).parent / "worker" / "__main__.py", _MARK],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    cwd=scratch,
                    env=_environment(),
                    encoding="utf-8",
                    errors="replace",
                    start_new_session=True,
                )
        except OSError as error:
            raise Lost(error.strerror) from error
        self.stopped = False
        self._logged = 0
        """How much it had printed by its last answer, which says nothing about a later crash."""

    def stop(self) -> None:
        """End it with whatever it started, which could otherwise hold its pipes open for ever."""
        if self.stopped:
            return
        self.stopped = True
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(OSError), self._process:  # closes the pipes and waits
            pass

    def ask(self, job: dict[str, Any], seconds: float) -> Any:
        stdin, stdout, lines = self._process.stdin, self._process.stdout, list[str]()
        assert stdin and stdout
        question = json.dumps(job, default=str)

        def talk() -> None:
            with suppress(OSError, ValueError):
                stdin.write(question + "\n")
                stdin.flush()
                lines.append(next((line for line in stdout if line.startswith(_MARK)), ""))

        thread = threading.Thread(target=talk, daemon=True)
        thread.start()
        thread.join(min(seconds, threading.TIMEOUT_MAX))
        hung = thread.is_alive()
        try:
            answer = json.loads(lines[0].removeprefix(_MARK))
        except (IndexError, ValueError):
            self.stop()
            raise Lost(f"no result within {seconds:g} s" if hung else self._last_words()) from None
        self._logged = self._log.stat().st_size
        if "problem" in answer:
            raise Lost(answer["problem"])
        return answer

    def _last_words(self) -> str:
        with self._log.open("rb") as log:
            log.seek(max(self._logged, self._log.stat().st_size - _LOG_TAIL))
            last = log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"the worker stopped ({clip(last, 200)})" if last else "the worker stopped"
