import json
import os
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from datetime import date, timedelta

import httpx2
import pytest
from jupyter_client import BlockingKernelClient, run_kernel

from renderjournal.journal.writing import add_entry
from tests.lines import REJECTED, START, gate, web
from tests.test_docs import blocks, commands, words_of

COMMAND = [sys.executable, "-m", "renderjournal.cli", "notebook"]
NAMES = ["1-triage.ipynb", "2-what-changed.ipynb", "3-investigation.ipynb"]


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=60, **options)


def test_copy_to_writes_and_stops_without_a_heavy_import(project):
    done = run("--copy-to", "analysis", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert [os.path.basename(line) for line in done.stdout.splitlines()] == NAMES
    assert os.listdir(project) == ["analysis"]
    assert "renderjournal.notebooks.lab" in done.stderr
    for heavy in ("pandas", "matplotlib", "jupyter"):
        assert heavy not in done.stderr
    for name in NAMES:
        cells = json.loads((project / "analysis" / name).read_bytes())["cells"]
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


def test_an_edited_copy_stays_and_a_missing_one_comes_back(project):
    run("--copy-to", ".")
    (project / NAMES[0]).write_text("mine")
    (project / NAMES[1]).unlink()
    done = run("--copy-to", ".")
    assert (project / NAMES[0]).read_text() == "mine"
    assert (project / NAMES[1]).exists()
    assert done.stderr.count("Kept your") == 1


@pytest.mark.git
def test_git_ignores_the_checkpoints_of_any_notebook(project):
    with run_kernel(cwd=project) as kernel:
        kernel.execute_interactive("import renderjournal.notebooks as rj; rj.events(raw=True)", timeout=60)
    (project / ".ipynb_checkpoints").mkdir(exist_ok=True)
    for name in ("mine.ipynb", ".ipynb_checkpoints/mine-checkpoint.ipynb"):
        (project / name).write_text("{}")
    subprocess.run(["git", "init", "-q"], check=True)
    listed = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], text=True)
    assert listed.split() == ["mine.ipynb"]


@pytest.mark.parametrize(
    ("arguments", "words"), [(["--copy-to", "file"], "is not a folder"), (["logs"], "Unexpected 'logs'")]
)
def test_bad_usage(arguments, words, project):
    (project / "file").touch()
    done = run(*arguments)
    assert done.returncode == 2
    assert words in done.stderr


@contextmanager
def running_lab(arguments, environment, runtime):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "ServerApp": {"allow_root": True, "open_browser": False, "port": port},
        "LabApp": {"extension_manager": "readonly", "open_browser": False},
    }
    runtime.mkdir()
    (runtime / "jupyter_config.json").write_text(json.dumps(settings))
    environment = environment | dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"), str(runtime))
    with subprocess.Popen([*COMMAND, *arguments], env=environment) as lab:
        try:
            deadline = time.monotonic() + 60
            while not list(runtime.glob("jpserver-*-open.html")):
                assert lab.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
            yield json.loads(next(runtime.glob("jpserver-*.json")).read_bytes())
        finally:
            lab.terminate()


def test_jupyterlab_opens_beside_the_journal_with_our_kernel_and_a_token(project, tmp_path):
    theirs = tmp_path / "jupyter" / "kernels" / "python3"
    theirs.mkdir(parents=True)
    (theirs / "kernel.json").write_text(json.dumps({"argv": ["another-python"], "display_name": "Theirs"}))
    runtime, journal = tmp_path / "runtime", project / "notes" / "book"
    environment = os.environ | {"JUPYTER_PATH": str(tmp_path / "jupyter")}
    with (
        running_lab(["--journal", "notes/book"], environment, runtime) as server,
        httpx2.Client(base_url=server["url"], trust_env=False, timeout=60) as client,
    ):
        assert server["hostname"] == "localhost"
        assert client.get("api/contents").status_code == 403
        client.headers["Authorization"] = f"token {server['token']}"
        assert sorted(each["name"] for each in client.get("api/contents").json()["content"]) == NAMES
        kernel_id = client.post("api/kernels", json={"name": "python3"}).json()["id"]
        kernel = BlockingKernelClient(connection_file=str(runtime / f"kernel-{kernel_id}.json"))
        kernel.load_connection_file()
        kernel.start_channels()
        asked = {"journal": "rj.load(demo=False).journal.path.as_posix()"}
        reply = kernel.execute(
            "import renderjournal.notebooks as rj", user_expressions=asked, reply=True, timeout=60
        )
        kernel.stop_channels()
        client.delete(f"api/kernels/{kernel_id}")
    assert reply["content"]["user_expressions"]["journal"]["data"]["text/plain"] == repr(journal.as_posix())
    assert os.listdir(project / "notes") == ["book-notebooks"]


@pytest.mark.parametrize("line", commands("notebooks.md"))
def test_the_manuals_commands_run(line, project, tmp_path):
    _, *arguments = words_of(line)
    if "--copy-to" in arguments:
        assert run(*arguments).returncode == 0
    else:
        with running_lab(arguments, os.environ, tmp_path / "runtime") as server:
            assert os.path.basename(server["root_dir"]) == "render-journal-notebooks"
    (folder,) = project.iterdir()
    assert set(NAMES) <= set(os.listdir(folder))


def test_the_manuals_python_runs(project, journal, monkeypatch):
    # The manual asks for the last seven days.
    yesterday = date.today() - timedelta(days=1)
    log = (gate(0) + web(1, REJECTED)).replace(str(START.date()), str(yesterday))
    (project / "logs").mkdir()
    (project / "logs" / "claude.ai-web.log").write_text(log)
    with zipfile.ZipFile(project / "logs.zip", "w") as archive:
        archive.writestr("claude.ai-web.log", log)
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(project))
    for claim in ("One", "Two"):
        add_entry(journal, "hypothesis", claim)
    exec("\n".join(blocks("notebooks.md", "python")), {})
    ledger = journal.read()
    assert ledger.status(ledger.find("H2")) == "refuted"
    assert ledger.find("O1").attempt.verdict == "failed"
