import json
import shutil

import cv2
import numpy as np
from playwright.sync_api import expect

from tests.browser.test_data_page import at_photo, drag, stored, upload
from tests.measure.making import fish


def fish_zip(folder, photos):
    """All are boxed, and the first two have landmarks."""
    (folder := folder / "fish").mkdir()
    document = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "fish"}]}
    for number, photo in enumerate(photos):
        cv2.imwrite(str(folder / photo.file_name), photo.pixels)
        (x0, y0, x1, y1), marks = (
            photo.objects[0].box,
            np.pad(photo.objects[0].landmarks, ((0, 0), (0, 1)), constant_values=2),
        )
        row = {"id": number, "image_id": number, "category_id": 1, "bbox": [x0, y0, x1 - x0, y1 - y0]}
        document["images"].append({"id": number, "file_name": photo.file_name, "width": 220, "height": 220})
        document["annotations"].append(row | ({"keypoints": marks.ravel().tolist()} if number < 2 else {}))
    (folder / "labels.json").write_text(json.dumps(document))
    return shutil.make_archive(folder, "zip", folder)


def test_the_third_specimen_brings_proposals_that_can_be_dragged_and_accepted(visit, start_server, tmp_path):
    app, photos = start_server(), [fish(seed) for seed in range(5)]
    truth = [photo.objects[0].landmarks for photo in photos]
    tab = visit("data", on=app)
    upload(tab, fish_zip(tmp_path, photos))
    expect(tab.locator(".tile")).to_have_count(5)
    tab.settle().locator(".tile").nth(2).click()
    at_photo(tab, 3)
    tab.settle().press("Place landmarks")
    drag(tab, (5, 5), (5, 5))
    tab.keyboard.press("Control+z")
    for number, point in enumerate(truth[2]):
        expect(tab.get_by_text(f"Click landmark {number + 1} of 8")).to_be_visible()
        tab.keyboard.press("s") if number == 4 else drag(tab, point, point)
    expect(tab.get_by_text("Place landmarks")).to_be_visible()
    truth[2][4] = np.nan
    np.testing.assert_allclose(stored(tab, app).photos[2].objects[0].landmarks, truth[2], atol=0.6)

    tab.keyboard.press("ArrowRight")
    expect(tab.locator(".landmarks.offered .point")).to_have_count(8, timeout=90_000)
    assert stored(tab, app).photos[3].objects[0].landmarks is None
    drag(tab, truth[3][0], (20, 100))
    expect(tab.locator(".landmarks.offered")).to_have_count(0)
    tab.keyboard.press("ArrowRight")
    at_photo(tab, 5)
    expect(tab.locator(".landmarks.offered .point")).to_have_count(8, timeout=90_000)
    tab.keyboard.press("Enter")
    fourth, fifth = (photo.objects[0].landmarks for photo in stored(tab.settle(), app).photos[3:])
    np.testing.assert_allclose(fourth[0], (20, 100), atol=0.6)
    assert np.abs(fourth[1:] - truth[3][1:]).mean() < 2 and np.abs(fifth - truth[4]).mean() < 3
