"""The Probe page."""

import json
import sys

from renderjournal.workflows.probes.options import ProbeOptions, complete_options
from tests.probe.samples import FAKE_SERVER, needs_browser, server, tool, widget, widget_that_calls


async def test_probing_saving_and_comparing(tui, journal, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(home))
    fixed = {"command": sys.executable, "args": ["-m", "renderjournal.demo.server", "--mended"]}
    (home / "claude_desktop_config.json").write_text(json.dumps({"mcpServers": {"fixed": fixed}}))
    async with tui() as ui:
        await ui.press("4")
        await ui.sees("Pick a server")
        await ui.app.screen.ready.wait()
        await ui.press("u")
        await ui.until(lambda: ui.app.focused and ui.app.focused.id == "target")
        ui.app.focused.value = f'"{sys.executable}" -m renderjournal.demo.server'
        await ui.press("enter")
        await ui.sees("The widget fails", "handshake-invalid", "✓ connect")
        await ui.press("s", "s")
        await ui.sees("saved already")
        await ui.pilot.click("#server")
        await ui.press("down", "enter", "escape", "r")
        await ui.sees("passes these checks", "(fixed)")
        await ui.press("s")
        await ui.until(lambda: len(journal.entry_files()) == 2)
        await ui.press("m")
        await ui.sees("What differs", "handshake-incomplete", "failed")
    assert complete_options(journal, ProbeOptions()).server == "fixed"


@needs_browser
async def test_it_runs_the_checks_and_asks_before_a_call_that_may_write(tui, journal, tmp_path):
    spec = tmp_path / "spec.json"
    spec.write_text(json.dumps(server(widget_that_calls("rows"), tools=[tool(), tool("rows", {})])))
    config = {"probe": {"command": [sys.executable, FAKE_SERVER, str(spec)]}, "checks": [{"tool": "show"}]}
    journal.create()
    journal.config_path.write_text(json.dumps(config))
    async with tui() as ui:
        await ui.press("4")
        await ui.app.screen.ready.wait()
        for key, outcome in (("n", "widget-call-refused"), ("y", "text: Marrakesh")):
            await ui.press("a")
            await ui.sees("wants to call rows")
            await ui.press(key)
            await ui.sees(outcome)


async def test_a_remembered_command_keeps_its_words_and_all_checks_run_the_configs_server(tui, journal, cli):
    journal.create()
    journal.config_path.write_text("probe: {command: [the-configs-server]}\nchecks: [{tool: show}]\n")
    command = [sys.executable, "-c", "raise SystemExit(\"one\" + 'off')"]
    cli("probe", "--save", "--", *command, status=1)
    async with tui() as ui:
        await ui.press("4")
        await ui.app.screen.ready.wait()
        assert ui.app.screen.settings.chosen().command == command
        await ui.press("a")
        assert ui.app.screen.job.options.command == ["the-configs-server"]


@needs_browser
async def test_w_asks_why_about_the_projects_server(tui, journal, tmp_path):
    spec = tmp_path / "spec.json"
    crashing = widget(draw="out.append(result.structuredContent.town.trim())")
    spec.write_text(json.dumps(server(crashing, tools=[tool() | {"annotations": {"readOnlyHint": True}}])))
    journal.create()
    journal.config_path.write_text(
        json.dumps({"probe": {"command": [sys.executable, FAKE_SERVER, str(spec)]}})
    )
    async with tui() as ui:
        await ui.press("w")
        await ui.sees("The widget reads a field that the result lacks.", "Proved:", "`town`")
