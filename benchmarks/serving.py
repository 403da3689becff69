"""The app started on a free loopback port, for benchmarks and browser tests."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from .processes import ROOT


@dataclass(frozen=True)
class App:
    url: str
    workspace: Path
    process: psutil.Process

    def watch_memory(self) -> Callable[[], int]:
        """Gives a function that tells the server's peak megabytes since this call."""
        samples = [0]

        def watch() -> None:
            with suppress(psutil.Error):
                while True:
                    samples.append(self.process.memory_info().rss)
                    time.sleep(0.05)

        threading.Thread(target=watch, daemon=True).start()
        return lambda: max(samples) >> 20


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_app(workspace: Path, *flags: str, plain: bool = False, port: int | None = None) -> Iterator[App]:
    """`shapewright app`, or with `plain`, `streamlit run app.py`. It and its jobs are killed at the end."""
    port = port or free_port()
    if plain:
        command = ["streamlit", "run", "app.py", f"--server.port={port}", "--server.headless=true"]
    else:
        command = ["core", "app", f"--port={port}", "--host=127.0.0.1", "--no-browser"]
    environment = os.environ | {"SHAPEWRIGHT_WORKSPACE": str(workspace)}
    server = psutil.Popen(
        [sys.executable, "-m", *command, *flags], cwd=ROOT, env=environment, stdout=subprocess.DEVNULL
    )
    try:
        deadline = time.monotonic() + 120
        while not _answers(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The app did not start.")
            time.sleep(0.05)
        yield App(f"http://127.0.0.1:{port}", workspace, server)
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*server.children(recursive=True), server]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        server.wait()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
