"""An inequality: a condition on the names, a claim about a sign, or a step in solving for a threshold."""

from __future__ import annotations

from dataclasses import replace

from symlik.checker import prose
from symlik.checker.chains import Chain, Opening, pose
from symlik.checker.comparing import ordered
from symlik.checker.identities import verified
from symlik.checker.lowering import RELATIONS
from symlik.checker.report import Ruling
from symlik.checker.scope import Premise, are_inconsistent, at_face_value, symbols_of
from symlik.checker.sides import Side, WrittenStep, loose_decimals, search
from symlik.checker.symbols import estimated, is_opaque
from symlik.checker.thresholds import TWO_SIDED, inequality_from_above
from symlik.checker.wording import at_point, number
from symlik.kernel.expr import Expr
from symlik.kernel.expr.conditions import MASKS, all_of, relation

CONDITION = Ruling("given", "a condition")
POSED = Ruling("given", "an inequality that is being posed")
_NEARBY = 12  # lines


def comparisons(left: Side, sign: str, right: Side) -> list[Expr]:
    return [relation(a, MASKS[RELATIONS[sign]], b) for a in left.versions[:4] for b in right.versions[:3]]


def joined(sides: list[Side], signs: list[str]) -> list[Expr]:
    """a < b < c as one condition."""
    if len(signs) == 1:
        return comparisons(sides[0], signs[0], sides[1])
    return [all_of(*[comparisons(a, sign, b)[0] for a, sign, b in zip(sides, signs, sides[1:], strict=False)])]


def _as_claim(step: WrittenStep, claims: list[Expr], is_sure: bool) -> Ruling | None:
    """The ruling if it holds throughout, or if it never holds and `is_sure` to be meant as a claim."""
    if step.sign in TWO_SIDED or claims[0].op in ("and", "or"):
        return None
    trial = search(step.scope, [claims], ordered, loose_decimals(step.scope, step.right, False))
    outcome, names = trial.outcome, symbols_of(*trial.expanded)
    if outcome.holds and (outcome.status != "tested" or is_sure):
        return verified(trial, "it holds")
    if outcome.status != "fails" or outcome.witness is None or any(map(is_opaque, names)) or step.left.is_stale:
        return None
    if symbols_of(*claims) and not (is_sure and (step.right.is_zero or not names)):
        return None
    sides = trial.expanded[0].args or (step.left.versions[0], step.right.versions[0])
    where, (left, right) = at_point(outcome.witness, *sides), (number(outcome.witness, side) for side in sides)
    if names and not trial.domain.complete and not _signs_are_known(step, trial.expanded[0]):
        return Ruling("unchecked", f"it depends on signs that are not stated: it fails {where}".strip())
    return Ruling("wrong", f"{where}the left side is {left} and the right side is {right}", "direction")


def _signs_are_known(step: WrittenStep, claim: Expr) -> bool:
    domain = step.scope.domain(claim).near(claim)
    bounded = symbols_of(*domain.stated, *domain.implied)
    return all((estimated(name) or name) in bounded or name.startswith("sigma") for name in symbols_of(claim))


def _pose(step: WrittenStep, claims: list[Expr], chain: Chain, above: Premise | None = None) -> Premise:
    is_ratio = any(name.startswith(("Lambda", "LR", "LLR")) for name in step.left.functions)
    model = step.scope.model
    is_on_the_data = bool(model and model.thresholds and symbols_of(*claims) & model.observed and chain.head.functions)
    is_said = step.sign in TWO_SIDED or step.context.mentions(prose.DECIDES)
    is_rule = is_ratio or is_on_the_data or is_said or bool(above and above.is_rule)
    premise = Premise(claims, chain.line, above.unknown if above else None, step.sign in TWO_SIDED, is_rule=is_rule)
    premise.is_ratio = is_ratio and step.left.text.startswith("\\Lambda")
    chain.premise = pose(step.scope, premise)
    return premise


def opening_inequality(opening: Opening, claims: list[Expr]) -> Ruling:
    step, context = opening.step, opening.step.context
    is_reason = prose.REASONS.search(context.lead[-30:]) is not None and not opening.is_linked
    above = next((premise for premise in step.scope.premises[-1:] if not premise.is_equation), None)
    if ruling := _from_the_trend(opening, claims):
        return ruling
    tried = _from_above(opening, claims, above) if above and not is_reason else None
    if tried and opening.chain.premise:
        return tried
    if ruling := _on_its_own(opening, claims, is_reason):
        return ruling
    if opening.link not in (None, "row"):
        _pose(step, claims, opening.chain, above)
        return Ruling("unchecked", tried.message if tried else "it could not be related to the line above")
    if _is_a_condition(opening, claims, is_reason):
        return _assumed(step, claims[0])
    _pose(step, claims, opening.chain)
    is_new = step.left.functions or prose.CHOOSES.search(context.after)
    return Ruling("unchecked", tried.message) if tried and opening.follows and not is_new else POSED


def _from_the_trend(opening: Opening, claims: list[Expr]) -> Ruling | None:
    """Words such as "L rises while" say that the derivative, or the ratio of neighbours less 1, is positive."""
    step, growth = opening.step, opening.step.scope.growth
    said = prose.TREND.search(step.context.lead)
    if (
        said is None
        or growth is None
        or growth.unknown is None
        or claims[0].op == "and"
        or not claims[0].has(growth.unknown)
    ):
        return None
    mask = MASKS["gt" if said["up"] else "lt"]
    trend = replace(growth, versions=[relation(c.args[0], mask, c.args[1]) for c in growth.versions])
    ruling = inequality_from_above(step, claims, trend, "\\iff")
    if not (ruling.holds or (ruling.verdict == "wrong" and prose.EXACTLY.search(step.context.lead))):
        return None
    _pose(step, claims, opening.chain, trend)
    return ruling


def _from_above(opening: Opening, claims: list[Expr], above: Premise) -> Ruling | None:
    """The attempt to derive it from the last inequality. It is final if the chain then has a premise."""
    step, context = opening.step, opening.step.context
    is_offered = opening.follows or context.says(prose.DECIDES) or (opening.clause.display and step.sign in TWO_SIDED)
    if context.is_aside or not is_offered or not symbols_of(*claims):
        return None
    arrow = opening.link if opening.link != "row" else None
    ruling = inequality_from_above(step, claims, above, arrow)
    if not ruling.holds and above.before_the_slip:
        again = inequality_from_above(step, claims, above.before_the_slip, arrow)
        ruling = again if again.holds else ruling
    if ruling.holds or (ruling.verdict == "wrong" and _continues(opening, claims, above)):
        _pose(step, claims, opening.chain, above).before_the_slip = None if ruling.holds else above
    return ruling


def _continues(opening: Opening, claims: list[Expr], above: Premise) -> bool:
    """Whether it can only be meant to say the same as the inequality above."""
    step, context = opening.step, opening.step.context
    if opening.is_linked:
        return opening.link != "row" or _as_claim(step, claims, False) is None
    if step.scope.is_in_some_case:
        return False
    is_stated = opening.clause.display or prose.DECIDES.search(context.lead) or context.lead.rstrip().endswith("is")
    is_the_same_rule = (
        above.is_rule and above.line >= opening.chain.line - _NEARBY and not context.says(prose.OTHER_RULE)
    )
    return bool(is_stated and is_the_same_rule and not step.left.functions)


def _is_a_case(step: WrittenStep) -> bool:
    return prose.CASE.search(step.context.lead[-30:] or step.context.before[-30:]) is not None


def _on_its_own(opening: Opening, claims: list[Expr], is_reason: bool) -> Ruling | None:
    """As a claim that holds for all values, if it may be one."""
    step, context, names = opening.step, opening.step.context, symbols_of(*claims)
    is_worked, is_case = step.left.is_worked or not names, _is_a_case(step)
    is_offered = is_reason or (opening.follows and len(names) > 1) or (opening.clause.display and not context.is_aside)
    if (
        context.leads_on
        or (names and prose.DECIDES.search(context.lead))
        or (step.left.functions and context.says(prose.DECIDES))
        or not (is_worked or (is_offered and not is_case))
    ):
        return None
    is_a_fact = is_reason and len(names) > 1 and step.scope.model is not None
    return _as_claim(step, claims, is_a_fact or (is_worked and (is_case or not context.says(prose.POSES))))


def _is_a_condition(opening: Opening, claims: list[Expr], is_reason: bool) -> bool:
    step, context, clause = opening.step, opening.step.context, opening.clause
    if (
        context.leads_on
        or step.left.is_worked
        or opening.is_linked
        or step.sign in TWO_SIDED
        or not symbols_of(*claims)
    ):
        return False
    if context.is_aside:
        return True
    is_put_as_a_rule = _is_a_case(step) or clause.display or prose.DECIDES.search(context.lead)
    if context.says(prose.DECIDES) and is_put_as_a_rule and not is_reason:
        return False
    return not clause.display or clause.joint == "comma" or len(symbols_of(*claims)) == 1


def _assumed(step: WrittenStep, condition: Expr) -> Ruling:
    scope, model = step.scope, step.scope.model
    if any(map(is_opaque, condition.free)):
        return CONDITION
    if _is_a_case(step) and not step.context.says(prose.ASSUMES):
        scope.suppose(condition)
        return CONDITION
    plain = scope.for_each(at_face_value(condition))
    if model and are_inconsistent(*model.conditions, plain):
        return Ruling("unchecked", "it contradicts the conditions of the stated problem")
    scope.assume(condition, False)
    return CONDITION


def closing_inequality(step: WrittenStep, chain: Chain) -> Ruling:
    """An inequality at the end of a chain, as in l'' = -n/p^2 < 0."""
    claims, context = comparisons(step.left, step.sign, step.right), step.context
    is_posed = context.is_solved_next or context.says(prose.DECIDES)
    chain.premise = None
    if (not is_posed or not symbols_of(*claims)) and (found := _as_claim(step, claims, not is_posed)):
        return found
    _pose(step, claims, chain)
    is_a_level = not step.right.is_zero and (step.right.is_name or not step.left.contains("operator"))
    if is_posed or is_a_level or step.sign in TWO_SIDED or context.says(prose.POSES):
        return POSED
    if chain.target and chain.target.call is None and not chain.target.parameter and not context.says(prose.FOLLOWS):
        step.scope.assume(claims[0], False)
        return CONDITION
    return Ruling("unchecked", "it holds for some values and not for others, or could not be decided")
