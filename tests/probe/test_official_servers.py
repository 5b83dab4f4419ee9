"""The official example servers, whose widgets are minified bundles of the SDK."""

import shutil

import pytest

from benchmarks.probe import SERVERS, official_servers
from renderjournal.probe.run import probe
from renderjournal.probe.target import Target
from tests.probe.samples import found, needs_browser, request_for

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="needs Node and npm")


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    return official_servers(tmp_path_factory.mktemp("official"))


@pytest.fixture(params=SERVERS.values())
def ask(request, commands):
    target = Target(command=commands[request.param])
    return lambda **options: probe(request_for(target, tool=request.param, **options))


async def test_reading_raises_no_alarm(ask):
    assert found(await ask()) == []


@needs_browser
@pytest.mark.parametrize("host", ["claude", "spec"])
async def test_it_renders(ask, host):
    report = await ask(render=True, host=host)
    assert (found(report), report.snapshot.stages["visible"]) == ([], "passed")
