"""Which tools link a view, in the keys that the host reads."""

import json
from collections.abc import Iterator
from typing import Any

from ..core.events import Evidence
from ..core.findings import Finding, make_finding
from ..core.text import counted, one_line
from .hosts import APP_MIME_TYPE, NESTED_LINK, OPENAI_LINK, Host
from .report import ReportBuilder

_LIST = "tools/list"


def section(value: Any, *keys: str) -> dict[str, Any]:
    """The object at `keys`. Metadata may have any shape, and any other is as good as none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def declared_links(tool: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    meta = {**section(tool, "_meta"), NESTED_LINK: section(tool, "_meta", "ui").get("resourceUri")}
    return {key: meta[key] for key in keys if meta.get(key) is not None}


def view_links(tools: list[dict[str, Any]], host: Host) -> dict[str, Any]:
    """From each tool that links a view to the link, valid or not."""
    found = ((tool["name"], declared_links(tool, host.link_keys)) for tool in tools)
    return {name: next(iter(links.values())) for name, links in found if links}


def check_links(builder: ReportBuilder, tools: list[dict[str, Any]]) -> dict[str, str]:
    """The valid links, by tool."""
    links = view_links(tools, builder.host)
    valid = {name: uri for name, uri in links.items() if isinstance(uri, str) and uri.startswith("ui://")}
    findings = [
        make_finding(
            "view-uri-invalid", [Evidence(text=f"{name} links {one_line(repr(uri))}", file=_LIST)], tool=name
        )
        for name, uri in links.items()
        if name not in valid
    ]
    findings += _missing(builder, tools, links)
    for tool in tools:
        if misplaced := [key for key in ("csp", "permissions") if section(tool, "_meta", "ui", key)]:
            text = f"{tool['name']} declares _meta.ui.{' and '.join(misplaced)}"
            findings.append(make_finding("csp-on-tool", [Evidence(text=text, file=_LIST)], tool=tool["name"]))
    builder.check("links", f"{len(links)} of {counted(len(tools), 'tool')} with a view", findings)
    return valid


def check_plain_links(
    builder: ReportBuilder, links: dict[str, str], tools: list[dict[str, Any]] | None
) -> None:
    """`tools` is what a client that does not advertise MCP Apps was given, if it could ask."""
    if tools is None:
        builder.check("plain client", "a second connection, without MCP Apps, failed", settled=False)
        return
    kept = view_links(tools, builder.host)
    evidence = [
        Evidence(text=f"{name} links {uri} only when the client advertises the extension", file=_LIST)
        for name, uri in links.items()
        if name not in kept
    ]
    if evidence:
        builder.check("plain client", "links are withheld", [make_finding("view-link-conditional", evidence)])
    else:
        builder.check("plain client", "gets the links too, without advertising MCP Apps")


def _missing(builder: ReportBuilder, tools: list[dict[str, Any]], links: dict[str, Any]) -> Iterator[Finding]:
    named = builder.request.tool
    unlinked = [tool for tool in tools if tool["name"] not in links]
    for_openai = [tool for tool in unlinked if declared_links(tool, (OPENAI_LINK,))]
    for tool in for_openai:
        name, uri = tool["name"], tool["_meta"][OPENAI_LINK]
        yield make_finding(
            "view-link-missing",
            [Evidence(text=f"{name} has only {OPENAI_LINK}: {one_line(str(uri))}", file=_LIST)],
            detail=f"{OPENAI_LINK} is ChatGPT's key, which {builder.host.name} does not read.",
            fix=f"Link the view under _meta.ui.resourceUri too, serve it as {APP_MIME_TYPE}, and use the MCP "
            f'Apps handshake in place of window.openai:\n"_meta": {json.dumps({"ui": {"resourceUri": uri}})}',
            severity="error" if not links or name == named else "warning",
            tool=name,
        )
    if not links and not for_openai:
        text = f"No _meta.ui.resourceUri on any of {counted(len(tools), 'tool')}"
        yield make_finding("view-link-missing", [Evidence(text=text, file=_LIST)], tool=named)
        return
    for tool in unlinked:
        app_only = section(tool, "_meta", "ui").get("visibility") == ["app"]
        if tool["name"] == named and tool not in for_openai and not app_only:
            evidence = [Evidence(text=f"{named} has no _meta.ui.resourceUri", file=_LIST)]
            detail = f"These tools link one: {one_line(', '.join(links))}." if links else ""
            yield make_finding("view-link-missing", evidence, detail=detail, tool=named)
