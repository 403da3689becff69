"""The Data page as a person uses it."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from benchmarks.serving import free_port
from core.data.images import load_photo
from core.formats.load import load_dataset
from core.formats.samples import load_sample
from core.geometry.boxes import iou
from core.workspace.records import DataEntry
from core.workspace.roles import read_keys
from core.workspace.store import Workspace
from tests.browser.serving import running_app
from tests.inputs.making import BOX, PHOTO, boxes, coco, voc, write, zipped
from tests.inputs.mirror import mirror


@pytest.fixture(scope="module")
def app(browser, tmp_path_factory):
    """A server of these tests' own, since they add data sets."""
    with running_app(tmp_path_factory.mktemp("workspace")) as server:
        yield server


def upload(tab, paths):
    tab.drop("Photos, labels or a zip", *(paths if isinstance(paths, list) else [paths]))


def stored(tab, app):
    """The open data set as it is on disk."""
    expect(tab.get_by_text("Saving…")).to_have_count(0)
    expect(tab.page).to_have_url(re.compile("data=[0-9a-f]+"))
    project = Workspace(app.workspace).projects()[0]
    return project.dataset(project.get(DataEntry, re.search("data=([0-9a-f]+)", tab.url)[1]))


def drag(tab, start, end):
    """Between two points in the photo's pixels."""
    script = "(svg, [x, y]) => { const p = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()); return [p.x, p.y] }"
    start, end = (tab.locator(".canvas").evaluate(script, list(point)) for point in (start, end))
    tab.mouse.move(*start)
    tab.mouse.down()
    tab.mouse.move(*end, steps=3)
    tab.mouse.up()


def at_photo(tab, number):
    expect(tab.locator(".root:not(.loading) .place")).to_have_text(re.compile(f"^{number} of"))


def test_a_zip_shows_its_boxes_counts_and_problems_as_text_and_exports(visit, app, tmp_path):
    name = "![x](http://127.0.0.1:9/x.png) <img src=//127.0.0.1:9/y>"
    document = coco() | {"categories": [{"id": 3, "name": name}]}
    files = {"a.jpg": PHOTO, "<b>cut.jpg": PHOTO[:300], "labels.json": document}
    tab = visit("data", on=app)
    upload(tab, write(tmp_path, {"birds.zip": zipped(files)}) / "birds.zip")
    expect(tab.get_by_role("cell", name="<b>cut.jpg")).to_be_visible()
    expect(tab.locator(".tile .box")).to_have_count(1)
    expect(tab.get_by_text("1 class")).to_be_visible()

    tab.settle().press("Check crops").pick("Show", "Class")
    tab.locator(".tile").click()
    expect(tab.locator(".tile .badge")).to_have_text("left out")
    tab.settle().press("Export").press("CSV")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download labels-csv.zip").click()
    download.value.save_as(tmp_path / "out.zip")
    assert zipfile.ZipFile(tmp_path / "out.zip").read("images/a.jpg") == PHOTO
    (item,) = load_dataset(tmp_path / "out.zip").photos[0].objects
    assert (item.label, item.box, item.ignore) == (name, BOX, True)


def test_labels_that_come_first_wait_for_their_photos(visit, app, tmp_path):
    write(tmp_path, {"early.jpg": PHOTO, "early.xml": voc(name="early.jpg"), "stray.xml": voc(name="gone.jpg")})
    tab = visit("data", on=app)
    upload(tab, tmp_path / "stray.xml")
    expect(tab.get_by_text("Drop them here too")).to_be_visible()
    upload(tab, tmp_path / "early.xml")
    expect(tab.get_by_text("Drop them here too")).to_be_visible()
    upload(tab, tmp_path / "early.jpg")
    expect(tab.get_by_text("1 photo · 1 box · 1 class")).to_be_visible()
    expect(tab.get_by_text("Discard the upload")).to_have_count(0)
    assert not stored(tab, app).problems


def test_labels_follow_a_folder_of_photos_and_it_is_split(visit, app, tmp_path):
    write(tmp_path, {f"shoot/day/{n}.jpg": PHOTO + bytes(n) for n in range(4)})
    write(tmp_path, {"1.xml": voc(name="1.jpg"), "2.xml": voc((30, 20, 60, 50), name="2.jpg")})
    tab = visit("data", on=app)
    tab.get_by_role("tab", name="Folder").click()
    tab.drop("A folder of photos", tmp_path / "shoot")
    expect(tab.get_by_role("button", name="Box 4 unlabelled photos")).to_be_visible()
    tab.get_by_role("tab", name="Files or zip").click()
    upload(tab, tmp_path / "1.xml")
    tab.press("Add the labels")
    expect(tab.locator(".tile .box")).to_have_count(1)
    expect(tab.settle().press("Split").get_by_text("holds out no photo with a box")).to_be_visible()
    expect(tab.get_by_role("button", name="Use this split")).to_be_disabled()

    upload(tab.press("Photos"), tmp_path / "2.xml")
    tab.press("Add the labels").press("Split").press("Use this split")
    expect(tab.get_by_text("Models are scored on 1 test photo")).to_be_visible()
    expect(tab.get_by_role("button", name="Save as a new data set")).to_be_visible()
    assert [photo.labelled for photo in stored(tab, app).photos if photo.split == "test"] == [True]
    tab.press("Undo the new split").press("Undo adding “2”")
    assert [(len(photo.objects), photo.split) for photo in stored(tab, app).photos] == [
        (0, ""),
        (1, ""),
        (0, ""),
        (0, ""),
    ]


def test_boxes_are_drawn_mended_undone_and_shared(visit, app, tmp_path):
    tab = visit("data", on=app)
    upload(tab, list(write(tmp_path, {"a.jpg": PHOTO, "b.jpg": PHOTO + b" "}).iterdir()))
    tab.press("Box 2 unlabelled photos")
    drag(tab, (40, 50), (10, 20))
    tab.get_by_label("New class").fill("swan")
    tab.keyboard.press("Enter")
    drag(tab, (25, 35), (35, 40))
    drag(tab, (50, 55), (60, 70))
    assert boxes(stored(tab, app))["a.jpg"] == [("swan", 20, 25, 60, 70)]

    colleague = visit(tab.url.removeprefix(app.url).lstrip("/"), on=app)
    for key in ("Delete", "Control+z", "Control+z", "Control+z", "Control+Shift+z"):
        tab.keyboard.press(key)
    assert boxes(stored(tab, app))["a.jpg"] == [("swan", 20, 25, 50, 55)]
    drag(colleague, (40, 45), (30, 45))
    expect(colleague.get_by_text("Someone else changed that box")).to_be_visible()
    drag(colleague.settle(), (80, 10), (110, 30))
    assert len(stored(colleague, app).photos[0].objects) == 2
    tab.keyboard.press("i")
    assert [item.ignore for item in stored(tab, app).photos[0].objects] == [True, False]

    tab.keyboard.press("ArrowRight")
    at_photo(tab, 2)
    tab.keyboard.press("b")
    assert stored(tab, app).photos[1].labelled


def test_the_next_class_leaves_the_last_box_alone_and_a_merge_is_undone(visit, app, tmp_path):
    tab = visit("data", on=app)
    upload(tab, write(tmp_path, {"two.jpg": PHOTO}) / "two.jpg")
    tab.press("Box 1 unlabelled photo")
    for name, left in (("swan", 10), ("goose", 60)):
        tab.get_by_label("New class").fill(name)
        tab.keyboard.press("Enter")
        drag(tab, (left, 20), (left + 30, 50))
    tab.keyboard.press("1")
    tab.keyboard.press("p")
    (photo,) = stored(tab, app).photos
    assert [item.label for item in photo.objects] == ["swan", "goose"] and photo.partial
    expect(tab.reload() and tab.get_by_role("switch", name="Partly boxed")).to_be_checked()

    tab.settle().press("Check crops").get_by_text("Rename a class").click()
    tab.get_by_role("textbox", name="New name").fill("swan")
    assert stored(tab.press("Rename"), app).labels == ("swan",)
    assert stored(tab.press("Undo merging “goose”"), app).labels == ("goose", "swan")


def test_boxes_drawn_during_and_after_a_restart_are_stored(visit, tmp_path):
    port, workspace = free_port(), tmp_path / "workspace"
    with running_app(workspace, port=port) as first:
        tab = visit("data", on=first)
        upload(tab, write(tmp_path, {"in/a.jpg": PHOTO}) / "in/a.jpg")
        tab.press("Box 1 unlabelled photo")
        drag(tab, (10, 20), (30, 50))
        assert len(stored(tab, first).photos[0].objects) == 1
    expect(tab.get_by_test_id("stApp")).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    drag(tab, (40, 20), (60, 50))
    with running_app(workspace, port=port) as second:
        assert len(stored(tab, second).photos[0].objects) == 2
        drag(tab.settle(), (70, 20), (90, 50))
        assert len(stored(tab, second).photos[0].objects) == 3


def test_six_photos_are_boxed_with_the_models_help_and_trained_on(visit, app, sample, sample_test, tmp_path):
    from core.pipeline.detect import detect
    from core.pipeline.train import train

    unseen = next(photo for photo in sample_test.photos if len(photo.boxes("swan")) == 1)
    photos = [photo for photo in sample.photos if len(photo.boxes("swan")) == 1 and photo is not unseen][:6]
    tab = visit("data", on=app)
    upload(tab, sorted(write(tmp_path, {f"{n}.jpg": p.source.read_bytes() for n, p in enumerate(photos)}).iterdir()))
    tab.press("Box 6 unlabelled photos")
    for number, photo in enumerate(photos, 1):
        at_photo(tab, number)
        if number <= 4:
            drag_box = photo.boxes("swan")[0].tolist()
            tab.keyboard.down("Shift")
            drag(tab, drag_box[:2], drag_box[2:])
            tab.keyboard.up("Shift")
            tab.keyboard.press("ArrowRight")
        else:
            expect(tab.locator(".proposed").first).to_be_attached()
            tab.keyboard.press("Enter")
    dataset = stored(tab, app)
    for boxed, photo in zip(dataset.photos, photos, strict=True):
        assert iou(boxed.boxes("object"), photo.boxes("swan")).max() > 0.6

    found = detect(train(dataset), load_photo(unseen))
    assert iou(found.boxes[:1], unseen.boxes("swan")).max() > 0.5


def test_a_few_boxes_bring_proposals_for_the_rest_of_the_photo(visit, app):
    photo = load_sample("coins").photos[0]
    tab = visit("data", on=app)
    upload(tab, photo.source)
    tab.press("Box 1 unlabelled photo")
    for item in photo.objects[:5]:
        drag(tab, item.box[:2], item.box[2:])
    expect(tab.locator(".proposed")).to_have_count(len(photo.objects) - 5)
    tab.keyboard.press("Enter")
    boxed = stored(tab, app).photos[0].boxes("object")
    assert len(boxed) == len(photo.objects) and iou(photo.boxes("coin"), boxed).max(axis=1).min() > 0.6


def test_the_webcam_adds_photos(visit, app):
    tab = visit("data", on=app)
    tab.get_by_role("tab", name="Webcam").click()
    for label in ("Box 1 unlabelled photo", "Box 2 unlabelled photos"):
        tab.settle().wait_for_function("document.querySelector('video')?.readyState == 4")
        tab.get_by_role("button", name="Take Photo").click()
        expect(tab.get_by_role("button", name=label)).to_be_visible()


def test_ethz_is_fetched_only_on_request(visit, start_server, monkeypatch):
    with mirror(monkeypatch) as requests:
        tab = visit("data", on=start_server())
        tab.get_by_role("tab", name="Samples").click()
        tab.settle()
        assert not requests
        tab.press("Download the ETHZ shape classes")
        expect(tab.locator(".tile .box")).to_have_count(1)


def test_a_viewer_looks_at_stored_data_and_boxes_only_a_private_upload(visit, start_server, tmp_path):
    shared = start_server("--share")
    tab = visit(f"data?photos.view=Draw&key={read_keys(shared.workspace)['viewer']}", on=shared)
    expect(tab.locator(".reading .canvas .box").first).to_be_attached()
    upload(tab.press("Photos"), write(tmp_path, {"a.jpg": PHOTO}) / "a.jpg")
    tab.press("Box 1 unlabelled photo")
    drag(tab, BOX[:2], BOX[2:])
    expect(tab.get_by_text("Saved", exact=True)).to_be_visible()
    expect(tab.locator(".canvas .box")).to_have_count(1)
    assert not Workspace(shared.workspace).projects()
