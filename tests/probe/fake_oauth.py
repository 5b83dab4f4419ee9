"""The fake HTTP server behind an OAuth authorization server that approves everyone."""

import base64
import hashlib
import json
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.probe.fake_http import Handler

CODE, REFRESH_TOKEN = "the-code", "the-refresh-token"


class OAuthHandler(Handler):
    """It issues the spec's `token`. With `declines`, the person says no."""

    def do_GET(self):  # noqa: N802
        url, origin = urlsplit(self.path), self.server.origin
        if url.path.startswith("/.well-known/oauth-protected-resource"):
            return self.send_json({"resource": self.server.url, "authorization_servers": [origin]})
        if url.path == "/.well-known/oauth-authorization-server":
            endpoints = {
                f"{name}_endpoint": f"{origin}/{name}" for name in ("authorization", "token", "registration")
            }
            return self.send_json(
                {"issuer": origin, "code_challenge_methods_supported": ["S256"], **endpoints}
            )
        if url.path != "/authorization":
            return super().do_GET()
        asked = self.server.asked = dict(parse_qsl(url.query))
        answer = {"error": "access_denied"} if self.server.spec.get("declines") else {"code": CODE}
        location = f"{asked['redirect_uri']}?{urlencode({**answer, 'state': asked['state']})}"
        return self.send(302, headers={"Location": location})

    def do_POST(self):  # noqa: N802
        if self.path not in ("/registration", "/token"):
            return super().do_POST()
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/registration":
            return self.send_json({**json.loads(body), "client_id": "a-client"}, 201)
        if not self.is_granted(dict(parse_qsl(body))):
            return self.send_json({"error": "invalid_grant"}, 400)
        spec = self.server.spec
        tokens = {"access_token": spec["token"], "refresh_token": REFRESH_TOKEN, "token_type": "Bearer"}
        return self.send_json({**tokens, "expires_in": 3600})

    def is_granted(self, form):
        if form["grant_type"] == "refresh_token":
            return form["refresh_token"] == REFRESH_TOKEN
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        return (form["code"], challenge) == (CODE, self.server.asked["code_challenge"])

    def send_json(self, value, status=200):
        self.send(status, json.dumps(value).encode(), {"Content-Type": "application/json"})
