"""The bracketed search for a root. An end may be infinite."""

from math import exp, isinf, isnan, nan, sinh

from symlik.export.routines.primitives import Curve, probe


def ladder(v: float, low: float, high: float) -> float:
    """A point of (low, high), which runs from very near one end to very near the other as v runs from -4 to 4."""
    u = 2 * sinh(v)
    if isinf(low) and isinf(high):
        return sinh(u)
    if isinf(low):
        return high - exp(-u)
    if isinf(high):
        return low + exp(u)
    if u > 0:
        return high - (high - low) / (1 + exp(u))
    return low + (high - low) / (1 + exp(-u))


def bisect(f: Curve, negative: float, positive: float) -> float:
    """Where f changes sign, between a point at which it is negative and one at which it is positive.

    It steps around one point at which f has no value, and gives NaN if there is a stretch of them.
    """
    middle = negative / 2 + positive / 2
    while middle != negative and middle != positive:
        value = probe(f, middle, nan)
        if isnan(value):
            if abs(positive - negative) < 1e-14 * abs(middle) + 1e-300:
                return middle
            middle = middle / 2 + positive / 2
            value = probe(f, middle, nan)
        if isnan(value):
            return nan
        if value == 0:
            return middle
        if value < 0:
            negative = middle
        else:
            positive = middle
        middle = negative / 2 + positive / 2
    return middle


def bracket(f: Curve, start: float, edge: float, side: float) -> float:
    """A point from `start` toward `edge` at which f has the sign `side`, or `edge` if there is none.

    It is NaN if f has no value on a part of the way, except at the very end, where doubles may give out.
    """
    otherwise = edge
    x = start
    step = 1.0
    growth = 2.0
    while x != edge and step < 1e300:
        value = probe(f, x, nan)
        if isnan(value):
            if step < 1e8:
                otherwise = nan
        elif side * value > 0:
            return x
        step = step * growth
        growth = growth * 1.1
        x = start + side * (step - 1) * max(1, abs(start))
        if not isinf(edge):
            x = edge + (start - edge) / step
    return otherwise


def find_root(rising: Curve, low: float, high: float) -> float:
    """The point of (low, high) at which `rising` turns from negative to positive.

    The result is `low` if the function is never negative, `high` if it is never positive, and NaN if it lacks a value.
    """
    start = ladder(0, low, high)
    if start == low and isinf(high):
        start = low + abs(low)
    if start == high and isinf(low):
        start = high - abs(high)
    negative = bracket(rising, start, low, -1)
    positive = bracket(rising, start, high, 1)
    if isnan(negative) or isnan(positive):
        return nan
    if negative == low and positive == high:
        return start
    if negative == low:
        return low
    if positive == high:
        return high
    return bisect(rising, negative, positive)


def only_root(rising: Curve, low: float, high: float) -> float:
    """As find_root, for a function with one root. It is NaN if rounding makes the function vanish on a stretch."""
    found = find_root(rising, low, high)
    step = min(1e-7 * max(1, abs(found)), min(found - low, high - found) / 2)
    if step > 1e-8 * abs(found) and (probe(rising, found - step, nan) == 0 or probe(rising, found + step, nan) == 0):
        return nan
    return found
