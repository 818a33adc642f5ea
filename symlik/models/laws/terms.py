"""The law of a function of one observation, and of the sum of such terms over a sample."""

from functools import reduce
from typing import NamedTuple

from symlik.analysis.charts.cells import Cell, Interval
from symlik.analysis.charts.inverses import inverted, runs
from symlik.analysis.integrals.terms import line_of
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.gammas import expanded_exponents
from symlik.kernel.algebra.rational import cancel, coefficients, is_zero
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import fallible
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, ONE, ZERO, Expr, add, is_finite, num, sym
from symlik.kernel.expr.conditions import eq, ge, gt, le, whole
from symlik.kernel.functions import call
from symlik.kernel.prover.facts import Facts
from symlik.models.distributions import from_family
from symlik.models.families import BY_ROLES
from symlik.models.laws.by_moments import TwoMoments
from symlik.models.laws.closures import Member, law_of_member, member_of, sample_total, squared
from symlik.models.laws.finite import Finite, convolved, gathered, lattice_of, mapped_entries
from symlik.models.laws.kernels import recognised
from symlik.models.laws.law import Account, Entries, Law
from symlik.models.laws.maps import Conditioned, added, transformed
from symlik.models.laws.variable import VALUE, Variable
from symlik.models.statement import ANY_LAW, Statement

_IMAGE = sym("the image")
_MAX_CONDITIONED = 3  # terms with no closure are added one at a time, each inside the integral of the last


class Derived(NamedTuple):
    """A statistic as a member of a closed family, and how that was found."""

    member: Member
    account: Account


def observed(statement: Statement, facts: Facts) -> Law:
    """The law of one observation."""
    if statement.event is not None:
        raise Unsolved("the law of a censored observation depends on how it was censored, which the model does not say")
    if statement.entries:
        return Finite(gathered(statement.entries), Account("given", statement.variables[0], statement), facts)
    return TwoMoments(statement) if statement.family == ANY_LAW else Variable(statement, facts)


def varies(g: Expr, statement: Statement) -> bool:
    """Whether a term of a sample, or its law, depends on the index other than through the observation."""
    parts = [substitute(e, {statement.variables[0]: VALUE}) for e in (g, statement.density, statement.support)]
    return statement.index is not None and any(part.has(statement.index) for part in parts)


def term_member(g: Expr, statement: Statement, facts: Facts) -> Derived | None:
    """g, a function of the statement's observation, as a member of a closed family."""
    x = statement.variables[0]
    law, f = observed(statement, facts), substitute(g, {x: VALUE})
    own, weights = member_of(statement), coefficients(f, VALUE) or {}
    if own and max(weights, default=0) == 1:
        return Derived(own.mapped(weights[1], weights.get(0, ZERO)), law.account)
    member = None
    if own and own.family == "Normal" and max(weights, default=0) == 2 and not facts.decide(eq(weights[2], 0)):
        member = squared(own, weights[2], weights.get(1, ZERO), weights.get(0, ZERO))
    with fallible():
        member = member or _by_kernel(f, law, facts)
    if member is None:
        return None
    if varies(g, statement):
        return Derived(member, law.account)
    return Derived(member, law_of_member(member, g, "map", (law.account,), facts).account)


def _by_kernel(f: Expr, law: Law, facts: Facts) -> Member | None:
    if (entries := _term_entries(f, law, facts)) is not None:
        return as_binomial(entries, facts)
    if not isinstance(law, Variable) or len(law.parts) > 1:
        return None
    if (line := line_of(f, VALUE)) is not None:
        member = _shifted_member(law.density(_IMAGE), law.range, law.discrete, facts)
        return member and member.mapped(*line)
    changed = None if law.discrete else _changed_variable(f, law, facts)
    return changed and _shifted_member(changed[0], changed[1], False, facts)


def _term_entries(f: Expr, law: Law, facts: Facts) -> Entries | None:
    if law.entries:
        return mapped_entries(law.entries, f, VALUE, facts)
    switches = {part for part in f.walk() if part.op == "indicator" and part.has(VALUE)}
    if len(switches) == 1:
        (switch,) = switches
        values = [substitute(f, {switch: state}) for state in (ZERO, ONE)]
        if not any(value.has(VALUE) for value in values):
            p = law.chance(switch.args[0], VALUE, facts)
            return gathered(zip(values, (1 - p, p), strict=True))
    return None


def _changed_variable(f: Expr, law: Variable, facts: Facts) -> tuple[Expr, Interval] | None:
    """The density of f(X) and its range, if every monotone stretch of f covers that range."""
    parts, images = [], []
    for run in runs(f, VALUE, Cell(law.range.low, law.range.high), facts):
        inside = run.cell.inside(VALUE, facts)
        back = inverted(run.formula, VALUE, _IMAGE, inside) if run.direction else None
        if back is None:
            return None
        density = substitute(inside.normal(law.density(VALUE)), {VALUE: back})
        parts.append(run.direction * density * derivative(back, _IMAGE))
        images.append(run.image(VALUE, facts))
    if not all(facts.equal(a, b) for image in images for a, b in zip(image, images[0], strict=True)):
        return None
    return expanded_exponents(add(*parts)), Interval(*images[0], False, False)


def _shifted_member(density: Expr, support: Interval, discrete: bool, facts: Facts) -> Member | None:
    """Tried as it stands, and then measured from the end of its support."""
    sign, origin = (1, support.low) if is_finite(support.low) else (-1, support.high)
    attempts = [(density, support, 1, ZERO)]
    if is_finite(origin) and (sign, origin) != (1, ZERO):
        far = support.high - origin if is_finite(support.high) and sign > 0 else INF
        moved = substitute(density, {_IMAGE: origin + sign * _IMAGE})
        attempts.append((moved, Interval(ZERO, far, discrete, discrete and is_finite(far)), sign, origin))
    for kernel, interval, scale, shift in attempts:
        statement = recognised(kernel, _IMAGE, interval, discrete, facts)
        if statement is not None and (member := member_of(statement)) is not None:
            return member.mapped(num(scale), shift)
    return None


def as_binomial(entries: Entries, facts: Facts) -> Member | None:
    """Equally spaced values whose probabilities are binomial, as any two values are."""
    values, trials = [value for value, _ in entries], len(entries) - 1
    lattice = (values[0], values[1] - values[0]) if trials == 1 else lattice_of(values, facts)
    if lattice is None or not 1 <= trials <= 8:
        return None
    places = [cancel((value - lattice[0]) / lattice[1]) for value in values]
    first = min(place.value for place in places)
    counts = [(place - first, p) for place, (_, p) in zip(places, entries, strict=True)]
    share = cancel(add(*[k * p for k, p in counts]) / trials)
    masses = [call("binomial", trials, k) * share**k * (1 - share) ** (trials - k) - p for k, p in counts]
    if max(k.value for k, _ in counts) != trials or not (trials == 1 or all(map(is_zero, masses))):
        return None
    origin, step = lattice[0] + first * lattice[1], lattice[1]
    if facts.proves(gt(0, step)):
        origin, step, share = origin + trials * step, -step, cancel(1 - share)
    return Member("Binomial", (num(trials), share), step, origin)


def term_law(g: Expr, statement: Statement, facts: Facts) -> Law:
    x = statement.variables[0]
    return transformed(observed(statement, facts), substitute(g, {x: VALUE}), VALUE, facts)


def sample_member(g: Expr, statement: Statement, statistic: Expr, facts: Facts) -> Derived | None:
    """The sum of g over the statement's sample, by a closure."""
    term = term_member(g, statement, facts)
    if term is None or statement.index is None or statement.size is None:
        return None
    member = sample_total(term.member, statement.index, statement.size, facts)
    return member and Derived(member, Account("sum", statistic, None, (term.account,)))


def sample_law(g: Expr, statement: Statement, statistic: Expr, facts: Facts) -> Law:
    """The sum of g over the statement's sample, where no closure applies."""
    size = statement.size or ONE
    if varies(g, statement):
        raise Unsolved("no rule gives the law of a sum whose terms differ in law")
    term = term_law(g, statement, facts)
    if term.entries:
        return repeated(term.entries, size, Account("convolution", statistic, None, (term.account,)), facts)
    if not size.is_integer or size.value > _MAX_CONDITIONED:
        raise Unsolved("no rule gives the law of this sum")
    account = Account("conditioning", statistic, None, (term.account,))
    return reduce(lambda total, one: added(one, total, account, facts), [term] * size.value)


def repeated(entries: Entries, size: Expr, account: Account, facts: Facts) -> Law:
    """The sum of that many independent draws from a list."""
    if len(entries) == 1:
        return Finite(((size * entries[0][0], ONE),), account, facts)
    lattice = lattice_of([value for value, _ in entries], facts)
    if size.is_integer and (size.value <= 12 or (lattice and size.value <= 100) or len(entries) > 4):
        return Finite(reduce(convolved, [entries] * size.value), account, facts)
    law = _counted(entries, size, account, facts)
    law.lattice = lattice and (size * lattice[0], lattice[1])
    return law


def _counted(entries: Entries, size: Expr, account: Account, facts: Facts) -> Law:
    """The count of the first value is binomial, and the other draws are from the rest of the list."""
    (value, p), *others = entries
    left = cancel(add(*[q for _, q in others]))
    if len(entries) > 4 or not facts.decide(gt(left, 0)):
        raise Unsolved("no rule gives the law of this sum")
    count = Variable(
        from_family(BY_ROLES["Binomial", ("n", "p")], VALUE, [size, cancel(p / (p + left))]), facts, account
    )
    if len(others) == 1:
        return transformed(count, (value - others[0][0]) * VALUE + size * others[0][0], VALUE, facts)
    j = sym(f"count {len(entries)}")
    given = facts.given(whole(j), ge(j, 0), le(j, size))
    rest = _counted(tuple(others), size - j, account, given)
    return Conditioned(count, j, transformed(rest, VALUE + value * j, VALUE, given), account)
