"""Every test server goes through both witnesses, and gets the same findings in the same words.

The probe's test pages go through the tap in `test_in_browser.py`.
"""

import json
import sys

import pytest

from renderjournal.probe.run import probe
from renderjournal.probe.target import Target
from tests.probe import test_calls, test_servers
from tests.probe.samples import FAKE_SERVER, request_for
from tests.tap.samples import Host, diagnosis_of

SERVERS = {case: spec for case, (spec, _) in (test_servers.CASES | test_calls.CASES).items()}
ONLY_THE_PROBE_SEES = {
    "The tap does not read a page's code. It sees these when a host runs the page.": [
        "item overrules the entry", "csp of the wrong shape", "csp on the tool", "fault in a blob",
        "both handshake bugs", "popup", "text only",
    ],
    "The tap keeps no content, and checks no reply against a schema.": [
        "list", "unknown block", "result is a string", "breaks its outputSchema",
        "an outputSchema that is not an object's", "null description", "null annotations", "null hint",
        "null nextCursor", "null in resources/list", "null structuredContent",
    ],
    "The tap hears only what its host asks.": ["conditional", "dies of server/discover"],
    "Nobody tells the tap which tool should have a view.": ["named tool has no link"],
}  # fmt: skip
FIX_DEPENDS_ON_THE_WITNESS = ("call-failed", "view-link-missing")


def listed(host, kind):
    page = host.ask(f"{kind}/list") or {}
    items = page.get(kind, [])
    while page.get("nextCursor"):
        page = host.ask(f"{kind}/list", cursor=page["nextCursor"])
        items += page[kind]
    return items


def through_the_tap(work, command):
    """Ask what a host would for one call of `show`."""
    with Host(work, {}, command=command) as host:
        host.connect(lists=False)
        (tool,) = [each for each in listed(host, "tools") if each["name"] == "show"]
        listed(host, "resources")
        host.call()
        if "ui://" in json.dumps(tool):
            host.ask("resources/read", uri="ui://fake/view")
    return diagnosis_of(host.folder).findings


def worded(findings):
    return {
        (each.cause, each.severity, each.title, each.cause in FIX_DEPENDS_ON_THE_WITNESS or each.fix)
        for each in findings
    }


@pytest.mark.parametrize("case", SERVERS)
async def test_both_witnesses_find_the_same(tmp_path, case):
    spec = tmp_path / "spec.json"
    spec.write_text(json.dumps(SERVERS[case]), "utf-8")
    command = [sys.executable, "-S", FAKE_SERVER, str(spec)]
    report = await probe(request_for(Target(command=command), tool="show"))
    by_probe, by_tap = worded(report.snapshot.findings), worded(through_the_tap(tmp_path, command))
    if any(case in cases for cases in ONLY_THE_PROBE_SEES.values()):
        assert by_tap < by_probe
    else:
        assert by_tap == by_probe
