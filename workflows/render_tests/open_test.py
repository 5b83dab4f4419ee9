"""The render test that is under way. It is a file, so no process has to keep running."""

import datetime as dt
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from ...core.errors import RenderJournalError
from ...core.storage import write_whole
from ...core.user_folder import tap_folder
from ...journal.folder import Journal
from ...journal.revisions import Revision
from ...journal.vocabulary import DESKTOP, host_id
from ...journal.writing import own_words
from ...parsers.checkpoints import Checkpoint
from ...parsers.files import open_log
from ...parsers.listing import ARCHIVES
from ...parsers.watched import checkpoint_ends, watched_files

T = TypeVar("T")


class Plan(Struct, kw_only=True):
    """What a person says before a test."""

    title: str
    host: str = ""
    is_host_assumed: bool = False
    """No host was given, so it is Claude Desktop unless the tap names another client."""
    changed: str = ""
    server: str | None = None
    hypotheses: list[str] = []
    logs: list[str] = []
    no_logs: bool = False
    tz: str | None = None


class OpenTest(Struct, kw_only=True):
    id: str
    """Chosen now, so that a stop which is killed and repeated writes one entry."""
    plan: Plan
    started: dt.datetime
    paths: list[str]
    checkpoints: list[Checkpoint] = field(name="marks")
    stamps: dict[str, tuple[int, int]] = {}
    """Each file's size and time of change at the start."""
    revision: Revision | None = None


def checked_plan(journal: Journal, plan: Plan) -> Plan:
    """The plan with whole ids, absolute paths and the host's one name."""
    title = own_words(journal, plan.title)
    if not title:
        raise RenderJournalError("A test needs a title")
    if plan.tz:
        from ...core.times import find_zone

        find_zone(plan.tz)
    ledger = journal.read() if plan.hypotheses else None
    hypotheses = [ledger.find(part) for part in plan.hypotheses] if ledger else []
    for entry in hypotheses:
        if entry.kind != "hypothesis":
            raise RenderJournalError(f"{entry.id} is of the kind {entry.kind}, not a hypothesis")
    if plan.no_logs and plan.logs:
        raise RenderJournalError("Choose --logs or --no-logs, not both")
    return msgspec.structs.replace(
        plan,
        title=title,
        host=host_id(own_words(journal, plan.host)),
        is_host_assumed=not plan.host.strip(),
        changed=own_words(journal, plan.changed),
        hypotheses=list(dict.fromkeys(entry.id for entry in hypotheses)),
        logs=[path if path == "-" else os.path.abspath(os.path.expanduser(path)) for path in plan.logs],
    )


def paths_for(journal: Journal, plan: Plan) -> list[str]:
    """Where a test looks besides the logs that it names. Only Claude Desktop writes Claude's logs."""
    if plan.host == DESKTOP and not (plan.logs or plan.no_logs):
        return journal.log_paths()
    return [str(tap_folder())]


def start_test(journal: Journal, plan: Plan) -> OpenTest:
    """Note where each log ends, and which commit the project is at."""
    if running := current_test(journal):
        raise RenderJournalError(
            f"The test {running.plan.title!r} is still open, since {running.started:%Y-%m-%d %H:%M}",
            "End it with `renderjournal test stop`, or drop it with `renderjournal test cancel`.",
        )
    plan = checked_plan(journal, plan)
    for path in plan.logs:
        if path == "-" or path.lower().endswith(ARCHIVES):
            raise RenderJournalError(
                f"Cannot follow {path}", "Use `renderjournal test record` for finished logs."
            )
    if plan.logs and not any(map(os.path.exists, plan.logs)):
        journal.notify(f"{plan.logs[0]} does not exist yet. It is read at the stop, if it does by then.")
    paths, started = list(dict.fromkeys([*plan.logs, *paths_for(journal, plan)])), journal.now()
    test = OpenTest(
        id=journal.new_id(started.date(), plan.title),
        plan=plan,
        started=started,
        paths=paths,
        checkpoints=checkpoint_ends(paths),
        stamps=file_stamps(paths),
        revision=journal.revision(),
    )
    journal.local_folder(journal.state_path.name)
    write_whole(_open_path(journal), msgspec.json.encode(test))
    return test


def file_stamps(paths: Sequence[str]) -> dict[str, tuple[int, int]]:
    """The size and the time of change of each file that the paths stand for."""
    return {name: (status.st_size, status.st_mtime_ns) for name, status in watched_files(paths).items()}


def current_test(journal: Journal, expected_id: str | None = None) -> OpenTest | None:
    """The open test. With `expected_id` it must be that one, so that no answer lands in another test."""
    test = _read_state(_open_path(journal), OpenTest)
    if expected_id and (test is None or test.id != expected_id):
        raise RenderJournalError("This test was stopped elsewhere", "Your answer was not stored.")
    return test


def close_test(journal: Journal) -> None:
    """End the open test. Its settings stay behind for `--again`."""
    try:
        os.replace(_open_path(journal), journal.state_path / "last-test.json")
    except FileNotFoundError:
        raise no_open_test() from None


def no_open_test() -> RenderJournalError:
    """The error for a stop without a start."""
    return RenderJournalError("No test is open", "Start one with `renderjournal test start TITLE`.")


def last_plan(journal: Journal) -> Plan:
    """The last test's settings, without what was changed for it."""
    if last := _read_state(journal.state_path / "last-test.json", OpenTest):
        host = "" if last.plan.is_host_assumed else last.plan.host
        return msgspec.structs.replace(last.plan, changed="", host=host)
    for entry in reversed(journal.read().entries):
        if entry.test:
            test = entry.test
            return Plan(title=entry.text, host=test.host, server=test.server, hypotheses=test.hypotheses)
    raise RenderJournalError("There is no earlier test to repeat")


def _open_path(journal: Journal) -> Path:
    return journal.state_path / "open-test.json"


def _read_state(path: Path, into: type[T]) -> T | None:
    try:
        with open_log(str(path)) as file:  # on Windows, a plain read would block a stop in another process
            return msgspec.json.decode(file.read(), type=into)
    except FileNotFoundError:
        return None
    except (OSError, msgspec.DecodeError) as error:
        raise RenderJournalError(
            f"Cannot read {path}: {error}", "Delete it, and start the test again."
        ) from None
