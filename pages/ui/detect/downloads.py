"""The detections, the model and the report, as files."""

import streamlit as st

from core.data.counts import counted
from core.data.dataset import Dataset
from core.figures.report import report_html
from core.workspace.trial import model_bytes

from .. import state
from ..data.downloads import detection_downloads
from . import taking
from .search import Search, passing
from .sources import Photos


def draw(search: Search, chosen: Photos, threshold: float, label: str) -> None:
    photos, run = chosen.photos, state.run()
    everything = search.find(photos)
    found = [passing(item, threshold, label) for item in everything]
    title = search.file_name or (run.name if run else state.dataset_name())
    facts = {"Searched": f"{chosen.name}: {len(photos):,}. {chosen.note}"}
    if not search.file_name:
        facts = {"Trained on": f"{counted(len(state.training().photos), 'photo')} of {state.dataset_name()}"} | facts

    left, right = st.columns([3, 2], gap="medium")
    with left.container(border=True):
        total = counted(sum(map(len, found)), "detection")
        st.markdown(f"**The detections.** {total} in {counted(len(photos), 'photo')}, scored {threshold:g} or more.")
        data = Dataset(photos, classes=chosen.classes, landmark_names=state.dataset().landmark_names)
        detection_downloads(data, found, search.model.labels, "detections")
    if taking.allowed(photos):
        with right.container(border=True):
            st.markdown("**Corrections** teach the next model.")
            taking.draw(search, photos, label)
    with right.container(border=True):
        st.markdown("**The report:** shapes, modes, scores, photos and settings in one page that opens offline.")
        st.download_button(
            "Download the report",
            lambda: report_html(search.model, photos, everything, title=title, facts=facts, threshold=threshold,
                                label=label),
            "report.html", "text/html", icon=":material/description:", on_click="ignore",
        )  # fmt: skip
    with right.container(border=True):
        st.markdown("**The model**, for `shapewright detect` or to open on this page.")
        st.download_button(
            "Download the model", lambda: model_bytes(search.model), "shapes.model", icon=":material/download:",
            on_click="ignore",
        )  # fmt: skip
