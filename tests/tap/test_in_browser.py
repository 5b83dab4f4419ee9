"""The whole tap in a real browser, in a host on npm's official AppBridge.

One server offers every case as a tool of its own, and one page mounts them all side by side.
"""

import base64
import re
import shutil
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from renderjournal.diagnosis.hosts.domain import expected_domain
from renderjournal.probe.render.locate import find_browser
from renderjournal.tap.settings import Settings
from renderjournal.tap.views import prepare_view
from tests.probe.test_render import BROKEN, NOT_DRAWN, SOUND
from tests.tap.http_samples import RemoteHost
from tests.tap.samples import MIME, Host, diagnosis_of, named, recorded, tool, view

pytestmark = [
    pytest.mark.skipif(not (shutil.which("npm") and find_browser()), reason="needs npm and a browser"),
    pytest.mark.xdist_group("tap-browser"),
]

PACKAGES = ["@modelcontextprotocol/ext-apps@2.2.0", "esbuild@0.25"]
POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
META_POLICY = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
# Playwright turns throttling off, but real hosts throttle hidden frames.
THROTTLING = [
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
]
PARAMS = '{appInfo: {name: "w", version: "1"}, appCapabilities: {}, protocolVersion: "2026-01-26"}'
CLIENT_INFO = PARAMS.replace("appInfo", "clientInfo")
CONFIRM = 'send({method: "ui/notifications/initialized"});'
DRAW = "out.textContent = result.structuredContent?.city ?? 'No data';"
PAINT = "c.getContext('2d').fillText(result.structuredContent.city, 9, 9);"
FILLS_FRAME = "<style>body {margin: 0; overflow: hidden} #out {position: absolute; inset: 0}</style>"
POSITIONED_BODY = "<style>html {overflow: hidden} body {position: relative}</style>"
# Each hands window.parent to something of the browser's that takes only a real window.
NATIVES = """
const made = new MessageEvent("made", {source: window.parent});
document.createEvent("MessageEvent").initMessageEvent("made", false, false, 1, "", "", parent, []);
new (class extends MouseEvent {})("click", {view: parent});
window.postMessage.call(parent, {}, "*");
parent.blur();
if (made.source !== parent || made.constructor !== MessageEvent || parent.window !== parent) throw "Another";
"""
DOMAIN = "0" * 32 + ".claudemcpcontent.com"


def widget(params=PARAMS, confirm=CONFIRM, draw=DRAW, head="", markup=""):
    ask = f'send({{id: 1, method: "ui/initialize", params: {params}}});' if params else ""
    return f"""<!doctype html><html><head>{head}</head><body><div id="out"></div>{markup}<script>
    var send = (message) => parent.postMessage({{jsonrpc: "2.0", ...message}}, "*");
    addEventListener("message", ({{data, source}}) => {{
      if (source !== window.parent) return;
      if (typeof data.id === "string") throw new Error("It got a reply that it did not ask for");
      if (data.id === 1 && data.result) {{ {confirm} }}
      if (data.method === "ui/notifications/tool-result") {{ const result = data.params; {draw} }}
    }});
    {ask}
    </script></body></html>"""


def with_policy(html):
    return f"<!doctype html>{META_POLICY}{html.removeprefix('<!doctype html>')}"


def rewriting(html):
    encoded = base64.b64encode(html.encode()).decode()
    script = f"onload = () => {{ document.open(); document.write(atob('{encoded}')); document.close(); }}"
    return f"<!doctype html><script>{script}</script>"


@dataclass
class Case:
    verdict: str
    findings: list = field(default_factory=list)
    html: str = field(default_factory=widget)
    style: str = ""
    refuses: tuple = ()
    delivers: bool = True
    changes: dict = field(default_factory=dict)
    """What the host changes in the result."""
    item: dict = field(default_factory=dict)
    edited: bool = False
    """The server's page changes after the host has read it."""
    meta: dict | None = None
    """The tool's `_meta`, in place of a right link."""
    held: bool = False
    """The host holds a copy of the page from before the tap."""


BLOCKED_SCRIPT = '<script src="https://cdn.invalid/a.js"></script>'
SDK_WARNING = """console.warn('[ext-apps] "toolresult" handler registered after connect() completed');"""
HIDDEN = ["frame-hidden warning"]
OWN_CALL = 'send({id: 2, method: "tools/call", params: {name: "calls_itself"}});'
CASES = {
    "healthy": Case("shown"),
    "official_sdk": Case("shown", html="SDK"),
    "own_policy": Case("shown", html=widget(head=META_POLICY)),
    "rewrites_itself": Case("shown", html=rewriting(widget())),
    "calls_itself": Case("shown", html=widget(draw=DRAW + OWN_CALL)),
    "new_each_read": Case("shown", html=widget(markup="<!-- NONCE -->")),
    "closed_shadow": Case("shown", html=widget(draw="out.attachShadow({mode: 'closed'}).append('Fez');")),
    "fills_frame": Case("shown", html=widget(head=FILLS_FRAME)),
    "checks_parent": Case("shown", html=widget(draw=f"if ('postMessage' in parent) {DRAW}")),
    "needs_real_parent": Case("shown", html=widget(draw=NATIVES + DRAW)),
    "only_boxes": Case("mounted", html=widget(draw="out.style.cssText = 'height: 30px; background: red';")),
    "loading": Case("failed", ["widget-unchanged"], widget(markup="<p>Loading...</p>", draw="")),
    "loading_after_result": Case("mounted", html=widget(draw="out.textContent = 'Loading...';")),
    "transparent": Case("mounted", html=widget(head="<style>#out {color: transparent}</style>")),
    "below_the_edge": Case(
        "mounted", ["size-never-reported warning"], widget(head="<style>#out {margin-top: 900px}</style>")
    ),
    "on_a_canvas": Case("mounted", html=widget(markup='<canvas id="c" height="20"></canvas>', draw=PAINT)),
    "no_handshake": Case("failed", ["handshake-missing"], widget(params=None)),
    "client_info": Case("failed", ["handshake-invalid"], widget(params=CLIENT_INFO)),
    "no_initialized": Case("failed", ["handshake-incomplete"], widget(confirm="")),
    "not_json_rpc": Case("failed", ["handshake-missing"], widget().replace('jsonrpc: "2.0", ', "")),
    "unanswered": Case("mounted", ["handshake-incomplete warning"], widget(params=f"{PARAMS}, type: 'mcp'")),
    "throws": Case("failed", ["script-error"], widget(draw="out.textContent = result.rows.length;")),
    "rejects": Case("failed", ["script-error"], widget(draw=DRAW + "Promise.reject(new Error('No'));")),
    "blocked": Case("failed", ["csp-blocked"], widget(head=BLOCKED_SCRIPT, draw="")),
    "survives_a_block": Case("shown", ["csp-blocked note"], widget(head=BLOCKED_SCRIPT)),
    "sdk_warns": Case("failed", ["handler-too-late"], widget(confirm=CONFIRM + SDK_WARNING, draw="")),
    "empty": Case("failed", ["zero-height"], widget(draw="")),
    "clipped": Case(
        "failed", ["zero-height"], widget(head="<style>#out {height: 0; overflow: hidden}</style>")
    ),
    "collapsed_body": Case("failed", ["zero-height"], widget(head=FILLS_FRAME + POSITIONED_BODY)),
    "reports_zero": Case(
        "failed",
        ["zero-height"],
        widget(draw=DRAW + 'send({method: "ui/notifications/size-changed", params: {height: 0}});'),
    ),
    "flat_frame": Case("failed", ["zero-height"], style="height: 0"),
    "invisible": Case("mounted", HIDDEN, style="visibility: hidden"),
    "not_displayed": Case("mounted", HIDDEN, style="display: none"),
    "scrolled_away": Case("mounted", HIDDEN, style="position: absolute; top: 9000px"),
    "undelivered": Case("failed", ["result-not-delivered"], delivers=False),
    "stripped": Case(
        "mounted", ["result-stripped warning", "error-screen note"], changes={"structuredContent": None}
    ),
    "cached": Case("shown", ["view-stale warning"], edited=True),
    "plain_html": Case("shown", ["mime-unsupported warning"], item={"mime": "text/html"}),
    "has_domain": Case("shown", ["domain-on-local warning"], item={"domain": DOMAIN}),
    "held": Case("no-mount-seen", ["view-never-read warning"], held=True),
    "openai_link": Case(
        "no-mount-seen", ["view-link-missing warning"], meta={"openai/outputTemplate": "ui://cases/x"}
    ),
    "refuses_reads": Case("shown", refuses=("resources/read",)),
    "refuses_both": Case("no-mount-seen", refuses=("resources/read", "tools/call")),
}
# The official sandbox proxy writes a view into its frame.
WRITTEN = {name: CASES[name] for name in ("healthy", "official_sdk", "client_info", "throws", "empty")}
HELPED = {
    "healthy": Case("shown"),
    "official_sdk": Case("shown", html="SDK"),
    "no_handshake": Case("shown", html=widget(params=None)),
    "client_info": Case("shown", html=widget(params=CLIENT_INFO)),
    "both_faults": Case("shown", html=widget(params=CLIENT_INFO, confirm=""), style=" "),
    "throws": CASES["throws"],
}
CONTROLLED = {"throws": Case("shown", html=CASES["throws"].html)}
REMOTE = {
    "healthy": Case("shown", item={"domain": expected_domain("https://tunnel.example/mcp")}),
    "other_domain": Case("shown", ["domain-mismatch warning"], item={"domain": DOMAIN}),
    "url_as_domain": Case("shown", ["domain-format warning"], item={"domain": "https://example.com"}),
    "refuses_reads": CASES["refuses_reads"],
}
UNADVERTISED = {"plain": Case("failed", ["view-link-missing", "view-link-conditional warning"], meta={})}

# The probe's test pages must get the probe's findings and its `visible`, apart from these.
NO_REPORT = ("loops at once", "loops and logs", "floods", "leaves its page")
# Among forty pages its report can take seconds, and its own call would then pass for the model's.
NO_REPORT += ("calls too early",)
NEEDS_A_SCREENSHOT = (
    "only a canvas", "a canvas below a clock", "WebGL", "a rounded number",
    "a spinner", "white on white", "an empty canvas",
)  # fmt: skip
OTHERWISE = {
    # The beacon hears no console, reads no code, and leaves window.open and the frame's size alone.
    "a caught error": ("mounted", ["error-screen note"]),
    "a ticking clock": ("mounted", ["error-screen note"]),
    "both, assembled": ("failed", ["handshake-invalid"]),
    **dict.fromkeys(("fetch behind a button", "opens a window", "grows without end"), ("shown", [])),
}


def like_the_probe():
    pages = {name: (html, []) for name, html in SOUND.items()} | BROKEN
    pages |= {name: (html, findings) for name, (html, (findings, _)) in NOT_DRAWN.items()}
    for name, (html, findings) in pages.items():
        verdict = "mounted" if name in NOT_DRAWN else "shown"
        expected = ("failed" if any(" " not in each for each in findings) else verdict, findings)
        expected = ("mounted", []) if name in NEEDS_A_SCREENSHOT else OTHERWISE.get(name, expected)
        if name not in NO_REPORT:
            yield (
                re.sub(r"\W", "_", name),
                Case(*expected, html, "height: 250px" if "<canvas" in html else ""),
            )


RUNS = {
    "the probe's pages": ("opaque", dict(like_the_probe()), []),
    "same-origin, remote": ("same-origin", REMOTE, []),
    "opaque, remote": ("opaque", REMOTE, []),
    "no MCP Apps advertised": ("opaque", UNADVERTISED, []),
    "same-origin": ("same-origin", CASES, []),
    "opaque": ("opaque", CASES, []),
    "written": ("written", WRITTEN, []),
    "same-origin, try handshake": ("same-origin", HELPED, ["handshake"]),
    "opaque, try handshake": ("opaque", HELPED, ["handshake"]),
    "try control": ("opaque", CONTROLLED, ["control"]),
}


def bundles(folder):
    options = ["--prefix", str(folder), "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run([shutil.which("npm"), "install", *options, *PACKAGES], check=True, capture_output=True)
    esbuild = ["node", str(folder / "node_modules/esbuild/bin/esbuild"), "--bundle", "--minify"]
    sources = (shutil.copy(Path(__file__).with_name(name), folder) for name in ("host.js", "sdk_widget.js"))
    return [subprocess.check_output([*esbuild, source], encoding="utf-8") for source in sources]


def spec_of(cases, sdk_widget, *, edited=False):
    spec = {"tools": [], "views": {}, "results": {}}
    for name, case in cases.items():
        html = case.html
        if html == "SDK":
            html = f'<!doctype html><div id="out"></div><script>{sdk_widget}</script>'
        if edited and case.edited:
            html += "<p>New</p>"
        uri = f"ui://cases/{name}"
        spec["tools"].append(tool(name, uri) | ({} if case.meta is None else {"_meta": case.meta}))
        spec["views"][uri] = view(html, uri, **{"mime": MIME, **case.item})
        text = f"Sunny \N{BLACK SUN WITH RAYS}\N{GRINNING FACE} for {name}"
        spec["results"][name] = {
            "content": [{"type": "text", "text": text}],
            "structuredContent": {"city": "Fez", "degrees": 31.46},
        }
    return spec


class Run:
    """One page of the host, with one tap behind it."""

    def __init__(self, browser, work, scripts, frame_kind, cases, experiments):
        self.cases, self.frame_kind = cases, frame_kind
        options = [word for name in experiments for word in ("--try", name)]
        self.host = (RemoteHost if cases is REMOTE else Host)(work, spec_of(cases, scripts[1]), *options)
        self.page = browser.new_page(viewport={"width": 1400, "height": 1600})
        self.page.expose_function("toServer", self.host.request)
        body = '<!doctype html><body style="display: flex; flex-wrap: wrap; gap: 8px">'
        self.page.route("**/*", lambda route: route.fulfill(body=body, content_type="text/html"))
        self.page.goto("https://host.invalid/")
        self.page.add_script_tag(content=scripts[0])
        self._mount_all(spec_of(cases, scripts[1], edited=True))

    def _list_tools(self):
        if self.cases is not UNADVERTISED:
            return self.host.connect()
        # The server links its views only for a client that advertises MCP Apps.
        self.host.serve({"tools": [tool(name) for name in self.cases]})
        self.host.connect()
        self.host.serve(spec_of(self.cases, ""))
        return self.host.connect({})

    def _read_views(self):
        links = {each["name"]: self.page.evaluate("linkOf", each) for each in self._list_tools()}
        return {
            name: case.html if case.held else self.host.read(links[name])["text"]
            for name, case in self.cases.items()
            if links[name]
        }

    def _mount_all(self, edited_spec):
        pages = self._read_views()
        self.reporting = [name for name in pages if not self.cases[name].held]
        self.host.serve(edited_spec)
        for name, case in self.cases.items():
            result = {key: value for key, value in (self.host.call(name) | case.changes).items() if value}
            if name not in pages:
                continue
            mount = {
                "name": name,
                "html": with_policy(pages[name]),
                "result": result,
                "frameKind": self.frame_kind,
            }
            mount |= {"style": case.style, "refuses": list(case.refuses), "delivers": case.delivers}
            self.page.evaluate("mount", mount)

    def has_settled(self):
        latest = {line["report"]["page"]: line["report"] for line in recorded(self.host.folder, "beacon")}
        compared = {line["page"] for line in recorded(self.host.folder, "comparison")}
        settled = {each["uri"] for page, each in latest.items() if each.get("settled") and page in compared}
        refusals = self.page.evaluate("refusals")
        return all(
            f"ui://cases/{name}" in settled or "tools/call" in refusals.get(name, ())
            for name in self.reporting
        )

    def finish(self, deadline):
        while not self.has_settled() and time.monotonic() < deadline:
            self.page.wait_for_timeout(200)
        self.refusals = self.page.evaluate("refusals")
        self.bodies = {
            frame.frame_element().get_attribute("id"): frame.evaluate(
                "[document.body.textContent, document.scripts.length, document.compatMode]"
            )
            for frame in self.page.main_frame.child_frames
        }
        self.page.close()
        with self.host:
            pass  # the session's end shows which views were never read
        self.diagnosis = diagnosis_of(self.host.folder)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    from playwright.sync_api import sync_playwright

    scripts = bundles(tmp_path_factory.mktemp("npm"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), ignore_default_args=THROTTLING)
        runs = {name: Run(browser, tmp_path_factory.mktemp("run"), scripts, *RUNS[name]) for name in RUNS}
        deadline = time.monotonic() + 120
        for run in runs.values():
            run.finish(deadline)
    return runs


def attempt_of(run, name):
    (attempt,) = [attempt for attempt in run.diagnosis.attempts if attempt.tool == name]
    return attempt


@pytest.mark.parametrize(("run", "name"), [(run, name) for run in RUNS for name in RUNS[run][1]])
def test_each_case_gets_its_verdict_and_cause(runs, run, name):
    _, cases, experiments = RUNS[run]
    attempt = attempt_of(runs[run], name)
    assert (attempt.verdict, named(attempt.findings)) == (cases[name].verdict, cases[name].findings)
    assert attempt.experiments == experiments


@pytest.mark.parametrize("run", RUNS)
def test_one_call_is_one_attempt_and_no_report_reaches_the_server(runs, run):
    assert len(runs[run].diagnosis.attempts) == len(RUNS[run][1])
    asked = [str(message.get("params")) for message in runs[run].host.received]
    assert not [params for params in asked if "renderjournal" in params]


@pytest.mark.parametrize("run", ["same-origin", "opaque"])
def test_a_shown_widget_passes_all_eight_stages(runs, run):
    assert list(attempt_of(runs[run], "healthy").ladders["tap"].values()) == ["passed"] * 8


@pytest.mark.parametrize("run", ["same-origin", "opaque", "written"])
@pytest.mark.parametrize("name", ["healthy", "official_sdk"])
def test_a_healthy_widget_finds_its_page_as_it_wrote_it(runs, run, name):
    text, scripts, mode = runs[run].bodies[name]
    assert (text[:3], scripts, mode) == ("Fez", 1, "CSS1Compat")


@pytest.mark.parametrize("run", ["same-origin", "opaque"])
def test_a_host_that_refuses_the_beacon_is_asked_once_and_leaves_the_stages_unknown(runs, run):
    stages = attempt_of(runs[run], "refuses_both").stages
    assert [stages[stage] for stage in ("view", "mount", "handshake", "visible")] == ["passed"] + [
        "unknown"
    ] * 3
    assert runs[run].refusals["refuses_both"][-2:] == ["resources/read", "tools/call"]
    assert len(runs[run].refusals["refuses_both"]) <= 4  # on a slow machine, also once before the handshake
    assert runs[run].bodies["refuses_both"][0].startswith("Fez")


def test_the_beacon_measures_the_host(runs):
    assert attempt_of(runs["opaque"], "healthy").host.measured == {
        "name": "test-host",
        "version": "1",
        "origin": "opaque",
        "width": "180 px",
        "first height": "80 px",
        "capabilities": "serverResources, serverTools",
        "display modes": "none",
        "style variables": "none",
        "default-src": "'none'",
        "script-src": "'unsafe-inline' resourceDomains",
        "style-src": "'unsafe-inline' resourceDomains",
        "img-src": "data: resourceDomains",
        "browser": "Chromium",
    }


def test_the_sdks_harmless_try_of_eval_is_not_reported(runs):
    assert not [event for event in attempt_of(runs["opaque"], "official_sdk").events if "CSP" in event.text]


def test_the_experiments_change_what_is_drawn(runs):
    assert runs["opaque, try handshake"].bodies["both_faults"][0].startswith("Fez")
    assert "result arrived" in runs["try control"].bodies["throws"][0]


def test_an_error_keeps_its_line_and_its_text_stays_private(runs):
    (finding,) = attempt_of(runs["opaque"], "throws").findings
    assert finding.evidence[0].line == 7
    assert "reading 'length'" in finding.evidence[0].text
    assert "length" not in finding.evidence[0].shared


SLOW_PAGES = {
    "timer": "<script>setTimeout(begin, 4000)</script>",
    "image": '<img src="/slow"><script>onload = begin</script>',
    "fetch": '<script>fetch("/slow").then(begin)</script>',
    "script": """<script>onload = () => setTimeout(() =>
        document.body.append(Object.assign(document.createElement("script"), {src: "/slow", onload: begin})))
        </script>""",
    "import": """<script type="module">import("/slow").then(begin)</script>""",
    "never": "",
}


def test_the_beacon_sends_nothing_before_the_handshake_of_a_slow_page():
    from playwright.sync_api import sync_playwright

    begin = """<script>begin = () =>
        parent.postMessage({jsonrpc: "2.0", method: "ui/initialize", id: 1}, "*")</script>"""
    host = """<body><script>first = {};
        onmessage = ({data, source}) => first[source.frameElement.id] ??= data.method</script>"""
    mount = "(frame) => document.body.append(Object.assign(document.createElement('iframe'), frame))"
    with sync_playwright() as playwright:
        page, held = playwright.chromium.launch(executable_path=find_browser()).new_page(), []
        page.route("**/*", lambda route: route.fulfill(body=host, content_type="text/html"))
        page.route("**/slow", lambda route: held.append(route))
        page.goto("https://host.invalid/")
        for name, html in SLOW_PAGES.items():
            item = {"mimeType": MIME, "text": f"<!doctype html><body>{begin}{html}"}
            prepare_view({"contents": [item]}, "ui://slow", None, Settings(None))
            page.evaluate(mount, {"id": name, "srcdoc": item["text"]})
        page.wait_for_function("first.never")  # so the others' beacons would have spoken too
        page.wait_for_timeout(1000)
        for route in held:
            route.fulfill(body="", content_type="text/javascript")
        page.wait_for_function(f"Object.keys(first).length === {len(SLOW_PAGES)}")
        first = page.evaluate("first")
    assert first == dict.fromkeys(SLOW_PAGES, "ui/initialize") | {"never": "resources/read"}
