"""Every log line in these tests is a reconstruction: Claude's attested words, with made-up values."""

import json

import pytest
from matplotlib.text import Text

from renderjournal.demo.log_writer import MOUNT
from renderjournal.demo.sample import make_sample
from renderjournal.journal.folder import Journal
from renderjournal.notebooks import load

ACTIVE_TEXT = r"<img src=x onerror=alert(1)> $\frac{$ **bold** 名前"


def html(view):
    return view._repr_mimebundle_()["text/html"]


def words(plot):
    """Drawing is what would fail on mathtext."""
    assert plot._repr_png_()[0].startswith(b"\x89PNG")
    return " ".join(" ".join(text.get_text() for text in plot.findobj(Text)).split())


def load_log(project, text, name="claude.ai-web.log"):
    (project / "logs").mkdir(exist_ok=True)
    (project / "logs" / name).write_text(text, "utf-8")
    return load(project / "logs", tz="UTC")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """The working folder of a person who has neither Claude nor a journal."""
    home = tmp_path / "marguerite"
    folder = home / "project"
    folder.mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name in ("RENDERJOURNAL_DIR", "CLAUDE_USER_DATA_DIR", "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("RENDERJOURNAL_DATA_DIR", str(home / "user-data"))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """Shared, so no test may write to it."""
    return make_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture
def demo(sample):
    return load(sample.logs, sample.journal.path, tz="UTC")


@pytest.fixture
def journal(project):
    journal = Journal(project / "render-journal")
    journal.create()
    return journal


@pytest.fixture
def empty(project, journal):
    (project / "no-logs").mkdir()
    (project / "no-logs" / "main.log").touch()
    return load(project / "no-logs", tz="UTC")


@pytest.fixture
def private_logs(project):
    """A call that holds conversation, a crash that prints a key, and a tool whose name is markup."""
    folder = project / "logs"
    folder.mkdir()
    params = {"name": "show", "arguments": {"query": "my diagnosis"}}
    call = json.dumps({"method": "tools/call", "params": params, "jsonrpc": "2.0", "id": 4})
    (folder / "mcp-server-clinic.log").write_text(
        f"2026-09-01T10:00:00.000Z [clinic] [info] Message from client: {call}\n"
        "Error in /Users/marguerite/clinic.py with sk-ant-abcdefghij0123456789\n"
        "2026-09-01T10:00:01.000Z [clinic] [info] Server transport closed unexpectedly, "
        "this is likely due to the process exiting early.\n"
    )
    gate = json.dumps({"toolId": "toolu_1", "toolName": f"{ACTIVE_TEXT}:show", "approvalRequired": False})
    (folder / "claude.ai-web.log").write_text(
        f"2026-09-01 11:00:00 [warn] [MCP] tool_approval_gate {gate}\n"
        f"2026-09-01 11:00:01 [warn] {MOUNT}\n"
        "2026-09-01 11:00:02 [error] [mcp-ext-apps-host] ui.domain validation failed for connector "
        f'"https://a.example.com/" {ACTIVE_TEXT}\n',
        "utf-8",
    )
    return folder
