"""A small MCP server whose faults a JSON file describes: `fake_server.py SPEC` speaks stdio.

It uses no SDK, so that it starts at once and can break any rule.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


class FakeServer:
    def __init__(self, spec):
        self.spec = spec

    def answer(self, message, advertised):
        """The reply as bytes, or None."""
        method, params = message.get("method"), message.get("params") or {}
        if log := self.spec.get("log"):
            with open(log, "a", encoding="utf-8") as file:
                print(json.dumps({"method": method, "params": params}), file=file)
        fault = self.spec.get("faults", {}).get(method)
        fault = self.spec.get("faults", {}).get(params.get("name"), fault)  # of one tool
        if isinstance(fault, float):
            time.sleep(fault)
        if "id" not in message or fault == "hang":
            return None
        if fault == "crash":
            print(self.spec.get("last_words", "boom"), file=sys.stderr, flush=True)
            os._exit(3)
        if fault == "huge":
            return b'{"jsonrpc":"2.0","id":%d,"result":{"x":"%s"}}' % (message["id"], b"x" * 100 * 2**20)
        body = fault if isinstance(fault, dict) else self._body(method, params, advertised, fault)
        return json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}).encode()

    def _body(self, method, params, advertised, fault):
        spec = self.spec
        if method == "initialize":
            info = {"name": spec.get("name", "fake"), "version": "1"}
            offers = {"tools": {}, "resources": {}}
            return {"result": {"protocolVersion": "2025-06-18", "capabilities": offers, "serverInfo": info}}
        if method in ("tools/list", "resources/list"):
            kind = method.partition("/")[0]
            items, page = spec[kind], int(params.get("cursor", 0))
            if spec.get("conditional") and not advertised:
                items = [{**each, "_meta": {}} for each in items]
            last = {"endless": False, "circle": False}.get(fault, page + 1 >= len(items))
            more = {} if last else {"nextCursor": "1" if fault == "circle" else str(page + 1)}
            return {"result": {kind: items[page : page + 1], **more}}
        if method == "resources/read" and params["uri"] in spec["views"]:
            if "view_file" in spec:
                spec["views"][params["uri"]][0]["text"] = Path(spec["view_file"]).read_text("utf-8")
            return {"result": {"contents": spec["views"][params["uri"]]}}
        if method == "resources/read":
            return {"error": {"code": -32002, "message": "Resource not found"}}
        if method == "ping":
            return {"result": {}}
        if method == "tools/call":
            return {"result": spec["result"]}
        return {"error": {"code": -32601, "message": "Method not found"}}


def advertises(message):
    return "io.modelcontextprotocol/ui" in message["params"]["capabilities"].get("extensions", {})


def serve_stdio(spec):
    server, advertised = FakeServer(spec), False
    if (lock := spec.get("lock")) and Path(lock).exists():
        sys.exit("already running")
    if lock:
        Path(lock).touch()
    for detached in spec.get("children", ()):
        child = [sys.executable, "-c", "import time; time.sleep(600)", sys.argv[1]]
        subprocess.Popen(child, start_new_session=detached)
    if spec.get("daemon"):  # it leaves the process group, and its parent exits
        sleeper = [sys.executable, "-c", "import time; time.sleep(600)", sys.argv[1]]
        launch = f"import subprocess; subprocess.Popen({sleeper!r}, start_new_session=True)"
        subprocess.run([sys.executable, "-c", launch], check=True)
    if banner := spec.get("stdout"):
        print(banner, flush=True)
    if spec.get("echo_folder"):
        print(f"in {os.getcwd()}", file=sys.stderr, flush=True)
    if spec.get("echo"):
        print(*sys.argv[2:], *(os.environ.get(name) for name in spec["echo"]), file=sys.stderr, flush=True)
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if message.get("method") == "initialize":
            advertised = advertises(message)
        if reply := server.answer(message, advertised):
            sys.stdout.buffer.write(reply + b"\n")
            sys.stdout.buffer.flush()
    if spec.get("stubborn"):
        import signal

        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(600)


if __name__ == "__main__":
    serve_stdio(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))
