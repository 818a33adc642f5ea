"""What follows an estimate: its accuracy, the information, the posterior and intervals. Each is derived on demand."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from operator import attrgetter, itemgetter
from typing import TypeVar

from symlik.inference.estimate.properties.accuracy import accuracy_of
from symlik.inference.estimate.properties.estimator import estimator_of
from symlik.inference.estimate.properties.information import about, bound_for, information_of, judged
from symlik.inference.estimate.properties.intervals import confidence_of
from symlik.inference.estimate.properties.large_samples import from_the_information, limit_law, require_consistent
from symlik.inference.estimate.properties.posterior import posterior_of
from symlik.inference.estimate.properties.priors import bayes_risk
from symlik.inference.estimate.properties.record import (
    Accuracy,
    Bound,
    Confidence,
    Estimator,
    Information,
    Lack,
    LimitLaw,
    Marginal,
    Parts,
    StandardError,
    present,
)
from symlik.inference.estimate.properties.setting import Setting, strictly
from symlik.inference.estimate.record import Estimation
from symlik.inference.estimate.solving import solve
from symlik.kernel.effort import Seconds, budget
from symlik.kernel.errors import InputError
from symlik.kernel.expr import ONE, Expr, sqrt
from symlik.kernel.expr.conditions import all_of, conjuncts
from symlik.simplify.moments import shown

__all__ = ["Properties"]
_T = TypeVar("_T")


class Properties:
    """Each mapping is by the name of a target: a parameter, or a function of the parameters as the author wrote it."""

    def __init__(self, record: Estimation) -> None:
        self.record = record
        self.setting = Setting.of(record)
        self.targets: dict[str, Expr] = self.setting.targets

    def _for_each(self, derive: Callable[[str, Expr], _T]) -> dict[str, _T]:
        """Within one budget. A target that it does not reach has a Lack."""
        with budget(Seconds.properties):
            return {name: derive(name, target) for name, target in self.targets.items()}

    def quantity(self, which: str, name: str) -> Parts[Expr]:
        """One of `sections.QUANTITIES`."""
        if which.startswith("posterior_"):
            return self.posterior[name].mapped(attrgetter(which.removeprefix("posterior_")))
        if which == "information":
            return about(self.targets[name], self.information, self.setting)
        if which == "cramer_rao":
            return bound_for(self.targets[name], self.information)
        if which == "standard_error":
            error = self.standard_error(name)
            return Parts(((error.region, error.value),))
        if which == "asymptotic_variance":
            found = self.limits[name].mapped(lambda law: law.variance or Lack("absent", "the limit is not normal"))
            inside = strictly(self.setting.objective.space, self.setting.names)
            return Parts(tuple((all_of(inside, guard), value) for guard, value in found.parts))
        if which == "bayes_risk":
            return self.risks[name].mapped(itemgetter(1))
        moment: Parts[Expr] = getattr(self.accuracy[name], which)
        return moment

    @cached_property
    def estimator(self) -> Estimator:
        return estimator_of(self.record, self.setting)

    @cached_property
    def accuracy(self) -> dict[str, Accuracy]:
        return self._for_each(lambda name, _: accuracy_of(self.estimator, name, self.setting))

    @cached_property
    def information(self) -> Information:
        return information_of(self.setting)

    @cached_property
    def bounds(self) -> dict[str, Bound]:
        """The Cramér-Rao bounds, each with the verdict on its estimator."""
        found = {bound.target: bound for bound in self.information.bounds}
        return {
            name: judged(found[g], self.accuracy[name], self.setting) for name, g in self.targets.items() if g in found
        }

    @cached_property
    def posterior(self) -> dict[str, Parts[Marginal]]:
        if not self.record.problem.prior:
            raise InputError("a posterior needs a `prior`")
        return self._for_each(lambda _, target: posterior_of(target, self.setting))

    @cached_property
    def risks(self) -> dict[str, Parts[tuple[Expr, Expr]]]:
        if not self.record.problem.prior:
            raise InputError("a Bayes risk needs a `prior`")
        return self._for_each(lambda name, _: bayes_risk(name, self.estimator, self.setting))

    @cached_property
    def is_regular(self) -> bool:
        """Whether it is a maximum-likelihood estimator whose large samples follow from the information."""
        general = self.record.cases[0]
        is_identified = general.outcome != "none" and not (general.tied and len(general.peaks) > 1)
        return self.record.problem.method == "ml" and is_identified and not self.information.irregular

    @cached_property
    def limits(self) -> dict[str, Parts[LimitLaw]]:
        information, general = self.information if self.is_regular else None, self.record.cases[0]
        return self._for_each(lambda name, _: limit_law(name, self.estimator, self.setting, information, general))

    def standard_error(self, name: str, is_normal: bool = False) -> StandardError:
        """With `is_normal`, only of an estimator that is shown to be so in a large sample."""
        setting, method = self.setting, self.record.problem.method
        if self.is_regular:
            return from_the_information(self.targets[name], self.information, setting)
        exact = self.accuracy[name].variance if not is_normal and method != "moments" else None
        if exact and isinstance(exact.general, Expr) and exact.general.ops.isdisjoint(("inf", "integral")):
            value = shown(sqrt(exact.general), setting.interior.given(exact.guard))
            return StandardError(value, all_of(exact.guard, setting.space), "exact")
        limit = self.quantity("asymptotic_variance", name)
        value = sqrt(present(limit.general) / (setting.size or ONE))
        for x in setting.parameters if is_normal and method == "own" else ():
            if value.has(x) and x.value in self.estimator.formulas:
                require_consistent(x, self.estimator, setting)
        return StandardError(shown(value, setting.interior.given(limit.guard)), limit.guard, "limit")

    @cached_property
    def without_prior(self) -> Estimation | None:
        """The maximum-likelihood estimation, to set beside another. A discrete prior's values are kept."""
        problem = self.record.problem
        values = [c for prior in problem.prior if prior.discrete for c in conjuncts(prior.support)]
        try:
            return solve(replace(problem, prior=(), method="ml", assume=(*problem.assume, *values)))
        except InputError:
            return None

    @cached_property
    def for_intervals(self) -> "Properties":
        """Only a Wald interval depends on the method. The others are built around maximum likelihood."""
        problem = self.record.problem
        record = None if problem.method == "ml" or problem.interval == "wald" else self.without_prior
        return Properties(record) if record else self

    @cached_property
    def confidence(self) -> dict[str, Parts[Confidence]]:
        problem, estimators = self.record.problem, [self.for_intervals.estimator]
        level = problem.level
        if problem.method == "own" and problem.interval:  # then the author has chosen the statistic
            estimators.insert(0, self.estimator)
        if level is None:
            raise InputError("an interval needs a `level`, such as 0.95")

        def interval(name: str, target: Expr) -> Parts[Confidence]:
            centre = target if self.for_intervals is not self else self.record.reported.get(name, target)
            return confidence_of(
                target, centre, level, estimators, self.setting, partial(self.standard_error, name, True)
            )

        return self._for_each(interval)
