"""Decide from a screenshot and the page's text whether a widget drew something from the call.

There are two ways to tell. If a value from the call can be read in the screenshot, it did. Otherwise the
screenshot is compared with that of the idle widget: the same view, run once more without any call.
"""

import io
import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from msgspec import Struct
from PIL import Image, ImageChops, ImageFilter

from ...diagnosis.metadata import Json
from ...diagnosis.trace import Picture
from ..calls import ToolCall
from ..masking import leaves

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels of the frame."""

_FAINT = 10
"""The difference in a colour channel, out of 255, up to which two pixels look alike."""
_FEW_PIXELS = 8
_HALF_A_LINE = 8
_SPINNER_SIZE = 120
_MARGIN = 16
"""Pixels around something that moves, into which it may also move."""
_VALUES_KEPT = 5000

# These two know only English. A placeholder or an error in another language counts as a change.
_WAITING = re.compile(
    r"(?i)\W*(?:(?:still )?(?:loading|waiting|awaiting|fetching|connecting|initiali[sz]ing)\b(?!:).{0,60}"
    r"|please wait.{0,40}|[a-z]+ing\b.{0,60}(?:\.\.\.|…))"
)
_ERROR = re.compile(
    r"(?i)^\W*(?:\w*error|failed|oops)\s*(?:$|[:!.(-]|loading|while|fetching|rendering|parsing)"
    r"|\b(?:went wrong|error (?:has )?occurred|unexpected error|failed to|unable to|could(?: not|n['\u2019]t)"
    r"|cannot (?:read|load|display|render)|(?:load|loading|request|fetch|render|connection) failed"
    r"|no (?:\w+ )?(?:data|results?|content)|(?:invalid|missing) (?:\w+ )?(?:data|result|response))\b"
    r"|(?-i:\b(?:undefined|NaN|Invalid Date)\b|\[object Object\])"
)
_LONGEST_ERROR = 300


class TextBlock(Struct):
    """A run of text, and where it stands."""

    text: str
    box: Box


class Contents(Struct):
    """What `watch.js` finds in the page."""

    texts: list[TextBlock]
    texts_before: list[str]
    """The page's texts when the tool's input arrived."""
    spinners: list[Box]
    """Whatever has an animation without end, or is marked as a progress indicator."""
    painted: bool
    has_controls: bool


class Screen:
    """A widget at one moment: its screenshot, and the text that can really be read in that.

    `is_own_height` says that the widget asked for this height, so that text below it is cut off.
    """

    def __init__(self, png: bytes, contents: Contents, *, has_loops: bool, is_own_height: bool) -> None:
        self.png = png
        self.image = Image.open(io.BytesIO(png)).convert("RGB")
        self.contents = contents
        self.has_loops = has_loops
        readable = [each for each in contents.texts if not self._is_invisible(each.box)]
        lowest = self.image.height - _HALF_A_LINE if is_own_height else math.inf
        self.texts = [each for each in readable if each.box[1] <= lowest]
        self.cut_off_texts = [each.text for each in readable if each.box[1] > lowest]

    @property
    def text(self) -> str:
        """The readable text, one line for each block."""
        return "\n".join(each.text for each in self.texts)

    @property
    def is_blank(self) -> bool:
        """Whether it is all one colour. A full-frame canvas in a strong colour is a picture, though."""
        if not _is_one_colour(self.image):
            return False
        channels = self.image.crop((0, 0, 1, 1)).tobytes()
        return bool(self.contents.texts) or max(channels) - min(channels) < 64

    def displays(self, wanted: str) -> bool:
        """Tell whether the text is there, whatever its case and spacing, which CSS may change."""
        return _squeezed(wanted) in _squeezed(self.text)

    def png_down_to(self, height: int) -> bytes:
        """Return the screenshot as a host with a frame of this height would show it."""
        if height >= self.image.height:
            return self.png
        file = io.BytesIO()
        self.image.crop((0, 0, self.image.width, height)).save(file, "PNG")
        return file.getvalue()

    def _is_invisible(self, box: Box) -> bool:
        """Text that is out of the picture is given the benefit of the doubt: it takes scrolling."""
        left, top = max(box[0], 0), max(box[1], 0)
        right, bottom = min(box[2], self.image.width), min(box[3], self.image.height)
        if right - left < 2 or bottom - top < (box[3] - box[1]) / 2:
            return False
        return _is_one_colour(self.image.crop((left, top, right, bottom)))


@dataclass
class IdleWidget:
    """The view when it gets no call, in one or more screens over time."""

    screens: list[Screen]
    fetched_data: bool
    moving_rows: list[Box] = field(init=False, default_factory=list)
    """Whole rows, since a clock's digits and a progress bar reach further than a few screens show."""

    def __post_init__(self) -> None:
        last = self.screens[-1].image
        for screen in self.screens[:-1]:
            rows = bytes(_difference(last, screen.image).getprojection()[1])
            self.moving_rows += [(0, run.start(), last.width, run.end()) for run in re.finditer(b"\1+", rows)]

    @property
    def texts(self) -> set[str]:
        """Every text that it showed."""
        return {each.text for screen in self.screens for each in screen.texts}


class CallValues:
    """The strings and numbers of a call, by which its data is recognised on the screen."""

    def __init__(self, call: ToolCall, results: list[Json], html: bytes) -> None:
        payloads = [payload for result in results for payload in _payloads(result)]
        self._errors = _recognisable(each for each in payloads if _reports_failure(each))
        self.result_is_error = any(map(_reports_failure, _payloads(call.result)))
        self._arguments = _recognisable([call.arguments])
        self._results = _recognisable(payloads) - self._arguments - self._errors
        self._expected = [_squeezed(each) for each in call.check.expect_text]
        self.are_built_in = _are_built_in(call, html)
        """The view holds its own copy of the schema's defaults, so it draws them without the call too."""

    def is_placeholder(self, text: str) -> bool:
        """Tell whether a text says that the widget is waiting, and is not data such as "Loading dock"."""
        return bool(_WAITING.fullmatch(text)) and not self.are_in([text], counting_arguments=False)

    def is_error(self, text: str) -> bool:
        """Tell whether a text reads like an error message, and is not one that the person expects."""
        if len(text) > _LONGEST_ERROR or self._is_expected(text):
            return False
        return bool(_ERROR.search(text)) or _holds_any(text, self._errors)

    def are_in(self, texts: list[str], *, counting_arguments: bool) -> bool:
        """Tell whether any value stands in these texts."""
        text = "\n".join(texts)
        if self._is_expected(text) or _holds_any(text, self._results):
            return True
        return counting_arguments and _holds_any(text, self._arguments)

    def _is_expected(self, text: str) -> bool:
        return any(each in _squeezed(text) for each in self._expected)


def read_picture(screen: Screen, values: CallValues, idle: IdleWidget | None) -> Picture:
    """Say what a screen shows. Without `idle`, `changed` is unknown unless a value can be read."""
    old = {*screen.contents.texts_before, *(idle.texts if idle else ())}
    texts = [each.text for each in screen.texts]
    placeholders = set(filter(values.is_placeholder, texts))
    new = [text for text in texts if text not in old and text not in placeholders]
    errors = [text for text in new if values.is_error(text)]
    has_error = bool(errors) or values.result_is_error
    # An error screen often repeats what was asked for, so there an argument proves nothing.
    shows_data = values.are_in([text for text in new if text not in errors], counting_arguments=not has_error)
    changed: bool | None = None
    if shows_data or errors or (values.are_built_in and not placeholders):
        changed = True
    elif idle:
        changed = _has_new_words(new, old) or _has_new_ink(screen, idle, ignored=idle.texts | placeholders)
    return Picture(
        is_blank=screen.is_blank,
        changed=changed,
        shows_data=shows_data,
        is_waiting=bool(placeholders),
        error_text=" ".join(errors[:3]),
        data_is_cut_off=not shows_data and values.are_in(screen.cut_off_texts, counting_arguments=False),
        result_is_error=values.result_is_error,
        has_controls=screen.contents.has_controls,
        has_own_data=bool(idle and idle.fetched_data) or values.are_in(texts, counting_arguments=False),
        text_length=len(screen.text),
    )


# ---- Text


def _has_new_words(new: list[str], old: set[str]) -> bool:
    """Digits and dots are left out, since those are what a clock or a text spinner changes."""
    known = {word for text in old for word in re.findall(r"[^\W\d_]+", text)}
    return any(word not in known for text in new for word in re.findall(r"[^\W\d_]{2,}", text))


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


def _holds_any(text: str, values: set[str]) -> bool:
    text = text.casefold()
    return any(value in text and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text) for value in values)


def _payloads(result: Json) -> Iterator[Any]:
    yield result.get("structuredContent")
    yield result.get("_meta")
    for block in result.get("content") or ():
        text = block.get("text", "")
        with suppress(ValueError, RecursionError):
            text = json.loads(text)
        yield text


def _are_built_in(call: ToolCall, html: bytes) -> bool:
    """Only a default as long as a script or a document proves it. The two copies often drift apart."""
    defaults = [value for name, value in call.arguments.items() if name not in call.check.arguments]
    documents = [each for each in defaults if isinstance(each, str) and len(each) >= 200]
    lines = [line.strip() for each in documents for line in each.splitlines()[:50] if len(line) >= 20]
    return sum(line.encode(errors="replace") in html for line in lines) > len(lines) / 2


def _reports_failure(payload: Any) -> bool:
    """Many tools return their failure as data, without `isError`."""
    if not isinstance(payload, dict):
        return False
    if isinstance(payload.get("error"), str | dict) and payload["error"]:
        return True
    return payload.get("status") == "error" or payload.get("ok") is False or payload.get("success") is False


def _recognisable(payloads: Iterable[Any]) -> set[str]:
    """A value of one or two characters may stand in any text by chance."""
    first = islice(leaves(list(payloads)), _VALUES_KEPT)
    values = (" ".join(leaf[:400].casefold().split()[:8]) for leaf in first)
    return {value for value in values if len(value) >= 3}


# ---- Pixels


def _has_new_ink(screen: Screen, idle: IdleWidget, ignored: set[str]) -> bool | None:
    """Whether something is drawn that the idle widget lacks. None if too much moves by itself to tell."""
    before = idle.screens[-1]
    ink = _difference(screen.image, before.image)
    if not _is_one_colour(screen.image):
        # Only where this screen has contours: a placeholder that merely went away is nothing drawn.
        ink = ImageChops.darker(ink, _contours(screen.image))
    moving = idle.moving_rows if screen.has_loops else []
    spinners = [box for box in screen.contents.spinners if _is_small(box) or before.contents.spinners]
    for left, top, right, bottom in [*moving, *spinners]:
        ink.paste(0, (left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN))
    for each in screen.texts:
        if each.text in ignored:
            ink.paste(0, (each.box[0] - 2, each.box[1] - 2, each.box[2] + 2, each.box[3] + 2))
    if ink.histogram()[255] > _FEW_PIXELS:
        return True
    return False if all(box[3] - box[1] <= _SPINNER_SIZE for box in moving) else None


def _is_small(box: Box) -> bool:
    return min(box[2] - box[0], box[3] - box[1]) <= _SPINNER_SIZE


def _is_one_colour(image: Image.Image) -> bool:
    ranges: Any = image.getextrema()
    return all(highest - lowest <= _FAINT for lowest, highest in ranges)


def _difference(image: Image.Image, other: Image.Image) -> Image.Image:
    """A mask of the size of `image`, white where the two differ."""
    red, green, blue = ImageChops.difference(image, other.crop((0, 0, *image.size))).split()
    largest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return largest.point(lambda value: 255 * (value > _FAINT))


def _contours(image: Image.Image) -> Image.Image:
    # Eight pixels apart, so that a smooth gradient counts as well as an edge.
    steps = (_difference(image, ImageChops.offset(image, shift, shift)) for shift in (8, -8))
    sharp = _difference(image, image.filter(ImageFilter.BoxBlur(1)))
    return ImageChops.lighter(sharp, ImageChops.darker(*steps))
