"""Case analysis. Work is written as if every sign were known, and is run again under each answer to a Split."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from operator import or_
from typing import Generic, TypeVar

from symlik.kernel.effort import Seconds, budget, spend
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import Expr, TooLarge, Undefined
from symlik.kernel.expr.conditions import ANY, FALSE, MASKS, any_of, difference, negate, relation
from symlik.kernel.prover.facts import Contradiction, Facts, Split

T = TypeVar("T")
FAILURES = (Unsolved, Undefined, TooLarge, RecursionError)  # the ways in which symbolic work gives up
MAX_BRANCHES = 400
ROOTS = frozenset({"root"})


@dataclass(frozen=True)
class Branch(Generic[T]):
    guard: tuple[Expr, ...]  # conditions that hold together
    facts: Facts  # with the guard
    result: T


def explore(facts: Facts, work: Callable[[Facts], T], about: frozenset[str] | None = None) -> list[Branch[T]]:
    """The result of the work in disjoint cases, which cover all that the facts allow. A case may be empty.

    With `about`, only splits that mention one of those names are made here. Others go to the enclosing exploration.
    """
    branches: list[Branch[T]] = []
    pending: list[tuple[tuple[Expr, ...], Facts]] = [((), facts)]
    while pending:
        spend()
        guard, known = pending.pop()
        try:
            if FALSE not in known.conditions:
                branches.append(Branch(guard, known, work(known)))
        except Contradiction:
            if known.possible():  # it may lie in something further that the work had supposed
                raise Unsolved("a case could not be shown to be empty") from None
        except (Undefined, Unsolved):
            spend(0)
            if not guard or known.possible():  # the work may well fail in a case that is empty
                raise
        except Split as split:
            if about is not None and about.isdisjoint(split.alternatives[0].free):
                raise
            if len(branches) + len(pending) > MAX_BRANCHES:
                raise Unsolved("there are too many cases") from None
            if any(condition in guard for condition in split.alternatives):
                raise Unsolved("a case split does not settle its own question") from None
            alternatives = _exhaustive(split.alternatives, known)
            pending += [((*guard, condition), known.given(condition)) for condition in reversed(alternatives)]
    return branches


def _exhaustive(alternatives: tuple[Expr, ...], facts: Facts) -> tuple[Expr, ...]:
    """Work that has supposed 0 <= x <= y offers y > 0 and y = 0. The facts themselves may also allow y < 0."""
    gaps = {difference(condition) if condition.op in MASKS else None for condition in alternatives}
    gap = gaps.pop()
    if gaps or gap is None:
        rest = negate(any_of(*alternatives))
    else:
        rest = relation(gap, ANY & ~reduce(or_, (MASKS[condition.op] for condition in alternatives)))
    return (*alternatives, rest) if rest is not FALSE and facts.possible(rest) else alternatives


def briefly(facts: Facts, work: Callable[[Facts], T], seconds: float, shun: frozenset[str] = ROOTS) -> T | None:
    """The result of the work, or None if it fails, needs more than this small budget, or splits on these ops."""
    try:
        with budget(seconds):
            return work(facts)
    except Split as split:
        if not split.involves(shun):
            raise
    except Unsolved:
        spend(0)
    return None


def attempt(work: Callable[[], T], seconds: float | None = Seconds.claim) -> T | None:
    """The result of the work, or None if it fails, needs a case split, or takes longer than that."""
    try:
        if seconds is None:
            return work()
        with budget(seconds):
            return work()
    except (Split, Contradiction, ArithmeticError, *FAILURES):
        spend(0)  # an enclosing budget that has run out is not ours to ignore
        return None


def without_splits(facts: Facts, work: Callable[[Facts], T], seconds: float | None = None) -> T | None:
    return attempt(partial(work, facts), seconds)
