"""Random expressions and facts, and their values by mpmath, which shares no code with the algebra."""

from fractions import Fraction

import mpmath

from symlik.kernel.expr import Undefined, exp, item, log, num, sqrt, sym
from symlik.kernel.expr.conditions import MASKS, relation
from symlik.kernel.functions import aggregate, call

mpmath.mp.dps = 60
a, b, t, i, n = map(sym, "abtin")
x, y = item("x", i), item("y", i)
GRID = [Fraction(k, 2) for k in range(-6, 7)] + [Fraction(1, 10), Fraction(7, 3)]
TINY = mpmath.mpf(10) ** -40


def rational(value):
    return mpmath.mpf(value.numerator) / value.denominator


def _power(base, exponent):
    if (base < 0 and exponent != int(exponent)) or (abs(base) < TINY and exponent < 0) or abs(exponent) > 500:
        raise Undefined
    return mpmath.power(base if abs(base) > TINY else 0, exponent)


def _positive(function):
    def checked(*args):
        if not TINY < args[-1] < 1e6:
            raise Undefined
        return function(*args)

    return checked


def _rounded(value):
    return mpmath.nint(value) if abs(value - mpmath.nint(value)) < TINY else value


_FUNCTIONS = {
    "add": lambda *terms: mpmath.fsum(terms),
    "mul": lambda *factors: mpmath.fprod(factors),
    "pow": _power,
    "e": lambda: +mpmath.e,
    "pi": lambda: +mpmath.pi,
    "log": _positive(mpmath.log),
    "abs": abs,
    "sign": lambda u: sign(u),
    "floor": lambda u: mpmath.floor(_rounded(u)),
    "ceil": lambda u: mpmath.ceil(_rounded(u)),
    "max": max,
    "min": min,
    "gamma": _positive(mpmath.gamma),
    "factorial": lambda u: _positive(mpmath.gamma)(u + 1),
    "polygamma": _positive(lambda m, u: mpmath.psi(int(m), u)),
    "sin": mpmath.sin,
    "cos": mpmath.cos,
    "atan": mpmath.atan,
    "Q": lambda u: _positive(mpmath.mpf)(mpmath.ncdf(-u)),
    "alias": lambda u: u,
}
_AGGREGATES = {"sum": mpmath.fsum, "mean": lambda v: mpmath.fsum(v) / len(v), "greatest": max, "least": min}


def value(e, point):
    """Raises Undefined. A sample is a list in the point."""
    if e.op in ("num", "sym"):
        return rational(Fraction(e.value if e.op == "num" else point[e.value]))
    if e.op == "item":
        return rational(point[e.value][int(value(e.args[0], point)) - 1])
    if e.op in _AGGREGATES:
        return _AGGREGATES[e.op]([value(e.args[0], point | {"i": k + 1}) for k in range(point["n"])])
    return _FUNCTIONS[e.op](*[value(arg, point) for arg in e.args])


def sign(number):
    return 0 if abs(number) < TINY else 1 if number > 0 else -1


def holds(condition, point):
    op = condition.op
    if op in ("and", "or"):
        results = []
        for part in condition.args:
            results.append(holds(part, point))
            if results[-1] == (op == "or"):
                break
        return results[-1]
    if op == "every":
        return all(holds(condition.args[0], point | {"i": k + 1}) for k in range(point["n"]))
    if op in ("true", "false"):
        return op == "true"
    return bool(MASKS[op] & mask(value(condition.args[0], point) - value(condition.args[1], point)))


def mask(number):
    return {-1: 1, 0: 2, 1: 4}[sign(number)]


def expression(rng, leaves, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice([*leaves, *leaves, num(rng.choice(GRID))])
    u, v = expression(rng, leaves, depth - 1), expression(rng, leaves, depth - 1)
    forms = [
        *[lambda: u + v, lambda: u - v, lambda: u * v] * 3,
        lambda: u / v,
        lambda: u**2,
        lambda: u ** rng.choice(leaves),
        lambda: exp(u),
        lambda: log(u),
        lambda: sqrt(u),
        lambda: call(rng.choice(["abs", "abs", "floor", "atan", "Q"]), u),
        lambda: call(rng.choice(["max", "min"]), u, v),
    ]
    try:
        return rng.choice(forms)()
    except Undefined:
        return u


def statistic(rng):
    """An expression in sums, means and extremes of two columns."""
    plain = [aggregate(op, x, i, n) for op in ("mean", "least", "greatest")]
    terms = [x, y, x**2, x * y, y**2, log(x), 1 / x, exp(x), call("abs", x - plain[0]), (x - plain[0]) ** 2]
    leaves = [*plain, n, *[aggregate(rng.choice(["sum", "mean"]), rng.choice(terms), i, n) for _ in range(3)]]
    return expression(rng, leaves, 2)


def true_at(rng, e, point):
    """A relation between e and 0 that holds at the point."""
    return relation(e, mask(value(e, point)) | rng.choice([0, 0, 1, 2, 4]))
