"""Where an investigation stands: a line for each host, and the conclusion."""

import pytest

from renderjournal.core.errors import RenderJournalError
from renderjournal.journal.entries import RenderTest
from renderjournal.journal.status import standing
from renderjournal.journal.writing import add_entry, conclude, link_entries, retract, supersede
from renderjournal.workflows.record.documents import brief, full_record


def add_test(journal, saw, host="claude", **more):
    return add_entry(journal, "test", "A test", test=RenderTest(host=host, saw=saw, **more))


def results(journal):
    return [(each.test.host_name, each.words) for each in standing(journal.read()).hosts]


def test_a_render_in_one_host_says_nothing_of_another(journal, cli):
    add_test(journal, "blank")
    add_test(journal, "rendered", "mcpjam")
    assert results(journal) == [
        ("Claude Desktop", "the frame stayed blank"),
        ("MCPJam", "the widget rendered"),
    ]
    assert "Claude Desktop: the frame stayed blank" in cli("status").stdout
    assert [(each["host"], each["renders"]) for each in cli.json("status")["hosts"]] == [
        ("claude", False),
        ("mcpjam", True),
    ]


def test_a_render_counts_only_since_the_last_change(journal):
    add_test(journal, "rendered", changed="One thing")
    add_test(journal, "blank", "claude.ai", changed="Another")
    assert results(journal)[0] == ("Claude Desktop", "the widget rendered, before the last change")
    add_test(journal, "blank")
    assert results(journal)[0] == ("Claude Desktop", "the frame stayed blank")


def test_an_experiment_never_counts_as_a_render(journal, cli):
    add_entry(journal, "hypothesis", "The handshake")
    add_test(journal, "blank")
    add_test(journal, "rendered", experiments=["handshake"])
    plain, experiment = results(journal)
    assert plain[1] == "the frame stayed blank"
    assert experiment[1].endswith("experiment handshake, which does not count as a render")
    assert not any(each["renders"] for each in cli.json("status")["hosts"])
    with pytest.raises(RenderJournalError, match="does not count"):
        conclude(journal, "H1", "Fixed it", "T2")


@pytest.fixture
def solved(journal, cli):
    add_entry(journal, "hypothesis", "The handshake is rejected")
    add_test(journal, "rendered")
    link_entries(journal, "T1", "confirms", "H1")
    assert [entry.kind for entry in standing(journal.read()).sections["Claims that hold"]] == ["hypothesis"]
    cli("conclude", "handshake", "--fix", "Send appInfo", "--verified-by", "T1")
    return journal


def test_a_conclusion_opens_the_record_the_brief_and_the_status(solved, cli):
    for text in (full_record(solved.read()), brief(solved.read()), cli("status").stdout):
        opening = text.partition("Claude Desktop")[0]
        assert all(
            part in opening
            for part in ("Cause:", "The handshake is rejected", "Fix:", "Send appInfo", "Proof:")
        )
        assert ("does not render" in text, "Claims that hold" in text) == (False, False)
    (answer,) = cli.json("status")["conclusions"]
    assert (answer["fix"], answer["verified_by"]["label"]) == ("Send appInfo", "T1")


@pytest.mark.parametrize(
    "undo",
    [
        lambda journal: supersede(journal, "C1", "It was luck"),
        lambda journal: supersede(journal, "H1", "It was the cache"),
        lambda journal: retract(journal, "T1"),
    ],
)
def test_a_conclusion_falls_like_any_claim(solved, undo):
    undo(solved)
    assert standing(solved.read()).answers == []
    assert "does not render" in full_record(solved.read())


def test_a_conclusion_from_another_host_leaves_claude_to_be_tested(journal, cli):
    add_entry(journal, "hypothesis", "A claim")
    add_test(journal, "blank")
    add_test(journal, "rendered", "mcpjam")
    conclude(journal, "H1", "A fix", "T2")
    assert cli.json("status")["next_step"].startswith("Repeat T1 with the fix")
    add_test(journal, "rendered")
    assert cli.json("status")["next_step"] is None


def test_a_conclusion_needs_a_hypothesis_and_a_render(journal):
    add_entry(journal, "hypothesis", "A claim")
    add_test(journal, "blank")
    for claim, proof, complaint in [
        ("H1", "T1", "stayed blank"),
        ("T1", "T1", "not a hypothesis"),
        ("H1", "H1", "not a render test"),
    ]:
        with pytest.raises(RenderJournalError, match=complaint):
            conclude(journal, claim, "A fix", proof)
    assert len(journal.entry_files()) == 2
