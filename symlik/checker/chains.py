"""A chain a = b = c = ..., as far as it has been read, and the equations that it leaves standing."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from symlik.checker import prose
from symlik.checker.analysis import unhatted
from symlik.checker.lowering import Lowering
from symlik.checker.names import name_of
from symlik.checker.report import Ruling
from symlik.checker.scope import MAX_VERSIONS, DocumentScope, Premise, symbols_of
from symlik.checker.sides import Side, WrittenStep
from symlik.checker.targets import Target
from symlik.kernel.expr import ONE, ZERO, Expr, is_finite, sym
from symlik.kernel.expr.conditions import eq
from symlik.latex.reading.clauses import MathClause, Sign
from symlik.latex.reading.syntax import Node, Unread

DEFINITION = Ruling("given", "a definition")
POSED = Ruling("given", "an equation that is being posed")
_POSING_MARK = re.compile(r"!|set|want")
_DEFINING_MARK = re.compile(r"def|Delta|triangle")
_PREMISES = 12


@dataclass
class Chain:
    head: Side
    last: Side
    line: int = 0
    target: Target | None = None  # the name that the chain gives a value to
    values: list[Expr] = field(default_factory=list)  # the versions of that value
    premise: Premise | None = None  # the equation or inequality that its first link states
    variable: Expr | None = None  # of the first derivative that it works out
    seen: frozenset[str] = frozenset()
    variables: list[frozenset[str]] = field(default_factory=list)  # what its head is a function of
    is_passing: bool = False  # whether its value holds in this sentence only
    is_derived: bool = False  # whether its inequality was shown to follow
    is_split: bool = False  # whether a link has failed, so that its values differ

    def take(self, scope: DocumentScope, values: list[Expr]) -> None:
        self.values = list(dict.fromkeys(values))[:MAX_VERSIONS]
        finite = [value for value in self.values if is_finite(value)]
        if self.target is not None:
            self.target.define(scope, finite, self.line, self.is_passing)
        if self.variable is not None and (flat := equations_of([unhatted(v) for v in finite], [ZERO])):
            scope.growth = scope.slopes[self.variable] = Premise(flat, self.line, self.variable, is_stationary=True)
        elif (variable := _variable_of_ratio(self.head)) and (level := equations_of(finite, [ONE])):
            scope.growth = Premise(level, self.line, variable)

    def pose(self, scope: DocumentScope, claims: list[Expr], unknown: Expr | None, is_stationary: bool) -> None:
        """From here on the lines work on this equation, in which an estimate stands for its parameter."""
        versions = [c for c in map(unhatted, claims) if c.op == "eq"]
        self.premise = pose(scope, Premise(versions, self.line, unknown, is_stationary=is_stationary))
        self.variable = None


@dataclass
class Opening:
    """The first link of a chain."""

    step: WrittenStep
    clause: MathClause
    chain: Chain
    link: str | None  # the arrow that leads to it, or "row" if it is the next row under an equation

    @property
    def is_linked(self) -> bool:
        return self.link is not None

    @property
    def follows(self) -> bool:
        """Whether it is offered as a consequence."""
        lead = self.step.context.lead
        return self.is_linked or bool(prose.FOLLOWS.search(lead) or prose.ROOT.search(lead))

    @property
    def claims(self) -> list[Expr]:
        return equations_of(self.step.left.versions, self.step.right.versions)


def pose(scope: DocumentScope, premise: Premise) -> Premise:
    if premise.versions and premise.versions[0].free:
        scope.premises = [*scope.premises[-_PREMISES:], premise]
    return premise


def is_posing(sign: Sign) -> bool:
    return _POSING_MARK.search(sign.note) is not None


def is_defining(sign: Sign) -> bool:
    return sign.text in (":=", "\\equiv") or _DEFINING_MARK.search(sign.note) is not None


def equations_of(left: list[Expr], right: list[Expr]) -> list[Expr]:
    return [c for a in left[:4] for b in right[:3] if is_finite(a) and is_finite(b) and (c := eq(a, b)).op == "eq"]


def _variable_of_ratio(side: Side) -> Expr | None:
    """N, in L(N)/L(N - 1) or L(N + 1)/L(N)."""
    if side.tree.kind != "fraction" or len(side.functions) != 1:
        return None
    labels = sorted((part.factors[-1].label for part in side.tree.args), key=len)
    return sym(labels[0]) if labels[0] and labels[1] == labels[0] + "1" else None


def variable_of(side: Side, scope: DocumentScope) -> Expr | None:
    """The variable, if the side is a first derivative."""
    node = _differentiated_in(side.tree.factors)
    try:
        e = unhatted(Lowering(scope, {}).expr(node)) if node else ONE
    except (Unread, ArithmeticError):
        return None
    return sym(min(symbols_of(e))) if len(symbols_of(e)) == 1 and "item" not in e.ops else None


def _differentiated_in(row: tuple[Node, ...]) -> Node | None:
    first = row[0].args[0].factors[0] if row[0].kind == "at" else row[0]
    if first.kind == "derivative":
        return first.args[1] if len(first.args) == 2 else None
    if (name := name_of(first)) and name.primes == 1:
        return row[1] if len(row) == 2 and row[1].kind == "group" else None
    if first.kind == "operator" and first.text == "nabla":
        return first.args[0]
    return first.args[1] if first.kind == "sub" and first.args[0].text == "partial" else None
