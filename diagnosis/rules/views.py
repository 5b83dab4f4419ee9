"""Does the host get a page that it accepts, and is that the page that runs?"""

from collections.abc import Iterator

from ...core.findings import Finding
from ...core.sharing import shared_mime_type, shared_name, shared_view_uri
from ...parsers.replies import LARGEST_VIEW, ViewFacts
from ..facts import ServerFacts
from ..hosts.profiles import Host
from ..trace import WidgetTrace
from .finding import make_finding, quoted, said


def views(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Judge each view's shape, type and size."""
    tolerated = "tolerated" if facts.host_mounted else ""
    for view in facts.views:
        if not view.is_page:
            yield make_finding("resource-read-failed", said(_why_no_page(view), view.uri), tolerated)
            continue
        if view.has_twin and not host.takes_twin:
            evidence = said("The reply has a second content item, for ChatGPT", view.uri)
            yield make_finding("resource-read-failed", evidence, "twin", tolerated, host=host.name)
        if view.is_ui_malformed:
            evidence = said("Its _meta.ui is not an object", view.uri)
            yield make_finding("resource-read-failed", evidence, "ui-malformed", tolerated)
        if view.holds_quot and host.breaks_on_quot:
            yield make_finding("view-load-failed", said("It holds &quot;", view.uri), "quot", host=host.name)
        if host.mime_types and view.mime_type not in host.mime_types:
            evidence = said("The item has no mimeType", view.uri)
            if view.mime_type:
                evidence = quoted("mimeType:", view.mime_type, shared_mime_type(view.mime_type), view.uri)
            detail = f"For {host.name} it must be {' or '.join(host.mime_types)}."
            yield make_finding("mime-unsupported", evidence, tolerated, detail=detail)
        if view.size > LARGEST_VIEW:
            limit = tolerated if host.size_limits else "no-limit"
            yield make_finding("view-too-large", said(f"{view.size:,} bytes", view.uri), limit)


def _why_no_page(view: ViewFacts) -> str:
    if view.items != 1:
        return f"The reply has {view.items} content items, not one"
    return "The item is empty" if view.content == "empty" else "The item's blob is not base64"


def unread_view(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Name a view that the host never asked for."""
    if not (view := facts.unread_view):
        return
    who = f"The client {shared_name(facts.client_name)}" if facts.client_name else "The client"
    advertised = {
        True: f"{who} advertised MCP Apps",
        False: f"{who} did not advertise MCP Apps",
        None: "The client connected before the tap did, so whether it advertised MCP Apps is unknown",
    }[facts.client_supports_apps]
    detail = f"{advertised}, and it {'listed' if view.host_listed_tools else 'did not list'} the tools."
    yield make_finding("view-never-read", [], "may-hold-a-copy", detail=detail, uri=shared_view_uri(view.uri))


def stale_view(trace: WidgetTrace, host: Host) -> Iterator[Finding]:
    """Name a running page that came from the host's cache."""
    if trace.stale:
        yield make_finding("view-stale", said(trace.stale, trace.uri))
