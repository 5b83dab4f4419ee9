"""Read the views that the tools link, and keep their HTML for the browser."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from ..core.events import Evidence
from ..core.snapshot import own_name
from ..core.text import counted
from ..diagnosis.facts import WireFault
from ..diagnosis.hosts.policy import Policy
from ..diagnosis.hosts.profiles import Host, is_view_uri
from ..diagnosis.page_code import PageCode
from ..parsers.replies import CHATGPT_MIME_TYPE, LARGEST_VIEW, READ, Json, ViewFacts, read_view, view_uri
from .page.code import read_code
from .report import ReportBuilder
from .server.connection import Connection
from .server.failures import RequestFailedError

_UNLINKED_VIEWS_READ = 10


@dataclass
class View:
    """A page as the host would load it."""

    facts: ViewFacts
    html: bytes
    host: Host

    @property
    def uri(self) -> str:
        return self.facts.uri

    @property
    def oversized(self) -> bool:
        """Whether it is larger than Claude accepts. Such a page is neither parsed nor run."""
        return self.facts.size > LARGEST_VIEW

    @property
    def gets_a_frame(self) -> bool:
        return not (self.oversized or (self.facts.holds_quot and self.host.breaks_on_quot))

    @cached_property
    def policy(self) -> Policy:
        return Policy.of(self.facts, self.host)

    @cached_property
    def code(self) -> PageCode:
        return read_code(self.uri, self.html, self.policy.origins)


async def read_views(builder: ReportBuilder, connection: Connection, linked: list[str]) -> list[View]:
    """Without a link, the listed views are read: their faults would be the next to show."""
    facts = builder.facts
    entries = {each["uri"]: each for each in await _listed_resources(builder, connection)}
    listed = (uri for uri, entry in entries.items() if entry.get("mimeType") != CHATGPT_MIME_TYPE)
    facts.listed_views = list(filter(is_view_uri, listed))
    uris = list(dict.fromkeys(linked)) or facts.listed_views[:_UNLINKED_VIEWS_READ]
    views, faults = [], []
    for uri in uris:
        try:
            view, html = read_view(uri, await connection.read(uri), entries.get(uri))
        except RequestFailedError as failure:
            first, *rest = failure.fault.evidence
            failure.fault = replace(failure.fault, evidence=[replace(first, file=uri), *rest])
            if failure.fault.is_fatal:
                raise
            faults.append(failure.fault)
            continue
        view.url = facts.dialled_url
        facts.views.append(view)
        if view.is_page:
            views.append(View(view, html, builder.host))
    if uris:
        detail = f"{counted(len(views), 'view')} read, {sum(len(view.html) for view in views):,} bytes"
        findings = builder.judge("views") + builder.add_faults([*faults, *connection.take_faults()])
        builder.check("views", detail, findings, passes="view")
    return views


async def check_old_views(builder: ReportBuilder, connection: Connection, linked: list[str]) -> None:
    """Read the URIs that saved probes saw linked, which a host's cached tool list may still name."""
    current = set(map(view_uri, linked))
    saved = builder.request.saved_views.get(own_name(builder.description), [])
    old = [uri for uri in saved if uri not in current][:_UNLINKED_VIEWS_READ]
    faults = []
    for uri in old:
        try:
            is_served = read_view(uri, await connection.read(uri), None)[0].is_page
        except RequestFailedError as failure:
            if failure.fault.is_fatal:
                raise
            is_served = False
        if not is_served:
            faults.append(WireFault("old-view-gone", READ, [Evidence.in_our_words("It cannot be read", uri)]))
    if old:
        detail = f"{len(old) - len(faults)} of {counted(len(old), 'earlier URI')} still served"
        builder.check("old views", detail, builder.add_faults(faults))


async def _listed_resources(builder: ReportBuilder, connection: Connection) -> list[Json]:
    try:
        resources = await connection.resources()
    except RequestFailedError as failure:
        if failure.fault.is_fatal:
            raise
        builder.check("resources", "no list", builder.add_faults([failure.fault]), settled=False)
        return []
    if findings := builder.add_faults(connection.take_faults()):
        builder.check("resources", "listed", findings)
    return resources
