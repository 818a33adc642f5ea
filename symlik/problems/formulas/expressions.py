"""Text to expressions and conditions: numbers, names, calls, sums and piecewise formulas. Nothing is executed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from symlik.kernel.algebra.rewrite import written_out
from symlik.kernel.expr import BINDERS, INF, ONE, PI, E, Expr, TooLarge, item, node, num, sym
from symlik.kernel.expr.conditions import (
    CONDITIONS,
    FALSE,
    TRUE,
    all_of,
    any_of,
    cases,
    every,
    indicator,
    negate,
    whole,
)
from symlik.kernel.functions import aggregate
from symlik.kernel.prover.facts import Facts
from symlik.latex.commands import ALPHABET
from symlik.problems.formulas.grammar import Grammar
from symlik.problems.formulas.indices import Span
from symlik.problems.formulas.tokens import FormulaToken
from symlik.problems.formulas.vocabulary import AGGREGATES, FUNCTIONS, RESERVED
from symlik.problems.limits import MAX_FORMULA, MAX_TERMS, check_numbers, exact_decimal
from symlik.problems.mistakes import closest, pointing, quoted

DEFAULT_SIZE = sym("n")
_CONSTANTS = {"e": E, "pi": PI, "oo": INF, "inf": INF, "infinity": INF}
_CONSTANTS |= {"True": TRUE, "true": TRUE, "otherwise": TRUE, "False": FALSE, "false": FALSE}


@dataclass(frozen=True)
class FormulaScope:
    variables: frozenset[str] = frozenset()  # what is estimated or observed: `e` and `pi` may be
    samples: Mapping[str, tuple[Expr, Expr]] = field(default_factory=dict)  # index and size: here `x` means x[i]
    spans: Mapping[str, Span] = field(default_factory=dict)  # the range of `sum(x[i])`, where that is known


class Formula(NamedTuple):
    value: Expr
    written: Expr  # where the text has a value


def read_expression(text: str, scope: FormulaScope | None = None) -> Formula:
    parser = Parser(text, scope or FormulaScope())
    return parser.finish(parser.expression())


def read_condition(text: str, scope: FormulaScope | None = None) -> Formula:
    """Conditions with commas between them all hold."""
    parser = Parser(text, scope or FormulaScope())
    return parser.finish(all_of(*parser.several(parser.condition)))


def free_items(e: Expr) -> list[Expr]:
    """The items x[i] whose index holds a name that no sum in `e` binds."""
    if "item" not in e.ops:
        return []
    if e.op == "item":
        return [e] if e.args[0].free else []
    found = dict.fromkeys(part for arg in e.args for part in free_items(arg))
    return [part for part in found if e.op not in BINDERS or not part.has(e.args[1])]


def over_range(op: str, body: Expr, index: Expr, low: Expr, high: Expr) -> Expr:
    """An aggregate. One with a literal range and no sample in it is written out."""
    made = aggregate(op, body, index, high, low)
    if not (made.op == op != "median" and low.is_integer and high.is_integer) or "item" in body.ops:
        return made
    count = high.value - low.value + 1
    if count > MAX_TERMS or count * len(body.key) > MAX_FORMULA or abs(high.value) > MAX_FORMULA:
        raise TooLarge(f"this is too long to write out: the limit is {MAX_TERMS:,} terms")
    check_numbers([written_out(node(op, (body, index, high, high)))] * count)
    return written_out(made)


def _literal(text: str) -> Expr:
    try:
        return num(Fraction(text) if "/" in text else exact_decimal(Decimal(text)))
    except InvalidOperation:
        raise TooLarge("this power of ten is too large") from None


class Parser(Grammar):
    def __init__(self, text: str, scope: FormulaScope) -> None:
        super().__init__(text)
        self.scope = scope

    def finish(self, value: Expr) -> Formula:
        self.expect("end", "an operator or the end")
        return Formula(value, all_of(*self.written))

    def primary(self) -> Expr:
        first = self.next
        if self.accept("number"):
            is_short = first.text.isdigit() and len(first.text) < 19
            return num(int(first.text)) if is_short else self.build(first, partial(_literal, first.text))
        if self.accept("name"):
            if self.next.kind == "[":
                return self._item(first)
            return self._call(first) if self.next.kind == "(" and self._is_call(first) else self._name(first)
        for opener, closer in ("()", "[]", "{}"):
            if self.accept(opener):
                inside = self.formula()
                self.expect(closer)
                return inside
        raise self.unexpected("a number, a name or a bracket")

    def _name(self, token: FormulaToken) -> Expr:
        name = token.text
        if name in self.scope.samples:
            return item(name, self.scope.samples[name][0])
        if name in RESERVED:
            raise self.mistake(f"`{name}` is a function: put its argument in round brackets", token)
        return _CONSTANTS[name] if name in _CONSTANTS and name not in self.scope.variables else sym(name)

    def _item(self, name: FormulaToken) -> Expr:
        if name.text in RESERVED:
            return self._name(name)
        self.take()
        first = self.next
        index = self.expression()
        if index.op == "num" and not (index.is_integer and index.value >= 0):
            raise self.mistake("the items of a sample are counted 1, 2, 3, ..., or from 0", first)
        self.expect("]")
        return item(name.text, index)

    @cached_property
    def _uncalled(self) -> frozenset[str]:
        names = {a.text for a, b in pairwise(self.tokens) if a.kind == "name" and b.kind != "("}
        return self.scope.variables | names

    @cached_property
    def _indices(self) -> frozenset[str]:
        """The names i in x[i]."""
        runs = zip(*[self.tokens[k:] for k in range(4)], strict=False)
        return frozenset(run[2].text for run in runs if [token.kind for token in run] == ["name", "[", "name", "]"])

    def _is_whole_power(self, base: Expr, exponent: Expr) -> bool:
        """r^i for a known r. The calculus of a parameter or an observation takes such a base to be at least 0."""
        if not exponent.free or not exponent.free <= self._indices or not base.free.isdisjoint(self.scope.variables):
            return False
        return Facts.of(*[whole(sym(name)) for name in sorted(exponent.free)]).is_whole(exponent)

    def _inside(self) -> list[str]:
        """The kinds of the tokens directly inside the bracket that opens next."""
        self.position += 1
        kinds = [token.kind for _, token in self.outer()]
        self.position -= 1
        return kinds

    def _is_call(self, token: FormulaToken) -> bool:
        """theta(1 - theta) is a product, and so is beta(1 - x), but expp(x) is a mistake."""
        name, inside = token.text, self._inside()
        if name in ("beta", "B", "C"):
            return "," in inside
        if name in FUNCTIONS or name in AGGREGATES or name == "Piecewise":
            return True
        if name == "I" and not {"<", "<=", ">", ">=", "=", "!=", "in"}.isdisjoint(inside):
            return True
        stem = name.partition("_")[0].rstrip("0123456789")
        is_letter = len(stem) == 1 or stem in ALPHABET.values()
        if "," not in inside and (name in self._uncalled or (is_letter and len(inside) > 1)):
            return False
        match = closest(name, [*FUNCTIONS, *AGGREGATES, "Piecewise"]) if len(name) > 1 else None
        hint = f" Did you mean `{match}`?" if match else "" if "," in inside else f" A product is `{name[:60]}*(...)`."
        raise pointing(self.text, token.start, token.end, f"unknown function {quoted(name)}.{hint}")

    def _call(self, first: FormulaToken) -> Expr:
        name = first.text
        is_aggregate = name in AGGREGATES and (name not in FUNCTIONS or "," not in self._inside())
        self.take()
        if name == "Piecewise":
            return self._piecewise(first)
        if is_aggregate:
            return self._aggregate(first)
        function = FUNCTIONS["indicator" if name == "I" else name]
        arguments = self.several(self.condition if function.takes_conditions else self.expression)
        self.expect(")")
        if not function.fewest <= len(arguments) <= function.most:
            count = str(function.fewest) + f" to {function.most}" * (function.most > function.fewest)
            raise self.mistake(f"`{name}` takes {count} argument{'s' * (function.most > 1)}", first)
        return self.apply(first, function.build, *arguments)

    def _apart(self, read: Callable[[], Expr]) -> Formula:
        """What `read` reads, with its own conditions kept out of `written`."""
        outside, self.written = self.written, []
        value = read()
        own, self.written = self.written, outside
        return Formula(value, all_of(*own))

    def _branch(self) -> tuple[Formula, Formula]:
        self.expect("(", "a pair such as `(x, x > 0)`")
        value = self._apart(self.expression)
        self.expect(",")
        condition = self._apart(self.condition)
        self.expect(")")
        return value, condition

    def _piecewise(self, first: FormulaToken) -> Expr:
        branches = self.several(self._branch)
        self.expect(")")
        untaken = TRUE
        for value, condition in branches:
            self.written.append(any_of(negate(untaken), condition.written))
            self.written.append(any_of(negate(all_of(untaken, condition.value)), value.written))
            untaken = self.build(first, all_of, untaken, negate(condition.value))
        if untaken is TRUE:
            raise self.mistake("none of these cases can apply", first)
        self.written.append(negate(untaken))
        return self.build(first, lambda: cases(*[(value.value, condition.value) for value, condition in branches]))

    def _aggregate(self, first: FormulaToken) -> Expr:
        body, written = self._apart(self._summand)
        ranges = self.several(self.index_range) if self.accept(",") else [self._implied_range(body, first)]
        self.expect(")")
        for index, low, high in ranges:
            body = self.build(first, partial(over_range, AGGREGATES[first.text]), body, index, low, high)
            written = self.build(first, partial(_throughout, "item" in body.ops), written, index, low, high)
        self.written.append(written)
        return body

    def _summand(self) -> Expr:
        """A condition counts the terms at which it holds: sum(x > 0)."""
        first = self.next
        body = self.formula()
        return indicator(body) if body.op in CONDITIONS else self._number(body, first)

    def index_range(self) -> tuple[Expr, Expr, Expr]:
        """(i, 1, n) or i = 1..n."""
        first = self.next
        bracketed = self.accept("(")
        index = sym(self.expect("name", "a range such as `(i, 1, n)`").text)
        if not (self.accept(",") if bracketed else self.accept("=") or self.accept("in")):
            raise self.unexpected("a range such as `(i, 1, n)` or `i = 1..n`")
        low = self.expression()
        if bracketed:
            self.expect(",")
        else:
            self.accept(",")
            self.expect("..")
            self.accept(",")
        high = self.expression()
        if bracketed:
            self.expect(")")
        if any(end.has(index) or (not end.free and not end.is_integer) for end in (low, high)):
            raise self.mistake("the ends of a range are integers, and do not depend on its index", first)
        if (high - low).op == "num" and (high - low).value < 0:
            raise self.mistake("this range is empty", first)
        return index, low, high

    def _implied_range(self, body: Expr, first: FormulaToken) -> tuple[Expr, Expr, Expr]:
        items = [part for part in free_items(body) if part.args[0].op == "sym"]
        ranges = {(part.args[0], self._span(part.value)) for part in items}
        if len(ranges) != 1:
            raise self.mistake(f"`{first.text}` needs the items of one sample, as in `{first.text}(x[i])`", first)
        index, span = ranges.pop()
        return index, *span

    def _span(self, name: str) -> Span:
        size = self.scope.samples.get(name, (None, DEFAULT_SIZE))[1]
        return self.scope.spans.get(name, Span(ONE, size))


def _throughout(over_sample: bool, condition: Expr, index: Expr, low: Expr, high: Expr) -> Expr:
    if condition.has(index) and low.is_integer and high.is_integer and not over_sample:
        if (high.value - low.value) * len(condition.key) > MAX_FORMULA:
            raise TooLarge("this is too long to write out")
        return written_out(node("every", (condition, index, low, high)))
    return every(condition, index, high, low)
