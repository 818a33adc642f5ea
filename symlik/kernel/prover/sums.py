"""Separating variables from sums over data: sum (x[i] - mu)^2 is sum x[i]^2 - 2 mu sum x[i] + n mu^2.

Only what holds the variables is expanded, so a statistic such as sum (x[i] - mean x)^2 keeps its form.
A sum that cannot be separated stays a sum that holds the variable.
"""

from collections.abc import Iterable
from functools import partial

from symlik.kernel.algebra.rational import cancel, collect
from symlik.kernel.algebra.rewrite import outermost, transform
from symlik.kernel.expr import ZERO, Expr, add, is_finite, mul, partition, split_power
from symlik.kernel.expr.conditions import branches_of, cases
from symlik.kernel.functions import aggregate, call
from symlik.kernel.prover.facts import Facts

_SUM = frozenset({"sum"})


def separate(e: Expr, variables: Iterable[Expr], facts: Facts) -> Expr:
    """In normal form. The variables are symbols, or items for their whole columns."""
    names = frozenset(variable.value for variable in variables)
    e = facts.normal(e)
    if not any(names & found.free for found in outermost(e, _SUM)):
        return e

    def rule(part: Expr) -> Expr:
        if part.op != "sum" or names.isdisjoint(part.body.free) or not is_finite(part.high):
            return part
        body, index, low, high = part.args
        body = mul(*[_factored_below(factor) for factor in body.factors])
        body = transform(body, partial(_out_of_cases, names)) if "cases" in body.ops else body
        body = transform(body, partial(_out_of_angles, names)) if {"sin", "cos"} & body.ops else body
        terms = [c * monomial for monomial, c in collect(body, names).items()]
        return add(*[facts.general.normal(aggregate("sum", term, index, high, low)) for term in terms])

    return facts.normal(transform(e, rule))


def _out_of_cases(names: frozenset[str], e: Expr) -> Expr:
    """Where the data alone choose the branch, a polynomial in the names, with the choice inside its coefficients."""
    if e.op != "cases" or names.isdisjoint(e.free) or any(names & condition.free for condition in e.args[1::2]):
        return e
    branches = [(collect(value, names), condition) for value, condition in branches_of(e)]
    monomials = dict.fromkeys(monomial for terms, _ in branches for monomial in terms)
    if not all(monomial.free <= names for monomial in monomials):
        return e
    return add(*[m * cases(*[(terms.get(m, ZERO), condition) for terms, condition in branches]) for m in monomials])


def _out_of_angles(names: frozenset[str], e: Expr) -> Expr:
    """By the addition formulas."""
    if e.op not in ("sin", "cos"):
        return e
    u, v = (add(*terms) for terms in partition(e.argument.terms, names))
    if u is ZERO or not v.free <= names:
        return e
    if e.op == "sin":
        return call("sin", u) * call("cos", v) + call("cos", u) * call("sin", v)
    return call("cos", u) * call("cos", v) - call("sin", u) * call("sin", v)


def _factored_below(factor: Expr) -> Expr:
    base, exponent = split_power(factor)
    if base.op == "add" and exponent.is_integer and exponent.value < 0 and "e" not in base.ops:
        return cancel(factor)
    return factor


def multiplied_out(e: Expr, facts: Facts) -> Expr:
    """With the term of every sum expanded, so that equal polynomials in sums look alike."""

    def rule(part: Expr) -> Expr:
        if part.op not in ("sum", "mean"):
            return part
        body, index, low, high = part.args
        terms = [c * monomial for monomial, c in collect(body, index.free).items()]
        return add(ZERO, *[facts.normal(aggregate(part.op, term, index, high, low)) for term in terms])

    return transform(e, rule)


def without_cancelling_terms(e: Expr, facts: Facts) -> Expr:
    """With its sums multiplied out if that makes it shorter, as where squares cancel."""
    e = facts.normal(e)
    return min(e, cancel(multiplied_out(e, facts)), key=lambda form: len(form.key)) if "sum" in e.ops else e


def holds_in_a_sum(e: Expr, variable: Expr) -> bool:
    return any(found.has(variable) for found in outermost(e, frozenset({"sum", "product", "greatest", "least"})))
