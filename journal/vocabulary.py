"""The journal's fixed words. Apart from the entry format, so that `--help` can list them at no cost."""

from typing import Final, Literal, get_args

Kind = Literal[
    "hypothesis",
    "observation",
    "test",
    "decision",
    "lesson",
    "next-step",
    "conclusion",
    "link",
    "retraction",
    "publication",
]
Relation = Literal["supersedes", "narrows", "refutes", "confirms", "corrects"]
Saw = Literal["rendered", "blank", "text-only", "error"]
Outcome = Literal["held", "failed", "not-tested"]

TYPED_KINDS: Final[tuple[Kind, ...]] = ("hypothesis", "observation", "decision", "lesson", "next-step")
"""The kinds that need only a text."""
LISTED_KINDS: Final[tuple[Kind, ...]] = (*TYPED_KINDS, "test", "conclusion")
"""The others show at the entry that they are about."""
RELATIONS: Final[tuple[Relation, ...]] = get_args(Relation)
SIGHTS: Final[tuple[Saw, ...]] = get_args(Saw)
SIGHT_WORDS: Final[dict[Saw, str]] = {
    "rendered": "the widget rendered",
    "blank": "the frame stayed blank",
    "text-only": "only text appeared",
    "error": "an error appeared",
}

DESKTOP: Final = "claude"
"""The default host of a test, and the only one that writes Claude's logs."""
HOST_NAMES: Final = {
    DESKTOP: "Claude Desktop",
    "claude.ai": "claude.ai",
    "claude-ios": "Claude for iOS",
    "claude-android": "Claude for Android",
    "chatgpt": "ChatGPT",
    "mcpjam": "MCPJam",
}
REMOTE_HOSTS: Final = frozenset({"claude.ai", "claude-ios", "claude-android", "chatgpt"})
"""Those that cannot start a server on this computer."""
_HOST_ALIASES: Final = {
    "desktop": DESKTOP,
    "web": "claude.ai",
    "ai": "claude.ai",
    "ios": "claude-ios",
    "iphone": "claude-ios",
    "ipad": "claude-ios",
    "android": "claude-android",
}


def host_id(typed: str) -> str:
    """One id for each host, however it is typed. A host that we do not know keeps its name, in lower case."""
    name = " ".join(typed.lower().split())
    words = [word for word in name.replace("-", " ").split() if word not in ("claude", "for", "on", "app")]
    return _HOST_ALIASES.get(" ".join(words), name or DESKTOP)


def host_name(host: str) -> str:
    """What people call a host."""
    return HOST_NAMES.get(host_id(host), host)
