"""The program as users get it: from a wheel and from a git URL, without the development tools."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from uv import find_uv_bin

from tests.lines import REJECTED, web

NOT_SHIPPED = ("tests", "benchmarks", "docs", "pyproject.toml", "README.md", "CHANGELOG.md", "LICENSE")


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def source_files(project):
    """What git tracks or would track, so that build leftovers do not count."""
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=project)
    return [name for name in listing.split("\0") if (project / name).is_file()]


@pytest.fixture
def copy(project, tmp_path):
    """The checkout, in a folder whose name is no Python name."""
    folder = tmp_path / "render-journal-main"
    for name in source_files(project):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(project / name, folder / name)
    return folder


@pytest.mark.git
def test_the_wheel_holds_exactly_the_source(project, copy, tmp_path):
    run(find_uv_bin(), "build", "--wheel", "--out-dir", tmp_path, copy)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    shipped = (name for name in source_files(project) if not name.startswith((".", *NOT_SHIPPED)))
    assert packed == {f"renderjournal/{name}" for name in shipped}


@pytest.mark.git
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_scan_and_demo_outside_the_checkout(copy, tmp_path, source):
    uv, environment = find_uv_bin(), tmp_path / "environment"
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
