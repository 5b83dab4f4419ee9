"""What the HTML alone shows. Doubt must never become a finding."""

import base64
from itertools import count
from types import SimpleNamespace

import pytest

from renderjournal.diagnosis.facts import ServerFacts
from renderjournal.diagnosis.hosts.policy import Policy
from renderjournal.diagnosis.hosts.profiles import hosts
from renderjournal.diagnosis.judge import judge
from renderjournal.parsers.replies import read_view
from renderjournal.probe.page.script import Script, text_of
from renderjournal.probe.views import View
from tests.probe.samples import (
    CLIENT_INFO,
    CONFIRM,
    CONNECTOR,
    PARAMS,
    URI,
    found,
    item,
    named,
    script,
    server,
    widget,
)

CLAUDE = hosts()["claude"]
MISSING, INVALID, INCOMPLETE = "handshake-missing", "handshake-invalid", "handshake-incomplete"
BUNDLE = "var a=1;" * 10_000


def view(html, **csp):
    facts, page = read_view(URI, {"contents": [item(html, ui={"csp": csp})]}, None)
    return View(facts, page, CLAUDE)


def judged(page, subject, **more):
    facts = ServerFacts(witness="probe", views=[page.facts], code={URI: page.code}, **more)
    return judge(facts, CLAUDE, subject)


def js(code):
    return f"<script>{code}</script>"


def sending(params, before=""):
    return js(
        f'{before}; request("ui/initialize", {params}).then(() => notify("ui/notifications/initialized"))'
    )


HANDSHAKES = {
    "sound": (widget(), []),
    "no script": ("<p>ui/initialize</p>", [MISSING]),
    "in an HTML comment": (f"<!-- {widget()} -->", [MISSING]),
    "in a JS comment": (js(f"/* {script()} */ draw()"), [MISSING]),
    "in a template": (f"<template>{js(script())}</template>", [MISSING]),
    "in a sentence": (js('log("the host never answered ui/initialize")'), [MISSING]),
    "another protocol": (js('parent.postMessage({type: "ui-lifecycle-iframe-ready"}, "*")'), [MISSING]),
    "plain initialize": (js('parent.postMessage({method: "initialize"}, "*")'), [MISSING]),
    "clientInfo": (widget(params=CLIENT_INFO), [INVALID]),
    "appInfo in a comment": (widget(params=CLIENT_INFO, before="// appInfo: later"), [INVALID]),
    "appInfo as a variable": (sending("{clientInfo: appInfo, appCapabilities, protocolVersion}"), [INVALID]),
    "no capabilities": (sending("{appInfo, protocolVersion}"), [INVALID]),
    "no params": (js('send({id: 1, method: "ui/initialize"}); ' + CONFIRM), [INVALID]),
    "wrong params in a variable": (sending("p", f"const p = {CLIENT_INFO}"), [INVALID]),
    "params in a variable": (sending("p", f"const p = {PARAMS}"), []),
    "both keys": (sending("{clientInfo, appInfo, appCapabilities, protocolVersion}"), []),
    "quoted keys": (sending('{"appInfo": a, "appCapabilities": {}, "protocolVersion": v}'), []),
    "spread": (sending("{...p, clientInfo}", f"const p = {PARAMS}"), []),
    "a helper adds a key": (
        sending("{appInfo, appCapabilities}", "const f = (p) => p.protocolVersion = v"),
        [],
    ),
    "a second try": (sending(CLIENT_INFO) + sending(PARAMS), []),
    "computed key": (sending('{["app" + "Info"]: a, appCapabilities, protocolVersion}'), []),
    "never confirms": (widget(confirm=""), [INCOMPLETE]),
    "confirms in a comment": (widget(confirm=f"// {CONFIRM}\n"), [INCOMPLETE]),
    "confirms by the wrong name": (
        widget(confirm='send({method: "notifications/initialized"})'),
        [INCOMPLETE],
    ),
    "slashes in a string": (widget(confirm=f'const url = "https://a/*"; {CONFIRM}'), []),
    "quote in a regex": (widget(before=r"""const quotes = /["'`]|\/\//g;"""), []),
    "escaped slashes": (widget().replace("ui/", "ui\\/"), []),
    "backticks": (widget().replace('"ui/initialize"', "`ui/initialize`"), []),
    "concatenated": (widget().replace('"ui/initialize"', '"ui/" + "initialize"'), []),
    "interpolated": (widget(confirm="send({method: `ui/notifications/${done}`})"), []),
    "prefix in a variable": (widget(confirm="send({method: `${NOTES}/initialized`})"), []),
    "JSON text": (js("""parent.postMessage(JSON.parse('{"method":"ui/initialize"}'), "*")"""), []),
    "JSON script": ('<script type="application/json">["ui/initialize"]</script>' + js("go()"), []),
    "event handler": (f"<body onload='{script()}'>", []),
    "encoded": (js(f'eval(atob("{base64.b64encode(script().encode()).decode()}"))'), []),
    "external script": ('<script src="https://cdn.example/app.js"></script>', []),
    "imported": ('<script type="module">import{App}from"https://cdn.example/a.js"</script>', []),
    "imported later": (js('import("https://cdn.example/a.js")'), []),
    "injected": (js('const s = document.createElement("script"); s.src = u; document.head.append(s)'), []),
    "the word import": (js('button.textContent = "import data"; important()'), [MISSING]),
    "a syntax error nearby": (js("if (") + widget(), []),
}


@pytest.mark.parametrize("case", HANDSHAKES)
def test_handshake(case):
    html, expected = HANDSHAKES[case]
    assert named(judged(view(html), "handshake")) == expected


def test_a_script_that_takes_too_long_is_in_doubt(monkeypatch):
    monkeypatch.setattr("renderjournal.probe.page.script._PARSE_SECONDS", -1)
    reading = view(widget()).code.handshake
    assert (reading.flaws, reading.doubt) == ({}, "a script takes too long to parse")


@pytest.mark.parametrize("shift", range(4))
def test_giving_up_inside_wide_characters_keeps_what_was_read(monkeypatch, shift):
    clock = count()
    monkeypatch.setattr("renderjournal.probe.page.script.time", SimpleNamespace(thread_time=clock.__next__))
    code = Script(URI, 1, f'first(); {" " * shift}const text = "{"😀" * 50_000}"; last();')
    assert (list(code.code("last")), code.gave_up) == ([], True)
    assert [text_of(node) for node in code.code("first")] == ["first"]


def test_a_long_script_with_wide_characters():
    html = widget(params=CLIENT_INFO, before=f'const text = "{"é€😀" * 5000}";', after=f"// {'€' * 5000}")
    [finding] = judged(view(html), "handshake")
    assert finding.evidence[0].text == CLIENT_INFO


def test_evidence_has_the_line_in_the_page():
    html = "<p>\n\n" + widget(params=CLIENT_INFO)
    [evidence] = judged(view(html), "handshake")[0].evidence
    assert "clientInfo" in html.splitlines()[evidence.line - 1]


@pytest.mark.parametrize(
    ("html", "expected", "fix"),
    [
        (
            "<SCRIPT SRC=https://A.example/x.js></SCRIPT>",
            "csp-blocked",
            '"resourceDomains": ["https://a.example"]',
        ),
        ('<script src="//a.example/x.js"></script>', "csp-blocked", "https://a.example"),
        ('<script type="module">import a from "https://a.example/x"</script>', "csp-blocked", "a.example"),
        ('<iframe src="https://a.example/"></iframe>', "csp-blocked", "frameDomains"),
        ('<base href="https://a.example/">', "csp-blocked warning", "absolute"),
        ('<link rel="stylesheet" href="https://a.example/x.css">', "csp-blocked warning", "resourceDomains"),
        ('<style>@import "https://a.example/x.css";</style>', "csp-blocked warning", "a.example"),
        ('<p style="background: url(https://a.example/x.png)">', "csp-blocked warning", "a.example"),
        (js('fetch("https://a.example/rows")'), "csp-blocked warning", "connectDomains"),
        (js('new WebSocket("wss://a.example/")'), "csp-blocked warning", "wss://a.example"),
        ('<script type="module" src="/assets/index.js"></script>', "asset-unreachable", "Inline"),
        (
            "<style>p::after {content: '/*'} p {background: url(//a.example/x)}</style>",
            "csp-blocked warning",
            "a.example",
        ),
        (
            "<style>@media print {.unused {background: url(images/x.svg)}}</style>",
            "asset-unreachable note",
            "Inline",
        ),
        ('</body></html><script src="https://a.example/x.js"></script>', "csp-blocked", "a.example"),
        ('<img src="logo.png">', "asset-unreachable warning", "Inline"),
    ],
)
def test_loads_that_fail(html, expected, fix):
    findings = judged(view(html), "loads")
    assert named(findings) == [expected]
    assert fix in findings[0].fix


@pytest.mark.parametrize(
    "html",
    [
        '<!-- <script src="https://a.example/x.js"></script> -->',
        '<noscript><img src="https://a.example/x.png"></noscript>',
        '<template><img src="https://a.example/x.png"></template>',
        '<textarea><script src="https://a.example/x.js"></script></textarea>',
        '<script nomodule src="https://a.example/x.js"></script>',
        '<a href="https://a.example/">a</a><link rel="preconnect" href="https://a.example">',
        "<style>@font-face {src: url(data:font/woff2;base64,AA)}</style>",
        '<svg xmlns="http://www.w3.org/2000/svg" style="fill: url(#a)"></svg>',
        '<img src="data:image/png;base64,AA"><img src=""><img src="http://[">',
        '<style>/* url(https://a.example/) */ p::after {content: "url(https://a.example/)"}</style>',
        "<style>@namespace svg url(http://www.w3.org/2000/svg);</style>",
        """<style>p {background: url("data:image/svg+xml,<svg fill='url(%23a)'/>")}</style>""",
        js("""// fetch("https://a.example")\n help = '<img src="https://a.example/x.png">'"""),
        js(BUNDLE + 'fetch("https://a.example/telemetry")'),
    ],
)
def test_what_loads_nothing_undeclared(html):
    declared = ["https://cdn.example"]
    assert judged(view(html, resourceDomains=declared, baseUriDomains=declared), "loads") == []


@pytest.mark.parametrize(
    ("source", "url", "allowed"),
    [
        ("https://*.a.example", "https://x.y.a.example/", True),
        ("https://*.a.example", "https://a.example/", False),
        ("https://a.example", "https://nota.example/", False),
        ("https://a.example", "wss://a.example/", False),
        ("https://a.example", "https://a.example:8443/", False),
        ("https://a.example:*", "https://a.example:8443/", True),
        ("https://a.example/", "https://a.example:443/x", True),
        ("https://a.example/v1/", "https://a.example/v2/x", False),
        ("http://a.example", "https://a.example/", True),
        ("A.example", "https://a.example/", True),
        ("https:", "https://a.example/", True),
        ("*", "data:,", False),
        ("https://a.example/v1/?key=1", "https://a.example/v1/x", True),
        (" https://a.example ", "https://a.example/", True),
        ("https://b.example https://a.example", "https://a.example/", True),
        ("https://a.example:80", "https://a.example/", False),
        ("https://bücher.example", "https://bücher.example/", True),
        ("http://a.example:80", "https://a.example/", True),
        ("https://xn--bcher-kva.example", "https://bücher.example/", True),
    ],
)
def test_sources(source, url, allowed):
    assert Policy({"connectDomains": [source]}, hosts()["spec"]).allows("connect", url) is allowed


def test_a_declaration_cannot_rewrite_the_policy():
    entries = ["'unsafe-eval'", "a.example; script-src *", "a.example\r\nX: y", 7]
    assert Policy({"resourceDomains": entries}, CLAUDE).header == Policy({}, CLAUDE).header


LINK_OUT = '<a href="https://a.example" target="_blank">a</a>'
SDK = js(BUNDLE + 'class App {openLink(p) {return this.request({method: "ui/open-link"})}}')


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (js("button.onclick = () => window.open(url)"), ["popup-blocked warning"]),
        (js("""out.innerHTML = `<a target="_blank">`"""), ["popup-blocked warning"]),
        (LINK_OUT + js('// request("ui/open-link")'), ["popup-blocked warning"]),
        (LINK_OUT + SDK, ["popup-blocked warning"]),
        (LINK_OUT + SDK + js("app.openLink({url})"), []),
        (LINK_OUT + js('request("ui/open-link")'), []),
        (js("// window.open(url) does nothing here"), []),
        (js(BUNDLE + "window.open(url)"), []),
    ],
)
def test_sandbox(html, expected):
    assert named(judged(view(html), "sandbox")) == expected


def test_claude_allows_its_own_assets():
    assert judged(view('<script src="https://assets.claude.ai/a.js"></script>'), "loads") == []


@pytest.mark.parametrize(
    ("html", "is_public", "expected"),
    [
        ('<script src="http://localhost:5173/a.js"></script>', True, ["local-url"]),
        ('<script src="http://localhost:5173/a.js"></script>', False, ["local-url warning"]),
        (js('const api = "http://localhost:5173"'), True, ["local-url warning"]),
        ('<script src="http://cdn.example/a.js"></script>', False, ["asset-unreachable"]),
        ('<script src="https://cdn.example/a.js"></script>', True, []),
        (js('fetch("data:,a")'), True, ["csp-blocked note"]),
    ],
)
def test_what_our_browser_allows_and_claudes_may_not(html, is_public, expected):
    declared = ["http://localhost:5173", "http://cdn.example"]
    page = view(html, resourceDomains=declared)
    assert named(judged(page, "sandbox", connector_url=CONNECTOR if is_public else None)) == expected


@pytest.mark.parametrize("name", ["plot", "lib/axis.js"])
async def test_an_import_map_is_followed(over_stdio, name):
    imports = '{"imports": {"plot": "https://cdn.invalid/plot", "lib/": "https://cdn.invalid/lib/"}}'
    page = widget(
        f'<script type="importmap">{imports}</script><script type="module">import "{name}";</script>'
    )
    assert found(await over_stdio(server(page))) == ["csp-blocked"]
    assert (
        found(await over_stdio(server(page, ui={"csp": {"resourceDomains": ["https://cdn.invalid"]}}))) == []
    )
