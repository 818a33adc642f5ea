"""One bound on the effort spent on a problem: a count of steps, which is repeatable, and a clock as backstop."""

import gc
import time
from contextvars import ContextVar

from symlik.kernel.errors import Unsolved

STEPS = 200_000
SECONDS = 8.0


class Exhausted(Unsolved):
    """The budget has run out, so that no other method is worth trying within it."""


class budget:
    """Bounds the work inside a `with`. Budgets nest, and work counts against each one that is open."""

    def __init__(self, seconds: float = SECONDS) -> None:
        self.steps = int(STEPS * seconds / SECONDS)
        self.deadline = time.thread_time() + seconds  # so that a busy machine proves as much as an idle one
        self.earliest = time.monotonic() + seconds  # the same on the wall clock, which is much cheaper to read

    def __enter__(self) -> None:
        self.outer = _open.get()
        _open.set((*self.outer, self))
        if _stop_the_clock not in gc.callbacks:
            gc.callbacks.append(_stop_the_clock)

    def __exit__(self, *_: object) -> None:
        _open.set(self.outer)
        if not self.outer:
            gc.callbacks.remove(_stop_the_clock)


_open: ContextVar[tuple[budget, ...]] = ContextVar("budgets", default=())


def _stop_the_clock(phase: str, info: dict[str, int]) -> None:
    """A full collection takes as long as the host program's heap is large, and must not decide what is proved."""
    if info["generation"] == 2:
        for account in _open.get():
            account.deadline += time.thread_time() * (1 if phase == "stop" else -1)


def spend(steps: int = 1) -> None:
    for account in _open.get():
        account.steps -= steps
        if account.steps < 0 or (time.monotonic() > account.earliest and time.thread_time() > account.deadline):
            raise Exhausted("the proof needs more effort than one problem is allowed")
