"""The functions that kink or jump: abs, sign, floor, ceil, max and min."""

import math
from collections.abc import Callable
from functools import reduce

from flint import arb, fmpq

from symlik.kernel.expr import ONE, Expr, by_key, magnitude, node, num, scale, split_coefficient, split_power
from symlik.kernel.expr.conditions import NIL, POSITIVE, all_of, any_of, eq, ge, gt, le, lt
from symlik.kernel.functions.enclosures import Value, floor_of, sign_of
from symlik.kernel.functions.record import (
    AS_ITS_ARGUMENT,
    Formula,
    Function,
    Latex,
    Pieces,
    call,
    define,
    everywhere,
    in_every_language,
    same_sign,
)


def _absolute(e: Expr) -> Expr:
    c, rest = split_coefficient(e)
    if c != 1:
        return scale(magnitude(c), _absolute(rest))
    if e is ONE or e.op in ("abs", "pi", "indicator") or split_power(e)[0].op == "e":
        return e
    return node("abs", (e,))


def _rounding(name: str, ball: Callable[[Value], Value], lemma: Formula, in_full: str) -> Function:
    rounded = getattr(math, name)

    def exact(x: Expr) -> Expr | None:
        if x.op == "num":
            return num(rounded(x.value))
        return x if x.op in ("floor", "ceil") else None

    return Function(
        name=name,
        domain=everywhere,
        ball=ball,
        double=rounded,
        exact=exact,
        breaks="steps",
        never_falls=True,
        whole="always",
        lemma=lemma,
        latex=Latex(rf"\l{name}", "fence", rf"\r{name}"),
        sympy=in_full,
        code=in_every_language(name, r=in_full),
    )


def _extreme(choose: Callable[..., Value], side: int) -> Function:
    name, beats = choose.__name__, ge if side > 0 else le

    def exact(*args: Expr) -> Expr:
        parts = {part for arg in args for part in (arg.args if arg.op == name else (arg,))}
        kept = sorted((part for part in parts if part.op != "num"), key=by_key)
        if numbers := [part.value for part in parts if part.op == "num"]:
            kept.insert(0, num(choose(numbers)))
        return kept[0] if len(kept) == 1 else node(name, tuple(kept))

    def ball(*values: Value) -> Value:
        if all(isinstance(value, fmpq) for value in values):
            return choose(values)
        return reduce(getattr(arb, name), map(arb, values))

    def without_the_loser(sign: int, a: Expr, b: Expr, *others: Expr) -> Expr:
        return call(name, a if (sign > 0) == (side > 0) else b, *others)

    spelt = {"python": name, "numpy": f"np.{name}imum", "c": f"f{name}", "r": f"p{name}", "matlab": name}
    return Function(
        name=name,
        arity=2,
        is_variadic=True,
        domain=everywhere,
        ball=ball,
        double=choose,
        exact=exact,
        breaks="kinks",
        pieces=Pieces(lambda a, b, *others: a - b, without_the_loser),
        never_falls=True,
        whole="at whole arguments",
        lemma=lambda y, *us: all_of(*[beats(y, u) for u in us], any_of(*[eq(y, u) for u in us])),
        latex=Latex("\\" + name),
        sympy=name.title(),
        code={language: own + "({0}, {1})" for language, own in spelt.items()},
    )


define(
    Function(
        name="abs",
        domain=everywhere,
        ball=abs,
        double=abs,
        exact=_absolute,
        derivatives=(lambda x: call("sign", x),),
        breaks="kinks",
        pieces=Pieces(lambda x: x, lambda sign, x: sign * x),
        signs=(POSITIVE, NIL, POSITIVE),
        whole="at whole arguments",
        lemma=lambda y, u: all_of(ge(y, 0), any_of(eq(y, u), eq(y, -u))),
        latex=Latex("|", "fence", "|"),
        sympy="Abs",
        code=in_every_language("abs", python="abs", c="fabs"),
    ),
    Function(
        name="sign",
        domain=everywhere,
        ball=lambda x: fmpq(sign_of(x)),
        exact=lambda x: num(sign_of(x.value)) if x.op == "num" else None,
        breaks="jumps",
        pieces=Pieces(lambda x: x, lambda sign, x: num(sign)),
        never_falls=True,
        bounds=(-ONE, ONE),
        signs=AS_ITS_ARGUMENT,
        whole="always",
        lemma=lambda y, u: all_of(same_sign(y, u), any_of(eq(y, 1), eq(y, 0), eq(y, -1))),
        synonyms=("sgn",),
        latex=Latex(r"\operatorname{sgn}"),
        sympy="sign",
        code=dict.fromkeys(("r", "matlab"), "sign({0})"),
    ),
    _rounding("floor", floor_of, lambda y, u: all_of(le(y, u), gt(y, u - 1)), "floor"),
    _rounding("ceil", lambda x: -floor_of(-x), lambda y, u: all_of(ge(y, u), lt(y, u + 1)), "ceiling"),
    _extreme(max, 1),
    _extreme(min, -1),
)
