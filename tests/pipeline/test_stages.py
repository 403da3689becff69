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


def other_value(spec, now):
    if spec.choices or isinstance(now, bool):
        return next(value for value in spec.choices or (True, False) if value != now)
    return spec.high if now != spec.high else spec.low


# Worked out from the method: for each section of the settings, the stored results that it can affect.
SHAPE = {"assembly", "refinement", "modes"}
CONTOURS = {"pas_features", "codebook", "parts"} | SHAPE
VERIFIER = {"verification", "scoring"}
WINDOWS = {"windows", "regions", "edges", "segments", "pas", "patch_head"} | CONTOURS | VERIFIER
REACHED = {
    "examples": {"examples", "templates", "mining", "box_regressor", "shape_prior", "judge"} | WINDOWS,
    "windows": WINDOWS,
    "regions": {"regions", "patch_head"} | CONTOURS | VERIFIER,
    "edges": {"edges", "segments", "pas"} | CONTOURS,
    "segments": {"segments", "pas"} | CONTOURS,
    "codebook": {"codebook", "parts"} | SHAPE,
    "parts": {"parts"} | SHAPE,
    "assembly": SHAPE,
    "refinement": {"refinement", "modes"},
    "modes": {"modes", "shape_prior", "judge"},
    "proposals": {"mining"} | VERIFIER,
    "verifier": VERIFIER | {"judge"},
    "score": {"scoring"},
    "align": {"box_regressor"},
    "outline": {"judge"},
    "neural": {"pixels", "shape_prior", "judge"} | WINDOWS,
}


@pytest.mark.parametrize("source", ["dense", "both"])
def test_every_setting_invalidates_exactly_the_stages_that_it_can_affect(sample_train, source):
    last = "template_detector"

    def keys(settings):
        stages = core.Stages(sample_train, "swan", settings)
        return {name: stages.key(name) for name, stage in stages.stages.items() if stage.cached or name == last}

    settings = core.Settings().updated({"proposals.source": source})
    before = keys(settings)
    for key, value in settings.values().items():
        after = keys(settings.updated({key: other_value(settings.specs()[key], value)}))
        expected = REACHED[key.partition(".")[0]] | {last}
        if source == "both" and "parts" in expected:  # the parts then vote for proposals
            expected |= {"mining"} | VERIFIER
        assert {name for name in before if before[name] != after[name]} == expected, key


def test_progress_names_the_stages_and_only_moves_forward(sample_train):
    reports = []
    few = core.Dataset(tuple(photo for photo in sample_train.photos if len(photo.boxes("swan")))[:2])
    core.train(few, labels=["swan"], progress=lambda *report: reports.append(report))
    steps, done = zip(*reports, strict=True)
    assert {"Refining the shape", "Mining hard negatives"} <= set(steps)
    assert (np.diff(done) > -1e-9).all() and np.diff(done).max() < 0.2 and done[-1] == 1


def test_boxes_that_are_left_out_are_counted():
    boxes = [(1, 1, 30, 3)] * 2 + [(1, 1, 30, 30)] * 450
    photo = core.photo_from(NOISE, [core.Annotation("seed", box) for box in boxes])
    thin, capped = gather(core.Dataset((photo,)), "seed").notes
    assert "2 boxes" in thin and "400 of its 450" in capped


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
    ],
    ids=["one box", "identical boxes", "the whole photo", "mixed aspects", "tiny"],
)
@pytest.mark.parametrize(
    "changes",
    [{}, {"proposals.source": "pixels"}, {"proposals.source": "votes", "regions.enabled": False}],
    ids=["", "pixels", "paper"],
)
def test_awkward_boxes_still_give_a_working_model(tmp_path, pixels, boxes, changes):
    Image.fromarray(pixels).save(tmp_path / "a.png")
    objects = tuple(core.Annotation("thing", box) for box in boxes)
    photo = core.Photo("a.png", tmp_path / "a.png", pixels.shape[1], pixels.shape[0], objects)
    model = core.train(core.Dataset((photo,)), core.Settings().updated(changes))
    found = core.detect(model, pixels, keep_weak=True)
    assert np.isfinite(model.classes[0].shapes[0].shape.points).all() and np.isfinite(found.scores).all()
    assert all(np.isfinite(curve).all() for outline in found.outlines for curve in outline)


def test_training_says_when_there_is_nothing_to_learn():
    def dataset(pixels, boxes):
        return core.Dataset((core.photo_from(pixels, [core.Annotation("thing", box) for box in boxes]),))

    with pytest.raises(core.ShapewrightError, match="blank"):
        core.train(dataset(NOISE * 0, [(20, 20, 70, 60), (80, 10, 110, 50)]))
    specks = [(x, y, x + 5, y + 5) for x in (10, 50, 90) for y in (10, 40, 70)]
    assert any("expect little" in note for note in core.train(dataset(NOISE, specks)).notes)
