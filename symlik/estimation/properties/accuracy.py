"""The mean, bias, variance and mean squared error of an estimator, and what follows from them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from symlik.algebra.budget import budget
from symlik.algebra.calculus import domain
from symlik.algebra.cases import explore, without_splits
from symlik.algebra.conditions import ge
from symlik.algebra.expr import AGGREGATES, INF, ONE, UNDEFINED, ZERO, Expr, Undefined, is_finite
from symlik.algebra.facts import Facts
from symlik.algebra.gammas import reduced
from symlik.algebra.integrals.terms import line_of
from symlik.algebra.limits import limit
from symlik.algebra.rewrite import substitute
from symlik.algebra.tidy import tidy
from symlik.derivation.estimate_formulas import function_of
from symlik.derivation.properties import Accuracy, Lack, Parts
from symlik.estimation.properties.almost_surely import sure_estimators
from symlik.estimation.properties.setting import FAILURES, Absent, Setting, formula_by_cases, shown
from symlik.models.laws import Account, expectation, law_of, variance
from symlik.models.laws.maps import Extreme
from symlik.models.laws.model import Model
from symlik.models.laws.statistics import core_of
from symlik.models.laws.terms import observed
from symlik.models.laws.variable import VALUE

_LARGE = 1000  # a case that holds from this size on is the one that a limit is taken in
_NO_MEAN = "the estimator is undefined with positive probability, or has no mean"


def accuracy_of(target: Expr, setting: Setting) -> Accuracy:
    moments = _Moments(target, setting)
    mean, bias, spread, mse = (
        formula_by_cases(setting.before, work) for work in (moments.mean, moments.bias, moments.variance, moments.mse)
    )
    estimator, account, terms, correction, size = None, None, None, None, None
    if not isinstance(mean.general, Lack):
        facts = setting.interior.given(mean.guard)
        with suppress(*FAILURES), budget(2):
            correction = _correction(target, mean.general, setting, facts)
            size = setting.size if _vanishes(mse, setting) else None
            estimator, facts = _general(moments.estimator, facts.given(spread.guard))
            account = without_splits(facts, lambda known: _named_law(estimator, setting, known))
            terms = without_splits(facts, lambda known: _term_moments(estimator, setting, known))
    return Accuracy(target, estimator, account, mean, bias, spread, mse, terms or (), correction, size)


def _general(work: Callable[[Facts], Expr], facts: Facts) -> tuple[Expr | None, Facts]:
    branches = explore(facts, work)
    return (branches[0].result, facts) if len({branch.result for branch in branches}) == 1 else (None, facts)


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
        return tidy(multiple, facts), ZERO
    return (ONE, tidy(shift, facts)) if setting.names.isdisjoint(shift.free) else None


def _vanishes(mse: Parts[Expr], setting: Setting) -> bool:
    """Whether the mean squared error tends to 0 as the size grows, throughout the parameter space."""
    n, error = setting.size, mse.general
    if n is None or isinstance(error, Lack) or not is_finite(error) or not error.has(n):
        return False
    large = setting.before.given(ge(n, _LARGE))
    return large.proves(mse.guard) and without_splits(large, lambda known: limit(error, n, INF, -1, known)) is ZERO


def _named_law(estimator: Expr | None, setting: Setting, facts: Facts) -> Account | None:
    if estimator is None:
        return None
    law = law_of(estimator, setting.statements, facts)
    inner = getattr(law, "inner", law)
    if isinstance(inner, Extreme) and inner.continuous:
        return inner.described(facts)
    return shown_account(law.account, facts) if law.account.statement is not None else None


def shown_account(account: Account, facts: Facts) -> Account:
    """With its formulas tidied."""
    statement = account.statement
    if statement is not None and account.rule != "given":
        statement = replace(statement, arguments=tuple((role, tidy(e, facts)) for role, e in statement.arguments))
    parts = tuple(shown_account(part, facts) for part in account.parts)
    return Account(account.rule, shown_statistic(account.statistic, facts), statement, parts)


def shown_statistic(e: Expr, facts: Facts) -> Expr:
    return e if e.op in AGGREGATES and e.args[0].op == "item" else shown(e, facts)


def _term_moments(estimator: Expr | None, setting: Setting, facts: Facts) -> tuple[tuple[Expr, Expr, Expr], ...]:
    """The mean and variance of one term, for an estimator that is linear in one sum or one observation."""
    model = Model(setting.statements, facts)
    e = model.normal(estimator or ZERO, facts)
    if len(model.atoms(e)) != 1:
        return ()
    (core, outer), (statement,) = core_of(model, e), model.sources(e)
    if line_of(outer, VALUE) is None or core.op not in ("sum", "sym") or len(statement.variables) > 1:
        return ()
    term = core.args[0] if core.op == "sum" else core
    law, g = observed(statement, facts), substitute(term, {statement.variables[0]: VALUE})
    mean, second = law.expectation(g, VALUE, facts), law.expectation(g**2, VALUE, facts)
    if not is_finite(second):
        return ()
    return ((tidy(term, facts), tidy(reduced(mean), facts), tidy(reduced(second - mean**2), facts)),)
