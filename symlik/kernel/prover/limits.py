"""One-sided limits, by asymptotic expansion.

The variable is written in terms of w -> infinity. An expansion is a sum of terms c * m in decreasing order of size,
with a bound O(m) on what was left out, where m = exp(g) w^p (log w)^q (log log w)^r. If the terms that were kept all
cancel, it is done again with more of them. A sign that decides the order of two terms may be a case split.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cmp_to_key
from typing import NamedTuple

from symlik.kernel.algebra.calculus import derivative, domain
from symlik.kernel.algebra.rational import cancel, coefficients
from symlik.kernel.algebra.rewrite import rebuild, substitute
from symlik.kernel.effort import spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import (
    INF,
    MINUS_INF,
    ONE,
    ZERO,
    E,
    Expr,
    Undefined,
    add,
    exp,
    is_finite,
    log,
    num,
    sym,
)
from symlik.kernel.expr.conditions import conjuncts, eq, ge, gt, indicator
from symlik.kernel.functions import JUMPS, RECORDS, aggregate, by_definition, call
from symlik.kernel.functions.catalogue.gamma import stirling
from symlik.kernel.prover import aggregates
from symlik.kernel.prover.facts import Facts

_W, _T = sym("w→∞"), sym("t→0")
_LARGE = 1000


def eventually(n: Expr) -> Expr:
    """As n grows, a limit is taken in the case that holds under this condition."""
    return ge(n, _LARGE)


def limit(e: Expr, x: Expr, point: Expr, side: int, facts: Facts) -> Expr:
    """The limit as x tends to the point from above (side 1) or below (side -1). It may be INF or MINUS_INF."""
    if not e.has(x):
        return e
    if is_finite(point) and not any(part.op in JUMPS and part.has(x) for part in e.walk()):
        try:
            bases = [part.base for part in e.walk() if part.op == "pow" and part.exponent.has(x)]  # 0^x jumps at 0
            needs = [need for need in conjuncts(domain(e)) if need.has(x)] + [gt(base, 0) for base in bases]
            if all(facts.proves(substitute(need, {x: point})) for need in needs):
                return facts.normal(substitute(e, {x: point}))
        except Undefined:
            pass
    if is_finite(point):
        moved = substitute(e, {x: point + side / _W})
    else:
        moved = substitute(e, {x: _W if point is INF else -_W})
    for length in (2, 4, 7):
        try:
            return _Expander(facts, length).limit(moved)
        except _TooShort:
            continue
        except Undefined:
            break
    raise Unsolved(f"a limit in {x.value} could not be found")


class _TooShort(Exception):
    pass


class _Size(NamedTuple):
    growth: Expr = ZERO
    power: Expr = ZERO
    log_power: Expr = ZERO
    loglog_power: Expr = ZERO

    def times(self, other: _Size) -> _Size:
        return _Size(*[a + b for a, b in zip(self, other, strict=True)])

    def to_the(self, k: Expr) -> _Size:
        return _Size(*[add(*[k * term for term in part.terms]) for part in self])

    def written(self) -> Expr:
        return exp(self.growth) * _W**self.power * log(_W) ** self.log_power * log(log(_W)) ** self.loglog_power


_UNIT, _LOG, _LOGLOG = _Size(), _Size(log_power=ONE), _Size(loglog_power=ONE)
_Term = tuple[Expr, _Size]


class _Series(NamedTuple):
    terms: list[_Term]
    error: _Size | None = None


class _Expander:
    def __init__(self, facts: Facts, length: int) -> None:
        self.facts, self.length = facts, length
        self.known: dict[Expr, _Series] = {}

    def limit(self, e: Expr) -> Expr:
        series = self.expand(e)
        for c, size in series.terms:
            if (trend := self.compare(size, _UNIT)) <= 0:
                return c if trend == 0 else ZERO
            if sign := self.facts.sign(c):
                return INF if sign > 0 else MINUS_INF
        if series.error is not None and self.compare(series.error, _UNIT) >= 0:
            raise _TooShort
        return ZERO

    def compare(self, a: _Size, b: _Size) -> int:
        if a.growth is not b.growth and (lead := self.leading(self.expand(a.growth - b.growth))) is not None:
            return self.facts.sign(lead[0][0])
        return next((s for p, q in zip(a[1:], b[1:], strict=True) if p is not q and (s := self.facts.sign(p - q))), 0)

    def leading(self, series: _Series) -> tuple[_Term, _Series] | None:
        """The first term that is not 0, and the rest divided by it. None if the series is exactly 0."""
        for k, (c, size) in enumerate(series.terms):
            if self.facts.sign(c):
                rest = _Series(series.terms[k + 1 :], series.error)
                return (c, size), self.product(rest, _Series([(1 / c, size.to_the(-ONE))]))
        if series.error is not None:
            raise _TooShort
        return None

    def gathered(self, terms: list[_Term], errors: list[_Size | None]) -> _Series:
        spend()
        by_size = cmp_to_key(self.compare)
        error = max((size for size in errors if size is not None), key=by_size, default=None)
        groups: list[tuple[list[Expr], _Size]] = []
        for c, size in sorted(terms, key=lambda term: by_size(term[1]), reverse=True):
            if error is not None and self.compare(size, error) <= 0:
                break
            if not groups or self.compare(size, groups[-1][1]):
                groups.append(([], size))
            groups[-1][0].append(c)
        kept = [(c, size) for parts, size in groups if (c := cancel(self.facts.normal(add(*parts)))) is not ZERO]
        room = self.length + 2
        return _Series(kept[:room], kept[room][1]) if len(kept) > room else _Series(kept, error)

    def total(self, parts: list[_Series]) -> _Series:
        return self.gathered([term for part in parts for term in part.terms], [part.error for part in parts])

    def product(self, a: _Series, b: _Series) -> _Series:
        errors = [
            one.error.times(size)
            for one, other in ((a, b), (b, a))
            if one.error is not None and (size := other.terms[0][1] if other.terms else other.error) is not None
        ]
        return self.gathered([(c * d, m.times(n)) for c, m in a.terms for d, n in b.terms], [*errors])

    def taylor(self, small: _Series, coefficient: Callable[[int], Expr]) -> _Series:
        """The sum of coefficient(k) * small^k, for a series that tends to 0."""
        parts, raised = [], _Series([(ONE, _UNIT)])
        for k in range(self.length):
            parts.append(self.product(raised, _Series([(coefficient(k), _UNIT)])))
            raised = self.product(raised, small)
            if not raised.terms and raised.error is None:
                break
        return self.total([*parts, _Series([], raised.terms[0][1] if raised.terms else raised.error)])

    def parts(self, series: _Series) -> tuple[list[_Term], Expr, _Series]:
        """Its terms that grow, its constant, and what tends to 0."""
        if series.error is not None and self.compare(series.error, _UNIT) >= 0:
            raise _TooShort
        trends = [self.compare(size, _UNIT) for _, size in series.terms]
        groups = [[t for t, trend in zip(series.terms, trends, strict=True) if trend == k] for k in (1, 0, -1)]
        return groups[0], add(*[c for c, _ in groups[1]]), _Series(groups[2], series.error)

    def expand(self, e: Expr) -> _Series:
        if e not in self.known:
            self.known[e] = self._expand(e)
        return self.known[e]

    def _expand(self, e: Expr) -> _Series:
        op, args = e.op, e.args
        if op == "order":
            lead = self.leading(self.expand(e.argument))
            return _Series([], lead[0][1] if lead else None)
        if e is _W:
            return _Series([(ONE, _Size(power=ONE))])
        if not (e.has(_W) or "order" in e.ops):
            return _Series([] if e is ZERO else [(e, _UNIT)])
        if op == "add":
            return self.total([self.expand(term) for term in args])
        if op == "mul" or (op == "pow" and e.exponent.is_integer and 0 < e.exponent.value <= 4):
            first, *others = map(self.expand, args if op == "mul" else [e.base] * e.exponent.value)
            for other in others:
                first = self.product(first, other)
            return first
        if op == "pow":
            if e.base is E or e.exponent.has(_W):
                return self._moving_power(e.base, e.exponent)
            return self._power(self.expand(e.base), e.exponent)
        if op == "log":
            return self._logarithm(e.argument)
        if op == "sum" and is_finite(e.high) and not any(arg.has(_W) for arg in e.span):
            return self._sum(e)
        if (function := RECORDS.get(op)) is not None:
            if function.pieces:  # the switch keeps one sign from some w on
                return self.expand(function.pieces.formula(self._sign(function.pieces.switch(*args)), *args))
            if function.definition:
                return self.expand(by_definition(e))
            moving = [place for place, arg in enumerate(args) if arg.has(_W)]
            if (function.derivatives or function.asymptotes) and len(moving) == 1:
                return self._function(e, moving[0])
        raise Unsolved(f"no rule gives the limit of `{op}`")

    def _sign(self, e: Expr) -> int:
        lead = self.leading(self.expand(e))
        return self.facts.sign(lead[0][0]) if lead else 0

    def _moving_power(self, base: Expr, exponent: Expr) -> _Series:
        """Of a negative base only the size is known, since its sign may alternate."""
        sign = 1 if base is E else self._sign(base)
        if sign == 0 and self._sign(exponent) > 0:
            return _Series([])
        size = self._exponential(self.expand(exponent * log(sign * base)))
        return size if sign > 0 else _Series([], size.terms[0][1] if size.terms else size.error)

    def _power(self, base: _Series, k: Expr) -> _Series:
        lead = self.leading(base)
        if lead is None:
            return self.expand(self.facts.normal(ZERO**k))
        (c, size), rest = lead
        binomials = self.taylor(rest, lambda j: math.prod([(k - m) / (m + 1) for m in range(j)], start=ONE))
        return self.product(_Series([(c**k, size.to_the(k))]), binomials)

    def _exponential(self, exponent: _Series) -> _Series:
        growing, constant, small = self.parts(exponent)
        size = _UNIT
        for c, own in growing:
            if self.compare(own, _LOG) < 0 and own != _LOGLOG:
                raise Unsolved("a limit needs a scale of growth that is not supported")
            if self.compare(own, _LOG) == 0:  # exp(c log w) is w^c
                size = size.times(_Size(power=c))
            elif own == _LOGLOG:
                size = size.times(_Size(log_power=c))
            else:
                size = size.times(_Size(growth=c * own.written()))
        return self.product(_Series([(exp(constant), size)]), self.taylor(small, lambda j: ONE / math.factorial(j)))

    def _logarithm(self, u: Expr) -> _Series:
        if u.op == "gamma" and self.limit(u.argument) is INF:
            return self.expand(stirling(u.argument))
        lead = self.leading(self.expand(u))
        if lead is None or lead[0][1].loglog_power is not ZERO or self.facts.sign(lead[0][0]) < 0:
            raise Undefined("no expansion of this logarithm")
        (c, size), rest = lead
        own = _Series([(size.power, _LOG), (size.log_power, _LOGLOG), (log(c), _UNIT)])
        tail = self.taylor(rest, lambda j: num((-1) ** (j + 1)) / j if j else ZERO)
        return self.total([self.expand(size.growth), own, tail])

    def _function(self, e: Expr, place: int) -> _Series:
        """Of the argument at that place."""
        function, argument = RECORDS[e.op], e.args[place]
        target, asymptotes = self.limit(argument), function.asymptotes
        if place < len(e.args) - 1:
            asymptotes = {end: form for (own, end), form in function.other_asymptotes.items() if own == place}
        for end, form in asymptotes.items():
            if end is target or (is_finite(end) and is_finite(target) and self.facts.sign(target - end) == 0):
                return self.expand(form(*e.args))
        forms = [rebuild(e, (*e.args[:place], _T, *e.args[place + 1 :]))]
        if not is_finite(target) or not self.facts.proves(substitute(domain(derivative(forms[0], _T)), {_T: target})):
            raise Unsolved(f"no rule gives this limit of `{e.op}`")
        for _ in range(self.length):
            forms.append(derivative(forms[-1], _T))
        small = self.expand(argument - target)
        return self.taylor(self.parts(small)[2], lambda j: substitute(forms[j], {_T: target}) / math.factorial(j))

    def _sum(self, e: Expr) -> _Series:
        """Term by term, which needs every term to have an expansion of the same form."""
        body, index, low, high = e.args
        series = _Expander(aggregates.term_facts(e, self.facts), self.length).expand(body)
        sizes = [size for _, size in series.terms] + ([series.error] if series.error else [])
        if not any(part.has(index) for size in sizes for part in size):
            return self.gathered([(aggregate("sum", c, index, high, low), m) for c, m in series.terms], [series.error])
        # c[i] exp(g[i] w): the terms with the greatest g[i] outgrow the others by more than any power of w
        (c, size), *others = series.terms or [(ZERO, _UNIT)]
        rates = coefficients(size.growth, _W) or {}
        if not others and series.error is None and set(rates) == {1} and not any(p.has(index) for p in size[1:]):
            top = self.facts.normal(aggregate("greatest", rates[1], index, high, low))
            scale, core = aggregates.split_off_constant(rates[1], index)
            if not (c := substitute(c, {core: top / scale})).has(index):
                count = call("max", 1, aggregate("sum", indicator(eq(rates[1], top)), index, high, low))
                size = size._replace(growth=top * _W)
                return self.gathered([(c * count, size)], [size.times(_Size(power=num(-self.length)))])
        raise Unsolved("the limit of a sum depends on its terms in a way that no rule covers")
