"""Points that satisfy the conditions in scope, with an actual sample for each column.

Values are drawn from a few ranges, and a name in a condition that fails is drawn again. A name about which nothing is
said is drawn positive, since authors often leave that unsaid. The draws are seeded, so a report never changes.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from symlik.kernel.algebra.calculus import domain as defined
from symlik.kernel.algebra.rational import coefficients
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Exhausted, spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import AGGREGATES, ONE, ZERO, Expr, Undefined, is_finite, num, sym
from symlik.kernel.expr.conditions import all_of, conjuncts, difference, every, ge, le, whole
from symlik.kernel.numeric.columns import Column, Values
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.numbers import Point

_REPAIRS = 150
_LONGEST_SAMPLE = 3000
_RANGED = AGGREGATES | {"every"}
Range = tuple[float, float]


@dataclass(frozen=True)
class Domain:
    stated: tuple[Expr, ...] = ()
    implied: tuple[Expr, ...] = ()  # by the notation, as 0 < p < 1 is by log p and log(1 - p)
    real: frozenset[str] = frozenset()  # the names that are known to take both signs
    data: Values = field(default_factory=dict)
    rounded: Mapping[Expr, tuple[Expr, Expr, Expr]] = field(default_factory=dict)  # a decimal's value and its range
    complete: bool = False  # whether a stated problem vouches that no condition is missing

    def exact(self, e: Expr) -> Expr:
        """With each rounded decimal taken at its word."""
        return substitute(e, {decimal: value for decimal, (value, _, _) in self.rounded.items()})

    def near(self, *expressions: Expr) -> Domain:
        """Only the conditions that bear on these expressions, and those that their notation implies."""
        names = frozenset().union(*[e.free for e in expressions])
        for _ in range(2):
            names = names.union(*[c.free for c in self.stated if c.free & names])
        own = [c for e in expressions for c in conjuncts(notation_implies(e)) if c.free]
        implied = [c for c in self.implied if c.free <= names]
        stated = tuple(c for c in self.stated if c.free & names)
        return replace(self, stated=stated, implied=tuple(dict.fromkeys(implied + own)))

    def facts(self, *expressions: Expr) -> Facts:
        """What a proof may use: what is stated, and that the expressions have a value."""
        needs = [all_of(defined(e), notation_implies(e)) for e in expressions]
        return Facts.of(*[self.exact(c) for c in (*self.stated, *needs)])

    def admits(self, point: Point, lifted: Expr | None = None) -> bool:
        """Whether the point meets every condition, but that `lifted` need not be an integer."""
        free = None if lifted is None else whole(lifted)
        return all(holds(point, c) for c in (*self.stated, *self.implied) if c is not free)


def notation_implies(e: Expr) -> Expr:
    """That sizes, indices and the arguments of factorials are integers, and that 0 <= k <= n in a binomial."""
    if e.ops.isdisjoint(_RANGED | {"factorial", "binomial"}):
        return all_of()
    if e.op in _RANGED:
        body, index, low, high = e.args[:4]
        ends = [whole(end) for end in (low, high) if is_finite(end)]
        inner = every(notation_implies(body), index, high, low) if "item" in body.ops and is_finite(high) else all_of()
        return all_of(*ends, le(low, high), inner)
    own = [whole(arg) for arg in e.args if arg.op in ("sym", "item")] if e.op in ("factorial", "binomial") else []
    if e.op == "binomial":
        own += [ge(e.args[1], 0), le(e.args[1], e.args[0])]
    return all_of(*map(notation_implies, e.args), *own)


def holds(point: Point, condition: Expr) -> bool | None:
    try:
        return point.holds(condition)
    except Exhausted:
        raise
    except (ArithmeticError, Unsolved):
        return None


def moved(point: Point, name: str, value: Expr) -> Point:
    return Point({**point.values, name: value})


def points(domain: Domain, *expressions: Expr, count: int, also: Expr = ONE) -> Iterator[Point]:
    """Up to `count` points at which the expressions have a value. The names in `also` get values too."""
    needs = [c for e in expressions for c in conjuncts(defined(e)) if c.free and "inf" not in c.ops]
    for extra in ((*domain.implied, *needs), needs):
        sampler = _Sampler(domain, [*domain.stated, *extra], (*expressions, also, *domain.implied))
        found = misses = 0
        while found < count and misses < (2 if not found else 8):
            point = sampler.draw()
            misses += point is None
            if point is not None:
                found += 1
                yield point
                if not sampler.names:
                    return
        if found:
            return


class _Sampler:
    def __init__(self, domain: Domain, conditions: list[Expr], expressions: Iterable[Expr]) -> None:
        self.random = random.Random(20)
        self.conditions = sorted(dict.fromkeys(conditions), key=lambda c: len(c.free))
        self.real = domain.real
        everything = [*self.conditions, *expressions]
        parts = {part for e in everything for part in e.walk()}
        self.fixed: Values = {**domain.data, **{d.value: value for d, (value, _, _) in domain.rounded.items()}}
        self.names = sorted(frozenset().union(*[e.free for e in everything]) - self.fixed.keys())
        self.lengths: dict[str, set[Expr]] = {part.value: set() for part in parts if part.op == "item"}
        self.sizes: set[str] = set()
        self.integers = {part.args[0].value for part in parts if part.op == "whole" and part.args[0].value}
        for part in parts:
            if part.op in _RANGED and is_finite(part.args[3]) and "item" in part.ops:
                self.sizes |= part.args[3].free
                for column in part.args[0].free & self.lengths.keys():
                    self.lengths[column].add(part.args[3])
        self.indices = {name for part in parts if part.op == "item" for name in part.args[0].free} - self.sizes
        for part in parts:
            if part.op == "item" and part.args[0].free <= set(self.names):
                self.lengths[part.value].add(part.args[0])
        self.landmarks = {
            name: sorted({_size(p) for c in self.conditions if name in c.free for p in c.walk() if p.op == "num"})
            for name in self.names
        }

    def draw(self) -> Point | None:
        drawn = {name: self._value(name, 0) for name in self.names}
        for attempt in range(_REPAIRS):
            spend()
            point = self._point(drawn)
            failed = next((c for c in self.conditions if not holds(point, c)), None) if point else None
            if point and failed is None:
                return point
            names = sorted(failed.free & drawn.keys()) if failed else self.names
            if not names:
                return None
            name = self.random.choice(names)
            drawn[name] = (failed and point and self._solved(failed, name, point)) or self._value(name, attempt + 1)
        return None

    def _solved(self, condition: Expr, name: str, point: Point) -> list[Fraction] | None:
        """An equation is met by solving it for one name, or by a sample whose entries are all the same."""
        condition = self.random.choice(condition.args) if condition.op == "or" else condition
        condition = condition.args[0] if condition.op == "every" else condition
        if condition.op != "eq" or not condition.free >= {name}:
            return None
        if name in self.sizes:
            return None
        if name in self.lengths:
            return self.random.choice(
                [[Fraction(0)], [Fraction(1)], self._value(name, 1)[:1], self._value(name, 1)[:1]]
            )
        line = coefficients(difference(condition), sym(name))
        try:
            found = point.number(-line.get(0, ZERO) / line[1]).rational if line and max(line) == 1 else None
        except Undefined:
            return None
        return None if found is None or self.random.random() < 0.2 else [found]

    def _point(self, drawn: dict[str, list[Fraction]]) -> Point | None:
        values: Values = {name: num(row[0]) for name, row in drawn.items() if name not in self.lengths}
        values |= self.fixed
        scalars = Point(values)
        for name in self.lengths.keys() & drawn.keys():
            try:
                length = max(
                    (int(float(scalars.ball(e))) for e in self.lengths[name] if e.free <= values.keys()), default=4
                )
            except (Undefined, Unsolved, ValueError, OverflowError):
                return None
            if not 0 < length <= _LONGEST_SAMPLE:
                return None
            values[name] = Column.of((drawn[name] * (length // len(drawn[name]) + 1))[:length])
        return Point(values)

    def _value(self, name: str, attempt: int) -> list[Fraction]:
        integer = name in self.integers or name in self.sizes or name in self.indices
        low, high = self.random.choice(self._ranges(name, integer, attempt))
        if integer:
            row = [
                self.random.randint(math.ceil(low), max(math.ceil(low), math.floor(high)))
                for _ in range(17 if name in self.lengths else 1)
            ]
            return [Fraction(max(k, 1) if name in self.sizes else k) for k in row]
        step = Fraction(10) ** math.floor(math.log10((high - low) / 12))
        first, last = math.floor(low / step) + 1, math.ceil(high / step) - 1
        row = [self.random.randint(first, last) for _ in range(17 if name in self.lengths else 1)]
        return [step * (k + (k % 10 == 0 and k < last)) for k in row]

    def _ranges(self, name: str, integer: bool, attempt: int) -> list[Range]:
        if name in self.indices:
            return [(1, 2)]
        if name in self.sizes and attempt < 30:
            return [(3, 5), (2, 6)]
        ranges: list[Range] = [(1, 6), (2, 12)] if integer else [(0, 1), (1, 4), (0.5, 7)]
        if name in self.real or attempt > 60:
            ranges += [(-5, 5), (-3, 0)]
        if attempt:
            ranges += [(0, 1), (0, 5), (6, 30)] if integer else [(0, 1), (4, 25), (0, 0.3)]
            marks = self.landmarks[name]
            ranges += [(mark, mark + abs(mark) + 6) for mark in marks[-2:] if mark > 1]
            ranges += [pair for pair in zip(marks, marks[1:], strict=False) if pair[0] >= 0 or attempt > 20]
        return ranges


def _size(number: Expr) -> float:
    return round(float(max(-(10**9), min(10**9, number.value))), 9)
