"""The version and the dependencies that the package declares."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from hatchling.metadata.core import ProjectMetadata
from hatchling.plugin.manager import PluginManager
from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OWN = ("auditor", "perturbations")
FIRST_RELEASE = (0, 1, 0)


def test_the_command_prints_the_version_that_a_build_gets(cli):
    built = ProjectMetadata(str(ROOT), PluginManager()).version
    result = cli("--version")
    assert (result.status, result.out) == (0, f"audit {built}\n")
    assert tuple(map(int, built.split("."))) > FIRST_RELEASE


def test_the_command_starts_without_the_slow_imports():
    code = "import sys, auditor.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "auditor.cli" in loaded and not {"auditor.pipeline", "openai", "anthropic", "pandas", "scipy"} & set(loaded)


def test_scipys_statistics_are_loaded_only_when_one_is_computed():
    code = "import sys, auditor.stats; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "auditor.stats" in loaded and "scipy.stats" not in loaded


def imported(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def plain(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_every_imported_package_is_declared_with_a_floor():
    required = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["inspect"]]
    declared = {plain(requirement) for requirement in required if ">=" in requirement}
    files = [file for package in OWN for file in (ROOT / package).rglob("*.py")]
    modules = {name.partition(".")[0] for file in files for name in imported(file)} - {*OWN, *sys.stdlib_module_names}
    providers = packages_distributions()
    assert {plain(providers.get(module, [module])[0]) for module in modules} - declared == set()
    assert len(declared) == len(required)
