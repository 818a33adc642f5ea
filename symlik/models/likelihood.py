"""The likelihood of an estimation problem, as a height to maximise and the conditions under which it applies.

The likelihood is taken apart into powers u^c. Its logarithm is the sum of the c log u, with 0 log 0 = 0, and the terms
that hold no parameter are set aside. The supports and the parameter spaces become conditions.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.gammas import aligned_gammas
from symlik.kernel.algebra.rational import by_logarithms, factored
from symlik.kernel.algebra.rewrite import transform
from symlik.kernel.expr import (
    ONE,
    ZERO,
    E,
    Expr,
    add,
    exp,
    log,
    magnitude,
    mul,
    num,
    partition,
    split_coefficient,
    split_power,
)
from symlik.kernel.expr.conditions import (
    FALSE,
    MASKS,
    NEGATIVE,
    NIL,
    POSITIVE,
    TRUE,
    all_of,
    any_of,
    as_identity,
    branches_of,
    cases,
    conjuncts,
    eq,
    every,
    ge,
    gt,
    indicator,
    negate,
    relation,
)
from symlik.kernel.functions import aggregate, by_definition, call, total
from symlik.kernel.prover.aggregates import canonical, counted
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts
from symlik.models.idle_rows import IdleRows, covariates_in, where_zero
from symlik.models.problem import EstimationProblem
from symlik.models.statement import Statement
from symlik.simplify.lengths import length

Span = tuple[Expr, Expr, Expr] | None  # the index of a product, with its first and last values


class Power(NamedTuple):
    base: Expr
    exponent: Expr
    span: Span

    def for_each(self, condition: Expr) -> Expr:
        return condition if self.span is None else every(condition, self.span[0], self.span[2], self.span[1])


@dataclass(frozen=True)
class Likelihood:
    height: Expr
    constant: Expr
    space: tuple[Expr, ...]  # on the parameters, whatever the data
    support: tuple[Expr, ...]  # on the parameters and the data together
    assumed: tuple[Expr, ...]  # the rest hold no parameter: see derivation.estimates.Requirement
    possible: tuple[Expr, ...]
    provisos: tuple[Expr, ...]
    switches: tuple[Expr, ...]  # the provisos whose failure is an ordinary case too: 0^c with c >= 0
    closed_ends: bool
    idle: tuple[IdleRows, ...]
    facts: Facts  # all that is known of the data


def joint_density(statements: tuple[Statement, ...]) -> Expr:
    return mul(*[_over_sample("product", s.density, s) for s in statements])


def _over_sample(op: str, term: Expr, statement: Statement) -> Expr:
    if statement.index is None or statement.size is None:
        return term
    return aggregate(op, term, statement.index, statement.size)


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
    supports = [s.for_each(s.support if s.discrete else _closed(s.support, names)) for s in problem.model]
    return spaces, supports, [s.for_each(s.written) for s in statements] + _written(problem, powers)


def likelihood_of(problem: EstimationProblem) -> Likelihood:
    """Times the prior, if there is one."""
    names = frozenset(parameter.value for parameter in problem.parameters)
    powers = list(_powers_of(problem))
    spaces, supports, written = _conditions_of(problem, powers)
    assumed, space = partition(conjuncts(all_of(*spaces)), names)
    possible, support = partition(conjuncts(all_of(*supports, *written)), names)
    possible += [c for s in problem.model for c in _counts_add_up(s)]
    facts = Facts.of(*map(as_identity, (*assumed, *possible)), *counted(_whole_formulas(problem)))
    bounds = [as_identity(condition) for condition in (*space, *support)]
    provisos = _provisos(powers, names, facts.given(*bounds))
    facts = facts.given(*provisos)
    logs = _Logarithms(names, facts.given(*bounds))
    is_pinned = not logs.facts.equalities.keys().isdisjoint(problem.parameters)
    terms = None if is_pinned else without_splits(facts, lambda _: logs.of_all(powers))
    if terms is None:  # the space is one point or none, where a logarithm may not exist: keep the formulas general
        logs = _Logarithms(names, facts)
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
        provisos=tuple(provisos),
        switches=tuple(c for c, is_ordinary in provisos.items() if is_ordinary),
        closed_ends=any(
            support is not s.for_each(s.support) for s, support in zip(problem.model, supports, strict=True)
        ),
        idle=tuple(logs.idle),
        facts=facts.given(*needed),
    )


def _whole_formulas(problem: EstimationProblem) -> list[Expr]:
    supports = [_over_sample("product", indicator(s.support), s) for s in problem.model]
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


def _closed(support: Expr, names: frozenset[str]) -> Expr:
    """With each strict end that holds one of the names made weak."""

    def rule(part: Expr) -> Expr:
        is_strict = part.op in ("lt", "gt") and not names.isdisjoint(part.free)
        return relation(part.args[0], MASKS[part.op] | NIL, part.args[1]) if is_strict else part

    return transform(support, rule) if not names.isdisjoint(support.free) else support


def prior_support(prior: Statement) -> Expr:
    """A family includes its ends wherever its density is finite. A formula's ends are as its author wrote them."""
    if prior.family in ("pdf", "pmf", "Table") or prior.discrete:
        return prior.support
    return all_of(_closed(prior.support, frozenset(v.value for v in prior.variables)), domain(prior.density))


def _counts_add_up(statement: Statement) -> list[Expr]:
    if not statement.entries or statement.index is None or statement.size is None:
        return []
    x = statement.variables[0]
    counts = [total(indicator(eq(x, value)), statement.index, statement.size) for value, _ in statement.entries]
    return [eq(add(*counts), statement.size)] if all(value.op == "num" for value, _ in statement.entries) else []


def _powers_of(problem: EstimationProblem) -> Iterator[Power]:
    if problem.log_likelihood is not None:
        yield from _from_logarithm(problem.log_likelihood, ONE, None)
    elif problem.likelihood is not None:
        yield from _from_product(problem.likelihood, ONE, None)
    for s in (*problem.model, *problem.prior):
        yield from _from_product(s.density, ONE, None if s.index is None or s.size is None else (s.index, ONE, s.size))


def _from_product(e: Expr, outer: Expr, span: Span) -> Iterator[Power]:
    """The factors with whole exponents stay together, since only their product is known not to be negative."""
    plain = []
    for factor in e.factors:
        base, exponent = split_power(factor)
        if base.op == "product" and span is None:
            yield from _from_product(base.args[0], outer * exponent, (base.args[1], base.args[2], base.args[3]))
        elif exponent.is_integer and base is not E and base.op not in ("cases", "indicator"):
            plain.append(factor)
        else:
            yield Power(base, outer * exponent, span)
    if plain:
        yield Power(mul(*plain), outer, span)


def _from_logarithm(e: Expr, outer: Expr, span: Span) -> Iterator[Power]:
    for term in e.terms:
        cores = [factor for factor in term.factors if factor.op in ("log", "sum", "add") and "log" in factor.ops]
        core = cores[0] if len(cores) == 1 else ZERO
        if core.op == "log":
            yield Power(core.args[0], outer * term / core, span)
        elif core.op == "add":
            yield from _from_logarithm(core, outer * term / core, span)
        elif core.op == "sum" and span is None:
            yield from _from_logarithm(core.args[0], outer * term / core, (core.args[1], core.args[2], core.args[3]))
        else:
            yield Power(E, outer * term, span)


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
            signs = facts.signs(base) if names.isdisjoint(base.free) else POSITIVE
            if signs & NIL and signs != NIL:
                proviso = power.for_each(relation(base, signs ^ NIL))
                is_ordinary = base is power.base and proviso.op != "every" and facts.proves(ge(power.exponent, 0))
                found[proviso] = found.get(proviso, True) and is_ordinary
    return found


class _Logarithms:
    """Takes the logarithms of powers, and collects in `needs` what it takes for those not to vanish."""

    def __init__(self, names: frozenset[str], facts: Facts) -> None:
        self.names, self.facts = names, facts
        self.needs: list[Expr] = []
        self.idle: list[IdleRows] = []

    def of_all(self, powers: list[Power]) -> list[Expr]:
        groups = groupby(powers, key=lambda power: power.span)
        return [term for span, own in groups for term in self._over_span(list(own), span)]

    def _over_span(self, powers: list[Power], span: Span) -> list[Expr]:
        terms = [term for power in powers for term in self._terms(power, self.facts)]
        if span is None:
            return terms
        index, low, high = span
        constant, moving = partition(terms, self.names)
        if any(power.exponent.has(index) and power.base.has(index) for power in powers):  # as in f^d S^(1 - d)
            pooled = without_splits(self.facts, lambda known: by_logarithms(known.normal(add(*moving))))
            if pooled is not None and length(pooled) < length(add(*moving)) and "cases" not in pooled.ops:
                terms = [*constant, *pooled.terms] if "indicator" not in pooled.ops else terms
        return [t for term in terms for t in canonical(aggregate("sum", term, index, high, low), self.facts).terms]

    def _need(self, power: Power, condition: Expr) -> None:
        if not self.facts.proves(condition):
            self.needs.append(power.for_each(any_of(condition, eq(split_coefficient(power.exponent)[1], 0))))

    def _note_idle_rows(self, power: Power, factor: Expr) -> None:
        """Those in which a factor that holds a parameter is 0 all the same."""
        is_row = power.span is not None and factor.has(power.span[0]) and not self.names.isdisjoint(factor.free)
        if not is_row or not self.names.isdisjoint(power.exponent.free):
            return
        is_live = negate(where_zero(factor, self.names, self.facts))
        if is_live is not TRUE and not self.facts.proves(is_live):
            self._need(power, is_live)
            self.idle.append(IdleRows(power.exponent, covariates_in(factor, self.names), power.for_each(is_live)))

    def _terms(self, power: Power, facts: Facts) -> list[Expr]:
        base, exponent, _ = power
        if base is E:
            return list(exponent.terms)
        if base.op == "indicator" or (self.names.isdisjoint(base.free) and facts.signs(base) == NIL):
            self._need(power, base.args[0] if base.op == "indicator" else FALSE)
            return []
        if base.op == "cases":
            return self._branches(power, facts)
        terms, constants = [], []
        for factor, k in self._factors(power, facts):
            if k.value > 0 and facts is self.facts:
                self._note_idle_rows(power, factor)
            for term in self._logs(factor, facts):
                c, atom = split_coefficient(term)
                if not self.names.isdisjoint(term.free) or atom.op != "log" or not (c * k).is_integer:
                    terms.append(exponent * (k * term))
                    continue
                if facts.signs(atom.args[0]) & NIL:
                    self._need(power, relation(atom.args[0], NEGATIVE | POSITIVE))
                constants.append(atom.args[0] ** (c * k))
        together = mul(*constants)
        is_reciprocal = all(split_power(f)[1].value == -1 or f.op == "num" and f.value < 1 for f in together.factors)
        return [*terms, -exponent * log(1 / together) if is_reciprocal else exponent * log(together)]

    def _factors(self, power: Power, facts: Facts) -> list[tuple[Expr, Expr]]:
        """Each factor that is shown not to be negative, and the product of the others."""
        base = transform(power.base, self._in_gammas) if {"binomial", "factorial"} & power.base.ops else power.base
        if not self.names.isdisjoint(base.free) and "gamma" in base.ops:
            base = aligned_gammas(base)
        known, unknown = [], []
        for factor in base.factors:
            inner, k = split_power(factor)
            if inner is not E and k.op == "num" and not facts.signs(inner) & NEGATIVE:
                known.append((inner, k))
            else:
                unknown.append(factor)
        if unknown and facts is self.facts:
            self._need(power, ge(mul(*unknown), 0))
        if (apart := self._covariates_apart(mul(*unknown), power.span)) is not None:
            return known + apart
        return known + [(mul(*unknown), ONE)] * bool(unknown)

    def _covariates_apart(self, e: Expr, span: Span) -> list[tuple[Expr, Expr]] | None:
        """A product that is not negative is that of its factors' sizes. A covariate among them may well be 0."""
        c, factors = factored(e) if span and e.has(span[0]) else (1, ())
        if len(factors) < 2 or not any(self.names.isdisjoint(factor.free) for factor, _ in factors):
            return None
        return [(num(magnitude(c)), ONE), *[(call("abs", factor), num(k)) for factor, k in factors]]

    def _in_gammas(self, part: Expr) -> Expr:
        if part.op in ("binomial", "factorial") and not self.names.isdisjoint(part.free):
            return by_definition(part)
        return part

    def _logs(self, factor: Expr, facts: Facts) -> list[Expr]:
        """As the author wrote it, unless splitting it sets a constant aside or makes it shorter."""
        if self.names.isdisjoint(factor.free) or (factor.op == "add" and "e" in factor.ops):
            return [log(factor)]
        split = facts.normal(log(factor))
        terms = [c * inner for term in split.terms for c, rest in [split_coefficient(term)] for inner in rest.terms]
        is_mixed = any(self.names.isdisjoint(term.free) and term.free for term in terms)
        return terms if is_mixed or factor.op != "add" or length(split) < length(log(factor)) else [log(factor)]

    def _branches(self, power: Power, facts: Facts) -> list[Expr]:
        """A formula for each part of the observation's range."""
        base, exponent, span = power
        parts, untaken = [], TRUE
        for value, condition in branches_of(base):
            if value is not ZERO and value.op != "undefined":
                parts.append((value, all_of(untaken, condition)))
            untaken = all_of(untaken, negate(condition))
        self._need(power, any_of(*[condition for _, condition in parts]))
        logs = []
        for value, condition in parts:
            there = facts.given(condition, particular=True)
            if len(parts) == 1 or not self.facts.proves(any_of(negate(condition), ge(value, 0))):
                self._need(power, ge(value, 0) if len(parts) == 1 else any_of(negate(condition), ge(value, 0)))
            logs.append([t for own in _from_product(value, exponent, span) for t in self._terms(own, there)])
        if len(parts) == 1:
            return logs[0]
        if any(not self.names.isdisjoint(condition.free) for _, condition in parts):
            return [cases(*[(add(*own), condition) for own, (_, condition) in zip(logs, parts, strict=True)])]
        return [self._only_where(t, condition) for own, (_, condition) in zip(logs, parts, strict=True) for t in own]

    def _only_where(self, term: Expr, condition: Expr) -> Expr:
        data, moving = (mul(*factors) for factors in partition(term.factors, self.names))
        if data.free:
            is_zero_elsewhere = without_splits(self.facts, lambda known: known.proves(any_of(condition, eq(data, 0))))
            return moving * (data if is_zero_elsewhere else cases((data, condition), (ZERO, TRUE)))
        is_complement = condition.op in ("ne", "ge", "gt")  # so that the counts on either side add up to n
        return moving * data * (1 - indicator(negate(condition)) if is_complement else indicator(condition))
