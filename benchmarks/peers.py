"""The tools that we are timed against. They must be on the PATH."""

import json
import shutil
import sys
from pathlib import Path

PATTERN = r"tool_approval_gate|ui\.domain|oncalltool handler|tools/call|resources/read"
_LOCAL, _UTC = r"^(?<timestamp>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) ", r"^(?<timestamp>\d{4}-\d\d-\d\dT[\d:.]+Z) "
_LEVEL, _SERVER, _BODY = r"\[(?<level>info|warn|error)\] ", r"\[(?<server>[^\]]+)\] ", r"(?<body>.*)$"


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is not on the PATH. docs/performance.md lists the peers.")


def lnav(work: Path) -> list[str]:
    """lnav, taught Claude's three prefixes."""
    patterns = {"app": _LOCAL + _LEVEL, "shared": _UTC + _LEVEL + _SERVER, "server": _UTC + _SERVER + _LEVEL}
    samples = (
        "2026-01-01 00:00:00 [info] a",
        "2026-01-01T00:00:00.000Z [info] [s] a",
        "2026-01-01T00:00:00.000Z [s] [info] a",
    )
    definition = {
        "regex": {name: {"pattern": pattern + _BODY} for name, pattern in patterns.items()},
        "value": {"server": {"kind": "string", "identifier": True}},
        "sample": [{"line": line} for line in samples],
    }
    path = work / "lnav/formats/claude/format.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        json.dumps({"$schema": "https://lnav.org/schemas/format-v1.schema.json", "claude": definition})
    )
    return [program("lnav"), "-I", str(work / "lnav")]
