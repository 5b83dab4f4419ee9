"""An attempt: the events of one tool call and of the widget that may follow it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from ..core.events import (
    ACTIVATION,
    GATE,
    RESOURCE_READ,
    RESOURCE_RESULT,
    TOOL_CALL,
    TOOL_RESULT,
    Event,
    server_key,
)
from ..core.findings import Finding, failed_stages
from ..core.stages import Ladder, Stage, ladder

Verdict = Literal["failed", "mounted", "no-mount-seen"]

NEAR_SECONDS = 31
"""Thirty seconds, and one more because the web log has only whole ones."""
APPROVAL_SECONDS = 15 * 60

VERDICT_MEANINGS: dict[Verdict, str] = {
    "failed": "an error belongs to this attempt",
    "mounted": "the frame mounted and no error followed; it may still be blank",
    "no-mount-seen": "no widget frame was logged",
}


class Attempt(Struct, kw_only=True, eq=False):
    events: list[Event]
    server: str | None = None
    tool: str | None = None
    findings: list[Finding] = []
    built_in: bool = False
    """A tool of Claude's own, which never has a widget."""
    needs_approval: bool = False
    called: bool = False
    answered: float = 0
    """When its call was answered, in seconds."""
    mounted: bool = False
    server_was_up: bool = False
    joined_by_time: bool = False
    """It holds messages that name no tool."""
    rival: "Attempt | None" = None
    """Another attempt that those messages fit as well."""

    @property
    def time(self) -> datetime | None:
        return self.events[0].time

    @property
    def name(self) -> str:
        return ":".join(filter(None, (self.server, self.tool))) or "(unknown tool)"

    @property
    def awaiting_approval(self) -> bool:
        return self.needs_approval and not (self.called or self.joined_by_time)

    @property
    def involves_widget(self) -> bool:
        return self.joined_by_time or any(event.kind == RESOURCE_READ for event in self.events)

    @property
    def verdict(self) -> Verdict:
        if self.findings and failed_stages(self.findings):
            return "failed"
        return "mounted" if self.mounted else "no-mount-seen"

    @property
    def stages(self) -> Ladder:
        passed: set[Stage] = {"server"} if self.server_was_up else set()
        for event in self.events:
            kind = event.kind
            if kind in (TOOL_RESULT, RESOURCE_RESULT):
                passed.add("server")
                if event.cause is None:
                    passed.add("call" if kind == TOOL_RESULT else "view")
            elif kind == TOOL_CALL or (kind == GATE and event.fields.get("approvalRequired") is False):
                passed.add("approval")
            elif kind == ACTIVATION:
                passed.add("mount")
        return ladder(passed, failed_stages(self.findings))

    def join_note(self) -> str:
        """How sure it is that the mount and the host's messages belong here."""
        if not self.joined_by_time or not (self.server or self.tool):
            return ""
        how = "time" if self.time else "order"
        doubt = f" They could as well belong to {self.rival.name}." if self.rival else ""
        return f"Mounts and host errors name no tool, so they are joined by {how}.{doubt}"


def same_name(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and server_key(one) == server_key(other)
