"""Recognising a family from a density that is known only up to a constant.

Two densities on one interval are proportional exactly when their logarithms have the same derivative, and two mass
functions when their neighbouring terms have the same ratio. Equating that with a family's own, and the ends of the
supports too, gives equations for the family's arguments.
"""

from symlik.analysis.charts.cells import Cell, Interval
from symlik.analysis.charts.inverses import strict_sign
from symlik.analysis.integrals.terms import line_of
from symlik.analysis.series import term_ratio
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import cancel, collect, fraction, is_zero
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import ONE, ZERO, Expr, Undefined, add, exp, is_finite, log, mul, num, sym
from symlik.kernel.expr.conditions import whole
from symlik.kernel.memo import memo
from symlik.kernel.prover.facts import Facts
from symlik.models.distributions import from_family
from symlik.models.families import BY_ROLES, Family
from symlik.models.laws.supports import intervals_of
from symlik.models.laws.variable import placeholders
from symlik.models.statement import Statement
from symlik.simplify.tidy import tidy

_X = sym("the point")
_TRIED = [
    BY_ROLES[name, roles]
    for name, roles in (
        ("Gamma", ("shape", "rate")),
        ("Normal", ("mu", "variance")),
        ("Beta", ("a", "b")),
        ("InverseGamma", ("shape", "scale")),
        ("Pareto", ("xm", "alpha")),
        ("Uniform", ("a", "b")),
        ("LogNormal", ("mu", "variance")),
        ("Poisson", ("rate",)),
        ("Binomial", ("n", "p")),
        ("Geometric", ("p",)),
        ("NegativeBinomial", ("r", "p")),
        ("DiscreteUniform", ("a", "b")),
    )
]


def recognised(kernel: Expr, x: Expr, support: Interval, discrete: bool, facts: Facts) -> Statement | None:
    """The statement of a family whose density is proportional to the kernel, which is positive on the support."""
    try:
        shape = _shape(substitute(kernel, {x: _X}), support, discrete, facts)
    except Undefined:
        return None
    for family in _TRIED:
        arguments = _arguments(family, shape, support, facts) if family.discrete == discrete else None
        if arguments is not None and facts.proves(family.space(*arguments)):
            return from_family(family, x, arguments)
    return None


def in_powers(density: Expr, x: Expr, inside: Facts) -> Expr:
    """A positive density as a constant, times powers, times an exponential with one term for each function of x."""
    factors, exponent = [], []
    for monomial, c in collect(inside.normal(log(density)), x.free).items():
        if monomial is ONE:
            factors.append(tidy(exp(c), inside))
        elif monomial.op == "log":
            factors.append(tidy(monomial.args[0], inside) ** tidy(c, inside))
        else:
            sign = strict_sign(c, inside) or 1
            exponent.append(mul(num(sign), tidy(sign * c, inside), tidy(monomial, inside)))
    return mul(ONE, *factors, exp(add(ZERO, *exponent)))


def _shape(kernel: Expr, support: Interval, discrete: bool, facts: Facts) -> Expr:
    if discrete:
        return term_ratio(kernel, _X, facts.given(whole(_X), support.condition(_X)))
    height = Cell(support.low, support.high).inside(_X, facts).normal(log(kernel))
    is_smooth = not any(part.op in ("cases", "indicator", "max", "min") and part.has(_X) for part in height.walk())
    if not is_smooth:
        raise Undefined("the kernel has no derivative")
    return derivative(height, _X)


@memo
def _pattern(family: Family) -> tuple[tuple[Expr, ...], Interval, Expr]:
    unknowns = placeholders(family)
    facts = Facts.of(family.space(*unknowns))
    (support,) = intervals_of(family.support(_X, *unknowns), _X, family.discrete, facts)
    return unknowns, support, _shape(family.density(_X, *unknowns), support, family.discrete, facts)


def _arguments(family: Family, shape: Expr, support: Interval, facts: Facts) -> list[Expr] | None:
    unknowns, own_support, own_shape = _pattern(family)
    ends = [(own_support.low, support.low), (own_support.high, support.high)]
    if any(own is not end and not (is_finite(own) and is_finite(end) and own.free) for own, end in ends):
        return None
    equations = [own - end for own, end in ends if own is not end]
    equations += collect(fraction(own_shape - shape)[0], _X.free).values()
    values: dict[Expr, Expr] = {}
    try:
        for _ in unknowns:
            solved = _one_solved(equations, [unknown for unknown in unknowns if unknown not in values])
            if solved is None:
                return None
            values = {**{unknown: cancel(substitute(v, solved)) for unknown, v in values.items()}, **solved}
            equations = [fraction(substitute(equation, solved))[0] for equation in equations]
        agree = all(equation is ZERO for equation in equations) and is_zero(substitute(own_shape, values) - shape)
    except Undefined:
        return None
    return [values[unknown] for unknown in unknowns] if agree else None


def _one_solved(equations: list[Expr], unknowns: list[Expr]) -> dict[Expr, Expr] | None:
    """An unknown in which an equation is linear, those with the fewest unknowns first."""
    for equation in sorted(equations, key=lambda equation: sum(map(equation.has, unknowns))):
        for unknown in unknowns:
            if (line := line_of(equation, unknown)) and not any(map(line[0].has, unknowns)):
                return {unknown: cancel(-line[1] / line[0])}
    return None
