"""The normal form: what the prover sees of an expression, given facts.

Logarithms and roots are split over factors whose signs are proved, a power of a positive base becomes an exponential,
absolute values, extremes and cases are resolved where they can be, sums over data are split term by term, and known
equations are applied. The value is unchanged wherever the expression is defined and the facts hold.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from symlik.kernel.algebra.rational import cancel, expand, factored, is_zero, prime_logs, product_of
from symlik.kernel.algebra.rewrite import descend, rebuild, substitute
from symlik.kernel.expr import (
    AGGREGATES,
    ONE,
    REAL_BINDERS,
    ZERO,
    E,
    Expr,
    Undefined,
    add,
    exp,
    is_finite,
    log,
    magnitude,
    mul,
    num,
    power,
    split_power,
)
from symlik.kernel.expr.conditions import (
    CONDITIONS,
    FALSE,
    MASKS,
    NEGATIVE,
    NIL,
    POSITIVE,
    TRUE,
    difference,
    ge,
    le,
    mask_of,
    negate,
    relation,
    truth,
    whole,
)
from symlik.kernel.functions import RECORDS, aggregate, by_definition, call
from symlik.kernel.memo import memo
from symlik.kernel.numeric.balls import constant_value, exact_value
from symlik.kernel.prover import aggregates
from symlik.kernel.prover.equivalents import same_sign
from symlik.kernel.prover.signs import SIGN_OF

if TYPE_CHECKING:
    from symlik.kernel.prover.facts import Facts

_PLAIN = frozenset({"num", "sym", "item", "add", "mul", "pi", "e", "inf"})


def normal_form(e: Expr, facts: Facts) -> Expr:
    if not e.args or (not facts.equalities and _is_plain(e)):
        return facts.equalities.get(e, e)
    found = facts.normal_forms.get(e)
    if found is None:
        found = _normalise(e, facts)
        found = facts.normal_forms[e] = facts.equalities.get(found, found)
    return found


@memo
def _is_plain(e: Expr) -> bool:
    """Whether it is a polynomial in names and their reciprocals, which no rule here changes."""
    if e.op == "pow":
        return e.exponent.is_integer and _is_plain(e.base) and (e.exponent.value > 0 or e.base.op != "add")
    return e.ops <= _PLAIN or (e.op in _PLAIN and all(map(_is_plain, e.args)))


def _normalise(e: Expr, facts: Facts) -> Expr:
    if e.op in REAL_BINDERS:
        return substitute(e, facts.equalities)
    if e.op in AGGREGATES:
        body = aggregates.term_facts(e, facts).normal(e.body)
        return aggregates.canonical(rebuild(e, (body, e.index, *map(facts.normal, e.args[2:]))), facts)
    if e.op in CONDITIONS:
        return _settled(e, facts)
    result = descend(e, facts.normal)
    if result.op != e.op and e.op not in ("add", "mul") and result.args:
        return result if e.op in ("cases", "max", "min") else facts.normal(result)
    return _RULES[result.op](result, facts) if result.op in _RULES else result


def _settled(e: Expr, facts: Facts) -> Expr:
    """TRUE or FALSE if the facts settle the condition, and else its normal form."""
    condition = descend(e, facts.normal) if e.op in ("and", "or") else normal_condition(e, facts)
    # Any other kind is only looked up, since the prover would ask for its normal form again.
    is_provable = condition.op in MASKS or condition.op == "every"
    for verdict, claim in ((TRUE, condition), (FALSE, negate(condition))):
        if facts.proves(claim) if is_provable else claim in facts.conditions:
            return verdict
    return condition


def normal_condition(condition: Expr, facts: Facts) -> Expr:
    """With normal sides. It is not put to the prover."""
    op = condition.op
    if op in MASKS:
        gap = facts.normal(difference(condition))
        c, factors = factored(gap)
        if len(factors) == 1 and (simpler := same_sign(factors[0][0], facts)) is not None:
            return normal_condition(relation(product_of(c, ((simpler, factors[0][1]),)), MASKS[op]), facts)
        return relation(gap, MASKS[op]) if factors else truth(bool(mask_of(c) & MASKS[op]))
    if op == "whole":
        value = cancel(facts.normal(condition.argument))
        if not value.free and (below := _rounded(call("floor", value), facts)).op == "num":
            return facts.normal(relation(value, NIL, below))
        return TRUE if facts.is_whole(value) else whole(value)
    return condition if op == "every" else descend(condition, lambda part: normal_condition(part, facts))


def _oriented(e: Expr, facts: Facts) -> tuple[list[tuple[Expr, int]], Expr]:
    """e as a product of powers of factors that are >= 0, times what is left."""
    c, factors = factored(e)
    known = [(num(magnitude(c)), 1)] if c not in (1, -1) else []
    left = [ONE if c >= 0 else -ONE]
    for factor, k in factors:
        signs = facts.factor_signs(factor)
        if not signs & NEGATIVE:
            known.append((factor, k))
        elif not signs & POSITIVE:
            known.append((-factor, k))
            left.append(num(-1) ** k)
        elif k % 2 == 0:
            known.append((call("abs", factor), k))
        else:
            left.append(factor**k)
    return known, mul(*left)


def _logarithm(e: Expr, facts: Facts) -> Expr:
    known, left = _oriented(e.argument, facts)
    if left is -ONE:  # it has no value under these facts, which may be so of a branch that is not taken
        return e
    base, k = split_power(left)
    rest = k * log(base) if k.is_integer else log(left)
    return add(rest, *[k * _log_of_factor(factor, facts) for factor, k in known])


def _log_of_factor(factor: Expr, facts: Facts) -> Expr:
    base, exponent = split_power(factor)
    if factor.op == "num" and factor is not ZERO:
        return prime_logs(factor.value)
    if factor.op == "pow" and base is not E and (exponent.op == "num" or facts.proves(ge(base, 0))):
        return exponent * facts.normal(log(base))
    if factor.op == "product" and aggregates.term_facts(factor, facts).proves(ge(factor.body, 0)):
        body, index, low, high = factor.args
        return facts.normal(aggregate("sum", log(body), index, high, low))
    return log(factor)


def _power(e: Expr, facts: Facts) -> Expr:
    base, exponent = e.args
    if base is E or exponent.is_integer or (base.op == "num" and exponent.op == "num"):
        return e
    if exponent.op != "num":
        signs = facts.signs(base)
        if signs == POSITIVE:
            logs = facts.normal(log(base)).terms
            terms = (expand(exponent) if exponent.op == "add" else exponent).terms
            return exp(add(*[term * own for term in terms for own in logs]))
        if signs == NIL and facts.signs(exponent) == POSITIVE:
            return ZERO
        return ONE if is_zero(exponent) else e
    known, left = _oriented(base, facts)
    if left is not ONE and any(facts.signs(factor) != POSITIVE for factor, _ in known):
        return power(cancel(base), exponent)  # where one factor is 0, the sign of the other is free
    inside = [(factor, k) for factor, k in known if factor.op == "add" and not (k * exponent).is_integer]
    inside = inside if left is not ONE or len(inside) > 1 else []  # a lone factor takes the root by itself
    radicand = cancel(mul(left, *[factor**k for factor, k in inside])) if inside else left
    return mul(power(radicand, exponent), *[power(f, k * exponent) for f, k in known if (f, k) not in inside])


def _absolute(e: Expr, facts: Facts) -> Expr:
    signs = facts.signs(e.argument)
    if not (signs & NEGATIVE and signs & POSITIVE):
        return -e.argument if signs & NEGATIVE else e.argument
    known, left = _oriented(e.argument, facts)
    # |u^k| is |u|^k for a whole k. Any other power stays inside the bars.
    unknown = [split_power(factor) if split_power(factor)[1].is_integer else (factor, ONE) for factor in left.factors]
    return mul(*[factor**k for factor, k in known], *[call("abs", cancel(base)) ** k for base, k in unknown])


def _extreme(e: Expr, facts: Facts) -> Expr:
    beaten = le if e.op == "max" else ge
    kept = list(e.args)
    for arg in e.args:
        if any(other is not arg and facts.proves(beaten(arg, other)) for other in kept):
            kept.remove(arg)
    return call(e.op, *kept)


def _rounded(e: Expr, facts: Facts) -> Expr:
    if e.op not in ("floor", "ceil"):
        return e
    inside = cancel(e.argument)
    if facts.is_whole(inside):
        return inside
    if not inside.free and (value := constant_value(inside, 256)) is not None and abs(value) < 2**200:
        nearest = round(exact_value(value))
        side = SIGN_OF.get(facts.signs(inside - nearest))
        if side is not None and abs(value - nearest) < 1:
            return num(nearest + (min(side, 0) if e.op == "floor" else max(side, 0)))
    shifts = [term for term in e.argument.terms if facts.is_whole(term)]
    return add(*shifts, call(e.op, cancel(e.argument - add(*shifts)))) if shifts else call(e.op, inside)


def _sign(e: Expr, facts: Facts) -> Expr:
    sign = SIGN_OF.get(facts.signs(e.argument))
    return e if sign is None else num(sign)


def _guard_division(e: Expr, facts: Facts) -> Expr:
    if e.exponent.is_integer and e.exponent.value < 0 and e.base.op == "add" and is_zero(e.base):
        raise Undefined("division by zero")
    return _power(e, facts)


def _angle(e: Expr, facts: Facts) -> Expr:
    reduced = call(e.op, expand(e.argument))
    return reduced if reduced.op == e.op else facts.normal(reduced)


def _function(e: Expr, facts: Facts) -> Expr:
    return rebuild(e, [cancel(arg) if is_finite(arg) and "pow" in arg.ops else arg for arg in e.args])


_RULES = {
    **{name: _function for name, f in RECORDS.items() if f.cancels_arguments},
    "log": _logarithm,
    "pow": _guard_division,
    "abs": _absolute,
    "max": _extreme,
    "min": _extreme,
    "floor": _rounded,
    "ceil": _rounded,
    "sign": _sign,
    "tan": lambda e, facts: facts.normal(by_definition(e)),
    "sin": _angle,
    "cos": _angle,
}
