"""A formula as TeX sees it: a row of atoms, each with its arguments and scripts.

This is layout, not meaning. Only the commands of `commands.py` are read, so a formula that parses is safe to typeset.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from symlik.latex import commands as c
from symlik.latex.tokens import Token, as_typed, cells, closing, joined

_DELIMITERS = {*c.OPENERS, *c.CLOSERS, "|", r"\|", ".", "/", r"\vert", r"\Vert"}
_LEAVES = {*c.SYMBOLS, *c.SPACES, *c.SILENT, *".,;!?|/'\"@"} - {"(", "[", r"\{"}
_COMMAND_FOR = {sign: command for sign, command in c.SPELLINGS.items() if command in c.SYMBOLS}
_TEXT_ESCAPE = re.compile(r"\\(.)(?:\{\})?", re.S)
_ROW_ENDS = frozenset({"", "}", "&", "\\\\", r"\right", r"\end"})
_SCRIPT_MARKS = frozenset({"^", "_", "'", r"\limits", r"\nolimits"})
_DEEPEST = 100


class Unreadable(ValueError):
    """A formula is malformed, or uses a command that we do not know."""


@dataclass(slots=True)
class Atom:
    head: str  # a character, a command, "{" for a group, "()" for brackets of any shape, or an environment's name
    source: str = ""  # with its scripts
    args: tuple[Row, ...] = ()
    text: str = ""  # the words of a \text
    fences: tuple[str, str] = ("", "")
    stretched: bool = False  # whether the fences are \left and \right
    cells: tuple[tuple[Row, ...], ...] = ()
    sub: Row | None = None
    sup: Row | None = None
    scripts: str = ""  # their source


Row = tuple[Atom, ...]


@lru_cache(maxsize=512)  # a page measures, breaks and spells the same formula
def parse(latex: str) -> Row:
    return _Parser(as_typed(latex), 0).whole()


def source(row: Row) -> str:
    text = "".join([atom.source for atom in row]).strip()
    return text + " " if row and row[-1].head == "\\ " else text


class _Parser:
    """Reads a formula, or one group or cell of it. The space after a token is taken with it."""

    def __init__(self, tokens: Sequence[Token], depth: int) -> None:
        self.tokens, self.texts = tokens, [token.text for token in tokens] + [""]
        self.depth = depth
        self.stretching = False  # whether the row at hand is between \left and \right
        self.go_to(0)

    def go_to(self, position: int) -> None:
        self.position = position + self.texts[position].isspace()
        self.next = self.texts[self.position]

    def take(self, expected: str = "") -> str:
        token = self.next
        if not token or (expected and token != expected):
            raise Unreadable(f"expected {expected or 'more'}")
        self.go_to(self.position + 1)
        return token

    def until(self, opener: str, closer: str) -> Sequence[Token]:
        """Take the rest of a group whose opener has been taken, and its closer."""
        start = self.position - self.texts[self.position - 1].isspace()
        end = closing(self.tokens, start, opener, closer)
        self.go_to(end)
        self.take(closer)
        return self.tokens[start:end]

    def braced(self) -> Sequence[Token]:
        self.take("{")
        return self.until("{", "}")

    def since(self, position: int) -> str:
        return "".join(self.texts[position : self.position])

    def descend(self) -> None:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise Unreadable("nested too deeply")

    def whole(self) -> Row:
        row = self.row()
        if self.next:
            raise Unreadable(f"unexpected {self.next}")
        return row

    def row(self, bracketed: bool = False, stretching: bool = False) -> Row:
        self.descend()
        atoms: list[Atom] = []
        while self.next not in _ROW_ENDS and not (bracketed and self._at_closer()):
            start, self.stretching = self.position, stretching
            atom = Atom("{", args=((),)) if self.next in "^_" else self.nucleus()
            if atom.head == "()" and not atom.fences[1]:  # never closed, as in a line broken by hand
                atoms += [Atom(atom.fences[0], atom.source), *atom.args[0]]
                continue
            if self.next in _SCRIPT_MARKS:
                self.read_scripts(atom)
            atom.source = self.since(start)
            atoms.append(atom)
        self.depth -= 1
        return tuple(atoms)

    def _at_closer(self) -> bool:
        if self.next not in c.SIZES:
            return self.next in c.CLOSERS
        after = self.position + 1
        return self.texts[after + self.texts[after].isspace()] in c.CLOSERS

    def read_scripts(self, atom: Atom) -> None:
        start, mark = self.position, ""
        while self.next in _SCRIPT_MARKS:
            follows_prime, mark = mark == "'", self.take()
            if mark == "_" and atom.sub is None:
                atom.sub = self.argument()
            elif mark in "^'" and (atom.sup is None or follows_prime):
                atom.sup = (atom.sup or ()) + (self.argument() if mark == "^" else (Atom(r"\prime"),))
            elif len(mark) == 1 or atom.head not in (*c.PREFIXES, r"\mathop"):
                raise Unreadable(f"misplaced {mark}")
        atom.scripts = self.since(start)

    def argument(self) -> Row:
        start, token = self.position, self.next
        if token == "{":
            return self.nucleus().args[0]
        if token in c.OPENERS or token in c.SILENT or token in (r"\left", "'", r"\begin"):
            raise Unreadable(f"misplaced {token}")
        atom = self.nucleus()
        atom.source = self.since(start)
        return (atom,)

    def nucleus(self) -> Atom:
        start = self.position
        token = self.take()
        if token in c.SIZES and self.next in c.OPENERS:
            token = self.take()
        elif token in c.SIZES and self.next not in _DELIMITERS:
            raise Unreadable(f"{token} needs a bracket")
        if token in c.OPENERS:
            return self.brackets(token, start)
        if token in _LEAVES or (len(token) == 1 and (token.isalnum() or not token.isascii())):
            return Atom(_COMMAND_FOR.get(token, token))
        if token == r"\middle" and self.stretching:
            return Atom(self.delimiter())
        if token == "{":
            return Atom("{", args=(_Parser(self.until("{", "}"), self.depth).whole(),))
        if token in c.ARGUMENTS:
            return self.command(token)
        if token == r"\left":
            left, inside = self.delimiter(), self.row(stretching=True)
            self.take(r"\right")
            return Atom("()", args=(inside,), fences=(left, self.delimiter()), stretched=True)
        if token in c.TEXTS:
            return Atom(token, text=_words(self.braced()))
        if token == r"\begin":
            return self.environment(joined(self.braced()))
        raise Unreadable(f"unknown command {token}")

    def brackets(self, left: str, start: int) -> Atom:
        opening, inside = self.since(start), self.row(bracketed=True)
        if self.next in c.SIZES:
            self.take()
        return Atom("()", opening, (inside,), fences=(left, self.take() if self.next in c.CLOSERS else ""))

    def delimiter(self) -> str:
        if self.next not in _DELIMITERS:
            raise Unreadable("expected a bracket")
        return self.take()

    def command(self, name: str) -> Atom:
        if name == r"\sqrt" and self.next == "[":
            degree = self.nucleus().args[0]
            return Atom(name, args=(self.argument(), degree))
        if name == r"\operatorname" and self.next == "*":
            name += self.take()
        self.descend()
        args = tuple(self.argument() for _ in range(c.ARGUMENTS[name]))
        self.depth -= 1
        return Atom(name, args=args)

    def environment(self, name: str) -> Atom:
        if name not in c.ENVIRONMENTS:
            raise Unreadable(rf"unknown command \begin{{{name}}}")
        columns = source(self.argument()) if name == "array" else ""
        body = self.until(r"\begin", r"\end")
        if joined(self.braced()) != name:
            raise Unreadable(rf"expected \end{{{name}}}")
        lines = [tuple(_Parser(cell, self.depth).whole() for cell in line) for line in cells(body)]
        most = {"cases": 2, "gathered": 1, "array": len(re.findall("[lcr]", columns))}.get(name, 10)
        if max(map(len, lines)) > most or columns.strip("lcr| "):
            raise Unreadable(f"the columns of {name} do not match")
        return Atom(name, cells=tuple(line for line in lines if any(line)))


def _words(tokens: Sequence[Token]) -> str:
    if any(first.text == "{" and second.text != "}" for first, second in pairwise(tokens)):
        raise Unreadable(r"\text may hold only words")
    return _TEXT_ESCAPE.sub(lambda escape: " " if escape[1] in ",;" else escape[1], joined(tokens))
