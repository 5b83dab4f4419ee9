"""The servers in `claude_desktop_config.json`."""

import json
from pathlib import Path

import msgspec
from msgspec import Struct

from ...core.errors import RenderJournalError, reason
from .locations import Machine


class ConfiguredServer(Struct, kw_only=True):
    """`args`, `env` and `headers` often hold secrets: never print or store them."""

    command: str | None = None
    args: list[str | int | float] = []
    env: dict[str, str | int | float | bool] = {}
    url: str | None = None
    headers: dict[str, str] = {}


class _Config(Struct, rename="camel"):
    mcp_servers: dict[str, ConfiguredServer] | None = None


def read_config(path: Path) -> dict[str, ConfiguredServer]:
    try:
        return msgspec.convert(json.loads(path.read_bytes()), _Config).mcp_servers or {}
    except json.JSONDecodeError as error:
        raise RenderJournalError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise RenderJournalError(f"Cannot read {path}: {reason(error)}") from None


def configured_servers(machine: Machine | None = None) -> dict[str, ConfiguredServer]:
    """The servers of every config found. Where two name the same server, the newer config wins."""
    servers: dict[str, ConfiguredServer] = {}
    for path in reversed((machine or Machine()).config_files()):
        servers |= read_config(path)
    return servers
