"""A tangle being resolved, and the same tangle under each shape constraint."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.arrays import Array
from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.crowds.detector import CrowdDetector, Explanation
from core.data.counts import counted
from core.data.dataset import Dataset
from core.figures import crowd_tangles as figures
from core.figures.crowd_tangles import Tangle
from core.figures.sketch import svg_uri
from core.figures.storyboard import story_photos
from core.workspace.listings import content_key

from .. import gallery, page, state
from .layout import sequence
from .view import StageView, choose_number

KEY = "An outline is right if its IoU with a label's is over 0.5. The IoU given is the mean over the labels here."
_CONSTRAINTS = {"none": "No constraint", "pca": "PCA", "kpca": "Kernel PCA"}


def draw(view: StageView) -> None:
    found = tangles_in(view, state.dataset())
    tangle = found[choose_tangle(found, "stages.tangle")]
    panels = view.cached("judge", tangle.key, lambda: figures.tangle_panels(tangle, _explained(view, tangle)))
    sequence(panels, "stages.step", "chosen")
    st.markdown("**With and without the shape model.** All start from training shapes, and each has its own verifier.")
    compare(view, tangle)
    origin = "which training never saw" if story_photos(state.dataset())[1] else "a training photo"
    st.caption(f"From {markdown_text(tangle.scene.photo.file_name)}, {origin}. {KEY * bool(len(tangle.scene.truth))}")


def tangles_in(view: StageView, data: Dataset) -> list[Tangle]:
    """Those of held-out photos where there are any, and first of photos that show the class."""
    photos = sorted(story_photos(data)[0].values(), key=lambda photo: not len(photo.boxes(view.stages.label)))
    what = "tangles", content_key(data)
    detector = _detector(view)
    found = figures.find_tangles(view.cached("shape_prior", what, lambda: figures.scenes_of(detector, photos)))
    if not found:
        raise ShapewrightError(
            "The pixel evidence shows no object in the first photos, so there is nothing to resolve."
        )
    return found


def choose_tangle(found: Sequence[Tangle], key: str, place: DeltaGenerator | None = None) -> int:
    return choose_number("Tangle", key, len(found), "The largest blobs of a few photos come first.", place=place)


def compare(view: StageView, tangle: Tangle) -> None:
    def tile(rings: Array, name: str, note: str) -> gallery.Tile:
        return gallery.Tile(svg_uri(figures.resolved_sketch(tangle, rings), 1.5), name, note)

    tiles = []
    for constraint, name in _CONSTRAINTS.items():
        rings = tangle.chosen(_explained(view.changed("outline.constraint", constraint), tangle))
        tiles.append(tile(rings, name, tangle.verdict(rings)))
    if len(tangle.scene.truth):
        tiles.append(tile(tangle.truth, "The labels", counted(len(tangle.truth), "object")))
    gallery.tiles(tiles, "constraints", width=8, columns=len(tiles))


def _detector(view: StageView) -> CrowdDetector:
    with page.progress() as progress:
        return view.stages.crowd_detector(progress=progress)


def _explained(view: StageView, tangle: Tangle) -> Explanation:
    detector, scene = _detector(view), tangle.scene
    return view.cached("judge", scene.photo.content_digest, lambda: figures.explain(detector, scene))
