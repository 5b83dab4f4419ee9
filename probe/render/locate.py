"""Find the user's own Chrome, Edge or Chromium."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from ...core.errors import RenderJournalError
from ...parsers.claude.locations import Machine

BROWSER_VARIABLE = "RENDERJOURNAL_BROWSER"
_COMMANDS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")
_MAC_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)


def find_browser(machine: Machine | None = None) -> str | None:
    machine = machine or Machine()
    path = machine.environ.get("PATH", "")
    if chosen := machine.environ.get(BROWSER_VARIABLE):
        if found := shutil.which(chosen, path=path):
            return found
        raise RenderJournalError(f"{BROWSER_VARIABLE} names {chosen!r}, which is not a program")
    installed = (str(place) for place in _places(machine) if place.is_file())
    on_path = (shutil.which(name, path=path) for name in _COMMANDS)
    return next(installed, None) or next(filter(None, on_path), None)


def _places(machine: Machine) -> Iterator[Path]:
    if machine.platform == "darwin":
        for app in _MAC_APPS:
            for folder in (Path("/Applications"), machine.home / "Applications"):
                yield folder / f"{app}.app/Contents/MacOS" / app
    elif machine.platform == "win32":
        for program in _WINDOWS_PROGRAMS:
            for variable in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
                if root := machine.environ.get(variable):
                    yield Path(root, program)
