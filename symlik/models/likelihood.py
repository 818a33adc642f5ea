"""The likelihood of an estimation problem, as a height to maximise and the conditions under which it applies.

The height is the logarithm of the likelihood (powers.py), with the terms that hold no parameter set aside. The supports
and the parameter spaces become conditions.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from symlik.kernel.algebra.calculus import domain
from symlik.kernel.errors import InputError
from symlik.kernel.expr import ONE, ZERO, E, Expr, add, exp, mul, num, partition, split_coefficient, split_power
from symlik.kernel.expr.conditions import (
    NIL,
    all_of,
    any_of,
    as_identity,
    conjuncts,
    difference,
    eq,
    ge,
    gt,
    indicator,
    ne,
    relation,
)
from symlik.kernel.functions import aggregate, total
from symlik.kernel.prover.aggregates import counted
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts
from symlik.models.ends import closed
from symlik.models.idle_rows import IdleRows
from symlik.models.powers import Logarithms, Power, from_logarithm, from_product
from symlik.models.problem import EstimationProblem
from symlik.models.statement import CUSTOM, Statement


@dataclass(frozen=True)
class Likelihood:
    height: Expr
    constant: Expr
    space: tuple[Expr, ...]  # on the parameters, whatever the data
    support: tuple[Expr, ...]  # on the parameters and the data together
    assumed: tuple[Expr, ...]  # the rest hold no parameter: see Requirement in inference/estimate/record.py
    possible: tuple[Expr, ...]
    provisos: tuple[Expr, ...]
    switches: tuple[Expr, ...]  # the provisos whose failure is an ordinary case too: 0^c with c >= 0
    closed_ends: bool
    idle: tuple[IdleRows, ...]
    facts: Facts  # all that is known of the data


def joint_density(statements: tuple[Statement, ...]) -> Expr:
    return mul(*map(_of_all_terms, statements))


def _of_all_terms(statement: Statement) -> Expr:
    if statement.origin is not None and statement.origin.rule == "shared":
        own, shared = statement.origin.factors
        return _over_sample(own, statement) * shared
    return _over_sample(statement.density, statement)


def _over_sample(factor: Expr, statement: Statement) -> Expr:
    index, size = statement.index, statement.size
    return aggregate("product", factor, index, size) if index and size else factor


def as_stated(problem: EstimationProblem) -> tuple[Expr, Expr]:
    """The likelihood times the prior, straight from the statements, and the condition outside which it is 0."""
    bare = problem.likelihood or exp(problem.log_likelihood or ZERO)
    spaces, supports, written = _conditions_of(problem, list(_powers_of(problem)))
    return bare * joint_density((*problem.model, *problem.prior)), all_of(*spaces, *supports, *written)


def _conditions_of(problem: EstimationProblem, powers: list[Power]) -> tuple[list[Expr], list[Expr], list[Expr]]:
    """The spaces, the support of each observation, and where the author's formulas have a value."""
    names = frozenset(parameter.value for parameter in problem.parameters)
    statements = (*problem.model, *problem.prior)
    spaces = [*problem.assume, *[s.for_each(s.space) for s in statements], *map(prior_support, problem.prior)]
    spaces += [s.for_each(ne(base, 0)) for s in problem.model if s.index for base in _squared_in(s.space, names)]
    supports = [s.for_each(s.support if s.discrete else closed(s.support, names)) for s in problem.model]
    return spaces, supports, [s.for_each(s.written) for s in statements] + _written(problem, powers)


def _squared_in(space: Expr, names: frozenset[str]) -> list[Expr]:
    """The known k of each condition b k^2 > 0, which says of it only that it is not 0."""
    factors = [f for c in conjuncts(space) if c.op in ("lt", "gt") for f in partition(difference(c).factors, names)[0]]
    return [base for base, k in map(split_power, factors) if k.is_integer and k.value % 2 == 0]


def likelihood_of(problem: EstimationProblem) -> Likelihood:
    """Times the prior, if there is one."""
    names = frozenset(parameter.value for parameter in problem.parameters)
    powers = list(_powers_of(problem))
    spaces, supports, written = _conditions_of(problem, powers)
    _require_distinct_values(problem, names)
    assumed, space = partition(conjuncts(all_of(*spaces)), names)
    possible, support = partition(conjuncts(all_of(*supports, *written)), names)
    possible += [c for s in problem.model for c in _counts_add_up(s)]
    facts = Facts.of(*map(as_identity, (*assumed, *possible)), *counted(_whole_formulas(problem)))
    bounds = [as_identity(condition) for condition in (*space, *support)]
    provisos = _provisos(powers, names, facts.given(*bounds))
    facts = facts.given(*provisos)
    measurements = [x for s in problem.model if not s.discrete and s.event is None for x in s.variables]
    logs = Logarithms(names, facts.given(*bounds), measurements)
    is_pinned = not logs.facts.equalities.keys().isdisjoint(problem.parameters)
    terms = None if is_pinned else without_splits(facts, lambda _: logs.of_all(powers))
    if terms is None:  # the space is one point or none, where a logarithm may not exist: keep the formulas general
        logs = Logarithms(names, facts)
        terms = logs.of_all(powers)
    constant, height = partition(terms, names)
    needed, more_support = partition(conjuncts(all_of(*logs.needs)), names)
    observed = frozenset(problem.samples) | {v.value for statement in problem.model for v in statement.variables}
    more_space, support = partition([*support, *more_support], observed)
    return Likelihood(
        height=_gathered(height, names),
        constant=add(*constant),
        space=(*space, *more_space),
        support=tuple(support),
        assumed=tuple(assumed),
        possible=(*possible, *needed),
        provisos=tuple(dict.fromkeys([*provisos, *logs.provisos])),
        switches=tuple(c for c, is_ordinary in provisos.items() if is_ordinary),
        closed_ends=supports != [s.for_each(s.support) for s in problem.model],
        idle=tuple(logs.idle),
        facts=facts.given(*needed, *logs.provisos),
    )


def _require_distinct_values(problem: EstimationProblem, names: frozenset[str]) -> None:
    """A table that was derived must not narrow the parameter space: the maximum may be just where values coincide."""
    for s in problem.model:
        if not (s.origin and s.entries):
            continue
        ties = [eq(a, b) for (a, _), (b, _) in combinations(s.entries, 2) if not names.isdisjoint((a - b).free)]
        stated = [part.space for part in s.origin.parts]
        if any(map(Facts.of(*problem.assume, *stated).possible, ties)):
            raise InputError(
                f"values of `{s.variables[0].value}` coincide for some parameters: rule those out with `assume`"
            )


def _whole_formulas(problem: EstimationProblem) -> list[Expr]:
    supports = [_over_sample(indicator(s.support), s) for s in problem.model]
    return [joint_density(problem.model), *supports, problem.likelihood or ONE, problem.log_likelihood or ONE]


def _gathered(terms: list[Expr], names: frozenset[str]) -> Expr:
    """With one term for each logarithm of the parameters, and for each other function of them."""
    groups: dict[Expr, list[Expr]] = {}
    for term in terms:
        moving = partition(term.factors, names)[1]
        logs = [factor for factor in moving if factor.op == "log"]
        groups.setdefault(logs[0] if len(logs) == 1 else mul(*moving), []).append(term)
    gathered = []
    for shared, own in groups.items():
        sign = -1 if all(split_coefficient(term)[0] < 0 for term in own) else 1
        gathered.append(mul(num(sign), add(*[sign * term / shared for term in own]), shared))
    return add(*gathered)


def prior_support(prior: Statement) -> Expr:
    """A family includes its ends wherever its density is finite. A formula's ends are as its author wrote them."""
    if prior.family in (*CUSTOM, "improper") or prior.discrete:
        return prior.support
    return all_of(closed(prior.support, frozenset(v.value for v in prior.variables)), domain(prior.density))


def _counts_add_up(statement: Statement) -> list[Expr]:
    if not statement.entries or statement.index is None or statement.size is None:
        return []
    x = statement.variables[0]
    counts = [total(indicator(eq(x, value)), statement.index, statement.size) for value, _ in statement.entries]
    return [eq(add(*counts), statement.size)] if all(value.op == "num" for value, _ in statement.entries) else []


def _powers_of(problem: EstimationProblem) -> Iterator[Power]:
    if problem.log_likelihood is not None:
        yield from from_logarithm(problem.log_likelihood)
    elif problem.likelihood is not None:
        yield from from_product(problem.likelihood)
    for s in (*problem.model, *problem.prior):
        yield from from_product(s.density, span=(s.index, ONE, s.size) if s.index and s.size else ())


def _written(problem: EstimationProblem, powers: list[Power]) -> list[Expr]:
    """In a log-likelihood, c log u is allowed wherever u^c is."""
    if problem.log_likelihood is None:
        return list(problem.written)
    weakened = {
        p.for_each(gt(p.base, 0)): p.for_each(all_of(ge(p.base, 0), any_of(gt(p.base, 0), ge(p.exponent, 0))))
        for p in powers
        if p.base is not E and p.base.free.isdisjoint(p.exponent.free & {x.value for x in problem.parameters})
    }
    return [weakened.get(condition, condition) for condition in problem.written]


def _provisos(powers: list[Power], names: frozenset[str], facts: Facts) -> dict[Expr, bool]:
    """That no base is 0 under a power that holds a parameter, each with whether that power is never negative.

    Otherwise 0 to that power jumps between 0, 1 and infinity, and such an observation is left aside.
    """
    found: dict[Expr, bool] = {}
    for power in powers:
        if power.base is E or names.isdisjoint(power.exponent.free):
            continue
        for base, _ in map(split_power, power.base.factors):
            if names.isdisjoint(base.free) and (signs := facts.signs(base)) & NIL and signs != NIL:
                proviso = power.for_each(relation(base, signs ^ NIL))
                is_ordinary = base is power.base and proviso.op != "every" and facts.proves(ge(power.exponent, 0))
                found[proviso] = found.get(proviso, True) and is_ordinary
    return found
