"""The fake server over streamable HTTP, on a loopback port."""

import json
import socket
import threading
import uuid
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.probe.fake_server import FakeServer, advertises


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        spec, server = self.server.spec, self.server
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.seen.append((self.path, self.headers))
        if (token := spec.get("token")) and self.headers["Authorization"] != f"Bearer {token}":
            return self.send(401, headers={"WWW-Authenticate": "Bearer"})
        if "refusal" in spec:
            status, body, challenge = spec["refusal"]
            return self.send(status, body.encode(), {"WWW-Authenticate": challenge} if challenge else {})
        if spec.get("redirect") and self.path == "/mcp":
            return self.send(307, headers={"Location": spec["redirect"]})
        if "status" in spec:
            return self.send(spec["status"], b"<h1>Hello</h1>", {"Content-Type": "text/html"})
        session = self.headers["Mcp-Session-Id"]
        if message.get("method") == "initialize":
            session = uuid.uuid4().hex
            server.sessions[session] = advertises(message)
        if session not in server.sessions:
            return self.send(spec.get("unknown_session", 404))
        if "id" not in message:
            return self.send(202)
        if spec.get("faults", {}).get(message["method"]) == "crash":
            return None
        if not (reply := FakeServer(spec).answer(message, server.sessions[session])):
            return server.closing.wait()
        kind, body = "application/json", reply
        if spec.get("sse"):
            kind, body = "text/event-stream", b"data: %s\n\n" % reply
        return self.send(200, body, {"Content-Type": kind, "Mcp-Session-Id": session})

    def do_OPTIONS(self):
        self.send(204 if self.server.spec.get("cors", True) else 405)

    def do_GET(self):
        self.server.seen.append((self.path, self.headers))
        if (script := self.server.spec.get("files", {}).get(self.path)) is None:
            return self.send(405 if self.path.startswith("/mcp") else 404)
        kind = "text/html" if self.path.endswith(".html") else "text/javascript"
        return self.send(200, script.encode(), {"Content-Type": kind})

    def do_DELETE(self):
        self.send(200)

    def send(self, status, body=b"", headers=None):
        with suppress(OSError):
            self.send_response(status)
            cors = {"Access-Control-Allow-Origin": "*"} if self.server.spec.get("cors", True) else {}
            for name, value in {"Content-Length": len(body), **cors, **(headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serve_http(spec, handler=Handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.spec, server.sessions, server.seen, server.closing = spec, {}, [], threading.Event()
        server.origin = f"http://127.0.0.1:{server.server_port}"
        server.url = f"{server.origin}/mcp"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@contextmanager
def sdk_over_http(html, era):
    """On the official SDK. `modern` refuses initialize, and `broken` fails a read in the 2026 era."""
    import uvicorn
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("sdk", log_level="CRITICAL")
    server.resource("ui://sdk/view", name="view", mime_type="text/html;profile=mcp-app")(lambda: html)
    server.tool("show", meta={"ui": {"resourceUri": "ui://sdk/view"}})(lambda: "Sunny")
    inner = server.streamable_http_app()

    async def app(scope, receive, send):
        method = dict(scope.get("headers", ())).get(b"mcp-method")
        is_refused = {"modern": method is None, "broken": method == b"resources/read"}.get(era)
        if scope["type"] != "http" or not is_refused:
            return await inner(scope, receive, send)
        body = {"jsonrpc": "2.0", "id": json.loads((await receive())["body"])["id"]}
        await send(
            {
                "type": "http.response.start",
                "status": 400,
                "headers": [(b"content-type", b"application/json")],
            }
        )
        error = {"error": {"code": -32600, "message": "Not in this era"}}
        return await send({"type": "http.response.body", "body": json.dumps(body | error).encode()})

    runner = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=runner.run, args=[[listener]])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        thread.start()
        try:
            yield url
        finally:
            runner.should_exit = True
            thread.join()
