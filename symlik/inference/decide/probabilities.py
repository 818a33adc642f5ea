"""The probabilities of regions, from the law of the statistic under each hypothesis.

Behind a gate, the statistic has the law that it has when each observation is drawn from its truncated density.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cmp_to_key

from symlik.analysis.charts.cells import REALS, Interval
from symlik.inference.decide import regions
from symlik.inference.decide.criteria import SizeLimit
from symlik.inference.decide.hypotheses import Contest
from symlik.inference.decide.lines import condition_on
from symlik.inference.decide.record import Errors, Gate, Ladder, Line, Named, Roc, RuleCase
from symlik.inference.decide.regions import beyond, closed, complement, condition_of, half_line, rounded
from symlik.kernel.algebra.rational import cancel
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.claims import restate
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, ZERO, Expr, add, is_finite, mul, node, num
from symlik.kernel.expr.conditions import FALSE, NIL, POSITIVE, TRUE, all_of, gt, lt, negate, whole
from symlik.kernel.functions import TAILS, call, count_of
from symlik.kernel.prover.facts import Facts
from symlik.models.distributions import from_family, from_table
from symlik.models.families import BY_ROLES
from symlik.models.laws import law_of, probability
from symlik.models.laws.law import Account, Law
from symlik.models.laws.terms import varies
from symlik.models.statement import Statement
from symlik.simplify.lengths import length
from symlik.simplify.piecewise import piecewise, resolved
from symlik.simplify.tidy import textbook, tidy

_LONGEST_THRESHOLD = 24
_NO_LAW = "no rule gives the law of the statistic where both hypotheses are possible"
_LONGEST_ERROR = 36
_LONGEST_CURVE = 40
_NEIGHBOURS = 3  # on each side of a count's threshold, in its operating characteristic
NO_FORMULA = frozenset({"root", "integral", "cases", "sum", "undefined"})
_TAILS = TAILS - {"Q"}  # those that sum the masses of a count


class Under:
    """One hypothesis, on the observations that the other one's gate lets through."""

    def __init__(self, line: Line, setting: Contest, hypothesis: int) -> None:
        self.line, self.setting = line, setting
        self.statements = setting.problem.hypotheses[hypothesis]
        self.gate: Gate = line.gate0 if hypothesis else line.gate1
        self._laws: dict[Facts, Law] = {}

    def share(self, facts: Facts) -> Expr:
        """The probability of passing the gate."""
        if not self.gate.each:
            return ONE if self.gate.condition is TRUE else ZERO
        own = zip(self.statements, self.gate.each, strict=True)
        return mul(*[_all_kept(statement, kept, facts) for statement, kept in own])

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
        if list(intervals) == [REALS] or (self.line.unfolded and list(intervals) == [beyond(ZERO, 1)]):
            return self.share(facts)
        if self.gate.condition is not TRUE and any(len(statement.variables) > 1 for statement in self.statements):
            event = all_of(self.gate.condition, condition_of(intervals, self.line.statistic))
            return probability(event, self.statements, facts)
        return self.share(facts) * add(*[self.law(facts).probability(interval, facts) for interval in intervals])

    def mass(self, edge: Sequence[Interval], facts: Facts) -> Expr:
        """The same, in every case. An edge that is one value of the statistic is known to be in its range."""
        if len(edge) > 1 or not edge[0].is_point or not edge[0].low.free or not self.line.whole:
            return in_every_case(lambda known: self.chance(edge, known), facts)
        c = self.setting.symbol("m", self.line.t)
        inside = facts.given(whole(c), self.line.finite[0].condition(c))
        return substitute(in_every_case(lambda known: self.chance([closed(c, c)], known), inside), {c: edge[0].low})

    def has_mass(self, ties: Sequence[Interval], facts: Facts) -> bool | None:
        """None if that depends on the constants."""
        problem, has_constants = self.setting.problem, any(end.free for end in regions.ends_of(ties))
        if not ties or any(not tie.is_point for tie in ties):
            return True
        if problem.is_single:
            return None if self.line.whole and has_constants else problem.is_discrete
        if self.law(facts).continuous:
            return False
        return None if has_constants else {POSITIVE: True, NIL: False}.get(facts.signs(self.chance(ties, facts)))


class Mixed(Under):
    """An average of the two hypotheses, under which a minimax region has a given size."""

    def __init__(self, h0: Under, h1: Under, bound: SizeLimit) -> None:
        super().__init__(h0.line, h0.setting, 0)
        self.hypotheses, self.bound = (h0, h1), bound

    def share(self, facts: Facts) -> Expr:
        return cancel(self.bound.of([under.share(facts) for under in self.hypotheses]))

    def chance(self, intervals: Sequence[Interval], facts: Facts) -> Expr:
        return self.bound.of([under.chance(intervals, facts) for under in self.hypotheses])

    def law(self, facts: Facts) -> Law:
        pairs = zip(self.bound.weights, self.hypotheses, strict=True)
        parts = [(weight * under.share(facts) / self.share(facts), under.law(facts)) for weight, under in pairs]
        slope, intercept = self.line.straight or (ZERO, ZERO)
        return _Average(parts, None if slope is ZERO else cancel(-intercept / slope), facts)


class _Average(Law):
    """`centre` is where the likelihood ratio is 1, which by symmetry is often the critical value."""

    def __init__(self, parts: Sequence[tuple[Expr, Law]], centre: Expr | None, facts: Facts) -> None:
        (_, first), (_, second) = self.parts = parts
        self.account = Account("conditioning", first.account.statistic, None, (first.account, second.account))
        self.centre, self.continuous = centre, first.continuous and second.continuous
        self.lattice = first.lattice if first.lattice == second.lattice else None
        order = cmp_to_key(facts.compare)
        lows, highs = (first.range.low, second.range.low), (first.range.high, second.range.high)
        self.range = closed(min(lows, key=order), max(highs, key=order))

    def tail(self, t: Expr, side: int, facts: Facts, closed: bool = False) -> Expr:
        return add(*[weight * law.tail(t, side, facts, closed) for weight, law in self.parts])

    def critical(self, p: Expr, side: int, facts: Facts) -> Expr:
        if self.continuous and self.centre:
            beyond_the_centre = add(*[tidy(term, facts) for term in self.tail(self.centre, side, facts).terms])
            if restate(beyond_the_centre, p, facts) is p:
                return self.centre
        return super().critical(p, side, facts)

    def expectation(self, g: Expr, t: Expr, facts: Facts) -> Expr:
        return add(*[weight * law.expectation(g, t, facts) for weight, law in self.parts])


def _truncated(statement: Statement, kept: Expr, facts: Facts) -> Statement:
    if kept is TRUE:
        return statement
    if statement.event is not None or len(statement.variables) > 1:
        raise Unsolved(_NO_LAW)
    share, x = _each(statement, kept, facts), statement.variables[0]
    if statement.entries:
        entries = [(value, p / share) for value, p in statement.entries if facts.decide(substitute(kept, {x: value}))]
        return replace(from_table(x, entries), index=statement.index, size=statement.size)
    family, support = "pmf" if statement.discrete else "pdf", all_of(statement.support, kept)
    return replace(statement, family=family, arguments=(), density=statement.density / share, support=support)


def _all_kept(statement: Statement, kept: Expr, facts: Facts) -> Expr:
    if kept is not TRUE and statement.size is not None and not varies(kept, statement):
        return _each(statement, kept, facts) ** statement.size
    return probability(statement.for_each(kept), [statement], facts)


def _each(statement: Statement, kept: Expr, facts: Facts) -> Expr:
    """The probability that one observation meets the condition."""
    if varies(kept, statement):
        raise Unsolved(_NO_LAW)
    return probability(substitute(kept, {statement.index: ONE} if statement.index else {}), [statement], facts)


def in_every_case(work: Callable[[Facts], Expr], facts: Facts) -> Expr:
    """A split that only a probability needs stays inside its formula."""
    return textbook(substitute(piecewise(facts, work), facts.equalities), facts)


def errors_of(intervals: Sequence[Interval], h0: Under, h1: Under, facts: Facts, size: Expr | None) -> Errors:
    """`size` is the false-alarm probability, if the region was made to have it."""
    size = size or in_every_case(lambda known: h0.chance(intervals, known), facts)
    return Errors(size, in_every_case(lambda known: h1.chance(complement(intervals), known), facts))


def with_errors(
    case: RuleCase, intervals: Sequence[Interval], h0: Under, h1: Under, facts: Facts, size: Expr | None = None
) -> RuleCase:
    """A long threshold is a symbol until the end, which is quicker, and is how a write-up shows it."""
    line, found = h0.line, half_line(intervals)
    if found is None or not found.end.free or "count_quantile" in found.end.ops:  # a tail is exact only at that itself
        return replace(case, errors=errors_of(intervals, h0, h1, facts, size))
    value, side, inclusive = (half_line([rounded(intervals[0], facts)]) if line.whole else None) or found
    c = h0.setting.symbol("m" if line.whole else "c", line.t)
    half, known = beyond(c, side, inclusive), facts.given(whole(c) if line.whole else TRUE)
    if line.whole or length(value) > _LONGEST_THRESHOLD or "root" in value.ops:
        errors = errors_of([half], h0, h1, known, size)
        case = replace(case, ladder=Ladder(c, side, errors)) if line.whole else case
        errors = Errors(*[substitute(e, {c: value}) for e in errors])
    elif length((errors := errors_of(intervals, h0, h1, facts, size)).miss) <= _LONGEST_ERROR:
        return replace(case, errors=errors)
    named = None if line.is_gated else _named(half, c, value, h0, h1, known, size)
    return replace(case, errors=errors, argument=case.argument._replace(named=named))


def _named(half: Interval, c: Expr, value: Expr, h0: Under, h1: Under, facts: Facts, size: Expr | None) -> Named:
    line, (rest,), setting = h0.line, complement([half]), h0.setting
    if line.whole:
        rest = rounded(rest, facts)
        valid = all_of(*[negate(regions.apart(part, line.span)) for part in (half, rest)])
    else:
        valid = replace(line.span, low_closed=False, high_closed=False).condition(c)
    if line.unfolded is not None and length(line.statistic) > _LONGEST_THRESHOLD / 3:  # its centre gets a letter too
        line = replace(line, statistic=call("abs", line.unfolded.t - setting.symbol("m", c, line.t)))
        h0, h1 = Under(line, setting, 0), Under(line, setting, 1)
    j, inside = setting.symbol("j", c), facts.given(valid)
    errors = size or _written_out(h0, half, j, inside), _written_out(h1, rest, j, inside)
    events = condition_of([half], line.statistic), condition_of([rest], line.statistic)
    is_sure = not line.whole and facts.proves(substitute(valid, {c: value}))
    return Named(c, value, events, errors, TRUE if is_sure else textbook(valid, facts))


def _written_out(under: Under, half: Interval, j: Expr, facts: Facts) -> Expr:
    """A tail of a named count as the sum of its masses, unless it has an elementary formula."""
    found, law = in_every_case(lambda known: under.chance([half], known), facts), under.law(facts)
    count = law.account.statement if law.account.statistic is under.line.statistic and under.line.whole else None
    if count is None or not count.discrete or count.index is not None or _TAILS.isdisjoint(found.ops):
        return found
    low, high = (half.low, law.range.high) if is_finite(half.low) else (law.range.low, half.high)
    return node("sum", (substitute(count.density, {count.variables[0]: j}), j, low, high))


def named_laws(hypotheses: Sequence[Under], facts: Facts) -> tuple[Expr, tuple[Statement, ...]] | None:
    """The statistic, or a simpler one that it is a function of, and its family under each hypothesis."""
    line = hypotheses[0].line
    accounts = [] if line.is_gated else [under.law(facts).account for under in hypotheses]
    laws = tuple(own.statement for own in accounts if own.statement and own.statement.arguments)
    if len(laws) < len(hypotheses) or len({account.statistic for account in accounts}) > 1:
        return None
    is_its_total = line.statistic.op == "mean" and accounts[0].statistic is node("sum", line.statistic.args)
    if is_its_total and all(law.family == "Normal" for law in laws):
        return line.statistic, tuple(_scaled(law, count_of(line.statistic), facts) for law in laws)
    return accounts[0].statistic, laws


def _scaled(normal: Statement, n: Expr, facts: Facts) -> Statement:
    """The law of a normal sum's mean."""
    roles = tuple(role for role, _ in normal.arguments)
    values = [textbook(value / n ** (2 if role == "variance" else 1), facts) for role, value in normal.arguments]
    return from_family(BY_ROLES["Normal", roles], normal.variables[0], values)


def roc_of(case: RuleCase, h0: Under, h1: Under, facts: Facts) -> Roc | None:
    """Of the tests that compare the same statistic with other thresholds."""
    line, problem, half = h0.line, h0.setting.problem, half_line(case.intervals)
    if half is None or line.is_gated or len(line.zones) > 1:
        return None
    if line.whole and half.end.is_integer:
        ends = [num(half.end.value + half.side * k) for k in range(_NEIGHBOURS, -_NEIGHBOURS - 1, -1)]
        tails = [[beyond(k, half.side, True)] for k in ends if facts.proves(line.span.condition(k))]
        points = tuple((h0.chance(tail, facts), h1.chance(tail, facts), condition_on(line, tail)) for tail in tails)
        return None if any(size.free or power.free for size, power, _ in points) else Roc(points)
    if not h0.law(facts).continuous:
        return None
    size = problem.alpha if problem.alpha and problem.alpha.op == "sym" else h0.setting.symbol("alpha", line.t)
    known = facts.given(gt(size, 0), lt(size, 1))
    power = h1.law(facts).tail(h0.law(facts).critical(size, half.side, known), half.side, known)
    power = textbook(resolved(power, known), known)
    is_a_formula = NO_FORMULA & power.ops <= ({"sum"} if problem.samples else set())
    return Roc((), size, power) if is_a_formula and length(power) < _LONGEST_CURVE else None
