"""The bracketed search for a root, and the scan for the highest of several modes. An end may be infinite."""

from math import ceil, exp, inf, isinf, isnan, nan, sinh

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
    """Where f changes sign, between a point at which it is negative and one at which it is positive."""
    middle = negative / 2 + positive / 2
    while middle != negative and middle != positive:
        value = probe(f, middle, 0)
        if value == 0:
            return middle
        if value < 0:
            negative = middle
        else:
            positive = middle
        middle = negative / 2 + positive / 2
    return middle


def bracket(f: Curve, start: float, edge: float, side: float) -> float:
    """A point from `start` toward `edge` at which f has the sign `side`, or NaN if there is none."""
    x = start
    step = 1.0
    growth = 2.0
    while x != edge and step < 1e300:
        if side * probe(f, x, 0) > 0:
            return x
        step = step * growth
        growth = growth * 1.1
        x = start + side * (step - 1) * max(1, abs(start))
        if not isinf(edge):
            x = edge + (start - edge) / step
    return nan


def find_root(rising: Curve, low: float, high: float) -> float:
    """The point of (low, high) at which `rising` turns from negative to positive.

    The result is `low` if the function is never negative, and `high` if it is never positive.
    """
    start = ladder(0, low, high)
    if start == low and isinf(high):
        start = low + abs(low)
    if start == high and isinf(low):
        start = high - abs(high)
    negative = bracket(rising, start, low, -1)
    positive = bracket(rising, start, high, 1)
    if isnan(negative) and isnan(positive):
        return start
    if isnan(negative):
        return low
    if isnan(positive):
        return high
    return bisect(rising, negative, positive)


def next_landmark(landmark: Curve, count: float, stride: float, x: float) -> float:
    """The least of landmark(1), landmark(1 + stride), ... above x."""
    least = inf
    j = 1.0
    while j <= count:
        value = probe(landmark, j, inf)
        if value > x:
            least = min(least, value)
        j = j + stride
    return least


def step_between(x: float, before: float, after: float, finest: float) -> float:
    """The next point from x to the landmark `after`, in steps that are short near either landmark."""
    if isinf(before) or isinf(after):
        return after
    near = x + max(min(x - before, (after - x) / 2), finest * (after - before))
    if near <= x:
        return after
    return min(near, after)


def highest_mode(
    height: Curve, slope: Curve, landmark: Curve, count: float, kinked: float, low: float, high: float
) -> float:
    """The highest local maximum that a scan of (low, high) finds, or NaN if it finds none.

    The scan visits a ladder of points and the landmarks, which are near the data, and refines each fall of the
    slope through 0. It is coarser on a large sample. If `kinked` is 1, each landmark may be a maximum itself.
    """
    stride = max(1, (1 - kinked) * ceil(count * count / 1e6))
    finest = min(1, max(1e-3, count * count / 1e6))
    best = nan
    best_height = -inf
    rising_at = nan
    is_flat = 1
    before = -inf
    after = next_landmark(landmark, count, stride, low)
    x = low
    v = -4.0
    while v <= 4:
        rung = ladder(v, low, high)
        x = min(rung, step_between(x, before, after, finest))
        if x == rung:
            v = v + min(1 / 32, max(1 / 256, finest))
        candidate = nan
        if low < x and x < high:
            value = probe(slope, x, 0)
            if value != 0:
                is_flat = 0
            if value < 0 and not isnan(rising_at):
                candidate = bisect(slope, x, rising_at)
                rising_at = nan
            if value > 0:
                rising_at = x
            if x == after and kinked == 1 and probe(height, x, -inf) > best_height:
                best = x
                best_height = height(x)
        if not isnan(candidate) and probe(height, candidate, -inf) > best_height:
            best = candidate
            best_height = height(candidate)
        if x == after:
            before = after
            after = next_landmark(landmark, count, stride, x)
    if is_flat == 1 and isnan(best):
        return ladder(0, low, high)
    return best


def height_at(height: Curve, x: float) -> float:
    """The height at a candidate, or -infinity if there is no such candidate."""
    if isnan(x):
        return -inf
    return probe(height, x, -inf)


def height_toward(height: Curve, slope: Curve, low: float, high: float, side: float) -> float:
    """The height that is approached at the lower (-1) or upper (1) end, or -infinity if it falls toward that end."""
    v = 4.0
    while v >= -4:
        x = ladder(side * v, low, high)
        if low < x and x < high:
            outward = side * probe(slope, x, 0)
            if outward > 0:
                return probe(height, x, -inf)
            if outward < 0:
                return -inf
        v = v - 1 / 32
    return -inf
