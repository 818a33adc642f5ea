"""Pieces of the real line with symbolic ends, and lists of them, each with a label such as a sign."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import INF, MINUS_INF, ZERO, Expr, Undefined, is_finite
from symlik.kernel.expr.conditions import all_of, eq, gt, le, lt
from symlik.kernel.functions import call
from symlik.kernel.prover.facts import Facts

T = TypeVar("T")
U = TypeVar("U")


class Cell(NamedTuple):
    """A point if its ends are the same, and otherwise an open interval that is not empty."""

    low: Expr
    high: Expr

    @property
    def is_point(self) -> bool:
        return self.low is self.high

    @property
    def ends(self) -> list[tuple[Expr, int]]:
        """Each with the side from which the cell comes to it, as `limit` takes them."""
        return [(self.low, 1), (self.high, -1)]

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

    @property
    def interior(self) -> Cell:
        return Cell(self.low, self.high)

    def rounded(self, facts: Facts) -> Interval:
        """The same integers, between ends that are integers or infinite. If there are none, the ends cross."""
        low, high = self.low, self.high
        if is_finite(low):
            low = facts.normal(call("ceil", low) if self.low_closed else call("floor", low) + 1)
        if is_finite(high):
            high = facts.normal(call("floor", high) if self.high_closed else call("ceil", high) - 1)
        return Interval(low, high, is_finite(low), is_finite(high))

    def condition(self, x: Expr) -> Expr:
        if self.is_point:
            return eq(x, self.low)
        return all_of((le if self.low_closed else lt)(self.low, x), (le if self.high_closed else lt)(x, self.high))

    def cells(self) -> list[Cell]:
        if self.is_point:
            return [Cell(self.low, self.low)]
        start, end = [Cell(self.low, self.low)] * self.low_closed, [Cell(self.high, self.high)] * self.high_closed
        return [*start, self.interior, *end]

    def member(self) -> Expr:
        """One of its points: the middle, or else one at or near its finite end."""
        if is_finite(self.low) and is_finite(self.high):
            return (self.low + self.high) / 2
        if is_finite(self.low):
            return self.low + (0 if self.low_closed else 1)
        if is_finite(self.high):
            return self.high - (0 if self.high_closed else 1)
        return ZERO


REALS = Interval(MINUS_INF, INF, False, False)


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


def refine(parts: Iterable[tuple[Cell, T]], finer: Callable[[Cell, T], list[tuple[Cell, U]]]) -> list[tuple[Cell, U]]:
    return [part for cell, label in parts for part in finer(cell, label)]


def shared_out(
    cells: Iterable[Cell], claimants: Iterable[T], claim: Callable[[T, Cell], list[tuple[Cell, U | None]]]
) -> list[tuple[Cell, U | None]]:
    """Each claimant in turn labels what it takes of the parts that still have no label."""
    parts: list[tuple[Cell, U | None]] = [(cell, None) for cell in cells]
    for claimant in claimants:
        parts = [part for cell, own in parts for part in (claim(claimant, cell) if own is None else [(cell, own)])]
    return parts


def stretches_of(parts: list[tuple[Cell, T | None]]) -> list[tuple[Cell, T]]:
    """Without the single points. Raises Undefined if any other part has no label."""
    if any(label is None and not cell.is_point for cell, label in parts):
        raise Undefined("a function has no value on a whole stretch")
    return [(cell, label) for cell, label in parts if label is not None and not cell.is_point]


def times(sign: int, parts: Chart) -> Chart:
    return [(cell, None if s is None else sign * s) for cell, s in parts]


def crossing(cell: Cell, point: Expr, after: int) -> Chart:
    return [(Cell(cell.low, point), -after), (Cell(point, point), 0), (Cell(point, cell.high), after)]


def sign_at(e: Expr, x: Expr, point: Expr, facts: Facts) -> int | None:
    try:
        return facts.sign(substitute(e, {x: point}))
    except Undefined:
        return None
