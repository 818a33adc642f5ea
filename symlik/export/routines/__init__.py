"""The numerical routines that exported code may need, written once for every language.

They are ordinary Python, in a subset that is read into the program form: assignments, `if`, `while`, `return`,
arithmetic, comparisons, calls, and `lambda x: routine(x, ...)`. A printer leaves out those that its language has.
The record of a function may bring routines of its own.
"""

import ast
import inspect
import math
from dataclasses import replace
from importlib import import_module
from typing import Literal

from symlik.export.program import Assign, If, Parameter, Procedure, Return, Statement, Term, While, name, number
from symlik.kernel.functions import RECORDS
from symlik.kernel.memo import memo

_MODULES = ("rounding", "order", "roots", "modes", "sums", "special")
_CONSTANTS = {"inf": number(math.inf), "nan": number(math.nan), "pi": Term("call", (), "pi")}
_KINDS: dict[str, Literal["real", "sample", "function"]] = {"float": "real", "Sample": "sample", "Curve": "function"}
_KINDS["Span"] = "function"
_OPS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.USub: "neg",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.GtE: ">=",
    ast.Gt: ">",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
}


@memo
def routines() -> dict[str, Procedure]:
    trees = [ast.parse(inspect.getsource(import_module(f"{__name__}.{module}"))) for module in _MODULES]
    found = {node.name: _function(node) for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef)}
    for record in RECORDS.values():
        own = ast.parse("".join(map(inspect.getsource, record.routines))).body
        for k, function in enumerate(_function(node) for node in own if isinstance(node, ast.FunctionDef)):
            text = function.name if k else record.name
            found[text] = replace(function, name=text)
    return found


def _function(node: ast.FunctionDef) -> Procedure:
    parameters = tuple(Parameter(arg.arg, _KINDS[ast.unparse(arg.annotation or arg)]) for arg in node.args.args)
    curves = {parameter.name for parameter in parameters if parameter.kind == "function"}
    summary = ast.get_docstring(node) or ""
    return Procedure(node.name, parameters, _body(node.body[bool(summary) :], curves), summary)


def _body(nodes: list[ast.stmt], curves: set[str]) -> tuple[Statement, ...]:
    return tuple(_statement(node, curves) for node in nodes)


def _statement(node: ast.stmt, curves: set[str]) -> Statement:
    match node:
        case ast.Assign([ast.Name(target)], value):
            return Assign(target, _term(value, curves))
        case ast.If(test, body, otherwise):
            return If(_term(test, curves), _body(body, curves), _body(otherwise, curves))
        case ast.While(test, body, []):
            return While(_term(test, curves), _body(body, curves))
        case ast.Return(ast.expr() as value):
            return Return((_term(value, curves),))
    raise NotImplementedError(f"the program form has no `{ast.unparse(node)}`")


def _term(node: ast.expr, curves: set[str]) -> Term:
    def terms(*nodes: ast.expr) -> tuple[Term, ...]:
        return tuple(_term(part, curves) for part in nodes)

    match node:
        case ast.Constant(int(value) | float(value)):
            return number(value)
        case ast.Name(text) | ast.Attribute(ast.Name("math"), text):
            return _CONSTANTS.get(text, name(text))
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            return Term(_OPS[type(op)], terms(left, right))
        case ast.UnaryOp(unary, operand):
            return Term(_OPS[type(unary)], terms(operand))
        case ast.BoolOp(junction, values):
            return Term(_OPS[type(junction)], terms(*values))
        case ast.Call(ast.Name("item"), [ast.Name(sample), index]):
            return Term("item", terms(index), sample)
        case ast.Call(ast.Name(function) | ast.Attribute(ast.Name("math"), function), args):
            return Term("apply" if function in curves else "call", terms(*args), function)
        case ast.Lambda(_, ast.Call(ast.Name(function), [_, *captured])):
            return Term("closure", terms(*captured), function)
    raise NotImplementedError(f"the program form has no `{ast.unparse(node)}`")
