"""Showing that a likelihood is unbounded, by one path along which it tends to infinity.

One parameter tends to 0 while each of the others sits at the first observation, or at a fixed value. If the first
observation's term tends to infinity and no other term can tend to -infinity, there is no maximum.
"""

from collections.abc import Sequence
from itertools import islice, product

from symlik.analysis.maxima.records import Ascent, Choice, Peak
from symlik.inference.estimate.profiling import Landscape
from symlik.inference.estimate.record import Stage
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.effort import spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import HALF, INF, MINUS_INF, ONE, ZERO, Expr, Undefined, item, partition, sym
from symlik.kernel.expr.conditions import TRUE, gt, lt
from symlik.kernel.prover.cases import explore
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.limits import limit
from symlik.kernel.prover.sums import holds_in_a_sum

_FIRST, _OTHER = sym("first observation"), sym("other observation")
_MOST_PATHS = 32


def along_a_path(landscape: Landscape, parameters: Sequence[Expr], facts: Facts) -> list[Stage] | None:
    sums = [term for term in landscape.height.terms if any(holds_in_a_sum(term, x) for x in parameters)]
    if len(sums) != 1 or sums[0].op != "sum" or sums[0].args[2] is not ONE or landscape.integers:
        return None
    body, index = sums[0].args[:2]
    columns = outermost(body, frozenset({"item"}))
    if len(columns) != 1 or substitute(body, {columns[0]: _OTHER}).has(index):
        return None
    for scale in parameters:
        others = [x for x in parameters if x is not scale]
        for values in islice(product((_FIRST, HALF, ONE, ZERO), repeat=len(others)), _MOST_PATHS):
            path = dict(zip(others, values, strict=True))
            if _rises_without_bound(landscape, sums[0], columns[0], scale, path, facts):
                first = {_FIRST: item(columns[0].value, 1)}
                choices = (
                    *[Choice(x, substitute(value, first)) for x, value in path.items()],
                    Choice(scale, ZERO, is_limit=True),
                )
                peaks = (Peak(choices, INF, attained=False),)
                return [Stage(TRUE, Ascent(scale, "path", candidates=peaks, peaks=peaks))]
    return None


def _rises_without_bound(
    landscape: Landscape, total: Expr, x: Expr, scale: Expr, path: dict[Expr, Expr], facts: Facts
) -> bool:
    _, about_each = partition([fact.args[0] for fact in facts.universals], frozenset((x.value,)))
    known = facts.given(
        *[c for fact in about_each for y in (_FIRST, _OTHER) if not (c := substitute(fact, {x: y})).has(x.args[0])]
    )

    def limits(e: Expr) -> set[Expr]:
        return {branch.result for branch in explore(known, lambda f: limit(substitute(e, path), scale, ZERO, 1, f))}

    try:
        near = known.given(gt(scale, 0), lt(scale, HALF**10))
        return (
            all(near.proves(substitute(constraint, path)) for constraint in landscape.constraints)
            and limits(substitute(total.args[0], {x: _FIRST})) == {INF}
            and MINUS_INF not in limits(substitute(total.args[0], {x: _OTHER})) | limits(landscape.height - total)
        )
    except (Unsolved, Undefined):
        spend(0)
        return False
