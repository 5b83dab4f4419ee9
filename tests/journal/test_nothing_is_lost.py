import errno
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from renderjournal.core.errors import RenderJournalError
from renderjournal.journal.folder import Journal
from renderjournal.journal.writing import add_entry
from renderjournal.workflows.record.documents import full_record
from tests.conftest import COMMAND

WRITER = """
import sys
from renderjournal.journal.folder import Journal
from renderjournal.journal.writing import add_entry
for _ in range(int(sys.argv[1])):
    print(add_entry(Journal.find(), "observation", "The same words " * 500).id, flush=True)
"""
# Dies with no clean-up at the nth call that touches the disk.
DYING = """
import os, sys
from renderjournal.cli.main import run
left = int(sys.argv.pop(1))
def hook(event, arguments):
    global left
    if event in ("open", "os.mkdir", "os.rename", "os.remove") and "render-journal" in str(arguments[0]):
        left -= 1
        if left < 0:
            os._exit(9)
sys.addaudithook(hook)
run()
"""
BY_HAND = "format: 1\nkind: hypothesis\ndate: 2026-08-16\ntext: no\n"


def writer(count):
    return subprocess.Popen([sys.executable, "-c", WRITER, str(count)], stdout=subprocess.PIPE, text=True)


def by_hand(journal, name, content):
    journal.entries_path.mkdir(parents=True, exist_ok=True)
    (journal.entries_path / f"{name}.yaml").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )


def test_writers_side_by_side(journal):
    ids = [line for process in [writer(25) for _ in range(4)] for line in process.communicate()[0].split()]
    ledger = journal.read()
    assert (len(ids), sorted(ledger.by_id), ledger.problems) == (100, sorted(ids), [])


def test_a_killed_writer_leaves_every_entry_that_it_reported(journal):
    with writer(10_000) as process:
        ids = [process.stdout.readline().strip() for _ in range(20)]
        process.kill()
    ledger = journal.read()
    assert set(ids) <= set(ledger.by_id)
    assert ledger.problems == []


def test_a_stop_killed_at_any_moment_and_repeated_stores_one_test(journal, cli, logs):
    cli("test", "start", "Once", "--logs", logs)
    moment = 0
    while (journal.state_path / "open-test.json").exists():
        subprocess.run(
            [sys.executable, "-c", DYING, str(moment), "test", "stop", "--saw", "blank"], capture_output=True
        )
        assert journal.read().problems == []
        moment += 1
    assert moment > 3
    assert [entry.text for entry in journal.read().entries] == ["Once"]


def test_a_full_disk_changes_nothing(journal, monkeypatch):
    add_entry(journal, "lesson", "Kept")
    before = sorted(journal.path.rglob("*"))

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RenderJournalError, match="No space left"):
        add_entry(journal, "lesson", "Lost")
    assert sorted(journal.path.rglob("*")) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX limit on file size")
def test_a_write_that_the_system_cuts_short_changes_nothing(journal, cli):
    import resource

    cli("add", "lesson", "Kept")
    run = cli(
        "add",
        "lesson",
        "x" * 9000,
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert "Nothing was changed" in run.stderr
    assert len(os.listdir(journal.entries_path)) == 1


@pytest.mark.git
def test_two_branches_merge_whole(journal, cli, tmp_path):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.run(["git", *identity, *words], check=True, capture_output=True, text=True).stdout

    def commit():
        git("add", "render-journal")
        git("commit", "-m", "entries")

    git("init", "-b", "main")
    claim = cli.id("add", "hypothesis", "A claim")
    commit()
    for branch in ("one", "two"):
        git("checkout", "-b", branch, "main")
        cli("supersede", claim, "The same words")
        commit()
    (tmp_path / "shot.png").write_bytes(b"picture")
    cli("test", "record", "Seen", "--host", "mcpjam", "--saw", "blank", "--screenshot", "shot.png")
    cli("test", "start", "Open")
    commit()
    git("merge", "one", "-m", "merge")
    assert [row["status"] for row in cli.json("list")] == ["superseded", "open", "open", "open"]
    assert not [name for name in git("ls-files").split() if "attachments" in name or ".state" in name]


@given(
    st.text(min_size=1, max_size=40)
    | st.sampled_from(["no", "null", "~", "1.10", "a\n  b \n\n\tc", "# x", "a\x85b"])
)
def test_any_text_comes_back_as_typed(text):
    with tempfile.TemporaryDirectory() as folder:
        journal = Journal(Path(folder))
        add_entry(journal, "lesson", f"{text}." if not text.strip() else text)
        assert journal.read().entries[0].text == (text.replace("\r\n", "\n").strip() or ".")


@pytest.mark.parametrize(
    "content",
    [
        BY_HAND,
        BY_HAND.replace("\n", "\r\n"),
        "\ufeff" + BY_HAND,
        f"# a note\n---\n{BY_HAND}links:  # none yet\npredicts: rendered\n",
        BY_HAND.replace("2026-08-16", '"2026-08-16"').replace(": 1", ": '1'")
        + "written: 2026-08-16 10:00:00\n",
        BY_HAND.encode("utf-16"),
    ],
)
def test_an_entry_edited_by_hand(journal, content):
    by_hand(journal, "mine", content)
    ledger = journal.read()
    assert [(entry.id, entry.text, str(entry.date)) for entry in ledger.entries] == [
        ("mine", "no", "2026-08-16")
    ]


FINDING = (
    "capture:\n  findings:\n  - cause: c\n    severity: note\n    stage: view\n    title: t\n    fix: f\n"
)
BOMB = "a: &a [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"{new}: &{new} [{','.join([f'*{old}'] * 9)}]\n"
    for old, new in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (BY_HAND + "text: twice\n", ":5: .*repeated"),
        (BY_HAND.replace("2026-08-16", "16/08/2026"), ":3: .*date"),
        (BY_HAND.replace("no", "a: b"), ":4: not valid YAML"),
        (BY_HAND + "supercedes: x\n", ":5: .*unknown field `supercedes`"),
        (BY_HAND + "links:\n- relation: refutes\n  target: gone\n", ":7: it names 'gone'"),
        (BY_HAND.replace("1", "99", 1), ":1: it has format 99.*upgrade"),
        (BY_HAND + "label: first\n", ":5: .*label"),
        (BY_HAND + FINDING + "    detial: x\n", ":12: .*unknown field `detial`"),
        (
            BY_HAND + FINDING + "    evidence:\n    - {text: a, file: b, lien: 3}\n",
            ":13: .*unknown field `lien`",
        ),
        (BY_HAND + "capture:\n  attempts: [oops]\n", ":6: .*Expected `object`"),
        (BY_HAND.encode() + b"predicts: caf\xe9\n", ":5: .*UTF-8"),
        ("", ":1: .*missing required field"),
        ("[" * 100_000, "nest"),
        (BOMB, "aliases included"),
    ],
    ids=range(14),
)
def test_a_broken_entry_is_named_hides_no_other_and_stops_the_record(journal, content, complaint):
    good = add_entry(journal, "lesson", "Good")
    by_hand(journal, "broken", content)
    assert good.id in journal.read().by_id
    with pytest.raises(RenderJournalError, match=rf"broken\.yaml.*{complaint}"):
        full_record(journal.read(), "T")


def test_check_reports_a_cycle_made_by_hand(journal, cli):
    for name, other in ("ab", "ba"):
        by_hand(journal, name, f"{BY_HAND}links: [{{relation: refutes, target: {other}}}]\n")
    assert "cycle of links" in cli("check", status=1).stdout


def test_a_frozen_journal_of_format_1_opens_whole(journal, project):
    shutil.copytree(project / "tests/data/format-1", journal.path)
    ledger = journal.read()
    assert (ledger.faults(), len(ledger.by_id)) == ([], len(journal.entry_files()))
    claims = [ledger.status(entry) for entry in ledger.entries if entry.kind == "hypothesis"]
    assert claims == ["superseded", "partly-superseded", "refuted", "confirmed", "retracted"]
    last = [entry for entry in ledger.entries if entry.test][-1]
    assert (last.test.saw, last.attempt.verdict, last.probe.stages["handshake"]) == (
        "rendered",
        "mounted",
        "passed",
    )
    assert "ui.domain validation failed" in full_record(ledger, journal.config().title)


def test_format_1_gives_the_persons_answer_back_and_no_file_changes(journal, project):
    shutil.copytree(project / "tests/data/format-1", journal.path)
    (path,) = journal.entries_path.glob("*cag6a.yaml")
    path.write_bytes(
        path.read_bytes().replace(b"      visible: unknown\nprobe", b"      visible: passed\nprobe")
    )
    before = {file: file.read_bytes() for file in journal.entry_files()}
    ladders = journal.read().find("cag6a").ladders
    assert (ladders["logs"]["mount"], ladders["logs"]["visible"]) == ("passed", "unknown")
    assert ladders["person"] == {"visible": "passed"}
    add_entry(journal, "lesson", "Both formats in one journal")
    assert journal.read().faults() == []
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.parametrize(
    "text",
    [
        "Same as issue #80012, so wait",
        "#80012 is the same",
        "# of calls is 2",
        "Señal ✓ # 3 fails",
        "!important wins",
        "&nbsp is escaped twice",
        '"Failed to load" #80012 says so',
        "The same as\n  #80012 says",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_words_that_yaml_would_drop_stay_in_the_text(journal, text, encoding):
    by_hand(journal, "mine", BY_HAND.replace("no", text).replace("\n", "\r\n").encode(encoding))
    assert [entry.text for entry in journal.read().entries] == [text.replace("\n  ", " ")]


def test_standard_input_is_read_in_utf_16_and_never_stored_as_garbage(journal):
    def add(data):
        return subprocess.run([*COMMAND, "add", "lesson", "-"], input=data, capture_output=True)

    assert add("Café ✓\r\n".encode("utf-16")).returncode == 0
    assert b"not UTF-8" in add("Café au lait".encode("cp1252")).stderr
    assert [entry.text for entry in journal.read().entries] == ["Café ✓"]


def test_check_reports_a_mistyped_prediction(journal, cli):
    by_hand(journal, "typo", f"{BY_HAND}predicts: no:domain-rejcted\n")
    assert "typo.yaml:5: A test cannot check" in cli("check", status=1).stdout
