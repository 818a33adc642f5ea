"""A syntax tree as expressions: one for each way in which a careful reader might take it.

`\\log 2\\pi x`, `1/2n` and `\\prod_i f_i \\cdot g` can each be read in two ways. Every such place is a choice, and
`readings` runs through the choices, the usual one first. A step is wrong only if it is so in every reading.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from symlik.checker import analysis, terms
from symlik.checker.calls import bare_function
from symlik.checker.names import Name, is_transpose, name_of, with_accent_inside
from symlik.checker.scope import INDEX, MAX_VERSIONS, DocumentScope
from symlik.checker.symbols import CONSTANT, decimal, estimate, opaque, scalar
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, ONE, PI, UNDEFINED, ZERO, E, Expr, conditions, is_finite, item, num, sqrt, sym
from symlik.kernel.expr import node as raw
from symlik.kernel.functions import aggregate, call, total
from symlik.latex.reading.syntax import EMPTY, Node, Unread

_T = TypeVar("_T")
_MAX_READINGS = 24
_MAX_DIGITS = 400
RELATIONS = {
    "=": "eq",
    "<": "lt",
    ">": "gt",
    "\\le": "le",
    "\\ge": "ge",
    "\\ne": "ne",
    "\\gtrless": "gt",
    "\\lessgtr": "lt",
}
_SLACK = frozenset({"const", "constant", "constants", "cst"})


@dataclass
class Readings:
    versions: list[Expr]
    is_stale: bool = False  # it uses a definition from an earlier problem
    is_distant: bool = False  # or one from under an earlier heading
    names: set[str] = field(default_factory=set)  # the functions that it uses


def readings(scope: DocumentScope, work: Callable[[Lowering], Expr]) -> Readings:
    """Raises Unread if there is none."""
    found, trouble = Readings([]), None
    pending: list[dict[Hashable, int]] = [{}]
    for choices in pending:
        lowering = Lowering(scope, choices)
        try:
            e = work(lowering)
            found.versions += [e] * (e not in found.versions)
            found.is_stale |= lowering.is_stale
            found.is_distant |= lowering.is_distant
            found.names |= lowering.used
        except (Unread, Unsolved, ArithmeticError) as error:
            trouble = trouble or error
        for key, count in lowering.offered.items():
            options = [{**choices, key: k} for k in range(1, count) if key not in choices]
            pending += [option for option in options if option not in pending and len(pending) < _MAX_READINGS]
    if not found.versions:
        raise trouble if isinstance(trouble, Unread) else Unread(str(trouble))
    del found.versions[2 * MAX_VERSIONS :]
    return found


class Lowering:
    def __init__(self, scope: DocumentScope, choices: dict[Hashable, int]) -> None:
        self.scope, self.choices = scope, choices
        self.offered: dict[Hashable, int] = {}
        self.bound: dict[str, Expr] = {}  # the variables of the sums and integrals around this place
        self.implicit: Expr | None = None  # the index of a sum that leaves it out, as in \sum x^2
        self.is_stale = self.is_distant = False
        self.in_event = False  # as in P(K >= k), where the two differ
        self.used: set[str] = set()

    def choose(self, key: Hashable, options: Sequence[_T]) -> _T:
        if len(options) > 1:
            self.offered[key] = len(options)
        return options[min(self.choices.get(key, 0), len(options) - 1)]

    def as_taken(self, e: Expr) -> Expr:
        """What the author took it to be, if that was a slip."""
        return self.choose(("slip", e), [*self.scope.slips[e], e]) if e in self.scope.slips else e

    @contextmanager
    def binding(self, name: str, variable: Expr) -> Iterator[None]:
        outer, self.bound = self.bound, {**self.bound, name: variable}
        try:
            yield
        finally:
            self.bound = outer

    def end(self, node: Node) -> Expr:
        """An expression, or an infinity."""
        if node.kind == "terms" and len(node.args) == 1 and node.args[0].kind == "infinity":
            return -INF
        return INF if node.kind == "infinity" else self.expr(node)

    def expr(self, node: Node) -> Expr:
        node = with_accent_inside(node)
        if name := name_of(node):
            return self.symbol(name)
        kind, args = node.kind, node.args
        if kind == "number":
            if len(node.text) > _MAX_DIGITS:
                raise Unread(f"a number has more than {_MAX_DIGITS} digits")
            return sym(decimal(node.text)) if "." in node.text else num(int(node.text))
        if kind == "terms":
            return terms.lower_sum(self, node)
        if kind in ("term", "derivative", "operator"):
            return terms.lower_term(self, node.factors)
        if kind == "sup":
            return self.raised(self.expr(args[0]) if not is_transpose(node) else ZERO, args[1])
        if kind == "binomial" and args[1].kind == "group" and len(args[1].args) > 1:
            counts = [Node("factorial", "", (part,)) if part.kind != "dots" else part for part in args[1].args]
            return call("factorial", self.expr(args[0])) / terms.lower_term(self, counts)
        if kind in _PLAIN:
            return _PLAIN[kind](*map(self.expr, args))
        if kind == "group":
            return self.group(node)
        if kind == "cases":
            pairs = zip(args[::2], args[1::2], strict=True)
            return conditions.cases(
                *[(UNDEFINED if v.kind == "infinity" else self.expr(v), self.condition(c)) for v, c in pairs]
            )
        if kind in ("integral", "at"):
            return analysis.integral(self, node) if kind == "integral" else analysis.evaluated(self, node)
        if kind == "accent" and node.text == "bar":
            return terms.mean_of(self, args[0])
        if kind == "accent" and node.text == "hat":  # by invariance, the function of the estimates
            e, scope = self.expr(args[0]), self.scope
            return substitute(e, {sym(n): estimate(n) for n in e.free if estimate(n) in scope.values})
        if kind == "words":
            return CONSTANT if node.text.partition(" ")[0].strip("(.") in (*_SLACK, "terms") else self.opaque(node.text)
        raise Unread(_UNREAD.get(kind, "this notation is not read"))

    def raised(self, base: Expr, exponent: Node) -> Expr:
        if is_transpose(Node("sup", "", (EMPTY, exponent))) and "T" not in self.scope.scalars:
            raise Unread("matrices and vectors are not read")
        return base ** self.expr(exponent)

    def group(self, node: Node) -> Expr:
        if len(node.args) > 1:
            raise Unread("a list is not a number")
        if node.args[0].kind == "relation":
            return conditions.indicator(self.condition(node.args[0]))
        inside = self.expr(node.args[0])
        function = {"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}.get(node.text)
        return call(function, inside) if function else inside

    def opaque(self, text: str, *arguments: Expr) -> Expr:
        """A quantity with no formula. One that depends on an observation is a column."""
        depends = frozenset().union(
            *[self.scope.opaque.get(n, ("", frozenset({n})))[1] for a in arguments for n in a.free]
        )
        indices = [v for v in (*self.bound.values(), INDEX) if any(a.has(v) for a in arguments)]
        name = opaque(" ".join([text, *(a.key for a in arguments)]))
        self.scope.opaque.setdefault(name, (text.partition(" ")[0] if arguments else text, depends))
        return item(name, indices[0]) if indices else sym(name)

    def column(self, stem: str) -> str | None:
        """The sample that a letter names. X_i and x_i are the same one."""
        known = self.scope.sizes
        return next((name for name in (stem.lower() if len(stem) == 1 else stem, stem) if name in known), None)

    def symbol(self, name: Name) -> Expr:
        scope, stem, subscript = self.scope, name.stem, name.subscript
        if stem in scope.survey.matrices or (name.accent == "bold" and self.column(stem)):
            raise Unread("matrices and vectors are not read")
        if name == Name(stem) and stem in self.bound:
            return self.bound[stem]
        if (found := bare_function(self, name)) is not None:
            return found
        name = name.as_entry(scope.survey.indices | self.bound.keys())
        stem, subscript = name.stem, name.subscript
        column = self.column(stem)
        if column and name.accent == "bar" and subscript.kind == "number" and self.column(name.plain):
            return self.mean(name.plain)
        if name.accent == "bar" and self.column(name.plain) and not column:
            return self.mean(name.plain)
        if column and name.accent == "bar" and subscript is EMPTY:
            return self.mean(column)
        if column and not name.primes and name.accent != "bar" and (found := self.observation(column, name)):
            return found
        if stem in "sS" and (found := self.spread(name)) is not None:
            return found
        plain = scope.model.spelling(name.plain) if scope.model else name.plain
        if (
            scope.model
            and not self.in_event
            and plain not in scope.model.names
            and plain.lower() in scope.model.observed - scope.sizes.keys()
        ):
            plain = plain.lower()  # the random variable K and its value k
        if name.is_estimate:
            return estimate(plain, name.tag if name.accent == "hat" else name.tag + name.accent)
        if plain in ("e", "pi") and name == Name(stem) and plain not in scope.scalars:
            return E if plain == "e" else PI
        if plain in _SLACK:
            return CONSTANT
        if name.accent == "bar":
            return sym(f"{plain}_bar")
        primed = plain + "'" * name.primes
        return sym(scalar(primed) if plain in scope.sizes else primed)

    def mean(self, column: str) -> Expr:
        size = self.scope.size_of(column)
        usual = total(item(column, INDEX), INDEX, size) / size
        return (
            self.choose(("mean", column), self.scope.values[key].versions)
            if (key := sym(f"{column}_bar")) in self.scope.values
            else usual
        )

    def spread(self, name: Name) -> Expr | None:
        """s_x, s_xy and s, where the words call them the sample variance or covariance and no formula does."""
        scope = self.scope
        letters = name.subscript.label or "".join(scope.sizes)
        columns = [self.column(letter) for letter in letters]
        is_free = (
            name.plain not in scope.survey.named
            and not name.accent
            and not (scope.model and name.plain in scope.model.names)
        )
        if not (scope.survey.has_spreads and is_free and 0 < len(columns) < 3 and all(columns)) or (
            len(columns) == 2 and name.subscript is EMPTY
        ):
            return None
        first, second = (item(column, INDEX) - self.mean(column) for column in map(str, (columns[0], columns[-1])))
        size = scope.size_of(str(columns[0]))
        value = total(first * second, INDEX, size) / self.choose("divisor", [size - 1, size])
        return value if len(columns) == 2 else sqrt(value)

    def observation(self, column: str, name: Name) -> Expr | None:
        subscript, size = name.subscript, self.scope.size_of(column)
        if (
            name.stem != column
            and name.plain in self.scope.survey.named
            or (name.stem == "S" and subscript.kind == "number")
        ):
            return None  # S_1 is a sum, and no entry of the sample s
        if name.is_estimate:
            column = estimate(column).value
        if subscript is EMPTY:
            return item(column, self.implicit) if self.implicit and not name.accent else None
        term = item(column, INDEX)
        if subscript.text in ("max", "min"):
            return aggregate("greatest" if subscript.text == "max" else "least", term, INDEX, size)
        if subscript.text == "()" and subscript.kind == "group":
            rank = self.expr(subscript)
            if rank is ONE or rank is size:
                return aggregate("least" if rank is ONE else "greatest", term, INDEX, size)
            return raw("ranked", (term, INDEX, ONE, size, rank))
        known = {*self.bound, *self.scope.survey.indices, *size.free}
        letters = {part.text for part in subscript.walk() if part.kind in ("name", "words")}
        if subscript.kind == "term" and len(letters & known) > 1 or (subscript.kind == "group" and letters & known):
            raise Unread("double subscripts are not read")
        return item(column, self.expr(subscript)) if letters <= known and subscript != Node("number", "0") else None

    def condition(self, node: Node) -> Expr:
        if node is EMPTY:
            return conditions.TRUE
        if node.kind == "group" and set(node.text[1:-1]) <= set(",v"):
            if (
                node.args[0].kind == "relation"
                and node.args[0].text == "="
                and node.args[-1].kind in ("dots", "number", "name")
            ):
                return self.membership(
                    self.expr(node.args[0].args[0]), Node("group", "{,}", (node.args[0].args[1], *node.args[1:]))
                )
            groups: list[list[Expr]] = []
            for separator, part in zip("v" + node.text[1:-1], node.args, strict=True):
                groups += [[]] * (separator == "v")
                groups[-1] = [*groups[-1], self.condition(part)]
            return conditions.any_of(*[conditions.all_of(*group) for group in groups])
        if node.kind != "relation":
            raise Unread("a condition is not a relation")
        pairs = zip(node.args, node.text.split(), node.args[1:], strict=False)
        return conditions.all_of(*[self.comparison(*pair) for pair in pairs])

    def comparison(self, left: Node, sign: str, right: Node) -> Expr:
        if sign == "\\in" and left.kind == "group" and len(left.args) > 1:
            if any(len(point.args) != len(left.args) for point in right.args):
                raise Unread("this set is not read")
            pairs = [zip(map(self.expr, left.args), map(self.expr, point.args), strict=True) for point in right.args]
            return conditions.any_of(*[conditions.all_of(*[conditions.eq(*pair) for pair in point]) for point in pairs])
        if sign == "\\in":
            return self.membership(self.expr(left), right)
        if sign not in RELATIONS:
            raise Unread(f"{sign} is not read here")
        return conditions.relation(self.end(left), conditions.MASKS[RELATIONS[sign]], self.end(right))

    def membership(self, x: Expr, place: Node) -> Expr:
        if place.kind == "group" and place.text[0] in "([" and len(place.args) == 2:
            low, high = map(self.end, place.args)
            above, below = (conditions.le if mark in "[]" else conditions.lt for mark in place.text[::2])
            return conditions.all_of(above(low, x), below(x, high))
        if place.kind == "group" and place.text[0] in "{ ":
            members = [self.end(part) for part in place.args if part.kind != "dots"]
            if len(members) == len(place.args) and members != [ZERO, ONE]:
                return conditions.any_of(*[conditions.eq(x, member) for member in members])
            last = members[-1] if place.args[-1].kind != "dots" and is_finite(members[-1]) else INF
            return conditions.all_of(conditions.whole(x), conditions.ge(x, members[0]), conditions.le(x, last))
        positive = any(part.text in ("+", ">") for part in place.walk())
        label = next((part.text for part in place.walk() if part.kind == "name"), "")
        if label in ("bbZ", "bbN"):
            return conditions.all_of(
                conditions.whole(x), conditions.ge(x, int(positive)) if label == "bbN" or positive else conditions.TRUE
            )
        if label == "bbR" and (positive or place.kind == "name"):
            self.scope.real |= x.free if not positive else set()
            return conditions.gt(x, 0) if positive else conditions.TRUE
        raise Unread("this set is not read")


_PLAIN: dict[str, Callable[..., Expr]] = {
    "fraction": lambda top, bottom: top / bottom,
    "binomial": lambda n, k: call("binomial", n, k),
    "root": lambda radicand, degree: radicand ** (1 / degree),
    "factorial": lambda n: call("factorial", n),
    "percent": lambda share: share / 100,
}
_UNREAD = {
    "dots": "a formula with dots is not read",
    "infinity": "infinity is not a number",
    "relation": "a relation is not a number",
    "prime": "it is not clear what this derivative is taken in",
}
