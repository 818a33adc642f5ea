"""An estimate on the left of an equality, judged by the lines above. conclusions.py puts it to the engine."""

from __future__ import annotations

import re
from dataclasses import replace

from symlik.checker import prose
from symlik.checker.analysis import unhatted
from symlik.checker.chains import DEFINITION, Opening
from symlik.checker.consequences import equation_from_above
from symlik.checker.identities import rule_on_identity, try_identity, verified
from symlik.checker.report import Ruling
from symlik.checker.scope import Premise, symbols_of
from symlik.checker.sides import WrittenStep
from symlik.checker.symbols import estimated, tag_of
from symlik.checker.targets import Target
from symlik.kernel.expr import Expr

STATED = Ruling("given", "an estimate that is stated, not derived")


def is_a_peak(step: WrittenStep, target: Target) -> bool:
    """ "... and is largest at p = 1" states an estimate."""
    scope, context = step.scope, step.context
    is_parameter = target.key in scope.slopes or (scope.model is not None and target.head in scope.model.parameters)
    is_said = context.says(prose.PEAK) and re.search(r"\bat\s*$", context.lead) and not prose.ROOT.search(context.lead)
    return bool(is_parameter and is_said and target.call is None)


def rule_on_estimate(opening: Opening, target: Target, parameter: Expr) -> Ruling:
    step, chain, claims = opening.step, opening.chain, opening.claims
    ruling = _from_an_equation(opening, target, parameter) if claims else None
    if claims and not (ruling and ruling.holds):
        ruling = _by_invariance(step) or ruling
    if claims and target.known and (ruling is None or ruling.verdict == "unchecked"):
        ruling = _as_before(opening, target.known.line) or ruling
    ruling = ruling or _unsupported(opening)
    is_replaced = ruling.verdict == "given" or (ruling.holds and not step.right.is_number)
    keeps_the_old = target.known and not is_replaced and target.undo(parameter) is parameter
    chain.target = target
    chain.take(step.scope, step.right.versions + (target.known.versions if target.known and keeps_the_old else []))
    if claims and ruling.verdict != "given" and not chain.is_passing:
        chain.pose(step.scope, claims, parameter, True)
    return ruling


def _from_an_equation(opening: Opening, target: Target, parameter: Expr) -> Ruling | None:
    found = equation_from_above(opening.step, opening.claims, parameter, opening.is_linked)
    if found is None:
        return None
    ruling, premise = found.ruling, found.premise
    if ruling.holds or opening.is_linked:
        return ruling
    if prose.OTHER_ESTIMATOR.search(opening.step.context.lead):
        return DEFINITION
    if ruling.verdict == "wrong" and _may_be_another(opening, target, parameter, premise):
        return Ruling("unchecked", f"it does not solve line {premise.line}, and may be another estimate")
    return ruling


def _may_be_another(opening: Opening, target: Target, parameter: Expr, premise: Premise) -> bool:
    """An unbiased estimate, one on a boundary, or one that the equation above is not about."""
    scope, context = opening.step.scope, opening.step.context
    siblings = [
        d for key, d in scope.values.items() if key is not target.key and estimated(str(key.value)) == parameter.value
    ]
    is_evaluated = opening.step.right.is_number and not opening.step.right.is_zero and opening.step.sign == "\\approx"
    is_for_a_case = (context.says(prose.CONDITIONAL) and not is_evaluated) or opening.chain.is_passing
    return (
        tag_of(target.key.value) not in ("", "MAP", "star")
        or prose.OTHER_ESTIMATE.search(context.before + context.after[:30]) is not None
        or any(sibling.line > premise.line for sibling in siblings)
        or (is_for_a_case and not prose.ROOT.search(context.lead))
        or premise.unknown not in (parameter, None)
    )


def _by_invariance(step: WrittenStep) -> Ruling | None:
    if not any(map(estimated, step.right.versions[0].free)):
        return None
    left, right = (replace(side, versions=list(map(unhatted, side.versions))) for side in (step.left, step.right))
    trial = try_identity(replace(step, left=left, right=right))
    return verified(trial, "it follows by invariance") if trial.outcome.holds else None


def _as_before(opening: Opening, line: int) -> Ruling | None:
    step = opening.step
    trial = try_identity(step)
    if trial.outcome.holds:
        return verified(trial, f"it agrees with line {line}")
    is_evaluated = step.right.is_number and not symbols_of(*trial.expanded) and opening.follows
    is_another = step.context.lead.strip(" ,") == "or"
    return rule_on_identity(step, trial) if is_evaluated and not is_another else None


def _unsupported(opening: Opening) -> Ruling:
    step = opening.step
    if step.right.is_arg_max:
        return DEFINITION
    is_derived = opening.follows and bool(step.scope.functions) and not step.context.says(prose.ANNOUNCES)
    return step.unread or (Ruling("unchecked", "no equation above leads to this estimate") if is_derived else STATED)
