"""The one rule for a server's identity.

Names in the MCP logs are exact: `Filesystem` and `filesystem` are two servers. The host's messages and
people spell a name loosely, so any other spelling means the server that it equals without case and
separators.
"""

from collections.abc import Iterable

from ..core.events import EVENT_KINDS, Event, server_key

_NAMED_EXACTLY = frozenset(
    name
    for name, kind in EVENT_KINDS.items()
    if kind.is_traffic or kind.role in ("start", "stop", "failure", "server-error")
)

DESKTOP_CLIENTS = ("claude-ai", "local-agent-mode")
CLOUD_CLIENT = "anthropic/"
"""Claude's cloud calls a remote connector for all of Claude's apps, so its name does not say which."""


def same_name(one: str | None, other: str | None) -> bool:
    """Return whether two names may mean one server, where no log says how it is really spelt."""
    return one is not None and other is not None and server_key(one) == server_key(other)


class ServerNames:
    """Resolves each spelling to the name that the server has in the logs."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        exact = {event.server for event in events if event.kind in _NAMED_EXACTLY}
        self._resolved = {name: name for name in sorted(filter(None, exact))}
        self._by_key = {server_key(name): name for name in self._resolved}

    def resolve(self, name: str | None) -> str | None:
        """Return the server's exact name. One that no MCP log names keeps the first spelling met."""
        if not name:
            return None
        return self._resolved.get(name) or self._by_key.setdefault(server_key(name), name)

    def same(self, one: str | None, other: str | None) -> bool:
        """Return whether two names mean the same server."""
        return bool(one and other) and self.resolve(one) == self.resolve(other)

    def add_alias(self, alias: str, name: str) -> None:
        """Note that another witness knows the server `name` as `alias`."""
        self._resolved[alias] = self._by_key[server_key(alias)] = self.resolve(name) or name

    def opening(self, words: str) -> str | None:
        """Return the known server whose name starts `words`, as in `My Charts. Try again.`."""
        parts = words.split()
        for length in range(len(parts), 0, -1):
            name = " ".join(parts[:length]).strip("\"'.,:;!")
            if server_key(name) in self._by_key:
                return self.resolve(name)
        return None


def is_claude(client: str) -> bool:
    """Tell whether an MCP client's name is one of Claude's."""
    return client.lower().startswith((*DESKTOP_CLIENTS, CLOUD_CLIENT))
