"""The likelihood-ratio region whose size is alpha, or the largest within it.

For Neyman-Pearson the size is the probability under H0, and for minimax that under an average of H0 and H1.
If the ratio is monotone in the statistic, the threshold is a quantile of its law under that. Otherwise the size is a
falling function of the level at which the ratio is cut. It jumps at a flat stretch, of which a part is then taken.
"""

from dataclasses import replace
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple

from symlik.analysis.charts.cells import REALS, Cell, Interval, crossing
from symlik.analysis.charts.chart import chart, truth_chart
from symlik.analysis.charts.inverses import Run, inverted, runs
from symlik.inference.decide import regions
from symlik.inference.decide.counts import step_signs
from symlik.inference.decide.probabilities import Mixed, Under
from symlik.inference.decide.record import Level, Line, Trend
from symlik.inference.decide.regions import Parts, as_interval, beyond, closed, condition_of, gathered
from symlik.inference.decide.thresholds import compared, settled
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, MINUS_INF, ZERO, Expr, exp, is_finite, num
from symlik.kernel.expr.conditions import TRUE, eq, gt, le, lt
from symlik.kernel.functions import root
from symlik.kernel.prover.cases import attempt, explore
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.limits import limit
from symlik.kernel.prover.numbers import Point
from symlik.models.laws.law import Law
from symlik.simplify.piecewise import piecewise
from symlik.simplify.tidy import textbook

_WIDEST_WINDOW = 4000
_POSITIVE = ("finite", "infinite")  # the zones that H1 allows


class Fitted(NamedTuple):
    intervals: list[Interval]
    is_exact: bool  # its size is alpha
    edge: list[Interval] | None = None  # the values of the next lower ratio, which would take the size past alpha
    level: Level = Level()
    trend: Trend | None = None


def fitted(h0: Under, alpha: Expr, facts: Facts) -> Fitted:
    line, is_discrete = h0.line, h0.setting.problem.is_discrete
    if facts.decide(eq(alpha, 1)):
        if line.gate1.condition is not TRUE:
            raise Unsolved("a test of size 1 declares H1 even where H1 is impossible")
        return Fitted([REALS], True)
    if facts.decide(eq(alpha, 0)):
        return Fitted(_zones(line, "infinite"), True)
    if line.gate1.condition is not TRUE:
        share = h0.share(facts)
        if facts.decide(le(share, alpha)):
            if is_discrete or facts.equal(share, alpha):
                return Fitted([REALS], False)
            raise Unsolved("a test of smaller size never misses, and no rule chooses among those of size alpha")
        alpha /= share
    return _for_counts(line, alpha, h0, facts) if is_discrete else _for_densities(line, alpha, h0, facts)


def equalised(mixed: Mixed, facts: Facts) -> Fitted:
    """Unlike H0, the average gives weight to where the ratio is infinite. That is taken first, and may be enough."""
    line, bound = mixed.line, mixed.bound
    level = bound.level - bound.weights[1] * (1 - mixed.hypotheses[1].share(facts))
    if facts.decide(le(level, mixed.chance(_zones(line, "infinite"), facts))):
        return Fitted(_zones(line, "infinite"), False, level=Level(ratio=INF))
    if facts.decide(le(mixed.chance(_zones(line, *_POSITIVE), facts), level)):
        return Fitted(_zones(line, *_POSITIVE), False)
    fit = _for_counts if mixed.setting.problem.is_discrete else _for_densities
    return fit(line, level / mixed.share(facts), mixed, facts)


def _zones(line: Line, *wanted: str) -> list[Interval]:
    return gathered(line.zones, wanted.__contains__)


def _ratio_at(line: Line, point: Expr) -> Expr:
    return attempt(lambda: substitute(line.ratio, {line.t: point})) or ZERO  # it may be where the ratio is 0


def _cut(line: Line, point: Expr, side: int, inclusive: bool, facts: Facts) -> list[Interval]:
    """Beyond the point, and wherever the ratio is infinite."""
    ordered = [zone for _, zone in line.zones][::side]
    if "infinite" not in ordered[: max((k for k, zone in enumerate(ordered) if zone != "infinite"), default=0)]:
        return [beyond(point, side, inclusive)]
    parts = []
    for interval, zone in line.zones:
        if zone == "infinite":
            parts.append((interval, True))
        else:
            own = truth_chart(beyond(point, side, inclusive).condition(line.t), line.t, interval.cells(), facts)
            parts += [(as_interval(cell), holds) for cell, holds in own]
    return gathered(regions.rounded_parts(regions.runs_of(parts), facts) if line.whole else parts, bool)


def _sides_left(h0: Under, slopes: set[int]) -> list[int]:
    """The sides towards which the ratio never falls, given its slopes and where it is 0. The likelier comes first."""
    zones = [zone for interval, zone in h0.line.zones if h0.line.whole or not interval.is_point]
    ranks = [("zero", *_POSITIVE).index(zone) for zone in zones if zone != "infinite" or isinstance(h0, Mixed)]
    sides = [side for side in (1, -1) if -side not in slopes and ranks[::side] == sorted(ranks)]
    return sorted(sides, key=lambda side: zones[::side][-1:] != ["infinite"])


# Densities


def _for_densities(line: Line, alpha: Expr, h0: Under, facts: Facts) -> Fitted:
    stretches = [zone.interior for zone in line.finite if not zone.is_point]
    if line.straight:
        pieces = [Run(cell, line.log_ratio, facts.sign(line.straight[0])) for cell in stretches]
    else:
        pieces = [run for cell in stretches for run in runs(line.log_ratio, line.t, cell, facts)]
    trend = Trend(tuple(regions.runs_of((as_interval(run.cell), run.direction) for run in pieces)))
    sides = _sides_left(h0, {run.direction for run in pieces})
    side = next((side for side in sides if never_drops(pieces, side, line.t, facts)), None)
    if side is None:
        return _by_level(line, pieces, alpha, h0, facts)._replace(trend=trend)
    point = textbook(_exact_quantile(h0.law(facts), alpha, side, line.t, facts), facts)
    c, has_zeros = h0.setting.symbol("c", line.t), any(zone == "zero" and not p.is_point for p, zone in line.zones)
    is_flat = has_zeros or not all(run.direction for run in pieces)
    level = Level(c, point, condition_of([beyond(c, side)], line.statistic), is_flat, ratio=_ratio_at(line, point))
    intervals = _cut(line, point, side, h0.setting.problem.ties == "h1", facts)
    last, zone = line.zones[::side][-1]
    if zone == "zero" and last.is_point and intervals:  # H0's support includes that end, and H1's does not
        short = beyond(last.low, -side)
        outermost = regions.hull(intervals[-1], short) if side > 0 else regions.hull(short, intervals[0])
        intervals[-1 if side > 0 else 0] = outermost
    return Fitted(intervals, True, level=level, trend=trend)


def _exact_quantile(law: Law, alpha: Expr, side: int, t: Expr, facts: Facts) -> Expr:
    """The point beyond which the probability is alpha. A law with atoms as well as a density may jump past it."""
    if law.continuous:
        found = law.critical(alpha, side, facts)
        other = law.critical(1 - alpha, -side, facts) if "root" in found.ops else found
        return found if "root" in other.ops else other
    cell = law.range.interior
    tail = piecewise(cell.inside(t, facts), lambda known: law.tail(t, side, known), t.free)
    for part, sign in chart(tail - alpha, t, cell, facts):
        if sign == 0:
            return as_interval(part).member()
    raise Unsolved("the statistic has an atom at its critical value, and no rule says which part of it to take")


def never_drops(pieces: list[Run], side: int, t: Expr, facts: Facts) -> bool:
    """At the joins of its pieces, going towards that side."""
    for left, right in pairwise(pieces):
        if left.formula is not right.formula or left.cell.high is not right.cell.low:
            before = limit(left.formula, t, left.cell.high, -1, facts)
            if side * facts.compare(limit(right.formula, t, right.cell.low, 1, facts), before) < 0:
                return False
    return True


def _by_level(line: Line, pieces: list[Run], alpha: Expr, h0: Under, facts: Facts) -> Fitted:
    """Between two neighbouring turning values of the log ratio, the region keeps its shape."""
    images = [run.image(line.t, facts) for run in pieces]
    turns = sorted({end for image in images for end in image if is_finite(end)}, key=lambda end: end.key)
    upper = INF
    for lower in (*sorted(turns, key=cmp_to_key(facts.compare), reverse=True), MINUS_INF):
        parts = _cut_at(line, pieces, images, lower, facts)
        size = h0.chance(gathered(parts, lambda sign: sign > 0), facts)
        if facts.decide(gt(size, alpha)):
            break
        if facts.decide(le(alpha, h0.chance(gathered(parts, lambda sign: sign >= 0), facts))):
            ratio = exp(lower) if is_finite(lower) else ZERO
            return Fitted(_with_part_of_ties(parts, alpha - size, h0, facts), True, level=Level(flat=True, ratio=ratio))
        upper = lower
    level = h0.setting.symbol("c", line.t)
    between = Cell(lower, upper).inside(level, facts)

    def sized(known: Facts) -> tuple[list[Interval], Expr]:
        own = gathered(_cut_at(line, pieces, images, level, known), lambda sign: sign > 0)
        return own, h0.chance(own, known)

    branches = explore(between, sized, level.free)
    if len(branches) != 1:
        raise Unsolved("the shape of the region at each level of the ratio could not be settled")
    shape, size = branches[0].result
    value = inverted(size, level, alpha, between) or root(alpha - size, level, lower, upper)
    intervals = [regions.with_ends(part, lambda end: substitute(end, {level: value})) for part in shape]
    return Fitted(intervals, True, level=Level(level, value, ratio=exp(value)))


def _cut_at(line: Line, pieces: list[Run], images: list[Cell], level: Expr, facts: Facts) -> Parts:
    """The sign of the log ratio less the level, but for single points."""
    parts: Parts = []
    pending = list(zip(pieces, images, strict=True))
    for interval, zone in line.zones:
        if zone != "finite" and (zone == "infinite" or not interval.is_point):
            parts.append((interval, 1 if zone == "infinite" else 0 if level is MINUS_INF else -1))
        is_open = zone == "finite" and not interval.is_point
        while is_open:
            run, image = pending.pop(0)
            parts += _cut_run(run, image, level, line.t, facts)
            is_open = run.cell.high is not interval.high
    return parts


def _cut_run(run: Run, image: Cell, level: Expr, t: Expr, facts: Facts) -> Parts:
    low, high = facts.compare(image.low, level), facts.compare(image.high, level)
    if low * high >= 0:
        return [(as_interval(run.cell), low or high)]
    side, inside = run.direction, run.cell.inside(t, facts)
    point = inverted(run.formula, t, level, inside) or root(side * (run.formula - level), t, *run.cell)
    return [(as_interval(cell), sign or 0) for cell, sign in crossing(run.cell, point, side)[::2]]


def _with_part_of_ties(parts: Parts, needed: Expr, h0: Under, facts: Facts) -> list[Interval]:
    """The ties are taken from the left until they make up what is needed."""
    chosen: list[tuple[Interval, bool]] = []
    for part, sign in parts:
        if sign or facts.decide(le(needed, 0)):
            chosen.append((part, sign > 0))
            continue
        mass = h0.chance([part], facts)
        if facts.decide(lt(needed, mass)):
            below = h0.chance([beyond(part.low, -1)], facts) if is_finite(part.low) else ZERO
            point = h0.law(facts).critical(below + needed, -1, facts)
            chosen.append((replace(part, high=point, high_closed=False), True))
            chosen.append((replace(part, low=point, low_closed=True), False))
        else:
            chosen.append((part, True))
        needed -= mass
    return gathered(chosen, bool)


# Counts


def _for_counts(line: Line, alpha: Expr, h0: Under, facts: Facts) -> Fitted:
    finite = line.finite
    if line.straight and facts.sign(line.straight[0]) == 0:  # equal ratios are taken together, or not at all
        flat, allowed = gathered(line.zones, lambda zone: zone == "finite", stretch=False), _zones(line, *_POSITIVE)
        if facts.decide(le(h0.chance(allowed, facts), alpha * h0.share(facts))):
            return Fitted(allowed, False)
        level = Level(next_region=condition_of(allowed, line.statistic), ratio=_ratio_at(line, ZERO))
        return Fitted(_zones(line, "infinite"), False, flat, level)
    if line.straight:
        steps = [(zone, facts.sign(line.straight[0])) for zone in finite]
    else:
        steps = [part for zone in finite if not zone.is_point for part in step_signs(line, zone, facts)]
    slopes, trend = {sign for _, sign in steps}, Trend(tuple(steps), in_steps=True)
    sides = _sides_left(h0, slopes) if len(finite) == 1 and 0 not in slopes else []
    if len(line.zones) > 1 and facts.decide(le(h0.chance(_zones(line, *_POSITIVE), facts), alpha)):
        return Fitted(_zones(line, *_POSITIVE), False, trend=trend)
    if not sides:
        return _by_search(line, alpha, h0, facts)._replace(trend=trend)
    side = sides[0]
    point = textbook(h0.law(facts).critical(alpha, side, facts), facts)
    intervals = _cut(line, point + side, side, True, facts) if line.whole else _cut(line, point, side, False, facts)
    if point is (line.span.high if side > 0 else line.span.low):
        intervals = _zones(line, "infinite")
    wider = condition_of(_cut(line, point, side, True, facts), line.statistic)
    return Fitted(
        intervals, False, [closed(point, point)], Level(next_region=wider, ratio=_ratio_at(line, point)), trend
    )


def _by_search(line: Line, alpha: Expr, h0: Under, facts: Facts) -> Fitted:
    """Bisect among the ratios at the likely counts, for the one at which the size passes alpha. The sizes are exact."""
    law = h0.law(facts)
    if alpha.free or line.log_ratio.free - line.t.free:
        raise Unsolved("the order of the likelihood ratios depends on the unknown constants")
    ends = [law.critical(alpha * (1 - alpha) / 10**6, side, facts) for side in (-1, 1)]
    low, high = (int(Point().number(end)) for end in ends)
    likely = [num(k) for k in range(low, min(high, low + _WIDEST_WINDOW) + 1)]
    likely = [k for k in likely if any(Point().holds(zone.condition(k)) for zone in line.finite)]
    levels = [substitute(line.log_ratio, {line.t: k}) for k in likely]
    levels.sort(key=lambda level: float(Point().number(level)))
    while levels:
        middle = len(levels) // 2
        parts = settled(line, compared(line, exp(levels[middle]), facts), facts)
        region, wider = (gathered(parts, lambda sign: sign >= least) for least in (1, 0))  # noqa: B023
        if facts.decide(gt(h0.chance(region, facts), alpha)):
            levels = levels[middle + 1 :]
        elif facts.decide(le(h0.chance(wider, facts), alpha)):
            levels = levels[:middle]
        else:
            level = Level(next_region=condition_of(wider, line.statistic), ratio=exp(levels[middle]))
            return Fitted(region, False, gathered(parts, lambda sign: sign == 0, stretch=False), level)
    raise Unsolved("the ratio at which the size passes alpha was not found among the likely counts")
