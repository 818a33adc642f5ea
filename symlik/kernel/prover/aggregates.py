"""What the prover knows about sums, extremes and order statistics of a column, for a symbolic number of terms.

All of it is made by rule: the sign of a sum from its terms, least <= mean <= greatest, Cauchy-Schwarz, and strict
Jensen. An aggregate over 1..n has at least one term.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations
from typing import TYPE_CHECKING

from flint import fmpq_poly

from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import (
    as_rational,
    atoms_of,
    cancel,
    coefficients,
    collect,
    factored,
    is_zero,
    linear_in,
)
from symlik.kernel.algebra.rewrite import outermost, substitute, transform
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import (
    AGGREGATES,
    ONE,
    ZERO,
    E,
    Expr,
    Undefined,
    add,
    exp,
    fresh,
    is_finite,
    log,
    mul,
    node,
    num,
    partition,
    split_coefficient,
    split_power,
)
from symlik.kernel.expr.conditions import (
    ANY,
    MASKS,
    NEGATIVE,
    NIL,
    NONZERO,
    POSITIVE,
    all_of,
    any_of,
    difference,
    eq,
    every,
    ge,
    gt,
    le,
    lt,
    relation,
    whole,
)
from symlik.kernel.functions import RECORDS, aggregate, count_of
from symlik.kernel.numeric.vectors import columns_read

if TYPE_CHECKING:
    from symlik.kernel.prover.facts import Facts

_ITEM = frozenset({"item"})
_ORDERED = ("least", "greatest", "ranked", "median")


def counts_in(e: Expr, index: Expr) -> bool:
    """Whether the index is a number in `e`, as in b i, so that its terms differ even where the items are all equal."""
    if not e.has(index) or e.op == "item":
        return False
    return e is index or any(counts_in(arg, index) for arg in e.args)


def counted(formulas: Iterable[Expr]) -> list[Expr]:
    """For each index that is a number in its terms, a fact that makes it known as an index."""
    found = [part for e in formulas for part in e.walk() if part.op in AGGREGATES and is_finite(part.high)]
    ranges = dict.fromkeys(part.span for part in found if counts_in(part.body, part.index))
    return [every(ge(index, low), index, high, low) for index, low, high in ranges]


def term_facts(binder: Expr, facts: Facts) -> Facts:
    """The facts that hold of each term."""
    body, (index, low, high) = binder.body, binder.span
    is_plain = columns_read(body, index) is not None
    if is_plain and (low is ONE and all(c.span == binder.span for c in _about_samples(body, facts))):
        return facts.general
    is_single = is_finite(high) and substitute(high - low, facts.equalities) is ZERO
    if is_single:  # the index would be eliminated, and every fact about a sum taken in again without end
        return facts.general.given(whole(index), ge(index, low), particular=True)
    in_range = facts.general.given(whole(index), ge(index, low), le(index, high), particular=True)
    claims = [claim for x in outermost(body, _ITEM) for claim in _instances(x, in_range)]
    return in_range.given(*[claim for claim in claims if claim.op != "eq"], particular=True)


def _about_samples(e: Expr, facts: Facts) -> list[Expr]:
    """The facts about every item of a sample that `e` reads."""
    found = [c for c in facts.general.conditions if c.op == "every"]
    return [c for c in found if not e.free.isdisjoint(columns_read(c.body, c.index) or ())]


def _instances(x: Expr, facts: Facts) -> list[Expr]:
    """What is known of every item in a range, said of this item if it is shown to be one of them."""
    found, place = [], x.position
    for fact in _about_samples(x, facts):
        claim, index, low, high = fact.args
        is_generic = place is index and low is ONE
        if not is_generic and facts.proves(all_of(ge(place, low), le(place, high))):
            found.append(substitute(claim, {index: place}))
    return found


def is_whole(e: Expr, facts: Facts) -> bool:
    op = e.op
    if op == "num":
        return e.is_integer
    when = RECORDS[op].whole if op in RECORDS else None
    if op == "indicator" or when == "always" or whole(e) in facts.conditions:
        return True
    if op in ("add", "mul") or when == "at whole arguments":
        return all(is_whole(arg, facts) for arg in e.args)
    if op == "pow":
        return e.exponent.is_integer and e.exponent.value > 0 and is_whole(e.base, facts)
    if op in AGGREGATES - {"mean", "median"}:
        return is_finite(e.high) and is_whole(e.body, term_facts(e, facts))
    return False


def canonical(e: Expr, facts: Facts) -> Expr:
    """An aggregate with whatever is constant taken outside, so that equal statistics are the same atom."""
    if e.op == "mean":
        return canonical(aggregate("sum", e.body, e.index, e.high, e.low), facts) / count_of(e)
    if e.op == "sum" and is_finite(e.high):
        return add(*[_canonical_term(term, e, facts) for term in e.body.terms])
    return _canonical_order(e, facts) if e.op in _ORDERED else e


def split_off_constant(term: Expr, index: Expr) -> tuple[Expr, Expr]:
    """term = constant * varying, with an exponential split too."""
    names = frozenset((index.value,))
    constant, varying = partition(term.factors, names)
    for k, factor in enumerate(varying):
        if split_power(factor)[0] is E and ONE in (parts := collect(factor.exponent, names)):
            constant.append(exp(parts[ONE]))
            varying[k] = exp(add(*[c * monomial for monomial, c in parts.items() if monomial is not ONE]))
    return mul(ONE, *constant), mul(ONE, *varying)


def _canonical_term(term: Expr, binder: Expr, facts: Facts) -> Expr:
    _, index, low, high = binder.args
    constant, varying = split_off_constant(term, index)
    if "item" not in varying.ops and (polynomial := coefficients(varying, index)) is not None:
        sums = [c * (power_sum(degree, high + 1) - power_sum(degree, low)) for degree, c in polynomial.items()]
        return constant * cancel(add(*sums))
    if varying.op == "add":
        return constant * add(*[_canonical_term(part, binder, facts) for part in varying.args])
    factors = []
    for factor in varying.factors:
        base, exponent = split_power(factor)
        if base.op == "add" and exponent.is_integer and _is_backwards(base, index, facts):
            constant, factor = constant * (-1) ** exponent, (-base) ** exponent
        factors.append(factor)
    found = aggregate("sum", mul(*factors), index, high, low)
    return constant * facts.equalities.get(found, found)


def power_sum(degree: int, end: Expr) -> Expr:
    """The sum of j^degree over 0 <= j < end, up to a constant."""
    weights = fmpq_poly.bernoulli_poly(degree + 1).coeffs()
    return add(*[num(as_rational(c)) * end**j for j, c in enumerate(weights)]) / (degree + 1)


def _is_backwards(e: Expr, index: Expr, facts: Facts) -> bool:
    """Of e and -e, the one that is proved >= 0 is preferred, or else the one that starts with an observation."""
    signs = facts.general.signs(e) & NONZERO
    if signs in (NEGATIVE, POSITIVE):
        return signs == NEGATIVE
    varying = [split_coefficient(term) for term in e.args if term.has(index)]
    return bool(min(varying, key=lambda term: term[1].op != "item")[0] < 0)


def _canonical_order(e: Expr, facts: Facts) -> Expr:
    body, index = e.body, e.index
    parts = dict(collect(body, frozenset((index.value,))))
    shift = parts.pop(ONE, ZERO)
    if len(parts) != 1 or (body.op == "pow" and body.base.op == "add"):
        return e
    ((varying, scale),) = parts.items()
    signs = facts.signs(scale)
    if signs & NEGATIVE and (signs & POSITIVE or e.op == "ranked"):
        return e
    op = {"least": "greatest", "greatest": "least"}.get(e.op, e.op) if signs & NEGATIVE else e.op
    if varying is index and op in ("least", "greatest"):
        return shift + scale * (e.low if op == "least" else e.high)
    if varying.op == "log" and op != "median":
        return shift + scale * facts.normal(log(node(op, (varying.argument, *e.args[1:]))))
    found = node(op, (varying, *e.args[1:]))
    return shift + scale * facts.equalities.get(found, found)


def _of_terms(mask: int, binder: Expr, facts: Facts) -> int:
    """The signs of a sum, from those of its terms."""
    if mask & NONZERO == NONZERO:
        return ANY
    has_a_term = binder.low is ONE or facts.proves(ge(binder.high, binder.low))
    return mask if has_a_term else mask | NIL


def signs_of_aggregate(e: Expr, facts: Facts) -> int:
    mask = term_facts(e, facts).signs(e.body)
    if e.op == "product":
        return ANY if mask & NEGATIVE else mask | POSITIVE
    return mask if e.op in ("least", "greatest", "ranked") else _of_terms(mask, e, facts)


def as_one_sum(e: Expr) -> tuple[Expr, Expr] | None:
    """(term, a sum over the same range) such that e is the sum of that term."""
    sums = [atom for atom in atoms_of(e) if atom.op == "sum"]
    if not sums or any(s.span != sums[0].span for s in sums) or e.has(sums[0].index):
        return None
    terms = []
    for atom in sorted(sums, key=lambda atom: -len(atom.key)):
        mine = [term for term in e.terms if atom in term.factors]
        terms += [term / atom * atom.body for term in mine]
        e = e - add(*mine)
    if not is_finite(sums[0].high) or sums[0].low is not ONE or sums[0].high is ZERO:
        return None
    return add(*terms, e / count_of(sums[0])), sums[0]


def signs_from_terms(e: Expr, facts: Facts) -> int:
    found = as_one_sum(e) if e.op == "add" else None
    if found is None:
        return ANY
    term, binder = found
    return _of_terms(term_facts(node("sum", (term, *binder.span)), facts).signs(term), binder, facts)


def vanishing_terms(e: Expr, facts: Facts) -> Expr | None:
    """What e = 0 says of every observation, if anything."""
    atoms = atoms_of(e)
    if len(atoms) == 2 and {atom.op for atom in atoms} == {"greatest", "least"} and atoms[0].args == atoms[1].args:
        least = next(atom for atom in atoms if atom.op == "least")
        body, index, low, size = least.args
        return every(eq(body, least), index, size, low) if is_zero(e**2 - (atoms[0] - atoms[1]) ** 2) else None
    for extreme in [atom for atom in atoms if atom.op in ("greatest", "least")]:
        other = facts.equalities.get(node("least" if extreme.op == "greatest" else "greatest", extreme.args))
        if other is not None and is_zero(e**2 - (extreme - other) ** 2):
            return every(eq(extreme.body, other), extreme.index, extreme.high, extreme.low)
    if e.op == "greatest" and not term_facts(e, facts).signs(e.body) & NEGATIVE:
        return every(eq(e.body, 0), e.index, e.high, e.low)
    found = as_one_sum(e)
    if found is None or facts.general.signs(found[0]) & NONZERO == NONZERO:
        return None
    return every(eq(found[0], 0), found[1].index, found[1].high)


def as_spread(e: Expr, facts: Facts) -> Expr | None:
    """±(greatest x - least x), if e is 0 when the x[i] are all equal, and has that one sign otherwise."""
    aggregates = [atom for atom in atoms_of(e) if not AGGREGATES.isdisjoint(atom.ops)]
    inner = {part for atom in aggregates for part in atom.walk() if part.op in AGGREGATES}
    sums = [atom for atom in aggregates if atom.op == "sum"]
    if len(inner) < 2 or not sums or any(part.span != sums[0].span for part in inner):
        return None
    _, index, low, size = sums[0].args
    if e.has(index) or low is not ONE or any(counts_in(part.body, index) for part in inner):
        return None
    for x in dict.fromkeys(found for atom in sums for found in outermost(atom.body, _ITEM)):
        try:
            sign = _sign_unless_constant(e, x, sums, facts.general) if _vanishes_when_constant(e, x, facts) else None
        except (Undefined, Unsolved):
            continue
        if sign:
            return sign * (aggregate("greatest", x, index, size) - aggregate("least", x, index, size))
    return None


def _vanishes_when_constant(e: Expr, x: Expr, facts: Facts) -> bool:
    common = fresh("common", e)
    same = transform(e, lambda part: common if part is x else part)
    if is_zero(same):
        return True
    inherited = [substitute(fact.body, {x: common}) for fact in facts.universals]
    return is_zero(facts.general.given(*[c for c in inherited if not c.has(x.position)]).normal(same))


def _sign_unless_constant(e: Expr, x: Expr, sums: list[Expr], facts: Facts) -> int | None:
    signs = {POSITIVE: 1, NEGATIVE: -1}
    if e.op == "sum":  # terms of one sign, which all vanish only if x[i], or a monotone function of it, is constant
        zeros = [f for f, k in factored(e.body)[1] if k > 0 and facts.signs(f) & NIL]
        if len(zeros) != 1:
            return None
        inside = zeros[0].argument if zeros[0].op == "abs" else zeros[0]
        if outermost(inside, _ITEM) != [x] or not _on_hull(derivative(inside, x), x, e, facts):
            return None
        return signs.get(facts.signs(e.body) & NONZERO)
    for outer in sums:  # e = c sum h(x[i]) + a function of one other statistic
        parts = linear_in(e, outer)
        others = outermost(parts[1], AGGREGATES) if parts else []
        if not parts or len(others) != 1 or AGGREGATES & parts[0].ops or AGGREGATES & outer.body.ops:
            continue
        other, slope = others[0], derivative(parts[0] * outer.body, x)
        if outermost(outer.body + other.body, _ITEM) != [x] or AGGREGATES & other.body.ops:
            continue
        if other.op in ("least", "greatest") and other.body is x:
            return _on_hull(slope if other.op == "least" else -slope, x, outer, facts)
        if other.op == "sum" and _on_hull(pace := derivative(other.body, x), x, outer, facts):
            return _on_hull(derivative(slope / pace, x) / pace, x, outer, facts)  # Jensen, in the other sum's term
    return None


def _on_hull(e: Expr, x: Expr, binder: Expr, facts: Facts) -> int | None:
    """The one strict sign of e(x) between the least and the greatest observation, which may not be observed."""
    between = fresh("between", e)
    ends = [aggregate(op, x, binder.index, binder.high) for op in ("least", "greatest")]
    inside = facts.given(ge(between, ends[0]), le(between, ends[1]))
    c, factors = factored(inside.normal(substitute(e, {x: between})))
    if c == 0 or any(inside.signs(factor) not in (POSITIVE, NEGATIVE) for factor, _ in factors):
        return None
    return {POSITIVE: 1, NEGATIVE: -1}.get(inside.signs(substitute(e, {x: between})))


def are_ordered(a: Expr, b: Expr) -> bool:
    """Whether a lemma may compare two aggregates: they are of the same terms, and one is an order statistic."""
    return b.op in AGGREGATES and (a.body, a.span) == (b.body, b.span) and (a.op in _ORDERED or b.op in _ORDERED)


def lemmas_for(atom: Expr, earlier: list[Expr], facts: Facts) -> list[Expr]:
    """Lemmas about one atom, and about it together with those met before."""
    if atom.op == "item":
        orderings = [lemma for other in earlier if other.op in _ORDERED for lemma in _ordering(other, atom)]
        return orderings + [facts.normal(claim) for claim in _instances(atom, facts)]
    if atom.op not in AGGREGATES or not is_finite(atom.high):
        return []
    kin = [other for other in earlier if other.op in AGGREGATES and other.span == atom.span]
    found = [relation(atom, signs_of_aggregate(atom, facts))]
    if atom.low is not ONE:
        return found
    for other in [*kin, *[other for other in earlier if other.op == "item"]]:
        found += _ordering(atom, other) + _ordering(other, atom)
    found += _between_extremes(atom, kin, facts)
    if atom.op == "sum":
        sums = [other for other in kin if other.op == "sum"]
        return found + _summed_facts(atom, sums, facts) + _cauchy_schwarz(atom, sums, facts)
    if atom.op in _ORDERED:
        found += _facts_of_a_term(atom, facts)
    return found


def _ordering(a: Expr, b: Expr) -> list[Expr]:
    if a.op not in _ORDERED or (b if b.op == "item" else b.body) is not a.body or b.op == "product":
        return []
    middle = b / count_of(b) if b.op == "sum" else b
    if a.op in ("least", "greatest"):
        single = [any_of(ge(count_of(a), 2), eq(a, middle))] if b.op == "greatest" else []
        return [le(a, middle) if a.op == "least" else ge(a, middle), *single]
    return [any_of(gt(a.rank, b.rank), le(a, b))] if a.op == b.op == "ranked" else []


def _between_extremes(atom: Expr, kin: list[Expr], facts: Facts) -> list[Expr]:
    """A mean lies strictly between the extremes unless they are equal. That holds too of one whose value is known."""
    same = {other.op: other for other in (*facts.equalities, *kin, atom) if other.args == atom.args}
    if not {"least", "greatest", "sum"} <= same.keys() and not any(
        other in facts.equalities for other in same.values()
    ):
        return []
    least, greatest, total = (node(op, (atom.body, *atom.span)) for op in ("least", "greatest", "sum"))
    mean = total / count_of(total)
    lemma = any_of(all_of(lt(least, mean), lt(mean, greatest)), all_of(eq(least, mean), eq(mean, greatest)))
    is_relevant = len(same) > 1 and atom.op in ("least", "greatest", "sum")
    return [substitute(lemma, facts.equalities)] if is_relevant else []


def _facts_of_a_term(atom: Expr, facts: Facts) -> list[Expr]:
    """An extreme is one of the terms, so what holds of each of them holds of it. A median lies between the extremes."""
    body, index, size = atom.body, atom.index, atom.high
    if atom.op == "median":
        return [ge(atom, aggregate("least", body, index, size)), le(atom, aggregate("greatest", body, index, size))]
    claims = [substitute(fact.body, {body: atom}) for fact in facts.universals if fact.span == atom.span]
    return [claim for claim in claims if not claim.has(index)]


def _summed_facts(atom: Expr, sums: list[Expr], facts: Facts) -> list[Expr]:
    found = []
    for fact in facts.universals:
        claim, index, _, size = fact.args
        if fact.span == atom.span and claim.op in MASKS and claim.op != "ne":
            summed = facts.general.normal(aggregate("sum", difference(claim), index, size))
            needed = set(outermost(summed, AGGREGATES))
            if atom in needed and needed <= {atom, *sums}:
                found.append(relation(summed, MASKS[claim.op]))
    return found


def _cauchy_schwarz(atom: Expr, sums: list[Expr], facts: Facts) -> list[Expr]:
    """(sum b)^2 <= (sum a)(sum c) when b^2 = ac and a, c >= 0. The count is the sum of ones."""
    found = []
    terms = [(count_of(atom), ONE), *[(other, other.body) for other in sums[:8]]]
    for pair in combinations(terms, 2):
        triple = [(atom, atom.body), *pair]
        for k, (middle, b) in enumerate(triple):
            (first, a), (last, c) = triple[:k] + triple[k + 1 :]
            if b**2 is a * c and facts.general.proves(all_of(ge(a, 0), ge(c, 0))):
                found.append(le(middle**2, first * last))
    return found
