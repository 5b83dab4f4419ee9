"""Which reruns a widget gets: possible cures if it did not draw, and a harsh host if it did."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from ...diagnosis.hosts.csp import is_loopback
from ...diagnosis.hosts.policy import is_source
from ...diagnosis.hosts.profiles import Host
from ...diagnosis.reruns import (
    HARSH,
    PHONE_WIDTH,
    SHORT_FRAME,
    SUSPECTS,
    crash_of,
    harms,
    meant_key,
    recording,
)
from ...diagnosis.trace import CODE_AND_DATA, Change, MissingField, Rerun, Violation, WidgetTrace
from .rerun import Conditions

Play = Callable[[Conditions], Awaitable[WidgetTrace]]

_MOST_GRANTS = 4
_MOST_FILLS = 2
_KEYWORDS = {"eval": "'unsafe-eval'", "wasm-eval": "'wasm-unsafe-eval'"}
_GRANTED = {f"{kind}-src" for kind in ("script", "worker", "connect", "frame", "style", "img", "media")}
_FALLBACKS = {"worker-src": "script-src"}


class Experiments:
    """Runs the reruns of one widget, side by side where they do not depend on each other."""

    def __init__(self, first: WidgetTrace, conditions: Conditions, play: Play) -> None:
        self._first, self._play = first, play
        self._same = replace(conditions, is_rerun=True)

    async def seek_cause(self) -> None:
        """Remove each suspect alone."""
        first = self._first
        trials = [self._rerun(("grant",), granted=each) for each in _grants(first)]
        if self._same.host.is_opaque and not first.handshake.was_rejected:
            trials.append(self._rerun(("own-origin",)))
        if first.got_result and not any(each.kind in CODE_AND_DATA for each in first.unblocked_failures):
            trials = [self._rerun(("late-result",)), self._record_then_fill(), *trials]
        first.reruns = [rerun for each in await asyncio.gather(*trials) for rerun in each]
        if plain := recording(first):
            first.caught = [
                each for each in plain.caught if all(each.text != e.text for e in first.exceptions)
            ]

    async def stress(self, pinned: Sequence[Change]) -> None:
        """Run it under all harsh conditions but the `pinned`, and if that breaks it, under each alone."""
        host = self._same.host
        changes = tuple(each for each in HARSH if each not in pinned and _is_harsher(each, host))
        [together] = await self._rerun((*changes, "recorder"))
        suspects = {each for harm in harms(self._first, together.trace) for each in SUSPECTS[harm]}
        alone = await asyncio.gather(*(self._rerun((each,)) for each in changes if each in suspects))
        self._first.reruns = [together, *(rerun for [rerun] in alone)]

    async def _record_then_fill(self) -> list[Rerun]:
        [plain] = await self._rerun(("recorder",))
        fields = [each for each in plain.trace.missing_fields if each.is_in_data or each.elsewhere]
        crash = crash_of(plain.trace)
        suspects = [each for each in reversed(fields) if crash or meant_key(each) or each.collection]
        fills = await asyncio.gather(
            *(self._rerun(("fill",), filled=each) for each in suspects[:_MOST_FILLS])
        )
        return [plain, *(rerun for [rerun] in fills)]

    async def _rerun(
        self,
        changes: tuple[Change, ...],
        granted: Violation | None = None,
        filled: MissingField | None = None,
    ) -> list[Rerun]:
        conditions = replace(self._same, fill=filled)
        for change in changes:
            conditions = _changed(conditions, change, granted)
        if self._first.is_sound:
            conditions = replace(conditions, finds_caught_errors=False, needs_data=self._first.shows_data)
        return [Rerun(changes, await self._play(conditions), granted, filled)]


def _grants(trace: WidgetTrace) -> Iterator[Violation]:
    """Allowing loopback would cure a development URL, and that is no fix."""
    grants = dict.fromkeys(
        each.as_grant for each in trace.violations if each.matters or each.url in _KEYWORDS
    )
    useful = (each for each in grants if each.directive in _GRANTED and _is_grantable(each.url))
    yield from sorted(useful, key=lambda each: not each.matters)[:_MOST_GRANTS]


def _is_grantable(source: str) -> bool:
    return source in _KEYWORDS or (":" in source and is_source(source) and not is_loopback(source))


def _is_harsher(change: Change, host: Host) -> bool:
    return {
        "dark": host.theme != "dark",
        "narrow": host.width > PHONE_WIDTH,
        "short-frame": host.first_height > SHORT_FRAME and not host.fits_page,
        "opaque": not host.is_opaque,
    }.get(change, True)


def _changed(conditions: Conditions, change: Change, granted: Violation | None) -> Conditions:
    host = conditions.host
    of_host: dict[Change, dict[str, Any]] = {
        "dark": {"theme": "dark"},
        "narrow": {"width": PHONE_WIDTH},
        "short-frame": {"first_height": SHORT_FRAME},
        "opaque": {"sandbox": host.sandbox.replace("allow-same-origin", "")},
        "own-origin": {"sandbox": f"{host.sandbox} allow-same-origin"},
        "grant": {"csp": _with_grant(host.csp, granted) if granted else host.csp},
    }
    of_run: dict[Change, dict[str, Any]] = {
        "late-result": {"delivery": "late"},
        "result-at-once": {"delivery": "at-once"},
        "recorder": {"records_fields": True, "finds_caught_errors": True},
        "fill": {"records_fields": True, "finds_caught_errors": True},
    }
    return replace(conditions, host=replace(host, **of_host.get(change, {})), **of_run.get(change, {}))


def _with_grant(csp: dict[str, str], granted: Violation) -> dict[str, str]:
    directive = granted.directive
    sources = csp.get(directive) or csp.get(_FALLBACKS.get(directive, "")) or csp.get("default-src", "")
    sources = sources.replace("'none'", "")
    return csp | {directive: f"{sources} {_KEYWORDS.get(granted.url, granted.url)}"}
