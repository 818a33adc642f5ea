"""Confidence intervals with equal tails.

Exact ones invert the law of the estimator's statistic, where that depends on one parameter and moves one way with it,
or else Student's ratio of a normal estimator to an independent sum of squares. Failing both, a regular model has the
large-sample interval.
"""

from collections.abc import Callable
from dataclasses import replace

from symlik.algebra.budget import Exhausted
from symlik.algebra.calculus import derivative, domain
from symlik.algebra.cells import Cell, Interval
from symlik.algebra.conditions import TRUE, all_of, conjuncts, eq, ge, gt, le, lt, whole
from symlik.algebra.expr import HALF, ZERO, Expr, is_finite, node, sqrt, sym
from symlik.algebra.facts import Facts
from symlik.algebra.functions import INVERSES, call, root
from symlik.algebra.gammas import reduced
from symlik.algebra.integrals.terms import line_of
from symlik.algebra.inverses import Run, inverted, strict_sign
from symlik.algebra.limits import limit
from symlik.algebra.piecewise import in_each_case, selected
from symlik.algebra.rational import cancel
from symlik.algebra.rewrite import substitute
from symlik.derivation.estimates import explicit
from symlik.derivation.properties import Confidence, Information, Lack, Parts
from symlik.errors import Unsolved
from symlik.estimation.properties.accuracy import shown_account, shown_statistic
from symlik.estimation.properties.information import bounds_from
from symlik.estimation.properties.setting import FAILURES, Setting, by_cases, shown
from symlik.models.laws import Account, Law, expectation, law_of
from symlik.models.laws.closures import Member, member_of
from symlik.models.laws.maps import Extreme
from symlik.models.laws.model import Model
from symlik.models.laws.statistics import core_of
from symlik.models.laws.supports import intervals_of

_TAIL = sym("each tail")  # a symbol while the formulas are tidied, so that 0.975 is not turned into 39/40


def confidence_of(
    target: Expr, level: Expr, setting: Setting, information: Callable[[], Information]
) -> Parts[Confidence]:
    def work(facts: Facts) -> Confidence:
        held = [x for x in setting.parameters if target.has(x)]
        if len(held) == 1 and setting.statements and setting.record.proved and not setting.record.integers:
            exact = _Exact(held[0], _TAIL, setting, facts)
            for method in (exact.by_inversion, exact.by_student):
                try:
                    found = method()
                    return found if target is held[0] else exact.carried(found, target)
                except Exhausted:
                    raise
                except FAILURES:
                    continue
        return _large_sample(target, _TAIL, setting, information())

    found = by_cases(setting.constants.given(gt(_TAIL, 0), lt(_TAIL, HALF)), work)
    values = {_TAIL: (1 - level) / 2}
    return Parts(tuple((substitute(guard, values), _filled(own, values)) for guard, own in found.parts))


def _filled(found: Confidence | Lack, values: dict[Expr, Expr]) -> Confidence | Lack:
    if isinstance(found, Lack):
        return found
    ends, limits = (
        pair and (substitute(pair[0], values), substitute(pair[1], values)) for pair in (found.ends, found.limits)
    )
    return replace(
        found,
        ends=ends or found.ends,
        limits=limits,
        multiplier=found.multiplier and substitute(found.multiplier, values),
    )


def _large_sample(target: Expr, tail: Expr, setting: Setting, information: Information) -> Confidence:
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
        centre=target,
        error=error,
        multiplier=z,
        region=information.region,
        is_observed=is_observed,
    )


class _Exact:
    def __init__(self, x: Expr, tail: Expr, setting: Setting, facts: Facts) -> None:
        self.x, self.tail, self.setting = x, tail, setting
        self.known = facts.given(*setting.after.stated)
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

    def _statistic(self, x: Expr) -> tuple[Expr, Law]:
        statistic = law_of(
            core_of(self.model, self._estimator(x))[0], self.setting.statements, self.facts
        ).account.statistic
        return statistic, law_of(statistic, self.setting.statements, self.facts)

    def by_inversion(self) -> Confidence:
        statistic, law = self._statistic(self.x)
        s = law.symbol(self.facts, self.tail)
        limits = (
            (law.critical(self.tail, -1, self.facts), law.critical(self.tail, 1, self.facts))
            if law.continuous
            else None
        )
        if limits is not None and all(e.ops.isdisjoint(("root", "cases")) for e in limits):
            seen = self.constants.given(*self._fixed_bounds(law, s))
            solutions = [self._solution(limit_, s, seen) for limit_ in limits]
            rising = solutions[0][1] > 0
            ends = [end for end, _ in solutions][:: -1 if rising else 1]
        else:
            limits, solutions = None, [self._from_tail(law, s, side) for side in (1, -1)]
            rising = solutions[0][1] > 0
            ends = [end for end, _ in solutions][:: 1 if rising else -1]
        if solutions[0][1] != solutions[1][1]:
            raise Unsolved("the law of the statistic does not move one way with the parameter")
        display = shown_statistic(statistic, self.known)
        low, high = (shown(end, self.constants.given(*self._fixed_bounds(law, s))) for end in ends)
        account = (
            law.described(self.facts)
            if isinstance(law, Extreme) and law.continuous
            else shown_account(law.account, self.facts)
        )
        limits = limits and (shown(limits[0], self.facts), shown(limits[1], self.facts))
        ends_ = (substitute(low, {s: display}), substitute(high, {s: display}))
        return Confidence("quantiles" if limits else "tails", ends_, display, account, limits, rising)

    def _fixed_bounds(self, law: Law, s: Expr) -> list[Expr]:
        """What holds of the statistic's value s whatever the parameter."""
        bounds = conjuncts(Interval(law.range.low, law.range.high, *[not law.continuous] * 2).condition(s))
        if law.continuous:
            lows = [gt(s, 0)] if self.facts.given(*bounds).proves(gt(s, 0)) else []
            return [*lows, *[c for c in bounds if self.setting.names.isdisjoint(c.free)]]
        if not all(self.setting.names.isdisjoint(c.free) for c in bounds) or law.lattice != (ZERO, ZERO + 1):
            raise Unsolved("no rule inverts the law of this statistic")
        return [whole(s), *bounds]

    def _from_tail(self, law: Law, s: Expr, side: int) -> tuple[Expr, int]:
        """The parameter at which the tail from s outwards has the set size, and which way the law moves with it."""
        if not self.setting.names.isdisjoint(law.range.low.free | law.range.high.free):
            raise Unsolved("no rule inverts the law of this statistic")
        start = law.range.low if side > 0 else law.range.high
        seen = self.constants.given(*self._fixed_bounds(law, s))
        inner = seen.given(gt(s, start) if side > 0 else lt(s, start))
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
        if slope is None or not inside.proves(domain(f)):
            raise Unsolved("the law of the statistic is not shown to move one way with the parameter")
        value = inverted(f, x, y, inside) or root(slope * (f - y), x, *cell)
        image, (first, last) = Run(cell, f, slope).image(x, facts), cell[::slope]
        below, above = facts.normal(le(y, image.low)), facts.normal(ge(y, image.high))
        if line_of(f, x) is not None:
            for is_reached, end in ((below, first), (above, last)):
                value = value if is_reached.op == "false" else call("max" if end is cell.low else "min", end, value)
            return value, direction * slope
        return selected(facts, (lambda: first, below), (lambda: last, above), (lambda: value, TRUE)), direction * slope

    def by_student(self) -> Confidence:
        x, statements, facts = self.x, self.setting.statements, self.facts
        estimator = self._estimator(x)
        mean = reduced(expectation(estimator, statements, facts) - x)
        normal = law_of(estimator, statements, facts).account.statement
        is_linear = all(atom.op in ("sum", "sym") for atom in self.model.atoms(estimator))
        if mean is not ZERO or normal is None or normal.family != "Normal" or not is_linear:
            raise Unsolved("the estimator is not normal about the parameter")
        variance = reduced(expectation((estimator - x) ** 2, statements, facts))
        for other in self.setting.parameters:
            if other is not x and variance.has(other):
                squares, law = self._statistic(other)
                member = law.account.statement and member_of(law.account.statement)
                if member and member.family == "Gamma" and _is_of_squares(law.account):
                    return self._student(estimator, variance, squares, law, member)
        raise Unsolved("no sum of squares estimates the variance")

    def _student(self, estimator: Expr, variance: Expr, squares: Expr, law: Law, member: Member) -> Confidence:
        """A normal variable and a quadratic form are independent if the square of the one is uncorrelated with the other."""
        freedom, facts = cancel(2 * member.arguments[0]), self.facts
        mean_square = member.arguments[0] * member.scale
        joint = expectation((estimator - self.x) ** 2 * squares, self.setting.statements, facts)
        share = reduced(facts.normal(variance / mean_square))
        if reduced(facts.normal(joint - variance * mean_square)) is not ZERO or not self.setting.names.isdisjoint(
            share.free
        ):
            raise Unsolved("the estimator is not shown to be independent of the sum of squares")
        t = sqrt(freedom * (1 / call("beta_inv", freedom / 2, HALF, 2 * self.tail) - 1))
        display, centre = shown_statistic(squares, self.known), shown(estimator, self.known)
        error = node("pow", (shown(share, self.known) * display, HALF))
        return Confidence(
            "student",
            (centre - t * error, centre + t * error),
            display,
            shown_account(law.account, facts),
            centre=centre,
            error=error,
            multiplier=t,
            freedom=shown(freedom, facts),
        )

    def carried(self, interval: Confidence, target: Expr) -> Confidence:
        """The image of the parameter's interval under a monotone function."""
        x, space = self.x, self._range()
        inside = Cell(space.low, space.high).inside(x, self.constants)
        slope = strict_sign(derivative(target, x), inside)
        if slope is None or not inside.proves(domain(target)):
            raise Unsolved("the function is not monotone")

        def image(end: Expr) -> Expr:
            if end in (space.low, space.high):
                return limit(target, x, end, 1 if end is space.low else -1, self.constants)
            return shown(substitute(target, {x: end}), self.known)

        low, high = [in_each_case(image, end) for end in interval.ends][::slope]
        return Confidence("invariance", (low, high), rising=slope > 0)


def _is_of_squares(account: Account) -> bool:
    """Whether it is a quadratic form in normal variables."""
    return account.rule == "squares" or all(
        part.statement and part.statement.family == "Normal" for part in account.parts
    )
