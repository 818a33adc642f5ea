"""Which definition a call uses.

Authors overload p, P, f and pi by the names of their arguments, so p(y | theta) and p(theta | y) are two functions.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symlik.checker.analysis import unhatted
from symlik.checker.families import likelihoods_in
from symlik.checker.names import DENSITIES, LIKELIHOODS, LOG_LIKELIHOODS
from symlik.checker.scope import Definition, symbols_of
from symlik.checker.symbols import is_greek, is_opaque, is_scalar, letter_of, scalar, unmarked
from symlik.kernel.expr import Expr, exp, log
from symlik.latex.reading.syntax import EMPTY, Unread

if TYPE_CHECKING:
    from symlik.checker.calls import Call
    from symlik.checker.lowering import Lowering


def variables_of(definition: Definition) -> list[Expr]:
    body = definition.versions[0]
    return [
        slot
        for slot in definition.slots
        if is_variable(slot)
        and (
            body.free & {*slot.free, *(unmarked(name) for name in slot.free if is_greek(name) or name == scalar("p"))}
            or any(map(is_opaque, body.free))
        )
    ]


def is_variable(slot: Expr) -> bool:
    return (slot.op in ("sym", "item") and bool(symbols_of(slot))) or (
        slot.op == "pow" and slot.args[0].op == "sym" and slot.args[1].is_integer
    )


def main_variable(lowering: Lowering, definition: Definition, body: Expr) -> Expr:
    first = [
        slot
        for slot in definition.slots[: len(definition.shape.partition("|")[0].replace(" ", ",").split(",")) - 1]
        if is_variable(slot)
    ]
    if len(first) != 1:
        raise Unread("it is not clear what this derivative is taken in")
    return first[0]


def lookup(
    lowering: Lowering, found: Call, shape: str, slots: tuple[Expr, ...], implied: bool = True
) -> tuple[Definition, list[tuple[Expr, Expr]]] | None:
    """The definition that a call uses, and the values of its variables."""
    head = found.head
    candidates = list(reversed(lowering.scope.functions.get(head, ())))
    if found.name.stem in DENSITIES and not found.name.subscript.label.lower().startswith("d"):
        twins = [re.sub("^[pPf]", letter, head) for letter in "pP" if head[0] in "pP" and found.name.stem != "pi"]
        candidates += [d for twin in twins if twin != head for d in lowering.scope.functions.get(twin, ())]
        candidates = [d for d in candidates if d.shape == shape and len(d.slots) == len(slots)]
        for is_strict in (True, False):
            for definition in candidates:
                fits = [
                    _fits(lowering, definition, *pair, is_strict, found, len(candidates))
                    for pair in zip(definition.slots, slots, strict=True)
                ]
                if all(fits):
                    return definition, list(zip(definition.slots, slots, strict=True))
        return None
    for definition in candidates or (implied_definitions(lowering, head) if implied else ()):
        variables = variables_of(definition)
        hats = [(unhatted(slot), slot) for slot in slots if is_variable(slot)]
        named, own = symbols_of(*[plain for plain, _ in hats]), symbols_of(*variables)
        if len(hats) == len(slots) and (named >= own or named <= symbols_of(*definition.slots)):
            return definition, hats
        pairs = list(zip(definition.slots, slots, strict=False))
        if (
            pairs
            and all(mine in variables or mine is slot for mine, slot in pairs)
            and (
                shape.startswith(definition.shape)
                or definition.shape.startswith(shape + "|")
                or definition.shape == shape
            )
        ):
            return definition, pairs
    return None


def _fits(
    lowering: Lowering, definition: Definition, own: Expr, slot: Expr, is_strict: bool, found: Call, rivals: int
) -> bool:
    if own is slot:
        return True
    if is_strict or own not in variables_of(definition):
        return False
    stems = [
        {letter_of(name).lower() for name in symbols_of(e) - lowering.scope.survey.indices - {"i"}} for e in (own, slot)
    ]
    if slot.op == "sym" and is_scalar(slot.value) and slot not in lowering.bound.values():
        return False
    if stems[0] == stems[1] or slot in lowering.bound.values():
        return True
    is_plain = slot.op == "sym" and bool(symbols_of(slot))
    scope = lowering.scope
    if (is_plain or slot.op == own.op == "item") and (
        slot.value in scope.laws
        or slot.value.upper() in scope.laws
        or (scope.model and slot.value in scope.model.observed)
    ):
        return False  # f_1(y) is the density of another variable than f_1(x)
    is_marked = "=" in definition.shape or found.name.subscript is not EMPTY
    return rivals == 1 and (not is_plain or is_marked)


def implied_definitions(lowering: Lowering, head: str) -> list[Definition]:
    """A log-likelihood that is used but not defined is the logarithm of the likelihood, and the other way round."""
    scope = lowering.scope
    for names, others, change in (
        (LOG_LIKELIHOODS, LIKELIHOODS, log),
        (LIKELIHOODS, LOG_LIKELIHOODS - LIKELIHOODS, exp),
    ):
        known = [scope.functions[other][-1] for other in sorted(others) if other in scope.functions and other != head]
        if head in names and known:
            last = max(known, key=lambda definition: definition.line)
            return [
                Definition(
                    [change(v) for v in last.versions],
                    last.shape,
                    last.slots,
                    last.line,
                    last.passage,
                    stale=last.stale or (change is exp and last.passage != scope.passage),
                )
            ]
    if scope.model:
        return scope.model.definitions(head)
    stated = likelihoods_in(scope) if head in LIKELIHOODS | LOG_LIKELIHOODS - {"l"} else []
    versions = stated * (head in LIKELIHOODS) + [log(e) for e in stated] * (head in LOG_LIKELIHOODS)
    return [Definition(versions, is_guessed=True)] if versions else []
