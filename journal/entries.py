"""The entry format, as it is stored. docs/reference/journal.md documents it.

These types are apart from the live ones in `core`, so that a change to those cannot change the format.
They hold only what may be shared: see `capture.py`.
"""

import datetime as dt
from collections.abc import Mapping
from typing import Annotated, Final

from msgspec import Meta, Struct, field
from msgspec.structs import asdict

from ..core.events import Evidence
from ..core.findings import Finding, Severity
from ..core.snapshot import Experiment, ExperimentOutcome, Snapshot
from ..core.stages import STAGES, Ladder, Stage, ladder
from ..core.witnesses import Witness
from .vocabulary import Kind, Outcome, Relation, Saw, host_name

FORMAT: Final = 3
LABEL: Final = r"[HOTDLNPC][1-9][0-9]{0,11}"

Id = Annotated[str, Meta(pattern=r"\A\w[\w.-]*\Z", max_length=120)]
Label = Annotated[str, Meta(pattern=rf"\A{LABEL}\Z")]
CommitId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{7,64}\Z")]


class _Stored(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A key that we do not know is a typo, and ignoring it would lose what it holds."""


class Link(_Stored, kw_only=True):
    relation: Relation
    target: str
    because: str = ""


class Excerpt(_Stored, kw_only=True):
    """The shared form of an event, a log record or other evidence. It outlives the logs."""

    text: str
    file: str
    line: int = 0
    time: dt.datetime | None = None
    kind: str = "record"
    server: str | None = None
    tool: str | None = None
    piece: int | None = None
    """The number under which its withheld text is kept on the computer that stored it."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class StoredFinding(_Stored, kw_only=True):
    cause: str
    severity: Severity
    stage: Stage
    title: str
    detail: str = ""
    fix: str
    evidence: list[Excerpt] = []
    time: dt.datetime | None = None
    server: str | None = None
    tool: str | None = None
    expected_domain: str | None = None
    not_seen_since: dt.datetime | None = None
    witness: Witness = "logs"


class StoredAttempt(_Stored, kw_only=True):
    time: dt.datetime | None = None
    name: str
    server: str | None = None
    tool: str | None = None
    """Formats 1 and 2 have only `name`."""
    verdict: str
    ladders: dict[Witness, Ladder] = {}
    """What the logs and the tap each saw."""
    awaiting_approval: bool = False
    stuck: str | None = None
    experiments: list[str] = []
    unplaced_errors: int = 0
    """How many errors were logged near it that nothing ties to a frame."""
    note: str = ""
    host: dict[str, str] = {}
    """What the tap's beacon measured of it."""

    @property
    def stages(self) -> Ladder:
        return combined(self.ladders)


class Capture(_Stored, kw_only=True):
    """What the logs and the tap held for an entry, and what it was taken to mean at the time."""

    events: list[Excerpt] = []
    omitted: int = 0
    """Earlier events that were over the limit."""
    attempts: list[StoredAttempt] = []
    findings: list[StoredFinding] = []
    gaps: list[str] = []
    """What could not be read."""


class StoredExperiment(_Stored, kw_only=True):
    change: str
    outcome: ExperimentOutcome

    @property
    def live(self) -> Experiment:
        return Experiment(self.change, self.outcome)


class StoredProbe(_Stored, kw_only=True):
    target: str
    host: str
    stages: Ladder
    findings: list[StoredFinding] = []
    facts: dict[str, str] = {}
    tool: str | None = None
    rendered: bool = False
    unchecked: list[str] = []
    experiments: list[StoredExperiment] = []


class PredictionResult(_Stored, kw_only=True):
    hypothesis: str
    prediction: str
    outcome: Outcome


class RenderTest(_Stored, kw_only=True):
    host: str
    saw: Saw
    server: str | None = None
    changed: str = ""
    note: str = ""
    started: dt.datetime | None = None
    stopped: dt.datetime | None = None
    app_version: str | None = None
    refreshed: bool | None = None
    """Whether the tool list was refreshed, or the host restarted, after the change."""
    commit: CommitId | None = None
    dirty: bool = False
    """The project had changes that were not committed."""
    experiments: list[str] = []
    """How the tap changed the view."""
    hypotheses: list[str] = []
    predictions: list[PredictionResult] = []

    @property
    def host_name(self) -> str:
        return host_name(self.host)

    @property
    def shows_a_render(self) -> bool:
        """Under an experiment, what rendered was not the widget as the server serves it."""
        return self.saw == "rendered" and not self.experiments


class Conclusion(_Stored, kw_only=True):
    hypothesis: str
    fix: str
    verified_by: str


class Publication(_Stored, kw_only=True):
    """Withheld text that a person has read and chosen to share."""

    entry: str
    pieces: dict[int, str]


class Entry(_Stored, kw_only=True):
    format: int
    id: Id
    label: Label | None = None
    """As it was given. Show `Ledger.label`, which also knows of merges and of entries without one."""
    kind: Kind
    date: dt.date
    """The day that it speaks of."""
    written: dt.datetime | None = None
    text: str = ""
    """Plain text: a claim, a test's title or a retraction's reason."""
    notes: str = ""
    """A body in Markdown."""
    predicts: list[str] = []
    source: str | None = field(default=None, name="from")
    """In a `link` entry: the entry that its links start from."""
    links: list[Link] = []
    retracts: str | None = None
    publishes: Publication | None = None
    conclusion: Conclusion | None = None
    test: RenderTest | None = None
    attachments: list[str] = []
    capture: Capture | None = None
    probe: StoredProbe | None = None

    def __post_init__(self) -> None:
        for name in _REQUIRED.get(self.kind, ("text",)):
            if not getattr(self, name):
                key = "from" if name == "source" else name
                raise ValueError(f"an entry of the kind {self.kind} needs `{key}`")
        if self.written and not self.written.tzinfo:
            self.written = self.written.replace(tzinfo=dt.UTC)

    @property
    def order(self) -> tuple[dt.date, float, str]:
        return self.date, self.written.timestamp() if self.written else 0, self.id

    @property
    def headline(self) -> str:
        """The first line of its text, which is all that a summary shows."""
        return self.text.strip().partition("\n")[0].strip()

    @property
    def kind_name(self) -> str:
        """Its kind as people say it. A saved probe is stored as an observation."""
        return "probe" if self.probe and not self.test else self.kind.replace("-", " ")

    @property
    def findings(self) -> list[StoredFinding]:
        return [finding for part in (self.capture, self.probe) if part for finding in part.findings]

    @property
    def attempt(self) -> StoredAttempt | None:
        """The last one, which is the one that the person looked at."""
        return self.capture.attempts[-1] if self.capture and self.capture.attempts else None

    @property
    def ladders(self) -> dict[Witness, Ladder]:
        """What each witness said. None is credited with what another saw."""
        ladders = dict(self.attempt.ladders) if self.attempt else {}
        if self.probe:
            ladders["probe"] = self.probe.stages
        if self.test:
            ladders["person"] = {"visible": "passed" if self.test.saw == "rendered" else "failed"}
        return ladders

    @property
    def stages_in_host(self) -> Ladder:
        """All that is known of the last attempt in the host. The person has the last word."""
        in_host = self.attempt.stages if self.attempt else combined({})
        return in_host | self.ladders.get("person", {})

    @property
    def excerpts(self) -> list[Excerpt]:
        """All of its evidence, each piece once."""
        events = self.capture.events if self.capture else []
        listed = {(each.place, each.time) for each in events}
        cited = (each for finding in self.findings for each in finding.evidence)
        return events + [each for each in cited if (each.place, each.time) not in listed]


_REQUIRED: Final = {
    "link": ("source", "links"),
    "retraction": ("retracts",),
    "publication": ("publishes",),
    "conclusion": ("text", "conclusion"),
    "test": ("text", "test"),
}


def combined(ladders: dict[Witness, Ladder]) -> Ladder:
    """One ladder from several witnesses'. A failure outweighs a pass."""
    states = {(stage, each.get(stage)) for each in ladders.values() for stage in STAGES}
    return ladder(
        [stage for stage, state in states if state == "passed"],
        [stage for stage, state in states if state == "failed"],
    )


def live_finding(stored: StoredFinding, pieces: Mapping[int, str] | None = None) -> Finding:
    """A stored finding, to show or to store again. With `pieces`, its evidence has its free text back."""
    texts = pieces or {}
    evidence = [
        Evidence(
            text=texts.get(each.piece or 0, each.text),
            shared=each.text,
            file=each.file,
            line=each.line,
            time=each.time,
        )
        for each in stored.evidence
    ]
    return Finding(**{**asdict(stored), "evidence": evidence})


def live_probe(stored: StoredProbe, pieces: Mapping[int, str]) -> Snapshot:
    """A saved probe, to store again with a test."""
    findings = [live_finding(each, pieces) for each in stored.findings]
    experiments = [each.live for each in stored.experiments]
    return Snapshot(**{**asdict(stored), "findings": findings, "experiments": experiments})
