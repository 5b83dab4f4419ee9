"""The notebooks say what `scan` says."""

import hashlib
from html import unescape

import pytest

import renderjournal.notebooks as rj
from tests.lines import CRASH, MOUNT, REJECTED, answer, call, client, gate, reply, server, web
from tests.notebooks.conftest import html, load_log, words


def text_of(view):
    return unescape(html(view))


def test_two_servers_with_one_cause_each_keep_their_own_evidence(project):
    for name, error in (("notes", "ImportError"), ("files", "ENOENT")):
        log = call(0, name=name) + f"{error}: in {name}.py\n" + server(1, CRASH, name)
        data = load_log(project, log, f"mcp-server-{name}.log")
    causes = rj.causes(data).set_index("servers")
    assert list(causes.cause) == ["server-crashed"] * 2
    assert "ImportError" in causes.evidence["notes"]
    assert "ImportError" not in causes.evidence["files"]
    assert "notes.py" not in text_of(rj.overview(data))
    assert "notes.py" in text_of(rj.overview(data, raw=True))


def test_two_connectors_each_get_the_hash_of_their_own_url(project):
    urls = {name: f"https://{name}.example.com/mcp" for name in ("one", "two")}
    data = load_log(
        project,
        "".join(
            gate(at, f"{name}:draw") + web(at + 1, REJECTED.replace("https://example.com/mcp", urls[name]))
            for at, name in ((0, "one"), (120, "two"))
        ),
    )
    fixes, shown = rj.causes(data).set_index("server").fix, text_of(rj.overview(data))
    for name, url in urls.items():
        domain = hashlib.sha256(url.encode()).hexdigest()[:32]
        assert domain in fixes[name]
        assert domain in shown


def test_with_no_failure_there_is_still_a_next_step(project):
    shown = text_of(rj.overview(load_log(project, gate(0) + web(1, MOUNT))))
    assert "That does not show a render" in shown
    assert "A mount is not a render" in shown
    assert "renderjournal probe CONNECTOR_URL --tool draw" in shown


def test_a_stuck_call_is_in_the_headline_and_the_frame(project):
    data = load_log(project, gate(0, approval=True))
    assert list(rj.attempts(data).stuck) == ["waiting-for-approval"]
    assert "The last call is stuck" in repr(rj.overview(data))
    assert 'title="waiting"' in html(rj.show(rj.attempts(data)))


def test_an_unexplained_error_counts_from_its_first_repeat(project):
    error = "".join(server(at, "The zebra is on fire").replace("[info]", "[error]") for at in (0, 600))
    data = load_log(project, error, "mcp-server-charts.log")
    (cause,) = rj.causes(data).to_dict("records")
    assert (cause["cause"], cause["count"]) == ("unexplained-error", 2)
    assert (cause["first_seen"].minute, cause["last_seen"].minute) == (0, 10)
    assert "unexplained-error" in text_of(rj.overview(data))
    assert "zebra" not in text_of(rj.overview(data))


def test_a_missing_web_log_is_said_in_every_view_and_kept_with_evidence(project, journal):
    data = load_log(project, call(0) + answer(1), "mcp-server-charts.log")
    views = (rj.overview(data), rj.show(rj.causes(data)), rj.show(rj.attempts(data)))
    for shown in (*map(text_of, views), words(rj.plot_days(data)), words(rj.plot_reach(data))):
        assert shown.count("not the whole picture: there is no web log") == 1
    rj.add_entry(data, "observation", "Called", evidence="leading")
    assert journal.read().find("O1").capture.gaps


def test_a_damaged_file_is_a_gap_and_hides_no_other(project):
    (project / "logs").mkdir()
    (project / "logs" / "main1.log.gz").write_bytes(b"\x1f\x8b\x08 cut short")
    shown = text_of(rj.overview(load_log(project, web(0, REJECTED))))
    assert "domain-rejected" in shown
    assert "main1.log.gz could not be read" in shown


@pytest.mark.parametrize("name", ["my-charts", "My Charts"])
def test_one_server_spelt_two_ways_is_one_row(name, project):
    load_log(project, call(0, name="my-charts") + answer(1, name="my-charts"), "mcp-server-my-charts.log")
    data = load_log(project, gate(120, f"{name}:draw") + web(121, MOUNT) + gate(300, "my-charts:draw"))
    assert "my-charts: 2 attempts" in words(rj.plot_reach(data))


def test_no_free_text_reaches_a_frame_or_a_view(project, journal):
    read = {"method": "resources/read", "params": {"uri": "file:///zebra.txt"}, "jsonrpc": "2.0", "id": 3}
    messages = (
        client({"method": "tools/call", "params": {"name": "draw", "arguments": {"zebra": 1}}, "id": 2}),
        reply({"jsonrpc": "2.0", "id": 2, "error": {"code": -32603, "message": "No zebra"}}),
        client(read),
        "The zebra said something new",
    )
    own = "".join(server(at, text) for at, text in enumerate(messages)) + "zebra.py\n" + server(5, CRASH)
    load_log(project, own, "mcp-server-charts.log")
    errors = ("[mcp-ext-apps-host] A zebra", "Uncaught TypeError: zebra", "GET https://a.example/zebra 404")
    data = load_log(project, gate(0) + web(1, MOUNT) + "".join(web(2, each, "error") for each in errors))
    shown = [text_of(rj.overview(data))]
    for frame in (rj.records, rj.events, rj.attempts, rj.findings, rj.causes, rj.leading):
        rj.add_entry(data, "observation", frame.__name__, evidence=frame(data, raw=True))
        shown += [frame(data).to_csv(), text_of(rj.show(frame(data)))]
    shown += [repr(rj.record(data)), rj.entries(data).to_csv()]
    assert "zebra" not in "".join(shown)
    assert "zebra" in text_of(rj.overview(data, raw=True))


@pytest.mark.parametrize("most", [1, 60])
def test_the_leading_error_stays_in_view_among_many_records(most, project):
    chatter = "".join(f"line {number}\n" for number in range(100))
    log = server(0, "Initializing server...") + chatter + server(2, CRASH) + chatter
    data = load_log(project, log, "mcp-server-charts.log")
    view = rj.show(rj.records(data, around=rj.leading(data), seconds=3), most=most)
    assert "Server transport closed unexpectedly" in text_of(view)
    assert f"the next {most} of 202 rows" in text_of(view)


def test_the_stderr_above_a_crash_is_near_it_however_old_the_record_before(project):
    log = server(0, "Initializing server...") + "the last words\n" + server(3600, CRASH)
    data = load_log(project, log, "mcp-server-charts.log")
    assert list(rj.records(data, around=rj.leading(data)).line) == [2, 3]


def test_the_lines_around_an_error_without_a_time_are_kept(project):
    data = load_log(project, f"{MOUNT}\n{REJECTED}\n", "console.txt")
    assert list(rj.records(data, around=rj.leading(data)).line) == [1, 2]
