"""A left side that gives a name to what follows: a symbol, an estimate, a statistic, a function or its logarithm."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from symlik.algebra.expr import AGGREGATES, Expr, Undefined, exp, sym
from symlik.algebra.rational import linear_in
from symlik.algebra.rewrite import outermost
from symlik.checking.analysis import opened
from symlik.checking.calls import (
    DENSITIES,
    LIKELIHOODS,
    LOG_LIKELIHOODS,
    Call,
    lookup,
    parse_call,
    signature,
    unknown_quantity,
    variables_of,
)
from symlik.checking.lowering import Lowering
from symlik.checking.names import estimated, is_greek, is_opaque, name_of
from symlik.checking.probability import MOMENTS
from symlik.checking.scope import MAX_VERSIONS, Definition, Scope, symbols_of
from symlik.checking.sides import Side
from symlik.reading.latex.syntax import EMPTY, Node, Unread

_DEFINABLE = frozenset({"Q", "Phi", "phi", "psi", "B", "C"})


@dataclass
class Target:
    key: Expr  # the symbol, or the quantity as it is called while it has no formula
    undo: Callable[[Expr], Expr] = lambda e: e  # from the value of the left side to that of the key
    call: Call | None = None
    shape: str = ""
    slots: tuple[Expr, ...] = ()
    known: Definition | None = None  # what the author defined it as before
    is_log: bool = False

    @property
    def head(self) -> str:
        return self.call.head if self.call else self.key.value if self.key.op == "sym" else ""

    @property
    def parameter(self) -> str | None:
        return estimated(self.key.value) if self.key.op == "sym" else None

    @property
    def variables(self) -> list[frozenset[str]]:
        """What it is a function of: the arguments before the bar, unless those are the data."""
        first = self.shape.partition("|")[0].count(",") + 1
        groups = [symbols_of(*slots) for slots in (self.slots[:first], self.slots[first:]) if slots]
        is_parameter = [any(is_greek(name) or name in ("p", "q") for name in names) for names in groups]
        return groups[1:] if is_parameter == [False, True] else groups[:1]

    def define(self, scope: Scope, values: list[Expr], line: int, is_passing: bool = False) -> None:
        try:
            versions = [v for v in dict.fromkeys(map(self.undo, values)) if self.key not in v.walk()][:MAX_VERSIONS]
        except Undefined:
            versions = []
        if (
            self.call
            and self.call.head in ("E", "Var")
            and len(self.slots) == 1
            and self.slots[0].op in ("sym", "item")
            and versions
        ):
            if (
                not any(map(is_opaque, versions[0].free))
                and "item" not in versions[0].ops
                and not estimated(self.slots[0].value)
            ):
                is_same = scope.moments.get("of", self.slots[0]).value == self.slots[0].value
                scope.moments = {**(scope.moments if is_same else {}), self.call.head: versions[0], "of": self.slots[0]}
        definition = Definition(versions, self.shape, self.slots, line, scope.passage, is_passing)
        if self.call is not None:
            lowering, names = Lowering(scope, {}), symbols_of(*self.slots)
            definition.versions = [opened(lowering, version, names) for version in versions]
            others = [
                d
                for d in scope.functions.get(self.head, ())
                if d is not self.known and (d.shape, d.slots) != (self.shape, self.slots)
            ]
            is_function = (
                bool(versions)
                and self.call.name.stem not in MOMENTS
                and bool(variables_of(definition))
                and not any(map(estimated, names))
            )
            is_function = is_function and not all(
                sym(name) in scope.values and is_opaque(name) for name in symbols_of(versions[0]) or ("",)
            )
            if (
                is_function
                or len(others) < len(scope.functions.get(self.head, ()))
                and (self.known is None or self.known.slots == self.slots)
            ):
                scope.functions[self.head] = (others[-12:] if self.call.name.stem in DENSITIES else []) + [
                    definition
                ] * is_function
                if not scope.functions[self.head]:
                    del scope.functions[self.head]
            if is_function:
                scope.values = {
                    k: d
                    for k, d in scope.values.items()
                    if k is not self.key and (k not in self.slots or symbols_of(*d.versions))
                }
                scope.imply(definition.versions[0])
                return
        if versions:
            for key in (
                [
                    key
                    for key, d in scope.values.items()
                    if key.op == "sym" and versions[0].has(key) and d.versions[0].has(self.key) and not self.parameter
                ]
                if self.key.op == "sym"
                else ()
            ):
                del scope.values[key]  # it has been solved for this name
            scope.values[self.key] = definition
        else:
            scope.values.pop(self.key, None)


def target_of(side: Side, scope: Scope) -> Target | None:
    lowering, row = Lowering(scope, {}), side.tree.factors
    is_log = len(row) > 1 and row[0] == Node("operator", "log", (EMPTY, EMPTY))
    if is_log:
        row = row[1].args[0].factors if len(row) == 2 and row[1].text in ("()", "[]") else row[1:]
    try:
        target = _named(lowering, row) if len(row) <= 2 else None
    except (Unread, Undefined):
        return None
    if target is not None:
        target.undo, target.is_log = exp if is_log else target.undo, is_log
        return target
    return _implicit(side.versions[0], scope) if side.versions and not is_log else None


def _named(lowering: Lowering, row: tuple[Node, ...]) -> Target | None:
    scope = lowering.scope
    found = parse_call(lowering, row, 0, alone=True)
    if found is not None:
        if found.power is not EMPTY or found.postfix is not EMPTY or found.name.primes:
            return None
        shape, slots = signature(lowering, found)
        if found.name.stem in ("Gamma", "erf", "erfc") or (
            found.head in _DEFINABLE and not all(s.op == "sym" and symbols_of(s) for s in slots)
        ):
            return None
        key, known = (
            unknown_quantity(lowering, found, shape, slots),
            lookup(lowering, found, shape, slots, implied=False),
        )
        if known and any(
            own is not slot
            and (slot.op not in ("sym", "item", "pow") or not symbols_of(slot) or any(map(estimated, slot.free)))
            for own, slot in known[1]
        ):
            return None
        return Target(key, call=found, shape=shape, slots=slots, known=known[0] if known else scope.values.get(key))
    name = name_of(row[0]) if len(row) == 1 else None
    if name is None or (name.primes and name.plain in {*scope.functions, *LIKELIHOODS, *LOG_LIKELIHOODS}):
        return None
    if (
        name.plain in scope.functions
        and not name.accent
        and name.plain not in scope.scalars
        and name.stem not in DENSITIES
    ):
        known = scope.functions[name.plain][-1]
        return Target(sym(name.plain), call=Call(name, EMPTY), shape=known.shape, slots=known.slots, known=known)
    if name.plain in LIKELIHOODS | LOG_LIKELIHOODS | {"Lambda"} and not name.accent:
        return Target(sym(name.plain), known=scope.values.get(sym(name.plain)))
    if name.plain in ("pi", "e") and not name.accent:
        return None
    key = lowering.expr(row[0])
    return Target(key, known=scope.values.get(key)) if key.op in ("sym", "item") else None


def _implicit(e: Expr, scope: Scope) -> Target | None:
    """The square of a scale, or a quantity such as a derivative that has no formula."""
    if e.op == "pow" and e.args[0].op == "sym" and e.args[1].is_integer and e.args[1].value == 2:
        key = e.args[0]
        if re.match(r"sigma|tau|[sS](?![a-z])", key.value) or (key.value not in scope.scalars and "^" not in key.value):
            return Target(key, lambda value: value ** (1 / e.args[1]), known=scope.values.get(key))
    return Target(e, known=scope.values.get(e)) if e.op == "sym" and is_opaque(e.value) else None


def statistic_of(side: Side, scope: Scope) -> Target | None:
    """A sum or a mean that is given a value."""
    statistics = outermost(side.versions[0], AGGREGATES) if side.versions else []
    line = linear_in(side.versions[0], statistics[0]) if len(statistics) == 1 else None
    if line is None or side.functions:
        return None
    return Target(statistics[0], lambda value: (value - line[1]) / line[0], known=scope.values.get(statistics[0]))
