"""Widgets in real Chromium. They load only from loopback servers, or from origins that the policy blocks."""

import asyncio
import json

import pytest

from renderjournal.parsers.claude.signatures import Signature, Signatures
from renderjournal.probe.request import ProbeRequest, ToolCheck
from renderjournal.probe.run import probe
from renderjournal.probe.target import Target
from tests.probe.samples import (
    CLIENT_INFO,
    CONFIRM,
    DRAW,
    PARAMS,
    URI,
    found,
    item,
    needs_browser,
    script,
    server,
    tool,
    widget,
    widget_that_calls,
)

pytestmark = needs_browser

RESIZE = 'send({method: "ui/notifications/size-changed", params: {height: %d}});'
AUTO_RESIZE = """new ResizeObserver(() => requestAnimationFrame(() => send({
  method: "ui/notifications/size-changed", params: {height: document.documentElement.scrollHeight},
}))).observe(document.body);"""
LOOPBACK = "local-url warning"  # the view declares an origin that only this computer can reach
ASSEMBLED = '"ui/" + "initialize"'


def calling(name):
    return f'send({{id: "{name}", method: "tools/call", params: {{name: "{name}"}}}});'


CANVAS = "<canvas id=c></canvas>"
BAR = 'c.getContext("2d").fillRect(10, 10, 200, 60);'
CLOCK = "<p id=time></p><script>setInterval(() => time.textContent = Date.now(), 300)</script>"
SPINNER = """<style>@keyframes turn { to { rotate: 1turn } }
.spinner { width: 30px; height: 30px; border-top: 4px solid; animation: turn 1s infinite }</style>"""

SOUND = {
    "starts late": widget().replace("send({id: 1", "setTimeout(send, 1500, {id: 1"),
    "draws late, from no height": widget(
        after=RESIZE % 0, draw=f"setTimeout(() => {{ {DRAW} {RESIZE % 50} }}, 1500)"
    ),
    "confirms without waiting": widget(confirm="", after=CONFIRM),
    "never rests": widget(
        draw="setInterval(() => out.textContent = result.structuredContent.city + ` ` + Math.random(), 5)"
    ),
    "in Japanese": widget(draw="out.textContent = `${result.structuredContent.city}\\u306e\\u5929\\u6c17`"),
    "shadow DOM": widget(
        draw='out.attachShadow({mode: "open"}).innerHTML = `<p>${result.structuredContent.city}</p>`'
    ),
    "only a canvas": widget(CANVAS, draw=BAR),
    "a canvas below a clock": widget(CLOCK + CANVAS, draw=BAR),
    "WebGL": widget(CANVAS, draw='g = c.getContext("webgl"); g.clearColor(1, 0, 0, 1); g.clear(16384);'),
    "data that reads like a placeholder": widget(
        draw='out.append("Waiting in ", result.structuredContent.city)'
    ),
    "a rounded number": widget(draw="out.append(result.structuredContent.degrees.toFixed(1), ' °C')"),
    "resize loop": widget(draw=DRAW + "new ResizeObserver(() => out.style.height = '60px').observe(out)"),
    "noise": widget(before='console.error("Unable to reach the moon"); parent.postMessage(window.x, "*");'),
}


async def test_a_sound_widget_is_visible(render_each):
    assert await render_each(SOUND) == dict.fromkeys(SOUND, ([], "passed"))


NOT_DRAWN = {
    "a ticking clock": (widget(CLOCK, draw=""), (["widget-unchanged"], "failed")),
    "a spinner": (
        widget(SPINNER + "<p>Tides</p>", draw='out.className = "spinner"'),
        (["widget-unchanged"], "failed"),
    ),
    "white on white": (widget("<style>body { color: white }</style>"), (["blank-picture"], "failed")),
    "an empty canvas": (widget(CANVAS, draw=""), (["blank-picture"], "failed")),
    "a form": (widget("<button>Send</button>", draw=""), (["widget-unchanged note"], "unknown")),
    "cut off by its own height": (
        widget(draw=f'out.style.marginTop = "90px"; {DRAW} {RESIZE % 40}'),
        (["size-never-reported warning"], "unknown"),
    ),
    "an error screen": (
        widget(draw='out.append("Something went wrong")'),
        (["error-screen note"], "unknown"),
    ),
    "an error in French": (
        widget(draw='out.append("Impossible de charger les données")'),
        (["error-screen note"], "unknown"),
    ),
    "a caught error": (
        widget(draw='console.error("No rows"); out.append("Error")'),
        (["console-error"], "failed"),
    ),
}


async def test_a_widget_that_drew_nothing_from_the_call_is_not_visible(render_each, impatient):
    outcomes = await render_each({case: html for case, (html, _) in NOT_DRAWN.items()})
    assert outcomes == {case: expected for case, (_, expected) in NOT_DRAWN.items()}


BROKEN = {
    "never connects": (f"<script>function unused() {{ {script()} }}</script>", ["handshake-missing"]),
    "only clientInfo": (widget(params=CLIENT_INFO), ["handshake-invalid"]),
    "only confirms": (
        widget(after=CONFIRM).replace("send({id: 1", "void ({id: 1"),
        ["handshake-missing warning"],
    ),
    "no version": (widget(params=PARAMS.replace(', version: "1"', "")), ["handshake-invalid"]),
    "both, assembled": (
        widget(params=CLIENT_INFO, confirm="").replace('"ui/initialize"', ASSEMBLED),
        ["handshake-invalid", "handshake-incomplete"],
    ),
    "throws when rejected": (
        widget(params=CLIENT_INFO, after='onmessage = ({data}) => { if (data.error) throw Error("no"); };'),
        ["handshake-invalid"],
    ),
    "dead confirmation": (widget(confirm=f"if (window.never) {CONFIRM}"), ["handshake-incomplete"]),
    "calls too early": (widget(after=calling("calls_too_early")), ["handshake-incomplete warning"]),
    "asks too early": (
        widget(after='send({id: 2, method: "ui/message", params: {role: "user", content: []}});'),
        ["handshake-incomplete warning"],
    ),
    "throws at once": (widget(before="missing();"), ["script-error"]),
    "throws soon after": (
        widget(draw=DRAW + "setTimeout(() => Promise.reject(Error()), 400)"),
        ["script-error"],
    ),
    "draws nothing": (
        widget('<p hidden>Loading</p><p style="height: 0; overflow: hidden">a</p>', draw=""),
        ["zero-height"],
    ),
    "leaves its page": (widget(draw='location = "https://away.invalid/"'), ["zero-height"]),
    "reports no height": (widget(draw=DRAW + RESIZE % 0), ["zero-height"]),
    "blocked script": ('<script src="https://cdn.invalid/app.js"></script>', ["csp-blocked"]),
    "relative script": ('<script src="/assets/app.js"></script>', ["asset-unreachable"]),
    "own policy": (
        """<meta http-equiv="Content-Security-Policy" content="script-src 'none'">"""
        + widget().removeprefix("<!doctype html>"),
        ["csp-blocked"],
    ),
    "fetch behind a button": (
        widget(before='onclick = () => fetch("https://api.invalid/");'),
        ["csp-blocked note"],
    ),
    "draws only after a blocked fetch": (
        widget(draw='fetch("https://api.invalid/").then(() => out.textContent = "rows")'),
        ["csp-blocked", "script-error note"],
    ),
    "opens a window": (widget(draw=DRAW + 'window["op" + "en"]("about:blank")'), ["popup-blocked warning"]),
    "grows without end": (
        widget("<style>body { min-height: 100vh }</style>", draw=DRAW + AUTO_RESIZE),
        ["size-runaway warning"],
    ),
    "confirms a rejection": (widget(params=CLIENT_INFO, after=CONFIRM), ["handshake-invalid warning"]),
    "loops at once": (widget(before="for (;;);"), ["widget-unresponsive"]),
    "loops and logs": (widget(draw="for (;;) console.log(1);"), ["widget-unresponsive"]),
    "floods": (widget(draw='for (let n = 0; n < 9999; n++) send({method: "x"})'), ["widget-unresponsive"]),
}


async def test_names_the_fault_and_not_its_consequences(render_each, impatient):
    outcomes = await render_each({case: html for case, (html, _) in BROKEN.items()})
    assert {case: causes for case, (causes, _) in outcomes.items()} == {
        case: expected for case, (_, expected) in BROKEN.items()
    }


async def test_checks_click_and_expect_text_and_each_gets_a_screenshot(over_stdio, tmp_path, impatient):
    html = widget(
        """<button onclick="out.innerHTML = 'High <b>tide</b>'; console.log('clicked')">More</button>"""
    )
    checks = [ToolCheck("show", expect_text=["high tide"], click=click) for click in (["More"], [])]
    report = await over_stdio(server(html), checks=checks, render=True, screenshot=tmp_path / "shot.png")
    assert found(report) == ["expectation-failed"]
    assert [each.state for each in report.checks if each.name.startswith("visible show #")] == [
        "passed",
        "failed",
    ]
    assert [(each.text, each.console) for each in report.renderings] == [
        ("High tide\nMore", ["log: clicked"]),
        ("Marrakesh\nMore", []),
    ]
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["shot-2.png", "shot.png"]


async def test_the_widget_learns_its_theme_width_and_tool(over_stdio):
    html = widget(
        confirm=f"window.host = data.result.hostContext; {CONFIRM}",
        draw='out.append([host.theme, innerWidth, host.toolInfo.tool.name, "structuredContent" in result])',
    )
    checks = [ToolCheck("show")] * 3  # so that a tab is used again
    options = {"theme": "dark", "width": 360, "without_structured_content": True}
    report = await over_stdio(server(html), checks=checks, render=True, **options)
    assert [each.text for each in report.renderings] == ["dark,360,show,false"] * 3


async def test_a_widget_that_never_reports_its_size_is_clipped(render):
    report = await render(server(widget(draw=DRAW + 'out.style.height = "900px"')))
    assert (found(report), report.renderings[0].size) == (["size-never-reported warning"], (720, 400))


@pytest.mark.parametrize(("answer", "expected"), [(True, []), (False, ["widget-call-refused warning"])])
async def test_the_person_is_asked_about_a_call_that_may_write(render, answer, expected):
    async def ask(name):
        assert name == "rows"
        return answer

    report = await render(
        server(widget_that_calls("rows"), tools=[tool(), tool("rows", {})]), ask_to_allow=ask
    )
    assert (found(report), report.snapshot.stages["visible"] == "passed") == (expected, answer)


async def test_an_api_without_cors_headers(render, http):
    api = http({"files": {"/rows": "[]"}, "cors": False})
    html = widget(draw=f'fetch("{api.origin}/rows").then(() => {{ {DRAW} }})')
    report = await render(server(html, ui={"csp": {"connectDomains": [api.origin]}}))
    assert found(report) == ["cors-blocked", LOOPBACK, "script-error note"]


async def test_reports_trace_size_and_screenshot(over_http, tmp_path):
    shot = tmp_path / "shot.png"
    report = await over_http(
        server(widget(draw=DRAW + RESIZE % 123)), tool="show", render=True, screenshot=shot
    )
    [rendering] = report.renderings
    assert [(each.sender, each.method.rpartition("/")[2]) for each in rendering.trace] == [
        ("widget", "initialize"),
        ("host", "initialize"),
        ("widget", "initialized"),
        ("host", "host-context-changed"),
        ("host", "tool-input"),
        ("host", "tool-result"),
        ("widget", "size-changed"),
    ]
    assert (rendering.size, rendering.screenshot) == ((720, 123), shot)
    assert shot.read_bytes()[16:24] == (720).to_bytes(4) + (123).to_bytes(4)  # the PNG's own size
    assert [stage for stage, state in report.snapshot.stages.items() if state != "passed"] == ["approval"]


async def test_without_a_tool_every_view_runs_up_to_the_handshake(render):
    tools = [tool(), tool("other", {"ui": {"resourceUri": "ui://b"}})]
    views = {URI: [item(widget(draw="missing()"))], "ui://b": [item()]}
    report = await render(server(tools=tools, views=views), tool=None)
    assert (found(report), [each.uri for each in report.renderings]) == ([], [URI, "ui://b"])
    assert [report.snapshot.stages[stage] for stage in ("handshake", "visible")] == ["passed", "unknown"]


async def test_only_the_named_and_read_only_tools_are_reached(render, tmp_path, impatient):
    tools = [tool(), tool("look", {}, annotations={"readOnlyHint": True}), tool("delete", {})]
    html = widget(
        draw=calling("delete") + calling("unlisted") + calling("look") + calling("show"),
        after="onmessage = ({data}) => { if (data.error) throw Error(data.error.message); };",
    )
    report = await render(server(html, tools=tools, log=str(tmp_path / "log")))
    requests = map(json.loads, (tmp_path / "log").read_text().splitlines())
    assert sorted(each["params"]["name"] for each in requests if each["method"] == "tools/call") == [
        "look",
        "show",
        "show",
    ]
    assert found(report) == ["widget-tool-unknown", "widget-call-refused warning", "script-error note"]


async def test_the_policy_lets_through_what_is_declared_and_no_more(render, http):
    cdn, api = (
        http(
            {
                "files": {
                    "/app.js": script(
                        draw=DRAW + "fetch(API + result.structuredContent.city).catch(() => {})"
                    )
                }
            }
        ),
        http({}),
    )
    html = f'<p id=out></p><script>API = "{api.origin}/"</script><script src="{cdn.origin}/app.js"></script>'
    report = await render(server(html, ui={"csp": {"resourceDomains": [cdn.origin]}}))
    assert (found(report), api.seen) == ([LOOPBACK], [])
    assert f"connect-src blocked {api.origin}" in [
        each.shared for each in report.snapshot.findings[0].evidence
    ]
    assert "Marrakesh" not in repr(report.storable)


async def test_a_declared_script_that_is_not_there(render, http, impatient):
    cdn = http({})
    html = f'<script src="{cdn.origin}/gone.js"></script>'
    assert found(await render(server(html, ui={"csp": {"resourceDomains": [cdn.origin]}}))) == [
        "asset-unreachable",
        LOOPBACK,
    ]


LOOK = [tool(), tool("look", {}, annotations={"readOnlyHint": True})]
DRAWS_ITS_OWN_CALL = widget(
    draw=calling("look"),
    after='onmessage = ({data}) => data.id === "look" && data.result && out.append("Marrakesh");',
)


async def test_a_widget_that_waits_for_a_slow_call_is_not_blank(render, impatient):
    report = await render(server(DRAWS_ITS_OWN_CALL, tools=LOOK, faults={"look": 3.0}))
    assert (found(report), report.snapshot.stages["visible"]) == ([], "passed")


async def test_a_crash_in_the_widgets_call_is_the_servers(render, impatient):
    assert found(await render(server(DRAWS_ITS_OWN_CALL, tools=LOOK, faults={"look": "crash"}))) == [
        "server-crashed"
    ]


async def test_an_embedded_sites_faults_are_not_the_widgets(render, http):
    site = http({"files": {"/map.html": '<img src="gone.png"><script>missing()</script>'}})
    html = widget(f'<iframe src="{site.origin}/map.html" height="50"></iframe>', draw=DRAW)
    report = await render(server(html, ui={"csp": {"frameDomains": [site.origin]}}), host="spec")
    assert (found(report), {path for path, _ in site.seen}) == ([LOOPBACK], {"/map.html", "/gone.png"})


async def test_eval_depends_on_the_host(render):
    html = widget(before='try { eval("1"); } catch {}', draw=DRAW + 'eval("2")')
    assert found(await render(server(html))) == []
    report = await render(server(html), host="spec")
    assert (found(report), report.renderings[0].violations) == (["csp-blocked"], ["script-src eval"])


async def test_an_exception_has_its_line_but_not_the_result(render):
    html = widget(draw='throw Error("No map of " + result.structuredContent.city)')
    evidence, code = (await render(server(html))).storable.findings[0].evidence
    assert ('throw ▶Error("No map' in code.text, code.shared) == (True, "Its code")
    assert evidence.text == "Error: No map of <tool result>"
    assert "throw" in html.splitlines()[evidence.line - 1]


async def test_the_console_goes_through_the_users_signatures(render):
    own = Signatures([Signature(id="mine", contains="chart gave up", cause="script-error")])
    report = await render(server(widget(before='console.warn("The chart gave up");')), signatures=own)
    assert found(report) == ["script-error"]


@pytest.mark.parametrize("moment", ["connect", "plain client"])
async def test_cancelling_ends_the_browser(command, moment):
    reached = asyncio.Event()
    request = ProbeRequest(Target(command=command(server(widget(before="for (;;);")))), render=True)
    task = asyncio.create_task(probe(request, lambda check: check.name == moment and reached.set()))
    await reached.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
