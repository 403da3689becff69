"""Which photos train and which test."""

from typing import Any

import streamlit as st

from core.base.digest import digest
from core.base.text import markdown_text
from core.data.colours import class_colours
from core.data.counts import class_counts, counted
from core.data.dataset import Dataset
from core.data.split import HELD_OUT, assign_split, has_own_split
from core.figures.counts import counts_figure
from core.workspace.splits import for_run

from .. import actions, charts, controls, state
from . import saving


def draw(dataset: Dataset) -> None:
    has_split = has_own_split(dataset)
    now, proposed = st.columns(2, gap="medium", border=True)
    with now:
        st.subheader("As it is", anchor=False)
        _show(dataset, "split-now")
        scored = for_run(dataset)
        if scored.score:
            st.caption(f"Models are scored on {counted(len(scored.score), f'{scored.name} photo')}.")
        elif has_split:
            st.warning("None of the held-out photos can be scored. Make a new split.", icon=":material/warning:")
        else:
            st.caption("No photo is held out, so a model's score would flatter it.")
        if scored.note:
            st.warning(markdown_text(scored.note), icon=":material/content_copy:")
    with proposed:
        st.subheader("A new split", anchor=False)
        preview, left, right = st.container(), *st.columns(2)
        with left:
            help = "The share of each class's boxed photos that is held out. Copies of one photo stay on one side."
            share = controls.slider("Test share, %", "photos.test", 30, 0, 90, step=5, help=help) / 100
        with right:
            seed = controls.slider("Seed", "photos.seed", 0, 0, 99, help="The same seed gives the same split.")
        key = digest("split", state.dataset_key(), share, seed)
        split = state.memory().fetch(key, Dataset, lambda: assign_split(dataset, share, seed))
        with preview:
            _show(split, "split-new")
        useless = share > 0 and not for_run(split).score
        if useless:
            st.warning("This split holds out no photo with a box. Box more photos, or raise the test share.")
        look: dict[str, Any] = {"anyone": True, "disabled": useless or not state.can_change_data()}

        def use() -> None:
            saving.save(lambda latest: assign_split(latest, share, seed), "the new split")

        def save_as_new() -> None:
            state.set_dataset(split, f"{state.dataset_name().partition(' · ')[0]} · {share:.0%} test, seed {seed}")
            saving.forget_changes()

        with st.container(horizontal=True):
            # A split that exists may be the data's own, so the first offer is to keep it.
            if scored.score:
                actions.button("Save as a new data set", f"copy:{key}", save_as_new, type="primary", **look)
            actions.button("Use this split", f"use:{key}", use, type="secondary" if scored.score else "primary", **look)


def _show(dataset: Dataset, key: str) -> None:
    held = sum(photo.split in HELD_OUT for photo in dataset.photos)
    st.markdown(f"**{counted(len(dataset.photos) - held, 'photo')}** for training, **{held:,}** held out")
    if counts := class_counts(dataset.photos):
        charts.show(
            counts_figure(counts, class_colours(dataset.photos), 150 if len(counts) <= 3 else 230), key, buttons=()
        )
