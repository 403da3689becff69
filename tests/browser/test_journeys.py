"""Three visits from start to end, each in one tab and by clicks alone."""

import csv
import re

from playwright.sync_api import expect

from benchmarks.faults import few_swans
from core.formats.export import write_zip
from core.formats.samples import SAMPLE_DATA
from core.workspace.archive import import_project
from core.workspace.records import DataEntry, Run
from core.workspace.store import Workspace


def test_a_lecture_from_the_samples_fits_a_small_projector(visit):
    tab = visit(width=1280, height=720)
    tab.get_by_text("Presenter view").click()
    expect(tab.page).to_have_url(re.compile("present=true"))
    for picture in tab.settle().locator(".st-key-examples img, .st-key-steps img").all():
        expect(picture).to_be_in_viewport(ratio=0.99)

    tab.press("Take the ten-minute tour")
    for title in ("It starts from boxes", "Edges hold the shape"):
        expect(tab.get_by_role("heading", name=title)).to_be_visible()
        expect(tab.settle().locator(".js-plotly-plot")).to_be_in_viewport(ratio=0.9)
        tab.keyboard.press("PageDown")
    expect(tab.get_by_role("heading", name="What recurs is the object")).to_be_visible()
    tab.settle().get_by_role("button", name="More on the Stages page").click()
    expect(tab.get_by_role("heading", name="Learning the shape")).to_be_visible()
    expect(tab.settle().get_by_role("switch", name="Presenter view")).to_be_checked()
    expect(tab.go("Home").get_by_role("switch", name="Presenter view")).to_be_checked()


def test_a_zip_becomes_a_project_that_is_swept_shared_and_exported(start_server, visit, tmp_path):
    photos = few_swans(6).photos
    with (tmp_path / "pond.zip").open("wb") as file:
        write_zip(photos, "coco", file, with_photos=True)
    app = start_server()
    tab = visit("projects?sweep.vary=outline.snap", on=app)
    tab.get_by_text("New project", exact=True).click()
    tab.get_by_role("textbox", name="Name of the new project").fill("Swan lab")
    expect(tab.press("Create").get_by_role("heading", name="Swan lab")).to_be_visible()
    tab.go("Data").locator("input[type=file]").first.set_input_files(tmp_path / "pond.zip")
    expect(tab.get_by_role("combobox", name="Data")).to_have_value("pond")
    expect(tab.settle().go("Home").locator(".st-key-steps img")).to_have_count(8)
    expect(tab.get_by_role("combobox", name="Data")).to_have_value("pond")

    tab.go("Explore").press("Run 2 points")
    expect(tab.get_by_text(re.compile("Best .* of 2"))).to_be_visible()
    expect(tab.get_by_role("button", name="Cancel")).to_have_count(0)
    expect(tab.settle().press("Adopt this run").page).to_have_url(re.compile("run="))

    colleague = visit(tab.go("Projects").url.removeprefix(f"{app.url}/"), on=app)
    expect(colleague.get_by_role("heading", name="Swan lab")).to_be_visible()
    with colleague.expect_download() as download:
        colleague.press("Export")
    with download.value.path().open("rb") as file:
        copy = import_project(Workspace(tmp_path / "elsewhere"), file)
    (entry,) = copy.entries(DataEntry)
    assert len(copy.dataset(entry).photos) == len(photos)
    assert sorted(run.settings["outline.snap"] for run in copy.entries(Run)) == [False, True]


def test_a_tps_file_is_studied_and_outlasts_a_visit_to_another_page(visit):
    tab = visit("modes").pick("Shapes", "Your own files")
    tab.locator("input[type=file]").set_input_files(SAMPLE_DATA / "shapes" / "koi.tps")
    summary = tab.get_by_text("120 shapes of 120 landmarks")
    expect(summary).to_be_visible()
    expect(tab.settle().press("Scoreboard").locator(".js-plotly-plot")).to_have_count(1)
    expect(tab.go("Projects").go("Modes").get_by_role("combobox", name="Shapes")).to_have_value("Your own files")
    expect(summary).to_be_visible()
    with tab.press("Export").expect_download() as download:
        tab.press("scores.csv")
    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8").splitlines()))
    assert len(rows) == 120
    assert abs(sum(float(row["pca_1"]) for row in rows)) < 1e-3  # scores are about the mean
