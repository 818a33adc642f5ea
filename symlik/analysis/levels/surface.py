"""Formulas in a few variables on fixed data, evaluated many times: as balls at a place, and as ranges over a box."""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import repeat
from typing import Any

from flint import arb, fmpq

from symlik.analysis.maxima.ranges import Range, Ranger, around
from symlik.kernel.expr import E, Expr, Undefined
from symlik.kernel.functions import BALLS
from symlik.kernel.functions.enclosures import Imprecise, Value, power_of
from symlik.kernel.numeric.balls import Scope

Place = dict[Expr, Value]
Box = dict[Expr, Range]
NAN = arb("nan")
_FEW_ROWS = 12  # a longer sum is bounded in balls, which are quicker than ranges and less tight
_LEAST_LOG_GAMMA = arb(-0.125)  # a lower bound. It falls on (0, 1.46) and rises on (1.47, oo)


def _or_nan(function: Callable[..., Value], *args: Any) -> Value:
    try:
        return function(*args)
    except (Imprecise, Undefined):
        return NAN


class Surface:
    def __init__(self, scope: Scope, names: frozenset[str]) -> None:
        self.scope, self.names = scope, names
        self._columns: dict[tuple[Expr, ...], list[Value]] = {}

    def at(self, place: Place) -> Callable[[Expr], Value]:
        """A ball is not finite where there is no value."""
        balls = _Balls(self, place)
        return lambda e: arb(balls.of(e))

    def over(self, box: Box) -> Callable[[Expr], Range]:
        return _Ranges(self, box).of

    def column(self, e: Expr, rows: tuple[Expr, ...]) -> list[Value]:
        """A term that is free of the variables, at each value of the index."""
        if (e, *rows) not in self._columns:
            index, low, high = rows
            positions = range(self.scope.integer(low), self.scope.integer(high) + 1)
            self._columns[e, *rows] = [arb(_or_nan(self.scope.bind(index, fmpq(k)).value, e)) for k in positions]
        return self._columns[e, *rows]


def _function(e: Expr) -> tuple[Callable[..., Value], tuple[Expr, ...]] | None:
    """What computes a node other than a sum or a product, and from which arguments."""
    if e.op == "pow":
        return (BALLS["exp"], (e.exponent,)) if e.base is E else (power_of, e.args)
    if e.op == "log" and e.argument.op == "gamma":
        return lambda x: arb(x).lgamma(), e.argument.args
    return (BALLS[e.op], e.args) if e.op in BALLS else None


class _Balls:
    """Sums go a column at a time, and share their parts."""

    def __init__(self, surface: Surface, place: Place) -> None:
        self.surface, self.known = surface, dict(place)
        self.scope = Scope({x.value: value for x, value in place.items()}, surface.scope)
        self.columns: dict[tuple[Expr, ...], list[Value]] = {}

    def of(self, e: Expr) -> Value:
        if e not in self.known:
            self.known[e] = _or_nan(self._compute, e)
        return self.known[e]

    def _compute(self, e: Expr) -> Value:
        if self.surface.names.isdisjoint(e.free):
            return self.surface.scope.value(e)
        found = NAN
        if e.op in ("add", "mul"):
            found = reduce(getattr(operator, e.op), map(self.of, e.args))
        elif e.op == "sum":
            found = sum(self._column(e.body, e.span), arb(0))
        elif rule := _function(e):
            return rule[0](*map(self.of, rule[1]))
        return found if arb(found).is_finite() else self.scope.value(e)  # which knows that 0 log 0 is 0

    def _column(self, e: Expr, rows: tuple[Expr, ...]) -> Any:
        if not e.has(rows[0]):
            return repeat(self.of(e))
        if self.surface.names.isdisjoint(e.free):
            return self.surface.column(e, rows)
        if (e, *rows) not in self.columns:
            if e.op in ("add", "mul"):
                found, *others = [self._column(arg, rows) for arg in e.args]
                for other in others:
                    found = map(getattr(operator, e.op), found, other)
            elif rule := _function(e):
                found = map(_or_nan, repeat(rule[0]), *[self._column(arg, rows) for arg in rule[1]])
            else:
                found = [NAN]
            self.columns[e, *rows] = list(found)
        return self.columns[e, *rows]


class _Ranges(Ranger):
    def __init__(self, surface: Surface, box: Box) -> None:
        super().__init__(box, surface.scope)
        self.balls = _Balls(surface, {x: low.union(high) for x, (low, high) in box.items()})

    def _compute(self, e: Expr) -> Range:
        if e.op == "sum" and self.scope.integer(e.high) > _FEW_ROWS and arb(self.balls.of(e)).is_finite():
            return around(self.balls.of(e))
        if e.op == "log" and e.argument.op == "gamma" and (inner := self.of(e.argument.argument))[0] >= 0:
            ends = [around(end.lgamma() if 0 < end < arb("inf") else "inf") for end in inner]
            is_monotone = inner[1] < 1.46 or inner[0] > 1.47
            return min(low for low, _ in ends) if is_monotone else _LEAST_LOG_GAMMA, max(high for _, high in ends)
        return super()._compute(e)
