"""Equal forms of an expression, of which the shortest to read is chosen.

The prover's normal form splits logarithms, roots and sums apart. This puts them together again, brings back powers
and means, and turns each factor the way round that makes it positive.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable

from symlik.algebra.aggregates import as_one_sum
from symlik.algebra.cases import without_splits
from symlik.algebra.conditions import MASKS, NEGATIVE, NONZERO, POSITIVE, TRUE, difference, mirror, relation
from symlik.algebra.expr import (
    BINDERS,
    HALF,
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
    magnitude,
    mul,
    node,
    num,
    power,
    scale,
    split_coefficient,
    split_power,
)
from symlik.algebra.facts import Facts
from symlik.algebra.functions import aggregate, count_of
from symlik.algebra.memo import memo
from symlik.algebra.rational import atoms_of, collect, factored, primitive
from symlik.algebra.rewrite import descend, outermost

_SUM = frozenset({"sum"})
_PLAIN = frozenset({"sym", "item", "mean", "sum", "greatest", "least", "pi", "e"})


@memo
def length(e: Expr) -> float:
    """Roughly, how much there is to read."""
    op, args = e.op, e.args
    if op == "num":
        digits: float = (e.value.numerator.bit_length() + e.value.denominator.bit_length()) / 10
        bar = 0 if e.is_integer else 0.5 if abs(e.value.numerator) == 1 else 1.5
        return 0.8 + digits + bar + (0.5 if e.value < 0 else 0)
    if op in ("sym", "item") or (op == "mean" and args[0].op == "item"):
        return 1
    if op in BINDERS:
        return length(args[0]) + (3.3 if op == "mean" else 2)
    if op == "pow" and args[1].op == "num":
        k = args[1].value
        return length(args[0]) + (0.4 if k < 0 else 0) + (0 if k == -1 else 0.7 if abs(k) in (2, HALF.value) else 1.2)
    if op == "mul":
        return sum(0.6 if arg is -ONE else length(arg) + 0.3 * (arg.op == "add") for arg in args)
    if op == "add":
        return sum(length(-arg if _is_negative(arg) else arg) + 0.7 for arg in args) - 0.7 * (
            not all(map(_is_negative, args))
        )
    return 1 + sum(map(length, args))


def _is_negative(term: Expr) -> bool:
    return bool(split_coefficient(term)[0] < 0)


def shortest(forms: Iterable[Expr]) -> Expr:
    return min(forms, key=length)


def tidy(e: Expr, facts: Facts) -> Expr:
    """The shortest form found of an expression or a condition."""
    if not e.args or not is_finite(e):
        return e
    if e not in facts.tidy_forms:
        facts.tidy_forms[e] = _attempt(lambda known: _tidy(e, known), facts) or e
    return facts.tidy_forms[e]


def _attempt(work: Callable[[Facts], Expr], facts: Facts) -> Expr | None:
    try:
        return without_splits(facts, work)
    except (TooLarge, Undefined):
        return None


def _tidy(e: Expr, facts: Facts) -> Expr:
    if e.op in MASKS:
        return _tidy_relation(e, facts)
    if e.op not in ("add", "mul") and not (e.op == "pow" and e.args[1].is_integer):
        return _tidy_atom(e, facts)
    return shortest(form for variant in _with_means(e) for form in _forms(variant, facts))


def _with_means(e: Expr) -> list[Expr]:
    sums = [s for s in outermost(e, _SUM) if "indicator" not in s.ops and s.args[2] is ONE and is_finite(s.args[3])]
    sums = [s for s in sums if e.op != "sum" and any(atom is s for atom in atoms_of(e))]
    means = {s: count_of(s) * node("mean", s.args) for s in sums}
    simple = {s: mean for s, mean in means.items() if s.args[0].op == "item"}
    return list(dict.fromkeys([e, _replaced(e, simple), _replaced(e, means)]))


def _replaced(e: Expr, atoms: dict[Expr, Expr]) -> Expr:
    """Only at the top level, not inside other atoms."""
    if e in atoms:
        return atoms[e]
    if e.op in ("add", "mul") or (e.op == "pow" and e.args[1].is_integer):
        return descend(e, lambda part: _replaced(part, atoms))
    return e


def _forms(e: Expr, facts: Facts) -> list[Expr]:
    forms = [as_written(e, facts)]
    if "add" in e.ops:
        forms.append(one_fraction(e, facts))
        forms += _by_atoms(e, facts)
    return forms


def as_written(e: Expr, facts: Facts) -> Expr:
    """Tidy within each atom, but with the terms and factors left as they are."""
    if e.op == "add":
        return _joined_logs(add(*[as_written(term, facts) for term in e.args]))
    if e.op == "mul" or (e.op == "pow" and e.args[1].is_integer):
        return _joined_powers(descend(e, lambda part: as_written(part, facts)), facts)
    return tidy(e, facts)


def one_fraction(e: Expr, facts: Facts) -> Expr:
    """Factored, over a common denominator, and each factor turned so that it is positive if that is known."""
    c, factors = factored(e)
    turned: list[tuple[Expr, int]] = []
    free = []
    for factor, k in factors:
        signs = facts.signs(factor) & NONZERO if factor.op == "add" else POSITIVE
        negatives = sum(map(_is_negative, factor.terms))
        if signs == NEGATIVE or (signs != POSITIVE and 2 * negatives > len(factor.terms)):
            factor, c = -factor, -c if k % 2 else c
        if signs == NONZERO and k % 2:
            free.append(len(turned))
        turned.append((factor, k))
    if c < 0 and free:
        position = max(free, key=lambda position: turned[position][1])
        turned[position], c = (-turned[position][0], turned[position][1]), -c
    return _joined_powers(mul(num(c), *[_polynomial(factor, facts) ** k for factor, k in turned]), facts)


def _polynomial(e: Expr, facts: Facts) -> Expr:
    """Expanded, or with a common factor taken out of some of its terms, or as one sum."""
    if e.op != "add":
        return tidy(e, facts)
    forms = [as_written(e, facts)]
    counts = Counter(split_power(f)[0] for term in e.args for f in term.factors if f.op != "num" and _is_whole_power(f))
    for base, count in counts.most_common(2) if len(e.args) <= 12 else ():
        if 1 < count < len(e.args):
            mine = add(*[t for t in e.args if any(split_power(f)[0] is base for f in t.factors)])
            forms.append(one_fraction(mine, facts) + one_fraction(e - mine, facts))
    if "log" in e.ops and (found := as_one_sum(e)) is not None:
        forms.append(aggregate("sum", one_fraction(found[0], facts.general), found[1].args[1], found[1].args[3]))
    return shortest(forms)


def _is_whole_power(factor: Expr) -> bool:
    return split_power(factor)[1].is_integer


def _by_atoms(e: Expr, facts: Facts) -> list[Expr]:
    """Sums over the logarithms, roots and the like in the numerator, or over all its terms, each part cancelled."""
    c, factors = factored(e)
    sums = [factor for factor, k in factors if k == 1 and factor.op == "add"]
    if not sums or len((top := max(sums, key=length)).args) > 12:
        return []
    rest = mul(num(c), *[factor**k for factor, k in factors if factor is not top])
    groups: dict[bool, list[Expr]] = {}
    for term in top.args:
        groups.setdefault(all(split_power(f)[0].op in _PLAIN or f.op == "num" for f in term.factors), []).append(term)
    splits = [[add(*terms) for terms in groups.values()]] if len(groups) > 1 else []
    if len(top.args) <= 4 and any(k < 0 for _, k in factors):
        splits.append(list(top.args))
    return [_joined_logs(add(*[one_fraction(part * rest, facts) for part in parts])) for parts in splits]


def _joined_logs(e: Expr) -> Expr:
    """c log a - c log b as c log(a/b), where that is shorter."""
    groups: dict[Expr, list[tuple[Expr, Expr]]] = {}
    for term in e.terms if "log" in e.ops else ():
        logs = [factor for factor in term.factors if factor.op == "log"]
        if len(logs) == 1:
            groups.setdefault(split_coefficient(term / logs[0])[1], []).append((term, logs[0]))
    for shared, members in groups.items():
        if len(members) > 1:
            old = add(*[term for term, _ in members])
            weights = [split_coefficient(term)[0] for term, _ in members]
            unit = magnitude(
                primitive(add(*[scale(w, atom) for w, (_, atom) in zip(weights, members, strict=True)]))[0]
            )
            if max(map(magnitude, weights)) <= 12 * unit:
                inside = mul(*[atom.args[0] ** (num(w) / unit) for w, (_, atom) in zip(weights, members, strict=True)])
                turn = -1 if all(w < 0 for w in weights) or (inside.op == "num" and inside.value < 1) else 1
                e = shortest([e, e - old + turn * unit * shared * log(inside**turn)])
    return e


def _joined_powers(e: Expr, facts: Facts) -> Expr:
    """a^k b^k as (ab)^k, for a k that is not a whole number, where that is shorter."""
    groups: dict[Expr, list[Expr]] = {}
    for factor in e.factors:
        base, k = split_power(factor)
        if not k.is_integer and base is not E and (k.op == "num" or not facts.signs(base) & NEGATIVE):
            groups.setdefault(-k if _is_negative(k) else k, []).append(factor)
    for k, members in groups.items():
        rest = mul(ONE, *[factor for factor in e.factors if factor not in members])
        c, others = split_coefficient(rest)
        inside = mul(*[f.args[0] if f.args[1] is k else 1 / f.args[0] for f in members])
        options = [(rest, inside)] if len(members) > 1 else []
        if k is HALF and abs(c) != 1:
            options.append((others if c > 0 else -others, inside * c**2))
        for outside, base in options:
            joined = power(base, k) if base.op == "num" and k.op == "num" else node("pow", (tidy(base, facts), k))
            turned = power(1 / base, -k) if base.op == "num" else node("pow", (tidy(1 / base, facts), -k))
            e = shortest([outside * joined, outside * turned, e])
    return e


def _tidy_atom(e: Expr, facts: Facts) -> Expr:
    if e.op in ("root", "integral"):
        return node(e.op, (as_written(e.args[0], Facts.of()), e.args[1], *[tidy(end, facts) for end in e.args[2:]]))
    if e.op in BINDERS:
        return descend(e, lambda part: tidy(part, facts.general))
    if e.op == "pow" and e.args[0] is E:
        return _tidy_exponential(e.args[1], facts)
    if e.op == "abs":
        return node("abs", (shortest([tidy(e.args[0], facts), tidy(-e.args[0], facts)]),))
    return descend(e, lambda part: tidy(part, facts))


def _tidy_exponential(u: Expr, facts: Facts) -> Expr:
    """exp(k log b) as b^k."""
    exponents: dict[Expr, list[Expr]] = {}
    for monomial, c in collect(u).items() if "log" in u.ops else [(u, ONE)]:
        logs = [factor for factor in monomial.factors if factor.op == "log"]
        base = logs[0] if len(logs) == 1 and "log" not in (monomial / logs[0]).ops else ONE
        exponents.setdefault(base, []).append(c * monomial / base)
    powers = [
        power(E if base is ONE else tidy(base.args[0], facts), tidy(add(*parts), facts))
        for base, parts in exponents.items()
    ]
    return shortest([_joined_powers(mul(*powers), facts), exp(tidy(u, facts))]) if powers else ONE


def _tidy_relation(condition: Expr, facts: Facts) -> Expr:
    """Divided by whatever is known to be positive, with no negative term on either side."""
    if not all(map(is_finite, condition.args)):
        return condition
    forms = []
    for gap in _with_means(difference(condition)):
        c, factors = factored(gap)
        mask, kept = MASKS[condition.op] if c > 0 else mirror(MASKS[condition.op]), []
        for factor, k in factors:
            signs = facts.signs(factor**k) if len(factors) > 1 else NONZERO
            if signs not in (POSITIVE, NEGATIVE):
                kept.append(factor**k)
            mask = mirror(mask) if signs == NEGATIVE else mask
        if c == 0 or not kept:
            return descend(condition, lambda side: tidy(side, facts))
        forms += _balanced(mul(*kept), mask, facts)
    return shortest([*forms, descend(condition, lambda side: tidy(side, facts))] if TRUE not in forms else [condition])


def _balanced(gap: Expr, mask: int, facts: Facts) -> list[Expr]:
    left, right = add(*[t for t in gap.terms if not _is_negative(t)]), -add(*filter(_is_negative, gap.terms))
    if gap.op == "add" and gap.args[0].op == "num" and ZERO in (left, right):
        left, right = gap - gap.args[0], -gap.args[0]
    if not left.free or (len(right.terms) == 1 and "mean" in right.ops and "mean" not in left.ops):
        left, right, mask = right, left, mirror(mask)
    c, lone = split_coefficient(left)
    sides = [(left, right)] if c <= 1 or lone.op == "add" else [(lone, right / c), (left, right)]
    return [relation(tidy(a, facts), mask, tidy(b, facts)) for a, b in sides]
