"""What to do next: after a scan, after a render test, and in an investigation that names no next step.

A step is a line of prose. Any further lines are commands to paste.
"""

from collections.abc import Sequence

from msgspec import Struct

from ..core.findings import Finding, first_broken_first
from ..diagnosis.attempts import Attempt
from ..journal.entries import Entry, RenderTest, StoredAttempt, live_finding
from ..journal.folder import Journal
from ..journal.ledger import Ledger
from ..journal.predictions import awaiting_a_change, offered_links
from ..journal.vocabulary import DESKTOP, Relation
from .entry_view import experiment_result
from .probe_commands import probe_command, tap_command
from .tap_experiments import suggested_experiment, what_it_proves

NO_ATTEMPT = (
    "No tool call was logged. Name the connector in your prompt: tools with a view may need an opt-in. "
    "Run `renderjournal doctor` to see whether these logs are the fresh ones. "
    "Remote connectors log almost nothing, and some host messages reach only DevTools. "
    "To see every stage from inside Claude, put the tap in front of the server:"
)
_CACHE = "The host caches the tool list, and each view by its URI, so restart it or change the URI first."
_NOT_REFRESHED = "The host may not have seen your change, since it caches the tool list."
_UNCHANGED = (
    "The test names no change, so it only reproduces the fault. "
    "To test a hypothesis, make its change and say so with --changed."
)
_SHOWN = "The tap saw the widget paint. Look at it, and record what you saw with `renderjournal test`."
_STUCK = {
    "waiting-for-approval": (
        "An approval prompt may still be waiting in Claude. Answer it: nothing logs the answer."
    ),
    "never-sent": "Claude never sent the call to the server. Send the prompt again, and allow the call.",
}
_SILENT_CAUSES = (
    "The likely causes log nothing: a rejected or unfinished handshake, zero height or a script error."
)
# By what is known of the attempt. Each is followed by the commands that can find out more.
_SITUATIONS = {
    "failed": "The host gave no cause.",
    "never-answered": "The server has not answered the call.",
    "mounted": f"A mount is not a render, and the frame may be blank. {_SILENT_CAUSES}",
    "no-mount-seen": (
        "No frame mounted. The tool may link no view, or the host may hold a cached tool list: choose "
        '"Refresh tools list" or add the connector again. A server registered through .mcp.json or a plugin '
        "shows no apps: put it in claude_desktop_config.json."
    ),
    "no-web-log": "Mounts are only in claude.ai-web.log or the DevTools console, so scan that too.",
    "tapped": "The tap saw the handshake finish, but not the whole widget. Start with any warning.",
    "shown": "The tap saw the widget paint, but it cannot tell a loading screen from your data.",
    "blank": f"A blank frame means that the tool was called and its view was mounted. {_SILENT_CAUSES}",
    "error": "Copy the error that you saw, or the DevTools console, and give it to `renderjournal scan -`.",
    "text-only": (
        "Only text appeared. The model may not have called the tool, so name the connector in your prompt. "
        "Or the tool links no view, or the host holds a cached tool list."
    ),
}
_PROBE_OR_TAP = (
    "Ask the server with the probe (then add --render), or watch from inside the host with the tap:"
)
_PROBE = "Or run the widget with the probe:"
_CONTROL = (
    "To learn whether it is your page or the host, repeat the test with the tap's option --try control."
)


class LinkOffer(Struct):
    """A link that a test's results suggest. Only the person makes it."""

    relation: Relation
    hypothesis: str
    words: str
    command: str


def finding_to_fix(attempt: Attempt | None, leading: Finding | None = None) -> Finding | None:
    """The error whose fix is the next step. `leading` is the finding that the report leads with."""
    if attempt is None:
        return _first_fixable([leading] if leading else [])
    # A server that has died since is what the next prompt will meet.
    is_newer = leading and leading.time and attempt.time and leading.time > attempt.time
    since_then = [leading] if leading and is_newer and leading.stage == "server" else []
    return _first_fixable(since_then) or _first_fixable(attempt.findings)


def next_step_after(journal: Journal, attempt: Attempt | None, leading: Finding | None = None) -> str:
    """For a person who saw no widget."""
    if attempt and attempt.experiments:
        found = [each.cause for each in attempt.findings]
        return what_it_proves(attempt.experiments, attempt.verdict, None, found)
    is_tapped = attempt is not None and "tap" in attempt.ladders
    if finding := finding_to_fix(attempt, leading):
        return _fix_step(finding, is_tapped=is_tapped)
    if attempt is None:
        return f"{NO_ATTEMPT}\n{tap_command(None)}"
    if attempt.verdict == "shown":
        return _SHOWN
    situation: str = attempt.stuck or attempt.verdict
    if situation == "mounted" and attempt.stages["handshake"] == "passed":
        situation = "tapped"
    if situation == "no-mount-seen" and attempt.web_log_missing and not is_tapped:
        situation = "no-web-log"
    return _find_out(journal, situation, attempt.server, attempt.tool, is_tapped=is_tapped)


def next_step_after_test(journal: Journal, ledger: Ledger, entry: Entry) -> str:
    """What the person saw comes first: the logs may have missed the very call that they looked at."""
    test = entry.test
    if test is None:
        return ""
    if test.experiments:
        return experiment_result(entry)
    if test.saw == "rendered":
        return _conclude_step(ledger, entry)
    step = _step_after_failure(journal, test, entry)
    return f"{_UNCHANGED} {step}" if awaiting_a_change(test) else step


def _step_after_failure(journal: Journal, test: RenderTest, entry: Entry) -> str:
    attempt, is_tapped = entry.attempt, "tap" in entry.ladders
    if finding := _first_fixable([live_finding(each) for each in entry.findings]):
        return _fix_step(finding, is_tapped=is_tapped)
    if attempt is None and test.saw == "text-only" and test.host == DESKTOP and test.started:
        return f"{NO_ATTEMPT}\n{tap_command(test.server)}"
    server, _, tool = attempt.name.rpartition(":") if attempt else ("", "", "")
    step = _find_out(
        journal,
        _situation(test, attempt),
        server or test.server,
        tool if server else None,
        is_tapped=is_tapped,
    )
    return f"{_NOT_REFRESHED} {step}" if test.changed and not test.refreshed else step


def _situation(test: RenderTest, attempt: StoredAttempt | None) -> str:
    """A frame or an error that the person saw outweighs logs that show no mount."""
    if attempt and attempt.verdict == "mounted" and attempt.stages["handshake"] == "passed":
        return "tapped"
    if attempt and (test.saw == "text-only" or attempt.verdict != "no-mount-seen"):
        return attempt.stuck or attempt.verdict
    return test.saw


def link_offers(ledger: Ledger, entry: Entry) -> list[LinkOffer]:
    """For each hypothesis that a test settles, the link to make."""
    offers = []
    for hypothesis_id, relation in offered_links(entry.test).items() if entry.test else ():
        if hypothesis := ledger.by_id.get(hypothesis_id):
            words = f"this test {relation} {ledger.describe(hypothesis)}."
            command = f"renderjournal link {ledger.label(entry)} {relation} {ledger.label(hypothesis)}"
            offers.append(LinkOffer(relation, hypothesis_id, words, command))
    return offers


def _conclude_step(ledger: Ledger, entry: Entry) -> str:
    confirmed = [offer.hypothesis for offer in link_offers(ledger, entry) if offer.relation == "confirms"]
    if not confirmed:
        return ""
    options = f'--fix "WHAT YOU CHANGED" --verified-by {ledger.label(entry)}'
    command = f"renderjournal conclude {ledger.labels[confirmed[0]]} {options}"
    return f"If that was the cause, say so, and the record will open with it:\n{command}"


def _first_fixable(findings: Sequence[Finding]) -> Finding | None:
    errors = (each for each in first_broken_first(findings) if each.severity == "error")
    return next((each for each in errors if not each.is_vague), None)


def _fix_step(finding: Finding, *, is_tapped: bool) -> str:
    step = f"Apply the fix for {finding.cause}, then send the prompt again."
    if finding.stage != "server":
        step += f" {_CACHE}"
    if is_tapped and (experiment := suggested_experiment(finding.cause)):
        step += f" To learn first whether it is the only fault, start the tap with --try {experiment}."
    return step


def _find_out(
    journal: Journal, situation: str, server: str | None, tool: str | None, *, is_tapped: bool
) -> str:
    if situation in _STUCK:
        return _STUCK[situation]
    prose, probe = _SITUATIONS.get(situation, _SITUATIONS["failed"]), probe_command(journal, server, tool)
    if is_tapped:
        return f"{prose} {_CONTROL} {_PROBE}\n{probe} --render"
    return f"{prose} {_PROBE_OR_TAP}\n{probe}\n{tap_command(server)}"
