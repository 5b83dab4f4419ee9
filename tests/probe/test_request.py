"""Targets, hosts, browsers and bad usage."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from renderjournal.core.errors import RenderJournalError
from renderjournal.parsers.claude.locations import Machine
from renderjournal.probe.render.locate import find_browser
from renderjournal.probe.run import probe
from renderjournal.probe.target import Target, configured_target
from tests.probe.samples import needs_browser, request_for, server

COMMAND = Target(command=["never-started"])


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (request_for(Target()), "Name one server"),
        (request_for(Target(url="localhost:3000/mcp")), "not an HTTP URL"),
        (request_for(Target(url="http://localhost:port/")), "not an HTTP URL"),
        (request_for(Target(url="http://localhost/", headers={"A": "b\nc"})), "header A holds"),
        (request_for(COMMAND, client_id="ours"), "needs --login"),
        (request_for(COMMAND, connector_url="example.com"), "is not a URL"),
        (request_for(COMMAND, login=True), "is for a URL"),
        (request_for(COMMAND, width=0), "width"),
        (request_for(COMMAND, timeout=float("nan")), "timeout"),
        (
            request_for(COMMAND, host="chatgpt", render=True),
            "only the hosts claude, spec, copilotkit, open-webui",
        ),
        (request_for(COMMAND, render=True, screenshot=Path("absent/a.png")), "Cannot write"),
    ],
)
async def test_bad_usage(asked, message):
    with pytest.raises(RenderJournalError, match=message):
        await probe(asked)


def test_an_unknown_host_gets_the_list():
    with pytest.raises(RenderJournalError, match="Choose one of: claude, spec"):
        request_for(COMMAND, host="cluade")


def test_a_configured_server_comes_with_its_env(tmp_path):
    servers = {"charts": {"command": "node", "args": ["a.js"], "env": {"PORT": 1, "DEBUG": True}}}
    (tmp_path / "claude_desktop_config.json").write_text(json.dumps({"mcpServers": servers}))
    machine = Machine(home=tmp_path, environ={"CLAUDE_USER_DATA_DIR": str(tmp_path)})
    target = configured_target("charts", machine)
    assert (Path(target.command[0]).stem, target.command[1:]) == ("node", ["a.js"])
    assert (target.name, target.env) == ("charts", {"PORT": "1", "DEBUG": "true"})
    with pytest.raises(RenderJournalError, match="It has: charts"):
        configured_target("chart", machine)


def test_the_light_modules_load_nothing_heavy():
    code = "import sys; from renderjournal.probe import run, target; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"mcp", "playwright"} & set(loaded.split())


def test_edge_is_found_on_windows(tmp_path):
    edge = tmp_path / "Microsoft/Edge/Application/msedge.exe"
    edge.parent.mkdir(parents=True)
    edge.touch()
    assert find_browser(Machine("win32", tmp_path, {"PROGRAMFILES(X86)": str(tmp_path)})) == str(edge)


async def test_a_missing_extra_gets_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(RenderJournalError, match=r"pip install"):
        await probe(request_for(COMMAND, render=True))


@needs_browser
async def test_a_missing_browser_gets_its_command(over_stdio, monkeypatch, tmp_path):
    monkeypatch.setattr("renderjournal.probe.render.browser.find_browser", lambda: None)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(RenderJournalError, match="-m playwright install chromium"):
        await over_stdio(server(), render=True)


@needs_browser
async def test_a_browser_that_does_not_start(over_stdio, monkeypatch):
    monkeypatch.setenv("RENDERJOURNAL_BROWSER", sys.executable)
    with pytest.raises(RenderJournalError, match="did not start"):
        await over_stdio(server(), render=True)
