"""A model given the value of a statistic, as other models in which that value is a constant.

A variable that is seen reweights those that it depends on, by Bayes' theorem. A sum T = U + R is seen in the same
way, with R = T - U as its own noise. An extreme cuts off the law of the other terms.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, starmap
from typing import Literal

from symlik.analysis.charts.cells import Cell
from symlik.analysis.charts.inverses import inverted, runs
from symlik.analysis.integrals.terms import line_of
from symlik.kernel.algebra.rational import cancel, collect, linear_in
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import fallible
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, Expr, Undefined, add, fresh, is_finite, item, mul, partition
from symlik.kernel.expr.conditions import TRUE, all_of, conjuncts, eq, gt, indicator, ne
from symlik.kernel.functions import aggregate
from symlik.kernel.prover.facts import Facts
from symlik.models.laws import densities, peeling
from symlik.models.laws.densities import IMPOSSIBLE, almost_surely, positive_total, reweighted, statement_of
from symlik.models.laws.joint import Average, expectation, generations, weighted_sum
from symlik.models.laws.law import Rule
from symlik.models.laws.model import Model
from symlik.models.laws.statistics import core_of, is_nested, law_in
from symlik.models.laws.terms import varies
from symlik.models.laws.variable import VALUE
from symlik.models.likelihood import joint_density
from symlik.models.statement import ANY_LAW, Statement, ancestors, depends, names_of

Seen = Sequence[tuple[Expr, Expr]]  # statistics and their values. A variable, or x[i] for a sample, may be its own


@dataclass(frozen=True)
class Distributed:
    """A step of the working: the law of a statistic, and the rule that gives it."""

    statistic: Expr
    statement: Statement
    rule: Rule | Literal["Bayes", "rest", "cut off", "symmetry", "derivative", "marginal"] = "Bayes"
    formula: Expr | None = None  # by rule: the kernel, what is set apart, a tail, a total, or what has the same mean


@dataclass(frozen=True)
class World:
    """One part of a mixture. The formula has the law that the statements give it, weighted by `tilt`."""

    formula: Expr
    statements: tuple[Statement, ...]
    weight: Expr = ONE
    tilt: Expr = ONE
    total: Expr | None = None  # the mean of the tilt, if that is known
    updates: tuple[Distributed, ...] = ()
    divisor: tuple["World", ...] = ()  # their mean is the probability of an event that is given


def given(
    e: Expr, seen: Seen, event: Expr, statements: Sequence[Statement], facts: Facts, *, keeps_the_law: bool = False
) -> list[World]:
    """Each world's formula has the conditional mean of e, and on request its whole law."""
    first = frozenset[str]().union(*[statistic.free for statistic, _ in seen])
    parts = [densities.count_by_count(s, first) if seen and s.family == "Multinomial" else [s] for s in statements]
    names = e.free | event.free | first
    parts = [densities.one_by_one(s, facts) if seen else [s] for s in ancestors(names, list(chain(*parts)))]
    world = World(e, tuple(ancestors(names, list(chain(*parts)))))
    generations(world.statements, facts)  # a prior has to stay in the space even of a variable that is seen
    if event is not TRUE:
        with fallible():
            if not seen and e.op != "indicator" and (cut := _tilted(world, ONE, event, facts)).tilt is ONE:
                return [cut]
        both = indicator(all_of(e.argument, event)) if e.op == "indicator" else e * indicator(event)
        tops, chances = (given(g, seen, TRUE, statements, facts) for g in (both, indicator(event)))
        return [replace(top, divisor=tuple(chances), updates=()) for top in tops]
    variables = {x: value for x, value in seen if any(s.variables == (x,) for s in world.statements)}
    world = _with_variables(world, variables, facts)
    random, pairs = names_of(world.statements), [(substitute(statistic, variables), value) for statistic, value in seen]
    statistics = [pair for pair in pairs if not random.isdisjoint(facts.normal(pair[0]).free)]
    world = _tilted(world, ONE, all_of(*[eq(*pair) for pair in pairs if pair not in statistics]), facts)
    if not statistics:
        return [world]
    are_counts = all(s.discrete for statistic, _ in statistics for s in ancestors(statistic.free, world.statements))
    with fallible():
        if len(statistics) == 1 and world.tilt is ONE:
            return _with_statistic(world.formula, world.statements, *statistics[0], facts, keeps_the_law)
    with fallible():
        if statistics[1:] and world.tilt is ONE and not any(s.discrete for s in world.statements):
            return _between_extremes(world, statistics, facts) or [_solved_for(world, statistics, facts)]
    agree = indicator(all_of(*starmap(eq, statistics)))  # an event like any other, unless its probability is 0
    if not are_counts and not facts.decide(gt(expectation(agree, world.statements, facts), 0)):
        raise Unsolved("no rule gives the law of these variables given that")
    return [replace(world, tilt=world.tilt * agree, updates=())]


def mean_in(worlds: Sequence[World], facts: Facts, steps: list[Average] | None = None) -> Expr:
    """Raises Undefined if what is given is impossible."""
    first, chance = worlds[0], ONE
    if first.divisor:
        chance = positive_total(mean_in(first.divisor, facts, steps), facts)
    if first.tilt is not ONE:  # which the parts of a mixture share
        chance *= positive_total(first.total or expectation(first.tilt, first.statements, facts), facts)
    parts = [(w.weight, partial(expectation, w.formula * w.tilt, w.statements, steps=steps)) for w in worlds]
    try:
        top = weighted_sum(parts, facts)
    except Undefined:
        if first.divisor or first.tilt is not ONE:
            raise Unsolved("the formula may lack a value or a mean only where what is given fails") from None
        raise
    return top / chance if is_finite(top) else top


def _with_variables(world: World, values: dict[Expr, Expr], facts: Facts) -> World:
    seen = [s for s in world.statements if s.variables[0] in values and len(s.variables) == 1]
    moved = {x: value for x, value in values.items() if value is not x}
    rest = [s.substituted(moved) for s in world.statements if s not in seen]
    telling = tuple(s.substituted(moved) for s in seen if any(depends(s, other) for other in rest))
    world = World(substitute(world.formula, moved), tuple(rest))
    return _tilted(world, joint_density(telling), all_of(*[s.for_each(s.support) for s in telling]), facts)


def _tilted(world: World, weight: Expr, region: Expr, facts: Facts) -> World:
    """If the weight is a function of one variable that depends on no other, only that one's law changes."""
    fixed, moving = (all_of(*own) for own in partition(conjuncts(region), names_of(world.statements)))
    if not facts.decide(fixed):
        raise Undefined(IMPOSSIBLE)
    held = [s for s in world.statements if not names_of([s]).isdisjoint(weight.free | moving.free)]
    if not held:
        return world
    old = held[0]
    if held[1:] or old.size or old.variables[1:] or any(depends(old, other) for other in world.statements):
        return replace(world, tilt=weight * indicator(moving))
    new = reweighted(old, weight, moving, facts)
    kernel = mul(ONE, *partition((old.density * weight).factors, names_of([old]))[1])
    updates = (*world.updates, Distributed(old.variables[0], new, "Bayes", None if weight is ONE else kernel))
    return replace(world, statements=peeling.replaced(world.statements, old, [new]), updates=updates)


def _with_statistic(
    e: Expr, statements: Sequence[Statement], statistic: Expr, value: Expr, facts: Facts, keeps_the_law: bool
) -> list[World]:
    parents, leaves, inside = generations(statements, facts)
    if parents and names_of(parents).isdisjoint(statistic.free):
        # Its law given the parents reweights them. Given them too, the others are independent variables again.
        law = _law_at(statistic, value, Model(leaves, inside), inside)
        above = _tilted(World(ONE, tuple(parents)), law.density, law.support, facts)
        below = _with_statistic(e, leaves, statistic, value, inside.given(almost_surely(law)), keeps_the_law)
        if below[0].tilt is not ONE or above.tilt is not ONE:
            raise Unsolved("no rule gives the law of these variables given that statistic")
        return [replace(w, statements=above.statements + w.statements, updates=above.updates) for w in below]
    if parents or any(s.variables[1:] for s in leaves):
        raise Unsolved("no rule conditions on a statistic of variables that depend on each other")
    model = Model(leaves, facts)
    core, outer = core_of(model, model.normal(statistic, facts))
    value = _value_of_core(core, outer, value, model, facts)
    e, total, statements = substitute(model.normal(e, facts), {core: value}), core, model.statements
    if e.free.isdisjoint(core.free & model.names):
        return [World(e, statements)]
    if core.op in ("greatest", "least"):
        ways = peeling.below(e, core, value, model, facts)
        updates = (Distributed(core.body, ways[0].others, "cut off"),)
        return [World(way.formulas[0], way.statements, way.weight, updates=updates) for way in ways]
    shared: list[Distributed] = []
    for sample in (s for s in model.statements if s.size and core.has(s.variables[0]) and e.has(s.variables[0])):
        before, e = e, e if keeps_the_law else _by_symmetry(e, sample, core, value, model)
        if e.has(sample.variables[0]):
            shared += [Distributed(core, sample, "symmetry", e)] * (len(model.atoms(e)) < len(model.atoms(before)))
            _, (e, total), statements, _ = peeling.apart([e, total], sample, statements, facts)
        elif e.free.isdisjoint(total.free & names_of(statements)):
            return [World(e, statements, updates=(Distributed(core, sample, "symmetry"),))]
    world = _with_sum(World(e, statements), core, total, value, facts)
    world = replace(world, updates=(*shared, *world.updates))
    if world.tilt is not ONE and all(s.discrete for s in leaves):
        with fallible():
            world = replace(world, total=law_in(model, core, facts).mass(value, facts))
    return [world]


def _between_extremes(world: World, seen: Seen, facts: Facts) -> list[World] | None:
    """Given the greatest term, the least is that of the others."""
    (top, high), (bottom, low), *others = sorted(seen, key=lambda pair: pair[0].op)
    if others or (top.op, bottom.op) != ("greatest", "least") or top.args != bottom.args:
        return None
    if generations(world.statements, facts)[0] or not facts.decide(gt(top.high, 1)):
        raise Unsolved("no rule gives the law of these variables given that")
    if not facts.decide(gt(high, low)):
        raise Undefined(IMPOSSIBLE)
    model, found = Model(world.statements, facts), list[World]()
    for way in peeling.below(substitute(model.normal(world.formula, facts), {bottom: low}), top, high, model, facts):
        (rest,) = [s for s in way.statements if s not in model.statements]
        least = aggregate("least", rest.variables[0], rest.index or ONE, rest.size or ONE)
        for own in _with_statistic(way.formulas[0], way.statements, least, low, facts, True):
            found.append(replace(own, weight=way.weight * own.weight, updates=()))
    return found


def _solved_for(world: World, seen: Seen, facts: Facts) -> World:
    """Each equation is solved for a variable in which it is linear, whose density there then weighs the others."""
    statements, formula, weight, region = list(world.statements), world.formula, ONE, TRUE
    gaps = [statistic - value for statistic, value in seen]
    while gaps:
        gap, random = cancel(gaps.pop()), names_of(statements)
        single = [s for s in generations(statements, facts)[1] if not s.size and not s.variables[1:]]
        lines = [
            (s, line) for s in single if (line := line_of(gap, s.variables[0])) and random.isdisjoint(line[0].free)
        ]
        if not lines or not facts.decide(ne(lines[-1][1][0], 0)):
            raise Unsolved("no rule gives the law of these variables given that")
        own, (slope, rest) = lines[-1]
        statements.remove(own)
        parts = (formula, weight * own.density, all_of(region, own.support), *gaps)
        formula, weight, region, *gaps = (substitute(e, {own.variables[0]: -rest / slope}) for e in parts)
    return _tilted(World(formula, tuple(statements)), weight, region, facts)


def _law_at(statistic: Expr, value: Expr, model: Model, facts: Facts) -> Statement:
    """With its density and its support taken at that value."""
    u = fresh("u", statistic, value, *facts.stated, *[e for s in model.statements for e in s.formulas])
    return statement_of(law_in(model, model.normal(statistic, facts), facts), u, facts).substituted({u: value})


def _value_of_core(core: Expr, outer: Expr, value: Expr, model: Model, facts: Facts) -> Expr:
    """The statistic has to be a one-to-one function of its core."""
    if (line := line_of(outer, VALUE)) is not None and facts.decide(ne(line[0], 0)):
        return cancel((value - line[1]) / line[0])
    span = law_in(model, core, facts).range
    cell = Cell(span.low, span.high)
    is_monotone = [run.direction for run in runs(outer, VALUE, cell, facts)] in ([1], [-1])
    if not is_monotone or (found := inverted(outer, VALUE, value, cell.inside(VALUE, facts))) is None:
        raise Unsolved("no rule conditions on a function of a statistic that is not monotone")
    return found


def _by_symmetry(e: Expr, sample: Statement, core: Expr, value: Expr, model: Model) -> Expr:
    """Terms with one law are exchangeable, also given a sum of them.

    So another sum has the mean of n times its first term, and a term of that sum has an equal share of it.
    """
    x, terms = sample.variables[0], []

    def is_symmetric(a: Expr) -> bool:
        return a.op != "item" and a.index is sample.index and not is_nested(model, a) and not varies(a.body, sample)

    if not all(is_symmetric(atom) for atom in model.atoms(core) if atom.has(x)):
        return e
    for monomial, c in collect(e, x.free).items():
        if monomial.op == "sum" and is_symmetric(monomial):
            monomial = monomial.high * substitute(monomial.body, {x: item(x.value, 1)})
        terms.append(c * monomial)
    weights = collect(add(*terms), model.names)
    if sample.family == ANY_LAW:  # it has to have a mean
        expectation(e, model.statements, model.facts)
    return add(*[c * (_shared_out(m, core, value, model) if core.op == "sum" else m) for m, c in weights.items()])


def _shared_out(monomial: Expr, total: Expr, value: Expr, model: Model) -> Expr:
    """A factor that is a term of the sum has an equal share of what the other factors' terms leave."""
    named = model.atoms(monomial)
    x, *others = model.atoms(total.body)
    if others or not all(
        atom.op == "item" and atom.has(x) and (atom.position.is_integer or not named[1:]) for atom in named
    ):
        return monomial
    terms = [substitute(total.body, {x: atom}) for atom in named]
    for atom, term in zip(named, terms, strict=True):
        if atom not in model.atoms(rest := monomial / term):
            return rest * (value - add(*terms) + term) / (total.high - len(named) + 1)
    return monomial


def _with_sum(world: World, statistic: Expr, total: Expr, value: Expr, facts: Facts) -> World:
    """`total` is the statistic in the world's variables. A part is solved for: at best, all that the formula lacks."""
    model = Model(world.statements, facts)
    unasked = partition(partition(total.terms, model.names)[1], world.formula.free & model.names)[0]
    for part in filter(model.is_random, [add(*unasked), *model.atoms(total)[::-1]]):
        line = (ONE, total - part) if part.op == "add" or part in total.terms else linear_in(total, part)
        own = part.free & model.names
        # With a constant slope the change of variable has a constant Jacobian, which cancels.
        if line is None or model.is_random(line[0]) or not own.isdisjoint(line[1].free):
            continue
        solved = (value - line[1]) / line[0]
        formula = substitute(world.formula, {part: solved})
        if own.isdisjoint(formula.free) and facts.decide(ne(line[0], 0)):
            law = _law_at(part, solved, model, facts)
            rest = tuple(s for s in world.statements if own.isdisjoint(names_of([s])))
            if law.discrete and not all(s.discrete for s in ancestors(total.free, rest)):
                continue  # a mass cannot be weighed against a density
            updates = (Distributed((statistic - line[1]) / line[0], law, "rest", line[1]),)
            return _tilted(World(formula, rest, updates=updates), law.density, law.support, facts)
    raise Unsolved("no rule gives the law of these variables given that statistic")
