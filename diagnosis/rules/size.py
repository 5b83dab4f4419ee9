"""Does the frame fit the widget?"""

from collections.abc import Iterator

from ...core.findings import Finding
from ..hosts.profiles import Host
from ..reruns import PHONE_WIDTH
from ..trace import CLIPPING_SLACK, WidgetTrace
from .finding import make_finding, said


def size(trace: WidgetTrace, host: Host) -> Iterator[Finding]:
    """Name a frame that never stops growing, or that is too low by the widget's own doing."""
    frame = trace.frame
    if frame.keeps_growing:
        text = "After each resize, its content was taller than its frame again"
        yield make_finding("size-runaway", said(text, trace.uri))
        return
    if frame.is_fullscreen or not (
        trace.settled and trace.got_result and frame.height and frame.content_height
    ):
        return
    text = f"Its content is {frame.content_height:.0f} px tall, and its frame {frame.height:.0f} px"
    evidence = said(text, trace.uri)
    if frame.reports_size is False:
        if trace.is_cut_off or frame.content_height > frame.height + CLIPPING_SLACK:
            yield make_finding("size-never-reported", evidence, "never-sent")
    elif trace.is_cut_off and (frame.reported_height or 0) <= frame.height + CLIPPING_SLACK:
        yield make_finding("size-never-reported", evidence, "cuts-off")
    elif frame.is_far_too_low:
        yield make_finding("size-never-reported", evidence, "scrolls")


def width(trace: WidgetTrace, host: Host) -> Iterator[Finding]:
    """Note a page that is wider than its frame, also on a phone. A person can scroll to the rest."""
    narrow = (each.trace for each in trace.reruns if "narrow" in each.changes)
    if trace.frame.scrolls_sideways:
        yield make_finding("content-clipped", said("The page is wider than its frame", trace.uri), "scrolls")
    elif any(each.frame.scrolls_sideways for each in narrow):
        text = f"The page is wider than a frame of {PHONE_WIDTH} px"
        yield make_finding("content-clipped", said(text, trace.uri), "scrolls")
