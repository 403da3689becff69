"""A new photo's label, and which kernels decided it."""

import streamlit as st

from core.base.text import markdown_text
from core.classification.examples import Examples
from core.classification.study import THUMBNAIL_SIDE, Study
from core.figures.clusters import group_name
from core.figures.drawing import jpeg_uri
from core.figures.kernels import votes_figure
from core.mkl.classifier import Features
from core.mkl.evidence import explain
from core.mkl.settings import MklSettings

from .. import charts, controls, link, uploads
from . import source

_EXAMPLES = 9
_UPLOAD, _PHOTO = "classifying", "kernels.photo"


def draw(study: Study, settings: MklSettings) -> None:
    model = source.classifier(study, settings)
    result = st.container()
    new = source.new_photos(study, "Classify your own photos or a video", _UPLOAD)
    examples, features = new or _stand_ins(study)
    if upload := uploads.held(_UPLOAD):
        # Once after each drop or removal, the page turns to the newest photo.
        sources = [item.photo.source for item in examples.items]
        upload.read(lambda _: link.put(_PHOTO, upload.newest_among(sources), 0), _PHOTO)
    verdicts = explain(model.classifier, features)
    left, right = result.columns([1, 2], gap="large")
    with left:
        row = controls.choice(
            "Photo", _PHOTO, range(len(examples)), format=lambda row: examples.items[row].name, buttons=False,
            help="The photo whose verdict is explained.",
        )  # fmt: skip
        source.tiles([jpeg_uri(examples.items[row].pixels(480))], width=200)
        if not new and not study.examples.held_out.any():
            st.caption("A training photo. Upload one below for a fair test.")
    verdict = verdicts[row]
    with right:
        chance = min(verdict.probabilities[verdict.winner], 0.999)
        st.subheader(f"{markdown_text(model.labels[verdict.winner])}, {chance:.1%}", anchor=False)
        joined = f"It joins {group_name(verdict.group).lower()}. " if model.classifier.model.recipe.grouped else ""
        leader = markdown_text(study.titles[verdict.votes.argmax()])
        st.markdown(f"{joined}**{leader}** did most to put it ahead of {markdown_text(model.labels[verdict.rival])}.")
        charts.show(votes_figure(verdict, study.titles, model.labels), "votes", least=440)
    if new and len(examples) > 1:
        captions = [f"{model.labels[v.winner]} {v.probabilities[v.winner]:.0%}" for v in verdicts]
        source.tiles([jpeg_uri(item.pixels(THUMBNAIL_SIDE)) for item in examples.items], captions, 104)


def _stand_ins(study: Study) -> tuple[Examples, Features]:
    """Photos to explain until some are uploaded: held-out ones if there are any."""
    held = study.examples.held_out.nonzero()[0]
    rows = held if len(held) else study.training
    rows = rows[:: -(-len(rows) // _EXAMPLES)]
    return study.examples.take(rows), {name: vectors[rows] for name, vectors in study.features.items()}
