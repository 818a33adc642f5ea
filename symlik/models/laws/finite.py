"""Laws that are finite lists of values, and their exact convolutions."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cmp_to_key

from symlik.analysis.charts.cells import Interval
from symlik.kernel.algebra.rational import expand, ratio
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, ZERO, Expr, Undefined, add, num
from symlik.kernel.expr.conditions import FALSE, TRUE, cases, eq, ge, gt, indicator
from symlik.kernel.functions import call
from symlik.kernel.prover.facts import Facts
from symlik.models.laws.law import Account, Entries, Law
from symlik.simplify.piecewise import piecewise

_MAX_PAIRS = 60_000


def gathered(entries: Iterable[tuple[Expr, Expr]]) -> Entries:
    """With each value once."""
    groups: dict[Expr, list[Expr]] = {}
    for value, p in entries:
        groups.setdefault(expand(value), []).append(p)
    return tuple((value, p) for value, parts in groups.items() if (p := add(*parts)) is not ZERO)


def distinct(entries: Entries, facts: Facts) -> Entries:
    """With the masses of values that coincide added up. Whether they do may be a case split."""
    if not any(value.free for value, _ in entries):
        return entries
    masses: dict[Expr, Expr] = {}
    for value, p in entries:
        same = next((own for own in masses if facts.decide(eq(own, value))), value)
        masses[same] = masses.get(same, ZERO) + p
    return tuple(masses.items())


def convolved(first: Entries, second: Entries) -> Entries:
    if len(first) * len(second) > _MAX_PAIRS:
        raise Unsolved("a sum takes too many values to list")
    spend(len(first) * len(second) // 4)
    return gathered((a + b, p * q) for a, p in first for b, q in second)


def mapped_entries(entries: Entries, g: Expr, t: Expr, facts: Facts) -> Entries:
    """Raises Undefined if g has no value at an entry that has positive probability."""
    found = []
    for value, p in entries:
        try:
            found.append((facts.normal(substitute(g, {t: value})), p))
        except Undefined:
            if not facts.decide(eq(p, 0)):
                raise
    return gathered(found)


def lattice_of(values: list[Expr], facts: Facts) -> tuple[Expr, Expr] | None:
    gaps = [value - values[0] for value in values[1:]] or [ONE]
    ratios = [ratio(gap, gaps[0]) for gap in gaps]
    exact = [Fraction(r) for r in ratios if r is not None]
    side = 1 if facts.proves(gt(gaps[0], 0)) else -1 if facts.proves(gt(0, gaps[0])) else 0
    if len(exact) < len(ratios) or not side:
        return None
    unit = Fraction(math.gcd(*[r.numerator for r in exact]), math.lcm(*[r.denominator for r in exact]))
    return values[0], expand(num(side * unit) * gaps[0])


class Finite(Law):
    def __init__(self, entries: Entries, account: Account, facts: Facts) -> None:
        self._entries, self.account = entries, account
        values = [value for value, _ in entries]
        self.lattice = lattice_of(values, facts)
        if any(value.free for value in values):
            self.range = Interval(call("min", *values), call("max", *values), True, True)
        else:
            key = cmp_to_key(facts.compare)
            self.range = Interval(min(values, key=key), max(values, key=key), True, True)

    @property
    def entries(self) -> Entries:
        return self._entries

    @property
    def formulas(self) -> tuple[Expr, ...]:
        return (*super().formulas, *[part for entry in self._entries for part in entry if part.free])

    def chance(self, condition: Expr, t: Expr, facts: Facts) -> Expr:
        parts = []
        for value, p in self._entries:
            try:
                holds = substitute(condition, {t: value})
                settled = facts.normal(holds)
            except Undefined:
                continue
            parts.append(p * indicator(settled if settled in (TRUE, FALSE) else holds))
        return add(ZERO, *parts)

    def tail(self, t: Expr, side: int, facts: Facts, closed: bool = False) -> Expr:
        u = self.symbol(facts, t)
        return self.chance((ge if closed else gt)(*(u, t)[::side]), u, facts)

    def mass(self, t: Expr, facts: Facts) -> Expr:
        u = self.symbol(facts, t)
        return self.chance(eq(u, t), u, facts)

    def probability(self, interval: Interval, facts: Facts) -> Expr:
        u = self.symbol(facts, interval.low, interval.high)
        return self.chance(interval.condition(u), u, facts)

    def expectation(self, g: Expr, t: Expr, facts: Facts) -> Expr:
        return add(ZERO, *[value * p for value, p in mapped_entries(self._entries, g, t, facts)])

    def critical(self, p: Expr, side: int, facts: Facts) -> Expr:
        def work(known: Facts) -> Expr:
            by_value = cmp_to_key(known.compare)
            branches, beyond = [], ZERO
            for value, mass in sorted(self._entries, key=lambda entry: by_value(entry[0]))[::-side]:
                beyond += mass
                branches.append((value, known.normal(gt(beyond, p))))
                if branches[-1][1] is TRUE:
                    break
            return cases(*branches[:-1], (branches[-1][0], TRUE))

        return piecewise(facts, work)
