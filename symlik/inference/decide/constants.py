"""Fixing a constant so that an error probability has a given value.

The rule is derived with the constant left free. Its range is then cut into runs on which the error is monotone, which
shows that just one value will do. Where the slope's sign cannot be proved, the answer is a certified crossing.
"""

from collections.abc import Iterator
from functools import partial

from symlik.analysis.charts.cells import LINE, Cell
from symlik.analysis.charts.chart import where
from symlik.analysis.charts.inverses import inverted, runs
from symlik.analysis.net.witnesses import witnesses
from symlik.inference.decide.record import Decision, RuleCase
from symlik.inference.decide.values import errors_in, goal_of
from symlik.kernel.algebra.rewrite import substitute, transform
from symlik.kernel.effort import Seconds
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import Expr, is_finite, partition
from symlik.kernel.expr.conditions import MASKS, all_of, conjuncts, eq, gt, lt, truth
from symlik.kernel.functions import STEPS, root
from symlik.kernel.prover.cases import briefly
from symlik.kernel.prover.facts import Facts
from symlik.simplify.piecewise import resolved
from symlik.simplify.tidy import textbook


def solution(record: Decision, c: Expr, facts: Facts) -> tuple[RuleCase, Expr] | None:
    """The case that holds the value, and the value. None if no value will do. The facts say nothing of the constant."""
    (side, goal), found = goal_of(record.problem), {}
    allowed = all_of(*partition(conjuncts(record.supposed), c.free)[1])
    for case in record.proved_cases:
        for cell in where(all_of(allowed, case.guard), c, [LINE], facts):
            error = errors_in(case)[side]
            error = transform(error, partial(_decided_apart_from, c, facts))
            if any(part.op in (*STEPS, "indicator") and part.has(c) for part in error.walk()):
                raise Unsolved(f"the probability moves in steps as {c.value} does, so that it need not meet its goal")
            values = briefly(facts, lambda known: list(_on_runs(error, goal, c, cell, known)), Seconds.errors)  # noqa: B023
            for value in [_crossing(record, error - goal, c, cell, facts)] if values is None else values:
                found[value] = case
    if len(found) > 1:
        raise Unsolved(f"more than one value of {c.value} will do: assume its sign, or its range")
    return next(((case, textbook(value, facts)) for value, case in found.items()), None)


def _decided_apart_from(c: Expr, facts: Facts, part: Expr) -> Expr:
    """A condition on the other constants, which may be a case split."""
    return truth(facts.decide(part)) if part.op in MASKS and not part.has(c) and "item" not in part.ops else part


def _on_runs(error: Expr, goal: Expr, c: Expr, cell: Cell, facts: Facts) -> Iterator[Expr]:
    if cell.is_point:
        yield from [cell.low] if facts.decide(eq(substitute(error, {c: cell.low}), goal)) else []
        return
    for run in runs(error, c, cell, facts):
        low, high = (facts.compare(end, goal) for end in run.image(c, facts))
        if low == high == 0:
            raise Unsolved(f"the probability does not depend on {c.value}")
        if low < 0 < high:
            inside = run.cell.inside(c, facts)
            value = inverted(run.formula, c, goal, inside) or inverted(error, c, goal, inside)
            yield value or root(run.direction * (run.formula - goal), c, *run.cell)
        ends = zip(run.cell, (low, high)[:: run.direction or 1], strict=True)
        yield from (end for end, sign in ends if sign == 0 and end not in cell)  # where two runs meet


def _crossing(record: Decision, gap: Expr, c: Expr, cell: Cell, facts: Facts) -> Expr:
    """Two values at one witness suggest the direction. If it is wrong elsewhere, the root has no digits there."""
    if any(part.op == "cases" and part.has(c) for part in resolved(gap, cell.inside(c, facts)).walk()):
        raise Unsolved(f"the probability may jump, or stay level, as {c.value} moves")
    sizes = {name: size for name, (_, size) in record.problem.samples.items()}
    later = c + 1 if not is_finite(cell.high) else (c + cell.high) / 2
    for point in witnesses([*facts.stated, gt(c, cell.low), lt(c, cell.high)], gap.free, sizes, 3):
        rise = point.ball(substitute(gap, {c: later}) - gap, 64)
        if rise > 0 or rise < 0:
            return root(gap if rise > 0 else -gap, c, *cell)
    raise Unsolved(f"the probability was not shown to move with {c.value}")
