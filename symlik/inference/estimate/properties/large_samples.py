"""The limiting law of an estimator, and its standard error.

Maximum likelihood in a regular model is asymptotically normal, with the inverse information as its variance. Any other
estimator is written as a smooth function of averages, quantiles and extremes, and the delta method is applied. A sample
quantile is, to first order, an average too: its error is that of the empirical distribution function, over the density.
An extreme is within an exponential variable over n of its end, so it matters only where there is no average.
"""

from collections.abc import Iterator
from dataclasses import replace

from symlik.inference.estimate.properties.estimator import almost_surely
from symlik.inference.estimate.properties.identifying import is_identified
from symlik.inference.estimate.properties.information import bound_for, bounds_from
from symlik.inference.estimate.properties.record import (
    Estimator,
    Information,
    Ingredient,
    Lack,
    LimitLaw,
    Parts,
    StandardError,
    always,
    present,
)
from symlik.inference.estimate.properties.setting import Absent, Setting, by_cases, strictly
from symlik.inference.estimate.record import Case
from symlik.kernel.algebra.calculus import derivative, domain
from symlik.kernel.algebra.gammas import reduced
from symlik.kernel.algebra.rational import cancel, expand, linear_in
from symlik.kernel.algebra.rewrite import outermost, substitute, transform
from symlik.kernel.claims import restate
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import HALF, INF, ONE, ZERO, Expr, add, is_finite, sqrt, sym
from symlik.kernel.expr.conditions import MASKS, TRUE, conjuncts, difference, gt, indicator, le, lt, mask_of, ne, truth
from symlik.kernel.functions import BREAKS, aggregate
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.limits import eventually, limit
from symlik.kernel.prover.sums import multiplied_out
from symlik.models.laws import expectation, variance
from symlik.models.laws.model import Model
from symlik.models.laws.statistics import is_nested
from symlik.models.laws.terms import varies
from symlik.models.laws.variable import VALUE, Variable
from symlik.models.statement import Statement
from symlik.simplify.lengths import shortest
from symlik.simplify.moments import shown
from symlik.simplify.tidy import one_fraction, tidy

EXTREMES = ("greatest", "least")


def limit_law(
    name: str, estimator: Estimator, setting: Setting, information: Information | None, general: Case
) -> Parts[LimitLaw]:
    """`information` is given for a maximum-likelihood estimator that is regular."""

    def work(facts: Facts) -> LimitLaw:
        setting.require_a_law()
        if (
            (n := setting.size) is None
            or not setting.is_independent
            or not all(_is_repeated(s, n) for s in setting.statements)
        ):
            raise Unsolved("a limit needs one sample size, and observations that are independent and alike")
        if information is not None:
            bound = present((found := bound_for(target, information)).general)
            if not all(map(facts.decide, conjuncts(found.guard))):
                raise Unsolved("there the information is singular, or something has no derivative")
            if not is_identified(general, setting, setting.interior):
                raise Unsolved("different values of the parameters are not shown to give different laws")
            return LimitLaw(limit(n * bound, n, INF, -1, facts))
        # A formula that is smooth at the limits has a value, inside the space, with a probability that tends to 1.
        formula = (
            estimator.formulas[name] if name in estimator.formulas else always(Lack("open", "it has no estimator"))
        )
        may_apply = [(guard, value) for guard, value in formula.parts if _may_hold(guard, setting, facts)]
        values = [value for _, value in may_apply if not isinstance(value, Lack) or value.kind == "open"]
        is_one = len(values) == 1 and not any(guard in estimator.ties for guard, _ in may_apply)
        try:
            own = present(values[0]) if is_one else almost_surely(estimator, name, setting, facts)[0]
        except Absent:  # which is about its moments
            raise Unsolved("the estimator has no single formula in a large sample") from None
        return _Expansion(own, n, setting, facts).law(target)

    def show(law: LimitLaw, facts: Facts) -> LimitLaw:
        parts = tuple(Ingredient(*[shown(e, facts) for e in part]) for part in law.ingredients)
        return LimitLaw(law.variance and shown(law.variance, facts), parts, shown(law.shift, facts))

    target = setting.targets[name]
    return by_cases(setting.interior.given(eventually(setting.size) if setting.size else TRUE), work, show)


def require_consistent(x: Expr, estimator: Estimator, setting: Setting) -> None:
    """By the law of large numbers, for the estimate of a parameter that is put into a standard error."""

    def tends_to_it(facts: Facts) -> bool:
        formula = almost_surely(estimator, x.value, setting, facts)[0]
        return facts.equal(_Expansion(formula, n, setting, facts, has_spreads=False).centre, x)

    n = setting.size or ONE
    if not without_splits(setting.interior.given(eventually(n)), tends_to_it):
        raise Unsolved(f"its standard error needs an estimate of {x.value} that is shown to be consistent")


def _may_hold(guard: Expr, setting: Setting, facts: Facts) -> bool:
    """As far as that depends on the constants alone. It may split."""
    return all(map(facts.decide, setting.on_constants(guard)))


def _is_repeated(statement: Statement, n: Expr) -> bool:
    """Whether it is n independent copies of one thing: observations, or trials."""
    if statement.size is None:
        trials, *others = [value for _, value in statement.arguments] or [ONE]
        return statement.family in ("Binomial", "Multinomial") and trials is n and not any(e.has(n) for e in others)
    is_fixed = not (statement.density.has(n) or statement.support.has(n))
    return statement.size is n and is_fixed and not varies(statement.variables[0], statement)


class _Expansion:
    """An estimator as a function of n and of one symbol for each statistic."""

    def __init__(self, formula: Expr, n: Expr, setting: Setting, facts: Facts, has_spreads: bool = True) -> None:
        self.n, self.facts, self.statements, self._has_spreads = n, facts, setting.statements, has_spreads
        self.model = model = Model(setting.statements, facts)
        e = multiplied_out(model.normal(formula, facts), facts)
        atoms = {atom: sym(f"the statistic {k}") for k, atom in enumerate(model.atoms(e))}
        self.parts = {u: self._ingredient(atom) for atom, u in atoms.items()}
        self.centres = {u: part.centre for u, (part, _) in self.parts.items()}
        e = substitute(e, {atom: n * u if atom.op in ("sum", "sym") else u for atom, u in atoms.items()})
        self.function = transform(e, self._near_the_centre)

    def _ingredient(self, atom: Expr) -> tuple[Ingredient, Expr]:
        """With the average whose error is that of the statistic, to first order."""
        n, facts, statement = self.n, self.facts, self.model.owner(atom)
        is_whole = atom.op == "sym" or (
            atom.op != "item" and atom.span[1:] == (ONE, n) and not is_nested(self.model, atom)
        )
        if (
            statement is None
            or not is_whole
            or (atom.op == "sum" and (varies(atom.body, statement) or atom.body.has(n)))
        ):
            raise Unsolved("the estimator is not a smooth function of averages, quantiles and extremes")
        if atom.op in ("sum", "sym"):
            statistic = average = atom / n
            centre = expectation(average, self.statements, facts)
        elif atom.op == "product" or statement.discrete or atom.body is not statement.variables[0]:
            raise Unsolved("no rule gives the limit of this statistic")
        elif atom.op in EXTREMES:
            law, side = Variable(statement, facts), 1 if atom.op == "greatest" else -1
            end = law.range.high if side > 0 else law.range.low
            return Ingredient(atom, end, -side / self._density(law, end, -side), ONE), ZERO
        else:
            law, share = Variable(statement, facts), self._limit(atom.rank / n) if atom.op == "ranked" else HALF
            if not (facts.decide(gt(share, 0)) and facts.decide(lt(share, 1))):
                raise Unsolved("no rule gives the limit of this order statistic")
            statistic, centre = atom, facts.normal(law.critical(share, -1, facts))
            if not facts.equal(height := self._density(law, centre, 1), self._density(law, centre, -1)):
                raise Unsolved("the density jumps at the quantile")
            return Ingredient(atom, centre, share * (1 - share) / height**2, ONE), -aggregate(
                "mean", indicator(le(atom.body, centre)), atom.index, n
            ) / height
        spread = variance(average, self.statements, facts) if self._has_spreads else ZERO
        if not is_finite(spread):
            raise Unsolved("an average has an infinite variance, so the central limit theorem does not apply")
        return Ingredient(statistic, reduced(centre), reduced(n * spread), ONE), average

    @property
    def centre(self) -> Expr:
        """What the estimator tends to."""
        return self._at_the_centre(self.function)

    def _density(self, law: Variable, point: Expr, side: int) -> Expr:
        height = limit(law.density(VALUE), VALUE, point, side, self.facts) if is_finite(point) else ZERO
        if len(law.parts) > 1 or not is_finite(height) or not self.facts.decide(gt(height, 0)):
            raise Unsolved("the density is not positive and finite where an order statistic settles")
        return height

    def _limit(self, e: Expr) -> Expr:
        return limit(self.facts.normal(e), self.n, INF, -1, self.facts)

    def _at_the_centre(self, e: Expr) -> Expr:
        if not self.facts.decide(domain(e := substitute(e, self.centres))):
            raise Unsolved("the estimator is not smooth at the limits of its statistics")
        return self._limit(e)

    def _near_the_centre(self, e: Expr) -> Expr:
        """Without the branches that have a probability which tends to 0."""
        if not any(map(e.has, self.centres)) or not (e.op in MASKS or e.op in BREAKS):
            return e
        gap = difference(e) if e.op in MASKS or e.op in ("max", "min") and len(e.args) == 2 else e.argument
        sign = self.facts.sign(self._at_the_centre(gap)) if e.op in (*MASKS, "abs", "max", "min") else 0
        if not sign or len(e.args) > 2:
            raise Unsolved("the estimator is not smooth at the limits of its statistics")
        if e.op in MASKS:
            return truth(bool(MASKS[e.op] & mask_of(sign)))
        return sign * gap if e.op == "abs" else e.args[(sign > 0) != (e.op == "max")]

    def law(self, target: Expr) -> LimitLaw:
        slopes = {u: self._at_the_centre(derivative(self.function, u)) for u in self.parts}
        averages = {u: average for u, (_, average) in self.parts.items() if average is not ZERO}
        shift = self._at_the_centre((sqrt(self.n) if averages else self.n) * (self.function - target))
        if not all(map(is_finite, slopes.values())):
            raise Unsolved("the estimator is not smooth at the limits of its statistics")
        if not is_finite(shift) or (averages and not self.facts.equal(shift, ZERO)):
            raise Absent("the estimator does not close in on the true value fast enough to have a limit about it")
        kept = tuple(self.parts[u][0]._replace(slope=slopes[u]) for u in averages or self.parts)
        if not averages:
            return LimitLaw(None, kept, shift)
        if len(kept) == 1:
            return LimitLaw(reduced(self.facts.normal(kept[0].slope ** 2 * kept[0].spread)), kept)
        error = add(*[slopes[u] * average for u, average in averages.items()])
        return LimitLaw(reduced(self._limit(self.n * variance(error, self.statements, self.facts))), kept)


def _by_parameter(error: Expr, setting: Setting) -> Expr:
    """With one term for each parameter, as in the root of p(1 - p)/m + q(1 - q)/n, if that is shorter."""
    groups: dict[frozenset[str], list[Expr]] = {}
    for term in expand(error**2).terms if len(error.free & setting.names) > 1 else ():
        groups.setdefault(term.free & setting.names, []).append(term)
    if len(groups) < 2:
        return error
    grouped = sqrt(add(*[one_fraction(add(*terms), setting.interior) for terms in groups.values()]))
    return shortest([error, restate(error, grouped, setting.interior)])


def from_the_information(target: Expr, information: Information, setting: Setting) -> StandardError:
    """The Fisher information is used where it has a closed form, and otherwise the observed one."""
    bounds = information.bounds
    if bounds and all(bound.value.ops.isdisjoint(("integral", "inf")) for bound in bounds):
        value = sqrt(present(bound_for(target, information).general))
        value = _by_parameter(shown(setting.interior.normal(value), setting.interior), setting)
        return StandardError(value, information.region, "Fisher")
    if not information.observed:
        return StandardError(sqrt(present(bound_for(target, information).general)), information.region, "Fisher")
    observed = replace(information, fisher=information.observed, bounds=bounds_from(information.observed, setting))
    value = sqrt(present(bound_for(target, observed).general))
    facts = setting.after.given(information.region)
    forms = [tidy(substitute(value, at), facts) for at in ({}, *_at_a_stationary_point(information, setting, facts))]
    return StandardError(shortest(forms), information.region, "observed")


def _at_a_stationary_point(information: Information, setting: Setting, facts: Facts) -> Iterator[dict[Expr, Expr]]:
    """Each sum in the score of a lone parameter, in terms of the rest, since the score is 0 at the estimate."""
    score, *others = information.score
    is_open = strictly(setting.objective.space, setting.names) is setting.objective.space
    for total in () if others or not is_open else outermost(score, frozenset({"sum"})):
        line = linear_in(score, total)
        if line and setting.names.isdisjoint(total.free) and facts.proves(ne(line[0], 0)):
            yield {total: cancel(-line[1] / line[0])}
