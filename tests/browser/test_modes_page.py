import pytest
from playwright.sync_api import expect

from core.formats.samples import SAMPLE_DATA

_PLOT = "document.querySelector('.js-plotly-plot')"


def test_it_opens_on_a_verdict_and_plays_without_the_server(visit):
    tab = visit("modes")
    expect(tab.get_by_text("Kernel PCA wins here")).to_be_visible()
    outline = f"{_PLOT}._fullData[1].x[0]"
    before = tab.evaluate(outline)
    tab.page.context.set_offline(True)
    tab.locator(".updatemenu-button").first.click()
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


@pytest.mark.parametrize(("lines", "shown"), [(None, "PCA is enough here"), (97, "only 2 shapes")])
def test_an_upload_gives_modes_or_advice(visit, lines, shown):
    text = b"".join((SAMPLE_DATA / "shapes" / "leaves.csv").read_bytes().splitlines(keepends=True)[:lines])
    tab = visit("modes?shapes.source=upload")
    tab.locator("input[type=file]").set_input_files({"name": "mine.csv", "mimeType": "text/csv", "buffer": text})
    expect(tab.get_by_text(shown)).to_be_visible(timeout=60_000)


def test_a_learnt_shape_is_shown_on_its_photo(visit):
    tab = visit("modes?shapes.source=learnt:swan&shapes.view=space")
    expect(tab.get_by_text("Exclude this shape")).to_be_visible(timeout=120_000)
    expect(tab.locator(".js-plotly-plot .imagelayer image")).to_have_count(1, timeout=60_000)
    expect(tab.get_by_text("train/").first).to_be_visible()
