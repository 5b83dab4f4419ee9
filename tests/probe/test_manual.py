"""The commands in the probe's pages are run, with stand-ins for the servers that they name."""

import json
import re
import shlex
import subprocess

import pytest
import yaml

from tests.probe.fake_http import serve_http
from tests.probe.fake_oauth import OAuthHandler
from tests.probe.samples import PROBE, needs_browser, server, tool, widget
from tests.test_docs import blocks, commands

pytestmark = [needs_browser, pytest.mark.usefixtures("in_an_empty_project", "approving_browser")]

SHOP = server(
    widget(
        '<button onclick="out.textContent += `, Page 2`">Next page</button>',
        draw="out.textContent = `Revenue in ${result.structuredContent.city}`;",
    ),
    tools=[
        tool("show_sales") | {"annotations": {"readOnlyHint": True}},
        tool("show_orders"),
        tool("load_orders", {}),
    ],
)


@pytest.fixture
def run_line(command, tmp_path):
    """Sets up the manual's config.yaml and the server `charts`, and runs a line of the manual."""
    node = command(SHOP)
    config = yaml.safe_load(blocks("develop.md", "yaml")[0])
    config["probe"]["command"] = node
    (tmp_path / "journal").mkdir()
    (tmp_path / "journal/config.yaml").write_text(json.dumps(config))
    servers = {"charts": {"command": node[0], "args": node[1:]}}
    (tmp_path / "claude_desktop_config.json").write_text(json.dumps({"mcpServers": servers}))

    def run_with_stand_ins(line):
        line = line.replace("node dist/index.js", shlex.join(node))
        line = re.sub(r"(?<!--connector-url )https://example\.com/mcp", remote.url, line)
        words = [*PROBE[:-1], *shlex.split(line, comments=True)[1:]]
        done = subprocess.run(words, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done
        assert " passes these checks" in " ".join(done.stdout.split()), f"{line}\n{done}"

    with serve_http({**SHOP, "token": "open-sesame-123"}, OAuthHandler) as remote:
        yield run_with_stand_ins


def test_the_commands_pass(run_line):
    for line in commands("reference/probe.md") + commands("develop.md"):
        if "# keeps running" not in line:
            run_line(line)


def test_why_takes_a_server_in_each_of_the_ways(run_line):
    run_line("renderjournal probe https://example.com/mcp --login")
    lines = [line for line in commands("blank-widget.md") if " why " in line]
    assert len(lines) == 4
    for line in lines:
        run_line(line)


def test_the_workflow_passes_and_uploads_its_screenshots(run_line, tmp_path):
    steps = yaml.safe_load(blocks("develop.md", "yaml")[1])["jobs"]["probe"]["steps"]
    [line] = [step["run"] for step in steps if step.get("run", "").startswith("renderjournal")]
    run_line(line)
    assert len(list(tmp_path.glob(steps[-1]["with"]["path"]))) == 2
