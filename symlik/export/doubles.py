"""Formulas rewritten so that doubles get them right.

Range. A quantity that can be huge or tiny is held as a pair (m, s) that stands for m exp(s). The s of a quotient
cancel, a sum is scaled by its largest term, and a logarithm or a sign never needs exp(s) at all.

Ties. A comparison that is exact in doubles is left alone, and one that says that a sample is constant becomes
min = max. In any other, a difference that is within the rounding error of its terms counts as 0.

The result has nodes named after routines (ROUTINES), so it is only fit to be lowered. An `integral` whose body is
`peak(s)` stands for about the greatest value of s.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from symlik.algebra.aggregates import as_spread, term_facts
from symlik.algebra.budget import budget
from symlik.algebra.calculus import domain
from symlik.algebra.conditions import MASKS, TRUE, branches_of, cases, difference, ge, gt, le, negate, relation
from symlik.algebra.expr import (
    AGGREGATES,
    BINDERS,
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    E,
    Expr,
    TooLarge,
    Undefined,
    add,
    exp,
    is_finite,
    log,
    mul,
    node,
    num,
    partition,
    split_coefficient,
    split_power,
)
from symlik.algebra.facts import Facts
from symlik.algebra.functions import aggregate, call
from symlik.algebra.rational import factored
from symlik.algebra.rewrite import rebuild
from symlik.errors import Unsolved
from symlik.writing.notation.ordering import is_negative

ROUTINES = frozenset(
    {"denoised", "difference", "snapped", "log0", "xlogy", "log1p_exp", "expm1", "log1p", "lgamma", "peak"}
)
_GAMMAS = frozenset({"gamma", "factorial", "binomial"})
_SELECTIONS = frozenset({"greatest", "least", "ranked", "abs", "max", "min"})
_T = TypeVar("_T")
Scaled = tuple[Expr, Expr]


def attempt(work: Callable[[], _T], seconds: float = 0.5) -> _T | None:
    """For work that only chooses between equal forms, and so may fail."""
    try:
        with budget(seconds):
            return work()
    except (Unsolved, Undefined, TooLarge):
        return None


def routine(op: str, *args: Expr) -> Expr:
    return node(op, args)


@dataclass(frozen=True)
class Doubles:
    facts: Facts
    is_height: bool = False  # a logarithm may be that of 0
    has_ties: bool = True  # False where equality has probability 0, and is not worth a tolerance

    def given(self, *conditions: Expr) -> Doubles:
        return replace(self, facts=attempt(lambda: self.facts.given(*conditions)) or self.facts)

    def proves(self, condition: Expr) -> bool:
        if condition is TRUE or not ROUTINES.isdisjoint(condition.ops) or "verbatim" in condition.ops:
            return condition is TRUE
        return bool(attempt(lambda: self.facts.proves(condition)))

    def inside(self, binder: Expr) -> Doubles:
        _, variable, low, high = binder.args[:4]
        if binder.op in ("root", "integral"):
            return self.given(gt(variable, low), gt(high, variable))
        return replace(self, facts=attempt(lambda: term_facts(binder, self.facts)) or Facts.of())

    def value(self, e: Expr) -> Expr:
        op = e.op
        if not e.args or not e.free:
            return e
        if op in MASKS:
            return self._relation(e)
        if op in ("and", "or"):  # what needs nothing comes first, since it may be what the rest needs
            return rebuild(e, [self.value(c) for c in sorted(e.args, key=lambda c: domain(c) is not TRUE)])
        if op == "log":
            return self.logarithm(e.args[0])
        if op == "cases":
            return self._cases(e)
        if op in ("floor", "ceil") and not self._is_ratio_of_integers(e.args[0]):
            return node(op, (routine("snapped", self.value(e.args[0])),))
        if op in ("mul", "pow", "product", "integral") and _needs_scale(e):
            m, s = self.scaled(e, may_vanish=True)
            return m * exp(s)
        return self._plain(e)

    def _plain(self, e: Expr) -> Expr:
        op, args = e.op, e.args
        if op in BINDERS:
            inner = self.inside(e)
            body = inner.scaled(args[0])[0] if op == "root" else inner.value(args[0])
            return node(op, (body, args[1], *map(self.value, args[2:])))
        if op == "add":
            return _with_expm1(add(*map(self.value, args)))
        if op == "mul" and (logs := [f for f in args if f.op == "log" and not self.proves(gt(f.args[0], 0))]):
            weight = e / logs[0]
            if weight.free:
                return routine("xlogy", self.value(weight), self.value(logs[0].args[0]))
        if op == "pow" and args[1] is HALF and any(map(is_negative, args[0].terms)) and args[0].op == "add":
            return call("max", 0, self.value(args[0])) ** HALF
        return rebuild(e, [self.value(arg) for arg in args]) if args else e

    def _cases(self, e: Expr) -> Expr:
        branches, rest = [], self
        for value, condition in branches_of(e):
            branches.append((rest.given(condition).value(value), rest.value(condition)))
            rest = rest.given(negate(condition))
        return cases(*branches)

    def _is_ratio_of_integers(self, e: Expr) -> bool:
        """One division of integers is correctly rounded, so it never crosses an integer."""
        bases = [split_power(factor) for factor in split_coefficient(e)[1].factors]
        return all(exponent.is_integer and self.facts.is_whole(base) for base, exponent in bases)

    # Range

    def logarithm(self, u: Expr) -> Expr:
        m, s = self.scaled(u, may_vanish=self.is_height)
        if m.free and self.is_height and not self.proves(gt(u, 0)):
            return routine("log0", m) + s
        if m.op == "add" and m.args[0] is ONE and m.free:
            return routine("log1p", m - 1) + s
        return log(m) + s

    def scaled(self, e: Expr, may_vanish: bool = False) -> Scaled:
        """(m, s) with e = m exp(s). With `may_vanish`, s may be -infinity."""
        op = e.op
        if not _may_be_extreme(e):
            return self.value(e), ZERO
        if op == "num":
            return num(1 if e.value > 0 else -1), log(call("abs", e))
        if (other := _rearranged(e)) is not e:
            return self.scaled(other, may_vanish)
        if op == "mul":
            pairs = [self.scaled(factor, may_vanish) for factor in e.args]
            if any(s is not ZERO for _, s in pairs):
                return mul(*[m for m, _ in pairs]), _shortest_scale(add(*[s for _, s in pairs]))
        if op == "pow" and (pair := self._scaled_power(e.args[0], e.args[1], may_vanish)):
            return pair
        if op == "add" and (pair := self._scaled_sum([self.scaled(term) for term in e.args])):
            return pair
        if op in ("sum", "mean", "product") and is_finite(e.args[3]) and (pair := self._scaled_aggregate(e)):
            return pair
        if op == "integral":
            m, s = self.inside(e).scaled(e.args[0])
            span = (e.args[1], *map(self.value, e.args[2:]))
            varying, fixed = partition(s.terms, e.args[1].free)[::-1]
            top = node(op, (routine("peak", add(*varying)), *span)) if varying else ZERO
            return node(op, (m * exp(add(*varying) - top), *span)), add(top, *fixed)
        if op in _GAMMAS and (s := self._log_gamma(e)):
            return ONE, s
        return self._plain(e) if op in ("mul", "pow", "product") else self.value(e), ZERO

    def _scaled_power(self, base: Expr, exponent: Expr, may_vanish: bool) -> Scaled | None:
        if base is E:
            return ONE, self.value(exponent)
        if exponent.op == "num":
            m, s = self.scaled(base)
            return m**exponent, exponent * s
        if self.proves(gt(base, 0)):
            return ONE, self.value(exponent) * self.logarithm(base)
        if may_vanish and self.proves(ge(base, 0)):
            return ONE, routine("xlogy", self.value(exponent), self.value(base))
        return None

    def _scaled_sum(self, pairs: list[Scaled]) -> Scaled | None:
        scales = list(dict.fromkeys(s for _, s in pairs))
        top = next((s for s in scales if all(s is other or self.proves(le(other, s)) for other in scales)), None)
        if top is ZERO:
            return None
        if top is None and all(m.op == "num" and m.value > 0 for m, _ in pairs):
            top, *others = sorted((s + log(m) for m, s in pairs), key=lambda s: len(s.key))
            for other in others:
                top += routine("log1p_exp", other - top)
            return ONE, top
        top = top or call("max", *scales)
        return _with_expm1(add(*[m * exp(s - top) for m, s in pairs])), top

    def _scaled_aggregate(self, e: Expr) -> Scaled | None:
        body, index, low, high = e.args
        inner, low, high = self.inside(e), self.value(low), self.value(high)
        if e.op == "product":
            is_positive = inner.proves(gt(body, 0))
            return (ONE, aggregate("sum", inner.logarithm(body), index, high, low)) if is_positive else None
        m, s = inner.scaled(body)
        is_bounded = all(is_negative(term) and split_coefficient(term)[1].op == "log1p_exp" for term in s.terms)
        top = ZERO if is_bounded else aggregate("greatest", s, index, high, low)
        return aggregate(e.op, m * exp(s - top), index, high, low), top

    def _log_gamma(self, e: Expr) -> Expr | None:
        if e.op == "binomial":
            n, k = e.args
            terms = [(1, n + 1), (-1, k + 1), (-1, n - k + 1)]
        else:
            terms = [(1, e.args[0] + int(e.op == "factorial"))]
        if e.op == "binomial" and not all(self.proves(gt(x, 0)) for _, x in terms):
            return None
        return add(*[sign * routine("lgamma", self.value(x)) for sign, x in terms])

    # Ties

    def _relation(self, e: Expr) -> Expr:
        (left, right), mask = e.args, MASKS[e.op]
        if (_is_exact(left) and _is_exact(right)) or (self.facts.is_whole(left) and self.facts.is_whole(right)):
            return relation(self.value(left), mask, self.value(right))
        gap = difference(e)
        if not AGGREGATES.isdisjoint(gap.ops) and (
            spread := attempt(lambda: as_spread(self.facts.normal(gap), self.facts))
        ):
            above, below = sorted(spread.terms, key=is_negative)
            return relation(self.value(above), mask, self.value(-below))
        if _may_be_extreme(gap) and self.proves(gt(left, 0)) and self.proves(gt(right, 0)):
            left, right = self.logarithm(left), self.logarithm(right)
        elif _may_be_extreme(gap):
            left, right = self.scaled(gap)[0], ZERO
        else:
            left, right = self.value(left), self.value(right)
        if not self.has_ties or not (left - right).free:
            return relation(left, mask, right)
        if ZERO not in (left, right) and all(len(side.terms) == 1 for side in (left, right)):
            return relation(routine("difference", left, right), mask)
        clean = denoised(left - right)
        return relation(left, mask, right) if clean is left - right else relation(clean, mask)


def denoised(e: Expr) -> Expr:
    """With each sum whose cancellation could make it 0 guarded, so that it is 0 where it should be."""
    if e.op == "mul":
        return mul(*map(denoised, e.args))
    if e.op == "abs" or (e.op == "pow" and e.args[1].op == "num" and e.args[1].value > 0):
        return rebuild(e, (denoised(e.args[0]), *e.args[1:]))
    if e.op in ("sum", "mean", "greatest", "least"):
        return rebuild(e, (denoised(e.args[0]), *e.args[1:]))
    if e.op != "add" or (len(e.args) == 2 and all(map(_is_exact, e.args))):
        return e
    if len(e.args) == 2 and not any(factor.op == "add" for term in e.args for factor in term.factors):
        first, second = sorted(e.args, key=is_negative)
        return routine("difference", first, -second)
    return routine("denoised", e, add(*map(size_of, e.args)))


def size_of(e: Expr, variable: Expr | None = None) -> Expr:
    """The total magnitude of the terms that `e` adds up, including those of sums that hold the variable."""
    if e.op == "add" and not all(map(_is_exact, e.args)):
        return add(*[size_of(term, variable) for term in e.args])
    if e.op == "mul":
        return mul(*[size_of(factor, variable) for factor in e.args])
    if e.op in ("sum", "mean") and variable is not None and e.has(variable):
        return rebuild(e, (size_of(e.args[0], variable), *e.args[1:]))
    return e if _is_plainly_nonnegative(e) else call("abs", e)


def _is_plainly_nonnegative(e: Expr) -> bool:
    base, exponent = split_power(e)
    if e.op in ("add", "mul", "sum", "mean"):
        return all(map(_is_plainly_nonnegative, e.args[:1] if e.op in BINDERS else e.args))
    if e.op == "pow":
        return base is E or (exponent.is_integer and exponent.value % 2 == 0) or _is_plainly_nonnegative(base)
    return e.op in ("abs", "indicator", "log1p_exp") or (e.op == "num" and e.value >= 0)


def _with_expm1(e: Expr) -> Expr:
    """exp(u) - 1 loses its digits for small u."""
    if e.op == "add" and len(e.args) == 2 and e.args[0] in (ONE, MINUS_ONE):
        base, exponent = split_power(e.args[1] * -e.args[0])
        if base is E:
            return -e.args[0] * routine("expm1", exponent)
    return e


def _shortest_scale(s: Expr) -> Expr:
    """By log(1 + exp(u)) = u + log(1 + exp(-u)), so that large terms cancel here and not in doubles."""
    for term in s.terms:
        c, rest = split_coefficient(term)
        if rest.op == "log1p_exp":
            u = rest.args[0]
            other = add(s, -term, *[c * part for part in u.terms], c * routine("log1p_exp", -u))
            s = other if len(other.terms) < len(s.terms) else s
    return s


def _rearranged(e: Expr) -> Expr:
    """So that extreme parts can cancel: 1 - 1/(1 + exp(u)) as one fraction, and a factor taken inside a sum."""
    if e.op == "mul":
        sums = [factor for factor in e.args if factor.op in ("sum", "mean") and _may_be_extreme(factor)]
        outside = mul(ONE, *[f for f in e.args if _may_be_extreme(f) and AGGREGATES.isdisjoint(f.ops)])
        if len(sums) == 1 and outside is not ONE and not outside.has(sums[0].args[1]):
            inside = rebuild(sums[0], (outside * sums[0].args[0], *sums[0].args[1:]))
            return mul(inside, *[f for f in e.args if f is not sums[0] and f not in outside.factors])
    below = [f.args[0] for term in e.terms for f in term.factors if f.op == "pow" and is_negative(f.args[1])]
    if AGGREGATES.isdisjoint(e.ops) and e.op in ("add", "mul") and any(map(_has_inner_fraction, [e, *below])):
        found = attempt(lambda: factored(e))
        fraction = found and mul(num(found[0]), *[factor**k for factor, k in found[1]])
        if fraction and not any(_has_inner_fraction(split_power(f)[0]) for f in fraction.factors):
            return fraction
    return e


def _has_inner_fraction(e: Expr) -> bool:
    """Whether it is a number plus a multiple of one over an extreme sum."""
    if e.op != "add" or len(e.args) != 2 or e.args[0].op != "num":
        return False
    powers = map(split_power, e.args[1].factors)
    return any(base.op == "add" and is_negative(k) and _may_be_extreme(base) for base, k in powers)


def _is_exact(e: Expr) -> bool:
    """Whether it is an argument or a literal, or is picked from among them without any rounding."""
    c, rest = split_coefficient(e)
    if rest.op in _SELECTIONS:
        return c in (1, -1) and all(map(_is_exact, rest.args[:1] if rest.op in BINDERS else rest.args))
    return rest is ONE or (c in (1, -1) and rest.op in ("sym", "item"))


def _may_be_extreme(e: Expr) -> bool:
    op, args = e.op, e.args
    if op == "num":
        return bool(abs(e.value.numerator.bit_length() - e.value.denominator.bit_length()) > 500)
    if op == "pow":
        is_large = args[1].op == "num" and abs(args[1].value) > 100
        return bool(args[1].free) or (is_large and args[0] is E) or _may_be_extreme(args[0])
    if op in ("add", "mul", "sum", "mean", "integral"):
        return any(map(_may_be_extreme, args if op in ("add", "mul") else args[:1]))
    return op == "product" or (op in _GAMMAS and bool(e.free))


def _needs_scale(e: Expr) -> bool:
    """Whether a part of a product or a power may leave the range of doubles when the whole does not."""
    extreme = [factor for factor in e.factors if _may_be_extreme(factor)]
    return len(extreme) > 1 or any(
        f.op in ("product", "integral") or (f.op == "pow" and _may_be_extreme(f.args[0])) for f in extreme
    )
