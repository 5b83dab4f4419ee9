from datetime import date

import pytest

from renderjournal.core.errors import RenderJournalError
from renderjournal.journal.entries import Link
from renderjournal.journal.writing import add_entry, link_entries, retract, supersede
from renderjournal.workflows.record.documents import brief, full_record


def note(journal, relation, target, day=None, text="A later note"):
    return add_entry(journal, "observation", text, day=day, links=[Link(relation=relation, target=target.id)])


def status(journal, entry):
    return journal.read().status(entry)


@pytest.mark.parametrize(
    ("relations", "expected"),
    [
        ("", "open"),
        ("corrects", "open"),
        ("confirms", "confirmed"),
        ("confirms refutes", "refuted"),
        ("narrows", "partly-superseded"),
        ("narrows confirms", "partly-superseded"),
        ("narrows supersedes", "superseded"),
        ("refutes narrows", "refuted"),
        ("supersedes corrects", "superseded"),
        ("refutes confirms", "confirmed"),
    ],
)
def test_status_follows_from_links(journal, relations, expected):
    claim = add_entry(journal, "hypothesis", "A claim")
    for relation in relations.split():
        note(journal, relation, claim)
    assert status(journal, claim) == expected


def test_links_apply_in_date_order_not_in_the_order_written(journal):
    claim = add_entry(journal, "hypothesis", "A claim", day=date(2026, 8, 1))
    note(journal, "refutes", claim, date(2026, 8, 20))
    note(journal, "confirms", claim, date(2026, 8, 10))
    assert status(journal, claim) == "refuted"


def test_overturning_the_overturner_revives_nothing_but_is_pointed_out(journal):
    first = add_entry(journal, "decision", "First")
    second = supersede(journal, first.id, "Second")
    note(journal, "refutes", second)
    assert (second.kind, status(journal, first)) == ("decision", "superseded")
    assert "That entry was later refuted" in full_record(journal.read(), "T")


def test_a_retraction_voids_an_entry_with_its_links_and_can_itself_be_undone(journal):
    claim = add_entry(journal, "hypothesis", "A claim")
    mistake = note(journal, "refutes", claim)
    retraction = retract(journal, mistake.id)
    assert (status(journal, claim), status(journal, mistake)) == ("open", "retracted")
    assert len(journal.read().entries) == 2
    retract(journal, retraction.id)
    assert status(journal, claim) == "refuted"


def test_a_retracted_link_shows_in_place(journal):
    claim, later = add_entry(journal, "hypothesis", "A claim"), add_entry(journal, "observation", "Later")
    retract(journal, link_entries(journal, later.id, "refutes", claim.id).id, "Wrong id")
    assert status(journal, claim) == "open"
    assert "Wrong id" in full_record(journal.read(), "T")


def test_bad_links_are_refused_before_anything_is_written(journal):
    old = add_entry(journal, "hypothesis", "Claim old", day=date(2026, 8, 1))
    one, two = add_entry(journal, "hypothesis", "Claim one"), add_entry(journal, "hypothesis", "Claim two")
    link_entries(journal, two.id, "refutes", one.id)
    before = journal.entry_files()
    for source, target, complaint in [
        (one.id, "nothing", "No entry"),
        (one.id, "claim", f"(?s)matches 3 entries.*{old.id}"),
        (one.id, one.id, "itself"),
        (old.id, one.id, "later than"),
        (one.id, two.id, "cycle"),
    ]:
        with pytest.raises(RenderJournalError, match=complaint):
            link_entries(journal, source, "confirms", target)
    assert journal.entry_files() == before


def test_amendments_go_wherever_the_claim_is_shown(journal, cli):
    claim = add_entry(journal, "hypothesis", "Hash without the slash")
    note(journal, "corrects", claim, text="With the slash")
    assert "With the slash" in brief(journal.read(), "T")
    for command in (["list", "--kind", "hypothesis"], ["status"], ["show", claim.id]):
        assert "With the slash" in cli(*command).stdout


def test_a_label_wins_over_part_of_an_id_and_the_command_says_what_it_took(journal, cli):
    claim = add_entry(journal, "hypothesis", "A claim", id="2026-09-17-claim-6n26x")
    add_entry(journal, "next-step", "Ask the server")
    second = add_entry(journal, "next-step", "Run the probe in CI")
    assert "Retracted N2 (Run the probe in CI)" in cli("retract", "N2").stderr
    assert (status(journal, second), status(journal, claim)) == ("retracted", "open")
    assert "No entry matches 'n26'" in cli("retract", "n26", status=2).stderr
    assert "H2 supersedes H1 (A claim)" in cli("supersede", "h1", "Another").stderr


def test_an_entry_is_found_by_any_words_of_its_headline(journal):
    wanted = add_entry(journal, "hypothesis", "Claude wants one two three four five, and a Skybridge twin")
    add_entry(journal, "hypothesis", "Claude wants a domain\nNot a skybridge twin")
    assert journal.read().find("TWIN skybridge").id == wanted.id


@pytest.mark.parametrize("kind", ["link", "retraction"])
def test_superseding_a_link_or_a_retraction_is_a_clear_error(journal, cli, kind):
    claim, later = add_entry(journal, "hypothesis", "A claim"), add_entry(journal, "observation", "Later")
    entry = link_entries(journal, later.id, "refutes", claim.id) if kind == "link" else retract(journal, "H1")
    assert f"is a {kind}" in cli("supersede", entry.id, "New", status=2).stderr
