"""What the tap concludes from traffic alone, how it joins Claude's logs, and what its commands say."""

import json
import os
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from renderjournal.core.events import BEACON_TOOL
from renderjournal.core.findings import causes
from renderjournal.parsers.claude.locations import Machine
from renderjournal.tap.messages import result_hash
from renderjournal.workflows.advice.experiments import what_it_proves
from renderjournal.workflows.taps.status import tap_statuses, tap_summary
from tests.tap.samples import (
    FAKE_SERVER,
    RESULT,
    URI,
    Host,
    diagnosis_of,
    named,
    raw_lines,
    recorded,
    report_uri,
    server,
    tool,
    view,
    wait_for,
)

PLAIN = {"name": "show", "inputSchema": {"type": "object"}}
SHOWN = {
    **dict.fromkeys(["asked", "confirmed", "structured", "hasContent", "inView"], True),
    "answer": "accepted",
    "picture": {"changed": True, "showsData": True},
    "resultHash": result_hash(RESULT),
    "width": 300,
    "height": 100,
    "age": 1,
}


def report(host, **fields):
    """Send what the beacon of the last page that was read would send."""
    reads = wait_for(lambda: [line for line in recorded(host.folder, "reply") if "view" in line])
    host.ask(
        "resources/read", uri=report_uri(**{"pageHash": reads[-1]["view"]["page_hash"], **SHOWN, **fields})
    )


def outcomes(host):
    return [(attempt.verdict, named(attempt.findings)) for attempt in diagnosis_of(host.folder).attempts]


@pytest.mark.parametrize(
    ("changes", "reads", "causes"),
    [
        ({}, True, []),
        ({}, False, ["view-never-read warning"]),
        ({"views": {URI: view(mime="text/html")}}, True, ["mime-unsupported"]),
        ({"views": {URI: view(domain="example.com")}}, True, ["domain-on-local"]),
        (
            {"resources": [{"uri": URI, "_meta": {"ui": {"domain": "example.com"}}}]},
            True,
            ["domain-on-local"],
        ),
        ({"views": {}}, True, ["resource-read-failed"]),
        ({"views": {URI: {"contents": []}}}, True, ["resource-read-failed"]),
        ({"tools": [PLAIN]}, False, ["view-link-missing"]),
        ({"tools": [PLAIN | {"_meta": {"openai/outputTemplate": URI}}]}, False, ["view-link-missing"]),
        ({"tools": [tool(uri="https://example.com/view")]}, False, ["view-uri-invalid"]),
        ({"tools": [PLAIN, tool("other")]}, False, []),
        ({"results": {}}, True, ["call-failed"]),
    ],
)
def test_the_metadata_that_passed_is_judged(tmp_path, changes, reads, causes):
    with Host(tmp_path, server(**changes)) as host:
        host.connect()
        host.ask("resources/list")
        host.call()
        if reads:
            host.ask("resources/read", uri=URI)
    diagnosis = diagnosis_of(host.folder)
    assert (named(diagnosis.attempts[0].findings), named(diagnosis.findings)) == (causes, causes)
    assert diagnosis.attempts[0].stages["visible"] == "unknown"


def test_a_fault_that_prevents_any_call_is_named(tmp_path):
    with Host(tmp_path, server(views={URI: view(mime="text/html")})) as host:
        host.connect()
        host.read()
    assert named(diagnosis_of(host.folder).findings) == ["mime-unsupported"]


def test_a_link_that_only_apps_clients_get_is_named_when_another_client_calls(tmp_path):
    with Host(tmp_path, server()) as host:
        host.connect()
    with Host(tmp_path, server(tools=[PLAIN])) as host:
        host.connect({})
        host.call()
    assert outcomes(host) == [("failed", ["view-link-missing", "view-link-conditional warning"])]


def test_an_unread_view_is_named_only_when_the_host_has_had_its_time(tmp_path):
    with Host(tmp_path, server()) as host:
        host.connect({}, lists=False)
        host.call()
        wait_for(lambda: recorded(host.folder, "tools"))  # the tap asks what the host did not
        assert outcomes(host) == [("no-mount-seen", [])]
        later = (datetime.now(UTC) + timedelta(seconds=30)).isoformat()
        tick = recorded(host.folder, "tools")[0] | {"type": "tick", "time": later}
        (host.folder / "tap-later.jsonl").write_text(json.dumps(tick))
        (finding,) = diagnosis_of(host.folder).findings
    assert finding.cause == "view-never-read"
    assert "test-host did not advertise MCP Apps, and it did not list the tools" in finding.detail


def test_a_view_that_the_host_has_cached_is_not_unread(tmp_path):
    with Host(tmp_path, server()) as host:
        host.connect()
        host.read()
    with Host(tmp_path, server()) as host:
        host.connect()
        host.call()
        report(host)
    assert outcomes(host) == [("shown", [])]


def test_a_report_joins_the_call_whose_result_it_has_and_not_the_nearest(tmp_path):
    other = {"content": [{"type": "text", "text": "Rain"}]}
    with Host(
        tmp_path, server(tools=[tool(), tool("other")], results={"show": RESULT, "other": other})
    ) as host:
        host.connect()
        host.read()
        host.call()
        host.call("other")
        report(host)
    assert outcomes(host) == [("shown", []), ("no-mount-seen", [])]


def test_a_page_without_a_call_is_an_attempt_that_is_not_called_shown(tmp_path):
    with Host(tmp_path, server()) as host:
        host.read()
        report(host)
    assert outcomes(host) == [("mounted", [])]


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"asked": False, "confirmed": False, "answer": None, "resultHash": None}, ("mounted", [])),
        ({"resultHash": None, "settled": True}, ("mounted", [])),
        ({"resultHash": "0"}, ("shown", ["result-stripped note"])),
        ({"invalidParams": ["appInfo"]}, ("shown", ["handshake-invalid warning"])),
        ({"experiments": ["control"]}, ("shown", ["view-stale warning"])),
    ],
    ids=["too early", "only just answered", "text changed", "lenient host", "cached experiment"],
)
def test_a_report_claims_no_more_than_it_shows(tmp_path, fields, outcome):
    with Host(tmp_path, server()) as host:
        host.connect()
        host.read()
        host.call()
        report(host, **fields)
    assert outcomes(host) == [outcome]


@pytest.mark.parametrize("origin", ["", "https://sandbox.example"])
def test_a_relative_url_that_did_not_load_gets_the_fix_for_that(tmp_path, origin):
    with Host(tmp_path, server()) as host:
        host.read()
        report(host, origin=origin, failedLoads=[["img", "./logo.png"]])
    (finding,) = diagnosis_of(host.folder).findings
    assert finding.fix == causes()["asset-unreachable"].fix


def test_a_widgets_polling_makes_no_attempts_and_its_failed_call_is_a_warning(tmp_path):
    spec = server(tools=[tool(), PLAIN | {"name": "poll"}, tool("helper", visibility=["app"])])
    with Host(tmp_path, spec) as host:
        host.connect()
        host.read()
        host.call()
        report(host, toolCalls={"poll": 3})
        for name in ["poll"] * 10 + ["helper"]:
            host.call(name)
    assert outcomes(host) == [("mounted", ["widget-request-failed warning"])]


def test_a_call_that_a_widget_makes_at_once_is_no_attempt(tmp_path):
    with Host(tmp_path, server()) as host:
        host.connect()
        host.read()
        host.call()
        host.call()
        report(host, toolCalls={"show": 1}, age=0)
    assert outcomes(host) == [("shown", [])]


def test_with_claudes_logs_one_call_is_one_attempt_and_nothing_private_is_shared(tmp_path, cli, logs):
    with Host(tmp_path, server()) as host:
        host.connect()
        host.read()
        host.call()
        report(host, errors=[["Error: the patient Ada", 3]])
        host.ask("tools/call", name=BEACON_TOOL, arguments={"report": report_uri().partition("=")[2][:5]})
    # Reconstructed: the same traffic as a build without payloads logs it.
    requests = [
        json.loads(line) for line in raw_lines(host.folder) if b'"request"' in line or b'"beacon"' in line
    ]
    with (logs / "mcp-server-Weather.log").open("w") as log:
        for line in requests:
            lead = f"{line['time'][:23]}Z [Weather] [info] Message from"
            print(f'{lead} client: method="{line["method"]}" id={line["id"]} params', file=log)
            print(f"{lead} server: id={line['id']} result", file=log)
    output = cli("scan", logs, host.folder, "--json").stdout
    (attempt,) = json.loads(output)["attempts"]
    assert (attempt["server"], attempt["tool"], attempt["experiments"]) == ("Weather", "show", [])
    assert "script-error" in output
    assert "Ada" not in output
    assert result_hash(RESULT) not in output


def test_print_config_gives_an_entry_that_runs_and_that_a_plain_scan_reads(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(tmp_path / "claude"))
    config = tmp_path / "claude" / "claude_desktop_config.json"
    config.parent.mkdir()
    (tmp_path / "spec.json").write_text(json.dumps(server()))
    entry = {
        "command": FAKE_SERVER[0],
        "args": [FAKE_SERVER[1], str(tmp_path / "spec.json")],
        "env": {"A": "1"},
    }
    for options in (["--try", "control"], ["--try", "mime"]):  # the second replaces the first
        config.write_text(json.dumps({"mcpServers": {"charts": entry}}))
        before = config.read_bytes()
        entry = json.loads(cli("tap", "--server", "charts", "--print-config", *options).stdout)
        assert (config.read_bytes(), Machine().config_files()) == (before, [config])
    assert (os.path.isabs(entry["command"]), entry["env"], entry["args"].count("tap")) == (
        True,
        {"A": "1"},
        1,
    )
    call = json.dumps({"id": 1, "method": "tools/call", "params": {"name": "show"}})
    subprocess.run([entry["command"], *entry["args"]], input=call.encode(), capture_output=True, check=True)
    (attempt,) = cli.json("scan", "--server", "charts")["attempts"]
    assert (attempt["server"], attempt["experiments"]) == ("charts", ["mime"])


def test_the_probe_and_doctor_see_the_server_behind_the_taps_entry(cli, home, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(home))
    spec = tmp_path / "spec.json"
    spec.write_text(json.dumps(server(views={URI: view(mime="text/html")})))
    printed = cli(
        "tap", "--out", tmp_path / "tap", "--try", "mime", "--print-config", "--", *FAKE_SERVER, spec
    )
    assert "with any token, so do not share it" in printed.stderr
    config = {"mcpServers": {"charts": json.loads(printed.stdout)}}
    (home / "claude_desktop_config.json").write_text(json.dumps(config))
    assert "mime-unsupported" in cli("probe", "--server", "charts", status=1).stdout
    assert not (tmp_path / "tap").exists()
    assert "through the tap" in cli("doctor").stdout
    assert cli.json("doctor")["configs"][0]["servers"][0]["tapped"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "Give one of"),
        (["--server", "nope", "--print-config"], "no server named 'nope'"),
        (["--no-beacon", "--try", "handshake", "--", "x"], "needs the beacon"),
        (["localhost:3000/mcp"], "not an HTTP URL"),
        (["http://127.0.0.1:1/mcp", "--port", "1"], "the server's own"),
        (["http://127.0.0.1:1/mcp", "--forward", "static"], "the start of a path"),
        (["http://127.0.0.1:1/mcp", "--allow-origin", "*"], "a scheme and a host"),
        (["--forward", "/a", "--", "x"], "are for a URL"),
    ],
)
def test_a_wrong_command_line_says_what_is_wrong(cli, words, said):
    assert said in cli("tap", *words, status=2).stderr


def test_print_config_for_a_url_gives_the_steps_with_a_tunnel(cli):
    steps = cli("tap", "https://example.com/v1/mcp", "--port", 9000, "--print-config").stdout
    assert "--url http://127.0.0.1:9000\n" in steps
    assert "renderjournal domain https://TUNNEL/v1/mcp" in steps
    steps = cli("tap", "https://example.com/mcp?a=1&b=2", "--print-config").stdout
    assert "Add https://TUNNEL/mcp?a=1&b=2 as" in steps
    assert 'renderjournal domain "https://TUNNEL/mcp?a=1&b=2"' in steps


def test_the_status_follows_a_tap_until_it_is_killed(tmp_path, home):
    assert tap_summary() == ""
    with Host(tmp_path, server(), "--name", "charts", "--try", "mime") as host:
        assert wait_for(lambda: tap_summary([host.folder])).endswith("has not heard the host")
        host.connect()
        wait_for(lambda: recorded(host.folder, "request"))
        assert tap_summary([host.folder]) == "charts: running with --try mime, last heard the host just now"
        host.process.kill()
    wait_for(lambda: [status.running for status in tap_statuses([host.folder])] == [0])


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ((["control"], "shown"), "a fault that remains is in your page"),
        ((["control"], "shown", False), "still failed"),
        ((["handshake"], "no-mount-seen", True), "its handshake or size is why"),
        ((["mime"], "no-mount-seen"), "only what you saw can settle it"),
        ((["mime", "no-domain"], "shown"), "try each alone"),
        ((["control"], "failed", False, ["view-stale"]), "proves nothing yet"),
    ],
)
def test_an_experiment_says_what_it_proves(facts, words):
    assert words in what_it_proves(*facts)
