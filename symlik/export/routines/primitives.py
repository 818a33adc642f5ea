"""What the routines use besides `math`. Each printer spells these in its own language."""

from collections.abc import Callable, Sequence
from math import isnan

Curve = Callable[[float], float]
Span = Callable[[float, float], float]
Sample = Sequence[float]


def item(x: Sample, index: float) -> float:
    return x[int(index) - 1]


def probe(f: Curve, x: float, fallback: float) -> float:
    """f(x), or the fallback where that has no value in doubles."""
    try:
        value = f(x)
    except (ArithmeticError, ValueError):
        return fallback
    return fallback if isnan(value) else value


def probe_span(f: Span, a: float, b: float, fallback: float) -> float:
    return probe(lambda x: f(a, x), b, fallback)
