from playwright.sync_api import expect

from core.formats.samples import SAMPLE_DATA
from tests.modes.making import tps, wings

_PLOT = "document.querySelector('.js-plotly-plot')"


def test_it_opens_on_a_verdict_and_plays_without_the_server(visit):
    tab = visit("modes")
    expect(tab.get_by_text("Kernel PCA wins here")).to_be_visible()
    outline = f"{_PLOT}._fullData[1].x[0]"
    before = tab.evaluate(outline)
    tab.page.context.set_offline(True)
    tab.get_by_role("button", name="Play").click()
    tab.wait_for_function(f"{outline} != {before}")


def test_every_view_draws_and_sigma_moves_the_spectrum(visit):
    tab = visit("modes?shapes.source=leaves.csv&shapes.overlay=grid")
    for view, charts in {"Mix": 1, "Strips": 3, "Repair": 1, "Scoreboard": 1, "Spectra": 3}.items():
        expect(tab.press(view).locator(".js-plotly-plot")).to_have_count(charts, timeout=60_000)
    share = "document.querySelectorAll('.js-plotly-plot')[1]._fullData[0].y[0]"
    wide = tab.evaluate(share)
    tab.nudge("Kernel width").wait_for_function(f"{share} < {wide} / 4")
    with tab.press("Export").expect_download() as download:
        tab.press("scores.csv")
    assert download.value.path().read_text().startswith("specimen,label,pca_1")


def click_at(tab, x, y):
    left, top = tab.evaluate(
        f"""() => {{ const plot = {_PLOT}, box = plot.getBoundingClientRect(), {{xaxis, yaxis}} = plot._fullLayout;
        return [box.x + xaxis._offset + xaxis.d2p({x}), box.y + yaxis._offset + yaxis.d2p({y})] }}"""
    )
    tab.click_plot(tab.locator(".js-plotly-plot").first, left, top)


def test_clicks_in_shape_space_show_shapes_that_can_be_excluded(visit):
    tab = visit("modes?shapes.view=space")
    click_at(tab, 0, 0.15)
    expect(tab.get_by_text("PCA's shape here")).to_be_visible(timeout=60_000)
    click_at(tab, *tab.evaluate(f"[{_PLOT}._fullData[2].x[5], {_PLOT}._fullData[2].y[5]]"))
    expect(tab.press("Exclude this shape").get_by_text("119 shapes of 120 landmarks, 1 excluded")).to_be_visible()
    expect(tab.press("Bring back the excluded shapes").get_by_text("120 shapes of 120")).to_be_visible()


def test_the_papers_sigma_draws_and_reset_covers_the_slider(visit):
    tab = visit("modes?shapes.source=leaves.csv&shapes.view=spectra")
    reset = tab.get_by_test_id("stSidebar").locator("button", has_text="Reset").locator("visible=true")
    expect(reset).to_be_disabled()
    tab.nudge("Kernel width")
    reset.click()
    expect(reset).to_be_disabled()
    tab.get_by_text("The paper's sigma of 20").click()
    expect(tab.get_by_text("So wide a kernel scores")).to_be_visible()
    assert "modes.sigma" not in tab.settle().url


def test_uploads_are_checked_and_every_finding_can_be_taken_back(visit, tmp_path):
    flies = wings()
    flies[4, :, 0] = 1000 - flies[4, :, 0]
    (tmp_path / "flies.tps").write_text(tps([*flies, flies[0]]))
    (tmp_path / "gnats.tps").write_text(tps(wings(2, seed=1), ["a", "b"]))
    (tmp_path / "torn.tps").write_text("LM=3")
    tab = visit("modes?shapes.source=upload&shapes.view=spectra")
    tab.drop("Landmarks", tmp_path / "flies.tps", tmp_path / "gnats.tps")
    expect(tab.get_by_text("1 specimen left out, 1 mended")).to_be_visible()
    expect(tab.get_by_text("22 shapes of 12")).to_be_visible()
    expect(tab.pick("Class", "gnats").get_by_text("only 2 shapes")).to_be_visible()
    expect(tab.pick("Class", "flies").get_by_text("20 shapes of 12")).to_be_visible()
    expect(tab.press("Use it as given").get_by_text("mirrored, kept")).to_be_visible()
    expect(tab.press("Use it as given").get_by_text("21 shapes of 12")).to_be_visible()
    expect(tab.press("Mend it").get_by_text("1 specimen mended, 1 kept")).to_be_visible()
    tab.press("Remove all 2 files").drop("Landmarks", tmp_path / "torn.tps")
    expect(tab.get_by_text("declares 3 points but has 0")).to_be_visible()
    expect(tab.locator(".js-plotly-plot")).to_have_count(0)


def test_uploaded_polygons_keep_their_hundred_points(visit):
    tab = visit("modes?shapes.source=upload").drop("Landmarks", SAMPLE_DATA / "scenes" / "train.json")
    expect(tab.pick("Class", "swan").press("Shape space").get_by_text("outlines of 100 points")).to_be_visible()
    assert "reading." not in tab.url


def test_a_learnt_shape_is_shown_on_its_photo(visit):
    tab = visit("modes?shapes.source=learnt:swan&shapes.view=space")
    expect(tab.get_by_text("Exclude this shape")).to_be_visible(timeout=120_000)
    expect(tab.locator(".js-plotly-plot .imagelayer image")).to_have_count(1, timeout=60_000)
    expect(tab.get_by_text("train/").first).to_be_visible()
