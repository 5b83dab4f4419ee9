"""What the HTTP tap forwards beside the endpoint, and what it says of the rest."""

import json
from contextlib import contextmanager
from urllib.parse import quote

import httpx2
import pytest

from tests.tap.http_samples import TUNNEL, RemoteHost, scripted, tapped
from tests.tap.samples import URI, diagnosis_of, named, raw_lines, recorded, report_uri, server, view

PUBLIC = "https://tunnel.example"
PAGE = f"""<script>window.base = "{PUBLIC}"; import('{PUBLIC}/assets/views/show.js')</script>
<img src="{PUBLIC}/logo.png"><img src="{PUBLIC}/api/public/a.png"><img src="https://cdn.example/other/a.png">"""
HTML = {"Content-Type": "text/html"}


@contextmanager
def through_tap(folder, upstream, *options):
    with (
        tapped(folder, upstream.url, *options) as tap,
        httpx2.Client(base_url=tap.url.removesuffix("/mcp"), headers=TUNNEL, trust_env=False) as client,
    ):
        client.tap = tap
        yield client


def passes(client, *paths, method="GET"):
    return [client.request(method, path, json={}).status_code != 404 for path in paths]


def test_the_files_that_a_view_names_are_forwarded_also_after_a_restart(tmp_path):
    files = ["/assets/views/show.js", "/assets/chunk.js", "/logo.png", "/api/public/b.png"]
    others = ["/", "/admin", "/other/a.png", "/api/users", "/assetsx", "/assets/%2e%2e/admin"]
    with scripted(server(views={URI: view(PAGE)})) as upstream:
        with through_tap(tmp_path, upstream) as client:
            assert not any(passes(client, *files))
            client.post("/mcp", json={"id": 1, "method": "resources/read", "params": {"uri": URI}})
            assert all(passes(client, *files))
        with through_tap(tmp_path, upstream) as client:
            assert all(passes(client, *files) + passes(client, *files, method="HEAD"))
            assert not any(passes(client, *others) + passes(client, *files, method="POST"))
    with scripted(server()) as another, through_tap(tmp_path, another) as client:
        assert not any(passes(client, *files))


def test_forward_lets_every_method_through_under_its_prefix(tmp_path):
    with scripted(server()) as upstream, through_tap(tmp_path, upstream, "--forward", "/api") as client:
        for method in ("GET", "POST"):
            assert passes(client, "/api", "/api/rows", "/apiary", method=method) == [True, True, False]


def test_what_the_sign_in_points_to_is_forwarded_also_after_a_restart(tmp_path):
    elsewhere = f"https://idp.example/signin?redirect_uri={quote(PUBLIC + '/callback', safe='')}"
    files = {
        "/authorize": (200, '<link href="/css/a.css"><form method="post" action="/approve">', HTML),
        "/approve": (302, "", {"Location": elsewhere}),
    }
    with scripted(server(files=files)) as upstream:
        with through_tap(tmp_path, upstream) as client:
            assert not any(passes(client, "/approve", "/callback", "/css/a.css"))
            client.get("/authorize")
            response = client.get("/approve", params={"redirect_uri": "http://localhost:1234/callback"})
            assert response.headers["location"] == elsewhere
        with through_tap(tmp_path, upstream) as client:
            assert passes(client, "/callback?code=1", "/css/a.css", "/signin") == [True, True, False]


@pytest.mark.parametrize(
    ("query", "response"),
    [
        ({"next": "/admin"}, (302, "", {"Location": "/admin"})),
        ({"redirect_uri": f"{PUBLIC}/admin"}, (302, "", {"Location": f"/login?redirect_uri={PUBLIC}/admin"})),
        ({}, (302, "", {"Location": f"{PUBLIC}/admin?code=1"})),
        ({}, (200, f'<form action="{PUBLIC}/admin"><input type="hidden" name="code" value="1">', HTML)),
        ({}, (200, f'<a href="{PUBLIC}/admin">Its home</a><img src="{PUBLIC}/admin">', HTML)),
    ],
)
def test_a_client_cannot_have_the_sign_in_point_where_it_likes(tmp_path, query, response):
    with (
        scripted(server(files={"/authorize": response})) as upstream,
        through_tap(tmp_path, upstream) as client,
    ):
        client.get("/authorize", params=query)
        assert passes(client, "/admin") == [False]


def test_a_refusal_is_printed_and_is_the_finding_until_a_client_gets_in(tmp_path, cli):
    folder = tmp_path / "tap"
    with scripted(server()) as upstream:
        with through_tap(folder, upstream) as client:
            client.get("/hush/Ada?code=1")
        assert "Refused GET /hush/Ada. " in client.tap.said
        assert "--forward /hush/\n" in client.tap.said
        assert named(diagnosis_of(folder).findings) == ["tap-refused-client warning"]
        assert "PREFIX would be '/hush/'" in " ".join(cli("scan", folder).stdout.split())
        assert "hush" not in cli("scan", folder, "--json").stdout
        assert b"Ada" not in b"".join(raw_lines(folder))
        with through_tap(folder, upstream) as client:
            client.post("/mcp", json={"id": 1, "method": "initialize", "params": {"clientInfo": {}}})
    assert named(diagnosis_of(folder).findings) == ["tap-refused-client note"]


BLANK = {"settled": True, "failedLoads": [["script", f"{PUBLIC}/hush/a.js"]]}


@pytest.mark.parametrize(
    ("destination", "report", "causes"),
    [
        ("script", BLANK, ["tap-refused-load"]),
        (
            "script",
            {"settled": True, "errors": [["TypeError: Failed to fetch", 1]]},
            ["tap-refused-load", "script-error note"],
        ),
        ("script", None, ["tap-refused-load"]),
        ("font", {"settled": True}, ["handshake-missing", "tap-refused-load warning"]),
        ("image", {"failedLoads": [["img", f"{PUBLIC}/hush/a.png"]]}, ["tap-refused-load warning"]),
        (
            "font",
            {"failedLoads": [["script", f"{PUBLIC}/gone.js"]]},
            ["asset-unreachable", "tap-refused-load warning"],
        ),
        ("document", {"settled": True}, ["handshake-missing"]),
    ],
)
def test_a_refused_load_takes_the_blame_for_what_it_can_explain(tmp_path, cli, destination, report, causes):
    with RemoteHost(tmp_path, server()) as host:
        host.connect()
        host.read()
        host.call()
        headers = {**TUNNEL, "sec-fetch-dest": destination, "sec-fetch-site": "cross-site"}
        httpx2.get(host.url.replace("/mcp", "/hush/a.js"), headers=headers, trust_env=False)
        if report:
            (served,) = [line["view"] for line in recorded(host.folder, "reply") if "view" in line]
            host.read(report_uri(pageHash=served["page_hash"], **report))
    (attempt,) = diagnosis_of(host.folder).attempts
    assert named(attempt.findings) == causes
    assert "hush" not in json.dumps(cli.json("scan", host.folder))
