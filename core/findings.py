"""The catalogue of causes, and findings: a cause met in real evidence."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from .events import Evidence
from .stages import STAGES, Stage
from .witnesses import Witness

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
Effect = Literal["never-started", "exited", "timed-out", "second-copy"]
Clearing = Literal["reply", "clean-start", "own-stage", "later-stage"]


class Variant(Struct, frozen=True, forbid_unknown_fields=True):
    """A form of a cause that needs another fix."""

    when: dict[str, str]
    """The `signature` of an event of the evidence, and values of its fields."""
    detail: str
    fix: str


class Cause(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One entry of `causes.yaml`."""

    id: str
    stage: Stage
    severity: Severity = "error"
    title: str
    explanation: str
    fix: str
    """Holds whatever the evidence is. A finding that knows more has a more exact one."""
    sources: tuple[str, ...] = ()
    variants: tuple[Variant, ...] = ()
    vague: bool = False
    """It says that something failed but not why, so a more exact cause leads, and the probe is next."""
    by_wording: bool = False
    """One finding stands for all repeats of one wording, and each wording is shown."""
    seldom_logged: bool = False
    """Claude's logs often miss it, so their silence does not test it."""
    effect: Effect | None = None
    """What it means for the server's process, which tells a fault from its echoes."""
    absorbs: tuple[str, ...] = ()
    """Causes that are only symptoms of this one, when they are in the same attempt."""
    cleared_by: Clearing = "later-stage"
    """What shows that the server has got past it."""
    fixed_by_hash: bool = False
    """Declaring the hash of the connector's URL fixes it."""


@cache
def causes() -> dict[str, Cause]:
    """Return the catalogue, by id."""
    from . import yamlfile  # `domain` needs this module, but not YAML

    return {cause.id: cause for cause in yamlfile.load(Path(__file__).with_name("causes.yaml"), list[Cause])}


class Finding(Struct, kw_only=True, omit_defaults=True):
    """A cause, with the evidence that shows it and the fix for it."""

    cause: str
    severity: Severity
    stage: Stage
    title: str
    detail: str = ""
    """What is particular to this evidence, in a sentence or two. Others read this and `fix`, so
    both hold only our own words and the safe values of `sharing.py`."""
    private: str = ""
    """More detail, which may quote free text. Only the person sees it."""
    fix: str
    evidence: Sequence[Evidence] = ()
    time: datetime | None = None
    server: str | None = None
    tool: str | None = None
    expected_domain: str | None = None
    not_seen_since: datetime | None = None
    """When its server next got past this stage without it."""
    witness: Witness | None = None
    """Who saw it. Diagnosis sets this for the logs and the tap."""

    @property
    def explanation(self) -> str:
        cause = causes().get(self.cause)
        return cause.explanation if cause else ""

    @property
    def is_vague(self) -> bool:
        """Whether it says only that something failed, and not why."""
        cause = causes().get(self.cause)
        return bool(cause and cause.vague)

    @property
    def is_by_wording(self) -> bool:
        """Whether it stands for all repeats of one wording of an unknown error."""
        cause = causes().get(self.cause)
        return bool(cause and cause.by_wording)


def make_finding(
    cause_id: str,
    evidence: Sequence[Evidence],
    *,
    detail: str = "",
    private: str = "",
    fix: str | None = None,
    severity: Severity | None = None,
    server: str | None = None,
    tool: str | None = None,
    expected_domain: str | None = None,
) -> Finding:
    """Return a finding with the catalogue's title, stage, severity and fix, unless others are given."""
    cause = causes()[cause_id]
    return Finding(
        cause=cause.id,
        severity=severity or cause.severity,
        stage=cause.stage,
        title=cause.title,
        detail=detail,
        private=private,
        fix=fix or cause.fix,
        evidence=evidence,
        time=evidence[0].time if evidence else None,
        server=server,
        tool=tool,
        expected_domain=expected_domain,
    )


def failed_stages(findings: Iterable[Finding]) -> set[Stage]:
    """Return the stages that have an error. A warning fails no stage."""
    return {finding.stage for finding in findings if finding.severity == "error"}


def first_broken_first(findings: Iterable[Finding]) -> list[Finding]:
    """Sort errors before warnings, and causes before their consequences."""
    return sorted(
        findings,
        key=lambda each: (
            SEVERITIES.index(each.severity),
            each.is_vague,
            STAGES.index(each.stage),
        ),
    )
