"""What a server wrote to stderr just before it failed."""

from renderjournal.parsers.prefix import SERVER_PREFIX

WINDOW_BYTES = 8192
_LINES_KEPT = 15


def last_stderr(window: bytes) -> str:
    """The unprefixed lines in the last bytes of a per-server log, since the server last started."""
    lines = window.splitlines()
    kept: list[bytes] = []
    in_metadata = False
    # A full window opens mid-line, perhaps inside a payload.
    for line in lines[1:] if len(window) >= WINDOW_BYTES else lines:
        if prefix := SERVER_PREFIX.search(line):
            kept.append(line[: prefix.start()])
            in_metadata = line.endswith(b"{")
            if line.startswith(b"Initializing server", prefix.end()):
                kept.clear()
        elif in_metadata:
            in_metadata = not line.startswith(b"}")
        else:
            kept.append(line)
    return b"\n".join([line for line in kept if line.strip()][-_LINES_KEPT:]).decode(errors="replace")
