"""A cold scan beside lnav, on logs of several sizes and shapes."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import peers
from benchmarks.logs import make_logs
from benchmarks.timing import PROGRAM, print_table, side_by_side

SHAPES: dict[str, dict[str, Any]] = {
    "1 MB": {"megabytes": 1},
    "100 MB": {"megabytes": 100},
    "1 GB": {"megabytes": 1000},
    "100 MB in 300 files": {"megabytes": 100, "rotation_bytes": 340_000},
    "100 MB in one file": {"megabytes": 100, "only": "mcp", "rotation_bytes": 1e9},
    "100 MB as a zip": {"megabytes": 100},
    "100 MB with 100 KB lines": {"megabytes": 100, "result_bytes": 100_000},
    "10 MB, nothing but events": {"megabytes": 10, "call_share": 1},
    "100 MB, nothing but events": {"megabytes": 100, "call_share": 1},
}


def _prepare(name: str, folder: Path) -> Path:
    make_logs(folder, seed=len(name), **SHAPES[name])
    if "zip" in name:
        return Path(shutil.make_archive(str(folder), "zip", folder))
    return folder


def _rows() -> Iterator[list[object]]:
    for name in SHAPES:
        # In another process, since a child's peak memory starts from its parent's.
        with TemporaryDirectory() as temporary, ProcessPoolExecutor(1) as pool:
            work = Path(temporary)
            logs = pool.submit(_prepare, name, work / "logs").result()
            commands = {
                "text": [PROGRAM, "scan", logs],
                "json": [PROGRAM, "scan", "--json", logs],
                "lnav": [*peers.lnav(work), "-n", "-c", f":filter-in {peers.PATTERN}", logs],
            }
            times = side_by_side(commands, 3 if name == "1 GB" else 5)
            ratios = (f"{times['lnav'].seconds / times[form].seconds:.1f}" for form in ("text", "json"))
            yield [name, *times.values(), " / ".join(ratios)]


def main() -> None:
    print_table(["Logs", "`scan`", "`scan --json`", "lnav", "Times as fast"], _rows())


if __name__ == "__main__":
    main()
