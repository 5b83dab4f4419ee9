"""A render test through a real tap: its experiments, its host, and whose traffic it takes."""

import json
from datetime import UTC, datetime

import pytest

from renderjournal.core.user_folder import tap_folder
from renderjournal.journal.writing import add_entry
from renderjournal.workflows.render_tests.open_test import Plan, last_plan, start_test
from renderjournal.workflows.render_tests.results import Result, record_test, stop_test
from tests.lines import MOUNT, START, append, gate, web
from tests.tap.http_samples import RemoteHost
from tests.tap.samples import APPS, URI, Host, recorded, report_uri, server, view, wait_for

RENDERED = Result(saw="rendered")


def tap(*options, name="fake"):
    """The test host's folder is named like the tap's own."""
    tap_folder().parent.mkdir(parents=True, exist_ok=True)
    host = Host(tap_folder().parent, server(), "--name", name, *options)
    assert host.folder == tap_folder()
    return host


def show(host, /, client="claude-ai", **report):
    calls = len(recorded(host.folder, "beacon"))
    info = {"name": client, "version": "1"}
    host.ask("initialize", protocolVersion="2025-11-25", capabilities=APPS, clientInfo=info)
    host.ask("tools/list")
    host.call()
    host.read()
    host.ask("resources/read", uri=report_uri(page=f"p{calls}", **report))
    wait_for(lambda: len(recorded(host.folder, "beacon")) > calls)


def prompt(*options, client="claude-ai", name="fake", **report):
    with tap(*options, name=name) as host:
        show(host, client, **report)


def now():
    return (datetime.now(UTC) - START).total_seconds()


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (["--server", "My Connector"], ["stop"]),
        (["--no-logs", "--server", "My Connector"], ["stop"]),
        (None, ["record", "T"]),
        (None, ["record", "T", "--no-logs"]),
        (None, ["record", "T", "--server", "My Connector"]),
        (None, ["record", "T", "--since", "5m", "--server", "My Connector"]),
        (None, ["record", "T", "--logs", "-"]),
        (None, ["record", "T", "--logs", "timed.log"]),
        (None, ["record", "T", "--logs", "earlier.log"]),
    ],
    ids=lambda words: " ".join(words or ()),
)
def test_an_experiment_never_proves_a_fix(cli, tmp_path, start, end):
    cli("add", "hypothesis", "A claim")
    if start:
        cli("test", "start", "T", *start)
    prompt("--try", "control")
    append(tmp_path / "timed.log", web(now(), MOUNT))
    append(tmp_path / "earlier.log", gate(now() - 120, approval=True))
    run = cli("test", *end, "--saw", "rendered", "--json", input=f"index.js:1 {MOUNT}\n")
    assert json.loads(run.stdout)["test"]["experiments"] == ["control"]
    refusal = cli("conclude", "H1", "--fix", "None", "--verified-by", "T1", status=2)
    assert "does not count as a render" in refusal.stderr


def test_a_test_that_began_after_its_prompt_is_an_experiment_while_that_tap_runs(journal):
    with tap("--try", "mime") as host:
        show(host)
        start_test(journal, Plan(title="Late"))
        assert stop_test(journal, RENDERED).test.experiments == ["mime"]
    start_test(journal, Plan(title="Without the tap"))
    assert stop_test(journal, RENDERED).test.shows_a_render


@pytest.mark.parametrize(("since", "outcome"), [("5m", "held"), (None, "not-tested")])
def test_an_experiment_supports_a_hypothesis_only_with_the_taps_evidence(journal, since, outcome):
    claim = add_entry(journal, "hypothesis", "The type", predicts=["rendered", "no:mime-unsupported"])
    with tap("--try", "mime") as host:
        host.connect()
        host.call()
        host.read()
    entry = record_test(journal, Plan(title="A test", hypotheses=[claim.id]), RENDERED, since=since)
    assert entry.test.predictions[0].outcome == outcome


def test_a_page_that_the_host_kept_from_an_experiment_is_one(journal):
    prompt(experiments=["control"])
    assert record_test(journal, Plan(title="Cached"), RENDERED).test.experiments == ["control"]


def test_an_experiment_that_the_test_did_not_go_through_takes_nothing_from_it(journal, logs):
    def experiments(day=None, **plan):
        return record_test(journal, Plan(title="A test", **plan), RENDERED, day=day).test.experiments

    prompt("--try", "control", name="other")
    prompt("--try", "control")
    prompt()
    append(logs / "web.log", gate(0), web(1, MOUNT))
    assert experiments() == ["control"]
    assert "--try control" in journal.notices[-1]
    assert experiments(server="fake") == experiments(host="ios") == []
    assert experiments(day=START.date()) == experiments(logs=[str(logs)]) == []


@pytest.mark.parametrize(
    ("host", "client", "calls"),
    [
        ("desktop", "claude-ai", 1),
        ("ios", "claude-ai", 0),
        ("ios", "some-editor", 0),
        ("claude.ai", "claude-ai", 0),
        ("chatgpt", "some-editor", 0),
        ("mcpjam", "claude-ai", 0),
        ("mcpjam", "some-editor", 1),
    ],
)
def test_a_tap_on_stdio_hears_only_the_host_that_started_it(journal, host, client, calls):
    plan = Plan(title="A test", host=host)
    start_test(journal, plan)
    prompt("--try", "mime", client=client)
    for entry in (stop_test(journal, RENDERED), record_test(journal, plan, RENDERED, since="5m")):
        assert (len(entry.capture.attempts), len(entry.test.experiments)) == (calls, calls)
        assert bool(entry.capture.events) == bool(calls)


@pytest.mark.parametrize(
    ("given", "client", "logged", "host"),
    [
        ("", "mcp-inspector", [], "mcp-inspector"),
        ("", "mcp-inspector", [-300], "mcp-inspector"),
        ("", "some-bridge", [0], "claude"),
        ("", "claude-ai", [], "claude"),
        ("", "Anthropic/ClaudeAI", [], "claude"),
        ("desktop", "mcp-inspector", [], "claude"),
    ],
)
def test_without_a_host_the_taps_client_is_the_host(journal, logs, given, client, logged, host):
    journal.create()
    journal.config_path.write_text("logs: logs")
    start_test(journal, Plan(title="A test", host=given))
    append(logs / "claude.ai-web.log", *(gate(now() + at, "fake:show") for at in logged))
    prompt(client=client)
    entry = stop_test(journal, RENDERED)
    assert (entry.test.host, len(entry.capture.attempts)) == (host, 1)
    assert bool(last_plan(journal).host) == bool(given)


def test_a_fault_of_a_view_that_was_read_before_the_start_is_the_tests(journal):
    with tap() as host:
        host.serve(server(views={URI: view(mime="text/plain")}))
        host.connect()
        host.read()
        wait_for(lambda: len(recorded(host.folder, "reply")) == 3)
        start_test(journal, Plan(title="With a cached view"))
        host.call()
    assert "mime-unsupported" in [each.cause for each in stop_test(journal, Result(saw="blank")).findings]


@pytest.mark.parametrize("has_start", [True, False], ids=["whole", "its first line deleted"])
@pytest.mark.parametrize(("connector", "attempts"), [("My Connector", 0), (None, 1)])
def test_a_phone_takes_the_traffic_of_a_tap_on_http(journal, connector, attempts, has_start):
    start_test(journal, Plan(title="On the phone", host="ios", server=connector))
    tap_folder().parent.mkdir(parents=True, exist_ok=True)
    with RemoteHost(tap_folder().parent, server(), "--try", "control") as host:
        show(host, "Anthropic/ClaudeAI")
    for path in () if has_start else tap_folder().iterdir():
        path.write_bytes(path.read_bytes().partition(b"\n")[2])
    entry = stop_test(journal, RENDERED)
    assert (entry.test.experiments, len(entry.capture.attempts)) == (["control"], attempts)


def test_what_the_beacon_measured_of_the_host_is_shown_stored_and_compared(cli):
    for origin_is_opaque in (False, True):
        cli("test", "start", "T")
        prompt(
            host={"name": "Claude", "version": "1.0.0", "platform": "desktop", "isOpaque": origin_is_opaque}
        )
        cli("test", "stop", "--saw", "blank")
    assert "Host: Claude 1.0.0; desktop; origin opaque" in cli("scan").stdout
    assert "host-differs" in cli("scan").stdout
    assert "Host: Claude 1.0.0; desktop; origin opaque" in cli("record").stdout
    changes = [
        each for each in json.loads(cli("compare", "T1", "T2", "--json").stdout) if each["section"] == "Host"
    ]
    assert changes == [{"section": "Host", "aspect": "origin", "left": "its own", "right": "opaque"}]


@pytest.mark.parametrize(("client", "speaks_of_claude"), [("claude-ai", True), ("copilotkit", False)])
def test_the_next_step_speaks_of_claude_only_to_its_users(cli, client, speaks_of_claude):
    with tap() as host:
        host.ask("initialize", protocolVersion="2025-11-25", capabilities=APPS, clientInfo={"name": client})
    assert ("Claude" in cli("scan").stdout.partition("Next:")[2]) == speaks_of_claude
