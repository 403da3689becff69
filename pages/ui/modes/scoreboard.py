"""The paper's claims, measured on the shapes at hand."""

import streamlit as st

from core.deformation.scoreboard import Record, Scoreboard
from core.figures.mode_charts import error_figure
from core.figures.shapes import TITLES

from .. import charts
from .study import ShapeStudy


def verdict(board: Scoreboard) -> None:
    headline, _, reason = board.verdict.partition(":")
    st.container(border=True).markdown(f"**:{'orange' if board.winner == 'kpca' else 'blue'}[{headline}]**:{reason}")


def show(board: Scoreboard, key: str = "heldout-error") -> None:
    """The verdict, the error curves and the table, for any page."""
    verdict(board)
    curves, table = st.columns(2, gap="large", vertical_alignment="center")
    with curves:
        charts.show(error_figure(board), key)
    table.table({TITLES[name]: _column(record) for name, record in board.by_name().items()}, border="horizontal")
    st.caption(
        f"Errors are Procrustes distances, from {board.method}; the mean shape alone gives {board.mean_error:.3f}. "
        "The goal is a tenth of that, or else the lowest error that both models reach. Specificity is how far a random "
        "shape from the model lies from the nearest real one. Lower is better in every row."
    )


def draw(study: ShapeStudy) -> None:
    show(study.scoreboard())


def _column(record: Record) -> dict[str, str]:
    return {
        "Error with one mode": f"{record.heldout_error[0]:.4f}",
        "Modes to reach the goal": str(record.modes_needed),
        "Specificity": f"{record.specificity:.4f}",
        "Time to fit, with any tuning": f"{record.fit_seconds * 1e3:,.1f} ms",
        "Time to project a shape": f"{record.projection_seconds * 1e6:,.0f} µs",
        "Stored": f"{record.bytes_stored / 1e3:,.1f} kB",
    }
