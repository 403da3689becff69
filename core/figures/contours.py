"""What the early stages saw in one window: its pixels, region, edges, segments and pairs of segments."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..base.arrays import Array
from ..data.frame import Frame
from ..data.images import load_photo
from ..detection.context import open_image
from ..geometry.polylines import closed_up
from ..geometry.poses import Poses
from ..pipeline.stages import Stages
from . import theme
from .drawing import box_curve, jpeg_uri
from .sketch import BRIGHT, CHALK, SLATE, Sketch, Stroke, as_box, bright, graded, heat

DIM = 0.35  # the light left in a window that lines are drawn over
_SHARP_ZOOM = 4
_SLATE = tuple(bytes.fromhex(SLATE[1:]))
_EDGE_COLOUR = (255, 238, 170)


@dataclass(frozen=True)
class Evidence:
    """One group's stages, to be drawn. `sharp` is for large pictures: windows are cut again with more pixels."""

    stages: Stages
    group: int = 0
    sharp: bool = True

    @property
    def frame(self) -> Frame:
        return self.stages.windows(self.group).frame

    def pose(self, window: int) -> Poses:
        """Where the window lies in its photo."""
        return self.stages.examples().poses[self.stages.windows(self.group).examples[window]]

    def pixels(self, window: int) -> Array:
        if not self.sharp:
            return self.stages.windows(self.group).pixels[window]
        width, height = self.frame.size
        finer = Frame(self.frame.aspect, (_SHARP_ZOOM * width, _SHARP_ZOOM * height))
        return finer.cut(open_image(self.stages.window_photos(self.group)[window], 1600), self.pose(window))[0]

    def blank(self, pixels: Array | None = None, light: float = 1.0) -> Sketch:
        """A sketch in canonical units."""
        return Sketch(as_box(self.frame.extent), "" if pixels is None else jpeg_uri(pixels), light)

    def backdrop(self, window: int, light: float = DIM) -> Sketch:
        return self.blank(self.pixels(window), light)

    def segment_ends(self, window: int) -> Array:
        return self.frame.from_pixels(self.stages.segments(self.group)[window].ends)


def source_sketch(evidence: Evidence, window: int) -> Sketch:
    """The photo that a window was cut from, with its box, turned as the window is."""
    photo = evidence.stages.window_photos(evidence.group)[window]
    corners = evidence.frame.to_photo(box_curve(evidence.frame.box), evidence.pose(window))
    box = Stroke((corners,), theme.TRUTH, 3.5, halo=True)
    return Sketch((0, 0, photo.width, photo.height), jpeg_uri(load_photo(photo, 720)), strokes=(box,))


def window_sketch(evidence: Evidence, window: int) -> Sketch:
    return evidence.backdrop(window, 1).adding(Stroke((box_curve(evidence.frame.box),), theme.TRUTH, halo=True))


def mean_window_sketch(evidence: Evidence, light: float = 1.0) -> Sketch:
    return evidence.blank(evidence.stages.windows(evidence.group).pixels.mean(axis=0).astype(np.uint8), light)


def region_sketch(evidence: Evidence, window: int) -> Sketch:
    """The window, dark outside the region."""
    regions, pixels = evidence.stages.regions(evidence.group), evidence.pixels(window)
    inside = cv2.resize(regions.masks[window].astype(np.float32), pixels.shape[1::-1])
    sketch = evidence.blank((pixels * (0.3 + 0.7 * inside[..., None])).astype(np.uint8))
    ring = regions.boundaries[window]
    return sketch.adding(Stroke((closed_up(ring.points),), BRIGHT[2])) if ring else sketch


def prior_sketch(evidence: Evidence) -> Sketch:
    prior = evidence.stages.regions(evidence.group).prior.astype(np.float32)
    return evidence.blank(heat(cv2.resize(prior, None, fx=_SHARP_ZOOM, fy=_SHARP_ZOOM)))


def edge_sketch(evidence: Evidence, window: int) -> Sketch:
    """A short line along each edge pixel, brighter where it is stronger."""
    edges, zoom = evidence.stages.edges(evidence.group)[window], 6 if evidence.sharp else 2
    rows, columns = np.nonzero(edges.strength)
    angles, centres = edges.angle[rows, columns], np.column_stack([columns, rows]) + 0.5
    half = 0.7 * np.column_stack([np.cos(angles), np.sin(angles)])
    ticks = np.rint(16 * zoom * np.stack([centres - half, centres + half], axis=1)).astype(np.int32)
    pixels = np.full((zoom * len(edges.strength), zoom * edges.strength.shape[1], 3), _SLATE, np.uint8)
    for stroke in graded(ticks, edges.strength[rows, columns], CHALK, 1, levels=8):
        colour = np.multiply(_SLATE, 1 - stroke.opacity) + np.multiply(_EDGE_COLOUR, stroke.opacity)
        cv2.polylines(pixels, stroke.curves, False, colour.tolist(), max(zoom // 2, 2), cv2.LINE_AA, 4)
    return evidence.blank(pixels)


def segment_sketch(evidence: Evidence, window: int) -> Sketch:
    """Neighbours differ in colour, and stronger ones are bolder."""
    ends = evidence.segment_ends(window)
    boldness, turns = (
        evidence.stages.segments(evidence.group)[window].strengths ** 2,
        np.arange(len(ends)) % len(BRIGHT),
    )
    strokes = [
        stroke
        for turn in range(len(BRIGHT))
        for stroke in graded(ends, boldness * (turns == turn), bright(turn), 3.5, 3, top=boldness.max(initial=0))
    ]
    return evidence.backdrop(window).adding(*strokes)


def ranked_pairs(evidence: Evidence, window: int) -> Array:
    """The window's PAS, the long and strong ones first."""
    pas = evidence.stages.pas(evidence.group)[window]
    return np.argsort(-pas.strengths * pas.scales / abs(np.log(pas.descriptors[:, 4:])).max(axis=1).clip(0.5))


def pairs_sketch(evidence: Evidence, window: int, most: int = 21) -> Sketch:
    """Some pairs that share no segment, a colour each, over all the segments."""
    pas, ends = evidence.stages.pas(evidence.group)[window], evidence.segment_ends(window)
    shown: list[Array] = []
    for pair in pas.pairs[ranked_pairs(evidence, window)]:
        if len(shown) < most and not np.isin(pair, shown).any():
            shown.append(pair)
    strokes = [
        Stroke(tuple(ends[np.ravel(shown[turn :: len(BRIGHT)])]), bright(turn), 4.5)
        for turn in range(min(len(BRIGHT), len(shown)))
    ]
    return evidence.backdrop(window).adding(Stroke(tuple(ends), CHALK, 1, opacity=0.4), *strokes)


def pair_sketch(evidence: Evidence, window: int, pair: int) -> Sketch:
    """One PAS, with the step from midpoint to midpoint that gives it its place and scale."""
    ends = evidence.segment_ends(window)
    own = ends[evidence.stages.pas(evidence.group)[window].pairs[pair]]
    middles = own.mean(axis=1)
    return replace(
        evidence.backdrop(window),
        strokes=(
            Stroke(tuple(ends), CHALK, 1, opacity=0.4),
            Stroke((own[0],), bright(0), 6, name="First segment"),
            Stroke((own[1],), bright(1), 6, name="Second segment"),
            Stroke((middles,), CHALK, 2, "dashed"),
            Stroke((middles,), CHALK, 9, "dots", halo=True, name="Midpoint"),
        ),
    )
