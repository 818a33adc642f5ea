"""Sufficient, minimal and complete statistics.

The log-likelihood is written as natural parameters times statistics, within bounds that are statistics too. These are
sufficient, by the factorisation theorem. They are minimal if the natural parameters and 1 are linearly independent and
each bound can be reached. They are complete if, besides, the natural parameters fill an open set and each bound has a
parameter of its own. Any other statistic is judged by whether it determines them, or they determine it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, islice, product, starmap

from symlik.analysis.bounds import as_bounds, independent
from symlik.analysis.charts.cells import LINE, Cell
from symlik.analysis.charts.images import INEQUALITIES
from symlik.analysis.charts.inverses import inverted, runs
from symlik.analysis.elimination import echelon
from symlik.inference.estimate.objective import with_subject
from symlik.inference.questions.record import Factorisation, Reason, Reply, Witness
from symlik.inference.questions.samples import TrialSamples
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import cancel, collect, expand, is_zero, linear_in
from symlik.kernel.algebra.rewrite import substitute, transform
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, ONE, ZERO, Expr, add, fresh, is_finite, log, mul, node, num, partition, sym
from symlik.kernel.expr.conditions import all_of, conjuncts, difference, gt, ne
from symlik.kernel.functions import call
from symlik.kernel.prover.cases import attempt
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.sums import multiplied_out, separate
from symlik.models.ends import closed
from symlik.models.laws import distribution, expectation, variance
from symlik.models.laws.conditioning import Distributed
from symlik.models.laws.densities import almost_surely, interior
from symlik.models.laws.model import Model
from symlik.models.laws.statistics import core_of
from symlik.models.laws.variable import VALUE
from symlik.models.likelihood import likelihood_of
from symlik.models.problem import EstimationProblem
from symlik.models.statement import Statement
from symlik.simplify.tidy import tidy

_PROBES = [num(Fraction(text)) for text in ("1/2", "1/3", "2", "1/5", "3", "1/7", "5", "-1", "7", "-2", "11")]
_MOST_PROBES = 300


def determines(statistics: Sequence[Expr], targets: Sequence[Expr], model: Model, facts: Facts) -> bool:
    """Whether the targets are shown to be functions of the statistics: each of those is solved for one of its parts."""
    inside = facts.given(*[almost_surely(s) for s in model.statements if not s.entries and not s.variables[1:]])

    def prepared(e: Expr) -> Expr:
        e = e.argument**2 if e.op == "abs" else e
        has_a_logarithm = "product" in e.ops and inside.proves(gt(e, 0))
        return multiplied_out(model.normal(log(e) if has_a_logarithm else e, facts), inside)

    pending = list(map(prepared, statistics))
    forms = [[prepared(e), prepared(transform(e, _by_both_extremes))] for e in targets]
    for k in range(len(pending)):
        if model.is_random(pending[k]):
            solved = _solved(pending[k], value := sym(f"statistic {k}"), model, inside) or {pending[k]: value}
            pending, *forms = ([cancel(substitute(e, solved)) for e in own] for own in (pending, *forms))
    return not any(all(map(model.is_random, own)) for own in forms)


def _by_both_extremes(e: Expr) -> Expr:
    if e.op != "greatest" or e.body.op != "abs":
        return e
    return call("max", *[node("greatest", (sign * e.body.argument, *e.span)) for sign in (1, -1)])


def _solved(statistic: Expr, value: Expr, model: Model, facts: Facts) -> dict[Expr, Expr] | None:
    for atom in sorted(model.atoms(statistic), key=lambda atom: -len(atom.key)):
        line = linear_in(statistic, atom)
        if line is not None and atom not in [*line[0].walk(), *line[1].walk()] and facts.proves(ne(line[0], 0)):
            return {atom: (value - line[1]) / line[0]}
    core, outer = core_of(model, statistic)
    cell = Cell(ZERO, INF) if facts.proves(gt(core, 0)) else LINE
    stretches = [] if outer is VALUE else attempt(partial(runs, outer, VALUE, cell, facts))
    if not stretches or stretches[1:] or not stretches[0].direction:
        return None
    return _solved(core, inverted(outer, VALUE, value, cell.inside(VALUE, facts)) or value, model, facts)


class SufficientFor:
    def __init__(self, statements: Sequence[Statement], parameters: Sequence[Expr], assume: Sequence[Expr]) -> None:
        self.statements, self.parameters, self.assume = tuple(statements), tuple(parameters), tuple(assume)
        self.unknowns = frozenset(x.value for x in parameters)
        self.likelihood = likelihood_of(
            EstimationProblem(parameters=self.parameters, model=self.statements, assume=self.assume)
        )
        self.facts = Facts.of(*partition(self.likelihood.assumed, Model(statements, Facts.of()).names)[0])
        self.space = all_of(*self.likelihood.space)

    def factorisation(self, facts: Facts) -> Factorisation:
        if any(s.event is not None for s in self.statements):
            raise Unsolved("sufficiency depends on how the sample was censored, which the model does not say")
        model, likelihood = Model(self.statements, facts), self.likelihood
        data = facts.given(*likelihood.facts.stated)
        within = data.given(self.space)
        bounds = independent(as_bounds(independent(likelihood.support, within), self.unknowns, within), within)
        where = all_of(*data.stated, interior(self.space), *bounds)
        inside = Facts.of(*[c for c in conjuncts(where) if c.op != "identity"])
        height = multiplied_out(separate(likelihood.height, self.parameters, inside), inside)
        ends = [self._end(bound, model, data) for bound in bounds]
        terms = {m: c for m, c in collect(height, model.names).items() if m is not ONE and self._is_unknown(c * m)}
        if any(map(self._is_unknown, terms)) or None in ends:
            return Factorisation(height, where, (), tuple(bounds), ())
        # The first weight is divided by, so it is one that no known constant can make 0.
        terms = dict(sorted(terms.items(), key=lambda term: len(term[1].free - self.unknowns)))
        weights = [collect(c, self.unknowns) for c in terms.values()]
        functions = dict.fromkeys(m for own in weights for m in own if m is not ONE)
        rows = echelon([[own.get(m, ZERO) for own in weights] for m in functions], lambda e: facts.decide(ne(e, 0)))
        natural = [
            (tidy(add(*[c * m for m, c in weights[k].items() if m is not ONE]), inside), add(*map(mul, row, terms)))
            for k, row in sorted(rows.items())
        ]
        natural = [(eta, self._as_written(statistic, model, inside)) for eta, statistic in natural]
        etas, moving = [eta for eta, _ in natural], [end for end in ends if end]
        # Of several bounds on one side of a parameter, the likelihood shows only the tightest.
        sides = {(x, op): [edge for *key, edge in moving if key == [x, op]] for x, op, _ in moving}
        edges = [(x, data.normal(call(op, *own))) for (x, op), own in sides.items()]
        cores = [(core_of(model, edge), edge) for _, edge in edges]
        extremes = [core if linear_in(outer, VALUE) else edge for (core, outer), edge in cores]
        statistics = (*[statistic for _, statistic in natural], *dict.fromkeys(extremes))
        fixed = collect(multiplied_out(inside.normal(height - add(*starmap(mul, natural))), inside), model.names)
        rest = tidy(add(*partition(expand(fixed.get(ONE, ZERO)).terms, self.unknowns)[1]), inside)
        is_minimal = self._are_independent(etas, facts) and self._reaches(edges, within.given(*bounds))
        is_complete = is_minimal and self._is_of_full_rank(etas, [x for x, _ in edges], facts)
        shown = tuple(with_subject(bound, self.unknowns, within) for bound in bounds)
        return Factorisation(height, where, tuple(natural), shown, statistics, rest, is_minimal, is_complete)

    def _as_written(self, statistic: Expr, model: Model, facts: Facts) -> Expr:
        """A sum in the likelihood that differs from it by a constant, as the squares about a known mean do."""
        sums = [e for e in self.likelihood.height.walk() if e.op == "sum" and not self._is_unknown(e)]
        for total in sums if statistic.op == "add" else ():
            if not model.is_random(cancel(multiplied_out(facts.normal(total), facts) - statistic)):
                return total
        return statistic

    def _is_unknown(self, e: Expr) -> bool:
        return not self.unknowns.isdisjoint(e.free)

    def _end(self, bound: Expr, model: Model, data: Facts) -> tuple[Expr, str, Expr] | None:
        """What a bound holds of the parameters, "max" if it is a lower bound or else "min", and where it is met."""
        (x, *more) = [x for x in self.parameters if bound.has(x)] or [ONE]
        if bound.op not in INEQUALITIES or x is ONE:
            return None
        line = linear_in(difference(bound), x)
        if more:
            rest, x = (add(*terms) for terms in partition(difference(bound).terms, self.unknowns))
            line = None if model.is_random(x) else (ONE, rest)
        if line is None or model.is_random(line[0]) or not model.is_random(line[1]) or not data.decide(ne(line[0], 0)):
            return None
        is_below = (bound.op in ("gt", "ge")) == (data.sign(line[0]) > 0)
        return x, "max" if is_below else "min", cancel(-line[1] / line[0])

    def _reaches(self, edges: list[tuple[Expr, Expr]], data: Facts) -> bool:
        """The parameters range over all that a bound can be, so that the likelihood shows where it is."""
        is_continuous = not any(s.discrete for s in self.statements)  # then the space may lack its own ends
        for choice in map(self._meeting, (edges, edges[::-1])):
            if len(choice) < len(edges) and any(end.op != "sym" for end, _ in edges):
                return False
            own = [c for c in conjuncts(self.space) if any(map(c.has, choice))]
            if not all(data.proves(substitute(closed(c, c.free) if is_continuous else c, choice)) for c in own):
                return False
        return True

    def _meeting(self, edges: list[tuple[Expr, Expr]]) -> dict[Expr, Expr]:
        """Values of the parameters that meet each bound in turn, while one is left to solve for."""
        values: dict[Expr, Expr] = {}
        for end, edge in edges:
            lines = [(x, linear_in(substitute(end, values), x)) for x in self.parameters]
            for x, (a, b) in [(x, own) for x, own in lines if own and own[0].op == "num" and own[0] is not ZERO][:1]:
                solved = {x: (edge - b) / a}
                values = {y: substitute(value, solved) for y, value in values.items()} | solved
        return values

    def probes(self, facts: Facts) -> Iterator[dict[Expr, Expr]]:
        """Simple values inside the parameter space."""
        turned = [_PROBES[k:] + _PROBES[:k] for k in range(len(self.parameters))]
        for values in islice([*zip(*turned, strict=True), *islice(product(*turned), _MOST_PROBES)], _MOST_PROBES):
            point = dict(zip(self.parameters, values, strict=True))
            if attempt(lambda: facts.proves(substitute(interior(self.space), point))):  # noqa: B023
                yield point

    def _are_independent(self, etas: list[Expr], facts: Facts) -> bool:
        points = islice(self.probes(facts), len(etas) + 3)
        rows = [[ONE, *[facts.normal(substitute(eta, point)) for eta in etas]] for point in points]
        return not etas or len(echelon(rows, lambda e: facts.proves(ne(e, 0)))) > len(etas)

    def _is_of_full_rank(self, etas: list[Expr], bounded: list[Expr], facts: Facts) -> bool:
        if len(set(bounded)) < len(bounded) or any(eta.free & x.free & self.unknowns for eta in etas for x in bounded):
            return False
        point = next(self.probes(facts), None)
        has_gaps = not {"eq", "or"}.isdisjoint(self.space.ops) or (
            "whole" in self.space.ops and len(bounded + etas) > 1
        )
        if point is None or has_gaps or (etas and "whole" in self.space.ops):  # one whole end is complete by induction
            return False
        rows = [[facts.normal(substitute(derivative(eta, x), point)) for eta in etas] for x in self.parameters]
        return len(echelon(rows, lambda e: facts.proves(ne(e, 0)))) == len(etas)

    def found(self, facts: Facts) -> Reply:
        found = self.factorisation(facts)
        if not found.statistics:
            raise Unsolved("the likelihood does not factorise into a few statistics")
        return Reply(ONE, (found,))

    def _function_of(self, statistics: Sequence[Expr], targets: Sequence[Expr], facts: Facts) -> Reply:
        """True, false with a witness, or Unsolved."""
        model = Model(self.statements, facts)
        if determines(statistics, targets, model, facts.given(self.space)):
            return Reply(ONE)
        allowed = all_of(self.space, *self.likelihood.support, *self.likelihood.possible)
        samples = TrialSamples(self.statements, allowed, list(islice(self.probes(facts), 6)), facts)
        spelt = [[samples.written_out(e) for e in own] for own in (statistics, targets)]
        if samples.are_whole and determines(spelt[0], spelt[1], samples.model, facts):
            return Reply(ONE)
        witness = samples.witness(statistics, targets)
        return Reply(ZERO, (witness,)) if witness else Reply(ONE)

    def sufficient(self, statistics: Sequence[Expr], facts: Facts) -> Reply:
        found = self.factorisation(facts)
        if not found.statistics and not found.bounds:
            return self._by_a_ratio(statistics, found, facts)
        reply = self._function_of(statistics, found.statistics, facts) if found.statistics else None
        if reply is None or (reply.value is ZERO and not found.is_minimal):
            raise Unsolved("no statistic is shown to be minimal")
        return Reply(reply.value, (found, *(reply.steps or [Reason("determines")])))

    def _by_a_ratio(self, statistics: Sequence[Expr], found: Factorisation, facts: Facts) -> Reply:
        """A sufficient statistic determines the ratio of the likelihoods at any two values of the parameters."""
        first, *others = list(islice(self.probes(facts), 2)) or [{}]
        for second in others:
            ratio = substitute(self.likelihood.height, second) - substitute(self.likelihood.height, first)
            reply = self._function_of(statistics, [ratio], facts)
            if isinstance(witness := next(iter(reply.steps), None), Witness):
                return Reply(ZERO, (replace(witness, between=tuple((x, first[x], second[x]) for x in first)),))
        raise Unsolved("the likelihood does not factorise into a few statistics")

    def minimal(self, statistics: Sequence[Expr], facts: Facts) -> Reply:
        first = self.sufficient(statistics, facts)
        if first.value is ZERO:
            return first
        found = self.factorisation(facts)
        second = self._function_of(found.statistics, statistics, facts)
        if second.value is ONE and not found.is_minimal:
            raise Unsolved("no statistic is shown to be minimal")
        return Reply(second.value, (*first.steps, *(second.steps or [Reason("is determined")])))

    def complete(self, statistics: Sequence[Expr], facts: Facts) -> Reply:
        found, model = self.factorisation(facts), Model(self.statements, facts)
        bounds = [difference(c) for c in conjuncts(self.space) if c.op in ("le", "ge")]
        if not all(facts.sign(c) for gap in bounds for c in partition(gap.factors, self.unknowns)[0]):
            raise Unsolved("a constant leaves the parameter space no interior")
        if found.is_complete and determines(found.statistics, statistics, model, facts.given(self.space)):
            return Reply(ONE, (found, Reason("is determined")))
        if (zero := self._with_mean_zero(statistics, facts.given(interior(self.space)))) is not None:
            return Reply(ZERO, (Reason("mean zero", (zero,)),))
        if len(statistics) == 1 and (own := attempt(partial(self._by_its_law, statistics[0], facts))):
            return own
        if self.sufficient(statistics, facts).value is ONE and (reply := self.minimal(statistics, facts)).value is ZERO:
            return Reply(ZERO, (*reply.steps, Reason("Bahadur")))
        raise Unsolved("no rule shows whether it is complete")

    def _by_its_law(self, statistic: Expr, facts: Facts) -> Reply | None:
        t = fresh("t", statistic, *facts.stated, *self.parameters)
        law = distribution(statistic, t, self.statements, facts.given(interior(self.space)))
        family = SufficientFor([law], self.parameters, (*facts.stated, interior(self.space)))
        found = family.factorisation(facts)
        is_complete = found.is_complete and determines(found.statistics, [t], Model([law], facts), facts)
        return Reply(ONE, (Distributed(statistic, law, "given"), found)) if is_complete else None

    def _with_mean_zero(self, statistics: Sequence[Expr], facts: Facts) -> Expr | None:
        """A polynomial in the statistics that is not constant, and whose mean is 0 whatever the parameters."""
        for degree in (1, 2):
            monomials = [mul(*own) for own in combinations_with_replacement([*statistics, ONE], degree)]
            means = attempt(lambda: [expectation(m, self.statements, facts) for m in monomials], None)  # noqa: B023
            if means is None or not all(map(is_finite, means)):
                return None
            weights = [collect(mean, self.unknowns) for mean in means]
            rows = [[own.get(m, ZERO) for own in weights] for m in dict.fromkeys(m for own in weights for m in own)]
            reduced = echelon(rows, lambda e: facts.proves(ne(e, 0)))
            for k in (k for k in range(len(monomials)) if k not in reduced):
                zero = monomials[k] - add(*[row[k] * monomials[j] for j, row in reduced.items()])
                mean = means[k] - add(*[row[k] * means[j] for j, row in reduced.items()])
                if is_zero(mean) and facts.decide(gt(variance(zero, self.statements, facts), 0)):
                    return zero
        return None
