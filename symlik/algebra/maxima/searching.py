"""The global maximum on data, where it has no closed form.

A concave function has its maximum where its slope changes sign. A function with kinks is written out and charted
exactly. Any other is searched by branch and bound: an interval is dropped once the function is shown to be monotone
on it or lower than a value already found, until only intervals with one stationary point each are left.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import count

from flint import arb

from symlik.algebra.balls import exact_value, precision
from symlik.algebra.budget import spend
from symlik.algebra.calculus import derivative, domain
from symlik.algebra.cases import without_splits
from symlik.algebra.cells import Cell, Interval
from symlik.algebra.conditions import TRUE, all_of, lt
from symlik.algebra.expr import INF, ONE, Expr, add, is_finite, log, num
from symlik.algebra.facts import Facts
from symlik.algebra.functions import call, root
from symlik.algebra.limits import limit
from symlik.algebra.maxima import integer, real
from symlik.algebra.maxima.heights import height_at
from symlik.algebra.maxima.layout import Task
from symlik.algebra.maxima.ranges import Range, Ranger, around
from symlik.algebra.maxima.records import Choice, Peak, Piece, Search
from symlik.algebra.numbers import Point
from symlik.algebra.rational import by_logarithms
from symlik.algebra.rewrite import substitute, transform

_BITS, _CLOSE_BITS = 160, 480
_MOST_FACTORS = 150
_MOST_BOXES = 1500


def search(task: Search, point: Point) -> list[Peak]:
    """Peaks among which are all the highest. Their heights have still to be compared."""
    interval = replace(task.interval, low=point.exact(task.interval.low), high=point.exact(task.interval.high))
    task = replace(task, interval=interval)
    peaks = None
    if task.slope is not None and not interval.is_point:
        peaks = _where_the_slope_turns(task, task.slope, point) if task.concave else None
        if peaks is None and not task.concave:
            peaks = _BranchAndBound(task, task.slope, point).peaks()
    return _charted(task, point) if peaks is None else peaks


def _peak(task: Search, value: Expr) -> Peak:
    return Peak((Choice(task.variable, value), *task.choices), substitute(task.height, {task.variable: value}))


def _charted(task: Search, point: Point) -> list[Peak]:
    """With the data written in, the function is one that the exact methods may be able to chart."""
    x = task.variable
    height = point.put(task.height, x.free)
    unshifted = transform(height, _unshifted)
    if "gamma" in height.ops and Facts.of(task.interval.condition(x)).proves(domain(unshifted)):
        height = by_logarithms(unshifted)
    piece = Piece(TRUE, height, True, (task.choices,))
    maximise = integer.maximise if task.whole else real.maximise
    return list(maximise(Task(x, [piece], task.interval.condition(x)), Facts.of()).peaks)


def _unshifted(e: Expr) -> Expr:
    """log gamma(u + k) as log gamma(u) and k logarithms, so that the gamma functions of counts cancel."""
    u = e.args[0].args[0] if e.op == "log" and e.args[0].op == "gamma" else ONE
    k = u.terms[0]
    if not (u.free and k.is_integer and 0 < k.value <= _MOST_FACTORS):
        return e
    return add(log(call("gamma", u - k)), *[log(u - k + step) for step in range(k.value)])


def _toward(start: Expr, end: Expr) -> Iterator[Expr]:
    for step in range(48):
        reach = num(2**step - 1)
        yield end + (start - end) / (reach + 1) if is_finite(end) else start + (reach if end is INF else -reach)


def _where_the_slope_turns(task: Search, slope: Expr, point: Point) -> list[Peak] | None:
    """For a concave function, which is strictly so unless it is linear, since its formula is analytic."""
    x, interval = task.variable, task.interval
    start = Interval(interval.low, interval.high, False, False).member()

    def has_sign(end: Expr, side: int) -> bool:
        return any(side * point.ball(substitute(slope, {x: trial})) > 0 for trial in _toward(start, end))

    if not (has_sign(interval.low, 1) and has_sign(interval.high, -1)):
        return _at_an_end(task, slope, point)
    return _peaks_at(task, root(-slope, x, interval.low, interval.high), point)


def _peaks_at(task: Search, top: Expr, point: Point) -> list[Peak]:
    """At a local maximum or, for an integer variable, at the integers around it."""
    if not task.whole:
        return [_peak(task, top)]
    x, centre = task.variable, round(exact_value(point.ball(top)))
    near = [value for step in (-1, 0, 1) if point.holds(task.interval.condition(value := num(centre + step)))]
    heights = [height_at(point.put(task.height, x.free), x, value, Facts.of()) for value in near]
    return [Peak((Choice(x, value), *task.choices), h) for value, h in zip(near, heights, strict=True) if h is not None]


def _at_an_end(task: Search, slope: Expr, point: Point) -> list[Peak] | None:
    """A falling slope that starts at or below 0, or ends at or above it, has one sign throughout."""
    x, interval, facts = task.variable, task.interval, Facts.of()
    written = Cell(interval.low, interval.high).inside(x, facts).normal(point.put(slope, x.free))
    first, last = (
        facts.sign(limit(written, x, end, side, facts)) for end, side in ((interval.low, 1), (interval.high, -1))
    )
    if first == last == 0:
        return None
    if first > 0 > last:
        return _peaks_at(task, root(-slope, x, interval.low, interval.high), point)
    return _end_peaks(task, 1 if first <= 0 else -1, point)


def _end_peaks(task: Search, side: int, point: Point) -> list[Peak]:
    """At the low end (side 1) or the high end (side -1), whether it is reached or only approached."""
    x, interval, facts = task.variable, task.interval, Facts.of()
    end, closed = (interval.low, interval.low_closed) if side == 1 else (interval.high, interval.high_closed)
    if task.whole and is_finite(end):
        return _peaks_at(task, end, point)
    written = point.put(task.height, x.free)
    height = height_at(written, x, end, facts) if closed else None
    inside = Cell(interval.low, interval.high).inside(x, facts)
    level = limit(inside.normal(written), x, end, side, facts) if height is None else height
    return [Peak((Choice(x, end, is_limit=height is None), *task.choices), level, height is not None)]


class _BranchAndBound:
    def __init__(self, task: Search, slope: Expr, point: Point) -> None:
        self.task, self.point, self.slope = task, point, slope
        self.bend = derivative(slope, task.variable)
        self.best = arb("-inf")
        self.scope = point.scope(_BITS)

    def _range(self, e: Expr, box: Range) -> Range:
        return Ranger({self.task.variable: box}, self.scope).of(e)

    def peaks(self) -> list[Peak] | None:
        """None if the bounds do not close in, as at a stationary point that is not simple."""
        interval = self.task.interval
        with precision(_BITS):
            boxes = self._surviving(interval.low, interval.high)
        if boxes is None:
            return None
        x = self.task.variable
        tops = [root(-self.slope, x, low, high) for low, high, is_turn in boxes if is_turn]
        peaks = [peak for top in tops for peak in _peaks_at(self.task, top, self.point)]
        ends = [(1, interval.low), (-1, interval.high)]
        open_ends = [side for side, end in ends if any(end in box[:2] and not box[2] for box in boxes)]
        return peaks + [peak for side in open_ends for peak in _end_peaks(self.task, side, self.point)]

    def _surviving(self, start: Expr, end: Expr) -> list[tuple[Expr, Expr, bool]] | None:
        """Intervals that hold exactly one local maximum (True), or rise toward an end of the domain (False)."""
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
        return around(self.scope.value(end)) if is_finite(end) else around("inf" if end is INF else "-inf")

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
            step = (ends[1] - ends[0]) * share if ends[1:] else (2 * share + abs(ends[0])) * (1 if high is INF else -1)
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


def compare_heights(a: Peak, b: Peak, point: Point) -> int:
    """The sign of a's height minus b's. Mirror images under a symmetry of the function tie."""
    if not (is_finite(a.height) and is_finite(b.height)):
        return 0 if a.height is b.height else point.sign(a.height) if not is_finite(a.height) else -point.sign(b.height)
    if point.ball(a.height - b.height, _CLOSE_BITS).contains(0) and _are_mirrored(a, b, point):
        return 0
    return point.sign(a.height - b.height)


def _are_mirrored(first: Peak, second: Peak, point: Point) -> bool:
    """Whether some x -> c - x turns the one's height into the other's, and its root into the other's root."""
    a, b = first.choices[0].value, second.choices[0].value
    if a.op != "root" or b.op != "root":
        return False
    x, centre = a.args[1], num(exact_value(point.ball(a + b, _CLOSE_BITS)).limit_denominator(10**30))
    height, other, rising, own = (
        point.put(e, x.free)
        for e in (substitute(first.height, {a: x}), substitute(second.height, {b: x}), a.args[0], b.args[0])
    )
    near = Facts.of(*[point.exact(c) for c in (lt(b.args[2], x), lt(x, b.args[3]))])

    def is_image(facts: Facts) -> bool:
        reflected_height, reflected = (substitute(e, {x: centre - x}) for e in (height, rising))
        return facts.equal(other, reflected_height) and facts.equal(own, -reflected)

    is_inside = point.holds(lt(b.args[2], centre - a)) and point.holds(lt(centre - a, b.args[3]))
    return is_inside and bool(without_splits(near, is_image))
