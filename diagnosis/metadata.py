"""The rules for a server's metadata: view links, MIME types and `ui.domain`.

They are pure functions of plain JSON, so the probe and the tap judge by the same rules.
"""

import ipaddress
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from ..core.events import Evidence
from ..core.findings import Finding, make_finding
from ..core.sharing import shared_connector_url, shared_domain, shared_mime_type, shared_view_uri
from ..core.text import counted, one_line
from .domain import check_domain, domain_fix, expected_domain, is_well_formed
from .hosts import APP_MIME_TYPE, NESTED_LINK, OPENAI_LINK, Host

Json = dict[str, Any]
TOOL_LIST = "tools/list"
_TEMPLATE_VARIABLE = re.compile(r"\{[^{}]*\}")
_LINK_SPELLINGS = ("resourceuri", "uiresourceuri", "resourceurl", "uiresourceurl")


def section(value: Any, *keys: str) -> Json:
    """Return the object at `keys`, or an empty one. Metadata may have any shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def letters_of(key: str) -> str:
    """Return a key without case and punctuation, so that its misspellings compare equal."""
    return re.sub(r"[^a-z]", "", key.lower())


def value_evidence(label: str, value: object, safe: str | None, file: str) -> Evidence:
    """Return evidence that quotes a server's value. Others see only `safe`, its shareable part."""
    text = f"{label} {one_line(repr(value))}"
    return Evidence(text=text, shared=f"{label} {safe!r}" if safe else label, file=file)


# ---- Links from tools to views


def declared_links(holder: Json, keys: Sequence[str]) -> Json:
    """Return the values that a tool or a result has under these link keys, in their order."""
    meta = {**section(holder, "_meta"), NESTED_LINK: section(holder, "_meta", "ui").get("resourceUri")}
    return {key: meta[key] for key in keys if meta.get(key) is not None}


def view_links(tools: Sequence[Json], host: Host) -> Json:
    """Map the name of each tool that links a view to the link that `host` reads, valid or not."""
    found = ((tool["name"], declared_links(tool, host.link_keys)) for tool in tools)
    return {name: next(iter(links.values())) for name, links in found if links}


def is_view_uri(uri: object) -> bool:
    """Tell whether a host can read a view at `uri`."""
    return isinstance(uri, str) and uri.startswith("ui://") and not _TEMPLATE_VARIABLE.search(uri)


def valid_links(tools: Sequence[Json], host: Host) -> dict[str, str]:
    """Map the name of each tool whose link a host can follow to its view's URI."""
    return {name: uri for name, uri in view_links(tools, host).items() if is_view_uri(uri)}


def is_visible_to(tool: Json, caller: str) -> bool:
    """Tell whether `caller`, which is "model" or "app", may call the tool."""
    visibility = section(tool, "_meta", "ui").get("visibility")
    return caller in visibility if isinstance(visibility, list) else True


def link_findings(tools: Sequence[Json], host: Host, expected: Collection[str] = ()) -> list[Finding]:
    """Judge the links of a tool list. `expected` names the tools that should show a view."""
    links = view_links(tools, host)
    findings = [_invalid_uri(name, uri) for name, uri in links.items() if not is_view_uri(uri)]
    for tool in tools:
        if tool["name"] in links:
            continue
        is_needed = tool["name"] in expected and is_visible_to(tool, "model")
        finding = _misplaced_link(tool, host)
        if finding:
            findings.append(finding if is_needed or not links else replace(finding, severity="warning"))
        elif is_needed and links:
            findings.append(_unlinked(tool["name"], links))
    if not links and not findings:
        text = f"No _meta.ui.resourceUri on any of {counted(len(tools), 'tool')}"
        evidence = [Evidence.in_our_words(text, TOOL_LIST)]
        findings.append(make_finding("view-link-missing", evidence, tool=next(iter(expected), None)))
    if links and not any(is_visible_to(tool, "model") for tool in tools if tool["name"] in links):
        findings.append(_only_app_tools(links))
    return findings


def conditional_link_findings(
    links: Mapping[str, str], plain_tools: Sequence[Json], host: Host
) -> list[Finding]:
    """Name the links that are missing from `plain_tools`, the list for a client without MCP Apps."""
    kept = view_links(plain_tools, host)
    evidence = [
        Evidence.in_our_words(f"{name} links its view only when the client advertises MCP Apps", TOOL_LIST)
        for name in links
        if name not in kept
    ]
    return [make_finding("view-link-conditional", evidence)] if evidence else []


def link_fix(uri: object) -> str:
    """Return the `_meta` that links a tool to the view at `uri`, ready to paste."""
    safe = shared_view_uri(uri) if isinstance(uri, str) else None
    return f'"_meta": {json.dumps({"ui": {"resourceUri": safe or "ui://my-app/view"}})}'


def _invalid_uri(name: str, uri: object) -> Finding:
    safe = shared_view_uri(uri) if isinstance(uri, str) else None
    evidence = [value_evidence(f"{name} links", uri, safe, TOOL_LIST)]
    if not str(uri).startswith("ui://"):
        return make_finding("view-uri-invalid", evidence, tool=name)
    finding = make_finding(
        "view-uri-invalid",
        evidence,
        detail="The host reads the URI as it is written, and fills in no variable.",
        fix=f"Link one fixed URI, and pass what varies in the tool's result:\n{link_fix(None)}",
        tool=name,
    )
    return replace(finding, title="The view's URI has an unexpanded {variable}")


def _misplaced_link(tool: Json, host: Host) -> Finding | None:
    """A link under a key that this host does not read."""
    name = tool["name"]
    for key, uri in _link_lookalikes(tool):
        detail = f"The link is under {key}, which no host reads."
        fix = "Move it to _meta.ui.resourceUri:"
        if key == OPENAI_LINK:
            detail = f"{OPENAI_LINK} is ChatGPT's key, which {host.name} does not read."
            fix = (
                f"Link the view under _meta.ui.resourceUri too, serve it as {APP_MIME_TYPE}, "
                "and use the MCP Apps handshake in place of window.openai:"
            )
        evidence = [value_evidence(f"{name} has only {key}:", uri, shared_view_uri(str(uri)), TOOL_LIST)]
        return make_finding(
            "view-link-missing", evidence, detail=detail, fix=f"{fix}\n{link_fix(uri)}", tool=name
        )
    return None


def _link_lookalikes(tool: Json) -> Iterator[tuple[str, object]]:
    for holder in ("_meta", "_meta.ui", "meta", "meta.ui", "annotations", "annotations.ui", "ui"):
        for key, value in section(tool, *holder.split(".")).items():
            if letters_of(key) in _LINK_SPELLINGS and re.fullmatch(r"[A-Za-z_./-]+", key) and value:
                yield f"{holder}.{key}", value
    yield from declared_links(tool, (OPENAI_LINK,)).items()


def _unlinked(name: str, links: Json) -> Finding:
    evidence = [Evidence.in_our_words(f"{name} has no _meta.ui.resourceUri", TOOL_LIST)]
    detail = f"These tools link one: {one_line(', '.join(links))}."
    return make_finding("view-link-missing", evidence, detail=detail, tool=name)


def _only_app_tools(links: Json) -> Finding:
    finding = make_finding(
        "view-link-missing",
        [Evidence.in_our_words(f'The visibility of {name} lacks "model"', TOOL_LIST) for name in links],
        detail="A view appears only when the model calls its tool.",
        fix='Let the model call a tool that has a view:\n"_meta": {"ui": {"visibility": ["model", "app"]}}',
        tool=next(iter(links)),
    )
    return replace(finding, title="Every tool with a view is hidden from the model")


# ---- A view's MIME type and domain


def mime_findings(uri: str, mime_type: str | None, host: Host) -> list[Finding]:
    """Judge the MIME type of the item that resources/read returned for the view at `uri`."""
    if not host.mime_types or mime_type in host.mime_types:
        return []
    evidence = Evidence.in_our_words("The item has no mimeType", uri)
    if mime_type:
        evidence = value_evidence("mimeType:", mime_type, shared_mime_type(mime_type), uri)
    detail = f"For {host.name} it must be {' or '.join(host.mime_types)}."
    return [make_finding("mime-unsupported", [evidence], detail=detail)]


def domain_findings(
    uri: str, declared: str, host: Host, *, connector_url: str | None, dialled_url: str | None
) -> list[Finding]:
    """Judge the `ui.domain` that the view at `uri` declares.

    `connector_url` is the URL as it is entered in the host, if that is known.
    `dialled_url` is where the server was reached, and None for a local command.
    """
    evidence = [value_evidence("_meta.ui.domain:", declared, shared_domain(declared), uri)]
    if host.domain == "unchecked":
        return []
    if host.domain == "origin":
        is_origin = re.fullmatch(r"https://[^\s/?#]+/?", declared)
        return [] if is_origin else [_not_an_origin(evidence, host)]
    url = hashed_url(connector_url, dialled_url)
    if url:
        return [] if declared == expected_domain(url) else [_wrong_hash(evidence, declared, url, dialled_url)]
    if not dialled_url:
        detail = "To check the hash of a remote connector on its local build, pass --connector-url"
        return [make_finding("domain-on-local", evidence, detail=detail)]
    return [] if is_well_formed(declared) else [make_finding("domain-format", evidence)]


def hashed_url(connector_url: str | None, dialled_url: str | None) -> str | None:
    """Return the URL whose hash Claude expects. A loopback address cannot be a connector's."""
    if connector_url or not dialled_url or is_loopback(dialled_url):
        return connector_url
    return dialled_url


def is_loopback(url: str) -> bool:
    """Tell whether a URL names this computer."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _wrong_hash(evidence: list[Evidence], declared: str, url: str, dialled_url: str | None) -> Finding:
    detail = check_domain(url, declared).explain().replace(repr(declared), "in the evidence")
    if dialled_url and declared == expected_domain(dialled_url):
        detail = (
            "The declared value is the hash of the URL that was dialled. "
            "If the server derives it from each request, probe the connector's own URL."
        )
    return make_finding(
        "domain-mismatch" if is_well_formed(declared) else "domain-format",
        evidence,
        detail=detail,
        fix=domain_fix(url) if shared_connector_url(url) else None,
        expected_domain=expected_domain(url),
    )


def _not_an_origin(evidence: list[Evidence], host: Host) -> Finding:
    finding = make_finding(
        "domain-format",
        evidence,
        detail=f"{host.name} expects an origin instead.",
        fix=f"For {host.name}, remove _meta.ui.domain or declare your own origin:\n"
        '"domain": "https://example.com"',
        severity="warning",
    )
    return replace(finding, title=f"The view's ui.domain is not in {host.name}'s format")
