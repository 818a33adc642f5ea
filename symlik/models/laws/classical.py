"""The normal, chi-squared, t and F laws, central and noncentral, as those of a statistic that is made of parts.

With Z normal of variance 1, and U and V chi-squared with a and b degrees of freedom, of which V is central and
independent of the others, Z/sqrt(V/b) is t and (U/a)/(V/b) is F. A noncentral U is a Poisson mixture of central ones.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from symlik.analysis.charts.cells import REALS, Interval
from symlik.analysis.integrals import integrate
from symlik.kernel.algebra.rational import cancel
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import HALF, INF, ONE, TWO, ZERO, Expr, exp, fresh, sqrt
from symlik.kernel.expr.conditions import TRUE, eq, ge, gt, le
from symlik.kernel.functions import aggregate, call
from symlik.kernel.prover.facts import Facts
from symlik.models.laws.closures import NONCENTRAL, Member
from symlik.models.laws.law import Account, Law
from symlik.models.laws.variable import complement
from symlik.simplify.piecewise import selected


class Pivot(NamedTuple):
    """`factor` times Z, U, Z/sqrt(V) or U/V has this law, where Z, U and V are the parts."""

    family: Literal["Normal", "ChiSquared", "StudentT", "F"]
    freedom: tuple[Expr, ...]
    noncentrality: Expr  # the mean of Z, or the sum of the squared means in U, once they are standardised
    parts: tuple[Expr, ...]
    units: tuple[Expr, ...]  # the variance of Z, and what U and V are multiples of their chi-squared variables by
    factor: Expr

    @property
    def is_signed(self) -> bool:
        return self.family in ("Normal", "StudentT")

    @property
    def statistic(self) -> Expr:
        top, bottom = (*self.parts, ONE)[:2]
        return self.factor * top / (sqrt(bottom) if self.is_signed else bottom)

    def images(self, value: Expr, bottom: Expr) -> dict[Expr, Expr]:
        """Its parts, given its value and that of V."""
        top, *others = self.parts
        image = value / self.factor * (ONE if not others else sqrt(bottom) if self.is_signed else bottom)
        return {top: image, **({top**2: image**2} if self.is_signed else {}), **dict.fromkeys(others, bottom)}


def pivot_of(parts: Sequence[Expr], members: Sequence[Member | None], facts: Facts) -> Pivot | None:
    """Of one part, or of two independent ones, each with its law."""
    plain = [m for m in members if m and m.family in ("Normal", "Gamma", NONCENTRAL) and cancel(m.shift) is ZERO]
    if len(plain) < len(parts) or any(m.family != "Gamma" for m in plain[1:]):
        return None
    top, *below = plain
    is_signed = top.family == "Normal"
    squares = below if is_signed else [top, *below]
    freedom = tuple(cancel(facts.normal(2 * m.arguments[0])) for m in squares)
    units = tuple(map(cancel, [*top.arguments[1:] * is_signed, *[m.scale / 2 for m in squares]]))
    if not all(facts.decide(gt(e, 0)) for e in (*freedom, *units)):
        return None
    level = units[1] * freedom[-1] if below else ONE  # the mean of V
    if is_signed:
        shift, factor = facts.normal(top.arguments[0] / sqrt(units[0])), facts.normal(sqrt(cancel(level / units[0])))
        return Pivot("StudentT" if below else "Normal", freedom, shift, tuple(parts), units, factor)
    offset, factor = cancel(2 * (*top.arguments, ZERO)[1]), cancel(level / units[0] / (freedom[0] if below else ONE))
    return Pivot("F" if below else "ChiSquared", freedom, offset, tuple(parts), units, factor)


def _mixture(term: Callable[[Expr], Expr], rate: Expr, facts: Facts, start: Expr = ZERO) -> Expr:
    """The mean of the term at a Poisson count. With `start`, each count is that much more in the factorial too."""
    j, first = fresh("j", rate, term(start)), term(start) / call("gamma", start + 1)
    weighted = exp(-rate) * rate**j / call("gamma", j + start + 1) * term(j + start)
    return selected(facts, (lambda: first, eq(rate, 0)), (lambda: aggregate("sum", weighted, j, INF, ZERO), TRUE))


def _student(t: Expr, freedom: Expr, shift: Expr, facts: Facts) -> Expr:
    """P(T > t) for t >= 0."""

    def term(j: Expr) -> Expr:
        return call("beta_i", freedom / 2, j + HALF, freedom / (freedom + t**2))

    rate = shift**2 / 2
    return (_mixture(term, rate, facts) + shift / sqrt(TWO) * _mixture(term, rate, facts, HALF)) / 2


class Classical(Law):
    def __init__(self, pivot: Pivot) -> None:
        self.pivot, self.continuous = pivot, True
        self.account = Account("quotient", pivot.statistic)
        self.range = REALS if pivot.is_signed else Interval(ZERO, INF, False, False)

    @property
    def formulas(self) -> tuple[Expr, ...]:
        return (self.pivot.statistic, self.pivot.noncentrality, *self.pivot.freedom)

    def tail(self, t: Expr, side: int, facts: Facts, closed: bool = False) -> Expr:
        family, freedom, offset = self.pivot[:3]
        if family == "Normal":
            return call("Q", side * (t - offset))
        if family == "StudentT":
            return selected(
                facts,
                (lambda: _student(t, freedom[0], side * offset, facts), ge(side * t, 0)),
                (lambda: 1 - _student(t, freedom[0], -side * offset, facts), TRUE),
            )

        def central(j: Expr) -> Expr:
            a, b = freedom[0], freedom[-1]
            if family == "F":
                above = call("beta_i", b / 2, a / 2 + j, b / (b + a * t))
            else:
                above = call("gamma_q", a / 2 + j, t / 2)
            return above if side > 0 else complement(above)

        at_zero = ONE if side > 0 else ZERO
        return selected(facts, (lambda: at_zero, le(t, 0)), (lambda: _mixture(central, offset / 2, facts), TRUE))

    def critical(self, p: Expr, side: int, facts: Facts) -> Expr:
        family, freedom, offset = self.pivot[:3]
        if family == "Normal":
            return offset + side * call("Qinv", p)
        if offset is not ZERO:
            return super().critical(p, side, facts)
        a, b = freedom[0], freedom[-1]
        if family == "ChiSquared":
            return 2 * call("gamma_qinv" if side > 0 else "gamma_pinv", a / 2, p)
        if family == "F":  # its reciprocal is an F too
            return b / a * (1 / call("beta_inv", *(b / 2, a / 2)[::side], p) - 1) ** side

        def point(small: Expr) -> Expr:
            return side * sqrt(a * (1 / call("beta_inv", a / 2, HALF, 2 * small) - 1))

        return selected(facts, (lambda: point(p), le(p, HALF)), (lambda: -point(1 - p), TRUE))

    def expectation(self, g: Expr, t: Expr, facts: Facts) -> Expr:
        u = self.symbol(facts, g)
        return integrate(substitute(g, {t: u}) * self.density_at(u, facts), u, *self.range.interior, facts, False)
