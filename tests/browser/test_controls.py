"""What a control shows is what the page uses."""

import json
import re
import shutil

from playwright.sync_api import expect

from core.formats.samples import SAMPLE_DATA

KINDS = SAMPLE_DATA / "kinds"
LEAF, EGG, BUTTERFLY = KINDS / "wood/leaf-01.jpg", KINDS / "shore/egg-01.jpg", KINDS / "meadow/butterfly-02.jpg"


def test_detect_searches_every_photo_that_was_dropped_and_not_removed(visit):
    tab = visit("detect").drop("Try your own photos", LEAF).drop("Try your own photos", EGG)
    searched = tab.get_by_role("combobox", name="Search in")
    expect(searched).to_have_value("Uploaded photos (2)")
    expect(tab.get_by_text(f"{EGG.name}: ")).to_be_visible()
    expect(tab.press("Download").get_by_text("in 2 photos")).to_be_visible()

    tab.go("Projects").go("Detect").drop("Try your own photos", BUTTERFLY, LEAF)
    expect(searched).to_have_value("Uploaded photos (3)")
    expect(tab.press(EGG.name).get_by_text("in 2 photos")).to_be_visible()
    tab.press("Remove all 2 files")
    expect(searched).to_have_value(re.compile("Test photos"))
    assert "uploads" not in tab.url


def test_a_damaged_model_file_does_not_leave_the_last_one_in_use(visit, tmp_path):
    tab = visit("detect?detect.view=download")
    with tab.expect_download() as download:
        tab.press("Download the model")
    download.value.save_as(tmp_path / "good.model")
    (tmp_path / "bad.model").write_text(json.dumps({}))
    tab.get_by_text("Open a model file").click()
    expect(tab.drop("Model file", tmp_path / "good.model").get_by_text("Using good.model")).to_be_visible()
    expect(tab.drop("Model file", tmp_path / "bad.model").get_by_test_id("stAlert")).to_contain_text("bad.model")
    expect(tab.get_by_text("Using good.model")).to_have_count(0)


def test_a_verdict_stands_under_the_name_of_its_own_photo(visit):
    tab = visit("kernels?kernels.view=classify")
    name = tab.get_by_role("combobox", name="Photo", exact=True)
    for photo in (EGG, BUTTERFLY):
        tab.drop("Classify your own", photo)
        expect(name).to_have_value(photo.name)
        expect(tab.get_by_role("heading", name=f"{photo.parent.name},")).to_be_visible()
    tab.press(BUTTERFLY.name)
    expect(name).to_have_value(EGG.name)
    expect(tab.get_by_role("heading", name="shore,")).to_be_visible()


def test_class_folders_that_are_removed_or_damaged_leave_no_result(visit, tmp_path):
    for kind in ("egg", "leaf"):
        (tmp_path / "photos" / kind).mkdir(parents=True)
        for path in sorted(KINDS.glob(f"wood/{kind}*"))[:5]:
            shutil.copy(path, tmp_path / "photos" / kind)
    archive = shutil.make_archive(str(tmp_path / "own"), "zip", tmp_path / "photos")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "own.zip").read_bytes()[:200])
    tab = visit("clusters?examples=own").drop("A zip with", archive)
    result = tab.get_by_text("10 photos in 2 classes")
    expect(result).to_be_visible()
    expect(tab.drop("A zip with", tmp_path / "cut.zip").get_by_text("1 problem")).to_be_visible()
    expect(tab.press("own.zip").get_by_test_id("stAlert")).to_be_visible()
    expect(result).to_have_count(0)
    expect(tab.press("cut.zip").get_by_text("Upload a zip in the sidebar")).to_be_visible()


def test_reset_covers_a_setting_that_is_drawn_beside_its_panel(visit):
    tab = visit("kernels?kernels.view=classify&mkl.method=average")
    method = tab.get_by_role("combobox", name="Method")
    before = method.input_value()
    expect(tab.press("Reset").page).not_to_have_url(re.compile("mkl.method"))
    expect(method).not_to_have_value(before)


def test_back_and_forward_undo_and_redo_one_action_each(visit):
    tab = visit("detect?detect.threshold=0.3")
    slider, heading = tab.get_by_role("slider", name="Threshold"), tab.locator("h1")

    def seen():
        tab.settle()
        moved = slider.input_value() if slider.count() else None
        return tab.url, heading.inner_text(), moved, tab.get_by_text("Download the model").count()

    steps = [seen()]
    for act in (lambda: tab.nudge("Threshold"), lambda: tab.press("Download"), lambda: tab.go("Projects")):
        act()
        steps.append(seen())
    assert len(set(steps)) == 4
    for move, expected in [(tab.go_back, step) for step in steps[-2::-1]] + [(tab.go_forward, s) for s in steps[1:]]:
        move()
        expect(heading).to_have_text(expected[1])
        assert seen() == expected
