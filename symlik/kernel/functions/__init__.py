"""The named functions, and the values that they take exactly.

    abs, sign, floor, ceil, max, min
    gamma(x), factorial(x), binomial(n, k), polygamma(m, x)    polygamma(0, x) is the digamma function
    sin, cos, tan, asin, atan
    Q(x), Qinv(p)                         the standard Gaussian tail and its inverse
    gamma_p(a, x), gamma_q(a, x)          the regularised lower and upper incomplete gamma functions
    gamma_pinv(a, p), gamma_qinv(a, p)    their inverses in x
    beta_i(a, b, x), beta_inv(a, b, p)    the regularised incomplete beta function and its inverse in x

Derivatives are in calculus.py, certified values in balls.py and inequalities in lemmas.py.
"""

import math
from fractions import Fraction

from symlik.kernel.expr import (
    HALF,
    MAX_BITS,
    ONE,
    PI,
    ZERO,
    Expr,
    Operand,
    Undefined,
    add,
    by_key,
    lift,
    magnitude,
    mul,
    node,
    num,
    scale,
    split_coefficient,
    split_power,
    sqrt,
)

ARITY = {
    **dict.fromkeys(("abs", "sign", "floor", "ceil", "gamma", "factorial"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "asin", "atan", "Q", "Qinv"), 1),
    **dict.fromkeys(("binomial", "polygamma", "gamma_p", "gamma_q", "gamma_pinv", "gamma_qinv"), 2),
    **dict.fromkeys(("beta_i", "beta_inv"), 3),
}
FUNCTIONS = frozenset(ARITY) | {"max", "min"}
INVERSES = {"Q": "Qinv", "gamma_p": "gamma_pinv", "gamma_q": "gamma_qinv", "beta_i": "beta_inv"}
_LARGEST_FACTORIAL = 5000  # beyond it the value stays symbolic, and is evaluated as a ball

# At an end of the last argument's range, or at a centre of symmetry: {function: {last argument: value}}.
_SPECIAL_VALUES = {
    "sin": {ZERO: ZERO, PI / 6: HALF, 5 * PI / 6: HALF, -PI / 6: -HALF},
    "cos": {ZERO: ONE, PI / 3: HALF},
    "tan": {ZERO: ZERO, PI / 4: ONE, -PI / 4: -ONE},
    "asin": {ZERO: ZERO, ONE: PI / 2, -ONE: -PI / 2, HALF: PI / 6},
    "atan": {ZERO: ZERO, ONE: PI / 4, -ONE: -PI / 4},
    "Q": {ZERO: HALF},
    "Qinv": {HALF: ZERO},
    "gamma_p": {ZERO: ZERO},
    "gamma_q": {ZERO: ONE},
    "gamma_pinv": {ZERO: ZERO},
    "gamma_qinv": {ONE: ZERO},
    "beta_i": {ZERO: ZERO, ONE: ONE},
    "beta_inv": {ZERO: ZERO, ONE: ONE},
}


def call(name: str, *operands: Operand) -> Expr:
    args = tuple(map(lift, operands))
    if name in ("max", "min"):
        return _extreme(name, args)
    last = args[-1]
    if name == "abs":
        return _absolute(last)
    if name in ("floor", "ceil") and last.op in ("floor", "ceil"):
        return last
    if last.op == INVERSES.get(name) and last.args[:-1] == args[:-1]:
        return last.args[-1]
    if name in ("sin", "cos") and (known := _of_an_angle(name, last)) is not None:
        return known
    if all(arg.op == "num" for arg in args) and (exact := _exact(name, args)) is not None:
        return exact
    if name == "binomial" and (last is ZERO or last is ONE or last is args[0]):
        return args[0] if last is ONE else ONE
    return _SPECIAL_VALUES.get(name, {}).get(last) or node(name, args)


def _of_an_angle(name: str, angle: Expr) -> Expr | None:
    """With whole quarter turns taken out, and an inverse function undone."""
    turns = next((c for term in angle.terms for c, rest in [split_coefficient(term)] if rest is PI), 0)
    if quarters := math.floor(2 * turns) if (2 * turns).denominator == 1 else 0:
        phase = (quarters + (name == "cos")) % 4
        return (-1 if phase > 1 else 1) * call("cos" if phase % 2 else "sin", angle - turns * PI)
    c, inverse = split_coefficient(angle)
    if c < 0:
        return (-1 if name == "sin" else 1) * call(name, -angle)
    if inverse.op not in ("asin", "atan") or c != 1:
        return None
    v = inverse.args[0]
    cosine = sqrt(1 - v**2) if inverse.op == "asin" else 1 / sqrt(1 + v**2)
    return cosine if name == "cos" else v if inverse.op == "asin" else v * cosine


def _exact(name: str, args: tuple[Expr, ...]) -> Expr | None:
    x = args[-1].value
    if name == "sign":
        return num((x > 0) - (x < 0))
    if name in ("floor", "ceil"):
        return num(math.floor(x) if name == "floor" else math.ceil(x))
    if name in ("gamma", "factorial"):
        x -= name == "gamma"
        if x.denominator == 1 and x < 0:
            raise Undefined("the factorial of a negative integer")
        if x.denominator == 1 and x <= _LARGEST_FACTORIAL:
            return num(math.factorial(x))
        if x.denominator == 2 and -1 < x < 100:
            return scale(math.prod(Fraction(2 * k + 1, 2) for k in range(math.ceil(x))), sqrt(PI))
    if name == "binomial" and x.denominator == 1:
        n = args[0].value
        if x < 0 or (n.denominator == 1 and 0 <= n < x):
            return ZERO
        if n.denominator == 1 and n >= 0 and min(x, n - x) * n.bit_length() < MAX_BITS // 10:
            return num(math.comb(n, x))
        if x < 100:
            return num(math.prod(Fraction(n - k) / (k + 1) for k in range(x)))
    return None


def _absolute(e: Expr) -> Expr:
    c, rest = split_coefficient(e)
    if c != 1:
        return scale(magnitude(c), _absolute(rest))
    if e is ONE or e.op in ("abs", "pi", "indicator") or split_power(e)[0].op == "e":
        return e
    return node("abs", (e,))


def _extreme(name: str, args: tuple[Expr, ...]) -> Expr:
    parts = {part for arg in args for part in (arg.args if arg.op == name else (arg,))}
    numbers = [part.value for part in parts if part.op == "num"]
    kept = sorted((part for part in parts if part.op != "num"), key=by_key)
    if numbers:
        kept.insert(0, num(max(numbers) if name == "max" else min(numbers)))
    return kept[0] if len(kept) == 1 else node(name, tuple(kept))


def aggregate(op: str, body: Expr, index: Expr, size: Operand, low: Operand = ONE) -> Expr:
    """The sum, product, mean, median, greatest or least of `body` as the index runs from `low` to `size`."""
    low, size = lift(low), lift(size)
    if body.has(index):
        return node(op, (body, index, low, size))
    if op in ("sum", "product"):
        count = add(size, -low, ONE)
        return mul(count, body) if op == "sum" else body**count
    return body


def total(body: Expr, index: Expr, size: Operand) -> Expr:
    return aggregate("sum", body, index, size)


def count_of(binder: Expr) -> Expr:
    """How many terms an aggregate has."""
    return add(binder.args[3], -binder.args[2], ONE)


def root(rising: Expr, variable: Expr, low: Expr, high: Expr) -> Expr:
    """The point of (low, high) below which `rising` is negative and above which it is positive."""
    return node("root", (rising, variable, low, high))


def integral(body: Expr, variable: Expr, low: Expr, high: Expr) -> Expr:
    return node("integral", (body, variable, low, high))
