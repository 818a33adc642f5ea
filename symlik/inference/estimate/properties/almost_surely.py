"""The estimator as a random variable: the cases of the answer, less those that have probability 0."""

from dataclasses import replace

from symlik.inference.estimate import estimators as estimate_formulas
from symlik.inference.estimate.properties.setting import Absent, Setting
from symlik.kernel.algebra.gammas import reduced
from symlik.kernel.algebra.rational import ratio
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, ZERO, Expr, Rational, add
from symlik.kernel.expr.conditions import FALSE, MASKS, TRUE, all_of, any_of, difference, eq, gt, relation, truth
from symlik.kernel.functions import aggregate
from symlik.kernel.prover.facts import Facts
from symlik.models.laws import probability
from symlik.simplify.tidy import tidy


def sure_estimators(setting: Setting, facts: Facts) -> dict[Expr, Expr]:
    """For each parameter. Raises Absent if, with positive probability, there is no estimate."""
    setting.require_a_model()
    if any(statement.event is not None for statement in setting.statements):
        raise Unsolved(
            "the law of the estimator depends on how the lifetimes were censored, which the model does not say"
        )
    record = setting.record
    likely = [replace(case, guard=_settled(case.guard, setting, facts)) for case in record.cases]
    likely = [case for case in likely if case.guard is not FALSE]
    if gone := [case.guard for case in likely if case.outcome == "none"]:
        chance = reduced(add(*[probability(guard, setting.statements, facts) for guard in gone]))
        if chance is ONE:
            raise Absent("there is no estimate", chance)
        if not facts.proves(gt(chance, 0)):
            raise Unsolved("the estimator may fail to exist")
        raise Absent(
            "with positive probability there is no estimate, so the estimator has no moments", tidy(chance, facts)
        )
    if any(case.outcome == "several" for case in likely):
        if len(likely) > 1:
            raise Unsolved("the maximiser need not be unique")
        raise Absent("the maximiser need not be unique, so it does not define one estimator")
    try:
        return {x: estimate_formulas.estimator(replace(record, cases=tuple(likely)), x) for x in setting.parameters}
    except Unsolved:
        raise Unsolved("the estimator has no closed form") from None


def _settled(condition: Expr, setting: Setting, facts: Facts) -> Expr:
    """With each part whose probability is shown to be 0 or 1 made FALSE or TRUE."""
    if setting.observed.isdisjoint(condition.free):
        return truth(facts.decide(condition))
    if condition.op in ("and", "or"):
        parts, decisive = [], truth(condition.op == "or")
        for part in sorted(condition.args, key=lambda part: not setting.observed.isdisjoint(part.free)):
            parts.append(_settled(part, setting, facts))
            if parts[-1] is decisive:
                break
        return (all_of if condition.op == "and" else any_of)(*parts)
    if (spread := _as_spread(condition, setting)) is not None:
        multiple, size = spread
        return relation(0 if facts.decide(eq(size, 1)) else multiple, MASKS[condition.op])
    try:
        chance = reduced(facts.normal(probability(condition, setting.statements, facts)))
    except Unsolved:
        return condition
    return TRUE if chance is ONE else FALSE if chance is ZERO else condition


def _as_spread(condition: Expr, setting: Setting) -> tuple[Rational, Expr] | None:
    """(c, n) if it compares c (max x - min x) with 0, for a continuous sample of n. Two or more surely differ."""
    for s in setting.statements if condition.op in MASKS else ():
        if not s.discrete and s.index is not None and s.size is not None:
            greatest, least = (aggregate(op, s.variables[0], s.index, s.size) for op in ("greatest", "least"))
            if multiple := ratio(difference(condition), greatest - least):
                return multiple, s.size
    return None
