"""Tests of a linear hypothesis, C theta M = D.

In a normal model, with r its gap at the estimate, the hypothesis costs the squares H = r'(CGC')^-1 r beyond the
residual ones, E. In units of the covariance these are independent and chi-squared, so that the likelihood ratio
increases with a chi-squared or an F statistic. With all the covariance unknown, Rao's function of it is still F if r
has at most two rows or columns. Any other test is referred to chi-squared.
"""

from functools import cached_property

from symlik.inference.matrices import MatrixRecord, require_equal
from symlik.inference.matrices.estimates import Estimates, LinearEstimates
from symlik.inference.matrices.fit import Constraint, constraint_of, stated_about
from symlik.inference.matrices.questions import SIDES, critical, tail
from symlik.inference.matrices.ranks import lack_at, lacks_rank, rank_of
from symlik.inference.matrices.regression import Regression
from symlik.kernel import matrices as mx
from symlik.kernel.algebra.rational import cancel
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import HALF, ONE, TWO, ZERO, Expr, log, node, sqrt, sym
from symlik.kernel.expr.conditions import FALSE, TRUE, all_of, cases, difference, gt, indicator, le, negate
from symlik.kernel.matrices import UNIT, Matrix
from symlik.kernel.matrices.normal import normal
from symlik.kernel.matrices.values import MatrixPoint
from symlik.models.matrices import MatrixProblem
from symlik.models.matrices.moments import as_squares, overlap


def _boundary(problem: MatrixProblem) -> tuple[list[Expr], int]:
    """The null as equations, and the side of the one equation on which the alternative lies, or 0 for any."""
    first, *others = problem.null
    rest = negate(all_of(*problem.null))
    alternative = problem.alternative or rest
    if alternative is rest and not any(c.op in SIDES for c in problem.null):
        return list(problem.null), 0
    if not others and alternative.op in SIDES and (first.op == "eq" or alternative is rest):
        ratio = cancel(normal(Matrix(difference(alternative))).e / normal(Matrix(difference(first))).e)
        if ratio.op == "num":
            return [node("eq", first.args)], SIDES[alternative.op] * (1 if ratio.value > 0 else -1)
    raise Unsolved("the null is some linear equations against the rest of the space, or one against one side of it")


class MatrixTest(MatrixRecord):
    """What follows from a statistic and its law."""

    family, is_exact, is_ump = "ChiSquared", False, None
    freedoms: list[Expr]
    offset: Expr | None = None  # the noncentrality, if the power is derived
    statistic: Matrix
    chi_squared: Matrix
    df: Matrix

    def __init__(self, estimates: Estimates) -> None:
        super().__init__(problem := estimates.problem)
        self.estimates, stack = estimates, estimates.stack
        self.rule, self.size = problem.choices.get("rule", "glrt"), Matrix(problem.level or sym("alpha"))
        equations, self.side = _boundary(problem)
        others = [x for x in problem.parameters if x not in stack.parameters]
        constraint = None if any(Matrix(c).has(*others) for c in equations) else constraint_of(equations, stack)
        if constraint is None or self.rule == "ump":
            raise Unsolved("a likelihood-ratio, Wald or score test is derived, of linear equations in the mean")
        self.constraint: Constraint = constraint
        self.both = constraint_of([*stated_about(problem, stack), *equations], stack) or constraint
        is_small = le(self.size.e, HALF) if self.side else TRUE
        if is_small is FALSE:
            raise Unsolved("the ratio exceeds 1 with a probability below alpha")
        self.requirements = [*estimates.requirements, self.both.is_met_somewhere, is_small]

    def written(self, f: Matrix, point: MatrixPoint | None = None) -> Matrix:
        return self.estimates.written(f.put(self.lets), point)

    def _refer_to_chi_squared(self, statistic: Matrix) -> None:
        if self.side:
            raise Unsolved("a one-sided test is not referred to chi-squared")
        self.statistic = self.chi_squared = statistic
        self.freedoms = [self.df.e]

    def check(self, part: str, point: MatrixPoint, *name: str) -> None:
        if part not in ("df", "size") and point.sign(self.written(self.df, point).e) == 0:
            raise Unsolved("at these values the null takes nothing away from the model, so it cannot be tested")
        if part in ("statistic", "chi_squared", "p_value", "rejects") and self.estimates.outcome(point) == "none":
            raise Unsolved("the likelihood has no maximum on these data, so there is no such test")

    @property
    def threshold(self) -> Matrix:
        return Matrix(critical(self.family, self.freedoms, self.size.e))

    @property
    def region(self) -> Matrix:
        return Matrix(gt(self.statistic.e, self.threshold.e))

    rejects = region

    @property
    def p_value(self) -> Matrix:
        """On the side of the null, the likelihood ratio is 1, its least value."""
        beyond = tail(self.family, self.freedoms, self.statistic.e)
        return Matrix(cases((beyond, gt(self.statistic.e, 0)), (ONE, TRUE)) if self.side else beyond)

    @property
    def power(self) -> Matrix:
        if self.offset is None:
            raise Unsolved("the power is derived for an exact test whose statistic is normal, t, chi-squared or F")
        return Matrix(tail(self.family, self.freedoms, self.threshold.e, self.offset))


class LinearTest(MatrixTest):
    estimates: LinearEstimates

    def __init__(self, problem: MatrixProblem, is_general: bool = False) -> None:
        super().__init__(estimates := LinearEstimates(problem, is_general))
        if lacks_rank(self.both.left.T):
            self.estimates = estimates = estimates.general
        self.fit = fit = estimates.fit
        if fit.is_saturated:
            raise Unsolved("too few observations are left to estimate the covariance, so there is no such test")
        left, right, value = self.constraint
        self.gap = left * fit.stack.upright(fit.estimate) * right - value
        if fit.stack.is_wide:  # so that it reads as a column
            self.gap = (right.T * fit.estimate * left.T - value.T).T
        self.extra = mx.held(self._extra_squares())
        self.between = mx.trace((right.T * fit.unit * right).inverse * self.extra)
        self.rows = fit.dimension(fit.constraint) - fit.dimension(self.both) if fit.is_general else left.rows
        self.df = Matrix(self.rows * right.columns)
        if not fit.is_general:
            self._prove_laws()
        self._take_ratio()
        if not fit.constraint:  # the power does not depend on the unknowns that the null leaves alone
            idle = [x for x in fit.stack.parameters if not any(Matrix(c).has(x) for c in problem.null)]
            self.lets = {fit.stack.symbol: fit.stack.whole.put({x: mx.zeros(*x.shape) for x in idle})}

    def _extra_squares(self) -> Matrix:
        """Where the null may be only partly testable, they are those of the move from one fit to the other."""
        fit, best = self.fit, self.fit.stack.upright(self.fit.estimate)
        if not fit.is_general:
            return self.gap.T * fit.weight(self.constraint.left, fit.rows) * self.gap
        inverse, free = fit.solution(fit.gram * best, self.both)
        move = best - fit.projected(free, inverse, self.both)
        return move.T * fit.gram * move

    def _prove_laws(self) -> None:
        fit = self.fit
        laws = [law._replace(mean=fit.truly(law.mean)) for law in fit.laws]
        scale, freedom, _ = as_squares(self.between, laws)
        require_equal(Matrix(scale), UNIT, "the extra squares are chi-squared")
        require_equal(Matrix(freedom), self.df, "each equation takes one dimension away")
        if fit.spread:
            within = mx.trace(fit.unit.inverse * fit.scatter) if fit.is_whole else fit.scatter
            require_equal(overlap(self.between, within, laws), Matrix(ZERO), "the two sums of squares are independent")

    def _take_ratio(self) -> None:
        fit, right = self.fit, self.constraint.right
        is_exact = self.rule == "glrt" and self.problem.choices.get("approximate") != "true"
        if not fit.spread:
            self.chi_squared = self.between * self._is_beyond
            if is_exact:
                self._take_law(self.between, [])
            else:
                self._refer_to_chi_squared(self.between)
            return
        within, count = right.T * fit.scatter * right, fit.count / fit.scatter.rows
        extra = self.extra if fit.is_whole else self.between * fit.scale
        self.ratio = mx.trace(within.inverse * extra) if fit.is_whole else extra * (1 / fit.scatter.e)
        width = right.columns if fit.is_whole else ONE
        is_plain = ONE in (self.rows, width)
        self.growth = 1 + self.ratio.e if is_plain else mx.det(within + extra).e / mx.det(within).e
        self.chi_squared = Matrix(count * log(self.growth) * self._is_beyond)
        rest = normal(fit.freedom).e - width + 1
        if is_exact and is_plain:
            self._take_law(self.ratio * rest, [rest])
        elif is_exact and TWO in (self.rows, width):
            self.family, self.is_exact, self.freedoms = "F", True, [self.df.e, 2 * rest]
            self.statistic = Matrix((sqrt(self.growth) - 1) * self.freedoms[1] / self.df.e)
        elif self.rule == "glrt":
            self._refer_to_chi_squared(self.chi_squared)
        else:
            spread = within if fit.is_whole else fit.scatter
            spread = spread + extra if self.rule == "score" else spread
            self._refer_to_chi_squared(mx.trace(spread.inverse * extra) * count)

    @property
    def _is_beyond(self) -> Expr:
        return indicator(gt(self.side * self.gap.e, 0)) if self.side else ONE

    def _take_law(self, squares: Matrix, rest: list[Expr]) -> None:
        """Of the extra squares, in the known unit or in its estimate on `rest` degrees of freedom."""
        fit, self.is_exact = self.fit, True
        truth = {fit.estimate: fit.stack.symbol}
        if not self.side:
            self.family, self.freedoms = "F" if rest else "ChiSquared", [self.df.e, *rest]
            self.statistic, self.offset = squares * (1 / self.df.e) if rest else squares, self.between.put(truth).e
            return
        if fit.is_general or fit.stack.is_wide:
            raise Unsolved("a one-sided test is derived for one response, and a design of full rank")
        left, unit = self.constraint.left, fit.scatter.e / rest[0] if rest else fit.scale
        spread = normal(left * fit.rows * left.T * fit.unit * (1 / fit.scale)).e
        self.family, self.freedoms = "StudentT" if rest else "Normal", rest
        self.statistic = self.gap * (self.side / sqrt(unit * spread))
        self.offset = self.side * self.gap.put(truth).e / sqrt(fit.scale * spread)

    @cached_property
    def general(self) -> "LinearTest":
        return self if self.fit.is_general else LinearTest(self.problem, is_general=True)

    def at(self, point: MatrixPoint) -> "LinearTest":
        is_singular = any(lack_at(m, self.problem, point) for m in (self.fit.design, self.both.left.T))
        return self.general if is_singular else self


class RegressionTest(MatrixTest):
    def __init__(self, problem: MatrixProblem) -> None:
        super().__init__(fit := Regression(problem))
        x, (left, _, value) = fit.stack.symbol, self.constraint
        if fit.constraint:
            raise Unsolved("in another family, a test is derived for unknowns that are otherwise free")
        self.df = Matrix(rank_of(left.T))
        gap, inverse = left * x - value, fit.curvature(fit.weight).inverse
        if self.rule == "wald":
            statistic = (gap.T * mx.pseudo(left * inverse * left.T, left.T) * gap).put(fit.fitted)
        elif self.rule == "score":
            statistic = (fit.gradient.T * inverse * fit.gradient).put({x: fit.maximiser(self.constraint)})
        else:
            statistic = Matrix(fit.deviance(self.constraint))
        self._refer_to_chi_squared(statistic)

    def check(self, part: str, point: MatrixPoint, *name: str) -> None:
        if lack_at(self.estimates.determining, self.problem, point):
            raise Unsolved("in another family, a test is derived for a design of full rank")
        super().check(part, point, *name)
