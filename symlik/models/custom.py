"""Whether a `pdf`, `pmf` or `Table` is a distribution: defined and not negative on its support, with a total of 1.

That is settled case by case in its parameters. Where the author gives a parameter no range, the cases in which it holds
become the statement's parameter space, as a family brings its own. Where the author does, a case in which it fails is a
mistake, once a point of the stated space is found in it. A formula that only degenerates at an edge is let through.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from typing import Literal, NamedTuple

from symlik.algebra.budget import Exhausted, budget
from symlik.algebra.calculus import domain
from symlik.algebra.cases import Branch, explore
from symlik.algebra.cells import LINE, Cell, Interval, joined
from symlik.algebra.chart import chart, where
from symlik.algebra.conditions import (
    MASKS,
    NONZERO,
    TRUE,
    all_of,
    any_of,
    conjuncts,
    eq,
    ge,
    le,
    lt,
    ne,
    relation,
    whole,
)
from symlik.algebra.expr import INF, ONE, ZERO, Expr, TooLarge, Undefined, add, is_finite, num, sym
from symlik.algebra.facts import Facts
from symlik.algebra.gammas import reduced
from symlik.algebra.guards import telling_apart
from symlik.algebra.numbers import Point
from symlik.algebra.rewrite import outermost, substitute
from symlik.algebra.tidy import tidy
from symlik.errors import InputError, Unsolved
from symlik.models.distributions import family_tail
from symlik.models.laws.supports import intervals_of, total_over
from symlik.models.laws.variable import VALUE, Variable
from symlik.models.statement import Statement

_CUSTOM = ("pdf", "pmf", "Table")
_SECONDS = 1.0
_FAILURES = (Unsolved, Undefined, TooLarge)
_GRID = [num(Fraction(text)) for text in ("2", "1/2", "3", "1", "1/4", "-1/2", "-2", "0", "9/10", "10", "1/100", "-1")]


class _Verdict(NamedTuple):
    kind: Literal["valid", "unknown", "negative", "undefined", "empty", "total"]
    total: Expr = ONE

    @property
    def stands(self) -> bool:
        return self.kind in ("valid", "unknown")


def checked(statement: Statement, assume: Sequence[Expr]) -> Statement:
    """With its own parameter space, and marked if its total is left undecided."""
    if statement.family not in _CUSTOM:
        return statement
    try:
        with budget(_SECONDS):
            space, decided = _Formula(statement, assume).space()
    except _FAILURES:
        space, decided = TRUE, False
    return replace(statement, space=all_of(statement.space, space), taken_as_given=not decided)


def tail_of(statement: Statement) -> Expr | None:
    """P(X > x) for x in the support, in closed form."""
    x = statement.variables[0]
    if statement.family not in _CUSTOM or statement.entries:
        return family_tail(statement, x) if len(statement.variables) == 1 else None
    with suppress(*_FAILURES), budget(2 * _SECONDS):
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
        for branch in standing:
            if branch.result.kind == "unknown" and self.names <= self.ranged:
                self._refuse_by_digits(branch)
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
            return self._of_total(total_over(self.density, VALUE, parts, self.statement.discrete, facts, False), facts)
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
            with suppress(*_FAILURES):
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
            raise self._mistake(branch.result, values)

    def _refuse_by_digits(self, branch: Branch[_Verdict]) -> None:
        total = branch.result.total
        if not total.ops.isdisjoint(("integral", "sum")) and (values := self._witness(branch.facts)) is not None:
            with suppress(Unsolved), budget(_SECONDS / 2):
                ball = Point(values).ball(total, 32)
                if ball < 1 or ball > 1:
                    raise self._mistake(_Verdict("total", total), values)

    def _mistake(self, verdict: _Verdict, values: dict[str, Expr]) -> InputError:
        shown = [f"{name} = {value.value}" for name, value in sorted(values.items()) if name in self.names]
        place = f" at {', '.join(shown)}" if shown else ""
        subject = f"the `{self.statement.family}` of `{self.statement.variables[0].value}`"
        if verdict.kind == "total":
            total = Point(values).number(verdict.total)
            amount = (
                "infinity"
                if verdict.total is INF
                else str(total)
                if total.rational is not None
                else f"about {total:.6g}"
            )
            return InputError(f"{subject} totals {amount}{place}, not 1")
        fault = {"negative": "is negative on part of its support", "undefined": "has no value on part of its support"}
        advice = ": narrow `assume` to where it is a distribution" if self.names & self.ranged else ""
        return InputError(f"{subject} {fault.get(verdict.kind, 'has an empty support')}{place}{advice}")


def _is_open(branch: Branch[_Verdict]) -> bool:
    """Whether it is more than an edge, or a single point, of the parameter space."""
    return not any(c.op == "eq" and len(c.free) == 1 for c in branch.guard)


def _candidates(wanted: Expr) -> Iterator[dict[str, Expr]]:
    names = sorted(wanted.free)
    choices = []
    for name in names:
        own = all_of(*[c for c in conjuncts(wanted) if c.free == {name} and c.op != "whole"])
        members = []
        with suppress(*_FAILURES):
            members = [part.member() for part in joined(where(own, sym(name), [LINE], Facts.of()))]
        grid = [*_GRID, *[m for m in members if m.op == "num"]]
        choices.append([value for value in dict.fromkeys(grid) if _holds(own, name, value)])
    for values in product(*choices):
        yield dict(zip(names, values, strict=True))


def _holds(condition: Expr, name: str, value: Expr) -> bool:
    try:
        return Point({name: value}).holds(condition)
    except _FAILURES:
        return False
