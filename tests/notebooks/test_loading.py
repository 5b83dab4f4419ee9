import pytest

import renderjournal.notebooks as rj
from renderjournal.core.errors import RenderJournalError
from renderjournal.demo.sample import SAMPLE_NOTICE


def test_with_nothing_of_their_own_a_person_gets_the_demo_and_is_told(project):
    data = rj.load()
    assert repr(data).count("the demo's") == 2
    assert SAMPLE_NOTICE in repr(data)
    assert len(rj.attempts(data))
    assert not list(project.iterdir())


def test_claudes_own_logs_are_found_and_shown_without_the_user_name(private_logs, monkeypatch):
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(private_logs.parent))
    data = rj.load(tz="UTC")
    logs, journal, _ = repr(data).splitlines()
    assert "yours, in ~" in logs
    assert "marguerite" not in logs
    assert "the demo's" in journal
    assert "clinic" in set(rj.attempts(data).server)


def test_an_empty_journal_is_still_the_persons_own(journal):
    data = rj.load()
    assert "Journal: yours, in ~" in repr(data)
    assert rj.entries(data).empty
    assert len(rj.entries(rj.load(demo=True)))


def test_one_call_frames_never_fall_back_on_the_demo(capsys):
    assert rj.events().empty
    assert rj.entries().empty
    assert rj.events(rj.load(demo=False)).empty
    assert "No logs were found" in capsys.readouterr().err


def test_the_demo_does_not_quietly_replace_what_was_named(private_logs):
    with pytest.raises(RenderJournalError, match="Give paths or demo=True"):
        rj.load(private_logs, demo=True)
    with pytest.raises(RenderJournalError, match="Cannot read"):
        rj.events(rj.load("missing"))
    with pytest.raises(TypeError, match="Unknown option 'sinse'"):
        rj.load(sinse="2h")
