"""Checks in config.yaml, the remembered probe, and the command that the next step suggests."""

import json

import pytest

from renderjournal.core.errors import RenderJournalError
from renderjournal.core.snapshot import Snapshot
from renderjournal.probe.report import Report
from renderjournal.probe.request import ToolCheck
from renderjournal.workflows.advice.commands import probe_command
from renderjournal.workflows.probes.options import ProbeOptions, complete_options
from renderjournal.workflows.probes.probing import build_request, save_probe

URL = "https://example.com/mcp"
ALL = ProbeOptions(url=URL, all_checks=True)


def configure(journal, text):
    journal.create()
    journal.config_path.write_text(text, encoding="utf-8")


def save(journal, **options):
    snapshot = Snapshot(target="node", host="claude", stages={}, facts={"server: name": "Sales Charts 1.0"})
    save_probe(journal, Report(snapshot=snapshot, storable=snapshot, checks=[]), ProbeOptions(**options))


def test_checks_keep_the_types_of_their_arguments(journal):
    configure(
        journal,
        """
checks:
  - tool: show
    args: {year: 2026, zip: "2026", old: 02134, country: no, day: 2026-08-16, on: true, gap: null, at: [1.5]}
    expect_text: 2026
    click: [Next, Done]
  - tool: plot
    args: '{"year": 2026}'
    allow_tools: rows
  - tool: plain
    args:
""",
    )
    typed = {"year": 2026, "zip": "2026", "old": "02134", "country": "no", "day": "2026-08-16"}
    request = build_request(journal, ALL)
    assert request.render
    assert request.checks == [
        ToolCheck("show", typed | {"on": True, "gap": None, "at": [1.5]}, ["2026"], click=["Next", "Done"]),
        ToolCheck("plot", {"year": 2026}, allow_tools=["rows"]),
        ToolCheck("plain"),
    ]
    only = build_request(journal, ProbeOptions(url=URL, all_checks=True, tools=["plot"]))
    assert [check.tool for check in only.checks] == ["plot"]


def test_a_misspelt_key_of_a_check_names_its_line(journal):
    configure(journal, "checks:\n  - tool: show\n    expect: Revenue\n")
    with pytest.raises(RenderJournalError, match=r"config\.yaml:3.*expect"):
        build_request(journal, ALL)


def test_each_tool_gets_its_own_arguments(journal):
    options = ProbeOptions(url=URL, tools=["a", "b"], arguments=['{"n": 1}', "{}"])
    assert build_request(journal, options).checks == [ToolCheck("a", {"n": 1}), ToolCheck("b")]


def test_saving_remembers_every_option_and_keeps_secrets_out_of_the_journal(journal):
    written = "probe:\n  # url: https://old.example.com\n  host: spec\n# mine\ntitle: Kept"
    configure(journal, written)
    options = {
        "command": ["node", "--token", "planted"],
        "tools": ["show"],
        "arguments": ['{"who": "planted"}'],
        "expect_text": ["planted"],
        "render": True,
        "theme": "dark",
        "fail_on": "warning",
    }
    save(journal, **options)
    assert complete_options(journal, ProbeOptions()) == ProbeOptions(**options)
    assert journal.config_path.read_text("utf-8") == written
    assert [
        path for path in journal.path.rglob("*.*") if path.is_file() and b"planted" in path.read_bytes()
    ] == []


def test_another_tool_or_server_inherits_nothing_of_the_saved_call(journal):
    save(journal, url=URL, connector_url=URL, tools=["show"], arguments=['{"a": 1}'], allow_tools=["drop"])
    expected = ProbeOptions(url=URL, connector_url=URL, tools=["plot"])
    assert complete_options(journal, ProbeOptions(tools=["plot"])) == expected
    assert complete_options(journal, ProbeOptions(server="other")) == ProbeOptions(server="other")


def test_the_probe_key_is_read_and_wins_once_it_is_edited(journal):
    configure(journal, "probe: {server: charts, tool: show, arguments: '{}'}")
    assert complete_options(journal, ProbeOptions()) == ProbeOptions(
        server="charts", tools=["show"], arguments=["{}"]
    )
    save(journal, url=URL)
    assert complete_options(journal, ProbeOptions()).url == URL
    assert complete_options(journal, ProbeOptions(all_checks=True)) == ProbeOptions(
        server="charts", all_checks=True
    )
    configure(journal, "probe: {server: maps}")
    assert complete_options(journal, ProbeOptions()) == ProbeOptions(server="maps")


@pytest.mark.parametrize(
    ("server", "tool", "words"),
    [
        ("Sales Charts", "plot", f"{URL} --tool plot"),
        ("bank", "pay", "CONNECTOR_URL --tool pay"),
        ("bank", "show", "CONNECTOR_URL --tool show"),
        (None, "pay", "CONNECTOR_URL --tool pay"),
        (None, "show", f"{URL} --tool show"),
        ("local", "show", "--server local --tool show"),
    ],
)
def test_a_saved_target_is_never_paired_with_another_servers_tool(
    journal, home, monkeypatch, server, tool, words
):
    monkeypatch.setenv("CLAUDE_USER_DATA_DIR", str(home))
    (home / "claude_desktop_config.json").write_text(
        json.dumps({"mcpServers": {"local": {"command": "node"}}})
    )
    save(journal, url=URL, tools=["show"])
    assert probe_command(journal, server, tool) == f"renderjournal probe {words}"
