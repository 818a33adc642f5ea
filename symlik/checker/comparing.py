"""Whether two expressions are equal, proportional or in order, throughout a domain.

A few points come first, since they refute at once. Then the prover is asked, and more points are tried only if it
cannot decide. Two values differ only if a certified ball around their difference excludes 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Literal, NamedTuple, TypeVar

from flint import arb

from symlik.checker.sampling import Domain, holds, moved, points
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import is_zero
from symlik.kernel.effort import Exhausted
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ZERO, Expr, is_finite, log, sym
from symlik.kernel.expr.conditions import MASKS, NIL, difference, mask_of
from symlik.kernel.functions import BREAKS
from symlik.kernel.prover.cases import attempt
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.numbers import Point
from symlik.kernel.prover.sums import separate

FIRST_POINTS, ALL_POINTS = 3, 24
_T = TypeVar("_T")
_ENOUGH_FAILURES = 10
_BITS = 192

# "rounded" holds within the rounding of its decimals. "mixed" holds at some points and fails at others.
Status = Literal["proved", "tested", "rounded", "fails", "mixed", "unknown"]
# How a claim stands to its premise: it holds at only some of the roots, there is no root to try it at, it follows
# from the premise or implies it but not both, or it is the opposite.
Relation = Literal["partial", "rootless", "weaker", "stronger", "reversed"]
Gap = Literal["ratio", "difference"]


class Comparison(NamedTuple):
    status: Status
    witness: Point | None = None
    reason: str = ""  # why it is unknown
    relation: Relation | None = None
    statistic: Expr | None = None  # what the witness gives a value in place of a sample
    gap: Gap | None = None  # if the sides need not be equal: what has to be free of the variables
    variables: frozenset[str] = frozenset()

    @property
    def holds(self) -> bool:
        return self.status in ("proved", "tested", "rounded")


Probe = Callable[[Point], Status]  # "tested", "rounded", "fails" or "unknown" at one point


def value(point: Point, e: Expr) -> arb | None:
    try:
        ball = point.ball(e, _BITS)
    except Exhausted:
        raise
    except (ArithmeticError, Unsolved):
        return None
    return ball if ball.is_finite() else None


def separated(e: Expr, facts: Facts) -> Expr:
    """With every sum over data split into sums of monomials."""
    return separate(e, map(sym, e.free), facts)


def vanishes(gap: Expr, facts: Facts) -> bool:
    return is_zero(gap) or is_zero(gap := separated(gap, facts)) or facts.signs(gap) == NIL


def within_rounding(gap: Expr, point: Point, domain: Domain) -> bool:
    """Whether the gap can be 0 as each rounded decimal moves within its range, to first order."""
    decimals = [decimal for decimal in domain.rounded if gap.has(decimal)]
    centre = value(point, gap)
    if centre is None or not decimals:
        return False
    low = high = arb(0)
    for decimal in decimals:
        ends = [value(moved(point, decimal.value, end), gap) for end in domain.rounded[decimal][1:]]
        shifts = [(end - centre).mid() for end in ends if end is not None]
        low, high = low + min([arb(0), *shifts]), high + max([arb(0), *shifts])
    return bool(low * (1 + 1e-9) <= -centre.mid() <= high * (1 + 1e-9))


def equal_at(point: Point, left: Expr, right: Expr, domain: Domain) -> Status:
    a, b, gap = value(point, left), value(point, right), value(point, left - right)
    if a is None or b is None or gap is None:
        return "unknown"
    if gap.contains(0):
        size = max(a.abs_upper(), b.abs_upper())
        return (
            "tested"
            if gap.rad() <= size * 2.0**-80 or (a.contains(0) and b.contains(0) and size < 2.0**-100)
            else "unknown"
        )
    return "rounded" if within_rounding(left - right, point, domain) else "fails"


def survey(trial: Probe, drawn: Iterable[Point], proof: Callable[[], bool], share: float = 0.85) -> Comparison:
    drawn = iter(drawn)
    results = [(trial(point), point) for point in islice(drawn, FIRST_POINTS)]
    if all(status in ("tested", "unknown") for status, _ in results) and results and attempt(proof):
        return Comparison("proved")
    for point in drawn:
        if len(results) == _ENOUGH_FAILURES and all(status == "fails" for status, _ in results):
            break
        results.append((trial(point), point))
    statuses = [status for status, _ in results if status != "unknown"]
    if "fails" in statuses:
        witness = next(point for status, point in results if status == "fails")
        return Comparison("fails" if statuses.count("fails") >= share * len(statuses) else "mixed", witness)
    if not statuses or len(statuses) < min(len(results), 4):
        return Comparison("unknown", reason="it could not be evaluated" if results else "no point meets its conditions")
    return Comparison("rounded" if "rounded" in statuses else "tested")


def identical(left: Expr, right: Expr, domain: Domain) -> Comparison:
    if left is right:
        return Comparison("proved")
    if not (is_finite(left) and is_finite(right)):
        return Comparison("unknown", reason="one side is infinite")
    domain = domain.near(left, right)
    gap = domain.exact(left - right)
    is_smooth = BREAKS.isdisjoint(gap.ops) and not any(
        p.op == "pow" and p.args[1].op == "num" and not p.args[1].is_integer and "add" in p.ops for p in gap.walk()
    )
    count = 6 if "integral" in gap.ops else ALL_POINTS * (1 if BREAKS.isdisjoint(gap.ops) else 4)

    def proof() -> bool:
        if domain.data:
            return vanishes(Point(domain.data).put(gap), domain.facts())
        return vanishes(gap, domain.facts(left, right))

    return survey(
        lambda point: equal_at(point, left, right, domain),
        points(domain, left, right, count=count),
        proof,
        0.4 if is_smooth else 0.85,
    )


def constant_in(names: frozenset[str], left: Expr, right: Expr, domain: Domain, ratio: bool) -> Comparison:
    """Whether the ratio of the sides, which must be positive, or else their difference, is free of the names."""
    domain = domain.near(left, right)
    e = left / right if ratio else left - right
    drawn = list(points(domain, left, right, e, count=ALL_POINTS))

    def trial(point: Point) -> Status:
        here = value(point, e)
        if here is not None and ratio and here < 0:
            return "fails"
        for other in drawn:
            there = Point({**point.values, **{name: other.values[name] for name in names if name in other.values}})
            if other is not point and all(holds(there, c) for c in domain.stated):
                second = value(there, e)
                if (
                    here is not None
                    and second is not None
                    and any(point.values.get(n) is not there.values.get(n) for n in names)
                ):
                    near = here.overlaps(second) or (bool(domain.rounded) and abs(here - second) < abs(here) * 1e-3)
                    return "tested" if near else "fails"
        return "unknown"

    def proof() -> bool:
        facts = domain.facts(left, right)
        level = separated(domain.exact(log(e) if ratio else e), facts)
        return all(vanishes(derivative(level, sym(name)), facts) for name in names) and BREAKS.isdisjoint(level.ops)

    if names & e.free:
        return survey(trial, drawn, proof)
    return Comparison("fails", drawn[0]) if ratio and not _is_positive(e, drawn) else Comparison("proved")


def _is_positive(ratio: Expr, drawn: list[Point]) -> bool:
    return not any((found := value(point, ratio)) is not None and found < 0 for point in drawn[:FIRST_POINTS])


def sign_at(point: Point, e: Expr) -> int | None:
    found = value(point, e)
    return None if found is None else 1 if found > 0 else -1 if found < 0 else 0 if found.rad() < 2.0**-100 else None


def ordered(comparison: Expr, domain: Domain) -> Comparison:
    """Whether an inequality holds throughout. A tie at an isolated point does not count against a strict one."""
    if comparison.op not in MASKS:
        return Comparison("proved" if comparison.op == "true" else "fails", Point())
    domain = domain.near(comparison)
    gap, mask = difference(comparison), MASKS[comparison.op]

    def trial(point: Point) -> Status:
        sign = sign_at(point, gap)
        if sign is None or (sign == 0 and gap is not ZERO and not mask & NIL and gap.free - _fixed_names(domain)):
            return "unknown"
        return "tested" if mask & mask_of(sign) else "rounded" if within_rounding(gap, point, domain) else "fails"

    drawn = points(domain, *comparison.args, count=3 * ALL_POINTS)
    return survey(trial, drawn, lambda: domain.facts(*comparison.args).proves(domain.exact(comparison)))


def _fixed_names(domain: Domain) -> frozenset[str]:
    """The names that sampling does not vary."""
    return frozenset(domain.data) | {decimal.value for decimal in domain.rounded}
