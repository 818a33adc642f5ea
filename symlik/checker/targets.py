"""A left side that gives a name to what follows: a symbol, an estimate, a statistic, a function or its logarithm."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from symlik.checker.analysis import opened
from symlik.checker.calls import Call, parse_call, signature, unknown_quantity
from symlik.checker.lowering import Lowering
from symlik.checker.moments import MOMENTS
from symlik.checker.names import DENSITIES, LIKELIHOODS, LOG_LIKELIHOODS, name_of
from symlik.checker.overloads import lookup, variables_of
from symlik.checker.scope import MAX_VERSIONS, Definition, DocumentScope, symbols_of
from symlik.checker.sides import Side
from symlik.checker.symbols import estimated, is_greek, is_opaque, tag_of
from symlik.kernel.algebra.rational import linear_in
from symlik.kernel.algebra.rewrite import outermost
from symlik.kernel.expr import AGGREGATES, Expr, Undefined, exp, sym
from symlik.latex.reading.syntax import EMPTY, Node, Unread

_OVERLOADS = 12
STANDARD_LETTERS = frozenset({"Q", "Phi", "phi", "psi", "B", "C"})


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
    def stem(self) -> str | None:
        return self.call.name.stem if self.call else None

    @property
    def is_symbol(self) -> bool:
        return self.call is None and self.key.op == "sym" and not is_opaque(self.key.value)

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

    def define(self, scope: DocumentScope, values: list[Expr], line: int, is_passing: bool = False) -> None:
        try:
            versions = [v for v in dict.fromkeys(map(self.undo, values)) if self.key not in v.walk()][:MAX_VERSIONS]
        except Undefined:
            versions = []
        definition = Definition(versions, self.shape, self.slots, line, scope.passage, is_passing)
        scope.values.pop(self.key, None)
        if self.call is not None:
            definition.versions = [opened(Lowering(scope, {}), v, symbols_of(*self.slots)) for v in versions]
            if self._as_a_function(scope, definition):
                return
        if versions:
            self._note_moment(scope, versions[0])
            self._break_cycles(scope, versions[0])
            scope.values[self.key] = definition

    def _as_a_function(self, scope: DocumentScope, definition: Definition) -> bool:
        """Unless it is one number, as P(D) and E[X] are."""
        names = symbols_of(*definition.versions[:1])
        is_a_moment = self.stem in MOMENTS and not names & symbols_of(*self.slots[:1])
        is_function = bool(names) and not is_a_moment and bool(variables_of(definition))
        is_function &= not any(map(estimated, symbols_of(*self.slots)))
        is_function &= not all(is_opaque(name) and sym(name) in scope.values for name in names)
        others = [d for d in scope.functions.pop(self.head, ()) if (d.shape, d.slots) != (self.shape, self.slots)]
        if is_function:
            others = [d for d in others[-_OVERLOADS:] if d is not self.known and self.stem in DENSITIES] + [definition]
            own = self.variables[0] if self.variables else frozenset()
            scope.values = {k: d for k, d in scope.values.items() if not k.free <= own or symbols_of(*d.versions)}
            scope.imply(definition.versions[0])
        scope.functions |= {self.head: others} if others else {}
        return is_function

    def _note_moment(self, scope: DocumentScope, value: Expr) -> None:
        """E[X] = mu and Var(X) = sigma^2 say what can be said of X without its law."""
        if self.head not in ("E", "Var") or len(self.slots) != 1 or self.slots[0].op not in ("sym", "item"):
            return
        x = self.slots[0]
        if not (any(map(is_opaque, value.free)) or "item" in value.ops or estimated(x.value)):
            is_same = scope.moments.get("of", x).value == x.value
            scope.moments = {**(scope.moments if is_same else {}), self.head: value, "of": x}

    def _break_cycles(self, scope: DocumentScope, value: Expr) -> None:
        """A definition that has been solved for this name gives way."""
        if self.key.op == "sym" and not self.parameter:
            solved = [
                key
                for key, d in scope.values.items()
                if key.op == "sym" and value.has(key) and d.versions[0].has(self.key)
            ]
            scope.values = {key: d for key, d in scope.values.items() if key not in solved}


def target_of(side: Side, scope: DocumentScope) -> Target | None:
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
            found.head in STANDARD_LETTERS and not all(s.op == "sym" and symbols_of(s) for s in slots)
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
        last = scope.functions[name.plain][-1]
        return Target(sym(name.plain), call=Call(name, EMPTY), shape=last.shape, slots=last.slots, known=last)
    if name.plain in LIKELIHOODS | LOG_LIKELIHOODS | {"Lambda"} and not name.accent:
        return Target(sym(name.plain), known=scope.values.get(sym(name.plain)))
    if name.plain in ("pi", "e") and not name.accent:
        return None
    key = lowering.expr(row[0])
    return Target(key, known=scope.values.get(key)) if key.op in ("sym", "item") else None


def _implicit(e: Expr, scope: DocumentScope) -> Target | None:
    """The square of a scale, or a quantity such as a derivative that has no formula."""
    if e.op == "pow" and e.args[0].op in ("sym", "item") and e.args[1].is_integer and e.args[1].value == 2:
        key = e.args[0]
        if re.match(r"sigma|tau|[sS](?![a-z])", key.value) or (
            key.value not in scope.scalars and tag_of(key.value) is None
        ):
            return Target(key, lambda value: value ** (1 / e.args[1]), known=scope.values.get(key))
    return Target(e, known=scope.values.get(e)) if e.op == "sym" and is_opaque(e.value) else None


def statistic_of(side: Side, scope: DocumentScope) -> Target | None:
    """A sum or a mean that is given a value."""
    statistics = outermost(side.versions[0], AGGREGATES) if side.versions else []
    line = linear_in(side.versions[0], statistics[0]) if len(statistics) == 1 else None
    if line is None or side.functions:
        return None
    return Target(statistics[0], lambda value: (value - line[1]) / line[0], known=scope.values.get(statistics[0]))
