"""How soon the pages answer in a real browser, on the bundled sample."""

import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from core.formats.samples import SAMPLE_DATA
from pages.ui.navigation import PAGES

from .report import Table
from .serving import App, running_app

_REPEATS = 5
_RELEARN = "Change the edges, and relearn a shape from six boxes"
# The action, its target, its page, and a slider's label or the texts to click in turn. A slider goes to new values,
# and the threshold to either end in turn, since a small step may change nothing.
_CONTROLS: tuple[tuple[str, int, str, Any], ...] = (
    ("Move the threshold", 50, "detect", "Threshold"),
    ("Move the threshold, on the counts", 50, "detect?detect.view=counts", "Threshold"),
    ("Move the threshold, on the curves", 50, "detect?detect.view=curves", "Threshold"),
    ("Switch an overlay on a photo", 50, "detect", ("Matching points",)),
    ("Move along a mode", 50, "modes?shapes.amount=0", "Along the mode"),
    ("Mix modes", 50, "modes?shapes.view=mix", "Mode 2"),
    ("Switch an overlay on a mode", 50, "modes", ("Range", "Arrows", "Grid", "None", "Nearest real")),
    ("Move the hashes a key, on the collision curves", 50, "clusters?clusters.view=chances", "Hashes a key"),
    ("Show another window", 200, "stages?stages.stage=edges", "Window"),
    ("Show another mode", 200, "modes", "Mode"),
    ("Move sigma", 200, "modes", "Kernel width"),
    ("Move sigma, on the spectra", 200, "modes?shapes.view=spectra", "Kernel width"),
    ("Move the bucket width", 200, "clusters", "Bucket width"),
    ("Move the hashes a key, on the buckets", 200, "clusters?clusters.view=hashes", "Hashes a key"),
    ("Move the tables, on the flat toy", 200, "clusters?clusters.view=toy", "Tables"),
    (_RELEARN, 1000, "stages?stages.stage=edges&windows.count=6", "Blur"),
)
# Runs in the page: from the first press or upload after this call, to the frame after the redraw and its charts.
_WATCH = """() => {
    window.took = undefined;
    window.sent = 0;
    const app = document.querySelector('[data-testid=stApp]');
    let start;
    for (const kind of ['keydown', 'pointerdown', 'change'])
        addEventListener(kind, () => start ??= performance.now(), {once: true, capture: true});
    window.watcher?.disconnect();
    window.watcher = new MutationObserver(changes => {
        const counts = change => change.target.closest('.chart') || change.attributeName == 'data-test-script-state';
        const idle = app.dataset.testScriptState == 'notRunning' && !app.querySelector('.chart[aria-busy]');
        if (idle && changes.some(counts))
            requestAnimationFrame(() => window.took = performance.now() - start);
    });
    watcher.observe(app, {attributes: true, childList: true, subtree: true});
}"""

_COUNT_MESSAGES = """{
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (message) { window.sent++; send.call(this, message); };
}"""
_PICTURE = "[data-testid=stMain] :is(.chart .main-svg, .root img, .root image)"
_WITHOUT_PICTURES = ("Explore", "Projects")  # in an empty workspace


def run(data: Path) -> list[Table]:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        cold = [_cold_row(browser, name, Path(folder, name)) for name in PAGES]
        with running_app(Path(folder, "work")) as app:
            warm = _warm_rows(_new_page(browser), app)
    return [
        Table(
            "The first picture on a new, cold server",
            "From starting the server, with an empty workspace and no compiled code, to the page's first picture in "
            "a headless Chromium that has nothing cached. Explore and Projects have none, so their whole page counts.",
            ["Page", "Target, ms", "Measured, ms", "Of which until the server answers, ms", "Server CPU, ms"],
            cold,
        ),
        Table(
            "The app's answers",
            f"Headless Chromium beside the server. From the press to the end of the redraw; medians of {_REPEATS}.",
            ["Action", "Target, ms", "Measured, ms", "Server CPU, ms", "Messages to the server"],
            warm,
        ),
    ]


def _new_page(browser: Any) -> Any:
    page = browser.new_page()
    page.set_default_timeout(300_000)
    page.add_init_script(_COUNT_MESSAGES)
    return page


def _cold_row(browser: Any, name: str, folder: Path) -> list[Any]:
    with _new_page(browser) as page, patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "numba")):
        started = time.perf_counter()
        with running_app(folder / "work") as app:
            answered = time.perf_counter()
            page.goto(f"{app.url}/{name.lower() * (name != 'Home')}", wait_until="commit")
            picture = page.locator(".st-key-next" if name in _WITHOUT_PICTURES else _PICTURE).first
            while not picture.count():  # Playwright's own waits look less and less often.
                time.sleep(0.02)
                if time.perf_counter() - started > 300:
                    raise RuntimeError(f"{name} showed no picture.")
            return [name, 2000, 1e3 * (time.perf_counter() - started), 1e3 * (answered - started), _cpu(app)]


def _warm_rows(page: Any, app: App) -> list[list[Any]]:
    def visit(path: str) -> None:
        page.goto(f"{app.url}/{path}")
        page.locator(".st-key-next").wait_for()
        _quiet(app)

    def timed(act: Callable[[int], None], before: Callable[[], None] = lambda: None) -> list[float]:
        times = []
        for turn in range(_REPEATS):
            before()
            _quiet(app)
            page.evaluate(_WATCH)
            used = _cpu(app)
            act(turn)
            page.wait_for_function("window.took")
            _quiet(app)
            times.append((page.evaluate("window.took"), _cpu(app) - used, page.evaluate("window.sent")))
        return [statistics.median(column) for column in zip(*times, strict=True)]

    def go(name: str, _: int = 0) -> None:
        page.get_by_test_id("stTopNavLink").filter(has_text=name, visible=True).first.click()

    def nudge(label: str, turn: int) -> None:
        key = ("End", "Home")[turn % 2] if label == "Threshold" else "ArrowRight"
        page.get_by_role("slider", name=label).first.press(key)

    def upload(turn: int) -> None:
        photo = sorted((SAMPLE_DATA / "scenes" / "train").glob("*.jpg"))[turn]  # none of these has been searched
        page.locator("input[type=file]").first.set_input_files(photo)

    def click(texts: tuple[str, ...], turn: int) -> None:
        page.get_by_text(texts[turn % len(texts)], exact=True).first.click()

    rows: list[list[Any]] = []
    for action, target, path, control in _CONTROLS:
        visit(path)
        rows.append([action, target, *timed(partial(nudge if isinstance(control, str) else click, control))])
    visit("detect")
    rows.append(["Upload a photo and see its outlines", 1000, *timed(upload)])
    visit("")
    for name in PAGES:
        rows.append(
            [f"Switch to {name}", 1000, *timed(partial(go, name), partial(go, "Tour" if name == "Home" else "Home"))]
        )
    return rows


def _cpu(app: App) -> float:
    return 1e3 * sum(app.process.cpu_times()[:2])


def _quiet(app: App) -> None:
    """Wait until the server has nothing to do."""
    while app.process.cpu_percent(0.4) > 3:
        pass
