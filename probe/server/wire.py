"""What a transport saw beneath the protocol, which is what explains a failure."""

from dataclasses import dataclass, field

MAX_MESSAGE_BYTES = 32 * 2**20


@dataclass
class Wire:
    oversized: bool = False
    # stdio
    stderr: bytearray = field(default_factory=bytearray)
    """Its last bytes."""
    junk: list[str] = field(default_factory=list)
    """The first lines on stdout that were not JSON-RPC."""
    exit_code: int | None = None
    # HTTP, of the latest POST
    status: int | None = None
    content_type: str = ""
    endpoint: str = ""
    """Its URL, after any redirect within the origin."""
    has_session: bool = False
