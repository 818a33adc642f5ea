"""The answers to a sheet of questions, with their working."""

from dataclasses import dataclass
from typing import Literal

from symlik.analysis.charts.inverses import Run
from symlik.kernel.expr import ZERO, Expr
from symlik.kernel.expr.conditions import TRUE
from symlik.models.laws.conditioning import Distributed
from symlik.models.problem import Problem
from symlik.models.questions import Quantity, Question

Sample = tuple[tuple[Expr, tuple[Expr, ...]], ...]  # each variable's values. The last of a long sample is repeated


@dataclass(frozen=True)
class Expected:
    """E[formula] = value, given the `fixed` variables and whatever the question gives."""

    formula: Expr
    value: Expr
    operation: Expr | None = None  # the integral or the sum that the value comes from
    terms: tuple[tuple[Expr, Expr], ...] = ()  # or the formula as multiples of simpler ones
    over: Expr | None = None  # those are then divided by the mean of this, and none is conditional
    mixture: tuple[tuple[Expr, Expr], ...] = ()  # or the probability of each case, and the mean in it
    square_of: Expr | None = None  # or the statistic whose variance and squared mean it is the sum of
    fixed: tuple[Expr, ...] = ()
    is_plain: bool = False  # it is not conditional on what the question gives


@dataclass(frozen=True)
class Added:
    """The variance of a sum of independent terms. Each is a weight, an observation or a sum of them, and a variance."""

    terms: tuple[tuple[Expr, Expr, Expr], ...]  # the variance is that of one observation


@dataclass(frozen=True)
class Factorisation:
    """The log-likelihood as natural parameters times statistics, plus terms in the data or in the parameters."""

    height: Expr
    where: Expr
    natural: tuple[tuple[Expr, Expr], ...]
    bounds: tuple[Expr, ...]  # outside them the likelihood is 0
    statistics: tuple[Expr, ...]
    rest: Expr = ZERO  # the terms that hold no data
    is_minimal: bool = False
    is_complete: bool = False


@dataclass(frozen=True)
class Witness:
    """Two samples on which some statistics agree, and another does not."""

    samples: tuple[Sample, Sample]
    same: tuple[tuple[Expr, Expr], ...]  # each statistic, and its value
    statistic: Expr
    values: tuple[Expr, Expr]
    between: tuple[tuple[Expr, Expr, Expr], ...] = ()  # if it is a log-likelihood ratio, each parameter's two values


@dataclass(frozen=True)
class Reason:
    kind: Literal["determines", "is determined", "mean zero", "Bahadur", "disjoint", "normal", "Basu", "correlated"]
    formulas: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class Traced:
    """How a formula rises and falls as one name runs through its range."""

    formula: Expr
    variable: Expr
    runs: tuple[Run, ...]
    side: int  # 1 if its greatest value is sought, and -1 if its least
    place: Expr | None  # where that is taken, if it is at one point


@dataclass(frozen=True)
class Solved:
    condition: Expr
    variable: Expr
    solutions: Expr | None = None  # of an inequality, among real numbers


Working = Distributed | Expected | Factorisation | Witness | Reason | Added | Traced | Solved


@dataclass(frozen=True)
class Reply:
    """Where the guard holds. True is 1 and false is 0."""

    value: Expr | None
    steps: tuple[Working, ...] = ()
    guard: Expr = TRUE
    argued: Expr = TRUE  # where these steps apply. In the rest of the guard, others lead to the same value
    lack: str = ""  # why there is no value
    is_open: bool = False  # there may be one, but it was not derived


@dataclass(frozen=True)
class Answer:
    quantity: Quantity  # with the answers to inner ones put in
    replies: tuple[Reply, ...]  # disjoint and exhaustive, the general one first
    seen: tuple[tuple[Expr, Expr], ...] = ()  # each statistic that is given without a value, and the name of its value
    where: Expr = TRUE  # that those values are possible
    proviso: Expr = TRUE  # what the derivation takes for granted besides


@dataclass(frozen=True)
class Solution:
    question: Question
    answers: tuple[Answer, ...]
    value: Expr  # in the values of what is given; UNDEFINED where there is none, or none was derived


@dataclass(frozen=True)
class Solutions:
    problem: Problem
    assumed: tuple[Expr, ...]
    solutions: tuple[Solution, ...]

    @property
    def status(self) -> Literal["proved", "unproved"]:
        answers = [answer for solution in self.solutions for answer in solution.answers]
        return "unproved" if any(answer.replies[0].is_open for answer in answers) else "proved"
