"""The entry format. docs/journal.md documents it, and a frozen journal in the tests holds it still."""

import datetime as dt
from typing import Annotated, Final

from msgspec import Meta, Struct, field

from ..core.events import Evidence
from ..core.findings import Finding
from ..core.snapshot import Snapshot
from ..core.stages import Ladder
from ..diagnosis.attempts import Verdict
from .vocabulary import Kind, Outcome, Relation, Saw

FORMAT: Final = 1

Id = Annotated[str, Meta(pattern=r"\A\w[\w.-]*\Z", max_length=120)]


class _Stored(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A key that we do not know is a typo, and ignoring it would lose what it holds."""


class Link(_Stored, kw_only=True):
    relation: Relation
    target: str
    because: str = ""


class Excerpt(Evidence, kw_only=True, omit_defaults=True, gc=False):
    """A redacted copy of an event or a pinned record, which outlives the logs."""

    kind: str = "record"
    server: str | None = None
    tool: str | None = None


class AttemptSummary(_Stored, kw_only=True):
    time: dt.datetime | None = None
    name: str
    verdict: Verdict
    stages: Ladder
    awaiting_approval: bool = False
    note: str = ""


class Capture(_Stored, kw_only=True):
    """What the logs held for a test or an observation, and what it was taken to mean at the time."""

    events: list[Excerpt] = []
    omitted: int = 0
    """Earlier events that were over the limit."""
    attempts: list[AttemptSummary] = []
    findings: list[Finding] = []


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
    hypotheses: list[str] = []
    predictions: list[PredictionResult] = []

    @property
    def host_name(self) -> str:
        return "Claude" if self.host == "claude" else self.host


class Entry(_Stored, kw_only=True):
    format: int
    id: Id
    kind: Kind
    date: dt.date
    """The day that it speaks of."""
    written: dt.datetime | None = None
    text: str = ""
    """A test's title, and a retraction's reason."""
    predicts: list[str] = []
    source: str | None = field(default=None, name="from")
    """In a `link` entry: the entry that its links start from."""
    links: list[Link] = []
    retracts: str | None = None
    test: RenderTest | None = None
    attachments: list[str] = []
    capture: Capture | None = None
    probe: Snapshot | None = None

    def __post_init__(self) -> None:
        needs = {
            "link": self.source and self.links,
            "retraction": self.retracts,
            "test": self.test and self.text,
        }
        if not needs.get(self.kind, self.text):
            keys = {"link": "`from` and `links`", "retraction": "`retracts`", "test": "`text` and `test`"}
            raise ValueError(f"an entry of the kind {self.kind} needs {keys.get(self.kind, '`text`')}")
        if self.written and not self.written.tzinfo:
            self.written = self.written.replace(tzinfo=dt.UTC)

    @property
    def order(self) -> tuple[dt.date, float, str]:
        return self.date, self.written.timestamp() if self.written else 0, self.id

    @property
    def findings(self) -> list[Finding]:
        return [
            *(self.capture.findings if self.capture else ()),
            *(self.probe.findings if self.probe else ()),
        ]

    @property
    def attempt(self) -> AttemptSummary | None:
        """The last one, which is the one that the person looked at."""
        return self.capture.attempts[-1] if self.capture and self.capture.attempts else None
