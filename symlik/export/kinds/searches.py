"""A maximum with no closed form, as calls of the routines that search for it.

A slope that never increases has one sign change, which a bracketed search finds. Any other is scanned. The slope
counts as 0 wherever it is only rounding error, so that a function that levels off shows no false mode.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from symlik.analysis.maxima.records import Choice, Search
from symlik.export.doubles.forms import routine, size_of
from symlik.export.doubles.ranges import Ranges
from symlik.export.lowering import Block
from symlik.export.program import NO_VALUE, Fail, Term, call, number, operation
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import coefficients
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds
from symlik.kernel.expr import BINDERS, HALF, INF, MINUS_INF, ONE, UNDEFINED, ZERO, E, Expr, add, fresh, is_finite, sym
from symlik.kernel.expr.conditions import MASKS, TRUE, cases, difference, gt, le, whole
from symlik.kernel.functions import aggregate, count_of
from symlik.kernel.functions import call as function
from symlik.kernel.prover.cases import attempt

_STEP = ONE / 2**20  # of a numerical derivative, relative to the point
NO_ESTIMATE = Fail("no_estimate", "no estimate exists for these data")


@dataclass(frozen=True)
class Contender:
    """For the maximum."""

    height: Term
    choices: tuple[Choice, ...] | None  # None if it is not attained
    found: tuple[Expr, Term] | None = None  # the variable of a search, and its value
    is_doubtful: bool = False  # a mode, or only a supremum at an open end: doubles cannot tell


@dataclass
class Scan:
    """One search, written into a block."""

    block: Block
    search: Search

    def only_mode(self) -> Term:
        block, x, interval = self.block, self.search.variable, self.search.interval
        target = block.module.fresh("crossing") if self.search.whole else x.value
        found = block.assign(target, call("find_root", self._signed_slope(-1), *self.ends))
        block.fail_if(call("isnan", found), NO_VALUE)
        if at_open_ends := [operation("==", found, block.value(end)) for _, end, closed in self.sides if not closed]:
            block.fail_if(operation("or", *at_open_ends), NO_ESTIMATE)
        block.assume(interval.condition(x))
        return self._rounded(found)

    def modes(self) -> Iterator[Contender]:
        """The highest mode, which is NaN if there is none, and what the function does at each end."""
        block, search = self.block, self.search
        is_kinked = number(int(search.slope is None and not search.whole))
        curves = (self.height, self.slope, self._ceiling(), *self.landmarks)
        mode = block.kept("mode", call("highest_mode", *curves, is_kinked, *self.ends))
        block.fail_if(call("isinf", mode), NO_VALUE)
        points = [("mode", mode)]
        for side, end, is_closed in self.sides:
            stem = "lower_end" if side < 0 else "upper_end"
            if is_closed and is_finite(end):
                points.insert(0, (stem, self._if_inside(stem, end)))
                continue
            toward = (*self.ends, number(side))
            limit = call("height_toward", self.height, self.slope, *toward, self.reach)
            yield Contender(block.kept(f"{stem}_height", limit), None)
            flat = number(math.nan)
            if piece := self._piece():
                flat = block.kept(f"{stem}_flat", call("flat_toward", self.slope, piece, *toward, self.reach))
                points.append((f"{stem}_flat", flat))
            if search.attained and not search.whole:
                level = call("level_with_end", self.height, mode, flat, *toward)
                yield Contender(block.kept(f"{stem}_level", level), None, is_doubtful=True)
        if len(points) == 1 and not search.whole:  # on some data the function may be flat, and have no mode
            points.append(("inner", self._if_inside("inner", search.interval.member())))
        for stem, point in points:
            height = block.kept(f"{stem}_height", call("height_at", self.height, point))
            yield Contender(
                height, search.choices if search.attained else None, (search.variable, self._rounded(point))
            )

    def _if_inside(self, stem: str, point: Expr) -> Term:
        """NaN, which is no contender, on data for which the interval is empty."""
        value = self.block.value(cases((point, self.search.interval.condition(point)), (UNDEFINED, TRUE)))
        return self.block.kept(stem, value) if value.args else value

    @property
    def sides(self) -> list[tuple[int, Expr, bool]]:
        interval = self.search.interval
        return [(-1, interval.low, interval.low_closed), (1, interval.high, interval.high_closed)]

    @property
    def ends(self) -> tuple[Term, Term]:
        return self.block.value(self.search.interval.low), self.block.value(self.search.interval.high)

    @cached_property
    def height(self) -> Term:
        search, x = self.search, self.search.variable
        doubles = replace(self.block.doubles.given(search.interval.condition(x)), is_height=True)
        summary = f"The logarithm of what is maximised, up to terms without {x.value}."
        curve = self.block.closure("objective", summary, x, self._at_integers(doubles.value(search.height), HALF))
        return self.block.kept("height", curve)

    @cached_property
    def slope(self) -> Term:
        return self.block.kept("slope", self._signed_slope(1))

    def _signed_slope(self, sign: int) -> Term:
        search, x = self.search, self.search.variable
        if search.whole:
            doubles = replace(self.block.doubles.given(search.interval.condition(x), whole(x)), is_height=True)
        else:
            doubles = self.block.doubles.given(gt(x, search.interval.low), gt(search.interval.high, x))
        if not search.concave:
            doubles = replace(doubles, keeps_terms=True)
        slope = doubles.equation(sign * self._derivative())
        body = self._at_integers(routine("denoised", slope, size_of(slope, x)), ZERO)
        stem, words = ("score", "the sign") if sign > 0 else ("descent", "the opposite sign")
        return self.block.closure(stem, f"It has {words} of the slope in {x.value}, or is 0 within rounding.", x, body)

    def _derivative(self) -> Expr:
        height, x = self.search.height, self.search.variable
        if self.search.whole:
            return substitute(height, {x: x + 1}) - height
        slope = self.search.slope or attempt(lambda: derivative(height, x))
        step = _STEP * (function("abs", x) + _STEP)
        return slope or substitute(height, {x: x + step}) - substitute(height, {x: x - step})

    def _at_integers(self, e: Expr, shift: Expr) -> Expr:
        """Over the integers, the search runs on step functions."""
        x = self.search.variable
        return substitute(e, {x: function("floor", x + shift)}) if self.search.whole else e

    def _rounded(self, x: Term) -> Term:
        return call("floor", Term("+", (x, number(0.5)))) if self.search.whole else x

    @cached_property
    def landmarks(self) -> tuple[Term, Term]:
        """As a function of their position, and their number."""
        index = fresh("j", self.search.height)
        branches, count = [], ZERO
        for point, binder in _landmarks(self.search.height, self.search.variable, None) or {(ZERO, None): None}:
            point = substitute(point, {binder.index: index - count + binder.low - 1}) if binder else point
            count += count_of(binder) if binder else ONE
            branches.append((point, le(index, count)))
        body = replace(self.block.doubles, has_ties=False).value(cases(*branches[:-1], (branches[-1][0], TRUE)))
        curve = self.block.closure("landmark_at", "The points near which a mode or a kink may lie.", index, body)
        return self.block.kept("landmark", curve), self.block.value(count)

    @cached_property
    def reach(self) -> Term:
        return self.block.kept("reach", call("ladder_reach", *self.landmarks))

    def _ceiling(self) -> Term:
        search, x = self.search, self.search.variable
        a, b = (sym(self.block.module.fresh(stem)) for stem in ("left", "right"))
        inside = [gt(a, search.interval.low), gt(b, a), gt(search.interval.high, b)]
        doubles = replace(self.block.doubles, has_ties=False, keeps_terms=True)
        if search.whole:
            ranges = Ranges(x, (function("floor", a), function("ceil", b)), doubles)
        else:
            ranges = Ranges(x, (a, b), doubles.given(*inside))
        _, top = attempt(lambda: ranges.of(search.height), Seconds.exported_constant) or (MINUS_INF, INF)
        body = replace(ranges.doubles, is_height=True).value(top)
        slopes = None
        if not search.whole:
            slopes = attempt(lambda: ranges.of(derivative(search.height, x)), Seconds.exported_constant)
        if slopes:
            least, greatest = (ranges.doubles.value(end) for end in slopes)
            body = cases((MINUS_INF, gt(least, 0)), (MINUS_INF, gt(0, greatest)), (body, TRUE))
        summary = "A bound on the height of any mode between two points: -infinity if the slope keeps its sign."
        return self.block.closure("ceiling", summary, a, body, b)

    def _piece(self) -> Term | None:
        """Only a function with kinks can be flat on a part of its interval."""
        x = self.search.variable
        if self.search.whole or (signs := _signs(self.search.height, x)) is ZERO:
            return None
        summary = f"It changes as {x.value} passes a kink, and has no value at one."
        return self.block.closure("piece", summary, x, replace(self.block.doubles, keeps_terms=True).value(signs))


def _switches(e: Expr) -> list[Expr]:
    """The quantities whose signs choose the formula of `e` itself."""
    if e.op in ("max", "min"):
        return [a - b for a in e.args for b in e.args if a.key < b.key]
    if e.op in MASKS:
        return [difference(e)]
    return [e.argument] if e.op in ("abs", "sign") else []


def _signs(e: Expr, x: Expr) -> Expr:
    """The total of the signs of all the switches."""
    if not e.has(x) or e.op in ("root", "integral"):
        return ZERO
    if e.op in BINDERS:
        return aggregate("sum", _signs(e.body, x), e.index, e.high, e.low) if is_finite(e.high) else ZERO
    return add(*[u / function("abs", u) for u in _switches(e) if u.has(x)], *[_signs(arg, x) for arg in e.args])


def _landmarks(e: Expr, x: Expr, binder: Expr | None) -> dict[tuple[Expr, Expr | None], None]:
    """Where each inner part of the height vanishes or turns, with the aggregate whose index that depends on."""
    if not e.has(x):
        return {}
    if e.op in ("sum", "mean") and binder is None and is_finite(e.high):
        inner = _landmarks(e.body, x, e)
        data = [part for part in e.body.walk() if part.op == "item" and part.position is e.index]
        return inner or dict.fromkeys((item, e) for item in data[:1])
    found = {key: None for arg in e.args for key in _landmarks(arg, x, binder)}
    if found:
        return found
    parts = [e.argument] if e.op == "log" else _switches(e)
    if e.op == "pow":
        parts = [e.exponent if e.base is E else e.base]
    points = [point for part in parts if part is not x or e.op == "abs" for point in _centres(part, x)]
    return {(point, binder if binder and point.has(binder.index) else None): None for point in points}


def _centres(e: Expr, x: Expr) -> list[Expr]:
    """The zero of a linear function, or the vertex of a quadratic. If the data move only its zeros, those too."""
    terms = attempt(lambda: coefficients(e, x))
    if not terms or max(terms) not in (1, 2):
        return []
    degree = max(terms)
    centre = -terms.get(degree - 1, ZERO) / (degree * terms[degree])
    if degree == 1 or "item" in centre.ops or "item" not in e.ops:
        return [centre]
    width = function("abs", centre**2 - terms.get(0, ZERO) / terms[2]) ** HALF
    return [centre, centre - width, centre + width]
