"""Likelihood intervals on data: the hull of a target over the region where the log-likelihood is near its maximum.

The argument for the estimate tells whether that region is connected. It is if the likelihood has one mode in the first
parameter whatever the others, its profile has one in the second, and so on.
"""

from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from flint import arb, fmpq

from symlik.analysis.charts.cells import Cell
from symlik.analysis.charts.images import ARGUMENT, INEQUALITIES, Image, composed, jumps_in
from symlik.analysis.levels.hulls import End, Hulls, Region, is_linear, short
from symlik.analysis.maxima.records import Ascent, Search
from symlik.analysis.maxima.searching import charted
from symlik.inference.estimate.properties.record import Confidence
from symlik.inference.estimate.properties.values import (
    INCOMPATIBLE,
    Incompatible,
    estimates_at,
    interval_at,
    number_at,
    require_values,
)
from symlik.inference.estimate.record import Estimation
from symlik.kernel.algebra.rational import cancel, coefficients
from symlik.kernel.algebra.rewrite import descend, substitute
from symlik.kernel.effort import Seconds, budget, spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import Expr, TooLarge, Undefined, add, num, split_coefficient, sym
from symlik.kernel.expr.conditions import all_of, conjuncts, difference, eq
from symlik.kernel.functions.enclosures import Imprecise, Value
from symlik.kernel.numeric.balls import exact_value, precision
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.numbers import Number, Point
from symlik.models.concavity import is_natural_exponential_family

_ENDS = (sym("the lower end"), sym("the upper end"))


class _Enclosed(Number):
    """A number that is known as a ball only."""

    def enclosure(self, bits: int) -> Value:
        ball = self.point.ball(self.expression, 480)
        if ball.rel_accuracy_bits() < bits and not ball.contains(0):
            raise Unsolved("an end of a likelihood interval is certified to about fifty digits, and no more")
        return ball

    @cached_property
    def exact(self) -> Expr:
        raise Unsolved("an end of a likelihood interval has certified digits, but no formula")


class Intervals:
    """The confidence intervals on one set of data, which share their work."""

    def __init__(self, record: Estimation, point: Point) -> None:
        self.record, self.point = record, point
        self.names = frozenset(x.value for x in record.problem.parameters)
        self._hulls: dict[frozenset[str], Hulls] = {}

    def of(self, target: Expr, interval: Confidence) -> tuple[Number, Number]:
        if interval.drop is None:
            low, high = interval_at(interval, self.record, self.point)
            if low.rational is not None and low.rational == high.rational and self._is_outside(target, low.rational):
                raise Incompatible(INCOMPATIBLE)
            return low, high
        return self._by_likelihood(target, interval.drop)

    def _is_outside(self, target: Expr, value: Fraction) -> bool:
        """Data of probability 0 may give an interval that is only an open end of the space."""
        return not Facts.of(self.record.objective.space).possible(eq(target, num(value)))

    def _by_likelihood(self, target: Expr, drop: Expr) -> tuple[Number, Number]:
        top = self._top
        objective = self.record.objective
        formulas = (objective.height, objective.space, objective.support, target, drop)
        require_values(frozenset().union(*[e.free for e in formulas]) - self.names, self.point)
        try:
            with budget(Seconds.on_data):
                f, h = composed(self.point.put(target, self.names), self.names)
                h = substitute(h, self._tied)
                if self.names.isdisjoint(h.free):
                    return (self.point.number(substitute(target, top)),) * 2
                hulls = self._hulls_for(h, drop)
                return self._image(f, hulls.of(h), hulls.region.is_connected)
        except (Undefined, Imprecise, TooLarge, Unsolved) as error:
            reason = str(error) if isinstance(error, Unsolved) else "a formula has no value where it is needed"
            raise Unsolved(f"the likelihood interval could not be certified: {reason}") from None

    @cached_property
    def _top(self) -> dict[Expr, Expr]:
        return estimates_at(self.record, self.point)

    @cached_property
    def _conditions(self) -> list[Expr]:
        objective = self.record.objective
        stated = conjuncts(self.point.put(all_of(objective.space, objective.support), self.names))
        return [condition for condition in stated if condition.op != "true"]

    @cached_property
    def _tied(self) -> dict[Expr, Expr]:
        """The parameters that equations give in terms of the others."""
        tied: dict[Expr, Expr] = {}
        for condition in (c for c in self._conditions if c.op not in INEQUALITIES):
            gap = substitute(difference(condition), tied) if condition.op == "eq" else None
            held = [x for x in self._top if gap is not None and gap.has(x)]
            if gap is None or not held or not is_linear(gap, held):
                raise Unsolved("the parameter space is not given by inequalities and linear equations")
            x = held[-1]
            solved = {x: cancel(x - gap / (coefficients(gap, x) or {})[1])}
            tied = {y: substitute(value, solved) for y, value in tied.items()} | solved
        return tied

    @cached_property
    def _height(self) -> Expr:
        """With the rational statistics put in, so that 0 log p is gone."""

        def folded(e: Expr) -> Expr:
            if e.free <= self.point.values.keys() and e.op not in ("and", "or", "true", "false", *INEQUALITIES):
                with suppress(Undefined, Imprecise, Unsolved), precision(64):
                    if isinstance(value := self.point.scope(64).value(e), fmpq):
                        return num(exact_value(value))
            spend(0)
            return descend(e, folded) if e.op in ("add", "mul", "pow", "log") else e

        return substitute(folded(self.record.objective.height), self._tied)

    def _hulls_for(self, h: Expr, drop: Expr) -> Hulls:
        """Parameters that share no term and no condition with those of the target stay at their estimates."""
        gaps = [difference(c) if c.op in ("gt", "ge") else -difference(c) for c in self._conditions if c.op != "eq"]
        walls = [substitute(gap, self._tied) for gap in gaps]
        names = h.free & self.names
        for _ in self.names:
            names = self.names & names.union(*[e.free for e in (*self._height.terms, *walls) if e.free & names])
        if names not in self._hulls:
            top = {x: value for x, value in self._top.items() if x.value in names}
            height = add(*[term for term in self._height.terms if term.free & names])
            walls = [wall for wall in walls if wall.free & names]
            is_concave = all(is_linear(wall, list(top)) for wall in walls) and self._is_concave(height, list(top))
            is_connected = is_concave or self._has_one_mode(height, names)
            self._hulls[names] = Hulls(Region(height, tuple(walls), top, drop, self.point, is_connected, is_concave))
        return self._hulls[names]

    def _is_concave(self, height: Expr, variables: list[Expr]) -> bool:
        def is_concave_term(term: Expr) -> bool:
            weight, rest = split_coefficient(term)
            return is_linear(rest.argument if rest.op == "log" and weight > 0 else rest, variables)

        if all(map(is_concave_term, height.terms)):
            return True
        facts = Facts.of(*[requirement.condition for requirement in self.record.requirements])
        return is_natural_exponential_family(self.record.problem, facts.given(self.record.objective.space))

    def _has_one_mode(self, height: Expr, names: frozenset[str]) -> bool:
        parts = self.record.parts or (self.record,)
        for part in (part for part in parts if any(x.value in names for x in part.problem.parameters)):
            stages = [stage for own in part.arguments if self.point.holds(own.guard) for stage in own.stages]
            if not (stages and all(_is_unimodal(stage.ascent, self.point) for stage in stages)):
                return False
        return not jumps_in(height, names)

    def _image(self, f: Expr, ends: tuple[End, End], is_connected: bool) -> tuple[Number, Number]:
        balls = {name.value: end for name, end in zip(_ENDS, ends, strict=True) if isinstance(end, arb)}
        low, high = (name if name.value in balls else end for name, end in zip(_ENDS, ends, strict=True))
        if f is not ARGUMENT:
            cell = Cell(*[short(e, side) if isinstance(e, arb) else e for e, side in zip(ends, (-1, 1), strict=True)])
            image = without_splits(Facts.of(), lambda facts: Image(f, cell, facts))
            if image is None or not (image.direction or is_connected):
                raise Unsolved("the function is not monotone, and the likelihood may have several modes")
            low, high = image.of(low, high)
        point = Point(self.point.values | balls)
        first, second = (_Enclosed(e, point) if e.free & balls.keys() else number_at(e, point) for e in (low, high))
        return first, second


def _is_unimodal_on_data(search: Search, point: Point) -> bool:
    try:
        with budget(Seconds.one_step * 2):
            return not search.whole and _is_unimodal(charted(search, point), point)
    except (Unsolved, Undefined, TooLarge):
        return False


def _is_unimodal(ascent: Ascent, point: Point) -> bool:
    if ascent.method in ("constraint", "lagrange", "median"):
        return True
    if len(ascent.domain) != 1 or len(ascent.candidates) + len(ascent.searches) != 1:
        return False
    if ascent.searches:
        (search,) = ascent.searches
        return search.concave or _is_unimodal_on_data(search, point)
    signs = [sign for cell, sign in ascent.slopes if not cell.is_point]
    known = [sign for sign in signs if sign is not None]
    return ascent.domain[0].is_point or bool(signs) and signs == sorted(known, reverse=True)
