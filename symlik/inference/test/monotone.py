"""Monotone likelihood ratios, and so uniformly most powerful tests, by the theorem of Karlin and Rubin.

Let the log-likelihood depend on the data through one statistic t. The log ratio between two values of the parameter is
the integral of the score, or for an integer parameter a sum of steps. So it is monotone in t if each of those is, and
any end of t that moves with the parameter moves the same way: beyond it the ratio is 0 or infinite.
"""

from dataclasses import replace
from itertools import islice

from symlik.analysis.charts.cells import REALS
from symlik.analysis.charts.inverses import runs, strict_sign
from symlik.analysis.maxima.integer import difference
from symlik.inference.decide.criteria import NEYMAN_PEARSON
from symlik.inference.decide.sizes import never_drops
from symlik.inference.decide.solving import solve
from symlik.inference.questions.record import Factorisation
from symlik.inference.questions.sufficiency import SufficientFor
from symlik.inference.test.hypotheses import Hypotheses, model_at
from symlik.inference.test.record import MonotoneRatio, at
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import is_zero
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, Expr, add, is_finite
from symlik.kernel.expr.conditions import NEGATIVE, NIL, NONZERO, POSITIVE, TRUE, all_of, conjuncts, eq, gt, whole
from symlik.kernel.functions import BREAKS, call
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.numbers import Point
from symlik.models.laws import law_of
from symlik.models.laws.blocks import spanned
from symlik.models.laws.densities import interior
from symlik.models.laws.model import Model
from symlik.models.laws.variable import VALUE
from symlik.models.problem import DecisionProblem

_NOT_MONOTONE = "the likelihood ratio is not shown to be monotone in one statistic"
_KINKS = frozenset({"abs", "max", "min"})  # the breaks that leave a function continuous


def monotone_ratio(hypotheses: Hypotheses, facts: Facts) -> MonotoneRatio:
    ratio = _ratio(hypotheses, facts)
    return replace(ratio, best_side=_best_side(ratio, hypotheses, facts))


def _ratio(hypotheses: Hypotheses, facts: Facts) -> MonotoneRatio:
    if len(hypotheses.parameters) > 1 or hypotheses.extras:
        raise Unsolved("a uniformly most powerful test is derived only where there is one unknown parameter")
    (x,), model = hypotheses.parameters, hypotheses.model
    if any(s.event for s in model):
        raise Unsolved("the law of censored data depends on how they were censored, which the model does not say")
    found = SufficientFor(model, (x,), hypotheses.assume).factorisation(facts)
    statistic, height, where = _in_one_statistic(found, hypotheses, facts)
    inside, step = facts.given(interior(hypotheses.space)), difference if hypotheses.are_integers else derivative
    if hypotheses.are_integers:  # each step is from x - 1 to x
        inside = facts.given(hypotheses.space, substitute(hypotheses.space, {x: x - 1}))
        where = all_of(where, substitute(where, {x: x - 1}))
    span = law_of(statistic, model, inside).range if found.bounds or height.ops & BREAKS else REALS
    ends = tuple((side, end) for side, end in ((-1, span.low), (1, span.high)) if end.has(x))
    directions, slope, is_strict = {strict_sign(step(end, x), inside) for _, end in ends}, step(height, x), False
    if slope.has(VALUE) and BREAKS.isdisjoint(height.ops):
        directions.add(strict_sign(derivative(slope, VALUE), inside.given(where)))
        is_strict = not ends and not inside.given(where).signs(derivative(slope, VALUE)) & NIL
    elif slope.has(VALUE):
        pieces = runs(slope, VALUE, span.interior, inside) if height.ops & BREAKS <= _KINKS else []
        sides = [side for side in (1, -1) if pieces and all(run.direction != -side for run in pieces)]
        directions.add(next((side for side in sides if never_drops(pieces, side, VALUE, inside)), None))
    if len(directions) != 1 or (direction := directions.pop()) is None:
        raise Unsolved(_NOT_MONOTONE)
    return MonotoneRatio(statistic, direction, height, slope, ends, is_strict)


def _in_one_statistic(found: Factorisation, hypotheses: Hypotheses, facts: Facts) -> tuple[Expr, Expr, Expr]:
    """The statistic, the log-likelihood in it, and what is known of the values that lie between its own."""
    (statement, *others), model = hypotheses.model, Model(hypotheses.model, facts)
    statistics = [substitute(statistic, hypotheses.totals) for statistic in found.statistics]
    lines = [line for statistic in statistics if (line := spanned(statistic, [ONE, statistics[0]], model))]
    if statistics and len(lines) == len(statistics):
        terms = [eta * (a + b * VALUE) for (eta, _), (a, b) in zip(found.natural, lines, strict=False)]
        return statistics[0], add(found.rest, *terms), TRUE
    if others or statement.size or statement.variables[1:]:
        raise Unsolved(_NOT_MONOTONE)
    (k,) = statement.variables
    height, support = (substitute(e, {k: VALUE}) for e in (hypotheses.likelihood.height, statement.support))
    if support is TRUE and is_zero(height - at(height, -VALUE)):
        return call("abs", k), height, gt(VALUE, 0)
    return k, height, all_of(*[interior(c) for c in conjuncts(support) if c is not whole(VALUE)])


def _best_side(ratio: MonotoneRatio, hypotheses: Hypotheses, facts: Facts) -> int:
    """The tail of the statistic in which a uniformly most powerful test rejects, or 0 if it is proved that none does.

    Against both sides, the best tests reject in opposite tails. But where an end moves outwards the ratio is level
    wherever the null is possible, so that either tail is as good.
    """
    (x,), (gap,), sides = hypotheses.parameters, hypotheses.gaps[:1], hypotheses.sides(facts)
    within = facts.given(hypotheses.space)
    slope = strict_sign(derivative(gap, x), facts.given(interior(hypotheses.space)))
    boundary = substitute(
        all_of(hypotheses.space, hypotheses.null if hypotheses.are_integers else TRUE), hypotheses.restriction
    )
    if slope is None or not facts.decide(boundary):
        raise Unsolved("the boundary of the null is not shown to be a value of the parameter")
    if sides in (POSITIVE, NEGATIVE) and not within.given(hypotheses.null).signs(gap) & sides:
        return ratio.direction * slope * (1 if sides == POSITIVE else -1)
    is_surrounded = hypotheses.is_equation and hypotheses.either(facts) is TRUE and facts.proves(hypotheses.inside)
    is_level = len(ratio.moving_ends) == 1 and not ratio.slope.has(VALUE)
    if sides != NONZERO or not is_surrounded or not (ratio.is_strict or is_level):
        raise Unsolved("no rule shows whether a uniformly most powerful test exists")
    return -ratio.moving_ends[0][0] if ratio.moving_ends else 0


def rivals(hypotheses: Hypotheses, facts: Facts) -> tuple[tuple[Expr, Expr], ...]:
    """Two alternatives to a simple null whose best tests differ, each with its region, for one observation.

    Where the ratio is nowhere level, a best test is unique. Two differ if one region ends where the other does not.
    """
    (statement, *others), (x, *more), alpha = hypotheses.model, hypotheses.parameters, hypotheses.problem.alpha
    is_plain = not (others or more or statement.size or statement.discrete or statement.support.has(x) or alpha.free)
    if not is_plain or not hypotheses.is_equation or hypotheses.null_model[0].names != hypotheses.observed:
        return ()
    probes = SufficientFor(hypotheses.model, (x,), hypotheses.assume).probes(facts)
    found, ends = [], []
    for probe in islice((own for own in probes if facts.proves(substitute(hypotheses.alternative, own))), 2):
        pair = hypotheses.null_model, model_at(hypotheses.model, probe)
        case, *rest = solve(DecisionProblem(hypotheses=pair, alpha=alpha, rule=NEYMAN_PEARSON.name)).cases
        level = case.argument.level
        if rest or case.unproved or level is None or level.flat or case.statistic is not statement.variables[0]:
            return ()
        found.append((eq(x, probe[x]), case.region))
        ends.append([end for part in case.intervals for end in part.interior if is_finite(end)])
    inside = substitute(interior(statement.support), {statement.variables[0]: VALUE})
    inner = [end for end in ends[0] if Point().holds(at(inside, end))] if ends[1:] else []
    is_apart = any(not any(Point().ball(end).overlaps(Point().ball(other)) for other in ends[1]) for end in inner)
    return tuple(found) if is_apart else ()
