"""Which findings are raised, how grave they are, and what they advise."""

import pytest

from renderjournal.diagnosis.hosts.domain import check_domain, expected_domain
from renderjournal.diagnosis.logs.launches import app_launches, app_version
from renderjournal.diagnosis.summary import group_by_cause
from tests.lines import (
    CRASH,
    EXAMPLE_DOMAIN,
    MOUNT,
    REJECTED,
    answer,
    blocked,
    call,
    diagnosis_of,
    gate,
    read,
    reply,
    server,
    web,
)


def raised(diagnosis):
    return [(finding.cause, finding.severity) for finding in diagnosis.findings]


@pytest.mark.parametrize(
    ("action", "key", "severity"),
    [
        ("Loading the script", "resourceDomains", "error"),
        ("Framing", "frameDomains", "error"),
        ("Connecting to", "connectDomains", "warning"),
        ("Loading the image", "resourceDomains", "warning"),
        ("Loading the font", "resourceDomains", "warning"),
        ("Setting the document's base URI to", "baseUriDomains", "warning"),
    ],
)
def test_a_csp_fix_names_the_origin_and_its_key(logs, action, key, severity):
    (finding,) = diagnosis_of(
        logs, [gate(0), web(1, MOUNT), blocked(2, "https://cdn.example.org:8443/a?b", action)]
    ).findings
    assert finding.severity == severity
    assert f'"{key}": ["https://cdn.example.org:8443"]' in finding.fix


def test_a_csp_error_near_only_a_gate_is_the_pages_own(logs):
    assert raised(diagnosis_of(logs, [gate(0), blocked(1)])) == []


def test_an_origin_that_was_already_blocked_with_no_widget_near_is_only_a_note(logs):
    diagnosis = diagnosis_of(logs, [blocked(0), gate(900), web(901, MOUNT), blocked(902)])
    assert (raised(diagnosis), diagnosis.attempts[0].verdict) == ([("csp-blocked", "note")], "mounted")


def test_a_proxys_blocked_frame_is_the_sandboxs_fault(logs):
    page = [gate(0), blocked(1, "https://gateway.example.net/", "Framing"), web(2, "McpAppSandboxSetupError")]
    assert raised(diagnosis_of(logs, page)) == [("sandbox-unreachable", "error")]


@pytest.mark.parametrize(
    ("page", "counts"),
    [
        ([gate(0), web(1, "Unable to reach Charts.")], True),
        ([gate(0), web(1, "Unable to reach Drawing Service. Try again.")], True),
        ([web(0, MOUNT), web(1, "Failed to fetch app content")], True),
        ([gate(0), web(1, "Unable to reach the telemetry endpoint")], False),
        ([gate(0), web(100, "Unable to reach charts")], False),
        ([gate(0, "bash_tool"), web(1, "Failed to fetch app content")], False),
    ],
)
def test_common_words_count_only_near_their_attempt(logs, page, counts):
    assert raised(diagnosis_of(logs, page)) == ([("host-error", "error")] if counts else [])


def test_a_late_warning_is_no_new_attempt(logs):
    popup = "Blocked opening 'x' in a sandboxed frame whose 'allow-popups' permission is not set."
    diagnosis = diagnosis_of(logs, [gate(0), web(1, MOUNT), web(200, popup)])
    assert (raised(diagnosis), len(diagnosis.attempts)) == ([("popup-blocked", "warning")], 1)


@pytest.mark.parametrize(("chosen", "severity"), [(None, "note"), ("charts", "error")])
def test_an_ordinary_tools_own_error_alarms_only_the_person_testing_it(logs, chosen, severity):
    traffic = [call(0), server(1, reply({"id": 1, "result": {"isError": True}}))]
    assert raised(diagnosis_of(logs, traffic=traffic, chosen=chosen)) == [("call-failed", severity)]


def test_a_finding_is_listed_last_once_its_own_server_gets_past_it(logs):
    page = [
        gate(0, "maps:a"),
        web(1, "NoUiResourceError"),
        gate(100),
        web(101, REJECTED),
        gate(200),
        web(201, MOUNT),
    ]
    groups = group_by_cause(diagnosis_of(logs, page).findings)
    assert [(group.latest.cause, bool(group.latest.not_seen_since)) for group in groups] == [
        ("view-link-missing", False),
        ("domain-rejected", True),
    ]


def test_a_crash_is_past_only_when_the_server_answers_again(logs):
    restart = [server(0, CRASH), server(100, "Initializing server...")]
    assert diagnosis_of(logs, traffic=restart).findings[0].not_seen_since is None
    assert diagnosis_of(logs, traffic=[answer(101, 0, "result")]).findings[0].not_seen_since


def test_todays_warning_comes_before_last_months_error(logs):
    page = [web(0, REJECTED), web(3_000_000, MOUNT), blocked(3_000_001, action="Connecting to")]
    assert group_by_cause(diagnosis_of(logs, page).findings)[0].latest.cause == "csp-blocked"


def test_a_launch_is_counted_once_and_a_second_instance_not_at_all(logs):
    def start(at, version):
        return web(at, f"Starting app {{\n  appVersion: '{version}',\n}}", "info") * 2

    events = diagnosis_of(
        logs, main=[start(0, "1.1"), start(100, "1.2"), web(100, "Not main instance", "info")]
    ).events
    assert (len(app_launches(events)), app_version(events)) == (1, "1.1")


def test_the_documented_hash():
    assert check_domain("https://example.com/mcp", EXAMPLE_DOMAIN).matches


@pytest.mark.parametrize(
    "hashed",
    [
        "https://example.com/mcp/",
        "https://example.com/",
        "https://example.com",
        "https://example.com/sse",
        "https://www.example.com/mcp",
        "http://example.com/mcp",
        "https://example.com:443/mcp",
        "http://localhost:3000/mcp",
        "https://example.com/mcp\n",
    ],
)
def test_the_near_miss_that_was_hashed_is_found(hashed):
    check = check_domain("https://example.com/mcp", expected_domain(hashed))
    assert (check.matches, check.hashed_url, check.expected_domain) == (False, hashed, EXAMPLE_DOMAIN)


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        (f"https://{EXAMPLE_DOMAIN}", "hash is right"),
        ("example.com", "not of the form"),
        (expected_domain("x"), "none of the usual"),
    ],
)
def test_other_wrong_values_are_explained(declared, words):
    assert words in check_domain("https://example.com/mcp", declared).explain()


def test_what_was_blocked_before_the_call_is_not_the_widgets(logs):
    assert raised(diagnosis_of(logs, [blocked(0), gate(20), web(21, MOUNT)])) == []


def test_a_good_read_does_not_show_a_wrong_mime_type_mended(logs):
    page = [gate(0), web(1, "Unsupported UI resource content format"), gate(100)]
    assert diagnosis_of(logs, page, [read(100.2), answer(100.3, 2)]).findings[0].not_seen_since is None


@pytest.mark.parametrize(
    ("lines", "advice"),
    [
        ([server(1, "spawn uv ENOENT")], "absolute path"),
        ([server(1, "spawn . EACCES")], "chmod"),
        ([server(1, "UtilityProcess spawn timeout")], "reinstall"),
        (["env: node: No such file or directory\n", server(1, CRASH)], '"env"'),
    ],
)
def test_each_way_of_not_starting_has_its_own_fix(logs, lines, advice):
    (finding,) = diagnosis_of(logs, traffic=[server(0, "Initializing server..."), *lines]).findings
    assert (finding.cause, advice in finding.fix) == ("server-start-failed", True)


def test_each_skipped_config_entry_is_named(logs):
    main = [web(0, "Skipped invalid MCP server config entries: notes, maps")]
    assert [finding.server for finding in diagnosis_of(logs, main=main).findings] == ["notes", "maps"]
