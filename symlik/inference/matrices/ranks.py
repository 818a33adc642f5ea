"""Ranks: what the statement of a problem settles of them, and what is left to its values."""

from collections.abc import Sequence

from symlik.analysis.elimination import echelon
from symlik.inference.matrices import are_shown_equal
from symlik.kernel import matrices as mx
from symlik.kernel.algebra.rational import collect
from symlik.kernel.expr import ZERO, Expr, num
from symlik.kernel.expr.conditions import eq, ne
from symlik.kernel.matrices import Matrix
from symlik.kernel.matrices.normal import normal
from symlik.kernel.matrices.values import MatrixPoint
from symlik.kernel.prover.facts import Facts
from symlik.models.matrices import MatrixProblem

_LARGE = 40


def _fixed_lack(m: Matrix) -> int | None:
    """Of a matrix of constant blocks, as in a layout of groups. Its rank does not depend on how tall they are."""
    parts = list(m.e.walk())
    entries = [e.body for e in parts if e.op == "column"]
    entries += [x for e in parts if e.op in ("above", "beside", "scaled") for x in e.args if x.op not in mx.OPS]
    if m.is_scalar or not m.e.ops.isdisjoint(mx.NAMED) or any(entry.free for entry in entries):
        return None
    points = [MatrixPoint(dict.fromkeys(m.e.free, num(size))) for size in (_LARGE, _LARGE + 1)]
    first, second = [int(point.number(m.columns - mx.rank(m))) for point in points]
    return first if first == second else None


def has_full_rank(m: Matrix, problem: MatrixProblem) -> bool:
    """Whether its columns are independent whatever the values."""
    if m.split[1].e.op == "eye" or _fixed_lack(m) == 0:
        return True
    if m.e.op == "above" and any(has_full_rank(part, problem) for part in m.parts if not part.is_zero):
        return True
    volume = normal(mx.det(m.T * m))
    if volume.e.ops.isdisjoint(mx.ATOMS):
        return Facts.of(*problem.scalar_facts).proves(ne(volume.e, 0))
    if any(eq(mx.rank(own), m.columns) in problem.assume for own in (m, m.T)):
        return True
    stated = [Matrix(c.left) for c in problem.assume if c.op in ("gt", "ne") and Matrix(c.right).is_zero]
    return any(are_shown_equal(form, volume) for side in stated for form in (side, side * side))


def lacks_rank(m: Matrix) -> bool:
    """Whether its columns are dependent whatever the values."""
    if (excess := m.columns - m.rows).is_integer and excess.value > 0:
        return True
    return bool(_fixed_lack(m)) or (m.e.op == "beside" and _has_dependent_formulas(m.e.args))


def _has_dependent_formulas(columns: Sequence[Expr]) -> bool:
    """Such as 1, t[i] and 1 + 2 t[i]."""
    if not all(e.op == "column" and e.span == columns[0].span and not e.args[4:] for e in columns):
        return False
    rows = [collect(e.body, e.body.free) for e in columns]
    monomials = list(dict.fromkeys(monomial for row in rows for monomial in row))
    return len(echelon([[row.get(m, ZERO) for m in monomials] for row in rows], lambda _: True)) < len(rows)


def is_constant(m: Matrix) -> bool:
    """Whether its rank is known without values."""
    return _fixed_lack(m) is not None


def rank_of(m: Matrix) -> Expr:
    lack = _fixed_lack(m)
    return mx.rank(m) if lack is None else m.columns - lack


def lack_at(m: Matrix, problem: MatrixProblem, point: MatrixPoint) -> int:
    """How many of its columns depend on the others. It is taken to be 0 if the matrix is not given."""
    is_given = m.e.free & problem.names <= point.values.keys()
    return int(point.number(m.columns - mx.rank(m))) if is_given else _fixed_lack(m) or 0
