"""Facts, and the one prover of signs.

`signs(e)` is the set of signs that the facts do not exclude, wherever e is defined. It factors e, and for each
factor tries, in turn: certified numbers, what was assumed, a simpler expression of the same sign, the terms of a
sum, and z3 with the lemmas. `sign` and `decide` go on to split into cases: see cases.py.

A fact `every(c, i, ...)` also gives c itself, about the generic observation x[i]. Any other fact that mentions x[i]
is about one particular observation, and is set aside (`general`) while reasoning about sums.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar, TypeVar

from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.rational import Factors, factored, is_zero, product_of
from symlik.kernel.algebra.rewrite import outermost
from symlik.kernel.effort import spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, Expr, Rational, is_finite
from symlik.kernel.expr.conditions import (
    ANY,
    FALSE,
    MASKS,
    NEGATIVE,
    NIL,
    NONZERO,
    POSITIVE,
    TRUE,
    all_of,
    conjuncts,
    difference,
    eq,
    mask_of,
    mirror,
    ne,
    negate,
    relation,
)
from symlik.kernel.functions.enclosures import Imprecise, sign_of
from symlik.kernel.memo import memo
from symlik.kernel.numeric.balls import constant_value
from symlik.kernel.prover import aggregates, assumptions, equivalents, lemmas, normal
from symlik.kernel.prover.background import integrality, relevant
from symlik.kernel.prover.signs import SIGN_OF, beside_a_bound, is_single, of_base, of_power, of_product, structural
from symlik.kernel.prover.solver import Clause, encode, unsatisfiable

_T = TypeVar("_T")
_RELATIONS = frozenset(MASKS)


class Split(Exception):
    """The facts leave a question open. It is settled under each of these disjoint, exhaustive conditions."""

    def __init__(self, *alternatives: Expr) -> None:
        self.alternatives = alternatives

    def involves(self, ops: frozenset[str]) -> bool:
        """Whether it is on the sign of an expression with one of these ops."""
        return self.alternatives[0].op in MASKS and not ops.isdisjoint(self.alternatives[0].ops)


class Contradiction(Exception):
    """The facts have no solution, so the case at hand is empty."""


class Facts:
    _has_example: ClassVar[Callable[[Facts, Expr], bool]] = lambda facts, condition: False

    @classmethod
    def spare_the_solver(cls, has_example: Callable[[Facts, Expr], bool]) -> None:
        """No refutation is sought of what this finds an example of. It is not trusted: it can only stop a proof."""
        cls._has_example = has_example

    def __init__(self, equalities: dict[Expr, Expr], general: Facts | None = None) -> None:
        self.stated: tuple[Expr, ...] = ()
        self.equalities = equalities  # atoms that have been eliminated
        self.conditions: dict[Expr, None] = {}  # in normal form
        self.bounds: dict[Expr, int] = {}  # signs of irreducible factors
        self.universals: tuple[Expr, ...] = ()
        self.identities: tuple[Expr, ...] = ()  # expressions that are 0
        self.general: Facts = general or self
        self.parent: Facts | None = None
        self.normal_forms: dict[Expr, Expr] = {}
        self._signs: dict[Expr, int] = {}
        self._factor_signs: dict[Expr, int] = {}
        self._proved: dict[Expr, bool] = {}
        self._backgrounds: dict[tuple[Expr, ...], list[Clause]] = {}
        self._children: dict[tuple[Expr, ...], Facts] = {}

    @staticmethod
    def of(*conditions: Expr) -> Facts:
        return _nothing().given(*conditions)

    def given(self, *conditions: Expr, particular: bool = False) -> Facts:
        new = tuple([part for part in conjuncts(all_of(*conditions)) if part not in self.stated])
        if not new:
            return self
        if new not in self._children:
            lasting = [] if particular else [c for c in new if not assumptions.is_particular(c)]
            is_general = self.general is self and len(lasting) == len(new)
            child = assumptions.extended(self._copy(None if is_general else self.general.given(*lasting)), new)
            if len(self._children) > 256:
                self._children.clear()
            self._children[new] = child
        return self._children[new]

    def _copy(self, general: Facts | None) -> Facts:
        copy = Facts(self.equalities, general)
        copy.stated, copy.universals, copy.identities, copy.parent = self.stated, self.universals, self.identities, self
        copy.conditions, copy.bounds = dict(self.conditions), dict(self.bounds)
        return copy

    def blank(self, equalities: dict[Expr, Expr]) -> Facts:
        """Facts that know only these equations, and are as general as these."""
        return Facts(equalities, None if self.general is self else self.general)

    def record(self, condition: Expr) -> None:
        """For assumptions.py, while it builds these facts: add a condition in normal form."""
        self.conditions[condition] = None
        for cache in (self._signs, self._factor_signs, self._proved, self._children, self._backgrounds):
            cache.clear()
        self.normal_forms.clear()

    def normal(self, e: Expr) -> Expr:
        """`e` in the form that the prover works on: see normal.py."""
        return normal.normal_form(e, self)

    def is_whole(self, e: Expr) -> bool:
        return aggregates.is_whole(e, self)

    def signs(self, e: Expr) -> int:
        if e.op == "num":
            return mask_of(e.value)
        if not is_finite(e):
            return POSITIVE if e is INF else NEGATIVE
        return _remembered(self._signs, e, ANY, self._find_signs)

    def _find_signs(self, e: Expr, mask: int) -> int:
        mask &= structural(e, self)
        return mask if is_single(mask) else mask & self._signs_by_factors(*factored(self.normal(e)))

    def _signs_by_factors(self, c: Rational, factors: Factors) -> int:
        mask, unknown = mask_of(c), 0
        for factor, k in factors:
            signs = of_power(self.factor_signs(factor), k)
            mask, unknown = of_product(mask, signs), unknown + (signs & NONZERO == NONZERO)
        return self._narrowed(product_of(c, factors), mask) if unknown > 1 else mask

    def factor_signs(self, factor: Expr) -> int:
        inherited = (self.parent._factor_signs if self.parent else self.bounds).get(factor, ANY)
        return _remembered(self._factor_signs, factor, inherited, self._prove_factor)

    def _prove_factor(self, factor: Expr, mask: int) -> int:
        if is_single(mask) or is_single(mask := mask & structural(factor, self)):
            return mask
        spend()
        if (simpler := equivalents.same_sign(factor, self)) is not None:
            mask &= self.signs(simpler)
        if not is_single(mask) and factor.free:
            mask &= lemmas.signs_implied(factor, self)
        if not is_single(mask) and "sum" in factor.ops:
            mask &= aggregates.signs_from_terms(factor, self)
        for bits in () if factor.free else (256, 2048):
            if not is_single(mask) and (value := constant_value(factor, bits)) is not None:
                with suppress(Imprecise):
                    mask &= mask_of(sign_of(value))
        return self._narrowed(factor, mask)

    def _narrowed(self, e: Expr, mask: int) -> int:
        for sign in (NEGATIVE, POSITIVE, NIL):
            if sign == NIL and mask == ANY:
                break  # what takes both signs is rarely kept from 0, so that is asked only when it matters
            if mask & sign and mask != sign and self._excludes(relation(e, sign)):
                mask ^= sign
        return mask

    def defines(self, e: Expr, x: Expr) -> bool:
        """Whether e is shown to have a value, as far as that depends on x."""
        return all(self.proves(need) for need in conjuncts(domain(e)) if need.has(x))

    def proves(self, condition: Expr) -> bool:
        op = condition.op
        if op in ("true", "false"):
            return condition is TRUE
        if op in MASKS and (op != "ne" or self.signs(difference(condition)) != ANY):
            return not self.signs(difference(condition)) & ~MASKS[op]
        if op == "and":
            return all(map(self.proves, condition.args))
        return condition in self.conditions or _remembered(self._proved, condition, False, self._proves_compound)

    def _proves_compound(self, condition: Expr, _: bool) -> bool:
        if condition.op == "every":
            return aggregates.term_facts(condition, self).proves(condition.body)
        if condition.op == "or" and any(map(self.proves, condition.args)):
            return True
        is_relation = condition.op in MASKS
        return self._refutes(
            negate(normal.normal_condition(condition, self) if is_relation else self.normal(condition))
        )

    def _refutes(self, condition: Expr) -> bool:
        if condition is FALSE or negate(condition) in self.conditions:
            return True
        return self._excludes(condition)

    def _excludes(self, condition: Expr) -> bool:
        """By one bound, or else by z3, from the facts and lemmas that bear on it."""
        if self.is_seen(condition):
            return False
        if condition.op in MASKS and not MASKS[condition.op] & beside_a_bound(difference(condition), self):
            return True
        question = encode(condition)
        if question.atoms not in self._backgrounds:
            self._backgrounds[question.atoms] = relevant(question.atoms, self)
        gaps = [difference(part) for part in outermost(condition, _RELATIONS)]
        return unsatisfiable([question, *self._backgrounds[question.atoms], *integrality(gaps, self)])

    def possible(self, condition: Expr = TRUE) -> bool:
        """False if the condition is refuted. By default, whether the facts themselves may be consistent."""
        if condition is TRUE:
            return all(self.bounds.values()) and not self._refutes(all_of(*self.conditions))
        return not self.proves(negate(condition))

    def equal(self, a: Expr, b: Expr) -> bool:
        if a is b or not (is_finite(a) and is_finite(b)):
            return a is b
        return is_zero(self.normal(a - b)) or self.is_nil(a - b)

    def is_nil(self, e: Expr) -> bool:
        """Whether e is shown to be 0. One point at which it is not spares the search for its other signs."""
        mask = structural(e, self)
        if not mask & NIL or (mask != NIL and e not in self._signs and self.is_seen(ne(e, 0))):
            return False
        return self.signs(e) == NIL

    def is_seen(self, condition: Expr) -> bool:
        """Whether it seems to hold at some point. Neither answer proves anything."""
        return self._has_example(condition)

    def compare(self, a: Expr, b: Expr) -> int:
        """The sign of a - b, where either may be infinite."""
        if is_finite(a) and is_finite(b):
            return self.sign(a - b)
        if a is b:
            return 0
        return -self.sign(b) if is_finite(a) else self.sign(a)  # an infinite side decides it

    def sign(self, e: Expr) -> int:
        """-1, 0 or 1. Raises Split if the facts allow more than one."""
        mask = self.signs(e)
        if is_single(mask):
            return _only(mask)
        c, factors = factored(self.normal(e))
        result = SIGN_OF[mask_of(c)]
        for factor, k in sorted(factors, key=lambda pair: len(pair[0].key)):
            if is_single(signs := of_power(self.factor_signs(factor), k)):
                result *= _only(signs)
            elif k % 2 == 0:
                result *= not self.decide(eq(factor, 0))
            else:
                result *= self._split_factor(factor, signs)
        return result

    def _split_factor(self, factor: Expr, signs: int) -> int:
        if factor.op == "indicator":
            return int(self.decide(factor.argument))
        if (found := equivalents.sign_by_parts(factor, self)) is not None:
            return found
        self._require_splittable(factor)
        if signs == ANY and self.proves(ne(factor, 0)):
            signs = NONZERO
        raise Split(*[relation(factor, sign) for sign in (POSITIVE, NEGATIVE, NIL) if sign & signs])

    def _require_splittable(self, e: Expr) -> None:
        if not e.free:
            raise Unsolved("two constants could be shown neither to differ nor to be equal")
        if assumptions.is_particular(e) or assumptions.has_index(e, self):
            raise Unsolved("a sign differs from one observation to another")

    def decide(self, condition: Expr) -> bool:
        """Whether the condition holds. Raises Split if the facts allow both."""
        if self.proves(condition):
            return True
        if self.proves(negate(condition)):
            return False
        op = condition.op
        if op in ("and", "or"):
            return (all if op == "and" else any)(map(self.decide, condition.args))
        if op in MASKS:
            return self._decide_relation(difference(condition), MASKS[op])
        self._require_splittable(condition)
        raise Split(condition, negate(condition))

    def _decide_relation(self, e: Expr, mask: int) -> bool:
        c, factors = factored(self.normal(e))
        unknown = [(f, k) for f, k in factors if not is_single(of_power(self.factor_signs(f), k))]
        if len(unknown) != 1:
            return bool(mask_of(self.sign(e)) & mask)
        factor, k = unknown[0]
        # The other factors have known signs, so the relation is one on this factor alone.
        if self.signs(product_of(c, tuple(pair for pair in factors if pair[0] is not factor))) == NEGATIVE:
            mask = mirror(mask)
        allowed = of_base(mask, k)
        if (simpler := equivalents.same_sign(factor, self)) is not None:
            return self.decide(relation(simpler, allowed))
        if factor.op == "indicator" or (k % 2 and equivalents.has_parts(factor)):
            return bool(mask_of(self.sign(factor)) & allowed)
        self._require_splittable(factor)
        signs = self.factor_signs(factor)
        raise Split(relation(factor, allowed & signs), relation(factor, ~allowed & signs))


def _remembered(cache: dict[Expr, _T], e: Expr, weakest: _T, find: Callable[[Expr, _T], _T]) -> _T:
    """While an answer is being sought, a circular appeal to it gets the weakest one."""
    if e in cache:
        return cache[e]
    try:
        cache[e] = weakest
        found = cache[e] = find(e, weakest)
    except BaseException:
        cache.pop(e, None)
        raise
    return found


def _only(mask: int) -> int:
    if not mask:
        raise Contradiction
    return SIGN_OF[mask]


@memo
def _nothing() -> Facts:
    return Facts({})
