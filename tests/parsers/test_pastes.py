"""However logs are sent, they must give the answer of the clean folder."""

import json
import re
import tarfile
import textwrap
from collections import Counter
from datetime import UTC
from pathlib import Path

import pytest

from renderjournal.diagnosis.diagnose import diagnose
from renderjournal.parsers.scan import scan
from tests.lines import CRASH, MOUNT, REJECTED, append, blocked, call, events_in, gate, server, shared, web

CASES = Path(__file__).parent.parent / "cases"
STAMP = re.compile(r"(?m)^\d{4}-\d\d-\d\d[T ][\d:.]+Z? ")
PREFIX = re.compile(r"(?m)^\d{4}-\d\d-\d\d(?:T\S+ \[[^\]]*\] \[[^\]]*\]| \S+ \[\w+\]) ")
SIGNALS = {"tool_approval_gate", "runtime_activation", "ui_domain_failure", "tool_call", "tool_result"}


def files_of(case):
    paths = (path for path in sorted(case.iterdir()) if path.name != "expected.json")
    return {path.name: path.read_bytes().decode("utf-8-sig", "replace").replace("\r", "") for path in paths}


def answer_for(*paths):
    result = scan(paths, UTC)
    diagnosis = diagnose(result.events)
    assert not result.unreadable
    return {
        "causes": {each.cause for each in diagnosis.findings if each.severity != "note"},
        "domains": {each.expected_domain for each in diagnosis.findings} - {None},
        "signals": Counter(event.kind for event in result.events if event.kind in SIGNALS),
        "attempts": sorted((each.name, each.verdict) for each in diagnosis.attempts),
    }


def each_line(change):
    def lines(name, text):
        return "".join(f"{change(name, number, line)}\n" for number, line in enumerate(text.splitlines(), 1))

    return lambda files: {"paste.txt": "".join(lines(name, text) for name, text in files.items())}


def joined(form):
    return lambda files: {
        "paste.txt": "".join(form.format(name, text.rstrip()) for name, text in files.items())
    }


def each_file(change):
    return lambda files: {name: change(text) for name, text in files.items()}


def renamed(form):
    return lambda files: {f"{'abcdefgh'[at]}.txt": text for at, text in enumerate(form(files).values())}


def wrapped(width):
    def wrap(line):
        return "\n".join(textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False))

    return each_file(lambda text: "".join(f"{wrap(line)}\n" for line in text.splitlines()))


def filled(text):
    return "".join(f"{textwrap.fill(line, 80)}\n" for line in text.splitlines())


def folded(text):
    return "".join(f"{line[at : at + 80]}\n" for line in text.splitlines() for at in range(0, len(line), 80))


LOSSLESS = {
    "renamed": renamed(dict),
    "cat": joined("{1}\n"),
    "tail": joined("==> /Users/ada/Library/Logs/Claude/{0} <==\n{1}\n\n"),
    "grep -n": each_line(lambda name, number, line: f"C:\\My Logs\\{name}:{number}:{line}"),
    "grep": each_line(lambda name, number, line: f"{name}:{line}"),
    "grep -nh": each_line(lambda name, number, line: f"{number}:{line}"),
    "cat -n": each_line(lambda name, number, line: f"{number:6}\t{line}"),
    "bug report": joined(
        "I expected no ui.domain mismatch here, see {0}:\n\n```text\n{1}\n```\n\nAny ideas?\n"
    ),
    "wrapped at 72": wrapped(72),
    "wrapped at 100 and renamed": renamed(wrapped(100)),
    "wrapped inside words too": each_file(filled),
    "quoted": each_line(lambda name, number, line: f"> {line}"),
    "cut by a terminal": each_file(folded),
}
WITHOUT_TIMES = {
    "times cut": each_file(lambda text: STAMP.sub("", text)),
    "times cut and renamed": renamed(each_file(lambda text: STAMP.sub("", text))),
    "dates cut": each_file(lambda text: re.sub(r"(?m)^\d{4}-\d\d-\d\d[T ]", "", text)),
    "prefixes cut": each_file(lambda text: PREFIX.sub("", text)),
    "prefixes cut and renamed": renamed(each_file(lambda text: PREFIX.sub("", text))),
}
# These are told by how long something took, by how far it is from a widget, or by a level alone.
NEEDS_TIMES = {"call-not-dispatched", "server-timeout", "csp-blocked"}
each_case = pytest.mark.parametrize(
    "case", sorted(path.parent for path in CASES.glob("*/expected.json")), ids=lambda case: case.name
)


def save(folder, files, encoding="utf-8"):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_bytes(text.encode(encoding))
    return sorted(folder.iterdir())


@each_case
def test_a_form_that_loses_nothing_gives_the_same_answer(case, tmp_path):
    files = {name.replace(".md", ".txt"): text for name, text in files_of(case).items()}
    clean = answer_for(*save(tmp_path / "clean", files))
    answers = {name: answer_for(*save(tmp_path / name, form(files))) for name, form in LOSSLESS.items()}
    answers["UTF-16"] = answer_for(*save(tmp_path / "wide", files, "utf-16"))
    with tarfile.open(tmp_path / "logs.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "clean", "logs")
    answers["tar.gz"] = answer_for(tmp_path / "logs.tar.gz")
    assert {name: answer for name, answer in answers.items() if answer != clean} == {}, clean


@each_case
def test_a_form_without_times_names_the_same_causes(case, tmp_path):
    files = files_of(case)
    clean = answer_for(*save(tmp_path / "clean", files))
    wrong = {}
    for name, form in WITHOUT_TIMES.items():
        answer = answer_for(*save(tmp_path / name, form(files)))
        excused = NEEDS_TIMES | ({"unexplained-error"} if "prefixes" in name or "renamed" in name else set())
        if answer["causes"] - excused != clean["causes"] - excused or answer["domains"] != clean["domains"]:
            wrong[name] = answer
    assert wrong == {}, clean


def facts(logs, *lines, name="paste.txt"):
    return [(event.kind, event.cause, event.server) for event in events_in(logs, {name: lines})]


@pytest.mark.parametrize(
    ("line", "cause", "name"),
    [
        ("MCP charts: spawn uv ENOENT", "server-start-failed", "charts"),
        ("**MCP My Charts: Server disconnected** ", "server-crashed", "My Charts"),
        ('Toast 1: "Could not attach to MCP server charts"', "server-connect-failed", "charts"),
        ("Could not attach to MCP server charts and I gave up", "server-connect-failed", None),
        (f'It stops with "{CRASH}" every time', "server-crashed", None),
        ("Server disconnected.", "server-crashed", None),
        ("[charts] Server disconnected.", "server-crashed", "charts"),
        ("10:00:01.200Z [error] [charts] Some new trouble", "unexplained-error", "charts"),
        ("2026-09-03T10:00:00.000Z [error] Some new trouble", "unexplained-error", None),
        ("zsh: command not found: uvx", "server-start-failed", None),
        ("- Unable to reach Charts", "host-error", None),
        ("id=9 error(code=-32603)", "unexplained-error", None),
        ("MCP error -32001: Request timed out", "server-timeout", None),
        ("Error: Failed to spawn process: No such file or directory", "server-start-failed", None),
        (
            "[charts] [error] Failed to spawn process: No such file or directory",
            "server-start-failed",
            "charts",
        ),
        ("[error] env: node: No such file or directory", "server-start-failed", None),
        ("It says `env: node: No such file or directory` twice", "server-start-failed", None),
        ("It says `Skipped invalid MCP server config entries: a` twice", "config-entry-invalid", "a"),
        ("Error: [LocalMcpServerManager] Failed to connect to a: gone", "server-connect-failed", "a"),
        (
            "[LocalMcpServerManager] Failed to connect to plugin:a:b: Request timed out",
            "server-timeout",
            "plugin:a:b",
        ),
        ("MCP plugin:a:b: Server disconnected", "server-crashed", "plugin:a:b"),
        ("Could not attach to MCP server plugin:a:b", "server-connect-failed", "plugin:a:b"),
        ("Couldn't start for Cowork and Code sessions. Error: Connection closed", "server-crashed", None),
        ("Couldn't start for Cowork and Code sessions. Error: spawn uv ENOENT", "server-start-failed", None),
        (
            "Framing \u2018https://a.example/\u2019 violates the following Content Security Policy "
            "directive: \u201cframe-src 'self'\u201d.",
            "csp-blocked",
            None,
        ),
    ],
)
def test_a_single_line(logs, line, cause, name):
    assert [fact[1:] for fact in facts(logs, line)] == [(cause, name)]


@pytest.mark.parametrize("form", ["Log: {}", "Error log: {}", "| {} |", "`{}`", "```{}", 'I see "{}" twice'])
def test_a_whole_record_is_read_whatever_stands_around_it(logs, form):
    records = [server(0, "Initializing server..."), server(1, CRASH), web(2, REJECTED)]
    pasted = events_in(logs, {"paste.txt": [form.format(each.strip()) + "\n" for each in records]})
    assert [event.text for event in pasted] == ["Initializing server...", CRASH, REJECTED]
    assert all(event.time for event in pasted)


@pytest.mark.parametrize(
    ("prose", "record", "causes"),
    [
        ('The banner says "Unsupported UI resource content format" and:', MOUNT, ["mime-unsupported"]),
        ("I get `ui.domain validation failed` here:", REJECTED, ["domain-rejected"]),
        ('I ran "draw" and ui.domain mismatch did not come:', MOUNT, []),
        ('My own code prints "Unable to reach Charts" at times:', MOUNT, []),
    ],
)
def test_a_distinctive_message_that_a_report_quotes_counts_once(logs, prose, record, causes):
    assert [fact[1] for fact in facts(logs, f"{prose}\n", web(0, record)) if fact[1]] == causes


@pytest.mark.parametrize(
    "line",
    [
        "MCP login is Quill26: Server disconnected.",
        "[the laptop of Ines Quill] Server disconnected.",
        "Launching MCP Server: charts, and then Ines Quill saw a blank",
        "Launching MCP Server: charts for Ines Quill",
        "app.js:3 user typed [MCP App: Quill][x]",
        "app.js:3 [REACT_QUERY_CLIENT] said [MCP App: Quill][x]",
        "[Ines Quill] [error] cannot pay\nServer disconnected.",
        "Could not start MCP server for Ines Quill: Error: spawn x ENOENT",
        '[MCP] tool_approval_gate {"input":{"a":"}","toolName":"Quill"},"toolName":"charts:draw","x":"cu',
        "app.js:3 Unable to reach Ines Quill",
        web(0, "Starting app {\n  appVersion: 'Quill',\n}", "info"),
    ],
)
def test_prose_does_not_become_a_name(logs, cli, line):
    append(logs / "paste.txt", f"index.js:41 {MOUNT}\n{line}\n")
    run = cli("scan", logs / "paste.txt", "--json")
    assert json.loads(run.stdout)["events"]
    assert "Quill" not in run.stdout


@pytest.mark.parametrize("prose", ["the login of Ines Quill", "Quill's laptop", "Quill26!"])
@pytest.mark.parametrize(
    "form",
    [
        "[{}] [error] Server disconnected.",
        "[error] [{}] Server disconnected.",
        "10:00:00.100Z [{}] [error] cannot pay",
        '[{}] Message from client: method="tools/call" id=1 params',
        "[{}] [info] Initializing server...\nServer disconnected.",
        "[{}] [info] Initializing server...\n2026-09-03T10:00:00.000Z [error] Server disconnected.",
    ],
)
def test_prose_in_a_servers_brackets_names_no_server(logs, form, prose):
    events = events_in(logs, {"paste.txt": [form.format(prose), "\n"]})
    assert {event.server for event in events} == {None}


def test_a_name_of_plain_words_counts_if_a_whole_record_has_it(logs):
    paste = [call(0, name="my tide charts"), "[my tide charts] [error] Server disconnected.\n"]
    assert [event.server for event in events_in(logs, {"paste.txt": paste})] == ["my tide charts"] * 2


def test_a_message_in_a_chat_dump_is_no_event(logs):
    assert facts(logs, '[{"chat":"I saw ui.domain mismatch"}]\n') == []


def test_an_event_in_grep_output_has_its_line_in_the_paste(logs):
    events = events_in(logs, {"found.txt": [f"a.log:90:{gate(0)}", "--\n", f"a.log:95:{web(1, MOUNT)}"]})
    assert [(event.file_name, event.line) for event in events] == [("found.txt", 1), ("found.txt", 3)]


@pytest.mark.parametrize("name", ["paste.txt", "claude.ai-web.log"])
@pytest.mark.parametrize("above", [MOUNT, "ResizeObserver loop completed"])
@pytest.mark.parametrize("source", ["", "mcp_apps:1 "])
def test_a_console_line_directly_under_an_app_record_is_its_own(logs, name, above, source):
    violation = blocked(0).partition("[warn] ")[2]
    assert facts(logs, web(0, above), source + violation, name=name)[-1][1] == "csp-blocked"


def test_a_console_pasted_at_the_end_of_a_long_web_log(logs):
    lines = [web(0, "filler") * 9000, web(1, MOUNT), "about:srcdoc:5 Uncaught TypeError: x is null"]
    assert [fact[1] for fact in facts(logs, *lines, name="claude.ai-web.log")] == [None, "script-error"]


@pytest.mark.parametrize(
    "text",
    [
        web(0, "The update failed:\nError: spawn git ENOENT", "info"),
        "Uncaught SyntaxError: Unexpected token '<', \"<html>\" is not valid JSON\n",
    ],
)
def test_the_apps_own_errors_are_not_a_servers(logs, text):
    assert [fact for fact in facts(logs, text) if fact[0] == "server_failure"] == []


def test_the_web_log_is_known_again_after_the_mcp_logs_in_cat_output(logs):
    main = web(0, "Launching MCP Server: charts", "info")
    mcp = [form(0, "Initializing server...") for form in (server, shared)]
    assert facts(logs, main, *mcp, web(9, "Uncaught TypeError: x", "error"))[-1][0] == "page_error"


def test_two_consoles_are_two_runs(logs):
    console = [gate(0).partition("[warn] ")[2], f"{MOUNT}\n"]
    assert len(events_in(logs, {"before.txt": console, "after.txt": console})) == 4


@pytest.mark.parametrize("stderr", [f"{REJECTED}\n", f"index.js:41 {REJECTED}\n", "Server disconnected.\n"])
def test_stderr_in_a_renamed_server_log_is_no_event(logs, stderr):
    assert facts(logs, call(0), stderr, server(1, "tick")) == [("tool_call", None, "charts")]


def test_a_long_stream_keeps_the_console_text_and_the_files_within_it(logs):
    filler = web(0, "filler") * 9000
    lines = [filler, f"index.js:41 {REJECTED}\n", filler, "==> mcp-server-charts.log <==\n", server(1, CRASH)]
    assert {event.cause: event.line for event in events_in(logs, {"all.txt": lines})} == {
        "domain-rejected": 9001,
        "server-crashed": 18003,
    }


def test_a_long_console_export_keeps_its_errors_and_their_stacks(logs):
    filler = "index.js:7 all is well\n" * 9000
    lines = [
        filler,
        "app.js:5 Uncaught TypeError: x\n    at about:srcdoc:5:1\n",
        filler,
        f"{REJECTED}\n",
        filler,
    ]
    events = events_in(logs, {"console.txt": lines})
    assert [(event.cause, event.line) for event in events] == [
        ("script-error", 9001),
        ("domain-rejected", 18003),
    ]


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        (["about:srcdoc:5 Uncaught TypeError: x is null\n"], "widget_error"),
        (["VM12 about:srcdoc:5  Uncaught TypeError: x is null\n"], "widget_error"),
        (["Uncaught TypeError: x is null about:srcdoc:5:12\n"], "widget_error"),
        (["[Error] TypeError: x is null (about:srcdoc, line 5)\n"], "widget_error"),
        (["app.js:5 Uncaught TypeError: x is null\n", "    at draw (about:srcdoc:5:12)\n"], "widget_error"),
        (["index-3f.js:5 Uncaught TypeError: x is null\n"], "page_error"),
        ([web(0, "Uncaught TypeError: x is null", "error")], "page_error"),
    ],
    ids=[
        "Chromium",
        "Chromium with a VM",
        "Firefox",
        "Safari",
        "by its stack",
        "another source",
        "no source",
    ],
)
def test_an_error_is_known_by_its_frame(logs, lines, kind):
    assert [fact[0] for fact in facts(logs, *lines)] == [kind]


def test_a_url_that_did_not_decode_is_not_hashed(logs):
    (logs / "web.log").write_bytes(web(0, REJECTED.replace("example", "größe")).encode("cp1252"))
    assert answer_for(logs)["causes"] == {"domain-rejected"}
    assert answer_for(logs)["domains"] == set()


def test_a_har_file_is_refused(logs, cli):
    append(logs / "claude.har", json.dumps({"log": {"entries": [{"text": REJECTED}]}}, indent=2))
    run = cli("scan", logs / "claude.har", status=2)
    assert "HAR file" in run.stderr
    assert "domain" not in run.stdout


@pytest.mark.parametrize("text", ["", "My widget is blank.\nValueError: no rows\n", "\x89PNG\r\n\x1a\n\0\0"])
def test_input_with_no_known_line_is_named_and_gets_no_verdict(logs, cli, text):
    append(logs / "notes.txt", text)
    run = cli("scan", logs / "notes.txt", status=2)
    assert "notes.txt" in run.stderr
    assert run.stdout == ""
