"""The tap is one more witness in frames, views and plots. Its lines here are made up."""

from datetime import timedelta

import msgspec
import pytest

import renderjournal.notebooks as rj
from renderjournal.core.user_folder import tap_folder
from renderjournal.parsers import tap_format as tap
from renderjournal.parsers.replies import CALL, READ
from renderjournal.workflows.render_tests.open_test import Plan
from renderjournal.workflows.render_tests.results import Result, record_test
from tests.lines import MOUNT, START, gate, web
from tests.notebooks.conftest import html, load_log, words

URI = "ui://gauges/view"


def shown_call(at, *experiments):
    """A call whose widget gets its result and is painted."""
    report = tap.BeaconReport(
        page=f"p{at}",
        uri=URI,
        page_hash="abc",
        age=900,
        settled=True,
        asked=True,
        answer="accepted",
        confirmed=True,
        result_hash=f"r{at}",
        picture=tap.PageReading(changed=True, shows_data=True),
        has_content=True,
        in_view=True,
        width=600,
        height=300,
        experiments=list(experiments),
    )
    message = {"method": CALL, "id": str(at), "number": at, "tool": "draw"}
    lines = [
        tap.Request(**message, listing={"name": "draw", "_meta": {"ui": {"resourceUri": URI}}}),
        tap.Reply(**message, size=80, keys=["content"], result_hash=f"r{at}"),
        tap.Beacon(method=READ, id=f"b{at}", report=report),
    ]
    for delay, line in enumerate(lines):
        line.time, line.tap, line.server = START + timedelta(seconds=at + delay), "t1", "gauges"
        line.experiments = experiments
    return "".join(msgspec.json.encode(line).decode() + "\n" for line in lines)


@pytest.fixture
def tapped(project, journal):
    load_log(project, shown_call(1) + shown_call(600, "handshake"), "tap-t1.jsonl")
    started = web(-60, "Starting app {\n  appVersion: '1.2.3'\n}", "info")
    load_log(project, started, "main.log")
    return load_log(project, gate(0, "gauges:draw") + web(2, MOUNT))


def test_each_witness_has_its_own_ladder(tapped):
    first, second = rj.attempts(tapped).itertuples()
    assert (first.verdict, first.logs_visible, first.tap_visible) == ("shown", "unknown", "passed")
    assert (second.experiments, second.tap_visible) == ("handshake", "passed")
    assert set(rj.events(tapped).witness) == {"logs", "tap"}
    assert "tools/call draw" in set(rj.records(tapped).text)
    shown = html(rj.show(rj.attempts(tapped)))
    assert (shown.count(">logs<"), shown.count(">tap<")) == (1, 2)


def test_an_experiment_is_never_counted_as_shown(tapped):
    (totals,) = rj.by_version(tapped).itertuples()
    assert (totals.attempts, totals.shown, totals.experiments) == (2, 1, 1)
    assert "shown (the tap saw it) under an experiment" in words(rj.plot_days(tapped))
    drawn = words(rj.plot_reach(tapped))
    for row in ("1 attempt in the logs", "1 attempt in the tap gauges", "in the tap (experiment)"):
        assert row in drawn


def test_a_test_under_an_experiment_is_not_a_render(tapped, journal):
    rj.add_entry(tapped, "hypothesis", "The handshake", predicts="rendered", date="2026-09-01")
    plan = Plan(title="With help", hypotheses=["H1"], logs=tapped.paths, tz="UTC")
    record_test(journal, plan, Result(saw="rendered"), since=(START + timedelta(seconds=500)).isoformat())
    (test,) = rj.tests(tapped).itertuples()
    assert (test.saw, test.renders, test.experiments) == ("rendered", False, "handshake")
    for shown in (html(rj.show(rj.tests(tapped))), words(rj.plot_test(tapped))):
        assert "does not count as a render" in shown
    assert "rendered (experiment)" in words(rj.plot_matrix(tapped))


def test_the_persons_own_tap_is_their_data_and_never_the_demos():
    tap_folder().mkdir(parents=True)
    (tap_folder() / "tap-t1.jsonl").write_text(shown_call(1))
    assert list(rj.attempts(rj.load()).server) == ["gauges"]
    assert "gauges" not in set(rj.attempts(rj.load(demo=True)).server)


def test_a_finding_that_cites_a_view_is_shown_and_kept():
    data = rj.load(demo=True)
    rows = rj.findings(data).query("witness == 'tap' and cause == 'handshake-invalid'")
    assert "handshake-invalid" in html(rj.show(rows))
    entry_id = rj.add_entry(data, "observation", "The tap names it", evidence=rows)
    (finding,) = data.journal.read().find(entry_id).findings
    assert (finding.cause, finding.witness) == ("handshake-invalid", "tap")
