"""Formulas and witnesses as they appear in a message."""

from symlik.checker.comparing import value
from symlik.checker.scope import at_face_value
from symlik.checker.symbols import estimated, is_decimal, is_opaque, is_slack, label_of, unmarked
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import Expr, num, sym
from symlik.kernel.numeric.columns import Column
from symlik.kernel.prover.cases import attempt
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.numbers import Point
from symlik.latex.layout.plain import plain
from symlik.simplify.tidy import tidy
from symlik.writeup.notation import Notation

_LONGEST = 160


def _tex(name: str) -> str:
    if parameter := estimated(name):
        return Notation().hat(sym(parameter))
    if is_opaque(name) or is_slack(name):
        return r"\text{" + "".join(c for c in label_of(name) if c.isalnum() or c in "()'") + "}"
    return Notation()(sym(unmarked(name).rstrip("'′"))) + "'" * name.count("'")


def shown(e: Expr) -> str:
    decimals = any(map(is_decimal, e.free))
    e = at_face_value(e)
    names = {sym(name): _tex(name) for name in e.free if not name.isidentifier() or not name.isascii()}
    return plain(Notation(names=names, decimals=decimals).inline(e))


def tidied(e: Expr, facts: Facts | None = None) -> str | None:
    """The shortest form found, if it is short enough to help."""
    text = shown(attempt(lambda: tidy(at_face_value(e), facts or Facts.of())) or e)
    return text if len(text) <= _LONGEST else None


def names_of(names: frozenset[str] | set[str]) -> str:
    return ", ".join(sorted({shown(sym(name)) for name in names}))


def number(point: Point, e: Expr) -> str:
    ball = value(point, e)
    if ball is None:
        return "undefined"
    try:
        return (
            "0"
            if ball.contains(0)
            else f"{float(ball):.6g}"
            if 1e-300 < abs(ball) < 1e300
            else f"{point.number(e).digits(6):g}"
        )
    except (Unsolved, ArithmeticError):
        return "undefined"


def at_point(point: Point, *expressions: Expr) -> str:
    """ "at n = 3, x = (1, 4, 2) ", or nothing if the expressions are constants."""
    pieces = []
    for name in sorted(frozenset().union(*[e.free for e in expressions]) & point.values.keys()):
        found = point.values[name]
        if isinstance(found, Column):
            entries = [number(point, num(found[k])) for k in range(min(len(found), 20))]
            pieces.append(f"{shown(sym(name))} = ({', '.join(entries)}{', …' * (len(found) > 20)})")
        elif not is_decimal(name):
            pieces.append(f"{shown(sym(name))} = {number(point, found)}")
    return f"at {', '.join(pieces)} " if pieces else ""
