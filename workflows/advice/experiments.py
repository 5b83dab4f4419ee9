"""What a test under one of the tap's experiments proves."""

from collections.abc import Collection, Sequence
from typing import Final, Literal, NamedTuple

from ...journal.entries import Entry


class _Meaning(NamedTuple):
    change: str
    if_shown: str
    if_blank: str


_MEANINGS: Final = {
    "control": _Meaning(
        "a known-good widget in place of yours",
        "the host and the server's wiring work, and a fault that remains is in your page",
        "your page is not the only fault: look at the link, the MIME type, ui.domain and the host",
    ),
    "handshake": _Meaning(
        "the handshake finished by the tap",
        "your page can draw its result: if it is blank without the experiment, its handshake or size is why",
        "fixing the handshake alone will not make it render",
    ),
    "mime": _Meaning(
        "the MIME type corrected",
        "if it is blank without the experiment, the MIME type is why",
        "fixing the MIME type alone will not make it render",
    ),
    "no-domain": _Meaning(
        "ui.domain dropped",
        "if it is blank without the experiment, ui.domain is why",
        "removing ui.domain alone will not make it render",
    ),
}
SUSPECTS: Final[dict[str, tuple[str, ...]]] = {
    "handshake": ("handshake-missing", "handshake-invalid", "handshake-incomplete"),
    "mime": ("mime-unsupported", "view-load-failed"),
    "no-domain": ("domain-rejected", "domain-format", "domain-mismatch", "domain-on-local"),
}
"""The causes that each experiment removes, so that a widget which then appears supports them."""
_CACHED_COPY = ("view-stale", "view-never-read")


def experiment_outcome(
    verdict: str | None, rendered: bool | None, causes: Collection[str] = ()
) -> Literal["appeared", "blank", "cached", "unknown"]:
    """Say how a test under an experiment ended. What the person saw outweighs the tap's verdict.

    `rendered` is None if the person has not said. `causes` are those of the attempt's findings.
    """
    if any(cause in causes for cause in _CACHED_COPY):
        return "cached"
    if rendered is not None:
        return "appeared" if rendered else "blank"
    if verdict == "shown":
        return "appeared"
    return "blank" if verdict == "failed" else "unknown"


def what_it_proves(
    experiments: Sequence[str],
    verdict: str | None,
    rendered: bool | None = None,
    causes: Collection[str] = (),
) -> str:
    """Return a sentence that is safe to share, or an empty one if there was no experiment."""
    meanings = [_MEANINGS[name] for name in experiments if name in _MEANINGS]
    if not meanings:
        return ""
    lead = f"With {' and '.join(meaning.change for meaning in meanings)}"
    outcome = experiment_outcome(verdict, rendered, causes)
    if outcome == "cached":
        return "The host may have run a cached copy of the view, so the experiment proves nothing yet."
    if outcome == "unknown":
        return (
            f"{lead}, the tap could not see whether the widget appeared, so only what you saw can settle it."
        )
    if outcome == "blank":
        proof = meanings[0].if_blank if len(meanings) == 1 else "there is a fault beyond these"
        return f"{lead}, the widget still failed, so {proof}."
    proof = (
        meanings[0].if_shown if len(meanings) == 1 else "a fault that remains is among these: try each alone"
    )
    return f"{lead}, the widget {'rendered' if rendered else 'was shown'}, so {proof}."


def experiment_result(entry: Entry) -> str:
    """Return what a test under an experiment proves. It is empty for any other entry."""
    if not entry.test:
        return ""
    verdict = entry.attempt.verdict if entry.attempt else None
    found = [finding.cause for finding in entry.findings]
    return what_it_proves(entry.test.experiments, verdict, entry.test.saw == "rendered", found)


def suggested_experiment(cause: str) -> str | None:
    """Return the experiment that tests whether `cause` is the only fault, if there is one."""
    return next((name for name, causes in SUSPECTS.items() if cause in causes), None)
