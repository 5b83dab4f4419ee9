"""The folder of the user's own, for what belongs to no project: the tap's files and logins."""

import os
import sys
from pathlib import Path

FOLDER_VARIABLE = "RENDERJOURNAL_DATA_DIR"


def user_folder() -> Path:
    """Return this user's data folder, which may not exist yet."""
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(chosen).absolute()
    if sys.platform == "win32":
        # Not AppData: Windows redirects what a packaged app such as Claude writes there.
        return Path.home() / ".renderjournal"
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / "renderjournal"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "renderjournal"


def tap_folder() -> Path:
    """Return the folder that the tap writes to by default, and that scans read by default."""
    return user_folder() / "tap"
