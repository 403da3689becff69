"""A scale from a line drawn along a ruler or a scale bar."""

import math
from pathlib import Path
from typing import Any

import streamlit as st

from core.base.errors import ShapewrightError

from .. import controls, link
from ..detect.search import backdrop
from .study import SCALE, SCALE_FROM, UNIT, UNITS, Analysis

_JS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_HTML = """<svg role="img" aria-label="Drag along a known length"
style="width: 100%; max-height: 70vh; cursor: crosshair; touch-action: none; user-select: none">
<image preserveAspectRatio="none"/><g fill="none" stroke-linecap="round">
<path stroke="#15182B" stroke-width="5" vector-effect="non-scaling-stroke"/>
<path stroke="#F0C800" stroke-width="2" vector-effect="non-scaling-stroke"/></g></svg>"""
_MOST_LISTED = 500


def draw(study: Analysis) -> None:
    photos = {item.file_name: item.photo for item in study.measured.raw.specimens.objects if item.photo}
    if not photos:
        raise ShapewrightError("A ruler needs a photo. Give the photos too, or type the scale in the sidebar.")
    photos = {photo.file_name: photo for photo in study.measured.raw.specimens.photos[:_MOST_LISTED]}
    left, right = st.columns([5, 2])
    with right:
        names = list(photos)
        photo = photos[names[controls.choice(
            "Photo", "measure.ruler", range(len(names)), format=names.__getitem__, buttons=False,
            help="One that shows a ruler or a scale bar.",
        )]]  # fmt: skip
    with left:
        component: Any = st.components.v2.component("shapewright_ruler", html=_HTML, js=_JS)
        key = f"ruler-{photo.content_digest}"
        data = {"picture": backdrop(photo, 2000).picture, "width": photo.width, "height": photo.height}
        line = component(
            data=data | {"line": st.session_state.get(key, {}).get("line")}, key=key, on_line_change=lambda: None
        ).get("line")
    with right:
        pixels = math.dist(line[:2], line[2:]) if line else 0
        st.markdown(f"The line is **{pixels:,.1f} pixels** long." if pixels else "Drag along a length that you know.")
        length = st.number_input("Its real length", 1e-6, 1e9, 10.0, format="%g", help="In the unit below.")
        unit = controls.choice("In", "measure.ruler_unit", UNITS, buttons=False, help="The unit of that length.")
        st.button(
            "Use for all photos", type="primary", disabled=not pixels, on_click=_use, args=(pixels / length, unit)
        )


def _use(scale: float, unit: str) -> None:
    link.put(SCALE_FROM, "number")
    link.put(SCALE, f"{scale:.6g}")
    link.put(UNIT, unit, UNITS[0])
