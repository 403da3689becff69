"""The steps of the second paper, on the sample made for it."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.figures.clusters import group_name, map_figure, toy_table_figure
from core.figures.kernels import weights_figure
from core.grouping.groups import GroupSettings
from core.grouping.toy import flat_toy
from core.mkl.settings import MklSettings

from .. import charts, controls, gallery, page
from ..kernels import source


def hashes(place: DeltaGenerator) -> None:
    with place:
        width = controls.slider(
            "Bucket width w", "tour.width", 1.0, 0.2, 4.0, step=0.1, help="The gap between lines, in median distances."
        )
        controls.reset_button("tour.width")
    gallery.fitted(toy_table_figure(flat_toy(width, 3, 12, 0), 0), "hashes", 1.3)


def groups(place: DeltaGenerator) -> None:
    with place:
        most = controls.slider("Most groups", "tour.groups", 3, 1, 6, help="Buckets are merged into at most this many.")
        controls.reset_button("tour.groups")
    study = source.study("kinds")
    found = study.groups(GroupSettings(max_groups=most, pick_count=False))
    names, hovers = list(map(group_name, range(found.count))), [item.name for item in study.examples.items]
    gallery.fitted(map_figure(study.placed().points, found.labels, names, hovers, study.thumbnail), "groups", 1.2)


def weights(place: DeltaGenerator) -> None:
    with place:
        shared = controls.toggle("One set of weights", "tour.shared", help="Plain MKL, which has no groups.")
    study = source.study("kinds")
    with page.progress() as progress:
        classifier = study.model(MklSettings(method="mkl" if shared else "e2lsh-mkl", tune=False), progress).classifier
    members = [study.training[classifier.groups == group] for group in range(classifier.weights.shape[1])]
    pictures = [[study.thumbnail(row) for row in rows[np.arange(1, 6, 2) * len(rows) // 6]] for rows in members]
    charts.show(weights_figure(classifier.weights.mean(axis=0), study.titles, pictures), "weights", least=530)
    st.caption(
        "The task is to tell where a synthetic find is from. A butterfly's habitat shows only in its colour, a leaf's "
        "in its outline, an egg's in its markings."
    )
