"""The three classes. Each faces right, is about one unit wide, and has a `pose` from -1 to 1."""

import numpy as np

from core.base.arrays import Array

from .curves import blade, heading, normals, oval, place, spline, tube, turned
from .paint import Marks, Pen, mix, noise

NECK_TUCKED = np.array([(24, -9), (27, -21), (22, -35), (14, -49), (14, -62), (22.5, -68), (30, -63.5)]) / 100
NECK_RAISED = np.array([(24, -9), (29, -23), (30, -39), (28, -56), (29, -71), (35, -79), (43, -78)]) / 100
PLUMAGE = ("#ffffff", "#fffaf0", "#f7f9ff", "#ffffff", "#fff6e8", "#fffdf8", "#ffffff", "#4b4850")
GLAZES = (
    ("#1f5fae", "#f4f1e8"),
    ("#c8372d", "#fbeedd"),
    ("#f6f2e8", "#2455a4"),
    ("#1b8c86", "#f3dc9a"),
    ("#eeb02a", "#fff8e6"),
    ("#6b3a78", "#f0d9a8"),
    ("#2f6b3c", "#f1ecd6"),
    ("#e2703a", "#fff3df"),
)
SKINS = (
    ("#58b530", "#e0452a"),
    ("#f0a821", "#4a2c17"),
    ("#3f8fc4", "#f58a2e"),
    ("#1fa37a", "#f4e04d"),
    ("#e2622b", "#fff0c9"),
    ("#8cc220", "#20603a"),
)


def swan(pen: Pen, rng: np.random.Generator, pose: float) -> None:
    """Afloat at the origin. The pose lifts the neck from a tucked S to nearly upright."""
    white = PLUMAGE[rng.integers(len(PLUMAGE))]
    neck = NECK_TUCKED + (NECK_RAISED - NECK_TUCKED) * (0.5 + 0.62 * pose)
    nod = 38 - 16 * pose + rng.normal(0, 3)

    def on_head(ring: Array) -> Array:
        return place(ring, neck[-1], nod)

    belly = [(-58, -29), (-52, -17), (-43, -5), (-28, 1), (0, 2.5), (22, 1.5), (34, -4), (36, -13), (28, -21)]
    back = [(28, -21), (10, -23), (-10, -28), (-32, -24), (-46, -24), (-58, -29)]
    body = np.concatenate([spline(belly), spline(back)]) / 100
    throat = tube(neck, [0.11, 0.074, 0.053, 0.043, 0.039, 0.042, 0.043])
    head = on_head(oval((0.005, 0), (0.066, 0.045)))
    pen.solid([body, throat, head], white, grain=0.008 * noise(rng, 9, 4, 2))
    _wing(pen, rng, white)
    beak = on_head(tube([(0.05, 0.006), (0.105, 0.014), (0.16, 0.027)], [0.028, 0.019, 0.013, 0.008]))
    pen.solid([beak, on_head(oval((0.158, 0.026), 0.009))], "#f2691d", gloss=0.4)
    face = on_head(np.array([(0.018, -0.012), (0.062, -0.026), (0.074, -0.005), (0.06, 0.033), (0.045, 0.008)]))
    pen.flat([face, on_head(oval((0.068, -0.019), (0.017, 0.013))), on_head(oval((0.018, -0.012), 0.007))], "#17151a")


def _wing(pen: Pen, rng: np.random.Generator, white: str) -> None:
    """Rows of feathers that sweep back and up from the shoulder, the longest beneath."""
    lift = rng.uniform(-2, 4)
    for length, width, count, shift in ((0.5, 0.056, 6, 0.0), (0.36, 0.052, 5, 0.06), (0.23, 0.048, 4, 0.13)):
        for share in np.linspace(1, 0, count):
            base = (0.045 + shift + 0.02 * np.sin(3 * share), -0.08 - (0.14 - 0.35 * shift) * share)
            degrees = 192 + (6 + lift + 70 * shift) * share + rng.normal(0, 0.8)
            feather = blade(base, degrees, length * (1 - 0.2 * share**2), width, 0.1 - 0.36 * share)
            pen.solid([feather], white, shadow=3, depth=0.3, shade=0.16)


def teapot(pen: Pen, rng: np.random.Generator, pose: float) -> None:
    """Standing on the origin. The pose runs from squat to tall."""
    glaze, trim = GLAZES[rng.integers(len(GLAZES))]
    tall, wide = 0.45 + 0.06 * pose, 0.285 - 0.02 * pose
    top, reach = -tall - 0.005, rng.uniform(-0.02, 0.02)
    grip = [(-0.2, -0.76), (-0.32, -0.87), (-0.43, -0.8), (-0.455, -0.58), (-0.37, -0.35), (-0.2, -0.23)]
    pen.solid([tube(np.array(grip) * (1 + reach, tall), [0.03, 0.025, 0.024, 0.023, 0.028])], glaze, gloss=1)
    lip = (0.52 + reach, -0.9 * tall)
    spout = [(0.18, -0.3 * tall), (0.32, -0.37 * tall), (0.39, -0.58 * tall), (0.44, -0.79 * tall), lip]
    pen.solid([tube(spout, [0.085, 0.062, 0.042, 0.03, 0.022])], glaze, gloss=1)
    pen.flat([oval(lip, (0.008, 0.021), 40)], mix(glaze, "#000000", 0.65))
    pen.solid([oval((0, -0.02), (0.17, 0.03), squareness=3)], glaze, gloss=0.6)
    body = oval((0, -tall / 2 - 0.018), (wide, tall / 2), squareness=rng.uniform(2.05, 2.4))
    pen.solid([body], glaze, gloss=1, marks=_pattern(rng, tall, wide, trim), shadow=2.5)
    lid = turned([(0.01, top - 0.078), (0.07, top - 0.066), (0.125, top - 0.035), (0.145, top)])
    pen.solid([lid], glaze, gloss=1)
    pen.solid([tube([(-0.15, top), (0, top + 0.012), (0.15, top)], [0.01, 0.013, 0.01])], trim, gloss=0.8, shadow=2)
    pen.solid([oval((0, top - 0.105), (0.036, 0.032)), oval((0, top - 0.08), 0.018)], trim, gloss=1, shadow=1.5)


def _pattern(rng: np.random.Generator, tall: float, wide: float, trim: str) -> Marks:
    def band(level: float, radius: float) -> Array:
        y = -tall * level
        return tube([(-0.32, y - 0.03), (0, y + 0.012), (0.32, y - 0.03)], [radius, radius])

    kind = rng.integers(3)
    if kind == 0:
        return [([band(0.52, 0.03), band(0.66, 0.005), band(0.38, 0.005)], trim)]
    if kind == 1:  # dots, foreshortened as they go round the pot
        spots = [(lon + 0.25 * (row % 2), 0.42 * row) for row in range(-2, 3) for lon in np.arange(-1.5, 1.5, 0.5)]
        dots = [
            oval((wide * np.sin(lon) * np.cos(lat), tall / 2 * (np.sin(lat) - 1)), (0.021 * np.cos(lon), 0.02))
            for lon, lat in spots
        ]
        return [(dots, trim)]
    centre = np.array([0, -tall / 2])
    petals = [blade(centre + 0.022 * heading(turn), turn, 0.075, 0.019) for turn in range(0, 360, 45)]
    sprigs = [blade(centre + (0.11 * side, 0), 90 - side * turn, 0.09, 0.014) for side in (-1, 1) for turn in (65, 115)]
    return [([*petals, *sprigs, oval(centre, 0.014), band(0.84, 0.005), band(0.17, 0.005)], trim)]


def gecko(pen: Pen, rng: np.random.Generator, pose: float) -> None:
    """From above. The pose bends the back and swings the tail through an arc, which no straight mode can follow."""
    skin, spots = SKINS[rng.integers(len(SKINS))]
    along = np.linspace(0, 1, 101)  # snout to the tip of the tail
    turns = 180 + pose * (75 * (along - 0.33) + 165 * np.clip((along - 0.5) / 0.5, 0, 1) ** 1.35)
    spine = np.cumsum(heading(turns), axis=0) * 0.0112
    spine -= spine[47]
    sideways = normals(spine)

    def at(index: int, ring: Array, side: int = 1) -> Array:
        """A ring given with x towards the snout and y away from the spine."""
        return place(ring, spine[index], turns[index] - 180, (1, side))

    girth = np.interp(
        along,
        [0, 0.012, 0.04, 0.085, 0.115, 0.16, 0.22, 0.33, 0.44, 0.52, 0.6, 0.8, 1],
        [0.006, 0.024, 0.041, 0.062, 0.062, 0.044, 0.06, 0.077, 0.062, 0.041, 0.036, 0.024, 0.007],
    )
    girth[2:-2] = np.convolve(girth, np.ones(5) / 5, "valid")
    rings = [np.concatenate([spine + sideways * girth[:, None], (spine - sideways * girth[:, None])[::-1]])]
    for side in (-1, 1):
        rings += [at(22, ring, side) for ring in _leg([(0, 0.02), (-0.03, 0.115), (0.035, 0.165)], 42, rng)]
        rings += [at(46, ring, side) for ring in _leg([(0, 0.02), (0.025, 0.125), (-0.05, 0.175)], 128, rng)]
    if rng.random() < 0.5:
        marks = [at(index, oval((0, 0), (0.011, 0.72 * girth[index]))) for index in range(17, 96, 6)]
    else:
        places = [(index, rng.uniform(-0.7, 0.7)) for index in range(12, 92, 2)]
        marks = [at(index, oval((0, off * girth[index]), 0.004 + 0.12 * girth[index])) for index, off in places]
    pen.solid(rings, skin, gloss=0.45, marks=[(marks, spots)], grain=0.05 * noise(rng, 3, 3, 1))
    for side in (-1, 1):
        pupil = at(7, oval((0, 0.044), (0.013, 0.007), -15), side)
        pen.solid([at(7, oval((0, 0.042), (0.021, 0.016), -15), side)], "#f3d57a", gloss=1, marks=[([pupil], "#111")])


def _leg(joints: list[tuple[float, float]], degrees: float, rng: np.random.Generator) -> list[Array]:
    hip, knee, foot = np.array(joints) + rng.normal(0, 0.004, (3, 2))
    rings = [tube([hip, knee], [0.033, 0.021]), oval(knee, 0.021), tube([knee, foot], [0.021, 0.015]), oval(foot, 0.02)]
    for spread in (-84, -42, 0, 42, 84):
        tip = foot + heading(degrees + spread) * (0.052 - abs(spread) / 9000)
        rings += [tube([foot, tip], [0.008, 0.006]), oval(tip, 0.0098)]
    return rings
