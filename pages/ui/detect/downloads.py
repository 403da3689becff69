"""The detections, the model and the report, as files."""

import io
from collections.abc import Sequence

import streamlit as st

from core.data.counts import counted
from core.data.dataset import Photo
from core.pipeline.model import save_model

from ..data.downloads import detection_downloads
from .search import Search, passing


def draw(search: Search, photos: Sequence[Photo], threshold: float, label: str) -> None:
    everything = search.find(photos)
    found = [passing(item, threshold, label) for item in everything]

    def model_file() -> bytes:
        file = io.BytesIO()
        save_model(search.model, file)
        return file.getvalue()

    left, right = st.columns([3, 2], gap="medium")
    with left.container(border=True):
        total = counted(sum(map(len, found)), "detection")
        st.markdown(f"**The detections.** {total} in {counted(len(photos), 'photo')}, scored {threshold:g} or more.")
        detection_downloads(photos, found, "detections")
    with right.container(border=True):
        st.markdown("**The model**, for `shapewright detect` or to open on this page.")
        st.download_button(
            "Download the model", model_file, "shapes.model", icon=":material/download:", on_click="ignore"
        )
