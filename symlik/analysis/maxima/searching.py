"""The global maximum on data, where it has no closed form.

A concave function has its maximum where its slope changes sign. A function with kinks is written out and charted
exactly. Any other is searched by branch and bound.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from symlik.analysis.charts.cells import Cell, Interval
from symlik.analysis.maxima import integer, real
from symlik.analysis.maxima.branching import surviving_boxes
from symlik.analysis.maxima.heights import height_at
from symlik.analysis.maxima.layout import Task
from symlik.analysis.maxima.records import Ascent, Choice, Peak, Piece, Search
from symlik.kernel.algebra.calculus import derivative, domain
from symlik.kernel.algebra.rational import by_logarithms
from symlik.kernel.algebra.rewrite import substitute, transform
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, MINUS_INF, ONE, Expr, add, is_finite, log, num
from symlik.kernel.expr.conditions import TRUE, all_of, lt
from symlik.kernel.functions import call, root
from symlik.kernel.numeric.balls import exact_value
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.limits import limit
from symlik.kernel.prover.numbers import Point

_CLOSE_BITS = 480
_FAR = (32, 64)
_MOST_FACTORS = 150


def search(task: Search, point: Point) -> list[Peak]:
    """Peaks among which are all the highest. Their heights have still to be compared."""
    interval = replace(task.interval, low=point.exact(task.interval.low), high=point.exact(task.interval.high))
    task = replace(task, interval=interval)
    peaks = None
    if task.slope is not None and not interval.is_point:
        peaks = _where_the_slope_turns(task, task.slope, point) if task.concave else None
        if peaks is None and not task.concave:
            peaks = _by_bounds(task, task.slope, point)
    return list(charted(task, point).peaks) if peaks is None else peaks


def _peak(task: Search, value: Expr) -> Peak:
    return Peak((Choice(task.variable, value), *task.choices), substitute(task.height, {task.variable: value}))


def charted(task: Search, point: Point) -> Ascent:
    """With the data written in, the function is one that the exact methods may be able to chart."""
    x = task.variable
    height = point.put(task.height, x.free)
    unshifted = transform(height, _unshifted)
    if "gamma" in height.ops and Facts.of(task.interval.condition(x)).proves(domain(unshifted)):
        height = by_logarithms(unshifted)
    piece = Piece(TRUE, height, True, (task.choices,))
    maximise = integer.maximise if task.whole else real.maximise
    return maximise(Task(x, [piece], task.interval.condition(x)), Facts.of())


def _unshifted(e: Expr) -> Expr:
    """log gamma(u + k) as log gamma(u) and k logarithms, so that the gamma functions of counts cancel."""
    u = e.argument.argument if e.op == "log" and e.argument.op == "gamma" else ONE
    k = u.terms[0]
    if not (u.free and k.is_integer and 0 < k.value <= _MOST_FACTORS):
        return e
    return add(log(call("gamma", u - k)), *[log(u - k + step) for step in range(k.value)])


def _toward(start: Expr, end: Expr) -> Iterator[Expr]:
    for step in range(48):
        reach = num(2**step - 1)
        if is_finite(end):
            yield end + (start - end) / (reach + 1)
        else:
            yield start + (reach if end is INF else -reach)


def _where_the_slope_turns(task: Search, slope: Expr, point: Point) -> list[Peak] | None:
    """For a concave function, which is strictly so unless it is linear, since its formula is analytic."""
    x, interval = task.variable, task.interval
    start = Interval(interval.low, interval.high, False, False).member()

    def has_sign(end: Expr, side: int) -> bool:
        return any(side * point.ball(substitute(slope, {x: trial})) > 0 for trial in _toward(start, end))

    if not (has_sign(interval.low, 1) and has_sign(interval.high, -1)):
        return _along_a_ray(task, point) if "root" in slope.ops else _at_an_end(task, slope, point)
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


def _along_a_ray(task: Search, point: Point) -> list[Peak]:
    """For the profile of a concave function of two variables: a ray along which it rises without end shows that it has
    no maximum, if, as for an exponential family, a direction in which it is linear anywhere is one everywhere.

    The ray's direction is guessed from where the inner maximiser goes, and the rise is then proved.
    """
    x, (inner, *others) = task.variable, dict.fromkeys(part for part in task.height.walk() if part.op == "root")
    for end in () if others else (INF, MINUS_INF):
        side = 1 if end is INF else -1
        far = Facts.of(lt(_FAR[0], side * x))
        for pace in _paces(inner, x, side, point) if end in (task.interval.low, task.interval.high) else ():
            if not far.proves(point.put(all_of(lt(inner.low, pace * x), lt(pace * x, inner.high)), x.free)):
                continue
            ray = point.put(substitute(task.height, {inner: pace * x}), x.free)
            if level := without_splits(far, partial(_level_risen_to, ray, x, end, point)):
                return [Peak((Choice(x, end, is_limit=True),), level, attained=False)]
    raise Unsolved("the slope keeps one sign as far as it was followed, but that could not be proved")


def _paces(inner: Expr, x: Expr, side: int, point: Point) -> list[Fraction]:
    """Simple fractions near the rate at which the inner maximiser moves when x is far out."""
    near, far = (point.ball(substitute(inner, {x: num(side * size)})) for size in _FAR)
    if not (far - near).is_finite():
        return []
    pace = exact_value(far - near) * side / (_FAR[1] - _FAR[0])
    return list(dict.fromkeys(pace.limit_denominator(10**k) for k in range(5)))


def _level_risen_to(concave: Expr, x: Expr, end: Expr, point: Point, facts: Facts) -> Expr | None:
    """Its limit at an infinite end, if it rises strictly all the way there."""
    side = 1 if end is INF else -1
    slope, nothing = facts.normal(derivative(concave, x)), Facts.of()
    is_rising = side * point.sign(substitute(slope, {x: num(side * _FAR[1])})) > 0
    if not is_rising or side * nothing.sign(limit(slope, x, end, -side, nothing)) < 0:
        return None
    return limit(facts.normal(concave), x, end, -side, nothing)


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


def _by_bounds(task: Search, slope: Expr, point: Point) -> list[Peak] | None:
    boxes = surviving_boxes(task, slope, point)
    if boxes is None:
        return None
    tops = [root(-slope, task.variable, low, high) for low, high, is_turn in boxes if is_turn]
    ends = [(1, task.interval.low), (-1, task.interval.high)]
    sides = [side for side, end in ends if any(end in (low, high) and not is_turn for low, high, is_turn in boxes)]
    inner = [peak for top in tops for peak in _peaks_at(task, top, point)]
    return inner + [peak for side in sides for peak in _end_peaks(task, side, point)]


def compare_heights(a: Peak, b: Peak, point: Point) -> int:
    """The sign of a's height minus b's. Mirror images under a symmetry of the function tie."""
    if not (is_finite(a.height) and is_finite(b.height)):
        if a.height is b.height:
            return 0
        return -point.sign(b.height) if is_finite(a.height) else point.sign(a.height)  # an infinite one decides
    if point.ball(a.height - b.height, _CLOSE_BITS).contains(0) and _are_mirrored(a, b, point):
        return 0
    return point.sign(a.height - b.height)


def _are_mirrored(first: Peak, second: Peak, point: Point) -> bool:
    """Whether some x -> c - x turns the one's height into the other's, and its root into the other's root."""
    a, b = first.choices[0].value, second.choices[0].value
    if a.op != "root" or b.op != "root":
        return False
    x, centre = a.index, num(exact_value(point.ball(a + b, _CLOSE_BITS)).limit_denominator(10**30))
    height, other, rising, own = (
        point.put(e, x.free)
        for e in (substitute(first.height, {a: x}), substitute(second.height, {b: x}), a.body, b.body)
    )
    near = Facts.of(*[point.exact(c) for c in (lt(b.low, x), lt(x, b.high))])

    def is_image(facts: Facts) -> bool:
        reflected_height, reflected = (substitute(e, {x: centre - x}) for e in (height, rising))
        return facts.equal(other, reflected_height) and facts.equal(own, -reflected)

    is_inside = point.holds(lt(b.low, centre - a)) and point.holds(lt(centre - a, b.high))
    return is_inside and bool(without_splits(near, is_image))
