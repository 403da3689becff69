"""The detections set against the truth: curves, figures and mistakes."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from core.base.arrays import Array
from core.base.digest import digest
from core.data.counts import counted
from core.data.dataset import Photo
from core.data.detections import Detections
from core.evaluation.scores import Evaluation
from core.figures import curves
from core.figures.detections import crop_sketch, overlaid
from core.figures.sketch import Sketch, svg_uri

from .. import charts, gallery, link, state
from ..data.widgets import table
from .search import Search, passing
from .sources import PHOTO

VIEW = "detect.view"
_MOST_MISTAKES = 24
_CLOSE_CALLS = 5
Mistake = tuple[float, int, Array, Detections, str]  # its score, photo, box, what to draw, and caption


def draw_curves(search: Search, photos: Sequence[Photo], threshold: float, label: str) -> None:
    evaluation = _of_class(search.evaluation(photos), label)
    left, right = st.columns(2, gap="medium")
    with left:
        charts.show(curves.precision_figure(evaluation, threshold), "precision-recall")
    with right:
        charts.show(curves.rate_figure(evaluation, threshold), "detection-rate")
    rows = curves.score_rows(evaluation, threshold)
    table(list(rows[0]), [list(row.values()) for row in rows])
    st.caption(f"The dots and the first two columns follow the threshold. {curves.KEY}")


def draw_mistakes(search: Search, photos: Sequence[Photo], threshold: float, label: str) -> None:
    """Where there are none of a kind, the closest calls take their place."""
    found, evaluation = search.find(photos), _of_class(search.evaluation(photos), label)
    if missed := _misses(evaluation, found, threshold, threshold):
        st.markdown(f"**{counted(len(missed), 'miss')}**: true objects, in green, that no detection found")
    else:
        st.markdown("**No misses.** These objects, in green, would be lost first at a higher threshold.")
    _gallery(photos, missed or _misses(evaluation, found, np.inf, threshold)[::-1][:_CLOSE_CALLS], "misses")
    if wrong := _false_alarms(evaluation, found, threshold):
        st.markdown(f"**{counted(len(wrong), 'false alarm')}**: detections, in pink, that fit no true box")
    else:
        st.markdown("**No false alarms.** These places, in pink, come closest to fooling the detector.")
    _gallery(photos, wrong or _false_alarms(evaluation, found, 0)[:_CLOSE_CALLS], "false-alarms")
    st.caption("Click one to open its photo.")


def _misses(evaluation: Evaluation, found: Sequence[Detections], needed: float, threshold: float) -> list[Mistake]:
    """The objects that scored under `needed`, best first, drawn with the detections that pass `threshold`."""
    missed = []
    for name, result in evaluation.classes.items():
        for item in result.misses(needed):
            number, ranks = int(result.object_photos[item]), np.flatnonzero(result.found == item)
            score = float(result.scores[ranks].max(initial=0))
            caption = f"{name}: scored {score:.2f}" if len(ranks) else f"{name}: no box fits"
            missed.append((score, number, result.object_boxes[item], passing(found[number], threshold, name), caption))
    return sorted(missed, key=lambda mistake: -mistake[0])


def _false_alarms(evaluation: Evaluation, found: Sequence[Detections], threshold: float) -> list[Mistake]:
    wrong = []
    for name, result in evaluation.classes.items():
        for rank in result.false_alarms(threshold):
            number, score = int(result.photos[rank]), float(result.scores[rank])
            own = found[number].take(result.rows[[rank]])
            wrong.append((score, number, own.boxes[0], own, f"{name} {score:.2f}"))
    return sorted(wrong, key=lambda mistake: -mistake[0])


def _of_class(evaluation: Evaluation, label: str) -> Evaluation:
    return Evaluation({label: evaluation.classes[label]}) if label in evaluation.classes else evaluation


def _gallery(photos: Sequence[Photo], mistakes: list[Mistake], key: str) -> None:
    shown, tiles = mistakes[:_MOST_MISTAKES], []
    for _, number, box, found, caption in shown:
        photo = photos[number]
        sketch = overlaid(_crop(photo, box), photo, found, ("truth", "outline"))
        tiles.append(gallery.Tile(svg_uri(sketch, 1.8), caption, hint=photo.file_name))

    def visit(index: int) -> None:
        link.put(PHOTO, shown[index][1] + 1)
        link.put("show.truth", True)
        link.put(VIEW, "")

    if tiles:
        gallery.tiles(tiles, key, width=10, on_click=visit)
    if len(shown) < len(mistakes):
        st.caption(f"The {len(shown)} with the highest scores.")


def _crop(photo: Photo, box: Array) -> Sketch:
    return state.memory().fetch(digest("crop", photo.content_digest, box), Sketch, lambda: crop_sketch(photo, box))
