"""`notebook`: the starter notebooks, in JupyterLab."""

from pathlib import Path

import click

from .options import (
    journal_option,
    open_journal,
)
from .output import echo, echo_err, styled


@click.command()
@click.argument("jupyter_options", nargs=-1, metavar="[-- JUPYTER_OPTION...]")
@click.option(
    "--copy-to",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Write the notebooks to this folder, and stop.",
)
@journal_option
def notebook(jupyter_options: tuple[str, ...], copy_to: Path | None, journal_path: str | None) -> None:
    """Open three starter notebooks in JupyterLab.

    They are copied beside the journal. A copy that is there already is never replaced.

    \b
    renderjournal notebook
    renderjournal notebook --copy-to analysis
    renderjournal notebook -- --no-browser --port 8890
    """
    from ..notebooks.lab import copy_starters, folder_beside, open_lab

    if jupyter_options and (copy_to or not jupyter_options[0].startswith("-")):
        raise click.UsageError(
            f"Unexpected {jupyter_options[0]!r}. Give --copy-to DIR, or options for JupyterLab after --."
        )
    if copy_to:
        for path in copy_starters(copy_to.expanduser(), echo_err):
            echo(styled(str(path)))
        return
    journal = open_journal(journal_path)
    first, *_ = copy_starters(folder_beside(journal), echo_err)
    echo_err(f"Opening JupyterLab on {first.parent}. Ctrl-C twice ends it.")
    open_lab(first, journal, jupyter_options or ())
