"""Run the server's command so that it gets the tap's signals, and never outlives the tap."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import Final, NoReturn

GRACE_SECONDS: Final = 3
"""How long a server may take to exit after SIGTERM or SIGINT."""

if sys.platform == "win32":
    import shutil

    import win32api
    import win32job

    def _end_children_with_this_process() -> None:
        """The tap joins the job itself, so that no child is ever outside it."""
        job = win32job.CreateJobObject(None, "")
        limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
        limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
        win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())
        job.Detach()  # closing the handle before the exit would end the tap too

    class ServerProcess:
        """The server, in a job object that Windows ends when the tap exits."""

        def __init__(self, command: Sequence[str]) -> None:
            self.was_signalled = False
            _end_children_with_this_process()
            program = shutil.which(command[0]) or command[0]  # finds npx.cmd for npx
            self.popen = subprocess.Popen(
                windows_command_line([program, *command[1:]]), stdin=PIPE, stdout=PIPE
            )
            for number in (signal.SIGINT, signal.SIGBREAK):
                signal.signal(number, self._note_signal)

        def wait(self) -> int:
            """Wait for the server to exit, and return its exit code."""
            while not self.was_signalled:
                with suppress(subprocess.TimeoutExpired):  # an endless wait would hold back Ctrl-C
                    return self.popen.wait(0.2)
            with suppress(subprocess.TimeoutExpired):
                return self.popen.wait(GRACE_SECONDS)
            self.popen.kill()
            return self.popen.wait()

        def _note_signal(self, number: int, frame: object) -> None:
            self.was_signalled = True  # the console has sent it to the server too

else:
    _FORWARDED = (
        signal.SIGTERM,
        signal.SIGINT,
        signal.SIGHUP,
        signal.SIGQUIT,
        signal.SIGUSR1,
        signal.SIGUSR2,
    )
    # No handler sees SIGKILL. This shell's input ends when the tap does, however that happens.
    _WATCHDOG = 'read _; kill -s KILL -- "-$0"'

    class ServerProcess:
        """The server, in a process group that ends when the tap does."""

        def __init__(self, command: Sequence[str]) -> None:
            self.was_signalled = False
            self._was_terminated = False
            self.popen = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, process_group=0)
            for number in _FORWARDED:
                signal.signal(number, self._forward)
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG, str(self.popen.pid)],
                stdin=PIPE,
                stdout=DEVNULL,
                stderr=DEVNULL,
                process_group=0,
            )

        def wait(self) -> int:
            """Wait for the server to exit, end what it left running, and return its exit code."""
            code = self.popen.wait()
            if self._was_terminated:  # a shell script exits without passing it on
                self._signal_group(signal.SIGTERM)
            # The command may be only a launcher, whose server is still saving.
            deadline = time.monotonic() + GRACE_SECONDS
            while self.was_signalled and self._signal_group(0) and time.monotonic() < deadline:
                time.sleep(0.02)
            self._watchdog.communicate()
            return code

        def _forward(self, number: int, frame: object) -> None:
            self.was_signalled = True
            if number == signal.SIGTERM:  # npx passes it on, and a second one kills some servers
                self._was_terminated = True
                with suppress(ProcessLookupError):
                    os.kill(self.popen.pid, number)
            else:
                self._signal_group(number)
            if number in (signal.SIGTERM, signal.SIGINT):
                timer = threading.Timer(GRACE_SECONDS, self._signal_group, [signal.SIGKILL])
                timer.daemon = True
                timer.start()

        def _signal_group(self, number: int) -> bool:
            """Return whether any process is left to get it."""
            try:
                os.killpg(self.popen.pid, number)
            except (ProcessLookupError, PermissionError):
                return False
            return True


def run_untapped(command: Sequence[str]) -> int:
    """Run the server on this process's own streams, and return its exit code."""
    import shutil

    return subprocess.call([shutil.which(command[0]) or command[0], *command[1:]])


def windows_command_line(command: Sequence[str]) -> str:
    """Return a command as one line. For a batch file, what cmd.exe would act on is put in quotes."""
    words = [subprocess.list2cmdline([word]) for word in command]
    if command[0].lower().endswith((".cmd", ".bat")):
        words = [f'"{word}"' if re.search(r"[&|<>^()]", word) and '"' not in word else word for word in words]
    return " ".join(words)


def exit_like(code: int) -> NoReturn:
    """End the tap as the server ended: with its exit code, or by its signal."""
    if code < 0 and sys.platform != "win32":
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    # A thread is still blocked on stdin, which a normal exit would wait for.
    os._exit(code - 2**32 if code >= 2**31 else code)
