"""The later links of a chain. Each is an identity, unless it sets the chain equal to a constant."""

from __future__ import annotations

from dataclasses import replace

from symlik.algebra.conditions import MASKS, relation
from symlik.algebra.expr import Expr, is_finite, sym
from symlik.checking import prose
from symlik.checking.analysis import unhatted
from symlik.checking.consequences import equation_from_above
from symlik.checking.equations import DEFINITION, POSED, Chain, equations_of, is_defining, is_posing, pose
from symlik.checking.identities import Step, rule_on_identity, try_identity
from symlik.checking.names import is_opaque, name_of
from symlik.checking.report import Ruling
from symlik.checking.scope import Premise, symbols_of
from symlik.checking.sides import Trial
from symlik.checking.targets import target_of
from symlik.reading.latex.clauses import Sign


def later_equality(step: Step, sign: Sign, chain: Chain) -> Ruling:
    scope, left, right = step.scope, step.left, step.right
    if left.is_zero and chain.premise is not None:
        step.left = left = chain.head
    if unread := step.unread:
        chain.last = right
        _carry_on(step, chain, right.versions + chain.values)
        return unread
    if is_posing(sign):
        return _posed(step, chain)
    named = target_of(right, scope)
    if named and named.known is None and not named.parameter and _is_new(named.key, step, sign):
        named.define(scope, left.versions, chain.line)
        return DEFINITION
    trial = try_identity(step)
    if not trial.outcome.holds and trial.chosen and step.sign != "\\propto":
        trial = _from_earlier(step, chain) or trial
    if trial.outcome.holds:
        is_exact = trial.outcome.status != "rounded" and trial.stage < 2
        chosen = right.versions[:1] if trial.chosen[1] not in right.versions else [trial.chosen[1]]
        chain.last = replace(right, versions=chosen)
        if not trial.outcome.remark.startswith("ratio"):
            _carry_on(step, chain, chosen + chain.values * chain.is_split if is_exact else chain.values + chosen)
        return rule_on_identity(step, trial)
    if _is_posed(step, chain, trial):
        return _posed(step, chain)
    ruling = rule_on_identity(step, trial)
    if (
        chain.premise is not None
        and chain.premise.versions
        and chain.premise.versions[0].op == "eq"
        and (ruling.verdict == "unchecked" or chain.is_split)
    ):
        claims = equations_of(chain.head.versions, right.versions)
        found = equation_from_above(step, claims, chain.premise.unknown, True) if claims else None
        ruling = found[0] if found and found[0].holds else ruling
    spells_out = any(map(is_opaque, symbols_of(*trial.expanded[:1]))) and not any(
        map(is_opaque, symbols_of(*trial.expanded[1:]))
    )
    scaled = [sym("~scale") * v for v in right.versions if is_finite(v)] if step.sign == "\\propto" else right.versions
    chain.last, chain.is_split = right, not spells_out
    _carry_on(step, chain, scaled + ([] if spells_out else chain.values or left.versions))
    if (
        spells_out
        and sum(map(is_opaque, symbols_of(trial.expanded[0]))) == 1
        and not left.contains("derivative", "prime", "integral")
    ):
        if (own := target_of(left, scope)) and own.call:
            own.define(scope, right.versions, chain.line)
            return DEFINITION
    return ruling


def _is_new(key: Expr, step: Step, sign: Sign) -> bool:
    if sign.text == "=:" or is_defining(sign):
        return True
    is_unseen = (
        key.op == "sym"
        and key in step.right.versions
        and key.value not in step.scope.scalars | step.seen | symbols_of(*step.left.versions)
    )
    is_level = (
        key.value in ("alpha", "beta", "tau", "eta", "gamma")
        or step.context.says(prose.POSES)
        or bool(step.scope.model and key.value in step.scope.model.names)
    )
    return is_unseen and not is_level and not any(map(is_opaque, symbols_of(*step.left.versions)))


def _from_earlier(step: Step, chain: Chain) -> Trial | None:
    """A slip on one line need not be carried to the next, and a rounded value may come from the exact one."""
    earlier = [value for value in chain.values if value not in step.left.versions]
    trial = try_identity(replace(step, left=replace(step.left, versions=earlier))) if earlier else None
    return trial if trial and trial.outcome.holds else None


def _is_posed(step: Step, chain: Chain, trial: Trial) -> bool:
    if not trial.expanded or step.sign != "=":
        return False
    left, right = (symbols_of(e) for e in trial.expanded)
    is_level = (
        not right
        and not step.right.contains("operator", "fraction", "binomial", "sup")
        or name_of(step.right.tree) is not None
        and not right <= left
    ) and bool(left - right)
    if step.right.is_zero and (chain.variable is not None or chain.head.contains("derivative", "prime")):
        return True
    following = step.context.following
    goes_on = bool(following and (following.arrow or following.operands[0].tokens and following.joint == "row"))
    return (
        (is_level or not right and bool(left))
        and (step.context.says(prose.POSES) or goes_on)
        and not (chain.target and chain.target.parameter)
    )


def _posed(step: Step, chain: Chain) -> Ruling:
    claims = equations_of(
        [*step.left.versions, *(v for v in chain.values if v not in step.left.versions)], step.right.versions
    )
    chain.premise = pose(
        step.scope,
        Premise([unhatted(c) for c in claims], chain.line, chain.variable, is_stationary=chain.variable is not None),
    )
    chain.head, chain.last, chain.target, chain.variable, chain.values = step.left, step.right, None, None, []
    return POSED


def _carry_on(step: Step, chain: Chain, values: list[Expr]) -> None:
    """The chain's name, and its equation or inequality, now have these values on the right."""
    chain.take(step.scope, values)
    premise = chain.premise
    if premise is not None and premise.versions and premise.versions[0].op in MASKS:
        first = premise.versions[0]
        head = first.args[0]
        change = unhatted if first.op == "eq" else lambda e: e
        restated = [relation(head, MASKS[first.op], change(value)) for value in values if is_finite(value)]
        if not step.right.is_number or not all(value in premise.versions for value in restated):
            restated = [c for c in restated if c.op in MASKS]
            is_rounded = step.sign == "\\approx" or step.right.is_number
            premise.versions = list(
                dict.fromkeys([*premise.versions, *restated] if is_rounded else [*restated, *premise.versions])
            )[:4]
