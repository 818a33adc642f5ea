"""The null as a restriction: its equations give some parameters in terms of the others.

A null that is one inequality has the equation of its boundary. Parameters that the model itself ties together, as
probabilities that total 1 are, are eliminated first.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from symlik.analysis.charts.inverses import inverted, strict_sign
from symlik.analysis.elimination import echelon
from symlik.inference.estimate.record import Estimation, Requirement
from symlik.inference.estimate.solving import solve
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import cancel, is_zero
from symlik.kernel.algebra.rewrite import substitute, transform
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ZERO, Expr, add, partition
from symlik.kernel.expr.conditions import (
    FALSE,
    MASKS,
    NIL,
    NONZERO,
    TRUE,
    all_of,
    any_of,
    conjuncts,
    difference,
    eq,
    mask_of,
    negate,
    relation,
    whole,
)
from symlik.kernel.prover.facts import Facts
from symlik.models.composite import CompositeProblem
from symlik.models.laws.densities import interior
from symlik.models.likelihood import likelihood_of
from symlik.models.problem import EstimationProblem
from symlik.models.statement import Statement, names_of


def names(parameters: Iterable[Expr]) -> frozenset[str]:
    return frozenset(x.value for x in parameters)


def _solved(gaps: Sequence[Expr], unknowns: Sequence[Expr], inside: Facts) -> dict[Expr, Expr]:
    """Values of some unknowns, in the others, at which every gap is 0. A gap that the earlier ones close gives none."""
    values: dict[Expr, Expr] = {}
    for gap in gaps:
        if not is_zero(gap := substitute(gap, values)):
            found = _one_solved(gap, unknowns, inside)
            values = {x: substitute(value, found) for x, value in values.items()} | found
    return values


def _one_solved(gap: Expr, unknowns: Sequence[Expr], inside: Facts) -> dict[Expr, Expr]:
    for x in sorted(filter(gap.has, unknowns), key=lambda x: x not in gap.terms):
        value = inverted(gap, x, ZERO, inside) if strict_sign(derivative(gap, x), inside) else None
        if value is not None and inside.equal(substitute(gap, {x: value}), ZERO):
            return {x: inside.normal(value)}
    raise Unsolved("an equation of the hypotheses could not be solved for one of the parameters")


def model_at(model: Sequence[Statement], values: Mapping[Expr, Expr]) -> tuple[Statement, ...]:
    return tuple(replace(s.substituted(values), written=substitute(s.written, values)) for s in model)


def _without_points(condition: Expr) -> Expr:
    return FALSE if condition.op == "eq" else condition


class Hypotheses:
    def __init__(self, problem: CompositeProblem) -> None:
        self.problem, self.unknowns = problem, names(problem.parameters)
        self._estimations: dict[object, Estimation] = {}
        self.observed = names_of(problem.model) | names(s.event for s in problem.model if s.event and s.event.value)
        own = [x for x in problem.parameters if any(x.value in s.names for s in problem.model)]
        self.extras = [x for x in problem.parameters if x not in own]  # which only parametrise the null
        stated = conjuncts(all_of(*problem.assume, *[s.for_each(s.space) for s in problem.model]))
        equations = [c for c in partition(stated, names(own))[1] if c.op == "eq"]
        self.ties = _solved(list(map(difference, equations)), own[::-1], Facts.of())
        self.model, self.parameters = model_at(problem.model, self.ties), tuple(x for x in own if x not in self.ties)
        self.assume = conjuncts(substitute(all_of(*[c for c in problem.assume if c not in equations]), self.ties))
        self.likelihood = likelihood_of(self._estimation(self.model, self.parameters, self.assume))
        self.space = all_of(*self.likelihood.space)
        self.constants = Facts.of(*partition(self.likelihood.assumed, self.observed)[0])
        self._restrict(substitute(problem.null, self.ties))
        if self.is_equation:  # the null is not empty
            self.constants = self.constants.given(
                *partition(conjuncts(self.null_space), self.unknowns | self.observed)[0]
            )

    def _restrict(self, null: Expr) -> None:
        within = self.constants.given(self.space)
        conditions = [c for c in conjuncts(null) if not within.proves(c)]
        if not conditions:
            raise Unsolved("the null is the whole space")
        self.is_equation = all(c.op == "eq" for c in conditions)
        if not self.is_equation and (conditions[1:] or conditions[0].op not in MASKS or conditions[0].op == "ne"):
            raise Unsolved("the null is neither a list of equations nor one inequality")
        self.null, self.gaps = all_of(*conditions), tuple(map(difference, conditions))
        self.restriction = _solved(self.gaps, self.parameters, self.constants.given(interior(self.space)))
        has_gaps = not self.space.ops.isdisjoint(("or", "abs", "pow"))
        if has_gaps and not self.is_equation and not self.constants.possible(self.inside):
            raise Unsolved("the boundary of the null does not lie inside the parameter space")
        self.null_model = model_at(self.model, self.restriction)  # for an inequality, on its boundary
        left = [x for x in (*self.parameters, *self.extras) if x not in self.restriction]
        self.free = tuple(x for x in left if any(x.value in s.names for s in self.null_model))
        restricted = conjuncts(substitute(all_of(self.space, *self.assume), self.restriction))
        self.null_space = all_of(*[c for c in restricted if c.free & self.unknowns <= names(self.free)])

    def _estimation(
        self, model: tuple[Statement, ...], unknown: Sequence[Expr], assume: Iterable[Expr]
    ) -> EstimationProblem:
        """Without what is assumed of the unknowns that are not its own."""
        others, problem = self.unknowns - names(unknown), self.problem
        kept = tuple(c for c in assume if others.isdisjoint(c.free))
        return EstimationProblem(
            parameters=tuple(unknown), model=model, assume=kept, samples=problem.samples, starts=problem.starts
        )

    def over(self, condition: Expr) -> EstimationProblem:
        return self._estimation(self.model, self.parameters, (*self.assume, *conjuncts(condition)))

    @property
    def restricted(self) -> EstimationProblem:
        return self._estimation(self.null_model, self.free, conjuncts(self.null_space))

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        own = self.likelihood
        assumed = dict.fromkeys(
            (*own.assumed, *self.constants.stated, *own.space, *map(eq, self.ties, self.ties.values()))
        )
        found = [Requirement(c, "assumed") for c in assumed] + [Requirement(c, "possible") for c in own.possible]
        return (*found, *[Requirement(c, "proviso") for c in own.provisos])

    @property
    def inside(self) -> Expr:
        """That the null, or its boundary, is not on the edge of the space."""
        space = all_of(*[transform(c, _without_points) if c.op == "or" else c for c in conjuncts(self.space)])
        return substitute(interior(space), self.restriction)

    def null_facts(self, facts: Facts) -> Facts:
        own = partition(conjuncts(self.null_space), self.observed)[0]
        return facts.given(*map(interior, partition(own, self.unknowns)[1]))

    @property
    def totals(self) -> dict[Expr, Expr]:
        """The last count of each multinomial, in the others."""
        tables = [s for s in self.model if s.family == "Multinomial" and not s.size]
        return {s.variables[-1]: dict(s.arguments)["n"] - add(*s.variables[:-1]) for s in tables}

    def estimated(self, problem: EstimationProblem) -> Estimation:
        """Once for all the rules that are tried, and all the cases of the constants."""
        if (key := (problem.model, problem.parameters, problem.assume)) not in self._estimations:
            self._estimations[key] = solve(problem)
        return self._estimations[key]

    @property
    def are_integers(self) -> bool:
        return any(whole(x) in conjuncts(self.space) for x in self.parameters)

    @cached_property
    def freedom(self) -> Expr:
        """The dimensions that the null takes away: those of the space, less the rank of the null's parametrisation."""
        rows = [[cancel(derivative(self.restriction.get(x, x), y)) for x in self.parameters] for y in self.free]
        return ZERO + len(self.parameters) - len(echelon(rows, lambda _: True))

    @property
    def alternative(self) -> Expr:
        return substitute(self.problem.alternative or negate(self.null), self.ties)

    def sides(self, facts: Facts) -> int:
        """The signs that the one gap may have under the alternative, as a mask."""
        if len(self.gaps) > 1 or self.extras:
            return NONZERO
        equations = [difference(c) for c in conjuncts(self.alternative) if c.op == "eq" and c.free & self.unknowns]
        gap = substitute(self.gaps[0], _solved(equations, self.parameters, facts.given(interior(self.space))))
        if self.unknowns.isdisjoint(gap.free):
            return mask_of(facts.sign(gap))
        return facts.given(self.space, self.alternative).signs(gap) & NONZERO

    def either(self, facts: Facts) -> Expr:
        """Where the null or the alternative holds, as simply as can be."""
        if self.problem.alternative is None:
            return TRUE
        if self.extras:
            raise Unsolved("a null with parameters of its own is tested only against the rest of the space")
        union, within = any_of(self.null, self.alternative), facts.given(self.space)
        half = relation(self.gaps[0], self.sides(facts) | NIL) if self.is_equation and not self.gaps[1:] else TRUE
        return next((c for c in (TRUE, half) if within.given(c).proves(union)), union)
