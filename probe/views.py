"""Read the views that the tools link, and keep their HTML for the browser."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from ..core.text import counted
from ..diagnosis.hosts.policy import Policy
from ..diagnosis.hosts.profiles import is_view_uri
from ..diagnosis.page_code import PageCode
from ..parsers.replies import CHATGPT_MIME_TYPE, LARGEST_VIEW, Json, ViewFacts, read_view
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
    policy: Policy

    @property
    def uri(self) -> str:
        return self.facts.uri

    @property
    def oversized(self) -> bool:
        """Whether it is larger than Claude accepts. Such a page is neither parsed nor run."""
        return self.facts.size > LARGEST_VIEW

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
            views.append(View(view, html, Policy.of(view, builder.host)))
    if uris:
        detail = f"{counted(len(views), 'view')} read, {sum(len(view.html) for view in views):,} bytes"
        findings = builder.judge("views") + builder.add_faults([*faults, *connection.take_faults()])
        builder.check("views", detail, findings, passes="view")
    return views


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
