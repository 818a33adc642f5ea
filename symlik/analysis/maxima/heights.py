"""The height at a point, and the highest of several."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from symlik.analysis.maxima.records import Choice, Peak, Piece
from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.rational import factored
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, MINUS_INF, ZERO, Expr, Undefined, add, exp, is_finite, mul
from symlik.kernel.expr.conditions import branches_of
from symlik.kernel.prover.cases import briefly
from symlik.kernel.prover.equivalents import same_sign
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.signs import SIGN_OF
from symlik.kernel.prover.sums import holds_in_a_sum, without_cancelling_terms

_TRANSCENDENTAL = frozenset({"log", "e", "root", "gamma"})
_MOST_SPLIT = 2  # more candidates than this are compared on data, as their orderings are too many to list


def height_at(height: Expr, x: Expr, point: Expr, facts: Facts) -> Expr | None:
    """MINUS_INF where a factor vanishes, and None at a pole."""
    if not height.has(x):
        return height
    try:
        values = [_term_at(term, x, point, facts) for term in height.terms]
    except Undefined:
        return None
    return MINUS_INF if MINUS_INF in values else facts.normal(add(*values))


def _term_at(term: Expr, x: Expr, point: Expr, facts: Facts) -> Expr:
    there = {x: point}
    special = [factor for factor in term.factors if factor.op in ("log", "cases", "add") and factor.has(x)]
    if len(special) == 1 and "log" in special[0].ops:
        factor = special[0]
        weight = facts.normal(substitute(mul(*[f for f in term.factors if f is not factor]), there))
        if weight is ZERO:
            return ZERO
        if factor.op == "cases":
            taken = [value for value, condition in branches_of(factor) if facts.decide(substitute(condition, there))]
            value = height_at(taken[0], x, point, facts) if taken else None
        elif factor.op == "add":
            value = height_at(factor, x, point, facts)
        else:
            value = substitute(factor, there) if facts.sign(substitute(factor.argument, there)) else MINUS_INF
        if value is None or (value is MINUS_INF and facts.sign(weight) < 0):
            raise Undefined("a pole")
        if value is not MINUS_INF:
            return weight * value
        return MINUS_INF if facts.sign(weight) else ZERO  # 0 log 0 is 0
    if holds_in_a_sum(term, x) and not facts.proves(substitute(domain(term), there)):
        raise Unsolved(f"a sum over the data may be undefined at an end of the range of {x.value}")
    return substitute(term, there)


def as_powers(height: Expr) -> Expr:
    """The exponential of a height, as a product of powers, which has a value even where it is 0."""
    factors = []
    for term in height.terms:
        logs = [factor for factor in term.factors if factor.op == "log"]
        factors.append(logs[0].argument ** (term / logs[0]) if len(logs) == 1 else exp(term))
    return mul(*factors)


def peaks_of(piece: Piece, choice: Choice, height: Expr, attained: bool = True) -> list[Peak]:
    return [Peak((choice, *way), height, attained and piece.attained) for way in piece.ways]


def highest(candidates: Iterable[Peak], facts: Facts, may_defer: bool) -> tuple[tuple[Peak, ...], bool]:
    """The peaks that no other is higher than, and whether they are shown to tie."""
    peaks = list(dict.fromkeys(peak for peak in candidates if peak.height is not MINUS_INF))
    if unbounded := [peak for peak in peaks if peak.height is INF]:
        return (replace(unbounded[0], attained=False),), True
    levels = list(dict.fromkeys(peak.height for peak in peaks))
    kept: list[Expr] = []
    tied = True
    for level in levels:
        orders = [_compare(level, other, facts, may_defer, len(levels)) for other in kept[: 1 if tied else 8]]
        if -1 not in orders:
            if tied and orders == [1]:  # higher than one of them, and so than all
                beaten = kept
            else:
                beaten = [other for other, order in zip(kept, orders, strict=False) if order == 1]
            kept = [other for other in kept if other not in beaten] + [level]
            tied = len(kept) == 1 or (tied and None not in orders)
    best = [peak for peak in peaks if peak.height in kept]
    attained = [peak for peak in best if peak.attained]
    if tied and attained:  # a supremum that is attained somewhere is a maximum
        return tuple(attained), True
    return tuple(best), tied


def _compare(a: Expr, b: Expr, facts: Facts, may_defer: bool, count: int) -> int | None:
    if not (is_finite(a) and is_finite(b)):
        return facts.compare(a, b)
    if not may_defer:
        return facts.sign(without_cancelling_terms(a - b, facts))
    return briefly(facts, partial(_plain_sign, a - b, count <= _MOST_SPLIT), Seconds.left_to_data)


def _plain_sign(gap: Expr, may_split: bool, facts: Facts) -> int | None:
    """The sign, if it is proved, or if the conditions that it depends on are algebraic."""
    gap = without_cancelling_terms(gap, facts)
    if (sign := SIGN_OF.get(facts.signs(gap))) is not None:
        return sign
    factors = [same_sign(factor, facts) or factor for factor, _ in factored(gap)[1] if factor.free]
    is_plain = factors and all(_TRANSCENDENTAL.isdisjoint(factor.ops) for factor in factors)
    return facts.sign(gap) if is_plain and may_split else None
