"""Reducing several observations to one statistic.

Where both likelihoods are positive, the log ratio is split into a T + b, where T holds the observations and is as
plain as it can be made. Where the supports differ, each hypothesis has a gate. If the ratio is flat, a gate on the
greatest or least observation makes that the statistic.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from symlik.analysis.charts.cells import REALS, Interval
from symlik.inference.decide.counts import has_factorials
from symlik.inference.decide.hypotheses import Contest, Pair, regular
from symlik.inference.decide.lines import zones_of
from symlik.inference.decide.record import Gate, Line, Zones
from symlik.inference.decide.regions import condition_of, gathered
from symlik.kernel.algebra.rational import cancel, collect, factored, is_zero, ratio
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.expr import ONE, ZERO, Expr, add, exp, log, mul, num, split_coefficient
from symlik.kernel.expr.conditions import FALSE, NEGATIVE, NONZERO, TRUE, all_of, conjuncts, eq, every, indicator, whole
from symlik.kernel.functions import aggregate, count_of
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.sums import separate
from symlik.models.laws import law_of
from symlik.models.statement import Statement
from symlik.simplify.lengths import length
from symlik.simplify.tidy import tidy

Terms = dict[Expr, Expr]  # {function of the observations: its coefficient}
_LARGEST_WEIGHT = 10**6
_EXTREMES = frozenset({"greatest", "least"})


def joint_line(setting: Contest, facts: Facts) -> Line:
    t, observed = setting.symbol("t"), setting.problem.observed
    pairs = [p._replace(h1=regular(p.h1, observed, facts), h0=regular(p.h0, observed, facts)) for p in setting.pairs]
    overlaps = [_overlap(pair, t, facts) for pair in pairs]
    demands = tuple(overlap.by_h1 for overlap in overlaps), tuple(overlap.by_h0 for overlap in overlaps)
    gate1, gate0 = (Gate(all_of(*map(_for_all, each, setting.problem.h1)), each) for each in demands)
    if any(overlap.is_empty for overlap in overlaps):
        return Line(ZERO, t, False, ((REALS, "finite"),), ONE, ZERO, (ZERO, ZERO), Gate(FALSE), gate0)
    pairs = [_at_its_few_values(pair, overlap.few) for pair, overlap in zip(pairs, overlaps, strict=True)]
    common = facts.given(*[pair.h1.for_each(_plain(pair, facts)) for pair in pairs])
    terms, constant = _log_ratio(pairs, setting, common, facts)
    if not terms:
        return _flat_line(constant, t, gate1, gate0, setting, facts)
    statistic, slope, shift = _statistic(terms, setting, facts)
    is_whole = setting.problem.is_discrete and common.is_whole(statistic)
    span = None
    if gate1.condition is TRUE:  # then both likelihoods are positive wherever H0's is
        span = without_splits(facts, lambda known: law_of(statistic, setting.problem.h0, known).range)
    zones: Zones = ((span or REALS, "finite"),)
    height = slope * t + constant + shift
    return Line(statistic, t, is_whole, zones, exp(height), height, (slope, constant + shift), gate1, gate0)


def _plain(pair: Pair, facts: Facts) -> Expr:
    """What helps to take logarithms where both densities are positive. An equation would eliminate an observation."""
    both = facts.normal(all_of(pair.positive1, pair.positive0))
    parts = [condition for condition in conjuncts(both) if condition.op not in ("eq", "or", "false")]
    listed = [value for value, _ in pair.h1.entries or pair.h0.entries]
    return all_of(*parts, whole(pair.h1.variables[0]) if listed and all(map(facts.is_whole, listed)) else TRUE)


# The supports


class Overlap(NamedTuple):
    """Of the two supports of one observation: what each asks beyond the other, and what they share."""

    by_h1: Expr
    by_h0: Expr
    is_empty: bool = False
    few: Interval | None = None  # what they share, if that is one value or two neighbouring counts


def _at_its_few_values(pair: Pair, few: Interval | None) -> Pair:
    """At one value a density is a constant. At two it is geometric, whatever factorials its formula has."""

    def there(statement: Statement, few: Interval) -> Statement:
        x = statement.variables[0]
        if not few.is_point and not has_factorials(statement.density, x):
            return statement
        first, last = (substitute(statement.density, {x: end}) for end in (few.low, few.high))
        density = first if few.is_point else first ** (few.high - x) * last ** (x - few.low)
        return replace(statement, density=density, entries=())

    return pair if few is None else pair._replace(h1=there(pair.h1, few), h0=there(pair.h0, few))


def _overlap(pair: Pair, t: Expr, facts: Facts) -> Overlap:
    if pair.positive1 is pair.positive0:
        return Overlap(TRUE, TRUE)
    x, index = pair.h1.variables[0], pair.h1.index
    first, second = (substitute(condition, {x: t}) for condition in (pair.positive1, pair.positive0))
    varies = index is not None and (first.has(index) or second.has(index))
    fractional = any(not facts.is_whole(value) for value, _ in (*pair.h1.entries, *pair.h0.entries))
    is_mixed = fractional and not (pair.h1.entries and pair.h0.entries)
    if len(pair.h1.variables) > 1 or varies or is_mixed or pair.h1.event is not None:
        return Overlap(_beyond(pair.positive1, pair.positive0, facts), _beyond(pair.positive0, pair.positive1, facts))
    zones = zones_of(first, second, t, pair.h1.discrete and not fractional, facts)
    by_h1 = condition_of(gathered(zones, lambda zone: zone != "zero"), x)
    by_h0 = condition_of(gathered(zones, lambda zone: zone != "infinite"), x)
    shared = [interval for interval, zone in zones if zone == "finite"]
    if len(shared) != 1:
        return Overlap(by_h1, by_h0, not shared)
    are_neighbours = pair.h1.discrete and not fractional and shared[0].high is shared[0].low + 1
    return Overlap(by_h1, by_h0, few=shared[0] if shared[0].is_point or are_neighbours else None)


def _beyond(own: Expr, other: Expr, facts: Facts) -> Expr:
    """The conditions of one support that the other does not imply."""
    known = facts.given(other, particular=True)
    return all_of(*[facts.normal(c) if c.op == "or" else c for c in conjuncts(own) if not known.proves(c)])


def _for_all(condition: Expr, statement: Statement) -> Expr:
    """With a bound on every observation stated as one on the greatest or the least."""
    x, index, size = statement.variables[0], statement.index, statement.size
    if index is None or size is None:
        return condition
    parts = []
    for part in conjuncts(condition):
        if part.op in ("lt", "le", "gt", "ge") and x in part.args and not part.args[part.left is x].has(index):
            is_upper = (part.op in ("lt", "le")) == (part.left is x)
            parts.append(substitute(part, {x: aggregate("greatest" if is_upper else "least", x, index, size)}))
        else:
            parts.append(every(part, index, size))
    return all_of(*parts)


def _flat_line(height: Expr, t: Expr, gate1: Gate, gate0: Gate, setting: Contest, facts: Facts) -> Line:
    """Any statistic will do. The one chosen puts the gates on the line if it can."""
    first = min((pair.h1 for pair in setting.pairs), key=lambda statement: statement.discrete)
    statistic = first.variables[0]
    if first.index is not None and first.size is not None:
        varies = any(argument.has(first.index) for _, argument in first.arguments)
        statistic = aggregate("sum" if varies else "greatest", statistic, first.index, first.size)
    leading = gate0 if gate1.condition is TRUE else gate1
    singles = [v for pair in setting.pairs for v in pair.h1.variables if v.op == "sym" and leading.condition.has(v)]
    if len(atoms := [*outermost(leading.condition, _EXTREMES), *singles]) == 1:
        statistic = atoms[0]
    on_line, gates = [], list[Gate]()
    for gate in (gate1, gate0):
        condition = substitute(gate.condition, {statistic: t})
        is_free_to_move = gate is leading or not gates or gates[0] == Gate()
        fits = is_free_to_move and setting.problem.observed.isdisjoint(condition.free)
        on_line.append(condition if fits else TRUE)
        gates.append(Gate() if fits else gate)
    pair = next(pair for pair in setting.pairs if any(statistic.has(v) for v in pair.h1.variables))
    is_whole = pair.h1.discrete and all(facts.is_whole(v) for v, _ in (*pair.h1.entries, *pair.h0.entries))
    zones = zones_of(on_line[0], on_line[1], t, is_whole, facts)
    return Line(statistic, t, is_whole, zones, exp(height), height, (ZERO, height), gates[0], gates[1])


# The log ratio


def _log_ratio(pairs: list[Pair], setting: Contest, common: Facts, facts: Facts) -> tuple[Terms, Expr]:
    observed = setting.problem.observed
    variables = [v for pair in pairs for v in (*pair.h1.variables, pair.h1.event or ZERO) if v.value in observed]
    total = add(*[_own_log_ratio(pair.h1, pair.h0, common, facts) for pair in pairs])
    weights = dict(collect(separate(total, variables, common), observed))
    constant = weights.pop(ONE, ZERO)
    if len(weights) == 1:  # its sign is split on. Among several, a zero does no harm
        return {term: c for term, c in weights.items() if not is_zero(c) and facts.sign(c)}, constant
    return {term: c for term, c in weights.items() if not is_zero(c) and not facts.proves(eq(c, 0))}, constant


def _own_log_ratio(h1: Statement, h0: Statement, common: Facts, facts: Facts) -> Expr:
    term, (*others, last) = common.normal(log(h1.density / h0.density)), h1.variables
    if h1.entries and h0.entries and h1.event is None:
        term = _from_tables(h1, h0, facts)
    elif h1.family == h0.family == "Multinomial" and (total := h1.arguments[0][1]) is h0.arguments[0][1]:
        term = substitute(term, {last: total - add(*others)})  # the counts of a multinomial have a known total
    return term if h1.index is None or h1.size is None else aggregate("sum", term, h1.index, h1.size)


def _from_tables(h1: Statement, h0: Statement, facts: Facts) -> Expr:
    """Linear in the observation if the entries allow it. Otherwise in the indicators of all values but one."""
    x, chances = h1.variables[0], dict(h0.entries)
    shared = [(v, p, chances[v]) for v, p in h1.entries if v in chances and not facts.decide(eq(p * chances[v], 0))]
    if not shared or any(value.op != "num" for value, _ in (*h1.entries, *h0.entries)):
        return facts.normal(log(h1.density / h0.density))
    (first, base), *rest = [(value, facts.normal(log(p1 / p0))) for value, p1, p0 in shared]
    slopes = [cancel((height - base) / (value - first)) for value, height in rest]
    if all(is_zero(slope - slopes[0]) for slope in slopes):
        return base + (slopes[0] * (x - first) if slopes else ZERO)
    return add(base, *[(height - base) * indicator(eq(x, value)) for value, height in rest])


# The statistic


def _statistic(terms: Terms, setting: Contest, facts: Facts) -> tuple[Expr, Expr, Expr]:
    """(T, a, b) such that the terms add up to a T + b."""
    if (square := _completed_square(terms, facts)) is not None:
        return square
    unit = _unit(list(terms.values()), facts)
    weights = {term: tidy(cancel(c / unit), facts) for term, c in terms.items()}
    term, *others = weights
    levels = [s.variables[0] for s in setting.problem.h0 if s.support is TRUE]
    if not others and term.op == "sum" and term.body in levels:  # measurements on the whole line have a mean
        return aggregate("mean", term.body, term.index, term.high), unit * count_of(term), ZERO
    return _under_one_sum(weights, facts), unit, ZERO


def _unit(weights: list[Expr], facts: Facts) -> Expr:
    """A common factor of the weights, which leaves them coprime integers if it can, and is never 0 unless all are."""
    multiples = [ratio(weight, weights[0]) for weight in weights]
    exact = [Fraction(multiple) for multiple in multiples if multiple is not None]
    if len(exact) == len(weights):
        step = Fraction(math.gcd(*[m.numerator for m in exact]), math.lcm(*[m.denominator for m in exact]))
        if max(abs(m / step) for m in exact) > _LARGEST_WEIGHT and all(weight.op == "num" for weight in weights):
            return ONE
        balance = sum(1 if m > 0 else -1 for m in exact) or (-1 if facts.signs(weights[0]) == NEGATIVE else 1)
        return weights[0] * num(step if balance > 0 else -step)
    shared = set.intersection(*[set(factored(weight)[1]) for weight in weights])
    unit = mul(ONE, *[factor**k for factor, k in sorted(shared, key=lambda pair: pair[0].key)])
    return -unit if all(facts.signs(weight / unit) & NONZERO == NEGATIVE for weight in weights) else unit


def _completed_square(terms: Terms, facts: Facts) -> tuple[Expr, Expr, Expr] | None:
    """a sum x^2 + b sum x is a sum (x - m)^2, less a constant."""
    if len(terms) != 2 or any(term.op != "sum" for term in terms):
        return None
    low, high = sorted(terms, key=length)
    x = low.body
    if x.op != "item" or high.args != (x**2, *low.span):
        return None
    if facts.sign(terms[high]) == 0:
        return low, terms[low], ZERO
    centre = tidy(cancel(-terms[low] / (2 * terms[high])), facts)
    statistic = aggregate("sum", (x - centre) ** 2, low.index, low.high)
    return statistic, terms[high], -terms[high] * count_of(low) * centre**2


def _under_one_sum(weights: Terms, facts: Facts) -> Expr:
    """Sums over one sample become one sum, but for counts of values, which read better apart."""
    groups: dict[tuple[Expr, ...], list[Expr]] = {}
    plain = []
    for term, c in weights.items():
        if term.op == "sum" and "indicator" not in term.ops:
            groups.setdefault(term.span, []).append(c * term.body)
        else:
            plain.append(c * term)
    for (index, low, high), bodies in groups.items():
        multiple, body = split_coefficient(tidy(add(*bodies), facts.general)) if len(bodies) > 1 else (1, bodies[0])
        plain.append(multiple * aggregate("sum", body, index, high, low))
    return add(*plain)
