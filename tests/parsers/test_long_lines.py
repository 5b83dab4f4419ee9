"""No pattern may backtrack. With one that does, these would run for minutes and not for moments."""

import pytest

from renderjournal.core.events import Evidence
from renderjournal.core.sharing import screen_text
from renderjournal.parsers.claude.signatures import built_in
from renderjournal.workflows.record import markdown as md
from tests.lines import MOUNT, events_in, server, web

PIECES = [
    *["a", "A", "0", ".", "-", "_", "[", "]", "'", '"', "\\", "/", ":", "@", "#", "&", "`", ">", "{"],
    " ",
    "a.",
    "a-",
    "A_",
    "a://",
    "://a:",
    "?a=",
    "--a ",
    "token=",
    "args: [",
    "args: ['",
    "env: {",
    '"text":"',
    '"text":[',
    "Bearer ",
    "Basic a",
    "eyJa",
    "/Users/",
    "spawn ",
    "command: ",
    "password ",
    'for connector "http://',
    "2026-09-03T10:00:00.000Z [",
]


@pytest.mark.parametrize("piece", PIECES)
def test_a_long_run_of_one_thing(logs, piece):
    run = piece * (200_000 // len(piece))
    words = [each.words[0] for each in built_in()]
    files = {
        "web.log": [*(web(0, f"{each} {run[:8000]}") for each in words), web(1, f"{MOUNT} {run}")],
        "mcp-server-a.log": [
            server(0, f"Message from client: {{{run} tools/call"),
            f"{run} ENOENT\n",
            server(1, f"{run} ENOENT"),
        ],
        "paste.txt": [f"{run} ui.domain mismatch\n"],
    }
    assert any(event.kind == "runtime_activation" for event in events_in(logs, files))
    assert screen_text(Evidence(text=f"start {run} end", file="web.log")).startswith("start")
    assert md.text(f"start {run} end").endswith("end")
