"""Whether a tap is running, and when it last heard the host."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from ...core.sharing import shared_name
from ...core.text import ago
from ...core.user_folder import tap_folder
from ...parsers import tap_format as lines
from ...tap.recorder import FILE_NAME, TIME_IN_NAME

_TAIL_BYTES = 64 * 1024
_CLOCK_SLACK_SECONDS = 2
_decode = msgspec.json.Decoder(lines.AnyLine).decode


class TapStatus(Struct, kw_only=True):
    """One server's taps. Claude runs two copies of a server, so there may be two."""

    server: str
    running: int = 0
    last_heard: datetime | None = None
    """When the host last sent a request through one of them."""
    experiments: list[str] = []

    def describe(self) -> str:
        """Return a clause that is safe to share, such as "charts: running, last heard the host just now"."""
        parts = ["running" if self.running else "not running"]
        if self.experiments:
            parts[0] += f" with --try {', '.join(self.experiments)}"
        if self.last_heard:
            parts.append(f"last heard the host {ago(time.time() - self.last_heard.timestamp())}")
        else:
            parts.append("has not heard the host")
        return f"{shared_name(self.server)}: {', '.join(parts)}"


def tap_statuses(paths: Sequence[str | Path] = ()) -> list[TapStatus]:
    """Return each tapped server's status, running ones first. `paths` replaces the tap's own folder."""
    folders = [Path(path) for path in paths] or [tap_folder()]
    files = {file.absolute() for folder in folders for file in folder.glob(lines.FILE_PATTERN)}
    statuses: dict[str, TapStatus] = {}
    counted_taps = set()
    for path in sorted(files, key=lambda file: file.name, reverse=True):
        tail = _last_lines(path)
        if not tail:
            continue
        last = tail[-1]
        status = statuses.setdefault(last.server or "", TapStatus(server=last.server or ""))
        heard = [line.time for line in tail if isinstance(line, lines.Request | lines.Beacon)]
        status.last_heard = max(filter(None, [status.last_heard, *heard]), default=None)
        if last.tap not in counted_taps and not isinstance(last, lines.Stop) and _is_running(path):
            status.running += 1
            status.experiments = sorted({*status.experiments, *last.experiments})
        counted_taps.add(last.tap)
    return sorted(statuses.values(), key=lambda status: not status.running)


def tap_summary(paths: Sequence[str | Path] = ()) -> str:
    """Return one line on the running taps, or else on the latest. It is empty if no tap has ever run."""
    statuses = tap_statuses(paths)
    shown = [status for status in statuses if status.running] or statuses[:1]
    return "; ".join(status.describe() for status in shown)


def _last_lines(path: Path) -> list[lines.TapLine]:
    found: list[lines.TapLine] = []
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        for data in reversed(file.readlines()):
            with suppress(msgspec.MsgspecError, ValueError):
                found.insert(0, _decode(data))
            if found and isinstance(found[0], lines.Request | lines.Beacon):
                break
    return [line for line in found if line.time.tzinfo]


def _is_running(path: Path) -> bool:
    """A killed tap writes no last line, and its process id may since have gone to a newer process."""
    import psutil

    name = FILE_NAME.fullmatch(path.name)
    if not name:
        return False
    try:
        opened = datetime.strptime(name["opened"], TIME_IN_NAME).replace(tzinfo=UTC)
        process = psutil.Process(int(name["pid"]))
        is_alive = process.status() != psutil.STATUS_ZOMBIE
        return is_alive and process.create_time() <= opened.timestamp() + _CLOCK_SLACK_SECONDS
    except (psutil.Error, ValueError, OverflowError):
        return False
