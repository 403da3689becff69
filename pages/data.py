"""Photos and boxes: bring them in, look, draw, check, split and export."""

import streamlit as st

from core.data.colours import class_colours
from core.data.counts import class_counts, counted
from core.data.dataset import Dataset
from core.figures.counts import MAX_BARS, counts_figure
from pages.ui import charts, controls, page, state
from pages.ui.data import adding, checking, downloads, editor, gallery, saving, splitting, widgets

VIEWS = {"Photos": "Photos", "Draw": "Draw boxes", "Check": "Check crops", "Split": "Split", "Export": "Export"}
STYLE = """<style>
.st-key-views [data-testid="stWidgetLabel"] { display: none; }
@media (max-width: 640px) { .st-key-views button { padding-inline: 0.5rem; } }
</style>"""


def overview(dataset: Dataset) -> None:
    left, right = st.columns(2, gap="medium", border=True)
    with left:
        adding.draw()
    with right:
        counts = class_counts(dataset.photos)
        boxes = sum(count.boxes for count in counts.values())
        totals = counted(len(dataset.photos), "photo"), counted(boxes, "box"), counted(len(counts), "class")
        st.markdown(" · ".join(f"**{total}**" for total in totals))
        if counts:
            figure = counts_figure(counts, class_colours(dataset.photos), 130 if len(counts) <= 4 else 200)
            charts.show(figure, "counts", buttons=())
        if len(counts) > MAX_BARS:
            st.caption(f"The {MAX_BARS} largest classes.")
        actions = st.container(horizontal=True)
        unlabelled = [index for index, photo in enumerate(dataset.photos) if not photo.labelled]
        if unlabelled and state.can_change_data():
            label = f"Box {counted(len(unlabelled), 'unlabelled photo')}"
            actions.button(label, type="primary", icon=":material/crop_free:", on_click=widgets.open_editor,
                           args=(unlabelled[0],))  # fmt: skip
    gallery.problems(dataset)
    gallery.draw(dataset)
    with actions:  # This comes last, so that the gallery does not wait for it.
        checking.notice(dataset)


def export(dataset: Dataset) -> None:
    left, right = st.columns(2, gap="medium", border=True)
    with left:
        kind = downloads.label_downloads(dataset, "labels")
    with right:
        downloads.preview(dataset, kind)
    page.link("Detect", "Detections are exported from the Detect page")


editor.store()  # This precedes the sidebar, because the first edit of a sample makes a new data set.
page.start("Data")
saving.show_complaint()
with page.advice(stop=True):
    st.html(STYLE)
    with st.container(key="views", horizontal=True, horizontal_alignment="distribute"):
        view = controls.choice("View", widgets.VIEW, list(VIEWS), help="", format=VIEWS.__getitem__, buttons=True)
        saving.undo_button()
    show = {"Photos": overview, "Draw": editor.draw, "Check": checking.draw, "Split": splitting.draw, "Export": export}
    show[view](state.dataset())
page.finish()
