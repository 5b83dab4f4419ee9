import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx2
import pytest
from jupyter_client import BlockingKernelClient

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
    options = ["--no-browser", "--allow-root", f"--port={port}", "--LabApp.extension_manager=readonly"]
    with subprocess.Popen([*COMMAND, *arguments, "--", *options], env=environment) as lab:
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
    environment = os.environ | {
        "JUPYTER_PATH": str(tmp_path / "jupyter"),
        "JUPYTER_RUNTIME_DIR": str(runtime),
    }
    with (
        running_lab(["--journal", "notes/book"], environment, runtime) as server,
        httpx2.Client(base_url=server["url"], trust_env=False, timeout=60) as web,
    ):
        assert server["hostname"] == "localhost"
        assert web.get("api/contents").status_code == 403
        web.headers["Authorization"] = f"token {server['token']}"
        assert sorted(each["name"] for each in web.get("api/contents").json()["content"]) == NAMES
        kernel_id = web.post("api/kernels", json={"name": "python3"}).json()["id"]
        kernel = BlockingKernelClient(connection_file=str(runtime / f"kernel-{kernel_id}.json"))
        kernel.load_connection_file()
        kernel.start_channels()
        asked = {"journal": "rj.load(demo=False).journal.path.as_posix()"}
        reply = kernel.execute(
            "import renderjournal.notebooks as rj", user_expressions=asked, reply=True, timeout=60
        )
        kernel.stop_channels()
        web.delete(f"api/kernels/{kernel_id}")
    assert reply["content"]["user_expressions"]["journal"]["data"]["text/plain"] == repr(journal.as_posix())
    assert os.listdir(project / "notes") == ["book-notebooks"]
