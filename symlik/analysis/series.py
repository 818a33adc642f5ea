"""Sums over a range of integers, by the ratio of consecutive terms.

A term is a rational function R(k) times a part g(k) whose ratio g(k + 1)/g(k) is one of

    z                   geometric: polynomial, logarithmic and polygamma sums, by the partial fractions of R
    z / (k + b)         the exponential series
    z (k + a)/(k + b)   the binomial series, which may terminate
    z/((k + b)(k + c))  the series of a Bessel function

Or it is a power of k + a, whose sum is a zeta function.

A polynomial factor P(k) is the operator P(z d/dz) on the sum. A series that diverges is INF or MINUS_INF. Whether it
does may be a case split: run these under `cases.explore`.
"""

import math
from functools import partial

from symlik.analysis.charts.cells import Cell, Interval
from symlik.analysis.charts.chart import smooth_pieces, value_at
from symlik.analysis.integrals import extended_product, extended_sum
from symlik.analysis.integrals.terms import is_count, line_of
from symlik.analysis.partial_fractions import Pole, Polynomial, partial_fractions, written
from symlik.kernel.algebra.calculus import derivative, domain
from symlik.kernel.algebra.gammas import reduced, rising, without_binomials
from symlik.kernel.algebra.rational import cancel, coefficients, collect, expand, factored, fraction, is_zero
from symlik.kernel.algebra.rewrite import substitute, transform
from symlik.kernel.effort import Seconds, spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import (
    INF,
    ONE,
    PI,
    ZERO,
    E,
    Expr,
    Undefined,
    add,
    is_finite,
    log,
    mul,
    node,
    split_power,
    sqrt,
    sym,
)
from symlik.kernel.expr.conditions import all_of, conjuncts, eq, ge, gt, le, lt, ne, whole
from symlik.kernel.functions import FUNCTIONS, SWITCHES, call
from symlik.kernel.prover.aggregates import power_sum
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts

_Z = sym("the ratio")
_FEW, _MANY = 12, 2000  # terms that are written out if they hold symbols, and if they are numbers


def summed(f: Expr, k: Expr, low: Expr, high: Expr, facts: Facts, closed_form: bool = True) -> Expr:
    """The sum of f over the integers low <= k <= high, where the ends are whole or infinite and low <= high + 1.

    Raises Undefined if a term has no value. Where no rule applies it raises Unsolved or, without `closed_form`, leaves
    a `sum` node, which is then not known to converge.
    """
    if not is_finite(low):
        runs = rising_runs(f, k, low, high)
        return extended_sum([summed(g, k, first, last, facts, closed_form) for g, first, last in runs])
    if (total := _term_by_term(f, k, low, high, _FEW if f.free - k.free else _MANY)) is not None:
        return total
    try:
        result = extended_sum([_smooth(*piece, k, facts) for piece in _pieces(f, k, low, high, facts)])
        return reduced(facts.normal(result)) if is_finite(result) else result
    except Unsolved:
        spend(0)
        total = _term_by_term(f, k, low, high, _MANY // 10)
        if total is None and closed_form:
            raise
    return total or _left_as_it_is(f, k, low, high, facts)


def _left_as_it_is(f: Expr, k: Expr, low: Expr, high: Expr, facts: Facts) -> Expr:
    """Only if every term is shown to have a value."""
    among = _among(k, low, high, facts)
    if not all(among.proves(need) for need in conjuncts(domain(f)) if need.has(k)):
        if any(is_finite(end) and value_at(f, k, end, facts) is None for end in (low, high)):
            raise Undefined("a term of a sum has no value")
        raise Unsolved("a term of a sum may have no value")
    return node("sum", (f, k, low, high))


def with_series_summed(e: Expr, facts: Facts) -> Expr:
    """With the closed form of each series that has one, and that converges wherever the facts hold."""

    def rule(part: Expr) -> Expr:
        if part.op != "sum" or part.high is not INF:
            return part
        total = without_splits(facts, partial(summed, part.body, part.index, part.low, INF), Seconds.checking_input)
        return total if total and is_finite(total) else part

    return transform(e, rule) if "inf" in e.ops else e


def rising_runs(f: Expr, k: Expr, low: Expr, high: Expr) -> list[tuple[Expr, Expr, Expr]]:
    """The same terms, as (formula, first, last) with a finite first."""
    if is_finite(low):
        return [(f, low, high)]
    mirrored = substitute(f, {k: -k})
    return [(mirrored, -high, INF)] if is_finite(high) else [(mirrored, ONE, INF), (f, ZERO, INF)]


def _term_by_term(f: Expr, k: Expr, low: Expr, high: Expr, most: int) -> Expr | None:
    count = expand(high - low + 1) if is_finite(high) else INF
    if not count.is_integer or count.value > most:
        return None
    spend(count.value)
    return add(*[substitute(f, {k: low + step}) for step in range(count.value)])


def _among(k: Expr, low: Expr, high: Expr, facts: Facts) -> Facts:
    return facts.given(whole(k), ge(k, low), le(k, high))


def _pieces(f: Expr, k: Expr, low: Expr, high: Expr, facts: Facts) -> list[tuple[Expr, Expr, Expr]]:
    """(formula, first, last) for each stretch of integers between the jumps of f."""
    if not any(part.op in SWITCHES and part.has(k) for part in f.walk()):
        return [(f, low, high)]
    pieces: list[tuple[Expr, Expr, Expr]] = []
    for cell, piece in smooth_pieces(f, k, Cell(low - 1, high + 1 if is_finite(high) else INF), facts):
        own = Interval(*cell, cell.is_point, cell.is_point).rounded(facts)
        if piece is not ZERO and facts.decide(le(own.low, own.high)):
            if piece is None:
                raise Undefined("a term of a sum has no value")
            first = pieces.pop()[1] if pieces and _goes_on(pieces[-1], piece, own.low, k, facts) else own.low
            pieces.append((piece, first, own.low if cell.is_point else own.high))
    return pieces


def _goes_on(last: tuple[Expr, Expr, Expr], formula: Expr, low: Expr, k: Expr, facts: Facts) -> bool:
    """Whether a formula that starts at `low` also gives the lone term just before it."""
    term, first, end = last
    if first is not end or not is_zero(low - first - 1):
        return False
    own = value_at(formula, k, first, facts)
    return own is not None and own is value_at(term, k, first, facts)


def _smooth(f: Expr, low: Expr, high: Expr, k: Expr, facts: Facts) -> Expr:
    if (total := _term_by_term(f, k, low, high, _FEW)) is not None:
        return total
    _require_no_pole(f, k, low, high, facts)
    groups: dict[Expr, list[Expr]] = {}
    for monomial, c in collect(facts.normal(f), k.free).items():
        rational = [factor for factor in monomial.factors if _is_rational(factor, k)]
        groups.setdefault(monomial / mul(*rational), []).append(c * mul(*rational))
    values = [_of_term(cancel(add(*weights)), g, k, low, high, facts) for g, weights in groups.items()]
    if INF in values and -INF in values:
        raise Unsolved("a series is a difference of two that diverge")
    return extended_sum(values)


def _is_rational(factor: Expr, k: Expr) -> bool:
    base, exponent = split_power(factor)
    return exponent.is_integer and coefficients(base, k) is not None


def _require_no_pole(f: Expr, k: Expr, low: Expr, high: Expr, facts: Facts) -> None:
    among = _among(k, low, high, facts)
    for part in f.walk():
        is_quotient = part.op == "pow" and part.has(k) and _is_rational(part, k) and part.exponent.value < 0
        if is_quotient and among.possible(eq(part.base, 0)):
            if any(is_finite(end) and value_at(f, k, end, facts) is None for end in (low, high)):
                raise Undefined("a term of a sum has no value")
            raise Unsolved("a term of a sum may divide by zero")


def term_ratio(g: Expr, k: Expr, facts: Facts) -> Expr:
    """g(k + 1)/g(k), where the terms are not 0."""
    ratios = []
    for factor in g.factors:
        base, exponent = split_power(factor)
        if exponent.has(k) and not base.has(k):
            ratios.append(base ** expand(substitute(exponent, {k: k + 1}) - exponent))
        elif factor.has(k):
            ratios.append(without_binomials(substitute(factor, {k: k + 1}) / factor))
    return reduced(facts.normal(mul(*ratios)))


def _of_term(weight: Expr, g: Expr, k: Expr, low: Expr, high: Expr, facts: Facts) -> Expr:
    for base, exponent in map(split_power, g.factors):
        if exponent.has(k) and not base.has(k) and facts.decide(eq(base, 0)):
            return _lone_term(weight * g, exponent, k, low, high, facts)
    if weight is ZERO:
        return ZERO
    z = term_ratio(g, k, facts)
    if not z.has(k):
        first = substitute(g, {k: low})
        return extended_product(first, _geometric(weight, z, k, low, high, facts), facts)
    top, bottom = fraction(weight)
    polynomial = coefficients(top, k)
    found = _hypergeometric(polynomial, g / bottom, k, low, high, facts) if polynomial else None
    found = found or (_zeta(weight * g, k, low, facts) if high is INF else None)
    if found is None:
        raise Unsolved(f"no rule gives a sum over {k.value} in closed form")
    return found


def _zeta(f: Expr, k: Expr, low: Expr, facts: Facts) -> Expr | None:
    """A multiple of (k + a)^-s is what f is if f/f' is -(k + a)/s."""
    is_elementary = not any(part.op in FUNCTIONS and part.has(k) for part in f.walk())
    if not (is_elementary and (line := line_of(cancel(f / derivative(f, k)), k))):
        return None
    s, start, first = cancel(-1 / line[0]), cancel(low + line[1] / line[0]), substitute(f, {k: low})
    if not facts.proves(gt(start, 0)):
        return None
    return extended_product(first, start**s * call("hurwitz", start, s) if facts.decide(gt(s, 1)) else INF, facts)


def _lone_term(f: Expr, exponent: Expr, k: Expr, low: Expr, high: Expr, facts: Facts) -> Expr:
    """The sum of terms with a factor 0^exponent."""
    line = line_of(exponent, k)
    if line is None or not _among(k, low, high, facts).proves(ge(exponent, 0)):
        raise Unsolved("a term of a sum may divide by zero")
    place = cancel(-line[1] / line[0])
    return substitute(f, {k: place}) if facts.decide(all_of(whole(place), ge(place, low), le(place, high))) else ZERO


def _operated(polynomial: Polynomial, total: Expr, z: Expr) -> Expr:
    """The sum of P(j) t_j z^j, from the sum of t_j z^j."""
    parts = []
    for degree in range(max(polynomial, default=-1) + 1):
        parts.append(polynomial.get(degree, ZERO) * total)
        total = _Z * derivative(total, _Z)
    return substitute(add(*parts), {_Z: z})


def _shifted(polynomial: Polynomial, k: Expr, shift: Expr) -> Polynomial:
    return coefficients(written(polynomial, k + shift), k) or {}


def _geometric(weight: Expr, z: Expr, k: Expr, low: Expr, high: Expr, facts: Facts) -> Expr:
    """The sum of weight(k) z^(k - low)."""
    parts = partial_fractions(weight, k, facts)
    if parts is None or parts.rest is not ZERO:
        raise Unsolved(f"no rule gives a sum over {k.value} in closed form")
    is_one = facts.decide(eq(z, 1))
    if high is INF and (is_one or not facts.decide(all_of(lt(z, 1), gt(z, -1)))):
        top, bottom = (coefficients(part, k) or {} for part in fraction(weight))
        if not facts.decide(gt(z, 0)) or facts.decide(eq(top[max(top)], 0)):
            raise Unsolved("a series may oscillate")
        if not is_one or max(top) >= max(bottom) - 1:
            return facts.sign(top[max(top)] / bottom[max(bottom)]) * INF

    def onwards(start: Expr) -> Expr:
        """From `start` on: the sum if it converges, and otherwise a function with the same differences."""
        if is_one:
            powers = [-c * power_sum(degree, start) for degree, c in parts.polynomial.items()]
            return add(*powers, *[_polygamma_tail(pole, start, facts) for pole in parts.poles])
        powers = [_operated(_shifted(parts.polynomial, k, start), 1 / (1 - _Z), z)]
        return z ** (start - low) * add(*powers, *[_logarithmic_tail(pole, z, start, high) for pole in parts.poles])

    return onwards(low) if high is INF else onwards(low) - onwards(high + 1)


def _polygamma_tail(pole: Pole, start: Expr, facts: Facts) -> Expr:
    weight, root, order = pole
    if not facts.proves(gt(start, root)):
        raise Unsolved("a term of a sum may divide by zero")
    first = start - root
    if order == 2 and is_count(first) and first.value <= _FEW:
        return weight * (PI**2 / 6 - add(*[ONE / j**2 for j in range(1, first.value)]))
    return weight * (-ONE) ** order * call("polygamma", order - 1, first) / math.factorial(order - 1)


def _logarithmic_tail(pole: Pole, z: Expr, start: Expr, high: Expr) -> Expr:
    first = expand(start - pole.root)
    if pole.order > 1 or high is not INF or not (first.is_integer and 0 < first.value <= _FEW):
        raise Unsolved("no rule gives this series in closed form")
    return -pole.weight * add(log(1 - z), *[z**j / j for j in range(1, first.value)]) / z**first


def _linear_factors(ratio: Expr, k: Expr) -> tuple[Expr, list[Expr], list[Expr]] | None:
    """(z, the a, the b) such that the ratio is z prod (k + a) / prod (k + b)."""
    c, factors = factored(ratio)
    z, shifts = c * ONE, []
    for factor, power in factors:
        if not factor.has(k):
            z *= factor**power
        elif line := line_of(factor, k):
            z *= line[0] ** power
            shifts += [(expand(line[1] / line[0]), power)] * abs(power)
        else:
            return None
    return z, [a for a, power in shifts if power > 0], [b for b, power in shifts if power < 0]


def _hypergeometric(polynomial: Polynomial, g: Expr, k: Expr, low: Expr, high: Expr, facts: Facts) -> Expr | None:
    """With j = k + b - 1, the terms are proportional to z^j/j!, or to a (a + 1) ... (a + j - 1) z^j/j!."""
    found = _linear_factors(term_ratio(g, k, facts), k)
    if found is None or (len(found[1]), len(found[2])) not in ((0, 1), (1, 1), (0, 2)):
        return None
    z, above, below = found
    b, *others = sorted(below, key=lambda b: expand(low + b).value if is_count(expand(low + b - 1)) else math.inf)
    skipped = expand(low + b - 1)
    if above and z is ONE and high is INF:
        return _telescoping(polynomial, g, above[0], b, k, low, facts)
    if above and z is ONE and set(polynomial) == {0} and (total := _between_ends(g, above[0], b, k, low, high, facts)):
        return polynomial[0] * total
    if not (is_count(skipped) and skipped.value <= _FEW):
        return None
    if above:
        a = expand(above[0] - b + 1)
        terminates = facts.proves(all_of(whole(a), le(a, 0), ge(high, -above[0])))
        if not terminates and (high is not INF or facts.decide(eq(rising(a, skipped.value), 0))):
            return None
        if not terminates and not facts.decide(all_of(lt(z, 1), gt(z, -1))):
            # With z >= 1 and a > 0, positive terms fall no faster than 1/j.
            is_large = all_of(ge(z, 1), gt(a, 0), gt(g * written(polynomial, k), 0))
            return INF if _among(k, low, high, facts).proves(is_large) else None
        whole_sum, terms = (1 - _Z) ** -a, [rising(a, j) * _Z**j / math.factorial(j) for j in range(skipped.value + 1)]
    elif others:
        v = expand(others[0] - b)
        if high is not INF or not facts.proves(all_of(gt(z, 0), gt(v, -1))):
            return None
        whole_sum = call("gamma", v + 1) * _Z ** (-v / 2) * call("besseli", v, 2 * sqrt(_Z))
        terms = [_Z**j / (math.factorial(j) * rising(v + 1, j)) for j in range(skipped.value + 1)]
    elif high is INF:
        whole_sum, terms = E**_Z, [_Z**j / math.factorial(j) for j in range(skipped.value + 1)]
    else:
        return None
    leading = substitute(terms[-1], {_Z: z})
    if facts.decide(eq(leading, 0)):
        return None
    total = _operated(_shifted(polynomial, k, 1 - b), whole_sum - add(*terms[:-1]), z)
    return substitute(g, {k: low}) * total / leading


def _between_ends(g: Expr, a: Expr, b: Expr, k: Expr, low: Expr, high: Expr, facts: Facts) -> Expr | None:
    """Positive terms whose ratio is (k + a)/(k + b) are the differences of (k + b - 1) g/(a - b + 1)."""
    if not (facts.proves(all_of(le(low, high), ne(a + 1, b))) and _among(k, low, high, facts).proves(gt(g, 0))):
        return None
    last, first = substitute(g * (k + a), {k: high}), substitute(g * (k + b - 1), {k: low})
    return (last - first) / (a - b + 1)


def _telescoping(polynomial: Polynomial, g: Expr, a: Expr, b: Expr, k: Expr, low: Expr, facts: Facts) -> Expr | None:
    """Terms whose ratio is (k + a)/(k + b). A factor (k + a) raises a by 1."""
    if not facts.proves(all_of(gt(low + a, 0), gt(low + b, 0))):
        return None
    degree, first, parts = max(polynomial), substitute(g, {k: low}), []
    if not facts.decide(gt(b - a, degree + 1)):
        return extended_product(first * polynomial[degree], INF, facts)
    rest = written(polynomial, k)
    for j in range(degree, -1, -1):
        c = (coefficients(rest, k) or {}).get(j, ZERO)
        rest = expand(rest - c * rising(k + a, j))
        parts.append(c * rising(low + a, j) * (low + b - 1) / (b - a - j - 1))
    return first * add(*parts)
