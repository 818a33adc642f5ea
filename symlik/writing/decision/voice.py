"""What every part of a decision's write-up shares: the page, and the names of things."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import replace

from symlik.algebra.expr import BINDERS, Expr, TooLarge, Undefined, is_finite, node
from symlik.algebra.numbers import Number, Point
from symlik.algebra.rewrite import outermost
from symlik.algebra.tidy import length
from symlik.derivation.decisions import Case, Decision
from symlik.errors import Unsolved
from symlik.writing.document import Detail, literal
from symlik.writing.page import Page
from symlik.writing.phrases import equals, glossary, notation_for, rounded, sample_of

FALSE_ALARM, MISS, ERROR = r"p_{\text{false alarm}}", r"p_{\text{miss}}", r"p_{\text{error}}"
RULES = {
    "ml": "ML",
    "map": "MAP",
    "bayes": "Bayes",
    "lrt": "likelihood-ratio",
    "neyman-pearson": "Neyman–Pearson",  # noqa: RUF001
    "own": "given",
}
_ROOTS = frozenset({"root"})
_LONGEST_SHOWN = 22


class Voice:
    def __init__(self, record: Decision, detail: Detail) -> None:
        self.record, self.problem, self.is_full = record, record.problem, detail == "full"
        self._plain = notation_for(record.problem, *record.variables)
        self.page = Page(self._plain, literal(record.problem.title))
        self.said: set[object] = set()  # what need not be said again
        self.roots: list[Expr] = []
        self._shown: list[Expr] = []
        self._point = Point()
        self.tau = r"\tau" if "tau" not in self.problem.names or (record.tau and record.tau.value == "tau") else r"\eta"
        if record.tau is not None and record.tau.free and record.tau.args and length(record.tau) > 3:
            self._plain = self.page.tex = self._plain.naming({record.tau: self.tau})

    def for_case(self, case: Case) -> Voice:
        """With a letter for each end of the region that has no closed form."""
        ends = [end for interval in case.intervals for end in (interval.low, interval.high)]
        self.roots = list(dict.fromkeys(found for end in ends for found in outermost(end, _ROOTS)))
        letter = next(
            name for name in "cbrw" if not any(own.rstrip("0123456789") == name for own in self.problem.names)
        )
        names = [f"{letter}_{{{k}}}" if len(self.roots) > 1 else letter for k in range(1, len(self.roots) + 1)]
        self.page.tex = self._plain.naming(dict(zip(self.roots, names, strict=True)))
        return self

    @property
    def arguments(self) -> str:
        """LaTeX for all that is observed."""
        return ", ".join(sample_of(s, self.page.tex).strip("()") for s in self.problem.h1)

    @property
    def ratio(self) -> str:
        """LaTeX for the likelihood ratio, with its arguments if they are few."""
        return r"\Lambda" if any(s.size for s in self.problem.h1) else rf"\Lambda({self.arguments})"

    @property
    def exceeds(self) -> str:
        return r"\ge" if self.problem.ties == "h1" else ">"

    def random(self, e: Expr, inline: bool = True) -> str:
        tex = replace(self.page.tex, capitals=self.record.observed)
        return tex.inline(e) if inline else tex(e)

    def chance(self, event: Expr, hypothesis: int) -> str:
        return rf"P({self.random(event)} \mid H_{hypothesis})"

    def number(self, e: Expr, point: Point | None = None) -> Number | None:
        point = point or self._point
        try:
            return point.number(e) if e.free <= point.values.keys() else None
        except (Unsolved, Undefined, TooLarge):
            return None

    def value(self, e: Expr, formula: bool = True) -> str:
        r"""LaTeX for "= formula \approx number", without whichever of the two there is no use for."""
        number = self.number(e)
        if number is None:
            return f"= {self.show(e)}"
        is_worth_showing = (
            formula and number.rational is None and length(e) <= _LONGEST_SHOWN and "integral" not in e.ops
        )
        return f"= {self.show(e)} " * is_worth_showing + equals(number, self.page.tex)

    def short(self, e: Expr, point: Point | None = None) -> str:
        """Markup for a cell of a table: exact if that is brief, and otherwise rounded."""
        number = self.number(e, point)
        if number is None or not is_finite(e):
            return f"${self.page.tex.inline(e)}$"
        exact = number.rational
        if exact is not None and (
            exact.denominator <= 1000 or (self.page.tex.decimals and 10**6 % exact.denominator == 0)
        ):
            return f"${self.page.tex.inline(exact)}$"
        return f"${rounded(number)}$"

    def show(self, e: Expr) -> str:
        """LaTeX for a formula whose special functions are to be explained."""
        self._shown.append(e)
        return self.page.tex(e)

    def explain(self, *formulas: Expr) -> None:
        """Say what the special functions shown so far are, each once."""
        self._shown += formulas
        parts = [part for e in self._shown for part in _visible(e, self.page.tex.names) if part.args]
        fresh = {_FAMILIES.get(part.op, part.op): part for part in parts}
        new = [node(op) for op in fresh if op not in self.said and op not in BINDERS]
        self.said.update(fresh)
        self._shown.clear()
        self.page.say(glossary(*new))


_FAMILIES = {"Qinv": "Q", "gamma_pinv": "gamma_p", "gamma_qinv": "gamma_q", "beta_inv": "beta_i"}


def _visible(e: Expr, named: Container[Expr]) -> Iterable[Expr]:
    if e not in named:
        yield e
        for arg in e.args:
            yield from _visible(arg, named)
