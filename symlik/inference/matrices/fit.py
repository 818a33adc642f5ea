"""The maximum of the log-likelihood of a normal linear model.

It is quadratic in theta, and completing the square shows that the maximisers are the zeros of its gradient, the
solutions of the normal equations. Under linear constraints they are where the gradient is normal to those. What is left
depends on the data through the residual squares alone, and for an unknown scale that is a scalar problem.

A general fit holds whatever the ranks are. It has generalised inverses, on which the algebra proves nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from symlik.inference.estimate.estimators import estimator
from symlik.inference.estimate.solving import solve
from symlik.inference.matrices import require_equal
from symlik.inference.matrices.ranks import is_constant, lacks_rank, rank_of
from symlik.kernel import matrices as mx
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import HALF, ONE, ZERO, Expr, add, log, sym
from symlik.kernel.expr.conditions import eq, gt, lt
from symlik.kernel.matrices import UNIT, Matrix
from symlik.kernel.matrices.calculus import gradient
from symlik.kernel.matrices.normal import normal, shortest
from symlik.kernel.matrices.values import MatrixPoint
from symlik.kernel.prover.facts import Facts
from symlik.models.matrices import Assertion, MatrixProblem
from symlik.models.matrices.linear import Stack, averaged, coefficient, groups_of, log_det, stack_of
from symlik.models.matrices.moments import Gaussian, as_squares
from symlik.models.problem import EstimationProblem
from symlik.simplify.tidy import tidy

RSS, COUNT = Matrix(sym("#squares")), Matrix(sym("#count"))


class Constraint(NamedTuple):
    """C, M and D, for C theta M = D."""

    left: Matrix
    right: Matrix
    value: Matrix

    @property
    def is_met_somewhere(self) -> Expr:
        return eq(mx.rank(mx.joined("beside", [self.left, self.value])), mx.rank(self.left))


def constraint_of(equations: Sequence[Expr], stack: Stack) -> Constraint | None:
    if not equations:
        return None
    if any(c.op not in ("eq", "same") for c in equations):
        raise Unsolved("the unknowns of the mean are under a condition that is not a linear equation")
    is_within = stack.is_wide and stack.symbol.columns is ONE  # then they are on the entries of the one mean vector
    affine = replace(stack, is_wide=stack.is_wide and not is_within).affine
    rows: list[Matrix] = []  # without a constant one that the earlier ones imply
    values: list[Matrix] = []
    for row, offset in [affine(Matrix(c.left) - Matrix(c.right)) for c in equations]:
        own = normal(offset * -1)
        left, value = mx.joined("above", [*rows, row]), mx.joined("above", [*values, own])
        both = mx.joined("beside", [left, value]).T
        is_known = is_constant(left.T) and is_constant(both)
        if is_known and rank_of(both) is not rank_of(left.T):
            raise InputError("the equations on the unknowns contradict one another")
        if not (is_known and rows and rank_of(left.T) is rank_of(mx.joined("above", rows).T)):
            rows, values = [*rows, row], [*values, own]
    left, value = mx.joined("above", rows), mx.joined("above", values)
    return Constraint(UNIT, left.T, value.T) if is_within else Constraint(left, mx.eye(value.columns), value)


def stated_about(problem: MatrixProblem, stack: Stack) -> list[Expr]:
    return [c for c in problem.stated if Matrix(c).has(*stack.parameters)]


class Fit:
    def __init__(
        self, problem: MatrixProblem, lines: Sequence[Assertion], prior: Sequence[Assertion], is_general: bool
    ) -> None:
        self.problem, lines = problem, [averaged(line, problem.parameters) for line in lines]
        self.stack = stack = stack_of([*lines, *prior], problem)
        self.groups = groups_of(lines, stack) + groups_of(prior, stack, is_prior=True)
        self.laws = [group.law for group in self.groups if not group.is_prior]
        self.design = mx.joined("above", [group.design for group in self.groups])
        self.constraint = constraint_of(stated_about(problem, stack), stack)
        self.is_general = bool(stack.parameters) and (is_general or any(map(lacks_rank, self.needing_rank)))
        terms = mx.sum_of(group.log_density for group in self.groups).e.terms
        self.height = Matrix(add(*[term for term in terms if Matrix(term).has(stack.symbol, *problem.parameters)]))
        self.count = add(*[group.law.variable.rows * group.law.variable.columns for group in self.groups])
        # The estimate of theta has the covariance `inverse` between its rows, and `unit` between its columns.
        first, _, rows, columns = self.laws[0]
        self.unit = columns if stack.is_wide or first.e.op == "average" else Matrix(rows.split[0])
        self.scale = self.unit.split[0]
        self.spread = self._unknown_spread([line.covariance or UNIT for line in (*lines, *prior)])
        self.is_whole = bool(self.spread and not self.spread.is_scalar)
        self.estimate = stack.symbol
        if stack.parameters:
            self._solve(stack.symbol)
        residuals = [(group, group.residual.put({stack.symbol: self.estimate})) for group in self.groups]
        squares = [g.weighed(r, r) if self.is_whole else g.length(r) * self.scale for g, r in residuals]
        self.scatter = mx.held(mx.sum_of(squares))  # without the unknown scale, or covariance

    @property
    def needing_rank(self) -> list[Matrix]:
        """The matrices whose columns are independent, unless the fit is general."""
        return [self.design, self.constraint.left.T] if self.constraint else [self.design]

    def determining(self, constraint: Constraint | None) -> Matrix:
        """Its rows span what can be estimated."""
        return mx.joined("above", [self.design, constraint.left]) if constraint else self.design

    def _unknown_spread(self, covariances: list[Matrix]) -> Matrix | None:
        unknowns = self.problem.parameters
        spreads = [x for x in unknowns if any(m.has(x) for m in covariances)]
        is_whole = spreads == [self.unit] and not self.unit.is_scalar
        is_a_scale = not any(normal(m * (1 / self.scale)).has(*spreads) for m in covariances)
        is_each_in_one_place = {*spreads} ^ {*self.stack.parameters} == {*unknowns}
        if len(spreads) > 1 or not (is_whole or is_a_scale) or not is_each_in_one_place:
            raise Unsolved("of a covariance, only a common scale or the whole matrix of a sample is estimated")
        return spreads[0] if spreads else None

    def _solve(self, x: Matrix) -> None:
        upright, self.slope = self.stack.upright, gradient(self.height, x)
        score = normal(self.unit * self.slope)
        self.gram = gram = normal(coefficient(score, x, self.stack.is_wide) * -1)
        self.moment = moment = normal(upright(score.put({x: mx.zeros(*x.shape)})))
        require_equal(self.height, mx.sum_of(self.square_about(mx.symbol("#point", *x.shape))), "the square completes")
        self.inverse, free = self.solution(moment, self.constraint)
        self.free = self.estimate = mx.held(shortest(upright(free)))
        if self.constraint:
            self.estimate = mx.held(upright(self.projected(upright(self.free), self.inverse, self.constraint)))
        if self.is_general:
            return
        require_equal(gram * upright(self.free), moment, "the normal equations are solved")
        if self.constraint:
            left, right, value = self.constraint
            pull = left.T * self.weight(left, self.inverse) * (left * upright(self.free) - value)
            require_equal(left * upright(self.estimate) * right, value, "the estimate meets the constraint")
            require_equal(moment - gram * upright(self.estimate), pull, "the gradient is normal to the constraint")

    def solution(self, moment: Matrix, constraint: Constraint | None) -> tuple[Matrix, Matrix]:
        """An inverse, and the solution of the normal equations that it gives.

        A general fit adds the squares of the constraint, which may supply rank and change nothing where it is met.
        """
        gram = self.gram
        if self.is_general and constraint:
            gram, moment = gram + constraint.left.T * constraint.left, moment + constraint.left.T * constraint.value
        inverse = mx.pseudo(gram, self.determining(constraint)) if self.is_general else gram.inverse
        return inverse, inverse * moment

    def weight(self, left: Matrix, inverse: Matrix) -> Matrix:
        """Of the gap in a constraint."""
        spread = left * inverse * left.T
        return mx.pseudo(spread, left.T) if self.is_general else shortest(spread).inverse

    def projected(self, x: Matrix, inverse: Matrix, constraint: Constraint) -> Matrix:
        """The nearest point that meets the constraint."""
        left, right, value = constraint
        if right != mx.eye(right.rows):
            raise Unsolved("no rule gives the estimate under a constraint within the mean of a sample")
        return x - inverse * left.T * self.weight(left, inverse) * (left * x - value)

    def square_about(self, point: Matrix) -> tuple[Matrix, Matrix, Matrix]:
        """The height there, and the terms of first and second order. The last is never positive."""
        x = self.stack.symbol
        fall = mx.sum_of(group.length(group.design * self.stack.upright(x - point)) for group in self.groups)
        return self.height.put({x: point}), mx.trace((x - point).T * self.slope.put({x: point})), fall * -HALF

    @cached_property
    def rows(self) -> Matrix:
        """The covariance between the rows of the estimate, in the unit."""
        if not self.constraint:
            return self.inverse
        side = self.constraint.left * self.inverse
        return self.inverse - side.T * self.weight(self.constraint.left, self.inverse) * side

    @cached_property
    def limit(self) -> Gaussian:
        """The law of the estimate about the truth; with a prior, that of the truth about the estimate."""
        rows, columns = (self.unit, self.rows) if self.stack.is_wide else (self.rows, self.unit)
        return Gaussian(self.stack.symbol, self.estimate, rows, columns)

    def truly(self, f: Matrix) -> Matrix:
        """The true theta is its own projection on the constraint, and the algebra is told so by writing it as that."""
        if not self.constraint or self.is_general:
            return f
        upright, x = self.stack.upright, self.stack.symbol
        return f.put({x: upright(self.projected(upright(x), self.inverse, self.constraint))})

    def dimension(self, constraint: Constraint | None) -> Expr:
        """Of the means that meet it."""
        rank = rank_of(self.determining(constraint))
        return rank - rank_of(constraint.left.T) if constraint else rank

    @cached_property
    def freedom(self) -> Matrix:
        """Of the residual squares."""
        if self.is_general:
            width = self.laws[0].variable.columns
            return mx.held(Matrix((self.count - width * self.dimension(self.constraint)) / self.scatter.rows))
        squares = mx.trace(self.unit.inverse * self.scatter) if self.is_whole else self.scatter
        laws = [law._replace(mean=self.truly(law.mean)) for law in self.laws]
        return mx.held(normal(Matrix(as_squares(squares, laws).freedom / self.scatter.rows)))

    @cached_property
    def surplus(self) -> Expr:
        """It has to be positive, or the residual squares are singular on all data."""
        return ZERO if normal(self.scatter).is_zero else normal(self.freedom).e - self.scatter.rows + 1

    @property
    def is_saturated(self) -> bool:
        """Whether too few observations are left for the unknown covariance, where the ranks are full."""
        return bool(self.spread) and self.surplus.is_integer and self.surplus.value <= 0

    @property
    def responses(self) -> list[Matrix]:
        """Of each group, less the part of its mean that is known."""
        x = self.stack.symbol
        return [normal(group.residual.put({x: mx.zeros(*x.shape)})) for group in self.groups]

    @property
    def lacks_residuals(self) -> Expr:
        """That the residual squares are singular: the responses add too little to the rank of the design."""
        known = self.determining(self.constraint)
        responses = self.responses + ([self.constraint.value] if self.constraint else [])
        both = mx.joined("beside", [known, mx.joined("above", responses)])
        return lt(mx.rank(both), mx.rank(known) + self.scatter.rows)

    def is_perfect(self, point: MatrixPoint) -> bool:
        """The ranks are needed only where no ball can tell."""
        volume = point.ball(mx.det(normal(self.scatter)).e)
        return bool(volume == 0) if volume == 0 or volume != 0 else point.holds(self.lacks_residuals)

    def profile(self, squares: Matrix, count: Matrix) -> Matrix:
        """What is left of the height, but for a constant."""
        if not self.is_whole:
            return Matrix(-count.e / 2 * log(self.scale) - squares.e / (2 * self.scale))
        return count * (-log_det(self.unit) / self.unit.rows / 2) - mx.trace(self.unit.inverse * squares) * HALF

    def spread_at(self, squares: Matrix, count: Matrix) -> Matrix:
        """Where the profile is highest. The gradient in a matrix is solved by multiplying it on both sides."""
        assert self.spread is not None
        v, s = self.spread, mx.symbol("#scatter", *squares.shape, "symmetric")
        others = [c for c in self.problem.stated if c not in self.problem.scalar_facts and c.op != "definite"]
        if any(Matrix(c).has(v) for c in others):
            raise Unsolved("the covariance is under a further condition")
        if self.is_whole:
            return normal(v + v * gradient(self.profile(s, count), v) * v * (2 * v.rows / count.e)).put({s: squares})
        return self._best_scale.put({RSS: squares, COUNT: count})

    @cached_property
    def _best_scale(self) -> Matrix:
        v, assume = (self.spread or UNIT).e, (*self.problem.scalar_facts, gt(RSS.e, 0), gt(COUNT.e, 0))
        record = solve(EstimationProblem(parameters=(v,), log_likelihood=self.profile(RSS, COUNT).e, assume=assume))
        best = Matrix(tidy(estimator(record, v), facts := Facts.of(*assume)))
        is_free = facts.equal(Matrix(self.scale).put({Matrix(v): best}).e, RSS.e / COUNT.e)
        if not is_free or any(case.outcome != "unique" for case in record.cases):
            raise Unsolved(f"`{v.value}` is estimated only if it is assumed to be positive, and has no other bound")
        return best
