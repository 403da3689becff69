"""Outlines guessed, mended and accepted in the editor, and detections taken there from the Detect page."""

import json
import shutil

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from core.data.dataset import Dataset
from core.geometry.boxes import bounding
from core.pipeline.detect import detect
from core.pipeline.train import train
from tests.browser.serving import running_app
from tests.browser.test_data_page import at_photo, drag, stored, upload
from tests.labelling.making import DISC, DOT, HOLE, TAB, agreement, badge, mask


@pytest.fixture(scope="module")
def app(browser, tmp_path_factory):
    with running_app(tmp_path_factory.mktemp("workspace")) as server:
        yield server


def badges(folder):
    """The first photo has an outline with a hole and a loose piece. The second has no labels."""
    (folder := folder / "badges").mkdir()
    cv2.imwrite(str(folder / "a.png"), badge()[..., ::-1])
    cv2.imwrite(str(folder / "b.png"), badge()[..., ::-1] + 1)
    rings = [ring.ravel().tolist() for ring in (DISC, HOLE, DOT)]
    row = {"id": 1, "image_id": 1, "category_id": 1, "bbox": [48, 48, 184, 144], "segmentation": rings}
    document = {"images": [{"id": 1, "file_name": "a.png"}], "categories": [{"id": 1, "name": "badge"}]}
    (folder / "labels.json").write_text(json.dumps(document | {"annotations": [row]}))
    return shutil.make_archive(folder, "zip", folder)


def says(tab, words):
    expect(tab.locator(".strip .state")).to_contain_text(words)


def click(tab, point, then):
    drag(tab, point, point)
    says(tab, then)


def test_outlines_are_guessed_mended_accepted_and_learnt(visit, app, tmp_path):
    tab = visit("data", on=app)
    upload(tab, badges(tmp_path))
    tab.press("Box 1 unlabelled photo")
    at_photo(tab, 2)

    def kept(number=1):
        return stored(tab, app).photos[number].objects[0]

    def taught():
        """The outline that a model gives, once it has learnt from the second photo."""
        return detect(train(Dataset(stored(tab, app).photos[1:])), badge(), keep_weak=True).masks[0]

    drag(tab, (47, 47), (192, 193))
    says(tab, "A guess")
    # From the box alone a model leaves out the pale spot. Once a person says that it belongs, the model keeps it.
    assert not kept().polygons and not taught()[120, 95]
    tab.keyboard.press("a")
    assert agreement(kept().polygons, mask(DISC)) > 0.96 and taught()[120, 95]

    click(tab, (95, 120), "A guess")
    tab.keyboard.down("Shift")
    click(tab, (210, 120), "A guess")
    tab.keyboard.up("Shift")
    whole = mask(DISC, HOLE) | mask(TAB)
    assert agreement(kept().guess, whole) > 0.96 and len(kept().polygons) == 1
    tab.keyboard.press("a")
    accepted = kept()
    assert agreement(accepted.polygons, whole) > 0.96 and not accepted.guess
    np.testing.assert_allclose(accepted.box, (50, 50, 230, 190), atol=2.5)

    # A nudge leaves the outline on its pixels. A real move takes it along, as a guess.
    tab.keyboard.press("Shift+ArrowRight")
    assert np.array_equal(kept().polygons[0], accepted.polygons[0])
    drag(tab, (140, 90), (170, 110))
    assert not kept().polygons and len(kept().guess) == 2
    np.testing.assert_allclose(bounding(kept().guess[0]), kept().box, atol=0.02)
    for key in ("Control+z", "Control+z", "Control+z"):
        tab.keyboard.press(key)
    assert len(kept().polygons) == 1 and np.array_equal(kept().guess[0], accepted.polygons[0])
    tab.keyboard.press("Control+Shift+z")
    assert np.array_equal(kept().polygons[1], accepted.polygons[1])

    # An imported outline: a point is dragged and then deleted, and those further off stay.
    tab.keyboard.press("ArrowLeft")
    at_photo(tab, 1)
    imported = kept(0).polygons
    click(tab.settle(), (140, 150), "Accepted")
    tab.keyboard.press("z")
    start = imported[0][np.hypot(*(imported[0] - (70, 70)).T).argmin()]
    drag(tab, start, start - 12)
    mended = kept(0).polygons
    assert [len(ring) for ring in mended] == [len(ring) for ring in imported]
    moves = np.vstack(mended) - np.vstack(imported)
    assert np.abs(moves.min(axis=0) + 12).max() < 1
    assert not moves[np.hypot(*(np.vstack(imported) - start).T) > 20].any()
    tab.mouse.down(button="right")
    tab.mouse.up(button="right")
    assert len(kept(0).polygons[0]) < len(imported[0]) and np.array_equal(kept(0).polygons[-1], imported[-1])
    tab.keyboard.press("x")
    says(tab, "No outline")
    assert not kept(0).polygons


def test_detections_of_an_upload_are_taken_and_accepted(visit, app, tmp_path):
    cv2.imwrite(str(tmp_path / "new.png"), np.roll(badge(), 20, 1)[..., ::-1])
    tab = visit("data", on=app)
    upload(tab, badges(tmp_path))
    expect(tab.locator(".tile")).to_have_count(2)
    tab.go("Detect").press("Download")
    tab.drop("Try your own photos", tmp_path / "new.png").press("Correct in the editor")
    at_photo(tab, 3)
    expect(tab.get_by_text("1 upload joined the training photos")).to_be_visible()
    photo = stored(tab.settle(), app).photos[-1]
    assert photo.unchecked and len(photo.boxes("badge")) == 1
    assert all(item.guess and not item.polygons for item in photo.objects)
    tab.locator('[data-do="approveAll"]').click()
    tab.keyboard.press("Enter")
    photo = stored(tab, app).photos[-1]
    assert all(item.polygons for item in photo.objects) and not (photo.unchecked or photo.partial)
