"""Servers for the tap to stand in front of, a host that speaks through it, and what a scan then says."""

import base64
import itertools
import json
import subprocess
import sys
import time
from pathlib import Path

from renderjournal.core.events import BEACON_URI
from renderjournal.diagnosis.diagnose import diagnose
from renderjournal.parsers.claude.signatures import Signatures
from renderjournal.parsers.tap import TapParser
from tests.conftest import COMMAND

FAKE_SERVER = [sys.executable, str(Path(__file__).with_name("fake_server.py"))]
URI = "ui://fake/show"
MIME = "text/html;profile=mcp-app"
PAGE = "<!doctype html><html><head><title>A view</title></head><body>Hello</body></html>"
APPS = {"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": [MIME]}}}
RESULT = {"content": [{"type": "text", "text": "Sunny in Marrakesh"}], "structuredContent": {"high": 31}}


def tool(name="show", uri=URI, **ui):
    return {"name": name, "inputSchema": {"type": "object"}, "_meta": {"ui": {"resourceUri": uri, **ui}}}


def view(html=PAGE, uri=URI, mime=MIME, **ui):
    return {"contents": [{"uri": uri, "mimeType": mime, "text": html, "_meta": {"ui": ui}}]}


def server(**changes):
    return {"tools": [tool()], "views": {URI: view()}, "results": {"show": RESULT}, **changes}


def report_uri(**fields):
    report = {"page": "p1", "uri": URI, "pageHash": "0", "age": 100, **fields}
    return f"{BEACON_URI}?r={base64.urlsafe_b64encode(json.dumps(report).encode()).decode().rstrip('=')}"


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def raw_lines(folder):
    return [line for path in sorted(folder.glob("tap-*.jsonl")) for line in path.read_bytes().splitlines()]


def recorded(folder, kind):
    lines = (json.loads(line) for line in raw_lines(folder) if line.endswith(b"}"))
    return [line for line in lines if line["type"] == kind]


def diagnosis_of(folder):
    parser = TapParser(Signatures())
    events = [event for line in raw_lines(folder) for event in parser.parse(line)]
    return diagnose(sorted(events, key=lambda event: event.seconds))


def named(findings):
    """Each cause, with its severity unless that is `error`."""
    return [each.cause if each.severity == "error" else f"{each.cause} {each.severity}" for each in findings]


def start_tap(folder, *words, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, "tap", "--out", str(folder), *map(str, words)], **pipes | options)


class Host:
    """Starts the fake server through a real tap, and asks one thing at a time."""

    def __init__(self, work, spec, *options, command=None):
        work.mkdir(exist_ok=True)
        self.folder = work / "tap"
        self._spec = work / "server.json"
        self._ids = itertools.count(1)
        self.serve(spec)
        self.process = start_tap(self.folder, *options, "--", *(command or [*FAKE_SERVER, self._spec]))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stderr = self.process.communicate(timeout=60)[1].decode()
        assert "Traceback" not in self.stderr, self.stderr

    @property
    def received(self):
        return [json.loads(line) for line in self._spec.with_suffix(".received").read_bytes().splitlines()]

    def serve(self, spec):
        self._spec.write_text(json.dumps(spec), "utf-8")

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, params):
        self.last_id = next(self._ids)
        self.send(id=self.last_id, method=method, params=params)
        reply = json.loads(self.process.stdout.readline())
        assert reply["id"] == self.last_id
        return reply

    def ask(self, method, **params):
        return self.request(method, params).get("result")

    def connect(self, capabilities=APPS, *, lists=True):
        client = {"name": "test-host", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities=capabilities, clientInfo=client)
        self.send(method="notifications/initialized")
        return self.ask("tools/list")["tools"] if lists else None

    def call(self, name="show", **arguments):
        return self.ask("tools/call", name=name, arguments=arguments)

    def read(self, uri=URI):
        return self.ask("resources/read", uri=uri)["contents"][0]
