"""Make a finding from the catalogue. A rule names a cause and variants, and writes no title or fix."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from msgspec.structs import asdict

from ...core.events import Evidence
from ...core.findings import Finding, Severity, Variant, catalogue, causes
from ...core.text import one_line
from ...core.witnesses import Witness

_PLACEHOLDER = re.compile(r"\$\{(\w+)\}")


def make_finding(
    cause_id: str,
    evidence: Sequence[Evidence],
    *variants: str,
    severity: Severity | None = None,
    detail: str = "",
    private: str = "",
    server: str | None = None,
    tool: str | None = None,
    witness: Witness | None = None,
    expected_domain: str | None = None,
    **values: object,
) -> Finding:
    """Return a finding in the catalogue's words, with `values` in the place of each `${name}`.

    Later variants win over earlier ones, and all over `severity`. An empty one is skipped. `detail` says what
    was measured, and comes before the variants' own sentences.
    """
    cause, form = causes()[cause_id], _combined(cause_id, variants)

    def filled(words: str) -> str:
        return _PLACEHOLDER.sub(lambda match: str(values[match[1]]), words)

    return Finding(
        cause=cause.id,
        severity=form.severity or severity or cause.severity,
        stage=form.stage or cause.stage,
        title=filled(form.title) if form.title else cause.title,
        detail=f"{detail} {filled(form.detail)}".strip(),
        private=private,
        fix=filled(form.fix) if form.fix else cause.fix,
        evidence=evidence,
        time=evidence[0].time if evidence else None,
        server=server,
        tool=tool,
        witness=witness,
        expected_domain=expected_domain,
        follows=form.follows or cause.follows,
        absorbs=form.absorbs or cause.absorbs,
    )


@cache
def _combined(cause_id: str, names: tuple[str, ...]) -> Variant:
    known = catalogue().variants | causes()[cause_id].variants
    variants = [known[name] for name in names if name]
    fields: dict[str, Any] = {key: value for each in variants for key, value in asdict(each).items() if value}
    fields["detail"] = " ".join(each.detail for each in variants if each.detail)
    return Variant(**fields)


def said(text: str, place: str) -> list[Evidence]:
    """Return evidence that is one sentence of our own."""
    return [Evidence.in_our_words(text, place)]


def quoted(label: str, value: object, safe: str | None, place: str) -> list[Evidence]:
    """Return evidence that quotes a server's value. Others see only `safe`, its shareable part."""
    shared = f"{label} {safe!r}" if safe else label
    return [Evidence(text=f"{label} {one_line(repr(value))}", shared=shared, file=place)]
