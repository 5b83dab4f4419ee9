import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from renderjournal.journal.folder import Journal

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")

COMMAND = [sys.executable, "-m", "renderjournal.cli"]

# A shell's background job ignores Ctrl-C, and so would every program that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("git") and not shutil.which("git"):
        pytest.skip("needs git")


def pytest_sessionfinish(session):
    """CI installs everything, so there a skip means that a test did not run when it should have."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("RENDERJOURNAL_FAIL_ON_SKIP") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty machine, in UTC, with the working folder inside the test's own."""
    home = tmp_path / "home"
    home.mkdir()
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home))
    for name in (
        "RENDERJOURNAL_DIR",
        "RENDERJOURNAL_DATA_DIR",
        "XDG_DATA_HOME",
        "CLAUDE_USER_DATA_DIR",
        "EDITOR",
        "VISUAL",
        "NO_COLOR",
        "PYTHONUNBUFFERED",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.chdir(tmp_path)
    return home


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs"


@pytest.fixture
def journal(tmp_path, home):
    notices = []
    journal = Journal(tmp_path / "render-journal", notices.append)
    journal.notices = notices
    return journal


class Cli:
    """Runs the real program in a process of its own."""

    def __call__(self, *words, status=0, **options):
        options.setdefault("input", "")
        run = subprocess.run(
            [*COMMAND, *map(str, words)], capture_output=True, encoding="utf-8", timeout=120, **options
        )
        assert "Traceback" not in run.stderr, run.stderr
        assert run.returncode == status, run.stderr
        return run

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def id(self, *words, **options):
        (line,) = self(*words, **options).stdout.splitlines()
        return line

    def start(self, *words, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*COMMAND, *map(str, words)], encoding="utf-8", **pipes, **options)


@pytest.fixture
def cli(home):
    return Cli()


@pytest.fixture(scope="session")
def project():
    return Path(__file__).parent.parent
