"""Figures whose sizes are known exactly, and small studies."""

import cv2
import numpy as np
from scipy.special import ellipe

from core.data.dataset import Annotation
from core.data.images import photo_from
from core.geometry.polylines import fill_rings

TURN = np.linspace(0, 2 * np.pi, 720, endpoint=False)


def points(z):
    return np.column_stack([z.real, z.imag])


def ellipse(a, b):
    truth = {"area": np.pi * a * b, "perimeter": 4 * a * ellipe(1 - (b / a) ** 2), "length": 2 * a, "width": 2 * b}
    return a * np.cos(TURN) + 1j * b * np.sin(TURN), truth | {"bend": 0}


def rectangle(a, b):
    truth = {"area": a * b, "perimeter": 2 * (a + b), "length": a, "width": b, "bend": 0}
    return np.array([0, a, a + 1j * b, 1j * b]) - (a + 1j * b) / 2, truth


def band(line, width, rounded):
    """A strip round a line that is given densely."""
    along = np.exp(1j * np.angle(np.gradient(line, edge_order=2)))
    half = np.exp(1j * np.linspace(np.pi / 2, -np.pi / 2, 60))[1:-1] * width / 2
    caps = (line[-1] + along[-1] * half, line[0] - along[0] * half) if rounded else ([], [])
    ring = np.concatenate([line + 0.5j * width * along, caps[0], (line - 0.5j * width * along)[::-1], caps[1]])
    length = np.abs(np.diff(line)).sum()
    ends = line[-1] - line[0] + rounded * width / 2 * (along[0] + along[-1])
    return ring - ring.mean(), {
        "area": length * width + rounded * np.pi * width**2 / 4,
        "perimeter": 2 * length + (np.pi if rounded else 2) * width,
        "length": length + rounded * width,
        "width": width,
        "bend": 1 - abs(ends) / (length + rounded * width),
    }


_ALONG = np.linspace(0, 1, 400)
FIGURES = {
    "disc": ellipse(50, 50),
    "ellipse": ellipse(90, 45),
    "thin ellipse": ellipse(140, 25),
    "square": rectangle(120, 120),
    "rectangle": rectangle(160, 80),
    "bar": rectangle(260, 40),
    "arc": band(90 * np.exp(1j * np.pi * _ALONG), 30, False),
    "C": band(80 * np.exp(1.6j * np.pi * _ALONG), 24, True),
    "S": band(280 * _ALONG + 45j * np.sin(2 * np.pi * _ALONG), 22, True),
}


def drawn(rings, size=(400, 400), smooth=True, ink=40, paper=235):
    """Grey pixels that are shaded by how much of each the complex rings cover; or, unless `smooth`, in two tones."""
    fine = 4 if smooth else 1
    cover = fill_rings([points(ring * fine) for ring in rings], size[0] * fine, size[1] * fine).astype(np.float32)
    return (paper + (ink - paper) * cv2.resize(cover, size, interpolation=cv2.INTER_AREA)).round().astype(np.uint8)


def write_study(folder, photos=4, objects=3):
    """Folders of round and of long seeds."""
    rng = np.random.default_rng(0)
    for group, aspect in (("round", 1.2), ("long", 1.9)):
        (folder / group).mkdir(parents=True)
        for number in range(photos):
            seeds = [
                ellipse(14 * aspect * rng.uniform(0.9, 1.1), 14)[0] * np.exp(6j * rng.random()) + 40 + 80 * n + 40j
                for n in range(objects)
            ]
            cv2.imwrite(str(folder / group / f"{group} {number}.png"), drawn(seeds, (80 * objects, 80)))
    return folder


def fish(seed, angle=0, mirror=False):
    """A photo of a fish with a landmark at each of its corners, and one on its eye."""
    rng = np.random.default_rng(seed)
    z = np.array([-65, -15 - 34j, 35 - 6j, 65 - 26j, 62 + 24j, 33 + 8j, -25 + 24j, -35 - 4j])
    z = z + 3 * rng.normal(size=16).view(complex)
    z = (-z.conj() if mirror else z) * np.exp(1j * (angle + rng.normal(0, 0.08))) * rng.uniform(0.9, 1.1) + 110 + 110j
    image = drawn([z[:-1], z[-1] + 5 * np.exp(1j * TURN[::20])], (220, 220), ink=rng.integers(30, 120))
    box = (*points(z).min(axis=0), *points(z).max(axis=0))
    return photo_from(image, [Annotation("fish", box, landmarks=points(z))], f"{seed}.png")
