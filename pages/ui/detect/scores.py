"""The detections set against the truth: counts, curves, figures and mistakes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import streamlit as st

from core.base.arrays import Array
from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.base.text import markdown_text
from core.data.counts import counted
from core.data.dataset import Photo
from core.data.detections import Detections
from core.evaluation.counting import count_rows, passing, photo_counts
from core.evaluation.scores import Evaluation, evaluate
from core.figures import curves
from core.figures.counts import photo_counts_figure
from core.figures.detections import crop_sketch, overlaid
from core.figures.sketch import Sketch, svg_uri
from core.formats.tables import csv_text

from .. import charts, gallery, link, state
from ..data.widgets import table
from .search import Search
from .sources import PHOTO

VIEW = "detect.view"
_MOST_MISTAKES = 24
_CLOSE_CALLS = 5


class _Mistake(NamedTuple):
    score: float
    photo: int
    label: str
    box: Array
    caption: str
    row: int | None = None  # A false alarm's place among its photo's detections.


def draw_counts(search: Search, photos: Sequence[Photo], threshold: float, label: str) -> None:
    found = [passing(own, threshold, label) for own in search.find(photos)]
    counts = photo_counts(photos, found, [label] if label else search.model.labels)
    totals = zip(counts.labels, counts.found.sum(axis=0), strict=True)
    each = " · ".join(f"**{total:,}** {markdown_text(name)}" for name, total in totals)
    st.markdown(f"{each} in {counted(len(photos), 'photo')}, scored {threshold:g} or more")
    charts.show(photo_counts_figure(counts), "photo-counts")
    rows = count_rows(counts)
    _table([{"No.": number} | row for number, row in enumerate(rows, 1)])
    st.download_button(
        "Download the counts", lambda: csv_text([list(rows[0]), *(list(row.values()) for row in rows)]), "counts.csv",
        "text/csv", icon=":material/download:", on_click="ignore",
    )  # fmt: skip


def draw_curves(search: Search, photos: Sequence[Photo], threshold: float, label: str) -> None:
    evaluation = _evaluation(search, photos, threshold, label)
    if evaluation.classes:
        left, right = st.columns(2, gap="medium")
        with left:
            charts.show(curves.precision_figure(evaluation, threshold), "precision-recall")
        with right:
            charts.show(curves.rate_figure(evaluation, threshold), "detection-rate")
    for rows, key in curves.score_tables(evaluation, threshold):
        _table(rows)
        st.caption(key)


def draw_mistakes(search: Search, photos: Sequence[Photo], threshold: float, label: str) -> None:
    """Where there are no mistakes of a kind, the closest calls take their place."""
    found, evaluation = search.find(photos), _evaluation(search, photos, threshold, label)

    def show(mistakes: list[_Mistake], key: str) -> None:
        _gallery(photos, found, threshold, mistakes, key)

    if missed := _misses(evaluation, threshold):
        st.markdown(f"**{counted(len(missed), 'miss')}**: true objects, in green, that no detection found")
        show(missed, "misses")
    elif weakest := _misses(evaluation, np.inf)[::-1][:_CLOSE_CALLS]:
        st.markdown("**No misses.** These objects, in green, would be lost first at a higher threshold.")
        show(weakest, "misses")
    if wrong := _false_alarms(evaluation, found, threshold):
        st.markdown(f"**{counted(len(wrong), 'false alarm')}**: detections, in pink, that fit no true box")
    else:
        wrong = _false_alarms(evaluation, found, 0)[:_CLOSE_CALLS]
        st.markdown(
            "**No false alarms.**" + " These places, in pink, come closest to fooling the detector." * bool(wrong)
        )
    show(wrong, "false-alarms")
    st.caption("Click one to open its photo.")


def _evaluation(search: Search, photos: Sequence[Photo], threshold: float, label: str) -> Evaluation:
    """The evaluation of the chosen class. This also draws its notes."""
    if not any(photo.objects for photo in photos):
        raise ShapewrightError(
            "These photos have no true boxes, so there is nothing to score. Upload their labels too."
        )
    truth = [(photo.content_digest, photo.labelled, photo.partial, photo.objects) for photo in photos]
    key, found = digest("evaluation", search.key, truth), search.find(photos)
    evaluation = state.memory().fetch(key, Evaluation, lambda: evaluate(photos, found, search.model.labels)).only(label)
    if notes := evaluation.notes(threshold):
        st.info(markdown_text(" ".join(notes)), icon=":material/info:")
    return evaluation


def _table(rows: Sequence[Mapping[str, object]]) -> None:
    table(list(rows[0]), [list(row.values()) for row in rows])


def _misses(evaluation: Evaluation, needed: float) -> list[_Mistake]:
    """The objects that scored under `needed`, best first."""
    missed = []
    for name, result in evaluation.results.items():
        scores = dict(zip(result.found.tolist(), result.scores.tolist(), strict=True))
        unfound = "no box fits" if name in evaluation.learnt else "not learnt"
        for item in result.misses(needed).tolist():
            caption = f"{name}: scored {scores[item]:.2f}" if item in scores else f"{name}: {unfound}"
            number = int(result.object_photos[item])
            missed.append(_Mistake(scores.get(item, 0), number, name, result.object_boxes[item], caption))
    return sorted(missed, key=lambda mistake: -mistake.score)


def _false_alarms(evaluation: Evaluation, found: Sequence[Detections], threshold: float) -> list[_Mistake]:
    wrong = []
    for name, result in evaluation.results.items():
        for rank in result.false_alarms(threshold):
            number, row, score = int(result.photos[rank]), int(result.rows[rank]), float(result.scores[rank])
            wrong.append(_Mistake(score, number, name, found[number].boxes[row], f"{name} {score:.2f}", row))
    return sorted(wrong, key=lambda mistake: -mistake.score)


def _gallery(
    photos: Sequence[Photo], found: Sequence[Detections], threshold: float, mistakes: list[_Mistake], key: str
) -> None:
    """A false alarm is drawn alone, and a miss among the detections of its class that pass the threshold."""
    shown, tiles = mistakes[:_MOST_MISTAKES], []
    for _, number, label, box, caption, row in shown:
        photo, own = photos[number], found[number]
        drawn = passing(own, threshold, label) if row is None else own.take(np.array([row]))
        sketch = overlaid(_crop(photo, box), photo, drawn, ("truth", "outline"))
        tiles.append(gallery.Tile(svg_uri(sketch, 1.8), caption, hint=photo.file_name))

    def visit(index: int) -> None:
        link.put(PHOTO, shown[index].photo + 1)
        link.put("show.truth", True)
        link.put(VIEW, "")

    if tiles:
        gallery.tiles(tiles, key, width=10, on_click=visit)
    if len(shown) < len(mistakes):
        st.caption(f"The {len(shown)} with the highest scores.")


def _crop(photo: Photo, box: Array) -> Sketch:
    return state.memory().fetch(digest("crop", photo.content_digest, box), Sketch, lambda: crop_sketch(photo, box))
