"""`python -m docs.generate` rewrites the pages and the picture that are made from the product itself."""

import asyncio
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from renderjournal.core.findings import causes
from renderjournal.core.stages import STAGES
from renderjournal.demo.sample import make_sample
from renderjournal.parsers.claude.signatures import built_in
from renderjournal.workflows.record import markdown as md
from renderjournal.workflows.record.documents import full_record

DOCS = Path(__file__).parent
_CAUSES_INTRO = """\
# Causes and fixes

Every cause that the logs, the probe or the tap can name, in ladder order. This page is generated from
[causes.yaml](../../core/causes.yaml). A finding often has a more exact fix, with your
own URL or origin in it. [Logs](logs.md#how-sure-the-wording-is) explains *seen*, *fragment*,
*bundle* and *inferred*. `repo#N` is a GitHub issue or pull request."""


def causes_page() -> str:
    def blocks() -> Iterator[str]:
        yield _CAUSES_INTRO
        for stage in STAGES:
            of_stage = [cause for cause in causes().values() if cause.stage == stage]
            yield from [f"## Stage: {stage}"] if of_stage else []
            for cause in of_stage:
                yield f"### {cause.id}"
                yield f"**{md.text(cause.title)}** ({cause.severity}). {md.text(cause.explanation)}"
                yield _fix(cause.fix)
                for variant in cause.variants.values():
                    if variant.when and variant.fix:
                        yield f"{md.text(variant.detail)} {_fix(variant.fix)}"
                logged = [
                    f"{md.code(each.words[0])} ({each.wording})"
                    for each in built_in()
                    if each.cause == cause.id
                ]
                in_logs = f"*In the logs:* {', '.join(logged)}. " if logged else ""
                yield f"{in_logs}*Sources:* {md.text('; '.join(cause.sources))}."

    return "\n\n".join(blocks()) + "\n"


def _fix(fix: str) -> str:
    prose, _, pasted = fix.partition("\n")
    return f"*Fix:* {md.text(prose)}" + (f"\n\n{md.fenced(pasted)}" if pasted else "")


def example_record() -> str:
    with TemporaryDirectory() as folder:
        journal = make_sample(Path(folder)).journal
        return full_record(journal.read(), journal.config().title)


async def screenshot() -> str:
    from renderjournal.tui.demo import TourApp

    with TemporaryDirectory() as folder:
        app = TourApp(make_sample(Path(folder)))
        async with app.run_test(size=(148, 37)) as pilot:
            for key in ("z", "full_stop", "full_stop"):  # stop the clock, and go to the step with the tap
                await pilot.pause(1.5)
                await pilot.press(key)
            await pilot.pause(3)
            # Without its web fonts, so that viewing the README fetches nothing from a third party.
            return re.sub(
                r"@font-face \{.*?\}", "", app.export_screenshot(title="renderjournal demo"), flags=re.DOTALL
            )


PAGES = {"reference/causes.md": causes_page, "example-record.md": example_record}

if __name__ == "__main__":
    for name, make in {**PAGES, "images/live.svg": lambda: asyncio.run(screenshot())}.items():
        (DOCS / name).write_bytes(make().encode())
