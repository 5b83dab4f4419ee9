"""What a person chooses about a tap."""

from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

if TYPE_CHECKING:
    from ..parsers.tap_format import Experiment

DEFAULT_PORT: Final = 8976
EXPERIMENTS: "Final[tuple[Experiment, ...]]" = ("control", "handshake", "mime", "no-domain")


class Settings(NamedTuple):
    """The options of `renderjournal tap`."""

    folder: Path
    name: str | None = None
    """Without one, the server is called what it calls itself."""
    beacon: bool = True
    experiments: "tuple[Experiment, ...]" = ()
    forwarded: tuple[str, ...] = ()
    """Prefixes of the paths that the HTTP tap forwards, beyond those that the server points to."""
    origins: tuple[str, ...] = ()
    """The sites whose pages may use the HTTP tap's endpoint, beyond loopback and Claude's."""
