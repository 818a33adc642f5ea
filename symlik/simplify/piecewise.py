"""Case analysis that ends in one `cases` expression."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.rational import is_zero
from symlik.kernel.algebra.rewrite import transform
from symlik.kernel.expr import ARITHMETIC, Expr, Undefined, is_finite, sym
from symlik.kernel.expr.conditions import FALSE, TRUE, all_of, branches_of, cases, eq
from symlik.kernel.prover.cases import Branch, T, attempt, explore
from symlik.kernel.prover.facts import Facts
from symlik.simplify.guards import telling_apart


def piecewise(facts: Facts, work: Callable[[Facts], Expr], about: frozenset[str] | None = None) -> Expr:
    """The result of the work in every case. Cases that one formula covers are merged, and the general one is first."""
    groups = merged(explore(facts, work, about), covers, _specialness)
    values = [group[0].result for group in groups]
    guards = [telling_apart(group, list(chain(*groups[k + 1 :])), facts) for k, group in enumerate(groups)]
    return cases(*zip(values, guards, strict=True))


def _specialness(branch: Branch[Expr]) -> tuple[bool, int]:
    return not is_finite(branch.result), sum(condition.op == "eq" for condition in branch.guard)


def merged(
    branches: Sequence[Branch[T]], is_covered: Callable[[T, Branch[T]], bool], specialness: Callable[[Branch[T]], Any]
) -> list[list[Branch[T]]]:
    """Groups of branches, the most general first. In each, the first one's result serves for every other."""
    groups: list[list[Branch[T]]] = []
    for branch in sorted(branches, key=specialness):
        group = next((group for group in groups if is_covered(group[0].result, branch)), None)
        if group is None:
            groups.append([branch])
        else:
            group.append(branch)
    return groups


def covers(formula: Expr, branch: Branch[Expr]) -> bool:
    if formula is branch.result:
        return True
    if not (is_finite(formula) and is_finite(branch.result)) or "undefined" in formula.ops | branch.result.ops:
        return False
    try:
        gap = branch.facts.normal(formula) - branch.facts.normal(branch.result)
        if is_zero(gap):
            return branch.facts.proves(domain(formula))
    except Undefined:
        return False
    is_of_counts = gap.ops <= ARITHMETIC and any(branch.facts.is_whole(sym(name)) for name in gap.free)
    # A count between 2 and 4 is 3, which only the prover sees.
    return is_of_counts and bool(attempt(partial(branch.facts.proves, all_of(domain(formula), eq(gap, 0)))))


def selected(facts: Facts, *branches: tuple[Callable[[], Expr], Expr]) -> Expr:
    """`cases`, without those that the facts rule out, whose values are never computed."""
    kept: list[tuple[Expr, Expr]] = []
    for value, condition in branches:
        settled = facts.normal(condition)
        if settled is not FALSE:
            kept.append((value(), TRUE if settled is TRUE else condition))
        if settled is TRUE:
            break
    if kept and kept[-1][1] is TRUE and kept[-1][0].op == "cases":
        kept[-1:] = branches_of(kept[-1][0])
    return cases(*kept)


def resolved(e: Expr, facts: Facts) -> Expr:
    """A `cases` without those that the facts rule out."""
    if e.op != "cases":
        return e
    return selected(facts, *[((lambda value=value: value), c) for value, c in branches_of(e)])


def in_its_case(e: Expr, facts: Facts) -> Expr:
    """With the branch that holds for each `cases` in it. That may be a case split."""

    def rule(part: Expr) -> Expr:
        return next(value for value, c in branches_of(part) if facts.decide(c)) if part.op == "cases" else part

    return transform(e, rule)


def in_each_case(change: Callable[[Expr], Expr], e: Expr) -> Expr:
    if e.op != "cases":
        return change(e)
    return cases(*[(in_each_case(change, value), condition) for value, condition in branches_of(e)])
