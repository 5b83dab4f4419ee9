"""The program as users get it: from a wheel and from a git URL, without the development tools."""

import json
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.lines import REJECTED, web

SHIPPED = (
    "parsers",
    "probe",
    "journal",
    "tui",
    "notebooks",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    ".gitignore",
)


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_scan_and_demo_outside_the_checkout(project, tmp_path, source):
    uv, copy, environment = find_uv_bin(), tmp_path / "copy", tmp_path / "environment"
    copy.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (project / name).is_dir() else shutil.copy)(project / name, copy / name)
    if source == "wheel":
        run(uv, "build", "--wheel", "--out-dir", tmp_path, copy)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        for words in (["init"], ["add", "."], ["commit", "-m", "copy"]):
            run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words, cwd=copy)
        requirement = f"git+{copy.as_uri()}"
    run(uv, "venv", "--python", sys.executable, environment)
    run(uv, "pip", "install", "--python", environment, requirement)
    program = environment / ("Scripts" if sys.platform == "win32" else "bin") / "renderjournal"
    scanned = json.loads(run(program, "scan", "-", "--json", input=web(0, REJECTED), cwd=tmp_path))
    assert scanned["findings"][0]["cause"] == "domain-rejected"
    assert "Where this stands" in run(program, "demo", cwd=tmp_path)
    without_extra = subprocess.run(
        [program, "probe", "--render", "--", "server"], capture_output=True, text=True, cwd=tmp_path
    )
    assert f"uv pip install --python {environment}" in without_extra.stderr.replace('"', "")
