"""The case that a sentence is about: "If k = 0 or k = n, ...", "when the x_i are all equal, ..."."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symlik.checker import prose
from symlik.checker.inequalities import joined
from symlik.checker.lowering import RELATIONS
from symlik.checker.prose import Surroundings
from symlik.checker.report import Ruling
from symlik.checker.scope import INDEX, DocumentScope
from symlik.checker.sides import Side
from symlik.checker.symbols import estimated, is_opaque
from symlik.checker.targets import statistic_of, target_of
from symlik.checker.thresholds import TWO_SIDED
from symlik.kernel.expr import Expr, item
from symlik.kernel.expr.conditions import eq, gt, negate, whole
from symlik.kernel.functions import aggregate
from symlik.latex.reading.clauses import MathClause, Prose
from symlik.latex.reading.documents import Part

_OPENS = re.compile(
    r"(?:^|[.:;,] |\b(?:and|but|so|then) )\W*(?:if|when|provided(?: that)?|in the case(?: that| where)?)\s*$",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"\W*(?:(?:and )?§ is (?:not )?an integer\W*)?(?:and|(?P<or>or)(?: if)?)?\W*")
_IS_WHOLE = re.compile(r"\s*is (not )?(?:an integer|a whole number)")
_ALL_EQUAL = re.compile(r"\s*(?:are|be) (not )?(?:all )?(?:equal|the same)\b(?! to)")


def suppose(scope: DocumentScope, clause: MathClause, context: Surroundings, is_open: bool) -> Ruling | None:
    """Take in the clause if it is part of the "if" that its sentence starts with. `is_open` if the last clause was."""
    goes_on = _GOES_ON.fullmatch(context.lead) if is_open else None
    signs = [sign.text for sign in clause.signs]
    leads_on = (context.following and context.following.arrow) or prose.EQUIVALENT.fullmatch(context.after)
    if (
        not (goes_on or _OPENS.search(context.lead))
        or clause.arrow
        or leads_on
        or not set(signs) <= RELATIONS.keys() - set(TWO_SIDED)
    ):
        return None
    sides = [Side.read(operand, scope) for operand in clause.operands]
    if any(not s.versions or s.functions or s.contains("derivative", "prime") for s in sides):
        return None
    condition = joined(sides, signs)[0]
    is_on_constants = scope.model is not None and not condition.free & scope.model.observed
    if (context.says(prose.DECIDES) or prose.DECIDES.search(context.after)) and not is_on_constants:
        return None
    if (
        not condition.free
        or any(is_opaque(name) or estimated(name) for name in condition.free)
        or (set(signs) != {"="} and "=" in signs)
    ):
        return None
    if goes_on and goes_on["or"]:
        scope.suppose_otherwise()
    scope.suppose(condition)
    target = (target_of(sides[0], scope) or statistic_of(sides[0], scope)) if signs == ["="] else None
    if target and target.call is None and len(scope.cases_at_hand) == 1:
        target.define(scope, sides[1].versions, clause.signs[0].token.line, is_passing=True)
    return Ruling("given", "a case")


def suppose_in_words(scope: DocumentScope, parts: Sequence[Part]) -> None:
    """A formula with no sign, of which the next words say something."""
    match parts:
        case [Prose(before), MathClause([operand]), Prose(" is " | " are " | " equals "), MathClause([other])] if (
            re.search(r"\b([Ii]f|[Ww]hen)( every| all( the)?)? $", before)
        ):
            found, level = Side.read(operand, scope).versions, Side.read(other, scope).versions
            if found and level:
                scope.suppose(eq(found[0], level[0]))
        case [Prose(before), MathClause([operand]), Prose(after), *_] if re.search(
            r"\b([Ii]f|[Ww]hen|and|[Ss]uppose that)\b( all)?( the)? *$", before
        ):
            found = Side.read(operand, scope).versions
            if found and (said := _IS_WHOLE.match(after)):
                scope.suppose(negate(whole(found[0])) if said[1] else whole(found[0]))
            elif found and found[0].op == "item" and (said := _ALL_EQUAL.match(after)):
                scope.suppose(_spread(scope, found[0].value, bool(said[1])))


def _spread(scope: DocumentScope, column: str, is_positive: bool) -> Expr:
    ends = [aggregate(op, item(column, INDEX), INDEX, scope.size_of(column)) for op in ("greatest", "least")]
    return (gt if is_positive else eq)(*ends)
