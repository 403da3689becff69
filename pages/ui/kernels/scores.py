"""Every method on the same kernels, and where the chosen one goes wrong."""

import numpy as np
import streamlit as st

from core.base.text import markdown_text
from core.classification.study import Study
from core.data.counts import counted
from core.figures.kernels import confusion_figure, methods_figure
from core.mkl.comparison import Trial
from core.mkl.settings import METHODS, MklSettings

from .. import charts, page
from . import source


def draw(study: Study, settings: MklSettings) -> None:
    with page.progress() as progress:
        trials = study.trials(settings, progress)
    left, right = st.columns([5, 4], gap="medium")
    with left:
        st.markdown(_table(trials))
    with right:
        charts.show(methods_figure(trials, 290), "methods")
    tested = study.examples.held_out.any()
    st.caption(
        (f"Scored on the {len(trials[0].rows):,} test photos." if tested else "Four-fold cross-validation by photo.")
        + f" Spread is the standard deviation over {'their quarters' if tested else 'the folds'}."
        + " Time is one fit on given kernels, tuning included."
    )
    trial = next(trial for trial in trials if trial.method == settings.method)
    left, right = st.columns([1, 1] if len(study.labels) <= 8 else [2, 1], gap="medium")
    with left:
        st.markdown(f"**What {METHODS[trial.method]} confuses.** Click a cell to see its photos.")
        figure = confusion_figure(trial, study.labels.tolist())
        picked = charts.show(figure, "confusion", picking=True)
    with right:
        _photos(study, trial, picked.number if picked else None)


def _table(trials: list[Trial]) -> str:
    best = max(trial.accuracy for trial in trials)
    lines = ["| Method | Accuracy | Spread | AP | Time |", "|---|--:|--:|--:|--:|"]
    for trial in trials:
        cells = [METHODS[trial.method], f"{trial.accuracy:.1%}", f"±{trial.spread:.1%}"]
        cells += [f"{trial.average_precision:.3f}", f"{1000 * trial.seconds:,.0f}&nbsp;ms"]
        lines.append("| " + " | ".join(f"**{cell}**" if trial.accuracy == best else cell for cell in cells) + " |")
    return "\n".join(lines)


def _photos(study: Study, trial: Trial, cell: int | None) -> None:
    """Those of one cell, or else every mistake."""
    if cell is None:
        chosen = np.flatnonzero(trial.truth != trial.predicted)
        st.markdown(f"**{counted(len(chosen), 'mistake')}** in {len(trial.rows):,}")
    else:
        truth, predicted = divmod(cell, len(study.labels))
        chosen = np.flatnonzero((trial.truth == truth) & (trial.predicted == predicted))
        names = [markdown_text(study.labels[label]) for label in (truth, predicted)]
        st.markdown(f"{counted(len(chosen), 'photo')} of **{names[0]}** labelled **{names[1]}**")
    captions = [f"{study.labels[trial.truth[n]]} → {study.labels[trial.predicted[n]]}" for n in chosen]
    source.gallery(
        study, trial.rows[chosen].tolist(), 24, captions if cell is None else (), 116 if cell is None else 84
    )
