import json
import os
import signal
import subprocess
import sys

import pytest

from tests.lines import MOUNT, REJECTED, append, gate, web


@pytest.mark.parametrize("form", ["--plain", "--json"])
def test_watch_flushes_each_new_event(cli, logs, form):
    append(logs / "web.log", gate(0, "s:old"))
    with cli.start("watch", logs, form, "--server", "s") as process:
        try:
            assert "Watching 1 file" in process.stderr.readline()
            append(logs / "web.log", gate(100, "other:a"), web(101, REJECTED), gate(200, "s:new"))
            first = process.stdout.readline()
            append(logs / "web.log", web(201, MOUNT))
            assert "runtime_activation" in process.stdout.readline()
            assert json.loads(first)["tool"] == "new" if form == "--json" else "s:new" in first
        finally:
            process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        assert process.stderr.read() == ""


def test_watch_reads_standard_input(cli):
    assert json.loads(cli("watch", "-", "--json", input=gate(0)).stdout)["tool"] == "draw"


def test_without_a_terminal_the_demo_prints_and_the_tui_declines(cli):
    output = cli("demo").stdout
    assert all(part in output for part in ("Sample data", "ERROR domain-rejected", "## Where this stands"))
    assert "needs a terminal" in cli(status=2).stderr


def test_an_observation_keeps_its_spans_events(cli, logs):
    append(logs / "web.log", gate(0, "s:early"), gate(600, "s:wanted"), web(601, REJECTED))
    cli("add", "observation", "Blank", "--since", "2026-09-03T10:05Z", "--logs", logs, "--tz", "UTC")
    record = cli("record").stdout
    assert ("s:wanted" in record, "s:early" in record) == (True, False)
    assert len(cli.json("list", "validation", "BLANK")) == 1
    assert "missing" in cli("add", "observation", "Blank", "--logs", "missing", status=2).stderr


def test_list_filters(cli):
    old = cli.id("add", "hypothesis", "Old", "--date", "2026-08-16")
    new = cli.id("supersede", "old", "New", "--in-part")
    cli("add", "lesson", "Learnt")
    assert [row["id"] for row in cli.json("list", "--kind", "hypothesis", "--status", "open")] == [new]
    assert [(row["id"], row["status"]) for row in cli.json("list", "--until", "2026-08-16")] == [
        (old, "partly-superseded")
    ]
    assert "none of" in cli("list", "--status", "wrong", status=2).stderr


def test_the_journal_is_found_upward_and_reading_makes_none(cli, tmp_path):
    assert (cli.json("list"), (tmp_path / "render-journal").exists()) == ([], False)
    cli("add", "lesson", "Here")
    (tmp_path / "src").mkdir()
    assert len(cli.json("list", cwd=tmp_path / "src")) == 1
    assert (
        cli.json("list", env={**os.environ, "RENDERJOURNAL_DIR": "other"})
        == cli.json("--journal", "other", "list")
        == []
    )


def test_long_text_comes_from_stdin_or_the_editor(cli, tmp_path):
    cli("add", "lesson", "-", input="Two\nlines\n")
    (tmp_path / "editor.py").write_text("import sys; open(sys.argv[1], 'w').write('From the editor')")
    editing = {"env": {**os.environ, "EDITOR": f'"{sys.executable}" editor.py', "TMPDIR": str(tmp_path)}}
    cli("add", "lesson", **editing)
    assert [row["text"] for row in cli.json("list")] == ["Two\nlines", "From the editor"]
    kept = (
        cli("add", "lesson", "--refutes", "nothing", status=2, **editing)
        .stderr.splitlines()[0]
        .partition(" in ")[2]
    )
    assert (tmp_path / kept).read_text() == "From the editor"


def test_a_wrong_prediction_gets_a_suggestion(cli):
    assert (
        "Did you mean domain-rejected?"
        in cli("add", "hypothesis", "X", "--predicts", "no:domain_rejected", status=2).stderr
    )


def test_completion_offers_ids(cli):
    entry = cli.id("add", "hypothesis", "A claim")
    asking = {
        "_RENDERJOURNAL_COMPLETE": "bash_complete",
        "COMP_WORDS": "renderjournal show 20",
        "COMP_CWORD": "2",
    }
    assert cli(env=os.environ | asking).stdout.split() == [f"plain,{entry}"]
    assert "_RENDERJOURNAL_COMPLETE" in cli("completion", "powershell").stdout


def test_the_editor_gives_a_headline_and_notes(cli, tmp_path):
    (tmp_path / "editor.py").write_text(r"import sys; open(sys.argv[1], 'w').write('Head\n\n- *one*\n')")
    entry = cli.json(
        "show", cli.id("add", "lesson", env={**os.environ, "EDITOR": f'"{sys.executable}" editor.py'})
    )
    assert (entry["text"], entry["notes"]) == ("Head", "- *one*")


def test_running_out_of_memory_is_a_message(home):
    code = "import renderjournal.cli.main as main; main.program = lambda **_: bytes(2**62); main.run()"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (run.returncode, run.stderr.startswith("Out of memory.")) == (2, True)


@pytest.mark.parametrize("words", [["--help"], ["scan", "."], ["add", "lesson", "x"], ["record"]])
def test_heavy_libraries_load_only_where_they_are_needed(home, words):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "renderjournal.cli", *words],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"textual", "pandas", "mcp", "playwright", "rich"}
