"""`notebook`: the starter notebooks, in JupyterLab."""

from pathlib import Path
from typing import Annotated

import typer

from renderjournal.cli.options import JournalOption, open_journal
from renderjournal.cli.output import say, styled, tell


def notebook(
    jupyter_options: Annotated[
        list[str] | None, typer.Argument(metavar="[-- JUPYTER_OPTION...]", help="Passed on to JupyterLab.")
    ] = None,
    copy_to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the notebooks to this folder, and stop.")
    ] = None,
    journal: JournalOption = None,
) -> None:
    """Copy three starter notebooks beside the journal, and open them in JupyterLab.

    A copy that is there already is never replaced.

    \b
    renderjournal notebook
    renderjournal notebook --copy-to analysis
    renderjournal notebook -- --no-browser --port 8890
    """
    from renderjournal.notebooks.lab import copy_starters, folder_beside, open_lab

    if jupyter_options and (copy_to or not jupyter_options[0].startswith("-")):
        raise typer.BadParameter(
            f"Unexpected {jupyter_options[0]!r}. Give --copy-to DIR, or options for JupyterLab after --."
        )
    if copy_to:
        for path in copy_starters(copy_to.expanduser(), tell):
            say(styled(str(path)))
        return
    book = open_journal(journal)
    first, *_ = copy_starters(folder_beside(book), tell)
    tell(f"Opening JupyterLab on {first.parent}. Ctrl-C twice ends it.")
    open_lab(first, book, jupyter_options or ())
