"""A formula as TeX sees it: a row of atoms, each with its arguments and scripts.

This is layout, not meaning. Only the commands of `commands.py` are read, so a formula that parses is safe to typeset.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from symlik.latex.layout import commands as c

_TOKEN = re.compile(
    r"\\text(?:rm|bf|it|tt)?\s*\{(?:\\.|\{\}|[^\\{}])*\}|\\(?:begin|end)\{\w+\}|\\operatorname\*|\\[A-Za-z]+|\\.|\S",
    re.S,
)
_DELIMITERS = {*c.OPENERS, *c.CLOSERS, "|", r"\|", ".", "/", r"\vert", r"\Vert"}
_LEAVES = {*c.SYMBOLS, *c.SPACES, *c.SILENT, *".,;!?|/'\"@"} - {"(", "[", r"\{"}
_COMMAND_FOR = {sign: command for sign, command in c.SPELLINGS.items() if command in c.SYMBOLS}
_TEXT_ESCAPE = re.compile(r"\\(.)(?:\{\})?", re.S)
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


def parse(latex: str) -> Row:
    parser = _Parser(latex)
    row = parser.row()
    if parser.peek():
        raise Unreadable(f"unexpected {parser.peek()}")
    return row


def source(row: Row) -> str:
    text = "".join([atom.source for atom in row]).strip()
    return text + " " if row and row[-1].head == "\\ " else text


class _Parser:
    def __init__(self, latex: str) -> None:
        self.latex = latex
        matches = list(_TOKEN.finditer(latex))
        self.tokens = [match[0] for match in matches] + [""]
        self.starts = [match.start() for match in matches] + [len(latex)]
        self.position = 0
        self.depth = 0
        self.stretching = False  # whether the row at hand is between \left and \right

    def peek(self) -> str:
        return self.tokens[self.position]

    def take(self, expected: str = "") -> str:
        token = self.tokens[self.position]
        if not token or (expected and token != expected):
            raise Unreadable(f"expected {expected or 'more'}")
        self.position += 1
        return token

    def since(self, position: int) -> str:
        return self.latex[self.starts[position] : self.starts[self.position]]

    def row(self, bracketed: bool = False, stretching: bool = False) -> Row:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise Unreadable("nested too deeply")
        atoms: list[Atom] = []
        while not self._ends_row(bracketed):
            start, self.stretching = self.position, stretching
            atom = Atom("{", args=((),)) if self.peek() in "^_" else self.nucleus()
            if atom.head == "()" and not atom.fences[1]:  # never closed, as in a line broken by hand
                atoms += [Atom(atom.fences[0], atom.source), *atom.args[0]]
                continue
            self.read_scripts(atom)
            atom.source = self.since(start)
            atoms.append(atom)
        self.depth -= 1
        return tuple(atoms)

    def _ends_row(self, bracketed: bool) -> bool:
        token = self.tokens[self.position]
        if bracketed and token in c.SIZES:
            token = self.tokens[self.position + 1]
            return token in c.CLOSERS
        return token in ("", "}", "&", "\\\\", r"\right") or token[:5] == "\\end{" or (bracketed and token in c.CLOSERS)

    def read_scripts(self, atom: Atom) -> None:
        start = self.position
        while self.peek() in ("^", "_", "'", r"\limits", r"\nolimits"):
            mark = self.take()
            if mark == "_" and atom.sub is None:
                atom.sub = self.argument()
            elif mark in "^'" and (atom.sup is None or self.tokens[self.position - 2] == "'"):
                atom.sup = (atom.sup or ()) + (self.argument() if mark == "^" else (Atom(r"\prime"),))
            elif len(mark) == 1 or atom.head not in (*c.OPERATORS, *c.FUNCTIONS, *c.NAMED, r"\mathop"):
                raise Unreadable(f"misplaced {mark}")
        if self.position > start:
            atom.scripts = self.since(start)

    def argument(self) -> Row:
        start = self.position
        if self.peek() == "{":
            return self.nucleus().args[0]
        token = self.peek()
        if token in c.OPENERS or token in c.SILENT or token in (r"\left", "'") or token.startswith(r"\begin"):
            raise Unreadable(f"misplaced {token}")
        atom = self.nucleus()
        atom.source = self.since(start)
        return (atom,)

    def nucleus(self) -> Atom:
        start = self.position
        token = self.take()
        if token in c.SIZES and self.peek() in c.OPENERS:
            token = self.take()
        elif token in c.SIZES and self.peek() not in _DELIMITERS:
            raise Unreadable(f"{token} needs a bracket")
        if token in c.OPENERS:
            return self.brackets(token, start)
        if token in _LEAVES or (len(token) == 1 and (token.isalnum() or not token.isascii())):
            return Atom(_COMMAND_FOR.get(token, token))
        if token == r"\middle" and self.stretching:
            return Atom(self.delimiter())
        if token == "{":
            inside = self.row()
            self.take("}")
            return Atom("{", args=(inside,))
        if token in c.ARGUMENTS:
            return self.command(token)
        if token == r"\left":
            left, inside = self.delimiter(), self.row(stretching=True)
            self.take(r"\right")
            return Atom("()", args=(inside,), fences=(left, self.delimiter()), stretched=True)
        if token.startswith(r"\text") and token.endswith("}"):
            command, _, words = token[:-1].partition("{")
            return Atom(command.strip(), text=_TEXT_ESCAPE.sub(lambda m: " " if m[1] in ",;" else m[1], words))
        if token[7:-1] in c.ENVIRONMENTS and token.startswith(r"\begin"):
            return self.environment(token[7:-1])
        raise Unreadable(f"unknown command {token}")

    def brackets(self, left: str, start: int) -> Atom:
        opening, inside = self.since(start), self.row(bracketed=True)
        if self.peek() in c.SIZES:
            self.take()
        return Atom("()", opening, (inside,), fences=(left, self.take() if self.peek() in c.CLOSERS else ""))

    def delimiter(self) -> str:
        if self.peek() not in _DELIMITERS:
            raise Unreadable("expected a bracket")
        return self.take()

    def command(self, name: str) -> Atom:
        if name == r"\sqrt" and self.peek() == "[":
            degree = self.nucleus().args[0]
            return Atom(name, args=(self.argument(), degree))
        self.depth += 1
        if self.depth > _DEEPEST:
            raise Unreadable("nested too deeply")
        args = tuple(self.argument() for _ in range(c.ARGUMENTS[name]))
        self.depth -= 1
        return Atom(name, args=args)

    def environment(self, name: str) -> Atom:
        columns = source(self.argument()) if name == "array" else ""
        lines: list[list[Row]] = [[self.row()]]
        while self.peek() in ("&", "\\\\"):
            if self.take() == "\\\\":
                lines.append([])
            lines[-1].append(self.row())
        self.take(rf"\end{{{name}}}")
        most = {"cases": 2, "gathered": 1, "array": len(re.findall("[lcr]", columns))}.get(name, 10)
        if max(map(len, lines)) > most or columns.strip("lcr| "):
            raise Unreadable(f"the columns of {name} do not match")
        return Atom(name, cells=tuple(tuple(line) for line in lines if any(line)))
