"""The exported functions typeset as pseudocode, by latexify.

A reader of the notes wants the algorithm, so the checks of the arguments and the guards against rounding are left out.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from symlik.export import program_of
from symlik.export.printers.terms import ATOM, TermPrinter
from symlik.export.program import (
    REDUCTIONS,
    RELATIONS,
    Assign,
    Fail,
    If,
    Procedure,
    Remark,
    Return,
    Statement,
    Term,
    call,
    name,
    names_read,
    number,
    operation,
    rewritten,
    statements_in,
    terms_in,
)
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import item, sym
from symlik.kernel.functions import RECORDS
from symlik.kernel.functions.record import Latex
from symlik.writeup.notation import Notation

_PLAIN_FORMS = {
    "denoised": lambda value, size: value,
    "snapped": lambda x: x,
    "difference": lambda a, b: operation("-", a, b),
    "log0": lambda x: call("log", x),
    "xlogy": lambda x, y: operation("*", x, call("log", y)),
    "expm1": lambda u: operation("-", call("exp", u), number(1)),
    "log1p": lambda u: call("log", operation("+", number(1), u)),
    "log1p_exp": lambda u: call("log", operation("+", number(1), call("exp", u))),
    "lgamma": lambda x: call("log", call("gamma", x)),
    "height_at": lambda height, x: Term("apply", (x,), height.value),
}
_KNOWN_TO_LATEXIFY = {"abs", "exp", "log", "sqrt", "floor", "ceil", "sin", "cos", "tan", "asin", "atan", "gamma"}
_FUNCTIONS = {
    **{name: f.latex.symbol for name, f in RECORDS.items() if f.latex == Latex(f.latex.symbol)},
    "digamma": r"\psi",
    "indicator": r"\mathbf{1}",
}
_QUANTIFIERS = {"max": r"\max_i", "min": r"\min_i", "all": r"\forall i\,"}
_SHOWN = re.compile(r"estimate|decide|.*threshold.*")


def pseudocode(record: Any) -> tuple[tuple[int, str], ...]:
    """Lines of LaTeX, each with its depth. Raises Unsolved if the answer is unproved or latexify is missing."""
    try:
        from latexify.codegen import IPythonAlgorithmicCodegen
    except ImportError:
        raise Unsolved("pseudocode needs latexify-py, which does not run on Python 3.14 or later") from None

    functions = [_for_readers(function) for function in program_of(record, {}, for_readers=True).functions]
    shown = [function for function in functions if function.is_public and _SHOWN.fullmatch(function.name)]
    used = {t.value for function in shown for t in terms_in(function.body) if t.op == "closure"}
    lines = []
    letters = _letters(record.problem.names, shown + [f for f in functions if f.name in used])
    for function in shown + [function for function in functions if function.name in used]:
        printer = _Printer(letters, function)
        latex = IPythonAlgorithmicCodegen().visit(ast.parse("\n".join(printer.definition())))
        for row in latex.removeprefix(r"\begin{array}{l} ").removesuffix(r" \end{array}").split(r" \\ "):
            margin = re.match(r"(?:\\hspace\{(\d+)em\} )?", row)
            lines.append((int(margin[1] or 0), printer.typeset(row[margin.end() :])) if margin else (0, row))
    return tuple(lines)


def _letters(symbols: frozenset[str], functions: Sequence[Procedure]) -> dict[str, str]:
    """LaTeX for the problem's names, and for the statistics: a bar for a mean, and S with a number for a sum."""
    letters = {text: Notation()(sym(text)) for text in symbols}
    assigned = [s for function in functions for s in statements_in(function.body) if isinstance(s, Assign)]
    sums = 0
    for s in assigned:
        kind, _, sample = s.target.partition("_")
        if s.target in letters or all(t.op not in REDUCTIONS for t in s.value.walk()):
            continue
        if sample in symbols and kind in ("mean", "max", "min"):
            letters[s.target] = (r"\bar{%s}" if kind == "mean" else rf"{{%s}}_{{\{kind}}}") % letters[sample]
        else:
            sums += 1
            letters[s.target] = f"S_{{{sums}}}" if "S" not in "".join(symbols) else rf"\mathrm{{sum}}_{{{sums}}}"
    return letters


def _for_readers(function: Procedure) -> Procedure:
    return replace(function, body=_needed(rewritten(function.body, _plain)))


def _plain(t: Term) -> Term:
    if t.op in RELATIONS and t.args[0].op == "-" and t.args[1] == number(0):
        return operation(t.op, *t.args[0].args)
    return _PLAIN_FORMS[t.value](*t.args) if t.op == "call" and t.value in _PLAIN_FORMS else t  # type: ignore[operator]


def _needed(body: Sequence[Statement]) -> tuple[Statement, ...]:
    """Without the checks, and whatever only they read."""
    kept: list[Statement] = []
    for s in reversed(body):
        if isinstance(s, If) and isinstance(s.body[0], Fail) and s.body[0].kind != "no_estimate":
            continue
        if not isinstance(s, Remark) and (not isinstance(s, Assign) or s.target in names_read(terms_in(kept))):
            kept.insert(0, replace(s, body=_needed(s.body)) if isinstance(s, If) else s)
    return tuple(kept)


class _Printer(TermPrinter):
    """Python for latexify to read, in which each name is a placeholder for its own LaTeX."""

    spellings = {"^": "**", "not": "not "}

    def __init__(self, letters: Mapping[str, str], function: Procedure) -> None:
        self.letters, self.function = letters, function
        self.held: list[str] = []

    def hold(self, latex: str) -> str:
        self.held.append(latex)
        return f"held{len(self.held) - 1}x"

    def typeset(self, latex: str) -> str:
        latex = re.sub(r"\\mathopen\{\}|\\mathclose\{\}", "", latex).replace(r"\log", r"\ln")
        latex = re.sub(r"\\left\(\{(\\mathrm\{held\d+x\})\}\\right\)", r"\1", latex)  # a sum of one letter
        latex = latex.replace(r"\land", r"\text{ and }").replace(r"\lor", r"\text{ or }")
        return re.sub(r"\\mathrm\{held(\d+)x\}", lambda match: self.held[int(match[1])], latex)

    def word(self, text: str) -> str:
        return self.hold(r"\mathrm{" + re.sub(r"[^A-Za-z0-9]+", r"\\_", text) + "}")

    def variable(self, text: str) -> str:
        return self.hold(self.letters.get(text, text)) if text in self.letters or len(text) == 1 else self.word(text)

    def function_name(self, text: str) -> str:
        if text in _KNOWN_TO_LATEXIFY:
            return text
        return self.hold(_FUNCTIONS[text]) if text in _FUNCTIONS else self.word(text)

    def print_number(self, t: Term) -> str:
        if isinstance(t.value, int):
            return str(t.value)
        text = {"inf": r"\infty", "nan": r"\text{undefined}"}.get(repr(t.value), f"{t.value:.6g}")
        return self.hold(re.sub(r"e\+?(-?)0*(\d+)$", r" \\times 10^{\1\2}", text))

    def print_call(self, t: Term) -> str:
        if t.value == "pi":
            return self.hold(r"\pi")
        return super().print_call(t._replace(args=(t.args[0], *t.args[2:])) if t.value in ("median", "ranked") else t)

    def print_apply(self, t: Term) -> str:
        return f"{self.variable(t.value)}({self.term(t.args[0])})"

    def print_closure(self, t: Term) -> str:
        return f"{self.word(t.value)}({', '.join([self.hold(chr(92) + 'cdot'), *map(self.term, t.args)])})"

    def print_item(self, t: Term) -> str:
        return f"{self.variable(t.value)}[{self.term(t.args[0])}]"

    def print_entry(self, t: Term) -> str:
        return self.hold(Notation()(item(t.value, sym("i"))))

    def print_over(self, t: Term) -> str:
        return self.print_range(Term("range", (t.args[0], number(1), t.args[1]), (t.value[0], "i")))

    def print_range(self, t: Term) -> str:
        (kind, index), (body, low, high) = t.value, t.args
        if kind in _QUANTIFIERS:
            return f"{self.hold(_QUANTIFIERS[kind].replace('_i', f'_{{{index}}}'))}({self.term(body)})"
        span = f"range({self.term(low)}, {self.term(high, ATOM)} + 1)"
        return f"{kind[:4]}({self.term(body)} for {self.variable(index)} in {span})"

    def definition(self) -> Iterator[str]:
        parameters = ", ".join(self.variable(parameter.name) for parameter in self.function.parameters)
        yield f"def {self.word(self.function.name)}({parameters}):"
        read = names_read(terms_in(self.function.body))
        sizes = [
            Assign(size, call("length", name(samples[0]))) for size, samples in self.function.sizes if size in read
        ]
        yield from self.block([*sizes, *self.function.body], " ")

    def block(self, body: Sequence[Statement], margin: str) -> Iterator[str]:
        for s in body:
            match s:
                case Assign(target, value):
                    yield f"{margin}{self.variable(target)} = {self.term(value)}"
                case If(condition, branch):
                    yield f"{margin}if {self.term(condition)}:"
                    yield from self.block(branch, margin + " ")
                case Return((Term("call", (condition,), "indicator"),)) if self.function.is_decision:
                    yield from self.block([If(condition, (Return((number(1),)),)), Return((number(0),))], margin)
                case Return((Term("number", _, value),)) if self.function.is_decision:
                    yield f"{margin}return {self.hold(f'H_{value}')}"
                case Return(values):
                    yield f"{margin}return {', '.join(map(self.term, values))}"
                case Fail(kind):
                    words = "no estimate" if kind == "no_estimate" else "none"
                    yield f"{margin}return " + self.hold(rf"\text{{{words}}}")
