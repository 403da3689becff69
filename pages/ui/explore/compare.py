"""Two runs side by side: what went into them, their scores, their shapes and what they find."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from core.base.digest import digest
from core.data.dataset import Photo
from core.evaluation.scores import LOWER_IS_BETTER
from core.figures.detections import detections_figure, overlaid, photo_sketch
from core.figures.runs import shapes_figure
from core.pipeline.detect import detect_photos
from core.workspace import results, splits
from core.workspace.project import Project
from core.workspace.records import Run

from .. import charts, controls, runs, state, training


def draw(project: Project, stored: Sequence[Run]) -> None:
    by_id = {run.id: run for run in stored}
    order = results.ranked([run for run in stored if run.sweep == stored[0].sweep])
    order = order if len(order) > 1 else list(stored)
    pair = []
    for column, name, default in zip(st.columns(2), ("first", "second"), (order[0], order[-1]), strict=True):
        with column:
            id = controls.choice(
                f"{name.capitalize()} run", f"explore.{name}", list(by_id), default=default.id, buttons=False, pin=True,
                format=lambda id: f"{by_id[id].name} · {by_id[id].data.name} · {id[:4]}",
                help="At first, the best and the worst of the newest sweep.",
            )  # fmt: skip
        pair.append(by_id[id])
    _differences(*pair)

    dataset = project.dataset(pair[0].data)
    photos = splits.take(dataset, pair[0].scored_photos).photos or dataset.photos
    place = controls.slider("Photo", "explore.photo", 1, 1, len(photos), help="Of those that scored the first run.")
    st.caption("Under each run's shapes is what it finds in this photo: its outlines in pink, and the truth in green.")
    for side, column in enumerate(st.columns(2, border=True)):
        with column:
            _side(project, pair[side], pair[0] if side else None, photos[place - 1], str(side))


def _differences(first: Run, second: Run) -> None:
    if differences := results.differences(first, second):
        rows = [{"What differs": name, "First": one, "Second": other} for name, (one, other) in differences.items()]
        st.dataframe(rows, hide_index=True)
    else:
        st.caption("These runs have the same data, settings, seed and versions.")
    if (first.data.listing, first.scored_photos) != (second.data.listing, second.scored_photos):
        st.caption(":material/warning: They were scored on different photos, so their scores do not compare fairly.")


def _side(project: Project, run: Run, against: Run | None, photo: Photo, key: str) -> None:
    with st.container(horizontal=True, gap="medium"):
        for metric in ("ap", "outline_f", "mask_ap", "count_error"):
            if (score := run.score(metric)) is not None:
                other = against.score(metric) if against else None
                gain = f"{score - other:+.3f}" if other is not None and abs(score - other) >= 5e-4 else None
                sense: Any = "inverse" if metric in LOWER_IS_BETTER else "normal"
                st.metric(results.METRICS[metric], f"{score:.3f}", gain, sense, height=100, width="content")
    if run.detect_seconds:
        st.caption(f"A photo takes {1000 * run.detect_seconds:.0f} ms.")
    model = training.of_run(project, run)

    def found() -> go.Figure:
        (detections,) = detect_photos(model, [photo])
        sketch = overlaid(photo_sketch(photo, 900), photo, detections, ("truth", "outline", "tags"))
        return detections_figure(sketch, detections, 340)

    charts.show(
        state.memory().fetch(digest("shapes", run.model), go.Figure, lambda: shapes_figure(model)), f"shapes-{key}"
    )
    charts.show(state.memory().fetch(digest("found", run.model, photo), go.Figure, found), f"found-{key}")
    with st.container(horizontal=True):
        runs.adopt_button(run, key)
        runs.downloads(project, run, key)
