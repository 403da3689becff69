"""Starts Streamlit for `shapewright app`, whose arguments are Streamlit's flags."""

import sys
from pathlib import Path

from streamlit import net_util
from streamlit.web import cli

from . import server

# Streamlit asks an outside service for this machine's address when a page of another origin tries to connect.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
server.warm_up()
cli.main(["run", str(Path(__file__).resolve().parents[2] / "app.py"), *sys.argv[1:]], prog_name="streamlit")
