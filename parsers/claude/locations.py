"""Where Claude Desktop keeps its logs and its config, on each platform."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct, field

from ..listing import logs_in

_APPS = ("Claude", "Claude-3p")
_STORE_FAMILIES = ("Claude_pzs8sxrjxfjjc", "AnthropicPBC.Claude_fnn82j28hfe8t")
_CONFIG = "claude_desktop_config.json"


class LogFolder(Struct, frozen=True):
    path: Path
    files: int
    written: float | None
    """When its newest log last changed. None if it has no logs."""

    @property
    def last_written(self) -> datetime | None:
        return datetime.fromtimestamp(self.written, UTC) if self.written else None


class Machine(Struct, frozen=True):
    """This computer by default. Tests describe others."""

    platform: str = sys.platform
    home: Path = field(default_factory=Path.home)
    environ: Mapping[str, str] = field(default_factory=lambda: os.environ)

    def log_folders(self) -> list[LogFolder]:
        """Return every known place, freshest first: old installs leave their folders behind."""
        folders = [_survey(path) for path in dict.fromkeys(logs for logs, _ in self._places())]
        return sorted(folders, key=lambda folder: -(folder.written or 0))

    def log_paths(self) -> list[str]:
        """Return the folders that hold logs. With none, every place where logs may yet appear."""
        folders = self.log_folders()
        return [str(folder.path) for folder in [each for each in folders if each.files] or folders]

    def config_files(self) -> list[Path]:
        """Return the configs that exist, the most recently changed first."""
        paths = dict.fromkeys(folder / _CONFIG for _, folder in self._places() if folder)
        return sorted(
            (path for path in paths if os.path.isfile(path)), key=lambda path: -path.stat().st_mtime
        )

    def store_copy_of(self, config: Path) -> Path | None:
        """Return the copy that a Store install reads, if `config` is the one that "Edit Config" opens."""
        if self.platform != "win32" or config.parent.parent != self._roaming:
            return None
        copies = (cache / "Roaming" / config.parent.name / _CONFIG for cache in self._store_caches())
        return next(filter(os.path.isfile, copies), None)

    def extension_manifests(self) -> list[Path]:
        """Return the manifest of each installed Desktop Extension."""
        folders = dict.fromkeys(folder for _, folder in self._places() if folder)
        return [path for each in folders for path in sorted(each.glob("Claude Extensions/*/manifest.json"))]

    def working_folder(self) -> str:
        """Return a folder like the one that Claude starts servers in. It is never the project's."""
        return self.home.anchor or os.sep

    @property
    def _local(self) -> Path:
        return Path(self.environ.get("LOCALAPPDATA") or self.home / "AppData/Local")

    @property
    def _roaming(self) -> Path:
        return Path(self.environ.get("APPDATA") or self.home / "AppData/Roaming")

    def _store_caches(self) -> list[Path]:
        return [self._local / "Packages" / family / "LocalCache" for family in _STORE_FAMILIES]

    def _places(self) -> Iterator[tuple[Path, Path | None]]:
        """Pairs of a log folder and a config folder."""
        if moved := self.environ.get("CLAUDE_USER_DATA_DIR"):
            yield Path(moved, "logs"), Path(moved)
        for app in _APPS:
            if self.platform == "darwin":
                yield self.home / "Library/Logs" / app, self.home / "Library/Application Support" / app
            elif self.platform == "win32":
                yield from self._windows_places(app)
            else:
                data = Path(self.environ.get("XDG_CONFIG_HOME") or self.home / ".config", app)
                yield data / "logs", data

    def _windows_places(self, app: str) -> Iterator[tuple[Path, Path | None]]:
        yield self._local / app / "logs", self._local / f"{app}-Data"
        yield self._local / app / "logs", self._local / app
        yield self._roaming / app / "logs", self._roaming / app
        for cache in self._store_caches():
            yield cache / "Local" / app / "logs", None
            yield cache / "Roaming" / app / "logs", cache / "Roaming" / app


def _survey(folder: Path) -> LogFolder:
    times = []
    with suppress(OSError):
        for name in logs_in(str(folder), depth=1):
            with suppress(OSError):
                times.append(os.stat(name).st_mtime)
    return LogFolder(folder, len(times), max(times, default=None))
