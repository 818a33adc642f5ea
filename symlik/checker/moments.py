"""Expectations, variances and probabilities in a formula, by the engine's laws of statistics."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from symlik.checker.analysis import generic, unhatted
from symlik.checker.families import as_a_sample
from symlik.checker.scope import INDEX, DocumentScope, at_face_value
from symlik.checker.symbols import estimated, is_opaque, is_scalar, unmarked
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import ONE, Expr, is_finite, item, sym
from symlik.kernel.expr.conditions import all_of, conjuncts, ge, whole
from symlik.kernel.prover.facts import Facts
from symlik.models import laws
from symlik.models.distributions import from_family
from symlik.models.families import BY_ROLES
from symlik.models.statement import Statement

if TYPE_CHECKING:
    from symlik.checker.lowering import Lowering

Statements = tuple[Statement, ...]
Rule = Callable[[Expr, Statements, Facts], Expr]
MOMENTS = {"E": "mean", "Var": "variance", "V": "variance", "Cov": "covariance", "MSE": "mse"}
MOMENTS |= {"Bias": "bias", "bias": "bias"}


def _changed(s: Statement, change: Callable[[Expr], Expr]) -> Statement:
    return replace(
        s,
        variables=tuple(map(change, s.variables)),
        arguments=tuple((role, change(argument)) for role, argument in s.arguments),
        density=change(s.density),
        support=change(s.support),
        space=change(s.space),
    )


def _observed(statements: Statements) -> frozenset[str]:
    return frozenset(variable.value for s in statements for variable in s.variables)


def _facts(scope: DocumentScope, statements: Statements, e: Expr) -> Facts:
    stated = (*scope.domain(e, *[s.density for s in statements]).stated, *(s.for_each(s.space) for s in statements))
    known = [c for condition in stated for c in conjuncts(condition) if not c.free & _observed(statements)]
    return Facts.of(*known, *[all_of(ge(s.size, 1), whole(s.size)) for s in statements if s.size is not None])


def _in_the_first(e: Expr, s: Statement) -> Expr:
    """X is any one observation of a sample. Beside others of them it may be a further one, so there it is left."""
    x = s.variables[0]
    if s.index is None or e.has(x):
        return e
    spellings = [name for name in e.free if unmarked(name).lower() == x.value.lower()]
    return substitute(e, dict.fromkeys(map(sym, spellings), item(x.value, ONE)))


def _may_be_random(scope: DocumentScope, e: Expr, statements: Statements) -> bool:
    """Whether it holds a name that the statements say nothing of, and that may not be a constant."""
    names = frozenset().union(*[s.names for s in statements], scope.model.names if scope.model else ())
    if any(part.op == "item" and part.value not in names for part in e.walk()):
        return True
    others = e.free - _observed(statements)
    is_capital = any(name[0].isupper() for name in others - names - {"N"})
    return is_capital or any(
        is_opaque(n) or estimated(n) or is_scalar(n) or n in scope.laws or n.endswith("_bar") for n in others
    )


def _by_law(scope: DocumentScope, statements: Statements, e: Expr, rule: Rule) -> Expr | None:
    statements = tuple(_changed(s, at_face_value) for s in statements)
    e = at_face_value(scope.resolved(e, 1, tuple(map(sym, _observed(statements)))))
    capitals = {sym(n): sym(n.upper()) for n in _observed(statements) - scope.sizes.keys() if n.upper() in e.free}
    if rule is laws.probability:  # in P(K >= k), k is a constant
        statements = tuple(_changed(s, lambda part: substitute(part, capitals)) for s in statements)
    else:
        e = substitute(e, {capital: small for small, capital in capitals.items()})
    for statement in statements:
        e = _in_the_first(e, statement)
    is_known = rule is laws.expectation and e.free <= frozenset().union(*[s.names for s in statements])
    if _may_be_random(scope, e, statements) or not (is_known or e.free & _observed(statements)):
        return None
    return generic(_facts(scope, statements, e), lambda facts: rule(e, statements, facts))


def chance(scope: DocumentScope, statements: Statements, event: Expr) -> Expr | None:
    return _by_law(scope, statements, event, laws.probability)


def moment(scope: DocumentScope, statements: Statements, kind: str, arguments: list[Expr]) -> Expr | None:
    first = arguments[0]
    if len(arguments) != 1 + (kind == "covariance"):
        return None
    if kind in ("mean", "variance"):
        return _by_law(scope, statements, first, laws.expectation if kind == "mean" else laws.variance)
    if kind != "covariance" and unhatted(first) is first:
        return None
    wanted = [first * arguments[1], *arguments] if kind == "covariance" else [first, first**2][: 1 + (kind == "mse")]
    means = [mean for e in wanted if (mean := _by_law(scope, statements, e, laws.expectation)) and is_finite(mean)]
    if len(means) < len(wanted):
        return None
    if kind == "covariance":
        return means[0] - means[1] * means[2]
    truth = unhatted(first)
    return means[0] - truth if kind == "bias" else means[1] - 2 * truth * means[0] + truth**2


def two_moments(lowering: Lowering, e: Expr, kind: str) -> Statements:
    """A polynomial of low degree has the same moments under every law with a given mean and variance."""
    scope = lowering.scope
    x = scope.moments.get("of") or (item(min(scope.sizes), INDEX) if len(scope.sizes) == 1 else sym("X"))
    if not scope.moments.keys() >= {"E", "Var"} or _degree(scope.resolved(e, 1), x) > 1 + (kind in ("mean", "bias")):
        return ()
    normal = BY_ROLES["Normal", ("mu", "variance")]
    x = item(x.value, INDEX) if x.op == "item" else x
    return (as_a_sample(scope, from_family(normal, x, [scope.moments["E"], scope.moments["Var"]])),)


def _degree(e: Expr, x: Expr) -> float:
    if not e.has(x) or e.op in ("sym", "item"):
        return e.has(x)
    if e.op == "pow" and e.args[1].is_integer and e.args[1].value > 0:
        return float(_degree(e.args[0], x) * e.args[1].value)
    degrees = [_degree(arg, x) for arg in e.args]
    return sum(degrees) if e.op == "mul" else max(degrees) if e.op in ("add", "sum") else math.inf
