"""What a test needs besides the checkout. Its fixtures say so, and `-m standalone` selects those that need nothing."""

import os

import pytest
from support import SHARED

MARKERS = {
    "data": "reads the public data in ../shared",
    "interpreter": "runs another Python",
    "browser": "drives a browser",
    "server": "starts a server, such as the fake vendor",
    "install": "installs a package, or reads one that is optional",
    "standalone": "has none of the other markers",
}
BY_FIXTURE = {
    "data": "data",
    "tau": "interpreter",
    "bfcl": "interpreter",
    "browser": "browser",
    "server": "server",
    "llama": "server",
    "inspect_logs": "install",
    "sarif_schema": "install",
}


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def pytest_itemcollected(item):
    needs = {BY_FIXTURE[name] for name in item.fixturenames if name in BY_FIXTURE}
    needs |= {marker.name for marker in item.iter_markers() if marker.name in MARKERS}
    for name in needs or ["standalone"]:
        item.add_marker(name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Beside ../shared, CI can have everything, so there a skip is a failure."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") and SHARED.is_dir():
        _file, _line, reason = report.longrepr
        report.outcome, report.longrepr = "failed", f"With CI set and ../shared present, no test may skip. {reason}"
    return report
