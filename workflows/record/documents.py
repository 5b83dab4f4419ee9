"""The whole record, and its brief."""

from collections.abc import Iterator

from ...core.errors import RenderJournalError
from ...core.sharing import WITHHELD
from ...core.text import counted, one_line
from ...journal.compare import describe_commit
from ...journal.entries import Entry
from ...journal.ledger import Ledger
from ...journal.status import Answer, HostResult, Standing, standing, standing_next_step
from ..views.entries import LinkView, answer_caveats, caveats, describe_proof
from ..views.ladders import LADDER_LEGEND
from . import markdown as md
from .files import sealed
from .graph import graph_blocks
from .timeline import Citer, timeline_blocks

_OPEN_TITLE = "Why the widget does not render: the forensic record"
_SOLVED_TITLE = "Why the widget failed, and what fixed it: the forensic record"
_BRIEF_ITEMS = 12
_HOW_TO_READ = (
    "Each day below says what was known on that day. A claim that fell stays where it was made, with a note "
    f"under it on what overturned it. In the ladders: {LADDER_LEGEND}. Unknown means that this witness has "
    "no evidence for the stage, and a mount is not a render."
)
_WITHHELD = (
    "Free text from logs and servers can hold secrets, so a note in square brackets gives only its kind "
    "and size. The author can read it with `renderjournal show`, and add it with `renderjournal publish`."
)


def full_record(ledger: Ledger, title: str = "") -> str:
    """Where the investigation stands, then how it got there, day by day."""
    _require_whole(ledger)
    citer, now = Citer(ledger), standing(ledger)
    blocks = [f"# {md.text(_title(title, now))}", "## Where this stands", *_standing_blocks(now, citer)]
    if ledger.entries:
        days = list(timeline_blocks(citer))
        blocks += ["## How it got there", f"{_extent(ledger)} {_HOW_TO_READ}", *withheld_note(days)]
        blocks += [*graph_blocks(ledger), *days]
    return sealed(blocks)


def brief(ledger: Ledger, title: str = "") -> str:
    """Only where it stands, short enough for a `CLAUDE.md` or `AGENTS.md`."""
    _require_whole(ledger)
    now = standing(ledger)
    as_of = f", as of {md.day(ledger.entries[-1].date)}" if ledger.entries else ""
    source = f"From “{md.text(_title(title, now))}”{as_of}. `renderjournal show H1` prints an entry in full."
    blocks = _standing_blocks(now, Citer(ledger, linked=False), _BRIEF_ITEMS)
    return sealed(["## Where this stands", *blocks, source])


def _require_whole(ledger: Ledger) -> None:
    if ledger.problems:
        title = f"The record would leave out {counted(len(ledger.problems), 'part')} of the journal"
        raise RenderJournalError(title, "Fix this first:" + "".join(f"\n{each}" for each in ledger.problems))


def _title(configured: str, now: Standing) -> str:
    return configured or (_SOLVED_TITLE if now.answers else _OPEN_TITLE)


def _extent(ledger: Ledger) -> str:
    first, last = ledger.entries[0].date, ledger.entries[-1].date
    span = md.day(first) if first == last else f"{md.day(first)} to {md.day(last)}"
    kinds = [entry.kind for entry in ledger.entries if entry.id not in ledger.retractions]
    hypotheses = counted(kinds.count("hypothesis"), "hypothesis", "hypotheses")
    return f"{span}: {hypotheses} and {counted(kinds.count('test'), 'render test')}."


def withheld_note(blocks: list[str]) -> list[str]:
    """The sentence that explains withheld text, if these blocks have any."""
    return [_WITHHELD] if any(WITHHELD in block for block in blocks) else []


def _standing_blocks(now: Standing, citer: Citer, most: int | None = None) -> Iterator[str]:
    for answer in now.answers:
        yield from _answer_blocks(answer, citer)
    if now.hosts:
        yield "**The latest result in each host:**"
        yield "\n".join(_host_item(host, citer) for host in now.hosts)
    elif not now.last_test:
        yield "No render test has been recorded, so no render has been seen."
    if now.next_step:
        yield f"**Next step:** {_summary(now.next_step, citer)}"
    elif step := standing_next_step(citer.ledger, now):
        yield f"**Next step:** {step}"
    listed = {entry.id for entries in now.sections.values() for entry in entries[-(most or 0) :]}
    listed |= {answer.hypothesis.id for answer in now.answers}
    for heading, entries in now.sections.items():
        shown = entries[-(most or 0) :]
        items = [f"- {_summary(entry, citer, listed)}" for entry in shown]
        if len(shown) < len(entries):
            items.append(f"- And {len(entries) - len(shown):,} older ones, in the full record.")
        yield f"### {heading}"
        yield "\n".join(items)


def _host_item(host: HostResult, citer: Citer) -> str:
    words = md.text(f"{host.test.host_name}: {host.words}")
    return f"- {words} ({citer.cite(host.entry)}, {md.day(host.entry.date)})."


def _answer_blocks(answer: Answer, citer: Citer) -> Iterator[str]:
    cause = md.text(md.sentence(answer.conclusion.headline))
    amendments = answer_caveats(citer.ledger, answer)
    yield " ".join(
        [
            f"**Cause:** {cause} ({citer.cite(answer.hypothesis)})",
            *(_caveat(each, citer, set()) for each in amendments),
        ]
    )
    yield f"**Fix:** {md.paragraphs(md.sentence(answer.fix))}"
    commit = describe_commit(answer.proof.test) if answer.proof.test else ""
    proof = describe_proof(answer) + (f", on commit {commit}" if commit else "")
    yield f"**Proof:** On {md.day(answer.proof.date)} {md.text(proof)} ({citer.cite(answer.proof)})."


def _summary(entry: Entry, citer: Citer, listed: set[str] | None = None) -> str:
    """An entry's first line and its caveats. What is `listed` itself is only cited, so it is said once."""
    said = set() if listed is None else listed
    line = f"{md.text(md.sentence(one_line(entry.headline, 400)))} ({citer.cite(entry)})"
    return "\n".join([line, *(f"  - {_caveat(link, citer, said)}" for link in caveats(citer.ledger, entry))])


def _caveat(link: LinkView, citer: Citer, said: set[str]) -> str:
    """A fallen entry's words are not repeated as a reason."""
    note = f"{link.words} {citer.cite(link.other)}"
    if link.because:
        return f"{note}: {md.text(md.sentence(one_line(link.because, 400)))}"
    if link.other.id in said or not citer.ledger.stands(link.other):
        return f"{note}."
    said.add(link.other.id)
    return f"{note}: {md.text(md.sentence(one_line(link.headline, 400)))}"
