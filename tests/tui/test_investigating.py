"""Render tests, the journal, the probe, the record and the demo's tour."""

from renderjournal.demo.sample import make_sample
from renderjournal.journal.writing import add_entry
from renderjournal.tui.demo import TourApp
from tests.journal.test_labels import with_two_h2s
from tests.lines import MOUNT, REJECTED, append, gate, web


def statuses(journal):
    ledger = journal.read()
    return [(entry.kind, ledger.status(entry)) for entry in ledger.entries]


async def test_from_a_finding_to_a_refuted_hypothesis(tui, logs, journal):
    append(logs / "web.log", gate(0), web(1, REJECTED))
    async with tui((80, 24)) as ui:
        await ui.press("h")
        await ui.sees("predicting no:domain-rejected")
        await ui.press("enter")
        await ui.until(lambda: ui.app.feed.ledger.entries and "Events" in ui.text and "Claim" not in ui.text)
        await ui.press("t")
        await ui.type("Removed it", "enter")
        await ui.sees("● Testing: Removed it", "Overview")
        append(logs / "web.log", gate(100), web(101, MOUNT))
        await ui.press("t", "ctrl+s")
        await ui.sees("Say what you saw")
        await ui.press("b", "enter")
        await ui.sees("no:domain-rejected: held", "rendered: failed", "this test narrows it")
        await ui.press("r")
        await ui.sees("Latest attempt")
    assert statuses(journal) == [("hypothesis", "refuted"), ("test", "open")]


async def test_adding_narrowing_confirming_and_superseding(tui, journal):
    async with tui() as ui:
        await ui.press("3")
        for number, (key, shown) in enumerate(
            {"a": "○ open", "c": "✓ confirmed", "n": "◐ partly", "s": "⊘ superseded"}.items(), 1
        ):
            await ui.press(key)
            await ui.type(f"Claim {key}", "ctrl+s")
            await ui.sees(f"Timeline · {number} entr", "s Supersede")
            await ui.press("home")
            await ui.sees(shown)
        await ui.press("end", "x", "enter")
        await ui.sees("⌫ retracted")
    assert statuses(journal)[0] == ("hypothesis", "partly-superseded")


async def test_the_picker_links_to_any_entry(tui, journal):
    for text in ("Apples", "Pears", "Plums"):
        add_entry(journal, "hypothesis", text)
    async with tui() as ui:
        await ui.press("3")
        await ui.sees("3 entries")
        await ui.press("l", "shift+tab", "enter")
        await ui.type("Apples", "enter", "ctrl+s")
        await ui.sees("Confirms H1: Apples")
    assert [status for _, status in statuses(journal)] == ["confirmed", "open", "open"]


async def test_another_process_s_entries_and_faults_appear(tui, cli, journal):
    async with tui() as ui:
        await ui.press("3")
        await ui.sees("No entries")
        cli("add", "lesson", "From a terminal")
        await ui.sees("From a terminal")
        (journal.entries_path / "broken.yaml").write_text("a: b: c")
        await ui.sees("1 problem", "From a terminal")


async def test_typed_text_survives_escape_quit_and_a_failed_save(tui, journal):
    journal.create()
    journal.entries_path.write_text("in the way")
    async with tui() as ui:
        await ui.press("3", "a")
        await ui.type("Precious", "ctrl+q", "escape")
        await ui.sees("not saved")
        await ui.press("a", "ctrl+s")
        await ui.sees("Cannot read", "Precious")
        journal.entries_path.unlink()
        await ui.press("ctrl+s")
        await ui.sees("1 entry")
    assert journal.read().entries[0].text == "Precious"


async def test_the_record_is_previewed_and_exported(tui, journal):
    add_entry(journal, "lesson", "Worth [keeping]")
    async with tui() as ui:
        await ui.press("5")
        await ui.sees("Lesson L1", "Worth [keeping]")
        await ui.press("e", "enter")
        await ui.sees("Wrote")
    assert "## Where this stands" in (journal.path / "RECORD.md").read_text("utf-8")


async def test_the_tour_tells_the_whole_story(tui, tmp_path):
    async with tui((100, 30), app=TourApp(make_sample(tmp_path / "demo"))) as ui:
        await ui.press("z")  # any key of the person's own stops it from moving on by itself
        for parts in (
            ("Sample data", "FAILED"),
            ("MOUNTED",),
            ("FAILED", "tap  ✓ server", "✗ handshake"),
            ("SHOWN", "under --try handshake"),
            ("The widget fails",),
            ("SHOWN", "Tour 6/8", "The tap saw the widget draw"),
            ("⊘ superseded",),
            ("Where this stands", "Cause"),
        ):
            await ui.sees(*parts)
            await ui.press("full_stop")


async def test_two_entries_with_one_label_are_told_apart(tui, journal, tmp_path):
    labels = with_two_h2s(journal, tmp_path)
    async with tui() as ui:
        await ui.press("3")
        await ui.sees(labels["Ours"], labels["Theirs"])
