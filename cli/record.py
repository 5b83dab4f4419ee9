"""`record`: the journal as Markdown."""

import sys
from pathlib import Path

import click

from .options import (
    complete_id,
    journal_option,
    open_journal,
)
from .output import echo_err


@click.command()
@click.option("--output", "-o", metavar="FILE", type=click.Path(path_type=Path), help="Write to this file.")
@click.option("--brief", is_flag=True, help="Only where it stands, for a CLAUDE.md or AGENTS.md.")
@click.option("--issue", metavar="ID", shell_complete=complete_id, help="An entry as a bug report.")
@click.option(
    "--check",
    is_flag=True,
    help="Exit 1 if the file is out of date. Default: the one last written, or RECORD.md.",
)
@journal_option
def record(
    output: Path | None, brief: bool, issue: str | None, check: bool, journal_path: str | None
) -> None:
    """Write the forensic record, as Markdown.

    \b
    renderjournal record -o RECORD.md
    renderjournal record -o RECORD.md --check
    renderjournal record --issue second-try
    """
    from ..workflows.record import bug_report, documents, files

    if brief and issue:
        raise click.UsageError("Choose --brief or --issue, not both.")
    journal = open_journal(journal_path)
    ledger = journal.read()
    if issue:
        document = bug_report.bug_report(ledger, issue)
    else:
        document = (documents.brief if brief else documents.full_record)(ledger, journal.config().title)
    if check:
        paths = [output] if output else files.find_records(journal) or [Path(files.DEFAULT_NAME)]
        stale = [path for path in paths if not files.is_current(path, document)]
        which = f"--issue {issue} " if issue else "--brief " if brief else ""
        for path in stale:
            state = "out of date" if path.exists() else "missing"
            echo_err(f"{path} is {state}. Write it with `renderjournal record {which}-o {path}`.")
        if stale:
            sys.exit(1)
        echo_err(f"{', '.join(map(str, paths))} is up to date.")
    elif output:
        files.save_document(journal, output, document)
        if not (brief or issue):
            files.remember_record(journal, output)
        echo_err(f"Wrote {output}.")
    else:
        sys.stdout.buffer.write(document.encode())  # as bytes, so that Windows adds no carriage returns
        sys.stdout.buffer.flush()
