import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import provided

# Chromium would otherwise call home as it starts.
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
_WINDOW = {"width": 1300, "height": 900}
# A wait ends as soon as its condition holds. The default of five seconds is too short for a busy machine.
expect.set_options(timeout=30_000)


def _chromium(playwright):
    program = shutil.which("chromium") or pytest.skip("needs chromium on PATH, which .ci/browser installs")
    return playwright.chromium.launch(executable_path=program, args=_QUIET)


def _firefox(playwright):
    program = provided("AUDIT_TEST_FIREFOX", "browser")
    # This channel drives a stock Firefox over WebDriver BiDi. It ignores `color_scheme`.
    return playwright.firefox.launch(executable_path=program, channel="moz-firefox")


@pytest.fixture(scope="module", params=[_chromium, _firefox], ids=["chromium", "firefox"])
def browser(request):
    """For one module only: Playwright holds this thread's event loop while it runs, and model calls need it."""
    with sync_playwright() as playwright:
        browser = request.param(playwright)
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser):
    """Open a page in a profile of its own, with empty storage. The test fails if such a page throws, logs an error or
    asks for anything but itself."""
    contexts, faults = [], []

    def open_profile(**options):
        contexts.append(browser.new_context(**{"viewport": _WINDOW} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: _is_own(request) or faults.append(request.url))
        return page

    yield open_profile
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


def _is_own(request):
    return request.url.startswith("data:") or (request.is_navigation_request() and request.url.startswith("file:"))
