"""The later links of a chain. Each is an identity, unless it names the chain or sets it equal to a constant."""

from __future__ import annotations

from dataclasses import replace

from symlik.checker import prose
from symlik.checker.analysis import unhatted
from symlik.checker.chains import DEFINITION, POSED, Chain, equations_of, is_defining, is_posing
from symlik.checker.consequences import equation_from_above
from symlik.checker.identities import rule_on_identity, try_identity
from symlik.checker.report import Ruling
from symlik.checker.scope import symbols_of
from symlik.checker.sides import Trial, WrittenStep
from symlik.checker.symbols import SCALE, is_opaque
from symlik.checker.targets import Target, target_of
from symlik.kernel.expr import Expr, is_finite
from symlik.kernel.expr.conditions import MASKS, relation
from symlik.latex.reading.clauses import Sign

_LEVELS = frozenset({"alpha", "beta", "tau", "eta", "gamma"})


def later_equality(step: WrittenStep, sign: Sign, chain: Chain) -> Ruling:
    if step.left.is_zero and chain.premise is not None:
        step.left = chain.head
    if unread := step.unread:
        chain.last = step.right
        _carry_on(step, chain, step.right.versions + chain.values)
        return unread
    if is_posing(sign):
        return _posed(step, chain)
    if (named := target_of(step.right, step.scope)) and _names_the_chain(named, step, sign):
        named.define(step.scope, step.left.versions, chain.line)
        return DEFINITION
    trial = try_identity(step)
    if not trial.outcome.holds and trial.chosen and step.sign != "\\propto":
        trial = _from_earlier(step, chain) or trial
    if trial.outcome.holds:
        return _held(step, chain, trial)
    return _posed(step, chain) if _is_posed(step, chain, trial) else _failed(step, chain, trial)


def _names_the_chain(named: Target, step: WrittenStep, sign: Sign) -> bool:
    if named.known or named.parameter:
        return False
    if sign.text == "=:" or is_defining(sign):
        return True
    scope, left = step.scope, symbols_of(*step.left.versions)
    is_unseen = named.key in step.right.versions and named.key.value not in scope.scalars | step.seen | left
    return is_unseen and not (named.head in _LEVELS or step.context.says(prose.POSES) or any(map(is_opaque, left)))


def _from_earlier(step: WrittenStep, chain: Chain) -> Trial | None:
    """A slip on one line need not be carried to the next, and a rounded value may come from the exact one."""
    earlier = [value for value in chain.values if value not in step.left.versions]
    trial = try_identity(replace(step, left=replace(step.left, versions=earlier))) if earlier else None
    return trial if trial and trial.outcome.holds else None


def _held(step: WrittenStep, chain: Chain, trial: Trial) -> Ruling:
    chosen = [trial.chosen[1]] if trial.chosen[1] in step.right.versions else step.right.versions[:1]
    chain.last = replace(step.right, versions=chosen)
    if trial.outcome.status == "rounded" or trial.stage == 2:
        _carry_on(step, chain, chain.values + chosen)
    elif trial.outcome.gap != "ratio":
        _carry_on(step, chain, chosen + chain.values * chain.is_split)
    return rule_on_identity(step, trial)


def _failed(step: WrittenStep, chain: Chain, trial: Trial) -> Ruling:
    scope, left, right = step.scope, step.left, step.right
    ruling = rule_on_identity(step, trial)
    premise, claims = chain.premise, equations_of(chain.head.versions, right.versions)
    if (
        premise
        and premise.versions
        and premise.is_equation
        and claims
        and (ruling.verdict == "unchecked" or chain.is_split)
    ):
        found = equation_from_above(step, claims, premise.unknown, True)
        ruling = found.ruling if found and found.ruling.holds else ruling
    vague, still_vague = (sum(map(is_opaque, symbols_of(*trial.expanded[k : k + 1]))) for k in (0, 1))
    spells_out = bool(vague) and not still_vague
    scaled = [SCALE * v for v in right.versions if is_finite(v)] if step.sign == "\\propto" else right.versions
    chain.last, chain.is_split = right, not spells_out
    _carry_on(step, chain, scaled + ([] if spells_out else chain.values or left.versions))
    own = target_of(left, scope) if spells_out and vague == 1 and not left.is_derivative else None
    if own and own.call:
        own.define(scope, right.versions, chain.line)
        return DEFINITION
    return ruling


def _is_posed(step: WrittenStep, chain: Chain, trial: Trial) -> bool:
    if not trial.expanded or step.sign != "=":
        return False
    if step.right.is_zero and (chain.variable is not None or chain.head.is_derivative):
        return True
    left, right = map(symbols_of, trial.expanded)
    is_a_level = bool(left - right) and (not right or (step.right.is_name and not right <= left))
    is_an_estimate = chain.target is not None and chain.target.parameter is not None
    return is_a_level and (step.context.says(prose.POSES) or step.context.leads_on) and not is_an_estimate


def _posed(step: WrittenStep, chain: Chain) -> Ruling:
    claims = equations_of(list(dict.fromkeys(step.left.versions + chain.values)), step.right.versions)
    chain.pose(step.scope, claims, chain.variable, chain.variable is not None)
    chain.head, chain.last, chain.target, chain.values = step.left, step.right, None, []
    return POSED


def _carry_on(step: WrittenStep, chain: Chain, values: list[Expr]) -> None:
    """The chain's name, and its equation or inequality, now have these values on the right."""
    chain.take(step.scope, values)
    premise = chain.premise
    if premise is None or not premise.versions or premise.versions[0].op not in MASKS:
        return
    first = premise.versions[0]
    rights = [unhatted(value) if premise.is_equation else value for value in values if is_finite(value)]
    restated = [c for right in rights if (c := relation(first.args[0], MASKS[first.op], right)).op in MASKS]
    is_rounded = step.sign == "\\approx" or step.right.is_number
    premise.versions = list(dict.fromkeys(premise.versions + restated if is_rounded else restated + premise.versions))[
        :4
    ]
