"""The mean, bias, variance and mean squared error of an estimator, and what follows from them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from symlik.analysis.net import trying as net
from symlik.inference.estimate.estimators import function_of
from symlik.inference.estimate.properties.almost_surely import sure_estimators
from symlik.inference.estimate.properties.record import Accuracy, Lack, Parts
from symlik.inference.estimate.properties.second_route import try_accuracy
from symlik.inference.estimate.properties.setting import (
    Absent,
    Setting,
    by_cases,
    lack_of,
    shown,
    shown_as_a_product,
)
from symlik.inference.estimate.properties.statistic import statistic_of
from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.gammas import reduced
from symlik.kernel.algebra.rational import collect
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds, budget
from symlik.kernel.expr import INF, ONE, UNDEFINED, ZERO, Expr, Undefined, add, is_finite, mul
from symlik.kernel.expr.conditions import TRUE, ge
from symlik.kernel.prover.cases import FAILURES, explore, without_splits
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.limits import limit
from symlik.models.laws import expectation, variance
from symlik.models.laws.model import Model
from symlik.models.laws.terms import observed
from symlik.models.laws.variable import VALUE
from symlik.simplify.lengths import shortest
from symlik.simplify.tidy import tidy

_LARGE = 1000  # a case that holds from this size on is the one that a limit is taken in
_NO_MEAN = "the estimator is undefined with positive probability, or has no mean"


def accuracy_of(target: Expr, setting: Setting) -> Accuracy:
    moments = _Moments(target, setting)
    works = (moments.mean, moments.bias, moments.variance, moments.mse)
    mean, bias, spread, mse = (by_cases(lambda: setting.before, work, shown) for work in works)
    found = Accuracy(target, None, None, mean, bias, spread, mse)
    if isinstance(mean.general, Lack):
        return found
    with suppress(*FAILURES), budget(Seconds.one_step * 2):
        facts = setting.interior.given(found.mean.guard)
        found = _with_its_correction(found, mean.general, setting, facts)
        found = replace(found, consistent_in=setting.size if _vanishes(found.mse, setting) else None)
        estimators = {branch.result for branch in explore(facts, moments.estimator)}
        if len(estimators) == 1:
            found = _with_its_reasons(found, estimators.pop(), setting, facts.given(found.variance.guard))
    try:
        net.tried(lambda: try_accuracy(found, setting))
    except net.Caught as error:
        withdrawn: Parts[Expr] = Parts(((TRUE, lack_of(error)),))
        return Accuracy(target, None, None, withdrawn, withdrawn, withdrawn, withdrawn)
    return found


def _with_its_correction(found: Accuracy, mean: Expr, setting: Setting, facts: Facts) -> Accuracy:
    """And with the mean and the bias each in the form that shows it best."""
    correction, bias = _correction(found.target, mean, setting, facts), found.bias.general
    if correction is not None and correction[1] is ZERO:
        mean = shown_as_a_product(mean, facts)
    if not isinstance(bias, Lack) and is_finite(mean) and found.bias.guard is found.mean.guard:
        bias = shortest([bias, mean - found.target])
    means, biases = (Parts(((own.guard, e), *own.parts[1:])) for own, e in ((found.mean, mean), (found.bias, bias)))
    return replace(found, correction=correction, mean=means, bias=biases)


def _with_its_reasons(found: Accuracy, estimator: Expr, setting: Setting, facts: Facts) -> Accuracy:
    terms = without_splits(facts, lambda known: _term_moments(estimator, setting, known)) or ()
    statistic = None if terms else without_splits(facts, lambda known: statistic_of(estimator, setting, known)[0])
    mean, spread, second = found.mean.general, found.variance.general, None
    if isinstance(mean, Expr) and isinstance(spread, Expr) and is_finite(spread):
        second = shown(reduced(facts.normal(spread + mean**2)), facts)
    return replace(found, estimator=estimator, statistic=statistic, second=second, term_moments=terms)


class _Moments:
    def __init__(self, target: Expr, setting: Setting) -> None:
        self.target, self.setting = target, setting
        self._known: dict[tuple[str, Facts], Expr] = {}

    def _once(self, name: str, facts: Facts, find: Callable[[], Expr]) -> Expr:
        """A result stays true under more facts, so each case inherits what was found before it was split."""
        outer: Facts | None = facts
        while outer is not None and (name, outer) not in self._known:
            outer = outer.parent
        if outer is None:
            self._known[name, facts] = find()
        return self._known[name, outer or facts]

    def estimator(self, facts: Facts) -> Expr:
        self.setting.split_at_edges(facts)
        found = self._once("estimator", facts, lambda: function_of(self.target, sure_estimators(self.setting, facts)))
        if found is UNDEFINED:
            raise Absent(_NO_MEAN)
        return found

    def _moment(self, of: Callable[..., Expr], facts: Facts) -> Expr:
        estimator = self.estimator(facts)
        try:
            return self._once(of.__name__, facts, lambda: of(estimator, self.setting.statements, facts))
        except Undefined:
            raise Absent(_NO_MEAN) from None

    def mean(self, facts: Facts) -> Expr:
        return self._moment(expectation, facts)

    def variance(self, facts: Facts) -> Expr:
        return self._moment(variance, facts)

    def bias(self, facts: Facts) -> Expr:
        mean = self.mean(facts)
        return reduced(facts.normal(mean - self.target)) if is_finite(mean) else mean

    def mse(self, facts: Facts) -> Expr:
        spread = self.variance(facts)
        return reduced(facts.normal(spread + self.bias(facts) ** 2)) if is_finite(spread) else INF


def _correction(target: Expr, mean: Expr, setting: Setting, facts: Facts) -> tuple[Expr, Expr] | None:
    """A multiple or a shift, known without the parameters, that removes the bias."""
    if not is_finite(mean) or mean is ZERO:
        return None
    multiple, shift = (reduced(facts.normal(e)) for e in (target / mean, target - mean))
    if shift is ZERO:
        return None
    if setting.names.isdisjoint(multiple.free) and facts.proves(domain(multiple)):
        return shown_as_a_product(multiple, facts), ZERO
    return (ONE, tidy(shift, facts)) if setting.names.isdisjoint(shift.free) else None


def _vanishes(mse: Parts[Expr], setting: Setting) -> bool:
    """Whether the mean squared error tends to 0 as the size grows, throughout the parameter space."""
    n, error = setting.size, mse.general
    if n is None or isinstance(error, Lack) or not is_finite(error) or not error.has(n):
        return False
    large = setting.before.given(ge(n, _LARGE))
    return large.proves(mse.guard) and without_splits(large, lambda known: limit(error, n, INF, -1, known)) is ZERO


def _term_moments(estimator: Expr, setting: Setting, facts: Facts) -> tuple[tuple[Expr, Expr, Expr], ...]:
    """The mean and variance of one term of each statement, if the estimator is linear in those terms."""
    model = Model(setting.statements, facts)
    monomials = [m for m in collect(model.normal(estimator, facts), model.names) if m is not ONE]
    if not all(m.op in ("sum", "sym") for m in monomials):
        return ()
    found = []
    for statement in model.sources(add(*monomials)):
        x = statement.variables[0]
        bodies = [m.args[0] if m.op == "sum" else m for m in monomials if m.has(x)]
        terms = {mul(*[factor for factor in body.factors if factor.has(x)]) for body in bodies}
        if len(terms) != 1 or len(statement.variables) > 1:
            return ()
        law, g = observed(statement, facts), substitute(term := terms.pop(), {x: VALUE})
        mean, second = law.expectation(g, VALUE, facts), law.expectation(g**2, VALUE, facts)
        if not is_finite(second):
            return ()
        found.append((tidy(term, facts), shown(reduced(mean), facts), shown(reduced(second - mean**2), facts)))
    return tuple(found)
