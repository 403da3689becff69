"""Finds from three habitats, of three kinds that need different kernels: `python -m sample_data.generate.kinds`.

A butterfly's habitat shows only in its colour, a leaf's only in its outline, an egg's only in its markings. Whatever
else varies is drawn without regard to the habitat.
"""

import colorsys
import shutil
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from core.base.arrays import Array

from .curves import heading, oval, place, rectangle, spline, tube
from .paint import Layer, Pen, mix, rgb

HABITATS = ("meadow", "shore", "wood")
EACH = 20  # photos of a kind in a habitat
SIDE = 128
_PAINTED = 384


def tint(hue: float, saturation: float, value: float) -> Array:
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value), np.float32)


def pattern(rng: np.random.Generator) -> list[Array]:
    """Spots, bands or scribbles of any size and direction, over the square from -1 to 1."""
    style, size = rng.integers(3), rng.uniform(0.1, 0.3)
    if style == 0:
        return [oval(rng.uniform(-1, 1, 2), size * rng.uniform(0.2, 0.4, 2)) for _ in range(int(4 / size**2))]
    if style == 1:
        bands, degrees = np.arange(-rng.uniform(1.5, 2), 1.5, 1.3 * size), rng.uniform(0, 180)
        return [place(rectangle(-2, y, 2, y + 0.45 * size), (0, 0), degrees) for y in bands]
    walks = [rng.uniform(-1, 1, 2) + rng.normal(0, 0.18, (4, 2)).cumsum(0) for _ in range(int(7 / size))]
    return [tube(walk, size * np.array([0.04, 0.14, 0.04])) for walk in walks]


def butterfly(pen: Pen, habitat: int, rng: np.random.Generator) -> None:
    hue = (0.118, 0.088, 0.058)[habitat] + rng.normal(0, 0.003)
    colour, dark = tint(hue, 0.82, (0.91, 0.96, 1)[habitat] * rng.uniform(0.9, 1)), "#2e2420"
    fore = [(0.03, -0.05), (0.3, -0.5), (0.82, -0.7), (0.85, -0.35), (0.66, 0.02), (0.3, 0.05)]
    hind = [(0.03, 0), (0.4, -0.02), (0.68, 0.2), (0.55, 0.55), (0.32, rng.uniform(0.5, 0.9)), (0.12, 0.4)]
    spots = pattern(rng)
    for knots in (hind, fore):
        wing = spline(knots + rng.normal(0, 0.07, (6, 2)) * (np.arange(6) > 0)[:, None], closed=True)
        inner = wing[0] + (wing - wing[0]) * rng.uniform(0.8, 0.92)
        dots = [oval(spot, 0.018) for spot in (wing + inner)[30 : 92 : rng.integers(5, 12)] / 2]
        for side in ((1, 1), (-1, 1)):
            layers = ([inner], colour), (spots, dark), (dots, "#fff6e0")
            marks = [([ring * side for ring in rings], paint) for rings, paint in layers]
            pen.solid([wing * side], dark, marks=marks, depth=0.25, shadow=5, shade=0.3)
    feelers = [tube([(0, -0.3), (0.08 * side, -0.55), (0.22 * side, -0.72)], (0.008, 0.008, 0.016)) for side in (1, -1)]
    pen.solid([oval((0, 0.08), (0.055, 0.36)), oval((0, -0.3), 0.065), *feelers], "#3a2c22", gloss=0.3, shadow=3)


def leaf(pen: Pen, habitat: int, rng: np.random.Generator) -> None:
    """Widest near the stalk, in the middle or near the tip."""
    along = np.linspace(0, 1, 120)
    width = np.sin(np.pi * along ** ((0.72, 1, 1.38)[habitat] * rng.uniform(0.96, 1.04))) ** 0.85
    half = np.column_stack([rng.uniform(0.46, 0.54) * width, 0.7 - 1.6 * along])
    colour, blush = (tint(rng.uniform(0, 0.34), rng.uniform(0.6, 0.9), rng.uniform(0.4, 0.85)) for _ in "ab")
    stalk = tube([(0, -0.8), (0, 0), (0, 0.6), (rng.normal(0, 0.06), 0.92)], (0.004, 0.016, 0.024))
    marks = [(pattern(rng), blush), ([stalk], mix(colour, "#f4f0b0", 0.4))]
    blade = np.concatenate([half, half[::-1] * (-1, 1)])
    pen.solid([blade, stalk], colour, marks=marks, depth=0.35, gloss=0.2, shadow=5, shade=0.3)


def egg(pen: Pen, habitat: int, rng: np.random.Generator) -> None:
    """Marked with dots, dashes or blotches."""
    circle = heading(np.arange(0, 360, 3))
    shell = circle * (rng.uniform(0.5, 0.7), rng.uniform(0.72, 0.9))
    shell[:, 0] *= 1 + rng.uniform(0.05, 0.25) * circle[:, 1]
    radii, count = (((0.034, 0.034), 170), ((0.075, 0.018), 140), ((0.06, 0.05), 70))[habitat]
    marks = [oval(rng.uniform(-1, 1, 2), radii, rng.uniform(0, 180)) for _ in range(count)]
    ground, ink = tint(rng.random(), rng.uniform(0.1, 0.6), 0.97), tint(rng.random(), 0.8, rng.uniform(0.35, 0.6))
    pen.solid([shell], ground, marks=[(marks, ink)], gloss=0.35, shadow=9)


# How each kind is drawn, what it lies on, and how many degrees it may be turned.
KINDS = {"butterfly": (butterfly, "#b9cfd8", 30), "leaf": (leaf, "#f1e8d2", 5), "egg": (egg, "#4d4a52", 90)}


def photograph(kind: str, habitat: int, rng: np.random.Generator) -> Array:
    draw, ground, turn = KINDS[kind]
    layer = Layer()
    layer.colour, layer.alpha = np.tile(rgb(ground), (_PAINTED, _PAINTED, 1)), layer.alpha[:_PAINTED, :_PAINTED]
    x, y = _PAINTED / 2 + rng.normal(0, 5, 2)
    scale = _PAINTED * rng.uniform(0.4, 0.46)
    draw(Pen(layer, (x, y), (scale, scale), rng.uniform(-turn, turn)), habitat, rng)
    small = cv2.resize(layer.colour, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return (small.clip(0, 1) * 255).round().astype(np.uint8)


def main(folder: Path = Path(__file__).parents[1] / "kinds", seed: int = 0) -> None:
    for habitat, name in enumerate(HABITATS):
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir(parents=True)
        for index, kind in enumerate(KINDS):
            for number in range(EACH):
                pixels = photograph(kind, habitat, np.random.default_rng([seed, habitat, index, number]))
                Image.fromarray(pixels).save(folder / name / f"{kind}-{number + 1:02}.jpg", quality=90, subsampling=0)


if __name__ == "__main__":
    main()
