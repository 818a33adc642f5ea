"""Whether a `pdf`, `pmf` or `Table` is a distribution: defined and not negative on its support, with a total of 1.

That is settled case by case in its parameters. Where the author gives a parameter no range, the cases in which it holds
become the statement's parameter space, as a family brings its own. Where the author does, a case in which it fails is a
mistake, once a point of the stated space is found in it. A formula that only degenerates at an edge is let through.

What that leaves undecided is tried at numbers. A name with no range is tried on each side of -1, 0 and 1, and is kept
between those of the three that enclose its successes. A failure that this does not exclude is a mistake.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

from symlik.analysis.charts.cells import LINE, Cell, Interval, joined
from symlik.analysis.charts.chart import chart, where
from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.gammas import reduced
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.effort import Exhausted, Seconds, budget, spend
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import INF, ONE, ZERO, Expr, Undefined, add, is_finite, num, sym
from symlik.kernel.expr.conditions import (
    MASKS,
    NONZERO,
    TRUE,
    all_of,
    any_of,
    conjuncts,
    eq,
    ge,
    gt,
    le,
    lt,
    ne,
    relation,
    whole,
)
from symlik.kernel.functions import call
from symlik.kernel.prover.cases import FAILURES, Branch, explore
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.numbers import Point
from symlik.models.distributions import family_tail
from symlik.models.laws.supports import intervals_of, total_over
from symlik.models.laws.variable import VALUE, Variable
from symlik.models.statement import Statement
from symlik.models.trials import Kind, Validity, diverges, trial
from symlik.simplify.guards import telling_apart
from symlik.simplify.tidy import tidy

_CUSTOM = ("pdf", "pmf", "Table")
_GRID = [num(Fraction(text)) for text in ("2", "1/2", "3", "1", "1/4", "-1/2", "-2", "0", "9/10", "10", "1/100", "-1")]
_TRIED = [num(Fraction(text)) for text in ("2", "1/2", "-1/2", "-2", "3", "1/4", "-3/4", "-3")]
_LANDMARKS = (-1, 0, 1)
_MOST_TRIALS = 24


class _Verdict(NamedTuple):
    kind: Kind
    total: Expr = ONE

    @property
    def stands(self) -> bool:
        return self.kind in ("valid", "unknown")


def checked(statement: Statement, assume: Sequence[Expr]) -> Statement:
    """With its own parameter space, and marked if its total is left undecided."""
    if statement.family not in _CUSTOM:
        return statement
    space, decided = TRUE, False
    with suppress(*FAILURES), budget(Seconds.checking_input):
        space, decided = _Formula(statement, assume).space()
    if not decided and not statement.entries:
        with suppress(*FAILURES):
            bounds = _Formula(statement, assume).tried(space)
            space = all_of(bounds, *[c for c in conjuncts(space) if bounds is TRUE or not Facts.of(bounds).proves(c)])
    return replace(statement, space=all_of(statement.space, space), taken_as_given=not decided)


def tail_of(statement: Statement) -> Expr | None:
    """P(X > x) for x in the support, in closed form."""
    x = statement.variables[0]
    if statement.family not in _CUSTOM or statement.entries:
        return family_tail(statement, x) if len(statement.variables) == 1 else None
    with suppress(*FAILURES), budget(2 * Seconds.checking_input):
        formula = _Formula(statement, ())
        facts = Facts.of(formula.plain(formula.space()[0]))
        law = Variable(replace(statement, variables=(VALUE,), density=formula.density, support=formula.support), facts)
        tail = tidy(law.inner_tail(VALUE, 1, facts), law.within(VALUE, facts))
        if tail.ops.isdisjoint(("integral", "sum")):
            return substitute(tail, {VALUE: x, **formula.items})
    return None


class _Formula:
    """One statement, with its observation and each covariate as a plain symbol."""

    def __init__(self, statement: Statement, assume: Sequence[Expr]) -> None:
        self.statement, x = statement, statement.variables[0]
        found = [e for part in statement.formulas for e in outermost(part, frozenset({"item"})) if e is not x]
        self.items = {sym(f"{e.value}[{e.args[0].key}]"): e for e in found}
        self.density, self.support = (self.plain(statement.density), self.plain(statement.support))
        self.names = (self.density.free | self.support.free) - VALUE.free
        stated = [self.plain(c.args[0] if c.op == "every" else c) for c in assume if not c.has(x)]
        counted = [whole(statement.index), ge(statement.index, 1)] if statement.index is not None else []
        self.assumed = [c for c in (*stated, *counted) if "item" not in c.ops]
        self.ranged = frozenset().union(
            *[c.free for c in self.assumed if len(c.free) == 1 and c.op not in ("whole", "ne")]
        )
        self.counts = self._counts() if statement.family == "pmf" and self.names else []
        self.facts = Facts.of(*self.assumed, *self.counts)

    def _counts(self) -> list[Expr]:
        """A name that is an end of a mass function's support is an integer, unless the formula rounds it."""
        bounds = [c.args for c in conjuncts(self.support) if c.op in ("lt", "le", "gt", "ge") and VALUE in c.args]
        ends = [end for pair in bounds for end in pair if end.op == "sym" and end is not VALUE]
        needed = [whole(end) for end in ends if whole(end) not in self.assumed]
        return needed if self.density.ops.isdisjoint(("floor", "ceil")) else []

    def plain(self, e: Expr) -> Expr:
        return substitute(e, {self.statement.variables[0]: VALUE, **{old: new for new, old in self.items.items()}})

    def space(self) -> tuple[Expr, bool]:
        """The conditions to add, and whether the total was decided in every case."""
        branches = explore(self.facts, self._verdict)
        standing = [b for b in branches if b.result.stands]
        failing = sorted((b for b in branches if not b.result.stands), key=lambda b: b.result.kind != "total")
        if not any(_is_open(b) for b in standing):
            for branch in failing:
                self._refuse_within(branch)
        own = conjuncts(self._condition(standing, failing)) if standing and failing else ()
        added = all_of(*self.counts, *[c for c in own if not c.free <= self.ranged])
        for branch in failing:
            self._refuse_within(branch, added)
        known = Facts.of(self.plain(self.statement.space))
        added = all_of(*[c for c in conjuncts(added) if not known.proves(c)]) if self.statement.entries else added
        return substitute(added, self.items), all(b.result.kind == "valid" for b in standing) and bool(standing)

    def _condition(self, standing: list[Branch[_Verdict]], failing: list[Branch[_Verdict]]) -> Expr:
        condition = telling_apart(standing, failing, self.facts)
        if len(condition.free) == 1 and condition.op in ("and", "or"):
            name = sym(min(condition.free))
            with suppress(Unsolved):
                return any_of(*[part.condition(name) for part in joined(where(condition, name, [LINE], Facts.of()))])
        return condition

    def _verdict(self, facts: Facts) -> _Verdict:
        try:
            if self.statement.entries:
                return self._of_table(facts)
            parts = intervals_of(self.support, VALUE, self.statement.discrete, facts)
            if not parts or not all(
                facts.decide((le if self.statement.discrete else lt)(p.low, p.high)) for p in parts
            ):
                return _Verdict("empty")
            if not all(facts.decide(need) for need in conjuncts(domain(self.density)) if not need.has(VALUE)):
                return _Verdict("undefined")
            if any(self._is_negative(part, facts) for part in parts):
                return _Verdict("negative")
            discrete = self.statement.discrete
            verdict = self._of_total(total_over(self.density, VALUE, parts, discrete, facts, False), facts)
            if verdict.kind == "unknown" and any(diverges(self.density, VALUE, p, discrete, facts) for p in parts):
                return _Verdict("total", INF)
            return verdict
        except Undefined:
            return _Verdict("undefined")
        except Exhausted:
            raise
        except Unsolved:
            return _Verdict("unknown")

    def _of_table(self, facts: Facts) -> _Verdict:
        chances = [self.plain(p) for _, p in self.statement.entries]
        if not facts.decide(all_of(*map(domain, chances))):
            return _Verdict("undefined")
        if not all(facts.decide(ge(p, 0)) for p in chances):
            return _Verdict("negative")
        total = reduced(facts.normal(add(*chances)))
        is_a_constraint = len(total.free) > 1 and all(len(p.free) <= 1 for p in chances)
        return (
            _Verdict("empty" if not facts.decide(eq(total, 1)) else "valid")
            if is_a_constraint
            else self._of_total(total, facts)
        )

    def _of_total(self, total: Expr, facts: Facts) -> _Verdict:
        if total is INF:
            return _Verdict("total", total)
        if is_finite(total) and facts.equal(total, ONE):
            return _Verdict("valid")
        for part in outermost(total, frozenset({"abs", "sign"})):
            facts.sign(part.args[0])  # it may total 1 on one side alone
        is_closed = total.ops.isdisjoint(("integral", "sum"))
        return _Verdict("total" if is_closed and self._witness(facts, ne(total, 1)) is not None else "unknown", total)

    def _is_negative(self, part: Interval, facts: Facts) -> bool:
        """Somewhere on this part of the support. False if that cannot be shown."""
        f = self.density
        if self.statement.discrete:
            if facts.given(whole(VALUE), part.condition(VALUE)).proves(ge(f, 0)):
                return False
            ends = [(end, side) for end, side in ((part.low, 1), (part.high, -1)) if is_finite(end)] or [(ZERO, 1)]
            count = (part.high - part.low).value + 1 if (part.high - part.low).is_integer else 2
            places = [end + side * step for end, side in ends for step in range(min(count, 50))]
            inside = [k for k in places if facts.proves(part.condition(k))]
            return not all(facts.decide(ge(substitute(f, {VALUE: k}), 0)) for k in inside)
        cell = Cell(part.low, part.high)
        if cell.inside(VALUE, facts).proves(ge(f, 0)):
            return False
        try:
            return any(sign == -1 and not stretch.is_point for stretch, sign in chart(f, VALUE, cell, facts))
        except Exhausted:
            raise
        except Unsolved:
            return False

    def _witness(self, facts: Facts, *conditions: Expr) -> dict[str, Expr] | None:
        """Values at which the facts and the conditions all hold."""
        wanted = all_of(*facts.stated, *conditions)
        if "item" in wanted.ops or "item" in self.density.ops:
            return None
        for values in islice(_candidates(wanted), 400):
            with suppress(*FAILURES):
                if Point(values).holds(wanted):
                    return values
        return None

    def _refuse_within(self, branch: Branch[_Verdict], space: Expr = TRUE) -> None:
        kind, total = branch.result
        strictly = [relation(c.args[0], MASKS[c.op] & NONZERO, c.args[1]) for c in branch.guard if c.op in MASKS]
        if not branch.facts.possible(all_of(space, *branch.guard)) or (kind == "empty" and self.statement.entries):
            return
        differs = ne(total, 1) if kind == "total" else TRUE
        values = self._witness(branch.facts, space, differs, *(strictly if kind != "negative" else ()))
        if values is not None:
            raise self._mistake(Validity(kind, _in_words(total, values)), values)

    def tried(self, space: Expr) -> Expr:
        """The bounds to add to the space, so that it holds no values at which a trial fails."""
        if "item" in self.density.ops | self.support.ops:
            return TRUE
        known = all_of(*self.assumed, *self.counts, self.plain(space))
        trials = []
        with suppress(Exhausted), budget(2 * Seconds.checking_input):
            for values in self._inner_points(known):
                trials.append((values, self._trial(values)))
        good = [values for values, found in trials if found.kind == "valid"]
        bad = [(values, found) for values, found in trials if found.kind not in ("valid", "unknown")]
        if not good and any(found.kind == "unknown" for _, found in trials):
            bad_totals = [found for _, found in bad if found.kind == "total" and found.amount != "infinity"]
            good = [] if bad_totals else [values for values, found in trials if found.kind == "unknown"]
        bounds = [c for name in sorted(self.names - self.ranged) for c in _enclosing(name, good)]
        needed = []
        for values, found in sorted(bad, key=lambda pair: not pair[1].amount.startswith("a")):
            broken = [bound for bound in bounds if not Point(values).holds(bound)]
            if not broken:
                raise self._mistake(found, values, is_often_valid=len(good) > len(bad))
            needed += broken
        return substitute(all_of(*needed), self.items)

    def _inner_points(self, known: Expr) -> Iterator[dict[str, Expr]]:
        """Off the edges of the space, where a formula may degenerate, and as unlike each other as they can be."""
        linked = set(self.names)
        for _ in conjuncts(known):
            linked.update(*[c.free for c in conjuncts(known) if not linked.isdisjoint(c.free)])
        inside = all_of(*[_strictly(c) for c in conjuncts(known) if c.free <= linked])
        names = sorted(linked)
        ends = [e for c in conjuncts(inside) for e in c.args if e.op == "num" and abs(e.value) > 1]
        grid = [*_TRIED, *[end + step for end in ends for step in (1, 2, -1, -2)]]
        choices = [_choices(name, inside, grid) for name in names]
        positions = islice(product(*[range(len(own)) for own in choices]), 5000)
        ranked = sorted(
            positions, key=lambda places: (len(set(places) - {0}) > 1, max(places, default=0) > 3, sum(places))
        )
        points = ({name: own[k] for name, own, k in zip(names, choices, places, strict=True)} for places in ranked)
        return islice((values for values in points if _holds(inside, values)), _MOST_TRIALS)

    def _trial(self, values: dict[str, Expr]) -> Validity:
        is_rounded = any(
            e.op == "num" and abs(e.value.numerator) * e.value.denominator > 1000 for e in self.density.walk()
        )
        numbers = {sym(name): value for name, value in values.items()}
        try:
            with budget(Seconds.checking_input / 2):
                density, support = (substitute(e, numbers) for e in (self.density, self.support))
                return trial(density, support, VALUE, self.statement.discrete, is_rounded)
        except FAILURES:
            spend(0)
            return Validity("unknown")

    def _mistake(self, found: Validity, values: dict[str, Expr], is_often_valid: bool = False) -> InputError:
        shown = [f"{name} = {value.value}" for name, value in sorted(values.items()) if name in self.names]
        place = f" at {', '.join(shown)}" if shown else ""
        subject = f"the `{self.statement.family}` of `{self.statement.variables[0].value}`"
        faults = {
            "total": f"totals {found.amount}{place}, not 1",
            "negative": f"is negative on part of its support{place}",
            "undefined": f"has no value on part of its support{place}",
            "empty": f"has an empty support{place}",
        }
        has_advice = is_often_valid or (found.kind != "total" and self.names & self.ranged)
        advice = ": narrow `assume` to where it is a distribution" if has_advice else ""
        return InputError(f"{subject} {faults[found.kind]}{advice}")


def _in_words(total: Expr, values: dict[str, Expr]) -> str:
    if total is INF:
        return "infinity"
    number = Point(values).number(total)
    return str(number) if number.rational is not None else f"about {number:.6g}"


def _strictly(condition: Expr) -> Expr:
    if condition.op not in ("le", "ge"):
        return condition
    return relation(condition.args[0], MASKS[condition.op] & NONZERO, condition.args[1])


def _enclosing(name: str, points: list[dict[str, Expr]]) -> list[Expr]:
    """The name between the nearest landmarks that lie outside all of its values."""
    values = [point[name].value for point in points]
    below = [gt(sym(name), mark) for mark in _LANDMARKS if values and mark < min(values)]
    above = [lt(sym(name), mark) for mark in _LANDMARKS if values and mark > max(values)]
    return below[-1:] + above[:1]


def _is_open(branch: Branch[_Verdict]) -> bool:
    """Whether it is more than an edge, or a single point, of the parameter space."""
    return not any(c.op == "eq" and len(c.free) == 1 for c in branch.guard)


def _candidates(wanted: Expr) -> Iterator[dict[str, Expr]]:
    names = sorted(wanted.free)
    for values in product(*[_choices(name, wanted, _GRID) for name in names]):
        yield dict(zip(names, values, strict=True))


def _choices(name: str, wanted: Expr, grid: list[Expr]) -> list[Expr]:
    """The values in the grid that meet the conditions on this name alone, and one from each stretch that they allow."""
    own = [c for c in conjuncts(wanted) if c.free == {name}]
    members = []
    with suppress(*FAILURES):
        parts = joined(where(all_of(*[c for c in own if c.op != "whole"]), sym(name), [LINE], Facts.of()))
        members = [member for part in parts if own and (member := part.member()).op == "num"]
    rounded = [call("ceil", member) for member in members] if whole(sym(name)) in own else []
    return [value for value in dict.fromkeys([*grid, *members, *rounded]) if _holds(all_of(*own), {name: value})]


def _holds(condition: Expr, values: dict[str, Expr]) -> bool:
    try:
        return Point(values).holds(condition)
    except FAILURES:
        return False
