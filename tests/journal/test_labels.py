"""A label that has been shown never means another entry."""

import datetime as dt
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from renderjournal.core.errors import RenderJournalError
from renderjournal.journal.entries import Link
from renderjournal.journal.folder import Journal
from renderjournal.journal.writing import add_entry
from renderjournal.workflows.record.documents import full_record
from tests.journal.test_nothing_is_lost import BY_HAND, by_hand, writer

LONG_AGO = dt.date(2020, 1, 1)


def labels(journal):
    ledger = journal.read()
    return {entry.text: ledger.label(entry) for entry in ledger.entries}


def git(*words, check=True):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *words], check=check, capture_output=True, text=True).stdout


def pull(source, target, folders=("entries", "labels")):
    for name in folders:
        if (source.path / name).exists():
            shutil.copytree(source.path / name, target.path / name, dirs_exist_ok=True)


def test_a_back_dated_test_does_not_get_the_label_that_was_shown(cli):
    first = cli.id("test", "record", "Today", "--saw", "blank")
    cli("test", "record", "Remembered", "--saw", "blank", "--date", "2020-01-01")
    assert cli.json("show", "T1")["id"] == first
    assert [row["label"] for row in cli.json("list")] == ["T2", "T1"]


STEPS = ["add", "back-date", "by hand", "break", "delete", "pull", "copy entries"]


@given(st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 1), st.integers(0, 9)), max_size=14))
def test_whatever_happens_in_two_clones_a_label_means_its_entry_or_is_refused(steps):
    with tempfile.TemporaryDirectory() as folder:
        clones = [Journal(Path(folder, name)) for name in "ab"]
        shown = [{}, {}]
        for number, (step, side, pick) in enumerate(steps):
            journal, files = clones[side], clones[side].entry_files()
            if step in ("add", "back-date"):
                add_entry(journal, "hypothesis", f"Claim {number}", day=None if step == "add" else LONG_AGO)
            elif step == "by hand":
                by_hand(journal, f"mine-{number}", BY_HAND.replace("08-16", f"08-1{pick}"))
            elif step in ("pull", "copy entries"):
                pull(clones[1 - side], journal, ("entries", "labels") if step == "pull" else ("entries",))
            elif files and step == "break":
                files[pick % len(files)].write_text("kind: [")
            elif files:
                files[pick % len(files)].unlink()
            ledger = journal.read()
            for entry in ledger.entries:
                assert ledger.find(ledger.label(entry)) is entry
                assert shown[side].setdefault(ledger.label(entry), entry.id) == entry.id
            for label, entry_id in shown[side].items():
                try:
                    assert ledger.find(label).id == entry_id
                except RenderJournalError:
                    assert entry_id not in ledger.by_id or len(ledger.given.holders(label)) > 1


@pytest.mark.parametrize("has_written", [False, True])
def test_a_released_journal_keeps_its_labels_through_older_and_lost_entries(journal, project, has_written):
    shutil.copytree(project / "tests/data/format-2", journal.path)
    before = journal.read().labels
    if has_written:  # then git has all that a fresh clone needs
        add_entry(journal, "lesson", "New")
        shutil.rmtree(journal.state_path)
    lost = journal.read().find("H2").id
    (journal.entries_path / f"{lost}.yaml").unlink()
    shutil.copytree(project / "tests/data/format-1/entries", journal.entries_path, dirs_exist_ok=True)
    by_hand(journal, "mine", BY_HAND)
    ledger = journal.read()
    assert before.items() - ledger.labels.items() == {(lost, "H2")}
    with pytest.raises(RenderJournalError, match="missing or cannot be read"):
        ledger.find("H2")


def test_the_label_of_a_deleted_entry_is_not_given_again_in_a_fresh_clone(journal):
    add_entry(journal, "hypothesis", "Gone")
    journal.entry_files()[0].unlink()
    shutil.rmtree(journal.state_path)
    assert add_entry(journal, "hypothesis", "New").label == "H2"


def test_writers_side_by_side_get_a_label_each(journal):
    for process in [writer(15) for _ in range(4)]:
        process.communicate()
    assert set(journal.read().labels.values()) == {f"O{number}" for number in range(1, 61)}


@pytest.mark.git
def test_reading_changes_nothing_that_git_sees(journal, project, cli):
    shutil.copytree(project / "tests/data/format-2", journal.path)
    git("init")
    git("add", "render-journal")
    cli("list")
    assert git("ls-files", "--others", "--modified", "--exclude-standard", "render-journal") == ""


def with_two_h2s(journal, tmp_path):
    """Merge two clones that each added an H2, and return the labels by text."""
    other = Journal(tmp_path / "other")
    base = add_entry(journal, "hypothesis", "Base")
    pull(journal, other)
    for clone, text in ((journal, "Ours"), (other, "Theirs")):
        add_entry(clone, "hypothesis", text, links=[Link(relation="narrows", target=base.id)])
    pull(other, journal)
    return labels(journal)


@pytest.fixture
def merged(journal, tmp_path):
    return with_two_h2s(journal, tmp_path)


def test_two_entries_with_one_label_are_both_reachable_and_the_bare_label_is_refused(merged, cli):
    both = [merged["Ours"], merged["Theirs"]]
    refusal = cli("supersede", "H2", "Wrong", status=2).stderr
    assert all(label in refusal for label in both)
    assert [cli.json("show", label.lower())["text"] for label in both] == ["Ours", "Theirs"]
    assert cli.json("show", cli.id("add", "hypothesis", "Next"))["label"] == "H3"
    asking = {"_RENDERJOURNAL_COMPLETE": "bash_complete", "COMP_WORDS": "rj show H2", "COMP_CWORD": "2"}
    assert sorted(re.findall(r"H2\S*", cli(env=os.environ | asking).stdout)) == sorted(both)


def test_the_record_keeps_them_apart(merged, journal):
    record = full_record(journal.read())
    assert not re.search(r"\bH2\b(?!-)", record)
    for text in ("Ours", "Theirs"):
        entry_id, label = journal.read().find(text).id, merged[text]
        assert f'<a id="{entry_id}"></a>Hypothesis {label}' in record
        assert f"[{label}](#{entry_id})" in record
        assert f"{label.replace('-', '_')} -->|narrows| H1" in record


def test_a_file_named_like_another_entrys_label_does_not_take_it(journal):
    add_entry(journal, "hypothesis", "First")
    by_hand(journal, "H1", BY_HAND)
    with pytest.raises(RenderJournalError, match="matches 2"):
        journal.read().find("H1")


@pytest.mark.parametrize("name", ["mine.yaml.txt", "mine.YAML", "mine.Yml", "old/2026/mine.yaml"])
def test_an_entry_is_read_under_any_usual_name_and_moves_no_label(journal, name):
    by_hand(journal, "plain", BY_HAND.replace("08-16", "08-17"))
    path = journal.entries_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(BY_HAND)
    assert journal.read().labels == {"plain": "H1", "mine": "H2"}


def test_check_names_an_entry_in_any_other_file_but_no_backup_or_stray_file(journal, cli):
    by_hand(journal, "mine", BY_HAND)
    for name, text in {"mine.yaml~": BY_HAND, "README.md": "# Entries\n\nOne file each."}.items():
        (journal.entries_path / name).write_text(text)
    cli("check")
    (journal.entries_path / "other.txt").write_text(BY_HAND)
    assert "other.txt:1: it holds an entry" in cli("check", status=1).stdout


@pytest.fixture
def conflict(cli, tmp_path):
    def merge(style="merge", edit="", how="merge"):
        record = tmp_path / "RECORD.md"

        def commit(kind, text, edit=""):
            cli("add", kind, text)
            cli("record", "-o", record)
            record.write_text(record.read_text("utf-8").replace("## How", f"{edit}## How"), "utf-8")
            git("add", "render-journal", "RECORD.md")
            git("commit", "-m", text)

        git("init", "-b", "main")
        commit("hypothesis", "Base")
        git("checkout", "-b", "theirs")
        commit("lesson", "Theirs", edit)
        git("checkout", "main")
        commit("hypothesis", "Ours")
        git("-c", f"merge.conflictStyle={style}", how, "theirs", check=False)
        assert "<<<<<<<" in record.read_text("utf-8")
        return record

    return merge


@pytest.mark.git
@pytest.mark.parametrize(("style", "how"), [("merge", "merge"), ("diff3", "rebase")])
def test_a_record_with_only_merge_conflicts_is_rewritten(conflict, cli, style, how):
    record = conflict(style, how=how)
    record.write_bytes(record.read_text("utf-8").replace("\n", "\r\n").encode())
    cli("record", "-o", record)
    assert record.read_text("utf-8") == cli("record").stdout


@pytest.mark.git
@pytest.mark.parametrize(
    ("committed", "old", "new"),
    [("My own thought.\n\n", "", ""), ("", "=======\n", "=======\nMine.\n"), ("", "## How it got there", "")],
)
def test_a_persons_edit_beside_merge_conflicts_stays(conflict, cli, committed, old, new):
    record = conflict(edit=committed)
    edited = record.read_text("utf-8").replace(old, new)
    record.write_text(edited, "utf-8")
    cli("record", "-o", record, status=2)
    assert record.read_text("utf-8") == edited
