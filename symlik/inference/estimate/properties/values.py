"""The values of an estimator's properties at a point. Nothing is derived again: the records are only read."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from symlik.inference.estimate.properties.record import Confidence, Lack, Parts, present
from symlik.inference.estimate.record import Estimation
from symlik.inference.estimate.values import maximisers
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds, budget
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import UNDEFINED, ZERO, Expr, TooLarge, Undefined
from symlik.kernel.expr.conditions import all_of, branches_of, conjuncts
from symlik.kernel.prover.numbers import Number, Point

T = TypeVar("T")
INCOMPATIBLE = "no value in the parameter space is compatible with the data at this level: the interval is empty"


class Incompatible(Unsolved):
    """It is proved that the interval is empty."""


def require_values(names: frozenset[str], point: Point) -> None:
    if missing := sorted(names - point.values.keys()):
        raise InputError(f"this needs a value for {', '.join(f'`{name}`' for name in missing)}")


@contextmanager
def _evaluating(e: Expr, point: Point) -> Iterator[None]:
    require_values(e.free, point)
    try:
        with budget(Seconds.on_data):
            yield
    except (Undefined, TooLarge) as error:
        raise Unsolved(f"the formula has no value here: {error}") from None


def holds(condition: Expr, point: Point) -> bool:
    with _evaluating(condition, point):
        return point.holds(condition)


def part_at(quantity: Parts[T], point: Point) -> T:
    """Raises Unsolved in a case that has no value."""
    if all(isinstance(value, Lack) for _, value in quantity.parts):
        return present(quantity.general)
    for guard, value in quantity.parts:
        is_idle = len(quantity.parts) == 1 and not guard.free <= point.values.keys()  # the value may need no such name
        if is_idle or holds(guard, point):
            return present(value)
    raise Unsolved("the derivation does not cover these values, which may be on the edge of the parameter space")


def number_at(e: Expr, point: Point) -> Number:
    """A case of the formula may be infinite."""
    with _evaluating(e, point):
        while e.op == "cases":
            e = next((value for value, condition in branches_of(e) if point.holds(condition)), UNDEFINED)
        return point.number(_plainest(e, point))


def _plainest(e: Expr, point: Point) -> Expr:
    """The argument that a maximum or a minimum clearly is, so that an end that is cut to 0 is exactly 0."""
    if e.op not in ("max", "min"):
        return e
    side = 1 if e.op == "max" else -1
    balls = {arg: point.ball(side * arg) for arg in e.args}
    winners = [arg for arg in balls if all(balls[arg] > balls[other] for other in balls if other is not arg)]
    return winners[0] if winners else e


def estimates_at(record: Estimation, point: Point, needed: Expr = ZERO) -> dict[Expr, Expr]:
    """An estimate, written in the data. Where there are others, they must agree in the parameters of `needed`."""
    require_values(record.inputs, point)
    found = maximisers(record, point)
    if found is None or found.outcome == "none":
        raise Unsolved("there is no estimate on these data")
    choices = found.peaks[0].choices
    if any(needed.has(choice.variable) for choice in choices if choice.span or found.peaks[1:]):
        raise Unsolved("there is no single estimate on these data")
    if any(needed.has(x) and all(c.variable is not x for c in choices) for x in record.problem.parameters):
        raise Unsolved("this needs an estimate of every parameter")
    return {choice.variable: choice.value for choice in choices}


def at_the_estimate(quantity: Parts[Expr], record: Estimation, point: Point) -> Number:
    """Of a formula in which each parameter stands for its estimate."""
    formula = present(quantity.general)
    estimates = estimates_at(record, point, formula)
    try:
        region = substitute(quantity.guard, estimates)
        if not holds(all_of(*[c for c in conjuncts(region) if not any(map(c.has, record.problem.parameters))]), point):
            raise Unsolved("this estimate has a standard error of 0, or the formula for it is not shown to apply there")
        return number_at(substitute(formula, estimates), point)
    except Undefined:
        raise Unsolved("the standard error has no value at the estimate") from None


def interval_at(interval: Confidence, record: Estimation, point: Point) -> tuple[Number, Number]:
    """Of one that has formulas. Raises Incompatible if it is empty."""
    low, high = map(interval.in_the_data, interval.bounds)
    if holds(interval.in_the_data(interval.empty), point):
        raise Incompatible(INCOMPATIBLE)
    if interval.method != "wald":
        return number_at(low, point), number_at(high, point)
    first, second = (at_the_estimate(Parts(((interval.region, end),)), record, point) for end in (low, high))
    return first, second
