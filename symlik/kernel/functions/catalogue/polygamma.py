"""polygamma(m, x), the m-th derivative of the digamma function, which is the derivative of log gamma."""

import math

from flint import arb

from symlik.kernel.expr import INF, ONE, ZERO, Expr, Undefined, log
from symlik.kernel.expr.conditions import TRUE, gt, lt
from symlik.kernel.functions.enclosures import Value, sign_of
from symlik.kernel.functions.record import (
    HALF_LINE,
    LINE,
    Function,
    Holomorphic,
    Latex,
    Monotone,
    call,
    define,
    implies,
    order,
)


def _ball(m: Value, x: Value) -> Value:
    if sign_of(x) <= 0:
        raise Undefined("the digamma function of a number that is not positive")
    if m == 0:
        return arb(x).digamma()
    return (-1) ** int(m.p + 1) * math.factorial(int(m.p)) * arb(m + 1).zeta(arb(x))


def _lemma(y: Expr, m: Expr, x: Expr) -> Expr:
    if m is ZERO:
        return implies(gt(x, 0), lt(y, log(x) - 1 / (2 * x)), gt(y, log(x) - 1 / x))
    if m is ONE:
        return implies(gt(x, 0), gt(y, 1 / x + 1 / (2 * x**2)), lt(y, 1 / x + 1 / x**2))
    return implies(gt(x, 0), gt((-1) ** (m + 1) * y, 0)) if m.is_integer else TRUE


def _at_infinity(m: Expr, u: Expr) -> Expr:
    if m is ZERO:
        return log(u) - 1 / (2 * u) - 1 / (12 * u**2) + order(u**-4)
    lead = (-1) ** (m + 1) * call("factorial", m - 1) * u**-m
    return lead * (1 + m / (2 * u) + m * (m + 1) / (12 * u**2) + order(u**-4))


def _at_zero(m: Expr, u: Expr) -> Expr:
    return call("polygamma", m, u + 1) - (-1) ** m * call("factorial", m) * u ** (-m - 1)


define(
    Function(
        name="polygamma",
        arity=2,
        domain=lambda m, x: gt(x, 0),  # the order is a literal, which is checked where it is read
        ball=_ball,
        holomorphic=Holomorphic(lambda m, z: z.polygamma(m), lambda z: z.real > 0),
        derivatives=(None, lambda m, x: call("polygamma", m + 1, x)),
        asymptotes={INF: _at_infinity, ZERO: _at_zero},
        monotone={ZERO: Monotone(1, HALF_LINE, LINE), ONE: Monotone(-1, HALF_LINE, HALF_LINE)}.get,
        lemma=_lemma,
        latex=Latex(r"\psi", "primed"),
        glossary=r"$\psi$ is the digamma function, the derivative of $\ln \Gamma$",
        sympy="polygamma",
        code={"r": "psigamma({1}, {0})"},
    )
)
