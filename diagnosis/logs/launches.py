"""When the app really started, and which version it was."""

from collections.abc import Iterable

from ...core.events import APP_START, SECOND_INSTANCE, Event
from ...core.sharing import shared_fields
from ..windows import LAUNCH_AT_LAUNCH


def app_launches(events: Iterable[Event]) -> list[Event]:
    """Return the real launches. Each is printed twice, and one that finds the app running is none."""
    launches: list[Event] = []
    for event in events:
        if event.kind in (APP_START, SECOND_INSTANCE):
            is_close = bool(launches) and LAUNCH_AT_LAUNCH.holds(launches[-1].seconds, event.seconds)
            if event.kind == APP_START and not is_close:
                launches.append(event)
            elif event.kind == SECOND_INSTANCE and is_close:
                launches.pop()
    return launches


def app_version(events: Iterable[Event]) -> str | None:
    """Return the version of the last launch that names one."""
    versions = (shared_fields(launch).get("version") for launch in reversed(app_launches(events)))
    return next(filter(None, versions), None)
