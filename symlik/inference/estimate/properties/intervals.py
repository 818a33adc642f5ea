"""Confidence intervals.

Exact ones have equal tails. They invert the law of the estimator's statistic, where that depends on one parameter and
moves one way with it, or else a pivot: a normal estimator over its known deviation, or over an independent sum of
squares. A function of what has an exact interval takes its image. Failing these, there is the likelihood interval.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from symlik.analysis.charts.cells import Cell, Interval
from symlik.analysis.charts.images import Image, composed, range_of
from symlik.analysis.charts.inverses import Run, inverted, strict_sign
from symlik.analysis.integrals.terms import line_of
from symlik.inference.estimate.properties.information import bounds_from
from symlik.inference.estimate.properties.record import OBSERVED, Confidence, Information, Lack, Parts, Statistic
from symlik.inference.estimate.properties.setting import Absent, Setting, by_cases, shown
from symlik.inference.estimate.properties.statistic import statistic_of
from symlik.inference.estimate.record import explicit
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.gammas import reduced
from symlik.kernel.algebra.rational import collect
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds, budget, spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import HALF, ONE, ZERO, Expr, is_finite, sqrt, sym
from symlik.kernel.expr.conditions import FALSE, TRUE, all_of, any_of, conjuncts, eq, ge, gt, le, lt, ne, negate, whole
from symlik.kernel.functions import INVERSES, INVERTIBLE, call, inverse, root
from symlik.kernel.prover.cases import FAILURES
from symlik.kernel.prover.facts import Facts
from symlik.models.laws import Law, expectation
from symlik.models.laws.model import Model
from symlik.models.laws.supports import intervals_of
from symlik.models.laws.terms import term_member
from symlik.simplify.piecewise import selected

_TAIL = sym("each tail")  # a symbol while the formulas are tidied, so that 0.975 is not turned into 39/40


class _Solution(NamedTuple):
    """The parameter at which a formula takes a value, or the nearer end of the space if it never does."""

    value: Expr
    direction: int  # in which the law moves with the parameter
    is_below: Expr  # where it would lie below the space
    is_above: Expr


def confidence_of(
    target: Expr, level: Expr, setting: Setting, information: Callable[[], Information]
) -> Parts[Confidence]:
    kind = setting.record.problem.interval

    def work(facts: Facts) -> Confidence:
        if kind in (None, "exact") and (found := _exact(target, setting, facts)):
            return found
        if kind == "exact":
            raise Unsolved("no rule gives an exact interval")
        if all(case.outcome == "none" for case in setting.record.cases):
            raise Absent("there is no estimate, and so no interval around it")
        return _wald(target, _TAIL, setting, information(), facts) if kind == "wald" else _likelihood(setting)

    found = by_cases(lambda: setting.constants.given(gt(_TAIL, 0), lt(_TAIL, HALF)), work)
    return Parts(tuple(_filled(part, {_TAIL: (1 - level) / 2}) for part in found.parts))


def _filled(part: Any, values: dict[Expr, Expr]) -> Any:
    """With the values put in every formula of an interval."""
    if isinstance(part, Expr):
        return substitute(part, values)
    if isinstance(part, Confidence):
        return replace(part, **{name: _filled(value, values) for name, value in vars(part).items()})
    return tuple(_filled(item, values) for item in part) if type(part) is tuple else part


def _exact(target: Expr, setting: Setting, facts: Facts) -> Confidence | None:
    if not (setting.statements and setting.record.proved) or setting.record.integers:
        return None
    f, h = composed(target, setting.names)
    exact = _Exact(h, _TAIL, setting, facts)
    for method in (exact.by_quantiles, exact.by_tails, exact.by_pivot) if h.op == "sym" else (exact.by_pivot,):
        try:
            with budget(Seconds.one_step):
                found = method()
                return found if target is h else exact.carried(found, f)
        except FAILURES:
            spend(0)
    return None


def _likelihood(setting: Setting) -> Confidence:
    record = setting.record
    if record.integers:
        raise Unsolved("no exact interval was found, and a likelihood interval needs real parameters")
    is_regular = not any(setting.names & statement.support.free for statement in setting.statements)
    if not is_regular and record.problem.interval is None:
        raise Unsolved(
            "no exact interval was found, and as the support moves with a parameter, a likelihood interval need not"
            " have its level"
        )
    return Confidence("likelihood", drop=call("Qinv", _TAIL) ** 2 / 2, is_regular=is_regular)


def _values_of(target: Expr, setting: Setting, facts: Facts) -> Cell:
    """Ends between which it lies throughout the parameter space."""
    conditions, known = conjuncts(setting.record.objective.space), facts.given(*setting.interior.stated)
    f, h = composed(target, setting.names)
    cell = range_of(h, conditions, setting.names, known)
    try:
        ends = cell if target is h else Image(f, cell, facts).of(*cell)
        if not any("cases" in end.ops for end in ends):
            return Cell(*ends)
    except FAILURES:
        spend(0)
    return range_of(target, conditions, setting.names, known)


def _cut(low: Expr, high: Expr, cell: Cell) -> tuple[Expr, Expr]:
    low = call("max", cell.low, low) if is_finite(cell.low) else low
    high = call("min", cell.high, high) if is_finite(cell.high) else high
    return low, high


def _wald(target: Expr, tail: Expr, setting: Setting, information: Information, facts: Facts) -> Confidence:
    if information.irregular:
        raise Unsolved("the Wald interval needs a regular model")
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
    cell = _values_of(target, setting, facts)
    slopes = [ne(derivative(target, x), 0) for x in setting.parameters]
    is_sloping = TRUE if setting.interior.proves(any_of(*slopes)) else any_of(*slopes)
    return Confidence(
        "wald",
        _cut(target - z * error, target + z * error, cell),
        error=error,
        multiplier=z,
        region=all_of(information.region, is_sloping),
        is_observed=bounds is not information.bounds,
        cut_to=cell,
    )


def _in_order(solutions: list[_Solution], facts: Facts) -> tuple[tuple[Expr, Expr], bool, Expr]:
    """The ends that the upper and the lower tail give, whether the law rises, and where the interval is empty."""
    first, second = solutions
    if first.direction != second.direction:
        raise Unsolved("the law of the statistic does not move one way with the parameter")
    low, high = solutions[:: first.direction]
    empty = any_of(*[c for c in (low.is_above, high.is_below) if not facts.proves(negate(c))])
    return (shown(low.value, facts), shown(high.value, facts)), first.direction > 0, empty


class _Exact:
    """For x, which is a parameter or, for a pivot, a function of several."""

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
        bounds, is_rising, empty = _in_order(solutions, seen)
        low, high = (shown(e, self.facts) for e in limits)
        return Confidence("quantiles", bounds, self._statistic[0], (low, high), is_rising, empty=empty)

    def by_tails(self) -> Confidence:
        statistic, law = self._statistic
        solutions = [self._from_tail(law, OBSERVED, side) for side in (1, -1)]
        bounds, is_rising, empty = _in_order(solutions, self.constants.given(*self._fixed_bounds(law, OBSERVED)))
        return Confidence("tails", bounds, statistic, None, is_rising, empty=empty)

    def _fixed_bounds(self, law: Law, s: Expr) -> list[Expr]:
        """What holds of the statistic's value s whatever the parameter."""
        bounds = conjuncts(Interval(law.range.low, law.range.high, *[not law.continuous] * 2).condition(s))
        if law.continuous:
            lows = [gt(s, 0)] if self.facts.given(*bounds).proves(gt(s, 0)) else []
            return [*lows, *[c for c in bounds if self.setting.names.isdisjoint(c.free)]]
        if not all(self.setting.names.isdisjoint(c.free) for c in bounds) or law.lattice != (ZERO, ONE):
            raise Unsolved("no rule inverts the law of this statistic")
        return [whole(s), *bounds]

    def _from_tail(self, law: Law, s: Expr, side: int) -> _Solution:
        """The parameter at which the tail from s outwards has the set size, and which way the law moves with it."""
        if not self.setting.names.isdisjoint(law.range.low.free | law.range.high.free):
            raise Unsolved("no rule inverts the law of this statistic")
        start = law.range.low if side > 0 else law.range.high
        seen = self.constants.given(*self._fixed_bounds(law, s))
        inner = seen.given(gt(s, start) if side > 0 else lt(s, start))
        inner = law.within(s, inner) if law.continuous else inner
        formula = law.tail(s, side, inner.given(*self.facts.stated), closed=True)
        found = self._solution(formula, self.tail, inner)
        space = self._range()
        at_start = space.low if found.direction > 0 else space.high
        is_at_start = eq(s, start) if is_finite(start) and not law.continuous else FALSE
        end = selected(seen, (lambda: at_start, is_at_start), (lambda: found.value, TRUE))
        is_below, is_above = (all_of(negate(is_at_start), c) for c in (found.is_below, found.is_above))
        return _Solution(end, side * found.direction, is_below, is_above)

    def _solution(self, f: Expr, y: Expr, facts: Facts) -> _Solution:
        """Of f(x) = y, for a monotone f."""
        x, space, direction = self.x, self._range(), 1
        if f.free & self.setting.names != x.free or f.ops & {"cases", "indicator", "integral"}:
            raise Unsolved("the law of the statistic depends on other parameters")
        if f.op in INVERSES and f.op != "Q" and not any(arg.has(x) for arg in f.args[:-1]):
            direction, f, y = INVERTIBLE[f.op].direction, f.argument, inverse(f.op, f.args, y)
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
        else:
            inner = value
            value = selected(facts, (lambda: first, below), (lambda: last, above), (lambda: inner, TRUE))
        is_first_closed, is_last_closed = (space.low_closed, space.high_closed)[::slope]
        misses = (lt if is_first_closed else le)(y, image.low), (gt if is_last_closed else ge)(y, image.high)
        is_below, is_above = (c if facts.normal(c) is not FALSE else FALSE for c in misses[::slope])
        return _Solution(value, direction * slope, is_below, is_above)

    def by_pivot(self) -> Confidence:
        x, statements, facts = self.x, self.setting.statements, self.facts
        held = [own for own in self.setting.parameters if x.has(own)]
        estimator = self.model.normal(substitute(x, {own: self._estimator(own) for own in held}), facts)
        is_normal = all(self._is_normal(m) for m in collect(estimator, self.model.names) if m is not ONE)
        if not is_normal or reduced(expectation(estimator, statements, facts) - x) is not ZERO:
            raise Unsolved("the estimator is not normal about the parameter")
        variance = expectation((estimator - x) ** 2, statements, facts)
        others = [other for other in self.setting.parameters if variance.has(other)]
        centre = shown(estimator, facts)
        if not others:
            z, error = call("Qinv", self.tail), sqrt(shown(variance, facts))
            return self._around(centre, Confidence("normal", error=error, multiplier=z), z * error)
        if len(others) != 1 or others[0] in held:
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
        found = Confidence("student", statistic=squares, error=error, multiplier=t, freedom=freedom)
        return self._around(centre, found, t * error)

    @cached_property
    def _cell(self) -> Cell:
        return range_of(self.x, conjuncts(self.setting.record.objective.space), self.setting.names, self.facts)

    def _around(self, centre: Expr, found: Confidence, reach: Expr) -> Confidence:
        low, high, cell = centre - reach, centre + reach, self._cell
        empty = any_of(lt(high, cell.low), gt(low, cell.high))
        return replace(found, bounds=_cut(low, high, cell), cut_to=cell, empty=empty, centre=centre)

    def _is_normal(self, monomial: Expr) -> bool:
        """Whether it is one normal observation or a sum of normal terms, each linear in one normal variable."""
        sources = self.model.sources(monomial)
        if monomial.op not in ("sum", "sym") or len(sources) != 1 or sources[0].family not in ("Normal", "LogNormal"):
            return False
        term = term_member(monomial.args[0] if monomial.op == "sum" else monomial, sources[0], self.facts)
        return term is not None and term.member.family == "Normal"

    def carried(self, interval: Confidence, f: Expr) -> Confidence:
        """The image of the interval under f."""
        space = self._range() if interval.method in ("quantiles", "tails") else self._cell
        image = Image(f, Cell(space.low, space.high), self.constants)
        low, high = image.of(*interval.bounds)
        if image.direction:
            low, high = shown(low, self.constants), shown(high, self.constants)
        return Confidence(
            "invariance",
            (low, high),
            interval.statistic,
            rising=image.direction > 0,
            empty=interval.empty,
            source=(self.x, interval),
            turns=tuple(image.turns),
        )
