"""Multiple kernel learning: the weights, the methods compared, and a verdict on a new photo."""

import streamlit as st

from core.mkl.settings import METHODS, MklSettings
from pages.ui import controls, page, uploads
from pages.ui.kernels import scores, source, verdicts, weights

VIEWS = {
    "weights": ("Weights and kernels", weights.draw),
    "methods": ("Methods compared", scores.draw),
    "classify": ("Classify a photo", verdicts.draw),
}
PANEL = ("tune", "cost", "hadamard", "shrinkage", "kernel_width", "balance", "steps", "folds", "groups.max_groups")

page.start("Kernels")

with st.sidebar:
    chosen = source.choose()
    controls.choice(
        "Method", "mkl.method", list(METHODS), default=MklSettings().method, format=METHODS.__getitem__,
        help="From one kernel alone, through one mix for all photos, to a mix for each group.",
    )  # fmt: skip
    settings = controls.settings_panel(MklSettings(), "mkl", only=PANEL)
    source.descriptor_controls()
    upload = None
    if chosen != "boxes":
        with controls.advanced("Your own features"):
            upload = uploads.uploader(
                "NPY or CSV, one more kernel each", "kernels.features",
                help="One row a photo: a CSV names each, an NPY follows their sorted names.",
            )  # fmt: skip

view = controls.choice(
    "View", "kernels.view", list(VIEWS), format=lambda key: VIEWS[key][0], buttons=True,
    help="What the classifier learnt, how it scores beside simpler ones, and what it makes of a new photo.",
)  # fmt: skip

with page.advice(stop=True):
    own = {str(file.path.relative_to(upload.folder)): file.path for file in upload.files} if upload else {}
    study = source.study(chosen, dict(sorted(own.items())))
with page.advice():
    VIEWS[view][1](study, settings)

source.footnote(chosen, study)
page.finish()
