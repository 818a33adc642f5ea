"""Tables whose entries are steps: a likelihood or joint matrix, a table of values, or a chart of signs.

Along one edge run the values of a variable, and along the other, formulas in it. A bare H1 or H0 stands for the
likelihood under that hypothesis or for the joint probability, whichever fits more of the table.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symlik.algebra.budget import budget
from symlik.algebra.conditions import MASKS, TRUE, cases, gt, lt, relation
from symlik.algebra.expr import INF, ZERO, Expr, TooLarge, Undefined, is_finite, sym
from symlik.checking.analysis import put, slope
from symlik.checking.comparing import ordered
from symlik.checking.identities import Step, rule_on_identity, try_identity, verified
from symlik.checking.lowering import Lowering, readings
from symlik.checking.model import support_of
from symlik.checking.probability import hypothesis_of
from symlik.checking.prose import Context
from symlik.checking.report import Ruling
from symlik.checking.sampling import Domain
from symlik.checking.scope import Scope, symbols_of
from symlik.checking.sides import Side, search
from symlik.checking.wording import at_point, number
from symlik.errors import Unsolved
from symlik.models.likelihood import joint_density
from symlik.models.problem import DecisionProblem
from symlik.reading.latex.documents import Cell
from symlik.reading.latex.syntax import EMPTY, Unread
from symlik.reading.latex.tokens import Token

Grid = list[list[Cell]]
Entries = list[tuple[Token, Ruling]]
_SIGNS = {"+": "gt", "-": "lt", "\\nearrow": "gt", "\\searrow": "lt"}
_SECONDS = 2.0


def rule_on_table(scope: Scope, rows: Grid, words: str) -> Entries:
    context = Context(earlier=words)
    width = max(map(len, rows), default=0)
    full = [row for row in rows if len(row) == width]
    options = [
        list(_entries(scope, grid, is_joint, context))
        for grid in (full, [list(column) for column in zip(*full, strict=True)])
        if len(grid) > 1
        for is_joint in (False, True)[: 1 + _has_bare_hypotheses(grid)]
    ]
    entries = max(options, key=lambda found: (sum(ruling.holds for _, ruling in found), len(found)), default=[])
    if (
        sum(ruling.holds for _, ruling in entries) * 2 < len(entries)
        and len(entries) > 2
        and not ("matrix" in words and scope.model)
    ):
        entries = [(token, Ruling("unchecked", "it is not clear what this table holds")) for token, _ in entries]
    entries += [found for row in rows for cell in row for found in _signs_within(scope, cell, context)]
    scope.has_slipped |= any(ruling.verdict == "wrong" for _, ruling in entries)
    return sorted(entries, key=lambda entry: (entry[0].line, entry[0].offset))


def _has_bare_hypotheses(grid: Grid) -> bool:
    return any(_hypothesis(row[0]) for row in grid[1:])


def _hypothesis(cell: Cell) -> str | None:
    tree = cell.clause.operands[0].tree if cell.clause else None
    return hypothesis_of(tree) if tree else {"H1": "1", "H0": "0"}.get(cell.text[:2])


def _side(scope: Scope, cell: Cell, position: int = 0) -> Side:
    return Side.read(cell.clause.operands[position], scope) if cell.clause else Side(EMPTY)


def _variable(scope: Scope, header: list[Cell]) -> Expr | None:
    """It is named in the corner, or in each heading, or is the problem's one observation."""
    for cell in (*(cell for cell in header[1:] if cell.clause and cell.clause.signs), header[0]):
        found = _side(scope, cell).versions
        if found and found[0].op == "sym" and symbols_of(found[0]):
            is_capital = scope.model is not None and found[0].value.lower() in scope.model.observed
            return sym(found[0].value.lower()) if is_capital else found[0]
    observed = sorted(scope.model.observed - scope.sizes.keys()) if scope.model else []
    return sym(observed[0]) if len(observed) == 1 else None


def _label(scope: Scope, cell: Cell, is_joint: bool) -> Side:
    problem, side = scope.model.problem if scope.model else None, _hypothesis(cell)
    if side is None or not isinstance(problem, DecisionProblem):
        return _side(scope, cell)
    statements, prior = (problem.h1, problem.pi1) if side == "1" else (problem.h0, problem.pi0)
    weight = prior if is_joint and prior is not None else 1
    return Side(EMPTY, [cases((weight * joint_density(statements), support_of(statements)), (ZERO, TRUE))])


def _entries(scope: Scope, grid: Grid, is_joint: bool, context: Context) -> Iterator[tuple[Token, Ruling]]:
    x = _variable(scope, grid[0])
    for row in grid[1:] if x is not None else ():
        assert x is not None
        label = _label(scope, row[0], is_joint)
        if not any(e.has(x) for e in label.versions) or any(
            name.startswith("?") for name in symbols_of(*label.versions)
        ):
            continue
        for heading, cell in zip(grid[0][1:], row[1:], strict=True):
            try:
                with budget(_SECONDS):
                    ruling = _entry(scope, label, x, heading, cell, context) if cell.token and heading.clause else None
            except (Unsolved, Undefined, TooLarge, Unread):
                ruling = Ruling("unchecked", "this entry could not be evaluated")
            if ruling is not None and cell.token:
                yield cell.token, ruling


def _entry(scope: Scope, label: Side, x: Expr, heading: Cell, cell: Cell, context: Context) -> Ruling | None:
    assert heading.clause is not None
    tree = heading.clause.operands[-1].tree
    if tree is not None and tree.kind == "group" and tree.text[1:-1] == "," and cell.text in _SIGNS:
        return _sign_on(scope, label, x, [Lowering(scope, {}).end(end) for end in tree.args], cell.text)
    place, entry = _side(scope, heading, -1), _side(scope, cell)
    if (
        not place.versions
        or not entry.versions
        or [sign.text for sign in heading.clause.signs] not in ([], ["="])
        or place.versions[0].has(x)
    ):
        return None
    try:
        values = readings(scope, lambda w: put(w, w.choose("label", label.versions), [(x, place.versions[0])])).versions
    except Unread:
        return Ruling("tested", "the denominator is 0") if entry.versions == [INF] else None
    step = Step(scope, context, replace(label, versions=values), "=", entry, symbols_of(*label.versions))
    ruling = rule_on_identity(step, try_identity(step), "the entry")
    return ruling._replace(
        message=ruling.message.replace("the entry is", "the entry should be").replace("the right side is", "it is")
    )


def _sign_on(scope: Scope, label: Side, x: Expr, ends: list[Expr], mark: str) -> Ruling:
    versions = label.versions
    if mark not in "+-":
        versions = readings(scope, lambda w: slope(w, w.choose("label", label.versions), x)).versions
    inside = [gt(x, ends[0]), lt(x, ends[1])]

    def test(claim: Expr, *rest: Expr | Domain) -> object:
        *bounds, domain = rest
        assert isinstance(domain, Domain)
        kept = [c for c in domain.stated if not c.has(x) or c in (scope.model.conditions if scope.model else ())]
        return ordered(
            claim, replace(domain, stated=(*kept, *(c for c in bounds if isinstance(c, Expr) and c is not TRUE)))
        )

    claims = [relation(e, MASKS[_SIGNS[mark]]) for e in versions if is_finite(e)]
    trial = search(scope, [claims, inside[:1], inside[1:]], test, keep=(x,), stages=(1, 2))  # type: ignore[arg-type]
    witness = trial.outcome.witness
    if trial.outcome.holds:
        return verified(trial, "that is its sign there")
    if trial.outcome.status != "fails" or witness is None or not trial.expanded[0].args:
        return Ruling("unchecked", "this sign could not be decided")
    what = "it" if mark in "+-" else "its derivative"
    return Ruling(
        "wrong",
        f"{at_point(witness, trial.expanded[0])}{what} is {number(witness, trial.expanded[0].args[0])}",
        "direction",
    )


def _signs_within(scope: Scope, cell: Cell, context: Context) -> Iterator[tuple[Token, Ruling]]:
    """Arithmetic in a cell is checked. Any other relation there only labels a row or a column."""
    for position, sign in enumerate(cell.clause.signs if cell.clause and cell.clause.operands[0].tokens else ()):
        left, right = _side(scope, cell, position), _side(scope, cell, position + 1)
        step = Step(scope, context, left, sign.text, right)
        if (
            sign.text in ("=", "\\approx")
            and left.versions
            and right.versions
            and not symbols_of(left.versions[0], right.versions[0])
        ):
            yield sign.token, rule_on_identity(step, try_identity(step))
        else:
            yield sign.token, Ruling("given", "a label in a table")
