"""The detections set against the truth: counts, curves, figures and mistakes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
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
from core.figures.counts import live_counts
from core.figures.detections import crop_sketch, overlaid
from core.figures.live_detections import tile_picture
from core.figures.sketch import Sketch, svg_uri
from core.formats.tables import csv_text

from .. import charts, gallery, link, state
from ..data.widgets import table
from ..live.words import say
from .search import THRESHOLD, Search, threshold_now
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


def draw_counts(search: Search, photos: Sequence[Photo], label: str) -> None:
    found, labels = search.find(photos), [label] if label else search.summary.labels
    figure, rows, totals = search.cached(
        ("counts", label), photos, lambda: live_counts(photo_counts(photos, found, labels), found, THRESHOLD)
    )

    def sentence(threshold: float, own: Array) -> str:
        each = " · ".join(f"**{total:,}** {markdown_text(name)}" for name, total in zip(labels, own, strict=True))
        return f"{each} in {counted(len(photos), 'photo')}, scored {threshold:g} or more"

    def table_file(threshold: float) -> str:
        rows = count_rows(photo_counts(photos, [passing(own, threshold) for own in found], labels))
        return csv_text([list(rows[0]), *(list(row.values()) for row in rows)])

    say(THRESHOLD.listed(map(sentence, THRESHOLD.values, totals, strict=False)), "totals")
    charts.show(figure, "photo-counts")
    _table([{"No.": number} | row for number, row in enumerate(rows, 1)])
    st.download_button(
        "Download the counts", partial(table_file, threshold_now()), "counts.csv", "text/csv",
        icon=":material/download:", on_click="ignore",
    )  # fmt: skip


def draw_curves(search: Search, photos: Sequence[Photo], label: str) -> None:
    evaluation = _evaluation(search, photos, label)
    figures, tables = search.cached(
        ("curves", label), photos,
        lambda: (curves.live_figures(evaluation, THRESHOLD), curves.live_tables(evaluation, THRESHOLD)),
    )  # fmt: skip
    if evaluation.classes:
        keys = "precision-recall", "detection-rate"
        for column, figure, key in zip(st.columns(2, gap="medium"), figures, keys, strict=True):
            with column:
                charts.show(figure, key)
    for rows, key in tables:
        _table(rows)
        st.caption(key)


def draw_mistakes(search: Search, photos: Sequence[Photo], label: str) -> None:
    """The worst come first. Where there are no mistakes of a kind, the closest calls take their place."""
    found, evaluation = search.find(photos), _evaluation(search, photos, label)

    def show(key: str, mistakes: list[_Mistake], counts: Array, some: Callable[[int], str], none: str) -> None:
        shown = mistakes[:_MOST_MISTAKES]
        capped = [f". The worst {len(shown)} are shown." * (count > len(shown)) for count in counts.tolist()]
        say(THRESHOLD.listed(some(n) + cap if n else none for n, cap in zip(counts.tolist(), capped, strict=True)), key)
        tiles = search.cached((key, label), photos, lambda: [_tile(photos, found, mistake) for mistake in shown])
        count = THRESHOLD.listed(count or _CLOSE_CALLS for count in counts.tolist())
        gallery.tiles(tiles, key, width=10, on_click=lambda index: _visit(shown[index]), count=count)

    objects, wrong = _objects(evaluation), _false_alarms(evaluation, found)
    show(
        "misses", objects, len(objects) - THRESHOLD.passed(np.array([one.score for one in objects])),
        lambda count: f"**{counted(count, 'miss')}**: true objects, in green, that no detection found",
        "**No misses.**" + " These objects, in green, would be lost first at a higher threshold." * bool(objects),
    )  # fmt: skip
    show(
        "false-alarms", wrong, THRESHOLD.passed(np.array([one.score for one in wrong])),
        lambda count: f"**{counted(count, 'false alarm')}**: detections, in pink, that fit no true box",
        "**No false alarms.**" + " These places, in pink, come closest to fooling the detector." * bool(wrong),
    )  # fmt: skip
    st.caption("Click one to open its photo.")


def _evaluation(search: Search, photos: Sequence[Photo], label: str) -> Evaluation:
    """The evaluation of the chosen class. This also draws its notes."""
    if not any(photo.objects for photo in photos):
        raise ShapewrightError(
            "These photos have no true boxes, so there is nothing to score. Upload their labels too."
        )
    found = search.find(photos)
    evaluation = search.cached("evaluation", photos, lambda: evaluate(photos, found, search.summary.labels)).only(label)
    say(THRESHOLD.each(lambda threshold: markdown_text(" ".join(evaluation.notes(threshold)))), "notes", "info")
    return evaluation


def _table(rows: Sequence[Mapping[str, object]]) -> None:
    table(list(rows[0]), [list(row.values()) for row in rows])


def _objects(evaluation: Evaluation) -> list[_Mistake]:
    """Every true object with the score of the detection that found it, lowest first."""
    objects = []
    for name, result in evaluation.results.items():
        scores = dict(zip(result.found.tolist(), result.scores.tolist(), strict=True))
        unfound = "no box fits" if name in evaluation.learnt else "not learnt"
        for item, number in enumerate(result.object_photos.tolist()):
            caption = f"{name}: scored {scores[item]:.2f}" if item in scores else f"{name}: {unfound}"
            objects.append(_Mistake(scores.get(item, 0), number, name, result.object_boxes[item], caption))
    return sorted(objects, key=lambda mistake: mistake.score)


def _false_alarms(evaluation: Evaluation, found: Sequence[Detections]) -> list[_Mistake]:
    wrong = []
    for name, result in evaluation.results.items():
        for rank in result.false_alarms(0):
            number, row, score = int(result.photos[rank]), int(result.rows[rank]), float(result.scores[rank])
            wrong.append(_Mistake(score, number, name, found[number].boxes[row], f"{name} {score:.2f}", row))
    return sorted(wrong, key=lambda mistake: -mistake.score)


def _tile(photos: Sequence[Photo], found: Sequence[Detections], mistake: _Mistake) -> gallery.Tile:
    """A false alarm is drawn alone, and a miss among the detections of its class that pass the threshold."""
    photo, own = photos[mistake.photo], found[mistake.photo]
    crop = _crop(photo, mistake.box)
    if mistake.row is None:
        picture = tile_picture(crop, photo, passing(own, 0, mistake.label), THRESHOLD, 1.8, truth=True)
    else:
        picture = svg_uri(overlaid(crop, photo, own[mistake.row], ("truth", "outline")), 1.8)
    return gallery.Tile(picture, mistake.caption, hint=photo.file_name)


def _visit(mistake: _Mistake) -> None:
    link.put(PHOTO, mistake.photo + 1)
    link.put("show.truth", True)
    link.put(VIEW, "")


def _crop(photo: Photo, box: Array) -> Sketch:
    return state.memory().fetch(digest("crop", photo.content_digest, box), Sketch, lambda: crop_sketch(photo, box))
