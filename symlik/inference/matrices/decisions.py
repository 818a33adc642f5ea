"""Decisions between normal vectors.

The rule compares log densities. Between two, their difference is often a function of one statistic whose law is known:
a linear form if the covariances are equal, and a sum of squares if they are proportional. That is a scalar decision.
Otherwise each region is an event in linear or quadratic forms, whose probability is a question about the model.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

from symlik.inference.decide.criteria import CRITERIA, MINIMAX, NEYMAN_PEARSON
from symlik.inference.decide.record import Decision, RuleCase
from symlik.inference.decide.solving import solve
from symlik.inference.decide.values import expected
from symlik.inference.matrices import MatrixRecord, require_equal
from symlik.inference.matrices.questions import probability
from symlik.kernel import matrices as mx
from symlik.kernel.algebra.rational import cancel, collect
from symlik.kernel.effort import fallible
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import HALF, INF, MINUS_INF, ONE, ZERO, Expr, add, exp, fresh, log, mul, sqrt, sym
from symlik.kernel.expr.conditions import all_of, cases, ge, gt, indicator, negate
from symlik.kernel.functions import call, root
from symlik.kernel.matrices import Matrix
from symlik.kernel.matrices.calculus import gradient
from symlik.kernel.matrices.normal import are_equal, normal, shortest
from symlik.kernel.matrices.values import MatrixPoint
from symlik.kernel.prover.facts import Facts
from symlik.models.distributions import from_family
from symlik.models.families import BY_ROLES
from symlik.models.matrices import MatrixProblem
from symlik.models.matrices.linear import Noises, averaged, groups_of, marginals, stack_of
from symlik.models.matrices.moments import as_squares, covariance, exceeds, expectation
from symlik.models.statement import Statement


def _spread_out(f: Matrix) -> Matrix:
    """With a term for each form and each logarithm."""
    groups: dict[Expr, Expr] = {}
    for monomial, c in collect(normal(f).e).items():
        form = mul(*[factor for factor in monomial.factors if factor.op in ("log", *mx.ATOMS)])
        groups[form] = groups.get(form, ZERO) + c * monomial / form
    return Matrix(add(*[cancel(c) * form for form, c in groups.items()]))


class Discrimination(MatrixRecord):
    reduced: Decision | None = None  # the scalar decision about `symbol`
    deflection: Matrix | None = None  # the symbol d, if that statistic is linear

    def __init__(self, problem: MatrixProblem, is_idle: bool = False) -> None:
        """It `is_idle` at values that make the two hypotheses the same."""
        super().__init__(problem)
        assert problem.decision is not None
        self.rule, self.criterion, self.is_idle = problem.decision, CRITERIA[problem.decision.rule], is_idle
        lines = [sorted(marginals(own, problem.observed), key=attrgetter("name")) for own in problem.models.values()]
        self.is_linear = len({tuple(normal(line.covariance or mx.UNIT) for line in own) for own in lines}) == 1
        means = [[averaged(line, ()) for line in own] for own in lines]
        is_like = self.is_linear and len({tuple(line.variable for line in own) for own in means}) == 1
        self.lines = lines
        self.groups = [groups_of(own, stack_of(own, problem)) for own in (means if is_like else lines)]
        self.laws = [[group.law for group in own] for own in self.groups]
        self.heights = [mx.sum_of(group.log_density for group in own) for own in self.groups]
        self.symbol = Matrix(self.rule.h0[0].variables[0])
        self.is_idle |= self.rule.is_pair and problem.region is None and are_equal(*self.heights)
        if self.rule.is_pair and problem.region is None and not self.is_idle:
            self._reduce(self._matched() if self.is_linear else self._energy())
        if problem.solve is not None:
            self.lets = {x: f.put({Matrix(problem.solve): self.solved}) for x, f in self.lets.items()}
            self.lets[Matrix(problem.solve)] = self.solved
        self.regions  # noqa: B018 - a rule that cannot be found leaves the result unproved

    def _reduce(self, laws: list[Statement]) -> None:
        if not laws:
            return
        names = frozenset().union(*[law.names for law in laws]) | self.rule.names
        assume = [c for c in self.problem.scalar_facts if c.free <= names]
        assume += [gt(self.deflection.e, 0)] if self.deflection else []
        self.reduced = solve(replace(self.rule, hypotheses=tuple((law,) for law in laws), assume=tuple(assume)))

    def _matched(self) -> list[Statement]:
        """The gap between the means is correlated with the data, in the metric of the noise."""
        pairs = [(g, shortest(other.law.mean - g.law.mean)) for g, other in zip(*self.groups, strict=True)]
        t = mx.sum_of(mx.trace(g.law.columns.inverse * g.weighed(gap, g.residual)) for g, gap in pairs)
        square, d = mx.sum_of(g.length(gap) for g, gap in pairs), fresh("d", *map(sym, self.problem.names))
        require_equal(self.heights[1] - self.heights[0], t - square * HALF, "the log ratio is linear")
        for k, laws in enumerate(self.laws):
            require_equal(expectation(t, laws), square * k, "the statistic has this mean")
            require_equal(covariance(t, t, laws), square, "the statistic has this variance")
        self.deflection, self.square, self.statistics = Matrix(d), square, t
        self.lets = {self.symbol: t, self.deflection: Matrix(sqrt(square.e))}
        return [from_family(BY_ROLES["Normal", ("mu", "sd")], self.symbol.e, (k * d**2, d)) for k in (0, 1)]

    def _energy(self) -> list[Statement]:
        first = self.laws[0][0]
        t = mx.sum_of(g.length(g.residual) for g in self.groups[0]) * (first.rows.split[0] * first.columns.split[0])
        count = add(*[law.variable.rows * law.variable.columns for law in self.laws[0]])
        with fallible():
            laws = [as_squares(t, own) for own in self.laws]
            if all(law[1:] == (count, ZERO) and law.scale.ops.isdisjoint(mx.ATOMS | {"item"}) for law in laws):
                self.lets, self.statistics, family = {self.symbol: t}, t, BY_ROLES["Gamma", ("shape", "scale")]
                return [from_family(family, self.symbol.e, (count / 2, 2 * law.scale)) for law in laws]
        return []

    def at(self, point: MatrixPoint) -> "Discrimination":
        square = self.written(self.square).e if self.deflection else ONE
        is_given = square.free & self.problem.names <= point.values.keys()
        return Discrimination(self.problem, is_idle=True) if is_given and point.sign(square) == 0 else self

    def _by_case(self, formula: Callable[[RuleCase], Expr | None]) -> Matrix:
        """Of the scalar decision."""
        found = [(formula(case), case.guard) for case in self.reduced.proved_cases] if self.reduced else []
        known = [(e, guard) for e, guard in found if e is not None]
        if not known or len(known) < len(found):
            raise Unsolved("this is not derived for such a rule")
        return Matrix(known[0][0] if len(known) == 1 else cases(*known))

    # The rule

    @property
    def log_ratio(self) -> Matrix:
        if len(self.heights) > 2:
            raise InputError("a likelihood ratio is between two hypotheses")
        return Matrix(ZERO) if self.is_idle else _spread_out(self.heights[1] - self.heights[0])

    @property
    def likelihood_ratio(self) -> Matrix:
        return Matrix(exp(self.log_ratio.e))

    @cached_property
    def level(self) -> Expr:
        """On the log ratio. Under a bound on the size, it is where the tail of that form is alpha."""
        if self.criterion.weights is not None:
            return log(self.criterion.threshold(self.rule) or ONE)
        if self.criterion is not NEYMAN_PEARSON or self.is_idle or self.rule.alpha is None:
            raise Unsolved("no threshold is derived for this rule on these hypotheses")
        t = sym("#level")
        return root(log(self.rule.alpha) - log(exceeds(self.log_ratio - Matrix(t), self.laws[0])), t, MINUS_INF, INF)

    @cached_property
    def scores(self) -> list[Matrix]:
        """The log densities, less what they share."""
        shared = self.heights[0].put({law.mean: mx.zeros(*law.mean.shape) for law in self.laws[0]})
        return [_spread_out(height - shared) if self.is_linear else height for height in self.heights]

    @cached_property
    def _ratios(self) -> list[Expr]:
        return [exp(normal(height - self.heights[0]).e) for height in self.heights]

    def _lead(self, k: int, j: int) -> Expr:
        """It is positive where one decision is better than another."""
        if self.criterion.key == "costs" or ZERO in self.rule.priors:
            regrets = self.criterion.regrets(self.rule)
            return add(*[(row[j] - row[k]) * ratio for row, ratio in zip(regrets, self._ratios, strict=True)])
        weights = self.rule.priors_or_equal if self.criterion.minimises else [ONE] * len(self.heights)
        return _spread_out(self.heights[k] - self.heights[j]).e + log(weights[k] / weights[j])

    @cached_property
    def _regions(self) -> list[Expr]:
        if self.reduced:
            return self.reduced.regions
        if self.rule.is_pair:
            region = self.problem.region or (ge if self.rule.ties == "h1" else gt)(self.log_ratio.e, self.level)
            return [negate(region), region]
        places = range(len(self.heights))
        return [all_of(*[(ge if k < j else gt)(self._lead(k, j), 0) for j in places if j != k]) for k in places]

    @property
    def regions(self) -> dict[str, Matrix]:
        return dict(zip(self.rule.titles, map(Matrix, self._regions), strict=True))

    @property
    def region(self) -> Matrix:
        if len(self.heights) > 2:
            raise Unsolved("there are more than two hypotheses: see `.regions`")
        return Matrix(self._regions[1])

    @property
    def statistic(self) -> Matrix:
        return self._by_case(attrgetter("statistic")) if self.reduced else self.log_ratio

    @property
    def threshold(self) -> Matrix:
        if self.reduced or self.problem.region:
            return self._by_case(lambda case: case.usual_comparison and case.usual_comparison[1])
        return Matrix(self.level)

    @property
    def posterior(self) -> dict[str, Matrix]:
        if not self.rule.priors and self.rule.rule != "ml":
            raise InputError("the posterior needs a prior: `pi0`, `pi1` or `priors`")
        joint = [prior * ratio for prior, ratio in zip(self.rule.priors_or_equal, self._ratios, strict=True)]
        return {title: Matrix(own / add(*joint)) for title, own in zip(self.rule.titles, joint, strict=True)}

    @property
    def posterior_h1(self) -> Matrix:
        if len(self.rule.priors) != 2:
            raise InputError("the posterior of H1 needs two hypotheses, and `pi0` or `pi1`")
        return self.posterior[self.rule.titles[1]]

    # Its performance

    def chance(self, true: int, declared: int) -> Expr:
        if self.reduced:
            return self._by_case(lambda case: case.chance(true, declared)).e
        if self.is_idle:
            return indicator(self._regions[declared])
        if self.problem.region is None:
            return probability(self._regions[declared], self.laws[true]).value.e
        noises = Noises(self.lines[true])
        return probability(noises.written(Matrix(self._regions[declared])).e, noises.laws).value.e

    def _of_a_pair(self, true: int, declared: int) -> Matrix:
        if len(self.heights) > 2:
            raise InputError("this is for two hypotheses: see `.confusion`")
        return Matrix(self.chance(true, declared))

    @property
    def p_false_alarm(self) -> Matrix:
        return self._of_a_pair(0, 1)

    @property
    def p_miss(self) -> Matrix:
        return self._of_a_pair(1, 0)

    @property
    def p_detect(self) -> Matrix:
        return self._of_a_pair(1, 1)

    @property
    def confusion(self) -> dict[str, dict[str, Matrix]]:
        titles = list(enumerate(self.rule.titles))
        return {true: {declared: Matrix(self.chance(i, j)) for j, declared in titles} for i, true in titles}

    @property
    def p_error(self) -> Matrix:
        if not self.rule.priors and self.rule.rule != "ml":
            raise InputError("the average error needs a prior: `pi0`, `pi1` or `priors`")
        if self.rule.is_pair:
            return Matrix(expected(self.rule.zero_one, self.rule.priors_or_equal, self.chance))
        return Matrix(1 - add(*[prior * self.chance(k, k) for k, prior in enumerate(self.rule.priors_or_equal)]))

    @property
    def risk(self) -> Matrix:
        if self.criterion is MINIMAX:
            return self._by_case(lambda case: case.minimax and case.minimax.risk)
        if not self.rule.losses:
            raise InputError("the risk needs `costs`")
        return Matrix(expected(self.rule.losses, self.rule.priors, self.chance))

    @property
    def least_favourable(self) -> Matrix:
        return self._by_case(lambda case: case.minimax and case.minimax.least_favourable)

    @property
    def solved(self) -> Matrix:
        """The power is reached at one deflection, whose square must be a power of the constant."""
        c, alpha, power = self.problem.solve, self.rule.alpha, self.problem.power
        if c is None or alpha is None or power is None:
            raise InputError("this needs `solve`, with `alpha` and `power`")
        square = normal(self.square) if self.deflection else mx.UNIT
        degree = cancel(c * gradient(square, Matrix(c)).e / square.e)
        if degree.op != "num" or degree is ZERO or not Facts.of(*self.problem.scalar_facts).proves(gt(c, 0)):
            raise Unsolved(f"`{c.value}` is solved for if it is positive, and the deflection is a power of it")
        needed = call("Qinv", alpha) - call("Qinv", power)
        return Matrix((needed**2 / normal(square.put({Matrix(c): mx.UNIT})).e) ** (1 / degree))
