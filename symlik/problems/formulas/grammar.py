"""The operators of a formula, by recursive descent, loosest first:

    or |      and &      not      < <= = != >= > (chained), in      + -      * / and juxtaposition      -x      ^      !

Numbers and conditions share the grammar, so each operator checks what it was given. The constructors cancel as they
build (x/x is 1), so the condition under which each part has a value is noted first, in `written`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import (
    HALF,
    MINUS_ONE,
    ZERO,
    E,
    Expr,
    TooLarge,
    Undefined,
    add,
    is_finite,
    mul,
    node,
    power,
    sym,
)
from symlik.kernel.expr.conditions import (
    CONDITIONS,
    FALSE,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    TRUE,
    all_of,
    any_of,
    eq,
    ge,
    ne,
    negate,
    relation,
)
from symlik.kernel.functions import call
from symlik.problems.formulas.tokens import Cursor, FormulaToken
from symlik.problems.limits import MAX_NESTING, MAX_WORK, check_numbers, check_size
from symlik.problems.mistakes import quoted

_Item = TypeVar("_Item")
_RELATIONS = {"<": NEGATIVE, "<=": NONPOSITIVE, "=": NIL, "!=": NONZERO, ">=": NONNEGATIVE, ">": POSITIVE}
_OPERAND_STARTS = frozenset({"name", "number", "(", "{", "√"})


class Grammar(Cursor, ABC):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.written: list[Expr] = []
        self._within_bars = False
        self._nesting = 0
        self._work = 0

    @abstractmethod
    def primary(self) -> Expr:
        """A number, a name, a call or a bracket."""

    def expression(self) -> Expr:
        first = self.next
        return self._number(self.formula(), first)

    def condition(self) -> Expr:
        first = self.next
        return self._condition(self.formula(), first)

    def several(self, read: Callable[[], _Item]) -> list[_Item]:
        """One or more, with commas between them and perhaps after them."""
        items = [read()]
        while self.accept(",") and self.next.kind not in (")", "]", "}", "end"):
            items.append(read())
        return items

    def build(self, first: FormulaToken, make: Callable[..., Expr], *parts: Expr) -> Expr:
        """make(*parts), within the limits of size. A failure points at the text that begins at `first`."""
        try:
            check_numbers(parts)
            made = make(*parts)
            check_size(made)
        except Undefined as error:
            raise self.mistake(f"this has no value: {error}", first) from None
        except TooLarge as error:
            raise self.mistake(str(error), first) from None
        self._work += len(made.key)
        if self._work > MAX_WORK:
            raise self.mistake("this formula is too large", first)
        return made

    def apply(self, first: FormulaToken, make: Callable[..., Expr], *parts: Expr) -> Expr:
        """As `build`, for a function that may not be defined everywhere."""
        made = self.build(first, make, *parts)
        self.written.append(self.build(first, partial(self._domain, make), *parts))
        if self.written[-1] is FALSE:
            raise self.mistake("this has no value", first)
        return made

    def _domain(self, make: Callable[..., Expr], *parts: Expr) -> Expr:
        """From the function's own form, since its arguments may cancel in what it makes: log(x, x) is 1."""
        if make is power:
            base, exponent = parts
            if self._is_whole_power(base, exponent):
                return any_of(ne(base, 0), ge(exponent, 0))
            return domain(node("pow", parts)) if exponent is not ZERO else TRUE
        stand_ins = [part if not part.free or part.op in CONDITIONS else sym(f"#{k}") for k, part in enumerate(parts)]
        arguments = {name: part for name, part in zip(stand_ins, parts, strict=True) if name is not part}
        return substitute(domain(make(*stand_ins)), arguments)

    @abstractmethod
    def _is_whole_power(self, base: Expr, exponent: Expr) -> bool:
        """Whether the base may be negative though the exponent is not a number."""

    def _number(self, e: Expr, first: FormulaToken) -> Expr:
        if e.op in CONDITIONS:
            raise self.mistake("expected a number, but this is a condition; `indicator(...)` makes it 1 or 0", first)
        if not is_finite(e):
            raise self.mistake("infinity can only be one side of an inequality", first)
        return e

    def _condition(self, e: Expr, first: FormulaToken) -> Expr:
        if e.op not in CONDITIONS:
            raise self.mistake("expected a condition, such as `x > 0`", first)
        return e

    def _nested(self, read: Callable[[], Expr]) -> Expr:
        self._nesting += 1
        if self._nesting > MAX_NESTING + 1:
            raise self.mistake(f"this formula is nested more than {MAX_NESTING} deep", self.next)
        result = read()
        self._nesting -= 1
        return result

    def formula(self) -> Expr:
        """A number or a condition."""
        outside, self._within_bars = self._within_bars, False
        result = self._nested(self._disjunction)
        self._within_bars = outside
        return result

    def _disjunction(self) -> Expr:
        first = self.next
        parts = [self._conjunction()]
        while self.next.kind in ("or", "|"):
            self._condition(parts[-1], first)
            if self.take().kind == "|" == self.next.kind and self.last.end == self.next.start:
                self.take()
            first = self.next
            parts.append(self._condition(self._conjunction(), first))
        return any_of(*parts) if len(parts) > 1 else parts[0]

    def _conjunction(self) -> Expr:
        first = self.next
        parts = [self._negation()]
        while self.next.kind == "and":
            self._condition(parts[-1], first)
            self.take()
            first = self.next
            parts.append(self._condition(self._negation(), first))
        return all_of(*parts) if len(parts) > 1 else parts[0]

    def _negation(self) -> Expr:
        if self.accept("not") or self.accept("~"):
            first = self.next
            return negate(self._condition(self._nested(self._negation), first))
        first = self.next
        left = self._sum()
        if self.next.kind == "in":
            return self._membership(self._number(left, first))
        links = []
        while self.next.kind in _RELATIONS:
            left = self._side(left, first)
            mask = _RELATIONS[self.take().kind]
            first = self.next
            right = self._side(self._sum(), first)
            links.append(relation(left, mask, right))
            left = right
        return all_of(*links) if links else left

    def _side(self, e: Expr, first: FormulaToken) -> Expr:
        return self._number(e, first) if is_finite(e) else e

    def _membership(self, x: Expr) -> Expr:
        self.take()
        first = self.next
        if self.accept("{"):
            members = self.several(self.expression)
            self.expect("}")
            return self.build(first, lambda: any_of(*[eq(x, member) for member in members]))
        if not (self.accept("(") or self.accept("[")):
            raise self.unexpected("an interval such as `[0, 1)` or a set such as `{1, 2}`")
        low = self._side(self.formula(), first)
        self.expect(",")
        high = self._side(self.formula(), first)
        if not self.accept(")"):
            self.expect("]", "the end of the interval")
        above = relation(low, NONPOSITIVE if first.kind == "[" else NEGATIVE, x)
        return all_of(above, relation(x, NONPOSITIVE if self.last.kind == "]" else NEGATIVE, high))

    def _sum(self) -> Expr:
        first = self.next
        terms = [self._product()]
        if self.next.kind not in ("+", "-"):
            return terms[0]
        self._number(terms[0], first)
        while self.next.kind in ("+", "-"):
            sign, start = self.take(), self.next
            term = self._number(self._product(), start)
            terms.append(term if sign.kind == "+" else -term)
        return self.build(first, add, *terms)

    def _product(self) -> Expr:
        first = self.next
        factors = [self._signed()]
        if factors[0].op in CONDITIONS and self.next.kind == "|":
            return factors[0]
        while self.next.kind in ("*", "/") or self._is_juxtaposed():
            if len(factors) == 1:
                self._number(factors[0], first)
            if self.next.kind == "number" and (self.last.kind == "number" or self.next.text[0] == "."):
                raise self.unexpected("an operator")
            over_number = self.last.kind == "number"
            divides = self.next.kind in ("*", "/") and self.take().kind == "/"
            start = self.next
            factor = self._number(self._signed(), start)
            if divides and not (over_number and start.kind == "number" and self.next.kind == "("):
                self._refuse_tight_product(start, "the denominator")
            factors.append(self.apply(start, power, factor, MINUS_ONE) if divides else factor)
        return self.build(first, mul, *factors) if len(factors) > 1 else factors[0]

    def _is_juxtaposed(self) -> bool:
        if self.next.kind != "|" or self._within_bars:
            return self.next.kind in _OPERAND_STARTS or (self.next.kind == "[" and self.last.kind != "]")
        # The bar opens |x|, rather than meaning `or`, if another closes it before any relation.
        for position, token in self.outer():
            if position > self.position and (token.kind in ("|", ",", "and", "or", "in") or token.kind in _RELATIONS):
                return token.kind == "|" and position > self.position + 1
        return False

    def _refuse_tight_product(self, start: FormulaToken, part: str) -> None:
        """People read 1/2x and e^2x in two ways."""
        if self.last.end == self.next.start and self._is_juxtaposed():
            message = f"it is unclear whether {part} ends after {quoted(self.source(start))}: add brackets or `*`"
            raise self.mistake(message, self.next)

    def _signed(self) -> Expr:
        if self.next.kind not in ("+", "-"):
            return self._power()
        sign, first = self.take(), self.next
        operand = self._side(self._nested(self._signed), first)
        return operand if sign.kind == "+" else -operand

    def _power(self) -> Expr:
        first = self.next
        base = self._factorial()
        if self.next.kind != "^":
            return base
        self._number(base, first)
        self.take()
        start = self.next
        exponent = self._number(self._nested(self._signed), start)
        if (base is E or start.kind == "-") and self.last.kind in ("name", "number") and self.next.kind != "(":
            self._refuse_tight_product(start, "the exponent")
        return self.apply(first, power, base, exponent)

    def _factorial(self) -> Expr:
        first = self.next
        if self.accept("√"):
            start = self.next
            radicand = self._number(self._nested(self._power if start.kind != "(" else self.primary), start)
            if start.kind != "(":
                self._refuse_tight_product(start, "the root")
            operand = self.apply(first, power, radicand, HALF)
        elif self.accept("|"):
            outside, self._within_bars = self._within_bars, True
            inside = self._number(self._nested(self._sum), first)
            self._within_bars = outside
            self.expect("|", "the `|` that closes an absolute value")
            operand = call("abs", inside)
        else:
            operand = self.primary()
        if not self.accept("!"):
            return operand
        if self.accept("!"):
            raise self.mistake("the double factorial is not supported; `(k!)!` is the factorial of a factorial", first)
        return self.apply(first, lambda n: call("factorial", n), self._number(operand, first))
