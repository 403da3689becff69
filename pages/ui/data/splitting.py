"""Which photos train and which test."""

import streamlit as st

from core.base.digest import digest
from core.data.colours import class_colours
from core.data.counts import class_counts, counted
from core.data.dataset import Dataset
from core.data.split import HELD_OUT, assign_split, has_own_split
from core.figures.counts import counts_figure

from .. import charts, controls, state
from . import saving


def draw(dataset: Dataset) -> None:
    has_split = has_own_split(dataset)
    now, proposed = st.columns(2, gap="medium", border=True)
    with now:
        st.subheader("As it is", anchor=False)
        _show(dataset, "split-now")
        if has_split:
            st.caption("Test and validation photos are kept from training, and models are scored on them.")
        else:
            st.caption("No photo is held out, so a model's score would flatter it.")
    with proposed:
        st.subheader("A new split", anchor=False)
        preview, left, right = st.container(), *st.columns(2)
        with left:
            help = "The share of each class's photos that is held out. All boxes of a photo stay together."
            share = controls.slider("Test share, %", "photos.test", 30, 0, 90, step=5, help=help) / 100
        with right:
            seed = controls.slider("Seed", "photos.seed", 0, 0, 99, help="The same seed gives the same split.")
        key = digest("split", state.dataset_key(), share, seed)
        split = state.memory().fetch(key, Dataset, lambda: assign_split(dataset, share, seed))
        with preview:
            _show(split, "split-new")
        # A split that exists may be the data's own, which nothing could bring back.
        label = "Save as a new data set" if has_split else "Use this split"
        if st.button(label, type="primary", icon=":material/call_split:", disabled=not state.can_change_data()):
            if has_split:
                name = state.dataset_name().partition(" · ")[0]
                state.set_dataset(split, f"{name} · {share:.0%} test, seed {seed}")
            else:
                saving.save(lambda latest: assign_split(latest, share, seed))
            st.rerun()


def _show(dataset: Dataset, key: str) -> None:
    held = sum(photo.split in HELD_OUT for photo in dataset.photos)
    st.markdown(f"**{counted(len(dataset.photos) - held, 'photo')}** for training, **{held:,}** held out")
    if counts := class_counts(dataset.photos):
        charts.show(counts_figure(counts, class_colours(dataset.photos)), key, buttons=())
