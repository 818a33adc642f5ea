"""Integrals, infinite sums and sample sizes that have no closed form. Each gives NaN if it does not settle."""

from math import cosh, exp, isinf, isnan, nan, sinh

from symlik.export.routines.primitives import Curve, probe
from symlik.export.routines.roots import ladder


def ladder_slope(v: float, low: float, high: float) -> float:
    """The derivative of `ladder`."""
    u = 2 * sinh(v)
    if isinf(low) and isinf(high):
        return 2 * cosh(v) * cosh(u)
    if isinf(low):
        return 2 * cosh(v) * exp(-u)
    if isinf(high):
        return 2 * cosh(v) * exp(u)
    return cosh(v) * (high - low) / (1 + cosh(u))


def peak(f: Curve, low: float, high: float) -> float:
    """About the greatest value of f between the ends, by which an integrand exp(f) is scaled."""
    greatest = -1e300
    v = -4.0
    while v <= 4:
        value = probe(f, ladder(v, min(low, high), max(low, high)), greatest)
        if not isinf(value):
            greatest = max(greatest, value)
        v = v + 1 / 256
    return greatest


def integral(f: Curve, low: float, high: float) -> float:
    """The integral of f from low to high, by the double-exponential rule."""
    if low > high:
        return -integral(f, high, low)
    total = 0.0
    step = 1 / 64
    stride = step
    v = -4.5
    change = 0.0
    while step > 1e-5:
        previous = total
        total = total / 2
        while v < 4.5:
            x = ladder(v, low, high)
            if low < x and x < high:
                total = total + step * probe(f, x, 0) * ladder_slope(v, low, high)
            v = v + stride
        change = abs(total - previous)
        if change < 1e-12 * abs(total):
            return total
        stride = step
        step = step / 2
        v = step - 4.5
    if total == 0 and low < high and isnan(probe(f, ladder(0, low, high), nan)):
        return nan
    if change <= 1e-7 * abs(total):
        return total
    return nan


def series(term: Curve, first: float) -> float:
    """term(first) + term(first + 1) + ..., until 100 terms in a row add nothing."""
    total = 0.0
    idle = 0
    k = 0
    while k < 1e6:
        value = term(first + k)
        total = total + value
        k = k + 1
        idle = idle + 1
        if abs(value) * k >= 1e-16 * abs(total):
            idle = 0
        if idle == 100:
            return total
    if total == 0:
        return 0
    return nan


def first_integer(holds: Curve) -> float:
    """The least n >= 1 at which `holds` is 1. Each is tried in turn, since power need not grow with n."""
    n = 1
    while n <= 1e6:
        if holds(n) == 1:
            return n
        n = n + 1
    return nan
