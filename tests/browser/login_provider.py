"""A stand-in OpenID Connect provider on loopback, which signs in whoever `email` names."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, auto_kid=True)
        self.email = self.nonce = ""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, address = self.server.url, urlsplit(self.path)
        if address.path == "/authorize":
            asked = dict(parse_qsl(address.query))
            self.server.nonce = asked["nonce"]
            self.send_response(302)
            self.send_header("Location", f"{asked['redirect_uri']}?{urlencode({'code': '1', 'state': asked['state']})}")
            self.end_headers()
        elif address.path == "/keys":
            self.answer(keys=[self.server.key.as_dict(private=False)])
        else:
            self.answer(
                issuer=url,
                authorization_endpoint=f"{url}/authorize",
                token_endpoint=f"{url}/token",
                jwks_uri=f"{url}/keys",
            )

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        provider, now = self.server, int(time.time())
        claims = {"iss": provider.url, "sub": provider.email, "aud": "app", "iat": now, "exp": now + 600}
        claims |= {"nonce": provider.nonce, "email": provider.email, "email_verified": True}
        token = jwt.encode({"alg": "RS256", "kid": provider.key.kid}, claims, provider.key)
        self.answer(access_token="unused", token_type="Bearer", id_token=token)

    def answer(self, **body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
