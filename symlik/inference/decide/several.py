"""The rule among any number of hypotheses, under facts that settle every sign it needs.

A hypothesis is declared where it does better than each that is listed before it, and as well as each one after it. If
all the mistakes under a hypothesis cost the same, each of these comparisons is the likelihood-ratio test of a pair.
Otherwise it is the sign of a sum of weighted likelihoods. Where they all rest on one statistic, they cut its line into
intervals. Otherwise a region is those of its comparisons that the others do not imply.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, count, groupby, pairwise, product
from operator import eq

from symlik.analysis.charts.cells import LINE, REALS, Cell, shared_out
from symlik.analysis.charts.chart import truth_chart
from symlik.inference.decide import exposition, finite, regions
from symlik.inference.decide.criteria import Criterion
from symlik.inference.decide.hypotheses import Contest, setting_of
from symlik.inference.decide.lines import condition_on
from symlik.inference.decide.probabilities import Under, in_every_case, named_laws
from symlik.inference.decide.record import Decision, Line, Partition, Reduction, RuleCase
from symlik.inference.decide.regions import condition_of, gathered
from symlik.inference.decide.rules import line_of, reason
from symlik.inference.decide.thresholds import compared, settled
from symlik.kernel.algebra.rational import expand
from symlik.kernel.algebra.rewrite import substitute, transform
from symlik.kernel.claims import restate
from symlik.kernel.effort import Exhausted, Seconds, budget
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, ZERO, Expr, add, exp, mul, num, sym
from symlik.kernel.expr.conditions import FALSE, TRUE, all_of, any_of, cases, conjuncts, gt, negate, whole
from symlik.kernel.functions import call
from symlik.kernel.numeric.columns import Values
from symlik.kernel.prover.cases import FAILURES, ROOTS, Branch, attempt, briefly, explore, without_splits
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.numbers import Point
from symlik.models.laws import probability
from symlik.models.laws.model import Model
from symlik.models.statement import Statement
from symlik.simplify.lengths import length, shortest

Contests = dict[tuple[int, int], Expr]  # for j < k, where k is strictly better than j
_TRANSCENDENTAL = ROOTS | {"e"}  # a split on a sum of exponentials leads to more, and to no shorter rule
_SMALL_MATRIX = 64
_MOST_TRIES = 16
_MOST_TIDIED = 5  # hypotheses, whose confusion matrix can be shown in formulas


class Classifier:
    def __init__(
        self, setting: Contest, criterion: Criterion, facts: Facts, values: Values | None = None, has_ends: bool = True
    ) -> None:
        """The facts hold the values too. Without ends, a region is left as comparisons, which need few cases."""
        self.values = {sym(name): e for name, e in (values or {}).items() if isinstance(e, Expr)}
        self.setting, self.problem, self.facts, self.has_ends = setting, setting.problem, facts, has_ends
        self.regrets, self.numbers = criterion.regrets(self.problem), range(len(self.problem.hypotheses))
        self.possible = all_of(*[requirement.condition for requirement in setting.requirements])
        self._chances: dict[tuple[Expr, tuple[Statement, ...]], Expr] = {}

    def rule(self) -> RuleCase:
        """Tables and a few counts go column by column, and so does any finite problem that falls short otherwise."""
        weights = self._weights() if self.has_ends else []
        most = finite.MAX_OUTCOMES if self.problem.has_table else _SMALL_MATRIX
        is_plain = weights and self.problem.is_single and not self.problem.has_table
        if not is_plain and (matrix := finite.matrix_of(self.problem, self.facts, most)):
            return self._by_columns(matrix)
        case = briefly(self.facts, lambda _: self._by_pairs(weights), Seconds.rule) if weights else None
        case = case or self._by_sums()
        if case.errors_unknown and (matrix := finite.matrix_of(self.problem, self.facts)):
            return self._by_columns(matrix)
        return case

    def _weights(self) -> list[Expr]:
        """Of each hypothesis, if all the mistakes under it weigh the same, and that is positive."""
        rows = [{regret for j, regret in enumerate(row) if j != i} for i, row in enumerate(self.regrets)]
        weights = [row.pop() for row in rows if len(row) == 1]
        return weights if len(weights) == len(rows) and all(self.facts.decide(gt(w, 0)) for w in weights) else []

    def _gains(self, likelihoods: Sequence[Expr]) -> Contests:
        """By how much the expected cost of k is below that of j, as a condition that this is positive."""
        gains = {(j, k): [row[j] - row[k] for row in self.regrets] for j, k in combinations(self.numbers, 2)}
        return {pair: gt(add(*map(mul, own, likelihoods)), 0) for pair, own in gains.items()}

    def _region(self, contests: Contests, j: int) -> Expr:
        return all_of(*[contests[k, j] if k < j else negate(contests[j, k]) for k in self.numbers if k != j])

    def _by_columns(self, matrix: finite.LikelihoodMatrix) -> RuleCase:
        columns = [self._gains(outcome.masses) for outcome in matrix.outcomes]
        verdicts = matrix.settled(test for column in columns for test in column.values())
        columns = [{pair: verdicts[test] for pair, test in column.items()} for column in columns]
        tests = [[self._region(column, j) for column in columns] for j in self.numbers]
        declared = [cases(*zip(map(num, self.numbers), own, strict=True)) for own in zip(*tests, strict=True)]
        outcomes = tuple(o._replace(declared=own) for o, own in zip(matrix.outcomes, declared, strict=True))
        case = RuleCase(partition=Partition(tuple(map(matrix.region, tests))), argument=Reduction(outcomes))
        return self._with_confusion(case, lambda i, j: matrix.chance(tests[j], i))

    def _by_pairs(self, weights: Sequence[Expr]) -> RuleCase:
        """A pair's test says nothing where both are impossible, but there each of them loses to a third."""
        contests, lines, facts = {}, [], self.facts
        for j, k in combinations(self.numbers, 2):
            line, tau = line_of(self.setting.between(j, k), facts), weights[j] / weights[k]
            parts = settled(line, exposition.in_textbook_form(compared(line, tau, facts), line, tau, facts), facts)
            above = condition_of(gathered(parts, lambda sign: sign > 0), line.statistic)
            contests[j, k] = any_of(negate(line.gate0.condition), all_of(line.gate1.condition, above))
            lines.append(line)
        return self._from_contests(contests, lines, is_by_pairs=True)

    def _by_sums(self) -> RuleCase:
        """On a common support, each likelihood is divided by the first, so that only statistics are left."""
        lines: list[Line] = []
        likelihoods = [likelihood.value for likelihood in self.setting.likelihoods]
        if len(set(self.setting.positives)) == 1:
            lines = [line_of(self.setting.between(0, k), self.facts) for k in self.numbers[1:]]
            likelihoods = [
                ONE,
                *[exp(line.observed(line.log_ratio)) if line.straight else line.in_observations for line in lines],
            ]
        return self._from_contests(self._gains(likelihoods), lines)

    def _from_contests(self, contests: Contests, lines: Sequence[Line], is_by_pairs: bool = False) -> RuleCase:
        t, statistics = self.setting.symbol("t"), {line.statistic: line.whole for line in lines}
        if self.problem.is_single and not self.problem.has_table:
            statistics[self.problem.variables[0]] = self.problem.is_discrete
        shun, is_left_to_data = ROOTS if is_by_pairs else _TRANSCENDENTAL, not self.has_ends
        for statistic, is_whole in statistics.items() if self.has_ends else ():
            known = {statistic: t, whole(statistic): TRUE} if is_whole else {statistic: t}
            on_line = {pair: substitute(condition, known | self.values) for pair, condition in contests.items()}
            if all(self.problem.observed.isdisjoint(condition.free) for condition in on_line.values()):
                line = Line(statistic, t, is_whole, ((REALS, "finite"),), ONE, ZERO)
                if case := briefly(self.facts, partial(self._on_a_line, line, on_line), Seconds.errors, shun):
                    return _with_contests(case, contests)
                is_left_to_data = not self.values and bool(self.problem.names - self.problem.observed)
        found = [self._region(contests, j) for j in self.numbers]
        seconds = Seconds.extra if is_left_to_data else Seconds.one_step
        found = without_splits(self.facts, lambda _: list(map(self._pruned, found)), seconds) or found
        case = _with_contests(RuleCase(partition=Partition(tuple(found))), contests)
        if is_left_to_data:
            return replace(case, errors_unknown="the ends of the regions are found only at values of the constants")
        return self._with_confusion(case, lambda i, j: self._chance(found[j], self.problem.hypotheses[i]))

    def _on_a_line(self, line: Line, contests: Contests, facts: Facts) -> RuleCase:
        def claim(j: int, cell: Cell) -> list[tuple[Cell, int | None]]:
            chart = truth_chart(self._region(contests, j), line.t, [cell], facts)
            return [(part, j if holds else None) for part, holds in chart]

        cells = shared_out([LINE], self.numbers, claim)
        parts = regions.runs_of((regions.as_interval(cell), j) for cell, j in cells)
        parts = regions.rounded_parts(parts, facts) if line.whole else parts
        allowed = facts.given(self.possible)
        parts = [(part, j) for part, j in parts if allowed.possible(part.condition(line.statistic))]
        if any(j is None for _, j in parts):
            raise Unsolved("the comparisons have no value at some possible observations")
        intervals = [[regions.tidied(part, facts) for part in gathered(parts, partial(eq, j))] for j in self.numbers]
        order = [j for j, _ in groupby(j for _, j in parts) if j is not None]
        remaining = list(map(iter, intervals))
        in_order = tuple((next(remaining[j]), j) for j in order)
        partition = Partition(tuple(condition_on(line, own) for own in intervals), in_order)
        under = [Under(line, self.setting, i) for i in self.numbers]
        laws = None if self.problem.is_single else without_splits(facts, partial(named_laws, under), Seconds.extra)
        case = RuleCase(statistic=line.statistic, partition=partition, argument=Reduction(line=line, laws=laws))
        return self._with_confusion(case, lambda i, j: in_every_case(partial(under[i].chance, intervals[j]), facts))

    def _pruned(self, region: Expr) -> Expr:
        allowed = self.facts.given(self.possible)
        if not allowed.possible(region):
            return FALSE
        kept = list(conjuncts(region))
        for condition in sorted(kept, key=length, reverse=True):
            others = [other for other in kept if other is not condition]
            kept = kept if allowed.possible(all_of(*others, negate(condition))) else others
        return all_of(*kept)

    def _chance(self, region: Expr, statements: Sequence[Statement]) -> Expr:
        """Independent conditions are taken apart, since many regions share them."""
        groups = Model(statements, self.facts).independent(conjuncts(region)) if region.args else [[region]]
        factors = []
        for event in [all_of(*group) for group in groups]:
            own = tuple(statement for statement in statements if any(map(event.has, statement.variables)))
            if (event, own) not in self._chances:
                self._chances[event, own] = in_every_case(partial(probability, event, own), self.facts)
            factors.append(self._chances[event, own])
        return mul(*factors)

    def _with_confusion(self, case: RuleCase, chance: Callable[[int, int], Expr]) -> RuleCase:
        """The right decisions come first, since they alone give the average error. The regions stand without any."""
        found: dict[tuple[int, int], Expr] = {}
        try:
            with budget(Seconds.errors):
                for i, j in sorted(product(self.numbers, repeat=2), key=lambda entry: entry[0] != entry[1]):
                    found[i, j] = chance(i, j)
        except FAILURES as error:
            case = replace(case, errors_unknown=reason(error))
        if len(self.numbers) <= _MOST_TIDIED:
            found = {entry: self._collected(e) for entry, e in found.items()}
        confusion = tuple(tuple(found.get((i, j)) for j in self.numbers) for i in self.numbers)
        average = None
        if len(found) >= len(self.numbers):
            average = add(*[prior * (1 - found[i, i]) for i, prior in enumerate(self.problem.priors_or_equal)])
            average = self._collected(average)
        return replace(case, partition=case.partition and case.partition._replace(confusion=confusion, average=average))

    def _collected(self, e: Expr) -> Expr:
        if "Q" not in e.ops or not e.free:
            return e
        return without_splits(self.facts, partial(_in_small_tails, e), Seconds.extra) or e


def partitions(setting: Contest, criterion: Criterion) -> list[Branch[RuleCase]]:
    """Where the order of the ends depends on the constants in too many ways, the ends are left to their values."""
    tries = count()

    def with_ends(known: Facts) -> RuleCase:
        if next(tries) > _MOST_TRIES:
            raise Exhausted("there are too many cases")
        return Classifier(setting, criterion, known).rule()

    has_constants = bool(setting.problem.names - setting.problem.observed)
    with suppress(Exhausted), budget(Seconds.errors if has_constants else Seconds.rule):
        return explore(setting.facts, with_ends)
    return explore(setting.facts, lambda known: Classifier(setting, criterion, known, has_ends=False).rule())


def case_with_values(record: Decision, point: Point) -> RuleCase | None:
    """The rule derived again, if the point gives every constant."""
    constants, setting = record.problem.names - record.observed, setting_of(record.problem)
    if not constants or not constants <= point.values.keys():
        return None
    facts, values = setting.facts.given(point.as_condition(constants)), {name: point.values[name] for name in constants}
    return attempt(Classifier(setting, record.criterion, facts, values).rule, Seconds.problem)


def _with_contests(case: RuleCase, contests: Contests) -> RuleCase:
    """Those that bound a region: on a line, the comparisons of neighbours."""
    partition = case.partition or Partition(())
    neighbours = {(min(j, k), max(j, k)) for (_, j), (_, k) in pairwise(partition.parts)}
    bounding = [
        (j, k, beats)
        for (j, k), beats in contests.items()
        if (j, k) in neighbours or (not partition.parts and beats in conjuncts(partition.regions[k]))
    ]
    return replace(case, argument=case.argument._replace(contests=tuple(bounding)))


def _in_small_tails(e: Expr, facts: Facts) -> Expr:
    """With like tails added up, once each Q(-z) is 1 - Q(z)."""

    def as_a_small_tail(part: Expr) -> Expr:
        return 1 - call("Q", -part.argument) if part.op == "Q" and facts.proves(gt(0, part.argument)) else part

    small = transform(e, as_a_small_tail)
    return restate(e, shortest([small, expand(small)]), facts)
