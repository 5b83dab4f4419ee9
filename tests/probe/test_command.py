"""`renderjournal probe`, as a process."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.probe.samples import (
    CLIENT_INFO,
    CONNECTOR,
    DOMAIN,
    needs_browser,
    server,
    widget,
)

PROBE = [sys.executable, "-m", "renderjournal.cli", "probe"]


@pytest.fixture(autouse=True)
def in_an_empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RENDERJOURNAL_DIR", str(tmp_path / "journal"))
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(tmp_path))
    # Chromium puts a socket there, whose path must be short.
    with tempfile.TemporaryDirectory() as temporary:
        monkeypatch.setenv("TMPDIR", temporary)
        yield Path(temporary)


def run(*words):
    return subprocess.run([*PROBE, *words], capture_output=True, encoding="utf-8", check=False)


def test_a_clean_result_claims_no_render_in_claude(command):
    done = run("--", *command(server(name="a\x1b]0;title\x07")))
    assert (done.returncode, done.stderr) == (0, "")
    assert "passes these checks" in done.stdout
    assert "To check more, add: --tool show --render" in done.stdout
    assert "\x1b" not in done.stdout


def test_an_error_exits_1_with_json(command):
    spec = server(widget(params=CLIENT_INFO), ui={"domain": "example.com"})
    done = run("--json", "--connector-url", CONNECTOR, "--", *command(spec))
    findings = json.loads(done.stdout)["findings"]
    assert (done.returncode, [each["cause"] for each in findings]) == (
        1,
        ["domain-format", "handshake-invalid"],
    )
    assert findings[0]["expected_domain"] == DOMAIN
    assert "clientInfo" in findings[1]["evidence"][0]["text"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name one server"),
        (["--server", "a", "http://localhost/"], "Name one server"),
        (["localhost:3000/mcp"], "not an HTTP URL"),
        (["--tool", "a", "--args", "[1]", "--", "a"], "not a JSON object"),
        (["--args", "{}", "--", "a"], "no tool"),
        (["--expect-text", "x", "--", "a"], "need a tool"),
        (["--tool", "a", "--tool", "b", "--args", "{}", "--", "a"], "one --args for each --tool"),
        (["--tool", "a", "--tool", "b", "--click", "x", "--", "a"], "with --all"),
        (["--all", "--", "a"], "has no checks"),
        (["-H", "secret", "http://localhost/"], "no colon"),
        (["--token", "secret", "--", "a"], "are for a URL"),
    ],
)
def test_bad_usage_exits_2(words, message):
    done = run(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "secret" not in done.stderr


def test_a_configured_server_gets_its_env_and_not_the_shells(command, tmp_path, monkeypatch):
    program, *arguments = command(server(faults={"initialize": "crash"}, echo=["OWN", "SHELLS"]))
    servers = {"charts": {"command": program, "args": arguments, "env": {"OWN": "wardrobe"}}}
    (tmp_path / "claude_desktop_config.json").write_text(json.dumps({"mcpServers": servers}))
    monkeypatch.setenv("SHELLS", "set")
    assert "<env OWN> None" in run("--server", "charts").stdout


def test_a_bare_probe_repeats_the_saved_one_and_no_token_is_stored(http, tmp_path, monkeypatch):
    served = http(server(token="open-sesame", ui={"domain": DOMAIN}))
    options = [
        "--token",
        "open-sesame",
        "-H",
        "X-Team: wardrobe",
        "--connector-url",
        CONNECTOR,
        "--tool",
        "show",
    ]
    first = json.loads(run(served.url, *options, "--save", "--json").stdout)
    stored = "".join(path.read_text("utf-8") for path in (tmp_path / "journal").rglob("*.yaml"))
    assert first["saved_as"] in stored
    assert [word for word in ("open-sesame", "wardrobe", "Marrakesh") if word in stored] == []
    assert served.seen[0][1]["X-Team"] == "wardrobe"
    assert "auth-required" in run().stdout
    monkeypatch.setenv("RENDERJOURNAL_TOKEN", "open-sesame")
    assert json.loads(run("--json").stdout)["stages"] == first["stages"]
    assert first["stages"]["call"] == first["stages"]["domain"] == "passed"


@needs_browser
def test_a_screenshot_is_taken_but_not_saved_unasked(command, tmp_path, in_an_empty_project):
    done = run("--render", "--tool", "show", "--save", "--", *command(server()))
    [shot] = in_an_empty_project.rglob("*.png")
    assert (done.returncode, list(tmp_path.rglob("*.png"))) == (0, [])
    assert f"screenshot: {shot}" in done.stdout
    assert "ui/notifications/tool-result" in done.stdout


if sys.platform != "win32":

    @needs_browser
    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
    def test_a_signal_leaves_nothing_behind(command, number):
        words = ["--render", "--", *command(server(widget(before="for (;;);"), children=[False, True]))]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen([*PROBE, *words], start_new_session=True, **pipes) as process:
            assert any("plain client" in line for line in process.stdout)
            started = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, number)  # as a terminal does
            _, errors = process.communicate(timeout=30)
        assert (process.returncode, errors.strip()) == (128 + number, "")
        _, alive = psutil.wait_procs(started, timeout=1)
        assert len(started) > 3
        assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
