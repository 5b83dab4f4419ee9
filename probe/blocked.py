"""From loads that a host's policy would block, to findings."""

from collections.abc import Iterator

from ..core.findings import Finding
from ..diagnosis.csp import Load, asset_findings, blocked_findings
from ..diagnosis.hosts import Host

__all__ = ["Load", "asset_findings", "csp_findings"]


def csp_findings(loads: list[Load], host: Host) -> Iterator[Finding]:
    """Yield the findings for loads that the view does not declare."""
    return blocked_findings(loads, exact_policy=host.exact_csp, ignores_base=bool(host.base_uri_caveat))
