"""The two shape samples: koi, whose bending is far from linear, and leaves, whose variation is not."""

import numpy as np

from core.base.arrays import Array
from core.data.shapes import Shape
from core.formats.samples import SAMPLE_DATA
from core.formats.shapes.table import table_text
from core.formats.shapes.tps import tps_text
from core.geometry.polylines import resample
from core.geometry.procrustes import as_complex, as_points

from .curves import place, spline

# One side of a straight koi from snout to tail: the distance along its spine, and out from it.
_KOI_SIDE = [
    (0, 0), (0.02, 0.035), (0.08, 0.066), (0.16, 0.083), (0.2, 0.09), (0.235, 0.15), (0.3, 0.19), (0.325, 0.16),
    (0.29, 0.1), (0.32, 0.089), (0.42, 0.081), (0.48, 0.074), (0.53, 0.1), (0.575, 0.108), (0.565, 0.066),
    (0.62, 0.05), (0.72, 0.029), (0.79, 0.021), (0.86, 0.056), (0.94, 0.098), (1, 0.105), (0.96, 0.05), (0.925, 0),
]  # fmt: skip
_KOI_EYES = [(0.075, 0.036), (0.075, -0.036)]


def koi(rng: np.random.Generator) -> Array:
    """Two eyes, then 118 points round the body."""
    side = resample(spline(_KOI_SIDE, count=400), 60, closed=False)
    along, out = np.concatenate([_KOI_EYES, side, side[-2:0:-1] * (1, -1)]).T
    stations = np.linspace(0, 1, 200)
    headings = np.exp(1j * (rng.uniform(-4.2, 4.2) * stations**1.25 + np.pi / 2))
    spine = np.cumsum(headings) / len(stations)
    across = 1j * np.interp(along, stations, headings) * out * rng.normal(1, 0.025)
    return as_points((np.interp(along, stations, spine) + across) / headings[100] * 1j)


def leaf(rng: np.random.Generator) -> Array:
    """48 landmarks from the stalk round to the stalk."""
    along = (1 - np.cos(np.linspace(0, np.pi, 25))) / 4 + np.linspace(0, 0.5, 25)
    breadth, taper, lobes, lean = rng.normal((0.27, 0.3, 0.06, 0), (0.04, 0.15, 0.035, 0.03))
    out = (
        breadth * np.sin(np.pi * along) ** 1.1 * (1 + taper * np.cos(np.pi * along) + lobes * np.cos(8 * np.pi * along))
    )
    y = -np.concatenate([along, along[-2:0:-1]])
    return np.stack([np.concatenate([out, -out[-2:0:-1]]) + lean * np.sin(np.pi * y) * 2, y], axis=1)


def digitised(points: Array, rng: np.random.Generator) -> Array:
    """Anywhere on a photo, at any size, and clicked with a slightly unsteady hand."""
    centred = as_points(as_complex(points) - as_complex(points).mean())
    placed = place(centred, rng.uniform(500, 700, 2), rng.normal(0, 12), rng.uniform(450, 650))
    return (placed + rng.normal(0, 0.3, points.shape)).round(1)


def files() -> dict[str, str]:
    rng = np.random.default_rng(3)
    fish = [Shape(f"koi {number}", digitised(koi(rng), rng), curves=(118,)) for number in range(1, 121)]
    leaves = [Shape(f"leaf {number}", digitised(leaf(rng), rng)) for number in range(1, 81)]
    return {"koi.tps": tps_text(fish), "leaves.csv": table_text(leaves).replace("\r\n", "\n")}


if __name__ == "__main__":
    (SAMPLE_DATA / "shapes").mkdir(exist_ok=True)
    for name, text in files().items():
        (SAMPLE_DATA / "shapes" / name).write_text(text, encoding="utf-8", newline="")
