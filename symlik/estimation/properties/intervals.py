"""Confidence intervals with equal tails.

Exact ones invert the law of the estimator's statistic, where that depends on one parameter and moves one way with it,
or else a pivot: a normal estimator over its known deviation, or over an independent sum of squares.
 Failing both, a regular model has the
large-sample interval.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from symlik.algebra.budget import SECONDS, budget, spend
from symlik.algebra.calculus import derivative
from symlik.algebra.cells import Cell, Interval
from symlik.algebra.conditions import TRUE, all_of, conjuncts, eq, ge, gt, le, lt, whole
from symlik.algebra.expr import HALF, ONE, ZERO, Expr, is_finite, sqrt, sym
from symlik.algebra.facts import Facts
from symlik.algebra.functions import INVERSES, call, root
from symlik.algebra.gammas import reduced
from symlik.algebra.integrals.terms import line_of
from symlik.algebra.inverses import Run, inverted, strict_sign
from symlik.algebra.limits import limit
from symlik.algebra.piecewise import in_each_case, selected
from symlik.algebra.rational import collect
from symlik.algebra.rewrite import substitute
from symlik.derivation.estimates import explicit
from symlik.derivation.properties import OBSERVED, Confidence, Information, Lack, Parts, Statistic
from symlik.errors import Unsolved
from symlik.estimation.properties.information import bounds_from
from symlik.estimation.properties.setting import FAILURES, Absent, Setting, by_cases, shown
from symlik.estimation.properties.statistic import statistic_of
from symlik.models.laws import Law, expectation
from symlik.models.laws.model import Model
from symlik.models.laws.supports import intervals_of
from symlik.models.laws.terms import term_member

_TAIL = sym("each tail")  # a symbol while the formulas are tidied, so that 0.975 is not turned into 39/40


def confidence_of(
    target: Expr, level: Expr, setting: Setting, information: Callable[[], Information]
) -> Parts[Confidence]:
    def work(facts: Facts) -> Confidence:
        held = [x for x in setting.parameters if target.has(x)]
        if len(held) == 1 and setting.statements and setting.record.proved and not setting.record.integers:
            exact = _Exact(held[0], _TAIL, setting, facts)
            for method in (exact.by_quantiles, exact.by_tails, exact.by_pivot):
                try:
                    with budget(SECONDS / 8):
                        found = method()
                        return found if target is held[0] else exact.carried(found, target)
                except FAILURES:
                    spend(0)
        return _large_sample(target, _TAIL, setting, information())

    found = by_cases(lambda: setting.constants.given(gt(_TAIL, 0), lt(_TAIL, HALF)), work)
    values = {_TAIL: (1 - level) / 2}
    return Parts(tuple((substitute(guard, values), _filled(own, values)) for guard, own in found.parts))


def _filled(found: Confidence | Lack, values: dict[Expr, Expr]) -> Confidence | Lack:
    if isinstance(found, Lack):
        return found
    ends, limits = (
        pair and (substitute(pair[0], values), substitute(pair[1], values)) for pair in (found.bounds, found.limits)
    )
    return replace(
        found,
        bounds=ends or found.bounds,
        limits=limits,
        multiplier=found.multiplier and substitute(found.multiplier, values),
    )


def _large_sample(target: Expr, tail: Expr, setting: Setting, information: Information) -> Confidence:
    if all(case.outcome == "none" for case in setting.record.cases):
        raise Absent("there is no estimate, and so no interval around it")
    if information.irregular:
        raise Unsolved("no exact interval was found, and the large-sample one needs a regular model")
    has_fisher = bool(information.bounds) and all(
        b.value.ops.isdisjoint(("integral", "inf")) for b in information.bounds
    )
    bounds = (
        information.bounds if has_fisher or not information.observed else bounds_from(information.observed, setting)
    )
    bound = next((bound for bound in bounds if bound.target is target), None)
    if bound is None:
        raise Unsolved(
            information.fisher.reason if isinstance(information.fisher, Lack) else "the information is singular"
        )
    error, z = sqrt(bound.value), call("Qinv", tail)
    error = shown(setting.interior.normal(error), setting.interior) if has_fisher else error
    ends = (target - z * error, target + z * error)
    is_observed = bounds is not information.bounds
    return Confidence(
        "large-sample",
        ends,
        error=error,
        multiplier=z,
        region=information.region,
        is_observed=is_observed,
    )


def _in_order(solutions: list[tuple[Expr, int]], facts: Facts) -> tuple[tuple[Expr, Expr], bool]:
    """The ends that the upper and the lower tail give, each with the way in which the law moves with the parameter."""
    (first, direction), (second, other_direction) = solutions
    if direction != other_direction:
        raise Unsolved("the law of the statistic does not move one way with the parameter")
    low, high = (shown(end, facts) for end in (first, second)[::direction])
    return (low, high), direction > 0


class _Exact:
    def __init__(self, x: Expr, tail: Expr, setting: Setting, facts: Facts) -> None:
        self.x, self.tail, self.setting = x, tail, setting
        self.constants, self.facts = facts, facts.given(*setting.interior.stated)
        self.model = Model(setting.statements, self.facts)

    def _range(self) -> Interval:
        own = [c for c in conjuncts(self.setting.record.objective.space) if c.free & self.setting.names == self.x.free]
        parts = intervals_of(all_of(*own), self.x, False, self.constants)
        if len(parts) != 1:
            raise Unsolved("the parameter space is not an interval")
        return parts[0]

    def _estimator(self, x: Expr) -> Expr:
        """In the general case. It only suggests a statistic: the interval's coverage does not rest on it."""
        general, statements = self.setting.record.cases[0], self.setting.statements
        for condition in conjuncts(general.guard):
            if not self.model.is_random(condition) and not self.constants.decide(condition):
                raise Unsolved("the general case does not apply")
        if len(statements) == 1 and statements[0].index is None and len(statements[0].variables) == 1:
            return statements[0].variables[0]
        values = [c.value for peak in general.peaks for c in explicit(peak) if c.variable is x]
        random = [value for value in values if self.model.is_random(value)]
        if not random or general.searches:
            raise Unsolved("the estimator has no formula")
        return self.model.normal(random[0], self.facts)

    @cached_property
    def _statistic(self) -> tuple[Statistic, Law]:
        return statistic_of(self._estimator(self.x), self.setting, self.facts)

    def by_quantiles(self) -> Confidence:
        law = self._statistic[1]
        limits = [law.critical(self.tail, side, self.facts) for side in (-1, 1) if law.continuous]
        if not limits or any(e.ops & {"root", "cases"} or e.free & self.setting.names != self.x.free for e in limits):
            raise Unsolved("the quantiles of the statistic have no formula in this parameter alone")
        seen = self.constants.given(*self._fixed_bounds(law, OBSERVED))
        solutions = [self._solution(self.facts.normal(e), OBSERVED, seen) for e in reversed(limits)]
        bounds, is_rising = _in_order(solutions, seen)
        low, high = (shown(e, self.facts) for e in limits)
        return Confidence("quantiles", bounds, self._statistic[0], (low, high), is_rising)

    def by_tails(self) -> Confidence:
        statistic, law = self._statistic
        solutions = [self._from_tail(law, OBSERVED, side) for side in (1, -1)]
        bounds, is_rising = _in_order(solutions, self.constants.given(*self._fixed_bounds(law, OBSERVED)))
        return Confidence("tails", bounds, statistic, None, is_rising)

    def _fixed_bounds(self, law: Law, s: Expr) -> list[Expr]:
        """What holds of the statistic's value s whatever the parameter."""
        bounds = conjuncts(Interval(law.range.low, law.range.high, *[not law.continuous] * 2).condition(s))
        if law.continuous:
            lows = [gt(s, 0)] if self.facts.given(*bounds).proves(gt(s, 0)) else []
            return [*lows, *[c for c in bounds if self.setting.names.isdisjoint(c.free)]]
        if not all(self.setting.names.isdisjoint(c.free) for c in bounds) or law.lattice != (ZERO, ONE):
            raise Unsolved("no rule inverts the law of this statistic")
        return [whole(s), *bounds]

    def _from_tail(self, law: Law, s: Expr, side: int) -> tuple[Expr, int]:
        """The parameter at which the tail from s outwards has the set size, and which way the law moves with it."""
        if not self.setting.names.isdisjoint(law.range.low.free | law.range.high.free):
            raise Unsolved("no rule inverts the law of this statistic")
        start = law.range.low if side > 0 else law.range.high
        seen = self.constants.given(*self._fixed_bounds(law, s))
        inner = seen.given(gt(s, start) if side > 0 else lt(s, start))
        inner = law.within(s, inner) if law.continuous else inner
        formula = law.tail(s, side, inner.given(*self.facts.stated), closed=True)
        end, direction = self._solution(formula, self.tail, inner)
        space = self._range()
        at_start = space.low if direction > 0 else space.high
        can_be_at_start = is_finite(start) and not law.continuous
        return selected(
            seen, (lambda: at_start, eq(s, start) if can_be_at_start else lt(1, 0)), (lambda: end, TRUE)
        ), side * direction

    def _solution(self, f: Expr, y: Expr, facts: Facts) -> tuple[Expr, int]:
        """Where the monotone f(x) equals y, or the nearer end of the space if it never does; and which way f runs."""
        x, space, direction = self.x, self._range(), 1
        if f.free & self.setting.names != x.free or f.ops & {"cases", "indicator", "integral"}:
            raise Unsolved("the law of the statistic depends on other parameters")
        if f.op in ("gamma_p", "gamma_q", "beta_i") and not any(arg.has(x) for arg in f.args[:-1]):
            direction, f, y = -1 if f.op == "gamma_q" else 1, f.args[-1], call(INVERSES[f.op], *f.args[:-1], y)
        cell = Cell(space.low, space.high)
        inside = cell.inside(x, facts)
        slope = strict_sign(derivative(f, x), inside)
        if slope is None or not inside.defines(f, x):
            raise Unsolved("the law of the statistic is not shown to move one way with the parameter")
        value = inverted(f, x, y, inside) or root(slope * (f - y), x, *cell)
        image, (first, last) = Run(cell, f, slope).image(x, facts), cell[::slope]
        below, above = facts.normal(le(y, image.low)), facts.normal(ge(y, image.high))
        if line_of(f, x) is not None:
            for is_reached, end in ((below, first), (above, last)):
                value = value if is_reached.op == "false" else call("max" if end is cell.low else "min", end, value)
            return value, direction * slope
        return selected(facts, (lambda: first, below), (lambda: last, above), (lambda: value, TRUE)), direction * slope

    def by_pivot(self) -> Confidence:
        x, statements, facts = self.x, self.setting.statements, self.facts
        estimator = self._estimator(x)
        is_normal = all(self._is_normal(m) for m in collect(estimator, self.model.names) if m is not ONE)
        if not is_normal or reduced(expectation(estimator, statements, facts) - x) is not ZERO:
            raise Unsolved("the estimator is not normal about the parameter")
        variance = expectation((estimator - x) ** 2, statements, facts)
        others = [other for other in self.setting.parameters if variance.has(other)]
        centre = shown(estimator, facts)
        if not others:
            z, error = call("Qinv", self.tail), sqrt(shown(variance, facts))
            return Confidence("normal", (centre - z * error, centre + z * error), error=error, multiplier=z)
        if len(others) != 1 or others[0] is x:
            raise Unsolved("no one sum of squares estimates the variance")
        squares, _ = statistic_of(self._estimator(others[0]), self.setting, facts)
        if squares.chi_squared is None or not facts.decide(gt(squares.chi_squared[0], 0)):
            raise Unsolved("no sum of squares estimates the variance")
        freedom, unit = squares.chi_squared
        # A normal variable is independent of a quadratic form if its square is uncorrelated with it.
        joint = expectation((estimator - x) ** 2 * squares.value, statements, facts)
        share = reduced(facts.normal(variance / unit))
        if reduced(facts.normal(joint - variance * freedom * unit)) is not ZERO or share.has(others[0]):
            raise Unsolved("the estimator is not shown to be independent of the sum of squares")
        t = sqrt(freedom * (1 / call("beta_inv", freedom / 2, HALF, 2 * self.tail) - 1))
        error = sqrt(shown(share, facts) * OBSERVED / freedom)
        bounds = (centre - t * error, centre + t * error)
        return Confidence("student", bounds, squares, error=error, multiplier=t, freedom=freedom)

    def _is_normal(self, monomial: Expr) -> bool:
        """Whether it is one normal observation or a sum of normal terms, each linear in one normal variable."""
        sources = self.model.sources(monomial)
        if monomial.op not in ("sum", "sym") or len(sources) != 1 or sources[0].family not in ("Normal", "LogNormal"):
            return False
        term = term_member(monomial.args[0] if monomial.op == "sum" else monomial, sources[0], self.facts)
        return term is not None and term.member.family == "Normal"

    def carried(self, interval: Confidence, target: Expr) -> Confidence:
        """The image of the parameter's interval under a monotone function."""
        x, space = self.x, self._range()
        inside = Cell(space.low, space.high).inside(x, self.constants)
        slope = strict_sign(derivative(target, x), inside)
        if slope is None or not inside.defines(target, x):
            raise Unsolved("the function is not monotone")

        def image(end: Expr) -> Expr:
            if end in (space.low, space.high):
                return limit(target, x, end, 1 if end is space.low else -1, self.constants)
            return shown(substitute(target, {x: end}), self.constants)

        low, high = [in_each_case(image, end) for end in interval.bounds][::slope]
        return Confidence("invariance", (low, high), interval.statistic, rising=slope > 0)
