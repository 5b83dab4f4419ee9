"""A small server for each cause that asking can name, and for each case that is no fault."""

import base64
import sys
from pathlib import Path

import pytest

from renderjournal.core.errors import RenderJournalError
from renderjournal.diagnosis.hosts.domain import expected_domain
from renderjournal.probe.run import probe
from renderjournal.probe.target import Target
from tests.probe.samples import (
    CLIENT_INFO,
    CONNECTOR,
    DOMAIN,
    LINK,
    MIME,
    URI,
    found,
    item,
    request_for,
    server,
    tool,
    widget,
)

SKYBRIDGE = "text/html+skybridge"
OPENAI = {"openai/outputTemplate": URI}
CDN = {"csp": {"resourceDomains": ["https://cdn.example"]}}
LOADS_CDN = widget('<script src="https://cdn.example/lib.js"></script>')
TEXT = [{"type": "text", "text": "Sunny"}]


def blob(html, padding="="):
    encoded = base64.b64encode(html.encode()).decode().replace("=", padding)
    return {URI: [{"uri": URI, "mimeType": MIME, "blob": encoded}]}


def listed(ui):
    return [{"uri": URI, "name": "view", "_meta": {"ui": ui}}]


def returning(**result):
    return server(result={"content": TEXT, **result})


CASES = {
    "sound": (server(), []),
    "flat link": (server(tools=[tool(meta={"ui/resourceUri": URI})]), []),
    "unlisted view": (server(resources=[]), []),
    "no resources/list": (
        server(faults={"resources/list": {"error": {"code": -32601, "message": "no"}}}),
        [],
    ),
    "blob": (server(views=blob(widget())), []),
    "unpadded blob": (server(views=blob(widget().ljust(1000), padding="")), []),
    "older type": (server(mime="text/html+mcp"), []),
    "link on the last page": (server(tools=[tool("a", {}), tool("b", {}), tool()]), []),
    "app-only tool": (server(tools=[tool(), tool("more", {"ui": {"visibility": ["app"]}})]), []),
    "twin resource": (
        server(
            tools=[tool(meta={**LINK, "openai/outputTemplate": "ui://twin"})],
            views={URI: [item()], "ui://twin": [item(mime=SKYBRIDGE)]},
        ),
        [],
    ),
    "twin item": (server(views={URI: [item(mime=SKYBRIDGE), item()]}), ["resource-read-failed"]),
    "the view's ui is true": (server(ui=True), ["resource-read-failed"]),
    "csp on the item": (server(LOADS_CDN, ui=CDN), []),
    "csp on the list entry": (server(LOADS_CDN, resources=listed(CDN)), []),
    "item overrules the entry": (server(LOADS_CDN, ui={"csp": {}}, resources=listed(CDN)), ["csp-blocked"]),
    "csp of the wrong shape": (server(LOADS_CDN, ui={"csp": {"resourceDomains": "x"}}), ["csp-blocked"]),
    "no link": (server(tools=[tool(meta={})]), ["view-link-missing"]),
    "ui is no object": (
        server(tools=[tool(meta={"ui": URI})]),
        ["server-reply-invalid", "view-link-missing"],
    ),
    "only openai": (server(tools=[tool(meta=OPENAI)]), ["view-link-missing"]),
    "named tool has no link": (server(tools=[tool(meta={}), tool("other")]), ["view-link-missing"]),
    "conditional": (server(conditional=True), ["view-link-conditional warning"]),
    "https link": (server(tools=[tool(meta={"ui": {"resourceUri": CONNECTOR}})]), ["view-uri-invalid"]),
    "link is a list": (server(tools=[tool(meta={"ui": {"resourceUri": [URI]}})]), ["view-uri-invalid"]),
    "unregistered": (server(views={}), ["resource-read-failed"]),
    "no item": (server(views={URI: []}), ["resource-read-failed"]),
    "two items": (server(views={URI: [item(), item()]}), ["resource-read-failed"]),
    "no text": (server(views={URI: [{"uri": URI, "mimeType": MIME}]}), ["resource-read-failed"]),
    "empty": (server(" "), ["resource-read-failed"]),
    "bad blob": (server(views={URI: [{"uri": URI, "blob": "<html>"}]}), ["resource-read-failed"]),
    "fault in a blob": (server(views=blob("<p>Hello</p>")), ["handshake-missing"]),
    "plain html": (server(mime="text/html"), ["mime-unsupported"]),
    "space in the type": (server(mime="text/html; profile=mcp-app"), ["mime-unsupported"]),
    "6 MB": (server(widget(" " * 6_000_000), sse=True), ["view-too-large"]),
    "5.1 MB": (server(widget(" " * 5_100_000), sse=True), []),
    "csp on the tool": (
        server(LOADS_CDN, tools=[tool(meta={"ui": {"resourceUri": URI, **CDN}})]),
        ["csp-blocked", "csp-on-tool warning"],
    ),
    "both handshake bugs": (
        server(widget(params=CLIENT_INFO, confirm="")),
        ["handshake-invalid", "handshake-incomplete"],
    ),
    "popup": (server(widget('<a href="https://a.example" target="_blank">a</a>')), ["popup-blocked warning"]),
    "isError": (returning(isError=True), ["call-failed"]),
    "error reply": (
        server(faults={"tools/call": {"error": {"code": -32602, "message": "no"}}}),
        ["call-failed"],
    ),
    "text only": (returning(), ["structured-content-missing warning"]),
    "list": (returning(structuredContent=[1]), ["structured-content-invalid"]),
    "unknown block": (returning(content=[{"type": "chart"}]), ["result-invalid"]),
    "result is a string": (server(faults={"tools/call": {"result": "done"}}), ["result-invalid"]),
    "large": (returning(structuredContent={"a": "x" * 160_000}), ["result-too-large"]),
    "large only in _meta": (returning(structuredContent={}, _meta={"a": "x" * 160_000}), []),
    "large only together": (
        returning(content=[{"type": "text", "text": "x" * 80_000}], structuredContent={"a": "x" * 80_000}),
        ["result-too-large warning"],
    ),
    "resource link": (
        returning(content=[{"type": "resource_link", "uri": "file:///a", "name": "a"}], structuredContent={}),
        ["result-resource-link warning"],
    ),
}


@pytest.mark.parametrize("case", CASES)
async def test_names_the_fault_and_nothing_else(ask, case):
    spec, expected = CASES[case]
    assert found(await ask(spec, tool="show")) == expected


@pytest.mark.parametrize(
    ("host", "spec", "expected"),
    [
        ("spec", server(mime="text/html+mcp"), ["mime-unsupported"]),
        ("spec", server(ui={"domain": "anything"}), []),
        ("claude", server("<script>draw(window.openai.toolOutput)</script>"), ["handshake-missing"]),
        (
            "chatgpt",
            server("<script>draw(openai.toolOutput)</script>", SKYBRIDGE, tools=[tool(meta=OPENAI)]),
            [],
        ),
        ("chatgpt", server(widget(confirm="")), ["handshake-incomplete"]),
        ("chatgpt", server(ui={"domain": "https://example.com"}), []),
        ("chatgpt", server(ui={"domain": DOMAIN}), ["domain-format warning"]),
        ("mcpjam", server(widget(params=CLIENT_INFO), "text/html"), ["handshake-invalid note"]),
        ("copilotkit", server(), ["server-id-unpinned note"]),
        ("open-webui", server(widget(before="localStorage.a = 1")), ["storage-blocked warning"]),
        ("open-webui", server(LOADS_CDN, ui=CDN), []),
        ("chatgpt", server(views={URI: [item(mime=SKYBRIDGE), item()]}), []),
        ("open-webui", server(LOADS_CDN, resources=listed(CDN)), []),
    ],
)
async def test_the_host_decides_what_is_accepted(over_http, host, spec, expected):
    assert found(await over_http(spec, host=host)) == expected


async def test_chatgpt_reads_its_own_csp_key(over_stdio):
    view = item(LOADS_CDN) | {"_meta": {"openai/widgetCSP": {"resource_domains": ["https://cdn.example"]}}}
    assert found(await over_stdio(server(views={URI: [view]}), host="chatgpt")) == []
    assert found(await over_stdio(server(views={URI: [view]}))) == ["csp-blocked"]


async def test_a_host_that_starts_no_commands(over_stdio):
    assert found(await over_stdio(server(), host="open-webui")) == ["transport-unsupported"]
    assert found(await over_stdio(server(), host="open-webui", connector_url=CONNECTOR)) == []


async def test_the_openai_link_gets_its_migration(over_stdio):
    [finding] = (await over_stdio(CASES["only openai"][0])).snapshot.findings
    assert finding.fix.endswith(f'"_meta": {{"ui": {{"resourceUri": "{URI}"}}}}')


async def test_the_right_domain_passes(ask):
    report = await ask(server(ui={"domain": DOMAIN}), connector_url=CONNECTOR)
    assert (found(report), report.snapshot.stages["domain"]) == ([], "passed")


async def test_a_wrong_hash_names_what_was_hashed(ask):
    report = await ask(server(ui={"domain": expected_domain(CONNECTOR + "/")}), connector_url=CONNECTOR)
    [finding] = report.snapshot.findings
    assert (finding.cause, finding.expected_domain) == ("domain-mismatch", DOMAIN)
    assert f"the hash of '{CONNECTOR}/'" in finding.detail


async def test_a_domain_without_a_connector_url(over_stdio, over_http):
    assert found(await over_stdio(server(ui={"domain": DOMAIN}))) == ["domain-on-local"]
    assert found(await over_http(server(ui={"domain": "https://example.com"}))) == ["domain-format"]
    report = await over_http(server(ui={"domain": DOMAIN}))
    assert (found(report), report.snapshot.stages["domain"]) == ([], "unknown")
    assert any("hash is unchecked" in check.detail for check in report.checks)


async def test_the_endpoint_beneath_the_protocol(over_http):
    assert found(await over_http(server(cors=False))) == []
    assert found(await over_http(server(cors=False), host="spec")) == ["cors-missing note"]
    assert found(await over_http(server(unknown_session=400))) == ["session-expiry-status warning"]


async def test_reading_alone_passes_neither_handshake_nor_visible(command):
    heard = []
    report = await probe(request_for(Target(command=command(server()))), heard.append)
    assert [stage for stage, state in report.snapshot.stages.items() if state == "passed"] == [
        "server",
        "view",
        "domain",
    ]
    assert heard == report.checks
    assert report.snapshot.verdict == "passes these checks; its widget was not run"


async def test_no_tool_is_called_unless_named(over_stdio, tmp_path):
    await over_stdio(server(log=str(tmp_path / "log")))
    assert "resources/read" in (log := (tmp_path / "log").read_text())
    assert "tools/call" not in log


async def test_an_unknown_tool_is_bad_usage(ask):
    with pytest.raises(RenderJournalError, match=r"no tool named 'shwo'\. It has: show"):
        await ask(server(), tool="shwo")


@pytest.mark.parametrize(("url", "expected"), [(None, ["second-copy-failed warning"]), (CONNECTOR, [])])
async def test_a_server_that_runs_only_once_matters_only_as_a_local_one(over_stdio, tmp_path, url, expected):
    report = await over_stdio(server(lock=str(tmp_path / "lock")), connector_url=url)
    assert found(report) == expected
    assert report.snapshot.verdict.startswith("is not fully checked (plain client unknown)")
    assert next(check.state for check in report.checks if check.name == "plain client") == "unknown"


async def test_facts_line_up_between_different_servers(over_stdio):
    other = server(
        tools=[tool("plot", {"ui/resourceUri": "ui://b"})], views={"ui://b": [item(mime="text/html")]}
    )
    one, two = [(await over_stdio(spec)).snapshot.facts for spec in (server(), other)]
    differences = {key for key in one.keys() & two.keys() if one[key] != two[key]}
    assert {"views: mimeType", "tools: link keys"} <= differences
    assert "views: csp" in one.keys() - differences
    assert one == (await over_stdio(server())).snapshot.facts


@pytest.mark.parametrize(
    ("era", "protocol", "expected"),
    [("both", "2025-11-25", []), ("modern", "2026-07-28", ["server-reply-invalid warning"])],
)
async def test_both_protocol_eras(era, protocol, expected):
    command = [sys.executable, str(Path(__file__).with_name("sdk_server.py")), widget(), era]
    report = await probe(request_for(Target(command=command), tool="show"))
    assert (found(report), report.snapshot.facts["server: protocol"]) == (expected, protocol)
    assert report.snapshot.stages["call"] == "passed"
