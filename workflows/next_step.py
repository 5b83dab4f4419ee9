"""What to do next: after a scan, after a render test, and in an investigation that names no next step.

A step is a line of prose. Any further lines are commands to paste.
"""

import re
import shlex
import sys
from collections.abc import Collection, Sequence

from msgspec import Struct

from ..core.errors import RenderJournalError
from ..core.findings import Finding, first_broken_first
from ..core.secrets import redact
from ..diagnosis.attempts import Attempt
from ..diagnosis.names import same_name
from ..journal.capture import live_finding
from ..journal.entries import Entry, RenderTest
from ..journal.folder import Journal
from ..journal.ledger import Ledger
from ..journal.predictions import offered_links
from ..journal.status import Standing
from ..journal.vocabulary import DESKTOP, Relation
from ..parsers.claude.config import configured_servers

NO_ATTEMPT = (
    "No tool call was logged. Name the connector in your prompt: tools with a view may need an opt-in. "
    "Run `renderjournal doctor` to see whether these logs are the fresh ones. "
    "Some host messages reach only DevTools: save its console to a file and scan that."
)
_CACHE = "Claude caches the tool list, and each view by its URI, so quit Claude or change the URI first."
_NOT_REFRESHED = "The host may not have seen your change, since it caches the tool list."
_SHOWN = "The tap saw the widget paint. Look at it, and record what you saw with `renderjournal test`."
_STUCK = {
    "waiting-for-approval": (
        "An approval prompt may still be waiting in Claude. Answer it: nothing logs the answer."
    ),
    "never-sent": "Claude never sent the call to the server. Send the prompt again, and allow the call.",
}
# By what is known of the attempt. Each leads into a `probe` command.
_ASK_THE_SERVER = {
    "failed": "The host gave no cause. Ask the server:",
    "never-answered": "The server has not answered the call. See whether it answers the probe:",
    "mounted": (
        "A mount is not a render. If the frame is blank, the likely causes log nothing: a rejected or "
        "unfinished handshake, zero height or a script error. Run this, then add --render:"
    ),
    "no-mount-seen": (
        "No frame mounted. The tool may link no view, or the host may hold a cached tool list: choose "
        '"Refresh tools list" or add the connector again. A server registered through .mcp.json or a plugin '
        "shows no apps: put it in claude_desktop_config.json. To check the link:"
    ),
    "no-web-log": (
        "Mounts and host errors are only in claude.ai-web.log or the DevTools console. Scan that too, "
        "or ask the server:"
    ),
    "blank": (
        "A blank frame means that the tool was called and its view was mounted. The likely causes log "
        "nothing: a rejected or unfinished handshake, zero height or a script error. "
        "Run this, then add --render:"
    ),
    "error": (
        "Copy the error that you saw, or the DevTools console, and give it to `renderjournal scan -`. "
        "Then ask the server:"
    ),
    "text-only": (
        "Only text appeared. The model may not have called the tool, so name the connector in your prompt. "
        "Or the tool links no view, or the host holds a cached tool list. To check the link:"
    ),
}


class LinkOffer(Struct):
    """A link that a test's results suggest. Only the person makes it."""

    relation: Relation
    hypothesis: str
    words: str
    command: str


def next_step_after(journal: Journal, attempt: Attempt | None, leading: Finding | None = None) -> str:
    """For a person who saw no widget. `leading` is the finding that the report leads with."""
    if attempt is None:
        return _fix_step([leading] if leading else []) or NO_ATTEMPT
    # A server that has died since is what the next prompt will meet.
    is_newer = leading and leading.time and attempt.time and leading.time > attempt.time
    since_then = [leading] if leading and is_newer and leading.stage == "server" else []
    if step := _fix_step(since_then) or _fix_step(attempt.findings):
        return step
    if attempt.verdict == "shown":
        return _SHOWN
    situation: str = attempt.stuck or attempt.verdict
    if situation == "no-mount-seen" and attempt.web_log_missing:
        situation = "no-web-log"
    return _STUCK.get(situation) or _ask_the_server(journal, situation, attempt.server, attempt.tool)


def next_step_after_test(journal: Journal, ledger: Ledger, entry: Entry) -> str:
    """What the person saw comes first: the logs may have missed the very call that they looked at."""
    test, attempt = entry.test, entry.attempt
    if test is None:
        return ""
    if test.saw == "rendered":
        return _conclude_step(ledger, entry, test)
    if step := _fix_step([live_finding(each) for each in entry.findings]):
        return step
    situation: str = test.saw
    server, tool = test.server, None
    if attempt:
        named_server, _, named_tool = attempt.name.rpartition(":")
        if named_server:
            server, tool = named_server, named_tool
        if test.saw == "text-only" or attempt.verdict in ("failed", "mounted"):
            situation = attempt.stuck or attempt.verdict
    elif test.saw == "text-only" and test.host == DESKTOP and test.started:
        return NO_ATTEMPT
    step = _STUCK.get(situation) or _ask_the_server(journal, situation, server, tool)
    return f"{_NOT_REFRESHED} {step}" if test.changed and not test.refreshed else step


def link_offers(ledger: Ledger, entry: Entry) -> list[LinkOffer]:
    """For each hypothesis that a test settles, the link to make."""
    offers = []
    for hypothesis_id, relation in offered_links(entry.test).items() if entry.test else ():
        if hypothesis := ledger.by_id.get(hypothesis_id):
            words = f"this test {relation} {ledger.describe(hypothesis)}."
            command = f"renderjournal link {ledger.label(entry)} {relation} {ledger.label(hypothesis)}"
            offers.append(LinkOffer(relation, hypothesis_id, words, command))
    return offers


def standing_next_step(ledger: Ledger, now: Standing) -> str:
    """A step that follows from the journal alone, so it is the same everywhere. It holds no user text."""
    failing = [host for host in now.hosts if host.test.saw != "rendered" and not host.test.experiments]
    if now.answers and all(host.entry.order < now.answers[-1].proof.order for host in failing):
        return ""
    if questions := now.sections.get("Open questions"):
        label = ledger.label(questions[-1])
        return (
            f"Test {label}: make its change, then run `renderjournal test start TITLE --hypothesis {label}`."
        )
    if not now.hosts:
        return "Record a render test: `renderjournal test start TITLE`."
    if not failing and any(host.test.shows_a_render for host in now.hosts):
        return "Say what the cause was: `renderjournal conclude HYPOTHESIS --fix TEXT --verified-by TEST`."
    if holding := [each for each in now.sections.get("Claims that hold", ()) if each.kind == "hypothesis"]:
        return f"Fix what {ledger.label(holding[-1])} describes, and test again."
    return (
        "Find a new lead with `renderjournal probe --render`, or repeat the test through `renderjournal tap`."
    )


def _conclude_step(ledger: Ledger, entry: Entry, test: RenderTest) -> str:
    confirmed = [offer.hypothesis for offer in link_offers(ledger, entry) if offer.relation == "confirms"]
    if not (confirmed and test.shows_a_render):
        return ""
    command = (
        f'conclude {ledger.labels[confirmed[0]]} --fix "WHAT YOU CHANGED" --verified-by {ledger.label(entry)}'
    )
    return f"If that was the cause, say so, and the record will open with it:\nrenderjournal {command}"


def _fix_step(findings: Sequence[Finding]) -> str:
    for finding in first_broken_first(findings):
        if finding.severity == "error" and not finding.is_vague:
            step = f"Apply the fix for {finding.cause}, then send the prompt again."
            return step if finding.stage == "server" else f"{step} {_CACHE}"
    return ""


def _ask_the_server(journal: Journal, situation: str, server: str | None, tool: str | None) -> str:
    prose = _ASK_THE_SERVER.get(situation, _ASK_THE_SERVER["failed"])
    return f"{prose}\n{probe_command(journal, server, tool)}"


def probe_command(journal: Journal, server: str | None, tool: str | None) -> str:
    """The command that probes `server`, filled in as far as Claude's config or the journal's knows it."""
    try:
        configured: Collection[str] = configured_servers()
    except RenderJournalError:
        configured = ()  # `doctor` reports a broken config; advice must not fail on it
    saved = journal.config().probe
    if name := next((name for name in configured if same_name(name, server)), None):
        words = ["--server", name]
    elif saved.url:
        words = [saved.url, *(["--connector-url", saved.connector_url] if saved.connector_url else [])]
    else:
        words = [] if saved.command or (saved.server and not server) else ["CONNECTOR_URL"]
    return " ".join(["renderjournal probe", *map(_quoted, [*words, *(["--tool", tool] if tool else [])])])


def _quoted(word: str) -> str:
    if not word.isprintable() or redact(word) != word:
        return "NAME"
    if sys.platform != "win32" or re.fullmatch(r"[\w./:-]+", word):
        return shlex.quote(word)
    # No quoting is safe in both cmd and PowerShell for these characters.
    return "NAME" if re.search('["$`%!\u201c-\u201e]', word) else f'"{word}"'
