"""One segmentation of a window, by a minimum cut over colour, enclosure and a prior."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from ..base.settings import SettingsBase, setting
from ..contours.edges import blurred, lab_colours
from ..geometry.polylines import resample, signed_area
from .flood import barrier_distance, relax_cut

_PALETTE = 48
_COLOUR_WEIGHT = 2.0
_TEXTURE_WEIGHT = 1.5
_CONTRAST = 0.1  # the share of the usual squared gradient at which cutting costs half
_LEAST_COST = 0.02
_PATCH = 12  # pixels a side of the cells that have their own colour models
_CUT_ROUNDS = 3
_CUT_STEPS = 35


@dataclass(frozen=True)
class RegionSettings(SettingsBase):
    enabled: bool = setting(
        True, "Use regions",
        "Separate object from background to drop clutter and close the shape. Off leaves the paper's edge fragments.",
    )  # fmt: skip
    trials: int = setting(
        6, "Trials", "Cuts made with different balances of the cues. The most object-like ones vote.", low=1, high=6
    )
    smoothness: float = setting(
        20.0, "Smoothness", "The cost of a boundary that follows no edge.", low=1, high=60, step=1.0
    )
    prior: float = setting(
        0.3, "Prior weight", "How much it counts that the object usually covers a place.", low=0, high=2, step=0.05
    )
    enclosure: float = setting(
        1.5, "Enclosure weight", "How much it counts that edges wall a place off from the background.",
        low=0, high=5, step=0.1,
    )  # fmt: skip
    bias: float = setting(-0.7, "Bias", "Higher values take in more pixels.", low=-2, high=2, step=0.05)


@dataclass(frozen=True, eq=False)
class Cues:
    """Per-pixel colour, enclosure and boundary terms."""

    pixels: Array  # (height, width, 3) RGB
    colours: Array  # each pixel's entry in the window's own palette
    similarity: Array  # (palette, palette): how alike two entries are
    seen: Array  # false beyond the photo
    enclosure: Array  # above zero where edges wall a pixel off from the margin
    costs: Array  # (2, height, width): of a boundary to the right of each pixel, and below it
    edges: Array  # 0.1 to 1: how surely an edge runs by each pixel

    @cached_property
    def patch_colours(self) -> Array:
        """Each pixel's bin among the palettes of all the patches."""
        rows, columns = (np.arange(side) // _PATCH for side in self.seen.shape)
        return (rows[:, None] * (columns[-1] + 1) + columns) * _PALETTE + self.colours


def read_cues(pixels: Array, seen: Array, outward: Array) -> Cues:
    """`outward` is 0 at the centre of the box and 1 on its sides. The window's sides are even."""
    lab = cv2.bilateralFilter(lab_colours(pixels, _COLOUR_WEIGHT), 5, 25, 2)
    jumps, ones = np.zeros((2, *seen.shape), np.float32), np.ones(3, np.float32)
    jumps[0, :, :-1], jumps[1, :-1] = np.diff(lab, axis=1) ** 2 @ ones, np.diff(lab, axis=0) ** 2 @ ones
    energy = (jumps[0] + jumps[1]) / 2
    usual = (energy.mean() + cv2.blur(energy, (19, 19))) / 2 + 1
    costs = _LEAST_COST + 1 / (1 + jumps / (_CONTRAST * usual))
    # An object may run off the photo.
    costs[0, :, :-1][seen[:, 1:] != seen[:, :-1]] *= 0.5
    costs[1, :-1][seen[1:] != seen[:-1]] *= 0.5
    costs[0, :, -1] = 0
    texture = np.sqrt(blurred(np.minimum(energy, 400), 2)) * _TEXTURE_WEIGHT
    colours, similarity = _palette(cv2.merge([*cv2.split(lab), texture]), seen)
    edges = (1 - 2 * cv2.erode(np.minimum(*costs), np.ones((3, 3), np.uint8))).clip(0.1, 1)
    return Cues(pixels, colours, similarity, seen, _enclosure(lab, seen, outward), costs, edges)


def _palette(features: Array, seen: Array) -> tuple[Array, Array]:
    rows = (features - features[0, 0]).reshape(-1, features.shape[2])
    places = np.flatnonzero(seen) if seen.any() else np.arange(len(rows))
    # Golden-ratio steps spread the sample evenly with no random choice.
    sample = rows[places[(np.arange(1200) * 0.6180339887 % 1 * len(places)).astype(int)]]
    centres, choose = sample[:_PALETTE], np.eye(_PALETTE, dtype=np.float32)

    def nearest(points: Array) -> Array:
        scores = points @ centres.T
        scores -= (centres**2).sum(axis=1) / 2
        return scores.argmax(axis=1)

    for _ in range(4):
        member = choose[nearest(sample)]
        centres = (member.T @ sample + 1e-3 * centres) / (member.sum(axis=0)[:, None] + 1e-3)
    gaps = ((centres[:, None] - centres) ** 2).sum(axis=2)
    return nearest(rows).reshape(seen.shape), np.exp(-gaps / (0.7 * np.median(np.sort(gaps, axis=1)[:, 1]) + 1))


def _enclosure(lab: Array, seen: Array, outward: Array) -> Array:
    half, far = cv2.resize(lab, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), outward[::2, ::2]
    # Corners are nearly always background, and are all there is when the box fills the photo.
    corner = np.minimum(far[len(far) // 2], far[:, far.shape[1] // 2, None]) > 0.9
    distance = barrier_distance(half, (far > 1.14) & seen[::2, ::2] | corner)
    inner = np.sort(distance[far < 0.8])
    return cv2.resize(np.minimum(distance / (inner[len(inner) * 7 // 10] + 5), 1.3) - 0.6, seen.shape[::-1])


def segment(cues: Cues, odds: Array, smoothness: float, local: float = 0) -> Array:
    """The object's share of each pixel, given log-odds for it from all but colour.

    Alternates colour models of object and background with the best boundary between them, as GrabCut does. `local` is
    as in `colour_odds`.
    """
    height, width = odds.shape
    odds = (odds - np.float32(20) * ~cues.seen).astype(np.float32, copy=False)
    share, flows = 1 / (1 + np.exp(-1.5 * odds.clip(-20))), np.zeros((2, (height + 1) * width), np.float32)
    for _ in range(_CUT_ROUNDS):
        gain = (odds + colour_odds(cues, share, 1 - share, local)) / np.float32(smoothness)
        relax_cut(gain.ravel(), cues.costs[0].ravel(), cues.costs[1].ravel(), share.ravel(), flows, width, _CUT_STEPS)
    return share


def colour_odds(cues: Cues, inside: Array, outside: Array, local: float = 0) -> Array:
    """Log-odds that each pixel's colour is the object's, given how much each pixel counts for either side.

    A share `local` of them comes from the colours nearby alone, so that trousers need not match a shirt.
    """
    counts = _patch_counts(cues, inside, outside)
    odds = _log_ratio(counts.sum(axis=(1, 2)) @ cues.similarity)
    if not local:
        return odds.take(cues.colours)
    near = np.array([blurred(side @ cues.similarity, 1.3) for side in counts])
    near += 0.03 * near.mean(axis=(1, 2), keepdims=True)
    return ((1 - local) * odds + local * _log_ratio(near)).take(cues.patch_colours)


def colour_overlap(cues: Cues, share: Array) -> float:
    """How alike the colours inside and outside a region are, 0 to 1."""
    return float(np.sqrt(_shares(_patch_counts(cues, share, 1 - share).sum(axis=(1, 2))).prod(axis=0)).sum())


def _patch_counts(cues: Cues, inside: Array, outside: Array) -> Array:
    """(2, rows, columns, palette) histograms of the object and of the background in each patch."""
    counts = np.zeros((2, *(-(-side // _PATCH) for side in inside.shape), _PALETTE), np.float32)
    _count(cues.patch_colours.ravel(), cues.seen.ravel(), inside.ravel(), outside.ravel(), counts.reshape(2, -1))
    return counts


@compiled()
def _count(bins: Array, seen: Array, inside: Array, outside: Array, counts: Array) -> None:
    for i in range(len(bins)):
        if seen[i]:
            counts[0, bins[i]] += inside[i]
            counts[1, bins[i]] += outside[i]


def _log_ratio(counts: Array) -> Array:
    chances = _shares(counts) + 0.02 / _PALETTE
    return np.log(chances[0] / chances[1]).clip(-3.5, 3.5)


def _shares(counts: Array) -> Array:
    return counts / (counts.sum(axis=-1, keepdims=True) + 1e-9)


def largest_ring(share: Array, count: int, least: float = 0.01) -> Array | None:
    """The largest region's boundary, as `count` clockwise points; None if it covers under `least` of the window."""
    mask = (cv2.resize(share, None, fx=2, fy=2) > 0.5).view(np.uint8)
    ring = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea, default=None)
    if ring is None or cv2.contourArea(ring) < least * mask.size:
        return None
    points = np.concatenate([ring[-8:, 0], ring[:, 0], ring[:8, 0]]) / 2 + 0.25
    return clockwise(cv2.GaussianBlur(points, (1, 9), 1.8)[8:-8], count)


def clockwise(ring: Array, count: int) -> Array:
    """`count` evenly spaced points of a ring, running clockwise on screen."""
    points = resample(ring, count, closed=True)
    return points if signed_area(points) > 0 else points[::-1]
