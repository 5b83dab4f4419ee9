import json
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest

from renderjournal.core.errors import RenderJournalError
from renderjournal.core.times import find_zone
from renderjournal.journal.capture import MAX_EVENTS, EvidenceCopy
from renderjournal.journal.predictions import offered_links
from renderjournal.journal.writing import add_entry
from renderjournal.parsers.claude.records import RecordReader
from renderjournal.workflows.render_tests.open_test import Plan, start_test
from renderjournal.workflows.render_tests.results import Result, stop_test
from renderjournal.workflows.scanning import scan_logs
from tests.lines import MOUNT, REJECTED, answer, append, blocked, call, gate, server, web

FAILS, MOUNTS = [gate(0), web(1, REJECTED)], [gate(100), web(101, MOUNT)]


def run_test(journal, logs, lines, saw="blank", **plan):
    start_test(journal, Plan(title="A test", logs=[str(logs)], **plan))
    append(logs / "claude.ai-web.log", *lines)
    return stop_test(journal, Result(saw=saw))


@pytest.mark.parametrize(
    ("prediction", "lines", "saw", "outcome"),
    [
        ("rendered", MOUNTS, "blank", "failed"),
        ("rendered", [], "rendered", "held"),
        ("domain-rejected", FAILS, "error", "held"),
        ("domain-rejected", MOUNTS, "blank", "failed"),
        ("no:domain-rejected", FAILS, "error", "failed"),
        ("no:domain-rejected", MOUNTS, "blank", "held"),
        ("no:domain-rejected", [], "blank", "not-tested"),
        ("no:domain-rejected", [gate(0, "bash_tool")], "blank", "not-tested"),
        ("no:domain-rejected", [gate(0), web(1, "NoUiResourceError")], "error", "not-tested"),
        ("no:domain-rejected", [gate(0, approval=True)], "text-only", "not-tested"),
        ("no:domain-rejected", [], "rendered", "not-tested"),
        ("tool_call", MOUNTS, "blank", "not-tested"),
        ("no:handshake-invalid", MOUNTS, "blank", "not-tested"),
        ("runtime_activation", FAILS, "error", "failed"),
        ("runtime_activation", MOUNTS, "blank", "held"),
        ("no:ui_domain_failure", [], "blank", "not-tested"),
    ],
)
def test_predictions(journal, logs, prediction, lines, saw, outcome):
    claim = add_entry(journal, "hypothesis", "A claim", predicts=[prediction])
    entry = run_test(journal, logs, lines, saw, hypotheses=[claim.id])
    assert [result.outcome for result in entry.test.predictions] == [outcome]
    assert journal.read().status(claim) == "open"


def test_a_test_takes_what_was_written_since_its_start_and_outlives_the_logs(cli, logs):
    log = logs / "claude.ai-web.log"
    append(logs / "main.log", web(0, "Starting app {\n  appVersion: '1.2.3',\n}", "info"))
    append(log, gate(0, "s:before"))
    cli("test", "start", "Rotating", "--logs", logs)
    append(log, gate(100, "s:during"))
    log.rename(logs / "claude.ai-web1.log")
    append(log, web(101, REJECTED).rstrip())
    test = cli.id("test", "stop", "--saw", "error")
    for path in logs.iterdir():
        path.unlink()
    record = cli("record", "--issue", test).stdout
    assert all(
        part in record
        for part in ("s:during", "claude.ai-web1.log:2", "domain-rejected", "Claude Desktop 1.2.3")
    )
    assert "s:before" not in record
    shown = cli.json("show", test)
    assert shown["capture"]["attempts"][0]["stages"]["visible"] == "failed"
    assert (shown["ladders"]["logs"]["visible"], shown["ladders"]["person"]) == (
        "unknown",
        {"visible": "failed"},
    )


def test_an_old_last_line_without_a_newline_is_not_the_tests(journal, logs):
    append(logs / "console.txt", REJECTED)
    assert run_test(journal, logs, MOUNTS).findings == []


def test_start_cancel_and_again(cli, logs):
    cli("add", "hypothesis", "A claim", "--predicts", "runtime_activation")
    assert "No test is open" in cli("test", "stop", "--saw", "blank", status=2).stderr
    cli("test", "start", "First", "--logs", logs, "--hypothesis", "claim", "--changed", "Once")
    assert "'First' is still open" in cli("test", "start", "Second", status=2).stderr
    assert "--saw" in cli("test", "stop", status=2).stderr
    assert (
        "missing.png" in cli("test", "stop", "--saw", "blank", "--screenshot", "missing.png", status=2).stderr
    )
    assert "is open" in cli("status").stdout
    cli("test", "cancel")
    cli("test", "start", "--again")
    append(logs / "web.log", *MOUNTS)
    stop = cli("test", "stop", "--saw", "blank")
    test = stop.stdout.strip()
    assert "renderjournal link T1 confirms H1" in stop.stderr
    assert "renderjournal probe" in stop.stderr
    assert (cli.json("show", test)["text"], "changed" in cli.json("show", test)["test"]) == ("First", False)


def test_watch_shows_events_until_the_test_is_stopped_elsewhere(cli, logs):
    with cli.start("test", "start", "Watched", "--logs", logs, "--watch") as process:
        process.stderr.readline()
        append(logs / "web.log", gate(0))
        assert "charts:draw" in process.stdout.readline()
        cli("test", "stop", "--saw", "text-only")
        assert process.wait(30) == 0


def test_watch_ends_quietly_when_its_reader_has_gone(cli, logs):
    append(logs / "web.log", gate(0))
    with cli.start("test", "start", "Watched", "--logs", logs, "--watch") as process:
        process.stderr.readline()
        process.stdout.close()
        append(logs / "web.log", gate(1))
        assert process.wait(30) == 1
        assert "argument" not in process.stderr.read().lower()


def test_another_host_takes_no_logs_of_claudes(journal, logs):
    journal.create()
    journal.config_path.write_text("logs: logs")
    start_test(journal, Plan(title="Elsewhere", host="mcpjam"))
    append(logs / "web.log", *FAILS)
    assert stop_test(journal, Result(saw="rendered")).capture.events == []


def test_recording_afterwards_and_comparing(cli, logs):
    append(logs / "web.log", *FAILS, *MOUNTS)
    first = cli.id("test", "record", "Span", "--logs", logs, "--until", "2026-09-03 10:01", "--saw", "error")
    second = cli.id(
        "test", "record", "Pasted", "--logs", "-", "--saw", "blank", input=f"index.js:1 {MOUNT}\n"
    )
    assert first.startswith("2026-09-03")
    differences = {row["aspect"]: (row["left"], row["right"]) for row in cli.json("compare", first, second)}
    assert (differences["domain"], differences["domain-rejected"]) == (("failed", "unknown"), ("error", "—"))
    assert "mount: unknown → passed" in cli("compare", first, second).stdout


def test_a_finding_becomes_a_hypothesis(cli, logs):
    append(logs / "web.log", *FAILS)
    shown = cli.json("show", cli.id("suspect", "--logs", logs))
    assert shown["predicts"] == ["no:domain-rejected", "rendered"]
    assert shown["capture"]["findings"][0]["evidence"][0]["text"] == REJECTED
    assert "It has: domain-rejected" in cli("suspect", "csp-blocked", "--logs", logs, status=2).stderr


def test_all_events_are_judged_and_a_findings_evidence_is_kept(journal, logs):
    claim = add_entry(journal, "hypothesis", "A claim", predicts=["no:ui_domain_failure"])
    later = [gate(100 + at, "bash_tool") for at in range(MAX_EVENTS + 50)]
    entry = run_test(journal, logs, [*FAILS, *later], hypotheses=[claim.id])
    assert [result.outcome for result in entry.test.predictions] == ["failed"]
    assert (entry.capture.events[0].text, entry.capture.omitted) == (REJECTED, 51)


@pytest.mark.parametrize("loss", ["truncated", "deleted"])
def test_an_absence_is_not_tested_across_a_lost_log(journal, logs, cli, loss):
    predicts = ["no:domain-rejected", "no:ui_domain_failure", "runtime_activation"]
    claim = add_entry(journal, "hypothesis", "A claim", predicts=predicts)
    log = logs / "claude.ai-web.log"
    append(log, gate(-500), gate(-400), gate(-300))
    start_test(journal, Plan(title="A test", logs=[str(logs)], hypotheses=[claim.id]))
    append(log, *FAILS)
    log.write_bytes(b"") if loss == "truncated" else log.unlink()
    append(log, *MOUNTS)
    entry = stop_test(journal, Result(saw="blank"))
    assert [result.outcome for result in entry.test.predictions] == ["not-tested", "not-tested", "held"]
    assert "Not everything could be read: claude.ai-web.log was" in cli("record").stdout


def test_a_missing_mount_is_not_tested_while_the_page_logs_nothing(journal, logs):
    claim = add_entry(journal, "hypothesis", "A claim", predicts=["runtime_activation"])
    append(logs / "claude.ai-web.log", gate(-500))
    start_test(journal, Plan(title="A test", logs=[str(logs)], hypotheses=[claim.id]))
    append(logs / "mcp-server-charts.log", call(0))
    entry = stop_test(journal, Result(saw="blank"))
    assert [result.outcome for result in entry.test.predictions] == ["not-tested"]


def test_one_prediction_held_and_one_failed_suggests_narrows(cli, logs):
    cli("add", "hypothesis", "A claim", "--predicts", "no:domain-rejected", "--predicts", "rendered")
    append(logs / "web.log", *MOUNTS)
    stored = cli.json("test", "record", "T", "--logs", logs, "--saw", "blank", "--hypothesis", "H1")
    assert [offer["command"] for offer in stored["suggested_links"]] == ["renderjournal link T1 narrows H1"]
    assert "`renderjournal link T1 narrows H1`" in cli.json("status")["next_step"]


@pytest.mark.parametrize(
    ("typed", "host"), [("iOS", "claude-ios"), ("Claude for Android", "claude-android"), ("web", "claude.ai")]
)
def test_only_desktop_takes_desktops_logs(journal, logs, typed, host):
    journal.create()
    journal.config_path.write_text("logs: logs")
    stored = {}
    for name in (typed, "Claude Desktop"):
        start_test(journal, Plan(title="A test", host=name))
        append(logs / "web.log", *MOUNTS)
        entry = stop_test(journal, Result(saw="blank"))
        stored[entry.test.host] = len(entry.capture.attempts)
    assert stored == {host: 0, "claude": 1}


@pytest.mark.parametrize("saw", ["blank", "error"])
def test_a_test_needs_no_logs_and_the_next_step_follows_what_was_seen(cli, saw):
    cli("test", "start", "Started")
    for words in (["stop"], ["record", "Recorded"]):
        step = cli.json("test", *words, "--saw", saw)["next_step"]
        assert ("No tool call" in step, "renderjournal probe" in step) == (False, True)


def test_an_answer_never_lands_in_the_next_test(journal):
    first = start_test(journal, Plan(title="First"))
    stop_test(journal, Result(saw="blank"))
    start_test(journal, Plan(title="Second"))
    with pytest.raises(RenderJournalError, match="stopped elsewhere"):
        stop_test(journal, Result(saw="rendered"), test_id=first.id)
    assert [entry.text for entry in journal.read().entries] == ["First"]


@pytest.mark.git
def test_a_test_notes_its_commit_and_compare_lists_those_between(cli, tmp_path):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words], check=True)

    def change(text, *, commit):
        (tmp_path / "widget.html").write_text(text)
        git("add", "widget.html")
        if commit:
            git("commit", "-qm", text)
        cli("test", "start", text)
        return cli.json("test", "stop", "--saw", "blank")["test"]

    git("init", "-q")
    first, _, last = (
        change("One", commit=True),
        change("Send appInfo", commit=True),
        change("More", commit=False),
    )
    assert (len(first["commit"]), "dirty" in first, last["dirty"]) == (40, False, True)
    commits = [row["right"] for row in cli.json("compare", "T1", "T3") if row["section"] == "Commits"]
    assert commits == ["Send appInfo"]
    assert f"on commit {last['commit'][:7]}, with uncommitted changes" in cli("record").stdout
    assert "commit" not in cli.json("test", "record", "Old", "--saw", "blank", "--date", "2026-08-16")["test"]


@pytest.mark.parametrize(
    ("predicts", "lines", "saw", "unchanged", "changed"),
    [
        ("no:domain-rejected rendered", FAILS, "error", None, "refutes"),
        ("rendered", [], "blank", None, "refutes"),
        ("runtime_activation", FAILS, "error", None, "refutes"),
        ("domain-rejected rendered", FAILS, "error", None, "narrows"),
        ("runtime_activation rendered", MOUNTS, "blank", None, "narrows"),
        ("no:domain-rejected rendered", MOUNTS, "blank", "narrows", "narrows"),
        ("no:domain-rejected rendered", MOUNTS, "rendered", "confirms", "confirms"),
        ("domain-rejected", FAILS, "error", "confirms", "confirms"),
        ("domain-rejected", MOUNTS, "blank", "refutes", "refutes"),
        ("no:runtime_activation", MOUNTS, "blank", "refutes", "refutes"),
    ],
)
@pytest.mark.parametrize("change", ["", "Hashed the domain"])
def test_a_cure_is_refuted_only_by_trying_it(journal, logs, predicts, lines, saw, unchanged, changed, change):
    claim = add_entry(journal, "hypothesis", "A claim", predicts=predicts.split())
    entry = run_test(journal, logs, lines, saw, hypotheses=[claim.id], changed=change)
    assert offered_links(entry.test).get(claim.id) == (changed if change else unchanged)


def test_a_reproduction_says_how_to_test_the_hypothesis(cli, logs):
    append(logs / "web.log", *FAILS)
    cli("suspect", "--logs", logs)
    stored = cli.json("test", "record", "Again", "--logs", logs, "--saw", "error", "--hypothesis", "H1")
    assert (stored["suggested_links"], "--changed" in stored["next_step"]) == ([], True)
    assert "refutes" not in cli("status").stdout


def test_the_history_before_a_test_explains_it_and_is_not_stored(journal, logs):
    append(logs / "claude.ai-web.log", blocked(-7200))
    append(logs / "mcp-server-charts.log", server(-600, "Initializing server..."), answer(-599, 0, "result"))
    entry = run_test(journal, logs, [gate(0, "maps:show"), web(1, MOUNT), blocked(2), gate(100)])
    found = {(each.cause, each.severity) for each in entry.findings}
    assert found == {("csp-blocked", "note"), ("call-not-dispatched", "warning")}
    assert len(entry.capture.events) == 4


def test_an_attempt_from_before_the_start_tests_no_absence(journal, logs):
    claim = add_entry(
        journal, "hypothesis", "A claim", predicts=["no:domain-rejected", "no:ui_domain_failure"]
    )
    append(logs / "claude.ai-web.log", *FAILS)
    entry = run_test(journal, logs, [web(5, MOUNT)], hypotheses=[claim.id])
    assert [result.outcome for result in entry.test.predictions] == ["not-tested", "not-tested"]


def timed_cases():
    """Each case's files, with the offset and time of every record, if all of its files have times."""
    for expected in sorted(Path(__file__).parent.parent.glob("cases/*/expected.json")):
        if case := timed_case(expected):
            yield pytest.param(*case, id=expected.parent.name)


def timed_case(expected):
    words = json.loads(expected.read_text("utf-8")).get("args", [])
    options = dict(zip(words[::2], words[1::2], strict=True))
    files = {}
    for path in sorted(set(expected.parent.iterdir()) - {expected}):
        records = RecordReader(str(path), find_zone(options.get("--tz", "UTC")), print).finish(
            path.read_bytes()
        )
        files[path] = [(record.offset, record.time) for record in records if record.time]
    return (files, options.get("--tz"), options.get("--server")) if all(files.values()) else None


def stop_and_scan(journal, logs, files, tz, chosen, began):
    """What a test stores that began at this time, and what a scan since then would."""
    journal.create()
    journal.config_path.write_text("logs: logs")
    cuts = {path: next((at for at, time in places if time >= began), None) for path, places in files.items()}
    for path, cut in cuts.items():
        (logs / path.name).write_bytes(path.read_bytes()[:cut])
    start_test(journal, Plan(title="A test", tz=tz, server=chosen))
    for path, cut in cuts.items():
        if cut is not None:
            with open(logs / path.name, "ab") as file:
                file.write(path.read_bytes()[cut:])
    stored = stop_test(journal, Result(saw="blank")).capture
    scanned = scan_logs(journal, tz=tz, server=chosen, since=began.isoformat())
    return stored, EvidenceCopy(scanned.scan.zone).add_diagnosis(scanned.diagnosis).capture


@pytest.mark.parametrize(("files", "tz", "chosen"), list(timed_cases()))
def test_a_stop_and_a_scan_agree_wherever_the_test_began(journal, logs, files, tz, chosen):
    times = {
        time - timedelta(microseconds=time.microsecond) for places in files.values() for _, time in places
    }
    for began in sorted(times):
        stored, scanned = stop_and_scan(journal, logs, files, tz, chosen, began)
        assert stored == scanned
