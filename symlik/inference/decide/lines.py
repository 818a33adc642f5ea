"""The line of one observed number: the number itself, or its distance from a centre if the ratio is symmetric."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from symlik.analysis.charts.cells import LINE, REALS, Interval, joined
from symlik.analysis.charts.chart import truth_chart
from symlik.analysis.maxima.integer import integers_in
from symlik.inference.decide.counts import without_factorials
from symlik.inference.decide.hypotheses import Contest, regular
from symlik.inference.decide.record import Line, Zone, Zones
from symlik.inference.decide.regions import condition_of, ends_of, hull, with_ends
from symlik.kernel.algebra.rational import cancel, coefficients, collect, is_zero
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import INF, ONE, ZERO, Expr, add, is_finite, log, node
from symlik.kernel.expr.conditions import TRUE, gt, whole
from symlik.kernel.functions import call
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts
from symlik.simplify.tidy import tidy

_ZONES: dict[tuple[bool, bool], Zone] = {(True, True): "finite", (True, False): "infinite", (False, True): "zero"}


def zones_of(positive1: Expr, positive0: Expr, t: Expr, is_whole: bool, facts: Facts) -> Zones:
    first, second = (substitute(condition, {whole(t): TRUE}) for condition in (positive1, positive0))
    labelled = [
        (cell, _ZONES.get((in1, in0)))
        for part, in1 in truth_chart(first, t, [LINE], facts)
        for cell, in0 in ([(part, in1)] if first is second else truth_chart(second, t, [part], facts))
    ]
    zones = []
    for zone, group in groupby(labelled, key=lambda pair: pair[1]):
        for interval in joined(cell for cell, _ in group) if zone else ():
            own = integers_in(interval, facts) if is_whole else interval
            if own is not None and zone is not None:
                is_one_count = is_whole and facts.compare(own.low, own.high) == 0
                zones.append((replace(own, high=own.low) if is_one_count else own, zone))
    return tuple(zones)


def single_line(setting: Contest, facts: Facts) -> Line:
    (pair,) = setting.pairs
    x, is_whole = pair.h1.variables[0], pair.h1.discrete
    h1, h0 = (regular(statement, setting.problem.observed, facts) for statement in (pair.h1, pair.h0))
    zones = zones_of(pair.positive1, pair.positive0, x, is_whole, facts)
    line = Line(x, x, is_whole, zones, ONE, ZERO, (ZERO, ZERO))
    if not line.finite:
        return line
    ratio = h1.density / h0.density
    ratio = without_factorials(ratio, x) if is_whole and ratio.free - x.free else ratio
    common = hull(line.finite[0], line.finite[-1])
    if common.is_point:
        ratio = substitute(ratio, {x: common.low})
    logarithm = facts.given(TRUE if common.is_point else common.condition(x)).normal(log(ratio))
    terms = coefficients(logarithm, x)
    degree = None if terms is None else max(terms, default=0)
    if terms is not None and (degree in (0, 1) or (degree == 2 and facts.sign(terms[2]) == 0)):
        return replace(line, ratio=ratio, log_ratio=logarithm, straight=(terms.get(1, ZERO), terms.get(0, ZERO)))
    return replace(line, ratio=ratio, log_ratio=logarithm, straight=None)


def folded(line: Line, setting: Contest, facts: Facts) -> Line:
    """In the distance from a centre, if the zones and the ratio are symmetric about one."""
    is_flat = line.straight is not None and is_zero(line.straight[0])
    if line.whole or (line.straight is not None and not (is_flat and len(line.zones) > 2)):
        return line
    u = setting.symbol("u")
    centre = next((c for c in _centres(line, facts) if without_splits(facts, partial(_is_symmetric, line, c, u))), None)
    if centre is None:
        return line
    middle = len(line.zones) // 2
    zones = [(with_ends(part, lambda end: facts.normal(end - centre)), zone) for part, zone in line.zones[middle:]]
    if len(line.zones) % 2:
        zones[0] = (replace(zones[0][0], low=ZERO, low_closed=True), zones[0][1])
    ratio, logarithm = (substitute(e, {line.t: centre + u}) for e in (line.ratio, line.log_ratio))
    weights = collect(facts.given(gt(u, 0)).normal(logarithm), u.free)
    logarithm = add(ZERO, *[cancel(weight) * term for term, weight in weights.items()])
    distance = call("abs", line.t) if centre is ZERO else node("abs", (line.t - tidy(centre, facts),))
    return Line(distance, u, False, tuple(zones), ratio, logarithm, line.straight, unfolded=line)


def _centres(line: Line, facts: Facts) -> list[Expr]:
    x, ends = line.t, ends_of([line.span])
    if ends:
        return [facts.normal(add(*ends) / 2)] if len(ends) == 2 else []
    found = [ZERO]
    inner = [(part.args[0], 1) for part in line.ratio.walk() if part.op in ("abs", "pow")]
    for polynomial, degree in ((line.log_ratio, 2), *inner):
        terms = coefficients(polynomial, x)
        if terms and max(terms) == degree and facts.proves(gt(terms[degree] ** 2, 0)):
            found.append(cancel(-terms.get(degree - 1, ZERO) / (degree * terms[degree])))
    if len(line.zones) > 1:
        found.append((line.zones[0][0].high + line.zones[-1][0].low) / 2)
    return list(dict.fromkeys(found))[:4]


def _is_symmetric(line: Line, centre: Expr, u: Expr, facts: Facts) -> bool:
    for (left, zone), (right, mirrored) in zip(line.zones, reversed(line.zones), strict=True):
        image = 2 * centre - right.high if is_finite(right.high) else -INF
        if zone != mirrored or left.low_closed != right.high_closed or not facts.equal(left.low, image):
            return False
    right_side = facts.given(gt(u, 0))
    above, below = (right_side.normal(substitute(line.ratio, {line.t: centre + side * u})) for side in (1, -1))
    return is_zero(above - below) or is_zero(right_side.normal(log(above / below)))


def condition_on(line: Line, intervals: Sequence[Interval]) -> Expr:
    """That the statistic is in the intervals. A half-line that holds only the last value of a count is that value."""
    span, found = line.span, []
    for part in intervals:
        if line.whole and part.high is INF and part.low_closed and part.low is span.high:
            part = replace(part, high=part.low, high_closed=True)
        elif line.whole and part.low is -INF and part.high_closed and part.high is span.low:
            part = replace(part, low=part.high, low_closed=True)
        found.append(part)
    return condition_of(found, line.statistic)


def but_for_the_ends(intervals: Sequence[Interval], line: Line) -> Interval | None:
    """The one interval that a density's region is, if the two ends of the span are disregarded."""
    span, stretches = line.span, [part for part in intervals if not part.is_point]
    if line.whole or len(stretches) != 1 or any(p.low not in (span.low, span.high) for p in intervals if p.is_point):
        return None
    (part,) = stretches
    return hull(REALS if part.low is span.low else part, REALS if part.high is span.high else part)
