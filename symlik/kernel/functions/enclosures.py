"""The named functions, and the root of a rising function, on exact rationals and Arb balls."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from symlik.kernel.effort import spend
from symlik.kernel.errors import NoValue
from symlik.kernel.expr import LogOfZero, Undefined
from symlik.kernel.functions.incomplete import beta_tail, binomial_tail, gamma_tail

Value = Any  # an fmpq or an arb
_EXACT_BITS = 200_000
_EXACT_TAIL_BITS = 10_000


class Imprecise(NoValue):
    """The working precision does not settle a comparison. It may be a tie."""


def sign_of(value: Value) -> int:
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    raise Imprecise


def _is_whole(value: Value) -> bool:
    return isinstance(value, fmpq) and value.q == 1


def power_of(base: Value, exponent: Value) -> Value:
    if exponent == 0:
        return fmpq(1)
    if _is_whole(exponent):
        k = int(exponent.p)
        if k < 0 and sign_of(base) == 0:
            raise Undefined("division by zero")
        if isinstance(base, fmpq) and (base.height_bits() - 1) * abs(k) <= _EXACT_BITS and abs(k) < 1 << 60:
            return base**k
        base = arb(base)
        return base * base if k == 2 else base**k if not base.contains(0) else arb(0, (base.abs_upper() ** k).upper())
    if (sign := sign_of(base)) > 0:
        if isinstance(base, fmpq) and exponent == fmpq(1, 2) and base.p.is_square() and base.q.is_square():
            return fmpq(base.p.isqrt(), base.q.isqrt())
        return fmpq(1) if base == 1 else arb(base) ** arb(exponent)
    if sign == 0 and sign_of(exponent) > 0:
        return fmpq(0)
    raise Undefined("a power of a negative number" if sign else "division by zero")


def _log(x: Value) -> Value:
    if (sign := sign_of(x)) <= 0:
        raise Undefined("the logarithm of a negative number") if sign else LogOfZero("the logarithm of 0")
    return fmpq(0) if x == 1 else arb(x).log()


def _floor(x: Value) -> Value:
    result = x.floor() if isinstance(x, fmpq) else x.floor().unique_fmpz() if abs(x) < arb(2) ** _EXACT_BITS else None
    if result is None:
        raise Imprecise
    return fmpq(result)


def _extreme(method: str, *values: Value) -> Value:
    if all(isinstance(value, fmpq) for value in values):
        return max(values) if method == "max" else min(values)
    return reduce(getattr(arb, method), map(arb, values))


def _gamma(x: Value) -> Value:
    if _is_whole(x) and x <= 0:
        raise Undefined("the factorial of a negative integer")
    return fmpq(fmpz.fac_ui(int(x.p) - 1)) if _is_whole(x) and x < 5000 else arb(x).gamma()


def _binomial(n: Value, k: Value) -> Value:
    if _is_whole(k) and (k < 0 or (_is_whole(n) and 0 <= n < k)):
        return fmpq(0)
    if _is_whole(k) and _is_whole(n) and 0 <= n < 20_000:
        return fmpq(fmpz.bin_uiui(int(n.p), int(k.p)))
    if _is_whole(k) and k < 1000:
        return arb(n).bin(int(k.p))
    return _gamma(n + 1) * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()


def _polygamma(m: Value, x: Value) -> Value:
    if sign_of(x) <= 0:
        raise Undefined("the digamma function of a number that is not positive")
    return arb(x).digamma() if m == 0 else (-1) ** int(m.p + 1) * _gamma(m + 1) * arb(m + 1).zeta(arb(x))


def _within(x: Value, low: int, high: int | None = None) -> Value:
    if x < low or (high is not None and x > high):
        raise Undefined("an argument is out of range")
    return arb(x)


def _gaussian_quantile(p: Value) -> Value:
    if p <= 0 or p >= 1:
        raise Undefined("a probability is out of range")
    return -_gaussian_quantile(1 - p) if p > fmpq(3, 4) else arb(2 * p).erfcinv() * arb(2).sqrt()


def _gamma_p(a: Value, x: Value) -> Value:
    return fmpq(0) if x == 0 else gamma_tail(arb(a), _within(x, 0), is_upper=False)


def _gamma_q(a: Value, x: Value) -> Value:
    return fmpq(1) if x == 0 else gamma_tail(arb(a), _within(x, 0), is_upper=True)


def _beta_i(a: Value, b: Value, x: Value) -> Value:
    is_binomial = _is_whole(a) and _is_whole(b) and isinstance(x, fmpq) and min(a, b) > 0 and 0 < x < 1
    if is_binomial and (a + b) * x.height_bits() < _EXACT_TAIL_BITS:
        return binomial_tail(int(a.p), int(a.p + b.p) - 1, x)
    return x if x == 0 or x == 1 else beta_tail(arb(a), arb(b), _within(x, 0, 1))


def _quantile(rising: Callable[[Value], Value], p: Value, at_zero: int, high: Value | None) -> Value:
    _within(p, 0, 1)
    if p == 1 - at_zero and high is None:
        raise Undefined("the quantile is infinite")
    return fmpq(0) if p == at_zero else high if p == 1 - at_zero else bracket_root(rising, fmpq(0), high)


def _elementary(name: str, at_zero: int) -> Callable[[Value], Value]:
    method = getattr(arb, name)
    return lambda x: fmpq(at_zero) if x == 0 else method(arb(x))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "e": arb.const_e,
    "pi": arb.pi,
    "log": _log,
    "abs": abs,
    "sign": lambda x: fmpq(sign_of(x)),
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "max": lambda *values: _extreme("max", *values),
    "min": lambda *values: _extreme("min", *values),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "binomial": _binomial,
    "polygamma": _polygamma,
    **{name: _elementary(name, 1) for name in ("exp", "cos")},
    **{name: _elementary(name, 0) for name in ("sin", "tan", "atan")},
    "asin": lambda x: _within(x, -1, 1).asin(),
    "Q": lambda x: fmpq(1, 2) if x == 0 else (arb(x) / arb(2).sqrt()).erfc() / 2,
    "Qinv": _gaussian_quantile,
    "gamma_p": _gamma_p,
    "gamma_q": _gamma_q,
    "beta_i": _beta_i,
    "gamma_pinv": lambda a, p: _quantile(lambda x: _gamma_p(a, x) - p, p, 0, None),
    "gamma_qinv": lambda a, p: _quantile(lambda x: p - _gamma_q(a, x), p, 1, None),
    "beta_inv": lambda a, b, p: _quantile(lambda x: _beta_i(a, b, x) - p, p, 0, fmpq(1)),
}


def _probe(rising: Callable[[Value], Value], x: Value) -> Value:
    spend(0)
    try:
        return arb(rising(x))
    except Imprecise:
        return arb("nan")


def _beyond(rising: Callable[[Value], Value], start: Value, end: Value | None, side: int) -> tuple[Value, Value]:
    """A point between `start` and one end at which the function has the sign `side`, and its value there."""
    step = arb(1)
    for tries in range(90):
        x = (start + side * (step - 1) if end is None else arb(end) + (start - end) / step).mid()
        if end is not None and not side * (end - x) > 0:
            break
        if side * (value := _probe(rising, x)) > 0:
            return x, value
        step = step * (2 if tries < 60 else 1 << 64)
    raise Imprecise


def bracket_root(rising: Callable[[Value], Value], low: Value | None, high: Value | None) -> Value:
    """A ball around the point of (low, high) where `rising` passes from negative to positive. None is infinite.

    Every step keeps a bracket whose ends have certified signs. Illinois steps make it shrink fast, and
    bisection surely.
    """
    if low is None:
        start = arb(0 if high is None else high - 1)
    else:
        start = arb(low + 1) if high is None else arb(low + high) / 2
    (a, fa), (b, fb) = _beyond(rising, start.mid(), low, -1), _beyond(rising, start.mid(), high, 1)
    unit, last, width = arb(2) ** (8 - ctx.prec), 0, b - a
    for step in range(8 * ctx.prec + 2000):
        if b - a < unit * max(a.abs_upper(), b.abs_upper()) or b - a < unit**4:
            break
        x = ((a * fb.mid() - b * fa.mid()) / (fb.mid() - fa.mid())).mid()
        if step % 4 == 3:
            x, width = x if b - a < width / 4 else a, b - a
        if not a < x < b:
            x = ((a + b) / 2).mid()
        value = _probe(rising, x)
        if value > 0:
            b, fb, fa, last = x, value, fa / 2 if last > 0 else fa, 1
        elif value < 0:
            a, fa, fb, last = x, value, fb / 2 if last < 0 else fb, -1
        else:
            blur = 4 * value.rad() * (b - a) / (fb - fa).abs_upper() if value.is_finite() else 0
            return _around(rising, x, (unit * abs(x) + unit**2 + blur).mid(), a, b)
    return a.union(b)


def _around(rising: Callable[[Value], Value], x: Value, radius: Value, a: Value, b: Value) -> Value:
    """The function may vanish at x: find the nearest points on either side whose signs are certain."""
    while radius < b - a:
        left, right = max(a, (x - radius).mid()), min(b, (x + radius).mid())
        if _probe(rising, left) < 0 < _probe(rising, right):
            return left.union(right)
        radius *= 256
    return a.union(b)
