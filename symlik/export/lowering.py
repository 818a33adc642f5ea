"""Expressions to statements. Each statistic is named and computed once, on the paths that need it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from symlik.export.arithmetic import Arithmetic
from symlik.export.doubles import Doubles
from symlik.export.forms import ROUTINES, is_near_one
from symlik.export.naming import name_for
from symlik.export.printers.base import identifier
from symlik.export.program import (
    Assign,
    If,
    Parameter,
    Procedure,
    Return,
    Statement,
    Term,
    call,
    name,
    names_read,
    number,
    operation,
    statements_in,
    terms_in,
    unused_name,
)
from symlik.export.routines import routines
from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds
from symlik.kernel.expr import BINDERS, INF, UNDEFINED, ZERO, Expr, is_finite, node, num, sym
from symlik.kernel.expr.conditions import CONDITIONS, FALSE, TRUE, all_of, any_of, branches_of, conjuncts, negate
from symlik.kernel.functions import FUNCTIONS, INVERSES
from symlik.kernel.numeric.vectors import columns_read
from symlik.kernel.prover.cases import attempt
from symlik.kernel.prover.numbers import Point

_T = TypeVar("_T")
_REDUCTIONS = {"sum": "sum", "mean": "sum", "product": "product", "greatest": "max", "least": "min", "every": "all"}
_NAMED = BINDERS - {"every"}
_FOLDED = BINDERS | FUNCTIONS | {"cases", "indicator", "add"}  # the terms of a sum may cancel
# What is never computed ahead of its condition: the routines, whose domains `domain` does not know, and searches.
_PARTIAL = frozenset({*INVERSES, *INVERSES.values(), "lgamma", "log1p", "xlogy", "log_near_one", "digamma_gap"}) - {"Q"}
_LONGEST_CONSTANT = 60  # characters; a longer one is given as a number


@dataclass
class Module:
    """What the functions of one program share."""

    sizes: Mapping[str, tuple[str, Expr]]  # each sample's size: the variable that holds it, and its formula
    taken: set[str]
    starts: Mapping[str, int] = field(default_factory=dict)  # the first index of each sample that starts below 1
    functions: list[Procedure] = field(default_factory=list)
    names: dict[Expr, str] = field(default_factory=dict)
    constants: dict[Expr, Term | None] = field(default_factory=dict)
    repeated: set[Expr] = field(default_factory=set)  # the long formulas that some path needs twice
    is_rehearsal: bool = False  # it is only finding those

    def rehearsal(self) -> Module:
        self.repeated.clear()
        return replace(self, taken=set(self.taken), functions=list(self.functions), names={}, is_rehearsal=True)

    def fresh(self, stem: str) -> str:
        self.taken.add(text := unused_name(stem, self.taken))
        return text

    def start_function(self, taken: Iterable[str]) -> None:
        self.taken, self.names = set(taken), {}

    def folded(self, e: Expr) -> Term | None:
        """A constant as a number. After one has proved too hard, the code is left to compute any that may be."""
        is_hard = None in self.constants.values() and not BINDERS.isdisjoint(e.ops)
        if e not in self.constants and not is_hard:
            self.constants[e] = attempt(lambda: constant(e), Seconds.exported_constant)
        return self.constants.get(e)

    def label(self, key: str) -> str:
        """The variable that holds a result."""
        return self.names.get(sym(f"{key} ")) or self.names.setdefault(sym(f"{key} "), self.fresh(identifier(key)))

    def define(self, function: Procedure) -> str:
        """Add a private function, unless it is there already, and return its name."""
        for other in self.functions:
            if replace(other, name=function.name) == function:
                return other.name
        text = unused_name(function.name, {*routines(), *[f.name for f in self.functions]})
        self.functions.append(replace(function, name=text))
        return text


def _is_long(e: Expr) -> bool:
    """Whether it is worth a name. A little arithmetic on one long part is not: that part is."""
    sizes = sorted(sum(1 for _ in _outside_binders(arg)) for arg in e.args)
    if e.op in ("add", "mul") and sum(sizes[:-1]) <= 4 and sizes[-1] > 12:
        return False
    return bool(e.free) and e.op not in CONDITIONS and sum(sizes) >= 12


def _outside_binders(e: Expr) -> Iterator[Expr]:
    yield e
    for arg in () if e.op in BINDERS else e.args:
        yield from _outside_binders(arg)


def constant(e: Expr) -> Term:
    """The double nearest to a constant, or its exact integer."""
    value = Point().number(e)
    exact = value.rational
    return number(int(exact) if exact is not None and exact.denominator == 1 and abs(exact) < 2**53 else float(value))


class Block(Arithmetic):
    """A run of statements that is being written, with what is known at its end."""

    def __init__(self, module: Module, doubles: Doubles, known: Mapping[Expr, Term] | None = None) -> None:
        self.module, self.doubles = module, doubles
        self.known = dict(known or {})
        self.statements: list[Statement] = []
        self.outer: Block | None = None  # in a closure, the block that computes what does not depend on `own`
        self.own: frozenset[str] = frozenset()
        self.bound: frozenset[str] = frozenset()  # the indices of the reductions that are being written
        self.entry: Expr | None = None  # the index of the innermost one, if it runs over whole samples
        self.is_lazy = False  # the term that is being written may never be evaluated

    def value(self, e: Expr) -> Term:
        return self.term(self.doubles.value(e))

    def assign(self, target: str, value: Term) -> Term:
        self.statements.append(Assign(target, value))
        return name(target)

    def assume(self, *conditions: Expr) -> None:
        self.doubles = self.doubles.given(*conditions)

    @contextmanager
    def branch(self, condition: Expr | Term) -> Iterator[Block]:
        """An `if` whose body does not run past its end."""
        test = self.value(condition) if isinstance(condition, Expr) else condition
        inner = Block(self.module, self.doubles, self.known)
        inner.outer, inner.own = self.outer, self.own
        if isinstance(condition, Expr):
            inner.assume(condition)
            self.assume(negate(condition))
        yield inner
        self.statements.append(If(test, tuple(inner.statements)))

    def by_case(self, branches: Sequence[tuple[Expr, _T]], write: Callable[[Block, _T], None]) -> None:
        """For disjoint and exhaustive guards, the general one first. Guards with the same outcome share a branch."""
        guards: dict[_T, Expr] = {}
        for guard, outcome in branches:
            guards[outcome] = any_of(guards.get(outcome, FALSE), guard)
        general, *exceptions = guards
        for outcome in exceptions:
            open_parts = [part for part in conjuncts(guards[outcome]) if not self.doubles.proves(part)]
            with self.branch(all_of(*open_parts) if open_parts else guards[outcome]) as inner:
                write(inner, outcome)
        self.assume(guards[general])
        write(self, general)

    def give(self, results: Mapping[str, Expr]) -> None:
        """Return these values, each down to one number if it is constant. Of several, long ones are named first."""
        values = []
        for key, e in results.items():
            value = self.doubles.value(e)
            self.module.repeated.discard(value)
            is_constant = not e.free and is_finite(e) and e is not UNDEFINED
            term = (is_constant and self.module.folded(e)) or self.term(value)
            if len(results) > 1 and e.free and e.args and term.op != "name":
                term = self.known[value] = self.assign(self.module.label(key), term)
            values.append(term)
        self.statements.append(Return(tuple(values)))

    def closure(self, stem: str, summary: str, variable: Expr, body: Expr, second: Expr | None = None) -> Term:
        """A function of one variable or two, for a body that is already fit for doubles."""
        variables = [variable.value, second.value] if second else [variable.value]
        inner = Block(self.module, self.doubles)
        inner.outer, inner.own = self, self.bound | {*variables}
        inner.give_exactly(body)
        assigned = {s.target for s in statements_in(inner.statements) if isinstance(s, Assign)}
        assigned |= {t.value[1] for t in terms_in(inner.statements) if t.op == "range"}
        captured = [text for text in names_read(terms_in(inner.statements)) if text not in assigned | {*variables}]
        kinds = [Parameter(text, "sample" if text in self.module.sizes else "real") for text in captured]
        function = Procedure(stem, (*map(Parameter, variables), *kinds), tuple(inner.statements), summary)
        return Term("closure", tuple(map(name, captured)), self.module.define(function))

    def give_exactly(self, e: Expr) -> None:
        """Return a value that is already fit for doubles, with a branch for each of its cases."""
        for value, condition in branches_of(e) if e.op == "cases" else [(e, TRUE)]:
            if condition is TRUE:
                self.statements.append(Return((self.term(value),))) if value.op != "cases" else self.give_exactly(value)
                return
            with self.branch(self.term(condition)) as inner:
                inner.give_exactly(value)
        self.statements.append(Return((number(math.nan),)))

    def term(self, e: Expr) -> Term:
        if self.bound.isdisjoint(e.free) and e in self.known:
            self.module.repeated |= {e} if self.module.is_rehearsal and _is_long(e) else set()
            return self.known[e]
        if not e.free and e.args and is_finite(e) and self._is_better_as_number(e) and (n := self.module.folded(e)):
            return n
        if e.op == "item" and e.args[0] is self.entry:
            return Term("entry", (), e.value)
        if e.op == "item":  # a program counts every sample from 1
            return Term("item", (self.term(e.args[0] + (1 - self.module.starts.get(e.value, 1))),), e.value)
        if e.op in ("and", "or"):
            first = self.term(e.args[0])
            return operation(e.op, first, *[self._lazily(arg) for arg in e.args[1:]])
        if e.op in _NAMED and self.bound.isdisjoint(e.free):
            if self.outer is not None and self.own.isdisjoint(e.free) and not self.is_lazy and not self.outer.bound:
                return self.outer.term(e)
            if self._is_safe(e):
                return self._named(e)
        if self.bound.isdisjoint(e.free) and self.module.is_rehearsal and _is_long(e):
            return self.known.setdefault(e, super().term(e))
        is_shared = e in self.module.repeated and self.bound.isdisjoint(e.free) and not self.module.is_rehearsal
        return self._named(e) if is_shared and self._is_safe(e) else super().term(e)

    def _is_safe(self, e: Expr) -> bool:
        """Whether it can be computed ahead of the statement that holds it."""
        if not self.is_lazy:
            return True
        return _PARTIAL.isdisjoint(e.ops) and self._stays_in_samples(e) and self.doubles.proves(domain(e))

    def _stays_in_samples(self, e: Expr, index: Expr | None = None) -> bool:
        """An entry such as x[3] exists only in the case that says so."""
        if e.op == "item":
            return e.args[0] is index
        if e.op in BINDERS and self._samples(e):
            index = e.args[1]
        return "item" not in e.ops or all(self._stays_in_samples(arg, index) for arg in e.args)

    def _is_better_as_number(self, e: Expr) -> bool:
        is_formula = _FOLDED.isdisjoint(e.ops) and len(e.key) <= _LONGEST_CONSTANT
        is_formula &= not any(map(is_near_one, e.walk()))  # rounding it would spoil its logarithm and its powers
        return not is_formula and e.op not in CONDITIONS and ROUTINES.isdisjoint(e.ops) and "undefined" not in e.ops

    def _named(self, e: Expr) -> Term:
        state, self.bound, self.entry = (self.bound, self.entry), frozenset(), None
        value = self._with(lambda: Arithmetic.term(self, e), is_lazy=False)
        self.bound, self.entry = state
        key = e if self.outer is None else node("local", (e,))  # a closure may also capture it under the outer name
        if key not in self.module.names:
            self.module.names[key] = self.module.fresh(name_for(e))
        self.known[e] = self.assign(self.module.names[key], value)
        return self.known[e]

    def _lazily(self, e: Expr) -> Term:
        return self._with(lambda: self.term(e), is_lazy=True)

    def _with(self, work: Callable[[], Term], **state: object) -> Term:
        before = {key: getattr(self, key) for key in state}
        vars(self).update(state)
        result = work()
        vars(self).update(before)
        return result

    def function(self, e: Expr) -> Term:
        if e.op == "factorial":
            return call("gamma", self.term(e.args[0] + 1))
        if e.op == "polygamma" and e.args[0] is ZERO:
            return call("digamma", self.term(e.args[1]))
        return super().function(e)

    def compound(self, e: Expr) -> Term:
        op, args = e.op, e.args
        if op in ROUTINES:
            return call(op, *map(self.term, args))
        if op == "whole":
            return operation("==", self.term(args[0]), call("floor", self.term(args[0])))
        if op == "cases":
            return self._selection(branches_of(e))
        if op == "integral" and args[0].op == "peak":
            curve = self.closure("exponent", "", *self._apart(args[1], args[0].args[0]))
            return call("peak", curve, *map(self.term, args[2:]))
        if op in ("root", "integral"):
            summary = f"Negative below the {args[1].value} that is sought, and positive above it."
            stem, routine = ("equation", "find_root") if op == "root" else ("integrand", "integral")
            curve = self._curve(stem, summary if op == "root" else "", e)
            return call(routine, curve, *map(self.term, args[2:]))
        if op == "sum" and args[3] is INF:
            return call("series", self._curve("summand", "", e), self.term(args[2]))
        if op in ("median", "ranked"):
            return self._order_statistic(e)
        if op in _REDUCTIONS:
            total = self._reduction(e)
            return operation("/", total, self.term(args[3] - args[2] + 1)) if op == "mean" else total
        return super().compound(e)

    def _selection(self, branches: list[tuple[Expr, Expr]]) -> Term:
        value, condition = branches[0] if branches else (UNDEFINED, TRUE)
        if condition is TRUE:
            return self.term(value)
        test = self.term(condition)
        return call(
            "select", test, self._lazily(value), self._with(lambda: self._selection(branches[1:]), is_lazy=True)
        )

    def _curve(self, stem: str, summary: str, binder: Expr) -> Term:
        return self.closure(stem, summary, *self._apart(binder.args[1], binder.args[0]))

    def _apart(self, variable: Expr, body: Expr) -> tuple[Expr, Expr]:
        """A bound variable is renamed if it would hide a sample or a size."""
        if all(variable.value not in (sample, size) for sample, (size, _) in self.module.sizes.items()):
            return variable, body
        other = sym(self.module.fresh(variable.value))
        return other, substitute(body, {variable: other})

    def _samples(self, e: Expr) -> list[str]:
        """The samples that an aggregate runs over from end to end, if that is all that it does with its index."""
        body, index, low, high = e.args[:4]
        samples = columns_read(body, index) or []
        spans = {(num(self.module.starts.get(sample, 1)), self.module.sizes[sample][1]) for sample in samples}
        return samples if spans == {(low, high - low + 1)} else []

    def _reduction(self, e: Expr) -> Term:
        kind, samples = _REDUCTIONS[e.op], self._samples(e)
        index, body = self._apart(e.args[1], e.args[0])
        state = {"bound": self.bound | index.free, "entry": index if samples else None}
        term = self._with(lambda: self.term(body), **state)
        if samples:
            return Term("over", (term, name(self.module.sizes[samples[0]][0])), (kind, tuple(samples)))
        return Term("range", (term, *map(self.term, e.args[2:4])), (kind, index.value))

    def _order_statistic(self, e: Expr) -> Term:
        body, index, low, high, *rank = e.args
        if body.op == "item" and self._samples(e):
            return call(e.op, name(body.value), name(self.module.sizes[body.value][0]), *map(self.term, rank))
        term = self.closure("term", "", *self._apart(index, substitute(body, {index: index + low - 1})))
        return call(f"{e.op}_term", term, self.term(high - low + 1), *map(self.term, rank))
