"""The record of an estimation: its answer, and the argument for it.

The answer is `requirements` and `cases`. Everything that evaluates, exports or checks an estimate reads only those.
"""

from dataclasses import dataclass
from typing import Literal

from symlik.algebra.expr import Expr
from symlik.algebra.maxima.records import Ascent, Peak, Search
from symlik.models.problem import EstimationProblem


@dataclass(frozen=True)
class Requirement:
    """A condition on the data and the known constants, which holds wherever the cases apply.

    assumed:   `assume`, `integers` or a family's parameter space. Values that break it are bad input.
    possible:  without it the likelihood is 0 whatever the parameter. Values that break it are bad input.
    proviso:   it holds with probability 1, and the derivation does not cover values that break it.
    """

    condition: Expr
    kind: Literal["assumed", "possible", "proviso"]


@dataclass(frozen=True)
class Case:
    """Where the guard holds, the maximisers are the attained ones among the highest peaks.

    If `tied`, the peaks are all equally high. Otherwise their heights, and the results of the searches, are compared
    on the data: a height that is the logarithm of 0 is -infinity. With no attained peak there is no estimate.
    A span may shrink to one point, and two peaks may coincide.
    """

    guard: Expr
    peaks: tuple[Peak, ...] = ()
    tied: bool = True
    searches: tuple[Search, ...] = ()
    unproved: str | None = None  # the claim that could not be shown


@dataclass(frozen=True)
class Slope:
    """A derivative, or a ratio of neighbours, from its first form to the part that carries its sign."""

    region: Expr  # where this formula holds
    height: Expr
    forms: tuple[Expr, ...]  # equal to one another
    sign_of: Expr | None  # the last form is this times something positive
    curvature: Expr | None = None  # the derivative of `sign_of`, where its one sign is what the proof rests on


@dataclass(frozen=True)
class Stage:
    """The maximisation over one parameter, with the later ones held fixed where `region` holds of them."""

    region: Expr
    ascent: Ascent
    slopes: tuple[Slope, ...] = ()


@dataclass(frozen=True)
class Argument:
    """How the maximum is found where the guard holds."""

    guard: Expr
    stages: tuple[Stage, ...]
    case: int  # the position of the case of the answer that it proves


@dataclass(frozen=True)
class Objective:
    """What is maximised: the likelihood, times the prior if there is one."""

    likelihood: tuple[Expr, ...]  # equal forms; empty if only its logarithm was given
    posterior: tuple[Expr, ...]  # forms that are proportional to the posterior density
    height: Expr  # the terms of the logarithm that hold a parameter
    constant: Expr  # the other terms
    space: Expr  # the parameter space
    support: Expr  # what the data add to it: the likelihood is 0 elsewhere
    closed_ends: bool = False  # a strict end of a support, which moves with a parameter, was taken as closed
    squares: Expr | None = None  # a sum of squares, which the height decreases with, in the parameters maximised first


@dataclass(frozen=True)
class Estimation:
    problem: EstimationProblem
    objective: Objective
    requirements: tuple[Requirement, ...]
    cases: tuple[Case, ...]  # disjoint and exhaustive, the general one first
    arguments: tuple[Argument, ...]  # the general one first
    integers: frozenset[Expr] = frozenset()  # the parameters that are integers

    @property
    def proved(self) -> bool:
        return all(case.unproved is None for case in self.cases)
