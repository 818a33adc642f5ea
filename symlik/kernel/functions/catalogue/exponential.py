"""The exponential and the logarithm. Expressions build these two themselves, and hold exp(u) as the power e^u."""

import math

from flint import acb, arb, fmpq

from symlik.kernel.expr import Expr, LogOfZero, Undefined, exp, log
from symlik.kernel.expr.conditions import all_of, any_of, eq, gt, lt
from symlik.kernel.functions.enclosures import Value, exact_at_zero, sign_of
from symlik.kernel.functions.record import (
    HALF_LINE,
    LINE,
    Function,
    Holomorphic,
    Latex,
    Monotone,
    define,
    everywhere,
    implies,
    in_every_language,
    same_sign,
)


def _log(x: Value) -> Value:
    sign = sign_of(x)
    if sign < 0:
        raise Undefined("the logarithm of a negative number")
    if sign == 0:
        raise LogOfZero("the logarithm of 0")
    return fmpq(0) if x == 1 else arb(x).log()


def _below_its_tangent(y: Expr, u: Expr) -> Expr:
    """log u < u - 1 but at 1, and the same of 1/u."""
    return implies(gt(u, 0), any_of(all_of(eq(u, 1), eq(y, 0)), all_of(lt(y, u - 1), gt(y, 1 - 1 / u))))


define(
    Function(
        name="exp",
        domain=everywhere,
        ball=exact_at_zero(arb.exp, 1),
        double=math.exp,
        exact=exp,
        monotone=Monotone(1, LINE, HALF_LINE),
        inverse="log",
        lemma=lambda y, u: all_of(gt(y, 0), same_sign(y - 1, u), any_of(gt(y, 1 + u), eq(u, 0))),
        latex=Latex(r"\exp"),
        sympy="exp",
        code=in_every_language("exp"),
    ),
    Function(
        name="log",
        domain=lambda x: gt(x, 0),
        ball=_log,
        holomorphic=Holomorphic(acb.log, lambda z: z.real > 0),
        double=lambda x: math.log(x) if x else -math.inf,
        exact=log,
        derivatives=(lambda x: 1 / x,),
        monotone=Monotone(1, HALF_LINE, LINE),
        inverse="exp",
        lemma=_below_its_tangent,
        synonyms=("ln",),
        latex=Latex(r"\ln", "prefix"),
        sympy="log",
        code=in_every_language("log"),
    ),
)
