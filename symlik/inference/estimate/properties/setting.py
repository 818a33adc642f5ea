"""What is known before the data are seen, and results by cases on it."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from symlik.inference.estimate.properties.record import Lack, Parts
from symlik.inference.estimate.record import Estimation
from symlik.kernel.algebra.rational import cancel
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.effort import Exhausted, Seconds, budget
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import TWO, Expr, Undefined, by_key, is_finite, split_power
from symlik.kernel.expr.conditions import (
    MASKS,
    NONZERO,
    TRUE,
    all_of,
    conjuncts,
    difference,
    eq,
    every,
    relation,
    whole,
)
from symlik.kernel.functions import aggregate, call
from symlik.kernel.prover.cases import FAILURES, Branch, explore, without_splits
from symlik.kernel.prover.facts import Facts
from symlik.simplify.guards import telling_apart
from symlik.simplify.lengths import length, shortest
from symlik.simplify.piecewise import covers, in_each_case
from symlik.simplify.tidy import as_written, one_fraction, tidy

T = TypeVar("T")
_SLACK = 2.5


class Absent(Unsolved):
    """It is proved that what was asked for does not exist."""

    def __init__(self, reason: str, chance: Expr | None = None) -> None:
        super().__init__(reason)
        self.chance = chance


def lack_of(error: BaseException) -> Lack:
    if isinstance(error, Absent):
        return Lack("absent", str(error), error.chance)
    if isinstance(error, Undefined):
        return Lack("open", "a formula is not shown to have a value throughout")
    return Lack("open", str(error) if isinstance(error, Unsolved) else "an expression grew too large")


def strictly(condition: Expr, names: frozenset[str]) -> Expr:
    """With each weak inequality in the names made strict."""
    if condition.op == "and":
        return all_of(*[strictly(part, names) for part in condition.args])
    if condition.op == "every":
        return every(strictly(condition.args[0], names), condition.args[1], condition.args[3], condition.args[2])
    if condition.op in ("le", "ge") and not names.isdisjoint(condition.free):
        return relation(condition.args[0], MASKS[condition.op] & NONZERO, condition.args[1])
    return condition


class Setting:
    def __init__(self, record: Estimation) -> None:
        problem = record.problem
        self.record, self.statements, self.parameters = record, problem.model, problem.parameters
        self.names = frozenset(parameter.value for parameter in problem.parameters)
        self.observed = frozenset(variable.value for s in problem.model for variable in s.variables)
        self.targets = {**{x.value: x for x in problem.parameters}, **dict(problem.functions)}

    @cached_property
    def constants(self) -> Facts:
        """What is assumed of the sizes, the covariates and the other known constants."""
        assumed = [r.condition for r in self.record.requirements if r.kind == "assumed"]
        return Facts.of(*[c for c in assumed if self.observed.isdisjoint(c.free)])

    @cached_property
    def space(self) -> Expr:
        return all_of(self.record.objective.space, *map(whole, sorted(self.record.integers, key=by_key)))

    @cached_property
    def before(self) -> Facts:
        return self.constants.given(self.space)

    @cached_property
    def interior(self) -> Facts:
        return self.before if self.record.integers else self.constants.given(strictly(self.space, self.names))

    @cached_property
    def after(self) -> Facts:
        """What is known of the constants and of the data, with nothing about the parameters."""
        return Facts.of(*[requirement.condition for requirement in self.record.requirements])

    @cached_property
    def size(self) -> Expr | None:
        """The one name that counts the observations or the trials."""
        counts = [
            s.size or (s.arguments[0][1] if s.family in ("Binomial", "Multinomial") else None) for s in self.statements
        ]
        names = {count for count in counts if count is not None and count.op == "sym" and count not in self.parameters}
        return names.pop() if len(names) == 1 else None

    def require_a_model(self) -> None:
        if not self.statements:
            raise Unsolved("a bare likelihood does not say how the data are distributed: give a `model`")

    def split_at_edges(self, facts: Facts) -> None:
        """A model may degenerate on the edge of its parameter space, so a lone parameter's edges are cases."""
        for condition in (
            conjuncts(self.record.objective.space) if len(self.parameters) == 1 and not self.record.integers else ()
        ):
            if condition.op in ("le", "ge"):
                facts.decide(eq(difference(condition), 0))


def by_cases(
    given: Callable[[], Facts], work: Callable[[Facts], T], present: Callable[[T, Facts], T] | None = None
) -> Parts[T]:
    """The work in every case, within one budget. A case in which it fails has a Lack."""

    def guarded(known: Facts) -> T | Lack:
        try:
            return work(known)
        except Exhausted:
            raise
        except FAILURES as error:
            return lack_of(error) if known.possible() else Lack("open", "")

    try:
        with budget(Seconds.one_property):
            facts = given()
            branches = [b for b in explore(facts, guarded) if b.result != Lack("open", "")]
            return _gathered(branches, facts, present)
    except FAILURES as error:
        return Parts(((TRUE, lack_of(error)),))


def _gathered(branches: list[Branch[T | Lack]], facts: Facts, present: Callable[[T, Facts], T] | None) -> Parts[T]:
    groups: list[list[Branch[T | Lack]]] = []
    for branch in sorted(branches, key=_speciality):
        group = next((group for group in groups if _agrees(group[0].result, branch)), None)
        if group is None:
            groups.append([branch])
        else:
            group.append(branch)
    if not groups:
        raise Unsolved("no case is possible")
    parts = []
    for group in groups:
        guard = telling_apart(group, [branch for other in groups if other is not group for branch in other], facts)
        value = group[0].result
        parts.append(
            (guard, value if present is None or isinstance(value, Lack) else present(value, facts.given(guard)))
        )
    return Parts(tuple(parts))


def _speciality(branch: Branch[T | Lack]) -> tuple[int, bool, bool]:
    is_infinite = isinstance(branch.result, Expr) and not is_finite(branch.result)
    return sum(c.op == "eq" for c in branch.guard), isinstance(branch.result, Lack), is_infinite


def _agrees(general: T | Lack, branch: Branch[T | Lack]) -> bool:
    own = branch.result
    if isinstance(general, Expr) and isinstance(own, Expr):
        return covers(general, Branch(branch.guard, branch.facts, own))
    if isinstance(general, Lack) and isinstance(own, Lack):
        chance = general.chance
        is_same = chance is own.chance or (
            chance and own.chance and covers(chance, Branch((), branch.facts, own.chance))
        )
        return general.reason == own.reason and bool(is_same)
    return bool(general == own)


def shown(e: Expr, facts: Facts) -> Expr:
    """Tidy, with the sums that are centred at a mean written as such."""
    if not is_finite(e) or e.op == "cases":
        return in_each_case(lambda value: shown(value, facts), e) if is_finite(e) else e
    if "integral" in e.ops:
        return as_written(e, facts)
    e = _lower_quantiles(e)
    normal = without_splits(facts, lambda known: known.normal(e)) or e
    return shortest(tidy(form, facts) for form in dict.fromkeys([e, normal, _centred(normal)]))


def shown_as_a_product(e: Expr, facts: Facts) -> Expr:
    """(n - 1)/n rather than 1 - 1/n, unless that is much longer."""
    plain = shown(e, facts)
    product = without_splits(facts, lambda known: one_fraction(plain, known)) if plain.op == "add" else None
    return product if product and "e" not in plain.ops and length(product) < length(plain) + _SLACK else plain


def _lower_quantiles(e: Expr) -> Expr:
    """Each as the inverse of a distribution function, rather than of an upper tail."""
    for atom in outermost(e, frozenset({"gamma_qinv", "beta_inv"})):
        *shapes, p = atom.args
        if atom.op == "gamma_qinv":
            e = substitute(e, {atom: call("gamma_pinv", *shapes, 1 - p)})
        elif length(turned := substitute(e, {atom: 1 - call("beta_inv", *shapes[::-1], 1 - p)})) < length(e) + 1:
            e = turned
    return e


def _centred(e: Expr) -> Expr:
    """sum u v is the sum of (u - mean u)(v - mean v), plus n times the product of the means."""
    values = {}
    for total in outermost(e, frozenset({"sum"})):
        body, index, _, size = total.args
        base, k = split_power(body)
        pair = (base, base) if k is TWO else body.factors
        means = [aggregate("mean", u, index, size) for u in pair]
        if len(pair) == 2 and is_finite(size) and all(aggregate("sum", u, index, size) in e.walk() for u in pair):
            centred = aggregate("sum", (pair[0] - means[0]) * (pair[1] - means[1]), index, size)
            values[total] = centred + size * means[0] * means[1]
            values |= {aggregate("sum", u, index, size): size * mean for u, mean in zip(pair, means, strict=True)}
    return cancel(substitute(e, values)) if values else e
