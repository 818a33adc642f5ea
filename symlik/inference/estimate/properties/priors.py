"""Priors that depend on the model, and averages over a prior, such as the Bayes risk."""

from dataclasses import replace
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

from symlik.inference.estimate.properties.estimator import almost_surely
from symlik.inference.estimate.properties.information import information_of
from symlik.inference.estimate.properties.posterior import Posterior
from symlik.inference.estimate.properties.record import Estimator, Lack, Parts
from symlik.inference.estimate.properties.setting import Absent, Setting, by_cases, strictly
from symlik.inference.estimate.properties.statistic import in_terms_of, statistic_of
from symlik.inference.estimate.solving import stated
from symlik.kernel.algebra.rational import cancel
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import ONE, Expr, add, is_finite, mul, partition, sqrt
from symlik.kernel.expr.conditions import TRUE, all_of, conjuncts, ge, whole
from symlik.kernel.prover.cases import attempt
from symlik.kernel.prover.facts import Facts
from symlik.models.laws import expectation
from symlik.models.laws.supports import intervals_of, total_over
from symlik.models.problem import ESTIMATE, EstimationProblem
from symlik.models.statement import ANY_LAW, Statement
from symlik.simplify.moments import shown
from symlik.simplify.piecewise import piecewise


def with_priors(problem: EstimationProblem) -> EstimationProblem:
    """With each flat or Jeffreys prior given its density, over the model's parameter space."""
    setting = Setting.of(stated(replace(problem, prior=())))

    def completed(prior: Statement) -> Statement:
        names = frozenset(x.value for x in prior.variables)
        support = all_of(*[c for c in conjuncts(setting.space) if c.free & setting.names <= names])
        if prior.family == "Jeffreys":
            return replace(prior, density=_jeffreys(prior.variables, setting), support=strictly(support, names))
        if prior.family == "improper" and not Facts.of(prior.support, *problem.assume, support).proves(
            ge(prior.density, 0)
        ):
            raise InputError(
                f"the density of `{prior.variables[0].value}` may be negative: give its support, or `assume` more"
            )
        if prior.family == "Flat":
            prior = replace(prior, support=support)
        if prior.family in ("Flat", "improper") and prior.variables[0] in setting.integers:
            return replace(prior, discrete=True, support=all_of(whole(prior.variables[0]), prior.support))
        return prior

    return replace(problem, prior=tuple(map(completed, problem.prior)))


def _jeffreys(variables: tuple[Expr, ...], setting: Setting) -> Expr:
    """The root of the determinant of their information, with any other parameters taken as known."""
    fisher, places = information_of(setting).fisher, [setting.parameters.index(x) for x in variables]
    if isinstance(fisher, Lack):
        raise InputError(f"a Jeffreys prior needs the Fisher information, but {fisher.reason}")
    signs = {order: (-1) ** sum(a > b for a, b in combinations(order, 2)) for order in permutations(sorted(places))}
    terms = [
        sign * mul(*[fisher[j][k] for j, k in zip(sorted(places), order, strict=True)]) for order, sign in signs.items()
    ]
    root = setting.interior.normal(sqrt(cancel(add(*terms))))
    moving = partition(root.factors, frozenset(x.value for x in variables))[1]
    return shown(mul(ONE, *moving), setting.interior)


class _Stated(NamedTuple):
    """Priors of which only two moments are known."""

    statements: tuple[Statement, ...]

    def mean(self, g: Expr, facts: Facts) -> Expr:
        return expectation(g, self.statements, facts)


Prior = Posterior | _Stated


def prior_of(setting: Setting, facts: Facts) -> Prior:
    """Raises Absent if it is improper."""
    if any(s.family == ANY_LAW for s in setting.problem.prior):
        if setting.objective.narrowing is not TRUE:
            raise Unsolved("the parameter space cuts a prior, whose moments are then not known")
        return _Stated(setting.problem.prior)
    problem = setting.problem
    assume = (*setting.constants.stated, *conjuncts(setting.space))
    alone = EstimationProblem(parameters=problem.parameters, likelihood=ONE, prior=problem.prior, assume=assume)
    prior = Posterior(Setting.of(stated(alone)), facts)
    try:
        for x in problem.parameters:
            prior.belief(x)
    except Absent:
        raise Absent("the prior is improper, so there is no average over it") from None
    return prior


def as_a_weighted_mean(x: Expr, mean: Expr, plain: Expr, setting: Setting) -> tuple[Expr, Expr] | None:
    """The weight that a posterior mean gives to the plain estimate, and the prior mean, which has the rest."""
    facts = setting.constants.given(*setting.after.stated)
    before = prior_of(setting, facts).mean(x, facts)
    if not is_finite(before) or "cases" in before.ops | mean.ops:
        return None
    weight = cancel(facts.normal((mean - before) / (plain - before)))
    return (shown(weight, facts), shown(before, facts)) if setting.observed.isdisjoint(weight.free) else None


def bayes_risk(name: str, estimator: Estimator, setting: Setting) -> Parts[tuple[Expr, Expr]]:
    """The risk at the true parameters, and its mean under the prior."""
    is_continuous = not any(statement.discrete for statement in setting.problem.prior)
    loss = setting.problem.loss_of(name)

    def formula(facts: Facts) -> Expr:
        found = almost_surely(estimator, name, setting, facts)[0]
        if "integral" in found.ops:
            raise Unsolved("the estimator has no closed form")
        return found

    def risk(facts: Facts) -> Expr:
        return expectation(substitute(loss, {ESTIMATE: formula(facts)}), setting.statements, facts)

    def the_prior_first(prior: Prior, inside: Facts, facts: Facts) -> Expr:
        """A loss that is not negative may be averaged over the prior at each value of the statistic."""
        statistic = statistic_of(formula(inside), setting, inside)[0]
        function, law = in_terms_of(statistic, formula(inside), setting, inside), statistic.account.statement
        if not (function and law and setting.names.isdisjoint(law.support.free) and not law.entries):
            raise Unsolved("the support of the statistic moves")
        (t,), joint = law.variables, substitute(loss, {ESTIMATE: function}) * law.density
        inner = prior.mean(joint, facts.given(strictly(law.support, t.free) if not law.discrete else law.support))
        return total_over(inner, t, intervals_of(law.support, t, law.discrete, facts), law.discrete, facts, False)

    def work(facts: Facts) -> tuple[Expr, Expr]:
        prior = prior_of(setting, facts)
        inside = facts.given(*(setting.interior if is_continuous else setting.before).stated)
        own = piecewise(inside, risk, setting.names)
        if not is_finite(own):
            return own, own
        is_closed = own.ops.isdisjoint(("integral", "sum")) or not is_continuous
        may_swap = not is_closed and inside.proves(ge(loss, 0))
        average = attempt(partial(the_prior_first, prior, inside, facts)) if may_swap else None
        return shown(own, inside), shown(average or prior.mean(own, facts), facts)

    return by_cases(setting.constants, work)
