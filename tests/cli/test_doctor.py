"""`doctor` reads the config as Claude does."""

import json
import os
import sys
from pathlib import Path

import pytest

from renderjournal.core.events import SERVER_PATH, SERVER_READY
from renderjournal.parsers.claude.config import config_files, configured_servers, launch_of
from renderjournal.parsers.claude.locations import Machine
from renderjournal.tap.settings import Settings
from renderjournal.workflows.doctor import check_configs
from renderjournal.workflows.taps.setup import config_entry
from tests.diagnosis.events import event

GOOD = {"command": sys.executable}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


def program(folder, name="charts-mcp", first_line="#!/bin/sh"):
    path = put(folder / (f"{name}.cmd" if sys.platform == "win32" else name), first_line + "\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def config(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(home))
    return home / "claude_desktop_config.json"


def found(cli):
    return [(each["cause"], each["severity"], each["server"]) for each in cli.json("doctor")["findings"]]


def checked(machine, events=()):
    return list(check_configs(config_files(machine), machine, events))


def linux(tmp_path, servers, **environ):
    put(tmp_path / ".config/Claude/claude_desktop_config.json", {"mcpServers": servers})
    return Machine("linux", tmp_path, environ)


@pytest.mark.parametrize(
    "text", ["\ufeff{}", '{"mcpServers": {,}}', "", "[]", '{"a": NaN}', '{"mcpServers": 3}']
)
def test_a_file_that_claude_cannot_load(cli, config, text):
    put(config, text)
    assert found(cli) == [("config-unreadable", "error", None)]


def test_one_bad_entry_hides_no_other_and_no_secret_is_shown(cli, config):
    servers = {
        "remote": {"url": "https://example.com/mcp?key=hidden"},
        "listed": {"command": ["node", "hidden"]},
        "text": "hidden",
        "good": {**GOOD, "args": ["hidden"], "env": {"KEY": "hidden"}},
        "relative": {**GOOD, "args": ["hidden/index.js"]},
        "gone": {"command": str(config.parent / "nothing")},
    }
    put(config, {"mcpServers": servers})
    assert found(cli) == [
        *(("config-entry-invalid", "error", name) for name in ("remote", "listed", "text")),
        ("server-start-failed", "error", "gone"),
        ("config-path-relative", "warning", "relative"),
    ]
    report, data = cli("doctor").stdout, cli("doctor", "--json").stdout
    assert all(name in report for name in servers)
    assert "hidden" not in report + data
    assert config.parent.parent.name not in data


def test_a_command_that_only_the_shell_has(tmp_path):
    path = program(tmp_path / "shell")
    machine = linux(tmp_path, {"charts": {"command": "charts-mcp"}}, PATH=str(path.parent))
    (assumed,) = checked(machine)
    assert (assumed.cause, assumed.severity) == ("command-not-on-path", "warning")
    assert os.path.normcase(json.dumps(str(path))) in os.path.normcase(assumed.private)

    def launch(folder):
        return [event(0, SERVER_PATH, "charts", fields={"paths": [str(folder)]})]

    assert [each.severity for each in checked(machine, launch(tmp_path))] == ["error"]
    assert checked(machine, launch(path.parent)) == []


def test_an_entrys_own_path_counts_and_the_working_folder_is_not_the_shells(tmp_path):
    path = program(tmp_path / "own")
    machine = linux(tmp_path, {"charts": {"command": "charts-mcp", "env": {"PATH": str(path.parent)}}})
    launch = launch_of("charts", configured_servers(machine)["charts"], machine)
    assert (Path(launch.command[0]), launch.cwd, checked(machine)) == (path, tmp_path.anchor, [])


def test_a_script_whose_interpreter_claude_cannot_find(tmp_path):
    path = program(tmp_path / "nvm", "npx", "#!/usr/bin/env some-node")
    (finding,) = checked(linux(tmp_path, {"charts": {"command": str(path)}}))
    assert (finding.cause, "some-node" in finding.fix) == ("command-not-on-path", True)


@pytest.mark.parametrize(
    ("args", "warns"),
    [
        (["server.py"], True),
        (["--config=./a.json"], True),
        (["--directory", "."], True),
        (["--directory", "/srv/charts", "run", "server.py"], False),
        (["/srv/server.py", "C:\\srv\\server.py", "https://example.com/a.js", "@scope/name"], False),
    ],
)
def test_relative_paths(tmp_path, args, warns):
    findings = checked(linux(tmp_path, {"charts": {**GOOD, "args": args}}))
    assert [each.cause for each in findings] == ["config-path-relative"] * warns


def test_the_store_install_reads_its_own_copy(tmp_path):
    store = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming"
    put(tmp_path / store / "Claude/claude_desktop_config.json", {"mcpServers": {"charts": GOOD}})
    edited = {"mcpServers": {"charts": {"command": "edited"}}}
    put(tmp_path / "AppData/Roaming/Claude/claude_desktop_config.json", edited)
    machine = Machine("win32", tmp_path, {})
    assert [(each.cause, each.severity) for each in checked(machine)] == [("config-shadowed", "warning")]
    assert configured_servers(machine)["charts"].command == sys.executable


def test_extensions_are_servers_too(tmp_path):
    machine, data = linux(tmp_path, {}), tmp_path / ".config/Claude"
    entry = {"command": "node", "args": ["${__dirname}/index.js", "${user_config.folders}", "${DESKTOP}"]}
    manifest = {"name": "sheets", "display_name": "Sheets", "server": {"type": "node", "mcp_config": entry}}
    path = put(data / "Claude Extensions/local.sheets/manifest.json", manifest)
    put(
        data / "Claude Extensions Settings/local.sheets.json",
        {"userConfig": {"folders": ["/a", "${DOCUMENTS}/b"]}},
    )
    on_uv = {"name": "stats", "server": {"type": "uv", "mcp_config": {"command": "not-installed"}}}
    put(data / "Claude Extensions/local.stats/manifest.json", on_uv)
    put(data / "Claude Extensions/broken/manifest.json", "{")
    folders = ["/a", f"{machine.home / 'Documents'}/b", str(machine.home / "Desktop")]
    assert configured_servers(machine)["Sheets"].args == [f"{path.parent}/index.js", *folders]
    assert [each.cause for each in checked(machine)] == ["extension-unreadable"]


@pytest.mark.parametrize(
    "tap",
    [
        "renderjournal tap --name tap --",
        "C:\\bin\\renderjournal.exe tap --no-beacon --try mime",
        "uv run -- renderjournal tap --out=/a --",
        "uvx renderjournal@latest tap -- python -E -m renderjournal tap --",
        "",
    ],
)
def test_the_taps_entry_is_unwrapped(tmp_path, tap):
    own = ["node", "/src/renderjournal/server.js", "tap", "--", "x"]
    command, *args = [*tap.split(), *own]
    server = configured_servers(linux(tmp_path, {"charts": {"command": command, "args": args}}))["charts"]
    assert (server.tap, [server.command, *server.args]) == (tap.split(), own)


def test_both_the_tap_and_the_server_behind_it_are_checked(tmp_path):
    entry = {"command": str(tmp_path / "gone/renderjournal"), "args": ["tap", "--", "no-such-program"]}
    findings = checked(linux(tmp_path, {"charts": entry}))
    assert [each.cause for each in findings] == ["command-not-on-path", "server-start-failed"]


def test_the_taps_entry_runs_the_program_that_claude_would(tmp_path, monkeypatch):
    claudes, shells = program(tmp_path / "claude"), program(tmp_path / "shell")
    monkeypatch.setenv("PATH", str(shells.parent))
    machine = linux(tmp_path, {"charts": {"command": "charts-mcp"}}, PATH=str(shells.parent))
    entry, steps = config_entry("charts", [], Settings(tmp_path), machine)
    assert (entry["args"][-1], "not on Claude's PATH" in steps) == ("charts-mcp", True)
    monkeypatch.setattr("renderjournal.parsers.claude.config.ASSUMED_PATH", [str(claudes.parent)])
    entry, steps = config_entry("charts", [], Settings(tmp_path), machine)
    assert (Path(entry["args"][-1]), "PATH" in steps) == (claudes, False)


@pytest.mark.parametrize(
    ("args", "warns"),
    [
        (["HOME/Documents/my app/server.js"], True),
        (["--directory", "HOME/Desktop/app"], True),
        (["-m", "renderjournal", "tap", "--", sys.executable, "HOME/Downloads/server.py"], True),
        (["HOME/code/server.js", "HOME/Desktop"], False),
        (["HOME/Documents2/server.js"], False),
    ],
)
def test_a_folder_that_macos_protects(tmp_path, args, warns):
    servers = {"charts": {**GOOD, "args": [arg.replace("HOME", tmp_path.as_posix()) for arg in args]}}
    put(tmp_path / "Library/Application Support/Claude/claude_desktop_config.json", {"mcpServers": servers})
    mac = Machine("darwin", tmp_path, {})
    assert [(each.cause, each.severity) for each in checked(mac)] == [
        ("config-folder-protected", "warning")
    ] * warns
    assert [each.severity for each in checked(mac, [event(0, SERVER_READY, "charts")])] == ["note"] * warns
    assert ("macOS protects" in config_entry("charts", [], Settings(tmp_path), mac)[1]) == warns
    assert "macOS protects" in config_entry("charts", [], Settings(tmp_path / "Desktop/tap"), mac)[1]
    assert checked(linux(tmp_path, servers)) == []
