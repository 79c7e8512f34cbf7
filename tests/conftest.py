import gc
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from json import loads
from pathlib import Path
from tempfile import mkdtemp

import pytest
from support import SHARED, provided

from auditor.cli import main

pytest_plugins = ["needs", "remembered"]


def pytest_configure():
    # A shell starts a background job with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.set_threshold(200_000, 50, 50)  # as the first test of a command would, for all the tests after it


def pytest_collection_finish():
    gc.freeze()  # the imported modules, which each collection would go through again


def pytest_sessionfinish():
    # pytest collects garbage several times as it exits, and xdist sends Ctrl-C to a worker that takes 5 s to exit.
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    return tmp_path_factory.mktemp("tests")


@pytest.fixture
def tmp_path(folders):
    """pytest's own also replaces a link to the newest folder, for each test."""
    return Path(mkdtemp(dir=folders))


@pytest.fixture(scope="session")
def caches(tmp_path_factory):
    return tmp_path_factory.mktemp("caches")


@pytest.fixture(autouse=True)
def isolated(caches, monkeypatch, request):
    """No test sees the user's cache, data, keys or plug-ins. Public benchmarks are there only if it asks for `data`."""
    monkeypatch.setenv("AUDIT_CACHE_DIR", mkdtemp(dir=caches))
    if "data" in request.fixturenames:
        monkeypatch.setenv("AUDIT_DATA_DIR", str(SHARED / "data"))
    else:
        monkeypatch.delenv("AUDIT_DATA_DIR", raising=False)
        monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("AUDIT_SKIP_PLUGINS", "all")
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("LINES", "24")
    monkeypatch.setattr("auditor.replay.expected.LATER", 0)  # only a test of the clock need wait for it
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmarks and runs. Ask for it in every test that reads them."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def tau():
    """A Python that has τ v0.2."""
    return provided("AUDIT_TEST_TAU_PYTHON", "tau")


@pytest.fixture(scope="session")
def bfcl():
    """A Python that has bfcl-eval, without the dependencies that only its model clients need."""
    return provided("AUDIT_TEST_BFCL_PYTHON", "bfcl")


@pytest.fixture(scope="session")
def bfcl_sets(bfcl):
    """The data folder of the installed bfcl-eval."""
    where = subprocess.check_output([bfcl, "-c", "import bfcl_eval; print(bfcl_eval.__path__[0])"], text=True)
    return Path(where.strip(), "data")


@pytest.fixture(scope="session")
def inspect_logs(tmp_path_factory):
    """By eval, the log that a real `inspect eval` wrote with its mock model. `sums.json` is in the JSON format."""
    if not importlib.util.find_spec("inspect_ai"):
        pytest.skip("needs the extra `inspect`")
    folder = tmp_path_factory.mktemp("inspect")
    shutil.copy(Path(__file__).with_name("inspect_evals.py"), folder)
    own = {name: value for name, value in os.environ.items() if not name.startswith("INSPECT_")}
    own |= {"XDG_DATA_HOME": str(folder / "data"), "XDG_CACHE_HOME": str(folder / "cache")}
    command = [sys.executable, "-m", "inspect_ai._cli.main", "eval", "--display", "none"]
    choices = (["inspect_evals.py"], ["inspect_evals.py@sums", "--log-format", "json"])
    started = [subprocess.Popen([*command, *choice], cwd=folder, env=own) for choice in choices]
    assert [process.wait() for process in started] == [0, 0]
    logs = [log for log in (folder / "logs").iterdir() if log.suffix in (".eval", ".json")]
    return {log.name.split("_")[1] + log.suffix.removesuffix(".eval"): log for log in logs}


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return loads(self.out)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the real `audit` command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["audit", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code, *capsys.readouterr())

    return run
