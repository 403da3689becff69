"""A stand-in for ETHZ's server, on loopback."""

import hashlib
import io
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.inputs.making import PHOTO


def archive():
    files = {"README.txt": b"Shapes", "Swans/a.jpg": PHOTO, "Swans/a_edges.tif": PHOTO}
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as tar:
        for name, content in (files | {"Swans/a_swans.groundtruth": b"10 20 40 50\n"}).items():
            member = tarfile.TarInfo(f"ETHZShapeClasses-V1.2/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return out.getvalue()


@contextmanager
def mirror(monkeypatch, fault=""):
    """Points `fetch` at itself, and gives the list of requests that it gets."""
    content, requests = archive(), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(404 if fault == "gone" else 200)
            self.send_header("Content-Length", str(1 << 40 if fault == "huge" else len(content)))
            self.end_headers()
            self.wfile.write({"cut": content[:99], "altered": content[::-1]}.get(fault, content))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("SHAPEWRIGHT_ETHZ_URL", f"http://127.0.0.1:{server.server_port}/ethz.tgz")
        monkeypatch.setenv("SHAPEWRIGHT_ETHZ_SHA1", hashlib.sha1(content).hexdigest())
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield requests
        finally:
            server.shutdown()
