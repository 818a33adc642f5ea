"""Sums that are measured from a statistic of the same sample.

Write a normal sample as X = m + s Z, with Z standard. If a statistic is c (Z'Z - L'ML), where L lists linear statistics
of Z with Gram matrix G, and MGM = M, then Z'Z - L'ML is the squared length of a projection of Z. So it is chi-squared
with n - trace(MG) degrees of freedom. That covers the centred and the residual sums of squares.

Exponential terms forget the past: their excesses over the least of them are n - 1 independent terms of the same law.
"""

from itertools import product

from symlik.kernel.algebra.rational import cancel, collect, is_zero
from symlik.kernel.algebra.rewrite import outermost, transform
from symlik.kernel.expr import ONE, ZERO, Expr, add, item, log, sqrt
from symlik.kernel.functions import aggregate
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.sums import multiplied_out
from symlik.models.laws.closures import Member
from symlik.models.laws.law import Account
from symlik.models.laws.terms import Derived, term_member
from symlik.models.statement import Statement

_NOISE = "the noise"


def standardised(e: Expr, statement: Statement, facts: Facts) -> tuple[Expr, Expr] | None:
    """(e in terms of Z, Z[i]), if the sample is normal or log-normal, with its sums multiplied out."""
    x = statement.variables[0]
    for normal in (x, log(x)):
        found = term_member(normal, statement, facts) if normal is x or normal in e.walk() else None
        if found is not None and found.member.family == "Normal":
            mean, variance = found.member.arguments
            z = item(_NOISE, x.args[0])
            value = mean + facts.normal(sqrt(variance)) * z
            changed = transform(e, lambda part, old=normal, new=value: new if part is old else part)  # type: ignore[misc]
            return None if changed.has(x) else (multiplied_out(changed, facts), z)
    return None


def residual_squares(e: Expr, statement: Statement, facts: Facts) -> Derived | None:
    found = standardised(e, statement, facts)
    if found is None or statement.size is None:
        return None
    z, index, size = found[1], found[1].args[0], statement.size
    weights = {m: c for m, own in collect(found[0], frozenset([_NOISE])).items() if (c := cancel(own)) is not ZERO}
    shift, scale = weights.pop(ONE, ZERO), weights.pop(aggregate("sum", z**2, index, size), None)
    linear = list(dict.fromkeys(s for m in weights for s in outermost(m, frozenset({"sum"}))))
    loadings = [s.args[0] / z for s in linear]
    if (
        scale is None
        or any(w.has(z) for w in loadings)
        or not weights.keys() <= {a * b for a in linear for b in linear}
    ):
        return None
    places = range(len(linear))
    m = [[-weights.get(a * b, ZERO) / scale / (1 if a is b else 2) for b in linear] for a in linear]
    gram = [[multiplied_out(aggregate("sum", v * w, index, size), facts) for w in loadings] for v in loadings]
    mg = [[cancel(add(*[m[a][k] * gram[k][b] for k in places])) for b in places] for a in places]
    if not all(is_zero(add(*[mg[a][k] * m[k][b] for k in places]) - m[a][b]) for a, b in product(places, places)):
        return None
    freedom = cancel(size - add(ZERO, *[mg[a][a] for a in places]))
    account = Account("squares", e, None, (Account("given", statement.variables[0], statement),))
    return Derived(Member("Gamma", (freedom / 2,), 2 * scale, shift), account)


def excesses(e: Expr, statement: Statement, facts: Facts) -> Derived | None:
    """c (sum g(x[i]) - n least g(x[i])), where g(X) is exponential above a fixed point."""
    sums = [s for s in outermost(e, frozenset({"sum"})) if s.has(statement.variables[0])]
    if len(sums) != 1 or statement.size is None:
        return None
    body, index, _, size = sums[0].args
    term = term_member(body, statement, facts)
    if term is None or term.member[:2] != ("Gamma", (ONE,)) or (term.member.scale + term.member.shift).has(index):
        return None
    nearest = facts.normal(aggregate("least" if facts.sign(term.member.scale) > 0 else "greatest", body, index, size))
    weight = collect(e, frozenset([statement.variables[0].value])).get(sums[0], ZERO)
    shift = cancel(e - weight * (sums[0] - size * nearest))
    if weight is ZERO or shift.has(statement.variables[0]):
        return None
    member = Member("Gamma", (size - 1,), weight * term.member.scale, shift)
    return Derived(member, Account("excess", e, None, (term.account,)))
