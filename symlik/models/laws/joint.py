"""Expectations of any formula in a model's variables, some of which may be given in terms of others.

Variables that depend on others are averaged over first, with those others held fixed: E[g] = E[E[g | Z]]. Among
independent ones the rules of `moments` and `events` apply. Where they do not, a sample is taken apart, or one
statistic is held fixed and averaged over last. To average in steps is Fubini's theorem, which needs E|g| to be finite
if g takes both signs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations

from symlik.analysis.integrals import extended_product, extended_sum
from symlik.kernel.algebra.calculus import derivative, domain
from symlik.kernel.algebra.rational import cancel, collect, is_zero, linear_in
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Exhausted, Seconds, fallible
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import (
    ARITHMETIC,
    INF,
    MINUS_INF,
    ONE,
    ZERO,
    Expr,
    Undefined,
    fresh,
    is_finite,
    mul,
    partition,
    split_power,
    sym,
)
from symlik.kernel.expr.conditions import (
    TRUE,
    all_of,
    any_of,
    branches_taken,
    cases,
    conjuncts,
    eq,
    ge,
    indicator,
    le,
    negate,
)
from symlik.kernel.functions import BREAKS, aggregate, call
from symlik.kernel.prover.cases import attempt, explore
from symlik.kernel.prover.facts import Facts
from symlik.models.distributions import allowing_no_trials, from_family, from_formula, from_table
from symlik.models.families import BY_ROLES
from symlik.models.laws import events, moments, peeling, statistics
from symlik.models.laws.classical import Classical
from symlik.models.laws.densities import almost_surely, interior, named, statement_of
from symlik.models.laws.law import Account, Law
from symlik.models.laws.maps import Linear, transformed
from symlik.models.laws.model import Model
from symlik.models.laws.parts import in_parts, is_in_parts
from symlik.models.laws.statistics import core_of, is_nested, law_in, lone_atom
from symlik.models.laws.supports import intervals_of, total_over
from symlik.models.laws.terms import observed
from symlik.models.laws.variable import VALUE, Variable
from symlik.models.statement import Statement, ancestors, depends, names_of
from symlik.simplify.piecewise import piecewise


@dataclass(frozen=True)
class Average:
    """A step of the working: the mean of a formula under some statements, with the variables in `given` held fixed."""

    formula: Expr
    value: Expr
    statements: tuple[Statement, ...]
    given: tuple[Expr, ...] = ()


def expectation(e: Expr, statements: Sequence[Statement], facts: Facts, steps: list[Average] | None = None) -> Expr:
    """It may be infinite. Raises Undefined if e has no value with positive probability, or no expectation."""
    e, own = in_parts(e, statements, facts)
    if not own:
        return e
    if "indicator" in e.ops:
        e, own = with_noise(e, own)
    parents, leaves, inside = generations(own, facts)
    if parents:
        value = piecewise(inside, partial(_of_independent, e, leaves), names_of(parents))
        _require_integrable(e, value, own, facts)
    else:
        value = _of_independent(e, leaves, facts)
    if steps is not None:
        steps.append(Average(e, value, tuple(leaves), tuple(s.variables[0] for s in parents)))
    return expectation(value, parents, facts, steps)


def _require_integrable(e: Expr, inner: Expr, statements: Sequence[Statement], facts: Facts) -> None:
    """That e may be averaged in two steps, of which the first has given `inner`."""
    if inner.op == "cases" and not all(map(is_finite, inner.args[::2])):
        raise Unsolved("a conditional moment is infinite")
    if e.op == "abs" or facts.given(*map(almost_surely, statements)).proves(ge(e, 0)):
        return
    for larger in (e**2, call("abs", e)):
        with fallible():
            if is_finite(mean := expectation(larger, statements, facts)) and "integral" not in mean.ops:
                return
    raise Unsolved("the positive and the negative parts are not shown to have finite means")


def probability(condition: Expr, statements: Sequence[Statement], facts: Facts) -> Expr:
    return expectation(indicator(condition), statements, facts)


def variance(e: Expr, statements: Sequence[Statement], facts: Facts) -> Expr:
    """INF if the second moment is infinite."""
    mean = expectation(e, statements, facts)
    second = expectation(e**2, statements, facts) if is_finite(mean) else INF
    return moments.simplest(second - mean**2) if is_finite(second) else INF


def distribution(e: Expr, x: Expr, statements: Sequence[Statement], facts: Facts) -> Statement:
    """That of a formula, as the statement of the symbol x. It is averaged over the variables that it depends on."""
    e, own = with_noise(*in_parts(e, statements, facts))
    parents, leaves, inside = generations(own, facts)
    if not parents:
        with fallible():
            is_normal = {s.family for s in leaves} == {"Normal"}
            quotient = statistics.of_a_quotient(Model(leaves, facts), e, facts) if is_normal else None
            if isinstance(quotient, Classical | Linear):  # which has a name, where its share has only a density
                return statement_of(quotient, x, facts)
        with fallible():
            return statement_of(statistics.law_of(e, leaves, facts), x, facts)
        with fallible():
            return _by_differentiating(e, x, leaves, facts)
        return _by_solving(e, x, Model(leaves, facts), facts)
    if found := attempt(partial(_by_continuity, e, x, parents, leaves, facts), Seconds.one_step):
        return found
    return _averaged(e, x, parents, leaves, facts, inside)


def _by_continuity(
    e: Expr, x: Expr, parents: Sequence[Statement], leaves: Sequence[Statement], facts: Facts
) -> Statement | None:
    """A mixture of counts that is in a family inside the space is in it on the edges too, as masses are continuous."""
    statements = [*parents, *leaves]
    if not all(s.discrete and s.arguments and all(a.ops <= ARITHMETIC for _, a in s.arguments) for s in statements):
        return None
    spaces = partition(conjuncts(all_of(*[s.space for s in statements])), names_of(statements))[0]
    within = Facts.of(*[c if any(facts.is_whole(sym(name)) for name in c.free) else interior(c) for c in spaces])
    found = _averaged(e, x, parents, leaves, within, within.given(*map(almost_surely, parents)))
    if not found.arguments and found.density.op == "cases":
        found = _in_one_formula(found, within)
    is_continuous = found.arguments and all(facts.proves(domain(a)) for _, a in found.arguments)
    return found if is_continuous and facts.proves(found.space) else None


def _in_one_formula(count: Statement, facts: Facts) -> Statement:
    """As the family of its first case, if that gives the mass in every case."""
    (x,), branches = count.variables, branches_taken(count.density)
    general = next(value for value, _ in branches if value is not ZERO)
    bounds = [negate(conjuncts(where)[-1]) for value, where in branches if value is ZERO]
    own = named(from_formula(x, general, all_of(count.support, *bounds), True), facts)
    ends = [end for part in intervals_of(own.support, x, True, facts) for end in part.interior if is_finite(end)]
    for value, where in branches:
        there = facts.given(count.support, where)
        at = {x: next((end for end in ends if there.proves(eq(x, end))), x)}
        if value is ZERO and not there.possible(own.support):
            continue
        if not (there.proves(own.support) and there.equal(substitute(own.density, at), substitute(value, at))):
            return count
    return own


def _averaged(
    e: Expr, x: Expr, parents: Sequence[Statement], leaves: Sequence[Statement], facts: Facts, inside: Facts
) -> Statement:
    inner = statement_of(statistics.law_of(e, leaves, inside), x, inside)
    fixed, moving = partition(conjuncts(inner.support), names_of(parents))
    support = all_of(*fixed)
    if inner.entries and moving:
        raise Unsolved("the values of this statistic depend on another variable")
    if inner.entries:
        return from_table(x, [(value, expectation(p, parents, facts)) for value, p in inner.entries])
    weighted = inner.density * indicator(all_of(*moving))
    density = piecewise(facts.given(support), partial(expectation, weighted, parents), x.free)
    return named(from_formula(x, density, support, inner.discrete), facts)


def law_of(statistic: Expr, statements: Sequence[Statement], facts: Facts) -> Law:
    """Where terms or components are not independent, it comes from the distribution of the statistic's core."""
    if not any(map(is_in_parts, statements)):
        return statistics.law_of(statistic, statements, facts)
    if not any(s.coupling for s in statements):
        _, parts = in_parts(statistic, statements, facts)
        if not any(depends(a, b) for a in parts for b in parts):
            return statistics.law_of(statistic, parts, facts)
    names = Model([replace(s, coupling="") for s in statements], facts)
    core, outer = core_of(names, names.normal(statistic, facts))
    found = distribution(
        core, fresh("u", statistic, *facts.stated, *[s.density for s in statements]), statements, facts
    )
    inner = observed(found, facts) if found.entries else Variable(found, facts, Account("conditioning", core, found))
    return transformed(inner, outer, VALUE, facts)


def _by_differentiating(e: Expr, x: Expr, statements: Sequence[Statement], facts: Facts) -> Statement:
    """The derivative of the distribution function is the density if that is smooth everywhere, or if it totals 1."""
    branches = explore(facts, partial(probability, le(e, x), statements), x.free)
    stretches = [b for b in branches if all(condition.op != "eq" for condition in b.guard)]
    slopes = [(derivative(facts.normal(b.result), x), all_of(*b.guard)) for b in stretches]
    slopes = [(slope, guard) for slope, guard in slopes if not is_zero(slope)]
    parts = [(slope, intervals_of(guard, x, False, facts)) for slope, guard in slopes]
    below = branches[0].result
    is_smooth = (
        len(branches) == 1 and below.ops.isdisjoint({*BREAKS, "integral", "sum"}) and facts.proves(domain(below))
    )
    totals = (total_over(slope, x, own, False, facts, True) for slope, own in parts)
    if not (is_smooth or facts.equal(extended_sum(list(totals)), ONE)):
        raise Unsolved("this statistic is not shown to have a density")
    support = any_of(*[part.condition(x) for _, own in parts for part in own])
    return named(from_formula(x, cases(*slopes[:-1], (slopes[-1][0], TRUE)), support, False), facts)


def _by_solving(e: Expr, x: Expr, model: Model, facts: Facts) -> Statement:
    """Given all else, e is a U + b, whose density is f((x - b)/a)/|a|. That is averaged over a and b."""
    e = model.normal(e, facts)
    for atom, *others in model.independent(model.atoms(e)):
        line = None if others else linear_in(e, atom)
        if line and probability(eq(line[0], 0), model.statements, facts) is ZERO:
            own = statement_of(law_in(model, atom, facts), x, facts)
            density = substitute(own.density * indicator(own.support), {x: (x - line[1]) / line[0]})
            if not own.discrete:
                work = partial(expectation, density / call("abs", line[0]), model.statements)
                return named(from_formula(x, piecewise(facts, work, x.free), TRUE, False), facts)
    raise Unsolved("no rule gives the law of this formula")


def with_noise(e: Expr, statements: list[Statement]) -> tuple[Expr, list[Statement]]:
    """A normal variable whose mean is random is that mean plus noise, which is independent of it."""
    for position in reversed(range(len(statements))):
        s, random = statements[position], names_of(statements)
        is_shifted = s.family == "Normal" and s.event is None and not random.isdisjoint(s.arguments[0][1].free)
        if is_shifted and s.index is None and not any(depends(other, s) for other in statements):
            (_, mean), (role, spread) = s.arguments
            noise = fresh(f"{s.variables[0].value} noise", e)
            e = substitute(e, {s.variables[0]: mean + noise})
            own = from_family(BY_ROLES["Normal", ("mu", role)], noise, [ZERO, spread])
            statements = [*statements[:position], own, *statements[position + 1 :]]
    return e, statements


def generations(statements: Sequence[Statement], facts: Facts) -> tuple[list[Statement], list[Statement], Facts]:
    """Those that others depend on; the rest, which are independent given them; and the facts, given them."""
    statements = [allowing_no_trials(s, names_of(statements)) for s in statements]
    for s in statements:
        above = [other for other in ancestors(s.names, statements) if other is not s]
        if above and not facts.given(*map(almost_surely, above)).proves(s.for_each(s.space)):
            raise Unsolved("a random argument of a family is not shown to stay in that family's space")
    parents = [s for s in statements if any(depends(other, s) for other in statements)]
    return parents, [s for s in statements if s not in parents], facts.given(*map(almost_surely, parents))


def _of_independent(e: Expr, statements: Sequence[Statement], facts: Facts) -> Expr:
    model = Model(statements, facts)
    failure = None
    for rule in (_by_the_rules, _term_by_term, _by_terms, _in_two_steps, _with_terms_apart):
        try:
            if (found := rule(e, model, facts)) is not None:
                return found
        except Exhausted:
            raise
        except Unsolved as error:
            failure = failure or error
        except Undefined:
            if len(collect(e, model.names)) > 1:
                model.sources(e)  # Unsolved if its terms share an observation, since two with no mean may then cancel
            raise
    raise failure or Unsolved("no rule gives this expectation")


def _by_the_rules(e: Expr, model: Model, facts: Facts) -> Expr:
    rest, event = _on_an_event(e)
    if event is TRUE:
        return moments.expectation(e, model.statements, facts)
    if not model.is_random(rest):
        return rest * events.probability(event, model.statements, facts)
    found = of_one_statistic(e, model, facts)
    if found is None:
        return moments.expectation(e, model.statements, facts)
    return law_in(model, found[0], facts).expectation(found[1] * indicator(found[2]), VALUE, facts)


def _on_an_event(e: Expr) -> tuple[Expr, Expr]:
    """(g, A) with e = g 1{A}."""
    rest = mul(ONE, *[factor for factor in e.factors if factor.op != "indicator"])
    return rest, all_of(*[factor.argument for factor in e.factors if factor.op == "indicator"])


def of_one_statistic(e: Expr, model: Model, facts: Facts) -> tuple[Expr, Expr, Expr] | None:
    """(S, g, A) with e = g 1{A}, where g and A call the statistic S by the symbol VALUE."""
    rest, event = _on_an_event(e)
    own, outer = core_of(model, model.normal(rest, facts)) if model.is_random(rest) else (None, rest)
    core, event = (own, event) if event is TRUE else events.about_one_statistic(model, event, facts) or (None, event)
    if core is None or model.is_random(multiple := cancel((own or core) / core)):
        return None
    return core, substitute(outer, {VALUE: multiple * VALUE}), event


def _term_by_term(e: Expr, model: Model, facts: Facts) -> Expr | None:
    """Of a product over a sample, or of the exponential of a sum."""
    fixed, random = partition(e.factors, model.names)
    sample = model.owner(e)
    if sample is None or sample.index is None or sample.size is None or sample.variables[1:]:
        return None
    terms = []
    for base, k in map(split_power, random):
        if base.op == "product" and not model.is_random(k):
            terms.append((base, base.body**k))
        elif not model.is_random(base) and len(atoms := model.atoms(k)) == 1 and (line := linear_in(k, atoms[0])):
            fixed.append(base ** line[1])
            share = {"sum": ONE, "mean": 1 / sample.size}.get(atoms[0].op)
            terms += [(atoms[0], base ** (line[0] * share * atoms[0].body))] if share else []
    if len(terms) < len(random) or any(own.index is not sample.index or is_nested(model, own) for own, _ in terms):
        return None
    factor = substitute(mul(*[g for _, g in terms]), {sample.variables[0]: VALUE})
    each = observed(sample, facts).expectation(factor, VALUE, facts)
    return mul(*fixed, aggregate("product", each, sample.index, sample.size)) if is_finite(each) else None


def _by_terms(e: Expr, model: Model, facts: Facts) -> Expr | None:
    terms = collect(model.normal(e, facts), model.names)
    if len(terms) == 1:
        return None
    return weighted_sum([(c, partial(expectation, monomial, model.statements)) for monomial, c in terms.items()], facts)


def weighted_sum(parts: Iterable[tuple[Expr, Callable[[Facts], Expr]]], facts: Facts) -> Expr:
    values = [extended_product(c, work(facts), facts) for c, work in parts]
    if INF in values and MINUS_INF in values:
        raise Unsolved("an expectation is a difference of two that are infinite")
    return moments.simplest(extended_sum(values))


def with_one_fixed(e: Expr, model: Model, facts: Facts, choice: int = 0) -> tuple[Expr, Law, Expr, Expr]:
    """(S, its law, t, E[e | S = t]). S is an extreme of a sample that e has more of, or is independent of the rest."""
    e = model.normal(e, facts)
    pairs = permutations(model.atoms(e), 2)
    extremes = [a for a, b in pairs if a.op in ("greatest", "least") and model.owner(a) is model.owner(b)]
    atom = extremes[choice] if extremes else lone_atom(model, e)
    law = law_in(model, atom, facts)
    t = law.symbol(facts, e, *[formula for s in model.statements for formula in s.formulas])

    def given(known: Facts) -> Expr:
        if not extremes:
            return expectation(substitute(e, {atom: t}), model.statements, known)
        ways = peeling.below(e, atom, t, model, known)
        return weighted_sum([(w.weight, partial(expectation, w.formulas[0], w.statements)) for w in ways], known)

    return atom, law, t, piecewise(law.within(t, facts), given, t.free)


def _in_two_steps(e: Expr, model: Model, facts: Facts) -> Expr:
    _, law, t, inner = with_one_fixed(e, model, facts)
    if "integral" in inner.ops and {"greatest", "least"} <= e.ops:
        _, law, t, inner = with_one_fixed(e, model, facts, -1)
    _require_integrable(e, inner, model.statements, facts)
    return law.expectation(inner, t, facts) if is_finite(inner) else inner


def _with_terms_apart(e: Expr, model: Model, facts: Facts) -> Expr | None:
    e = model.normal(e, facts)
    for sample in (s for s in model.statements if s.size):
        own = [atom for atom in model.atoms(e) if atom.has(sample.variables[0])]
        if len(own) > 1 or (own and own[0].op != "item" and (sample.size or ONE).is_integer):
            way = peeling.apart([e], sample, model.statements, facts)
            return expectation(way.formulas[0], way.statements, facts)
    return None
