"""The stdio tap must not harm what it watches."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from renderjournal.core.events import BEACON_TOOL, BEACON_URI
from renderjournal.parsers.tap_format import Tick
from renderjournal.tap import recorder, reports
from renderjournal.tap.process import windows_command_line
from renderjournal.tap.settings import Settings
from tests.conftest import COMMAND
from tests.tap.samples import (
    RESULT,
    Host,
    diagnosis_of,
    named,
    raw_lines,
    recorded,
    report_uri,
    server,
    start_tap,
    wait_for,
)

IS_WINDOWS = sys.platform == "win32"
ECHO = """
import os
while data := os.read(0, 65536):
    while data:
        data = data[os.write(1, data):]
"""
# It starts a child, as npx does, names both, and then ignores the end of its input.
LAUNCHER = """
import os, signal, subprocess, sys, time
if "stubborn" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
print(os.getpid(), child.pid, flush=True)
time.sleep(0 if "leaves" in sys.argv else 300)
"""
# A second SIGTERM kills it, as after Node's process.once.
SAVER = """
import signal, sys, time
def save(*_):
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    time.sleep(0.3)
    open(sys.argv[1], "w").close()
    sys.exit()
signal.signal(signal.SIGTERM, save)
print(flush=True)
time.sleep(300)
"""


def python(script, *words):
    return ["--", sys.executable, "-c", script, *words]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_every_byte_passes_unchanged_in_both_directions(tmp_path):
    sent = b"".join(
        [
            b"not JSON\n\n\r\n\x1a\x00 a lone \r return\n",
            b'{"jsonrpc": "2.0",  "id": 1.0e0, "method": "ping"}\r\n',
            b'{"id":2,"method":"tools/call","params":{"name":"\xff\xfe \\ud800","arguments":[]}}\n',
            b'{"id":2,"result":{"content":[{"text":"\\udc00 \xc3"},7,null],"n":1e999}}\n',
            b'[{"id":3,"method":"resources/read","params":{"uri":7}},{"id":3,"result":null},4]\n',
            b'{"id":{},"method":[],"params":1}\n{"id":[],"result":1}\n',
            b'{"id":5,"method":"tools/list"}\n{"id":5, "result":{"tools":[{"name":1}, 2]}}\n',
            b"[" * 100_000 + b"\n",
            b'{"id":6,"method":"tools/call","params":{"name":"big"}}\n',
            b'{"id":6,"result":{"content":[{"text":"' + b"x" * 20_000_000 + b'"}]}}\n',
            b"a last line with no newline",
        ]
    )
    tap = start_tap(tmp_path, *python(ECHO))
    out, err = tap.communicate(sent, timeout=120)
    assert (out == sent, err, tap.returncode) == (True, b"", 0)
    assert recorded(tmp_path, "reply")[-1]["size"] > 20_000_000
    diagnosis_of(tmp_path)


def test_stderr_and_the_exit_code_pass_and_an_unasked_exit_is_a_crash(tmp_path):
    with start_tap(tmp_path, *python("import os; os.write(2, b'bad \\xff'); os._exit(7)")) as tap:
        assert (tap.stderr.read(), tap.wait(60)) == (b"bad \xff", 7)
    assert named(diagnosis_of(tmp_path).findings) == ["server-crashed"]


def test_a_slow_host_still_gets_the_last_output(tmp_path):
    with start_tap(tmp_path, *python("print('x' * 1_000_000, end='')")) as tap:
        with pytest.raises(subprocess.TimeoutExpired):
            tap.wait(2.5)
        assert len(tap.stdout.read()) == 1_000_000


def test_a_missing_command_gets_one_clear_message(cli, tmp_path):
    run = cli("tap", "--out", tmp_path, "--", "no-such-program", status=2)
    (message,) = run.stderr.splitlines()
    assert message.startswith("Cannot start no-such-program: ")
    assert (run.stdout, named(diagnosis_of(tmp_path).findings)) == ("", ["server-start-failed"])


@pytest.mark.parametrize("ending", ["kill", "terminate", "stubborn", "leaves"])
def test_neither_the_server_nor_its_child_outlives_the_tap(tmp_path, ending):
    with start_tap(tmp_path, *python(LAUNCHER, ending)) as tap:
        pids = [int(word) for word in tap.stdout.readline().split()]
        if ending == "kill":
            tap.kill()
        elif ending != "leaves":
            tap.terminate()
        tap.wait(60)
        assert len(pids) == 2
        wait_for(lambda: all(map(is_gone, pids)))


if IS_WINDOWS:

    def test_a_batch_launcher_is_found_without_its_extension(tmp_path):
        script = "import sys; print(sys.argv[1:])"
        (tmp_path / "launch.cmd").write_text(f'@"{sys.executable}" -c "{script}" %*\n')
        env = {**os.environ, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
        out, _ = start_tap(tmp_path, "--", "launch", "a b", "x?a=1&b=2", env=env).communicate(timeout=60)
        assert out.strip() == b"['a b', 'x?a=1&b=2']"

else:

    @pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
    def test_a_signal_reaches_the_server_and_its_exit_code_comes_back(tmp_path, number):
        script = f"import os, signal, time; signal.signal({number:d}, lambda n, _: os._exit(40 + n)); print(flush=True); time.sleep(300)"  # noqa: E501
        with start_tap(tmp_path, *python(script)) as tap:
            tap.stdout.readline()
            tap.send_signal(number)
            assert tap.wait(60) == 40 + number
        assert diagnosis_of(tmp_path).findings == []

    @pytest.mark.parametrize("launcher", ['"$@"; true', '"$@" & trap "kill $!; wait" TERM; wait'])
    def test_a_server_behind_a_launcher_gets_one_sigterm_and_time_to_save(tmp_path, launcher):
        saved = tmp_path / "saved"
        command = ["sh", "-c", launcher, "-", sys.executable, "-c", SAVER, saved]
        with start_tap(tmp_path, "--", *command) as tap:
            tap.stdout.readline()
            tap.terminate()
            tap.wait(60)
        assert saved.exists()

    def test_a_server_that_dies_by_a_signal_takes_the_tap_the_same_way(tmp_path):
        with start_tap(tmp_path, *python("import os; os.kill(os.getpid(), 15)")) as tap:
            assert tap.wait(60) == -signal.SIGTERM

    def test_a_disk_that_fills_up_costs_one_notice_and_leaves_whole_lines(tmp_path):
        sent = b'{"id":1,"method":"ping"}\n' * 200
        limited = [
            "sh",
            "-c",
            'ulimit -f 2; exec "$@"',
            "-",
            *COMMAND,
            "tap",
            "--out",
            tmp_path,
            *python(ECHO),
        ]
        run = subprocess.run(limited, input=sent, capture_output=True, timeout=60, check=True)
        assert (run.stdout, len(run.stderr.splitlines())) == (sent, 1)
        assert 0 < len([json.loads(line) for line in raw_lines(tmp_path)]) < 200


def test_a_batch_file_gets_its_arguments_as_text():
    assert windows_command_line(["npx.CMD", "a b", "u?a=1&b"]) == 'npx.CMD "a b" "u?a=1&b"'
    assert windows_command_line(["node.exe", "u?a=1&b"]) == "node.exe u?a=1&b"


def test_a_folder_that_cannot_be_written_does_not_stop_the_traffic(tmp_path):
    (tmp_path / "tap").write_text("a file, not a folder")
    with Host(tmp_path, server()) as host:
        host.connect()
        assert host.call() == RESULT
    (notice,) = host.stderr.splitlines()
    assert "Cannot record" in notice


def test_the_file_holds_no_argument_and_no_result(tmp_path):
    result = {**RESULT, "secret key": 1, "_meta": {"token": "secret"}}
    with Host(tmp_path, server(results={"show": result})) as host:
        host.connect()
        host.call(city="secret")
        host.call("missing", city="secret")
        host.ask("resources/read", uri="file:///secret.txt")
        host.ask("resources/read", uri="ui://fake/show?secret")
        host.read()
        urls = [
            "https://me:secret@cdn.example/secret.png",
            "//cdn.example/secret",
            "secret.png",
            "blob:secret",
        ]
        host.read(report_uri(failedLoads=[["img", url] for url in urls]))
    written = b"".join(raw_lines(host.folder))
    assert not [word for word in (b"secret", b"Marrakesh", b"high", b"Hello") if word in written]
    assert recorded(host.folder, "reply")[2]["keys"] == ["content", "structuredContent", "_meta"]


def test_bad_reports_are_answered_kept_from_the_server_and_cost_only_a_notice(tmp_path):
    bad = [
        BEACON_URI,
        f"{BEACON_URI}?r=%%%",
        report_uri(age="old"),
        report_uri(errors=[["x" * 2_000_000, 1]]),
    ]
    with Host(tmp_path, server()) as host:
        host.connect()
        for uri in bad:
            assert host.ask("resources/read", uri=uri)["contents"]
        assert host.ask("tools/call", name=BEACON_TOOL, arguments=[1])["content"]
        for number in range(2000):
            host.ask("resources/read", uri=report_uri(uri="", page=f"p{number}"))
        assert host.call() == RESULT
    assert len(host.stderr.splitlines()) <= 3
    assert len(recorded(host.folder, "beacon")) == reports.REPORTS_A_MINUTE + reports.REFUSALS_A_MINUTE
    assert "renderjournal" not in str(host.received)


def test_one_flooding_page_does_not_silence_another(tmp_path):
    with Host(tmp_path, server()) as host:
        for page in ["loud"] * 500 + ["quiet"]:
            host.ask("resources/read", uri=report_uri(page=page))
    assert recorded(host.folder, "beacon")[-1]["report"]["page"] == "quiet"


def test_memory_and_the_folder_stay_level_even_if_no_request_is_answered(tmp_path):
    def traffic(first):
        for number in range(first, first + 8000):
            params = {"name": f"tool {number}", "uri": f"ui://view/{number}"}
            method = "tools/call" if number % 2 else "resources/read"
            tap.stdin.write(json.dumps({"id": number, "method": method, "params": params}).encode() + b"\n")
        tap.stdin.write(b"done\n")
        tap.stdin.flush()
        tap.stdout.readline()
        return psutil.Process(tap.pid).memory_info().rss

    silent = "import sys\nfor line in sys.stdin:\n    if line == 'done\\n': print(flush=True)"
    with start_tap(tmp_path, *python(silent)) as tap:
        sizes = [traffic(first) for first in range(0, 32_000, 8000)]
    assert sizes[-1] - sizes[0] < 3_000_000
    assert (
        recorder.FILE_BYTES < sum(path.stat().st_size for path in tmp_path.iterdir()) <= recorder.FOLDER_BYTES
    )


def test_only_the_taps_own_oldest_files_are_deleted(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "FOLDER_FILES", 3)
    old = [tmp_path / f"tap-2026-01-0{day}-000000-1-1.jsonl" for day in range(1, 6)]
    for age, path in enumerate([tmp_path / "tap-mine.jsonl", *old]):
        path.write_text("")
        os.utime(path, (1e9 + age, 1e9 + age))
    recorder.Recorder(Settings(tmp_path), "fake").write(Tick())
    assert [path.exists() for path in old] == [False, False, False, True, True]
    assert (tmp_path / "tap-mine.jsonl").exists()


def test_two_taps_share_a_folder_and_their_equal_ids_stay_apart(tmp_path):
    with Host(tmp_path, server()) as one, Host(tmp_path, server()) as other:
        for host in (one, other):
            host.connect()
        one.read()
        for host in (one, other):
            host.call()
    attempts = diagnosis_of(one.folder).attempts
    assert [(attempt.stages["call"], attempt.findings) for attempt in attempts] == [("passed", [])] * 2
