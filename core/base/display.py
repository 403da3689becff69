"""Results that draw themselves in a notebook."""

import importlib
from typing import Any


def notebook_figures() -> Any:
    """`figures.notebook`. It lies above the results that it draws and needs Plotly, so it is loaded only on request."""
    return importlib.import_module("..figures.notebook", __package__)


class Drawn:
    """Jupyter shows an instance by the picture that `figures.notebook.as_html` has for its type."""

    def _repr_html_(self) -> str | None:
        return notebook_figures().as_html(self)
