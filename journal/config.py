"""`config.yaml`: the record's title and the project's defaults. The person writes it; we only read it."""

from msgspec import Struct, field

TEMPLATE = b"""\
# Settings of this journal. Commit this file, and keep secrets out of it.
# title: Why the sales widget stayed blank
# logs: [~/Library/Logs/Claude]
"""


class ProbeDefaults(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a bare `probe` repeats."""

    url: str | None = None
    server: str | None = None
    command: list[str] = []
    connector_url: str | None = None
    host: str | None = None
    tool: str | None = None
    arguments: str | None = None
    """As JSON text."""


class Config(Struct, kw_only=True, forbid_unknown_fields=True):
    title: str = ""
    logs: list[str] | str = []
    probe: ProbeDefaults = field(default_factory=ProbeDefaults)
