"""`python -m benchmarks [NAME...]` prints the tables of docs/performance.md."""

import subprocess
import sys

for name in sys.argv[1:] or ("scan", "commands", "tui", "probe", "widgets", "tap", "frames", "soak"):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
