"""Starts Streamlit for `shapewright app`, whose arguments are Streamlit's flags."""

import sys
from pathlib import Path

from streamlit.web import cli

from . import server

server.warm_up()
cli.main(["run", str(Path(__file__).resolve().parents[2] / "app.py"), *sys.argv[1:]], prog_name="streamlit")
