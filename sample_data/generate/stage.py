"""One scene in the making: things are set on it back to front, and it keeps the true outline of each subject."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from core.base.arrays import Array
from core.data.dataset import Annotation

from . import subjects
from .backdrops import X, Y, ripples
from .coco import trace
from .paint import HEIGHT, WIDTH, Layer, Pen, blur, noise, shifted

SUBJECTS = {"gecko": subjects.gecko, "swan": subjects.swan, "teapot": subjects.teapot}
TILT = {"gecko": 9, "swan": 3, "teapot": 2.5}  # the most, in degrees

Point = tuple[float, float]
# Paints what a thing does to the scene under it (a shadow or a reflection), given the level of its foot.
Footing = Callable[["Stage", Layer, float], None]


@dataclass
class Stage:
    rng: np.random.Generator
    poses: dict[str, Iterator[float]]
    layer: Layer = field(default_factory=Layer)
    objects: list[Annotation] = field(default_factory=list)

    def subject(self, label: str, at: Point, size: float, footing: Footing) -> None:
        rng, own = self.rng, Layer()
        stretch = rng.uniform(0.95, 1.05)
        scale = rng.choice([-1, 1]) * size * stretch, size / stretch
        SUBJECTS[label](Pen(own, at, scale, rng.uniform(-1, 1) * TILT[label]), rng, next(self.poses[label]))
        self.objects.append(trace(label, own.alpha, 0.5))
        footing(self, own, at[1])
        self.layer.add(own)

    def prop(
        self,
        draw: Callable[[Pen, np.random.Generator], None],
        at: Point,
        size: float,
        footing: Footing | None = None,
        softness: float = 0,
    ) -> None:
        own = Layer()
        draw(Pen(own, at, (size * self.rng.choice([-1, 1]), size)), self.rng)
        if footing:
            footing(self, own, at[1])
        self.layer.add(own, softness)

    def is_clear(self, at: Point, radius: float) -> bool:
        """Whether a prop there would stay out of every subject's box."""
        boxes = 2 * np.array([item.box for item in self.objects]).reshape(-1, 4)
        return bool(np.all(np.linalg.norm(np.clip(at, boxes[:, :2], boxes[:, 2:]) - at, axis=1) > radius))

    def photograph(self) -> Array:
        """8-bit pixels at half size, with a lens's vignette and a sensor's tint and grain."""
        vignette = 1.04 - 0.42 * ((X / WIDTH - 0.46) ** 2 + (Y / HEIGHT - 0.46) ** 2)
        light = (vignette + 0.012 * noise(self.rng, 2, 2, 1))[..., None] * self.rng.normal(1, 0.012, 3)
        pixels = cv2.resize(self.layer.colour * light, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return (255 * pixels.clip(0, 1)).round().astype(np.uint8)


def afloat(stage: Stage, own: Layer, level: float) -> None:
    waves = ripples(stage.rng, 100)
    across, down = X + 6 * waves, (level - 1.25 * (Y - level - 10) + 5 * waves).astype(np.float32)
    colour, alpha = (blur(cv2.remap(plane, across, down, cv2.INTER_LINEAR), 2) for plane in (own.colour, own.alpha))
    fade = (0.55 * np.exp(-np.abs(Y - level) / 130) * (level - 20 < Y) * (1 + 0.25 * waves)).astype(np.float32)
    stage.layer.colour += (0.85 * colour - stage.layer.colour * alpha[..., None]) * fade[..., None]
    stage.layer.darken(0.5 * blur(shifted(own.alpha * (level - 14 < Y), (0, 6)), 4))


def standing(stage: Stage, own: Layer, level: float) -> None:
    for lean, squash, softness, strength in ((0.35, 0.16, 11, 0.42), (0, 0.05, 4, 0.5)):
        flatten = np.array([[1, -lean, lean * level], [0, squash, (1 - squash) * level + 3]])
        low = own.alpha * np.exp(np.minimum(Y - level, 0) / (40 + 900 * lean)).astype(np.float32)
        stage.layer.darken(strength * blur(cv2.warpAffine(low, flatten, (WIDTH, HEIGHT)), softness))


def clinging(stage: Stage, own: Layer, _level: float) -> None:
    stage.layer.darken(0.4 * blur(shifted(own.alpha, (5, 8)), 5))
