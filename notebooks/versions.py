"""Which version of the app was running when."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Unpack

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ..core.events import NO_TIME, Event
from ..core.secrets import redact
from ..diagnosis.launches import app_launches
from .columns import TEXT, TIME, from_rows
from .data import Data, Logs, Options, of_logs


def updates(source: Logs = None, **options: Unpack[Options]) -> pd.DataFrame:
    """A row for each launch with another version than the launch before it."""
    data = of_logs(source, **options)
    launches = _first_launches(data)
    rows = (
        {"time": launch.time, "previous": previous, "app_version": version}
        for (_, previous), (launch, version) in pairwise(launches)
        if data.scanned.span.holds(launch)
    )
    return from_rows({"time": TIME, "previous": TEXT, "app_version": TEXT}, rows, data.scanned.scan.zone)


def versions_at(data: Data, seconds: Sequence[float]) -> ExtensionArray:
    """Missing before the first launch that is logged, and for what has no time."""
    launches = _first_launches(data)
    starts = [*(launch.seconds for launch, _ in launches), NO_TIME]
    versions = pd.array([None, *(version for _, version in launches), None], dtype=TEXT)
    return versions.take(np.searchsorted(starts, seconds, side="right"))


def _first_launches(data: Data) -> list[tuple[Event, str]]:
    """From the whole scan, since the launch that a span ran under lies before it."""
    firsts: list[tuple[Event, str]] = []
    for launch in app_launches(data.scanned.scan.events):
        version = redact(launch.fields.get("version", ""))
        if launch.time and version and not (firsts and firsts[-1][1] == version):
            firsts.append((launch, version))
    return firsts
