"""Where the likelihood ratio is above a threshold (1), equal to it (0) or below it (-1), along the line."""

from symlik.analysis.charts.cells import REALS, Interval
from symlik.analysis.charts.chart import chart
from symlik.inference.decide.counts import count_signs, has_factorials, in_gammas
from symlik.inference.decide.record import Line
from symlik.inference.decide.regions import Parts, as_interval, beyond, rounded_parts, runs_of, within
from symlik.kernel.algebra.rational import cancel
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.claims.equality import are_same
from symlik.kernel.effort import Exhausted
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, ZERO, Expr, log
from symlik.kernel.prover.facts import Facts


def compared(line: Line, tau: Expr, facts: Facts) -> Parts:
    """Over the reals, for a count too, unless the ratio is defined only at the integers."""
    if len(line.zones) == 1 and line.straight and line.finite and tau not in (ZERO, INF):
        return within(_straight(line, *line.straight, log(tau), facts), line.span, facts)
    parts: Parts = []
    for interval, zone in line.zones:
        if zone != "finite":
            parts.append((interval, 1 if zone == "infinite" else 0 if tau is ZERO else -1))
        elif tau is ZERO or tau is INF:
            parts.append((interval, 1 if tau is ZERO else -1))
        else:
            parts += _charted(line, interval, tau, facts)
    return runs_of(parts)


def settled(line: Line, parts: Parts, facts: Facts) -> Parts:
    """For a count, in integers."""
    return runs_of(within(rounded_parts(parts, facts), line.span, facts)) if line.whole else parts


def _straight(line: Line, slope: Expr, intercept: Expr, level: Expr, facts: Facts) -> Parts:
    """One formula serves whether or not the crossing is within the statistic's range, so that is not split on."""
    side = facts.sign(slope)
    if not side:
        return [(REALS, facts.sign(intercept - level))]
    point = cancel(facts.normal((level - intercept) / slope))
    if not are_same(substitute(line.log_ratio, {line.t: point}), level, facts):
        raise Unsolved("the likelihood ratio was not shown to equal its threshold where the region ends")
    return [(beyond(point, -1), -side), (Interval(point, point, True, True), 0), (beyond(point, 1), side)]


def _charted(line: Line, zone: Interval, tau: Expr, facts: Facts) -> Parts:
    is_numeric = not (line.log_ratio.free | tau.free | zone.low.free | zone.high.free) - line.t.free
    is_count = line.whole and not zone.is_point
    if is_count and has_factorials(line.ratio, line.t):
        if is_numeric:
            return count_signs(line, zone, log(tau), facts)
        return _signs(in_gammas(line, zone, facts) - log(tau), line, zone, facts)
    gaps = [line.log_ratio - log(tau), line.ratio - tau]
    if not any(part.op == "pow" and part.exponent.has(line.t) for part in line.ratio.factors):
        gaps.reverse()
    for gap in gaps:
        try:
            return _signs(gap, line, zone, facts)
        except Unsolved as error:
            if isinstance(error, Exhausted) or (gap is gaps[-1] and not (is_count and is_numeric)):
                raise
    return count_signs(line, zone, log(tau), facts)


def _signs(gap: Expr, line: Line, zone: Interval, facts: Facts) -> Parts:
    parts = [(as_interval(cell), sign) for whole in zone.cells() for cell, sign in chart(gap, line.t, whole, facts)]
    if any(sign is None for _, sign in parts):
        raise Unsolved("the likelihood ratio has no value at some possible observations")
    return [(part, sign or 0) for part, sign in parts]
