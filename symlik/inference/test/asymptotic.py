"""Statistics that tend in law to chi-squared under the null: Wilks's, Wald's and Rao's score statistic.

With the score U, the Fisher information I, and the null's equations r = 0 whose Jacobian is R, they are 2 ln Lambda,
r' (R I^-1 R')^-1 r at the estimate, and U' I^-1 U at the null estimate. The limit needs real parameters, a support that
does not move, a null inside the space, and an information that is not singular there.
"""

from collections.abc import Sequence
from dataclasses import replace

from symlik.inference.estimate.properties.identifying import is_identified
from symlik.inference.estimate.properties.information import information_of, solved
from symlik.inference.estimate.properties.record import Information, Lack, Matrix, present
from symlik.inference.estimate.properties.setting import Setting
from symlik.inference.estimate.record import Objective
from symlik.inference.test.exact import with_region
from symlik.inference.test.hypotheses import Hypotheses
from symlik.inference.test.record import Approximation, Calibration, Cells, Tails
from symlik.inference.test.suprema import Suprema
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import cancel, is_zero
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, ZERO, Expr, add, mul, sqrt
from symlik.kernel.expr.conditions import NONZERO, POSITIVE, TRUE, all_of, conjuncts
from symlik.kernel.functions import aggregate
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.sums import multiplied_out
from symlik.models.laws.classical import Classical, Pivot
from symlik.models.laws.variable import VALUE
from symlik.models.statement import Statement

_SINGULAR = "chi-squared does not apply where the information is singular under the null"
_IRREGULAR = {
    "integer": "chi-squared does not apply to a parameter that is an integer",
    "support": "chi-squared does not apply where the support moves with a parameter",
}


def approximated(
    rule: str, hypotheses: Hypotheses, suprema: Suprema, facts: Facts
) -> tuple[Approximation, Calibration]:
    is_two_sided = hypotheses.is_equation and hypotheses.either(facts) is TRUE
    sides = hypotheses.sides(facts)
    if not hypotheses.null_facts(facts).proves(hypotheses.inside):
        raise Unsolved("chi-squared needs a null that is shown to be off the edge of the space")
    if not is_two_sided and (rule == "glrt" or sides == NONZERO):
        is_fixed = all(hypotheses.unknowns.isdisjoint(s.support.free) for s in hypotheses.model)
        hint = ": against one side, use the rule wald or score" * (sides != NONZERO and is_fixed)
        raise Unsolved(f"chi-squared applies only to equations against the rest of the space{hint}")
    if hypotheses.freedom is ZERO:
        raise Unsolved("chi-squared does not apply to a null with as many dimensions as the space")
    information, inside = _information(hypotheses), facts.given(hypotheses.space)
    _require_a_limit(rule, hypotheses, suprema, information, facts)
    # The information of censored data is not known, but Wilks's statistic does not use it.
    is_censored = rule == "glrt" and isinstance(information.fisher, Lack)
    matrix = information.observed if is_censored else present(information.fisher)
    matrix = tuple(tuple(multiplied_out(inside.normal(e), inside) for e in row) for row in matrix)
    at_null = suprema.at_null
    cells = tuple((count, cancel(substitute(mean, at_null))) for s in hypotheses.model for count, mean in _cells(s))
    score = [_at(multiplied_out(inside.normal(e), inside), at_null) for e in information.score]
    weights = _solved(_put(matrix, at_null), score if rule == "score" else [ZERO] * len(score))
    if rule == "glrt":
        found = Approximation(2 * suprema.log_ratio)
    elif not is_two_sided and rule == "score":
        found = _signed(matrix, at_null, weights, hypotheses)
    elif not is_two_sided:
        found = _signed(matrix, suprema.whole.symbols, None, hypotheses)
    elif rule == "score":
        found = Approximation(_as_pearsons(cancel(_dot(score, weights)), cells, hypotheses))
    else:
        found = Approximation(substitute(_wald(matrix, hypotheses), suprema.whole.symbols))
    fisher = () if rule == "glrt" else present(information.fisher)
    found = replace(found, information=fisher, score=information.score, cells=cells)
    statistic = found.signed or found.chi_squared
    pivot = Pivot("ChiSquared", (hypotheses.freedom,), ZERO, (statistic,), (ONE,), ONE)
    pivot = pivot if is_two_sided else pivot._replace(family="Normal", freedom=())
    side = 1 if is_two_sided or sides == POSITIVE else -1
    test = Calibration(statistic, Classical(pivot), Tails.of(Classical(pivot), facts), side * VALUE, side, pivot=pivot)
    return found, with_region(test, hypotheses.problem.alpha, facts)


def _require_a_limit(rule: str, hypotheses: Hypotheses, suprema: Suprema, found: Information, facts: Facts) -> None:
    """The null is on no kink, and the estimates close in on the truth."""
    kinks = [substitute(c, hypotheses.restriction) for c in conjuncts(found.region) if c.op == "ne"]
    if not all(map(hypotheses.null_facts(facts).proves, kinks)):
        raise Unsolved("chi-squared does not apply where the likelihood has a kink")
    lone = [s for s in hypotheses.model if not (s.size or s.discrete or s.family == "Normal")]
    lone = [*lone * (len(lone) < len(hypotheses.model)), *filter(_is_one_trial, hypotheses.model)]
    for x in hypotheses.parameters:
        if all(s in lone for s in hypotheses.model if x.value in s.names):
            raise Unsolved(f"chi-squared is a limit of large samples, but {x.value} has no sample")
    if rule == "wald":  # the other two statistics are the same at all the parameters of one law
        setting = Setting.of(estimation := suprema.whole.estimation)
        if not is_identified(estimation.cases[0], setting, setting.interior):
            raise Unsolved("Wald's test needs different values of the parameters to give different laws")


def _is_one_trial(statement: Statement) -> bool:
    """Any other count may be the total of a large sample."""
    is_single = statement.entries or statement.family in ("Bernoulli", "Geometric") or ("n", ONE) in statement.arguments
    return bool(is_single) and statement.size in (None, ONE)


def _information(hypotheses: Hypotheses) -> Information:
    own = hypotheses.likelihood
    objective = Objective((), (), own.height, own.constant, hypotheses.space, all_of(*own.support))
    requirements = [r for r in hypotheses.requirements if hypotheses.unknowns.isdisjoint(r.condition.free)]
    integers = frozenset(hypotheses.parameters if hypotheses.are_integers else ())
    found = information_of(Setting(hypotheses.over(TRUE), objective, requirements, integers))
    if isinstance(found.fisher, Lack) and (found.irregular or not found.observed):
        otherwise = f"the conditions for chi-squared are not shown: {found.fisher.reason}"
        raise Unsolved(_IRREGULAR.get(found.irregular or "", otherwise))
    return found


def _put(matrix: Matrix, values: dict[Expr, Expr]) -> Matrix:
    return tuple(tuple(_at(e, values) for e in row) for row in matrix)


def _at(e: Expr, values: dict[Expr, Expr]) -> Expr:
    """What the values make constant comes out of each sum."""
    e = substitute(e, values)
    return multiplied_out(e, Facts.of()) if "sum" in e.ops else e


def _dot(u: Sequence[Expr], v: Sequence[Expr]) -> Expr:
    return add(*map(mul, u, v))


def _solved(matrix: Sequence[Sequence[Expr]], column: Sequence[Expr]) -> list[Expr]:
    if (found := solved(matrix, column)) is None:
        raise Unsolved(_SINGULAR)
    return found


def _covariance(matrix: Matrix, hypotheses: Hypotheses) -> tuple[list[Expr], list[list[Expr]], list[list[Expr]]]:
    """r, R and R I^-1 R', for the equations as they were written, less those that the others imply."""
    gaps = [gap for gap in hypotheses.gaps if not is_zero(gap)][: len(hypotheses.restriction)]
    if hypotheses.extras:
        raise Unsolved("Wald's test needs the null as equations between the model's own parameters")
    rows = [[derivative(gap, x) for x in hypotheses.parameters] for gap in gaps]
    columns = [_solved(matrix, row) for row in rows]
    return gaps, rows, [[cancel(_dot(row, column)) for column in columns] for row in rows]


def _wald(matrix: Matrix, hypotheses: Hypotheses) -> Expr:
    gaps, _, covariance = _covariance(matrix, hypotheses)
    return cancel(_dot(gaps, _solved(covariance, gaps)))


def _signed(
    matrix: Matrix, values: dict[Expr, Expr], weights: list[Expr] | None, hypotheses: Hypotheses
) -> Approximation:
    """The one gap over its standard error. For the score, the gap is what one step of scoring from the null gives."""
    (gap,), (row,), ((variance,),) = _covariance(matrix if weights is None else _put(matrix, values), hypotheses)
    top = cancel(substitute(gap if weights is None else _dot(row, weights), values))
    variance = cancel(substitute(variance, values))
    return Approximation(top**2 / variance, signed=top / sqrt(variance))


def _cells(statement: Statement) -> list[tuple[Expr, Expr]]:
    """Its counts, each with its mean, those of failures included. A sample's are totals."""
    given, k = dict(statement.arguments), statement.variables[0]
    if statement.family == "Multinomial":
        chances = [p for role, p in statement.arguments if role == "p"]
        cells = [(count, given["n"] * p) for count, p in zip(statement.variables, chances, strict=True)]
    elif statement.family in ("Binomial", "Bernoulli"):
        n = given.get("n", ONE)
        cells = [(k, n * given["p"]), (n - k, n * (1 - given["p"]))]
    else:
        cells = [(k, given["rate"])] if statement.family == "Poisson" else []
    if statement.index and statement.size:
        span = statement.index, statement.size
        return [(aggregate("sum", count, *span), aggregate("sum", mean, *span)) for count, mean in cells]
    return cells


def _as_pearsons(statistic: Expr, cells: Cells, hypotheses: Hypotheses) -> Expr:
    """As the sum of (O - E)^2/E, if it is proved to be that."""
    is_same = is_zero(substitute(multiplied_out(statistic - pearsons(cells), Facts.of()), hypotheses.totals))
    return pearsons(cells) if cells[1:] and is_same else statistic


def pearsons(cells: Cells) -> Expr:
    return add(*[(count - mean) ** 2 / mean for count, mean in cells])
