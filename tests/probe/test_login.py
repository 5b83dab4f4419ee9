"""Signing in with OAuth, and the reasons that servers give for a refusal."""

import os

import pytest

from tests.probe.fake_http import serve_http
from tests.probe.fake_oauth import REFRESH_TOKEN, OAuthHandler
from tests.probe.samples import found, run, server

TOKEN = "open-sesame-123"
pytestmark = pytest.mark.usefixtures("in_an_empty_project", "approving_browser")


def files_with(word, folder):
    return [path for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


def test_a_login_is_offered_then_kept_for_the_user_alone(tmp_path):
    with serve_http(server(token=TOKEN, name=f"for {TOKEN}"), OAuthHandler) as served:
        refused = run(served.url)
        assert (refused.returncode, "--login" in refused.stdout) == (1, True)
        runs = [run(served.url, "--login", "--save"), run("--json", "--raw")]
    assert [each.returncode for each in runs] == [0, 0]
    printed = "".join(each.stdout + each.stderr for each in runs)
    assert [word for word in (TOKEN, REFRESH_TOKEN) if word in printed] == []
    holders = files_with(TOKEN, tmp_path)
    assert {path.parent for path in holders} == {tmp_path / "user" / "logins"}
    if os.name == "posix":
        assert {path.stat().st_mode & 0o777 for path in holders} == {0o600}


def test_a_token_that_was_revoked_is_refreshed():
    with serve_http(server(token=TOKEN), OAuthHandler) as served:
        assert run(served.url, "--login").returncode == 0
        served.spec |= {"token": "a-newer-access-token", "name": "for a-newer-access-token"}
        done = run(served.url, "--json", "--raw")
    assert (done.returncode, "a-newer" in done.stdout) == (0, False)


def test_a_client_that_is_registered_already_signs_in_and_is_refreshed():
    with serve_http(server(token=TOKEN), OAuthHandler) as served:
        done = run(served.url, "--login", "--client-id", "ours")
        assert (done.returncode, served.asked["client_id"]) == (0, "ours")
        assert served.asked["redirect_uri"] in done.stdout
        served.spec["token"] = "a-newer-access-token"
        assert run(served.url).returncode == 0


def test_a_token_goes_only_to_its_own_server(http):
    with serve_http(server(token=TOKEN), OAuthHandler) as served:
        assert run(served.url, "--login").returncode == 0
    other = http(server())
    assert run(other.url).returncode == 0
    assert {headers["Authorization"] for _, headers in other.seen} == {None}


def test_a_declined_login_is_a_clear_error():
    with serve_http(server(token=TOKEN, declines=True), OAuthHandler) as served:
        done = run(served.url, "--login")
    assert (done.returncode, done.stdout) == (2, "")
    assert "The sign-in failed" in done.stderr
    assert "access_denied" in done.stderr


@pytest.mark.parametrize(
    ("refusal", "cause", "title", "reason"),
    [
        (
            (401, "", 'Bearer error="invalid_token", error_description="It expired"'),
            "auth-required",
            "wants a login",
            "invalid_token; It expired",
        ),
        ((403, "Your plan ended", ""), "auth-required", "forbids", "Your plan ended"),
        (
            (
                403,
                '{"jsonrpc":"2.0","error":{"code":-32000,"message":"Invalid Host: a.example"},"id":null}',
                "",
            ),
            "server-unreachable",
            "refuses this host name",
            "Invalid Host: a.example",
        ),
        ((421, "Invalid Host header", ""), "server-unreachable", "refuses this host name", "Invalid Host"),
    ],
)
async def test_a_refusal_shows_the_servers_own_reason(over_http, refusal, cause, title, reason):
    report = await over_http(server(refusal=refusal))
    [finding] = report.snapshot.findings
    assert found(report) == [cause]
    assert title in finding.title
    assert reason in finding.evidence[0].text
    assert reason not in finding.evidence[0].shared + finding.detail
