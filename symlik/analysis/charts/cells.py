"""Pieces of the real line with symbolic ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from symlik.kernel.expr import INF, MINUS_INF, ZERO, Expr, is_finite
from symlik.kernel.expr.conditions import all_of, eq, gt, le, lt
from symlik.kernel.prover.facts import Facts


class Cell(NamedTuple):
    """A point if its ends are the same, and otherwise an open interval that is not empty."""

    low: Expr
    high: Expr

    @property
    def is_point(self) -> bool:
        return self.low is self.high

    def inside(self, x: Expr, facts: Facts) -> Facts:
        return facts.given(gt(x, self.low), lt(x, self.high), lt(self.low, self.high))


LINE = Cell(MINUS_INF, INF)
Chart = list[tuple[Cell, int | None]]  # signs from left to right; None where the expression is undefined
Charter = Callable[[Expr, Cell], Chart]


@dataclass(frozen=True)
class Interval:
    low: Expr
    high: Expr
    low_closed: bool
    high_closed: bool

    @property
    def is_point(self) -> bool:
        return self.low is self.high

    def condition(self, x: Expr) -> Expr:
        if self.is_point:
            return eq(x, self.low)
        return all_of((le if self.low_closed else lt)(self.low, x), (le if self.high_closed else lt)(x, self.high))

    def cells(self) -> list[Cell]:
        if self.is_point:
            return [Cell(self.low, self.low)]
        start, end = [Cell(self.low, self.low)] * self.low_closed, [Cell(self.high, self.high)] * self.high_closed
        return [*start, Cell(self.low, self.high), *end]

    def member(self) -> Expr:
        """One of its points: the middle, or else one at or near its finite end."""
        if is_finite(self.low) and is_finite(self.high):
            return (self.low + self.high) / 2
        if is_finite(self.low):
            return self.low + (0 if self.low_closed else 1)
        if is_finite(self.high):
            return self.high - (0 if self.high_closed else 1)
        return ZERO


def joined(cells: Iterable[Cell]) -> list[Interval]:
    """The union of cells that are in increasing order."""
    intervals: list[Interval] = []
    for cell in cells:
        last = intervals[-1] if intervals else None
        if last is not None and last.high is cell.low and last.high_closed != cell.is_point:
            intervals[-1] = Interval(last.low, cell.high, last.low_closed, cell.is_point)
        else:
            intervals.append(Interval(cell.low, cell.high, cell.is_point, cell.is_point))
    return intervals
