"""`record`: the journal as Markdown."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from renderjournal.cli.options import JournalOption, complete_id, open_journal
from renderjournal.cli.output import tell


def record(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    brief: Annotated[
        bool, typer.Option("--brief", help="Only where it stands, for a CLAUDE.md or AGENTS.md.")
    ] = False,
    issue: Annotated[
        str | None,
        typer.Option(metavar="ID", help="One test or probe as a bug report.", autocompletion=complete_id),
    ] = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="Exit 1 if the file is out of date. Default file: the journal's RECORD.md."
        ),
    ] = False,
    journal: JournalOption = None,
) -> None:
    """Write the forensic record, as Markdown.

    \b
    renderjournal record -o RECORD.md
    renderjournal record -o RECORD.md --check
    renderjournal record --issue second-try
    """
    from renderjournal.journal.record import documents, files

    if brief and issue:
        raise typer.BadParameter("Choose --brief or --issue, not both.")
    book = open_journal(journal)
    ledger = book.read()
    if issue:
        document = documents.bug_report(ledger, issue)
    else:
        document = (documents.brief if brief else documents.full_record)(ledger, book.config().title)
    if check:
        path = output or book.path / files.DEFAULT_NAME
        if not files.is_current(path, document):
            tell(
                f"{path} is {'out of date' if path.exists() else 'missing'}. "
                f"Write it with `renderjournal record -o`."
            )
            raise typer.Exit(1)
        tell(f"{path} is up to date.")
    elif output:
        files.save_document(output, document)
        tell(f"Wrote {output}.")
    else:
        sys.stdout.buffer.write(document.encode())  # as bytes, so that Windows adds no carriage returns
        sys.stdout.buffer.flush()
