"""What reading a view's HTML shows, without running it. Only the probe reads code."""

from typing import Literal

from msgspec import Struct, field

from ..core.events import Evidence
from .hosts.csp import Load

HandshakeFlaw = Literal["missing", "invalid", "incomplete"]


class HandshakeInCode(Struct, kw_only=True):
    """The handshake, as far as the code plainly shows it."""

    flaws: dict[HandshakeFlaw, Evidence] = {}
    invalid_params: list[str] = []
    has_client_info: bool = False
    doubt: str = ""
    """Why the code does not tell."""

    @property
    def summary(self) -> str:
        """The reading in a few words."""
        flaws = ", ".join(f"handshake-{flaw}" for flaw in self.flaws)
        return flaws or self.doubt or "both messages are in the code"


class PageCode(Struct, kw_only=True):
    """A bundle holds library code that may never run, so most of these leave bundles out."""

    is_whole: bool = True
    """No script was too slow to parse."""
    loads: list[Load] = []
    named_origins: list[str] = []
    """The declared origins that stand anywhere in the HTML."""
    handshake: HandshakeInCode = field(default_factory=HandshakeInCode)
    uses_openai: bool = False
    """It uses ChatGPT's bridge, `window.openai`."""
    popups: list[Evidence] = []
    """Where it opens a window, if it does not also ask the host to open links."""
    uses_open_external: bool = False
    """It opens links through ChatGPT's bridge."""
    storage: list[Evidence] = []
    reads_structured_content: bool | None = None
    """None if only a bundle names it, since the SDK in a bundle always does."""
    reads_text_content: bool = False
