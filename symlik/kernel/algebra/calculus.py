"""Derivatives, and where an expression is defined."""

from collections.abc import Callable

from symlik.kernel.algebra.rewrite import rebuild
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import BINDERS, ONE, PI, ZERO, E, Expr, add, exp, log, mul, sqrt
from symlik.kernel.expr.conditions import (
    TRUE,
    all_of,
    any_of,
    branches_of,
    cases,
    every,
    ge,
    gt,
    le,
    lt,
    ne,
    negate,
    whole,
)
from symlik.kernel.functions import call
from symlik.kernel.memo import memo


def _gamma_density(a: Expr, x: Expr) -> Expr:
    return x ** (a - 1) * exp(-x) / call("gamma", a)


def _beta_density(a: Expr, b: Expr, x: Expr) -> Expr:
    return x ** (a - 1) * (1 - x) ** (b - 1) * call("gamma", a + b) / (call("gamma", a) * call("gamma", b))


# With respect to the last argument.
DERIVATIVES: dict[str, Callable[..., Expr]] = {
    "log": lambda x: 1 / x,
    "abs": lambda x: call("sign", x),
    "gamma": lambda x: call("gamma", x) * call("polygamma", 0, x),
    "factorial": lambda x: call("factorial", x) * call("polygamma", 0, x + 1),
    "polygamma": lambda m, x: call("polygamma", m + 1, x),
    "sin": lambda x: call("cos", x),
    "cos": lambda x: -call("sin", x),
    "tan": lambda x: 1 + call("tan", x) ** 2,
    "asin": lambda x: 1 / sqrt(1 - x**2),
    "atan": lambda x: 1 / (1 + x**2),
    "Q": lambda x: -exp(-(x**2) / 2) / sqrt(2 * PI),
    "Qinv": lambda p: -exp(call("Qinv", p) ** 2 / 2) * sqrt(2 * PI),
    "gamma_p": _gamma_density,
    "gamma_q": lambda a, x: -_gamma_density(a, x),
    "beta_i": _beta_density,
}


def as_gammas(e: Expr) -> Expr:
    """A factorial or binomial(n, k) by its gamma functions. The second is right for -1 < k < n + 1."""
    if e.op == "factorial":
        return call("gamma", e.args[0] + 1)
    n, k = e.args
    return call("gamma", n + 1) / (call("gamma", k + 1) * call("gamma", n - k + 1))


@memo
def derivative(e: Expr, x: Expr) -> Expr:
    """de/dx, for a symbol or an item x, away from the kinks of `abs`.

    Raises Unsolved at anything that may jump, such as `cases` on x: split the domain first.
    """
    if e is x:
        return ONE
    if not e.has(x):
        return ZERO
    op, args = e.op, e.args
    if op == "item" or (op in BINDERS and x.op == "item"):
        return ZERO
    if op == "add":
        return add(*[derivative(term, x) for term in args])
    if op == "mul":
        return add(*[mul(derivative(f, x), *args[:k], *args[k + 1 :]) for k, f in enumerate(args) if f.has(x)])
    if op == "pow":
        base, exponent = args
        through_base = exponent * base ** (exponent - 1) * derivative(base, x) if base.has(x) else ZERO
        return through_base + e * log(base) * derivative(exponent, x) if exponent.has(x) else through_base
    if op == "log" and args[0].op == "abs":
        return derivative(args[0].args[0], x) / args[0].args[0]
    if op == "binomial":
        return derivative(as_gammas(e), x)
    if op in DERIVATIVES and not any(arg.has(x) for arg in args[:-1]):
        return DERIVATIVES[op](*args) * derivative(args[-1], x)
    if op in ("sum", "mean") and not any(arg.has(x) for arg in args[1:]):
        return rebuild(e, (derivative(args[0], x), *args[1:]))
    if op == "cases" and not any(condition.has(x) for condition in args[1::2]):
        return cases(*[(derivative(value, x), condition) for value, condition in branches_of(e)])
    raise Unsolved(f"no rule differentiates `{op}` with respect to {x.value}")


@memo
def domain(e: Expr) -> Expr:
    """The condition under which `e` has a value. A power whose exponent is not a literal integer needs a base >= 0."""
    op, args = e.op, e.args
    if op == "cases":
        needs, untaken = [], TRUE
        for value, condition in branches_of(e):
            needs.append(any_of(negate(all_of(untaken, condition)), domain(value)))
            untaken = all_of(untaken, negate(condition))
        return all_of(*needs, negate(untaken))
    if op == "ranked":
        return all_of(every(domain(args[0]), args[1], args[3]), ge(args[4], 1), le(args[4], args[3]))
    if op in BINDERS:
        return TRUE if op in ("integral", "root") else every(domain(args[0]), args[1], args[3], args[2])
    return all_of(*map(domain, args), _own_domain(e))


def _own_domain(e: Expr) -> Expr:
    op = e.op
    if op == "pow":
        base, exponent = e.args
        if base is E or exponent.is_integer:
            return TRUE if base is E or exponent.value > 0 else ne(base, 0)
        if exponent.op == "num":
            return ge(base, 0) if exponent.value > 0 else gt(base, 0)
        if base.op == "num" and base.value < 0:
            return whole(exponent)
        return all_of(ge(base, 0), any_of(gt(base, 0), ge(exponent, 0)))
    if op in ("log", "gamma", "polygamma"):
        return gt(e.args[-1], 0)
    if op == "factorial":
        return gt(e.args[0], -1)
    if op == "asin":
        return all_of(ge(e.args[0], -1), le(e.args[0], 1))
    if op == "Qinv":
        return all_of(gt(e.args[0], 0), lt(e.args[0], 1))
    if op in ("gamma_p", "gamma_q"):
        return all_of(gt(e.args[0], 0), ge(e.args[1], 0))
    if op == "beta_i":
        return all_of(gt(e.args[0], 0), gt(e.args[1], 0), ge(e.args[2], 0), le(e.args[2], 1))
    if op == "tan":
        return ne(call("cos", e.args[0]), 0)
    return TRUE
