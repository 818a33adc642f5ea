"""A document as a row of parts: prose, clauses, headings, tables and the problems stated in its comments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from symlik.kernel.errors import InputError
from symlik.latex.commands import words_in
from symlik.latex.reading.clauses import ALIGNMENTS, MathClause, Prose, read_clauses
from symlik.latex.reading.macros import Expander
from symlik.latex.reading.markdown import tokenise_markdown
from symlik.latex.reading.spelling import filled_rows, standardise
from symlik.latex.tokens import PARAGRAPH, SourceFile, Token, argument, environment_end, past_option, tokenise, word

SUFFIXES = (".tex", ".md", ".qmd", ".txt", ".markdown", ".rmd", ".ltx")

_HEADINGS = words_in(r"\part \chapter \section \subsection \subsubsection \paragraph \question \problem")
_THEOREMS = words_in("problem exercise question example theorem proposition lemma corollary frame")
_TABLES = frozenset({"tabular", "tabularx", "longtable"})
_RULES = words_in(r"\hline \toprule \midrule \bottomrule \underline")
_MARKUP = frozenset({"$", "\\(", "\\)", "\\mathbf"})
_NUMBER = re.compile(r"-?\d*\.?\d+(/\d+)?")
_CLOSERS = {"$": "$", "\\(": "\\)", "\\[": "\\]"}
_UNSPOKEN = words_in(r"\label \ref \eqref \cref \cite \documentclass \includegraphics \vspace \hspace")


@dataclass
class SectionTitle:
    text: str


@dataclass
class Setup:
    """A run of `symlik:` comments."""

    lines: list[Token]

    @property
    def toml(self) -> str:
        return "\n".join(token.text[1:].strip() for token in self.lines)


@dataclass
class TabularCell:
    text: str
    token: Token | None  # its first
    parts: Sequence[Part]

    @property
    def clause(self) -> MathClause | None:
        """Its first formula or number."""
        return next((part for part in self.parts if isinstance(part, MathClause)), None)


@dataclass
class Tabular:
    rows: list[list[TabularCell]]


Part = Prose | MathClause | SectionTitle | Setup | Tabular


def read_document(path: Path) -> list[Part]:
    if path.suffix.lower() not in SUFFIXES and path.is_file():
        raise InputError(f"{path}: not a LaTeX or Markdown file (.tex, .md, .qmd or .txt)")
    source = SourceFile.read(path)
    if not source.text.strip():
        raise InputError(f"{path}: the file is empty")
    return read_source(source, path.suffix.lower() in (".tex", ".ltx"))


def read_source(source: SourceFile, is_tex: bool) -> list[Part]:
    return read_parts(Expander(source.path.parent).expand(tokenise(source) if is_tex else tokenise_markdown(source)))


def read_parts(tokens: Sequence[Token]) -> list[Part]:
    reader = _Reader(tokens)
    while reader.at < len(tokens):
        reader.step()
    reader.add()
    return reader.parts


def _formula(tokens: Sequence[Token], display: bool) -> Sequence[Part]:
    """An `array` that is ruled, and stands alone, is a table."""
    solid = [token for token in tokens if not token.text.isspace()]
    if solid and solid[0].text == "\\begin" and (found := word(solid, 1))[0] == "array":
        columns, start = word(solid, found[1])
        end, after = environment_end(solid, start)
        if after >= len(solid) - 1 and ("|" in columns or any(token.text == "\\hline" for token in solid)):
            return [_table(solid[start:end], True)]
    return read_clauses(tokens, display)


def _table(tokens: Sequence[Token], is_mathematics: bool) -> Tabular:
    rows = [[_cell(cell, is_mathematics) for cell in row] for row in filled_rows(tokens)]
    return Tabular(
        [row for row in rows if not all(re.fullmatch(r":?-+:?|", cell.text) and cell.text != "-" for cell in row)]
    )


def _cell(tokens: list[Token], is_mathematics: bool) -> TabularCell:
    tokens = [token for token in tokens if token.text not in _RULES]
    plain = [token for token in standardise(tokens) if token.text not in _MARKUP]
    text = "".join(token.text for token in plain if token.text not in "{}")
    if _NUMBER.fullmatch(text.replace("\\text", "")):
        parts: Sequence[Part] = read_clauses([t for t in plain if t.text not in ("{", "}", "\\text")], False)
    elif is_mathematics:
        parts = read_clauses(tokens, False)
    else:
        parts = read_parts([t for t in tokens if t.text not in ("\\begin", "\\end")])
    return TabularCell(text, next((t for t in plain if t.text != "{"), None), parts)


class _Reader:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self.at = tokens, 0
        self.parts: list[Part] = []
        self.words: list[str] = []

    def add(self, *parts: Part) -> None:
        if self.words:
            self.parts.append(Prose("".join(self.words)))
            self.words = []
        self.parts += parts

    def step(self) -> None:
        token = self.tokens[self.at]
        text = token.text
        self.at += 1
        if text in _CLOSERS:
            self._mathematics(token)
        elif text[0] == "%":
            self._setup(token)
        elif text[0] != "\\":
            self.words.append("" if text in "{}" else " " if text == "~" else text)
        elif text == "\\begin":
            self._environment(token)
        elif text == "\\end":
            name, self.at = word(self.tokens, self.at)
            self.at = len(self.tokens) if name == "document" else self.at
        elif text in _HEADINGS:
            self.at = past_option(self.tokens, self.at)
            braced = self.at < len(self.tokens) and self.tokens[self.at].text == "{"
            title, self.at = word(self.tokens, self.at) if braced else (text[1:], self.at)
            self.add(SectionTitle(title))
        elif text in _UNSPOKEN:
            self.at = argument(self.tokens, past_option(self.tokens, self.at))[1]
        else:
            self.words.append({"\\item": PARAGRAPH, "\\par": PARAGRAPH, "\\%": "%"}.get(text, " "))

    def _setup(self, token: Token) -> None:
        last = self.parts[-1] if self.parts else None
        if isinstance(last, Setup) and not "".join(self.words).strip():
            self.words = []
            last.lines.append(token)
        else:
            self.add(Setup([token]))

    def _mathematics(self, opener: Token) -> None:
        tokens, start = self.tokens, self.at
        doubled = opener.text == "$" and start < len(tokens) and tokens[start].text == "$"
        start += doubled
        depth = 0
        for end in range(start, len(tokens)):
            text = tokens[end].text
            depth += (text == "{") - (text == "}")
            if text == _CLOSERS[opener.text] and (depth <= 0 or text != "$"):
                self.add(*_formula(tokens[start:end], doubled or opener.text == "\\["))
                self.at = end + 1 + doubled
                return
            if text == PARAGRAPH and opener.text == "$" and not doubled:
                break
        raise opener.error(f"this {opener.text * (1 + doubled)} is never closed, or a brace inside it is not")

    def _environment(self, begin: Token) -> None:
        start = self.at - 1
        name, self.at = word(self.tokens, self.at)
        name = name.rstrip("*")
        if name in ALIGNMENTS or name in _TABLES:
            end, after = environment_end(self.tokens, self.at)
            if end == len(self.tokens):
                raise begin.error(f"this \\begin{{{name}}} is never ended")
            if name in _TABLES:
                body = argument(self.tokens, past_option(self.tokens, self.at))[1]
                self.add(_table(self.tokens[body:end], False))
            else:
                self.add(*read_clauses(self.tokens[start:after], name != "math"))
            self.at = after
        elif name.lower() in _THEOREMS:
            self.add(SectionTitle(name))
