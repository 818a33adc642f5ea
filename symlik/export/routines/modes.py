"""The scan for the highest of several modes. An end may be infinite.

Landmarks are points near the data, where modes and kinks lie. `ceiling(a, b)` bounds the height of a mode in [a, b].
"""

from math import asinh, ceil, inf, isinf, isnan, log, nan

from symlik.export.routines.primitives import Curve, Span, probe, probe_span
from symlik.export.routines.roots import bisect, ladder
from symlik.export.routines.rounding import difference


def rung_at(x: float, low: float, high: float) -> float:
    """The inverse of `ladder`."""
    if isinf(low) and isinf(high):
        return asinh(asinh(x) / 2)
    if isinf(low):
        return asinh(-log(high - x) / 2)
    if isinf(high):
        return asinh(log(x - low) / 2)
    return asinh((log(x - low) - log(high - x)) / 2)


def ladder_reach(landmark: Curve, count: float) -> float:
    """How far the ladder must run each way to pass the squares of the largest and the smallest landmark."""
    reach = 4.0
    j = 1.0
    while j <= count:
        size = abs(probe(landmark, j, 0))
        if size > 0:
            reach = max(reach, log(2 * abs(log(size)) + 20))
        j = j + 1
    return min(reach, 6.5)


def next_landmark(landmark: Curve, count: float, x: float) -> float:
    """The least landmark above x."""
    least = inf
    j = 1.0
    while j <= count:
        value = probe(landmark, j, inf)
        if value > x:
            least = min(least, value)
        j = j + 1
    return least


def first_level(height: Curve, landmark: Curve, count: float, low: float, high: float) -> float:
    """A height that is reached: the greatest at a few of the landmarks."""
    level = -1e300
    j = 1.0
    while j <= count:
        x = probe(landmark, j, low)
        if low < x and x < high:
            level = max(level, probe(height, x, -inf))
        j = j + ceil(count / 16)
    return level


def may_reach(ceiling: Span, a: float, b: float, level: float) -> float:
    """0 if no mode from a to b is as high as the level, and 1 if one may be."""
    if difference(probe_span(ceiling, a, b, inf), level) < 0:
        return 0
    return 1


def step_between(x: float, before: float, after: float, finest: float) -> float:
    """The next point from x to the landmark `after`, in steps that are short near either landmark."""
    if isinf(before) or isinf(after):
        return after
    near = x + max(min(x - before, (after - x) / 2), finest * (after - before))
    if near <= x:
        return after
    return min(near, after)


def highest_mode(
    height: Curve, slope: Curve, ceiling: Span, landmark: Curve, count: float, kinked: float, low: float, high: float
) -> float:
    """The highest local maximum that a scan of (low, high) finds, or NaN if it finds none.

    The scan visits a ladder of points and the landmarks, and refines each fall of the slope.
    It leaps over a stretch only if the ceiling there is below a height already reached.
    If `kinked` is 1, each landmark may be a maximum itself.
    The result is infinity if the slope has no value where one is needed.
    """
    reach = ladder_reach(landmark, count)
    level = first_level(height, landmark, count, low, high)
    best = nan
    best_height = -inf
    rising_at = nan
    is_flat = 1
    has_value = 0
    before = -inf
    after = next_landmark(landmark, count, low)
    x = low
    v = -reach
    leap = 1 / 64
    work = 0.0
    while v <= reach:
        work = work + count
        following = min(ladder(v, low, high), step_between(x, before, after, max(1e-3, work / 1e8)))
        if low < x and x < high:
            leap = min(2 * leap, 1)
            far = ladder(min(rung_at(x, low, high) + leap, reach), low, high)
            while far > following and leap > 1e-15 and may_reach(ceiling, x, far, level) == 1:
                leap = leap / 4
                far = ladder(min(rung_at(x, low, high) + leap, reach), low, high)
            if leap > 1e-15:
                following = max(following, far)
        x = following
        while v <= reach and ladder(v, low, high) <= x:
            v = v + 1 / 256
        candidate = nan
        if low < x and x < high:
            value = probe(slope, x, nan)
            if isnan(value):
                value = 0
            else:
                has_value = 1
            if value != 0:
                is_flat = 0
            if value < 0 and not isnan(rising_at):
                if may_reach(ceiling, rising_at, x, level) == 1:
                    candidate = bisect(slope, x, rising_at)
                    if isnan(candidate):
                        return inf
                rising_at = nan
            if value > 0:
                rising_at = x
            if x == after and kinked == 1 and height_at(height, x) > height_at(height, candidate):
                candidate = x
        if height_at(height, candidate) > best_height:
            best = candidate
            best_height = height(candidate)
            level = max(level, best_height)
        if x >= after:
            before = x
            after = next_landmark(landmark, count, x)
    if has_value == 0 and low < high:
        return inf
    if is_flat == 1 and isnan(best) and low < high:
        return ladder(0, low, high)
    return best


def height_at(height: Curve, x: float) -> float:
    """The height at a candidate, or -infinity if there is no such candidate."""
    if isnan(x):
        return -inf
    return probe(height, x, -inf)


def height_toward(height: Curve, slope: Curve, low: float, high: float, side: float, reach: float) -> float:
    """The height that is approached at the lower (-1) or upper (1) end, or -infinity if it falls toward that end."""
    v = reach
    while v >= -reach:
        x = ladder(side * v, low, high)
        if low < x and x < high:
            outward = side * probe(slope, x, 0)
            if outward > 0:
                return probe(height, x, -inf)
            if outward < 0:
                return -inf
        v = v - 1 / 32
    return -inf


def level_with_end(height: Curve, mode: float, flat: float, low: float, high: float, side: float) -> float:
    """The height of a mode that may be only rounding error near the lower (-1) or upper (1) end, or else -infinity.

    Cancellation bends a curve within about 1e-7 of an end, where the ladder passes 2.8. A true mode there stands out:
    the height falls away from it by 1e-6 or more, and near a finite end it goes on falling.
    There is no doubt if `flat` is a point of a flat stretch at that end.
    """
    if isnan(flat) and not isnan(mode) and low < mode and mode < high and side * rung_at(mode, low, high) > 2.8:
        v = side * rung_at(mode, low, high)
        level = height(mode)
        while v > 2.5:
            v = v - 1 / 16
            here = height_at(height, ladder(side * v, low, high))
            if here > level - 1e-6:
                return height(mode)
            if (side < 0 and not isinf(low)) or (side > 0 and not isinf(high)):
                level = here
    return -inf


def flat_toward(slope: Curve, piece: Curve, low: float, high: float, side: float, reach: float) -> float:
    """A point of the flat stretch at the lower (-1) or upper (1) end, or NaN if there is none.

    A flat stretch ends at a kink, where `piece` changes. Any other slope of 0 has only fallen below rounding error.
    """
    flat = nan
    v = reach
    while v >= -reach:
        x = ladder(side * v, low, high)
        if low < x and x < high:
            outward = side * probe(slope, x, nan)
            here = probe(piece, x, nan)
            if outward == 0 and not isnan(here):
                flat = x
            if not isnan(outward) and outward != 0 and not isnan(here):
                if not isnan(flat) and here != piece(flat):
                    return flat
                return nan
        v = v - 1 / 32
    return flat
