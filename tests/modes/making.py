"""Small sets of specimens, and the files that people keep them in."""

import json

import numpy as np
from click.testing import CliRunner

from core.cli.modes import command
from core.geometry.procrustes import as_complex, as_points

WING = np.array(
    [[230, 30], [190, 78], [80, 84], [-25, 66], [-120, 40], [-160, 45], [-185, 27], [-165, -15], [-120, -75],
     [-25, -115], [85, -105], [190, -42]], float,
)  # fmt: skip


def wings(count=20, seed=0):
    """Twelve landmarks that vary mostly in breadth, anywhere on a photo, rounded as a digitiser writes them."""
    rng = np.random.default_rng(seed)
    shapes = WING * (1 + rng.normal(0, 0.1, (count, 1, 1)) * (0, 1)) + rng.normal(0, 1.5, (count, 12, 2))
    turned = as_complex(shapes) * np.exp(1j * rng.normal(0, 0.1, (count, 1)))
    return (as_points(turned) + rng.uniform(400, 600, (count, 1, 2))).round(2)


def blob(rng, count=120, breadth=None):
    """A lopsided closed outline about the origin, with a radius near 1."""
    t = np.linspace(0, 2 * np.pi, count, endpoint=False)
    radius = 1 + 0.15 * np.cos(2 * t) + 0.15 * np.sin(3 * t) + 0.12 * np.cos(4 * t + 1) + 0.1 * np.sin(5 * t + 2)
    return as_points(radius * np.exp(1j * t)) * (1, breadth or rng.normal(0.7, 0.04))


def lines(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def tps(shapes, names=None):
    names = names or [f"s{number}" for number in range(len(shapes))]
    return "".join(f"LM={len(s)}\n{lines(s, ' ')}ID={name}\n" for s, name in zip(shapes, names, strict=True))


def long_csv(shapes):
    rows = [(f"s{number}", at, *point) for number, shape in enumerate(shapes) for at, point in enumerate(shape)]
    return lines([("specimen", "point", "x", "y"), *rows])


def modes(*args):
    """The report of `shapewright modes --json`, run in this process with no tuning."""
    quick = ["--json", "--set", "kernel=linear", "--set", "count=3"]
    return json.loads(CliRunner().invoke(command, [*map(str, args), *quick], catch_exceptions=False).stdout)
