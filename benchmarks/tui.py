"""The TUI through a pseudo-terminal, beside lnav and toolong."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from itertools import islice
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from benchmarks import peers
from benchmarks.logs import gate, log_lines, make_logs
from benchmarks.terminal import Terminal
from benchmarks.timing import PROGRAM, Command, print_table
from renderjournal.parsers import tap_format
from renderjournal.parsers.replies import READ

WEB_LOG = "claude.ai-web.log"


def append_gate(logs: Path, tool: str) -> float:
    with open(logs / WEB_LOG, "a") as file:
        file.write(f"2026-12-01 10:00:00 [warn] {gate(random.getrandbits(30), f'bench:{tool}')}\n")
    return time.perf_counter()


def append_report(logs: Path, word: str) -> float:
    """A report of the tap's beacon, whose row shows the word as its server's name."""
    report = tap_format.BeaconReport(page="p", uri="ui://bench/view", page_hash="h", age=2000)
    line = tap_format.Beacon(tap="t", server=word, method=READ, id=word, report=report)
    with open(logs / "tap-bench.jsonl", "ab") as file:
        file.write(msgspec.json.encode(line) + b"\n")
    return time.perf_counter()


def _median(samples: list[float]) -> str:
    return f"{statistics.median(samples) * 1000:.0f} ms"


def first_content(command: Command) -> str:
    samples = []
    for _ in range(7):
        with Terminal(command) as terminal:
            samples.append(terminal.wait_for("lastline") - terminal.started)
    return _median(samples)


def append_to_screen(
    command: Command,
    logs: Path,
    environment: dict[str, str] | None = None,
    append: Callable[[Path, str], float] = append_gate,
) -> tuple[str, str]:
    """The median delay, and then the share of a core used while nothing happens."""
    chance, samples = random.Random(1), []
    with Terminal(command, environment) as terminal:
        terminal.wait_for("lastline")
        terminal.idle(2)
        for _ in range(40):
            terminal.idle(chance.uniform(0.2, 0.5))
            # New in every letter, as some programs redraw only the cells that changed.
            tool = "".join(chance.choices("abcdefghijklm" if len(samples) % 2 else "nopqrstuvwxyz", k=10))
            written = append(logs, tool)
            samples.append(terminal.wait_for(tool) - written)
        terminal.idle(2)
        before = sum(terminal.process.cpu_times()[:2])
        terminal.idle(20)
        idle = (sum(terminal.process.cpu_times()[:2]) - before) / 20
    append_gate(logs, "lastline")
    return _median(samples), f"{idle:.1%}"


def write_burst(logs: Path, seconds: int) -> None:
    """10,000 lines a second."""
    lines, start = log_lines(random.Random(2), start_month=12), time.perf_counter()
    for tick in range(seconds * 100):
        batches: dict[str, list[str]] = {}
        for name, line in islice(lines, 100):
            batches.setdefault(name, []).append(line + "\n")
        for name, batch in batches.items():
            with open(logs / f"{name}.log", "a") as file:
                file.writelines(batch)
        time.sleep(max(0, start + tick / 100 - time.perf_counter()))


def during_a_burst(logs: Path, page: str, seconds: int = 120) -> list[object]:
    with Terminal([PROGRAM, "watch", logs]) as terminal:
        terminal.wait_for("Events")
        terminal.press(page)
        terminal.idle(2)
        writer = Process(target=write_burst, args=(logs, seconds))
        writer.start()
        samples, memory = [], []
        while writer.is_alive():
            terminal.idle(0.3)
            pressed = time.perf_counter()
            terminal.press(" ")
            samples.append(terminal.wait_for("paused") - pressed)
            terminal.press(" ")
            memory.append(terminal.process.memory_info().rss / 1e6)
    quarters = ", ".join(f"{memory[len(memory) * part // 4 - 1]:.0f}" for part in (1, 2, 3, 4))
    return [_median(samples), f"{statistics.quantiles(samples, n=20)[-1] * 1000:.0f} ms", f"{quarters} MB"]


def _beside_peers(work: Path) -> Iterator[list[object]]:
    logs = make_logs(work / "small", 5)
    append_gate(logs, "lastline")
    ours: Command = [PROGRAM, "watch", logs]
    programs: dict[str, Command] = {
        "renderjournal": ours,
        "toolong": [peers.program("tl"), logs / WEB_LOG],
        "lnav": [*peers.lnav(work), logs / WEB_LOG],
    }
    for name, command in programs.items():
        yield [name, first_content(command), *append_to_screen(command, logs)]
    yield [
        "renderjournal, file events off",
        "",
        *append_to_screen(ours, logs, {"RENDERJOURNAL_NO_FILE_EVENTS": "1"}),
    ]
    yield ["renderjournal, a report of the tap", "", *append_to_screen(ours, logs, append=append_report)]
    append_gate(make_logs(work / "large", 1000), "lastline")
    yield ["renderjournal, 1 GB of history", first_content([PROGRAM, "watch", work / "large"]), "", ""]


def main() -> None:
    with TemporaryDirectory() as temporary:
        work = Path(temporary)
        print_table(["Program", "First content", "Append to screen", "Idle CPU"], _beside_peers(work))
        bursts = (
            [name, *during_a_burst(make_logs(work / name, 5), key)]
            for name, key in (("Live", "1"), ("Logs", "2"))
        )
        print_table(
            ["Page, in a burst", "Key answered, median", "95th percentile", "Memory at each quarter"], bursts
        )


if __name__ == "__main__":
    main()
