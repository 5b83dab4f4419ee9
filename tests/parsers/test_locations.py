import os

import pytest

from renderjournal.core.errors import RenderJournalError
from renderjournal.parsers.claude.config import configured_servers
from renderjournal.parsers.claude.locations import Machine

STORE = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache"


def put(path, content="x", written=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, "utf-8")
    if written:
        os.utime(path, (written, written))


@pytest.mark.parametrize(
    ("platform", "logs", "config"),
    [
        ("darwin", "Library/Logs/Claude", "Library/Application Support/Claude"),
        ("darwin", "Library/Logs/Claude-3p", "Library/Application Support/Claude-3p"),
        ("win32", "AppData/Local/Claude/logs", "AppData/Local/Claude-Data"),
        ("win32", "AppData/Roaming/Claude/logs", "AppData/Roaming/Claude"),
        ("win32", f"{STORE}/Local/Claude/logs", "AppData/Roaming/Claude"),
        ("win32", f"{STORE}/Roaming/Claude/logs", f"{STORE}/Roaming/Claude"),
        (
            "win32",
            "AppData/Local/Packages/AnthropicPBC.Claude_fnn82j28hfe8t/LocalCache/Local/Claude/logs",
            "AppData/Roaming/Claude",
        ),
        ("linux", ".config/Claude/logs", ".config/Claude"),
        ("linux", "moved/logs", "moved"),
    ],
)
def test_every_known_place(tmp_path, platform, logs, config):
    put(tmp_path / logs / "main.log")
    put(
        tmp_path / config / "claude_desktop_config.json",
        '\ufeff{"mcpServers": {"charts": {"command": "node"}}}',
    )
    machine = Machine(platform, tmp_path, {"CLAUDE_USER_DATA_DIR": str(tmp_path / "moved")})
    assert machine.log_paths() == [str(tmp_path / logs)]
    assert configured_servers(machine)["charts"].command == "node"


def test_folders_rank_by_their_newest_file(tmp_path):
    put(tmp_path / "AppData/Local/Claude/logs/main.log", written=1_000_000)
    put(tmp_path / "AppData/Roaming/Claude/logs/main.log", written=2_000_000)
    assert Machine("win32", tmp_path, {}).log_folders()[0].path == tmp_path / "AppData/Roaming/Claude/logs"


def test_a_broken_config_is_named_by_line(tmp_path):
    put(tmp_path / ".config/Claude/claude_desktop_config.json", '{\n"mcpServers": {,}}')
    with pytest.raises(RenderJournalError, match=r"claude_desktop_config.json:2: not valid JSON"):
        configured_servers(Machine("linux", tmp_path, {}))
