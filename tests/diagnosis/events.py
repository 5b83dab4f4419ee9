"""Made-up events, for what diagnosis does whichever reader they came from."""

from datetime import timedelta

from renderjournal.core.events import Event, by_time
from renderjournal.diagnosis.diagnose import diagnose
from tests.lines import START


def event(at, kind, server=None, *, text="", **more):
    time = START + timedelta(seconds=at)
    return Event(
        kind=kind, text=text, file="a.log", time=time, seconds=time.timestamp(), server=server, **more
    )


def diagnosed(*events, **options):
    return diagnose(sorted(events, key=by_time), **options)


def raised(diagnosis):
    return [(finding.cause, finding.severity) for finding in diagnosis.findings]
