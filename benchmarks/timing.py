"""Clocks, and the table that each benchmark prints."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from symlik.kernel.memo import forget

ROOT = Path(__file__).parent.parent
SYMLIK = [sys.executable, "-m", "symlik"]
# A child starts with its parent's peak memory, so a small process launches it.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def cold(work: Callable[[], object]) -> float:
    """Processor seconds for one run, with nothing remembered from earlier ones."""
    forget()
    start = time.process_time()
    work()
    return time.process_time() - start


def process(command: Sequence[str | Path], runs: int = 1) -> tuple[float, float]:
    """Wall-clock seconds and peak megabytes of a whole process: the fastest of the runs."""
    launcher = [sys.executable, "-S", "-c", _MEASURE, *command]
    found = [subprocess.run(launcher, capture_output=True, text=True, check=True).stdout.split() for _ in range(runs)]
    return min((float(seconds), float(kilobytes) / 1024) for seconds, kilobytes in found)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, a row at a time."""

    def cell(value: object) -> str:
        return "" if value is None else f"{value:.3g}" if isinstance(value, float) and value < 1000 else str(value)

    print("\n| " + " | ".join(header) + " |\n|" + " --- |" * len(header))
    for row in rows:
        print(
            "| " + " | ".join(cell(round(v) if isinstance(v, float) and v >= 1000 else v) for v in row) + " |",
            flush=True,
        )
