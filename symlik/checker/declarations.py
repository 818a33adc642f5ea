"""Clauses that only say what the names are: a distribution, a range, a list of data or the size of a sample."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from symlik.checker import prose
from symlik.checker.distributions import rule_on_distribution
from symlik.checker.families import statements_of
from symlik.checker.lowering import Lowering
from symlik.checker.names import name_of
from symlik.checker.prose import Surroundings
from symlik.checker.report import Ruling
from symlik.checker.scope import INDEX, Definition, DocumentScope, at_face_value
from symlik.checker.symbols import is_decimal
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import Expr, item, num, sym
from symlik.kernel.expr.conditions import conjuncts
from symlik.kernel.numeric.columns import Column
from symlik.latex.reading.clauses import MathClause, Operand, Prose
from symlik.latex.reading.documents import Part
from symlik.latex.reading.syntax import EMPTY, Node, Unread

_DOTS = Node("dots")


def take_survey(scope: DocumentScope, clauses: Iterable[MathClause]) -> None:
    """Find each sample and its size, before the first formula is read."""
    sizes = dict(scope.survey.sizes)
    is_solving = False
    for clause in clauses:
        trees = [operand.tree for operand in (*clause.fellows, clause.operands[0]) if operand.tree]
        subject = trees[-1].args[0] if trees and trees[-1].kind == "sup" else trees[-1] if trees else EMPTY
        if (name := name_of(subject)) and not name.accent and clause.signs and clause.signs[0].text in ("=", ":="):
            right = clause.operands[1].tree
            if right is None or (right.kind != "number" and not (is_solving and clause.display) and not clause.arrow):
                scope.survey.named.add(name.plain)
        is_solving = bool(clause.signs) and name is None
        for row in (
            trees,
            *(
                node.args
                for o in clause.operands
                if o.tree
                for node in o.tree.walk()
                if node.kind in ("group", "term", "terms")
            ),
        ):
            if _DOTS in row[:-1] and (last := name_of(row[row.index(_DOTS) + 1])) and last.subscript is not EMPTY:
                sizes[last.stem] = sizes.get(last.stem) or last.subscript
    if scope.model:
        scope.model.furnish(scope)
    for column, size in sorted(sizes.items(), key=lambda pair: pair[1] is None):
        is_capital = (
            len(column) == 1 and column.isupper() and (column.lower() in sizes or column.lower() in scope.sizes)
        )
        if column not in scope.sizes and not is_capital and column != "H":
            try:
                scope.sizes[column] = scope.size_of(column) if size is None else Lowering(scope, {}).expr(size)
            except (Unread, ArithmeticError):
                scope.sizes[column] = sym("n")


def declare(scope: DocumentScope, clause: MathClause, context: Surroundings) -> Ruling | None:
    sign, right = clause.signs[0].text, clause.operands[1].tree
    subjects = [operand.tree for operand in (*clause.fellows, clause.operands[0]) if operand.tree not in (None, _DOTS)]
    is_list = right is not None and right.kind == "group" and len(right.args) > 1 and "|" not in right.text
    if (
        not (sign in ("\\sim", "\\in", "\\to") or (sign == "=" and is_list and len(clause.signs) == 1))
        or not subjects
        or subjects[-1] is None
    ):
        return None
    if (
        sign == "\\to"
        and not name_of(subjects[-1])
        or (sign == "\\to" and right and right.kind != "infinity" and right.kind != "number" and not name_of(right))
    ):
        return None
    if len(clause.signs) > 1 and sign == "\\to":
        return None
    lowering = Lowering(scope, {})
    try:
        for subject in subjects if right else ():
            assert subject is not None and right is not None
            if sign == "\\sim" and (ruling := rule_on_distribution(scope, subject, right, context)):
                return ruling
            if sign == "\\sim":
                _distribution(lowering, subject, right, context)
            elif sign == "\\in" or (sign == "=" and right.text[0] == " " and _DOTS in right.args):
                _range(lowering, subject, right, context)
            elif sign == "=":
                _data(lowering, subject, right)
    except (Unread, ArithmeticError) as trouble:
        if sign == "\\sim" and name_of(subjects[-1]) is None and subjects[-1].text[1:2] != ",":
            return Ruling("unchecked", f"it is not read: {trouble}")
    return Ruling(
        "given",
        {"\\sim": "a model", "\\in": "a condition", "\\to": "a limit that is being taken"}.get(
            sign, "a list of values"
        ),
    )


def note_moments(scope: DocumentScope, parts: Sequence[Part]) -> None:
    """ "... with mean $m$ and variance $v$"."""
    match parts:
        case [
            Prose(first),
            MathClause([Operand(tree=Node() as mean)]),
            Prose(second),
            MathClause([Operand(tree=Node() as variance)]),
        ]:
            if re.search(r"(mean|expectation|expected value)\s*$", first) and re.fullmatch(
                r"\W*and (common |finite )?variance\s*", second
            ):
                with suppress(Unread, ArithmeticError):
                    scope.moments = {"E": Lowering(scope, {}).expr(mean), "Var": Lowering(scope, {}).expr(variance)}


def _generic(lowering: Lowering, subject: Node) -> Expr:
    """x_1, ..., x_n stand for every observation."""
    x = lowering.expr(subject)
    return item(x.value, INDEX) if x.op == "item" else x


def _distribution(lowering: Lowering, subject: Node, family: Node, context: Surroundings) -> None:
    scope, x = lowering.scope, _generic(lowering, subject)
    if x.op not in ("sym", "item"):
        return
    statements = statements_of(lowering, x, family)
    is_one_of_two = context.says(prose.HYPOTHESES) or (x.value in scope.laws and scope.laws[x.value] != statements)
    scope.laws[x.value] = [] if is_one_of_two else statements
    scope.scalars.add(x.value)
    if x in scope.noise and statements and statements[0].family == "Normal":
        y, mean = scope.noise[x]
        scope.laws[x.value] = []
        scope.laws[y.value] = [
            replace(
                s,
                variables=(y,),
                density=substitute(s.density, {x: y - mean}),
                arguments=(("mu", mean + s.arguments[0][1]), s.arguments[1]),
            )
            for s in statements
        ]
    if statements and not scope.model:
        shared = set.intersection(*[{*conjuncts(s.support), *conjuncts(s.space)} for s in statements])
        for condition in sorted(shared, key=str) if not is_one_of_two else ():
            scope.assume(at_face_value(condition), False)
        scope.scalars |= statements[0].density.free
        if statements[0].support.op == "true":
            scope.real |= {x.value, x.value.lower()} | statements[0].arguments[0][1].free
            scope.real -= {name for name in scope.real if is_decimal(name)}


def _range(lowering: Lowering, subject: Node, place: Node, context: Surroundings) -> None:
    x = _generic(lowering, subject)
    if not (x.op == "sym" and x.value in lowering.scope.survey.indices):
        is_case = prose.CASE.search(context.lead[-30:]) is not None and place.text[0] in "(["
        lowering.scope.assume(lowering.membership(x, place), is_case)


def _data(lowering: Lowering, subject: Node, values: Node) -> None:
    name, scope = name_of(subject), lowering.scope
    column = lowering.column(name.stem) if name and name.subscript is EMPTY else None
    entries = [at_face_value(lowering.expr(part)) for part in values.args]
    if column and all(entry.op == "num" for entry in entries):
        scope.data[column] = Column.of(entry.value for entry in entries)
        if (size := scope.size_of(column)).op == "sym":
            scope.values[size] = Definition([num(len(entries))], line=1)
