import gc

import pytest

from symlik.kernel import effort as budget


class Clock:
    """Stands in for the time module."""

    now = 0.0

    def monotonic(self):
        return self.now

    thread_time = monotonic


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(budget, "time", Clock())
    return budget.time


def test_work_past_the_deadline_is_stopped(clock):
    with budget.budget(1), pytest.raises(budget.Exhausted):
        clock.now += 2
        budget.spend()


def test_a_long_garbage_collection_is_not_charged(clock):
    class Slow:
        def __del__(self):
            clock.now += 5

    callbacks = list(gc.callbacks)
    with budget.budget(1):
        cycle = Slow()
        cycle.itself = cycle
        del cycle
        gc.collect()
        budget.spend()
    assert (clock.now, gc.callbacks) == (5, callbacks)
