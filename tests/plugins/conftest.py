import sys
import tomllib
from textwrap import dedent

import pytest
from support import ROOT


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Lay a package out as pip would, on this process's search path. Each entry point is `group={name: object}`."""
    monkeypatch.delenv("AUDIT_SKIP_PLUGINS")
    modules = []

    def run(package, code="", **groups):
        site = tmp_path_factory.mktemp("site")
        # A name of its own, or an earlier test's module would be reused.
        module = f"plugin_{site.name}"
        modules.append(module)
        (site / f"{module}.py").write_text(f"from auditor import *\n{dedent(code)}", encoding="utf-8")
        about = site / f"{package.replace('-', '_')}-1.0.dist-info"
        about.mkdir()
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n", encoding="utf-8")
        lines = []
        for group, entries in groups.items():
            lines += [
                f"[auditor.{group}]",
                *(f"{n} = {o if ':' in o else f'{module}:{o}'}" for n, o in entries.items()),
            ]
        (about / "entry_points.txt").write_text("\n".join(lines), encoding="utf-8")
        monkeypatch.syspath_prepend(site)

    yield run
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def example(install, monkeypatch):
    """The example package's folder, with the entry points of its own pyproject.toml installed."""
    folder = ROOT / "examples/plugin"
    project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    monkeypatch.syspath_prepend(folder)
    install(project["name"], **{g.removeprefix("auditor."): found for g, found in project["entry-points"].items()})
    return folder
