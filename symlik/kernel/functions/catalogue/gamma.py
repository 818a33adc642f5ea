"""The gamma function, the factorial x! = gamma(x + 1), and the binomial coefficient."""

import math
from fractions import Fraction

from flint import acb, arb, fmpq, fmpz

from symlik.kernel.expr import HALF, INF, MAX_BITS, ONE, PI, ZERO, Expr, Undefined, exp, log, num, scale, sqrt
from symlik.kernel.expr.conditions import NONZERO, POSITIVE, all_of, any_of, ge, gt, whole
from symlik.kernel.functions.enclosures import Value, is_whole
from symlik.kernel.functions.record import Function, Holomorphic, Latex, call, define, implies, order

_LARGEST_FACTORIAL = 5000  # beyond it the value stays symbolic, and is evaluated as a ball


def stirling(u: Expr) -> Expr:
    """log gamma(u), for large u."""
    return (u - HALF) * log(u) - u + log(2 * PI) / 2 + 1 / (12 * u) + order(u**-3)


def _exact_factorial(argument: Expr, shift: int = 0) -> Expr | None:
    if argument.op != "num":
        return None
    x = argument.value + shift
    if x.denominator == 1 and x < 0:
        raise Undefined("the factorial of a negative integer")
    if x.denominator == 1 and x <= _LARGEST_FACTORIAL:
        return num(math.factorial(x))
    if x.denominator == 2 and -1 < x < 100:
        return scale(math.prod(Fraction(2 * k + 1, 2) for k in range(math.ceil(x))), sqrt(PI))
    return None


def _exact_binomial(top: Expr, bottom: Expr) -> Expr | None:
    if top.op == "num" and bottom.is_integer:
        n, k = top.value, bottom.value
        if k < 0 or (top.is_integer and 0 <= n < k):
            return ZERO
        if top.is_integer and n >= 0 and min(k, n - k) * n.bit_length() < MAX_BITS // 10:
            return num(math.comb(n, k))
        if k < 100:
            return num(math.prod(Fraction(n - j) / (j + 1) for j in range(k)))
    if bottom is ONE:
        return top
    return ONE if bottom is ZERO or bottom is top else None


def _gamma(x: Value) -> Value:
    if is_whole(x) and x <= 0:
        raise Undefined("the factorial of a negative integer")
    return fmpq(fmpz.fac_ui(int(x.p) - 1)) if is_whole(x) and x < _LARGEST_FACTORIAL else arb(x).gamma()


def _binomial(n: Value, k: Value) -> Value:
    if is_whole(k) and (k < 0 or (is_whole(n) and 0 <= n < k)):
        return fmpq(0)
    if is_whole(k) and is_whole(n) and 0 <= n < 20_000:
        return fmpq(fmpz.bin_uiui(int(n.p), int(k.p)))
    if is_whole(k) and k < 1000:
        return arb(n).bin(int(k.p))
    return _gamma(n + 1) * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()


define(
    Function(
        name="gamma",
        domain=lambda x: gt(x, 0),
        ball=_gamma,
        holomorphic=Holomorphic(acb.gamma),
        double=math.gamma,
        exact=lambda x: _exact_factorial(x, -1),
        derivatives=(lambda x: call("gamma", x) * call("polygamma", 0, x),),
        asymptotes={INF: lambda u: exp(stirling(u)), ZERO: lambda u: call("gamma", u + 1) / u},
        signs=(NONZERO, POSITIVE, POSITIVE),
        lemma=lambda y, x: implies(gt(x, 0), gt(y, 0)),
        synonyms=("Gamma",),
        latex=Latex(r"\Gamma"),
        sympy="gamma",
        code={"python": "math.gamma({0})", "c": "tgamma({0})", "r": "gamma({0})", "matlab": "gamma({0})"},
    ),
    Function(
        name="factorial",
        domain=lambda x: gt(x, -1),
        ball=lambda x: _gamma(x + 1),
        holomorphic=Holomorphic(lambda z: (z + 1).gamma()),
        double=lambda x: math.gamma(x + 1),
        exact=_exact_factorial,
        definition=lambda x: call("gamma", x + 1),
        derivatives=(lambda x: call("factorial", x) * call("polygamma", 0, x + 1),),
        signs=(NONZERO, POSITIVE, POSITIVE),
        whole="at whole arguments",
        lemma=lambda y, x: implies(gt(x, -1), gt(y, 0)),
        cancels_arguments=False,
        latex=Latex("!", "postfix"),
        sympy="factorial",
    ),
    Function(
        name="binomial",
        arity=2,
        domain=lambda n, k: any_of(gt(n, -1), whole(k)),
        ball=_binomial,
        exact=_exact_binomial,
        definition=lambda n, k: call("gamma", n + 1) / (call("gamma", k + 1) * call("gamma", n - k + 1)),
        whole="at whole arguments",
        lemma=lambda y, n, k: implies(all_of(ge(k, 0), gt(n, k - 1)), gt(y, 0)),
        cancels_arguments=False,
        synonyms=("choose", "binom", "C"),
        latex=Latex(r"\binom", "stacked"),
        sympy="binomial",
    ),
)
