import csv
import gzip
import io
import json
import os
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from renderjournal.parsers import sources
from renderjournal.parsers.claude.locations import Machine
from renderjournal.parsers.scan import scan
from renderjournal.workflows.scanning import scan_logs
from renderjournal.workflows.views.export import attempt_json, attempt_rows
from tests.lines import CRASH, EXAMPLE_DOMAIN, MOUNT, REJECTED, append, gate, server, web

CASES = sorted(path.parent for path in Path(__file__).parent.parent.glob("cases/*/expected.json"))
FAILURE = gate(0) + web(1, REJECTED)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_reconstructed_case(cli, case):
    want = json.loads((case / "expected.json").read_text())
    logs = [path for path in sorted(case.iterdir()) if path.name != "expected.json"]
    got = cli.json("scan", *logs, "--raw", *want.get("args", ["--tz", "UTC"]))
    counts = Counter(event["kind"] for event in got["events"])
    assert {kind: counts[kind] for kind in want["events"]} == want["events"]
    assert {finding["cause"] for finding in got["findings"]} == {*want["causes"], *want.get("noted", ())}
    assert want.get("says", "") in json.dumps(got["findings"])
    for key in ("verdict", "tool", "server"):
        if f"{key}s" in want:
            assert [attempt[key] for attempt in got["attempts"]] == want[f"{key}s"]
    if "expected_domain" in want:
        assert got["findings"][0]["expected_domain"] == want["expected_domain"]


def test_rows_that_share_a_shape_equal_those_worked_out_alone(journal):
    scans = (scan_logs(journal, [str(case)], tz="UTC") for case in CASES)
    attempts = [attempt for each in scans for attempt in each.diagnosis.attempts]
    shapes = [attempt.shape for attempt in attempts if attempt.shape]
    assert 1 < len(set(shapes)) < len(shapes)
    assert list(attempt_rows(attempts)) == list(map(attempt_json, attempts))


def test_the_report_gives_each_cause_once_then_ladders_then_the_next_step(cli, logs):
    append(
        logs / "web.log",
        *(gate(at) + web(at + 1, REJECTED) for at in range(0, 5000, 100)),
        web(6000, "[MCP Apps] made-up words"),
    )
    report = cli("scan", logs).stdout
    places = [
        report.index(part)
        for part in ("50 times", "web.log:100", EXAMPLE_DOMAIN, "made-up words", "✗ domain", "Next:")
    ]
    assert places == sorted(places)
    assert len(report.splitlines()) < 45


def test_each_crashed_servers_stderr_is_shown_once(cli, logs):
    for name in ("one", "two"):
        append(
            logs / f"mcp-server-{name}.log",
            f"last words of {name}\n",
            server(1, CRASH, name),
            server(1, "Server disconnected.", name),
        )
    report = cli("scan", logs).stdout
    assert (report.count("last words of one"), report.count("last words of two")) == (1, 1)


def test_a_mount_leads_to_a_probe_command_filled_in_from_claudes_config(cli, logs, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(home))
    (home / "claude_desktop_config.json").write_text(
        '{"mcpServers": {"My charts": {"command": "node", "env": {"K": "hidden"}}}}'
    )
    (home / "logs").mkdir()
    append(home / "logs/web.log", gate(0, "my charts:draw"), web(1, MOUNT))
    append(home / "logs/main.log", web(0, "Starting app {\n  appVersion: '1.2.3',\n}", "info"))
    assert Machine().log_paths() == [str(home / "logs")]
    assert "renderjournal probe --server 'My charts' --tool draw" in cli("scan").stdout.replace('"', "'")
    doctor = cli("doctor").stdout
    assert all(
        part in doctor
        for part in ("2 files, last written just now", "My charts  node", "1.2.3", "this machine's")
    )
    assert "hidden" not in doctor


def test_with_nothing_found_it_says_what_it_read_and_what_to_try(cli, logs):
    assert "No logs were found. Looked in:" in cli("scan").stdout
    (logs / "notes.txt").write_text("shopping list")
    run = cli("scan", logs, status=2)
    assert ("No line recognised in" in run.stderr, "notes.txt" in run.stderr, run.stdout) == (True, True, "")
    assert "renderjournal why" in " ".join(run.stderr.split())
    append(logs / "web.log", web(0, "ResizeObserver loop"))
    report = " ".join(cli("scan", logs).stdout.split())
    assert all(part in report for part in ("Read 2 files", "no line of notes.txt", "DevTools"))
    assert "No failure" not in report


def test_archives_and_standard_input(cli, tmp_path):
    (tmp_path / "web.log.gz").write_bytes(gzip.compress(FAILURE.encode()))
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("Claude/web.log", FAILURE)
        archive.writestr("__MACOSX/Claude/._web.log", "junk")
    for path in ("web.log.gz", "logs.zip", "-"):
        assert [attempt["verdict"] for attempt in cli.json("scan", path, input=FAILURE)["attempts"]] == [
            "failed"
        ]


@pytest.mark.parametrize("bad", ["missing.log", "broken.zip", "broken.gz", "cut.gz"])
def test_a_bad_path_is_named_and_the_others_are_still_read(cli, logs, tmp_path, bad):
    append(logs / "web.log", FAILURE)
    for name, content in {
        "broken.zip": b"PK",
        "broken.gz": b"text",
        "cut.gz": gzip.compress(os.urandom(999))[:99],
    }.items():
        (tmp_path / name).write_bytes(content)
    run = cli("scan", bad, logs, "--json", status=2)
    assert [bad in line for line in run.stderr.splitlines()] == [True]
    assert len(json.loads(run.stdout)["findings"]) == 1


@posix_only
def test_pipes_devices_and_link_loops_end_at_once(cli, logs):
    os.mkfifo(logs / "pipe.log")
    (logs / "loop.log").symlink_to("loop.log")
    (logs / "again").symlink_to(logs)
    for path in (logs / "pipe.log", logs / "loop.log", "/dev/zero"):
        assert f"Cannot read {path}" in cli("scan", path, status=2).stderr
    assert len(cli("scan", logs).stderr.splitlines()) == 2
    assert "Cannot follow" in cli("watch", "--plain", logs / "pipe.log", status=2).stderr


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 1000)
    (tmp_path / "big.gz").write_bytes(gzip.compress(b"\n" * 2000))
    with zipfile.ZipFile(tmp_path / "big.zip", "w") as archive:
        archive.writestr("web.log", b"\n" * 2000)
    messages = scan([tmp_path / "big.gz", tmp_path / "big.zip"]).unreadable
    assert ["unpacks to more than" in message for message in messages] == [True, True]


@posix_only
def test_a_closed_stdout_ends_quietly(cli, logs):
    append(logs / "web.log", *(gate(at) for at in range(5000)))
    for form in ("--json", "--csv"):
        with cli.start("scan", logs, form) as process:
            process.stdout.close()
            assert process.stderr.read() == ""


@pytest.mark.parametrize("option", [["--tz", "Mars/Olympus"], ["--tz", "../etc"], ["--since", "soon"]])
def test_a_bad_option_is_named(cli, logs, option):
    assert option[1] in cli("scan", logs, *option, status=2).stderr


def test_a_span_keeps_an_attempt_whole_and_does_not_look_ahead(cli, logs):
    append(logs / "web.log", FAILURE, gate(600), web(601, MOUNT))
    result = cli.json(
        "scan", logs, "--tz", "UTC", "--since", "2026-09-03 10:00:01", "--until", "2026-09-03 10:05"
    )
    assert (len(result["events"]), [attempt["tool"] for attempt in result["attempts"]]) == (1, ["draw"])
    assert result["findings"][0]["not_seen_since"] is None


def test_control_characters_stay_text(cli, logs):
    append(logs / "web.log", gate(0, "\x1b]0;x\x07:\x9b2J"), web(1, f"{REJECTED} \x1b[2J\u202e [bold]"))
    for form in ([], ["--json"], ["--csv"], ["--raw"]):
        output = cli("scan", logs, *form).stdout
        assert not set(output) & set("\x1b\x07\x9b\u202e")
        assert ("[bold]" in output) == (form in ([], ["--raw"]))  # free text is not shared


@pytest.mark.parametrize("table", ["events", "attempts", "findings"])
def test_csv_holds_no_formula(cli, logs, table):
    append(logs / "web.log", gate(0, "=cmd|x;=2:@SUM(1)"), web(1, REJECTED))
    (row, *_) = csv.DictReader(
        io.StringIO(cli("scan", logs, "--csv", "--table", table).stdout.removeprefix("\ufeff"))
    )
    assert (row["server"], row["tool"]) == ("'=cmd|x;'=2", "'@SUM(1)")


def test_json_names_no_folder_unless_raw(cli, logs):
    for folder in ("one", "two"):
        (logs / folder).mkdir()
        append(logs / folder / "web.log", FAILURE)
    shared = cli.json("scan", logs)
    assert (list(shared["files"]), shared["gaps"]) == (["web.log", "web.log (2)"], [])
    assert shared["headline"] == "charts: Claude rejected the view's ui.domain."
    assert logs.parent.name not in json.dumps(shared)
    assert str(logs / "one" / "web.log") in cli.json("scan", logs, "--raw")["files"]


def test_domain(cli):
    assert cli("domain", "https://example.com/mcp").stdout == EXAMPLE_DOMAIN + "\n"
    result = cli.json("domain", "https://example.com/", "--declared", EXAMPLE_DOMAIN, status=1)
    assert (result["matches"], result["hashed_url"]) == (False, "https://example.com/mcp")
    assert "not a URL" in cli("domain", "example.com", status=2).stderr


def test_a_small_archive_that_swells_is_refused_before_it_is_parsed(cli, tmp_path):
    (tmp_path / "bomb.log.gz").write_bytes(gzip.compress(web(0, MOUNT).encode() * 200_000) * 120)
    assert "unpacks to more than 2 GB" in cli("scan", "bomb.log.gz", status=2).stderr
