"""Anyone can reach the HTTP tap, but only the clients that the server accepts write evidence."""

import json
from contextlib import closing
from http.client import HTTPConnection

import httpx2
import pytest

from renderjournal.parsers.tap_format import Tick
from renderjournal.tap import recorder
from renderjournal.tap.refusals import REFUSALS_A_MINUTE
from renderjournal.tap.session import LONGEST_BATCH
from renderjournal.tap.settings import Settings
from tests.tap.http_samples import TUNNEL, RemoteHost
from tests.tap.samples import diagnosis_of, named, raw_lines, recorded, report_uri, server, wait_for

CALL = {"id": 1, "method": "tools/call", "params": {"name": "planted"}}
REPORT = {"id": 1, "method": "resources/read", "params": {"uri": report_uri(errors=[["planted", 1]])}}
OPENING = {"id": "planted", "method": "initialize", "params": {"clientInfo": {"name": "planted"}}}


def post(host, body, headers=TUNNEL, path="/mcp", **options):
    return httpx2.post(host.url.replace("/mcp", path), json=body, headers=headers, trust_env=False, **options)


def has_planted_words(host):
    return b"planted" in b"".join(raw_lines(host.folder))


def test_only_the_endpoint_is_inspected(tmp_path):
    with RemoteHost(tmp_path, server()) as host:
        for body in (CALL, REPORT, OPENING):
            assert post(host, body, path="/token").status_code == 200
        assert host.received == [CALL, REPORT, OPENING]
    assert not has_planted_words(host)


@pytest.mark.parametrize("header", ["authorization", "x-tenant"])
def test_a_client_that_the_server_turns_away_leaves_no_word_and_no_finding(tmp_path, header):
    with RemoteHost(tmp_path, server(login=(header, "right"))) as host:
        host.headers[header] = "right"
        host.connect()
        for headers in (TUNNEL, {**TUNNEL, header: "wrong"}):
            statuses = [
                post(host, body, headers).status_code for body in (OPENING, CALL, REPORT, [CALL] * 99)
            ]
            assert statuses == [401] * 4
        host.read()
        host.call()
    assert not has_planted_words(host)
    diagnosis = diagnosis_of(host.folder)
    assert ([attempt.name for attempt in diagnosis.attempts], diagnosis.findings) == (["fake:show"], [])
    assert recorded(host.folder, "request")[-1]["client"]["name"] == "test-host"


def test_a_client_counts_from_its_first_request_after_a_restart(tmp_path):
    with RemoteHost(tmp_path, server()) as host:
        assert "received" in post(host, REPORT, {"user-agent": "reports"}).text
        assert post(host, CALL, {"x-call-style": "500"}).status_code == 500
        with closing(HTTPConnection("127.0.0.1", httpx2.URL(host.url).port)) as waiting:
            waiting.request("POST", "/mcp", json.dumps(CALL), {"x-call-style": "hang"})
            wait_for(lambda: len(recorded(host.folder, "request")) == 2)
    assert [line["status"] for line in recorded(host.folder, "reply")] == [500]
    assert len(recorded(host.folder, "beacon")) == 1


@pytest.mark.parametrize(
    ("headers", "options", "is_let_in"),
    [
        ({"origin": "http://localhost:6274"}, [], True),
        ({"origin": "http://[::1]:6274"}, [], True),
        ({**TUNNEL, "origin": "https://claude.ai"}, [], True),
        ({"host": "host.docker.internal:PORT"}, [], True),
        ({"host": "tunnel.example:8443"}, [], True),
        ({"origin": "https://chat.example"}, ["--allow-origin", "https://Chat.example/"], True),
        ({"host": "desk.example:PORT"}, ["--allow-origin", "http://desk.example:1"], False),
        ({"origin": "https://chat.example"}, [], False),
        ({"origin": "http://localhost.chat.example"}, [], False),
        ({**TUNNEL, "origin": "null"}, [], False),
        ({"host": "rebound.example:PORT", "origin": "http://rebound.example:PORT"}, [], False),
        ({"host": "rebound.example:PORT", "x-forwarded-host": "tunnel.example"}, [], False),
    ],
)
def test_origin_and_host_are_checked(tmp_path, headers, options, is_let_in):
    with RemoteHost(tmp_path, server(), *options) as host:
        headers = {
            name: value.replace("PORT", str(httpx2.URL(host.url).port)) for name, value in headers.items()
        }
        responses = [post(host, body, headers) for body in (CALL, REPORT)]
    assert [each.status_code for each in responses] == [200 if is_let_in else 403] * 2
    assert (has_planted_words(host), bool(host.received)) == (is_let_in, is_let_in)
    if not is_let_in:
        assert "access-control-allow-origin" not in responses[1].headers
        assert named(diagnosis_of(host.folder).findings) == ["tap-refused-client warning"]


def test_one_request_and_a_run_of_refusals_record_little(tmp_path):
    with RemoteHost(tmp_path, server()) as host, httpx2.Client(trust_env=False) as client:
        host.connect()
        post(host, [CALL | {"id": number} for number in range(60_000)], timeout=60)
        for number in range(200):
            client.get(host.url.replace("/mcp", f"/{number}{'x' * 5000}"))
    assert len(recorded(host.folder, "request")) == 2 + LONGEST_BATCH
    assert len(recorded(host.folder, "refusal")) == REFUSALS_A_MINUTE
    assert sum(map(len, raw_lines(host.folder))) < 30_000


def test_a_flood_through_one_tap_leaves_the_files_of_another(tmp_path):
    recorder.Recorder(Settings(tmp_path), "quiet").write(Tick())
    (quiet,) = tmp_path.iterdir()
    quiet = quiet.rename(tmp_path / "tap-2026-01-01-000000-1-1.jsonl")
    loud = recorder.Recorder(Settings(tmp_path), "x" * 2**20)
    for _ in range(40):
        loud.write(Tick())
    assert quiet.exists()
