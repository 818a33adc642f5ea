"""The estimator a + b . data that has the least mean squared error, over the prior and the data.

Given the parameters, let observation i have the mean a_i + B_i u, where u lists functions of them, and let v_i be the
prior mean of its variance. The error is uncorrelated with every observation if the estimate of g is

    E g + Cov(g, u) (1 + P Var u)^-1 s,      with P = sum B_i' B_i / v_i and s = sum B_i' (x_i - E x_i) / v_i.
"""

from functools import partial
from typing import NamedTuple

from symlik.inference.estimate.properties.information import solved
from symlik.inference.estimate.properties.priors import Prior, prior_of
from symlik.inference.estimate.properties.record import Estimator
from symlik.inference.estimate.properties.setting import Setting, by_cases
from symlik.inference.estimate.properties.statistic import over_the_sample
from symlik.kernel.algebra.gammas import reduced
from symlik.kernel.algebra.rational import collect
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, ZERO, Expr, add, is_finite
from symlik.kernel.expr.conditions import gt
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.sums import multiplied_out
from symlik.models.laws.terms import observed, varies
from symlik.models.laws.variable import VALUE
from symlik.models.statement import Statement
from symlik.simplify.moments import shown
from symlik.simplify.piecewise import piecewise


class Observation(NamedTuple):
    """The moments of one observation: given the parameters, and then averaged over the prior."""

    statement: Statement
    mean: Expr
    variance: Expr
    overall: Expr
    noise: Expr


def derive(setting: Setting) -> Estimator:
    setting.require_a_law()
    if not setting.is_independent or any(len(statement.variables) > 1 for statement in setting.statements):
        raise Unsolved("no rule gives the best linear estimator from observations that depend on each other")
    found = {
        name: by_cases(setting.constants, partial(_best, setting.targets[name], setting))
        for name in setting.problem.asked
    }
    formulas = {name: own.mapped(lambda pair: pair[0]) for name, own in found.items()}
    return Estimator(formulas, working={name: own.general for name, own in found.items()})


def _mean(prior: Prior, g: Expr, facts: Facts) -> Expr:
    if not is_finite(g) or not is_finite(mean := prior.mean(g, facts)):
        raise Unsolved("a mean or a variance is infinite, so the data have no covariance with the parameter")
    return mean


def _observation(statement: Statement, setting: Setting, prior: Prior, facts: Facts) -> Observation:
    inside = facts.given(*(setting.before if setting.integers else setting.interior).stated)

    def moment(order: int, known: Facts) -> Expr:
        return observed(statement, known).expectation(VALUE**order, VALUE, known)

    mean, second = (piecewise(inside, partial(moment, order), setting.names) for order in (1, 2))
    variance = reduced(second - mean**2) if is_finite(second) else second
    noise = _mean(prior, variance, facts)
    if not facts.decide(gt(noise, 0)):
        raise Unsolved("an observation has no noise")
    return Observation(statement, *[shown(e, inside) for e in (mean, variance, _mean(prior, mean, facts), noise)])


def _best(target: Expr, setting: Setting, facts: Facts) -> tuple[Expr, tuple[Observation, ...], tuple[Expr, ...]]:
    """With its working: the observations' moments and, if they all have one mean m, E g, Var m and Cov(g, m)."""
    prior = prior_of(setting, facts)
    seen = tuple(_observation(statement, setting, prior, facts) for statement in setting.statements)
    weights = [collect(own.mean, setting.names) for own in seen]
    functions = list(dict.fromkeys(u for own in weights for u in own if u is not ONE))
    if any(s.index is not None and u.has(s.index) for s in setting.statements for u in functions):
        raise Unsolved("the means of the observations are not linear in a few functions of the parameters")

    def covariance(a: Expr, b: Expr) -> Expr:
        return reduced(_mean(prior, a * b, facts) - _mean(prior, a, facts) * _mean(prior, b, facts))

    def total(u: Expr, terms: list[Expr]) -> Expr:
        sums = [
            over_the_sample(b.get(u, ZERO) * e / own.noise, own.statement)
            for own, b, e in zip(seen, weights, terms, strict=True)
        ]
        return multiplied_out(facts.normal(add(*sums)), facts)

    means = [[add(*[c * covariance(w, u) for w, c in b.items()]) for b in weights] for u in functions]
    matrix = [[total(u, column) + (u is v) for v, column in zip(functions, means, strict=True)] for u in functions]
    errors = [own.statement.variables[0] - own.overall for own in seen]
    shares, gains = (
        solved(matrix, [total(u, errors) for u in functions]) or (),
        [covariance(target, u) for u in functions],
    )
    centre = _mean(prior, target, facts)
    formula = shown(reduced(centre + add(ZERO, *[a * b for a, b in zip(gains, shares, strict=True)])), facts)
    is_plain = len(seen) == 1 and not varies(seen[0].statement.variables[0], seen[0].statement)
    steps = (centre, covariance(seen[0].mean, seen[0].mean), covariance(target, seen[0].mean)) if is_plain else ()
    return formula, seen, tuple(shown(e, facts) for e in steps)
