"""Controls that redraw in the browser: they call no server, and what they show is what is used."""

import csv
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from plotly.io.json import to_json_plotly
from scipy.interpolate import RBFInterpolator

from core.deformation.explore import nearest_examples
from core.deformation.modes import fit_modes
from core.deformation.sample import SampleSettings, make_sample
from core.deformation.settings import ModeSettings
from core.figures import live_modes
from core.figures.clusters import chances_figure
from core.figures.detections import detections_figure, overlaid
from core.figures.live import Dial
from core.figures.live_detections import photo_figure
from core.figures.shapes import Pen
from core.figures.sketch import Sketch
from core.formats.shapes.samples import load_shape_sample
from core.grouping.hashing import collision_chance
from pages.ui import live
from pages.ui.detect.search import THRESHOLD
from tests.browser import screen
from tests.evaluation.test_crowd_figures import LAYERS, crowd

_COUNT_MESSAGES = """() => {
    const send = WebSocket.prototype.send;
    window.sent = 0;
    WebSocket.prototype.send = function (message) { window.sent++; send.call(this, message); };
}"""


@pytest.fixture(scope="module")
def resolve(browser):
    """Gives the figure that the browser makes of a live one, with its controls at the given values."""
    page = browser.new_page()
    page.add_script_tag(content=live.source("resolve.js", "bending.js"))
    script = """([tree, values]) => JSON.stringify(live.resolve(JSON.parse(tree), values).value,
        (_, item) => ArrayBuffer.isView(item) ? [...item] : item)"""
    yield lambda figure, values: json.loads(page.evaluate(script, [to_json_plotly(figure.to_dict()), values]))
    page.close()


def points(trace):
    return np.array([trace["x"], trace["y"]], float).T


def like(curve, drawn, shape):
    """The curve, under the shift and the scale that take `drawn` to `shape`."""
    return (curve - drawn.mean(axis=0)) * shape.std(axis=0).sum() / drawn.std(axis=0).sum() + shape.mean(axis=0)


@pytest.mark.parametrize(
    "changes",
    [{"preimage": "ridge"}, {"kernel": "linear"}]
    + [
        {"kernel": kernel, "preimage": way}
        for kernel in ("gaussian", "polynomial")
        for way in ("fixed-point", "distances")
    ],
    ids=str,
)
def test_the_browser_mixes_modes_and_overlays_as_python_does(resolve, changes):
    modes = fit_modes(
        make_sample(load_shape_sample("koi.tps"), SampleSettings()).points[:40, ::4], ModeSettings(**changes)
    )
    mean, dials = modes.pca.mean, [Dial(name, (-1, 0, 1)) for name in "abc"]
    figure = live_modes.mix_figure(modes, Pen.of(mean), dials, Dial("overlay", live_modes.OVERLAYS))
    for amounts in ([0.0], [-0.8], [0.35, -0.6], [0.0, 0.0, 0.9]):
        values = dict(zip("abc", [*amounts, 0, 0], strict=False))
        real, grid = (resolve(figure, values | {"overlay": kind})["data"] for kind in ("real", "grid"))
        for panel, model in enumerate(modes.by_name().values()):
            (shape,) = model.shapes(model.scores_for(np.array([amounts])))
            ghost, drawn = (points(trace)[:-2] for trace in real[3 * panel : 3 * panel + 2])
            np.testing.assert_allclose(like(drawn, drawn, shape), shape, atol=1e-4)
            np.testing.assert_allclose(
                like(ghost, drawn, shape), nearest_examples(modes.pca, shape[None])[0], atol=1e-4
            )

            side, lines = np.ptp(mean, axis=0).max() / 14, points(grid[3 * panel])
            top_row = mean.min(axis=0) - side / 2 + side * np.arange(5)[:, None] * [1, 0]
            spline = RBFInterpolator(mean, shape, smoothing=1e-2 * side**2)
            np.testing.assert_allclose(
                like(lines[:5], points(grid[3 * panel + 1])[:-2], shape), spline(top_row), atol=1e-3
            )


def test_the_browser_s_collision_curves_are_python_s(resolve):
    figure = chances_figure(Dial("w", (0.5, 2.0)), Dial("k", (1, 7)), Dial("L", (1, 30)))
    curves = resolve(figure, {"w": 2.0, "k": 7, "L": 30})["data"]
    for curve, counts in zip(curves, [(1, 1), (7, 1), (7, 30)], strict=True):
        np.testing.assert_allclose(curve["y"], collision_chance(np.array(curve["x"]), 2.0, *counts), atol=1e-5)


@pytest.mark.parametrize(("threshold", "passing"), [(0.01, 50), (0.39, 31), (0.41, 30), (0.93, 4), (0.99, 1)])
def test_the_browser_draws_what_python_would_at_that_threshold(resolve, threshold, passing):
    photo, found = crowd(50)
    found.scores[:] = np.arange(99, 0, -2) / 100
    base, layers = Sketch((0, 0, 1000, 800)), ("box", "guess", "outline")
    figure = photo_figure(base, photo, found, THRESHOLD, {layer: Dial(layer, (False, True)) for layer in LAYERS[:4]})
    drawn = resolve(figure, {THRESHOLD.key: threshold, "truth": False} | dict.fromkeys(layers, True))
    expected = detections_figure(overlaid(base, photo, found[:passing], (*layers, "tags")), found[:passing])
    for trace, wanted in zip([one for one in drawn["data"] if one.get("visible", True)], expected.data, strict=True):
        np.testing.assert_array_equal(points(trace), points(wanted))
        assert trace.get("line", {}).get("width") == wanted.line.width
    assert [tag["text"] for tag in drawn["layout"]["annotations"]] == [tag.text for tag in expected.layout.annotations]


def slide(tab, label, key):
    tab.get_by_role("slider", name=label).first.press(key)
    return tab.settle()


def test_live_controls_redraw_with_no_message_or_request_and_a_second_tab_agrees(visit):
    tab, requests = visit("detect"), []
    tab.evaluate(_COUNT_MESSAGES)
    tab.on("request", lambda request: request.url.startswith("http") and requests.append(request.url))

    def redraws(*moves):
        for move in moves:
            before, sent, address = screen.result(tab), tab.evaluate("sent"), tab.url
            requests.clear()
            move()
            assert screen.result(tab.settle()) != before and tab.url != address
            assert (tab.evaluate("sent"), requests) == (sent, [])

    def switch(name):
        return lambda: tab.get_by_text(name, exact=True).click()

    def threshold(key):
        return lambda: slide(tab, "Threshold", key)

    redraws(threshold("Home"), switch("Truth"), switch("Matching points"))
    other = tab.beside(tab.url.split("/", 3)[3])
    assert screen.result(other) == screen.result(tab)
    other.close()
    for view, key in {"Counts": "End", "Curves": "Home", "Mistakes": "End"}.items():
        tab.press(view)
        redraws(threshold(key))
    assert tab.evaluate("sent") >= 3  # The count does see what is sent.
    tab.go("Modes")
    redraws(lambda: tab.nudge("Along the mode", -1), switch("Grid"))
    tab.press("Mix")
    redraws(lambda: tab.nudge("Mode 2"), switch("Arrows"))
    tab.go("Clusters").press("Collision curves")
    redraws(lambda: tab.nudge("Tables"))
    assert all(part in tab.url for part in ("threshold=0.99", "show.truth=true", "amount=0.95", "mix.2=0.05"))


def test_downloads_reset_and_back_follow_a_threshold_that_the_server_has_not_seen(visit):
    tab = visit("detect?detect.view=counts&detect.threshold=0.504")
    slider, totals = tab.get_by_role("slider", name="Threshold"), tab.locator(".st-key-words-totals")
    reset = tab.get_by_test_id("stSidebar").locator("button", has_text="Reset").locator("visible=true")
    usual = totals.inner_text()
    expect(reset).to_be_disabled()
    expect(tab.get_by_text("Reset this page").locator("visible=true")).to_have_count(0)

    shown = sum(map(int, slide(tab, "Threshold", "Home").locator(".st-key-words-totals strong").all_inner_texts()))
    with tab.expect_download() as download:
        tab.press("Download the counts")
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert sum(int(cell) for row in rows for name, cell in row.items() if name.endswith("found")) == shown

    for undo in (reset.click, lambda: tab.press("Reset this page")):
        expect(slide(tab, "Threshold", "End").page).to_have_url(re.compile("threshold=0.99"))
        undo()
        expect(totals).to_have_text(usual)
        assert slider.input_value() == "0.5" and "threshold" not in tab.settle().url
    tab.get_by_test_id("stSliderThumbValue").filter(has_text="0.5").locator("..").hover()
    tab.mouse.down()
    tab.mouse.move(1279, 0, steps=4)
    expect(totals).to_contain_text("scored 0.99")  # It follows before the button is let go.
    tab.mouse.up()
    expect(tab.page).to_have_url(re.compile("threshold=0.99"))
    tab.go_back()  # The whole drag is one step.
    expect(totals).to_have_text(usual)

    slide(tab.settle(), "Threshold", "End").go("Projects").go("Detect")
    expect(tab.press("Download").get_by_text("scored 0.99 or more")).to_be_visible()
