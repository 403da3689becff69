"""The pages, in the order in which each leads to the next."""

from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from . import access, link, scripts, style
from .controls import presenting

FOLDER = Path(__file__).resolve().parents[1]
_ICON = (FOLDER / "ui" / "icon.svg").read_text(encoding="utf-8")


class About(NamedTuple):
    title: str
    lead: str


PAGES = {
    "Home": About("Shapewright", "Box a few photos of a thing. Watch its shape being learnt. Find it in new photos."),
    "Tour": About("A tour of the method", "Both papers in ten minutes, one picture at a time."),
    "Data": About("Photos and boxes", "Pick a sample or bring your own photos. A box round each object is enough."),
    "Stages": About("Learning the shape", "From boxes to one clean outline, stage by stage."),
    "Modes": About("How the shape bends", "The main ways in which it varies, by PCA and by kernel PCA."),
    "Clusters": About("Kinds and viewpoints", "Random hashes sort the photos into groups that look alike."),
    "Kernels": About("Weighing the evidence", "A classifier learns how far to trust each way of comparing photos."),
    "Detect": About("Finding the object", "The learnt shape is sought in new photos and fitted to their edges."),
    "Measure": About("Measuring and comparing", "Sizes and shapes of every object, and whether groups differ."),
    "Explore": About("Trying settings", "Sweep some settings, weigh accuracy against time, and adopt the best run."),
    "Projects": About("Projects", "Data sets, runs and models that last, and the jobs that make them."),
}


def path(name: str) -> Path:
    return FOLDER / f"{name.lower()}.py"


def names() -> list[str]:
    return [name for name in PAGES if path(name).exists()]


def _register(shown: bool) -> Any:
    """Tell Streamlit the pages, and get the one that was asked for."""
    first, *rest = names()
    pages = [
        st.Page(path(first), title=first, url_path="start", default=True),
        *(st.Page(path(name), title=name) for name in rest),
        st.Page(path(first), title=first, visibility="hidden"),  # The default page answers only to the bare address.
    ]
    return st.navigation(pages, position="top" if shown else "hidden")


def admit() -> Any:
    """Set up what all pages share and give the page that was asked for, or end the run at the sign-in form."""
    link.read_address()
    st.set_page_config(page_icon=_ICON, layout="wide")
    style.apply(presenting())
    scripts.run("link")
    scripts.run("uploads")
    page = _register(shown=access.role() is not None)
    access.require(page.title)
    if (wanted := access.resume()) in names():
        st.switch_page(path(wanted))
    st.logo(_ICON, size="large")
    return page
