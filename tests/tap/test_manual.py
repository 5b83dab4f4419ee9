"""Every command of the tap in the manual runs, with stand-ins for node and Claude's config."""

import json
import socket
import sys

import pytest

from tests.tap.samples import FAKE_SERVER
from tests.test_docs import commands, words_of

LINES = [line for line in commands("blank-widget.md") if line.split()[1] in ("tap", "domain")]


@pytest.mark.parametrize("line", LINES + commands("reference/tap.md"))
def test_the_command_runs(line, cli, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(home))
    config = {"mcpServers": {"charts": {"command": sys.executable, "args": ["server.py"]}}}
    (home / "claude_desktop_config.json").write_text(json.dumps(config))
    (home / "spec.json").write_text("{}")
    stand_ins = {"node": [sys.executable], "server.js": [FAKE_SERVER[1], home / "spec.json"]}
    words = [each for word in words_of(line) for each in stand_ins.get(word, [word])]
    if words[0] == "tap" and words[1].startswith("http"):
        with cli.start(*words, "--port", 0) as tap:
            port = tap.stdout.readline().removeprefix("http://127.0.0.1:").removesuffix("/mcp\n")
            socket.create_connection(("127.0.0.1", int(port))).close()
            assert any("cloudflared" in said for said in tap.stderr)
            tap.kill()

    else:
        assert cli(*words, input='{"id": 1, "method": "tools/list"}\n').stdout
