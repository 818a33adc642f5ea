"""The maxima of the likelihood over the whole space and under the null, from the engine of estimation.

A statistic that is built from them is first written in symbols for the estimates. Formulas or values then take their
places. For continuous data, what has probability 0 is left out of the formulas, and `covered` says so.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import product
from typing import NamedTuple

from symlik.analysis.maxima.records import Choice, Peak
from symlik.inference.estimate.on_data import maximisers_on
from symlik.inference.estimate.record import Case, Estimation, explicit
from symlik.inference.estimate.values import broken
from symlik.inference.test.hypotheses import Hypotheses
from symlik.kernel.algebra.rewrite import descend, outermost, substitute, transform
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import BINDERS, INF, ONE, ZERO, Expr, is_finite, sym
from symlik.kernel.expr.conditions import (
    FALSE,
    MASKS,
    NIL,
    TRUE,
    all_of,
    cases,
    eq,
    every,
    ge,
    le,
    ne,
    negate,
    relation,
    truth,
)
from symlik.kernel.functions import BREAKS
from symlik.kernel.prover.cases import attempt
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.numbers import Point
from symlik.models.problem import EstimationProblem


class Summit(NamedTuple):
    """A case of an estimation that is not exceptional."""

    guard: Expr  # without what holds but for exceptional data
    case: Case

    @property
    def values(self) -> dict[Expr, Expr]:
        return {choice.variable: choice.value for choice in explicit(self.case.peaks[0])}


class Supremum:
    """`label` tells the symbols of its estimates from those of the other."""

    def __init__(self, problem: EstimationProblem, label: str, hypotheses: Hypotheses, facts: Facts) -> None:
        self.problem, self._hypotheses, self._constants = problem, hypotheses, facts
        self._facts = facts.given(*hypotheses.likelihood.facts.stated)
        self.symbols = {x: sym(f"{x.value} {label}") for x in problem.parameters}

    @property
    def estimation(self) -> Estimation:
        return self._hypotheses.estimated(self.problem)

    def _as_a_rule(self, condition: Expr) -> Expr:
        """An equation in the data is exceptional. One in the constants is a case split."""
        if self._hypotheses.observed.isdisjoint(condition.free):
            return truth(self._constants.decide(condition))
        if condition.op not in MASKS:
            return descend(condition, self._as_a_rule) if condition.op in ("and", "or") else condition
        if not BREAKS.isdisjoint(condition.ops):  # it may hold on a whole stretch, but not if it needs a corner
            known = self._facts.given(*self._off_the_corners(condition))
            return TRUE if known.proves(condition) else FALSE if known.proves(negate(condition)) else condition
        if condition.op in ("eq", "ne"):
            return truth(condition.op == "ne")
        weak = relation(condition.left, MASKS[condition.op] | NIL, condition.right)
        opposite = relation(condition.left, MASKS[negate(condition).op] | NIL, condition.right)
        return TRUE if self._facts.proves(weak) else FALSE if self._facts.proves(opposite) else condition

    def _off_the_corners(self, e: Expr) -> list[Expr]:
        """That no modulus of a smooth function of the data is 0."""
        if e.op == "abs" and e.free & self._hypotheses.observed and BREAKS.isdisjoint(e.argument.ops):
            return [ne(e.argument, 0)]
        if e.op == "sum":
            return [every(c, e.index, e.high) for c in self._off_the_corners(e.body) if e.low is ONE]
        return [] if e.op in BINDERS else [c for part in e.args for c in self._off_the_corners(part)]

    @cached_property
    def summits(self) -> list[Summit]:
        """Raises Unsolved if one of them has no formula."""
        cases_ = self.estimation.cases if self.symbols else (Case(TRUE, (Peak((), INF),)),)
        found = [Summit(guard, case) for case in cases_ if (guard := self._as_a_rule(case.guard)) is not FALSE]
        for _, case in found:
            if case.outcome not in ("unique", "several"):
                raise Unsolved(case.unproved or "the maximum of the likelihood is not attained, or not by one formula")
        if not found:
            raise Unsolved("the likelihood has no maximum")
        return found

    @cached_property
    def covered(self) -> Expr:
        """The data on which the formulas give the supremum."""
        first, usual = self.summits[0], [summit.case for summit in self.summits]

        def agrees(case: Case) -> bool:
            own = Summit(TRUE, case).values if case.peaks and case.tied and case.peaks[0].height is not INF else {}
            known = self._facts.given(case.guard)
            return len(usual) == 1 and all(x in own and known.equal(e, own[x]) for x, e in first.values.items())

        others = [case for case in self.estimation.cases if case not in usual] if self.symbols else []
        left = [case for case in others if not attempt(partial(agrees, case))]
        return first.case.guard if left and len(usual) == 1 else all_of(*[negate(case.guard) for case in left])

    @cached_property
    def formulas(self) -> dict[Expr, Expr]:
        guards = [*[summit.guard for summit in self.summits[:-1]], TRUE]
        values = [summit.values for summit in self.summits]
        return {hat: cases(*zip([own[x] for own in values], guards, strict=True)) for x, hat in self.symbols.items()}

    def on(self, point: Point) -> dict[Expr, Expr] | None:
        """The estimates, or where the supremum is approached. None if the likelihood is 0 throughout."""
        if not self.symbols:
            return {}
        is_possible = broken([r for r in self.estimation.requirements if r.kind == "possible"], point) is None
        if (found := is_possible and maximisers_on(self.estimation, point)) in (None, False):
            return None
        choices: list[Choice] = explicit(found.peaks[0])
        if (
            found.peaks[0].height is INF
            or len(choices) < len(self.symbols)
            or not all(is_finite(c.value) for c in choices)
        ):
            raise Unsolved("the likelihood has no maximum on these data")
        return {self.symbols[choice.variable]: choice.value for choice in choices}


class Suprema:
    def __init__(self, hypotheses: Hypotheses, either: Expr, facts: Facts, on_the_boundary: bool = False) -> None:
        is_restricted = on_the_boundary or hypotheses.is_equation
        null = hypotheses.restricted if is_restricted else hypotheses.over(hypotheses.null)
        self.whole = Supremum(hypotheses.over(either), "estimate", hypotheses, facts)
        self.null = Supremum(null, "null estimate", hypotheses, facts)
        restriction = hypotheses.restriction if is_restricted else {}
        self.at_null = {x: substitute(restriction.get(x, x), self.null.symbols) for x in hypotheses.parameters}
        self.height = hypotheses.likelihood.height

    def rise(self, height: Expr) -> Expr:
        """From the estimate under the null to that in the whole space."""
        return substitute(height, self.whole.symbols) - substitute(height, self.at_null)

    @property
    def log_ratio(self) -> Expr:
        """Raises LogOfZero if the null rules out some data, as a probability of 0 does."""
        return self.rise(self.height)

    def pieces(self) -> Iterator[tuple[Expr, Expr]]:
        """The log ratio with its condition, in each case of the estimates and on each side of a `max` or a `min`."""
        for whole, null in product(self.whole.summits, self.null.summits):
            values = self.at(whole, null)
            kinks = list(
                dict.fromkeys(kink for v in values.values() for kink in outermost(v, frozenset({"max", "min"})))
            )
            for chosen in product(*[kink.args for kink in kinks]):
                taken = dict(zip(kinks, chosen, strict=True))
                guards = [(ge if kink.op == "max" else le)(a, b) for kink, a in taken.items() for b in kink.args]
                yield substitute(substitute(self.log_ratio, values), taken), all_of(whole.guard, null.guard, *guards)

    def at(self, whole: Summit | None = None, null: Summit | None = None) -> dict[Expr, Expr]:
        """The formula of each estimate, by default in the first case."""
        pairs = ((self.whole, whole or self.whole.summits[0]), (self.null, null or self.null.summits[0]))
        return {own.symbols[x]: value for own, summit in pairs for x, value in summit.values.items()}

    def used_in(self, e: Expr) -> list[Supremum]:
        return [own for own in (self.whole, self.null) if any(map(e.has, own.symbols.values()))]

    def in_the_data(self, e: Expr) -> Expr:
        return substitute(e, {hat: value for own in self.used_in(e) for hat, value in own.formulas.items()})

    def with_empty_cells(self, e: Expr) -> Expr:
        """A count of 0 times the logarithm of an estimate is 0, even if that estimate is."""

        def guarded(term: Expr) -> Expr:
            logs = [factor for factor in term.factors if factor.op == "log" and self.used_in(factor)]
            if len(logs) != 1 or not (count := term / logs[0]).free or self.used_in(count):
                return term
            return cases((ZERO, eq(count, 0)), (term, TRUE))

        return transform(e, guarded)

    def covered(self, e: Expr) -> Expr:
        return all_of(*[own.covered for own in self.used_in(e)])
