"""Turn a render test into an entry: its evidence, what the person saw, and how the predictions fared."""

import datetime as dt
import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from ..core.errors import RenderJournalError
from ..core.events import Event
from ..core.sharing import shared_name
from ..core.times import find_zone
from ..core.witnesses import Gap
from ..diagnosis.diagnose import Diagnosis, diagnose
from ..diagnosis.launches import app_version
from ..journal.capture import EvidenceCopy
from ..journal.entries import Entry, RenderTest, live_probe
from ..journal.folder import Journal
from ..journal.revisions import Revision
from ..journal.vocabulary import DESKTOP, Saw
from ..journal.writing import add_entry, own_words
from ..parsers.claude.prefix import Layout
from ..parsers.merge import Merger
from ..parsers.scan import scan
from ..parsers.tail import EventTail
from ..parsers.watched import watched_files
from .open_test import (
    OpenTest,
    Plan,
    checked_plan,
    close_test,
    current_test,
    file_stamps,
    no_open_test,
    paths_for,
)
from .predictions import Observed, judge_predictions
from .scanning import scan_logs


class Result(Struct, kw_only=True):
    """What a person says after a test."""

    saw: Saw
    refreshed: bool | None = None
    note: str = ""
    notes: str = ""
    screenshots: Sequence[Path] = ()
    probe: str | None = None
    """A saved probe, whose result the test carries."""


class _Witnessed(Struct, kw_only=True):
    """What the logs and the tap say about one test."""

    diagnosis: Diagnosis
    zone: dt.tzinfo | None = None
    gaps: Sequence[Gap] = ()
    started: dt.datetime | None = None
    stopped: dt.datetime | None = None
    app_version: str | None = None
    revision: Revision | None = None


def stop_test(
    journal: Journal, result: Result, more_logs: Sequence[str] = (), *, test_id: str | None = None
) -> Entry:
    """Store all that was written since the start, and the whole of `more_logs`, such as a console export.

    `test_id` names the test that the person answered for, which may have been stopped elsewhere meanwhile.
    """
    running = current_test(journal, test_id)
    if running is None:
        raise no_open_test()
    if os.path.exists(journal.entries_path / f"{running.id}.yaml"):
        close_test(journal)
        journal.notify("This test was already stored by a stop that was cut short.")
        return journal.read().find(running.id)
    witnessed = _since_start(journal, running, more_logs)
    entry = _store(journal, running.id, running.started.date(), running.plan, result, witnessed)
    close_test(journal)
    return entry


def _since_start(journal: Journal, running: OpenTest, more_logs: Sequence[str]) -> _Witnessed:
    plan, zone = running.plan, find_zone(running.plan.tz)
    tail = EventTail(running.paths, running.checkpoints, zone, journal.signatures(), journal.notify)
    events, gaps = tail.drain(), list(tail.gaps)
    # A last line without a newline is read at the stop. In a file that has not changed, it is an old one.
    unchanged = dict(running.stamps.items() & file_stamps(running.paths).items())
    events = [event for event in events if event.file not in unchanged]
    if more_logs:
        more = scan_logs(journal, more_logs, tz=plan.tz).require_whole(journal).scan
        events = Merger().merge([*events, *more.events])
        gaps += _losses(more.gaps)
    stopped = journal.now()
    return _Witnessed(
        diagnosis=diagnose(events, plan.server, gaps=gaps, now=stopped.timestamp()),
        zone=zone,
        gaps=gaps,
        started=running.started,
        stopped=stopped,
        app_version=app_version(events) or _last_launched(running.paths, zone),
        revision=running.revision,
    )


def _losses(gaps: Sequence[Gap]) -> list[Gap]:
    """The gaps in files. A web log that is missing altogether already leaves its stages unknown."""
    return [gap for gap in gaps if gap.file]


def _last_launched(paths: Sequence[str], zone: dt.tzinfo) -> str | None:
    main_logs = [name for name in watched_files(paths) if Layout.for_name(name).named_main]
    return app_version(scan(main_logs, zone).events)


def record_test(
    journal: Journal,
    plan: Plan,
    result: Result,
    *,
    since: str | None = None,
    until: str | None = None,
    day: dt.date | None = None,
) -> Entry:
    """Store a test that is already over: a span of the logs, a pasted console, or only what was seen."""
    plan = checked_plan(journal, plan)
    witnessed = _Witnessed(diagnosis=diagnose([]))
    if until and not (since or plan.logs):
        raise RenderJournalError("Say where the test begins", "Give --since with --until.")
    # Without a span, the folders that are not named would bring their whole history.
    usual = [path for path in paths_for(journal, plan) if since and os.path.exists(path)]
    if paths := list(dict.fromkeys([*plan.logs, *usual])):
        witnessed = _in_span(journal, plan, paths, since, until)
    elif plan.host == DESKTOP and not plan.no_logs:
        journal.notify("No logs are stored with this test. To store some, give --since or --logs.")
    now = journal.now()
    day = day or (witnessed.started or now).date()
    revision = journal.revision() if day == now.date() else None
    if revision and revision.committed <= (witnessed.started or now):  # or the test ran on an older commit
        witnessed.revision = revision
    return _store(journal, journal.new_id(day, plan.title), day, plan, result, witnessed)


def _in_span(
    journal: Journal, plan: Plan, paths: list[str], since: str | None, until: str | None
) -> _Witnessed:
    scanned = scan_logs(journal, paths, tz=plan.tz, since=since, until=until, server=plan.server)
    scanned.require_whole(journal)
    span, zone = scanned.span, scanned.scan.zone
    times = [event.time for event in scanned.diagnosis.events if event.time]
    started, stopped = (times[0], times[-1]) if times else (span.since, span.until)

    def is_until_then(event: Event) -> bool:
        return event.time is not None and (span.until is None or event.time <= span.until)

    return _Witnessed(
        diagnosis=scanned.diagnosis,
        zone=zone,
        gaps=_losses(scanned.scan.gaps),
        started=started and started.astimezone(zone),
        stopped=stopped and stopped.astimezone(zone),
        app_version=app_version(filter(is_until_then, scanned.scan.events)),
    )


def _store(
    journal: Journal, entry_id: str, day: dt.date, plan: Plan, result: Result, witnessed: _Witnessed
) -> Entry:
    test = _test(journal, plan, result, witnessed)
    evidence = EvidenceCopy(witnessed.zone).add_diagnosis(witnessed.diagnosis, witnessed.gaps)
    observed = Observed(test=test, diagnosis=witnessed.diagnosis, has_gaps=bool(witnessed.gaps))
    if plan.hypotheses or result.probe:
        ledger = journal.read()
        if result.probe:
            saved = ledger.find(result.probe)
            if not saved.probe:
                raise RenderJournalError(
                    f"{ledger.describe(saved)} is not a saved probe", "Save one with `probe --save`."
                )
            observed.probe = live_probe(saved.probe, journal.pieces(saved))
            evidence.add_probe(observed.probe)
        observed.logged_causes = {each.cause for each in journal.signatures().all if each.cause} | {
            "call-failed"
        }
        for hypothesis in filter(None, map(ledger.by_id.get, plan.hypotheses)):
            test.predictions += judge_predictions(hypothesis, observed)
    attachments = journal.attach(entry_id, result.screenshots)
    return add_entry(
        journal,
        "test",
        plan.title,
        id=entry_id,
        notes=result.notes,
        day=day,
        test=test,
        evidence=evidence,
        attachments=attachments,
    )


def _test(journal: Journal, plan: Plan, result: Result, witnessed: _Witnessed) -> RenderTest:
    revision = witnessed.revision
    experiments = {name for attempt in witnessed.diagnosis.attempts for name in attempt.experiments}
    return RenderTest(
        host=plan.host,
        saw=result.saw,
        server=shared_name(plan.server),
        changed=plan.changed,
        note=own_words(journal, result.note),
        started=witnessed.started,
        stopped=witnessed.stopped,
        app_version=shared_name(witnessed.app_version) if plan.host == DESKTOP else None,
        refreshed=result.refreshed,
        commit=revision.commit if revision else None,
        dirty=bool(revision and revision.dirty),
        experiments=sorted(experiments),
        hypotheses=plan.hypotheses,
    )
