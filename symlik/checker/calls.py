"""A letter before brackets: a product, a function that the author defined, a standard function or a probability."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from symlik.checker import probability
from symlik.checker.analysis import opened, put, slope, unhatted
from symlik.checker.families import chi_squared_freedom
from symlik.checker.names import DENSITIES, LIKELIHOODS, LOG_LIKELIHOODS, Name, name_of
from symlik.checker.overloads import implied_definitions, is_variable, lookup, main_variable
from symlik.checker.scope import DUMMY, Definition, symbols_of
from symlik.checker.symbols import opaque
from symlik.kernel.expr import PI, Expr, exp, log, sqrt, sym
from symlik.kernel.expr.conditions import indicator
from symlik.kernel.functions import call
from symlik.kernel.functions.derived import DERIVED
from symlik.latex.commands import NAMED_LETTERS
from symlik.latex.reading.syntax import EMPTY, Node, Unread

if TYPE_CHECKING:
    from symlik.checker.lowering import Lowering

_USUAL_FUNCTIONS = LIKELIHOODS | LOG_LIKELIHOODS | {"f", "F", "g", "P", "E", "Var", "Lambda", "J", "I", "G"}
_STANDARD: dict[str, Callable[[Expr], Expr]] = {
    "Gamma": lambda x: call("gamma", x),
    "Q": lambda x: call("Q", x),
    "Phi": lambda x: call("Q", -x),
    "phi": lambda x: exp(-(x**2) / 2) / sqrt(2 * PI),
    "psi": DERIVED["digamma"],
    "erf": DERIVED["erf"],
    "erfc": DERIVED["erfc"],
    "sgn": lambda x: call("sign", x),
    "sign": lambda x: call("sign", x),
    "logit": lambda p: log(p) - log(1 - p),
}
_INVERSES: dict[str, Callable[[Expr], Expr]] = {"Q": lambda p: call("Qinv", p), "Phi": lambda p: -call("Qinv", p)}
_INDICATORS = frozenset({"bb1", "bbI", "I", "1", "chi", "Ind"})


class Call(NamedTuple):
    name: Name
    group: Node  # its brackets, with the arguments
    power: Node = EMPTY  # of the function, as in Q^{-1}(p), or of its value
    postfix: Node = EMPTY

    @property
    def subjects(self) -> tuple[Node, ...]:
        """The arguments before the bar."""
        return self.group.args[: len(re.split("[|;]", self.group.text[1:-1])[0]) + 1]

    @property
    def given(self) -> tuple[Node, ...]:
        return self.group.args[len(self.subjects) :]

    @property
    def head(self) -> str:
        return self.name.plain + (self.name.accent if self.name.accent != "bold" else "") + self.name.tag


def parse_call(lowering: Lowering, row: Sequence[Node], at: int, alone: bool = False) -> Call | None:
    """The call that starts at `at`, unless that is a product. A left side that stands `alone` is seldom one."""
    if at + 1 >= len(row):
        return None
    head, group, power, postfix = row[at], row[at + 1], EMPTY, EMPTY
    if head.kind == "sup" and name_of(head) is None:
        head, power = head.args
    if group.kind == "sup":
        group, postfix = group.args
    name = Name("1") if head == Node("number", "1") else name_of(head)
    if name is None or group.kind != "group" or group.text[0] not in "([{":
        return None
    found = Call(name, group, power, postfix)
    return found if _is_call(lowering, found, alone) else None


def _is_call(lowering: Lowering, found: Call, alone: bool) -> bool:
    scope, name, inside = lowering.scope, found.name, found.group.args[0]
    if len(found.group.args) > 1 or inside.kind in ("relation", "words"):
        return True
    is_number = (
        found.head in scope.scalars
        or name.stem in lowering.bound
        or name.stem == "1"
        or bool(lowering.column(name.stem))
    )
    is_number |= scope.model is not None and found.head in scope.model.names
    is_simple = (
        name_of(inside.args[0] if inside.kind == "sup" else inside) is not None or inside.kind == "number"
    ) and found.postfix is EMPTY
    if name.stem in ("p", "pi"):
        return is_simple and found.power is EMPTY and (inside.kind != "number" or not is_number)
    if is_number:
        return (
            is_simple
            and found.power is EMPTY
            and (found.head in scope.functions or alone and name.stem != "1")
            or (name.stem == "Gamma")
        )
    if found.head in scope.functions or name.primes or name.stem in _STANDARD or name.stem in _USUAL_FUNCTIONS:
        return True
    is_word = len(name.stem) > 1 and name.stem.lower() not in NAMED_LETTERS
    return is_word or (is_simple and found.power is EMPTY and (alone or name.stem not in "nkmaxyb"))


def call_at(lowering: Lowering, row: Sequence[Node], at: int) -> tuple[Expr, int] | None:
    head = row[at]
    if head.kind == "sub" and head.args[0].text in _INDICATORS and head.args[1].kind in ("relation", "group"):
        if (
            parse_call(lowering, row, at)
            and head.args[1].kind == "group"
            and head.args[1].text[0] in "(["
            and len(head.args[1].args) == 2
        ):
            return indicator(lowering.membership(lowering.expr(row[at + 1]), head.args[1])), at + 2
        return indicator(lowering.condition(head.args[1])), at + 1
    if (
        (freedom := chi_squared_freedom(head))
        and freedom.kind != "group"
        and row[at + 1 : at + 2]
        and row[at + 1].text == "()"
    ):
        quantile = lowering.choose("chi-squared quantile", ["gamma_pinv", "gamma_qinv"])
        return 2 * call(quantile, lowering.expr(freedom) / 2, lowering.expr(row[at + 1])), at + 2
    found = parse_call(lowering, row, at)
    if found is None:
        return None
    if (value := _distribution_function(lowering, found)) is not None:
        pass
    elif found.power.kind == "terms" and found.name.stem in _INVERSES:
        value = _INVERSES[found.name.stem](lowering.expr(found.group))
    elif found.power.kind == "group" and found.power.label.isdigit():
        value = _value(lowering, found._replace(name=found.name._replace(primes=min(int(found.power.label), 4))))
    elif found.power is EMPTY or found.power.kind == "number":
        value = _value(lowering, found) ** (1 if found.power is EMPTY else lowering.expr(found.power))
    else:
        raise Unread("an inverse function is not read")
    return value if found.postfix is EMPTY else lowering.raised(value, found.postfix), at + 2


def _distribution_function(lowering: Lowering, found: Call) -> Expr | None:
    """G_a(x) of a gamma variable and I_x(a, b) of a beta one, their inverses, and the upper tail with a bar."""
    survey, name, is_inverse = lowering.scope.survey, found.name, found.power.kind == "terms"
    if name.subscript is EMPTY or found.head in lowering.scope.functions or not (is_inverse or found.power is EMPTY):
        return None
    if name.stem == "G" and survey.has_gamma_cdf and len(found.group.args) == 1:
        function = "gamma_" + "pq"[name.accent == "bar"] + "inv" * is_inverse
        return call(function, lowering.expr(name.subscript), lowering.expr(found.group))
    if name.stem == "I" and survey.has_beta_cdf and found.group.text == "(,)":
        return call("beta_inv" if is_inverse else "beta_i", *map(lowering.expr, (*found.group.args, name.subscript)))
    return None


def signature(lowering: Lowering, found: Call) -> tuple[str, tuple[Expr, ...]]:
    """The separators and fixed words of the arguments, and what varies among them."""
    shape, slots = "", []
    for separator, node in zip(" " + found.group.text[1:-1].replace(";", "|"), found.group.args, strict=True):
        shape += separator
        if node.kind == "relation" and len(node.args) == 2 and (subject := name_of(node.args[0])):
            shape += subject.stem.lower() + node.text
            node = node.args[1]
        try:
            slots.append(lowering.expr(node))
        except Unread:
            slots.append(sym(opaque(repr(node))))
    return shape, tuple(slots)


def _value(lowering: Lowering, found: Call) -> Expr:
    name, args = found.name, found.group.args
    if name.stem in _INDICATORS and any(arg.kind == "relation" for arg in args):
        return indicator(lowering.condition(found.group))
    if found.head not in lowering.scope.functions and name.subscript is EMPTY and not name.accent:
        if name.stem in _STANDARD and len(args) == 1 and not (name.primes and name.stem not in ("psi", "Gamma")):
            x = lowering.expr(args[0])
            if not name.primes:
                return _STANDARD[name.stem](x)
            return put(lowering, slope(lowering, _STANDARD[name.stem](DUMMY), DUMMY), [(DUMMY, x)])
        if name.stem in ("B", "Beta") and found.group.text[1:-1] == ",":
            return DERIVED["beta"](*map(lowering.expr, args))
        if name.stem == "C" and found.group.text == "(,)":
            return call("binomial", *map(lowering.expr, args))
    shape, slots = signature(lowering, found)
    defined = lookup(lowering, found, shape, slots)
    if defined is None and (plain := re.sub(r"(?<=\|)(.*?)[a-z]+=", r"\1", shape)) != shape:  # p(y | p = 0.5)
        defined = lookup(lowering, found, plain, slots)
    if defined is not None:
        definition, pairs = defined
        body = _body(lowering, found.head, definition)
        for _ in range(name.primes):
            body = slope(lowering, body, main_variable(lowering, definition, body))
        return put(lowering, body, pairs)
    if (
        sym(found.head) in lowering.scope.values
        and name.stem in _USUAL_FUNCTIONS - DENSITIES
        and all(map(is_variable, slots))
    ):
        body = opened(lowering, sym(found.head), symbols_of(*map(unhatted, slots)))
        for _ in range(name.primes):
            body = slope(lowering, body, unhatted(slots[0]))
        return put(lowering, body, [(unhatted(slot), slot) for slot in slots])
    unknown = unknown_quantity(lowering, found, shape, slots)
    if (
        unknown not in lowering.scope.values
        and (other := _complement(lowering, found))
        and other in lowering.scope.values
    ):
        return 1 - other
    if unknown not in lowering.scope.values:
        with suppress(Unread):
            if (value := probability.value_of(lowering, found)) is not None:
                lowering.used.add(found.head)
                return value
    return unknown


def _complement(lowering: Lowering, found: Call) -> Expr | None:
    """P(D), for P(D^c)."""
    event = found.subjects[0]
    is_negated = (event.kind == "sup" and event.args[1].label == "c") or (event.kind, event.text) == ("accent", "bar")
    if found.head != "P" or len(found.subjects) > 1 or not is_negated:
        return None
    other = found._replace(group=found.group._replace(args=(event.args[0], *found.given)))
    return unknown_quantity(lowering, other, *signature(lowering, other))


def unknown_quantity(lowering: Lowering, found: Call, shape: str, slots: tuple[Expr, ...]) -> Expr:
    head = "P" if found.head == "p" else found.head
    return lowering.opaque(head + "'" * found.name.primes + "(…) " + shape, *slots)


def _body(lowering: Lowering, head: str, definition: Definition) -> Expr:
    lowering.is_distant |= definition.line > 0 and definition.passage != lowering.scope.passage
    lowering.is_stale |= definition.stale or (definition.is_guessed)
    lowering.used.add(head)
    return lowering.choose((head, definition.line, definition.shape), definition.versions)


def bare_function(lowering: Lowering, name: Name) -> Expr | None:
    """A function without its arguments, as in dL/dp."""
    scope, head = lowering.scope, name.plain
    if (
        name.accent
        or head in scope.scalars
        or name.stem in DENSITIES - {"f"}
        or name.stem == "I"
        and head not in scope.functions
        or (scope.model and head in scope.model.names)
    ):
        return None
    known = scope.functions.get(head) or (implied_definitions(lowering, head) if sym(head) not in scope.values else [])
    if not known:
        return None
    body = _body(lowering, head, known[-1])
    for _ in range(name.primes):
        body = slope(lowering, body, main_variable(lowering, known[-1], body))
    return body
