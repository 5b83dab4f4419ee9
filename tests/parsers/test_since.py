"""A scan that seeks by time must tell the same as a whole scan, while it reads far less."""

import random
from datetime import UTC, timedelta

import pytest

from renderjournal.core.times import Span, find_zone
from renderjournal.diagnosis.diagnose import diagnose
from renderjournal.diagnosis.logs.launches import app_version
from renderjournal.parsers.scan import scan
from tests.lines import (
    CRASH,
    MOUNT,
    REJECTED,
    START,
    answer,
    append,
    blocked,
    call,
    gate,
    server,
    shared,
    web,
)

HOURS = 30
END = HOURS * 3600
FILLER = "x" * 300
OWN = "mcp-server-charts.log"
NO_COMMAND = "spawn uv ENOENT"


def write_history(logs, seed=0, ahead=0):
    """Hours of polling with some attempts, in which times now and then go back. Local time is `ahead`."""
    chance = random.Random(seed)
    files = {"main.log": [], "claude.ai-web.log": [], OWN: [], "mcp.log": []}

    def traffic(at, text):
        files[OWN].append(server(at, text))
        files["mcp.log"].append(shared(at + 0.002, text))

    files["main.log"].append(web(ahead, "Starting app {\n  appVersion: '1.2.3',\n}", "info"))
    files["main.log"].append(web(ahead + 1, "Launching MCP Server: charts", "info"))
    traffic(1.2, "Initializing server...")
    traffic(1.4, "Message from server: id=0 result")
    for number, tick in enumerate(range(20, END, 20), 1):
        at = tick - (chance.randrange(300) if chance.random() < 0.05 else 0)
        files["main.log"].append(web(ahead + at, FILLER, "info"))
        files["claude.ai-web.log"].append(web(ahead + at, FILLER))
        traffic(at, f'Message from client: method="prompts/list" id={number} {FILLER}')
        if seed and chance.random() < 0.03:
            files["claude.ai-web.log"].append(gate(ahead + tick, approval=chance.random() < 0.3))
            traffic(tick + 0.3, f'Message from client: method="tools/call" id=c{number} params')
            traffic(tick + 0.6, chance.choice([f"Message from server: id=c{number} result"] * 5 + [CRASH]))
            files["claude.ai-web.log"].append(web(ahead + tick + 1, chance.choice([MOUNT, MOUNT, REJECTED])))
    for name, lines in files.items():
        if name == "main.log":
            append(logs / "main1.log", *lines[:2000])
            del lines[:2000]
        append(logs / name, *lines)


def told(result, since):
    diagnosis = diagnose(result.events, gaps=result.gaps).only(Span(since).holds)
    return (
        [(e.kind, e.time, e.file, e.line, e.text) for e in diagnosis.events],
        [(each.time, each.name, each.verdict, each.stages) for each in diagnosis.attempts],
        [(each.cause, each.severity, each.time, each.not_seen_since) for each in diagnosis.findings],
        (app_version(result.events), result.zone, result.files, result.gaps),
    )


def assert_same(logs, at, zone=UTC):
    since = START + timedelta(seconds=at)
    answers = told(scan([logs], zone, since=since), since)
    assert answers == told(scan([logs], zone), since)
    return answers


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_any_span_has_the_events_lines_and_findings_of_a_whole_scan(logs, seed):
    write_history(logs, seed)
    for at in (-60, END // 3 + seed * 999, END - 3600):
        assert assert_same(logs, at)[0]
    assert not assert_same(logs, END + 3 * 86_400)[0]


def test_the_last_hour_costs_a_small_part_of_the_logs(logs):
    write_history(logs, 1)
    totals = []
    result = scan(
        [logs], UTC, since=START + timedelta(hours=HOURS - 1), progress=lambda _, total: totals.append(total)
    )
    assert totals[-1] < sum(result.files.values()) / 5
    assert app_version(result.events) == "1.2.3"


def test_a_server_that_started_long_ago_is_known_to_be_up(logs):
    write_history(logs)
    append(logs / "claude.ai-web.log", gate(END), web(END + 600, MOUNT))
    append(logs / OWN, server(END + 900, "Shutting down server..."))
    assert assert_same(logs, END - 60)[1][0][3]["server"] == "passed"


def test_an_origin_that_the_page_had_blocked_long_ago_is_still_the_pages(logs):
    append(logs / "claude.ai-web.log", blocked(-3600))
    write_history(logs)
    append(logs / "claude.ai-web.log", gate(END), web(END + 1, MOUNT), blocked(END + 2))
    append(logs / OWN, call(END + 0.3), answer(END + 0.5))
    assert [finding[:2] for finding in assert_same(logs, END - 60)[2]] == [("csp-blocked", "note")]


def test_the_zone_of_another_machine_is_still_worked_out(logs):
    write_history(logs, 1, ahead=-7.75 * 3600)
    assert str(assert_same(logs, END - 3600, None)[3][1]) == "UTC-07:45"


def test_a_span_that_starts_in_the_repeated_hour(logs):
    paris, change = find_zone("Europe/Paris"), START.replace(month=10, day=25, hour=1)
    times = [change + timedelta(seconds=at) for at in range(-3 * 3600, 2 * 3600, 4)]
    texts = [MOUNT if time.second == 0 else FILLER for time in times]
    stamps = [f"{time.astimezone(paris):%Y-%m-%d %H:%M:%S}" for time in times]
    append(logs / "claude.ai-web.log", *map("{} [warn] {}\n".format, stamps, texts))
    assert len(assert_same(logs, (change - START).total_seconds() + 50 * 60, paris)[0]) == 70


@pytest.mark.parametrize(
    ("name", "failure", "filler", "cause"),
    [
        ("claude.ai-web.log", web(END, REJECTED), web(0, FILLER), "domain-rejected"),
        ("main.log", web(END, "UtilityProcess spawn timeout"), web(0, FILLER), "server-start-failed"),
        (OWN, server(END, NO_COMMAND), server(0, FILLER), "server-start-failed"),
        ("mcp.log", shared(END, NO_COMMAND), shared(0, FILLER), "server-start-failed"),
    ],
    ids=["web", "main", "server", "mcp"],
)
def test_a_failure_is_found_however_many_earlier_stamped_lines_follow(logs, name, failure, filler, cause):
    append(logs / name, filler * 4000, failure, filler * 60_000)
    events = scan([logs], UTC, since=START + timedelta(seconds=END - 60)).events
    assert [(event.line, event.cause) for event in events] == [(4001, cause)]
