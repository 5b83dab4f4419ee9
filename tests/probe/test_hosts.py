"""A host's profile drives the rules and the browser."""

import json
import re
from datetime import UTC, datetime

import msgspec
import pytest
from msgspec.structs import asdict

from renderjournal.diagnosis.hosts.domain import expected_domain
from renderjournal.diagnosis.hosts.profiles import Host, hosts
from renderjournal.diagnosis.hosts.seen import differences, seen_host
from renderjournal.parsers.tap_format import Beacon, BeaconReport, HostReading
from renderjournal.probe.run import probe
from renderjournal.probe.target import Target
from tests.probe.fake_http import Handler, sdk_over_http, serve_http
from tests.probe.samples import (
    CLIENT_INFO,
    CONFIRM,
    CONNECTOR,
    DRAW,
    URI,
    found,
    item,
    needs_browser,
    request_for,
    run,
    server,
    tool,
    widget,
)

KEEP = f"window.told = data.result; {CONFIRM}"
NO_HANDSHAKE = f"""<!doctype html><div id="out"></div><script>
    onmessage = ({{data}}) => {{ const result = data.params; if (result.content) {{ {DRAW} }} }}</script>"""
METHODS = "window.methods = []; addEventListener('message', ({data}) => methods.push(data.method));"
FULLSCREEN = 'send({id: 2, method: "ui/request-display-mode", params: {mode: "fullscreen"}});'


def shows(expression, **parts):
    return widget(confirm=KEEP, draw=f"out.textContent = 'Marrakesh ' + ({expression});", **parts)


@pytest.mark.parametrize("host", hosts().values(), ids=hosts())
def test_each_fact_has_a_dated_source(host):
    default = asdict(Host(id=host.id, name=host.name, csp={}, sources=host.sources))
    assert {key for key, value in asdict(host).items() if value != default[key]} == set(host.sources)
    assert all(re.match(r"20\d\d-\d\d-\d\d, \S", source) for source in host.sources.values())


@needs_browser
@pytest.mark.parametrize(
    ("host", "expression", "expected"),
    [
        ("claude", "Object.keys(told.hostContext.styles.variables).length", "76"),
        ("claude", "told.hostContext.containerDimensions.maxHeight + told.hostInfo.name", "5000Claude"),
        ("claude", "document.featurePolicy.allowsFeature('clipboard-write')", "true"),
        ("claude", "document.featurePolicy.allowsFeature('camera')", "false"),
        ("copilotkit", "document.featurePolicy.allowsFeature('clipboard-write')", "false"),
        ("copilotkit", "[origin, innerHeight, eval('1'), told.hostContext.toolInfo]", "null,100,1,"),
        ("open-webui", "[origin, told.hostContext.availableDisplayModes]", "null,inline"),
        (
            "claude",
            "methods.map((each) => each?.slice(17))",
            ",host-context-changed,tool-input-partial,tool-input,tool-result",
        ),
    ],
)
async def test_the_widget_gets_what_the_host_gives(over_stdio, host, expression, expected):
    spec = server(shows(expression, before=METHODS), ui={"permissions": {"clipboardWrite": {}}})
    report = await over_stdio(spec, tool="show", arguments={"day": 1}, render=True, host=host)
    assert report.renderings[0].text == f"Marrakesh {expected}"


@needs_browser
@pytest.mark.parametrize(("host", "height"), [("claude", 800), ("spec", 400)])
async def test_fullscreen_is_granted_where_the_host_has_it(over_stdio, host, height):
    report = await over_stdio(server(widget(draw=DRAW + FULLSCREEN)), tool="show", render=True, host=host)
    assert (report.renderings[0].size, report.snapshot.stages["visible"]) == ((720, height), "passed")


@needs_browser
@pytest.mark.parametrize(
    ("html", "findings", "visible"),
    [
        (NO_HANDSHAKE, ["handshake-missing note"], "passed"),
        (widget(params=CLIENT_INFO), ["handshake-invalid note"], "passed"),
        (widget(confirm=""), ["handshake-incomplete"], "unknown"),
        (widget(draw="localStorage.a = 1;" + DRAW), ["storage-blocked"], "failed"),
        (widget(draw="try { localStorage.a = 1 } catch {}" + DRAW), [], "passed"),
        (widget(markup="<p style='height: 900px'>Tall</p>"), [], "passed"),
        (widget(markup='<p title="&quot;">'), ["view-load-failed"], "unknown"),
    ],
    ids=["no handshake", "any params", "unfinished", "storage", "guarded storage", "fits the page", "quot"],
)
async def test_open_webui(over_http, html, findings, visible):
    report = await over_http(server(html), tool="show", render=True, host="open-webui")
    assert (found(report), report.snapshot.stages["visible"]) == (findings, visible)


@pytest.mark.parametrize(
    ("tag", "origin", "declared", "cause", "words"),
    [
        ("iframe", "https://a.example", "frameDomains", "frame-domain-refused warning", "host's doing"),
        ("base", "https://a.example", "baseUriDomains", "csp-blocked warning", "host's doing"),
        ("img", "a.example", "resourceDomains", "csp-blocked warning", "without its scheme"),
        ("img", "http://a.example", "resourceDomains", "asset-unreachable warning", "TLS"),
        ("script", "http://localhost:5173", "other", "local-url warning", "Build it out"),
        ("img", "http://127.0.0.1:3", "resourceDomains", "local-url warning", "Build it out"),
    ],
)
async def test_nobody_is_told_to_declare_what_cannot_help(over_stdio, tag, origin, declared, cause, words):
    url = origin if "://" in origin else f"https://{origin}"
    markup = f'<{tag} src="{url}/a" href="{url}/a"></{tag}>'
    report = await over_stdio(server(widget(markup), ui={"csp": {declared: [origin]}}))
    [finding] = report.snapshot.findings
    assert found(report) == [cause]
    assert words in finding.title + finding.detail + finding.fix
    assert '"_meta"' not in finding.fix


@needs_browser
async def test_a_dev_server_that_answers_is_still_a_warning(http, over_stdio):
    origin = http(server()).origin
    fetch = f"fetch('http://127.0.0.1:' + {origin.rpartition(':')[2]} + '/a', {{mode: 'no-cors'}});"
    spec = server(widget(draw=DRAW + fetch), ui={"csp": {"connectDomains": [origin]}})
    assert "local-url warning" in found(await over_stdio(spec, tool="show", render=True))


class FollowsItsName(Handler):
    """It builds its URLs and its domain from each request, as Skybridge does."""

    def do_POST(self):  # noqa: N802
        name = self.headers["X-Forwarded-Host"]
        origin = f"https://{name}" if name else self.server.origin
        ui = {"domain": expected_domain(f"{origin}/mcp"), "csp": {"resourceDomains": [origin]}}
        self.server.spec["views"] = {URI: [item(widget(f'<img src="{origin}/a.png">'), ui=ui)]}
        super().do_POST()


@pytest.mark.parametrize("connector_url", [CONNECTOR, None])
async def test_a_server_is_asked_again_under_its_public_name(connector_url):
    with serve_http(server(), FollowsItsName) as served:
        report = await probe(request_for(Target(url=served.url), connector_url=connector_url))
    assert (found(report), report.snapshot.stages["domain"]) == ([], "passed")


async def test_a_declared_base_holds_where_the_host_honours_it(over_stdio):
    csp = dict.fromkeys(("baseUriDomains", "resourceDomains"), ("https://cdn.example",))
    page = widget('<base href="https://cdn.example/app/"><script src="index.js"></script>')
    assert found(await over_stdio(server(page, ui={"csp": csp}), host="spec")) == []


async def test_a_server_without_any_view_is_told_so(over_stdio):
    report = await over_stdio(server(tools=[tool(meta={})], resources=[]))
    assert [each.title for each in report.snapshot.findings] == ["The server has no widget"]


async def test_a_refused_ping_is_a_warning_only_for_claude(ask):
    spec = server(faults={"ping": {"error": {"code": -32601, "message": "No"}}})
    assert found(await ask(spec)) == ["server-reply-invalid warning"]
    assert found(await ask(spec, host="chatgpt")) == []


@pytest.mark.parametrize(
    ("era", "expected"),
    [("both", []), ("modern", ["protocol-era-fails warning"]), ("broken", ["protocol-era-fails warning"])],
)
async def test_a_url_is_read_in_both_eras(era, expected):
    with sdk_over_http(widget(), era) as url:
        report = await probe(request_for(Target(url=url)))
    assert found(report) == expected
    assert [check.name for check in report.checks if " era" in check.name] == [
        "2025 era" if era == "modern" else "2026 era"
    ]


async def test_a_timeout_says_whose_limit_it_was(over_stdio):
    report = await over_stdio(server(faults={"tools/call": "hang"}), tool="show", timeout=1.5)
    [finding] = report.snapshot.findings
    assert "your --timeout" in finding.title
    assert "Claude would wait 240 s" in finding.detail
    assert request_for(Target()).seconds_for("initialize") == 60


@pytest.mark.usefixtures("in_an_empty_project")
def test_the_uri_of_a_saved_probe_must_stay_served(command):
    moved = server(tools=[tool(meta={"ui": {"resourceUri": "ui://fake/2"}})], resources=[])
    assert run("--save", "--", *command(server())).returncode == 0
    for views, causes in [([URI, "ui://fake/2"], []), (["ui://fake/2"], ["view-uri-dropped"])]:
        done = run("--json", "--", *command(moved | {"views": {uri: [item()] for uri in views}}))
        assert [each["cause"] for each in json.loads(done.stdout)["findings"]] == causes


PHONE = HostReading(
    name="Claude",
    version="1.0.0",
    platform="mobile",
    capabilities=["openLinks"],
    display_modes=["inline", "fullscreen"],
    theme="dark",
    has_styles=True,
    tells_layout=True,
    is_opaque=True,
    width=370,
    csp={
        "script-src": "'unsafe-inline' https://a.example/secret x;y",
        "style-src": "'unsafe-inline'",
        "a; b": "",
    },
)


def test_a_measured_host_differs_from_its_profile_only_where_that_is_news():
    changed = {name: measured for name, _, measured in differences(seen_host(PHONE))}
    assert changed == {
        "origin": "opaque",
        "capabilities": "openLinks",
        "script-src": "'unsafe-inline' resourceDomains",
        "style-src": "'unsafe-inline' resourceDomains",
    }


@needs_browser
@pytest.mark.usefixtures("in_an_empty_project")
def test_the_probe_imitates_the_host_that_the_tap_saw(command, tmp_path):
    words = ["--host", "seen", "--render", "--tool", "show", "--json", "--raw", "--"]
    words += command(server(shows("[origin, innerWidth, told.hostContext.platform, told.hostContext.theme]")))
    assert "has not measured a host" in run(*words).stderr
    report = BeaconReport(page="a", uri=URI, page_hash="a", age=1, host=PHONE)
    line = Beacon(time=datetime.now(UTC), tap="t", method="resources/read", id="1", report=report)
    (tmp_path / "user/tap").mkdir(parents=True)
    (tmp_path / "user/tap/tap-1.jsonl").write_bytes(msgspec.json.encode(line) + b"\n")
    got = json.loads(run(*words).stdout)
    assert got["renderings"][0]["text"] == "Marrakesh null,370,mobile,dark"
    assert got["facts"]["host, measured: width"] == "370 px"
    assert got["facts"]["host, from the profile: first height"] == "400 px"
