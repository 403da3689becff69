"""A stand-in for the manual's nginx on loopback: it passes one path on to the app, WebSockets included."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def proxy(port, prefix):
    """Gives the server, with its `url` and the list of paths outside `prefix` that it `refused`."""

    class Handler(BaseHTTPRequestHandler):
        rbufsize = 0  # The body must stay in the socket until it is passed on.

        def forward(self):
            if not self.path.startswith(f"{prefix}/"):
                self.server.refused.append(self.path)
                return self.send_error(404)
            if not self.headers["Upgrade"]:
                del self.headers["Connection"]
                self.headers["Connection"] = "close"
            headers = [*self.headers.items(), ("X-Forwarded-For", "127.0.0.1"), ("X-Forwarded-Proto", "http")]
            head = "\r\n".join([self.requestline, *(f"{name}: {value}" for name, value in headers), "", ""])
            with socket.create_connection(("127.0.0.1", port)) as app, suppress(OSError):
                app.sendall(head.encode("latin-1"))
                other = {app: self.connection, self.connection: app}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                    other[ready].sendall(data)
            return None

        do_GET = do_HEAD = do_PUT = do_DELETE = forward

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.refused = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
