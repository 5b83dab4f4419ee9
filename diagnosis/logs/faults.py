"""A server's faults: each one once, although Claude logs most of them several times and in several ways."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ...core.events import SERVER_FAILURE, Event, kind_of
from ...core.findings import Effect, causes
from ...core.sharing import EVIDENCE_KEPT, stderr_of
from ..attempts import Attempt
from ..names import ServerNames
from ..windows import ECHO_AT_FAILURE, ERROR_AT_FAILURE, FAILURE_AT_STDERR, TIMEOUT_AT_FAILURE, Near, Window

SECOND_COPY = "second-copy-failed"
_STDERR_LINES = 15
_FATAL = ("never-started", "exited", "timed-out")


class Fault(Struct, eq=False):
    """One thing that went wrong with a server."""

    cause: str
    events: list[Event]
    """The event that shows the cause, then its echoes."""
    attempts: list[Attempt] = []
    """Those whose call it left unanswered."""
    is_side_effect: bool = False
    """It only follows from another fault, so it is a note."""

    @property
    def effect(self) -> Effect | None:
        return effect_of(self.cause)

    @property
    def is_fatal(self) -> bool:
        return self.effect in _FATAL

    @property
    def may_be_of_second_copy(self) -> bool:
        """Whether it rests only on messages that Claude prints for either copy of a server."""
        said = ["copy" in event.fields for event in self.events if event.kind == SERVER_FAILURE]
        return bool(said) and all(said)

    def is_echoed_by(self, failure: Event, cause: str) -> bool:
        """Return whether a later failure of the same run of the server only repeats this one."""
        effect = effect_of(cause)
        if effect == "timed-out" and self.effect in ("never-started", "exited"):
            return self._is_near(failure, TIMEOUT_AT_FAILURE)
        if effect == "exited" and self.effect == "never-started":  # nothing has started since that could exit
            return True
        is_repeat = cause == self.cause or (effect == "exited" and self.is_fatal)
        return is_repeat and self._is_near(failure, ECHO_AT_FAILURE)

    def is_explained_by(self, failure: Event, cause: str) -> bool:
        """Return whether a later failure says why this exit happened."""
        if self.effect != "exited" or cause == self.cause or not self._is_near(failure, ECHO_AT_FAILURE):
            return False
        if causes()[self.cause].vague:
            return effect_of(cause) in _FATAL
        return effect_of(cause) == "never-started"

    def _is_near(self, failure: Event, window: Window) -> bool:
        # A line without a time, such as a banner copied from the screen, was pasted to go with the rest.
        return not failure.time or window.holds(self.events[-1].seconds, failure.seconds)


def effect_of(cause: str) -> Effect | None:
    """Return what a cause means for the server's process."""
    return causes()[cause].effect


def mark_side_effects(faults: Sequence[Fault], names: ServerNames) -> None:
    """Mark a second copy's failure where the first failed too, and a vague fault beside an exact one."""
    fatal: defaultdict[str | None, list[Event]] = defaultdict(list)
    for fault in faults:
        if fault.is_fatal and not causes()[fault.cause].vague:
            fatal[names.resolve(fault.events[0].server)].append(fault.events[0])
    near = {server: Near(failures, TIMEOUT_AT_FAILURE) for server, failures in fatal.items()}
    for fault in faults:
        first = fault.events[0]
        if causes()[fault.cause].vague:
            fault.is_side_effect = bool(fatal) and (first.server is None or None in fatal)
        elif fault.effect == "second-copy" and (failures := near.get(names.resolve(first.server))):
            fault.is_side_effect = bool(failures(first.seconds))


def attach_stderr(faults: Sequence[Fault], stderr: Sequence[Event], names: ServerNames) -> None:
    """Give each fault the stderr that main.log has for it. That is where an extension's goes."""
    near = Near(stderr, FAILURE_AT_STDERR)
    for fault in faults:
        first = fault.events[0]
        if not fault.effect or "stderr" in first.fields:
            continue
        lines = [
            str(event.fields.get("line", event.text))
            for event in near(first.seconds)
            if not (event.server and first.server) or names.same(event.server, first.server)
        ]
        if lines:
            said = "\n".join(lines[-_STDERR_LINES:])
            fault.events[0] = replace(first, fields={**first.fields, "stderr": said})


def attach_errors(faults: Sequence[Fault], events: Sequence[Event], names: ServerNames) -> list[Event]:
    """Make the errors beside an exit its evidence, as no message of an exit says why. Return the rest."""
    exits = sorted(
        (each for each in faults if each.effect == "exited" and not each.is_side_effect), key=_began
    )
    near = Near(exits, ERROR_AT_FAILURE, _began)
    last_in_file = {fault.events[0].file: fault for fault in exits}
    rest = []
    for event in events:
        fitting = []
        if exits and kind_of(event.kind).role == "server-error" and not event.size:
            fitting = [fault for fault in near(event.seconds) if _is_about(event, fault, names)]
            pasted = last_in_file.get(event.file)
            if pasted and not (event.time and pasted.events[0].time) and _is_about(event, pasted, names):
                fitting.append(pasted)
        if not fitting:
            rest.append(event)
            continue
        fault = next((each for each in fitting if _comes_before(event, each)), fitting[-1])
        if "host_threw" in event.fields and _comes_before(event, fault):
            fault.cause = "host-bug"
            fault.events.insert(0, event)
        elif not any(event.text in stderr_of(each) for each in fault.events[:EVIDENCE_KEPT]):
            fault.events.append(event)
    return rest


def _began(fault: Fault) -> float:
    return fault.events[0].seconds


def _comes_before(error: Event, fault: Fault) -> bool:
    return (error.seconds, error.line) < (_began(fault), fault.events[0].line)


def _is_about(error: Event, fault: Fault, names: ServerNames) -> bool:
    first = fault.events[0]
    if error.server and first.server:
        return names.same(error.server, first.server)
    return error.file == first.file
