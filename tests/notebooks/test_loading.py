import shutil

import pytest

import renderjournal.notebooks as rj
from renderjournal.core.errors import RenderJournalError
from renderjournal.demo.sample import SAMPLE_NOTICE
from tests.notebooks.conftest import html, words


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
    with pytest.raises(TypeError, match="Unknown option 'sinse'"):
        rj.load(sinse="2h")


def test_real_logs_are_never_called_samples_and_a_sample_journal_always_is(private_logs):
    data = rj.load(private_logs, tz="UTC")
    assert "reconstruction" not in repr(data)
    assert "made-up one stands in" in repr(data)
    assert "Sample" not in words(rj.plot_days(data)) + html(rj.overview(data))
    for shown in (
        words(rj.plot_matrix(data)),
        words(rj.plot_test(data)),
        html(rj.show(rj.tests(data).tail(1))),
    ):
        assert "Sample data: this journal" in shown


def test_sample_logs_are_marked_beside_a_real_journal(journal):
    data = rj.load()
    failed = rj.attempts(data).query("verdict == 'failed'")
    plots = (rj.plot_days(data), rj.plot_reach(data, failed))
    for shown in (*map(words, plots), html(rj.overview(data)), html(rj.show(failed[["tool"]]))):
        assert "Sample data: these logs" in shown
    assert "Sample" not in words(rj.plot_hypotheses(data))


@pytest.mark.parametrize("folder", ["render-journal-notebooks", "analysis/deeper"])
def test_paths_and_a_first_journal_belong_to_the_project(folder, private_logs, project, monkeypatch):
    (project / folder).mkdir(parents=True)
    if folder != "render-journal-notebooks":
        (project / ".git").mkdir()
    monkeypatch.chdir(project / folder)
    rj.add_entry(rj.load("logs", tz="UTC"), "observation", "Mine", evidence="leading")
    assert (project / "render-journal").is_dir()
    assert list(rj.entries("render-journal").text) == ["Mine"]


def test_a_script_starts_from_its_own_folder_and_remembers_nothing(
    private_logs, journal, project, monkeypatch
):
    (project / "script" / "logs").mkdir(parents=True)
    (project / "script" / "logs" / "main.log").touch()
    monkeypatch.chdir(project / "script")
    assert rj.events(rj.load("logs")).empty
    assert rj.load(as_before=True).demo_logs


@pytest.fixture
def in_a_notebook(monkeypatch):
    monkeypatch.setattr("renderjournal.notebooks.project.notebook_shell", lambda: True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"logs": "lgos"}, "Cannot read lgos"),
        ({"logs": ["logs", "lgos"]}, "Cannot read lgos"),
        ({"logs": "broken.zip"}, "Cannot read"),
        ({"tz": "Europe/Pairs"}, "Unknown time zone"),
        ({"since": "last weak"}, "last weak"),
    ],
)
def test_a_mistake_fails_in_load_and_is_not_carried_over(
    arguments, words, private_logs, project, in_a_notebook
):
    (project / "broken.zip").write_bytes(b"PK\x03\x04 cut short")
    chosen = repr(rj.load("logs", tz="UTC"))
    with pytest.raises(RenderJournalError, match=words):
        rj.load(**arguments)
    assert repr(rj.load(as_before=True)) == chosen


def test_logs_that_are_gone_are_told_at_once_and_the_journal_opens(private_logs, in_a_notebook, capsys):
    rj.add_entry(rj.load("logs", tz="UTC"), "observation", "Mine")
    shutil.rmtree(private_logs)
    data = rj.load(as_before=True)
    assert "last loaded are gone" in capsys.readouterr().err
    assert list(rj.entries(data).text) == ["Mine"]
