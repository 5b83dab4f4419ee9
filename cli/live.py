"""The commands that follow logs as they grow: `watch`, `demo`, and the bare command."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from ..core.errors import RenderJournalError
from ..core.text import counted
from .options import (
    journal_option,
    open_journal,
    paths_argument,
    raw_option,
    server_option,
    zone_option,
)
from .output import echo, echo_err, has_terminal


@click.command()
@paths_argument
@server_option
@click.option("--plain", is_flag=True, help="A line for each new event, instead of the TUI.")
@click.option("--json", "as_json", is_flag=True, help="A line of JSON for each new event.")
@zone_option
@raw_option
@journal_option
def watch(
    paths: tuple[str, ...],
    server: str | None,
    plain: bool,
    as_json: bool,
    tz: str | None,
    raw: bool,
    journal_path: str | None,
) -> None:
    """Follow the logs in the TUI, or as a line for each new event.

    \b
    renderjournal watch --server reports
    renderjournal watch --json | jq .kind
    """
    from ..core.times import find_zone
    from ..parsers.watched import checkpoint_ends

    if plain and as_json:
        raise click.UsageError("Choose --plain or --json, not both.")
    journal = open_journal(journal_path)
    places = journal.log_paths(paths)
    checkpoints = checkpoint_ends(places)  # before anything slow, so that no line slips by
    for path in places if paths else ():
        _require_followable(path, stdin_allowed=(plain or as_json) and len(places) == 1)
    zone, signatures = find_zone(tz), journal.signatures()
    if not (plain or as_json) and has_terminal():
        from ..tui.app import RenderJournalApp
        from ..tui.state.session import Session

        RenderJournalApp(Session(journal, places, checkpoints, zone, signatures, server, tz)).run()
        return
    from ..parsers.tail import EventTail
    from . import stream

    show = partial(stream.show_json if as_json else stream.show_line, raw=raw)
    if places == ["-"]:
        stream.stream_stdin(zone, signatures, server, show)
        return
    files = counted(len(checkpoints), "file")
    echo_err(f"Watching {files} in {', '.join(places)}. Time zone: {zone}. Ctrl-C ends it.")
    with suppress(KeyboardInterrupt):
        stream.stream_events(EventTail(places, checkpoints, zone, signatures, echo_err), zone, server, show)


def _require_followable(path: str, *, stdin_allowed: bool) -> None:
    from ..parsers.listing import ARCHIVES

    if path == "-" and stdin_allowed:
        return
    is_special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    if path == "-" or is_special or path.lower().endswith(ARCHIVES):
        raise RenderJournalError(
            f"Cannot follow {path}: it is no plain file or folder", "Read it with `renderjournal scan`."
        )
    if not os.path.exists(path):
        echo_err(f"{path} does not exist yet. Waiting for it.")


def open_tui(context: click.Context) -> None:
    if not has_terminal():
        raise RenderJournalError(
            "The TUI needs a terminal", "Try `renderjournal scan`, `watch --plain` or `--help`."
        )
    context.invoke(watch)


@click.command()
@click.option(
    "--keep",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Put the sample in this folder, and leave it there.",
)
def demo(keep: Path | None) -> None:
    """Tour a made-up investigation. Without a terminal, print its scan and its record.

    \b
    renderjournal demo
    """
    from tempfile import TemporaryDirectory

    from ..demo.sample import SAMPLE_NOTICE, make_sample

    with TemporaryDirectory(prefix="renderjournal-demo-", ignore_cleanup_errors=True) as temporary:
        sample = make_sample(keep or Path(temporary))
        if has_terminal():
            from ..tui.demo import TourApp

            TourApp(sample).run()
            return
        from ..workflows.record.documents import full_record
        from ..workflows.scanning import scan_logs
        from .scan_report import show_report

        echo(f"{SAMPLE_NOTICE}\n")
        echo("The scan, as it was on the day of the third test:\n")
        show_report(
            scan_logs(sample.journal, [str(sample.logs)], tz="UTC", until=sample.THIRD_TEST_DAY),
            sample.journal,
        )
        echo("\nThe record, at the end:\n")
        echo(full_record(sample.journal.read(), sample.journal.config().title))
