"""Read entries of earlier formats. Their files are never rewritten: each is upgraded in memory."""

from collections.abc import Callable, Iterator
from typing import Any, Final

Fields = dict[str, Any]


def _from_format_1(entry: Fields) -> None:
    """An attempt had one ladder, and a test wrote the person's answer into that of its last attempt."""
    capture = entry.get("capture")
    attempts = list(_mappings(capture, "attempts"))
    for attempt in attempts:
        if "stages" in attempt:
            attempt["ladders"] = {"logs": attempt.pop("stages")}
    if "test" in entry and attempts:
        last = attempts[-1]
        for stages in _mappings(last.get("ladders"), "logs"):
            stages["visible"] = "failed" if _logs_failed_visible(capture, last) else "unknown"
    for finding in _mappings(entry.get("probe"), "findings"):
        finding["witness"] = "probe"


def _logs_failed_visible(capture: Any, attempt: Fields) -> bool:
    faults = [(each.get("stage"), each.get("severity")) for each in _mappings(capture, "findings")]
    return attempt.get("verdict") == "failed" and ("visible", "error") in faults


def _mappings(parent: Any, key: str) -> Iterator[Fields]:
    """The mappings under `key`. A wrong shape is left for validation, which names its line."""
    value = parent.get(key) if isinstance(parent, dict) else None
    return (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict))


MIGRATIONS: Final[dict[str, Callable[[Fields], None]]] = {
    "1": _from_format_1,
    "2": lambda entry: None,  # format 3 only adds keys
}
"""By the format that each starts from. It changes the fields in place, to those of today's."""
