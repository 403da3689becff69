"""What the classifier learnt."""

import io

import numpy as np
import streamlit as st

from core.base import storage
from core.classification.classifier import FILE_KIND, FILE_VERSION, PhotoClassifier
from core.classification.study import Study
from core.figures.drawing import jpeg_uri
from core.figures.kernels import matrix_pictures, objective_figure, weights_figure
from core.mkl.classifier import Classifier
from core.mkl.evidence import kernel_matrices
from core.mkl.settings import MklSettings

from .. import charts, controls
from . import source


def draw(study: Study, settings: MklSettings) -> None:
    model = source.classifier(study, settings)
    classifier, machines = model.classifier, model.classifier.model.machines
    names = model.labels if len(machines) > 1 else (" against ".join(model.labels),)
    left, right = st.columns([2, 1], gap="medium")
    with right:
        machine = -1 if len(machines) == 1 else controls.choice(
            "Class", "kernels.class", range(-1, len(names)), buttons=False,
            format=lambda number: names[number] if number >= 0 else "Mean of all classes",
            help="Each class is told from the rest by a machine with weights of its own.",
        )  # fmt: skip
        shown = range(len(machines)) if machine < 0 else [machine]
        figure = objective_figure([machines[n].objectives for n in shown], [names[n] for n in shown], 260)
        charts.show(figure, "objective", least=270)
    with left:
        st.markdown(
            "**How far each group trusts each kernel**" if settings.grouped else "**How far each kernel is trusted**"
        )
        members = [study.training[classifier.groups == group] for group in range(classifier.weights.shape[1])]
        pictures = [[study.thumbnail(rows[(2 * n + 1) * len(rows) // 6]) for n in range(3)] for rows in members]
        charts.show(weights_figure(classifier.weights[shown].mean(0), study.titles, pictures), "weights", least=530)
    st.caption(_choice_made(classifier, settings))

    st.markdown("**The kernels, and their combination**")
    training = {name: rows[study.training] for name, rows in study.features.items()}
    matrices = kernel_matrices(classifier, training, study.classes[study.training], machine if machine >= 0 else None)
    *base, combined = (jpeg_uri(picture) for picture in matrix_pictures(matrices))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        source.tiles(base, study.titles, width=150)
    with right:
        source.tiles([combined], ["Combined"], width=260)
    st.caption(
        "Photos run along both sides, by group (the coloured edges) and then by class. Brighter pairs are more alike. "
        "Where groups have weights of their own, each group's square in the combination follows the kernel it trusts."
    )
    st.download_button(
        "Download this classifier", lambda: _file(model), "classifier.zip", icon=":material/download:",
        help="For `shapewright classify predict`.", on_click="ignore",
    )  # fmt: skip


def _choice_made(classifier: Classifier, settings: MklSettings) -> str:
    recipe = classifier.model.recipe
    if not recipe.steps:
        return "Cross-validation chose this kernel." if recipe.kernel >= 0 else "This method learns no weights."
    grouped = "a mix for each group" if recipe.grouped else "one mix for all photos"
    products = f", products of kernels at λ = {recipe.hadamard:g}" if recipe.hadamard else ", no products of kernels"
    text = f"{'Cross-validation chose' if settings.tune else 'As set:'} {grouped}{products}"
    text += f" and shrinkage {recipe.shrinkage:g}."
    if settings.grouped and settings.tune and not recipe.grouped and np.any(classifier.groups):
        text += " Weights for each group did no better here. Switch tuning off to see them."
    return text


def _file(model: PhotoClassifier) -> bytes:
    file = io.BytesIO()
    storage.dump(model, file, kind=FILE_KIND, version=FILE_VERSION)
    return file.getvalue()
