import io
from datetime import timedelta

import pytest
from matplotlib.text import Text

import renderjournal.notebooks as rj
from renderjournal.core.errors import RenderJournalError
from renderjournal.demo.history import moment
from renderjournal.demo.log_writer import MOUNT, LogWriter
from renderjournal.journal.writing import conclude
from renderjournal.workflows.render_tests.open_test import Plan
from renderjournal.workflows.render_tests.results import Result, record_test
from tests.notebooks.conftest import ACTIVE_TEXT, html, words

PLOTS = ("plot_days", "plot_reach", "plot_test", "plot_hypotheses", "plot_matrix")
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def active(journal, private_logs):
    data = rj.load(private_logs, tz="UTC")
    claim = rj.add_entry(data, "hypothesis", ACTIVE_TEXT, predicts="rendered", date="2026-09-01")
    plan = Plan(
        title=ACTIVE_TEXT, changed=ACTIVE_TEXT, hypotheses=[claim], logs=[str(private_logs)], tz="UTC"
    )
    record_test(journal, plan, Result(saw="blank"))
    return data


@pytest.mark.parametrize("name", ["records", "events", "attempts", "findings", "causes", "entries", "tests"])
def test_log_text_is_escaped_in_a_view_and_in_a_bare_frame(name, active):
    rows = getattr(rj, name)(active, **({"raw": True} if name == "records" else {}))
    assert "&lt;img src=x onerror=alert(1)&gt;" in html(rj.show(rows))
    for shown in (html(rj.show(rows)), rows._repr_html_()):
        assert "<img" not in shown
        assert "mathjax_ignore" in shown


def test_the_record_is_markdown_that_mathjax_leaves_alone(active):
    markdown = rj.record(active)._repr_mimebundle_()["text/markdown"]
    assert markdown.startswith('<div class="tex2jax_ignore mathjax_ignore">')
    assert r"\<img src=x onerror=alert(1)\> \$" in markdown
    assert "Open questions" in repr(rj.record(active, brief=True))


def test_views_show_what_a_reader_needs(demo):
    assert "The hash must be of the URL" in html(rj.show(rj.entries(demo).query("label == 'O1'")))
    assert ".claudemcpcontent.com" in html(rj.show(rj.findings(demo).query("stage == 'domain'").tail(1)))
    attempts = rj.attempts(demo)
    assert html(rj.show(attempts.query("verdict == 'failed'").tail(1))).count('title="failed"') == 1
    assert f"The first 30 of {len(attempts)} rows" in html(rj.show(attempts))
    assert "tides-dev" in html(rj.show(attempts.groupby("server").size().to_frame()))
    assert "No rows" in html(rj.show(attempts.head(0)))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("plot_days", ("charts", "1.101.0", "1.102.0")),
        ("plot_reach", ("tides-dev: 24 attempts in the logs", "✗ 12")),
        ("plot_test", ("T8, 2026-09-18", "widget_report", "probe")),
        ("plot_hypotheses", ("O1 narrows", "O3 supersedes", "H4 (confirmed)")),
        ("plot_matrix", ("✓ ✗", "refutes", "text-only")),
    ],
)
def test_plots_tell_the_demos_story(name, expected, demo):
    drawn = words(getattr(rj, name)(demo))
    assert [each for each in expected if each not in drawn] == []


def test_the_bars_count_every_attempt_on_its_local_day(project):
    writer = LogWriter(project / "logs")
    for server in range(7):
        writer.attempt(moment(3, 23) + timedelta(minutes=server), f"Remote{server}", "show", "mounted")
    plot = rj.plot_days(rj.load(project / "logs", tz="America/Los_Angeles"))
    bars = [bar for axes in plot.axes for bar in axes.patches if bar.get_height()]
    assert sum(bar.get_height() for bar in bars) == 7
    assert {round(bar.get_center()[0]) for bar in bars} == {moment(3, 0).toordinal()}
    assert "3 other servers" in words(plot)


@pytest.mark.parametrize("name", PLOTS)
def test_labels_stay_text(name, active):
    assert "<img src=x" in words(getattr(rj, name)(active))


@pytest.mark.parametrize("name", PLOTS)
def test_an_empty_plot_says_why(name, empty):
    plot = getattr(rj, name)(empty)
    assert "no " in words(plot).lower()
    plot.savefig(io.BytesIO(), format="svg")


def test_tests_with_no_times_or_no_logs_are_drawn(journal, project):
    (project / "console.txt").write_text(f"{MOUNT}\n")
    record_test(journal, Plan(title="Pasted", logs=["console.txt"]), Result(saw="blank"))
    record_test(journal, Plan(title="Elsewhere", host="chatgpt"), Result(saw="rendered"))
    assert "order in the log" in words(rj.plot_test(journal, "pasted"))
    assert "no log events" in words(rj.plot_test(journal, "elsewhere"))
    assert "No attempt has a time" in words(rj.plot_days("console.txt"))
    assert set(rj.tests(journal).query("title == 'Elsewhere'").stage_mount) == {"unknown"}


def test_only_a_test_has_a_timeline(demo):
    assert "domain-format" in words(rj.plot_test(demo, "T2"))
    with pytest.raises(RenderJournalError, match="not a render test"):
        rj.plot_test(demo, "H1")


def test_notes_and_a_conclusion_show_and_stay_harmless(empty, journal):
    notes = "- **one**\n- `two`\n\n<script>alert(1)</script> [x](javascript:alert(1)) ![p](https://a.example/p.png)"
    rj.add_entry(empty, "hypothesis", "The handshake", notes=notes)
    record_test(journal, Plan(title="Fixed", host="chatgpt"), Result(saw="rendered"))
    conclude(journal, "H1", "Send initialized", "T1")
    entries = rj.entries(empty).set_index("label")
    assert (entries.notes["H1"], entries.fix["C1"], entries.verified_by["C1"]) == (
        notes,
        "Send initialized",
        "T1",
    )
    shown = html(rj.show(entries))
    assert "<li><strong>one</strong></li>" in shown
    assert "Fix: Send initialized" in shown
    assert [each for each in ("<script", "<img", 'href="javascript', "○ open") if each in shown] == []


def test_the_logs_are_not_credited_with_what_the_person_saw(project, journal):
    (project / "console.txt").write_text(f"{MOUNT}\n")
    record_test(journal, Plan(title="Pasted", logs=["console.txt"]), Result(saw="rendered"))
    (test,) = rj.tests(journal).itertuples()
    assert (test.logs_mount, test.logs_visible, test.person_visible) == ("passed", "unknown", "passed")
    assert "logs · · · · · ✓ · · person · · · · · · · ✓" in words(rj.plot_test(journal))


@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_keeps_its_labels_readable_in_a_narrow_window(name, demo):
    plot = getattr(rj, name)(demo)
    plot._repr_png_()
    # That is what a window of 720 pixels leaves beside JupyterLab's file browser.
    pixels_per_point = 345 / plot.get_figwidth() / 72
    assert min(text.get_size() for text in plot.findobj(Text)) * pixels_per_point >= 8
