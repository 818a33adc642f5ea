"""Whether a formula in one variable, with a number for every other name, is a distribution.

Its sign is tried at a few points, and its total is enclosed in a ball. So a success is not a proof. Where no bound on
an infinite tail is found, the tail is neglected if the formula is negligible at each of several far points.
"""

import math
from contextlib import suppress
from fractions import Fraction
from typing import Literal, NamedTuple

from flint import arb, fmpq

from symlik.analysis.charts.cells import Interval
from symlik.kernel.algebra.gammas import without_binomials
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Exhausted, spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, MINUS_INF, ZERO, Expr, TooLarge, Undefined, is_finite, num
from symlik.kernel.functions import integral
from symlik.kernel.functions.enclosures import Imprecise, Value
from symlik.kernel.numeric.balls import Scope, precision
from symlik.kernel.numeric.quadrature.growth import Growth, NoBound
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.limits import limit
from symlik.kernel.prover.numbers import Point
from symlik.models.laws.supports import intervals_of

Kind = Literal["valid", "unknown", "negative", "undefined", "empty", "total"]
_BITS = 56
_CLOSE = fmpq(1, 1000)
_FAR = [64 * 4**k for k in range(6)]
_NEGLIGIBLE = arb(2) ** -60
_TERMS = (64, 512, 4096)
_PLACES = [num(Fraction(k, 97)) for k in (2, 23, 47, 71, 95)]  # within (0, 1), and unlikely to be a pole


class Validity(NamedTuple):
    kind: Kind
    amount: str = ""  # a total other than 1, in words


def diverges(f: Expr, x: Expr, part: Interval, discrete: bool, facts: Facts) -> bool:
    """Whether f is shown to be no smaller than c/|x| towards an infinite end, or than c/|x - a| towards an end a."""
    for end, side in ((part.low, 1), (part.high, -1)):
        if discrete and is_finite(end):
            continue
        distance = side * (x - end) if is_finite(end) else -side * x
        try:
            if facts.sign(limit(without_binomials(f) * distance, x, end, side, facts)) > 0:
                return True
        except Exhausted:
            raise
        except (Unsolved, Undefined):
            continue
    return False


def trial(f: Expr, support: Expr, x: Expr, discrete: bool, is_rounded: bool) -> Validity:
    """With a constant that may have been typed rounded, a total within 1/1000 of 1 passes."""
    slack = _CLOSE if is_rounded else fmpq(0)
    facts = Facts.of()
    parts = intervals_of(support, x, discrete, facts)
    parts = [part for part in parts if facts.compare(part.low, part.high) < discrete]
    if not parts:
        return Validity("empty")
    try:
        if any(Point({x.value: place}).sign(f) < 0 for part in parts for place in _places(part, discrete)):
            return Validity("negative")
    except Undefined:
        return Validity("undefined")
    if any(diverges(f, x, part, discrete, facts) for part in parts):
        return Validity("total", "infinity")
    if discrete:
        return _of_a_series(f, x, parts, slack)
    totals, rests = zip(*[_integral(f, x, part) for part in parts], strict=True)
    return _judged(sum(totals), sum(rests), slack)


def _integral(f: Expr, x: Expr, part: Interval) -> tuple[Value, Value]:
    """Over all or most of the part, with a bound on what is left out."""
    try:
        return Point().ball(integral(f, x, part.low, part.high), _BITS), arb(0)
    except Exhausted:
        raise
    except Unsolved:
        centre = next((end for end in (part.low, part.high) if is_finite(end)), ZERO)
    low = part.low if is_finite(part.low) else centre - _FAR[0]
    high = part.high if is_finite(part.high) else centre + _FAR[0]
    sides = [side for end, side in ((part.low, -1), (part.high, 1)) if not is_finite(end)]
    beyond = [Point({x.value: centre + side * distance}).ball(f) for side in sides for distance in _FAR]
    is_negligible = all(abs(value) < _NEGLIGIBLE for value in beyond)
    return Point().ball(integral(f, x, low, high), _BITS), _CLOSE / 4 if is_negligible else arb("inf")


def _places(part: Interval, discrete: bool) -> list[Expr]:
    low, high = part.low, part.high
    if discrete:
        starts = [(end, side) for end, side in ((low, 1), (high, -1)) if is_finite(end)] or [(ZERO, 1), (ZERO, -1)]
        counts = [start + side * step for start, side in starts for step in range(8)]
        return [k for k in counts if Point().holds(part.condition(k))]
    if is_finite(low) and is_finite(high):
        return [low + (high - low) * u for u in _PLACES]
    distances = [u / (1 - u) for u in _PLACES]
    above = [(low if is_finite(low) else ZERO) + distance for distance in distances]
    below = [(high if is_finite(high) else ZERO) - distance for distance in distances]
    return above * (high is INF) + below * (low is MINUS_INF)


def _judged(most: Value, rest: Value, slack: Value) -> Validity:
    """A total that is `most`, and no more than `rest` besides."""
    total = most + arb(0, rest)
    if most > 1 + slack and not rest < _CLOSE:
        return Validity("total", f"at least {math.floor(100 * float(most.lower().min(10**6))) / 100:g}")
    if abs(total - 1) > slack:
        digits = max(1, min(6, total.rel_accuracy_bits() * 3 // 10))
        if abs(total - 1) < 10.0 ** (1 - digits):
            return Validity("total", f"about 1 {'+' if total > 1 else '-'} {float(abs(total - 1)):.1g}")
        return Validity("total", f"about {total.mid().str(digits, radius=False)}")
    return Validity("valid" if abs(total - 1) < _CLOSE else "unknown")


def _of_a_series(f: Expr, k: Expr, parts: list[Interval], slack: Value) -> Validity:
    """With more and more terms. Those that are left out are bounded, if they can be."""
    runs = []
    for part in parts:
        if part.low is MINUS_INF:
            last = part.high if is_finite(part.high) else ZERO
            runs.append((substitute(f, {k: -k}), -last, INF))
            runs += [(f, last + 1, INF)] * (part.high is INF)
        else:
            runs.append((f, part.low, part.high))
    for count in _TERMS:
        with precision(_BITS):
            sums, rests = zip(*[_partial_sum(g, k, low, high, count) for g, low, high in runs], strict=True)
        if sum(rests) < _CLOSE / 4:
            break
    return _judged(sum(sums), sum(rests), slack)


def _partial_sum(f: Expr, k: Expr, low: Expr, high: Expr, count: int) -> tuple[Value, Value]:
    """Of the first terms, with a bound on the others."""
    scope = Scope({})
    first = scope.integer(low)
    last = max(first, 0) + count
    is_complete = is_finite(high) and scope.integer(high) <= last
    last = scope.integer(high) if is_complete else last
    spend((last - first) // 4)
    try:
        total = sum((scope.bind(k, fmpq(j)).value(f) for j in range(first, last + 1)), arb(0))
    except Imprecise:
        raise Unsolved("a term of a series has no certified digits") from None
    rest = arb(0) if is_complete else arb("inf")
    if high is INF:
        with suppress(NoBound, TooLarge):
            rest = Growth(k, last, scope.value).tail(without_binomials(f))
    return total, rest
