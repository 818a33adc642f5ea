"""Probabilities that add up to 1, by a Lagrange multiplier.

If the height is the sum of c[j] log p[j] with each c[j] >= 0, the multiplier is C = sum c[j], and p[j] = c[j]/C. It is
the one global maximum because log u <= u - 1, with equality only at u = 1. A negative c[j] makes the height unbounded.
"""

from collections.abc import Sequence

from symlik.analysis.charts.cells import Interval
from symlik.analysis.maxima.records import Ascent, Choice, Peak, Stretch
from symlik.inference.estimate.profiling import Landscape
from symlik.inference.estimate.record import Stage
from symlik.kernel.algebra.rational import cancel, collect, is_zero
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import INF, ONE, ZERO, Expr, add, log
from symlik.kernel.expr.conditions import TRUE, difference, eq, gt, lt
from symlik.kernel.prover.facts import Facts


def on_simplex(landscape: Landscape, parameters: Sequence[Expr], facts: Facts) -> list[Stage] | None:
    """None unless the parameter space is the simplex, with or without its faces, and the height is of that form."""
    total = add(*parameters) - 1
    equations = [c for c in landscape.constraints if c.op == "eq" and is_zero(difference(c) ** 2 - total**2)]
    if not equations or landscape.integers or len(parameters) < 2:
        return None
    inside = facts.given(*[gt(p, 0) for p in parameters])
    weights = collect(inside.normal(landscape.height), frozenset(p.value for p in parameters))
    others = [c for c in landscape.constraints if c not in equations]
    within = inside.given(eq(total, 0))
    closure = facts.given(*landscape.constraints)
    if not set(weights) <= {ONE, *map(log, parameters)} or not all(map(within.proves, others)):
        return None
    if any(closure.possible(lt(p, 0)) for p in parameters):
        return None
    counts = [weights.get(log(p), ZERO) for p in parameters]
    peak = _peak(parameters, counts, others, facts)
    if peak is None:
        return None
    stretches = tuple(
        Stretch(Interval(ZERO, ONE, True, True), c * log(p), c / p) for p, c in zip(parameters, counts, strict=True)
    )
    return [Stage(TRUE, Ascent(parameters[0], "lagrange", (), stretches, (), (peak,), (peak,)))]


def _peak(parameters: Sequence[Expr], counts: list[Expr], constraints: list[Expr], facts: Facts) -> Peak | None:
    for p, count in zip(parameters, counts, strict=True):
        if facts.decide(lt(count, 0)):
            return Peak((Choice(p, ZERO, is_limit=True),), INF, attained=False)
    if not facts.sign(add(*counts)):
        return None
    shares = {p: facts.normal(cancel(count / add(*counts))) for p, count in zip(parameters, counts, strict=True)}
    attained = all(facts.decide(substitute(constraint, shares)) for constraint in constraints)
    return Peak(tuple(Choice(p, share, is_limit=not attained) for p, share in shares.items()), ZERO, attained)
