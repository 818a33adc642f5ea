"""Timings. Run `python -m benchmarks` from the root of the project; docs/benchmarks.md gives the method."""
