"""Free text stays on this computer until a person publishes it. Every name here is made up."""

import re
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from renderjournal.core import events as kinds
from renderjournal.core.errors import RenderJournalError
from renderjournal.core.sharing import shared_fields, shared_program
from renderjournal.journal.capture import EvidenceCopy
from renderjournal.journal.folder import Journal
from renderjournal.journal.writing import add_entry
from renderjournal.parsers.claude.signatures import built_in
from renderjournal.workflows.record.documents import full_record
from renderjournal.workflows.scanning import scan_logs
from renderjournal.workflows.views import export
from tests.lines import CRASH, MOUNT, append, gate, server, web

MARKER = "quillfeather"
REASON = f"ValueError: no shelf for {MARKER}"


@pytest.mark.parametrize(
    "command",
    [f"/Users/{MARKER}", f"C:\\Users\\{MARKER}", f"https://example.com/mcp/{MARKER}", f"run?k={MARKER}"],
)
def test_only_a_programs_file_name_is_shared(command):
    assert (shared_program(command), shared_program(f"/Users/{MARKER}/bin/uv")) == (None, "uv")


@cache
def samples():
    """Each sample as its files: every case, and every signature's samples in each kind of log."""
    cases = sorted(Path(__file__).parent.parent.glob("cases/*/expected.json"))
    found = [
        {
            path.name: path.read_text("utf-8", "replace")
            for path in sorted(case.parent.iterdir())
            if path != case
        }
        for case in cases
    ]
    for text in (text for signature in built_in() for text in signature.matches):
        found += [
            {"claude.ai-web.log": gate(0) + web(1, MOUNT) + web(2, text, "error")},
            {"console.txt": f"index.js:1 {MOUNT}\n{text}\n"},
            {"main.log": web(2, text, "error")},
            {"mcp-server-charts.log": server(0, "Initializing server...") + server(2, text)},
            {"mcp-server-charts.log": f"{server(0, 'Initializing server...')}{text}\n{server(2, CRASH)}"},
        ]
    return found


def diagnosis_of(folder, files):
    (folder / "logs").mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / "logs" / name).write_bytes(text.encode())
    try:
        return scan_logs(Journal(folder / "journal"), [str(folder / "logs")], tz="UTC").diagnosis
    except RenderJournalError:  # nothing in it is a known line
        return None


# Where a word that is put in becomes part of a name, an origin or a view's URI, which are safe to share.
SAFE_PLACES = [
    r"(?m)^.{0,12}\d{4}-\d\d-\d\d\S* (?:\S+ )?(?:\[[^\]\n]*\] ?)+",
    r'"toolName":"[^"]*"',
    r"\[MCP App: [^\]]*",
    r"spawn \S*",
    r"https?://[^/\s'\"]*",
    r"ui://[^\s\"?]*",
]


def free_positions(text, events):
    """The word edges of a sample that are not in or beside a safe value."""
    safe = {each for event in events for each in (event.server, event.tool, *shared_fields(event).values())}
    patterns = [*SAFE_PLACES, *(f" ?{re.escape(each)}" for each in safe if isinstance(each, str))]
    spans = [each.span() for pattern in patterns for each in re.finditer(pattern, text)]
    edges = (each.start() for each in re.finditer(r"\b|$", text, re.MULTILINE))
    return [at for at in edges if not any(start <= at <= end for start, end in spans)]


def all_that_is_shared(folder, diagnosis):
    journal = Journal(folder / "journal")
    add_entry(journal, "observation", "Seen", evidence=EvidenceCopy().add_diagnosis(diagnosis))
    rows = [
        *map(export.event_json, diagnosis.events),
        *map(export.attempt_json, diagnosis.attempts),
        *map(export.finding_json, diagnosis.findings),
    ]
    return f"{rows}{journal.entry_files()[0].read_text('utf-8')}{full_record(journal.read())}"


@settings(max_examples=300)
@given(st.data())
def test_a_marker_in_any_free_text_of_any_sample_is_never_shared(data):
    files = dict(data.draw(st.sampled_from(samples())))
    with tempfile.TemporaryDirectory() as folder:
        clean = diagnosis_of(Path(folder), files)
        name = data.draw(st.sampled_from(sorted(files)))
        text = files[name]
        at = data.draw(st.sampled_from(free_positions(text, clean.events if clean else []) or [len(text)]))
        files[name] = text[:at] + data.draw(st.sampled_from([f" {MARKER} ", f"\n{MARKER}\n"])) + text[at:]
        if planted := diagnosis_of(Path(folder), files):
            assert MARKER not in all_that_is_shared(Path(folder), planted)


@pytest.fixture
def crash(cli, logs):
    append(
        logs / "mcp-server-charts.log", server(0, "Initializing server..."), f"{REASON}\n", server(1, CRASH)
    )
    cli("test", "record", "It dies", "--logs", logs, "--saw", "error")
    shutil.rmtree(logs)


@pytest.mark.usefixtures("crash")
def test_the_reason_outlives_the_logs_and_is_shared_only_once_published(cli):
    record = cli("record").stdout
    assert re.search(r"\[withheld: stderr, \d+ characters, ValueError\]", record)
    assert MARKER not in record + cli("show", "T1", "--json").stdout
    shown = cli("show", "T1").stdout
    assert (REASON in shown, "renderjournal publish T1 1" in shown) == (True, True)
    assert "give their numbers" in cli("publish", "T1", status=2).stderr
    assert "no piece 7" in cli("publish", "T1", "7", status=2).stderr
    publication = cli.id("publish", "T1", "1")
    assert REASON in cli("record", "--issue", "T1").stdout
    cli("retract", publication)
    assert MARKER not in cli("record").stdout


@pytest.mark.usefixtures("crash")
def test_a_hypothesis_made_from_a_test_keeps_the_reason_private(cli):
    cli("suspect", "--from", "T1")
    assert (REASON in cli("show", "H1").stdout, MARKER in cli("record").stdout) == (True, False)


@pytest.mark.git
@pytest.mark.usefixtures("crash")
def test_git_ignores_the_free_text_whatever_the_journals_gitignore_says(journal):
    (journal.path / ".gitignore").write_text("")
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "add", "render-journal"], check=True)
    staged = subprocess.check_output(["git", "diff", "--cached"], encoding="utf-8")
    assert ("server-crashed" in staged, MARKER in staged) == (True, False)


@pytest.mark.parametrize(
    ("printed", "is_kept"), [(f'Got {{"city": "{MARKER}"}}', False), (f"No route to {MARKER}", True)]
)
def test_a_printed_argument_stays_on_this_computer_only_if_it_is_part_of_a_sentence(
    tmp_path, printed, is_kept
):
    log = f"{server(0, 'Initializing server...')}{printed}\n{server(1, CRASH)}"
    diagnosis = diagnosis_of(tmp_path, {"mcp-server-charts.log": log})
    assert (MARKER in str(EvidenceCopy().add_diagnosis(diagnosis).pieces)) == is_kept
    assert MARKER not in all_that_is_shared(tmp_path, diagnosis)


def test_a_known_message_keeps_its_own_words_and_safe_values(tmp_path):
    words = "Connecting to 'https://api.example.org{}' violates the following Content Security Policy"
    line = words.format(f"/{MARKER}") + " directive"
    (event,) = diagnosis_of(tmp_path, {"web.log": web(0, line)}).events
    assert event.kind == kinds.CSP_VIOLATION
    assert export.event_json(event)["text"].startswith(words.format("") + " directive [withheld")
