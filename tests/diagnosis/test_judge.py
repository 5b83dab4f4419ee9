"""The judge of widget traces, without a browser."""

import pytest
from msgspec.structs import replace

from renderjournal.core.findings import catalogue
from renderjournal.core.sharing import shared_finding
from renderjournal.diagnosis.facts import ServerFacts
from renderjournal.diagnosis.hosts.csp import Blocked
from renderjournal.diagnosis.hosts.profiles import host_named
from renderjournal.diagnosis.judge import judge, outcome_of
from renderjournal.diagnosis.page_code import PageCode
from renderjournal.diagnosis.trace import (
    Delivery,
    FailedLoad,
    FailedRequest,
    Frame,
    Handshake,
    Picture,
    ScriptError,
    Violation,
    WidgetTrace,
)
from renderjournal.parsers.replies import ViewFacts

DATA = Picture(is_blank=False, changed=True, shows_data=True)
CHANGED = Picture(is_blank=False, changed=True)
UNCHANGED = Picture(is_blank=False, changed=False)
ERROR_SCREEN = replace(CHANGED, shows_error=True, error_text="Error: no Marrakesh")
FRAME = Frame(height=100, content_height=100, reported_height=100, reports_size=True, painted=True)
HEALTHY = WidgetTrace(
    uri="ui://tides/view",
    origin="http://127.0.0.1:1",
    settled=True,
    handshake=Handshake(started=True, accepted=True, finished=True),
    got_result=True,
    frame=FRAME,
    picture=DATA,
)
SILENT = {"handshake": Handshake(started=False, finished=False), "got_result": False, "picture": None}
THROWN = [ScriptError("TypeError: no Marrakesh")]
OFFLINE = "net::ERR_INTERNET_DISCONNECTED"
API = "https://api.example.org/Marrakesh"
DECLARING = ViewFacts(uri=HEALTHY.uri, ui={"csp": {"connectDomains": ["https://api.example.org"]}})


def request(outcome, **more):
    return {"failed_requests": [FailedRequest("tools/call", outcome, "rows", **more)]}


def load(kind, failure, reason=""):
    return {"failed_loads": [FailedLoad(kind, API, failure, reason)]}


# Each case: how it differs from a healthy trace, its findings, and whether `visible` passes.
CASES = {
    "healthy": ({}, [], True),
    "a canvas": ({"picture": CHANGED}, [], True),
    "unchanged": ({"picture": UNCHANGED}, ["widget-unchanged"], False),
    "a long static page": (
        {"picture": replace(UNCHANGED, text_length=900)},
        ["widget-unchanged warning"],
        False,
    ),
    "a form": ({"picture": replace(UNCHANGED, has_controls=True)}, ["widget-unchanged note"], False),
    "moves too much to tell": ({"picture": replace(UNCHANGED, changed=None)}, [], False),
    "blank": ({"picture": replace(UNCHANGED, is_blank=True)}, ["blank-picture"], False),
    "an error screen": ({"picture": ERROR_SCREEN}, ["error-screen note"], False),
    "an error icon": ({"picture": replace(CHANGED, result_is_error=True)}, ["error-screen note"], False),
    "slow to draw": ({"picture": UNCHANGED, "settled": False}, [], False),
    "slow to start": ({**SILENT, "settled": False}, [], False),
    "silent": (SILENT, ["handshake-missing"], False),
    "throws at once": ({**SILENT, "exceptions": THROWN}, ["script-error"], False),
    "confirms a rejection": (
        {"handshake": Handshake(started=True, accepted=False, finished=True)},
        ["handshake-invalid warning"],
        True,
    ),
    "logs and draws": ({"console_errors": THROWN}, ["console-error note"], True),
    "logs and fails": ({"console_errors": THROWN, "picture": ERROR_SCREEN}, ["console-error"], False),
    "logs before the call": (
        {"console_errors": [ScriptError("deprecated", after_call=False)], "picture": UNCHANGED},
        ["widget-unchanged", "console-error note"],
        False,
    ),
    "a refused call": (
        {**request("refused"), "picture": ERROR_SCREEN, "exceptions": THROWN},
        ["widget-call-refused warning", "script-error note"],
        False,
    ),
    "a failed call": (
        {**request("failed", message="Marrakesh"), "picture": ERROR_SCREEN},
        ["widget-request-failed"],
        False,
    ),
    "a failed call that it survives": (request("failed"), ["widget-request-failed warning"], False),
    "a tool for the model only": (request("not-for-apps"), ["widget-tool-unknown"], False),
    "an API's error": (
        {**load("connect", "status", "HTTP 500"), "picture": UNCHANGED},
        ["widget-request-failed"],
        False,
    ),
    "CORS": ({**load("connect", "cors"), "picture": UNCHANGED}, ["cors-blocked"], False),
    "offline": (
        {**SILENT, **load("script", "offline", OFFLINE), "exceptions": THROWN},
        ["asset-unreachable note", "script-error note"],
        False,
    ),
    "an offline font": (load("font", "offline", OFFLINE), ["asset-unreachable note"], True),
    "an offline font hides no fault": (
        {**load("font", "offline", OFFLINE), "picture": UNCHANGED},
        ["widget-unchanged", "asset-unreachable note"],
        False,
    ),
    "only a blocked image": (
        {"violations": [Violation("img-src", API)], "picture": CHANGED},
        ["csp-blocked warning"],
        False,
    ),
    "needs no structuredContent": (
        {"structured_content": "absent", "code": PageCode(reads_structured_content=True)},
        [],
        True,
    ),
    "needs structuredContent": (
        {
            "structured_content": "absent",
            "code": PageCode(reads_structured_content=True),
            "picture": UNCHANGED,
        },
        ["structured-content-missing"],
        False,
    ),
    "structuredContent withheld": (
        {"structured_content": "withheld", "picture": UNCHANGED},
        ["widget-unchanged", "result-stripped note"],
        False,
    ),
    "short and never sized": ({"frame": Frame(height=400, content_height=416, reports_size=False)}, [], True),
    "tall and never sized": (
        {"frame": Frame(height=400, content_height=900, reports_size=False)},
        ["size-never-reported warning"],
        True,
    ),
    "scrolls": (
        {"frame": replace(FRAME, content_height=900)},
        ["size-never-reported note"],
        True,
    ),
    "asks without an id": (
        {**SILENT, "handshake": Handshake(started=True, finished=False, lacks_id=True)},
        ["handshake-invalid"],
        False,
    ),
    "a declared origin that the host blocks": (
        {"witness": "tap", "view": DECLARING, "violations": [Violation("connect-src", API)]},
        ["csp-blocked note"],
        True,
    ),
    "a method that the host lacks": (request("unsupported"), ["widget-request-failed note"], False),
    "logs and draws nothing": ({"console_errors": THROWN, "picture": UNCHANGED}, ["console-error"], False),
    "logs and draws no data": (
        {"console_errors": THROWN, "picture": CHANGED},
        ["console-error warning"],
        False,
    ),
    "has data of its own": (
        {"picture": replace(UNCHANGED, has_own_data=True)},
        ["widget-unchanged note"],
        False,
    ),
    "cancelled": (
        {"got_result": False, "delivery": Delivery(waited=5, was_cancelled=True)},
        ["result-not-delivered warning"],
        False,
    ),
    "a bundle may need structuredContent": (
        {"structured_content": "absent", "picture": UNCHANGED},
        ["widget-unchanged", "structured-content-missing note"],
        False,
    ),
    "a missing text while it is busy": (
        {"missing_texts": ["Fez"], "settled": False},
        ["expectation-failed note"],
        False,
    ),
    "a missing text": ({"missing_texts": ["Marrakesh"]}, ["expectation-failed"], False),
    "a missing text after an exception": (
        {"missing_texts": ["Marrakesh"], "exceptions": THROWN},
        ["script-error", "expectation-failed note"],
        False,
    ),
}


def judged(trace):
    return judge(ServerFacts(witness=trace.witness, runs=[trace]), host_named("claude"))


def named(findings):
    return [f"{each.cause} {each.severity}".removesuffix(" error") for each in findings]


@pytest.mark.parametrize("case", CASES)
def test_one_fault_gets_one_finding(case):
    changes, expected, is_visible = CASES[case]
    trace = replace(HEALTHY, **changes)
    findings = judged(trace)
    assert (named(findings), "visible" in outcome_of(trace, findings).passed) == (expected, is_visible)
    assert "Marrakesh" not in repr([shared_finding(each) for each in findings])


@pytest.mark.parametrize("settled", [True, False])
def test_what_is_unknown_leads_to_no_finding(settled):
    trace = WidgetTrace(uri="ui://tides/view", settled=settled)
    assert (judged(trace), outcome_of(trace, []).passed) == ([], {"mount"})


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (Frame(height=100, painted=True, in_view=True), []),
        (Frame(height=100, painted=False, in_view=False), ["frame-hidden warning"]),
        (Frame(height=0, painted=False, in_view=False), ["zero-height"]),
        (Frame(height=100, painted=False, in_view=True), ["zero-height"]),
        (Frame(height=100), []),
    ],
)
def test_a_page_that_was_not_read_is_never_visible(frame, expected):
    trace = replace(HEALTHY, witness="tap", picture=None, frame=frame)
    findings = judged(trace)
    assert (named(findings), "visible" in outcome_of(trace, findings).passed) == (expected, False)


def test_no_variant_in_the_catalogue_is_out_of_use(project):
    source = "".join(path.read_text("utf-8") for path in (project / "diagnosis").rglob("*.py"))
    holders = [catalogue(), *catalogue().causes]
    names = {name for each in holders for name, variant in each.variants.items() if not variant.when}
    assert {name for name in names if f'"{name}"' not in source} == set()


def test_a_refusal_gives_its_option_and_a_typo_the_nearest_name():
    [refused] = judged(replace(HEALTHY, **request("refused")))
    [unknown] = judged(replace(HEALTHY, **request("unlisted", nearest="get_rows")))
    assert refused.fix.endswith("\n--allow-tool rows")
    assert "get_rows" in unknown.detail


@pytest.mark.parametrize(
    ("action", "directive", "kind"),
    [
        ("Loading the stylesheet", "default-src", "style"),
        ("Refused to connect to", "", "connect"),
        ("Framing", "default-src", "frame"),
        ("blocked the loading of a resource", "img-src", "image"),
        ("Refused to load", "script-src-elem", "script"),
        ("Refused to load", "default-src", "resource"),
    ],
)
def test_each_browsers_words_for_a_blocked_load(action, directive, kind):
    assert Blocked.from_violation(API, action, directive) == Blocked(kind, "https://api.example.org")
