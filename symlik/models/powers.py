"""A likelihood taken apart into powers u^c. Its logarithm is the sum of the c log u, with 0 log 0 = 0."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.gammas import aligned_gammas
from symlik.kernel.algebra.rational import by_logarithms, factored
from symlik.kernel.algebra.rewrite import transform
from symlik.kernel.expr import (
    ARITHMETIC,
    ONE,
    ZERO,
    E,
    Expr,
    add,
    conditions,
    log,
    mul,
    partition,
    split_coefficient,
    split_power,
)
from symlik.kernel.expr.conditions import FALSE, NEGATIVE, NIL, TRUE, all_of, any_of, cases, eq, ge, indicator, negate
from symlik.kernel.functions import aggregate, by_definition, call
from symlik.kernel.prover.aggregates import canonical
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts
from symlik.models.idle_rows import IdleRows, covariates_in, where_zero
from symlik.simplify.lengths import length

Span = tuple[Expr, ...]  # the index of a product, with its first and last values; empty outside any product


class Power(NamedTuple):
    base: Expr
    exponent: Expr
    span: Span

    def for_each(self, condition: Expr) -> Expr:
        return conditions.every(condition, self.span[0], self.span[2], self.span[1]) if self.span else condition


def from_product(e: Expr, outer: Expr = ONE, span: Span = ()) -> Iterator[Power]:
    """The factors with whole exponents stay together, since only their product is known not to be negative."""
    plain = []
    for factor in e.factors:
        base, exponent = split_power(factor)
        if base.op == "product" and not span:
            yield from from_product(base.body, outer * exponent, base.span)
        elif exponent.is_integer and base is not E and base.op not in ("cases", "indicator"):
            plain.append(factor)
        else:
            yield Power(base, outer * exponent, span)
    if plain:
        yield Power(mul(*plain), outer, span)


def from_logarithm(e: Expr, outer: Expr = ONE, span: Span = ()) -> Iterator[Power]:
    for term in e.terms:
        cores = [factor for factor in term.factors if factor.op in ("log", "sum", "add") and "log" in factor.ops]
        core = cores[0] if len(cores) == 1 else ZERO
        if core.op == "log":
            yield Power(core.argument, outer * term / core, span)
        elif core.op == "add":
            yield from from_logarithm(core, outer * term / core, span)
        elif core.op == "sum" and not span:
            yield from from_logarithm(core.body, outer * term / core, core.span)
        else:
            yield Power(E, outer * term, span)


class Logarithms:
    """Takes the logarithms of powers, and collects in `needs` what it takes for those not to vanish."""

    def __init__(self, names: frozenset[str], facts: Facts, measurements: Collection[Expr] = ()) -> None:
        self.names, self.facts, self.measurements = names, facts, measurements
        self.provisos: list[Expr] = []
        self.needs: list[Expr] = []
        self.idle: list[IdleRows] = []
        self._branch = TRUE  # where the formula at hand applies

    def of_all(self, powers: list[Power]) -> list[Expr]:
        groups = groupby(powers, key=lambda power: power.span)
        return [term for span, own in groups for term in self._over_span(list(own), span)]

    def _over_span(self, powers: list[Power], span: Span) -> list[Expr]:
        terms = [term for power in powers for term in self._terms(power, self.facts)]
        if not span:
            return terms
        index, low, high = span
        constant, moving = partition(terms, self.names)
        if any(power.exponent.has(index) and power.base.has(index) for power in powers):  # as in f^d S^(1 - d)
            pooled = without_splits(self.facts, lambda known: by_logarithms(known.normal(add(*moving))))
            if pooled and length(pooled) < length(add(*moving)) and pooled.ops.isdisjoint(("cases", "indicator")):
                terms = [*constant, *pooled.terms]
        return [t for term in terms for t in canonical(aggregate("sum", term, index, high, low), self.facts).terms]

    def _need(self, power: Power, condition: Expr) -> None:
        if self._branch is not TRUE and not self.facts.proves(any_of(self._branch, condition)):
            # It can fail where the formula does not apply. One value of a measurement is left aside instead.
            if self._is_almost_sure(condition):
                self.provisos += [] if self.facts.proves(condition) else [power.for_each(condition)]
                return
            condition = any_of(negate(self._branch), condition)
        if not self.facts.proves(condition):
            is_idle = eq(split_coefficient(power.exponent)[1], 0)
            self.needs.append(
                power.for_each(any_of(condition, FALSE if self.facts.proves(negate(is_idle)) else is_idle))
            )

    def _is_almost_sure(self, condition: Expr) -> bool:
        is_on_one = any(condition.has(x) and condition.free == x.free for x in self.measurements)
        return is_on_one and condition.op == "ne" and condition.ops <= ARITHMETIC | {"ne", "item"}

    def _note_idle_rows(self, power: Power, factor: Expr) -> None:
        """Those in which a factor that holds a parameter is 0 all the same."""
        is_row = power.span and factor.has(power.span[0]) and not self.names.isdisjoint(factor.free)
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
            self._need(power, base.argument if base.op == "indicator" else FALSE)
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
                if facts.signs(atom.argument) & NIL:
                    self._need(power, negate(eq(atom.argument, 0)))
                constants.append(atom.argument ** (c * k))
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
        return known + self._covariates_apart(mul(*unknown), power.span) if unknown else known

    def _covariates_apart(self, e: Expr, span: Span) -> list[tuple[Expr, Expr]]:
        """A product that is not negative is that of its factors' sizes. A covariate among them may well be 0."""
        c, factors = factored(e) if span and e.has(span[0]) else (1, ())
        if len(factors) < 2 or not any(self.names.isdisjoint(factor.free) for factor, _ in factors):
            return [(e, ONE)]
        return [(call("abs", c), ONE), *[(call("abs", factor), k * ONE) for factor, k in factors]]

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
        for value, condition in conditions.branches_of(base):
            if value is not ZERO and value.op != "undefined":
                parts.append((value, all_of(untaken, condition)))
            untaken = all_of(untaken, negate(condition))
        self._need(power, any_of(*[condition for _, condition in parts]))
        logs = []
        for value, condition in parts:
            there = facts.given(condition, particular=True)
            if len(parts) == 1:
                self._need(power, ge(value, 0))
            elif not there.proves(ge(value, 0)):
                self._need(power, any_of(negate(condition), ge(value, 0)))
            outer, self._branch = self._branch, all_of(self._branch, condition if parts[1:] else TRUE)
            logs.append([t for own in from_product(value, exponent, span) for t in self._terms(own, there)])
            self._branch = outer
        if len(parts) == 1:
            return logs[0]
        if any(not self.names.isdisjoint(condition.free) for _, condition in parts):
            return [cases(*[(add(*own), condition) for own, (_, condition) in zip(logs, parts, strict=True)])]
        return [self._only_where(t, condition) for own, (_, condition) in zip(logs, parts, strict=True) for t in own]

    def _only_where(self, term: Expr, condition: Expr) -> Expr:
        data, moving = (mul(*factors) for factors in partition(term.factors, self.names))
        if "item" in moving.ops and not self.facts.proves(domain(moving)):  # it may have no value in the other rows
            return cases((term, condition), (ZERO, TRUE))
        if data.free:
            is_zero_elsewhere = without_splits(self.facts, lambda known: known.proves(any_of(condition, eq(data, 0))))
            return moving * (data if is_zero_elsewhere else cases((data, condition), (ZERO, TRUE)))
        is_complement = condition.op in ("ne", "ge", "gt")  # so that the counts on either side add up to n
        counted = negate(condition) if is_complement else condition
        if counted.op == "le" and self.facts.proves(ge(*counted.args)):
            counted = eq(*counted.args)
        return moving * data * (1 - indicator(counted) if is_complement else indicator(counted))
