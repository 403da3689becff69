"""Things that are not to be found: they give the scenes edges, curves and colours like those of the classes."""

import numpy as np

from core.base.arrays import Array

from .curves import blade, heading, oval, place, rectangle, spline, tube, turned
from .paint import Pen, mix, noise
from .subjects import GLAZES


def fruit(pen: Pen, rng: np.random.Generator) -> None:
    """An apple, orange, lemon or pear."""
    kind = rng.integers(4)
    apple = turned([(0, -0.82), (0.22, -0.9), (0.46, -0.72), (0.48, -0.4), (0.32, -0.08), (0.12, 0), (0, -0.01)])
    pear = turned([(0, -1.2), (0.14, -1.12), (0.23, -0.8), (0.42, -0.42), (0.36, -0.12), (0.14, 0), (0, 0)])
    lemon = [oval((0, -0.34), (0.48, 0.35), -8), oval((0, -0.34), (0.58, 0.12), -8)]
    rings = ([apple], [pear], [oval((0, -0.45), (0.48, 0.46))], lemon)[kind]
    if kind < 2:
        top = rings[0][0]
        pen.flat([tube(top + [(0, 0.1), (0.02, -0.08), (0.08, -0.2)], [0.02, 0.025])], "#4b3320")
        pen.solid([blade(top + (0.03, -0.08), -20, 0.42, 0.09, 0.2)], "#4c8a2f")
    colour = ("#c92c28", "#b4bd3c", "#f58a17", "#f5d327")[kind]
    pen.solid(rings, colour, gloss=0.55, grain=0.035 * noise(rng, 4, 14 if kind < 2 else 4, 2))


def cup(pen: Pen, rng: np.random.Generator) -> None:
    glaze, trim = GLAZES[rng.integers(len(GLAZES))]
    pen.solid([oval((0, -0.07), (0.85, 0.16))], trim, gloss=0.6, depth=0.5)
    pen.solid([tube([(0.45, -0.68), (0.72, -0.7), (0.72, -0.42), (0.35, -0.26)], [0.05, 0.045])], glaze, gloss=1)
    bowl = turned([(0.55, -0.8), (0.52, -0.5), (0.38, -0.2), (0.22, -0.08), (0, -0.06)])
    pen.solid([bowl], glaze, gloss=1, shadow=3)
    pen.flat([oval((0, -0.8), (0.555, 0.12))], "#f1ece0")
    pen.flat([oval((0, -0.775), (0.47, 0.075))], "#6e3413")


def bottle(pen: Pen, rng: np.random.Generator) -> None:
    glass = str(rng.choice(["#1e5230", "#5c2f14", "#254d78"]))
    profile = [(0.13, -3), (0.13, -2.4), (0.2, -2.1), (0.41, -1.8), (0.42, -1), (0.42, -0.12), (0.34, 0), (0, 0.02)]
    marks = [
        ([rectangle(-1, -1.4, 1, -0.55)], "#eee3c6"),
        ([rectangle(-1, -4, 1, -2.6), oval((0, -1), 0.2)], "#8f2730"),
    ]
    pen.solid([turned(profile)], glass, gloss=1, marks=marks)


def vase(pen: Pen, rng: np.random.Generator) -> None:
    """With daisies in it."""
    petal = str(rng.choice(["#fffaf0", "#f7c531", "#ee8fb0", "#b9a0ea"]))
    for degrees in np.linspace(-122, -58, 5) + rng.normal(0, 4, 5):
        bloom = heading(degrees) * rng.uniform(1.0, 1.6) + (0, -1.3)
        middle = (0.35 * bloom[0], (bloom[1] - 1.3) / 2)
        pen.flat([tube(np.array([(0, -1.2), middle, bloom]), [0.016, 0.012])], "#47702f")
        pen.solid([blade(middle, degrees + rng.choice([-45, 45]), 0.5, 0.07, 0.2)], "#54893a")
        pen.solid([blade(bloom, turn, 0.32, 0.05) for turn in range(0, 360, 30)], petal, depth=0.6, shadow=1.5)
        pen.solid([oval(bloom, 0.08)], "#d9901a")
    profile = [(0.26, -1.4), (0.18, -1.18), (0.36, -0.8), (0.42, -0.45), (0.27, -0.03), (0, 0.02)]
    pen.solid([turned(profile)], GLAZES[rng.integers(len(GLAZES))][0], gloss=0.9)


def stone(pen: Pen, rng: np.random.Generator) -> None:
    ring = spline(heading(np.arange(0, 360, 45)) * rng.uniform(0.82, 1.1, (8, 1)) * (0.5, 0.33), closed=True)
    colour = mix("#77787c", "#c4b39a", rng.random())
    pen.solid([ring - (0, 0.25)], colour, gloss=0.15, grain=0.05 * noise(rng, 14, 12))


def leaf(pen: Pen, base: tuple[float, float], degrees: float, length: float, colour: Array) -> None:
    ribs = [[(0, 0), (0.95, 0)]] + [[(x, 0), (x + 0.2, 0.22 * side)] for x in (0.12, 0.3, 0.48) for side in (-1, 1)]
    veins = [place(tube(rib, [0.006, 0.001]), base, degrees, length) for rib in ribs]
    marks = [(veins, mix(colour, "#f0f0b0", 0.3))]
    pen.solid([blade(base, degrees, length, 0.26 * length)], colour, gloss=0.3, marks=marks, shadow=5, depth=0.6)


def vine(pen: Pen, rng: np.random.Generator) -> None:
    """A leafy shoot from the origin to (1, 0)."""
    knots = np.c_[np.linspace(0, 1, 5), rng.normal(0, 0.035, 5)]
    pen.solid([tube(knots, [0.007, 0.003])], "#5b4a2a", shadow=3)
    light = str(rng.choice(["#7fb23c", "#6aa84a", "#c9772b"], p=[0.45, 0.4, 0.15]))
    for index, (x, y) in enumerate(spline(knots, count=12)):
        degrees = (-1) ** index * rng.uniform(35, 75)
        leaf(pen, (x, y), degrees, rng.uniform(0.14, 0.2) * (1 - 0.3 * x), mix("#285c2a", light, rng.random()))


def reeds(pen: Pen, rng: np.random.Generator) -> None:
    for _ in range(22):
        degrees, colour = rng.normal(-90, 11), mix("#2c4f22", "#a3b04c", rng.random())
        ring = blade((rng.normal(0, 0.06), 0), degrees, rng.uniform(0.45, 1), 0.011, (-90 - degrees) / -70)
        pen.flat([ring], colour)
    for _ in range(3):
        base, lean = np.array([rng.normal(0, 0.05), 0]), rng.normal(-90, 5)
        top = base + heading(lean) * rng.uniform(0.8, 1.05)
        pen.flat([tube([base, top + heading(lean) * 0.13], [0.005, 0.002])], "#6d7836")
        pen.solid([oval(top, (0.075, 0.016), lean, squareness=3)], "#6a4022")


def lily(pen: Pen, rng: np.random.Generator) -> None:
    """A few floating pads, perhaps in flower."""
    for centre in rng.normal(0, (0.55, 0.13), (4, 2)):
        pad = np.concatenate([[(0, 0)], heading(np.linspace(12, 348, 40) + rng.uniform(0, 360))])
        colour = mix("#35702f", "#8ab548", rng.random())
        pen.solid([centre + pad * (0.42, 0.13) * rng.uniform(0.7, 1.1)], colour, shadow=2, depth=0.35)
    if rng.random() < 0.7:
        for degrees in (-170, -10, -145, -35, -118, -62, -90):
            pen.solid([blade((0, 0), degrees, 0.3, 0.06)], mix("#f08bb4", "#ffffff", rng.uniform(0, 0.6)), depth=0.7)
