"""Turn a render test into an entry: its evidence, what the person saw, and how the predictions fared."""

import datetime as dt
import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from ..core.errors import RenderJournalError
from ..core.sharing import shared_name
from ..core.snapshot import Snapshot
from ..core.times import find_zone
from ..diagnosis.diagnose import diagnose
from ..diagnosis.launches import app_version
from ..journal.capture import capture
from ..journal.entries import Capture, Entry, PredictionResult, RenderTest
from ..journal.folder import Journal, attach
from ..journal.predictions import judge
from ..journal.vocabulary import Saw
from ..journal.writing import add_entry, own_words
from ..parsers.claude.prefix import Layout
from ..parsers.merge import Merger
from ..parsers.scan import scan
from ..parsers.tail import EventTail
from ..parsers.watched import watched_files
from .open_test import (
    Plan,
    checked_plan,
    close_test,
    current_test,
    logs_for,
    no_open_test,
)
from .scanning import scan_logs


class Result(Struct, kw_only=True):
    """What a person says after a test."""

    saw: Saw
    refreshed: bool | None = None
    note: str = ""
    screenshots: Sequence[Path] = ()
    probe: str | None = None
    """Part of the id of a saved probe, whose snapshot the test carries."""


def stop_test(journal: Journal, result: Result, more_logs: Sequence[str] = ()) -> Entry:
    """Takes all that was written since the start, and the whole of `more_logs`, such as a console export."""
    running = current_test(journal)
    if running is None:
        raise no_open_test()
    if os.path.exists(journal.entries_path / f"{running.id}.yaml"):
        close_test(journal)
        journal.notify("This test was already stored by a stop that was cut short.")
        return journal.read().find(running.id)
    plan, zone = running.plan, find_zone(running.plan.tz)
    events = EventTail(running.paths, running.checkpoints, zone, journal.signatures(), journal.notify).drain()
    if more_logs:
        events = Merger().merge(
            [*events, *scan_logs(journal, more_logs, tz=plan.tz).require_whole(journal).scan.events]
        )
    main_logs = [name for name in watched_files(running.paths) if Layout.for_name(name).named_main]
    test = _test(journal, plan, result, running.started, journal.now())
    test.app_version = shared_name(app_version(events) or app_version(scan(main_logs, zone).events))
    captured = capture(diagnose(events, plan.server), zone)
    entry = _store(journal, running.id, running.started.date(), plan, test, captured, result)
    close_test(journal)
    return entry


def record_test(
    journal: Journal,
    plan: Plan,
    result: Result,
    *,
    since: str | None = None,
    until: str | None = None,
    day: dt.date | None = None,
) -> Entry:
    """A test that is already over: a span of the logs, a pasted console, or only what was seen."""
    plan = checked_plan(journal, plan)
    test, captured = _test(journal, plan, result, None, None), Capture()
    if logs_for(journal, plan):
        if not (plan.logs or since):
            raise RenderJournalError("Say which part of the logs is the test", "Give --since, or --logs.")
        scanned = scan_logs(journal, plan.logs, tz=plan.tz, since=since, until=until, server=plan.server)
        captured = capture(scanned.require_whole(journal).diagnosis, scanned.scan.zone)
        times = [event.time for event in captured.events if event.time]
        test.started, test.stopped = (times[0], times[-1]) if times else (None, None)
        until_then = (
            e
            for e in scanned.scan.events
            if e.time and (not scanned.span.until or e.time <= scanned.span.until)
        )
        test.app_version = shared_name(app_version(until_then))
        began = test.started or scanned.span.since
        day = day or (began.astimezone(scanned.scan.zone).date() if began else None)
    day = day or journal.now().date()
    return _store(journal, journal.new_id(day, plan.title), day, plan, test, captured, result)


def _test(
    journal: Journal, plan: Plan, result: Result, start: dt.datetime | None, stop: dt.datetime | None
) -> RenderTest:
    return RenderTest(
        host=plan.host,
        saw=result.saw,
        server=shared_name(plan.server),
        changed=plan.changed,
        note=own_words(journal, result.note),
        started=start,
        stopped=stop,
        refreshed=result.refreshed,
        hypotheses=plan.hypotheses,
    )


def _store(
    journal: Journal,
    entry_id: str,
    day: dt.date,
    plan: Plan,
    test: RenderTest,
    captured: Capture,
    result: Result,
) -> Entry:
    snapshot: Snapshot | None = None
    if plan.hypotheses or result.probe:
        ledger = journal.read()
        if result.probe and not (snapshot := ledger.find(result.probe).probe):
            raise RenderJournalError(
                f"{result.probe!r} is not a saved probe", "Save one with `probe --save`."
            )
        logged = {each.cause for each in journal.signatures().all if each.cause} | {"call-failed"}
        test.predictions = [
            PredictionResult(
                hypothesis=entry.id,
                prediction=each,
                outcome=judge(each, test.saw, captured, snapshot, logged),
            )
            for entry in filter(None, map(ledger.by_id.get, plan.hypotheses))
            for each in entry.predicts
        ]
    if captured.attempts:  # the one stage that only a person can speak for
        captured.attempts[-1].stages["visible"] = "passed" if test.saw == "rendered" else "failed"
    attachments = attach(journal, entry_id, result.screenshots)
    return add_entry(
        journal,
        "test",
        plan.title,
        id=entry_id,
        day=day,
        test=test,
        capture=captured,
        probe=snapshot,
        attachments=attachments,
    )
