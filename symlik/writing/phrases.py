r"""What both kinds of write-up say in the same way. Each function returns markup, unless it says LaTeX.

notation_for(problem, p)              the Notation to start from
distributed(statement, tex)           $K \sim \operatorname{Binomial}(n, p)$
state_model(page, statements)         the same, then the density with its support
in_words(condition, tex)              every $x_i$ is $0$; all the $x_i$ are equal; $mn/k$ is an integer
equals(number, tex)                   = 8/5 = 1.6, or \approx 0.01656 (LaTeX)
data_in_words(values, tex)            $n = 10$ and $x = (2, 2, 3)$
glossary(*expressions)                Here $Q$ is ...
unproved(claim)                       the notice, as a block
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from symlik.algebra.columns import Column
from symlik.algebra.conditions import MASKS, TRUE, conjuncts, mirror, negate, relation
from symlik.algebra.expr import ONE, ZERO, Expr, Rational, is_finite, item, node, num, sym
from symlik.errors import Unsolved
from symlik.models.problem import DecisionProblem, EstimationProblem, Problem
from symlik.models.statement import Statement
from symlik.writing.document import Paragraph
from symlik.writing.notation import Notation, boxes, symbols
from symlik.writing.notation.relations import chained, facing
from symlik.writing.page import Page, prose

if TYPE_CHECKING:
    from symlik.algebra.numbers import Number

_CUSTOM = ("pdf", "pmf", "Table")
_NAMED_ROLES = {"Exponential": ("rate", "mean"), "Gamma": ("rate", "scale")}
_LONGEST_LIST = 20
_GLOSSARY = (
    ({"Q", "Qinv"}, r"$Q(z)$ is the probability that a standard normal variable exceeds $z$"),
    ({"gamma_p", "gamma_pinv"}, r"$G_a$ is the gamma distribution function with shape $a$ and rate $1$"),
    ({"gamma_q", "gamma_qinv"}, r"$\bar{G}_a$ is the upper tail of the gamma distribution with shape $a$ and rate $1$"),
    ({"beta_i", "beta_inv"}, r"$I_z(a, b)$ is the distribution function of $\operatorname{Beta}(a, b)$ at $z$"),
    ({"polygamma"}, r"$\psi$ is the digamma function, the derivative of $\ln \Gamma$"),
    ({"indicator"}, r"$\mathbf{1}\{\cdot\}$ is $1$ where its condition holds and $0$ elsewhere"),
    ({"ranked"}, r"a subscript in brackets gives the rank of a value, counted from the smallest"),
    ({"root"}, r"$\operatorname{root}$ is the one point of its range at which the expression vanishes"),
)


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """a, b and c"""
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def notation_for(problem: Problem, *main: Expr) -> Notation:
    """With decimals if the problem's own numbers look typed as decimals: 0.3 and 0.05, but not 1/2 or 5/6."""
    given: list[Expr | None] = []
    statements: tuple[Statement, ...] = ()
    if isinstance(problem, DecisionProblem):
        given, statements = [problem.pi0, problem.tau, problem.alpha], problem.h1 + problem.h0
    elif isinstance(problem, EstimationProblem):
        statements = problem.model + problem.prior
    given += [value for s in statements for _, value in (*s.arguments, *s.entries)]
    fractions = [e.value for e in given if e is not None and e.op == "num" and not e.is_integer]
    are_short = all(symbols.decimal(abs(value)) for value in fractions)
    return Notation(main, decimals=are_short and any(value.denominator % 5 == 0 for value in fractions))


# Models


def law(statement: Statement, tex: Notation) -> str:
    r"""LaTeX for a named family at its arguments: \operatorname{Binomial}(n, p). A normal's is its variance."""
    arguments = []
    for role, value in statement.arguments:
        text = tex.inline(value**2 if role == "sd" else value)
        if role == "sd" and value.is_integer and value is not ONE:
            text = f"{tex(value)}^2"
        arguments.append(rf"\text{{{role} }} {text}" if role in _NAMED_ROLES.get(statement.family, ()) else text)
    name = r"\mathcal{N}" if statement.family == "Normal" else rf"\operatorname{{{statement.family}}}"
    return boxes.call(name, *arguments).text


def sample_of(statement: Statement, tex: Notation) -> str:
    r"""LaTeX for all that a statement observes: k, (a, b, c), or x_1, \dots, x_n."""

    def at(index: Expr | None) -> str:
        names = [tex(v if index is None or v.op != "item" else item(v.value, index)) for v in statement.variables]
        return names[0] if len(names) == 1 else f"({', '.join(names)})"

    size = statement.size
    if size is None:
        return at(None)
    if size.is_integer and size.value <= 3:
        return ", ".join(at(num(index + 1)) for index in range(size.value))
    return rf"{at(ONE)}, \dots, {at(size)}"


def distributed(statement: Statement, tex: Notation, capitals: bool = True) -> str:
    """A clause that can follow "Suppose that" or "Under H1,". One without a named family ends before its formula."""
    random = tex.random(*statement.variables) if capitals else tex
    single = sample_of(replace(statement, size=None), random)
    subject = f"${sample_of(statement, random)}$"
    if statement.event is not None:
        family = f" ${law(statement, tex)}$" if statement.family not in _CUSTOM else ""
        return (
            f"the lifetimes are independent{family} variables"
            if statement.size
            else f"the lifetime is{family or ' random'}"
        )
    if statement.family in _CUSTOM:
        kind = "distribution" if statement.entries else "mass function" if statement.discrete else "density"
        return f"{subject} are independent, with the {kind}" if statement.size else f"{subject} has the {kind}"
    drawn = rf"${single} \sim {law(statement, tex)}$"
    return f"{subject} are independent, with {drawn}" if statement.size and statement.size is not ONE else drawn


def density_name(statement: Statement, tex: Notation, subscript: str = "", capitals: bool = True) -> str:
    """LaTeX for the left side of a density or mass function: f(x), f_1(x), P(K = k) or P_1(K = k)."""
    mark = symbols.script("_", subscript)
    if statement.discrete and capitals:
        return f"P{mark}({', '.join(f'{tex.random(v)(v)} = {tex(v)}' for v in statement.variables)})"
    letter = next((letter for letter in "fgh" if letter not in statement.names), "f")
    return f"{letter}{mark}({', '.join(map(tex, statement.variables))})"


def support_of(statement: Statement, tex: Notation) -> str:
    r"""LaTeX for where the density's formula holds: k = 0, 1, \dots, n or 0 < x < 1. Empty for the whole line."""
    variable = statement.variables[0]
    parts = [part for part in conjuncts(statement.support) if part.op != "whole"]
    if len(statement.variables) > 1:
        parts = [part for part in parts if part.op == "eq"] or parts
    elif statement.discrete and (values := _counting(variable, parts, tex)):
        return f"{tex(variable)} = {values}"
    joined = chained(parts) if len(parts) > 1 else parts
    return r",\; ".join(tex.inline(part) for part in joined)


def _counting(variable: Expr, bounds: list[Expr], tex: Notation) -> str:
    ends: dict[bool, Expr] = {}
    for bound in bounds:
        if bound.op not in ("lt", "le", "ge", "gt") or variable not in bound.args:
            return ""
        mask = MASKS[bound.op] if bound.args[0] is variable else mirror(MASKS[bound.op])
        end, is_lower = bound.args[bound.args[0] is variable], mask >= MASKS["gt"]
        if is_lower in ends or end.has(variable) or (end.op == "num" and not end.is_integer):
            return ""
        ends[is_lower] = end + {MASKS["gt"]: 1, MASKS["lt"]: -1}.get(mask, 0)
    if True not in ends:
        return ""
    low, high = ends[True], ends.get(False)
    if high is not None and (high - low).is_integer and 0 <= (high - low).value <= 3:
        return ", ".join(tex.inline(low + step) for step in range((high - low).value + 1))
    return rf"{tex.inline(low)}, {tex.inline(low + 1)}, \dots" + ("" if high is None else f", {tex.inline(high)}")


def state_model(page: Page, statements: Sequence[Statement], lead: str = "Suppose that", subscript: str = "",
                capitals: bool = True, name: str = "") -> None:  # fmt: skip
    r"""Go on with the paragraph: each statement in a sentence that ends in its density, mass function or table.

    For a hypothesis pass lead="Under $H_1$," and subscript="1"; for a prior, capitals=False and name=r"\pi".
    """
    for position, statement in enumerate(statements):
        tex = page.tex.about(*statement.variables) if not page.tex.main else page.tex
        clause = distributed(statement, tex, capitals)
        page.say("@ @", "Independently of this," if position else lead, clause + _link(statement, tex))
        left = density_name(statement, tex, subscript, capitals)
        left = name + left[left.index("(") :] if name else left
        if statement.entries and statement.event is None:
            values, chances = zip(*statement.entries, strict=True)
            page.table([statement.variables[0], *values], [f"${left}$", *chances])
        elif support := support_of(statement, tex):
            page.display(r"@ = @, \qquad @", left, statement.density, support + "." * (not support.endswith("dots")))
        else:
            page.display("@ = @.", left, tex(statement.density))


def _link(statement: Statement, tex: Notation) -> str:
    if statement.event is not None:
        seen = "A lifetime equals @ where $@ = 1$, and is only known to exceed it where $@ = 0$, so it contributes"
        return ". " + prose(tex, seen, statement.variables[0], statement.event, statement.event)
    return "" if statement.family in _CUSTOM else ", so that"


# Conditions


def in_words(condition: Expr, tex: Notation) -> str:
    """A clause that can follow "If". A conjunction is a list with commas and "and"."""
    if condition.op == "or":
        parts = [in_words(part, tex) for part in condition.args]
        return ", or ".join(parts) if any(part.op == "and" for part in condition.args) else listed(parts, "or")
    if condition.op != "and":
        return _clause(condition, tex)
    counts = [f"${tex.inline(part.args[0])}$" for part in condition.args if part.op == "whole"]
    rest = [part for part in chained(condition.args) if part.op != "whole" or len(counts) == 1]
    clauses = [("either " if part.op == "or" else "") + in_words(part, tex) for part in rest]
    return listed(clauses + [f"{listed(counts)} are integers"] * (len(counts) > 1))


def _clause(condition: Expr, tex: Notation) -> str:
    op, args = condition.op, condition.args
    if op in ("true", "false"):
        return "always" if condition is TRUE else "never"
    if op == "whole":
        return prose(tex, "@ is an integer", args[0])
    if op == "not" and args[0].op == "whole":
        return prose(tex, "@ is not an integer", args[0].args[0])
    if op == "not" and args[0].op == "every":
        return _quantified(negate(args[0].args[0]), args[0].args[1], "some", tex)
    if op == "every":
        return _quantified(args[0], args[1], "every", tex)
    return (op in MASKS and _about_extremes(facing(condition), tex)) or prose(tex, "@", condition)


def _quantified(condition: Expr, index: Expr, quantifier: str, tex: Notation) -> str:
    if condition.op in MASKS:
        condition = facing(condition)
        subject, value = condition.args
        if subject.op == "item" and not value.has(index):
            if condition.op == "eq":
                return prose(tex, f"{quantifier} @ is @", subject, value)
            if value is ZERO and condition.op in ("gt", "lt", "ne"):
                adjective = {"gt": "positive", "lt": "negative", "ne": "nonzero"}[condition.op]
                return prose(tex, f"{quantifier} @ is {adjective}", subject)
    if condition.op == "whole":
        return prose(tex, f"{quantifier} @ is an integer", condition.args[0])
    return prose(tex, f"@ for {quantifier} @", in_words(condition, tex), index)


def _about_extremes(condition: Expr, tex: Notation) -> str:
    """max x = min x, and its negation, in words."""
    left, right = condition.args
    gap = left - right
    greatest = next((part for part in gap.walk() if part.op == "greatest"), None)
    if greatest is None:
        return ""
    spread = greatest - node("least", greatest.args)
    if gap is not spread and gap is not -spread:
        return ""
    stated = relation(spread, MASKS[condition.op] if gap is spread else mirror(MASKS[condition.op])).op
    if stated in ("eq", "le"):
        return prose(tex, "all the @ are equal", greatest.args[0])
    return prose(tex, "the @ are not all equal", greatest.args[0]) if stated in ("gt", "ne") else ""


# Numbers


def rounded(number: Number, digits: int = 4) -> str:
    r"""LaTeX for so many significant digits: 0.01656, 12346 or 1.234 \times 10^{-200}.

    A number that is close to 1 but not 1 gets enough digits to show it.
    """
    value = number.digits(digits)
    if not value.is_finite():
        return r"\infty" if value > 0 else r"-\infty"
    if digits <= value.adjusted() < 9:
        value = number.digits(value.adjusted() + 1)
    elif value == 1:
        value = next((finer for count in range(digits + 1, 13) if (finer := number.digits(count)) != 1), value)
    return _positional(value)


def _positional(value: Decimal) -> str:
    if not value or -5 < value.adjusted() < 9:
        return f"{value:f}" if value else "0"
    mantissa, _, exponent = f"{value:e}".partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}"


def equals(number: Number, tex: Notation, digits: int = 4, closed_form: bool = False) -> str:
    r"""LaTeX for a relation and a value: = 3, = 8/5 = 1.6, = 1/3 \approx 0.3333 or \approx 0.01656.

    With `closed_form`, a short irrational value is shown exactly too: = \ln 2 \approx 0.6931.
    """
    if not is_finite(number.expression):
        return f"= {tex(number.expression)}"
    value = number.rational
    if value is None:
        exact = _short_form(number, tex) if closed_form else ""
        return rf"{exact}\approx {rounded(number, digits)}" if number.digits(digits) else "= 0"
    if value.denominator == 1 and abs(value) < 10**15:
        return f"= {value}"
    decimal = symbols.decimal(abs(value), places=6)
    last = f"= {'-' * (value < 0)}{decimal}" if decimal else rf"\approx {rounded(number, digits)}"
    is_short = max(abs(value.numerator), value.denominator) < (1000 if decimal else 10**5)
    if not is_short or (decimal and (tex.decimals or value.denominator % 10 == 0)):
        return last
    return f"= {value} {last}"


def _short_form(number: Number, tex: Notation) -> str:
    try:
        exact = number.exact
    except Unsolved:
        return ""
    text = tex(exact)
    return f"= {text} " if boxes.glyphs(text) <= 16 and exact.ops.isdisjoint(("root", "integral")) else ""


def data_in_words(values: Mapping[str, Expr | Column], tex: Notation) -> str:
    """The values of symbols and samples, in a list. A long sample is shown by its ends and its size."""
    tex = replace(tex, decimals=True)
    return listed([_datum(name, value, tex) for name, value in values.items()])


def _datum(name: str, value: Expr | Column, tex: Notation) -> str:
    if isinstance(value, Expr):
        return f"${tex(sym(name))} = {tex.inline(value)}$"

    def entries(positions: Iterable[int]) -> str:
        numbers: list[Rational] = [value[position] for position in positions]
        return ", ".join(tex.inline(number) for number in numbers)

    size = len(value)
    if size <= _LONGEST_LIST:
        return f"${tex(sym(name))} = ({entries(range(size))})$"
    return rf"${tex(sym(name))} = ({entries(range(4))}, \dots, {entries([size - 1])})$ ({size:,} values)"


# Notices


def glossary(*expressions: Expr) -> str:
    """A sentence that explains the special functions in these expressions; empty if there are none."""
    used = frozenset().union(*[e.ops for e in expressions])
    meanings = [meaning for ops, meaning in _GLOSSARY if not used.isdisjoint(ops)]
    return f"Here {', and '.join(meanings)}." if meanings else ""


def unproved(claim: str) -> Paragraph:
    """The notice that ends an unfinished derivation. `claim` is markup: pass an exception's text through `literal`."""
    claim = claim.strip().rstrip(".")
    return Paragraph(f"**Not proved.** The steps above hold, but the derivation stops here: {claim}.")
