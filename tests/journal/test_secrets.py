"""Planted secrets of every kind, in every field that comes from a log. All of them are made up."""

import pytest

from renderjournal.core.secrets import redact
from renderjournal.diagnosis.hosts.domain import expected_domain
from renderjournal.journal.writing import add_entry
from tests.journal.test_labels import git
from tests.lines import CRASH, EXAMPLE_DOMAIN, MOUNT, append, call, client, gate, reply, server, shared, web

# The text, and the part of it that must never be stored.
PLANTED = [
    ("Authorization: Bearer plantedbearer", "plantedbearer"),
    ("sent Bearer pl4nted.b3arer", "pl4nted"),
    ('{"Authorization":"Basic cGxhbnRlZDp4"}', "cGxhbnRlZDp4"),
    ("Cookie: a=1; sid=plantedcookie", "plantedcookie"),
    ("sk-ant-" + "api03-plantedplanted", "plantedplanted"),
    ("ghp_" + "plantedplantedplanted", "plantedplanted"),
    ("AKIA" + "PLANTEDPLANTED00", "PLANTEDPLANTED"),
    ("eyJhbGciOiJub25lIn0" + ".eyJwbGFudGVkIjoxfQ.c2ln", "eyJwbGFudGVk"),
    ("-----BEGIN RSA PRIVATE" + " KEY----- plantedpem -----END RSA PRIVATE KEY-----", "plantedpem"),
    ("x-api-key: plantedheader", "plantedheader"),
    ("password=plantedpass", "plantedpass"),
    ("password: 'planted pass phrase'", "pass phrase"),
    ('{\\"client_secret\\":\\"plantedescaped\\"}', "plantedescaped"),
    ("key 9f8e7d6c5b4a39281706f5e4d3c2b1a0", "9f8e7d6c5b4a"),
    ("https://claude.ai/magic-link#plantedlink:cGxhbnRlZA", "plantedlink"),
    ("https://example.com/login/plantedcode", "plantedcode"),
    ("postgres://plantedname:plantedword@db.example.com/app", "planted"),
    ("https://example.com/mcp?profile=plantedquery&b=plantedsecond", "planted"),
    ("https://example.com/s/Zk3pQ9xT7vLm2/mcp", "Zk3pQ9xT7vLm2"),
    ("args: [ 'server.js', 'plantedargument' ]", "plantedargument"),
    ("node server.js --workspace plantedflag", "plantedflag"),
    ("Command failed: node plantedpositional", "plantedpositional"),
    ("env: { REGION: 'plantedenv' }", "plantedenv"),
    ("{ DB_PASS: planted, MYSQL_PWD: planted, PGPASS: 'planted' }", "planted"),
    ("DATABASE_NAME=plantedvariable", "plantedvariable"),
    ("planted.person+x@example.co.uk", "planted.person"),
    ("https://claude.ai/chat/1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed", "1b9d6bcd"),
    ("org_1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed", "ab8dfbbd4bed"),
    ("{ secretKey: 'plantedcamel', tokens: { access: 'plantednested' } }", "planted"),
    ("password  = planted horse battery", "battery"),
    ("('Authorization', 'Token plantedpair')", "plantedpair"),
    ("Incorrect API key provided: planted1234.", "planted1234"),
    ("postgres://app:planted/slash@db.example.com/app", "planted"),
    ("C:\\Users\\Jean O'Planted de Ville\\app.js", "Planted"),
    ("%2FUsers%2Fplanteduser%2Fapp.js", "planteduser"),
    ("/Users/planteduser/app.js", "planteduser"),
    ("file:///home/planteduser/app.js", "planteduser"),
    ("C:\\Users\\Planted User\\app.js", "Planted"),
    ("C:\\\\Users\\\\planteduser\\\\app.js", "planteduser"),
    ("file:///C:/Users/planteduser/app.js", "planteduser"),
]


def everything_in(journal, cli):
    files = "".join(f"{path.name}{path.read_text('utf-8')}" for path in journal.entries_path.iterdir())
    return files + cli("record").stdout


@pytest.mark.parametrize(("text", "secret"), PLANTED, ids=range(len(PLANTED)))
def test_a_secret_is_removed_and_redacting_again_changes_nothing(text, secret):
    once = redact(f"before {text}")
    assert secret not in once
    assert once.startswith("before ")
    assert redact(once) == once


@pytest.mark.parametrize(
    "text",
    [
        f'got "{EXAMPLE_DOMAIN}"',
        "https://cloud-tools-590a051d.example.live/api/v2/mcp",
        "https://cdn.example.org/npm/chart.js@4.4.1/dist/chart.umd.min.js",
        "ui://home/view.html",
        "https://xk3j9d8s7a6f5g4h3j2k.example.com/s/weather/icon@2x.png",
        "https://example.com/mcp?key=[redacted]",
        "ui://sales/dashboard-v2.html",
        "compare_models_side_by_side_2026 getQuarterlyReportForRegion2",
        '{"toolId":"toolu_01A9fK3mQz7LpX2vB8nR4tYc"}',
        "McpAppGuestInitializeTimeoutError",
        "<p key={order.id}>",
        "result (183,422 characters) exceeds maximum allowed tokens",
        "Unexpected token 'S', \"Server sta\"... is not valid JSON",
        "spawn C:\\Program Files\\nodejs\\npx.cmd ENOENT",
        "id=9 error(code=-32603)",
    ],
)
def test_what_diagnosis_needs_stays(text):
    assert redact(text) == text


def test_no_field_of_a_log_carries_a_secret_into_the_journal(journal, cli, logs):
    cli("test", "start", "Secrets", "--logs", logs)
    for number, (text, _) in enumerate(PLANTED):
        at, name = number * 100, text.replace("[", "(").replace("]", ")")
        append(
            logs / "claude.ai-web.log",
            gate(at, f"{text}:draw", tool_id=text, novel=text),
            gate(at + 1, f"charts:{text}") if ":" not in text else "",
            web(at + 2, f"{MOUNT} {text}"),
            web(at + 3, f"[mcp-ext-apps-host] {text}"),
            web(at + 4, f'ui.domain mismatch for connector "https://example.com/?k={number}"\n{text}'),
        )
        append(
            logs / "mcp-server-charts.log",
            server(at, "Initializing server...", name),
            server(at + 1, client({"method": "resources/read", "params": {"uri": text}, "id": 2})),
            server(at + 2, reply({"id": 2, "error": {"code": 1, "message": text}})),
            f"{text}\n",
            server(at + 3, CRASH),
        )
    test = cli.id("test", "stop", "--saw", "error")
    cli("suspect", "server-crashed", "--from", test)
    shared = everything_in(journal, cli) + cli("record", "--issue", test).stdout
    shared += (
        cli("scan", logs, "--json").stdout + cli("scan", logs, "--csv").stdout + cli("scan", logs).stdout
    )
    shared += "".join(path.read_text("utf-8") for path in journal.path.glob("withheld/*.yaml"))
    assert [secret for _, secret in PLANTED if secret in shared] == []


def test_conversation_keeps_its_size_and_loses_its_text(journal, cli, logs):
    request = {
        "method": "tools/call",
        "params": {"name": "draw", "arguments": {"city": "private words"}},
        "id": 1,
    }
    append(
        logs / "mcp-server-charts.log",
        server(0, client(request)),
        server(1, reply({"id": 1, "result": {"content": [{"text": "private " * 500}], "isError": True}})),
        call(2, 2),
        server(3, reply({"id": 2, "error": {"code": -32602, "message": "no such city: private"}})),
        'got {\n "arguments": {\n  "city": "private"\n }\n}\n',
        "Calling draw with {'city': 'private'}, input_value='private'\n",
        server(4, CRASH),
    )
    append(
        logs / "web.log",
        gate(0, bufferedInput="private"),
        web(1, "[MCP App: mcp__charts__draw][info] private"),
    )
    cli("add", "observation", "Seen", "--logs", logs)
    stored = everything_in(journal, cli)
    assert "private" not in stored
    assert (
        "reply to tools/call id=2 failed with error -32602 [withheld: error message, 21 characters]" in stored
    )
    kept_here = "".join(journal.pieces(journal.read().entries[0]).values())
    assert ("no such city" in kept_here, "private words" in kept_here, "private " * 2 in kept_here) == (
        True,
        False,
        False,
    )


@pytest.mark.parametrize(
    ("rest", "kept"),
    [
        ("mcp?token=planted", "mcp?[redacted]"),
        ("api/v1/planted-horse-battery/mcp/", "api/v1/[redacted]/mcp/"),
        ("sse/planted;a=b", "sse/[redacted]"),
        ("mcp/v1planted", "mcp/[redacted]"),
        ("mcp?planted-horse=", "mcp?[redacted]"),
    ],
)
def test_only_listed_segments_are_shared_and_the_hash_is_of_the_whole_url(journal, cli, logs, rest, kept):
    url = f"https://example.com/{rest}"
    append(logs / "web.log", web(0, f'ui.domain validation failed for connector "{url}"'))
    cli("add", "observation", "Seen", "--logs", logs)
    (finding,) = journal.read().entries[0].findings
    assert finding.expected_domain == expected_domain(url)
    assert expected_domain(url) in finding.fix
    assert f'"https://example.com/{kept}"' in finding.fix
    scans = (
        cli("scan", logs, *form).stdout for form in (["--json"], ["--csv"], ["--csv", "--table", "findings"])
    )
    assert "planted" not in everything_in(journal, cli) + "".join(scans)


def test_a_url_that_stands_for_a_name_loses_its_path_too(journal, cli, logs):
    append(logs / "mcp.log", shared(0, "Server disconnected.", "https://example.com/planted/mcp"))
    cli("add", "observation", "Seen", "--logs", logs)
    assert journal.read().entries[0].findings[0].server == "https://example.com/[redacted]/mcp"
    assert "planted" not in everything_in(journal, cli)


@pytest.mark.git
def test_the_subjects_of_commits_are_masked(cli):
    git("init")
    for subject in ("Start", "Set password=planted for the demo"):
        git("commit", "--allow-empty", "-m", subject)
        cli("test", "record", "A test", "--saw", "blank")
    rows = [row["right"] for row in cli.json("compare", "T1", "T2") if row["section"] == "Commits"]
    assert rows == ["Set password=[redacted]"]


def test_own_words_lose_only_tokens_and_with_a_notice(journal):
    kept = (
        "Ask me@example.com about /Users/me and the bearer auth-header, "
        "http://localhost:3000?to=a@example.com, password=x"
    )
    assert (add_entry(journal, "lesson", kept).text, journal.notices) == (kept, [])
    entry = add_entry(journal, "lesson", "sk-ant-" + "api03-plantedplanted works")
    assert (entry.text, "planted" in entry.id, len(journal.notices)) == ("[redacted] works", False, 1)
