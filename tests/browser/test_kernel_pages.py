import shutil

from playwright.sync_api import expect

from core.classification.classifier import load_classifier
from core.formats.samples import SAMPLE_DATA

KINDS = SAMPLE_DATA / "kinds"


def click_point(tab, chart, point):
    plot = tab.locator(".js-plotly-plot").nth(chart)
    marker = plot.locator(".scatterlayer .point").nth(point)
    marker.scroll_into_view_if_needed()
    box = marker.bounding_box()
    tab.click_plot(plot, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_clusters_show_neighbours_take_newcomers_and_follow_the_hash_controls(visit):
    tab = visit("clusters")
    expect(tab.get_by_text("of 3: 60 photos")).to_be_visible()
    click_point(tab, 0, 0)
    expect(tab.get_by_text("nearest neighbours from the hash tables")).to_be_visible()
    tab.locator("input[type=file]").set_input_files(KINDS / "wood" / "leaf-01.jpg")
    expect(tab.get_by_text("No earlier photo moved")).to_be_visible()
    tab.press("Hashes and buckets").nudge("Tables L", -1)
    expect(tab.get_by_text("Any of 23 tables")).to_be_visible()
    expect(tab.press("Flat toy").get_by_text("form 3 groups")).to_be_visible()
    expect(tab.press("Beside k-means").get_by_text("Both asked for 3 groups")).to_be_visible()


def test_kernels_open_a_confusion_cell_and_explain_an_upload(visit):
    tab = visit("kernels")
    expect(tab.get_by_text("a mix for each group, products")).to_be_visible()
    with tab.expect_download() as download:
        tab.press("Download this classifier")
    assert load_classifier(download.value.path()).labels == ("meadow", "shore", "wood")
    expect(tab.press("Methods compared").get_by_role("row")).to_have_count(7)
    click_point(tab, 1, 4)
    expect(tab.get_by_text("of shore labelled shore")).to_be_visible()
    upload = tab.press("Classify a photo").get_by_test_id("stMain").locator("input[type=file]")
    upload.set_input_files(KINDS / "wood" / "butterfly-02.jpg")
    expect(tab.get_by_text("Colour did most to put it ahead of shore")).to_be_visible()
    expect(tab.get_by_role("heading", name="wood,")).to_be_visible()


def test_own_folders_keep_their_names_as_text_and_outlast_a_page_switch(visit, tmp_path):
    for name, kind in (("<b>x", "egg"), ("![a](b)", "leaf")):
        (tmp_path / "photos" / name).mkdir(parents=True)
        for path in sorted(KINDS.glob(f"wood/{kind}*"))[:6]:
            shutil.copy(path, tmp_path / "photos" / name)
    tab = visit("kernels?examples=own&kernels.view=classify")
    expect(tab.get_by_text("Upload a zip in the sidebar")).to_be_visible()
    archive = shutil.make_archive(str(tmp_path / "own"), "zip", tmp_path / "photos")
    tab.locator("input[type=file]").first.set_input_files(archive)
    expect(tab.get_by_text("put it ahead of <b>x")).to_be_visible()
    expect(tab.go("Clusters").get_by_text("12 photos in 2 classes")).to_be_visible()
