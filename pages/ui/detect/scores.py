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
Mistake = tuple[float, int, Array, Detections, str]  # its rank, photo, box, what to draw, and caption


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
    found = search.find(photos)
    missed: list[Mistake] = []
    wrong: list[Mistake] = []
    for name, result in _of_class(search.evaluation(photos), label).classes.items():
        for item in result.misses(threshold):
            number, ranks = int(result.object_photos[item]), np.flatnonzero(result.found == item)
            score = float(result.scores[ranks].max(initial=0))
            caption = f"{name}: scored {score:.2f}" if len(ranks) else f"{name}: no box fits"
            missed.append((-score, number, result.object_boxes[item], passing(found[number], threshold, name), caption))
        for rank in result.false_alarms(threshold):
            number, score = int(result.photos[rank]), float(result.scores[rank])
            own = found[number].take(result.rows[[rank]])
            wrong.append((-score, number, own.boxes[0], own, f"{name} {score:.2f}"))
    st.markdown(f"**{counted(len(missed), 'miss')}**: true objects, in green, that no detection found")
    _gallery(photos, missed, "misses", "Raise the threshold to see which objects would be lost first.")
    st.markdown(f"**{counted(len(wrong), 'false alarm')}**: detections, in pink, that fit no true box")
    _gallery(photos, wrong, "false-alarms", "Lower the threshold to see what comes closest to fooling the detector.")


def _of_class(evaluation: Evaluation, label: str) -> Evaluation:
    return Evaluation({label: evaluation.classes[label]}) if label in evaluation.classes else evaluation


def _gallery(photos: Sequence[Photo], mistakes: list[Mistake], key: str, otherwise: str) -> None:
    shown, tiles = sorted(mistakes, key=lambda mistake: mistake[0])[:_MOST_MISTAKES], []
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
    more = f"The {len(shown)} with the highest scores. " * (len(shown) < len(mistakes))
    st.caption(f"{more}Click one to open its photo." if tiles else otherwise)


def _crop(photo: Photo, box: Array) -> Sketch:
    return state.memory().fetch(digest("crop", photo.content_digest, box), Sketch, lambda: crop_sketch(photo, box))
