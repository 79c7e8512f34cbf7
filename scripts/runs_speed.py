"""The `runs` section: how fast real runs load, and whether memory grows with their number."""

import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import AUDIT, measure

COPIES = 5
LARGE_MB = 500
LOAD = "import sys; from auditor.runs.read import read_runs; read_runs(sys.argv[1:])"


def runs() -> None:
    folders = [Path(os.environ.get("AUDIT_DATA_DIR", "")) / "runs" / domain for domain in ("airline", "retail")]
    files = [file for folder in folders for file in folder.glob("*.json")]
    if not all(folder.is_dir() for folder in folders):
        print("runs: skipped. Set AUDIT_DATA_DIR to a folder that holds runs/airline and runs/retail.")
        return
    size = sum(file.stat().st_size for file in files) / 1024**2
    load = measure([sys.executable, "-c", LOAD, *folders], 3)
    print(f"loading {len(files)} runs, {size:.0f} MB in all: {load} (target 5 s)")
    print(f"audit runs, {len(files)} files: {measure([AUDIT, 'runs', *folders], 3)}")
    with TemporaryDirectory() as name:
        for number in range(COPIES):
            for file in files:
                shutil.copyfile(file, Path(name) / f"{file.parent.name}-{file.stem}-{number}.json")
        print(f"audit runs, {COPIES * len(files)} files: {measure([AUDIT, 'runs', name])}")
    with TemporaryDirectory() as name:
        large = Path(name) / "large.json"
        trials = _write_large(min(files), large)
        print(f"loading one file of {LARGE_MB} MB, {trials} trials: {measure([sys.executable, '-c', LOAD, large])}")
        source = f"tau2/{min(files).parent.name}"
        for command in ("run", "regrade"):
            print(f"audit {command} with that file: {measure([AUDIT, command, source, '--runs', large])}")


def _write_large(model: Path, file: Path) -> int:
    """One run with the model's trials over and over. Written in pieces, since a child inherits our peak memory."""
    run = json.loads(model.read_bytes())
    written = 0
    with file.open("w", encoding="utf-8") as stream:
        stream.write(f'{{"tasks": {json.dumps(run["tasks"])}, "simulations": [')
        while stream.tell() < LARGE_MB * 1024**2:
            number, place = divmod(written, len(run["simulations"]))
            stream.write("," * bool(written) + json.dumps(run["simulations"][place] | {"trial": number}))
            written += 1
        stream.write("]}")
    return written
