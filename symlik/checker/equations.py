"""The first equality of a chain: is it a definition, an identity, an equation being posed, or a step in solving one?"""

from __future__ import annotations

from symlik.checker import prose
from symlik.checker.chains import DEFINITION, POSED, Opening, is_defining, is_posing, variable_of
from symlik.checker.consequences import Consequence, equation_from_above
from symlik.checker.definitions import define, rule_on_name
from symlik.checker.identities import rule_on_identity, try_identity, verified
from symlik.checker.maximisers import is_a_peak, rule_on_estimate
from symlik.checker.report import Ruling
from symlik.checker.scope import Premise, symbols_of
from symlik.checker.sides import Side, Trial
from symlik.checker.symbols import estimate, estimated
from symlik.checker.targets import Target, statistic_of, target_of
from symlik.kernel.expr import sym


def opening_equality(opening: Opening) -> Ruling:
    step, sign = opening.step, opening.clause.signs[0]
    target = target_of(step.left, step.scope)
    opening.chain.variables = step.variables = target.variables if target else []
    if target and is_defining(sign):
        return define(opening, target)
    if target and is_a_peak(step, target):
        opening.chain.is_passing, target = True, Target(estimate(target.head))
    if target and target.parameter:
        return rule_on_estimate(opening, target, sym(target.parameter))
    if target and (ruling := rule_on_name(opening, target)):
        return ruling
    if (other := target_of(step.right, step.scope)) and (sign.text == "=:" or _names_the_left(opening, other)):
        other.define(step.scope, step.left.versions, opening.chain.line)
        return DEFINITION
    if unread := step.unread:
        return unread
    flat = [
        side
        for side, other in ((step.left, step.right), (step.right, step.left))
        if side.is_derivative and other.is_zero
    ]
    return _set_to_zero(opening, flat) if flat or is_posing(sign) else _claim(opening)


def _names_the_left(opening: Opening, other: Target) -> bool:
    """As in sum x_i = S."""
    left = opening.step.left
    is_new = other.is_symbol and other.known is None and other.head not in opening.step.scope.scalars
    return is_new and not other.parameter and left.contains("operator") and not (left.functions or opening.is_linked)


def _has_an_estimate(opening: Opening) -> bool:
    return any(map(estimated, symbols_of(*opening.claims)))


def _set_to_zero(opening: Opening, derivatives: list[Side]) -> Ruling:
    step, scope = opening.step, opening.step.scope
    is_a_check = bool(scope.premises) and _has_an_estimate(opening) and not step.context.says(prose.POSES)
    if is_a_check and (trial := try_identity(step)).outcome.holds:
        return verified(trial, "the two sides are equal")
    is_written_out = (step.left.is_zero or step.right.is_zero) and not (step.left.functions or step.right.functions)
    if is_written_out and not derivatives and opening.claims:
        found = equation_from_above(step, opening.claims, None, False, is_marked=True)
        if found and found.premise.is_stationary and found.ruling.verdict != "unchecked":
            return _solved(opening, found)
    variable = variable_of(derivatives[0], scope) if derivatives else None
    opening.chain.pose(scope, opening.claims, variable, bool(derivatives))
    return POSED


def _claim(opening: Opening) -> Ruling:
    """An equality between two formulas. Whichever of identity and consequence is the likelier is tried first."""
    step, scope, claims = opening.step, opening.step.scope, opening.claims
    is_worked = step.left.is_worked or not symbols_of(*step.left.versions, *step.right.versions)
    is_posed = step.context.says(prose.POSES) or step.is_said_to_be_stationary
    is_offered = opening.follows or is_posed or _has_an_estimate(opening)
    is_solving = not is_worked and is_offered and bool(claims)
    found = equation_from_above(step, claims, None, opening.is_linked) if is_solving else None
    if found and found.ruling.holds:
        return _solved(opening, found)
    trial = try_identity(step)
    if trial.outcome.holds and not (found and found.ruling.verdict == "wrong" and trial.stage):
        opening.chain.take(scope, [trial.chosen[1]])
        if trial.stage and not is_worked and claims and symbols_of(*trial.expanded):  # it works on a definition
            opening.chain.pose(scope, claims, None, False)
        return rule_on_identity(step, trial)
    if claims and not is_solving and (opening.is_linked or not is_worked):
        found = equation_from_above(step, claims, None, opening.is_linked)
    if found and (
        found.ruling.holds or (found.ruling.verdict == "wrong" and not is_worked and _continues(opening, found.premise))
    ):
        return _solved(opening, found)
    if _is_identity(opening, trial, is_worked):
        return _failed_identity(opening, trial)
    return _unsupported(opening, found.ruling if found else None, trial)


def _continues(opening: Opening, premise: Premise) -> bool:
    """Whether it can only be meant to follow from the premise."""
    context = opening.step.context
    is_a_root = context.says(prose.TO_ZERO) or prose.ROOT.search(context.lead) or opening.step.is_said_to_be_stationary
    if opening.is_linked or (premise.is_stationary and is_a_root):
        return True
    if premise.is_stationary and _has_an_estimate(opening) and not context.says(prose.OTHER_ESTIMATE):
        return opening.follows or context.says(prose.POSES)
    is_last = any(premise is last for last in opening.step.scope.premises[-1:])
    return is_last and opening.follows and not context.says(prose.DEFINES)


def _solved(opening: Opening, found: Consequence) -> Ruling:
    step, chain, premise, x = opening.step, opening.chain, found.premise, found.unknown
    chain.pose(step.scope, opening.claims, premise.unknown or x, premise.is_stationary)
    target = target_of(step.left, step.scope)
    if target and target.key is x and not step.right.versions[0].has(x):
        target.key = estimate(x.value) if premise.is_stationary else x
        chain.target = target
        chain.take(step.scope, step.right.versions)
    return found.ruling


def _is_identity(opening: Opening, trial: Trial, is_worked: bool) -> bool:
    """Whether the author can only mean that the sides are equal for all values."""
    step = opening.step
    context, following = step.context, step.context.following
    left, right = (symbols_of(*trial.expanded[k : k + 1]) - trial.domain.data.keys() for k in (0, 1))
    is_a_level = bool(left) and (not right or (step.right.is_name and not right <= left))
    if is_a_level or (following and following.arrow):
        return is_worked and bool(right) and not step.right.is_name and not step.right.functions
    if is_worked or not left | right:
        return not (step.right.functions - step.left.functions and context.says(prose.POSES))
    if left != right or any(map(estimated, left)) or context.says(prose.POSES) or opening.is_linked:
        return False
    goes_on = len(opening.clause.signs) > 1 or bool(following and following.is_continuation)
    return goes_on or context.says(prose.IDENTITY) or step.left.tree.factors[0].kind == "operator"


def _failed_identity(opening: Opening, trial: Trial) -> Ruling:
    step = opening.step
    ruling = rule_on_identity(step, trial)
    if ruling.verdict == "wrong" and trial.chosen[0].args and step.sign != "\\propto":
        step.scope.slips[trial.chosen[0]] = step.right.versions[:2]
    opening.chain.take(step.scope, step.right.versions + step.left.versions)
    return ruling


def _unsupported(opening: Opening, attempt: Ruling | None, trial: Trial) -> Ruling:
    """It is no identity and no consequence, so it gives a value, or is posed, or is not understood."""
    step, scope, context = opening.step, opening.step.scope, opening.step.context
    opening.chain.variable = None
    if not opening.is_linked and (ruling := _as_a_value(opening, attempt)):
        return ruling
    hats = [sym(parameter) for name in sorted(symbols_of(*opening.claims)) if (parameter := estimated(name))]
    is_stationary = context.says(prose.TO_ZERO) and step.right.is_zero
    opening.chain.pose(scope, opening.claims, hats[0] if len(hats) == 1 else None, is_stationary)
    if opening.is_linked:
        is_explained = attempt is not None and attempt.verdict == "unchecked"
        return attempt if attempt and is_explained else Ruling("unchecked", "it could not be related to the line above")
    scope.tied |= set() if is_stationary else symbols_of(*opening.claims)
    if (
        context.says(prose.POSES)
        or context.is_aside
        or context.leads_on
        or not (opening.follows or opening.clause.display)
    ):
        return POSED
    if unknown := scope.without_formula(symbols_of(*trial.expanded)):
        return Ruling("unchecked", unknown)
    return (
        POSED
        if step.right.is_number
        else Ruling("unchecked", "it is no identity, and does not follow from the lines above")
    )


def _as_a_value(opening: Opening, attempt: Ruling | None) -> Ruling | None:
    step = opening.step
    is_plain = len(symbols_of(*step.right.versions)) <= 1 and not step.right.contains("operator")
    if is_plain and not _has_an_estimate(opening) and (statistic := statistic_of(step.left, step.scope)):
        return define(opening, statistic, Ruling("given", "a value for a statistic"))
    target = target_of(step.left, step.scope)
    if target and target.call is None and target.key.op == "sym" and not step.right.versions[0].has(target.key):
        return define(
            opening, target, Ruling("unchecked", attempt.message) if attempt and opening.follows else DEFINITION
        )
    return None
