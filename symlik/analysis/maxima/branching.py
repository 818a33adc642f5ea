"""Branch and bound over one variable.

An interval is dropped once the function is shown to be monotone on it, or lower than a value already found, until only
intervals with one stationary point each are left.
"""

from fractions import Fraction
from itertools import count

from flint import arb

from symlik.analysis.maxima.ranges import Range, Ranger, around
from symlik.analysis.maxima.records import Search
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.effort import spend
from symlik.kernel.expr import INF, Expr, is_finite, num
from symlik.kernel.expr.conditions import all_of, lt
from symlik.kernel.numeric.balls import exact_value, precision
from symlik.kernel.prover.numbers import Point

_BITS = 160
_MOST_BOXES = 1500


def surviving_boxes(task: Search, slope: Expr, point: Point) -> list[tuple[Expr, Expr, bool]] | None:
    """Intervals that hold exactly one local maximum (True), or that may rise toward an end of the domain (False).

    The highest points are in these. None if the bounds do not close in, as at a stationary point that is not simple.
    """
    with precision(_BITS):
        return _Bounder(task, slope, point).surviving(task.interval.low, task.interval.high)


class _Bounder:
    def __init__(self, task: Search, slope: Expr, point: Point) -> None:
        self.task, self.point, self.slope = task, point, slope
        self.bend = derivative(slope, task.variable)
        self.best = arb("-inf")
        self.scope = point.scope(_BITS)

    def _range(self, e: Expr, box: Range) -> Range:
        return Ranger({self.task.variable: box}, self.scope).of(e)

    def surviving(self, start: Expr, end: Expr) -> list[tuple[Expr, Expr, bool]] | None:
        pending, kept = [(start, end)], []
        for step in count():
            if not pending:
                break
            spend()
            if step > _MOST_BOXES:
                return None
            low, high = pending.pop(0)
            box = self._bound(low)[0], self._bound(high)[1]
            top, slopes = self._range(self.task.height, box)[1], self._range(self.slope, box)
            if top < self.best:
                continue
            if slopes[0] > 0 or slopes[1] < 0 or self._is_one_signed(low, high, slopes):
                if high is end and slopes[0] >= 0 or low is start and slopes[1] <= 0:
                    kept.append((low, high, False, top))
                continue
            middle = self._cut(low, high)
            if middle is None:
                return None
            verdict = self._settled(low, high, middle, box)
            if verdict is None:
                pending += [(low, middle), (middle, high)]
            elif verdict:
                kept.append((low, high, True, top))
            else:
                kept += [(low, high, False, top)] * (low is start or high is end)
        return [(low, high, is_turn) for low, high, is_turn, top in kept if not top < self.best]

    def _bound(self, end: Expr) -> Range:
        if is_finite(end):
            return around(self.scope.value(end))
        return around("inf" if end is INF else "-inf")

    def _is_one_signed(self, low: Expr, high: Expr, slopes: Range) -> bool:
        """A slope that only tends to 0 at infinity. It is not 0 at the finite end, so it is not 0 throughout."""
        return (
            not (is_finite(low) and is_finite(high))
            and bool(slopes[0] >= 0 or slopes[1] <= 0)
            and slopes[0] != slopes[1]
        )

    def _cut(self, low: Expr, high: Expr) -> Expr | None:
        """An inner point at which the slope's sign is certain. Its height improves the bound."""
        ends = [exact_value(self.scope.value(end)) for end in (low, high) if is_finite(end)] or [Fraction(0)]
        for share in (Fraction(1, 2), Fraction(7, 16), Fraction(19, 32)):
            if len(ends) == 2:
                step = (ends[1] - ends[0]) * share
            else:  # towards the infinite end, by more each time
                step = (2 * share + abs(ends[0])) * (1 if high is INF else -1)
            middle = num(ends[0] + step)
            if not self.point.holds(all_of(lt(low, middle), lt(middle, high))):
                return None
            slope = self._range(self.slope, self._bound(middle))
            if slope[0] > 0 or slope[1] < 0:
                trial = num(round(middle.value)) if self.task.whole else middle
                if trial is middle or self.point.holds(self.task.interval.condition(trial)):
                    self.best = max(self.best, self._range(self.task.height, self._bound(trial))[0])
                return middle
        return None

    def _settled(self, low: Expr, high: Expr, middle: Expr, box: Range) -> bool | None:
        """Whether the interval holds a local maximum, if the slope is monotone or of one sign on it."""
        if not (is_finite(low) and is_finite(high)):
            return None
        bend = self._range(self.bend, box)
        first, centre, last = (self._range(self.slope, self._bound(place)) for place in (low, middle, high))
        if min(abs(centre[0]), abs(centre[1])) > max(abs(bend[0]), abs(bend[1])) * (box[1] - box[0]) or bend[0] > 0:
            return False
        if bend[1] < 0 and (first[1] <= 0 or last[0] >= 0 or first[0] > 0 > last[1]):
            return bool(first[0] > 0 > last[1])
        return None
