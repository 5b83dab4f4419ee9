"""What released versions wrote, frozen in `tests/data`, opens whole and means what it meant."""

import shutil
from datetime import UTC

import pytest

from renderjournal.diagnosis.diagnose import diagnose
from renderjournal.parsers.scan import scan
from renderjournal.workflows.record.documents import full_record

# As the released `list` printed them, each with the end of its id.
LABELS = {
    "format-1": """
        T1=s3j6x H1=gd5ya D1=t865x L1=9a5fc T2=2ktxv H2=mfczx O1=fhk98 T3=4qaqg O2=meb79
        T4=kb4gq O3=x2m6d H3=adkrk T5=vqxu2 N1=5t7kd P1=3c336 H4=6n26x P2=4eaf4 T6=cag6a
        L2=s48k7 N2=dx89b H5=5t3gf
    """,
    "format-2": """
        H1=87ttv T1=7qmph H2=57n2j H3=wm2wz O1=z2xdh D1=teebb L1=fntbj L2=yucw8 N1=munet H4=uh5z7
        P1=tvquw T2=4qfdt O2=7te7d C1=v346y
    """,
}


@pytest.mark.parametrize("name", LABELS)
def test_a_journal_keeps_its_labels(journal, project, name):
    shutil.copytree(project / "tests/data" / name, journal.path)
    ledger = journal.read()
    assert [f"{ledger.label(entry)}={entry.id[-5:]}" for entry in ledger.entries] == LABELS[name].split()


def test_format_2_opens_whole(journal, project):
    shutil.copytree(project / "tests/data/format-2", journal.path)
    ledger = journal.read()
    assert (ledger.faults(), len(ledger.by_id)) == ([], 18)
    claims = [ledger.status(entry) for entry in ledger.entries if entry.kind == "hypothesis"]
    assert claims == ["refuted", "partly-superseded", "superseded", "confirmed"]
    assert ledger.status(ledger.find("L1")) == "retracted"
    tapped = ledger.find("T2")
    assert {witness: ladder["visible"] for witness, ladder in tapped.ladders.items()} == {
        "tap": "passed",
        "probe": "unknown",
        "person": "passed",
    }
    assert "No module named 'tides'" in journal.pieces(ledger.find("T1"))[1]
    record = full_record(ledger)
    for words in ("**Fix:** Send ui/notifications/initialized", "No module named 'tides'", "Café ✓ #80012"):
        assert words in record


def test_a_tap_file_opens_whole(project):
    (path,) = (project / "tests/data/tap-1").iterdir()
    result = scan([path], UTC)
    # The reply to a list is no event: the `tools` line beside it is.
    unread = set(range(1, len(path.read_bytes().splitlines()) + 1)) - {event.line for event in result.events}
    assert all(b'/list"' in path.read_bytes().splitlines()[number - 1] for number in unread)
    diagnosis = diagnose(result.events)
    # That beacon did not read the page, so it cannot speak for `visible`.
    assert list(diagnosis.attempts[0].stages.values()) == ["passed"] * 7 + ["unknown"]
    assert {finding.cause for finding in diagnosis.findings} >= {
        "csp-blocked",
        "script-error",
        "view-stale",
        "resource-read-failed",
        "view-never-read",
        "server-crashed",
    }
