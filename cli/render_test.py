"""`test`: record a render test."""

import datetime as dt
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from ..core.errors import RenderJournalError
from ..core.text import counted
from ..journal.vocabulary import SIGHTS, Saw, host_name
from .long_text import read_notes
from .options import (
    complete_id,
    date_option,
    journal_option,
    json_option,
    logs_option,
    notes_option,
    open_journal,
    server_option,
    since_option,
    until_option,
    zone_option,
)
from .output import echo, echo_err, emit_json, has_terminal

if TYPE_CHECKING:
    from ..journal.entries import Entry
    from ..journal.folder import Journal
    from ..workflows.render_tests.open_test import Plan
    from ..workflows.render_tests.results import Result


def _plan_options(command: Callable[..., None]) -> Callable[..., None]:
    """Named as the fields of `Plan`."""
    options = (
        logs_option,
        click.option("--no-logs", is_flag=True, help="Take none of Claude's logs."),
        click.option(
            "--hypothesis",
            "hypotheses",
            multiple=True,
            metavar="ID",
            shell_complete=complete_id,
            help="Check its predictions. Repeatable.",
        ),
        click.option("--changed", metavar="TEXT", help="What is different this time."),
        click.option(
            "--host",
            metavar="HOST",
            help="desktop, claude.ai, ios, android or any other. Only desktop takes Claude's logs. "
            "Default: desktop, unless the tap names another client.",
        ),
        server_option,
        zone_option,
    )
    return reduce(lambda decorated, option: option(decorated), reversed(options), command)


def _result_options(command: Callable[..., None]) -> Callable[..., None]:
    """Named as the fields of `Result`, but for --notes and --json."""
    options = (
        click.option("--saw", type=click.Choice(SIGHTS), help="What you saw."),
        click.option(
            "--refreshed/--not-refreshed",
            default=None,
            help="Whether the tool list was refreshed, or Claude restarted.",
        ),
        click.option("--note", default="", metavar="TEXT", help="More on what you saw."),
        click.option(
            "--screenshot",
            "--attach",
            "screenshots",
            multiple=True,
            type=click.Path(path_type=Path),
            help="Kept out of git. Repeatable.",
        ),
        click.option("--probe", metavar="ID", shell_complete=complete_id, help="A saved probe to carry."),
        notes_option,
        json_option,
    )
    return reduce(lambda decorated, option: option(decorated), reversed(options), command)


@click.group()
def test() -> None:
    """Record a render test: start, send your prompt, stop."""


@test.command()
@click.argument("title", required=False)
@_plan_options
@click.option("--again", is_flag=True, help="Repeat the last test's settings.")
@click.option("--watch", is_flag=True, help="Show events until the test is stopped.")
@journal_option
def start(again: bool, watch: bool, journal_path: str | None, **given: Any) -> None:
    """Note where each log ends. Nothing keeps running.

    \b
    renderjournal test start "Without ui.domain" --changed "Removed it" --hypothesis trailing-slash
    renderjournal test start --again --changed "Sends appInfo" --watch
    """
    from ..workflows.render_tests.open_test import Plan, last_plan, start_test

    journal = open_journal(journal_path)
    test = start_test(journal, _planned(last_plan(journal) if again else Plan(title=""), given))
    files = counted(len(test.checkpoints), "log file")
    echo_err(f"Started {test.plan.title!r} in {host_name(test.plan.host)}, following {files}.")
    if test.plan.hypotheses:
        ledger = journal.read()
        echo_err(
            f"It tests {' and '.join(ledger.describe(ledger.find(each)) for each in test.plan.hypotheses)}."
        )
    echo_err("Send your prompt, then run:")
    echo_err("  renderjournal test stop --saw rendered|blank|text-only|error")
    if watch:
        from .stream import watch_test

        if watch_test(journal, test) and has_terminal():
            click.get_current_context().invoke(stop, journal_path=journal_path)


@test.command()
@_result_options
@click.option(
    "--logs", multiple=True, type=click.Path(), help="Also take all of this, such as a console export."
)
@journal_option
def stop(logs: tuple[str, ...], journal_path: str | None, **given: Any) -> None:
    """Store what was logged since the start, and check the predictions.

    \b
    renderjournal test stop --saw blank --refreshed --screenshot blank.png
    """
    from ..workflows.render_tests.open_test import current_test, no_open_test
    from ..workflows.render_tests.results import stop_test

    journal = open_journal(journal_path)
    running = current_test(journal)
    if running is None:
        raise no_open_test()
    _report(journal, stop_test(journal, _result(given), logs, test_id=running.id), given["as_json"])


@test.command()
@click.argument("title")
@since_option
@until_option
@_plan_options
@_result_options
@date_option
@journal_option
def record(
    since: str | None, until: str | None, day: dt.date | None, journal_path: str | None, **given: Any
) -> None:
    """Record a test afterwards, from a time span, a pasted console or only what you saw.

    \b
    renderjournal test record "After lunch" --since 13:00 --until 13:05 --saw blank
    pbpaste | renderjournal test record "In the browser" --host claude.ai --logs - --saw error
    renderjournal test record "On the phone" --host ios --saw blank
    """
    from ..workflows.render_tests.open_test import Plan
    from ..workflows.render_tests.results import record_test

    journal = open_journal(journal_path)
    entry = record_test(
        journal, _planned(Plan(title=""), given), _result(given), since=since, until=until, day=day
    )
    _report(journal, entry, given["as_json"])


@test.command()
@journal_option
def cancel(journal_path: str | None) -> None:
    """Drop the open test, and store nothing."""
    from ..workflows.render_tests.open_test import close_test

    close_test(open_journal(journal_path))
    echo_err("The test was dropped.")


def _report(journal: "Journal", entry: "Entry", as_json: bool) -> None:
    from ..workflows.views.journal_data import stored_test_json
    from .entry_view import show_test_result

    if as_json:
        emit_json(stored_test_json(journal, entry))
    else:
        show_test_result(entry, journal)
        echo(entry.id)


def _planned(base: "Plan", given: dict[str, Any]) -> "Plan":
    from msgspec.structs import replace

    return replace(base, **{name: given[name] for name in base.__struct_fields__ if given.get(name)})


def _result(given: dict[str, Any]) -> "Result":
    from ..workflows.render_tests.results import Result

    given = given | {"notes": read_notes(given["notes_file"])}
    result = Result(**{name: given[name] for name in Result.__struct_fields__})
    if given["saw"] is None:
        if not has_terminal():
            raise RenderJournalError("Say what you saw", f"Give --saw {'|'.join(SIGHTS)}.")
        result.saw = cast("Saw", _ask("What did you see?", *SIGHTS))
        if result.refreshed is None:
            answer = _ask("Was the tool list refreshed, or Claude restarted?", "y", "n", "?")
            result.refreshed = {"y": True, "n": False}.get(answer)
    return result


def _ask(question: str, *answers: str) -> str:
    """The start of an answer is enough."""
    while True:
        typed = str(click.prompt(f"{question} ({', '.join(answers)})", err=True)).strip().lower()
        if matches := [
            each for each in answers if typed and (each.startswith(typed) or typed.startswith(each))
        ]:
            return matches[0]
