import csv
import re
import shutil

import pytest
from playwright.sync_api import expect

from core.formats.samples import SAMPLE_DATA
from tests.measure.making import write_study


def click_dot(tab):
    box = tab.locator(".js-plotly-plot").first.locator(".trace").nth(1).locator(".point").first.bounding_box()
    tab.click_plot(tab.locator(".js-plotly-plot").first, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_the_worms_differ_and_a_dot_shows_an_object_that_can_be_excluded(visit):
    tab = visit("measure")
    expect(tab.get_by_text("Shape differs between dead and live")).to_be_visible()
    click_dot(tab)
    expect(tab.get_by_text("train/A08.png (1)", exact=True).last).to_be_visible()
    tab.press("Exclude this object")
    expect(tab.get_by_text("117 objects make 8 observations")).to_be_visible()
    expect(visit("measure").get_by_text("118 objects make 8 observations")).to_be_visible()
    tab.press("Bring back the excluded (1)")
    for view, charts in {"Shape space": 3, "Means": 1, "Tests": 2, "Classify": 2, "Objects": 1, "Photos": 1}.items():
        expect(tab.press(view).locator(".js-plotly-plot")).to_have_count(charts)


def test_own_photos_get_real_units_from_a_ruler(visit, tmp_path):
    archive = shutil.make_archive(tmp_path / "seeds", "zip", write_study(tmp_path / "seeds"))
    tab = visit("measure?measure.view=ruler").drop("Your own specimens", archive)
    expect(tab.get_by_text("Shape differs between long and round")).to_be_visible()
    box = tab.get_by_role("img", name="Drag along").bounding_box()
    tab.mouse.move(box["x"] + box["width"] / 4, box["y"] + 20)
    tab.mouse.down()
    tab.mouse.move(box["x"] + 3 * box["width"] / 4, box["y"] + 20)
    tab.mouse.up()
    expect(tab.settle().get_by_text("pixels long")).to_be_visible()
    with tab.press("Use for all photos").press("Export").expect_download() as download:
        tab.press("objects.csv")
    row = next(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert (row["unit"], float(row["width"])) == ("mm", pytest.approx(28 / 12, rel=0.02))


def test_the_model_measures_its_own_data_and_then_new_photos(visit):
    tab = visit("measure?data=worms&measure.source=detections")
    expect(tab.get_by_text("Shape differs between dead and live")).to_be_visible()
    expect(tab.get_by_text("The model learnt from 6 of these photos")).to_be_visible()
    tab.drop("Your own specimens", SAMPLE_DATA / "worms" / "test" / "D20.png")
    expect(tab.get_by_role("combobox", name="Measure", exact=True)).to_have_value("Detections in your photos")
    expect(tab.get_by_text(re.compile(r"^1\d objects in 1 photo\.$"))).to_be_visible()
