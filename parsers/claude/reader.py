"""Moved to `parsers/reader.py`."""

from ..reader import EventReader

__all__ = ["EventReader"]
