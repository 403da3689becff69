"""The pretrained networks in the app. Only editors can make the server download them."""

import streamlit as st

from core.neural.weights import NETWORKS, has_extra

from . import actions, state, waiting


def offer_download() -> None:
    """While the settings ask for weights that are missing, say so, with a button for editors."""
    missing = [weights for weights in NETWORKS if state.settings().neural and not weights.at_hand()]
    if not missing or not has_extra():
        return
    what = f"{' and '.join(weights.title for weights in missing)} ({sum(one.megabytes for one in missing)} MB)"
    if not state.can_edit():
        st.caption(f"Only an editor can download {what}.")
    elif st.button(f"Download {what}", key="action:download-networks", icon=":material/download:", type="primary"):
        with waiting.advice_shown(), waiting.progress() as progress:
            actions.require_editor()
            for weights in missing:
                weights.download(progress)
            st.rerun()
