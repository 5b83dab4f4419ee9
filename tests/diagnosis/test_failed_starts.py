"""Why a server did not start. All lines are reconstructions, with made-up names."""

import pytest

from tests.diagnosis.events import raised
from tests.lines import CRASH, answer, call, diagnosis_of, server

START = "Initializing server..."
CANCEL = 'Message from client: method="notifications/cancelled" params'


def for_sessions(at, reason="Connection closed"):
    return server(at, f"Couldn't start for Cowork and Code sessions. Error: {reason}")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([for_sessions(2)], "server-crashed"),
        ([for_sessions(60, "Request timed out")], "server-timeout"),
        ([for_sessions(2, "something new")], "server-connect-failed"),
        ([server(1, CRASH), for_sessions(2)], "server-crashed"),
        ([for_sessions(1), server(2, CRASH)], "server-crashed"),
        ([answer(1, 0), server(2, CRASH), for_sessions(3)], "server-crashed"),
        ([answer(1, 0), server(500, START), for_sessions(501)], "server-crashed"),
        ([for_sessions(60, "Request timed out"), server(60.1, CANCEL), answer(61, 0)], "server-timeout"),
        ([answer(1, 0), for_sessions(2)], "second-copy-failed"),
        ([answer(1, 0), server(2, START), for_sessions(3)], "second-copy-failed"),
        ([for_sessions(37, "Request timed out"), answer(45, 0)], "second-copy-failed"),
    ],
)
def test_the_second_copy_is_blamed_only_if_the_first_works(logs, lines, cause):
    (finding,) = diagnosis_of(logs, traffic=[server(0, START), *lines]).findings
    assert (finding.cause, finding.not_seen_since) == (cause, None)


@pytest.mark.parametrize(
    ("later", "is_cleared"),
    [
        ([answer(251, 5)], False),
        ([answer(251, 5), call(260, 6), answer(261, 6)], True),
        ([server(300, START), answer(301, 0)], True),
    ],
)
def test_a_reply_after_the_cancel_clears_no_timeout(logs, later, is_cleared):
    diagnosis = diagnosis_of(
        logs, traffic=[server(0, START), answer(1, 0), call(10, 5), server(250, CANCEL), *later]
    )
    assert raised(diagnosis) == [("server-timeout", "error")]
    assert bool(diagnosis.findings[0].not_seen_since) == is_cleared
