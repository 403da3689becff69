"""The pictures of the current data and settings."""

import streamlit as st

from core.base.digest import digest
from core.figures.story import SHOWN, Story, stored_stories

from .. import state


def is_stored() -> bool:
    return state.chosen() in SHOWN and not (state.settings().changed() or state.seed())


def current() -> Story:
    if is_stored():
        return stored_stories()[state.chosen()]
    from core.figures.storyboard import leading_label, tell_story

    from ..stages.view import StageView

    model, settings = state.model(), state.settings()
    label = leading_label(state.training())
    stages = StageView.of(label if label in model.labels else model.labels[0], settings).stages
    key = digest("story", state.dataset_key(), settings, state.seed(), model.labels)
    with st.spinner("Searching the photos"):
        return state.memory().fetch(key, Story, lambda: tell_story(state.dataset(), model, stages))
