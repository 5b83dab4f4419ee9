"""Moved to diagnosis/hosts.py."""

from ..diagnosis.hosts import Host, hosts

__all__ = ["Host", "hosts"]
