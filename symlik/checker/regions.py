"""One condition that is written as several relations: "x < -c or x > c", "$x \\ge 1$ and $y = 2$"."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symlik.checker.lowering import RELATIONS, readings
from symlik.checker.scope import DocumentScope
from symlik.kernel.expr import Expr
from symlik.latex.reading.clauses import MathClause, Prose
from symlik.latex.reading.documents import Part
from symlik.latex.reading.syntax import Node, Unread

_JOINER = re.compile(r"[\s,]*(and|or)(?: if| when)?\s*")
Joined = list[tuple[str, int]]  # the word before each clause, and its position


def _is_plain(part: Part) -> bool:
    signs = {sign.text for sign in part.signs} if isinstance(part, MathClause) else set()
    return (
        isinstance(part, MathClause)
        and bool(signs)
        and signs <= {*RELATIONS, "\\in"}
        and (len(signs) == 1 or "=" not in signs)
        and all(o.tree for o in part.operands)
    )


def _goes_with(clause: MathClause) -> bool:
    return _is_plain(clause) and not clause.arrow and not (clause.display and clause.joint == "start")


def joined_clauses(parts: Sequence[Part], position: int) -> Joined:
    """The clause at this position and those that "and" or "or" tie to it. Empty if it is no plain condition."""
    found = [("or", position)] * _is_plain(parts[position])
    words = ""
    for at in range(position + 1, min(position + 200, len(parts))) if found else ():
        part = parts[at]
        if isinstance(part, Prose):
            words += part.text
        elif (joiner := _JOINER.fullmatch(words)) and isinstance(part, MathClause) and _goes_with(part):
            found.append((joiner[1], at))
            words = ""
        else:
            break
    return found


def tree_of(parts: Sequence[Part], joined: Joined) -> Node:
    """A group with "," for "and", which binds more tightly than "v" for "or"."""
    relations = []
    for _, position in joined:
        clause = parts[position]
        assert isinstance(clause, MathClause)
        trees = tuple(operand.tree for operand in clause.operands if operand.tree)
        relations.append(Node("relation", " ".join(sign.text for sign in clause.signs), trees))
    return Node("group", " " + "".join("v" if word == "or" else "," for word, _ in joined[1:]) + " ", tuple(relations))


def conditions_of(scope: DocumentScope, tree: Node) -> list[Expr]:
    """Its readings. Empty if it has none."""
    try:
        return readings(scope, lambda lowering: lowering.condition(tree)).versions
    except Unread:
        return []
