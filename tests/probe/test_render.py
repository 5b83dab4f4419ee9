"""Widgets in real Chromium. They load only from loopback servers, or from origins that the policy blocks."""

import asyncio
import json

import pytest

from renderjournal.parsers.claude.signatures import Signature, Signatures
from renderjournal.probe.run import ProbeRequest, probe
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
)

pytestmark = needs_browser

RESIZE = 'send({method: "ui/notifications/size-changed", params: {height: %d}});'
ASSEMBLED = '"ui/" + "initialize"'


def calling(name):
    return f'send({{id: "{name}", method: "tools/call", params: {{name: "{name}"}}}});'


@pytest.fixture
def render(over_stdio):
    return lambda spec, **options: over_stdio(spec, **{"tool": "show", "render": True, **options})


@pytest.fixture
def impatient(monkeypatch):
    """For widgets that will never do what is waited for."""
    monkeypatch.setattr("renderjournal.probe.render.run_widget.WAIT_SECONDS", 2.0)


SOUND = {
    "starts late": widget().replace("send({id: 1", "setTimeout(send, 1500, {id: 1"),
    "draws late, from no height": widget(
        after=RESIZE % 0, draw=f"setTimeout(() => {{ {DRAW} {RESIZE % 50} }}, 1500)"
    ),
    "confirms without waiting": widget(confirm="", after=CONFIRM),
    "never rests": widget(draw="setInterval(() => out.textContent = Math.random(), 5)"),
    "shadow DOM": widget(draw='out.attachShadow({mode: "open"}).innerHTML = "<p>Hello</p>"'),
    "only a canvas": widget(draw='out.innerHTML = "<canvas></canvas>"'),
    "resize loop": widget(draw=DRAW + "new ResizeObserver(() => out.style.height = '60px').observe(out)"),
    "noise": widget(before='console.error("Unable to reach the moon"); parent.postMessage(window.x, "*");'),
}


@pytest.mark.parametrize("case", SOUND)
async def test_a_sound_widget_is_visible(render, case):
    report = await render(server(SOUND[case]))
    assert (found(report), report.snapshot.stages["visible"]) == ([], "passed")


BROKEN = {
    "never connects": (f"<script>function unused() {{ {script()} }}</script>", ["handshake-missing"]),
    "only clientInfo": (widget(params=CLIENT_INFO), ["handshake-invalid"]),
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
    "calls too early": (widget(after=calling("show")), ["handshake-incomplete warning"]),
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
    "loops at once": (widget(before="for (;;);"), ["widget-unresponsive"]),
    "loops on the result": (widget(draw="for (;;);"), ["widget-unresponsive"]),
    "loops and logs": (widget(draw="for (;;) console.log(1);"), ["widget-unresponsive"]),
    "floods": (widget(draw='for (let n = 0; n < 9999; n++) send({method: "x"})'), ["widget-unresponsive"]),
}


@pytest.mark.parametrize("case", BROKEN)
async def test_names_the_fault_and_not_its_consequences(render, case, tmp_path, impatient):
    html, expected = BROKEN[case]
    assert found(await render(server(html), screenshot=tmp_path / "shot.png")) == expected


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
        ("host", "tool-input"),
        ("host", "tool-result"),
        ("widget", "size-changed"),
    ]
    assert (rendering.size, report.screenshot) == ((720, 123), shot)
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
    assert (found(report), report.snapshot.stages["visible"]) == (["script-error note"], "unknown")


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
    assert (found(report), api.seen) == (["csp-blocked warning"], [])
    assert f'"connectDomains": ["{api.origin}"]' in report.snapshot.findings[0].fix
    assert "Marrakesh" not in repr(report)


async def test_a_declared_script_that_is_not_there(render, http, impatient):
    cdn = http({})
    html = f'<script src="{cdn.origin}/gone.js"></script>'
    assert found(await render(server(html, ui={"csp": {"resourceDomains": [cdn.origin]}}))) == [
        "asset-unreachable"
    ]


LOOK = [tool(), tool("look", {}, annotations={"readOnlyHint": True})]
DRAWS_ITS_OWN_CALL = widget(
    draw=calling("look"),
    after='onmessage = ({data}) => data.id === "look" && data.result && out.append("Hi");',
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
    html = widget(f'<iframe src="{site.origin}/map.html"></iframe>', draw="setTimeout(() => {}, 500)")
    report = await render(server(html, ui={"csp": {"frameDomains": [site.origin]}}), host="spec")
    assert (found(report), [path for path, _ in site.seen]) == ([], ["/map.html", "/gone.png"])


async def test_eval_depends_on_the_host(render):
    html = widget(before='try { eval("1"); } catch {}', draw=DRAW + 'eval("2")')
    assert found(await render(server(html))) == []
    report = await render(server(html), host="spec")
    assert (found(report), report.renderings[0].violations) == (["script-error"], ["script-src eval"])


async def test_an_exception_has_its_line_but_not_the_result(render):
    html = widget(draw='throw Error("No map of " + result.structuredContent.city)')
    [evidence] = (await render(server(html))).snapshot.findings[0].evidence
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
