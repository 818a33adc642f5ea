"""The probabilities of regions, from the law of the statistic under each hypothesis.

Behind a gate, the statistic has the law that it has when each observation is drawn from its truncated density.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from symlik.algebra.cells import Interval
from symlik.algebra.conditions import FALSE, TRUE, all_of
from symlik.algebra.expr import ONE, ZERO, Expr, add
from symlik.algebra.facts import Facts
from symlik.algebra.piecewise import piecewise
from symlik.algebra.rewrite import substitute
from symlik.algebra.tidy import tidy
from symlik.decision.hypotheses import Setting
from symlik.decision.lines import Gate, Line
from symlik.decision.regions import REALS, complement, condition_of
from symlik.derivation.decisions import Errors
from symlik.errors import Unsolved
from symlik.models.distributions import from_table
from symlik.models.laws import law_of, probability
from symlik.models.laws.law import Law
from symlik.models.statement import Statement


class Under:
    """One hypothesis, on the observations that the other one's gate lets through."""

    def __init__(self, line: Line, setting: Setting, hypothesis: int) -> None:
        self.line = line
        self.statements = setting.problem.h1 if hypothesis else setting.problem.h0
        self.gate: Gate = line.gate0 if hypothesis else line.gate1
        self._laws: dict[Facts, Law] = {}

    def share(self, facts: Facts) -> Expr:
        """The probability of passing the gate."""
        return probability(self.gate.condition, self.statements, facts)

    def law(self, facts: Facts) -> Law:
        if facts not in self._laws:
            statements = self.statements
            if self.gate.condition is not TRUE:
                statements = tuple(_truncated(*both, facts) for both in zip(statements, self.gate.each, strict=True))
            self._laws[facts] = law_of(self.line.statistic, statements, facts)
        return self._laws[facts]

    def chance(self, intervals: Sequence[Interval], facts: Facts) -> Expr:
        """Of passing the gate with the statistic in one of the intervals."""
        if not intervals or self.gate.condition is FALSE:
            return ZERO
        if list(intervals) == [REALS]:
            return self.share(facts)
        if self.gate.condition is not TRUE and all(statement.discrete for statement in self.statements):
            if any(len(statement.variables) > 1 for statement in self.statements):
                event = all_of(self.gate.condition, condition_of(intervals, self.line.statistic))
                return probability(event, self.statements, facts)
        return self.share(facts) * add(*[self.law(facts).probability(interval, facts) for interval in intervals])


def _truncated(statement: Statement, kept: Expr, facts: Facts) -> Statement:
    if kept is TRUE:
        return statement
    if statement.event is not None or len(statement.variables) > 1:
        raise Unsolved("no rule gives the law of the statistic where both hypotheses are possible")
    share = _each(statement, kept, facts)
    family = "pmf" if statement.discrete else "pdf"
    if statement.entries:
        return _truncated_table(statement, kept, share, facts)
    support = all_of(statement.support, kept)
    return replace(statement, family=family, arguments=(), density=statement.density / share, support=support)


def _each(statement: Statement, kept: Expr, facts: Facts) -> Expr:
    one = replace(statement, size=statement.size and ONE)
    if statement.index is not None and any(e.has(statement.index) for _, e in statement.arguments):
        raise Unsolved("no rule gives the law of the statistic where both hypotheses are possible")
    return probability(one.for_each(kept), [one], facts)


def _truncated_table(statement: Statement, kept: Expr, share: Expr, facts: Facts) -> Statement:
    x = statement.variables[0]
    entries = [(value, p / share) for value, p in statement.entries if facts.decide(substitute(kept, {x: value}))]
    return replace(from_table(x, entries), index=statement.index, size=statement.size)


def in_every_case(work: Callable[[Facts], Expr], facts: Facts) -> Expr:
    """A split that only a probability needs stays inside its formula."""
    return tidy(piecewise(facts, work), facts)


def errors_of(intervals: Sequence[Interval], h1: Under, h0: Under, facts: Facts, size: Expr | None = None) -> Errors:
    """`size` is the false-alarm probability, if the region was made to have it."""
    missed = complement(intervals)
    return Errors(
        size or in_every_case(lambda known: h0.chance(intervals, known), facts),
        in_every_case(lambda known: h1.chance(missed, known), facts),
    )
