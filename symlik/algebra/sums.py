"""Separating variables from sums over data: sum (x[i] - mu)^2 is sum x[i]^2 - 2 mu sum x[i] + n mu^2.

Only what holds the variables is expanded, so a statistic such as sum (x[i] - mean x)^2 keeps its form.
A sum that cannot be separated stays a sum that holds the variable.
"""

from collections.abc import Iterable

from symlik.algebra.expr import Expr, add, is_finite, mul, split_power
from symlik.algebra.facts import Facts
from symlik.algebra.functions import aggregate
from symlik.algebra.rational import cancel, collect
from symlik.algebra.rewrite import outermost, transform

_SUM = frozenset({"sum"})


def separate(e: Expr, variables: Iterable[Expr], facts: Facts) -> Expr:
    """In normal form. The variables are symbols, or items for their whole columns."""
    names = frozenset(variable.value for variable in variables)
    e = facts.normal(e)
    if not any(names & found.free for found in outermost(e, _SUM)):
        return e

    def rule(part: Expr) -> Expr:
        if part.op != "sum" or names.isdisjoint(part.args[0].free) or not is_finite(part.args[3]):
            return part
        body, index, low, high = part.args
        body = mul(*[_factored_below(factor) for factor in body.factors])
        terms = [c * monomial for monomial, c in collect(body, names).items()]
        return add(*[facts.general.normal(aggregate("sum", term, index, high, low)) for term in terms])

    return facts.normal(transform(e, rule))


def _factored_below(factor: Expr) -> Expr:
    base, exponent = split_power(factor)
    if base.op == "add" and exponent.is_integer and exponent.value < 0 and "e" not in base.ops:
        return cancel(factor)
    return factor


def holds_in_a_sum(e: Expr, variable: Expr) -> bool:
    return any(found.has(variable) for found in outermost(e, frozenset({"sum", "product", "greatest", "least"})))
