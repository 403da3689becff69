from pathlib import Path

import cv2
import numpy as np
import pytest

from core.contours.gradients import CHANNELS
from core.data.crops import ImagePyramid
from core.data.dataset import Annotation, Dataset, Photo
from core.data.frame import Frame
from core.formats.samples import load_sample
from core.geometry.boxes import log_aspects
from core.geometry.poses import Poses
from core.learning.assembly import AssemblySettings, choose_occurrences
from core.learning.examples import facing
from core.learning.training_set import gather
from core.pipeline.settings import Settings
from core.pipeline.stages import Stages


@pytest.fixture(scope="module")
def swans(sample_train):
    return Stages(sample_train, "swan")


def test_classes_take_an_even_and_nearly_equal_sample_of_backgrounds():
    photos = [Photo(str(i), Path(), 99, 99, (Annotation(f"kind {i // 10}", (9, 9, 50, 50)),)) for i in range(500)]
    first, second = ({*gather(Dataset(tuple(photos)), label).photos[10:]} for label in ("kind 3", "kind 40"))
    assert len(first) == 120 and len(first & second) > 110
    assert len({photo.objects[0].label for photo in first}) == 49


def true_rings(stages):
    """Each window's true outline in canonical units. The photos that train come without them."""
    examples, frame, rings = stages.examples(), stages.windows().frame, []
    outlined = {photo.source: photo for photo in load_sample(outlines=True).photos}
    for index, photo in zip(stages.windows().examples, stages.window_photos(), strict=True):
        box = examples.boxes[index]
        ring = next(item.polygons[0] for item in outlined[photo.source].objects if np.allclose(item.box, box))
        scale = [-frame.aspect if examples.poses.flips[index] else frame.aspect, 1] / (box[2:] - box[:2])
        rings.append((ring - (box[2:] + box[:2]) / 2) * scale)
    return rings


def gaps(points, ring):
    return np.array([abs(cv2.pointPolygonTest(ring.astype(np.float32), tuple(map(float, p)), True)) for p in points])


def test_all_swans_end_up_facing_one_way(swans):
    heads = np.sign([ring[ring[:, 1].argmin(), 0] for ring in true_rings(swans)])
    assert swans.examples().poses.flips.any() and abs(heads.sum()) == len(heads)


def test_facing_leaves_the_majority_alone():
    signs = np.array([1, 1, -1, 1, -1, 1, 1])
    rows = signs[:, None] * np.ones(30) + np.random.default_rng(0).normal(size=(7, 30))
    assert facing(rows, 0 * rows).tolist() == (signs < 0).tolist()


def test_the_frame_has_the_geometric_mean_aspect(swans):
    assert swans.windows().frame.aspect == pytest.approx(np.exp(log_aspects(swans.training.boxes).mean()), rel=0.03)


@pytest.mark.parametrize("angle", [0, 0.3])
@pytest.mark.parametrize("flip", [False, True])
def test_a_window_shows_a_point_where_the_frame_says(flip, angle):
    pixels, frame, box = np.zeros((600, 800, 3), np.uint8), Frame(1.5, (96, 64)), np.array([100, 50, 700, 450.0])
    pixels[140:160, 240:260] = 255
    pixels[..., 1], pixels[1:-1, 1:-1, 1] = 255, 0  # beyond the photo, this rim repeats
    window, seen = frame.cut(ImagePyramid(pixels), Poses.of(box, flip, angle))
    assert ((window[..., 1] < 50) == seen).mean() > 0.98
    weights = window[..., 0].astype(float)
    centre = (np.indices(weights.shape)[::-1] * weights).sum(axis=(1, 2)) / weights.sum() + 0.5
    assert frame.to_photo(frame.from_pixels(centre[None]), Poses.of(box, flip, angle))[0] == pytest.approx(
        [250, 150], abs=0.5
    )


def test_assembly_and_matches_lie_on_the_true_outlines(swans):
    rings, assembly, refined = true_rings(swans), swans.assembly(), swans.refinement()
    pieces = np.concatenate([gaps(c, rings[w]) for c, w in zip(assembly.curves, assembly.sources, strict=True)])
    assert np.mean(pieces < 0.04) > 0.85
    assert refined.shape.closed and len(refined.kept) >= 0.75 * len(rings)
    assert np.mean([gaps(refined.fits[-1, window], rings[window]) < 0.04 for window in refined.kept]) > 0.9


def test_corresponding_points_stay_on_the_same_part(swans):
    refined = swans.refinement()
    top_of_head = refined.shape.points[:, 1].argmin()
    assert (refined.matches[:, top_of_head, 1] < -0.4).mean() > 0.9


def test_edges_alone_give_open_curves_along_the_shape(sample_train, swans):
    shape = Stages(sample_train, "swan", Settings().updated({"regions.enabled": False})).refinement().shape
    assert not shape.closed and len(shape.points) == 100
    assert np.mean(gaps(shape.points, swans.refinement().shape.points) < 0.08) > 0.6


def objective(chosen, confidences, connectedness, settings):
    parts = np.flatnonzero(chosen >= 0)
    together = np.triu(chosen[parts, None] == chosen[parts], 1)
    links = (connectedness[np.ix_(parts, parts)] * together).sum()
    return [confidences[parts, chosen[parts]].sum(), settings.alpha * links, -settings.beta * len(set(chosen[parts]))]


def test_the_assemblys_terms_are_the_objective_and_beta_saves_photos():
    rng = np.random.default_rng(0)
    confidences, links = rng.uniform(size=(30, 8)), np.triu(rng.uniform(size=(30, 30)) ** 8, 1)
    used = []
    for beta in (0, 5):
        settings = AssemblySettings(alpha=0.2, beta=beta)
        chosen, terms = choose_occurrences(confidences, links + links.T, settings)
        assert terms[-1] == pytest.approx(objective(chosen, confidences, links, settings))
        used.append(len(set(chosen)))
    assert used[1] < used[0]


def test_the_background_factor_holds_each_offsets_covariance(swans):
    background = swans.background()
    factor, middle = background.factor(3, 4), len(background.covariance) // 2
    blocks = (factor @ factor.T).reshape(3, 4, CHANNELS, 3, 4, CHANNELS)
    assert blocks[0, 3, :, 2, 1] == pytest.approx(background.covariance[middle + 2, middle - 2], abs=1e-5)


def test_geckos_face_one_way_whichever_way_they_curl(sample_train):
    geckos = Stages(sample_train, "gecko")
    frame, sides = geckos.windows().frame, []
    for ring in true_rings(geckos):
        # The body is thick and the tail thin, so the weight lies towards the head.
        thickness = cv2.distanceTransform(frame.filled(ring).astype(np.uint8), cv2.DIST_L2, 3)
        sides.append(np.sign((thickness**3).sum(axis=0) @ frame.axes[0]))
    assert abs(sum(sides)) >= len(sides) - 2
    assert len(geckos.refinement().kept) >= len(sides) - 2
