"""`shapewright app`."""

import os
import runpy
import signal
import socket
import sys
from pathlib import Path

import click

from ..base.errors import ShapewrightError
from ..workspace.roles import make_keys, read_keys
from ..workspace.store import Workspace

ROOT = Path(__file__).resolve().parents[2]
LOOPBACK = ("127.0.0.1", "localhost")

workspace_option = click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder of projects.  [default: $SHAPEWRIGHT_WORKSPACE or ~/.shapewright]",
)


@click.command("app")
@click.option("--port", type=click.IntRange(1, 65535), help="[default: the first free one from 8501]")
@workspace_option
@click.option("--share", is_flag=True, help="Serve other machines too. Everyone then needs a key or a login.")
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1, or every address with --share]")
@click.option("--url", help="The address that visitors type, if a proxy stands before the app.")
@click.option("--new-keys", is_flag=True, help="Replace the access keys, which signs everyone out.")
@click.option("--cluster", metavar="ADDRESS", help="Run the app's sweeps on this Dask scheduler.")
@click.option("--browser/--no-browser", default=True, help="Open the app in a browser.")
def command(
    port: int | None,
    workspace: Path | None,
    share: bool,
    host: str | None,
    url: str | None,
    new_keys: bool,
    cluster: str | None,
    browser: bool,
) -> None:
    """Open the web app."""
    if not share and (url or (host and host not in LOOPBACK)):
        raise ShapewrightError("Serving other machines needs --share, which turns the access keys on.")
    root = Workspace(workspace).root
    host = host or ("0.0.0.0" if share else LOOPBACK[0])
    port = _free_port(host, port)
    login = root / "private" / "login.toml"
    if new_keys or (share and not read_keys(root) and not login.exists()):
        make_keys(root)
    address = (url or f"http://{socket.gethostname() if host in ('0.0.0.0', '::') else host}:{port}").rstrip("/")
    click.echo(f"Shapewright is at {address}\nProjects are kept in {root}")
    for role, key in read_keys(root).items() if share else ():
        click.echo(f"For {role}s: {address}/?key={key}")

    os.environ |= {
        "SHAPEWRIGHT_WORKSPACE": str(root),
        "SHAPEWRIGHT_SHARE": "1" if share else "",
        "SHAPEWRIGHT_CLUSTER": cluster or os.environ.get("SHAPEWRIGHT_CLUSTER", ""),
    }
    if __package__ != "core.cli":
        # Pages import `core`, not `shapewright.core`, and numba's cached loops remember the name they were built under.
        os.environ.setdefault("NUMBA_CACHE_DIR", str(root / "compiled"))
    sys.argv[1:] = [
        "run",
        str(ROOT / "app.py"),
        f"--server.address={host}",
        f"--server.port={port}",
        f"--server.headless={share or not browser}",
        *(f"--server.allowedHosts={name}" for name in (["*"] if share else LOOPBACK)),
        *([f"--server.corsAllowedOrigins={address}"] if url else []),
        *([f"--server.baseUrlPath={address.split('/', 3)[3]}"] if address.count("/") > 2 else []),
        *([f"--secrets.files={login}"] if login.exists() else []),
        "--browser.gatherUsageStats=false",
        "--logger.hideWelcomeMessage=true",
    ]
    for stop in (signal.SIGINT, signal.SIGTERM):  # Uvicorn raises the signal again once it has shut down.
        signal.signal(stop, lambda *_: sys.exit())
    runpy.run_module("streamlit", run_name="__main__")


def _free_port(host: str, asked: int | None) -> int:
    for port in [asked] if asked else range(8501, 8601):
        try:
            socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
            return port
        except OSError as error:
            cause = error.strerror
    raise ShapewrightError(f"Cannot listen on {host}, port {port}: {cause}. Try another --port.")
