"""The record of a test. Its formulas call the statistic by the symbol VALUE."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from symlik.analysis.charts.cells import LINE, Cell
from symlik.inference.estimate.record import Requirement
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, ZERO, Expr, add, is_finite
from symlik.kernel.prover.facts import Facts
from symlik.models.composite import CompositeProblem
from symlik.models.laws.classical import Pivot
from symlik.models.laws.law import Law
from symlik.models.laws.variable import VALUE
from symlik.simplify.tidy import textbook

if TYPE_CHECKING:
    from symlik.inference.test.hypotheses import Hypotheses
    from symlik.inference.test.suprema import Suprema

Cells = tuple[tuple[Expr, Expr], ...]  # the counts of a model, each with its expectation under the null


def at(formula: Expr, value: Expr) -> Expr:
    return substitute(formula, {VALUE: value})


class Tails(NamedTuple):
    """P(T < VALUE) and P(T > VALUE)."""

    below: Expr
    above: Expr

    @classmethod
    def of(cls, law: Law, facts: Facts) -> Tails:
        return cls(law.tail(VALUE, -1, facts), law.tail(VALUE, 1, facts))

    def beyond(self, end: Expr, side: int) -> Expr:
        return at(self[side > 0], end) if is_finite(end) else ZERO

    def outside(self, accepted: Cell) -> Expr:
        return add(self.beyond(accepted.low, -1), self.beyond(accepted.high, 1))


@dataclass(frozen=True)
class Calibration:
    """A statistic with its law, and which of its values tell against the null."""

    statistic: Expr
    law: Law  # under the null, or on its boundary
    tails: Tails
    evidence: Expr = VALUE  # the test rejects where this is large
    side: int = 1  # the evidence rises towards this side, or towards both if this is 0
    turn: Expr | None = None  # where it starts to rise
    is_mirrored: bool = False  # it has two sides, and any level of it cuts off equal tails
    possible: Cell = LINE  # beyond these ends the null is impossible
    has_fixed_range: bool = True  # otherwise the statistic may pass the ends that it has under the null
    pivot: Pivot | None = None  # if the law has a usual name
    accepted: Cell | None = None  # with its ends. None for counts with unknown constants
    p_value: Expr = ONE
    general: Tails | None = None  # at any value of the parameters
    general_pivot: Pivot | None = None  # on the same parts as `pivot`
    spelling: tuple[Expr, ...] = ()  # a quotient's two parts, in the symbols of the estimates

    @property
    def is_count(self) -> bool:
        return not self.law.continuous

    def one_tail(self, alpha: Expr, facts: Facts) -> Cell:
        """What is accepted, if the evidence rises to one side."""
        if not self.side:
            raise Unsolved("the ends of the region have no formula: they are found from values of the constants")
        end = textbook(self.law.critical(alpha, self.side, facts), facts)
        return Cell(self.possible.low, end) if self.side > 0 else Cell(end, self.possible.high)


@dataclass(frozen=True)
class MonotoneRatio:
    """The ratio of a larger value of the one parameter to a smaller never falls as direction * statistic grows."""

    statistic: Expr
    direction: int
    height: Expr  # the log-likelihood's terms that hold the parameter, in VALUE
    slope: Expr  # its derivative in the parameter or, if that is an integer, its step up to it
    moving_ends: tuple[tuple[int, Expr], ...]  # of the statistic's range, each with its side
    is_strict: bool
    best_side: int = 0  # the tail in which a uniformly most powerful test rejects. 0 if it is proved that none does


@dataclass(frozen=True)
class Approximation:
    """A statistic that tends in law to chi-squared, in the symbols of the estimates."""

    chi_squared: Expr
    information: tuple[tuple[Expr, ...], ...] = ()  # in the parameters, as is the score
    score: tuple[Expr, ...] = ()
    cells: Cells = ()
    signed: Expr | None = None  # its root, against an alternative on one side


@dataclass(frozen=True)
class CompositeTest:
    problem: CompositeProblem
    requirements: tuple[Requirement, ...] = ()
    provisos: tuple[Expr, ...] = ()  # on the constants. Other values need a derivation of their own
    hypotheses: Hypotheses | None = None
    suprema: Suprema | None = None
    rule: str = "glrt"
    calibration: Calibration | None = None
    approximation: Approximation | None = None
    ratio: MonotoneRatio | None = None
    rivals: tuple[tuple[Expr, Expr], ...] = ()  # two alternatives, each with the region of its best test, which differ
    is_ump: bool | None = None
    unproved: str | None = None  # the claim that could not be shown

    @property
    def status(self) -> Literal["proved", "unproved"]:
        return "proved" if self.unproved is None else "unproved"

    @property
    def derived(self) -> tuple[Hypotheses, Suprema, Calibration]:
        if self.hypotheses is None or self.suprema is None or self.calibration is None:
            raise Unsolved(self.unproved)
        return self.hypotheses, self.suprema, self.calibration

    @property
    def statistic(self) -> Expr:
        """In the data. Raises Unsolved if it needs an estimate that has no formula."""
        hypotheses, suprema, test = self.derived
        is_of_counts = self.approximation and self.rule == "glrt" and any(s.discrete for s in hypotheses.model)
        return suprema.in_the_data(suprema.with_empty_cells(test.statistic) if is_of_counts else test.statistic)

    @property
    def facts(self) -> Facts:
        """What is known of the constants."""
        known = self.hypotheses.constants if self.hypotheses else Facts.of()
        return known.given(*self.provisos)
