"""Starting, stopping, concluding and comparing render tests."""

import subprocess

import pytest
from textual import events

from renderjournal.journal.writing import add_entry
from tests.lines import MOUNT, REJECTED, append, gate, web


async def start(ui, title, *keys):
    await ui.type(f"t{title}", *keys, "ctrl+s")
    await ui.sees(f"● Testing: {title}")


@pytest.mark.parametrize("answer", [["b"], ["enter", "end", "enter"]], ids=["blank", "drop"])
async def test_a_stop_form_never_answers_for_the_next_test(tui, cli, journal, answer):
    async with tui() as ui:
        await start(ui, "First")
        await ui.press("t")
        await ui.sees("Stop the render test")
        cli("test", "stop", "--saw", "rendered")
        cli("test", "start", "Second")
        await ui.press(*answer, "ctrl+s")
        await ui.sees("stopped elsewhere")
        await ui.press("escape")
        await ui.sees("● Testing: Second")
    assert [(entry.text, entry.test.saw) for entry in journal.read().entries] == [("First", "rendered")]


async def test_another_host_takes_a_pasted_console_and_not_desktop_s_logs(tui, logs, journal):
    append(logs / "claude.ai-web.log", gate(0))
    async with tui((80, 24)) as ui:
        await start(ui, "Web", "tab", "tab", "enter", "down", "enter", "tab", "tab", *"charts")
        append(logs / "claude.ai-web.log", gate(10), web(11, MOUNT))
        await ui.press("t", "e", "tab", "tab")
        ui.app.post_message(events.Paste(f"Something else\n{REJECTED}"))
        await ui.press("tab", *"*Why*", "ctrl+s")
        await ui.sees("The test is stored as T1")
    (entry,) = journal.read().entries
    assert (entry.test.host, entry.test.server, entry.notes) == ("claude.ai", "charts", "*Why*")
    assert [each.kind for each in entry.capture.events] == ["ui_domain_failure"]


async def test_a_render_leads_to_a_conclusion(tui, journal):
    add_entry(journal, "hypothesis", "It is the handshake", predicts=["rendered"])
    async with tui() as ui:
        await ui.press("3", "C")
        await ui.sees("A conclusion needs")
        await start(ui, "Fixed")
        await ui.press("t", "r", "enter")
        await ui.sees("this test confirms it")
        await ui.type("cCSend appInfo", "enter")
        await ui.sees("Timeline · 3 entries", "C1", "Fix: Send appInfo", "Verified by: T1")
        await ui.press("up")
        await ui.sees("T1 · test")
        assert "○" not in ui.text
    assert journal.read().entries[-1].conclusion.fix == "Send appInfo"


@pytest.mark.git
async def test_a_comparison_lists_the_commits_between_two_tests(tui, cli):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *words], check=True)

    git("init", "-q")
    for subject, saw in (("Begin", "blank"), ("Send appInfo", "rendered")):
        git("commit", "-q", "--allow-empty", "-m", subject)
        cli("test", "record", "Try", "--saw", saw, "--no-logs")
    async with tui() as ui:
        await ui.press("3", "m")
        await ui.sees("T1 Try", "T2 Try", "Commits", "Send appInfo")
