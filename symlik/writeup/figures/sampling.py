"""Functions of one variable as floats, and the window in which they are worth drawing.

A function is given by its logarithm, so that a likelihood of 10^-400 can still be scaled to its peak.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

from flint import arb, fmpq

from symlik.kernel.effort import spend
from symlik.kernel.expr import Expr, Undefined
from symlik.kernel.functions.enclosures import Imprecise
from symlik.kernel.numeric.balls import Scope, precision
from symlik.kernel.numeric.columns import Column

Logarithm = Callable[[float], float]  # -inf where the function is 0
_BITS = 96
_POINTS = 240
_MOST_STEMS = 60


def values(e: Expr, where: Expr, variable: Expr, scope: Scope, logged: bool = False) -> Callable[[float], float]:
    """`e`, or its logarithm, as a function of the variable. It is nan where it has no value or the condition fails."""
    known: dict[float, float] = {}

    def at(x: float) -> float:
        if x not in known:
            spend()
            # The shortest decimal, so that 0.3 lands on an end of a support that is 3/10.
            inner = scope.bind(variable, fmpq(*Fraction(repr(x)).as_integer_ratio()))
            with precision(_BITS):
                try:
                    value = arb(inner.value(e) if inner.holds(where) else "nan")
                    known[x] = float(value.log() if logged else value)
                except (Undefined, Imprecise):
                    known[x] = math.nan
        return known[x]

    return at


def logarithm(e: Expr, where: Expr, variable: Expr, scope: Scope, is_log: bool = False) -> Logarithm:
    """The logarithm of what is `e` where the condition holds and 0 elsewhere. With `is_log`, `e` is that logarithm."""
    f = values(e, where, variable, scope, logged=not is_log)
    return lambda x: -math.inf if math.isnan(y := f(x)) else y


def is_positive(f: Logarithm) -> Callable[[float], bool]:
    return lambda x: f(x) > -math.inf


def quotient(top: float, bottom: float) -> float:
    return top - bottom if top > -math.inf and bottom > -math.inf else -math.inf


def relative(f: Logarithm, xs: Sequence[float]) -> tuple[float, ...]:
    """The function over its greatest value at these points."""
    top = max(map(f, xs))
    return tuple(math.exp(quotient(f(x), top)) for x in xs)


def scope_of(values: Mapping[str, Expr | Column]) -> Scope:
    return Scope(dict(values))


def foothold(f: Logarithm, hints: Iterable[float], whole: bool) -> float | None:
    """A point near the top of the function: the best of some trials at every scale, improved by a few steps uphill."""
    hints = [hint for hint in hints if math.isfinite(hint)]
    scales = [sign * 2.0**power for power in range(0 if whole else -12, 24) for sign in (1, -1)]
    trials = [*hints, *((a + b) / 2 for a in hints for b in hints), 0.0, *scales]
    best = max((float(round(x)) if whole else x for x in trials), key=f)
    if f(best) == -math.inf:
        return None
    step = max(abs(best), 1.0) / 2
    for _ in range(40):
        move = float(round(step)) if whole else step
        better = max(best, best - move, best + move, key=f)
        best, step = better, step if better != best else step / 2
    return best


def window(f: Logarithm, centre: float, whole: bool, drop: float = 5.0) -> tuple[float, float]:
    """From the centre out to where the function has fallen by a factor of e^drop, on either side."""
    # A heavy tail is cut off at a few times the distance over which it falls by a factor of e.
    left, right = (
        min(_reach(f, centre, side, f(centre) - drop, whole), 4 * _reach(f, centre, side, f(centre) - 1, whole))
        for side in (-1, 1)
    )
    spare = 3 * min(left, right) if 0 < min(left, right) < math.inf else 3 + abs(centre)  # for a side that never falls
    return centre - (left if left < math.inf else spare), centre + (right if right < math.inf else spare)


def bulk(f: Logarithm, centre: float) -> tuple[float, float]:
    """Where a density has nearly all its mass. A heavy tail is cut off a few interquartile ranges out."""
    gaps = [1e-9 * 1.25**step * (1 + abs(centre)) for step in range(190)]
    cells = list(pairwise([*(centre - gap for gap in reversed(gaps)), *(centre + gap for gap in gaps)]))
    totals = list(accumulate((high - low) * math.exp(f((low + high) / 2)) for low, high in cells))
    low, first, third, high = (
        cells[bisect_left(totals, share * totals[-1])][share > 0.5] for share in (0.003, 0.25, 0.75, 0.997)
    )
    return max(low, first - 3 * (third - first)), min(high, third + 3 * (third - first))


def _reach(f: Logarithm, centre: float, side: int, floor: float, whole: bool) -> float:
    def is_high(distance: float) -> bool:
        return f(centre + side * distance) >= floor

    near, far = 0.0, 1.0 if whole else 1e-7 * (abs(centre) or 1e-3)
    while is_high(far):
        near, far = far, far * (2 if whole else 4)
        if far > 1e9 * (1 + abs(centre)):
            return math.inf
    for _ in range(10):
        middle = float(math.ceil((near + far) / 2)) if whole else (near + far) / 2
        near, far = (middle, far) if is_high(middle) else (near, middle)
    return far if near or whole else 0.0


def padded(f: Logarithm, low: float, high: float, whole: bool) -> tuple[float, float]:
    """With some room beyond an end at which the function jumps to 0, so that the jump can be seen, and out to 0 or 1
    where that is close."""
    room = max((high - low) / 8, float(whole))
    nudge = 1.0 if whole else (high - low) / 100
    steps = (0, 1) if whole else (0, 1, 4, 16)
    top = max(map(f, grid(low, high, whole)[::8]))

    def jumps(end: float, side: int) -> bool:
        return f(end + side * nudge) == -math.inf and max(f(end - side * step * nudge) for step in steps) > top - 2

    low, high = low - room * jumps(low, -1), high + room * jumps(high, 1)
    return 0.0 if 0 < low < 2 * room else low, 1.0 if low >= 0 and 0 < 1 - high < 3 * room else high


def grid(low: float, high: float, whole: bool, special: Iterable[float] = ()) -> list[float]:
    """Where to sample. A special point comes with its close neighbours, so that a jump there is drawn upright."""
    inside = [x for x in special if low <= x <= high]
    if whole:
        first, last = math.ceil(low), math.floor(high)
        return sorted(
            {*map(float, range(first, last + 1, 1 + (last - first) // _POINTS)), *(float(round(x)) for x in inside)}
        )
    span = high - low
    points = [low + span * step / _POINTS for step in range(_POINTS + 1)]
    return sorted({*points, *(x + side * span * 1e-6 for x in inside for side in (-1, 0, 1))})


def with_edges(xs: Sequence[float], tests: Sequence[Callable[[float], bool]]) -> list[float]:
    """The points, and two more close around each place where a test changes its answer."""
    extra = []
    for test in tests:
        for low, high in zip(xs, xs[1:], strict=False):
            if test(low) != test(high):
                for _ in range(12):
                    middle = (low + high) / 2
                    low, high = (middle, high) if test(middle) == test(low) else (low, middle)
                extra += [low, high]
    return sorted({*xs, *extra})


def are_few(xs: Sequence[float]) -> bool:
    """Whether integers can each have a stem or a bar."""
    return len(xs) <= _MOST_STEMS
