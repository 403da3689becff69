from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import core
from core.base.digest import digest
from core.learning.training_set import gather


class Watched:
    """A cache that notes which kinds of result had to be computed."""

    def __init__(self, cache):
        self.cache, self.computed = cache, []

    def fetch(self, key, kind, compute):
        return self.cache.fetch(key, kind, lambda: self.computed.append(kind.__name__) or compute())


@pytest.mark.parametrize(
    ("changes", "recomputed"),
    [
        ({"modes.sigma": 1.5}, {"Modes"}),
        ({"assembly.beta": 0.1}, {"Assembly", "Refinement", "Modes"}),
        ({"verifier.mkl.cost": 7}, {"Verification", "Scoring"}),
        ({"outline.match.stiffness": 3}, set()),
    ],
)
def test_a_change_recomputes_only_what_follows_and_gives_the_same_model(
    model, sample_train, cache, changes, recomputed
):
    settings, watched = core.Settings().updated(changes), Watched(cache)
    reused = core.train(sample_train, settings, labels=["swan"], cache=watched)
    assert set(watched.computed) == recomputed
    assert digest(reused) == digest(core.train(sample_train, settings, labels=["swan"]))


def test_moving_a_box_changes_the_keys(sample_train):
    photos = [photo for photo in sample_train.photos if len(photo.boxes("swan"))]
    moved = tuple(replace(item, box=(item.box[0] + 1, *item.box[1:])) for item in photos[0].objects)
    before, after = ((first, *photos[1:]) for first in (photos[0], replace(photos[0], objects=moved)))
    assert core.Stages(core.Dataset(before), "swan").key("edges") != core.Stages(core.Dataset(after), "swan").key(
        "edges"
    )


def test_unlabelled_photos_are_not_backgrounds(sample_train):
    photos = [photo if len(photo.boxes("swan")) else replace(photo, labelled=False) for photo in sample_train.photos]
    assert all(photo.labelled for photo in gather(core.Dataset(tuple(photos)), "swan").photos)


NOISE = np.random.default_rng(0).integers(0, 255, (90, 120, 3), np.uint8)


@pytest.mark.parametrize(
    ("pixels", "boxes"),
    [
        (NOISE, [(20, 20, 70, 60)]),
        (NOISE, [(20, 20, 70, 60)] * 4),
        (NOISE, [(0, 0, 120, 90)]),
        (NOISE, [(0, 40, 120, 45), (50, 0, 55, 90), (10, 10, 30, 30)]),
        (NOISE[:8, :8], [(1, 1, 7, 7)]),
        (NOISE * 0, [(20, 20, 70, 60), (80, 10, 110, 50)]),
    ],
    ids=["one box", "identical boxes", "the whole photo", "mixed aspects", "tiny", "no edges"],
)
@pytest.mark.parametrize("changes", [{}, {"proposals.source": "votes", "regions.enabled": False}], ids=["", "paper"])
def test_awkward_boxes_still_give_a_working_model(tmp_path, pixels, boxes, changes):
    Image.fromarray(pixels).save(tmp_path / "a.png")
    objects = tuple(core.Annotation("thing", box) for box in boxes)
    photo = core.Photo("a.png", tmp_path / "a.png", pixels.shape[1], pixels.shape[0], objects)
    model = core.train(core.Dataset((photo,)), core.Settings().updated(changes))
    found = core.detect(model, pixels, keep_weak=True)
    assert np.isfinite(model.classes[0].outliners[0].shape.points).all() and np.isfinite(found.scores).all()
    assert all(np.isfinite(curve).all() for outline in found.outlines for curve in outline)
