"""Steps that work on the inequality above them, as in solving a likelihood ratio for a threshold."""

from __future__ import annotations

from dataclasses import replace

from symlik.checker.comparing import Comparison
from symlik.checker.consequences import COUNT_LETTERS, unknown_of
from symlik.checker.doubts import doubt_about_consequence
from symlik.checker.identities import verified
from symlik.checker.report import Ruling
from symlik.checker.sampling import Domain, holds
from symlik.checker.scope import DocumentScope, Premise, symbols_of
from symlik.checker.sides import Trial, WrittenStep, loose_decimals, record_decimals, search
from symlik.checker.solving import STATISTIC, by_statistic, conditions_agree, listed_values, solution
from symlik.checker.symbols import is_decimal
from symlik.checker.wording import at_point, number, shown, tidied
from symlik.kernel.expr import Expr, sym
from symlik.kernel.expr.conditions import MASKS, difference, gt, whole

TWO_SIDED = ("\\gtrless", "\\lessgtr")


def _is_discrete(x: Expr, domain: Domain) -> bool:
    return whole(x) in (*domain.stated, *domain.implied) or bool(listed_values(x, domain))


def _has_whole_bounds(condition: Expr) -> bool:
    sides = [side for part in condition.walk() if part.op in MASKS for side in part.args]
    return not any(map(is_decimal, condition.free)) and all(
        s.is_integer or s.free or s.op in ("floor", "ceil") for s in sides
    )


def compare_conditions(
    scope: DocumentScope, first: Expr, second: Expr, domain: Domain, x: Expr | None, ties: bool
) -> Comparison:
    """Whether they are equivalent. A tie counts only where it has probability, and a count may go unannounced."""
    if first.op in ("true", "false") or second.op in ("true", "false"):
        return Comparison("unknown", reason="one of the two always holds, or never does")
    x = x if x is not None and first.has(x) and second.has(x) else None
    if x is not STATISTIC and (x is None or "sum" in second.ops) and (found := by_statistic(first, second, domain)):
        outcome = compare_conditions(scope, *found[:3], STATISTIC, ties)
        return outcome._replace(statistic=found[3])
    near = domain.near(first, second)
    is_discrete = all(_is_discrete(sym(name), near) for name in (x.free if x else symbols_of(first, second)))
    outcome = conditions_agree(first, second, x, domain, ties and is_discrete)
    if outcome.holds or x is None or is_discrete or domain.complete or not _has_whole_bounds(second):
        return outcome
    as_count = conditions_agree(first, second, x, replace(domain, stated=(*domain.stated, whole(x))), ties)
    if as_count.holds and not (x.value in COUNT_LETTERS or x is STATISTIC or scope.counts_mentioned):
        return Comparison("unknown", reason=f"it holds if {shown(x)} is an integer, which is not stated")
    return as_count if as_count.holds else outcome


def inequality_from_above(step: WrittenStep, claims: list[Expr], premise: Premise, arrow: str | None) -> Ruling:
    scope, line = step.scope, premise.line
    x = unknown_of(scope, claims[0], premise)
    two_sided = premise.two_sided or step.sign in TWO_SIDED

    def test(first: Expr, second: Expr, domain: Domain) -> Comparison:
        shared = x if x and first.has(x) and second.has(x) else unknown_of(scope, second, Premise([first], 0))
        return compare_conditions(scope, first, second, replace(domain, data={}), shared, not two_sided)

    keep = (x,) if x and not (x in scope.values and symbols_of(*scope.values[x].versions)) else ()
    trial = search(scope, [premise.versions, claims], test, loose_decimals(scope, step.right, False), keep)
    outcome = trial.outcome
    if outcome.holds:
        record_decimals(scope, step.right, trial)
        return verified(trial, f"it says the same as line {line}")
    if doubt := doubt_about_consequence(step, trial):
        return Ruling("unchecked", doubt)
    cleared = [] if trial.domain.complete else _denominators(trial.expanded[0])
    narrower = replace(trial.domain, stated=(*trial.domain.stated, *cleared))
    if cleared and test(trial.expanded[0], trial.expanded[1], narrower).status != "fails":
        return Ruling("unchecked", f"it needs the sign of the denominator on line {line}, which is not stated")
    if outcome.status == "mixed" and not trial.domain.complete:
        return Ruling("unchecked", "its direction depends on a sign that is not stated")
    one_way = {"\\implies": "weaker", "\\impliedby": "stronger"}.get(arrow or "\\implies")
    if one_way and outcome.relation == one_way and not (premise.is_rule or two_sided):
        how = "follows from" if one_way == "weaker" else "implies"
        return Ruling("tested" if arrow else "unchecked", f"it {how} line {line}, but is not equivalent to it")
    return _wrong(trial, line, x)


def _denominators(condition: Expr) -> list[Expr]:
    """That each is positive."""
    powers = [factor for side in condition.args for part in side.terms for factor in part.factors if factor.op == "pow"]
    return [gt(p.args[0], 0) for p in powers if p.args[1].is_integer and p.args[1].value < 0 and p.args[0].op == "add"]


def _wrong(trial: Trial, line: int, x: Expr | None) -> Ruling:
    witness, first = trial.outcome.witness, trial.domain.exact(trial.expanded[0])
    assert witness is not None
    if STATISTIC.value in witness.values:
        constants = [sym(name) for name in symbols_of(*trial.expanded) if isinstance(witness.values.get(name), Expr)]
        statistic = shown(trial.outcome.statistic or STATISTIC)
        where = f"{at_point(witness, *constants)}where {statistic} = {number(witness, STATISTIC)}"
        message = f"{where}, it disagrees with line {line}"
    else:
        how = "holds, but this does not" if holds(witness, first) else "does not hold, but this does"
        message = f"{at_point(witness, *trial.expanded)}line {line} {how}"
    if trial.outcome.relation == "reversed":
        advice = "the inequality points the wrong way. Dividing by a negative number reverses it"
        return Ruling("wrong", f"{message}: {advice}", "inequality-not-reversed")
    boundary = solution(difference(first), x, trial.domain) if x and first.op in MASKS and first.has(x) else None
    better = boundary and (tidied(boundary) if boundary.free else number(witness, boundary))
    where = f". The sides of line {line} are equal at {shown(x)} = {better}" if x and better else ""
    return Ruling("wrong", message + where, "threshold")
