import json
import subprocess
import sys

import pandas as pd
import pytest

import renderjournal.notebooks as rj
from renderjournal.core.errors import RenderJournalError
from renderjournal.demo.log_writer import MOUNT
from renderjournal.journal.writing import retract
from renderjournal.parsers.lines import CHUNK_BYTES
from renderjournal.workflows.render_tests.open_test import Plan
from renderjournal.workflows.render_tests.results import Result, record_test
from tests import lines
from tests.notebooks.conftest import html

LOG_FRAMES = ("records", "events", "attempts", "findings", "causes", "updates", "by_version", "onsets")
JOURNAL_FRAMES = ("entries", "links", "tests", "predictions")


@pytest.mark.parametrize("name", LOG_FRAMES + JOURNAL_FRAMES)
def test_an_empty_frame_has_the_columns_and_types_of_a_full_one(name, demo, empty):
    full, none = getattr(rj, name)(demo), getattr(rj, name)(empty)
    assert len(full)
    assert none.empty
    assert list(none.dtypes.items()) == list(full.dtypes.items())
    for column, kind in full.dtypes.items():
        assert not pd.api.types.is_object_dtype(kind), column
        assert not pd.api.types.is_datetime64_dtype(kind), f"{column} has no zone"
        if column in ("kind", "level", "cause", "verdict", "severity", "status", "relation", "saw"):
            assert isinstance(kind, pd.CategoricalDtype), column


def test_frames_agree_with_the_scan_command(sample):
    command = [sys.executable, "-m", "renderjournal.cli", "scan", sample.logs, "--tz", "UTC", "--json"]
    scanned = json.loads(subprocess.check_output(command))
    for name, columns in {
        "events": ("kind", "line", "text"),
        "attempts": ("server", "verdict"),
        "findings": ("cause", "fix"),
    }.items():
        frame = getattr(rj, name)(sample.logs, tz="UTC")
        assert [time.isoformat() for time in frame.time] == [row["time"] for row in scanned[name]]
        for column in columns:
            assert list(frame[column]) == [row[column] for row in scanned[name]]


def test_a_source_is_paths_or_a_journal(sample, demo):
    assert len(rj.events(sample.journal, tz="UTC")) == len(rj.events(demo))
    two = rj.events([sample.logs / "main.log", str(sample.logs / "mcp.log")], tz="UTC")
    assert set(two.file) == {"main.log", "mcp.log"}
    assert list(rj.entries(sample.journal.path).id) == list(rj.entries(sample.journal).id)


def test_a_span_keeps_the_version_that_was_launched_before_it(sample):
    options = {"tz": "UTC", "since": "2026-09-16 13:00", "until": "2026-09-16", "server": "tides"}
    rows = rj.attempts(sample.logs, **options)
    assert rows[["server", "app_version"]].to_numpy().tolist() == [["Tides", "1.102.0"]]
    assert set(rj.records(sample.logs, **options).time.dt.strftime("%d %H")) == {"16 14"}
    assert rj.updates(sample.logs, **options).empty


def test_times_are_in_the_zone_of_the_logs_and_missing_in_a_console_paste(project):
    (project / "claude.ai-web.log").write_text(f"2026-07-01 12:00:00 [warn] {MOUNT}\n")
    (project / "console.txt").write_text(f"{MOUNT}\n")
    for frame in (rj.events, rj.records, rj.attempts):
        dated, undated = frame(project, tz="Europe/Paris").time
        assert dated.isoformat() == "2026-07-01T12:00:00+02:00"
        assert undated is pd.NaT


@pytest.mark.parametrize("name", ["records", "events", "findings", "causes"])
def test_free_text_is_withheld_unless_raw_is_asked_for(name, private_logs):
    frame = getattr(rj, name)
    shown = frame(private_logs, tz="UTC").to_csv()
    for private in ("my diagnosis", "sk-ant-", "marguerite", "clinic.py"):
        assert private not in shown
    assert "raw=True" in html(rj.show(frame(private_logs, tz="UTC")))
    assert "sk-ant-abcdefghij0123456789" in frame(private_logs, tz="UTC", raw=True).to_csv()


def test_logs_with_one_name_are_told_apart_without_naming_the_person(project):
    for folder in (project, project.parent):
        (folder / "claude.ai-web.log").write_text(f"2026-07-01 12:00:00 [warn] {MOUNT}\n")
    rows = rj.records([project / "claude.ai-web.log", project.parent / "claude.ai-web.log"], tz="UTC")
    assert set(rows.file) == {"project/claude.ai-web.log", "~/claude.ai-web.log"}


def test_records_around_rows_are_those_of_the_whole_frame(project):
    with open(project / "main.log", "w") as log:
        for day in (1, 10, 20):
            log.write(f"2026-09-{day:02} 08:00:00 [info] {'x' * 2000}\n" * (CHUNK_BYTES // 1500))
            log.write(f"2026-09-{day:02} 12:00:00 [info] noon\n  and more\n")
    data = rj.load(project, demo=False, tz="Pacific/Auckland")
    whole = rj.records(data, raw=True)
    noon = whole[whole.text == "noon\n  and more"].iloc[[1]]
    pd.testing.assert_frame_equal(rj.records(data, around=noon, raw=True), noon.reset_index(drop=True))
    assert rj.records(data, around=noon.head(0)).empty


def test_records_end_where_the_scan_did_and_a_rotation_is_told(private_logs, capsys):
    data = rj.load(private_logs, tz="UTC")
    before = len(rj.records(data))
    with open(private_logs / "claude.ai-web.log", "a") as log:
        log.write(f"2026-09-01 12:00:00 [warn] {MOUNT}\n")
    assert len(rj.records(data)) == before
    (private_logs / "claude.ai-web.log").write_text("")
    rj.records(data)
    assert "Rotated or removed since the scan" in capsys.readouterr().err


def test_journal_frames_carry_status_amendments_and_results(demo):
    entries = rj.entries(demo).set_index("label")
    assert list(entries[entries.kind == "hypothesis"].status) == [
        "superseded",
        "superseded",
        "refuted",
        "confirmed",
    ]
    assert "which ends in a slash" in entries.amendments["O1"]
    links = rj.links(demo)
    assert set(links.source) | set(links.target) <= set(entries.id)
    test = rj.tests(demo).set_index("label").loc["T3"]
    assert (test.saw, test.verdict, test.stage_domain, test.causes) == (
        "error",
        "failed",
        "failed",
        "domain-rejected",
    )
    assert list(rj.predictions(demo).query("hypothesis_label == 'H2'").outcome) == ["held", "failed"]


def test_a_retracted_test_decides_no_prediction():
    data = rj.load(demo=True)
    retract(data.journal, "with-skybridge-twin")
    assert "T5" not in set(rj.predictions(data).test_label)
    assert rj.tests(data).set_index("label").status["T5"] == "retracted"


def test_a_broken_entry_is_told_and_not_dropped_in_silence(journal, capsys):
    journal.entries_path.mkdir()
    (journal.entries_path / "bad.yaml").write_text("kind: [")
    assert rj.entries().empty
    told = capsys.readouterr().err
    assert "bad.yaml" in told
    assert "marguerite" not in told


def test_what_changed_between_tests_and_between_versions(demo):
    differences = rj.compare(demo, "T3", "with-no-domain").set_index("aspect")
    assert list(differences.loc["saw", ["left", "right"]]) == ["error", "blank"]
    shifts = rj.compare_versions(demo, "1.100.0", "1.101.0").set_index(["server", "aspect"])
    assert shifts.loc[("charts", "cause csp-blocked"), "left"].startswith("0 of ")
    assert shifts.loc[("charts", "cause csp-blocked"), "shift"] > 0
    assert list(shifts.loc[shifts["shift"].isna()].index) == [("Tides", "not called under both")]
    blocked = rj.causes(demo).set_index("cause").loc["csp-blocked"]
    assert (blocked.first_seen.day, blocked.last_seen.day, blocked.first_app_version) == (9, 11, "1.101.0")
    assert rj.by_version(demo).attempts.sum() == rj.attempts(demo).widget_tool.sum()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda data: rj.events("missing.log"), "Cannot read missing.log"),
        (lambda data: rj.events([]), "list of paths is empty"),
        (lambda data: rj.events(".", tz="Mars"), "Unknown time zone"),
        (lambda data: rj.events(data, since="2h"), "Give that to `load`"),
        (lambda data: rj.entries("missing"), "no journal at ~"),
        (lambda data: rj.compare(data, "T1", "H1"), "neither a test nor a saved probe"),
        (lambda data: rj.compare_versions(data, "1.100.0", "9"), "They name: 1.100.0, 1.101.0"),
        (lambda data: rj.records(data, around=rj.events(data).iloc[0]), "this is a Series"),
        (lambda data: rj.records(data, around=rj.events(data), seconds=-1), "must be from 0"),
    ],
)
def test_bad_input_names_its_cause(call, words, demo):
    with pytest.raises(RenderJournalError, match=words):
        call(demo)


def test_every_public_name_loads():
    assert all(callable(getattr(rj, name)) for name in rj.__all__)
    assert not hasattr(rj, "nothing")


def test_the_latest_pair_ends_differently_and_in_one_host_if_it_can(journal):
    assert rj.latest_pair(journal) == rj.latest_pair(journal, "probe") == []
    for host, saw in (
        ("chatgpt", "blank"),
        ("mcpjam", "blank"),
        ("chatgpt", "rendered"),
        ("chatgpt", "rendered"),
    ):
        record_test(journal, Plan(title="A test", host=host), Result(saw=saw))
    assert rj.latest_pair(journal) == ["T1", "T4"]
    assert ">T1</th>" in html(rj.show(rj.compare(journal, "t1", "T4")))


def test_records_and_events_agree_when_the_zone_is_inferred_across_a_clock_change(project):
    # Paris is two hours ahead of UTC in September, and one in November.
    launches = ((0, 2), (70 * 86_400, 1))
    main = (lines.web(at + hours * 3600, "Launching MCP Server: charts", "info") for at, hours in launches)
    (project / "main.log").write_text("".join(main))
    own = (lines.server(at, "Initializing server...") for at, _ in launches)
    (project / "mcp-server-charts.log").write_text("".join(own))
    data = rj.load(project, demo=False)
    events, records = (frame(data).set_index(["file", "line"]).time for frame in (rj.events, rj.records))
    assert events.nunique() == 2
    assert records.to_dict() == events.to_dict()
