"""Derivatives, integrals, series and limits in a formula, each replaced by its value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from symlik.analysis.integrals import integrate
from symlik.analysis.series import summed
from symlik.checker.names import name_of
from symlik.checker.scope import DUMMY, DocumentScope, at_face_value, symbols_of
from symlik.checker.symbols import constant_of_integration, estimated, is_opaque, opaque, unmarked
from symlik.kernel.algebra.calculus import derivative, domain
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.effort import Seconds
from symlik.kernel.expr import INF, ONE, ZERO, Expr, add, is_finite, log, sym
from symlik.kernel.expr.conditions import all_of, branches_of, cases, conjuncts, ge, gt, le
from symlik.kernel.functions import aggregate
from symlik.kernel.prover.cases import attempt, explore
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.limits import limit
from symlik.latex.reading.syntax import EMPTY, Node, Unread

if TYPE_CHECKING:
    from symlik.checker.lowering import Lowering


def unhatted(e: Expr) -> Expr:
    """With each estimate replaced by the parameter that it estimates."""
    return substitute(
        e,
        {
            sym(name): sym(parameter)
            for name in e.free
            if (parameter := estimated(name)) and "item" not in _ops_of(e, name)
        },
    )


def _ops_of(e: Expr, name: str) -> set[str]:
    return {part.op for part in e.walk() if part.value == name} if "item" in e.ops else set()


def depends(scope: DocumentScope, e: Expr, variable: Expr) -> bool:
    """Whether a quantity with no formula hides the variable."""
    return any(variable.free & scope.opaque[name][1] for name in e.free if name in scope.opaque)


def opened(lowering: Lowering, e: Expr, variables: frozenset[str]) -> Expr:
    """With the definitions put in that depend on the variables."""
    for _ in range(6):
        found = {
            key: lowering.choose(id(d), d.versions)
            for key, d in lowering.scope.values.items()
            if key.op == "sym"
            and e.has(key)
            and key.value not in variables
            and not estimated(key.value)
            and any(
                v.free & variables for v in next(lowering.scope.expanded(d.versions, 1, tuple(map(sym, variables))), ())
            )
        }
        if not found:
            break
        e = substitute(e, found)
    return e


def slope(lowering: Lowering, e: Expr, variable: Expr) -> Expr:
    """The derivative in a symbol, an observation, or a function of one symbol such as sigma^2."""
    if variable.op == "item":
        sums = [found for found in outermost(e, frozenset({"sum", "product"})) if found.has(variable)]
        marks = {found: sym(opaque(f"sum {k}")) for k, found in enumerate(sums)}
        if any(found.op == "product" or "sum" in found.args[0].ops for found in sums):
            raise Unread("the derivative of a product in one of its terms is not read")
        outer = substitute(e, marks)
        inner = [
            derivative(outer, marks[s]) * derivative(substitute(s.args[0], {s.args[1]: variable.args[0]}), variable)
            for s in sums
        ]
        return substitute(sum(inner, derivative(outer, variable)), {mark: found for found, mark in marks.items()})
    names = symbols_of(variable)
    if len(names) != 1:
        raise Unread("it is not clear what this derivative is taken in")
    x = sym(min(names))
    wide = opened(lowering, e, names)
    e = wide if not e.has(x) else lowering.choose(("open", e), list(dict.fromkeys([wide, e])))
    if depends(lowering.scope, e, x):
        return lowering.opaque(
            "the derivative of " + lowering.scope.opaque[min(filter(is_opaque, e.free))][0], e, variable
        )
    return lowering.as_taken(_piecewise_slope(e, x) / derivative(variable, x))


def _piecewise_slope(e: Expr, x: Expr) -> Expr:
    """Away from the jumps. A product over the sample goes by its logarithm."""
    if e.op == "cases":
        return cases(*[(_piecewise_slope(value, x), condition) for value, condition in branches_of(e)])
    marks = {found: sym(opaque(f"jump {k}")) for k, found in enumerate(outermost(e, frozenset({"indicator"})))}
    products = [
        found for found in outermost(e, frozenset({"product", "indicator"})) if found.op == "product" and found.has(x)
    ]
    marks |= {found: sym(opaque(f"product {k}")) for k, found in enumerate(products)}
    outer = substitute(e, marks)
    rates = [aggregate("sum", _piecewise_slope(log(p.args[0]), x), p.args[1], p.args[3], p.args[2]) for p in products]
    inner = [derivative(outer, marks[p]) * marks[p] * rate for p, rate in zip(products, rates, strict=True)]
    return substitute(add(derivative(outer, x), *inner), {mark: found for found, mark in marks.items()})


def derivative_of(lowering: Lowering, operand: Node, variables: Sequence[Node]) -> Expr:
    """d f(estimate) / d parameter is the derivative at the estimate."""
    if operand is EMPTY or EMPTY in variables:
        raise Unread("it is not clear what this derivative is taken in")
    e = lowering.expr(operand)
    for position, node in enumerate(variables):
        written = lowering.expr(node)
        variable = unhatted(written)
        if variable in lowering.scope.values and not e.has(variable):
            written = variable = lowering.scope.values[variable].versions[0]
        hats = {sym(p): sym(n) for n in sorted(e.free | written.free) if (p := estimated(n)) in variable.free}
        if hats and not (e.free & variable.free and variable is written):
            e = substitute(slope(lowering, substitute(e, {hat: p for p, hat in hats.items()}), variable), hats)
            continue
        before, e = e, slope(lowering, e, variable)
        is_named = position == 0 and any(map(name_of, operand.factors))
        if e is ZERO and is_named and not before.free & variable.free:  # it may depend on the variable unseen
            e = lowering.opaque("the derivative of " + operand.factors[0].label, before, variable)
    return e


def facts_for(scope: DocumentScope, e: Expr, x: Expr) -> Facts:
    """Names about which nothing is said are taken to be positive."""
    near = scope.domain(e).near(e)
    known = [c for c in (*near.stated, *near.implied) if not c.has(x)]
    stated = frozenset().union(*[c.free for c in near.stated if c.op != "whole"])
    unsaid = symbols_of(e) - stated - near.real - x.free - scope.sizes.keys()
    return Facts.of(*known, *[gt(sym(name), 0) for name in sorted(unsaid) if not name.startswith("mu")])


def generic(facts: Facts, work: Callable[[Facts], Expr]) -> Expr | None:
    """The result in each case where it is finite. An author takes for granted that an integral converges."""

    def joined() -> Expr:
        branches = explore(facts, work)
        finite = [(branch.result, all_of(*branch.guard)) for branch in branches if is_finite(branch.result)]
        return cases(*finite) if finite or not branches else branches[0].result

    return attempt(joined, Seconds.checked_step / 2)


def _whole_range(lowering: Lowering, e: Expr, x: Expr) -> tuple[Expr, Expr]:
    """An integral without limits runs over all the values that its variable can take."""
    stated = lowering.scope.domain(e).near(e)
    facts = Facts.of(
        *[c for c in (*stated.stated, *stated.implied, *conjuncts(domain(at_face_value(e)))) if c.free == x.free]
    )
    if facts.proves(ge(x, 0)):
        return ZERO, ONE if facts.proves(le(x, 1)) else INF
    return lowering.choose(("range", x), [(-INF, INF), (ZERO, INF)])


def integral(lowering: Lowering, node: Node) -> Expr:
    body, variable, below, above = node.args
    x = lowering.expr(variable)
    if x.op != "sym" or (above is EMPTY and below.kind == "relation"):
        raise Unread("the range of this integral is not read")
    with lowering.binding(variable.text or x.value, x):
        e = opened(lowering, lowering.expr(body), x.free)
    if below is EMPTY and above is EMPTY and lowering.choose(("indefinite", node), [False, True]):
        t, start = DUMMY, ONE / 2
        facts = facts_for(lowering.scope, e, t).given(gt(x, start))
        primitive = attempt(lambda: integrate(substitute(at_face_value(e), {x: t}), t, start, x, facts))
        if primitive is None or not is_finite(primitive):
            raise Unread("no rule evaluates this integral")
        return primitive + constant_of_integration(x)
    low, high = (lowering.end(below), lowering.end(above)) if above is not EMPTY else _whole_range(lowering, e, x)
    if depends(lowering.scope, e, x):
        return lowering.opaque("the integral", e, low, high)
    e, dummy = at_face_value(e), DUMMY
    e, facts = (
        substitute(e, {x: dummy}),
        facts_for(lowering.scope, e + sum(end for end in (low, high) if is_finite(end)), dummy),
    )
    found = generic(facts, lambda known: integrate(e, dummy, at_face_value(low), at_face_value(high), known, False))
    if found is None or not is_finite(found):
        raise Unread("no rule evaluates this integral")
    return found


def series(lowering: Lowering, e: Expr) -> Expr:
    if e is INF or (e.op == "product" and not is_finite(e.args[3])):
        raise Unread("no rule evaluates this series")
    if e.op != "sum" or is_finite(e.args[3]):
        return e
    body, index, low, high = e.args
    if depends(lowering.scope, body, index) or "item" in body.ops:
        return lowering.opaque("the series", e)
    found = generic(
        facts_for(lowering.scope, body, index),
        lambda known: summed(at_face_value(body), index, low, high, known, False),
    )
    if found is None or not is_finite(found):
        raise Unread("no rule evaluates this series")
    return found


def limit_of(lowering: Lowering, below: Node, operand: Node) -> Expr:
    if below.kind != "relation" or below.text != "\\to":
        raise Unread("this limit is not read")
    x, target = lowering.expr(below.args[0]), below.args[1]
    side = -1 if target.kind == "infinity" or (target.kind == "sup" and target.args[1].text == "-") else 1
    point = lowering.end(target.args[0] if target.kind == "sup" and target.args[1].kind == "star" else target)
    e = at_face_value(opened(lowering, lowering.expr(operand), x.free))
    if depends(lowering.scope, e, x):
        return lowering.opaque("the limit", e)
    found = generic(facts_for(lowering.scope, e, x), lambda known: limit(e, x, point, side, known))
    if found is None:
        raise Unread("no rule evaluates this limit")
    return found


def evaluated(lowering: Lowering, node: Node) -> Expr:
    """f|_{x = a}, and [F]_a^b."""
    operand, below, above = node.args
    e = lowering.expr(operand)
    ends = [end for end in (below, above) if end is not EMPTY]
    settings = [part for end in ends for part in (end.args if end.kind == "group" else (end,))]
    named = [lowering.expr(part.args[0]) for part in settings if part.kind == "relation"]
    if above is EMPTY:
        values = [lowering.expr(part.args[1] if part.kind == "relation" else part) for part in settings]
        return put(lowering, e, list(zip(named or map(unhatted, values), values, strict=False)))
    low, high = (lowering.end(end.args[1] if end.kind == "relation" else end) for end in (below, above))
    variables = named[:1] or [sym(n) for n in sorted(symbols_of(e) - low.free - high.free) if unmarked(n) in "xtuyz"]
    if len(variables) != 1:
        raise Unread("it is not clear which variable these limits are for")
    x, e = variables[0], at_face_value(e)
    facts = facts_for(lowering.scope, e, x)
    found = attempt(lambda: [limit(e, x, at_face_value(end), side, facts) for end, side in ((high, -1), (low, 1))])
    if found is None or not all(map(is_finite, found)):
        raise Unread("no rule evaluates this limit")
    return found[0] - found[1]


def put(lowering: Lowering, e: Expr, values: list[tuple[Expr, Expr]]) -> Expr:
    """With values for variables. A value for sigma^2 is one for sigma."""
    changes = {}
    for variable, value in values:
        if variable is value:
            continue
        if variable.op == "pow" and variable.args[1].is_integer:
            variable, k = variable.args
            value = value.args[0] if value.op == "pow" and value.args[1] is k else value ** (1 / k)
        changes[variable] = value
    names = frozenset().union(*[variable.free for variable in changes if variable.op == "sym"])
    e = opened(lowering, e, names)
    if any(depends(lowering.scope, e, variable) for variable in changes):
        return lowering.opaque(lowering.scope.opaque[min(filter(is_opaque, e.free))][0], e, *changes.values())
    return substitute(e, changes)
