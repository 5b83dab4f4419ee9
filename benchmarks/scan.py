"""A cold scan beside lnav, on logs of several sizes and shapes, whole and for their last hour."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import peers
from benchmarks.logs import FIVE_FILES, make_logs
from benchmarks.timing import PROGRAM, print_table, side_by_side

_SECOND_MIX = {"mix": FIVE_FILES, "rotation_bytes": 1e10, "call_share": 0.085}
SHAPES: dict[str, dict[str, Any]] = {
    "1 MB": {"megabytes": 1},
    "100 MB": {"megabytes": 100},
    "1 GB": {"megabytes": 1000},
    "100 MB, second mix": {"megabytes": 100, **_SECOND_MIX},
    "1 GB, second mix": {"megabytes": 1000, **_SECOND_MIX},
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


def _last_hour(folder: Path) -> str:
    with open(folder / "mcp.log", "rb") as file:
        file.seek(max(0, file.seek(0, 2) - 2**20))
        stamp = file.read().splitlines()[-1].partition(b" ")[0]
    return (datetime.fromisoformat(stamp.decode()) - timedelta(hours=1)).isoformat()


def _rows() -> Iterator[list[object]]:
    for name in SHAPES:
        # In another process, since a child's peak memory starts from its parent's.
        with TemporaryDirectory() as temporary, ProcessPoolExecutor(1) as pool:
            work = Path(temporary)
            logs = pool.submit(_prepare, name, work / "logs").result()
            files = sorted(logs.iterdir()) if logs.is_dir() else [logs]
            commands = {
                "text": [PROGRAM, "scan", logs],
                "json": [PROGRAM, "scan", "--json", logs],
                "since": [PROGRAM, "scan", "--since", _last_hour(work / "logs"), logs],
                "lnav": [*peers.lnav(work), "-n", "-c", f":filter-in {peers.PATTERN}", *files],
            }
            times = side_by_side(commands, 3 if "1 GB" in name else 5)
            ratios = (times["lnav"].seconds / times[form].seconds for form in ("text", "json", "since"))
            yield [name, *times.values(), " / ".join(f"{ratio:.1f}" for ratio in ratios)]


def main() -> None:
    print_table(["Logs", "`scan`", "`scan --json`", "The last hour", "lnav", "Times as fast"], _rows())


if __name__ == "__main__":
    main()
