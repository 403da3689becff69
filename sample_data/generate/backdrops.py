"""Lakes, walls, table tops and ground. The brick, gravel and grass textures are scikit-image's (CC0)."""

import cv2
import numpy as np
from skimage import data

from core.base.arrays import Array

from .curves import oval, rectangle
from .paint import HEIGHT, WIDTH, Layer, Pen, blur, mix, noise, rgb

Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
# Zenith, horizon, trees in shade, trees in sun, deep water.
DAYLIGHT = (
    ("#4f93d6", "#d5e8f2", "#1f4526", "#7fa844", "#12486b"),
    ("#6f86c2", "#ffd3a1", "#2b3626", "#a8923c", "#27406a"),
    ("#6fa9cf", "#eef0dc", "#21482f", "#94b84f", "#14504f"),
    ("#5d94c9", "#f3e6cf", "#5a3a1c", "#e09a35", "#1c4560"),
)
PAINTS = ("#f0d9a4", "#aed6cd", "#f0bfa0", "#b5cdea", "#f2e2c8", "#cfdba8")
WOODS = (("#8a5a32", "#c89458"), ("#5d3b24", "#97673d"), ("#a98557", "#dcbf8e"))


def texture(photo: Array, rng: np.random.Generator, zoom: float) -> Array:
    """A grey photo spread over the picture, with zero mean and unit deviation."""
    x, y = rng.uniform(0, 200, 2).astype(np.float32)
    tiled = np.pad(photo.astype(np.float32), (0, 1400), "symmetric")
    grey = cv2.remap(tiled, X / zoom + x, Y / zoom + y, cv2.INTER_CUBIC)
    return (grey - grey.mean()) / grey.std()


def below(line: float | Array) -> Array:
    return np.clip(Y - line, 0, 1).astype(np.float32)


def lake(layer: Layer, rng: np.random.Generator, shore: int) -> None:
    """Sky, hills and trees down to `shore`, and water that mirrors them."""
    zenith, horizon, shade, sun, deep = DAYLIGHT[rng.integers(len(DAYLIGHT))]
    sky = mix(zenith, horizon, Y / shore * 1.25)
    layer.cover(mix(sky, "#ffffff", 0.42 * noise(rng, 300, 60, 5) - 0.05), below(-1))
    for height, haze in ((0.56, 0.62), (0.4, 0.38)):
        ridge = shore * (1 - height + 0.1 * noise(rng, 330, 330, 5)[0])
        layer.cover(mix(mix(shade, zenith, 0.5), horizon, haze + 0.025 * noise(rng, 60, 30, 4)), below(ridge))
    leaves, crowns = noise(rng, 13, 10), noise(rng, 260, 260, 1)[0]
    for x in rng.integers(0, WIDTH, 70):
        radius = shore * rng.uniform(0.07, 0.14)
        y = shore - radius * rng.uniform(0.3, 1.5 + 0.7 * np.tanh(crowns[x]))
        window = np.s_[:shore, max(int(x - 2 * radius), 0) : int(x + 2 * radius)]
        across, down = (X[window] - x) / radius, (Y[window] - y) / radius
        inside = 1 - np.hypot(across, np.minimum(down, 0.3 * down) / 1.15) + 0.11 * leaves[window]
        colour = mix(shade, sun, rng.uniform(0.1, 0.55) - 0.2 * across - 0.3 * down + 0.13 * leaves[window])
        layer.cover(mix(colour, horizon, 0.1), np.clip(inside * 12, 0, 1), window)
    layer.cover(mix(shade, sun, 0.55 + 0.12 * texture(data.grass(), rng, 0.6)), below(shore - 9 + 1.5 * leaves[0]))
    near = np.clip((Y - shore) / (HEIGHT - shore), 0, 1)
    waves = ripples(rng, shore)
    across, down = np.clip(X + 5 * waves, 0, WIDTH - 1), np.abs(2 * shore - Y + waves * (4 + 22 * near))
    mirrored = cv2.remap(layer.colour, across, down, cv2.INTER_LINEAR)
    water = mix(blur(mirrored, 2), deep, 0.22 + 0.95 * near**0.8)
    layer.cover(mix(water, mix(zenith, horizon, 0.45), 0.14 + 0.085 * waves), below(shore))
    layer.colour = blur(layer.colour, 1.1)


def ripples(rng: np.random.Generator, shore: float) -> Array:
    """Waves that grow as they come nearer."""
    rows = HEIGHT * np.clip((Y - shore) / (HEIGHT - shore), 0, 1) ** 0.62
    return cv2.remap(noise(rng, 85, 9, 2), X, rows.astype(np.float32), cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)


def wall(layer: Layer, rng: np.random.Generator, kind: str) -> None:
    """Of brick, tiles, stripes or plaster."""
    paint = rgb(PAINTS[rng.integers(len(PAINTS))])
    colour = paint * (1 + 0.022 * noise(rng, 200, 200, 6) + 0.012 * texture(data.gravel(), rng, 0.7))[..., None]
    if kind == "brick":
        colour = colour * (1 - 0.075 * blur(texture(data.brick().T, rng, 2.0), 0.7))[..., None]
    elif kind == "tiles":
        side = int(rng.integers(90, 130))
        tones = rng.normal(1, 0.035, (12, 12))[(Y // side).astype(int), (X // side).astype(int)]
        colour = mix(colour * tones[..., None], "#f6f3ea", 0.8 * blur(1.0 * (np.minimum(X % side, Y % side) < 4), 1.2))
    elif kind == "stripes":
        colour = mix(colour, "#fbf6ea", 0.45 * blur(1.0 * (X % 96 < 40), 1.5))
    layer.cover(colour, below(-1))
    _window_light(layer, rng)


def _window_light(layer: Layer, rng: np.random.Generator) -> None:
    """Low sun through the panes of a window, slanting across the wall."""
    across = (X - 0.25 * Y - rng.uniform(-100, 350)) / rng.uniform(170, 230)
    down = (Y - 0.3 * X + rng.uniform(60, 220)) / rng.uniform(200, 250)
    panes = (np.abs(across - 1.5) < 1.5) & (np.abs(down - 1.5) < 1.5) & (across % 1 > 0.12) & (down % 1 > 0.1)
    layer.colour *= mix(
        np.array([0.87, 0.87, 0.9], np.float32), np.array([1.04, 1.01, 0.95], np.float32), blur(1.0 * panes, 9)
    )


def plate(layer: Layer, rng: np.random.Generator, centre: tuple[float, float]) -> None:
    """Hung on the wall: a plate or a framed photograph."""
    pen, radius = Pen(layer, centre), rng.uniform(62, 85)
    if rng.random() < 0.5:
        rims = [([oval((0, 0), radius * size)], paint) for size, paint in ((0.9, "#35619f"), (0.68, "#f4f0e6"))]
        pen.solid([oval((0, 0), radius)], "#f4f0e6", gloss=0.3, marks=rims, shadow=6, depth=0.3)
        return
    across, down = int(1.3 * radius), int(0.87 * radius)
    pen.solid([rectangle(-across - 18, -down - 18, across + 18, down + 18)], "#4a3322", shadow=6, depth=0.3)
    pen.flat([rectangle(-across - 9, -down - 9, across + 9, down + 9)], "#f3eee2")
    photo = data.chelsea() if rng.random() < 0.5 else data.rocket()
    x, y = map(int, centre)
    small = cv2.resize(photo, (2 * across, 2 * down), interpolation=cv2.INTER_AREA)
    layer.colour[y - down : y + down, x - across : x + across] = small / 255


def planks(layer: Layer, rng: np.random.Generator, top: float) -> None:
    """A table or jetty from `top` to the foot of the picture."""
    dark, light = WOODS[rng.integers(len(WOODS))]
    rows = np.clip(Y - top, 0, None) ** 0.85 / 42
    rings = np.sin(7 * noise(rng, 700, 60, 2) + 9 * np.floor(rows))
    tones = rng.normal(0.55, 0.12, 12)[rows.astype(int)]
    wood = mix(dark, light, tones + 0.09 * rings + 0.12 * noise(rng, 160, 4, 2))
    layer.darken(0.25 * blur(below(top), 12))
    layer.cover(wood, below(top))
    layer.darken(0.45 * blur((rows % 1 > 0.96).astype(np.float32), 1))


def ground(layer: Layer, rng: np.random.Generator) -> None:
    """From above: sand, with gravel and grass creeping in."""
    sand = mix("#c9b088", "#eadbbb", 0.55 + 0.13 * noise(rng, 160, 160, 6) + 0.1 * noise(rng, 2.5, 2.5, 1))
    layer.cover(sand, below(-1))
    gravel, grass = texture(data.gravel(), rng, 1.3), texture(data.grass(), rng, 1.5)
    rim = np.hypot(X / WIDTH - 0.5, Y / HEIGHT - 0.5)
    patch = 7 * (rim - 0.42) + 0.8 * noise(rng, 300, 300) + 0.3 * gravel
    layer.cover(mix("#75674f", "#e6dac2", 0.58 + 0.2 * gravel), np.clip(patch, 0.16, 1))
    patch = 12 * (rim - 0.56) + 1.3 * noise(rng, 350, 350) + 0.5 * grass
    layer.cover(mix("#24451c", "#9cbb54", 0.5 + 0.22 * grass), np.clip(patch, 0, 1))
