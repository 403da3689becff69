"""A real server on loopback and a real Chromium."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.serving import running_app
from tests.browser.tab import PATIENCE, Tab

expect.set_options(timeout=PATIENCE)
# The headless shell is the same engine without the windows, which cost a second a tab.
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    "--disable-gpu",
    # A tab is too short-lived to repay optimising its scripts or collecting their garbage often.
    "--js-flags=--max-opt=1 --min-semi-space-size=64 --max-semi-space-size=64",
]


@pytest.fixture(scope="session")
def browser():
    chromium = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_FLAGS)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """One server for all tests that need no fresh one. It has `.url` and `.workspace`."""
    with running_app(tmp_path_factory.mktemp("workspace"), warm_up=True) as app:
        yield app


@pytest.fixture
def start_server(browser, tmp_path):
    """Starts a cold server: `start_server("--share", workspace=folder)`."""
    with ExitStack() as stack:
        yield lambda *flags, workspace=tmp_path / "workspace", **how: stack.enter_context(
            running_app(workspace, *flags, **how)
        )


@pytest.fixture
def visit(browser, request):
    """`visit("modes?x=1")` opens a page as a new visitor and returns its `Tab` once it is drawn.

    The test fails if any tab shows an exception at the end, or asked for anything from another host.
    """
    tabs = []

    def open_tab(path="", *, on=None, width=1280, height=900, dark=False):
        tabs.append(Tab(browser, (on or request.getfixturevalue("server")).url, width, height, dark))
        return tabs[-1].open(path)

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.faults()]
    for tab in tabs:
        tab.page.context.close()
    assert not faults
