"""Draws the synthetic sample `scenes`. Run `python -m sample_data.generate.scenes` from the top of the checkout."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from core.data.dataset import Photo

from . import backdrops, props
from .coco import SAMPLE_DATA, write_coco
from .curves import heading
from .paint import HEIGHT, WIDTH, Pen, mix
from .stage import SUBJECTS, Stage, afloat, clinging, standing

SEED = 7
# A photo a phrase: its setting, then what is in it.
TRAIN = (
    "lake swan, table teapot, garden gecko, jetty swan teapot, table teapot gecko, lake swan swan, wall gecko, "
    "table teapot teapot, wall gecko gecko, lake swan, table teapot, garden gecko, lake swan swan, table teapot gecko, "
    "jetty swan teapot, garden gecko gecko, table teapot teapot, lake swan, wall gecko, table teapot gecko, "
    "lake swan swan, garden gecko gecko, jetty swan teapot, table teapot teapot, wall gecko gecko, lake swan swan, "
    "table teapot gecko, jetty swan, lake, table, garden, wall"
)
TEST = (
    "jetty swan teapot, table teapot gecko, lake swan swan, garden gecko, table teapot teapot, lake swan, "
    "wall gecko gecko, jetty swan swan teapot, table teapot, garden gecko gecko, lake swan, table teapot gecko, "
    "wall gecko, jetty swan teapot, table, lake"
)
PLANS = {"train": TRAIN, "test": TEST}


def spots(rng: np.random.Generator, count: int, sizes: tuple[float, float]) -> list[tuple[float, float]]:
    """The x and size of `count` subjects that stand side by side without touching."""
    room = (WIDTH - 60) / max(count, 1)
    chosen = np.minimum(rng.uniform(*sizes, count), room / 1.25 * rng.uniform(0.78, 1, count))
    slack = (room - 1.25 * chosen) / 2
    return list(zip(30 + room * (np.arange(count) + 0.5) + 0.8 * rng.uniform(-slack, slack), chosen, strict=True))


def lake(stage: Stage, cast: Counter[str]) -> None:
    rng = stage.rng
    shore = int(rng.integers(170, 240))
    backdrops.lake(stage.layer, rng, shore)
    for x in rng.uniform(0, WIDTH, 3):
        stage.prop(props.stone, (x, shore + rng.uniform(14, 40)), rng.uniform(40, 85), afloat, 1)
    for x in (rng.uniform(-10, 50), WIDTH - rng.uniform(-10, 50)):
        stage.prop(props.reeds, (x, rng.uniform(380, 720)), rng.uniform(260, 380), afloat, 0.7)
    for x, size in spots(rng, cast["swan"], (300, 450)):
        stage.subject("swan", (x, rng.uniform(shore + 0.8 * size, 620)), size, afloat)
    for at in rng.uniform((0, 420), (WIDTH, HEIGHT), (7, 2)):
        if stage.is_clear(at, 105):
            stage.prop(props.lily, at, at[1] / 6.5)


def jetty(stage: Stage, cast: Counter[str]) -> None:
    """Tea by the lake."""
    rng = stage.rng
    backdrops.lake(stage.layer, rng, int(rng.integers(130, 170)))
    stage.prop(props.reeds, (int(rng.choice([15, WIDTH - 15])), 600), 380, afloat, 0.7)
    labels = rng.permutation(list(cast.elements())).tolist()
    places = list(zip(labels, spots(rng, len(labels), (290, 380)), strict=True))
    for x, size in (spot for label, spot in places if label == "swan"):
        stage.subject("swan", (x, rng.uniform(400, 460)), size, afloat)
    backdrops.planks(stage.layer, rng, rng.uniform(530, 560))
    for x, size in (spot for label, spot in places if label == "teapot"):
        stage.subject("teapot", (x, rng.uniform(640, 675)), 1.1 * size, standing)
    _tea_things(stage, 650, 700)


def table(stage: Stage, cast: Counter[str]) -> None:
    rng = stage.rng
    edge = rng.uniform(490, 520) if cast["gecko"] else rng.uniform(400, 470)
    backdrops.wall(stage.layer, rng, str(rng.choice(["brick", "tiles", "stripes", "plaster"])))
    for x, size in spots(rng, cast["gecko"], (320, 380)):
        stage.subject("gecko", (x, rng.uniform(180, 195)), size, clinging)
    for x in rng.permutation([170, 480, 790])[:2]:
        if stage.is_clear((x, 140), 145):
            backdrops.plate(stage.layer, rng, (x, rng.uniform(110, 150)))
    backdrops.planks(stage.layer, rng, edge)
    for x, draw in zip(rng.permutation([75, WIDTH - 75]), (props.vase, props.bottle), strict=True):
        if stage.is_clear((x, edge - 220), 90):
            stage.prop(draw, (x + rng.normal(0, 15), edge + 40), rng.uniform(90, 112), standing, 1.2)
    for x, size in spots(rng, cast["teapot"], (330, 410) if cast["gecko"] else (380, 560)):
        stage.subject("teapot", (x, rng.uniform(edge + 125, 665)), size, standing)
    _tea_things(stage, edge + 110, 705)


def _tea_things(stage: Stage, top: float, bottom: float) -> None:
    rng = stage.rng
    for y, x in zip(np.linspace(top, bottom, 6), rng.permutation(np.linspace(70, WIDTH - 70, 6)), strict=True):
        if rng.random() < 0.8 and stage.is_clear((x, y - 40), 60):
            stage.prop(props.cup if rng.random() < 0.35 else props.fruit, (x, y), rng.uniform(80, 100), standing)


def wall(stage: Stage, cast: Counter[str]) -> None:
    rng = stage.rng
    backdrops.wall(stage.layer, rng, str(rng.choice(["brick", "plaster", "brick", "tiles"])))
    for corner, degrees in (((0, -10), 8), ((WIDTH + 10, 0), 100), ((-10, HEIGHT), -82), ((WIDTH, HEIGHT + 10), 186)):
        length = rng.uniform(380, 620)
        props.vine(Pen(stage.layer, corner, (length, length), degrees + rng.normal(0, 5)), rng)
    _geckos(stage, cast["gecko"])


def garden(stage: Stage, cast: Counter[str]) -> None:
    rng = stage.rng
    backdrops.ground(stage.layer, rng)
    _geckos(stage, cast["gecko"])
    for x, y in rng.uniform((0, 0), (WIDTH, HEIGHT), (26, 2)):
        size, degrees = rng.uniform(60, 125), rng.uniform(0, 360)
        if not stage.is_clear((x, y), 0.5 * size):
            continue
        if rng.random() < 0.45:
            stage.prop(props.stone, (x, y + size / 4), size, clinging)
        else:
            colour = mix(str(rng.choice(["#b5451f", "#4c8030"])), "#e0b030", rng.uniform(0, 0.8))
            props.leaf(Pen(stage.layer), (x, y) - heading(degrees) * size / 2, degrees, size, colour)


def _geckos(stage: Stage, count: int) -> None:
    rng = stage.rng
    levels = rng.permutation([250, 470]) if count > 1 else [rng.uniform(320, 400)] * count
    for (x, size), y in zip(spots(rng, count, (420, 560)), levels, strict=True):
        stage.subject("gecko", (x, y), size * (1.1 if count > 1 else 1), clinging)


SETTINGS = {draw.__name__: draw for draw in (lake, jetty, table, wall, garden)}


def draw_split(folder: Path, split: str) -> Iterator[Photo]:
    plan, seed = PLANS[split].split(", "), (SEED, list(PLANS).index(split))
    rng = np.random.default_rng(seed)
    words = Counter(" ".join(plan).split())
    poses = {label: iter(rng.permutation(np.linspace(-1, 1, words[label]))) for label in SUBJECTS}
    for number, phrase in enumerate(plan, 1):
        setting, *cast = phrase.split()
        stage = Stage(np.random.default_rng([*seed, number]), poses)
        SETTINGS[setting](stage, Counter(cast))
        name = f"{split}/{number:02}-{setting}.jpg"
        (folder / split).mkdir(parents=True, exist_ok=True)
        Image.fromarray(stage.photograph()).save(folder / name, quality=90, subsampling=0, optimize=True)
        yield Photo(name, folder / name, WIDTH // 2, HEIGHT // 2, tuple(stage.objects))


def main() -> None:
    folder = SAMPLE_DATA / "scenes"
    for split in PLANS:
        photos = list(draw_split(folder, split))
        write_coco(folder / f"{split}.json", photos, "Synthetic scenes with exact outlines")


if __name__ == "__main__":
    main()
