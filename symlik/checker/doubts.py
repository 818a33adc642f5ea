"""Why a step that fails may still be no slip: the author may know something that is not written as a formula.

The signs are a name on one side only, numbers that have appeared in a name's place, and words about the data.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import product

from symlik.checker import prose
from symlik.checker.analysis import unhatted
from symlik.checker.comparing import identical
from symlik.checker.scope import symbols_of
from symlik.checker.sides import Trial, WrittenStep
from symlik.checker.symbols import estimated, is_scalar, is_slack, unmarked
from symlik.checker.wording import at_point, names_of
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import HALF, ONE, ZERO, Expr, Undefined, sym

_SWITCHES = frozenset({"indicator", "cases"})
_IN_WORDS = "it may rest on a condition that is stated in words"
_ELSEWHERE = "it does not agree with a formula from elsewhere in the document, which may not apply here"


def _varying(step: WrittenStep, trial: Trial, e: Expr) -> frozenset[str]:
    names = symbols_of(e) - trial.domain.data.keys() - step.scope.survey.indices
    return frozenset(name for name in names if not is_slack(name))


def _unrelated(names: frozenset[str], to: str) -> str:
    return f"it is not known how {names_of(names)} relate{'s' * (len(names) == 1)} to {to}"


def _are_new(numerals: set[str], e: Expr) -> bool:
    numbers = [part.value for part in e.walk() if part.op == "num"]
    known = {str(abs(n)) for value in numbers for n in (value.numerator, value.denominator) if abs(n) < 10**50}
    return bool(numerals - known - {"0", "1", "2"})


def doubt_about_identity(step: WrittenStep, trial: Trial) -> str | None:
    scope, outcome, names = step.scope, trial.outcome, symbols_of(*trial.expanded)
    if unknown := scope.without_formula(names):
        return unknown
    if outcome.status == "unknown" or outcome.witness is None:
        return outcome.reason or "it could not be decided"
    if step.left.is_stale or step.right.is_stale or scope.is_stale(*trial.chosen):
        return _ELSEWHERE
    if both := {name for name in names if is_scalar(name) and unmarked(name) in names}:
        return f"{names_of(both)} stands both for the sample and for one number"
    has_switches = [not _SWITCHES.isdisjoint(e.ops) for e in trial.expanded]
    if (
        scope.is_in_some_case
        and has_switches[0]
        or (scope.model and not (scope.model.is_regular or scope.model.parameters) and sum(has_switches) == 1)
    ):
        return "it may be meant for some cases only"
    constants = {"c", "C", "K"} if outcome.gap == "difference" else set()
    left, right = (_varying(step, trial, e) - constants for e in trial.expanded)
    if doubt := _about_new(step, right - left, left - right) or _about_gone(step, trial, left - right, right):
        return doubt
    if any(map(estimated, left ^ right)) or (any(map(estimated, names)) and _holds_without_hats(trial)):
        return "it is not clear at which value of the parameter this is taken"
    if scope.model is None and _sample_may_be_constrained(step, trial):
        return _IN_WORDS
    if outcome.status == "mixed" and not trial.domain.complete and not all(has_switches):
        return f"it needs a condition that is not stated: it fails {at_point(outcome.witness, *trial.expanded)}".strip()
    return None


def _about_new(step: WrittenStep, new: frozenset[str], gone: frozenset[str]) -> str | None:
    scope = step.scope
    stated = scope.model.names if scope.model else frozenset()
    laws = symbols_of(*[s.density for versions in scope.laws.values() for s in versions], *scope.moments.values())
    is_exchanged = bool(new and gone) and not new | gone <= stated
    return _unrelated(new, "the other side") if is_exchanged or new - step.seen - laws - stated else None


def _about_gone(step: WrittenStep, trial: Trial, gone: frozenset[str], right: frozenset[str]) -> str | None:
    scope = step.scope
    if not gone:
        return None
    if (step.left.is_distant or step.right.is_distant) and not step.left.is_derivative:
        return _ELSEWHERE
    if scope.is_in_some_case and step.left.functions:
        return "it may be meant for some cases only"
    pending = scope.tied | (scope.survey.named - {key.value for key in scope.values})
    is_loose = trial.outcome.gap is not None
    is_numeric = not right or (not is_loose and _are_new(step.right.numerals - step.left.numerals, trial.expanded[0]))
    if is_numeric or (gone & pending and not trial.domain.complete):
        return f"the value of {names_of(gone)} is not given as a formula"
    return _IN_WORDS if step.context.mentions(prose.HIDDEN_VALUES) and _holds_at_special_values(trial, gone) else None


def _holds_without_hats(trial: Trial) -> bool:
    return identical(unhatted(trial.expanded[0]), unhatted(trial.expanded[1]), trial.domain).holds


def _holds_at_special_values(trial: Trial, gone: frozenset[str]) -> bool:
    """As it would for a standard normal variable, or a fair coin."""
    for values in product((ZERO, ONE, HALF), repeat=min(len(gone), 3)):
        try:
            left = substitute(trial.expanded[0], dict(zip(map(sym, sorted(gone)), values, strict=False)))
            if identical(left, trial.expanded[1], replace(trial.domain, stated=(), implied=())).holds:
                return True
        except Undefined:
            continue
    return False


def _sample_may_be_constrained(step: WrittenStep, trial: Trial) -> bool:
    """As by "the weights sum to one" or "the inputs are centred"."""
    columns = {part.value for e in trial.expanded for part in e.walk() if part.op == "item"}
    has_a_total = any(key.op == "sum" and key.free & columns for key in step.scope.values)
    return bool(columns) and (has_a_total or step.context.mentions(prose.CONSTRAINS))


def doubt_about_consequence(step: WrittenStep, trial: Trial) -> str | None:
    scope, outcome = step.scope, trial.outcome
    if outcome.status == "unknown" or outcome.witness is None:
        return outcome.reason or "it could not be decided"
    above, here = (_varying(step, trial, unhatted(e)) for e in trial.expanded)
    if unknown := scope.without_formula(above ^ here):
        return unknown
    if new := here - above - (scope.model.names if scope.model and above <= scope.model.names else set()):
        return _unrelated(new, "the line above")
    is_numeric = len(here) == 1 or _are_new(step.left.numerals | step.right.numerals, trial.expanded[0])
    if above - here and (is_numeric or step.context.mentions(prose.HIDDEN_VALUES)):
        return f"the value of {names_of(above - here)} is not given as a formula"
    is_stale = step.left.is_stale or step.right.is_stale or scope.is_stale(*trial.chosen)
    return _IN_WORDS if is_stale or (scope.model is None and _sample_may_be_constrained(step, trial)) else None
