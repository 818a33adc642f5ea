"""Estimates in a normal linear model, and their properties. Each method takes the name of what is estimated."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from symlik.inference.matrices import MatrixRecord
from symlik.inference.matrices.fit import COUNT, RSS, Constraint, Fit
from symlik.inference.matrices.questions import critical
from symlik.inference.matrices.ranks import lack_at
from symlik.kernel import matrices as mx
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import cancel
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import Expr, exp, sqrt, sym
from symlik.kernel.expr.conditions import ge
from symlik.kernel.matrices import UNIT, Matrix
from symlik.kernel.matrices.calculus import differential, jacobian
from symlik.kernel.matrices.normal import normal, shortest
from symlik.kernel.matrices.values import MatrixPoint
from symlik.kernel.prover.facts import Facts
from symlik.models import laws as scalars
from symlik.models.distributions import from_family
from symlik.models.families import BY_ROLES
from symlik.models.matrices import Assertion, MatrixProblem
from symlik.models.matrices.linear import Noises, Stack, marginals
from symlik.models.matrices.moments import Gaussian, covariance, expectation
from symlik.simplify.tidy import tidy

Ends = tuple[Matrix, Matrix, bool]  # and whether they are approximate
FREEDOM = Matrix(sym("#freedom"))


class Estimates(MatrixRecord, ABC):
    """What follows from the estimates, and from the law that they have in large samples."""

    lines: list[Assertion]
    stack: Stack
    constraint: Constraint | None
    determining: Matrix  # its rows span what can be estimated
    fitted: dict[Matrix, Matrix]
    limits: Any  # the laws, each a Gaussian

    @abstractmethod
    def outcome(self, point: MatrixPoint) -> str: ...

    def target(self, name: str) -> Matrix:
        return self.problem.targets[name].put(self.stack.parts)

    def written(self, f: Matrix, point: MatrixPoint | None = None) -> Matrix:
        return super().written(f.put({part: x for x, part in self.stack.parts.items()}), point)

    def is_linear(self, name: str) -> bool:
        x, others = self.stack.symbol, [x for x in self.problem.parameters if x not in self.stack.parameters]
        f = self.target(name)
        return not f.has(*others) and not normal(differential(f, x, mx.symbol("#step", *x.shape))).has(x)

    def check(self, part: str, point: MatrixPoint, *name: str) -> None:
        """Without full rank, the formulas hold of what is estimable."""
        if part in ("estimate", "information") or not name or not self.target(*name).has(self.stack.symbol):
            return
        lack = lack_at(self.determining, self.problem, point)
        if lack and not self.stack.is_wide and self.is_linear(*name):
            slope = self.written(jacobian(self.target(*name), self.stack.symbol), point)
            if lack_at(mx.joined("above", [self.determining, slope]), self.problem, point) == lack:
                return
        if lack:
            raise Unsolved(f"the design does not have full rank here, and `{name[0]}` is not estimable")

    def estimator(self, name: str) -> Matrix:
        return self.estimate(name)

    def estimate(self, name: str) -> Matrix:
        return self.target(name).put(self.fitted)

    def _through(self, name: str, laws: list[Gaussian]) -> Matrix:
        """The covariance of the target, to first order."""
        if (f := self.target(name)).has(*self.fitted.keys() - {law.variable for law in laws}):
            raise Unsolved("this is not derived for a covariance matrix")
        steps = [law._replace(variable=mx.symbol(f"#step{k}", *law.variable.shape)) for k, law in enumerate(laws)]
        change = mx.sum_of(differential(f, x.variable, step.variable) for x, step in zip(laws, steps, strict=True))
        return covariance(change, change, steps)

    def cramer_rao(self, name: str) -> Matrix:
        return self._through(name, self.limits)

    def information(self, name: str) -> Matrix:
        if self.constraint or self.problem.targets[name] not in self.problem.parameters:
            raise Unsolved("the information is given for parameters that are free")
        return self._through(name, [Gaussian(x, mean, _undone(u), _undone(v)) for x, mean, u, v in self.limits])

    def standard_error(self, name: str, pick: Matrix = UNIT) -> Matrix:
        if self.problem.prior or self.problem.estimators:
            raise Unsolved("a standard error is derived for the ML estimate")
        return _deviation(self.cramer_rao(name).put(self.fitted), pick)

    @property
    def tail(self) -> Expr:
        if self.problem.level is None:
            raise InputError("an interval needs a `level`, such as 0.95")
        return (1 - self.problem.level) / 2

    def interval(self, name: str, pick: Matrix = UNIT) -> Ends:
        """Wald's, for what has no end to its range that could cut it."""
        if self.problem.choices.get("interval") != "wald" or not self.target(name).has(self.stack.symbol):
            raise Unsolved(f'no such interval is derived for `{name}`: for one in the mean, set `interval = "wald"`')
        centre, reach = pick * self.estimate(name), self.standard_error(name, pick) * critical("Normal", [], self.tail)
        return centre - reach, centre + reach, True


def _undone(m: Matrix) -> Matrix:
    """What it is the inverse of, or a generalised one."""
    inside = m.parts[0] if m.e.op == "trace" else m
    return inside.parts[0] if inside.e.op == "pseudo" else m.inverse


def _deviation(spread: Matrix, pick: Matrix) -> Matrix:
    if not (own := pick * spread * pick.T).is_scalar:
        raise Unsolved("a vector has one for each entry: see `.at(...)`, or estimate an entry such as `beta[2]`")
    return Matrix(sqrt(own.e))


def as_observed(line: Assertion, problem: MatrixProblem) -> Assertion:
    """A prior, as an observation of 0. The best linear estimator depends on the first two moments alone."""
    if (own := line.other) and problem.choices.get("method") == "linear":
        facts, x = Facts.of(*problem.scalar_facts), line.variable.e
        mean = scalars.piecewise(facts, partial(scalars.expectation, x, [own]))
        spread = scalars.piecewise(facts, partial(scalars.variance, x, [own]))
        line = replace(line, mean=Matrix(cancel(mean)), covariance=Matrix(cancel(spread)))
    if line.covariance is None or not line.covariance.e.ops.isdisjoint(("inf", "undefined")):
        raise Unsolved("a prior is normal here, or has two known moments and the method `linear`")
    return replace(line, variable=mx.zeros(*line.variable.shape), mean=line.variable - line.mean)


class LinearEstimates(Estimates):
    def __init__(self, problem: MatrixProblem, is_general: bool = False) -> None:
        super().__init__(problem)
        self.lines = marginals(problem.models[""], problem.observed)
        prior = [as_observed(line, problem) for line in problem.prior if not line.is_flat]
        self.fit = fit = Fit(problem, self.lines, prior, is_general)
        self.stack, self.constraint, self.determining = fit.stack, fit.constraint, fit.determining(fit.constraint)
        self.method = problem.choices.get("method", "map" if problem.prior else "ml")
        self.lets = {self.stack.symbol: self.stack.whole}
        self.requirements += [fit.constraint.is_met_somewhere] if fit.constraint else []
        self.fitted = {self.stack.symbol: fit.estimate} if self.stack.parameters else {}
        if fit.spread:
            best = self.unbiased if self.method == "umvue" else fit.spread_at(fit.scatter, Matrix(fit.count))
            self.fitted[fit.spread] = mx.held(best)
        if self.method in ("bayes", "linear"):
            self._posterior(is_proper=self.method == "linear")
        if self.method == "umvue" and not all(self.bias(name).is_zero for name in problem.targets):
            raise Unsolved("the best unbiased estimator is derived for what is linear in the mean and the covariance")

    @cached_property
    def general(self) -> "LinearEstimates":
        return self if self.fit.is_general else LinearEstimates(self.problem, is_general=True)

    def at(self, point: MatrixPoint) -> "LinearEstimates":
        is_singular = self.stack.parameters and any(lack_at(m, self.problem, point) for m in self.fit.needing_rank)
        return self.general if is_singular else self

    def check(self, part: str, point: MatrixPoint, *name: str) -> None:
        if not self.problem.estimators:
            super().check(part, point, *name)

    def estimate(self, name: str) -> Matrix:
        if own := self.problem.estimators:
            return own.get(name) or self.problem.targets[name].put({x: own[x.e.value] for x in self.problem.parameters})
        if not self.problem.prior and self.fit.is_saturated:
            raise Unsolved("too few observations are left to estimate the covariance, so there is no estimate")
        if self.method in ("ml", "umvue") or self.target(name) == self.fit.spread or self.is_linear(name):
            return super().estimate(name)
        if self.method != "bayes":
            raise Unsolved("this estimator is not invariant, so it is derived only for linear functions")
        return self.posterior_mean(name)

    def written(self, f: Matrix, point: MatrixPoint | None = None) -> Matrix:
        """On data, the squares are multiplied out, so that a long residual is never formed."""
        scatter = self.fit.scatter
        return super().written(f.put({scatter: normal(scatter)}) if point and f.has(scatter) else f, point)

    def outcome(self, point: MatrixPoint) -> str:
        if self.problem.estimators:
            return "unique"
        for f in self.fitted.values():
            self.written(f, point)
        if self.fit.spread and self.fit.is_perfect(point):
            return "none"
        return "several" if self.stack.parameters and lack_at(self.determining, self.problem, point) else "unique"

    def _moments(self, name: str) -> tuple[Matrix, list[Gaussian]]:
        """The estimate, as a formula in some normal variables, and their laws."""
        if self.problem.estimators:
            noises = Noises(self.problem.models[""])
            return noises.written(self.estimate(name)).put(self.stack.parts), noises.laws
        return self.estimate(name), [law._replace(mean=self.fit.truly(law.mean)) for law in self.fit.laws]

    def _of_squares(self, name: str, moment: Callable[..., Expr]) -> Matrix | None:
        """An estimate that depends on the residual squares alone is a function of one gamma variable."""
        fit, problem = self.fit, self.problem
        if not fit.spread or fit.is_whole or problem.prior or problem.estimators:
            return None
        f = self.target(name).put({fit.spread: fit.spread_at(RSS, FREEDOM if self.method == "umvue" else COUNT)})
        f = f.put({COUNT: Matrix(fit.count)})
        if f.has(self.stack.symbol) or not f.e.ops.isdisjoint(mx.ATOMS):
            return None
        law = from_family(BY_ROLES["Gamma", ("shape", "scale")], RSS.e, (FREEDOM.e / 2, 2 * fit.scale))
        facts = Facts.of(*problem.scalar_facts, ge(FREEDOM.e, 1))
        found = tidy(scalars.piecewise(facts, partial(moment, f.e, [law])), facts)
        return Matrix(found).put({FREEDOM: normal(fit.freedom)})

    def bias(self, name: str) -> Matrix:
        mean = self._of_squares(name, scalars.expectation) or expectation(*self._moments(name))
        truth = self.target(name) if self.problem.estimators else self.fit.truly(self.target(name))
        return normal(mean - truth)

    def variance(self, name: str) -> Matrix:
        f, laws = self._moments(name)
        return self._of_squares(name, scalars.variance) or covariance(f, f, laws)

    def mse(self, name: str) -> Matrix:
        return shortest(mx.trace(self.variance(name)) + self.bias(name).T * self.bias(name))

    @cached_property
    def limits(self) -> list[Gaussian]:
        """The scale is orthogonal to the mean, and its information is the mean of minus the second derivative."""
        fit = Fit(self.problem, self.lines, (), self.fit.is_general) if self.problem.prior else self.fit
        laws = [fit.limit] * bool(fit.stack.parameters)
        if fit.spread and not fit.is_whole:
            bend = differential(differential(fit.height, fit.spread, UNIT), fit.spread, UNIT)
            laws.append(Gaussian(fit.spread, fit.spread, expectation(bend * -1, fit.laws).inverse))
        return laws

    def _posterior(self, is_proper: bool = False) -> list[Gaussian]:
        """The risk needs a proper prior, but only its moments. All else needs a normal one."""
        prior, count = self.problem.prior, len(self.problem.parameters)
        if not prior:
            raise InputError("this needs a `prior`")
        is_lacking = sum(not line.is_flat for line in prior) < count if is_proper else any(x.other for x in prior)
        if self.fit.spread or is_lacking:
            raise Unsolved("this is derived where the covariance is known, and each unknown has a normal prior")
        return [self.fit.limit]

    def posterior_mean(self, name: str) -> Matrix:
        laws = self._posterior()
        return super().estimate(name) if self.is_linear(name) else expectation(self.target(name), laws)

    def posterior_variance(self, name: str) -> Matrix:
        return covariance(self.target(name), self.target(name), self._posterior())

    def bayes_risk(self, name: str) -> Matrix:
        if not self.is_linear(name):
            raise Unsolved("the risk is derived for a linear function")
        return mx.trace(self._through(name, self._posterior(is_proper=True)))

    def interval(self, name: str, pick: Matrix = UNIT) -> Ends:
        """The estimate of a scale solves scale = RSS/COUNT, so its ends are that with chi-squared points for COUNT."""
        fit, f, kind = self.fit, self.target(name), self.problem.choices.get("interval", "exact")
        is_exact = kind == "exact" and not self.problem.estimators
        if kind == "likelihood" and self.is_linear(name) and not (fit.is_whole or self.problem.prior):
            z = critical("Normal", [], self.tail)
            reach = self.standard_error(name, pick) * (
                sqrt(fit.count * (exp(z**2 / fit.count) - 1)) if fit.spread else z
            )
            return pick * self.estimate(name) - reach, pick * self.estimate(name) + reach, True
        if is_exact and self.is_linear(name):
            spread = self.posterior_variance(name) if self.problem.prior else self.cramer_rao(name)
            spread = spread.put({fit.spread: self.unbiased}) if fit.spread else spread
            centre, reach = pick * self.estimate(name), _deviation(spread, pick) * self.quantile
            return centre - reach, centre + reach, False
        if is_exact and fit.spread and not (fit.is_whole or self.problem.prior or f.has(*self.stack.parts.values())):
            end = f.put({fit.spread: fit.spread_at(RSS, COUNT)})
            power = cancel(RSS.e * derivative(end.e, RSS.e) / end.e)
            if power.op == "num" and f.e.op in ("sym", "pow"):
                points = [Matrix(critical("ChiSquared", [fit.freedom.e], p)) for p in (self.tail, 1 - self.tail)]
                low, high = [end.put({RSS: fit.scatter, COUNT: x}) for x in points[:: 1 if power.value > 0 else -1]]
                return low, high, False
        return super().interval(name, pick)

    @cached_property
    def unbiased(self) -> Matrix:
        """The estimate of the covariance that divides by the degrees of freedom."""
        return self.fit.spread_at(self.fit.scatter, self.fit.freedom * self.fit.scatter.rows)

    @cached_property
    def quantile(self) -> Expr:
        return critical(*("StudentT", [self.fit.freedom.e]) if self.fit.spread else ("Normal", []), self.tail)
