"""The values of an estimator's properties at a point. Nothing is derived again: the records are only read."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from symlik.algebra.budget import budget
from symlik.algebra.conditions import branches_of
from symlik.algebra.expr import UNDEFINED, Expr, TooLarge, Undefined
from symlik.algebra.numbers import Number, Point
from symlik.algebra.rewrite import substitute
from symlik.derivation.estimate_values import SECONDS_ON_DATA, maximisers
from symlik.derivation.estimates import Estimation
from symlik.derivation.properties import Confidence, Lack, Parts
from symlik.errors import InputError, Unsolved

T = TypeVar("T")


@contextmanager
def _evaluating(e: Expr, point: Point) -> Iterator[None]:
    if missing := sorted(e.free - point.values.keys()):
        raise InputError(f"this needs a value for {', '.join(f'`{name}`' for name in missing)}")
    try:
        with budget(SECONDS_ON_DATA):
            yield
    except (Undefined, TooLarge) as error:
        raise Unsolved(f"the formula has no value here: {error}") from None


def holds(condition: Expr, point: Point) -> bool:
    with _evaluating(condition, point):
        return point.holds(condition)


def present(value: T | Lack) -> T:
    if isinstance(value, Lack):
        raise Unsolved(value.reason)
    return value


def part_at(quantity: Parts[T], point: Point) -> T:
    """Raises Unsolved in a case that has no value."""
    if all(isinstance(value, Lack) for _, value in quantity.parts):
        return present(quantity.general)
    for guard, value in quantity.parts:
        if holds(guard, point):
            return present(value)
    raise Unsolved("no case of the derivation covers these values")


def number_at(e: Expr, point: Point) -> Number:
    """A case of the formula may be infinite."""
    with _evaluating(e, point):
        while e.op == "cases":
            e = next((value for value, condition in branches_of(e) if point.holds(condition)), UNDEFINED)
        return point.number(e)


def on_data(record: Estimation, point: Point) -> Point:
    """Without any true values of the parameters."""
    names = {parameter.value for parameter in record.problem.parameters}
    return point if names.isdisjoint(point.values) else Point({k: v for k, v in point.values.items() if k not in names})


def estimates_at(record: Estimation, point: Point) -> dict[Expr, Expr]:
    """The one maximiser, written in the data."""
    if missing := sorted(record.inputs - point.values.keys()):
        raise InputError(f"this needs a value for {', '.join(f'`{name}`' for name in missing)}")
    found = maximisers(record, point)
    if found is None or found.outcome != "unique":
        raise Unsolved("there is no single estimate on these data")
    return {choice.variable: choice.value for choice in found.peaks[0].choices}


def interval_at(interval: Confidence, record: Estimation, point: Point) -> tuple[Number, Number]:
    """A large-sample interval needs the estimate to lie in the region where the information was derived."""
    ends = interval.ends
    if not interval.is_exact:
        estimates = estimates_at(record, point)
        try:
            if not holds(substitute(interval.region, estimates), point):
                raise Unsolved("the estimate is on the edge of the parameter space, where no approximation holds")
            ends = substitute(ends[0], estimates), substitute(ends[1], estimates)
        except Undefined:
            raise Unsolved("the information has no value at the estimate") from None
    return number_at(ends[0], point), number_at(ends[1], point)
