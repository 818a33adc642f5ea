"""A maximum with no closed form, as calls of the routines that search for it.

A slope that never increases has one sign change, which a bracketed search finds. Any other is scanned. The slope
counts as 0 wherever it is only rounding error, so that a function that levels off shows no false mode.
"""

from dataclasses import dataclass, replace
from functools import cached_property

from symlik.algebra.calculus import derivative
from symlik.algebra.conditions import MASKS, TRUE, cases, difference, gt, le, whole
from symlik.algebra.expr import HALF, ONE, ZERO, E, Expr, add, fresh, is_finite, num
from symlik.algebra.functions import call as function
from symlik.algebra.functions import count_of
from symlik.algebra.maxima.records import Search
from symlik.algebra.rational import coefficients
from symlik.algebra.rewrite import substitute
from symlik.export.forms import attempt, routine, size_of
from symlik.export.lowering import Block
from symlik.export.program import Term, call, number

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
        slope = replace(doubles, keeps_terms=doubles.keeps_terms or not search.concave).equation(
            sign * self._derivative()
        )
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

    def highest_mode(self) -> Term:
        """NaN if there is none."""
        index = fresh("j", self.search.height)
        branches, count = [], ZERO
        for point, binder in _landmarks(self.search.height, self.search.variable, None) or {(ZERO, None): None}:
            point = substitute(point, {binder.args[1]: index - count + binder.args[2] - 1}) if binder else point
            count += count_of(binder) if binder else ONE
            branches.append((point, le(index, count)))
        body = replace(self.block.doubles, has_ties=False).value(cases(*branches[:-1], (branches[-1][0], TRUE)))
        landmark = self.block.closure("landmark_at", "The points near which a mode or a kink may lie.", index, body)
        is_kinked = number(int(self.search.slope is None and not self.search.whole))
        return call("highest_mode", self.height, self.slope, landmark, self.block.value(count), is_kinked, *self.ends)

    def height_toward(self, side: int) -> Term:
        return call("height_toward", self.height, self.slope, *self.ends, number(side))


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
    if e.op in MASKS or e.op in ("max", "min"):
        parts = [difference(e)] if e.op in MASKS else [a - b for a in e.args for b in e.args if a.key < b.key]
    else:
        parts = [e.args[1] if e.args[0] is E else e.args[0]] if e.op in ("log", "abs", "pow") else []
    points = [point for part in parts if part is not x or e.op == "abs" if (point := _centre(part, x)) is not None]
    return {(point, binder if binder and point.has(binder.args[1]) else None): None for point in points}


def _centre(e: Expr, x: Expr) -> Expr | None:
    """The zero of a linear function, or the vertex of a quadratic."""
    terms = attempt(lambda: coefficients(e, x))
    if not terms or max(terms) not in (1, 2):
        return None
    degree = max(terms)
    return -add(terms.get(degree - 1, ZERO)) / (degree * terms[degree])
