"""A maximum with no closed form, as calls of the routines that search for it.

A slope that never increases has one sign change, which a bracketed search finds. Any other is scanned. The slope
counts as 0 wherever it is only rounding error, so that a function that levels off shows no false mode.
"""

from dataclasses import dataclass, replace
from functools import cached_property

from symlik.analysis.maxima.records import Search
from symlik.export.forms import routine, size_of
from symlik.export.lowering import Block
from symlik.export.program import Term, call, number
from symlik.export.ranges import Ranges
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import coefficients
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds
from symlik.kernel.expr import BINDERS, HALF, INF, MINUS_INF, ONE, ZERO, E, Expr, add, fresh, is_finite, num, sqrt, sym
from symlik.kernel.expr.conditions import MASKS, TRUE, cases, difference, gt, le, whole
from symlik.kernel.functions import aggregate, count_of
from symlik.kernel.functions import call as function
from symlik.kernel.prover.cases import attempt

_STEP = num(1) / 2**20  # of a numerical derivative, relative to the point


@dataclass
class Scan:
    """The terms that a search's routines take."""

    block: Block
    search: Search

    @property
    def ends(self) -> tuple[Term, Term]:
        return self.block.value(self.search.interval.low), self.block.value(self.search.interval.high)

    @cached_property
    def height(self) -> Term:
        search, x = self.search, self.search.variable
        doubles = replace(self.block.doubles.given(search.interval.condition(x)), is_height=True)
        summary = f"The logarithm of what is maximised, up to terms without {x.value}."
        curve = self.block.closure("objective", summary, x, self._at_integers(doubles.value(search.height), HALF))
        return self.block.assign(self.block.module.fresh("height"), curve)

    @cached_property
    def slope(self) -> Term:
        return self.block.assign(self.block.module.fresh("slope"), self._signed_slope(1))

    def _signed_slope(self, sign: int) -> Term:
        search, x = self.search, self.search.variable
        inside = [gt(x, search.interval.low), gt(search.interval.high, x)]
        doubles = self.block.doubles.given(*inside, *[whole(x)] * search.whole)
        if search.whole:
            doubles = replace(self.block.doubles.given(search.interval.condition(x), whole(x)), is_height=True)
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

    def rounded(self, x: Term) -> Term:
        return call("floor", Term("+", (x, number(0.5)))) if self.search.whole else x

    def only_mode(self) -> Term:
        return call("find_root", self._signed_slope(-1), *self.ends)

    @cached_property
    def landmarks(self) -> tuple[Term, Term]:
        """As a function of their position, and their number."""
        index = fresh("j", self.search.height)
        branches, count = [], ZERO
        for point, binder in _landmarks(self.search.height, self.search.variable, None) or {(ZERO, None): None}:
            point = substitute(point, {binder.args[1]: index - count + binder.args[2] - 1}) if binder else point
            count += count_of(binder) if binder else ONE
            branches.append((point, le(index, count)))
        body = replace(self.block.doubles, has_ties=False).value(cases(*branches[:-1], (branches[-1][0], TRUE)))
        curve = self.block.closure("landmark_at", "The points near which a mode or a kink may lie.", index, body)
        return self.block.assign(self.block.module.fresh("landmark"), curve), self.block.value(count)

    @cached_property
    def reach(self) -> Term:
        return self.block.assign(self.block.module.fresh("reach"), call("ladder_reach", *self.landmarks))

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
        if not search.whole and (
            slopes := attempt(lambda: ranges.of(derivative(search.height, x)), Seconds.exported_constant)
        ):
            least, greatest = (ranges.doubles.value(end) for end in slopes)
            body = cases((MINUS_INF, gt(least, 0)), (MINUS_INF, gt(0, greatest)), (body, TRUE))
        summary = "A bound on the height of any mode between two points: -infinity if the slope keeps its sign."
        return self.block.closure("ceiling", summary, a, body, b)

    def highest_mode(self) -> Term:
        """NaN if there is none."""
        is_kinked = number(int(self.search.slope is None and not self.search.whole))
        return call("highest_mode", self.height, self.slope, self._ceiling(), *self.landmarks, is_kinked, *self.ends)

    def height_toward(self, side: int) -> Term:
        return call("height_toward", self.height, self.slope, *self.ends, number(side), self.reach)

    def level_with_end(self, mode: Term, flat: Term, side: int) -> Term:
        return call("level_with_end", self.height, mode, flat, *self.ends, number(side))

    def flat_toward(self, side: int) -> Term | None:
        """Only a function with kinks can be flat on a part of its interval."""
        x = self.search.variable
        if self.search.whole or (sides := _sides(self.search.height, x)) is ZERO:
            return None
        summary = f"It changes as {x.value} passes a kink, and has no value at one."
        piece = self.block.closure("piece", summary, x, replace(self.block.doubles, keeps_terms=True).value(sides))
        return call("flat_toward", self.slope, piece, *self.ends, number(side), self.reach)


def _switches(e: Expr) -> list[Expr]:
    """The quantities whose signs choose the formula of `e` itself."""
    if e.op in ("max", "min"):
        return [a - b for a in e.args for b in e.args if a.key < b.key]
    if e.op in MASKS:
        return [difference(e)]
    return [e.args[0]] if e.op in ("abs", "sign") else []


def _sides(e: Expr, x: Expr) -> Expr:
    """The total of the signs of all the switches."""
    if not e.has(x) or e.op in ("root", "integral"):
        return ZERO
    if e.op in BINDERS:
        return aggregate("sum", _sides(e.args[0], x), e.args[1], e.args[3], e.args[2]) if is_finite(e.args[3]) else ZERO
    return add(*[u / function("abs", u) for u in _switches(e) if u.has(x)], *[_sides(arg, x) for arg in e.args])


def _landmarks(e: Expr, x: Expr, binder: Expr | None) -> dict[tuple[Expr, Expr | None], None]:
    """Where each inner part of the height vanishes or turns, with the aggregate whose index that depends on."""
    if not e.has(x):
        return {}
    if e.op in ("sum", "mean") and binder is None and is_finite(e.args[3]):
        inner = _landmarks(e.args[0], x, e)
        data = [part for part in e.args[0].walk() if part.op == "item" and part.args[0] is e.args[1]]
        return inner or dict.fromkeys((item, e) for item in data[:1])
    found = {key: None for arg in e.args for key in _landmarks(arg, x, binder)}
    if found:
        return found
    parts = [e.args[1] if e.args[0] is E else e.args[0]] if e.op in ("log", "pow") else _switches(e)
    points = [point for part in parts if part is not x or e.op == "abs" for point in _centres(part, x)]
    return {(point, binder if binder and point.has(binder.args[1]) else None): None for point in points}


def _centres(e: Expr, x: Expr) -> list[Expr]:
    """The zero of a linear function, or the vertex of a quadratic. If the data move only its zeros, those too."""
    terms = attempt(lambda: coefficients(e, x))
    if not terms or max(terms) not in (1, 2):
        return []
    degree = max(terms)
    centre = -terms.get(degree - 1, ZERO) / (degree * terms[degree])
    if degree == 1 or "item" in centre.ops or "item" not in e.ops:
        return [centre]
    width = sqrt(function("abs", centre**2 - terms.get(0, ZERO) / terms[2]))
    return [centre, centre - width, centre + width]
