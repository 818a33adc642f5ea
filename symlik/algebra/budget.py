"""One bound on the effort spent on a problem: a count of steps, which is repeatable, and a clock as backstop."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from symlik.errors import Unsolved

STEPS = 200_000
SECONDS = 8.0


class Exhausted(Unsolved):
    """The budget has run out, so that no other method is worth trying within it."""


@dataclass
class _Budget:
    steps: int
    deadline: float  # in this thread's processor time, so that a busy machine proves as much as an idle one
    earliest: float  # the same on the wall clock, which is much cheaper to read


_open: ContextVar[tuple[_Budget, ...]] = ContextVar("budgets", default=())


@contextmanager
def budget(seconds: float = SECONDS) -> Iterator[None]:
    """Bound the work inside. Budgets nest, and work counts against each one that is open."""
    account = _Budget(int(STEPS * seconds / SECONDS), time.thread_time() + seconds, time.monotonic() + seconds)
    is_outermost = not _open.get()
    token = _open.set((*_open.get(), account))
    if is_outermost:
        gc.callbacks.append(_stop_the_clock)
    try:
        yield
    finally:
        _open.reset(token)
        if is_outermost:
            gc.callbacks.remove(_stop_the_clock)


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
