"""Regions of a statistic's line, from the parts into which it has been cut.

Parts are in increasing order, and the values between them are impossible. A region may take those in or leave them
out, so it does whichever makes it simplest: neighbours are joined, and the outermost ends run to infinity.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple, TypeVar

from symlik.analysis.charts.cells import REALS, Cell, Interval
from symlik.kernel.expr import INF, MINUS_INF, Expr, is_finite
from symlik.kernel.expr.conditions import any_of, ge, gt, le, lt, ne
from symlik.kernel.functions import call
from symlik.kernel.prover.facts import Facts
from symlik.simplify.tidy import textbook

T = TypeVar("T")
Direction = Literal[">", ">=", "<", "<="]
Parts = list[tuple[Interval, int]]  # each with a sign
_DIRECTIONS: dict[int, tuple[Direction, Direction]] = {1: (">", ">="), -1: ("<", "<=")}


class HalfLine(NamedTuple):
    end: Expr
    side: int  # 1 if it runs up from its end
    inclusive: bool

    @property
    def direction(self) -> Direction:
        return _DIRECTIONS[self.side][self.inclusive]


def half_line(intervals: Sequence[Interval]) -> HalfLine | None:
    if len(intervals) != 1 or is_finite(intervals[0].low) == is_finite(intervals[0].high):
        return None
    (part,) = intervals
    return HalfLine(part.low, 1, part.low_closed) if is_finite(part.low) else HalfLine(part.high, -1, part.high_closed)


def ends_of(intervals: Iterable[Interval]) -> list[Expr]:
    return list(dict.fromkeys(end for part in intervals for end in (part.low, part.high) if is_finite(end)))


def with_ends(part: Interval, change: Callable[[Expr], Expr]) -> Interval:
    low, high = (change(end) if is_finite(end) else end for end in (part.low, part.high))
    return replace(part, low=low, high=high)


def as_interval(cell: Cell) -> Interval:
    return Interval(cell.low, cell.high, cell.is_point, cell.is_point)


def closed(low: Expr, high: Expr) -> Interval:
    return Interval(low, high, is_finite(low), is_finite(high))


def beyond(end: Expr, side: int, inclusive: bool = False) -> Interval:
    return Interval(end, INF, inclusive, False) if side > 0 else Interval(MINUS_INF, end, False, inclusive)


def hull(first: Interval, last: Interval) -> Interval:
    return Interval(first.low, last.high, first.low_closed, last.high_closed)


def runs_of(parts: Iterable[tuple[Interval, T]]) -> list[tuple[Interval, T]]:
    """With the neighbours that have one label joined."""
    groups = [(label, [part for part, _ in group]) for label, group in groupby(parts, key=lambda pair: pair[1])]
    return [(hull(group[0], group[-1]), label) for label, group in groups]


def gathered(parts: Sequence[tuple[Interval, T]], wanted: Callable[[T], bool], stretch: bool = True) -> list[Interval]:
    """The wanted parts. Without `stretch`, a single value at an end stays one."""
    runs = runs_of((part, wanted(label)) for part, label in parts)
    found = []
    for position, (run, is_wanted) in enumerate(runs):
        if is_wanted and run.is_point and not stretch:
            found.append(run)
        elif is_wanted:
            found.append(hull(REALS if position == 0 else run, REALS if position == len(runs) - 1 else run))
    return found


def complement(intervals: Sequence[Interval]) -> list[Interval]:
    gaps, low, low_closed = [], MINUS_INF, False
    for interval in intervals:
        if interval.low is not MINUS_INF:
            gaps.append(Interval(low, interval.low, low_closed, not interval.low_closed))
        low, low_closed = interval.high, not interval.high_closed
    return gaps if low is INF else [*gaps, Interval(low, INF, low_closed, False)]


def condition_of(intervals: Sequence[Interval], statistic: Expr) -> Expr:
    if len(intervals) == 2 and len(gaps := complement(intervals)) == 1 and gaps[0].is_point:
        return ne(statistic, gaps[0].low)
    return any_of(*[_condition(interval, statistic) for interval in intervals])


def _condition(interval: Interval, statistic: Expr) -> Expr:
    if is_finite(interval.low) and interval.high is INF:
        return (ge if interval.low_closed else gt)(statistic, interval.low)
    return interval.condition(statistic)


def rounded(part: Interval, facts: Facts) -> Interval:
    """As `Interval.rounded`, but an end keeps its form inside a floor, and a whole one needs none."""
    ends = []
    for end, inclusive, side in ((part.low, part.low_closed, 1), (part.high, part.high_closed, -1)):
        if is_finite(end):
            inner = end if _is_whole(end, facts) else call("ceil" if inclusive == (side > 0) else "floor", end)
            end = (inner if inner.free else facts.normal(inner)) + (0 if inclusive else side)
        ends.append(end)
    return closed(*ends)


def _is_whole(e: Expr, facts: Facts) -> bool:
    if e.op in ("cases", "add"):
        return all(_is_whole(part, facts) for part in (e.args[::2] if e.op == "cases" else e.args))
    return facts.is_whole(e)


def rounded_parts(parts: Iterable[tuple[Interval, T]], facts: Facts) -> list[tuple[Interval, T]]:
    """An end is rounded only if that leaves no floor in it. A part that is shown to hold no integer is dropped."""
    found = []
    for part, label in parts:
        own = part.rounded(facts)
        if facts.proves(gt(own.low, own.high)):
            continue
        low, high = (own if {"floor", "ceil"}.isdisjoint(end.ops) else part for end in (own.low, own.high))
        found.append((hull(low, high), label))
    return found


def within(parts: Iterable[tuple[Interval, T]], span: Interval, facts: Facts) -> list[tuple[Interval, T]]:
    """Without the parts that are shown to miss the span."""
    return [(part, label) for part, label in parts if not facts.proves(apart(part, span))]


def apart(a: Interval, b: Interval) -> Expr:
    """That the intervals do not meet."""
    return any_of(*[(lt if u.high_closed and v.low_closed else le)(u.high, v.low) for u, v in ((a, b), (b, a))])


def tidied(interval: Interval, facts: Facts) -> Interval:
    return with_ends(interval, lambda end: textbook(end, facts))
