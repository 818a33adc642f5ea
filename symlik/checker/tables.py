"""Tables whose entries are steps: a likelihood or joint matrix, a table of values, or a chart of signs.

Along one edge run the values of a variable, and along the other, formulas in it. A bare H1 or H0 stands for the
likelihood under that hypothesis or for the joint probability, whichever fits more of the table.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from symlik.checker.analysis import put, slope
from symlik.checker.comparing import ordered
from symlik.checker.expectations import error_named, error_probability, errors_of
from symlik.checker.identities import rule_on_identity, try_identity, verified
from symlik.checker.lowering import Lowering, readings
from symlik.checker.model import support_of
from symlik.checker.moments import chance
from symlik.checker.probability import hypothesis_of
from symlik.checker.prose import Surroundings
from symlik.checker.regions import conditions_of, joined_clauses, tree_of
from symlik.checker.report import Ruling
from symlik.checker.sampling import Domain
from symlik.checker.scope import DocumentScope, symbols_of
from symlik.checker.sides import Side, WrittenStep, search
from symlik.checker.symbols import is_opaque
from symlik.checker.wording import at_point, number
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds, budget
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, ZERO, Expr, is_finite, sym
from symlik.kernel.expr.conditions import MASKS, TRUE, cases, gt, lt, negate, relation
from symlik.latex.reading.clauses import MathClause
from symlik.latex.reading.documents import TabularCell
from symlik.latex.reading.syntax import EMPTY, Node, Unread
from symlik.latex.tokens import Token
from symlik.models.likelihood import joint_density
from symlik.models.problem import DecisionProblem

Grid = list[list[TabularCell]]
Entries = list[tuple[Token, Ruling]]
_SIGNS = {"+": "gt", "-": "lt", "\\nearrow": "gt", "\\searrow": "lt"}


def rule_on_table(scope: DocumentScope, rows: Grid, words: str) -> Entries:
    context = Surroundings(earlier=words)
    width = max(map(len, rows), default=0)
    full = [row for row in rows if len(row) == width]
    options = [
        list(_entries(replace(scope, rounded_decimals=set(), exact_decimals=set()), grid, is_joint, context))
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
    entries += _error_entries(scope, full, context) if full else []
    entries += [found for row in rows for cell in row for found in _signs_within(scope, cell, context)]
    scope.has_slipped |= any(ruling.verdict == "wrong" for _, ruling in entries)
    return sorted(entries, key=lambda entry: (entry[0].line, entry[0].offset))


def _has_bare_hypotheses(grid: Grid) -> bool:
    return any(_hypothesis(row[0]) for row in grid[1:])


def _hypothesis(cell: TabularCell) -> str | None:
    tree = cell.clause.operands[0].tree if cell.clause else None
    return hypothesis_of(tree) if tree else {"H1": "1", "H0": "0"}.get(cell.text[:2])


def _side(scope: DocumentScope, cell: TabularCell, position: int = 0) -> Side:
    return Side.read(cell.clause.operands[position], scope) if cell.clause else Side(EMPTY)


def _parts(scope: DocumentScope, cell: TabularCell, position: int) -> list[Expr]:
    """The formula in a cell, or each of a tuple of them."""
    tree = cell.clause.operands[position].tree if cell.clause else None
    nodes = () if tree is None else tree.args if tree.kind == "group" and set(tree.text[1:-1]) == {","} else (tree,)
    try:
        return [Lowering(scope, {}).end(node) for node in nodes]
    except (Unread, ArithmeticError):
        return []


def _variables(scope: DocumentScope, header: list[TabularCell]) -> list[Expr]:
    """They are named in the corner, or in each heading, or are the problem's one observation."""
    observed = scope.model.observed - scope.sizes.keys() if scope.model else frozenset()
    for cell in (*(cell for cell in header[1:] if cell.clause and cell.clause.signs), header[0]):
        found = _parts(scope, cell, 0)
        if found and all(e.op == "sym" and symbols_of(e) for e in found):
            return [sym(e.value.lower()) if e.value.lower() in observed else e for e in found]
    return [sym(min(observed))] if len(observed) == 1 else []


def _label(scope: DocumentScope, cell: TabularCell, variables: list[Expr], is_joint: bool) -> Side:
    problem, side = scope.model.problem if scope.model else None, _hypothesis(cell)
    if side is None or not isinstance(problem, DecisionProblem):
        found = _side(scope, cell)
        return replace(found, versions=[scope.resolved(e, 1, tuple(variables)) for e in found.versions])
    statements, prior = (problem.h1, problem.pi1) if side == "1" else (problem.h0, problem.pi0)
    statements = tuple(s for s in statements if set(s.variables) <= set(variables))
    weight = prior if is_joint and prior is not None else 1
    return Side(EMPTY, [cases((weight * joint_density(statements), support_of(statements)), (ZERO, TRUE))])


def _entries(scope: DocumentScope, grid: Grid, is_joint: bool, context: Surroundings) -> Iterator[tuple[Token, Ruling]]:
    variables = _variables(scope, grid[0])
    for row in grid[1:] if variables else ():
        label = _label(scope, row[0], variables, is_joint)
        names = symbols_of(*label.versions)
        if names & symbols_of(*variables) and not any(map(is_opaque, names)):
            for heading, cell in zip(grid[0][1:], row[1:], strict=True):
                if (
                    cell.token
                    and heading.clause
                    and (ruling := _guarded(partial(_entry, scope, label, variables, heading, cell, context)))
                ):
                    yield cell.token, ruling


def _guarded(work: Callable[[], Ruling | None]) -> Ruling | None:
    try:
        with budget(Seconds.checked_step / 2):
            return work()
    except (Unsolved, ArithmeticError, Unread):
        return Ruling("unchecked", "this entry could not be evaluated")


def _entry(
    scope: DocumentScope,
    label: Side,
    variables: list[Expr],
    heading: TabularCell,
    cell: TabularCell,
    context: Surroundings,
) -> Ruling | None:
    assert heading.clause is not None
    place, entry = _parts(scope, heading, -1), _side(scope, cell)
    if cell.text in _SIGNS and len(place) == 2 * len(variables) == 2:
        return _sign_on(scope, label, variables[0], place, cell.text)
    is_point = len(place) == len(variables) and [sign.text for sign in heading.clause.signs] in ([], ["="])
    if not (is_point and entry.versions) or symbols_of(*place) & symbols_of(*variables):
        return None
    try:
        values = readings(
            scope, lambda w: put(w, w.choose("label", label.versions), list(zip(variables, place, strict=True)))
        )
    except Unread:
        return Ruling("tested", "the denominator is 0") if entry.versions == [INF] else None
    return _compared(scope, values.versions, entry, context)


def _compared(scope: DocumentScope, values: list[Expr], entry: Side, context: Surroundings) -> Ruling:
    step = WrittenStep(scope, context, Side(EMPTY, values), "=", entry, symbols_of(*values))
    return rule_on_identity(step, try_identity(step), ("the entry should be", "it is"))


def _error_entries(scope: DocumentScope, rows: Grid, context: Surroundings) -> Iterator[tuple[Token, Ruling]]:
    """A rule in each row, and its error probabilities beside it."""
    model = scope.model
    if model is None or not isinstance(model.problem, DecisionProblem):
        return
    headings = [_side(scope, cell).versions[:1] for cell in rows[0]]
    for row in rows[1:]:
        rule = next((tree for cell in row if (tree := _region_in(cell))), None)
        for heading, cell in zip(headings, row, strict=True):
            if rule and heading and cell.token and heading[0].free and all(map(error_named, heading[0].free)):
                ruling = _guarded(partial(_error_entry, scope, model.problem, rule, heading[0], cell, context))
                yield from [(cell.token, ruling)] if ruling else []


def _region_in(cell: TabularCell) -> Node | None:
    clauses = [position for position, part in enumerate(cell.parts) if isinstance(part, MathClause)]
    joined = joined_clauses(cell.parts, clauses[0]) if clauses else []
    return tree_of(cell.parts, joined) if joined and len(joined) == len(clauses) else None


def _error_entry(
    scope: DocumentScope, problem: DecisionProblem, rule: Node, heading: Expr, cell: TabularCell, context: Surroundings
) -> Ruling | None:
    regions, entry = conditions_of(scope, rule), _side(scope, cell)
    if not (entry.versions and regions):
        return None
    region, lowering = regions[0], Lowering(scope, {})
    alarm, miss = chance(lowering.scope, problem.h0, region), chance(lowering.scope, problem.h1, negate(region))
    if alarm is None or miss is None:
        return None
    values = {sym(name): error_probability(str(error_named(name)), alarm, miss, problem) for name in heading.free}
    rounded = Side(rule).decimals
    scope.rounded_decimals |= rounded - scope.exact_decimals
    ruling = _compared(scope, [substitute(heading, values)], entry, context)
    if ruling.verdict == "wrong" and rounded:  # the threshold is rounded too, so compare with the engine's own rules
        assert scope.model is not None
        own = [
            substitute(heading, dict(zip(values, found, strict=True)))
            for found in zip(
                *[errors_of(scope.model.decisions, str(error_named(key.value))) for key in values], strict=True
            )
        ]
        return again if own and (again := _compared(scope, own, entry, context)).holds else ruling
    return ruling


def _sign_on(scope: DocumentScope, label: Side, x: Expr, ends: list[Expr], mark: str) -> Ruling:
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


def _signs_within(scope: DocumentScope, cell: TabularCell, context: Surroundings) -> Iterator[tuple[Token, Ruling]]:
    """Arithmetic in a cell is checked. Any other relation there only labels a row or a column."""
    for position, sign in enumerate(cell.clause.signs if cell.clause and cell.clause.operands[0].tokens else ()):
        left, right = _side(scope, cell, position), _side(scope, cell, position + 1)
        step = WrittenStep(scope, context, left, sign.text, right)
        if (
            sign.text in ("=", "\\approx")
            and left.versions
            and right.versions
            and not symbols_of(left.versions[0], right.versions[0])
        ):
            yield sign.token, rule_on_identity(step, try_identity(step))
        else:
            yield sign.token, Ruling("given", "a label in a table")
