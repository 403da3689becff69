"""Remake story.zip and ready.zip with the real pipeline, and docs/home.jpg: `python -m sample_data.generate.story`."""

import shutil
import tempfile
from pathlib import Path

from core.base.cache import MemoryCache
from core.figures.story import SHOWN, Story, store_stories
from core.figures.storyboard import leading_label, tell_story
from core.formats.samples import SAMPLE_DATA, load_sample
from core.pipeline.stages import Stages
from core.pipeline.train import train
from core.workspace.splits import training

from .ready import store_ready


def live_story(sample: str) -> Story:
    data, cache = load_sample(sample), MemoryCache()
    boxed = training(data)
    return tell_story(data, train(boxed, cache=cache), Stages(boxed, leading_label(boxed), cache=cache))


def photograph_home() -> None:
    """This needs Chromium on PATH."""
    from playwright.sync_api import sync_playwright

    from benchmarks.serving import running_app

    with tempfile.TemporaryDirectory() as workspace, running_app(Path(workspace)) as app, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
        tab = browser.new_page(viewport={"width": 1500, "height": 1020})
        tab.goto(app.url)
        tab.wait_for_selector("[data-test-script-state=notRunning] .st-key-steps-worms img", timeout=120_000)
        tab.wait_for_load_state("networkidle")
        tab.screenshot(path=SAMPLE_DATA.parent / "docs/home.jpg", quality=88)


if __name__ == "__main__":
    store_stories({sample: live_story(sample) for sample in SHOWN})
    store_ready()
    photograph_home()
