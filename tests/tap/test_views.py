"""What the tap changes: a view's HTML, the tool list, and whatever an experiment names."""

import base64
import re

import pytest

from renderjournal.core.events import BEACON_TOOL
from renderjournal.parsers.replies import LARGEST_VIEW
from renderjournal.tap.settings import Settings
from renderjournal.tap.views import prepare_view
from tests.tap.samples import APPS, MIME, PAGE, URI, Host, server, tool, view

BEACON = re.compile(r"<script>\(function beacon.*?</script>")
CSP = '<meta http-equiv="Content-Security-Policy" content="script-src \'none\'">'


def prepared(**item):
    prepare_view({"contents": [item]}, URI, None, Settings(None))
    return item


@pytest.mark.parametrize(
    "marked",
    [
        "<!doctype html><html><head>|<title>x</title>",
        f'\ufeff<!-- <head> -->\n<!DOCTYPE html>\r\n<HTML lang="a>b">\n<head>\n<meta charset="utf-8">|{CSP}',
        "<!doctype html>\n|<header>é \ud800</header>",
        "|<div>A fragment</div>",
        "|<script>document.write('<head>')</script>",
        "|",
    ],
)
def test_the_beacon_goes_on_one_line_after_the_opening_and_before_any_policy(marked):
    html = prepared(mimeType=MIME, text=marked.replace("|", ""))["text"]
    assert BEACON.sub("|", html) == marked
    assert BEACON.search(html)[0].isascii()


def test_a_blob_keeps_its_bytes():
    page = b"<!doctype html><p>caf\xe9"
    html = base64.b64decode(prepared(mimeType=MIME, blob=base64.b64encode(page).decode())["blob"])
    assert BEACON.subn("", html.decode("latin-1")) == (page.decode("latin-1"), 1)


@pytest.mark.parametrize(
    "item",
    [
        {"mimeType": "text/javascript", "text": "let a = '<p>'"},
        {"mimeType": "image/svg+xml", "text": "<svg/>"},
        {"mimeType": MIME, "blob": "not base64 é"},
        {"mimeType": MIME, "blob": base64.b64encode(PAGE.encode("utf-16")).decode()},
        {"mimeType": MIME, "text": "<p>".ljust(LARGEST_VIEW - 100)},
    ],
    ids=["script", "picture", "broken", "UTF-16", "nearly too large"],
)
def test_what_the_beacon_would_break_is_left_alone(item):
    assert prepared(**item) == item


def test_a_hostile_uri_cannot_end_the_script():
    item = {"mimeType": MIME, "text": PAGE}
    prepare_view({"contents": [item]}, "ui://a/</script><p>", None, Settings(None))
    assert item["text"].count("</script>") == 1


@pytest.mark.parametrize(
    ("capabilities", "options", "added"),
    [(APPS, [], [BEACON_TOOL]), ({}, [], []), (APPS, ["--no-beacon"], [])],
)
def test_the_report_tool_is_listed_only_where_the_model_cannot_see_it(tmp_path, capabilities, options, added):
    with Host(tmp_path, server(), *options) as host:
        first, *rest = host.connect(capabilities)
        assert (first, [each["name"] for each in rest]) == (tool(), added)
        assert all(each["_meta"]["ui"]["visibility"] == ["app"] for each in rest)
        assert (host.read()["text"] == PAGE) == bool(options)


def test_mime_and_no_domain_change_the_item_and_its_list_entry(tmp_path):
    ui = {"domain": "example.com", "prefersBorder": True}
    entry = {"uri": URI, "mimeType": "text/html", "_meta": {"ui": ui}}
    other = {"uri": "file:///page.html", "mimeType": "text/html"}
    spec = server(views={URI: view(mime="text/html", **ui)}, resources=[entry, other])
    with Host(tmp_path, spec, "--try", "mime", "--try", "no-domain") as host:
        host.connect()
        listed, untouched = host.ask("resources/list")["resources"]
        for each in (listed, host.read()):
            assert (each["uri"], each["mimeType"], each["_meta"]) == (
                URI,
                MIME,
                {"ui": {"prefersBorder": True}},
            )
        assert untouched == other


def test_only_what_the_tap_changed_loses_its_time_in_the_cache(tmp_path):
    data = {"contents": [{"uri": "ui://fake/data", "mimeType": "application/json", "text": "{}"}]}
    spec = server(views={URI: view(), "ui://fake/data": data}, resources=[{"uri": URI}], ttlMs=86_400_000)
    with Host(tmp_path, spec, "--try", "control", "--try", "mime") as host:
        host.connect()
        changed = [host.ask("tools/list"), host.ask("resources/list"), host.ask("resources/read", uri=URI)]
        assert [each["ttlMs"] for each in changed] == [0, 0, 0]
        assert host.ask("resources/read", uri="ui://fake/data")["ttlMs"] == spec["ttlMs"]
