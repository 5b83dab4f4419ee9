"""Copy the starter notebooks, and open JupyterLab on them. Nothing here needs pandas."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ..core.errors import RenderJournalError
from ..core.storage import write_whole
from ..journal.folder import Journal

STARTERS = sorted(Path(__file__).with_name("starters").glob("*.ipynb"))
# It holds a `python3` kernel whose command is a bare `python`, for which Jupyter puts its own interpreter.
_KERNELS = Path(__file__).with_name("jupyter")


def folder_beside(journal: Journal) -> Path:
    """Return the notebooks' folder. It is not inside the journal's, which may not exist yet."""
    return journal.path.parent / f"{journal.path.name}-notebooks"


def copy_starters(folder: Path, notify: Callable[[str], None]) -> list[Path]:
    """Copy the starter notebooks and return their paths. A file that is there already is kept."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise RenderJournalError(f"{folder} is not a folder")
    for starter in STARTERS:
        copy, content = folder / starter.name, starter.read_bytes()
        if not os.path.lexists(copy):
            write_whole(copy, content)
        elif not copy.is_file() or copy.read_bytes() != content:
            notify(f"Kept your {copy.name}. For a fresh copy, rename or delete it.")
    return [folder / starter.name for starter in STARTERS]


def open_lab(notebook: Path, journal: Journal, jupyter_options: Sequence[str] = ()) -> None:
    """Run JupyterLab until it is shut down. Its token and its address are Jupyter's defaults."""
    os.environ["RENDERJOURNAL_DIR"] = str(journal.path)
    # First on the path, so that it wins over a `python3` kernel of the user's, which lacks this package.
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, (str(_KERNELS), os.getenv("JUPYTER_PATH"))))
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance([str(notebook), *jupyter_options])  # type: ignore[no-untyped-call]
