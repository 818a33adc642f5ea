"""An estimator's properties, as formulas on a result and as numbers at given values."""

from collections.abc import Callable
from functools import cached_property
from operator import itemgetter
from typing import Any, TypeVar

from symlik.inference.estimate.properties import Properties
from symlik.inference.estimate.properties.likelihood_intervals import Intervals
from symlik.inference.estimate.properties.record import Lack, Marginal, Parts, as_formula
from symlik.inference.estimate.properties.values import holds, number_at, on_data, part_at, present
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import Expr
from symlik.kernel.prover.numbers import Number, Point
from symlik.results.by_name import ByName

_V = TypeVar("_V")


def _each(properties: Properties, find: Callable[[str], _V]) -> ByName[_V]:
    """Raises Unsolved if no target has a value. Otherwise a target that has none raises when it is read."""
    values: dict[str, _V | Unsolved] = {}
    for name in properties.targets:
        try:
            values[name] = find(name)
        except Unsolved as error:
            values[name] = error
    failures = [value for value in values.values() if isinstance(value, Unsolved)]
    if len(failures) == len(values):
        raise failures[0]
    return ByName(values)


def _information(properties: Properties, name: str) -> Expr:
    """A parameter's entry on the diagonal; for a function of the one parameter, by the chain rule."""
    fisher, parameters = present(properties.information.fisher), properties.record.problem.parameters
    target = properties.targets[name]
    if target in parameters:
        return fisher[parameters.index(target)][parameters.index(target)]
    if len(parameters) > 1:
        raise Unsolved(f"the information about {name} depends on how the other parameters are written")
    return fisher[0][0] / derivative(target, parameters[0]) ** 2


def _credible(marginal: Marginal) -> tuple[Expr, Expr] | Lack:
    if marginal.ends is None:
        raise InputError("an interval needs a `level`, such as 0.95")
    return marginal.ends


class IntervalEstimate(tuple[_V, _V]):
    """(low, high). It is `approximate` if it is a likelihood or a Wald interval."""

    approximate: bool

    def __new__(cls, ends: tuple[_V, _V], approximate: bool = False) -> "IntervalEstimate[_V]":
        interval = super().__new__(cls, ends)
        interval.approximate = approximate
        return interval

    def __repr__(self) -> str:
        return super().__repr__() + " (approximate)" * self.approximate


class PropertyValues:
    """For a class that has `_properties` and `_point`."""

    _properties: Properties
    _point: Point

    def _moment(self, which: str) -> ByName[Number]:
        accuracy, point = self._properties.accuracy, self._point
        return _each(self._properties, lambda name: number_at(part_at(getattr(accuracy[name], which), point), point))

    @property
    def bias(self) -> ByName[Number]:
        """At the true parameters and the sample size, as are `variance`, `mse` and `information`."""
        return self._moment("bias")

    @property
    def variance(self) -> ByName[Number]:
        return self._moment("variance")

    @property
    def mse(self) -> ByName[Number]:
        return self._moment("mse")

    @property
    def information(self) -> ByName[Number]:
        """The Fisher information of all the observations: the diagonal, for several parameters."""

        def at(name: str) -> Number:
            formula, region = _information(self._properties, name), self._properties.information.region
            if region.free <= self._point.values.keys() and not holds(region, self._point):
                raise Unsolved("the information is derived only inside the parameter space, not on its edge")
            return number_at(formula, self._point)

        return _each(self._properties, at)

    def _marginal(self, name: str) -> Marginal:
        return part_at(self._properties.posterior[name], self._point)

    @property
    def posterior_mean(self) -> ByName[Number]:
        return _each(self._properties, lambda name: number_at(present(self._marginal(name).mean), self._point))

    @property
    def posterior_variance(self) -> ByName[Number]:
        return _each(self._properties, lambda name: number_at(present(self._marginal(name).variance), self._point))

    @cached_property
    def interval(self) -> ByName[IntervalEstimate[Number]]:
        """On data: the confidence interval at `level` or, with a prior, the credible one."""
        properties = self._properties
        point = on_data(properties.record, self._point)
        intervals = Intervals(properties.record, point)

        def at(name: str) -> IntervalEstimate[Number]:
            if properties.record.problem.prior:
                low, high = present(_credible(self._marginal(name)))
                return IntervalEstimate((number_at(low, point), number_at(high, point)))
            found = part_at(properties.confidence[name], point)
            return IntervalEstimate(intervals.of(properties.targets[name], found), not found.is_exact)

        return _each(properties, at)


class PropertyFormulas:
    """For a result that has `_properties`. Each formula is a SymPy expression, `nan` in a case that has no value."""

    _properties: Properties
    _sympy: Callable[[Expr], Any]

    def _formulas(self, find: Callable[[str], Parts[Expr]]) -> ByName[Any]:
        return _each(self._properties, lambda name: self._sympy(as_formula(find(name))))

    @property
    def bias(self) -> ByName[Any]:
        return self._formulas(lambda name: self._properties.accuracy[name].bias)

    @property
    def variance(self) -> ByName[Any]:
        return self._formulas(lambda name: self._properties.accuracy[name].variance)

    @property
    def mse(self) -> ByName[Any]:
        return self._formulas(lambda name: self._properties.accuracy[name].mse)

    @property
    def information(self) -> ByName[Any]:
        return _each(self._properties, lambda name: self._sympy(_information(self._properties, name)))

    @property
    def information_matrix(self) -> Any:
        """In the order of `estimate`."""
        from sympy import Matrix

        return Matrix([[self._sympy(e) for e in row] for row in present(self._properties.information.fisher)])

    @property
    def posterior_mean(self) -> ByName[Any]:
        return self._formulas(lambda name: self._properties.posterior[name].mapped(lambda marginal: marginal.mean))

    @property
    def posterior_variance(self) -> ByName[Any]:
        return self._formulas(lambda name: self._properties.posterior[name].mapped(lambda marginal: marginal.variance))

    @property
    def interval(self) -> ByName[IntervalEstimate[Any]]:
        """In the data. In a Wald interval each parameter stands for its estimate. A likelihood interval has none."""
        properties = self._properties

        def formulas(name: str) -> IntervalEstimate[Any]:
            if properties.record.problem.prior:
                ends, is_exact = properties.posterior[name].mapped(_credible), True
            else:
                is_exact = present(properties.confidence[name].general).is_exact
                ends = properties.confidence[name].mapped(lambda interval: interval.ends)
            low, high = (self._sympy(as_formula(ends.mapped(itemgetter(side)))) for side in (0, 1))
            return IntervalEstimate((low, high), not is_exact)

        return _each(properties, formulas)
