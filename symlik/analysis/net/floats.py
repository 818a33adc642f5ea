"""The value of an expression in doubles: quick, and certain of nothing.

It only proposes: a witness, or a point at which an answer seems to fail. Whatever it finds is confirmed in balls.
Where an expression has no value in doubles the result is NaN, and a condition is false.
"""

import math
import operator
import statistics
from collections.abc import Callable, Iterable
from typing import Any

from flint import arb, fmpq

from symlik.kernel.expr import E, Expr
from symlik.kernel.expr.conditions import MASKS, NEGATIVE, NIL, POSITIVE, branches_of
from symlik.kernel.functions import BALLS, RECORDS
from symlik.kernel.memo import memo
from symlik.kernel.numeric.balls import precision

Floats = dict[str, Any]  # by name: a float, or a list of them for a sample
_Code = Callable[[Floats], Any]
_FAILURES = (ArithmeticError, ValueError, LookupError, TypeError)
_ROUNDING = 1e-13  # sides that differ by less than this share are taken to be equal
_MOST_TERMS = 1000
_BALL_BITS = 128  # with only those of a double, Arb may give no digit at all

_CONSTANTS = {"e": math.e, "pi": math.pi, "inf": math.inf, "true": True, "false": False}
_NATIVE: dict[str, Callable[..., Any]] = {
    **{name: f.double for name, f in RECORDS.items() if f.double},
    "pow": math.pow,
    "not": operator.not_,
    "indicator": float,
    "whole": lambda x: abs(x - round(x)) < 1e-9,
}
_OVER_TERMS: dict[str, Callable[[list[Any]], Any]] = {
    "sum": sum,
    "product": math.prod,
    "mean": statistics.fmean,
    "median": statistics.median,
    "greatest": max,
    "least": min,
    "every": all,
}


class Sample(list[float]):
    """A sample whose first index need not be 1."""

    def __init__(self, items: Iterable[float], first: int) -> None:
        super().__init__(items)
        self.first = first


def value(e: Expr, values: Floats) -> float:
    try:
        return float(_code(e)(values))
    except _FAILURES:
        return math.nan


def holds(condition: Expr, values: Floats) -> bool:
    return value(condition, values) == 1


def log_value(e: Expr, values: Floats) -> float:
    """log |e|, factor by factor, so that a likelihood does not underflow."""
    try:
        return float(_log_code(e)(values))
    except _FAILURES:
        return math.nan


@memo
def _code(e: Expr) -> _Code:
    op = e.op
    if op == "sym":
        return operator.itemgetter(e.value)
    if op == "num" or op in _CONSTANTS:
        constant = float(e.value) if op == "num" else _CONSTANTS[op]
        return lambda values: constant
    parts = [_code(arg) for arg in e.args]
    if op == "item":
        name, position = e.value, parts[0]
        return lambda values: values[name][int(position(values)) - getattr(values[name], "first", 1)]
    if op == "add":
        return lambda values: sum([part(values) for part in parts])
    if op == "mul":
        return lambda values: _product([part(values) for part in parts])
    if op == "pow" and e.base is E:
        return lambda values: math.exp(parts[1](values))
    if op in MASKS:
        mask, (left, right) = MASKS[op], parts
        return lambda values: bool(mask & _order(left(values), right(values)))
    if op in ("and", "or"):
        combine = all if op == "and" else any
        return lambda values: combine(holds(arg, values) for arg in e.args)
    if op == "cases":
        return _by_cases(e, _code)
    if op in _OVER_TERMS:
        return lambda values: _OVER_TERMS[op](_terms(e, parts[0], values))
    if op == "ranked":
        return lambda values: sorted(_terms(e, parts[0], values))[int(parts[4](values)) - 1]
    function = _NATIVE.get(op) or _through_balls(op)
    return lambda values: function(*[part(values) for part in parts])


@memo
def _log_code(e: Expr) -> _Code:
    op = e.op
    if op == "mul":
        parts = [_log_code(factor) for factor in e.args]
        return lambda values: sum([part(values) for part in parts])
    if op == "pow":
        base, exponent = _log_code(e.base), _code(e.exponent)
        return lambda values: (k := exponent(values)) and k * base(values)
    if op == "product":
        term = _log_code(e.body)
        return lambda values: sum(_terms(e, term, values))
    if op in ("gamma", "factorial"):
        x = _code(e.argument + int(op == "factorial"))
        return lambda values: math.lgamma(x(values))
    if op == "binomial":
        n, k = map(_code, e.args)
        return lambda values: _log_binomial(n(values), k(values))
    if op == "cases":
        return _by_cases(e, _log_code)
    plain, log = _code(e), _NATIVE["log"]
    return lambda values: log(abs(plain(values)))


def _log_binomial(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _product(factors: list[float]) -> float:
    """0 log 0 is 0."""
    return 0.0 if 0 in factors else math.prod(factors)


def _order(a: float, b: float) -> int:
    if math.isclose(a, b, rel_tol=_ROUNDING):
        return NIL
    return POSITIVE if a > b else NEGATIVE if a < b else 0


def _by_cases(e: Expr, code: Callable[[Expr], _Code]) -> _Code:
    branches = [(code(formula), condition) for formula, condition in branches_of(e)]
    return lambda values: next((own(values) for own, condition in branches if holds(condition, values)), math.nan)


def _terms(binder: Expr, term: _Code, values: Floats) -> list[Any]:
    index, low, high = binder.index.value, int(_code(binder.low)(values)), int(_code(binder.high)(values))
    if high - low > _MOST_TERMS:
        raise OverflowError
    inner = dict(values)
    return [term(inner) for inner[index] in range(low, high + 1)]


def _through_balls(op: str) -> Callable[..., float]:
    def function(*arguments: float) -> float:
        if op not in BALLS:
            return math.nan
        with precision(_BALL_BITS):
            return float(arb(BALLS[op](*[fmpq(*float(x).as_integer_ratio()) for x in arguments])))

    return function
