"""The one program form that an answer is lowered to, and that every language is printed from.

Every value is a double, a sample of doubles, or a function of one or two doubles.

    op                      value              args
    number                  int or float
    name                    name
    + - * / ^ neg                              operands
    < <= == != >= >                            (left, right)
    and or not                                 conditions
    call                    function           arguments: a primitive, a routine, or a function of the program
    closure                 function           its last arguments; the others are left open
    apply                   parameter          the arguments, for a parameter that is a function
    item                    sample             (index,), counted from 1
    over                    (kind, samples)    (body, size): a reduction over whole samples
    entry                   sample             the current one, in the body of an `over`
    range                   (kind, index)      (body, low, high): a reduction over low..high

The kinds of reduction are sum, product, max, min and all.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Literal, NamedTuple

RELATIONS = ("<", "<=", "==", "!=", ">=", ">")
REDUCTIONS = ("over", "range")


class Term(NamedTuple):
    op: str
    args: tuple[Term, ...] = ()
    value: Any = None

    def walk(self) -> Iterator[Term]:
        yield self
        for arg in self.args:
            yield from arg.walk()


def number(value: float) -> Term:
    return Term("neg", (number(-value),)) if value < 0 else Term("number", (), value)


def name(text: str) -> Term:
    return Term("name", (), text)


def call(function: str, *args: Term) -> Term:
    return Term("call", args, function)


def operation(op: str, *args: Term) -> Term:
    return args[0] if op in ("and", "or") and len(args) == 1 else Term(op, args)


@dataclass(frozen=True)
class Assign:
    target: str
    value: Term


@dataclass(frozen=True)
class If:
    condition: Term
    body: tuple[Statement, ...]
    otherwise: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class While:
    condition: Term
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class Return:
    values: tuple[Term, ...]


Failure = Literal["invalid", "no_estimate", "not_covered"]


@dataclass(frozen=True)
class Fail:
    kind: Failure
    message: str


@dataclass(frozen=True)
class Remark:
    text: str


Statement = Assign | If | While | Return | Fail | Remark


class Parameter(NamedTuple):
    name: str
    kind: Literal["real", "sample", "function"] = "real"


@dataclass(frozen=True)
class Procedure:
    """A public function checks its arguments and may fail. Any other returns one number.

    In a function of the answer there is no `otherwise`, the body of an `If` never runs past its end, and no path
    assigns a name twice. That is what lets NumPy run all the branches at once.
    """

    name: str
    parameters: tuple[Parameter, ...]
    body: tuple[Statement, ...]
    summary: str = ""
    is_public: bool = False
    sizes: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each size that is read from samples, with those samples
    keys: tuple[str, ...] = ()  # what its results are called, if it returns them by name
    is_decision: bool = False  # it returns 1 or 0

    @property
    def variables(self) -> list[str]:
        """Its parameters, sizes, local variables and indices."""
        found = [parameter.name for parameter in self.parameters] + [size for size, _ in self.sizes]
        found += [statement.target for statement in statements_in(self.body) if isinstance(statement, Assign)]
        return list(dict.fromkeys(found + [term.value[1] for term in terms_in(self.body) if term.op == "range"]))


@dataclass(frozen=True)
class Program:
    functions: tuple[Procedure, ...]
    header: tuple[str, ...] = ()  # lines of plain text
    prefix: str = "symlik"


def statements_in(body: Iterable[Statement]) -> Iterator[Statement]:
    for statement in body:
        yield statement
        if isinstance(statement, If | While):
            yield from statements_in(statement.body)
        if isinstance(statement, If):
            yield from statements_in(statement.otherwise)


def terms_in(body: Iterable[Statement]) -> Iterator[Term]:
    for statement in statements_in(body):
        match statement:
            case Assign(_, term) | If(term) | While(term):
                yield from term.walk()
            case Return(values):
                yield from (term for value in values for term in value.walk())


def names_read(terms: Iterable[Term]) -> list[str]:
    """The variables and samples that the terms themselves read, in order."""
    return list(dict.fromkeys(term.value for term in terms if term.op in ("name", "item", "entry", "apply")))


def rewritten(body: Iterable[Statement], change: Callable[[Term], Term]) -> tuple[Statement, ...]:
    """With `change` applied to every term, arguments first."""

    def term(t: Term) -> Term:
        return change(t._replace(args=tuple(map(term, t.args))))

    def statement(s: Statement) -> Statement:
        match s:
            case Assign():
                return replace(s, value=term(s.value))
            case If():
                return If(term(s.condition), rewritten(s.body, change), rewritten(s.otherwise, change))
            case While():
                return While(term(s.condition), rewritten(s.body, change))
            case Return():
                return Return(tuple(map(term, s.values)))
        return s

    return tuple(map(statement, body))


def without(unwanted: Container[Statement], body: Iterable[Statement]) -> tuple[Statement, ...]:
    kept = [s for s in body if not (isinstance(s, Assign) and s in unwanted)]
    return tuple(replace(s, body=without(unwanted, s.body)) if isinstance(s, If) else s for s in kept)


def unused_name(stem: str, taken: Container[str]) -> str:
    return next(text for k in count(1) if (text := stem if k == 1 else f"{stem}_{k}") not in taken)
