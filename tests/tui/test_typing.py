"""Nothing that is typed or pasted is lost, however fast it comes."""

import asyncio
import os
import sys

from textual import events

from tests.conftest import COMMAND


async def test_a_paste_of_several_lines_into_one_keeps_them_all(tui, journal):
    async with tui() as ui:
        await ui.press("3", "a")
        ui.app.post_message(events.Paste("One\ntwo"))
        await ui.press("enter")
        await ui.sees("1 entry")
    assert journal.read().entries[0].text == "One two"


async def test_the_driver_waits_for_keys_that_wait_for_the_app(tui):
    async with tui() as ui:
        await ui.app.keys_wait.acquire()
        pressing = asyncio.create_task(ui.press("3"))
        await ui.until(lambda: ui.app.keys_pending)
        await ui.pilot.press("3", "3")  # the pilot alone returns, although no key has been handled
        assert (pressing.done(), ui.app.current_mode) == (False, "live")
        ui.app.keys_wait.release()
        await pressing
        assert ui.app.current_mode == "journal"


if sys.platform != "win32":  # Windows has no pseudo-terminal of this kind
    from benchmarks.terminal import Terminal

    def test_one_burst_of_keys_fills_in_several_forms(journal, logs):
        tab, enter, save = "\t", "\r", "\x13"
        burst = [
            f"3aquit 12345 tx{tab}Some notes{enter}on two lines{save}",
            f"sThe second claim{enter}",
            f"tquite a change{enter}",
            f"tbrexit remark{enter}",
        ]
        with Terminal([*COMMAND, "watch", logs], os.environ) as terminal:
            terminal.wait_for("Events")
            terminal.press("".join(burst))
            terminal.wait_for("The test is stored", seconds=120)
        first, second, test = journal.read().entries
        assert (first.text, first.notes) == ("quit 12345 tx", "Some notes\non two lines")
        assert (second.text, second.links[0].target) == ("The second claim", first.id)
        assert (test.text, test.test.saw, test.test.note) == ("quite a change", "blank", "rexit remark")
