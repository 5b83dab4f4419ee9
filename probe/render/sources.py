"""Give each exception its code: in the original file if a source map tells, and else around its column."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin
from urllib.request import urlopen

import anyio
from msgspec.structs import replace
from playwright.async_api import Error, Response

from ...core.events import Evidence
from ...core.text import one_line
from ...diagnosis.hosts.csp import origin_of
from ...diagnosis.trace import ScriptError, WidgetTrace
from ..target import BUILD_FOLDERS, Target
from .source_maps import Original, SourceMap

_FRAME = re.compile(r"\n    at (?:.*\()?(https?://\S+):(\d+):(\d+)\)?")
_MAP_LINK = re.compile(r"//[#@] sourceMappingURL=([^\s<'\"`]+)\s*$")
_SCRIPT = re.compile(r"(?is)<script\b[^>]*>(.*?)</script")
_BUILD_FOLDERS = (*BUILD_FOLDERS, "public", "static", "assets")
_ERRORS_LOCATED, _FRAMES_TRIED, _MAPS_TRIED = 3, 8, 12
_LARGEST_MAP = 50 * 2**20
_FETCH_MILLISECONDS = 5000
_AROUND = 70


class _Place(NamedTuple):
    """A place in a script, counted from 0."""

    script: str
    line: int
    column: int
    url: str
    """Empty for a script that stands in the view."""

    @property
    def code(self) -> str:
        return "".join(self.script.split("\n")[self.line : self.line + 1])


class Sources:
    """Finds the code for the errors of one probe."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._maps: dict[str, SourceMap | None] = {}

    async def locate(self, trace: WidgetTrace, html: bytes, scripts: Mapping[str, Response]) -> None:
        """Fill in the `code` of the first errors of each kind, while the page still has its scripts."""
        for errors in (trace.exceptions, trace.caught, trace.console_errors if not trace.drew else []):
            for number, error in enumerate(errors[:_ERRORS_LOCATED]):
                errors[number] = replace(error, code=await self._code_of(error, trace, html, scripts))

    async def _code_of(
        self, error: ScriptError, trace: WidgetTrace, html: bytes, scripts: Mapping[str, Response]
    ) -> Evidence | None:
        places = []
        for url, line, column in _FRAME.findall(error.stack)[:_FRAMES_TRIED]:
            if origin_of(url) == trace.origin:
                places.append(_in_page(html.decode(errors="replace"), int(line) - 1, int(column) - 1))
            elif url in scripts:
                with suppress(Error, UnicodeError):
                    places.append(_Place(await scripts[url].text(), int(line) - 1, int(column) - 1, url))
                    await self._fetch_map(places[-1], scripts[url])
        if not places:
            return None
        found = await anyio.to_thread.run_sync(lambda: [self._original(place) for place in places])
        # A library mostly throws because of what the widget's own code gave it.
        if own := next((each for each in found if each and "node_modules" not in each.file), found[0]):
            file = re.sub(r"^(?:\w+://[^/]*/|\.{1,2}/)+", "", own.file)
            text = f"{file}:{own.line}:{own.column + 1}: {_excerpt(own.text, own.column)}"
            return Evidence(text=text, shared="Its code", file=file, line=own.line)
        place = places[0]
        text = f"At column {place.column + 1:,}: {_excerpt(place.code, place.column)}"
        return Evidence(text=text, shared="Its code", file=trace.uri, line=error.line)

    async def _fetch_map(self, place: _Place, script: Response) -> None:
        """Only from where the script itself came."""
        url = urljoin(place.url, _link_of(place))
        if url != place.url and origin_of(url) == origin_of(place.url) and url not in self._maps:
            self._maps[url] = None
            reply = await script.frame.page.request.get(url, timeout=_FETCH_MILLISECONDS, max_redirects=0)
            self._maps[url] = SourceMap.read(await reply.body())

    def _original(self, place: _Place) -> Original | None:
        maps = filter(None, self._maps_for(place))
        return next(
            filter(None, (each.original(place.line, place.column, place.code) for each in maps)), None
        )

    def _maps_for(self, place: _Place) -> Iterator[SourceMap | None]:
        link = _link_of(place)
        if link.startswith("data:"):
            if link not in self._maps:
                self._maps[link] = None
                with suppress(ValueError), urlopen(link) as inline:
                    self._maps[link] = SourceMap.read(inline.read())
            yield self._maps[link]
            return
        yield self._maps.get(urljoin(place.url, link))
        named = [path for path in self._built_maps if path.name == link.rpartition("/")[2]]
        for path in (named or self._built_maps)[:_MAPS_TRIED]:
            if str(path) not in self._maps:
                self._maps[str(path)] = None
                with suppress(OSError):
                    self._maps[str(path)] = SourceMap.read(path.read_bytes())
            yield self._maps[str(path)]

    @cached_property
    def _built_maps(self) -> list[Path]:
        """The maps in the build folders here and beside the server's files, the newest first."""
        roots = self._target.projects
        folders = (
            each
            for root in roots
            for name in _BUILD_FOLDERS
            for each in (root / name, *root.glob(f"*/{name}"))
        )
        found = {}
        for folder in folders:
            with suppress(OSError):
                for path in (
                    () if folder.parent.name == "node_modules" else islice(folder.rglob("*js.map"), 500)
                ):
                    if (stat := path.stat()).st_size <= _LARGEST_MAP:
                        found[path] = stat.st_mtime
        return sorted(found, key=found.__getitem__, reverse=True)


def _in_page(html: str, line: int, column: int) -> _Place:
    """A browser counts from the page's start, and a source map from the script's."""
    html = html.replace("\r\n", "\n")
    at = sum(len(each) + 1 for each in html.split("\n")[:line]) + column
    for script in _SCRIPT.finditer(html):
        if script.start(1) <= at <= script.end(1):
            text = script[1].lstrip("\n")
            before = html[script.end(1) - len(text) : at]
            return _Place(text, before.count("\n"), len(before.rpartition("\n")[2]), "")
    return _Place(html, line, column, "")


def _link_of(place: _Place) -> str:
    link = _MAP_LINK.match(place.script, max(place.script.rfind("sourceMappingURL=") - 4, 0))
    return link[1] if link else ""


def _excerpt(code: str, column: int) -> str:
    before, after = code[max(column - _AROUND, 0) : column], code[column : column + _AROUND]
    return one_line(f"{'…' * (column > _AROUND)}{before}▶{after}{'…' * (len(code) > column + _AROUND)}", 200)
