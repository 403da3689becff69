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
    (0, 0), (0.015, 0.03), (0.07, 0.056), (0.15, 0.072), (0.22, 0.08), (0.265, 0.115), (0.33, 0.14), (0.345, 0.122),
    (0.315, 0.086), (0.34, 0.079), (0.43, 0.073), (0.5, 0.065), (0.55, 0.082), (0.595, 0.088), (0.585, 0.056),
    (0.63, 0.044), (0.72, 0.027), (0.79, 0.019), (0.86, 0.046), (0.94, 0.08), (1, 0.088), (0.96, 0.042), (0.925, 0),
]  # fmt: skip
_KOI_EYES = [(0.075, 0.03), (0.075, -0.03)]


def koi(rng: np.random.Generator) -> Array:
    """Two eyes, then 118 points round the body."""
    side = resample(spline(_KOI_SIDE, count=400), 60, closed=False)
    along, out = np.concatenate([_KOI_EYES, side, side[-2:0:-1] * (1, -1)]).T
    stations = np.linspace(0, 1, 200)
    headings = np.exp(1j * rng.uniform(-4.2, 4.2) * stations**1.3)
    spine = np.cumsum(headings) / len(stations)
    across = 1j * np.interp(along, stations, headings) * out * rng.normal(0.8, 0.02)
    return as_points((np.interp(along, stations, spine) + across) / headings[100])


def leaf(rng: np.random.Generator) -> Array:
    """48 landmarks from the stalk round to the stalk."""
    along = (1 - np.cos(np.linspace(0, np.pi, 25))) / 4 + np.linspace(0, 0.5, 25)
    breadth, taper, lobes, lean = rng.normal((0.25, 0.45, 0, 0), (0.04, 0.15, 0.025, 0.03))
    out = (
        breadth
        * np.sin(np.pi * along) ** 0.75
        * (1 + taper * np.cos(np.pi * along) + lobes * np.cos(8 * np.pi * along))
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
