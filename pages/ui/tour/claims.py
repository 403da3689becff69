"""Each paper's claims beside their measurements."""

import html
from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.base.digest import digest
from core.formats.shapes.samples import SHAPE_SAMPLES
from core.teaching import claims
from core.teaching.claims import Finding

from .. import controls, page, state
from ..kernels import source
from ..stages.view import StageView
from .bending import learnt_study, sample_study

_MARKS = {
    claims.HOLDS: ("✓", "0, 179, 134"),
    claims.PARTLY: ("◐", "230, 159, 0"),
    claims.TIE: ("≈", "138, 143, 152"),
    claims.FAILS: ("✗", "213, 94, 0"),
}
_STYLE = """<style>
.claims > div {
  display: grid; grid-template-columns: 5fr 11rem 6fr; gap: 0.2rem 1rem; align-items: center; padding: 0.45rem 0;
  border-bottom: 1px solid rgba(138, 143, 152, 0.3); line-height: 1.3;
}
.claims b { font-weight: 600; }
.claims .verdict { justify-self: start; padding: 0.15rem 0.7rem; border-radius: 1rem; white-space: nowrap; }
@media (max-width: 640px) { .claims > div { grid-template-columns: 1fr; } }
</style>"""


def first(place: DeltaGenerator) -> None:
    names = {f"learnt:{label}": f"{label}, learnt from boxes" for label in state.training().labels}
    names = {key: f"{sample.title} (sample)" for key, sample in SHAPE_SAMPLES.items()} | names
    with place:
        key = controls.choice(
            "Shapes", "tour.shapes", list(names), format=names.__getitem__, buttons=False,
            help="A sample, or the shapes learnt from the current photos.",
        )  # fmt: skip
    if key in SHAPE_SAMPLES:
        study = sample_study(key)
    else:
        study = learnt_study(StageView.of(key.partition(":")[2], state.settings()))
    board = study.scoreboard()
    _table(study.cached("claims", list, lambda: claims.shape_findings(study.sample.points, board, state.seed())))
    st.caption(f"{study.sample.summary}; errors from {board.method}.")


def second(place: DeltaGenerator) -> None:
    with place:
        chosen = source.choose()
    study = source.study(chosen)
    with page.progress() as progress:
        _table(state.memory().fetch(
            digest("claims", study.key), list,
            lambda: claims.grouping_findings(study, state.seed()) + claims.kernel_findings(study, progress),
        ))  # fmt: skip
    source.footnote(chosen, study)


def _table(findings: Sequence[Finding]) -> None:
    rows = []
    for finding in findings:
        mark, colour = _MARKS[finding.verdict]
        verdict = f'<span class="verdict" style="background: rgba({colour}, 0.25)">{mark} {finding.verdict}</span>'
        rows.append(
            f"<div><b>{html.escape(finding.claim)}</b>{verdict}<span>{html.escape(finding.measured)}</span></div>"
        )
    st.html(_STYLE)
    st.html(f'<div class="claims">{"".join(rows)}</div>')
