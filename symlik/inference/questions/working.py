"""The steps that a reader needs between a formula and its mean: the law that is used, and the integral or the sum."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symlik.analysis.integrals.terms import is_count
from symlik.inference.questions.record import Added, Expected, Working
from symlik.kernel.algebra.rational import cancel, coefficients, collect
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.effort import Seconds
from symlik.kernel.expr import HALF, ONE, Expr, fresh, is_finite, item, node, partition, split_power
from symlik.kernel.expr.conditions import MASKS, TRUE, all_of, conjuncts, gt, le
from symlik.kernel.prover.cases import attempt
from symlik.kernel.prover.facts import Facts
from symlik.models.distributions import from_family
from symlik.models.families import FORMS
from symlik.models.laws import distribution, expectation, law_of, piecewise, probability, variance
from symlik.models.laws.conditioning import Distributed
from symlik.models.laws.densities import almost_surely, statement_of
from symlik.models.laws.joint import Average, of_one_statistic, with_one_fixed
from symlik.models.laws.law import Rule
from symlik.models.laws.maps import Linear
from symlik.models.laws.model import Model, observation
from symlik.models.laws.statistics import law_in
from symlik.models.laws.supports import intervals_of
from symlik.models.laws.variable import VALUE, Variable
from symlik.models.statement import Statement, depends, names_of
from symlik.simplify.tidy import textbook, tidy

_MOST_TERMS = 4
_ONE_VALUE = ("sym", "item", "greatest", "least", "ranked", "median")


def explained(averages: Sequence[Average], facts: Facts, is_alone: bool) -> list[Working]:
    """Of each in turn. The mean and the variance of a family are integrated only if that is all that is asked."""
    if not averages:
        return []
    first, *rest = averages
    bare, later = (
        Expected(first.formula, first.value, fixed=first.given),
        explained(rest, facts, is_alone and not first.given),
    )
    for k, step in enumerate(later if first.given else ()):  # the tower rule: E[g] = E[E[g | Z]]
        if isinstance(step, Expected) and step.formula is first.value and not step.fixed:
            later[k] = replace(step, formula=first.formula, terms=((ONE, first.value),))
    if first.given:
        return [bare, *later]
    model = Model(first.statements, facts)
    rules = (
        _by_its_family,
        _as_a_quadratic,
        partial(_by_a_law, is_alone=is_alone),
        _given_one_statistic,
        _by_linearity,
    )
    found = (attempt(partial(rule, first, model, facts), Seconds.extra) for rule in rules)
    return [*next(filter(None, found), [bare]), *later]


def as_independent_terms(g: Expr, statements: Sequence[Statement], facts: Facts) -> Added | None:
    """If g is linear in observations whose variances can be looked up."""
    model = Model(statements, facts)
    weights = {m: c for m, c in collect(model.normal(g, facts), model.names).items() if m is not ONE}
    is_plain = all(
        s.arguments and not s.variables[1:] and not any(depends(s, b) for b in statements) for s in statements
    )
    if not is_plain or not weights or len(model.independent(weights)) < len(weights):
        return None
    terms = []
    for term, weight in sorted(weights.items(), key=lambda pair: pair[0].key):
        one, *others = model.atoms(term.body if term.op == "sum" else term)
        scale = cancel((term.body if term.op == "sum" else term) / one)
        if others or one.op not in ("sym", "item") or model.is_random(scale) or not (own := model.owner(one)):
            return None
        spread = variance(VALUE, [(observation(own, one.position) if own.index else own).of(VALUE)], facts)
        terms.append((textbook(weight, facts), term, textbook(spread, facts)))
    is_worth_it = g.op not in ("sym", "item") and len(terms) <= 2 * _MOST_TERMS
    return Added(tuple(terms)) if is_worth_it and all(is_finite(spread) for _, _, spread in terms) else None


def of_a_law(g: Expr, statement: Statement, statements: Sequence[Statement], facts: Facts) -> Distributed:
    """With the rule that gives it, or else with its distribution function."""
    if any(depends(a, b) for a in statements for b in statements):
        return Distributed(g, statement, "conditioning", attempt(partial(_total, g, statement, statements, facts)))
    if any(g in s.variables and s.family in ("pdf", "pmf") and s.variables[1:] for s in statements):
        return Distributed(g, statement, "marginal")
    if statement.family in ("StudentT", "F") and {s.family for s in statements} == {"Normal"}:
        return Distributed(g, statement, "quotient")
    law = attempt(partial(law_of, g, statements, facts), Seconds.extra)
    is_named = isinstance(law, Linear | Variable) and statement.arguments
    is_a_pivot = not g.free <= names_of(statements).union(*[s.size.free for s in statements if s.size])
    is_tabulated = is_a_pivot or {s.family for s in statements} == {"Normal"}
    if statement.family == "Gamma" and statement.arguments[1][1] is HALF and is_tabulated:
        statement = from_family(FORMS["ChiSquared"][0], statement.variables[0], [2 * statement.arguments[0][1]])
    if law and law.account.rule in ("sum", "squares") and is_named:
        return Distributed(g, statement, law.account.rule)
    x, inside = statement.variables[0], facts.given(almost_surely(statement))
    if law and law.account.statistic is g and law.account.rule in ("given", "extreme"):
        return _by_its_rule(g, statement, law.account.rule, statements, facts)
    below = attempt(partial(piecewise, inside, partial(probability, le(g, x), statements), x.free), Seconds.extra)
    if below and "integral" in below.ops:
        return Distributed(g, statement, "map")
    return Distributed(g, statement, "derivative" if below and not statement.discrete else "given", below)


def of_its_terms(g: Expr, statements: Sequence[Statement], facts: Facts) -> list[Distributed]:
    """The laws of the terms of a sum, where a change of variable gives them."""
    law = attempt(partial(law_of, g, statements, facts), Seconds.extra)
    accounts = [law.account, *law.account.parts] if law else []
    parts = [part for account in accounts if account.rule == "sum" for part in account.parts if part.rule == "map"]
    return [Distributed(p.statistic, p.statement, "map") for p in parts if p.statement and p.statement.arguments]


def _by_its_rule(
    g: Expr, statement: Statement, rule: Rule, statements: Sequence[Statement], facts: Facts
) -> Distributed:
    """An extreme comes with the probability that every term is beyond a value."""
    x, inside = statement.variables[0], facts.given(almost_surely(statement))
    event = gt(g, x) if g.op == "least" else le(g, x)
    chance = partial(piecewise, inside, partial(probability, event, statements), x.free)
    return Distributed(g, statement, rule, attempt(chance) if rule == "extreme" else None)


def _total(g: Expr, statement: Statement, statements: Sequence[Statement], facts: Facts) -> Expr | None:
    """The sum or the integral that gives the law of a variable which depends on one other."""
    own = [s for s in statements if s.variables == (g,)]
    parents = [s for s in statements if own and depends(own[0], s)]
    if (
        len(parents) != 1
        or parents[0].size
        or parents[0].variables[1:]
        or any(depends(parents[0], s) for s in statements)
    ):
        return None
    parent, child = parents[0], own[0].of(statement.variables[0])
    z, known = parent.variables[0], facts.given(almost_surely(statement))
    region = all_of(*[c for c in conjuncts(all_of(parent.support, child.support)) if c.has(z)])
    part, *others = intervals_of(region, z, parent.discrete, known)
    body = child.density * parent.density
    return None if others else node("sum" if parent.discrete else "integral", (body, z, part.low, part.high))


def _by_a_law(average: Average, model: Model, facts: Facts, is_alone: bool) -> list[Working] | None:
    e = average.formula
    core, outer, event = of_one_statistic(e, model, facts) or (None, e, TRUE)
    powers = coefficients(outer, VALUE)
    if core is None or (event is TRUE and core.op not in _ONE_VALUE and powers):
        return None
    law = law_in(model, core, facts)
    letters = [fresh(name, e, *law.formulas, *facts.stated) for name in "uvw"]
    x = core if core.op == "sym" else min(letters, key=lambda x: len(x.value))
    statement = statement_of(law, x, facts)
    if "cases" in statement.density.ops and not statement.entries and len(model.atoms(core)) > 1:
        return None  # it is simpler to hold one of the variables fixed
    steps: list[Working] = (
        []
        if core.op in ("sym", "item")
        else [_by_its_rule(core, statement, law.account.rule, average.statements, facts)]
    )
    region = all_of(statement.support, substitute(event, {VALUE: x}))
    parts = [] if statement.entries else attempt(lambda: intervals_of(region, x, statement.discrete, facts))
    is_a_tail = e.op == "indicator" and not statement.discrete
    is_in_tables = statement.arguments and (is_a_tail or (not is_alone and powers and max(powers) < 3))
    operation = None
    is_one_range = parts and len(parts) == 1 and not parts[0].is_point and facts.proves(le(*parts[0].interior))
    if parts and is_one_range and not is_in_tables and average.value.op != "cases":
        term = tidy(substitute(outer, {VALUE: x}), inside := facts.given(almost_surely(statement)))
        term *= statement.density if statement.arguments else textbook(statement.density, inside)
        operation = node("sum" if statement.discrete else "integral", (term, x, parts[0].low, parts[0].high))
    return [*steps, Expected(e, average.value, operation)]


def _by_its_family(average: Average, model: Model, facts: Facts) -> list[Working] | None:
    """For a quotient that has a named law, as a term's share of a total may."""
    e = g = average.formula
    if e.op == "indicator" and e.argument.op in MASKS and len(sides := partition(e.argument.args, model.names)[1]) == 1:
        g = sides[0].argument if sides[0].op == "abs" else sides[0]
    divisors = [base**-k for base, k in map(split_power, g.factors) if k in (-ONE, -HALF) and base.free & model.names]
    if not divisors or not (g * divisors[0]).free & model.names:
        return None
    statement = distribution(g, fresh("u", e, *facts.stated), average.statements, facts)
    if not statement.arguments:
        return None
    return [of_a_law(g, statement, average.statements, facts), Expected(e, average.value)]


def of_squares(g: Expr, statements: Sequence[Statement], facts: Facts) -> Distributed | None:
    """Its law, if it is a multiple of a chi-squared variable."""
    if "sum" not in g.ops or {s.family for s in statements} != {"Normal"}:
        return None
    x = fresh("u", g, *facts.stated, *[e for s in statements for e in s.formulas])
    found = of_a_law(g, distribution(g, x, statements, facts), statements, facts)
    return found if found.rule == "squares" else None


def _as_a_quadratic(average: Average, model: Model, facts: Facts) -> list[Working] | None:
    """In a sum of squares, whose mean and variance are known, or in an extreme."""
    e, found = average.formula, outermost(average.formula, frozenset({"sum", "greatest", "least"}))
    powers = coefficients(substitute(e, {found[0]: VALUE}), VALUE) if len(found) == 1 else None
    if not powers or max(powers) > 2 or any(map(model.is_random, powers.values())):
        return None
    statistic, statements, steps = found[0], average.statements, list[Working]()
    means = {statistic**k: expectation(statistic**k, statements, facts) for k in range(1, max(powers) + 1)}
    if statistic.op != "sum" and len(powers) > 1 and all(map(is_finite, means.values())):
        steps += explained([replace(average, formula=g, value=mean) for g, mean in means.items()], facts, True)
    elif law := of_squares(statistic, statements, facts):
        steps.append(law)
        steps += [Expected(g, mean, square_of=None if g is statistic else statistic) for g, mean in means.items()]
    else:
        return None
    terms = tuple((c, statistic**k) for k, c in powers.items())
    return steps if e in means else [*steps, Expected(e, average.value, terms=terms)]


def _given_one_statistic(average: Average, model: Model, facts: Facts) -> list[Working] | None:
    """By the tower rule, for what is no polynomial."""
    e = average.formula
    if e.ops.isdisjoint(("greatest", "least", "indicator", "abs", "max", "min")) or len(model.atoms(e)) < 2:
        return None
    atom, law, t, mean = with_one_fixed(e, model, facts)
    inner = substitute(textbook(mean, law.within(t, facts)), {t: atom})
    tower = [replace(average, value=inner, given=(atom,)), replace(average, formula=inner)]
    return None if "cases" in mean.ops else explained(tower, facts, True)


def _by_linearity(average: Average, model: Model, facts: Facts) -> list[Working]:
    """With the moments of one observation, which those of sums are made of."""
    e, steps = model.normal(average.formula, facts), list[Working]()
    terms, as_written = collect(e, model.names), collect(average.formula, model.names)
    if all(m is ONE or m.op in (*_ONE_VALUE, "mean") for m in as_written):
        e, terms = average.formula, as_written
    powers = [split_power(factor) for monomial in terms if monomial is not ONE for factor in monomial.factors]
    for total in (atom for atom in model.atoms(e) if atom.op == "sum" and all(is_count(k) for _, k in powers)):
        one = substitute(total.body, {x: item(x.value, 1) for x in model.atoms(total.body)})
        is_in_a_product = any(monomial is not total and total in monomial.walk() for monomial in terms)
        for moment in [one, one**2][: 1 + is_in_a_product] if not one.has(total.index) else ():
            steps.append(Expected(moment, expectation(moment, model.statements, facts)))
    if not 1 < len(terms) <= _MOST_TERMS or not is_finite(average.value):
        return [*steps, Expected(average.formula, average.value)]
    steps += [Expected(m, expectation(m, model.statements, facts)) for m in terms if m is not ONE]
    return [*steps, Expected(average.formula, average.value, terms=tuple((c, m) for m, c in terms.items()))]
