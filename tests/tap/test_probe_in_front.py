"""The probe is no host, so a tap in its way neither helps the server nor records an attempt."""

import json

from tests.conftest import COMMAND
from tests.tap.http_samples import RemoteHost
from tests.tap.samples import FAKE_SERVER, URI, recorded, server, view

BROKEN = server(views={URI: view(mime="text/html")})


def causes(cli, *target):
    report = json.loads(cli("probe", "--json", "--tool", "show", *target, status=1).stdout)
    return {finding["cause"] for finding in report["findings"]}


def test_a_typed_tap(cli, tmp_path):
    (tmp_path / "server.json").write_text(json.dumps(BROKEN))
    tap = [*COMMAND, "tap", "--out", tmp_path / "tap", "--try", "mime"]
    assert "mime-unsupported" in causes(cli, "--", *tap, "--", *FAKE_SERVER, tmp_path / "server.json")
    assert not (tmp_path / "tap").exists()


def test_a_taps_url(cli, tmp_path):
    with RemoteHost(tmp_path, BROKEN, "--try", "mime") as host:
        assert "mime-unsupported" in causes(cli, host.url)
        assert not recorded(host.folder, "request")
        host.connect()
        assert host.read()["mimeType"] != "text/html"
