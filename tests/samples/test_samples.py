from collections import Counter

import numpy as np
import pytest
from PIL import Image

from core.base.errors import ShapewrightError
from core.data.images import load_photo
from core.formats.samples import SAMPLE_DATA, SAMPLES, load_sample
from sample_data.generate import scenes


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_loads_whole_with_every_class_on_both_sides(name):
    dataset = load_sample(name, outlines=True)
    assert not dataset.problems
    counts = Counter((photo.split, item.label) for photo in dataset.photos for item in photo.objects)
    assert set(counts) == {(split, label) for split in ("train", "test") for label in dataset.labels}
    assert min(counts.values()) >= 8
    assert len({photo.content_digest for photo in dataset.photos}) == len(dataset.photos)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_box_fits_its_outline(name):
    for photo in load_sample(name, outlines=True).photos:
        assert load_photo(photo).shape == (photo.height, photo.width, 3)
        for item in photo.objects:
            points = np.concatenate(item.polygons)
            assert item.box == pytest.approx([*points.min(axis=0), *points.max(axis=0)], abs=1.5)


def test_no_subject_of_the_scenes_is_cut_off(sample):
    for photo in sample.photos:
        for x0, y0, x1, y1 in (item.box for item in photo.objects):
            assert min(x0, y0, photo.width - x1, photo.height - y1) >= 2, photo.file_name


def test_all_24_coins_are_boxed():
    assert [len(photo.objects) for photo in load_sample("coins").photos] == [12, 12]


def test_the_generator_draws_the_committed_photo(tmp_path, sample_test):
    drawn = next(scenes.draw_split(tmp_path, "test"))
    kept = sample_test.photos[0]
    assert drawn.file_name == kept.file_name
    pixels = [np.asarray(Image.open(photo.source), float) for photo in (drawn, kept)]
    assert np.abs(pixels[0] - pixels[1]).mean() < 1  # libraries round a little differently from release to release
    for new, old in zip(drawn.objects, kept.objects, strict=True):
        assert (new.label, new.box) == (old.label, pytest.approx(old.box, abs=1))


def test_the_samples_are_small_and_each_states_its_source():
    assert sum(path.stat().st_size for path in SAMPLE_DATA.rglob("*") if path.is_file()) < 10e6
    readme = (SAMPLE_DATA / "README.md").read_text(encoding="utf-8")
    folders = [path.name for path in SAMPLE_DATA.iterdir() if path.is_dir() and path.name != "__pycache__"]
    assert [name for name in folders if f"`{name}/" not in readme] == []


def test_an_unknown_sample_is_refused_with_the_choices():
    with pytest.raises(ShapewrightError, match="scenes, coins"):
        load_sample("swans")
