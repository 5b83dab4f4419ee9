"""Timings of whole processes, beside their peers. Run `python -m benchmarks`."""
