"""Sign charts in closed form, of one irreducible factor.

A factor is solved if it is linear or quadratic in one function of x that can be inverted, a combination of
logarithms, a difference of two positive terms, linear in a square root, or a polynomial with rational coefficients.
Roots are placed by the signs at the ends of the cell wherever those settle it.
"""

import math
from fractions import Fraction

from flint import fmpq, fmpq_poly

from symlik.analysis.charts import trigonometry
from symlik.analysis.charts.cells import Cell, Chart, Charter
from symlik.kernel.algebra.rational import atoms_of, cancel, coefficients, collect, expand, fraction, linear_in, ratio
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import (
    HALF,
    INF,
    MINUS_INF,
    ONE,
    ZERO,
    E,
    Expr,
    Rational,
    Undefined,
    add,
    exp,
    is_finite,
    log,
    num,
    split_power,
    sqrt,
)
from symlik.kernel.expr.conditions import POSITIVE, ne
from symlik.kernel.functions import INVERTIBLE, RECORDS, inverse, root
from symlik.kernel.numeric.balls import exact_value, precision
from symlik.kernel.prover.equivalents import combined_logs
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.lemmas import as_call
from symlik.kernel.prover.limits import limit
from symlik.kernel.prover.signs import SIGN_OF

_MOST_SHIFTED = 12  # the degree
_RANGES = {name: RECORDS[name].values for name in (*INVERTIBLE, "sin", "cos")}


def times(sign: int, parts: Chart) -> Chart:
    return [(cell, None if s is None else sign * s) for cell, s in parts]


def crossing(cell: Cell, point: Expr, after: int) -> Chart:
    return [(Cell(cell.low, point), -after), (Cell(point, point), 0), (Cell(point, cell.high), after)]


def product_chart(parts: Chart, factors: list[tuple[Expr, int]], x: Expr, facts: Facts, of_factor: Charter) -> Chart:
    """A chart multiplied by those of powers of factors, denominators first."""
    for factor, k in factors:
        finer: Chart = []
        for cell, sign in parts:
            if not sign:
                finer.append((cell, sign))
                continue
            own = [(cell, _sign_at(factor, x, cell.low, facts))] if cell.is_point else of_factor(factor, cell)
            finer += [(c, None if s is None or (s == 0 and k < 0) else sign * s ** abs(k)) for c, s in own]
        parts = finer
    return parts


def _sign_at(e: Expr, x: Expr, point: Expr, facts: Facts) -> int | None:
    try:
        return facts.sign(substitute(e, {x: point}))
    except Undefined:
        return None


def closed_form(factor: Expr, x: Expr, cell: Cell, facts: Facts, chart: Charter) -> Chart | None:
    terms = collect(factor, frozenset((x.value,)))
    found = _as_polynomial(terms)
    if found is not None:
        base, unit, weights = found
        if base is x and unit == 1 and max(weights) <= 2:
            return _low_degree([weights.get(k, ZERO) for k in range(3)], x, cell, facts)
        if (base is not x or unit != 1) and (parts := _by_substitution(base, unit, weights, x, cell, facts, chart)):
            return parts
        if max(weights) <= 2 and _is_invertible(base, x, cell, facts):
            return _in_a_function(base, unit, weights, x, cell, facts, chart)
        if base is x and unit == 1 and (parts := _by_shifting(factor, weights, x, cell, facts, chart)):
            return parts
        if base is x and unit.denominator == 1 and all(c.op == "num" for c in weights.values()):
            return _rational_polynomial(factor, {int(k * unit): c.value for k, c in weights.items()}, x, cell, facts)
    for method in (_logarithms, _two_terms, _square_root, trigonometry.combination_chart):
        if (parts := method(terms, x, cell, facts, chart)) is not None:
            return parts
    return None


def _as_polynomial(terms: dict[Expr, Expr]) -> tuple[Expr, Rational, dict[int, Expr]] | None:
    """(g, u, {k: c}) if the terms are c g^(uk), for whole k >= 0."""
    moving = [monomial for monomial in terms if monomial is not ONE]
    if not moving:
        return None
    base, first = split_power(moving[0])
    exponents: dict[Expr, Rational] = {}
    for monomial in moving:
        own, exponent = split_power(monomial)
        multiple = ratio(exponent, first if base is E else ONE) if own is base else None
        if multiple is None or multiple < 0:
            return None
        exponents[monomial] = multiple
    top = math.gcd(*[k.numerator for k in exponents.values()])
    unit = Fraction(top, math.lcm(*[k.denominator for k in exponents.values()]))
    weights = {int(exponents.get(monomial, 0) / unit): c for monomial, c in terms.items()}
    return (exp(first * unit), 1, weights) if base is E else (base, num(unit).value, weights)


def _is_invertible(g: Expr, x: Expr, cell: Cell, facts: Facts) -> bool:
    name, args = as_call(g)
    if name in ("sin", "cos"):
        return trigonometry.spans_few_turns(g, cell.inside(x, facts))
    return g is x or g.op in ("add", "mul") or (name in _RANGES and not any(arg.has(x) for arg in args[:-1]))


def _low_degree(weights: list[Expr], x: Expr, cell: Cell, facts: Facts) -> Chart:
    c, b, a = weights
    if a is not ZERO and facts.sign(a**2) == 0:
        a = ZERO

    def at(end: Expr, side: int) -> int:
        if is_finite(end):
            return facts.sign(a * end**2 + b * end + c)
        return facts.sign(a) or side * facts.sign(b) or facts.sign(c)

    first, last = at(cell.low, -1), at(cell.high, 1)
    if a is ZERO:
        if first * last < 0:
            return crossing(cell, facts.normal(cancel(-c / b)), last)
        return [(cell, first or last)]
    if first * last < 0:  # exactly one root lies between, and the slope there has the sign of the far end
        return crossing(cell, facts.normal((last * sqrt(b**2 - 4 * a * c) - b) / (2 * a)), last)
    opening, vertex = facts.sign(a), facts.normal(cancel(-b / (2 * a)))
    if opening * first <= 0 and opening * last <= 0:  # both ends lie between the roots
        return [(cell, -opening)]
    if facts.compare(vertex, cell.low) <= 0 or facts.compare(vertex, cell.high) >= 0:  # so it is monotone here
        return [(cell, opening)]
    if (discriminant := facts.sign(b**2 - 4 * a * c)) < 0:
        return [(cell, opening)]
    if discriminant == 0:
        return [(Cell(cell.low, vertex), opening), (Cell(vertex, vertex), 0), (Cell(vertex, cell.high), opening)]
    reach = facts.normal(opening * sqrt(b**2 - 4 * a * c) / (2 * a))
    # An end at which it is 0 is itself the root on that side.
    left = vertex - reach if first else cell.low
    right = vertex + reach if last else cell.high
    before = [(Cell(cell.low, left), opening), (Cell(left, left), 0)] if first else []
    after = [(Cell(right, right), 0), (Cell(right, cell.high), opening)] if last else []
    return [*before, (Cell(left, right), -opening), *after]


def _by_substitution(
    g: Expr, unit: Rational, weights: dict[int, Expr], x: Expr, cell: Cell, facts: Facts, chart: Charter
) -> Chart | None:
    """Of a polynomial in y = g^unit, where y is monotone and can be undone: chart it in y, and map the chart back."""
    name, args = as_call(g)
    inside = cell.inside(x, facts)
    is_function = name in INVERTIBLE and not any(arg.has(x) for arg in args[:-1])
    argument = args[-1] if is_function else g
    top, bottom = (coefficients(part, x) for part in fraction(argument))
    if not top or not bottom or max(*top, *bottom) != 1 or (unit != 1 and inside.signs(g) != POSITIVE):
        return None
    if not inside.proves(ne(fraction(argument)[1], 0)):
        return None
    (b, a), (d, c) = ([line.get(k, ZERO) for k in (0, 1)] for line in (top, bottom))
    direction = SIGN_OF.get(facts.signs(a * d - b * c), 0) * (INVERTIBLE[name].direction if is_function else 1)
    if not direction:
        return None
    ends = [limit(g**unit, x, end, side, facts) for end, side in ((cell.low, 1), (cell.high, -1))]
    places = dict(zip(ends, cell, strict=True))

    def undone(y: Expr) -> Expr:
        if y not in places:
            level = y ** (1 / num(unit))
            value = facts.normal(inverse(name, args, level) if is_function else level)
            places[y] = facts.normal(cancel((d * value - b) / (a - c * value)))
        return places[y]

    in_y = chart(add(*[weight * x**k for k, weight in weights.items()]), Cell(*ends[::direction]))
    return [(Cell(*[undone(end) for end in part][::direction]), sign) for part, sign in in_y[::direction]]


def _by_shifting(
    factor: Expr, weights: dict[int, Expr], x: Expr, cell: Cell, facts: Facts, chart: Charter
) -> Chart | None:
    """Of a polynomial that is linear or quadratic in a power of x + h, such as (x + 1)^3 - c."""
    degree = max(weights)
    shift = ratio(weights.get(degree - 1, ZERO), degree * weights[degree])
    if not shift or degree > _MOST_SHIFTED:
        return None
    found = _as_polynomial(collect(expand(substitute(factor, {x: x - shift})), x.free))
    if found is None or max(found[2]) > 2:
        return None
    return _in_a_function(x + shift, *found[1:], x, cell, facts, chart)


def _in_a_function(
    g: Expr, unit: Rational, weights: dict[int, Expr], x: Expr, cell: Cell, facts: Facts, chart: Charter
) -> Chart:
    """Of c + b y + a y^2, with y = g^unit: solve for y, and then undo g."""
    c, b, a = (weights.get(k, ZERO) for k in range(3))
    y = g**unit
    if opening := facts.sign(a):
        if facts.sign(b**2 - 4 * a * c) < 0:
            return [(cell, opening)]
        levels = [(side * sqrt(b**2 - 4 * a * c) - b) / (2 * a) for side in (-1, 1)]
    elif opening := facts.sign(b):
        levels = [cancel(-c / b)]
    else:
        return [(cell, facts.sign(c))]
    gaps = {y - level: level for level in map(facts.normal, levels)}
    factors = [(gap, len(levels) // len(gaps)) for gap in gaps]
    return product_chart(
        [(cell, opening)], factors, x, facts, lambda gap, part: _level(g, unit, gaps[gap], x, part, facts, chart)
    )


def _level(g: Expr, unit: Rational, level: Expr, x: Expr, cell: Cell, facts: Facts, chart: Charter) -> Chart:
    """The chart of g^unit - level."""
    if unit != 1:
        sign = facts.sign(level)
        if sign < 0 and (unit.denominator > 1 or unit % 2 == 0):
            return [(cell, 1)]
        size = facts.normal((sign * level) ** (1 / num(unit))) if sign else ZERO
        sizes = [size, -size] if unit % 2 == 0 else [sign * size]
        gaps = {g - value: value for value in sizes}
        factors = [(gap, len(sizes) // len(gaps)) for gap in gaps]
        return product_chart(
            [(cell, 1)], factors, x, facts, lambda gap, part: _level(g, 1, gaps[gap], x, part, facts, chart)
        )
    if g is x:
        return _low_degree([-level, ONE, ZERO], x, cell, facts)
    name, args = as_call(g)
    if name not in _RANGES:
        return chart(g - level, cell)
    for side, end in zip((-1, 1), _RANGES[name], strict=True):
        order = facts.compare(level, end)
        if order == 0 and name in ("sin", "cos"):  # reached, but only at single points
            return trigonometry.touching_chart(g, side, cell, chart)
        if order == 0 and end in RECORDS[name].special.values():  # reached, at an end of the domain
            return times(INVERTIBLE[name].direction, chart(args[-1] - inverse(name, args, end), cell))
        if order in (0, side):
            return [(cell, -side)]
    if name in ("sin", "cos"):
        return trigonometry.level_chart(g, level, cell, chart)
    return times(INVERTIBLE[name].direction, chart(args[-1] - facts.normal(inverse(name, args, level)), cell))


def _logarithms(terms: dict[Expr, Expr], x: Expr, cell: Cell, facts: Facts, chart: Charter) -> Chart | None:
    """c (log p - r) has the sign of c (p - e^r). Other terms in x go into r only if p holds exponentials too."""
    logs = {monomial: c for monomial, c in terms.items() if monomial.op == "log"}
    rest = add(*[c * monomial for monomial, c in terms.items() if monomial not in logs])
    if not logs or (rest.has(x) and not all("e" in atom.ops for atom in logs)):
        return None
    found = combined_logs(logs, rest, 12)
    if found is None or any(atom.op == "log" and atom.has(x) for atom in atoms_of(rest)):
        return None
    sign = facts.sign(found[0])
    return times(sign, chart(found[1] - exp(found[2]), cell)) if sign else chart(rest, cell)


def _two_terms(terms: dict[Expr, Expr], x: Expr, cell: Cell, facts: Facts, chart: Charter) -> Chart | None:
    """a u - b v, with u and v positive and an exponential among them, has the sign of log(a u) - log(b v)."""
    exponential = any(split_power(f)[0] is E for monomial in terms for f in monomial.factors)
    if len(terms) != 2 or not exponential or any(cell.inside(x, facts).signs(u) != POSITIVE for u in terms):
        return None
    (u, a), (v, b) = terms.items()
    first, second = facts.sign(a), facts.sign(b)
    if first * second >= 0:
        return [(cell, first or second)]
    return times(first, chart(log(first * a) + log(u) - log(second * b) - log(v), cell))


def _square_root(terms: dict[Expr, Expr], x: Expr, cell: Cell, facts: Facts, chart: Charter) -> Chart | None:
    """a + b sqrt(d) has the sign of whichever term is the larger, which a^2 - b^2 d tells."""
    e = add(*[c * monomial for monomial, c in terms.items()])
    radicals = [atom for atom in atoms_of(e) if atom.op == "pow" and atom.exponent is HALF and atom.has(x)]
    parts = linear_in(e, radicals[0]) if len(radicals) == 1 else None
    if parts is None:
        return None
    b, a = parts
    result: Chart = []
    for part, excess in chart(a**2 - b**2 * radicals[0].base, cell):
        if excess == 0 and not part.is_point:
            return None
        if excess == 0:
            ((_, left),), ((_, right),) = chart(a, part), chart(b, part)
            result.append((part, left if left == right else 0))
        elif excess is None:
            result.append((part, None))
        else:
            result += chart(a if excess > 0 else b, part)
    return result


def _rational_polynomial(factor: Expr, weights: dict[int, Rational], x: Expr, cell: Cell, facts: Facts) -> Chart | None:
    """Arb isolates the real roots. They are simple unless the polynomial was too large to factor."""
    padded = [weights.get(k, 0) for k in range(max(weights) + 1)]
    with precision(64):
        found = fmpq_poly([fmpq(c.numerator, c.denominator) for c in padded]).complex_roots()
        balls = sorted((z.real for z, _ in found if z.imag == 0), key=exact_value)
    if any(count > 1 for _, count in found):
        return None
    with precision(4096):
        gaps = [(exact_value(a.upper()), exact_value(b.lower())) for a, b in zip(balls, balls[1:], strict=False)]
    fences = [MINUS_INF, *[num(_simple_between(*gap)) for gap in gaps], INF]
    sign = (1 if padded[-1] > 0 else -1) * (-1) ** len(balls)
    result: Chart = []
    for low, high in zip(fences[: len(balls)], fences[1:], strict=False):
        point = root(-sign * factor, x, low, high)
        if facts.compare(point, cell.high) >= 0:
            break
        sign = -sign
        if facts.compare(point, cell.low) > 0:
            result += crossing(cell, point, sign)[:2]
            cell = Cell(point, cell.high)
    return [*result, (cell, sign)]


def _simple_between(low: Fraction, high: Fraction) -> Fraction:
    scale = 1
    while not low < (short := Fraction(round((low + high) / 2 * scale), scale)) < high and scale < 10**400:
        scale *= 10
    return short
