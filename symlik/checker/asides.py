"""The order in which to read a document: its own, but that a "where ..." comes before the formula that it explains."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from symlik.checker import prose
from symlik.checker.names import name_of
from symlik.checker.prose import Surroundings
from symlik.latex.reading.clauses import MathClause
from symlik.latex.reading.documents import Part

_BOUNDS = frozenset({"<", ">", "\\le", "\\ge", "\\ne", "\\in"})
_EXPLAINS = re.compile(r"\W*(where|here)\b", re.IGNORECASE)
_GOES_ON = re.compile(r"[^§]{0,60}\band\W*")


def reading_order(parts: Sequence[Part], contexts: Mapping[int, Surroundings]) -> list[int]:
    """The positions of the parts. Each aside is marked as one in its context."""
    order: list[int] = []
    formula = chain = 0  # where the last formula starts in `order`, and where its last chain does
    last: tuple[MathClause, Surroundings] | None = None
    for position, part in enumerate(parts):
        context = contexts.get(position)
        if context is None or not isinstance(part, MathClause):
            order.append(position)
            continue
        if last and _is_aside(part, context, *last):
            context.is_aside, is_of_the_row = True, part.display and part.joint != "start"
            order.insert(chain if is_of_the_row else formula, position)
            formula, chain = formula + (not is_of_the_row), chain + 1
        else:
            carries_on = last and not context.lead.strip() and (part.joint != "start" or part.is_continuation)
            formula = formula if carries_on else len(order)
            chain = chain if part.is_continuation else len(order)
            order.append(position)
        last = part, context
    return order


def _could_be_aside(clause: MathClause, context: Surroundings, host: MathClause, before: Surroundings) -> bool:
    lead = context.lead
    if clause.arrow or clause.is_continuation or (context.following and context.following.is_continuation):
        return False
    if prose.DECIDES.search(lead) or prose.EQUIVALENT.fullmatch(lead):
        return False
    nodes = [node for operand in clause.operands if operand.tree for node in operand.tree.walk()]
    is_near = context.sentence == before.sentence or (
        host.display and _EXPLAINS.match(lead) is not None and not _is_a_density(clause)
    )
    return is_near and not any(node.kind in ("derivative", "prime") for node in nodes)


def _is_a_density(clause: MathClause) -> bool:
    return clause.operands[0].text.startswith(("f(", "L(", "l(", "\\ell(", "p("))


def _is_aside(clause: MathClause, context: Surroundings, host: MathClause, before: Surroundings) -> bool:
    if not _could_be_aside(clause, context, host, before):
        return False
    lead, trees = context.lead, [operand.tree for operand in clause.operands if operand.tree]
    is_range = {sign.text for sign in clause.signs} <= _BOUNDS or any(tree.text.startswith(" ,") for tree in trees)
    is_new_display = clause.display and clause.joint == "start"
    if not lead.strip(" ,\n"):
        is_beside = clause.joint == "comma" and is_range and host.signs[0].text not in _BOUNDS
        return is_beside or (before.is_aside and not is_new_display)
    match = prose.ASIDE.fullmatch(lead)
    if match is None:
        is_simple = is_range or any(tree.kind in ("term", "sup") or name_of(tree) for tree in trees[:1])
        is_more = before.is_aside and _GOES_ON.fullmatch(lead) and not prose.FOLLOWS.search(lead)
        return bool(is_more and is_simple and clause.display <= host.display)
    if match["case"]:
        sets_to_zero = host.operands[-1].text == "0" and host.signs[-1].text == "="
        return (is_range and not is_new_display) or not (sets_to_zero or clause.display)
    return not prose.FOLLOWS.search(lead)
