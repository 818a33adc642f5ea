"""What every law can do, given its two tails."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from symlik.analysis.charts.cells import REALS, Cell, Interval, joined
from symlik.analysis.charts.chart import smooth_pieces, where
from symlik.analysis.charts.inverses import inverted
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.gammas import reduced
from symlik.kernel.algebra.rational import expand
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import HALF, INF, MINUS_INF, ONE, ZERO, Expr, add, fresh, is_finite
from symlik.kernel.expr.conditions import TRUE, gt, indicator, le, whole
from symlik.kernel.functions import call, root
from symlik.kernel.numeric.balls import constant_value
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.limits import limit
from symlik.kernel.prover.numbers import Point
from symlik.models.statement import Statement
from symlik.simplify.lengths import shortest
from symlik.simplify.piecewise import in_each_case, piecewise

# given: a statement of the model.  map: a change of variable.  sum: of independent terms, by a family's closure.
# squares: a quadratic form in normal variables.  excess: exponential terms above their least.
# rank: an order statistic.  share: one gamma variable over its sum with another.  quotient: a t or an F.
Rule = Literal[
    "given", "map", "sum", "squares", "excess", "extreme", "rank", "share", "quotient", "convolution", "conditioning"
]
Entries = tuple[tuple[Expr, Expr], ...]


@dataclass(frozen=True)
class Account:
    """How the distribution of a statistic was found."""

    rule: Rule
    statistic: Expr
    statement: Statement | None = None
    parts: tuple[Account, ...] = ()


class Law(ABC):
    account: Account
    range: Interval = REALS
    lattice: tuple[Expr, Expr] | None = None
    continuous: bool = False

    @property
    def entries(self) -> Entries:
        return ()

    @property
    def formulas(self) -> tuple[Expr, ...]:
        """Expressions that hold every name on which the law depends."""
        pending, found = [self.account], [self.range.low, self.range.high]
        while pending:
            account = pending.pop()
            found += [account.statistic, *(account.statement.formulas if account.statement else ())]
            pending += account.parts
        return tuple(found)

    @abstractmethod
    def tail(self, t: Expr, side: int, facts: Facts, closed: bool = False) -> Expr:
        """P(T > t) for side 1, and P(T < t) for side -1, at a finite t."""

    @abstractmethod
    def expectation(self, g: Expr, t: Expr, facts: Facts) -> Expr:
        """Raises Undefined if g has no value with positive probability, or no expectation."""

    def symbol(self, facts: Facts, *taken: Expr) -> Expr:
        """A new name for a value of T."""
        return fresh("u" if self.lattice is None else "j", *self.formulas, *facts.stated, *taken)

    def within(self, t: Expr, facts: Facts) -> Facts:
        """With the symbol t as a value of T."""
        if self.continuous:
            return Cell(self.range.low, self.range.high).inside(t, facts)
        counts = self.lattice is not None and self.lattice[1] is ONE and facts.is_whole(self.lattice[0])
        return facts.given(self.range.condition(t), whole(t) if counts else TRUE)

    def mass(self, t: Expr, facts: Facts) -> Expr:
        return ZERO if self.continuous else self.tail(t, 1, facts, closed=True) - self.tail(t, 1, facts)

    def density_at(self, t: Expr, facts: Facts) -> Expr:
        """For a symbol t in the range of a continuous law."""
        return in_each_case(lambda p: derivative(p, t), self.tail(t, -1, self.within(t, facts)))

    def probability(self, interval: Interval, facts: Facts) -> Expr:
        if interval.is_point:
            return self.mass(interval.low, facts)

        def beyond(end: Expr, side: int, closed: bool) -> Expr:
            return self.tail(end, side, facts, closed) if is_finite(end) else ZERO if end is side * INF else ONE

        above = beyond(interval.high, 1, not interval.high_closed)
        if above is ZERO:
            return beyond(interval.low, 1, interval.low_closed)
        below = beyond(interval.low, -1, not interval.low_closed)
        if below is ZERO or (not above.free and 2 * (constant_value(above, 64) or 0) > 1):
            return beyond(interval.high, -1, interval.high_closed) - below
        return beyond(interval.low, 1, interval.low_closed) - above

    def chance(self, condition: Expr, t: Expr, facts: Facts) -> Expr:
        """The probability of a condition on T, which it calls t. It may split into cases."""
        low, high = self.range.interior
        if not self.continuous and is_finite(low) and is_finite(high) and facts.decide(le(high, low)):
            return indicator(substitute(condition, {t: low}))
        cells = [Cell(low, high)] if self.continuous else self.range.cells()
        return add(ZERO, *[self.probability(part, facts) for part in joined(where(condition, t, cells, facts))])

    def critical(self, p: Expr, side: int, facts: Facts) -> Expr:
        """The least t with P(T > t) <= p for side 1, and the greatest t with P(T < t) <= p for side -1."""
        if self.continuous:
            return piecewise(facts, lambda known: self._crossing(p, side, known))
        if self.lattice is None:
            raise Unsolved("no rule gives a quantile of this statistic")
        (origin, step), t = self.lattice, self.symbol(facts, p)
        tail = self.tail(origin + step * (call("floor", t) + HALF), side, facts)
        if not p.free and tail.free <= t.free:
            return self._searched(p, side, facts, origin, step)
        jump = root(side * (HALF - indicator(gt(tail, p))), t, MINUS_INF, INF)  # at a whole number of steps
        return origin + step * call("floor", jump + HALF)

    def _crossing(self, p: Expr, side: int, facts: Facts) -> Expr:
        t, whole_range = self.symbol(facts, p), Cell(self.range.low, self.range.high)
        cell, formula = whole_range, self.tail(t, side, whole_range.inside(t, facts))
        if formula.op == "cases":
            pieces = [pair for pair in smooth_pieces(formula, t, cell, facts) if not pair[0].is_point][::side]
            for position, (cell, piece) in enumerate(pieces, 1):
                formula = piece or formula
                if position == len(pieces) or facts.decide(le(limit(formula, t, cell[side > 0], -side, facts), p)):
                    break
        inside = cell.inside(t, facts)
        forms = [(formula, p), (reduced(1 - formula), 1 - p), (expand(formula), p)]
        solutions = [found for g, y in forms if (found := inverted(g, t, y, inside)) is not None]
        return shortest(solutions) if solutions else root(side * (p - formula), t, *cell)

    def _searched(self, p: Expr, side: int, facts: Facts, origin: Expr, step: Expr) -> Expr:
        """By doubling and bisection over the lattice, with exact comparisons."""

        def is_far_enough(k: int) -> bool:
            return Point().holds(le(self.tail(origin + side * k * step, side, facts), p))

        near, far = -1, 1
        while is_far_enough(near):
            near, far = 2 * near, near
        while not is_far_enough(far):
            near, far = far, 2 * far
        while far - near > 1:
            middle = (near + far) // 2
            near, far = (near, middle) if is_far_enough(middle) else (middle, far)
        return origin + side * far * step
