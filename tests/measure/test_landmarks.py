import cv2
import numpy as np
import pytest

from core.data.crops import ImagePyramid
from core.data.images import as_rgb
from core.landmarks.stage import fit_landmarks
from tests.measure.making import fish


def learn(photos):
    return fit_landmarks(photos, "fish", lambda n: ImagePyramid(as_rgb(photos[n])), np.random.default_rng(0))


@pytest.fixture(scope="module")
def placer():
    photos = [fish(seed) for seed in range(6)]
    photos[0].objects[0].landmarks[2] = np.nan
    return learn(photos).placer


def place(placer, photo, pixels=None, angle=0):
    """Each landmark's error as a share of the fish's length, and the placement."""
    (item,) = photo.objects
    placed = placer.place(
        ImagePyramid(as_rgb(photo) if pixels is None else pixels), np.add(item.box, (3, -2, -2, 3)), angle
    )
    return np.linalg.norm(placed.points - item.landmarks, axis=1) / 130, placed


@pytest.mark.parametrize("pose", [{}, {"mirror": True}, {"angle": 1.2}, {"mirror": True, "angle": -2.0}])
def test_landmarks_are_placed_on_new_specimens_the_inner_one_too(placer, pose):
    errors = np.array([place(placer, fish(seed, **pose), angle=pose.get("angle", 0))[0] for seed in range(50, 56)])
    # The specimens scatter by 3% of their length round the mean shape.
    assert errors.mean() < 0.01 and errors[:, -1].mean() < 0.02


def test_specimens_at_any_angle_need_no_hint():
    placer = learn([fish(seed, angle=seed, mirror=seed % 3 == 0) for seed in range(8)]).placer
    assert max(place(placer, fish(seed, angle=seed, mirror=seed % 2))[0].mean() for seed in range(50, 56)) < 0.02


def test_a_landmark_on_a_damaged_part_is_doubted(placer):
    photo = fish(60)
    pixels, (x, y) = as_rgb(photo), photo.objects[0].landmarks[3].astype(int)
    cv2.circle(pixels, (int(x), int(y)), 22, (235, 235, 235), -1)
    assert not place(placer, photo)[1].doubtful[3]
    assert place(placer, photo, pixels)[1].doubtful[3]


def test_too_few_specimens_get_a_note():
    model = learn([fish(0), fish(1)])
    assert model.placer is None and "need 3 objects" in model.notes[0]
