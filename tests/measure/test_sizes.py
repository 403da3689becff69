import cv2
import numpy as np
import pytest

from core.base.errors import ShapewrightError
from core.data.dataset import Annotation, Dataset
from core.data.images import photo_from
from core.formats.labels.masks import trace
from core.measurement.table import measure
from tests.measure.making import FIGURES, drawn, ellipse, points, rectangle


def rows_of(*images, objects=None, **options):
    photos = tuple(photo_from(image, objects, f"{n}.png") for n, image in enumerate(images))
    return measure(Dataset(photos), **options).objects


def outlined(*rings):
    return Annotation("thing", (0, 0, 1, 1), tuple(map(points, rings)))


@pytest.mark.parametrize("how", ["polygon", "photo", "two tones", "mask"])
@pytest.mark.parametrize("degrees", [0, 27])
@pytest.mark.parametrize("name", FIGURES)
def test_drawn_figures_are_measured_within_one_percent(name, degrees, how):
    ring, truth = FIGURES[name]
    ring = ring * np.exp(-1j * np.radians(degrees)) + 200 + 200j
    image = drawn([ring], smooth=how == "photo")
    objects = {
        "polygon": [outlined(ring)],
        "mask": [Annotation("a", (0, 0, 1, 1), trace(image < 128))],
    }
    rows = rows_of(image, objects=objects.get(how))
    for column in ("area", "perimeter", "length"):
        assert rows[column] == pytest.approx([truth[column]], rel=0.01), column
    assert rows["width"] == pytest.approx([truth["width"]], abs=1)
    assert rows["bend"] == pytest.approx([truth["bend"]], abs=0.01)
    if name in ("ellipse", "bar"):
        assert abs((rows["angle"][0] - degrees + 90) % 180 - 90) < 0.3


def test_it_agrees_with_scikit_image():
    regionprops = pytest.importorskip("skimage.measure").regionprops
    image = drawn([FIGURES["S"][0] * np.exp(0.4j) + 190 + 210j], smooth=False)
    deep = (image.astype(np.uint16) * 16 + np.random.default_rng(0).integers(0, 16, image.shape)).astype(np.uint16)
    (peer,), rows = regionprops((image < 128).astype(int), deep), rows_of(deep)
    assert rows["area"][0] == pytest.approx(peer.area, rel=0.005)
    assert rows["perimeter"][0] == pytest.approx(peer.perimeter_crofton, rel=0.02)
    assert rows["solidity"][0] == pytest.approx(peer.solidity, rel=0.02)
    assert rows["mean_intensity"][0] == pytest.approx(peer.intensity_mean, rel=0.01)
    assert (rows["y"][0], rows["x"][0]) == pytest.approx(np.add(peer.centroid, 0.5), abs=0.1)


def test_holes_are_subtracted_and_pieces_added():
    rings = [ellipse(r, r)[0] + centre for r, centre in ((80, 100 + 100j), (30, 100 + 100j), (20, 300 + 300j))]
    image = drawn(rings)
    assert rows_of(image, objects=[outlined(*rings)])["area"] == pytest.approx([np.pi * (6400 - 900 + 400)], rel=1e-3)
    assert rows_of(image)["area"] == pytest.approx(np.pi * np.array([6400 - 900, 400]), rel=0.01)


def test_uneven_light_grain_and_a_pale_specimen():
    dark, pale = (
        drawn([ellipse(60, 30)[0] + at], ink=ink).astype(float) for at, ink in ((120 + 100j, 40), (280 + 290j, 160))
    )
    y, x = np.mgrid[-1:1:400j, -1:1:400j]
    image = np.minimum(dark, pale) - 25 * (x * x + y * y) - 15 * x + np.random.default_rng(0).normal(0, 4, x.shape)
    assert rows_of(image.clip(0, 255).astype(np.uint8))["area"] == pytest.approx([np.pi * 1800] * 2, rel=0.02)


def test_clutter_gets_advice_and_a_blank_photo_counts_zero():
    clutter = cv2.resize(np.random.default_rng(0).integers(0, 255, (12, 12, 3), np.uint8), (200, 200))
    with pytest.raises(ShapewrightError, match="not plain"):
        rows_of(clutter)
    images = clutter, drawn([]), drawn([ellipse(50, 30)[0] + 200 + 200j])
    measured = measure(Dataset(tuple(photo_from(image, name=str(n)) for n, image in enumerate(images))))
    np.testing.assert_equal(measured.photos["count"], [np.nan, 0, 1])
    assert [problem.file for problem in measured.problems] == ["0"]


def test_touching_and_cut_off_objects_are_flagged():
    places = 20 + 200j, 200 + 100j, 260 + 100j, 200 + 300j, 300 + 300j
    rings = [rectangle(60, 40 + n)[0] + place for n, place in enumerate(places)]
    rows = rows_of(drawn(rings), objects=list(map(outlined, rings)))
    assert rows["touches_border"].tolist() == rows["cut_off"].tolist() == [1, 0, 0, 0, 0]
    assert rows["touches_object"].tolist() == [0, 1, 1, 0, 0]
    assert np.isnan(rows["pc1"]).tolist() == [True, False, False, False, False]
