"""Plotly's script, served from its Python package."""

from pathlib import Path

import plotly
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from .gate import url_path

_LIBRARY = f"plotly-{plotly.__version__}.min.js"


def address() -> str:
    """It changes with the version, so a browser may keep the script, and its compiled form, for good."""
    return url_path(_LIBRARY)


def _send_library(_: Request) -> FileResponse:
    # Like Streamlit's own scripts it goes uncompressed, which is quicker on one machine or network.
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Content-Encoding": "identity"}
    return FileResponse(Path(plotly.__file__).with_name("package_data") / "plotly.min.js", headers=headers)


ROUTE = Route(f"/{{base:path}}{_LIBRARY}", _send_library)
