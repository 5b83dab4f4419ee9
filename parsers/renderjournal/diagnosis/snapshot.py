"""What a probe learnt about a server, in the form that the journal stores and compares."""

from msgspec import Struct

from renderjournal.diagnosis.findings import Finding
from renderjournal.diagnosis.stages import Ladder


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
