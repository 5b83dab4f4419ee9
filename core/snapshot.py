"""What a probe learnt about a server, in the form that the journal stores and compares."""

from msgspec import Struct

from .findings import Finding
from .stages import Ladder


class Snapshot(Struct, kw_only=True, omit_defaults=True):
    target: str
    """A URL, a configured server's name, or a program without its arguments. Never a header or `env`."""
    host: str
    stages: Ladder
    findings: list[Finding] = []
    facts: dict[str, str] = {}
    """Flat metadata to compare, such as `view ui://a/b: mimeType`. No tool arguments or results."""
    tool: str | None = None
    rendered: bool = False
    """The widget was run in a browser, whatever came of it."""

    @property
    def label(self) -> str:
        """A command's target is only its program, such as `node`, so the server's own name says more."""
        name = self.facts.get("server: name")
        return self.target if "://" in self.target or not name else f"{name} ({self.target})"
