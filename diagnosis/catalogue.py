"""The one catalogue of causes, shared by the logs and the probe."""

from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from renderjournal.diagnosis.stages import Stage
from renderjournal.parsers import yamlfile

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Cause(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    stage: Stage
    severity: Severity = "error"
    title: str
    explanation: str
    fix: str
    """Holds whatever the evidence is. A finding that knows more has a more exact one."""
    sources: tuple[str, ...] = ()


@cache
def causes() -> dict[str, Cause]:
    return {cause.id: cause for cause in yamlfile.load(Path(__file__).with_name("causes.yaml"), list[Cause])}
