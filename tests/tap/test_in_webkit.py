"""The beacon in WebKitGTK. Safari and Claude's iOS app have the same engine."""

import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest

from tests.tap.samples import Host, diagnosis_of, named, recorded
from tests.tap.test_in_browser import CASES, bundles, spec_of, with_policy

pytestmark = [
    pytest.mark.skipif(
        not all(map(shutil.which, ("npm", "WebKitWebDriver", "xvfb-run"))), reason="needs WebKitGTK and npm"
    ),
    pytest.mark.xdist_group("tap-webkit"),
]
NAMES = ("healthy", "official_sdk", "client_info", "throws", "empty", "loading")
RELAY = """toServer = async (method, params) =>
    (await fetch("/", {method: "POST", body: JSON.stringify([method, params])})).json();"""


@contextmanager
def serving(page, host):
    turn = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(page.encode())

        def do_POST(self):
            with turn:
                reply = host.request(*json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.answer(json.dumps(reply).encode())

        def answer(self, body):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@contextmanager
def webkit():
    """Yield a function that sends a command to a WebDriver session."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = ["xvfb-run", "-a", "WebKitWebDriver", f"--port={port}"]
    driver = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL)
    transport = httpx2.HTTPTransport(retries=8)
    try:
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", transport=transport, timeout=90) as client:
            session = client.post("/session", json={"capabilities": {}}).json()["value"]["sessionId"]
            yield lambda path, **body: client.post(f"/session/{session}/{path}", json=body).raise_for_status()
            client.delete(f"/session/{session}")
    finally:
        os.killpg(driver.pid, signal.SIGTERM)
        driver.wait()


@pytest.fixture(scope="module")
def attempts(tmp_path_factory):
    host_script, sdk_widget = bundles(tmp_path_factory.mktemp("npm"))
    cases = {f"{name}_{kind}": CASES[name] for name in NAMES for kind in ("opaque", "own")}
    page = f"<!doctype html><body style='display: flex; flex-wrap: wrap'><script>{RELAY}</script>"
    host = Host(tmp_path_factory.mktemp("run"), spec_of(cases, sdk_widget))
    with host, serving(page, host) as url, webkit() as send:
        host.connect()
        mounts = [
            {
                "name": name,
                "html": with_policy(host.read(f"ui://cases/{name}")["text"]),
                "result": host.call(name),
            }
            | {"frameKind": name.rpartition("_")[2], "style": "", "refuses": [], "delivers": True}
            for name in cases
        ]
        send("url", url=url)
        send("execute/sync", script=f"{host_script}; arguments[0].forEach(mount)", args=[mounts])
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline:
            reports = (line["report"] for line in recorded(host.folder, "beacon"))
            if len({each["uri"] for each in reports if each.get("settled")}) == len(cases):
                break
            time.sleep(0.3)
    return {attempt.tool: attempt for attempt in diagnosis_of(host.folder).attempts}


@pytest.mark.parametrize("kind", ["opaque", "own"])
@pytest.mark.parametrize("name", NAMES)
def test_each_case_gets_the_verdict_that_it_gets_in_chromium(attempts, name, kind):
    attempt = attempts[f"{name}_{kind}"]
    assert (attempt.verdict, named(attempt.findings)) == (CASES[name].verdict, CASES[name].findings)
    assert "nothing painted" not in " ".join(event.text for event in attempt.events)


def test_the_host_is_measured(attempts):
    measured = attempts["healthy_opaque"].host.measured
    assert (measured["browser"], measured["origin"], measured["name"]) == ("WebKit", "opaque", "test-host")
    assert attempts["healthy_own"].host.measured["origin"] == "its own"
