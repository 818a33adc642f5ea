"""What is maximised, and what is found.

A height is a logarithm: c * log(u) stands for the factor u^c, so it is -infinity where u = 0 < c and 0 where u = 0 = c.
"""

from dataclasses import dataclass
from typing import Literal

from symlik.analysis.charts.cells import Cell, Interval
from symlik.kernel.expr import Expr

Method = Literal["score", "ratio", "rounded", "candidates", "median", "lagrange", "constraint", "search", "path"]


@dataclass(frozen=True)
class Choice:
    """One variable's share in a maximiser. It may mention the variables of the choices before it."""

    variable: Expr
    value: Expr  # infinite only in a peak that is not attained
    span: Interval | None = None  # every point of it (every integer, for an integer variable) does as well
    is_limit: bool = False  # the value is only approached


@dataclass(frozen=True)
class Piece:
    """The function where `region` holds. It may be a supremum over other variables, reached in each of `ways`."""

    region: Expr
    height: Expr  # may be INF
    attained: bool = True
    ways: tuple[tuple[Choice, ...], ...] = ((),)


@dataclass(frozen=True)
class Peak:
    """A point, or a stretch, at which the supremum may be attained or approached."""

    choices: tuple[Choice, ...]
    height: Expr  # may be INF
    attained: bool = True


@dataclass(frozen=True)
class Search:
    """A maximum over an interval that has no closed form, and is found on data with certified bounds."""

    variable: Expr
    interval: Interval
    height: Expr
    choices: tuple[Choice, ...] = ()
    slope: Expr | None = None  # the derivative, if there are no kinks
    concave: bool = False  # the slope is proved never to increase, so there is one mode at most
    whole: bool = False  # over the integers of the interval
    attained: bool = True  # False if the height is a supremum over the other variables, which they only approach


@dataclass(frozen=True)
class Stretch:
    """A part of the domain on which one formula holds."""

    interval: Interval
    height: Expr
    slope: Expr | None  # the derivative or, for an integer, height(x) - height(x - 1)


@dataclass(frozen=True)
class Ascent:
    """One maximisation, and how it went. With neither peaks nor searches, the domain is empty."""

    variable: Expr
    method: Method
    domain: tuple[Interval, ...] = ()
    stretches: tuple[Stretch, ...] = ()
    slopes: tuple[tuple[Cell, int | None], ...] = ()  # the sign chart; None at an end, a kink or a pole
    candidates: tuple[Peak, ...] = ()  # every local maximum
    peaks: tuple[Peak, ...] = ()  # the highest candidates
    tied: bool = True  # False if the peaks' heights, and the searches', have still to be compared on data
    searches: tuple[Search, ...] = ()
