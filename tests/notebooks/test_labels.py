"""A cell that names an entry by its label never acts on another."""

import pytest

import renderjournal.notebooks as rj
from renderjournal.core.errors import RenderJournalError
from tests.journal.test_labels import with_two_h2s


def test_a_label_that_two_entries_have_is_refused_and_each_has_its_own(journal, tmp_path):
    labels = with_two_h2s(journal, tmp_path)
    data = rj.load(demo=False)
    with pytest.raises(RenderJournalError, match=labels["Theirs"]):
        rj.add_entry(data, "hypothesis", "Better", supersedes="H2")
    rj.add_entry(data, "hypothesis", "Better", supersedes=labels["Theirs"])
    statuses = rj.entries(data).set_index("label")["status"]
    assert (statuses[labels["Ours"]], statuses[labels["Theirs"]]) == ("open", "superseded")
