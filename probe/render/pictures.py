"""Add what only a screenshot can tell to what `look.js` reads in the page.

If no value from the call can be read, the screenshot is compared with that of the idle widget: the same view,
run once more without any call.
"""

import io
import re
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from PIL import Image, ImageChops, ImageFilter

from ...diagnosis.trace import Picture
from ..calls import ToolCall

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels of the frame."""

_FAINT = 10
"""The difference in a colour channel, out of 255, up to which two pixels look alike."""
_LINEAR = [round(255 * (level / 255) ** 2.2) for level in range(256)]
_FEW_PIXELS = 8
_SPINNER_SIZE = 120
_MARGIN = 16
"""Pixels around something that moves, into which it may also move."""


class TextBlock(Struct):
    """A run of text, and where it stands."""

    text: str
    box: Box


class Survey(Struct):
    """Where things stand in the page."""

    boxes: list[Box]
    """Of each text."""
    spinners: list[Box]
    """Whatever has an animation without end, or is marked as a progress indicator."""
    painted: bool
    inner_overflow: float


class Reading(Struct):
    """What `look.js` makes of the page's texts."""

    picture: Picture
    readable: list[TextBlock]
    data: list[TextBlock]
    """Those that hold a value from the call, legible or not."""
    old: list[str]
    """The texts that were there before the call, or are there without it."""
    fresh: list[str]
    placeholders: list[str]
    errors: list[str]


def decode_screenshot(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png)).convert("RGB")


def is_invisible(image: Image.Image, box: Box) -> bool:
    """Text that is out of the picture is given the benefit of the doubt: it takes scrolling."""
    part = _part_of(image, box)
    return bool(part and _is_one_colour(part))


def _part_of(image: Image.Image, box: Box) -> Image.Image | None:
    left, top = max(box[0], 0), max(box[1], 0)
    right, bottom = min(box[2], image.width), min(box[3], image.height)
    is_inside = right - left >= 2 and bottom - top >= max((box[3] - box[1]) / 2, 1)
    return image.crop((left, top, right, bottom)) if is_inside else None


def _contrast(part: Image.Image) -> float:
    """Between its lightest and its darkest pixel, by WCAG's formula."""
    luminance = part.point(_LINEAR * 3).convert("L", (0.2126, 0.7152, 0.0722, 0))
    extremes: Any = luminance.getextrema()
    return float((extremes[1] / 255 + 0.05) / (extremes[0] / 255 + 0.05))


@dataclass
class Screen:
    """A widget at one moment: its screenshot, and the text that can really be read in that."""

    png: bytes
    image: Image.Image
    survey: Survey
    reading: Reading
    has_loops: bool

    @property
    def text(self) -> str:
        """The readable text, one line for each block."""
        return "\n".join(each.text for each in self.reading.readable)

    @property
    def is_blank(self) -> bool:
        """Whether it is all one colour. A full-frame canvas in a strong colour is a picture, though."""
        if not _is_one_colour(self.image):
            return False
        channels = self.image.crop((0, 0, 1, 1)).tobytes()
        return bool(self.survey.boxes) or max(channels) - min(channels) < 64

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
        return {each.text for screen in self.screens for each in screen.reading.readable}


def complete_picture(screen: Screen, idle: IdleWidget | None, *, is_built_in: bool) -> Picture:
    """Say what a screen shows. Without `idle`, `changed` is unknown unless the page's text settles it.

    With `is_built_in`, the view holds its own copy of the call's input, and draws that without the call.
    """
    reading = screen.reading
    changed: bool | None = None
    if reading.picture.changed or (is_built_in and not reading.placeholders):
        changed = True
    elif idle:
        ignored = idle.texts.union(reading.placeholders)
        changed = _has_new_words(reading.fresh, reading.old) or _has_new_ink(screen, idle, ignored)
    return replace(
        reading.picture,
        is_blank=screen.is_blank,
        changed=changed,
        error_text=" ".join((reading.errors or reading.fresh)[:3]),
        text=screen.text,
        contrasts=_contrasts(screen),
        has_own_data=reading.picture.has_own_data or bool(idle and idle.fetched_data),
    )


def _contrasts(screen: Screen) -> dict[str, float]:
    """A text that stands twice is as legible as its better copy."""
    parts = ((each.text, _part_of(screen.image, each.box)) for each in screen.reading.data)
    return dict(sorted(((text, _contrast(part)) for text, part in parts if part), key=lambda each: each[1]))


# ---- Text


def _has_new_words(new: list[str], old: list[str]) -> bool:
    """Digits and dots are left out, since those are what a clock or a text spinner changes."""
    known = {word for text in old for word in re.findall(r"[^\W\d_]+", text)}
    return any(word not in known for text in new for word in re.findall(r"[^\W\d_]{2,}", text))


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


def are_defaults_built_in(call: ToolCall, html: bytes) -> bool:
    """Only a default as long as a script or a document proves it. The two copies often drift apart."""
    defaults = [value for name, value in call.arguments.items() if name not in call.check.arguments]
    documents = [each for each in defaults if isinstance(each, str) and len(each) >= 200]
    lines = [line.strip() for each in documents for line in each.splitlines()[:50] if len(line) >= 20]
    return sum(line.encode(errors="replace") in html for line in lines) > len(lines) / 2


# ---- Pixels


def _has_new_ink(screen: Screen, idle: IdleWidget, ignored: set[str]) -> bool | None:
    """Whether something is drawn that the idle widget lacks. None if too much moves by itself to tell."""
    before = idle.screens[-1]
    ink = _difference(screen.image, before.image)
    if not _is_one_colour(screen.image):
        # Only where this screen has contours: a placeholder that merely went away is nothing drawn.
        ink = ImageChops.darker(ink, _contours(screen.image))
    moving = idle.moving_rows if screen.has_loops else []
    spinners = [box for box in screen.survey.spinners if _is_small(box) or before.survey.spinners]
    for left, top, right, bottom in [*moving, *spinners]:
        ink.paste(0, (left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN))
    for each in screen.reading.readable:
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
