"""Confidence intervals.

Exact ones have equal tails. They invert the law of the estimator's statistic, where that depends on one parameter and
moves one way with it, or else a pivot: a normal estimator over its known deviation, or over an independent sum of
squares; or the quotient of two such sums. A function of what has an exact interval takes its image. Failing these,
there is the likelihood interval.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from typing import Any, NamedTuple

from symlik.analysis.charts.cells import Cell, Interval, joined
from symlik.analysis.charts.chart import where
from symlik.analysis.charts.images import Image, composed, range_of
from symlik.analysis.charts.inverses import Run, inverted, strict_sign
from symlik.analysis.integrals.terms import line_of
from symlik.inference.estimate.properties.information import information_of
from symlik.inference.estimate.properties.record import (
    OBSERVED,
    Confidence,
    Estimator,
    Lack,
    Parts,
    StandardError,
    Statistic,
    always,
    present,
)
from symlik.inference.estimate.properties.setting import Absent, Setting, by_cases
from symlik.inference.estimate.properties.statistic import as_residuals, statistic_of, student_point
from symlik.kernel.algebra.calculus import derivative, domain
from symlik.kernel.algebra.gammas import reduced
from symlik.kernel.algebra.rational import cancel, collect
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds, budget, spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import HALF, INF, ONE, ZERO, Expr, is_finite, sqrt, sym
from symlik.kernel.expr.conditions import (
    FALSE,
    TRUE,
    all_of,
    any_of,
    branches_of,
    branches_taken,
    cases,
    conjuncts,
    eq,
    ge,
    gt,
    le,
    lt,
    ne,
    negate,
    whole,
)
from symlik.kernel.functions import INVERSES, INVERTIBLE, aggregate, call, inverse, root
from symlik.kernel.prover.cases import FAILURES, without_splits
from symlik.kernel.prover.facts import Facts
from symlik.models.laws import Law, expectation
from symlik.models.laws.classical import Classical, pivot_of
from symlik.models.laws.model import Model
from symlik.models.laws.statistics import member_in
from symlik.models.laws.supports import intervals_of
from symlik.models.laws.terms import term_member
from symlik.simplify.guards import plainest
from symlik.simplify.moments import shown
from symlik.simplify.piecewise import piecewise, selected

_TAIL = sym("each tail")  # a symbol while the formulas are tidied, so that 0.975 is not turned into 39/40
_Z = call("Qinv", _TAIL)


class _Solution(NamedTuple):
    """The parameter at which a formula takes a value, or the nearer end of the space if it never does."""

    value: Expr
    direction: int  # in which the law moves with the parameter
    is_below: Expr  # where it would lie below the space
    is_above: Expr


def confidence_of(
    target: Expr,
    centre: Expr,
    level: Expr,
    estimators: Sequence[Estimator],
    setting: Setting,
    error: Callable[[], StandardError],
) -> Parts[Confidence]:
    """`centre` stands for the estimate of the target, which a Wald interval lies around."""
    kind = setting.problem.interval
    side = {"lower": 1, "upper": -1}.get(kind or "", 0)

    def work(facts: Facts) -> Confidence:
        if side and not facts.decide(gt(level, HALF)):
            raise Unsolved("a confidence bound needs a level above 1/2")
        if kind == "score":
            return _score(target, setting, facts)
        for estimator in () if kind in ("likelihood", "wald") else (*estimators, *_extremes(setting)):
            if found := _exact(target, estimator, setting, facts):
                return _one_sided(found, target, side, setting, facts) if side else found
        if kind == "exact" or side:
            raise Unsolved("no rule gives an exact interval")
        values = [value for formula in estimators[-1].formulas.values() for _, value in formula.parts]
        if all(isinstance(value, Lack) and value.kind == "absent" for value in values):
            raise Absent("there is no estimate, and so no interval around it")
        return _wald(target, centre, setting, error(), facts) if kind == "wald" else _likelihood(setting)

    found = by_cases(setting.constants.given(gt(_TAIL, 0), lt(_TAIL, HALF)), work)
    return Parts(_filled(found.parts, {_TAIL: (1 - level) / (1 if side else 2)}))


def _extremes(setting: Setting) -> list[Estimator]:
    """Where the support moves, they give an exact interval even if the estimate does not."""
    samples = [(s.variables[0], s.index, s.size) for s in setting.statements if s.index and s.size]
    extremes = [aggregate(op, *own) for own in samples if setting.support_moves for op in ("greatest", "least")]
    return [Estimator(dict.fromkeys(setting.names, always(e))) for e in extremes]


def _one_sided(found: Confidence, target: Expr, side: int, setting: Setting, facts: Facts) -> Confidence:
    """Each end of an exact interval fails with the probability of one tail. The other gives way to the space's own."""
    if found.turns:
        raise Unsolved("a bound does not carry over to a function that is not monotone")
    if found.source:
        x, own = found.source
        found = replace(found, source=(x, _one_sided(own, x, side if found.rising else -side, setting, facts)))
    cell = setting.range_of(target, facts)
    low, high = (found.bounds[0], cell.high) if side > 0 else (cell.low, found.bounds[1])
    is_cut_away = all_of(found.empty, ge(low, high))  # an end beyond the space has been moved to its edge
    empty = FALSE if found.empty is FALSE else any_of(gt(low, high), is_cut_away)
    return replace(found, bounds=(low, high), side=side, empty=empty)


def _filled(part: Any, values: dict[Expr, Expr]) -> Any:
    """With the values put in every formula of an interval."""
    if isinstance(part, Expr):
        return substitute(part, values)
    if isinstance(part, Confidence):
        return replace(part, **{name: _filled(value, values) for name, value in vars(part).items()})
    return tuple(_filled(item, values) for item in part) if type(part) is tuple else part


def _exact(target: Expr, estimator: Estimator, setting: Setting, facts: Facts) -> Confidence | None:
    if not setting.statements or setting.integers:
        return None
    f, h = composed(target, setting.names)
    exact = _Exact(h, estimator, setting, facts)
    for method in (exact.by_pivot, *((exact.by_quantiles, exact.by_tails) if h.op == "sym" else (exact.by_ratio,))):
        try:
            with budget(Seconds.one_step):
                found = method()
                return found if target is h else exact.carried(found, f)
        except FAILURES:
            spend(0)
    return None


def _likelihood(setting: Setting) -> Confidence:
    if setting.integers:
        raise Unsolved("no exact interval was found, and a likelihood interval needs real parameters")
    if setting.support_moves and setting.problem.interval is None:
        doubt = "as the support moves with a parameter, a likelihood interval need not have its level"
        raise Unsolved(f"no exact interval was found, and {doubt}")
    return Confidence("likelihood", drop=_Z**2 / 2, is_regular=not setting.support_moves)


def _cut(low: Expr, high: Expr, cell: Cell) -> tuple[Expr, Expr]:
    low = call("max", cell.low, low) if is_finite(cell.low) else low
    high = call("min", cell.high, high) if is_finite(cell.high) else high
    return low, high


def _wald(target: Expr, centre: Expr, setting: Setting, error: StandardError, facts: Facts) -> Confidence:
    is_sloping = any_of(*[ne(derivative(target, x), 0) for x in setting.parameters])
    region = all_of(error.region, TRUE if setting.interior.proves(is_sloping) else is_sloping)
    cell, reach = setting.range_of(target, facts), _Z * error.value
    ends = _cut(centre - reach, centre + reach, cell)
    return Confidence("wald", ends, error=error.value, multiplier=_Z, region=region, basis=error.source, cut_to=cell)


def _score(target: Expr, setting: Setting, facts: Facts) -> Confidence:
    """The hull of the values that the score test accepts. It is derived where they are one interval."""
    found = information_of(setting)
    if setting.parameters != (target,) or isinstance(found.fisher, Lack) or not found.score:
        raise Unsolved(
            "a score interval is derived only for the one parameter of a regular model, and not for a function"
        )
    z, ((fisher,),) = sym("the point"), found.fisher
    excess = cancel(found.score[0] ** 2 / fisher)
    is_usual = facts.proves(gt(substitute(_Z, {_TAIL: (1 - (setting.problem.level or HALF)) / 2}), 1))
    inside, known = setting.range_of(target, facts), facts.given(*setting.after.stated, gt(z, 1 if is_usual else 0))

    def end(side: int, case: Facts) -> Expr:
        parts = joined(where(le(excess, z**2), target, [inside], case))
        if len(parts) != 1:
            raise Unsolved("the values that the score test accepts are not shown to be one interval")
        return parts[0].interior[side]

    ends = (_general_last(shown(piecewise(known, partial(end, side)), known), known) for side in (0, 1))
    low, high = (substitute(e, {z: _Z}) for e in ends)
    return Confidence("score", (low, high), le(shown(excess, setting.interior), _Z**2), multiplier=_Z)


def _agree(value: Expr, general: Expr, facts: Facts) -> bool:
    return is_finite(value) and is_finite(general) and facts.proves(domain(general)) and facts.equal(value, general)


def _general_last(e: Expr, facts: Facts) -> Expr:
    """A write-up boxes the last case of an end, and gives the others as exceptions."""
    if e.op != "cases":
        return e
    (general, _), *others = branches_taken(e)
    others = [(value, c) for value, c in others if not without_splits(facts.given(c), partial(_agree, value, general))]
    return cases(*[(value, plainest(conjuncts(c), facts)) for value, c in others], (general, TRUE))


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

    def __init__(self, x: Expr, estimator: Estimator, setting: Setting, facts: Facts) -> None:
        self.x, self.estimator, self.setting = x, estimator, setting
        self.constants, self.facts = facts, facts.given(*setting.interior.stated)
        self.model = Model(setting.statements, self.facts)

    def _range(self) -> Interval:
        own = [c for c in conjuncts(self.setting.objective.space) if c.free & self.setting.names == self.x.free]
        parts = intervals_of(all_of(*own), self.x, False, self.constants)
        if len(parts) != 1:
            raise Unsolved("the parameter space is not an interval")
        return parts[0]

    def _estimator(self, x: Expr) -> Expr:
        """In the general case. It only suggests a statistic: the interval's coverage does not rest on it."""
        if x.value not in self.estimator.formulas:
            raise Unsolved("it has no estimator")
        formula, statements = self.estimator.formulas[x.value], self.setting.statements
        if not all(self.model.is_random(c) or self.constants.decide(c) for c in conjuncts(formula.guard)):
            raise Unsolved("the general case does not apply")
        if len(statements) == 1 and statements[0].index is None and len(statements[0].variables) == 1:
            return statements[0].variables[0]
        value = present(formula.general)
        options = [own for own, _ in branches_of(value)] if value.op == "cases" else [value]
        if not (random := list(filter(self.model.is_random, options))):
            raise Unsolved("the estimator does not depend on the data")
        return self.model.normal(random[0], self.facts)

    def _statistic_for(self, x: Expr) -> tuple[Statistic, Law]:
        statistic, law = statistic_of(self._estimator(x), self.setting, self.facts)
        return as_residuals(statistic, self.estimator, self.setting, self.facts), law

    @cached_property
    def _statistic(self) -> tuple[Statistic, Law]:
        return self._statistic_for(self.x)

    def by_quantiles(self) -> Confidence:
        statistic, law = self._statistic
        limits = [law.critical(_TAIL, side, self.facts) for side in (-1, 1) if law.continuous]
        if not limits or any(e.ops & {"root", "cases"} or e.free & self.setting.names != self.x.free for e in limits):
            raise Unsolved("the quantiles of the statistic have no formula in this parameter alone")
        seen = self.constants.given(*self._fixed_bounds(law))
        solutions = [self._solution(self.facts.normal(e), OBSERVED, seen) for e in reversed(limits)]
        bounds, is_rising, empty = _in_order(solutions, seen)
        low, high = (shown(e, self.facts) for e in limits)
        accepts = all_of(le(low, OBSERVED), le(OBSERVED, high))
        return Confidence("quantiles", bounds, accepts, statistic, (low, high), is_rising, empty=empty)

    def by_ratio(self) -> Confidence:
        """For a ratio of two scales, each estimated by a multiple of a chi-squared variable, or for its square root."""
        x, facts = self.x, self.facts
        held = [own for own in self.setting.parameters if x.has(own)]
        if len(held) != 2 or self._cell != Cell(ZERO, INF):
            raise Unsolved("it is no ratio of two positive parameters")
        shown_parts = [self._statistic_for(own)[0].value for own in held]
        parts = [self.model.normal(part, facts) for part in shown_parts]
        if len(self.model.independent(parts)) < 2:
            raise Unsolved("the two statistics are not shown to be independent")
        members = [member_in(self.model, part, facts) for part in parts]
        for order, k in product((1, -1), (ONE, HALF)):
            pivot = pivot_of(shown_parts[::order], members[::order], facts)
            if pivot is None or pivot.family != "F" or pivot.noncentrality is not ZERO:
                break
            if self.setting.names.isdisjoint((weight := cancel(pivot.factor * x ** (1 / k))).free):
                centre = shown(weight, facts) * pivot.parts[0] / pivot.parts[1]
                low, high = (Classical(pivot).critical(_TAIL, side, facts) for side in (-1, 1))
                accepts = all_of(le(low, pivot.statistic), le(pivot.statistic, high))
                bounds = (centre / high) ** k, (centre / low) ** k
                return Confidence("ratio", bounds, accepts, centre=centre, root=k, freedoms=pivot.freedom)
        raise Unsolved("no F variable is a multiple of the parameter")

    def by_tails(self) -> Confidence:
        statistic, law = self._statistic
        seen = self.constants.given(*self._fixed_bounds(law))
        bounds, is_rising, empty = _in_order([self._from_tail(law, side, seen) for side in (1, -1)], seen)
        tails = [law.tail(OBSERVED, side, seen.given(*self.facts.stated), closed=True) for side in (1, -1)]
        accepts = all_of(*[ge(tail, _TAIL) for tail in tails])
        return Confidence("tails", bounds, accepts, statistic, None, is_rising, empty=empty)

    def _fixed_bounds(self, law: Law) -> list[Expr]:
        """What holds of the statistic's value whatever the parameter."""
        s = OBSERVED
        bounds = conjuncts(Interval(law.range.low, law.range.high, *[not law.continuous] * 2).condition(s))
        if law.continuous:
            lows = [gt(s, 0)] if self.facts.given(*bounds).proves(gt(s, 0)) else []
            return [*lows, *[c for c in bounds if self.setting.names.isdisjoint(c.free)]]
        if not all(self.setting.names.isdisjoint(c.free) for c in bounds) or law.lattice != (ZERO, ONE):
            raise Unsolved("no rule inverts the law of this statistic")
        return [whole(s), *bounds]

    def _from_tail(self, law: Law, side: int, seen: Facts) -> _Solution:
        """The parameter at which the tail beyond the observed value has the set size, and which way the law moves."""
        if not self.setting.names.isdisjoint(law.range.low.free | law.range.high.free):
            raise Unsolved("no rule inverts the law of this statistic")
        s, start = OBSERVED, law.range.low if side > 0 else law.range.high
        inner = seen.given(gt(s, start) if side > 0 else lt(s, start))
        inner = law.within(s, inner) if law.continuous else inner
        formula = law.tail(s, side, inner.given(*self.facts.stated), closed=True)
        found = self._solution(formula, _TAIL, inner)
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
        slope = facts.sign(line[0]) if (line := line_of(f, x)) else strict_sign(derivative(f, x), inside)
        if not slope or not inside.defines(f, x):
            raise Unsolved("the law of the statistic is not shown to move one way with the parameter")
        value = inverted(f, x, y, inside) or root(slope * (f - y), x, *cell)
        image, (first, last) = Run(cell, f, slope).image(x, facts), cell[::slope]
        below, above = facts.normal(le(y, image.low)), facts.normal(ge(y, image.high))
        if line is not None:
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
            error = sqrt(shown(variance, facts))
            return self._around(centre, Confidence("normal", error=error, multiplier=_Z), _Z * error)
        if len(others) != 1 or others[0] in held:
            raise Unsolved("no one sum of squares estimates the variance")
        squares, _ = self._statistic_for(others[0])
        if squares.chi_squared is None or not facts.decide(gt(squares.chi_squared[0], 0)):
            raise Unsolved("no sum of squares estimates the variance")
        freedom, unit = squares.chi_squared
        # A normal variable is independent of a quadratic form if its square is uncorrelated with it.
        joint = expectation((estimator - x) ** 2 * squares.value, statements, facts)
        share = reduced(facts.normal(variance / unit))
        if reduced(facts.normal(joint - variance * freedom * unit)) is not ZERO or share.has(others[0]):
            raise Unsolved("the estimator is not shown to be independent of the sum of squares")
        t = student_point(freedom, _TAIL)
        error = sqrt(shown(share, facts) * OBSERVED / freedom)
        found = Confidence("student", statistic=squares, error=error, multiplier=t, freedom=freedom)
        return self._around(centre, found, t * error)

    @cached_property
    def _cell(self) -> Cell:
        return range_of(self.x, conjuncts(self.setting.objective.space), self.setting.names, self.facts)

    def _around(self, centre: Expr, found: Confidence, reach: Expr) -> Confidence:
        low, high, cell = centre - reach, centre + reach, self._cell
        empty = any_of(lt(high, cell.low), gt(low, cell.high))
        accepts = le(call("abs", centre - self.x), reach)
        return replace(found, bounds=_cut(low, high, cell), accepts=accepts, cut_to=cell, empty=empty, centre=centre)

    def _is_normal(self, monomial: Expr) -> bool:
        """Whether it is one normal observation or a sum of normal terms, each linear in one normal variable."""
        sources = self.model.sources(monomial)
        if monomial.op not in ("sum", "sym") or len(sources) != 1 or sources[0].family not in ("Normal", "LogNormal"):
            return False
        term = term_member(monomial.body if monomial.op == "sum" else monomial, sources[0], self.facts)
        return term is not None and term.member.family == "Normal"

    def carried(self, interval: Confidence, f: Expr) -> Confidence:
        """The image of the interval under f."""
        space = self._range() if interval.method in ("quantiles", "tails") else self._cell
        image = Image(f, Cell(space.low, space.high), self.constants)
        low, high = image.of(*interval.bounds)
        if image.direction:
            low, high = shown(low, self.constants), shown(high, self.constants)
        found = Confidence("invariance", (low, high), interval.accepts, interval.statistic, empty=interval.empty)
        return replace(found, rising=image.direction > 0, source=(self.x, interval), turns=tuple(image.turns))
