"""Errors that keep us from saying that none followed, wherever they stand. Their wordings are made up."""

import pytest

from renderjournal.workflows.scanning import scan_logs
from renderjournal.workflows.views.overview import overview_of
from tests.lines import CRASH, MOUNT, append, diagnosis_of, gate, server, web

MOUNTED = [gate(0), web(1, MOUNT)]
CALM = "no error followed"


@pytest.mark.parametrize(
    ("text", "level", "counts"),
    [
        ("[MCP] Something broke for charts", "error", True),
        ("Handler failed: {\n  error: McpError: no reply\n}", "error", True),
        ("A tool call was lost", "error", True),
        ("[MCP] Something happened", "info", False),
        ("[Chrome Extension MCP] Something broke", "error", False),
        ("Update failed\n    at check (/app/mcp-runtime/index.js:1:2)", "error", False),
    ],
)
def test_an_error_about_mcp_in_the_main_log_counts_and_is_never_blamed(logs, text, level, counts):
    diagnosis = diagnosis_of(logs, MOUNTED, main=[web(2, text, level)])
    (attempt,) = diagnosis.attempts
    assert (attempt.verdict, CALM not in attempt.meaning) == ("mounted", counts)
    assert [finding.severity for finding in diagnosis.findings] == ["note"] * counts
    assert overview_of(diagnosis).headline.startswith("No failure") != counts


def test_an_error_of_the_app_at_another_time_did_not_follow(logs):
    (attempt,) = diagnosis_of(logs, MOUNTED, main=[web(600, "[MCP] Something broke", "error")]).attempts
    assert CALM in attempt.meaning


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("Cannot read properties of undefined", True),
        ("TypeError: Cannot read properties of undefined (reading 'map')", True),
        ("Uncaught ReferenceError: Chart is not defined", True),
        ("undefined is not an object (evaluating 'rows.map')", True),
        ("rows.map is not a function", True),
        ("Cannot see anything in the frame", False),
        ("The error is not defined anywhere in the docs", False),
    ],
)
@pytest.mark.parametrize(
    "above",
    [f"index.js:1 {MOUNT}\n", f"{MOUNT}\n\n", "".join(MOUNTED), "".join(MOUNTED) + "\n"],
    ids=["console", "bare and apart", "log", "log and apart"],
)
def test_a_pasted_error_counts(logs, above, line, counts):
    append(logs / "paste.txt", above, line, "\n")
    (attempt,) = diagnosis_of(logs).attempts
    assert (CALM not in attempt.meaning) == counts


@pytest.mark.parametrize("line", ["Cannot read properties of undefined", "index.js:1 Uncaught Error: odd"])
def test_an_error_pasted_beside_the_logs_counts(logs, line):
    append(logs / "paste.txt", line, "\n")
    (attempt,) = diagnosis_of(logs, MOUNTED).attempts
    assert [error.text in line for error in attempt.unplaced_errors] == [True]


@pytest.mark.parametrize("words", ["{}", "Console: {}", "All I get is `{}` in red.", "```\n{}\n```"])
@pytest.mark.parametrize("is_first", [True, False])
def test_an_error_in_a_bug_report_counts(logs, words, is_first):
    parts = ["".join(MOUNTED), words.format("Cannot read properties of undefined") + "\n"]
    append(logs / "report.txt", "\n".join(reversed(parts) if is_first else parts))
    (attempt,) = diagnosis_of(logs).attempts
    assert [error.text for error in attempt.unplaced_errors] == ["Cannot read properties of undefined"]


@pytest.mark.parametrize("above", ["", server(0, "Initializing server...")])
def test_the_same_words_above_a_crash_stay_its_stderr(logs, above):
    append(logs / "paste.txt", above, "\nTypeError: Cannot read properties of undefined\n", server(1, CRASH))
    (finding,) = diagnosis_of(logs).findings
    assert "Cannot read properties" in finding.evidence[0].fields["stderr"]


def test_text_that_could_not_be_read_may_hold_an_error(journal, logs):
    append(logs / "claude.ai-web.log", *MOUNTED)
    append(logs / "paste.txt", "Etwas ist schiefgelaufen\n")
    (attempt,) = scan_logs(journal, [str(logs)]).diagnosis.attempts
    assert CALM not in attempt.meaning
