"""The problem in plain text, for comments and error messages."""

from collections.abc import Iterator, Mapping, Sequence

from symlik.export.arithmetic import Arithmetic
from symlik.export.printers.base import inert
from symlik.export.printers.terms import TermPrinter
from symlik.export.program import Term, call, name
from symlik.kernel.expr import AGGREGATES, ONE, Expr, num
from symlik.kernel.expr.conditions import TRUE, branches_of, conjuncts
from symlik.kernel.numeric.columns import Column, Values
from symlik.models.problem import Problem
from symlik.models.statement import Statement

DOUBLES = "It runs in doubles, and may differ from the exact answer only within rounding of a boundary."
_AGGREGATES = {"greatest": "max", "least": "min"}
_KEYWORDS = {"sd", "variance", "rate", "mean", "scale"}
_AMBIGUOUS = {"Normal", "LogNormal", "Exponential", "Gamma"}


class _Plain(TermPrinter):
    spellings = {"==": "=", "not": "not "}
    calls = {"pi": "pi"}

    def print_item(self, t: Term) -> str:
        return f"{t.value}[{self.term(t.args[0])}]"


class _Words(Arithmetic):
    def compound(self, e: Expr) -> Term:
        if e.op == "whole":
            return name(f"{text_of(e.args[0])} is an integer")
        if e.op == "every":
            return name(f"{text_of(e.args[0])}, for all {text_of(e.args[1])}")
        if e.op == "cases":
            parts = [text_of(v) + (" otherwise" if c is TRUE else f" if {text_of(c)}") for v, c in branches_of(e)]
            return name(f"({', '.join(parts)})")
        body, variable, low, high, *rank = map(self.term, e.args)
        if e.op in AGGREGATES and e.args[2] is ONE and "item" in e.args[0].ops:
            return call(_AGGREGATES.get(e.op, e.op), body, *rank)
        span = name(f"{_PRINTER.term(variable)} = {_PRINTER.term(low)}..{_PRINTER.term(high)}")
        return call(e.op, body, span, *rank)


_PRINTER = _Plain()


def text_of(e: Expr) -> str:
    return _PRINTER.term(_Words().term(e))


def statement_text(statement: Statement) -> str:
    variables = ", ".join(map(text_of, statement.variables))
    if statement.entries:
        arguments = [f"{text_of(value)}: {text_of(p)}" for value, p in statement.entries]
    elif statement.arguments:
        roles = _KEYWORDS if statement.family in _AMBIGUOUS else ()
        arguments = [f"{role}={text_of(e)}" if role in roles else text_of(e) for role, e in statement.arguments]
    else:
        arguments = [text_of(statement.density), *[text_of(c) for c in conjuncts(statement.support)]]
    law = f"{statement.family}({', '.join(arguments)})"
    law = law if statement.event is None else f"Censored({law}, {text_of(statement.event)})"
    text = f"({variables}) ~ {law}" if len(statement.variables) > 1 else f"{variables} ~ {law}"
    if statement.index is not None and statement.size is not None:
        text += f", {text_of(statement.index)} = 1..{text_of(statement.size)}"
    return text


def header(problem: Problem, kind: str, parts: Mapping[str, Sequence[str]], values: Values) -> tuple[str, ...]:
    """The comment that opens a file. Each part is a label and its lines."""
    title = problem.title.strip()
    # The title is not in the first two lines, where Python would take "coding: ..." for the file's encoding.
    parts = {
        "Problem": [title] if title else [],
        **parts,
        "Fixed values": [", ".join(_assignments(values))] if values else [],
    }
    body = [
        row
        for label, lines in parts.items()
        if lines
        for row in (f"{inert(label)}:", *[f"    {inert(s)}" for s in lines])
    ]
    return (f"{inert(kind)}, derived and proved by symlik.", "", *body, "", DOUBLES)


def _assignments(values: Values) -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, Column):
            yield f"{key} = [{', '.join(text_of(num(value[k])) for k in range(len(value)))}]"
        else:
            yield f"{key} = {text_of(value)}"
