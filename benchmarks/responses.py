"""How soon the Home, Stages, Detect and Tour pages answer in a real browser, on the bundled sample."""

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

from .report import Table
from .serving import App, running_app

_REPEATS = 5
# Runs in the page: from the first press or upload after this call, to the end of the redraw that follows it.
_WATCH = """() => {
    window.took = undefined;
    const app = document.querySelector('[data-testid=stApp]');
    let start;
    for (const kind of ['keydown', 'pointerdown', 'change'])
        addEventListener(kind, () => start ??= performance.now(), {once: true, capture: true});
    window.watcher?.disconnect();
    window.watcher = new MutationObserver(() => {
        if (app.dataset.testScriptState == 'notRunning')
            requestAnimationFrame(() => window.took = performance.now() - start);
    });
    watcher.observe(app, {attributeFilter: ['data-test-script-state']});
}"""


def run(data: Path) -> list[Table]:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        started = time.perf_counter()
        with patch.dict(os.environ, NUMBA_CACHE_DIR=f"{folder}/numba"), running_app(Path(folder, "work")) as app:
            page.goto(app.url)
            page.locator(".st-key-examples img").first.wait_for()
            rows: list[list[Any]] = [
                ["First picture, from starting a cold server", 5000, 1e3 * (time.perf_counter() - started), _cpu(app)]
            ]
            rows += _warm_rows(page, app)
    method = (
        f"Headless Chromium beside the server. From the press to the end of the redraw; medians of {_REPEATS}. "
        "The cold server has an empty workspace and no compiled code. "
        "A slider's time includes Streamlit's own wait for more keys."
    )
    return [Table("The app's answers", method, ["Action", "Target, ms", "Measured, ms", "Server CPU, ms"], rows)]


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
            times.append((page.evaluate("window.took"), _cpu(app) - used))
        return [statistics.median(column) for column in zip(*times, strict=True)]

    def go(name: str, _: int = 0) -> None:
        page.get_by_test_id("stTopNavLink").filter(has_text=name, visible=True).first.click()

    def nudge(label: str, _: int) -> None:
        page.get_by_role("slider", name=label).first.press("ArrowRight")

    def upload(turn: int) -> None:
        photo = sorted((SAMPLE_DATA / "scenes" / "train").glob("*.jpg"))[turn]  # none of these has been searched
        page.locator("input[type=file]").first.set_input_files(photo)

    visit("detect")
    rows: list[list[Any]] = [
        ["Move the threshold", 200, *timed(partial(nudge, "Threshold"))],
        ["Switch an overlay", 200, *timed(lambda _: page.get_by_text("Matching points").click())],
        ["Upload a photo and see its outlines", 1000, *timed(upload)],
    ]
    visit("stages?stages.stage=edges&windows.count=6")
    rows.append(["Change the edges, and relearn a shape from six boxes", 1000, *timed(partial(nudge, "Blur"))])
    visit("")
    for name in ("Tour", "Stages", "Detect"):
        rows.append([f"Switch to {name}", 1000, *timed(partial(go, name), partial(go, "Home"))])
    return rows


def _cpu(app: App) -> float:
    return 1e3 * sum(app.process.cpu_times()[:2])


def _quiet(app: App) -> None:
    """Wait until the server has nothing to do."""
    while app.process.cpu_percent(0.4) > 3:
        pass
