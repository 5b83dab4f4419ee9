"""Servers that misbehave. conftest.py checks after each test that no process or port is left."""

import asyncio
import socket
import sys

import msgspec
import pytest

from renderjournal.probe.masking import Masks
from renderjournal.probe.run import probe
from renderjournal.probe.target import Target
from tests.probe.samples import (
    found,
    request_for,
    server,
    widget,
)


def evidence(report):
    return "\n".join(item.text for finding in report.snapshot.findings for item in finding.evidence)


@pytest.mark.parametrize("method", ["initialize", "tools/list", "resources/read", "tools/call"])
async def test_hangs(ask, method):
    report = await ask(server(faults={method: "hang"}), tool="show", timeout=0.7)
    assert (found(report), report.snapshot.stages["server"]) == (["server-timeout"], "failed")


@pytest.mark.parametrize("method", ["initialize", "resources/read", "tools/call"])
async def test_crashes(over_stdio, method):
    report = await over_stdio(server(faults={method: "crash"}, last_words="KeyError: 'HOME'"), tool="show")
    assert found(report) == ["server-crashed"]
    assert evidence(report) == "It exited with code 3\nKeyError: 'HOME'"


async def test_crashes_while_its_child_holds_the_pipes(over_stdio):
    assert found(await over_stdio(server(faults={"initialize": "crash"}, children=[False]))) == [
        "server-crashed"
    ]


async def test_drops_the_connection(over_http):
    assert found(await over_http(server(faults={"tools/call": "crash"}), tool="show")) == ["server-crashed"]


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        ("tools/list", "server-reply-invalid"),
        ("resources/read", "view-too-large"),
        ("tools/call", "result-too-large"),
    ],
)
async def test_sends_100_megabytes(ask, method, cause):
    assert found(await ask(server(faults={method: "huge"}, sse=method == "tools/call"), tool="show")) == [
        cause
    ]


@pytest.mark.parametrize("fault", ["endless", "circle"])
async def test_pages_for_ever(ask, fault):
    assert found(await ask(server(faults={"tools/list": fault}))) == ["server-list-endless"]


async def test_an_endless_resource_list_does_not_hide_the_view(over_stdio):
    report = await over_stdio(server(mime="text/html", faults={"resources/list": "circle"}))
    assert found(report) == ["mime-unsupported", "server-list-endless warning"]


@pytest.mark.parametrize(
    "faults",
    [
        {"tools/list": {"result": {"tools": [{"name": 1}]}}},
        {"tools/list": {"error": {"code": -32603, "message": "no"}}},
        {"initialize": {"result": {}}},
        {"initialize": {"error": {"code": -32603, "message": "no"}}},
        {
            "initialize": {
                "result": {
                    "protocolVersion": "1",
                    "capabilities": {},
                    "serverInfo": {"name": "", "version": ""},
                }
            }
        },
    ],
)
async def test_replies_that_the_sdk_rejects(ask, faults):
    assert found(await ask(server(faults=faults))) == ["server-reply-invalid"]


async def test_prints_junk_and_works(over_stdio, capfd):
    report = await over_stdio(server(stdout='Listening\n{"level": 30}'))
    assert (found(report), evidence(report)) == (["stdout-not-json warning"], 'Listening\n{"level": 30}')
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("while True: print('junk')", ["server-timeout", "stdout-not-json warning"]),
        ("while True: print('x' * 99999, end='')", ["server-reply-invalid"]),
        ("import sys\nwhile True: print('x' * 999, file=sys.stderr)", ["server-timeout"]),
    ],
)
async def test_prints_for_ever(code, expected):
    timeout = 10 if expected == ["server-reply-invalid"] else 0.5
    assert (
        found(await probe(request_for(Target(command=[sys.executable, "-c", code]), timeout=timeout)))
        == expected
    )


async def test_a_command_that_cannot_start(tmp_path):
    for program in (tmp_path / "absent", tmp_path):
        assert found(await probe(request_for(Target(command=[str(program)])))) == ["server-start-failed"]


async def test_a_closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        report = await probe(request_for(Target(url=f"http://127.0.0.1:{held.getsockname()[1]}/mcp")))
    assert found(report) == ["server-unreachable"]


@pytest.mark.parametrize("status", [200, 404, 405, 502])
async def test_a_web_server_that_speaks_no_mcp(over_http, status):
    report = await over_http(server(status=status))
    assert found(report) == ["server-unreachable"]
    assert f"HTTP {status}" in evidence(report)


async def test_wants_a_login(http):
    url = http(server(token="open-sesame-123")).url
    [finding] = (await probe(request_for(Target(url=url)))).snapshot.findings
    assert finding.cause == "auth-required"
    assert "RENDERJOURNAL_TOKEN" in finding.fix
    assert "--connector-url" in finding.fix
    assert "--login" in finding.fix
    headers = {"Authorization": "Bearer open-sesame-123"}
    assert found(await probe(request_for(Target(url=url, headers=headers)))) == []


async def test_headers_follow_a_redirect_only_within_the_origin(http):
    elsewhere, headers = http(server()), {"X-Key": "open-sesame-123"}
    report = await probe(request_for(Target(url=http(server(redirect=elsewhere.url)).url, headers=headers)))
    assert (found(report), elsewhere.seen) == (["server-unreachable"], [])
    assert elsewhere.url in evidence(report)

    same = http(server(redirect="/mcp/"))
    assert found(await probe(request_for(Target(url=same.url, headers=headers)))) == []
    assert {(sent["X-Key"], sent["User-Agent"]) for _, sent in same.seen} == {
        ("open-sesame-123", "Claude-User")
    }


async def test_ends_a_stubborn_server_and_its_children(over_stdio):
    assert found(await over_stdio(server(tools=[], stubborn=True, children=[False, True]))) == [
        "view-link-missing"
    ]


async def test_ends_a_child_that_left_its_group_and_its_parent(over_stdio):
    assert found(await over_stdio(server(daemon=True))) == []


async def test_cancelling_twice_still_cleans_up(command):
    connected = asyncio.Event()
    target = Target(command=command(server(faults={"tools/list": "hang"}, stubborn=True, children=[True])))
    task = asyncio.create_task(probe(request_for(target), lambda _: connected.set()))
    await connected.wait()
    task.cancel()
    await asyncio.sleep(0)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


async def test_runs_in_another_thread(over_stdio):
    assert found(await asyncio.to_thread(asyncio.run, over_stdio(server(mime="text/html")))) == [
        "mime-unsupported"
    ]


async def test_what_a_server_echoes_is_masked(command, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "from-the-shell")
    spec = server(faults={"tools/call": "crash"}, echo=["PLACE", "SHOP_API_KEY"], last_words="no Timbuktu")
    target = Target(command=[*command(spec), "--key=tangerine"], env={"PLACE": "wardrobe"})
    report = await probe(request_for(target, tool="show", arguments={"to": ["Timbuktu"]}))
    assert evidence(report).endswith("--key=<argument 4> <env PLACE> <env SHOP_API_KEY>\nno Timbuktu")
    assert report.storable.findings[0].evidence[-1].text.endswith("<env SHOP_API_KEY>\nno <tool argument>")


async def test_a_snapshot_holds_no_secret_and_no_result(http):
    result = {"content": [{"type": "text", "text": "No such patient: Ada"}], "isError": True}
    url = http(server(result=result, name="hello open-sesame-123")).url + "?key=in-the-query"
    target = Target(url=url.replace("//", "//me:my-password@"), headers={"X-Key": "open-sesame-123"})
    report = await probe(request_for(target, tool="show"))
    stored = msgspec.json.encode(report.snapshot).decode() + repr(target)
    assert [word for word in ("Ada", "sesame", "in-the-query", "my-password") if word in stored] == []
    assert report.tool_error == "No such patient: Ada"


async def test_an_env_value_written_into_the_page_is_masked(command):
    page = widget(params='{clientInfo: {}, place: "the-old-wardrobe"}')
    report = await probe(
        request_for(Target(command=command(server(page)), env={"PLACE": "the-old-wardrobe"}))
    )
    assert "<env PLACE>" in evidence(report)


def test_the_start_of_a_result_and_the_password_in_a_url_are_masked():
    masks = Masks(request_for(Target(command=["server"], env={"DB": "postgres://app:tangerine@db/x"})))
    masks.add_result({"structuredContent": {"note": "A long and private note about someone"}})
    assert (
        masks.for_storage("bad: A long and private no; tried tangerine")
        == "bad: <tool result>; tried <env DB>"
    )
