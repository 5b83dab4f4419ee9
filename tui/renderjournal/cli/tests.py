"""`test`: record a render test."""

from pathlib import Path
from typing import Annotated, cast, get_args

import typer

from renderjournal.cli.choices import Saw
from renderjournal.cli.options import (
    DateOption,
    JournalOption,
    LogsOption,
    ServerOption,
    SinceOption,
    UntilOption,
    ZoneOption,
    complete_id,
    open_journal,
    parse_date,
)
from renderjournal.cli.output import has_terminal, say, tell
from renderjournal.parsers.errors import RenderJournalError
from renderjournal.parsers.text import counted

app = typer.Typer(
    help="Record a render test: start, send your prompt, stop.", no_args_is_help=True, rich_markup_mode=None
)

HypothesisOption = Annotated[
    list[str] | None,
    typer.Option(
        "--hypothesis", metavar="ID", help="Check its predictions. Repeatable.", autocompletion=complete_id
    ),
]
ChangedOption = Annotated[
    str, typer.Option(metavar="TEXT", help="What is different this time.", show_default=False)
]
HostOption = Annotated[
    str | None,
    typer.Option("--host", metavar="HOST", help="Default: claude. Others take logs only from --logs."),
]
SawOption = Annotated[Saw | None, typer.Option(help="What you saw.")]
RefreshedOption = Annotated[
    bool | None,
    typer.Option(
        "--refreshed/--not-refreshed", help="Whether the tool list was refreshed, or Claude restarted."
    ),
]
NoteOption = Annotated[str, typer.Option(metavar="TEXT", help="More on what you saw.", show_default=False)]
ScreenshotOption = Annotated[
    list[Path] | None,
    typer.Option("--screenshot", "--attach", metavar="FILE", help="Kept out of git. Repeatable."),
]
ProbeOption = Annotated[
    str | None,
    typer.Option("--probe", metavar="ID", help="A saved probe to carry.", autocompletion=complete_id),
]


@app.command()
def start(
    title: Annotated[str | None, typer.Argument(metavar="TITLE")] = None,
    logs: LogsOption = None,
    hypothesis: HypothesisOption = None,
    changed: ChangedOption = "",
    host: HostOption = None,
    server: ServerOption = None,
    tz: ZoneOption = None,
    again: Annotated[bool, typer.Option("--again", help="Repeat the last test's settings.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Show events until the test is stopped.")] = False,
    journal: JournalOption = None,
) -> None:
    """Note where each log ends. Nothing keeps running.

    \b
    renderjournal test start "Without ui.domain" --changed "Removed it" --hypothesis trailing-slash
    renderjournal test start --again --changed "Sends appInfo" --watch
    """
    from msgspec.structs import replace

    from renderjournal.journal.open_test import Plan, last_plan, start_test

    book = open_journal(journal)
    given = {
        "title": title,
        "logs": logs,
        "hypotheses": hypothesis,
        "changed": changed,
        "host": host,
        "server": server,
        "tz": tz,
    }
    plan = replace(
        last_plan(book) if again else Plan(title=""), **{key: value for key, value in given.items() if value}
    )
    test = start_test(book, plan)
    tell(
        f"Started {test.plan.title!r}, with {counted(len(test.marks), 'log file')} "
        f"marked. Send your prompt, then run:"
    )
    tell("  renderjournal test stop --saw rendered|blank|text-only|error")
    if watch:
        from renderjournal.cli.stream import watch_test

        if watch_test(book, test) and has_terminal():
            stop(journal=journal)


@app.command()
def stop(
    saw: SawOption = None,
    refreshed: RefreshedOption = None,
    note: NoteOption = "",
    screenshot: ScreenshotOption = None,
    probe: ProbeOption = None,
    logs: Annotated[
        list[str] | None,
        typer.Option("--logs", metavar="PATH", help="Also take all of this, such as a console export."),
    ] = None,
    journal: JournalOption = None,
) -> None:
    """Store what was logged since the start, and check the predictions.

    \b
    renderjournal test stop --saw blank --refreshed --screenshot blank.png
    """
    from renderjournal.cli.entry_view import tell_test_result
    from renderjournal.journal.open_test import current_test, no_open_test
    from renderjournal.journal.render_tests import Result, stop_test

    book = open_journal(journal)
    if current_test(book) is None:
        raise no_open_test()
    if saw is None and refreshed is None and has_terminal():
        saw = _ask_what_was_seen(saw)
        refreshed = {"y": True, "n": False}.get(
            _ask("Was the tool list refreshed, or Claude restarted?", "y", "n", "?")
        )
    result = Result(
        saw=_ask_what_was_seen(saw), refreshed=refreshed, note=note, screenshots=screenshot or (), probe=probe
    )
    entry = stop_test(book, result, logs or ())
    tell_test_result(entry, book)
    say(entry.id)


@app.command()
def record(
    title: Annotated[str, typer.Argument(metavar="TITLE")],
    saw: SawOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    logs: LogsOption = None,
    hypothesis: HypothesisOption = None,
    changed: ChangedOption = "",
    host: HostOption = None,
    server: ServerOption = None,
    refreshed: RefreshedOption = None,
    note: NoteOption = "",
    screenshot: ScreenshotOption = None,
    probe: ProbeOption = None,
    date: DateOption = None,
    tz: ZoneOption = None,
    journal: JournalOption = None,
) -> None:
    """Record a test afterwards, from a time span or a pasted console.

    \b
    renderjournal test record "After lunch" --since 13:00 --until 13:05 --saw blank
    pbpaste | renderjournal test record "On claude.ai" --logs - --saw error
    """
    from renderjournal.cli.entry_view import tell_test_result
    from renderjournal.journal.open_test import DEFAULT_HOST, Plan
    from renderjournal.journal.render_tests import Result, record_test

    book = open_journal(journal)
    plan = Plan(
        title=title,
        host=host or DEFAULT_HOST,
        changed=changed,
        server=server,
        hypotheses=hypothesis or [],
        logs=logs or [],
        tz=tz,
    )
    result = Result(
        saw=_ask_what_was_seen(saw), refreshed=refreshed, note=note, screenshots=screenshot or (), probe=probe
    )
    entry = record_test(book, plan, result, since=since, until=until, day=parse_date(date))
    tell_test_result(entry, book)
    say(entry.id)


@app.command()
def cancel(journal: JournalOption = None) -> None:
    """Drop the open test, and store nothing."""
    from renderjournal.journal.open_test import close_test

    close_test(open_journal(journal))
    tell("The test was dropped.")


def _ask_what_was_seen(given: Saw | None) -> Saw:
    if given is None and not has_terminal():
        raise RenderJournalError("Say what you saw", f"Give --saw {'|'.join(get_args(Saw))}.")
    return given or cast("Saw", _ask("What did you see?", *get_args(Saw)))


def _ask(question: str, *answers: str) -> str:
    """The start of an answer is enough."""
    while True:
        typed = str(typer.prompt(f"{question} ({', '.join(answers)})", err=True)).strip().lower()
        if matches := [
            each for each in answers if typed and (each.startswith(typed) or typed.startswith(each))
        ]:
            return matches[0]
