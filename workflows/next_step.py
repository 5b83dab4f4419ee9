"""What to do next, with the `probe` command filled in as far as the configs know the server."""

import re
import shlex
import sys
from collections.abc import Collection, Sequence

from ..core.errors import RenderJournalError
from ..core.findings import Finding, first_broken_first
from ..core.secrets import redact
from ..diagnosis.attempts import Attempt, Verdict, same_name
from ..journal.entries import Entry
from ..journal.folder import Journal
from ..parsers.claude.config import configured_servers

NO_ATTEMPT = (
    "No tool call was logged. Name the connector in your prompt: tools with a view may need an opt-in. "
    "Run `renderjournal doctor` to see whether these logs are the fresh ones. "
    "Some host messages reach only DevTools: save its console to a file and scan that."
)
_WAITING = "An approval prompt may still be waiting in Claude. Answer it: nothing logs the answer."
_CACHE = "Claude caches the tool list, and each view by its URI, so quit Claude or change the URI first."
_ASK_THE_SERVER: dict[Verdict, str] = {
    "failed": "The host gave no cause. Ask the server:",
    "mounted": (
        "A mount is not a render. If the frame is blank, the likely causes log nothing: a rejected or "
        "unfinished handshake, zero height or a script error. Run this, then add --render:"
    ),
    "no-mount-seen": (
        "No frame mounted. The tool may link no view, or Claude may hold a cached tool list: choose "
        '"Refresh tools list" or add the connector again. A server registered through .mcp.json or a plugin '
        "shows no apps: put it in claude_desktop_config.json. To check the link:"
    ),
}


def next_step_after(journal: Journal, attempt: Attempt | None, leading: Finding | None = None) -> str:
    """For a person who saw no widget. `leading` is what to fix when there is no attempt."""
    if attempt is None:
        return _fix_step([leading] if leading else []) or NO_ATTEMPT
    if attempt.awaiting_approval:
        return _WAITING
    return _fix_step(attempt.findings) or _probe_step(journal, attempt.verdict, attempt.server, attempt.tool)


def next_step_after_test(journal: Journal, entry: Entry) -> str:
    test, attempt = entry.test, entry.attempt
    if test is None or test.saw == "rendered":
        return ""
    stale = (
        ""
        if test.refreshed or not test.changed
        else "Claude may not have seen your change: it caches the tool list. "
    )
    if step := _fix_step(entry.findings):
        return step
    if attempt is None:
        return (
            NO_ATTEMPT
            if test.host == "claude"
            else f"Ask the server:\n{probe_command(journal, test.server, None)}"
        )
    if attempt.awaiting_approval:
        return _WAITING
    server, _, tool = attempt.name.rpartition(":")
    return stale + _probe_step(journal, attempt.verdict, server or tool, tool if server else None)


def _fix_step(findings: Sequence[Finding]) -> str:
    for finding in first_broken_first(findings):
        if finding.severity == "error" and finding.cause != "host-error":
            step = f"Apply the fix for {finding.cause}, then send the prompt again."
            return step if finding.stage == "server" else f"{step} {_CACHE}"
    return ""


def _probe_step(journal: Journal, verdict: Verdict, server: str | None, tool: str | None) -> str:
    return f"{_ASK_THE_SERVER[verdict]}\n{probe_command(journal, server, tool)}"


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
