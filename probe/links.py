"""Moved to diagnosis/metadata.py."""

from ..diagnosis.metadata import section

__all__ = ["section"]
