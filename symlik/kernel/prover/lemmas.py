"""What the prover knows about functions. Every lemma carries its domain, and each is property-tested."""

from collections.abc import Callable

from symlik.kernel.expr import HALF, ONE, PI, ZERO, E, Expr, exp, log, node, split_coefficient, split_power
from symlik.kernel.expr.conditions import (
    TRUE,
    all_of,
    any_of,
    branches_of,
    conjuncts,
    eq,
    ge,
    gt,
    le,
    lt,
    negate,
)
from symlik.kernel.functions import INVERSES, call
from symlik.kernel.memo import memo
from symlik.kernel.numeric.balls import rational_bounds


def implies(premise: Expr, *conclusions: Expr) -> Expr:
    return any_of(negate(premise), all_of(*conclusions))


def same_sign(a: Expr, b: Expr) -> Expr:
    return any_of(all_of(gt(a, 0), gt(b, 0)), all_of(lt(a, 0), lt(b, 0)), all_of(eq(a, 0), eq(b, 0)))


def _power(y: Expr, base: Expr, u: Expr) -> Expr:
    if base is E:
        return all_of(gt(y, 0), same_sign(y - 1, u), any_of(gt(y, 1 + u), eq(u, 0)))
    if u.op == "num" and u.value.numerator == 1 and u.value.denominator <= 6:
        alias = node("alias", (y,))  # equal to y, but its power is not folded back into the base
        return implies(ge(base, 0), ge(y, 0), eq(alias, y), eq(alias**u.value.denominator, base))
    at_zero = implies(eq(base, 0), implies(gt(u, 0), eq(y, 0)), implies(eq(u, 0), eq(y, 1)))
    return all_of(implies(gt(base, 0), gt(y, 0), same_sign(y - 1, (base - 1) * u)), at_zero)


def _polygamma(y: Expr, m: Expr, x: Expr) -> Expr:
    if m is ZERO:
        return implies(gt(x, 0), lt(y, log(x) - 1 / (2 * x)), gt(y, log(x) - 1 / x))
    if m is ONE:
        return implies(gt(x, 0), gt(y, 1 / x + 1 / (2 * x**2)), lt(y, 1 / x + 1 / x**2))
    return implies(gt(x, 0), gt((-1) ** (m + 1) * y, 0)) if m.is_integer else TRUE


def _cases(y: Expr, *_: Expr) -> Expr:
    lemmas, untaken = [], TRUE
    for value, condition in branches_of(y):
        if value.op != "undefined":
            lemmas.append(implies(all_of(untaken, condition), eq(y, value)))
        untaken = all_of(untaken, negate(condition))
    return all_of(*lemmas)


def _proper(p: Expr) -> Expr:
    return all_of(gt(p, 0), lt(p, 1))


# Each takes the atom y and its arguments.
_SINGLE: dict[str, Callable[..., Expr]] = {
    "pow": _power,
    "log": lambda y, u: implies(gt(u, 0), any_of(all_of(eq(u, 1), eq(y, 0)), all_of(lt(y, u - 1), gt(y, 1 - 1 / u)))),
    "abs": lambda y, u: all_of(ge(y, 0), any_of(eq(y, u), eq(y, -u))),
    "sign": lambda y, u: all_of(same_sign(y, u), any_of(eq(y, 1), eq(y, 0), eq(y, -1))),
    "floor": lambda y, u: all_of(le(y, u), gt(y, u - 1)),
    "ceil": lambda y, u: all_of(ge(y, u), lt(y, u + 1)),
    "max": lambda y, *us: all_of(*[ge(y, u) for u in us], any_of(*[eq(y, u) for u in us])),
    "min": lambda y, *us: all_of(*[le(y, u) for u in us], any_of(*[eq(y, u) for u in us])),
    "gamma": lambda y, x: implies(gt(x, 0), gt(y, 0)),
    "factorial": lambda y, x: implies(gt(x, -1), gt(y, 0)),
    "binomial": lambda y, n, k: implies(all_of(ge(k, 0), gt(n, k - 1)), gt(y, 0)),
    "polygamma": _polygamma,
    "sin": lambda y, u: all_of(
        le(y, 1), ge(y, -1), implies(all_of(gt(u, -PI), lt(u, PI)), same_sign(y, u)), eq(y**2 + call("cos", u) ** 2, 1)
    ),
    "cos": lambda y, u: all_of(
        eq(y**2 + call("sin", u) ** 2, 1), implies(all_of(ge(u, -PI), le(u, PI)), same_sign(y, PI**2 - 4 * u**2))
    ),
    "atan": lambda y, u: all_of(lt(2 * y, PI), gt(2 * y, -PI), same_sign(y, u)),
    "asin": lambda y, u: implies(
        all_of(ge(u, -1), le(u, 1)), same_sign(PI - 2 * y, 1 - u), same_sign(PI + 2 * y, 1 + u), same_sign(y, u)
    ),
    "Q": lambda y, u: all_of(_proper(y), same_sign(HALF - y, u)),
    "Qinv": lambda y, p: implies(_proper(p), same_sign(y, HALF - p)),
    "gamma_p": lambda y, a, x: implies(all_of(gt(a, 0), gt(x, 0)), _proper(y)),
    "gamma_q": lambda y, a, x: implies(all_of(gt(a, 0), gt(x, 0)), _proper(y)),
    "gamma_pinv": lambda y, a, p: implies(all_of(gt(a, 0), _proper(p)), gt(y, 0)),
    "gamma_qinv": lambda y, a, p: implies(all_of(gt(a, 0), _proper(p)), gt(y, 0)),
    "beta_i": lambda y, a, b, x: implies(all_of(gt(a, 0), gt(b, 0), _proper(x)), _proper(y)),
    "beta_inv": lambda y, a, b, p: implies(all_of(gt(a, 0), gt(b, 0), _proper(p)), _proper(y)),
    "indicator": lambda y, c: any_of(all_of(c, eq(y, 1)), all_of(negate(c), eq(y, 0))),
    "cases": _cases,
    "root": lambda y, _f, _x, low, high: implies(lt(low, high), gt(y, low), lt(y, high)),
}

# Strictly monotone in the last argument: (direction, the domain).
MONOTONE: dict[str, tuple[int, Callable[..., Expr]]] = {
    "exp": (1, lambda u: TRUE),
    "log": (1, lambda u: gt(u, 0)),
    "atan": (1, lambda u: TRUE),
    "Q": (-1, lambda u: TRUE),
    "Qinv": (-1, _proper),
    "gamma_p": (1, lambda a, x: all_of(gt(a, 0), ge(x, 0))),
    "gamma_q": (-1, lambda a, x: all_of(gt(a, 0), ge(x, 0))),
    "gamma_pinv": (1, lambda a, p: all_of(gt(a, 0), _proper(p))),
    "gamma_qinv": (-1, lambda a, p: all_of(gt(a, 0), _proper(p))),
}


def as_call(atom: Expr) -> tuple[str, tuple[Expr, ...]]:
    base, exponent = split_power(atom)
    return ("exp", (exponent,)) if base is E else (atom.op, atom.args)


@memo
def about(atom: Expr) -> tuple[Expr, ...]:
    algebraic = atom.op == "pow" and atom.args[0] is not E and atom.args[1].op == "num"
    if not (atom.free or algebraic or atom.op == "alias") and (bounds := rational_bounds(atom)):
        return ge(atom, bounds[0]), le(atom, bounds[1])
    lemmas = conjuncts(_SINGLE[atom.op](atom, *atom.args)) if atom.op in _SINGLE else ()
    name, args = as_call(atom)
    if name == "exp" and 1 < (q := split_coefficient(args[0])[0].denominator) <= 6:
        alias = node("alias", (atom,))
        lemmas += (eq(alias, atom), eq(alias**q, atom**q))
    return lemmas


@memo
def about_pair(a: Expr, b: Expr) -> tuple[Expr, ...]:
    """Lemmas that relate two atoms, taken in this order."""
    (f, us), (g, vs) = as_call(a), as_call(b)
    if not (a.free or b.free):
        return ()
    if f == g and a.key < b.key and us[:-1] == vs[:-1]:
        if f in MONOTONE:
            direction, defined = MONOTONE[f]
            return (implies(all_of(defined(*us), defined(*vs)), same_sign(a - b, direction * (us[-1] - vs[-1]))),)
        if f == "polygamma" and us[0] in (ZERO, ONE):
            rising = us[1] - vs[1] if us[0] is ZERO else vs[1] - us[1]
            return (implies(all_of(gt(us[1], 0), gt(vs[1], 0)), same_sign(a - b, rising)),)
    if (g == INVERSES.get(f) and f in MONOTONE or (f, g) == ("exp", "log")) and us[:-1] == vs[:-1]:
        inside = all_of(MONOTONE[f][1](*us), MONOTONE[g][1](*vs))
        return (implies(inside, same_sign(a - vs[-1], MONOTONE[f][0] * (us[-1] - b))),)
    if (f, g) == ("ceil", "floor") and us == vs:
        return (any_of(eq(a, b), eq(a, b + 1)),)
    return ()


def inverse(name: str, args: tuple[Expr, ...], y: Expr) -> Expr:
    """The last argument at which a function in MONOTONE takes the value y."""
    if name in ("exp", "log"):
        return log(y) if name == "exp" else exp(y)
    return call({**INVERSES, **{g: f for f, g in INVERSES.items()}, "atan": "tan"}[name], *args[:-1], y)
