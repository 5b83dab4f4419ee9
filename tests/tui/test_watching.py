"""The Live and Logs pages, on real files."""

import os

import pytest

from tests.lines import EXAMPLE_DOMAIN, MOUNT, REJECTED, append, call, gate, server, web

SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 50)])


@SIZES
async def test_the_ladder_follows_the_latest_attempt_through_a_rotation(tui, logs, size):
    log = logs / "claude.ai-web.log"
    append(log, gate(0), web(1, REJECTED))
    async with tui(size) as ui:
        await ui.sees("FAILED  charts:draw", "✗ domain", EXAMPLE_DOMAIN)
        log.rename(logs / "claude.ai-web1.log")
        append(log, gate(100, "charts:again"), web(101, MOUNT))
        await ui.sees("MOUNTED  charts:again", "renderjournal probe", "rotated to", "2 files")
        await ui.press("a")
        await ui.sees("failed  charts:draw")
        await ui.press("up", "enter")
        await ui.sees("Unknown, which is not a failure", "Fix:")


async def test_the_detail_has_the_whole_record_its_neighbours_and_its_fix(tui, logs, clipboard):
    append(
        logs / "web.log",
        web(0, "a line before"),
        web(1, f"{REJECTED}\n  token=hidden1"),
        web(2, "a line after"),
    )
    async with tui() as ui:
        await ui.sees("web.log:2", "a line before", "token=hidden1", "a line after", "SHA-256")
        for number, key in enumerate("ydfY", 1):
            await ui.press(key)
            await ui.until(lambda number=number: len(clipboard) == number)
        record, domain, fix, raw = clipboard
        assert ("ui.domain validation failed" in record, "hidden1" in record, "hidden1" in raw) == (
            True,
            False,
            True,
        )
        assert (domain, fix) == (EXAMPLE_DOMAIN, f'"_meta": {{"ui": {{"domain": "{EXAMPLE_DOMAIN}"}}}}')
        assert ui.app.clipboard == raw


async def test_pausing_holds_the_view_and_the_mouse_picks_a_row(tui, logs):
    append(logs / "web.log", *(gate(at, f"s:tool{at}x") for at in range(100)))
    async with tui((80, 24)) as ui:
        events = ui.app.screen.events
        await ui.sees("tool99x")
        await ui.press("space")
        append(logs / "web.log", *(gate(at, f"s:tool{at}x") for at in range(100, 200)))
        await ui.until(lambda: len(events.items) == 200)
        await ui.sees("paused", "tool99x")
        await ui.press("space")
        await ui.sees("tool198x")
        top = events.scroll_offset.y
        await ui.pilot.click(events, offset=(5, 1))
        assert not events.following
        assert events.cursor in (top, events.scroll_offset.y)  # the pane above may change its height


@SIZES
async def test_hostile_text_breaks_no_page(tui, logs, size):
    hostile = "[/] [info] [@click=app.quit]x \x1b[2J\x07 漢字🙂\t"
    append(
        logs / "web.log", gate(0, f"{hostile}:{hostile}"), web(1, f"[MCP Apps] {hostile}" + "y" * 1_000_000)
    )
    async with tui(size) as ui:
        for page in "12":
            await ui.press(page)
            await ui.sees("[/] [info]")
            await ui.press("enter")
            await ui.sees("Close", "web.log:2", "[@click=app.quit]x", "\\x1b[2J")
            assert "\x1b" not in ui.text
            await ui.press("escape")


async def test_the_empty_state_says_where_it_looked_and_ends_when_logs_appear(tui, tmp_path):
    async with tui(paths=["nowhere"]) as ui:
        await ui.sees("No logs were found", "Looked in: nowhere")
        (tmp_path / "nowhere").mkdir()
        append(tmp_path / "nowhere/web.log", gate(0, approval=True))
        await ui.sees("WAITING", "… approval")


async def test_stale_logs_are_called_so(tui, logs):
    append(logs / "web.log", gate(0))
    os.utime(logs / "web.log", (1e9, 1e9))
    async with tui() as ui:
        await ui.sees("stale?", "days ago", "UTC")


async def test_the_logs_page_merges_filters_searches_and_pins(tui, logs, journal):
    append(logs / "main.log", web(0, "first of all", "info"), web(3, "needle in main", "error"))
    append(logs / "mcp-server-charts.log", call(1), "raw words password=hidden1\n", server(4, "last"))
    async with tui() as ui:
        await ui.press("2")
        await ui.sees("5 of 5")
        rows = ui.app.screen.rows
        assert [record.level for record in rows.items] == ["info", "info", "stderr", "error", "info"]
        append(logs / "main.log", web(5, "live line"))
        await ui.sees("6 of 6")
        await ui.type("/needle", "enter")
        assert rows.current.text == "needle in main"
        await ui.type("fserver:CHARTS -level:info", "enter")
        await ui.sees("1 of 6")
        await ui.press("p")
        await ui.type("It talks", "enter")
        await ui.until(lambda: ui.app.feed.ledger.entries)
    (entry,) = journal.read().entries
    (excerpt,) = entry.capture.events
    assert journal.pieces(entry) == {1: "raw words password=[redacted]"}
    assert (excerpt.text, excerpt.file, excerpt.line) == (
        "[withheld: stderr, 26 characters]",
        "mcp-server-charts.log",
        2,
    )


async def test_help_palette_tabs_and_themes(tui):
    async with tui() as ui:
        await ui.press("question_mark")
        await ui.sees("Turn the finding into a hypothesis", "Unknown is not a failure")
        await ui.press("escape")
        await ui.until(lambda: "Unknown is not a failure" not in ui.text)
        await ui.press("T")
        await ui.until(lambda: not ui.app.current_theme.dark)
        await ui.pilot.click("#tabs", offset=(20, 0))
        await ui.sees("Timeline")
        await ui.press("ctrl+p")
        await ui.type("Go to Rec")
        await ui.until(lambda: "Key: 5" in ui.text and "Key: 1" not in ui.text)
        await ui.press("enter")
        await ui.sees("The forensic record")


async def test_a_last_line_without_its_newline_shows_and_is_not_repeated(tui, logs):
    append(logs / "web.log", gate(0), web(1, REJECTED).rstrip())
    async with tui() as ui:
        await ui.sees("FAILED")
        append(logs / "web.log", "\n", web(2, MOUNT))
        await ui.sees("✓ mount")
        assert [event.line for event in ui.app.session.events] == [1, 2, 3]


async def test_keys_fall_back_on_the_latest_attempt(tui, logs, clipboard):
    append(logs / "web.log", gate(0), web(1, REJECTED), gate(5, "web_search"))
    async with tui() as ui:
        await ui.press("d")
        await ui.until(lambda: clipboard == [EXAMPLE_DOMAIN])


async def test_a_filter_takes_a_slash_and_escape_leaves_it(tui, logs):
    append(logs / "mcp-server-charts.log", call(1), server(2, "toolscall"))
    async with tui() as ui:
        await ui.press("2")
        await ui.type("ftools/call", "escape")
        await ui.sees("1 of 2")
        assert (ui.app.screen.rows.current.line, ui.app.focused.id) == (1, "records")


async def test_the_logs_page_searches_whole_records_and_a_last_line_without_newline(tui, logs):
    append(logs / "main.log", web(0, f"{'x' * 50_000} needle"), web(1, "hay"), web(2, "the end").rstrip())
    async with tui() as ui:
        await ui.press("2")
        await ui.sees("3 of 3", "the end")
        append(logs / "main.log", " goes on\n")
        await ui.sees("3 of 3", "the end goes on")
        await ui.type("/needle", "enter", *"fneedle", "enter")
        await ui.sees("1 of 3", "x needle")


@pytest.mark.parametrize("ending", ["", "\n"])
async def test_utf_16_gives_each_line_once(tui, logs, ending):
    (logs / "web.log").write_bytes((gate(0) + web(1, REJECTED).rstrip() + ending).encode("utf-16"))
    async with tui() as ui:
        append(logs / "claude.ai-web.log", web(2, MOUNT))
        await ui.sees("✓ mount")
        assert [event.line for event in ui.app.session.events] == [1, 2, 1]
