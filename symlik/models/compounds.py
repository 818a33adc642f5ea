"""Distributions that are made from others: by conditioning, mixing, normalising or censoring.

Each takes its parts as statements about the same variable, and the conditions that the problem assumes.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from symlik.analysis.integrals.terms import line_of
from symlik.kernel.algebra.gammas import reduced
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds, budget
from symlik.kernel.errors import InputError, NoValue, Unsolved
from symlik.kernel.expr import INF, MINUS_INF, ONE, ZERO, Expr, Undefined, add, is_finite
from symlik.kernel.expr.conditions import TRUE, all_of, any_of, cases, conjuncts, eq, ge, gt, le, whole
from symlik.kernel.functions.catalogue.unknown import ONLY_MOMENTS
from symlik.kernel.prover.cases import attempt, without_splits
from symlik.kernel.prover.facts import Contradiction, Facts
from symlik.models.custom import checked, tail_of
from symlik.models.distributions import adding_to_one, censored, family_tail, from_formula, from_table
from symlik.models.laws import probability
from symlik.models.laws.densities import one_by_one
from symlik.models.laws.finite import gathered
from symlik.models.laws.supports import intervals_of, total_over
from symlik.models.one_row import OneRow
from symlik.models.settling import in_intervals, settled
from symlik.models.statement import ANY_LAW, Origin, Statement, names_of
from symlik.simplify.piecewise import piecewise
from symlik.simplify.tidy import tidy

Assumed = Sequence[Expr]


@contextmanager
def deriving(what: str) -> Iterator[None]:
    """A model whose density is not found cannot be read."""
    try:
        with budget(Seconds.question):
            yield
    except (Unsolved, NoValue, RecursionError) as error:
        reason = "its formulas are nested too deeply" if isinstance(error, RecursionError) else error
        raise InputError(f"{what}: {reason}") from None


def _made(
    parts: Sequence[Statement],
    given: Sequence[Expr],
    assume: Assumed,
    work: Callable[..., Statement],
    space: Expr = TRUE,
) -> Statement:
    """From work(the parts of one row, the given formulas in that row, facts)."""
    if any(part.family == ANY_LAW for part in parts):
        raise Unsolved(ONLY_MOMENTS)
    first, space = parts[0], all_of(space, *[part.space for part in parts])
    row = OneRow(first.index, first.size, [*given, *[e for part in parts for e in part.formulas]])
    facts = row.facts(assume, names_of(parts)).given(row.plain(space))
    found = row.sample(settled(partial(work, list(map(row.term, parts)), list(map(row.plain, given))), facts))
    is_trusted = any(part.taken_as_given for part in parts)
    return replace(found, space=all_of(space, found.space), taken_as_given=is_trusted)


def truncated(whole_law: Statement, event: Expr, assume: Assumed) -> Statement:
    """f(x)/P(event), on the event."""

    def work(parts: list[Statement], given: list[Expr], facts: Facts) -> Statement:
        (law,), (kept,), x = parts, given, parts[0].variables[0]
        chance = tidy(probability(kept, parts, facts), facts)
        if chance is ZERO or (chance.ops.isdisjoint(("integral", "sum")) and _vanishes(chance, facts)):
            raise Undefined("its event has probability 0")
        if law.entries:
            return from_table(x, [(v, p / chance) for v, p in law.entries if facts.decide(substitute(kept, {x: v}))])
        support = in_intervals(all_of(law.support, kept), law, facts)
        return from_formula(x, law.density / chance, support, law.discrete)

    with deriving("this cannot be truncated"):
        found = _made([whole_law], [event], assume, work)
    return replace(found, origin=Origin("truncated", (whole_law,), event=event))


def _vanishes(chance: Expr, facts: Facts) -> bool:
    """Only an edge of the space is split on. That two tails differ is often hard to prove, and need not be."""
    edges = [eq(c.left, c.right) for c in facts.stated if c.op in ("le", "ge") and c.free & chance.free]
    return any(facts.given(edge).proves(eq(chance, 0)) and facts.decide(edge) for edge in edges)


def mixture(weights: Sequence[Expr], components: Sequence[Statement], assume: Assumed) -> Statement:
    """The sum of w f(x), with a formula for each set of components that allow x."""
    if len({component.discrete for component in components}) > 1:
        raise InputError("a mixture of masses and densities is not supported")

    def work(parts: list[Statement], shares: list[Expr], facts: Facts) -> Statement:
        x, pairs = parts[0].variables[0], list(zip(shares, parts, strict=True))
        if all(part.entries for part in parts):
            return from_table(x, gathered((value, w * p) for w, part in pairs for value, p in part.entries))
        if not all(facts.is_whole(value) for part in parts for value, _ in part.entries):
            raise Unsolved("the values of a table beside a count are integers")
        counts = facts.given(whole(x) if parts[0].discrete else TRUE)
        supports = [all_of(*[c for c in conjuncts(part.support) if c is not whole(x)]) for part in parts]
        support = in_intervals(any_of(*supports), parts[0], facts)
        density = piecewise(counts.given(support), partial(_mixed, pairs), x.free)
        return from_formula(x, density, support, parts[0].discrete)

    space = all_of(*[ge(w, 0) for w in weights], adding_to_one(weights))
    with deriving("this mixture has no density"):
        found = _made(components, weights, assume, work, space)
    return replace(found, origin=Origin("mixture", tuple(components), factors=tuple(weights)))


def _mixed(pairs: list[tuple[Expr, Statement]], facts: Facts) -> Expr:
    terms = []
    for w, part in pairs:
        x = part.variables[0]
        if part.entries:
            terms += [w * p for value, p in part.entries if facts.decide(eq(x, value))]
        elif facts.decide(part.support):
            terms.append(w * part.density)
    if not terms:
        raise Contradiction
    at = facts.equalities.get(x)
    return substitute(add(*terms), {x: at} if at else {})


def normalised(kernel: Statement, c: Expr, assume: Assumed) -> Statement:
    """With the value of c that makes the total 1. The density is c g + h, so that is (1 - total h)/(total g)."""
    if line_of(kernel.density, c) is None or kernel.support.has(c):
        raise InputError(f"the formula must be linear in the constant `{c.value}`, and the support free of it")

    def work(parts: list[Statement], _: list[Expr], facts: Facts) -> Statement:
        (law,) = parts
        g, h = (_total(replace(law, density=e), facts) for e in line_of(law.density, c) or ())
        if not is_finite(g) or not is_finite(h) or (g.ops.isdisjoint(("integral", "sum")) and facts.decide(eq(g, 0))):
            raise Undefined(f"no value of `{c.value}` makes its total 1")
        return law.substituted({c: reduced((1 - h) / g)})

    with deriving("this formula cannot be normalised"):
        found = _made([kernel], [], assume, work)
        if not attempt(lambda: Facts.of(*assume, found.space, found.support).proves(ge(found.density, 0))):
            found = replace(checked(found, assume), taken_as_given=False)
    g, h = line_of(kernel.density, c) or (ONE, ZERO)
    value = tidy(reduced((found.density - h) / g), Facts.of(found.space, found.support))
    is_plain = not any(map(value.has, kernel.variables))
    return replace(found, origin=Origin("constant", (kernel,), ((c, value),) * is_plain))


def _total(law: Statement, facts: Facts) -> Expr:
    if law.density is ZERO:
        return ZERO
    first = one_by_one(law, facts)[0]
    x = first.variables[0]
    return total_over(first.density, x, intervals_of(first.support, x, law.discrete, facts), law.discrete, facts, False)


def _survival(lifetime: Statement) -> Expr:
    return family_tail(lifetime, lifetime.variables[0]) or tail_of(lifetime)


def right_censored(lifetime: Statement, event: Expr) -> Statement:
    """Of a lifetime that is itself made from others."""
    return replace(censored(lifetime, event, _survival(lifetime)), origin=Origin("censored", (lifetime,)))


def interval_censored(lifetime: Statement, b: Expr, is_bounded: Expr) -> Statement:
    """f(a) if a = b, and otherwise S(a) - S(b), where S is 1 below the support and 0 at infinity."""
    a, discrete = lifetime.variables[0], lifetime.discrete
    parts = without_splits(Facts.of(lifetime.space), partial(intervals_of, lifetime.support, a, discrete)) or []
    if len(parts) != 1 or parts[0].high is not INF or parts[0].low.free:
        raise InputError("`IntervalCensored` needs a lifetime whose support has a fixed start and no end")
    start = MINUS_INF if parts[0].low is MINUS_INF else parts[0].low - discrete
    above = _survival(lifetime)
    beyond = substitute(above, {a: b})
    branches = [(lifetime.density, eq(a, b))]
    if is_finite(start) and attempt(lambda: substitute(above, {a: start})) is not ONE:
        branches += [(ONE, all_of(le(a, start), eq(is_bounded, 0))), (1 - beyond, le(a, start))]
    density = cases(*branches, (above, eq(is_bounded, 0)), (above - beyond, TRUE))
    ends = all_of(*[whole(end) for end in (a, b) if discrete], ge(a, start), le(a, b), gt(b, start))
    is_flag = all_of(whole(is_bounded), ge(is_bounded, 0), le(is_bounded, 1))
    return replace(
        lifetime,
        variables=(a, b),
        family="IntervalCensored",
        arguments=(),
        density=density,
        support=all_of(ends, is_flag),
        event=is_bounded,
        origin=Origin("censored", (lifetime,)),
    )
