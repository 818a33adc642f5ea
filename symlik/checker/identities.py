"""Steps that claim to hold for all values: equalities in a chain, proportionalities and rounded arithmetic."""

from __future__ import annotations

from dataclasses import replace

from symlik.checker import prose
from symlik.checker.comparing import Comparison, Gap, constant_in, identical, value
from symlik.checker.diagnosis import SIDES, wrong_identity
from symlik.checker.doubts import doubt_about_identity
from symlik.checker.report import Ruling
from symlik.checker.sampling import Domain
from symlik.checker.scope import symbols_of
from symlik.checker.sides import Trial, WrittenStep, loose_decimals, record_decimals, search
from symlik.checker.symbols import CONSTANT, SCALE, decimal, estimate, integrated, is_greek, is_opaque, is_slack
from symlik.checker.wording import at_point, names_of, number, tidied
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import ONE, ZERO, Expr, is_finite, sym


def verified(trial: Trial, what: str) -> Ruling:
    status = trial.outcome.status
    if status == "proved":
        return Ruling("proved", what)
    if status == "rounded":
        return Ruling("tested" if symbols_of(*trial.expanded) else "proved", f"{what}, to the digits shown")
    return Ruling("tested", f"{what} at every point tried")


def try_identity(step: WrittenStep) -> Trial:
    scope, left, right = step.scope, step.left.versions, step.right.versions
    if step.sign == "\\propto":
        return _loosely(step, (True,))
    loose = loose_decimals(scope, step.right, step.sign == "\\approx")
    whole = next((node.text for node in step.right.tree.walk() if node.kind == "number"), ".")
    if (
        step.right.is_number
        and "." not in whole
        and int(whole)
        and (step.sign == "\\approx" or step.right.contains("percent"))
    ):
        loose, right = loose | {decimal(whole)}, [right[0] * sym(decimal(whole)) / int(whole)]
    trial = search(scope, [left, right], identical, loose)
    if trial.outcome.holds:
        record_decimals(scope, step.right, trial)
        return trial
    if not symbols_of(*right).isdisjoint(integrated(symbols_of(*left))):
        primitives = [e for e in left if any(map(is_slack, e.free))]
        return _loosely(replace(step, left=replace(step.left, versions=primitives)), (False,))
    if _has_a_constant(step, trial):
        return _loosely(step, (False, True) if SCALE.value in symbols_of(*trial.expanded) else (False,))
    spent = set(map(decimal, step.right.numerals)) & scope.rounded_decimals - right[0].free
    if spent and trial.outcome.status == "fails" and not symbols_of(*trial.expanded) and _is_close(trial, 100):
        return trial._replace(outcome=Comparison("rounded"))  # a rounded limit of an integral, or end of an event
    return _at_the_estimate(step, trial, loose) or trial


def _has_a_constant(step: WrittenStep, trial: Trial) -> bool:
    """An unnamed one, or a C that is only added on."""
    terms = [term for e in trial.expanded for term in e.terms]
    added = {t.value for t in terms if t.op == "sym" and t.value.rstrip("'0123456789") in ("C", "c", "K")}
    added -= symbols_of(*[t for t in terms if t.op != "sym"]) | (step.scope.model.names if step.scope.model else set())
    return any(_depends_on_slack(e, trial) for e in trial.expanded) or bool(added and step.variables)


def _depends_on_slack(e: Expr, trial: Trial) -> bool:
    """An unnamed factor may still be written in the derivative of a logarithm, where it cancels."""
    doubled = {sym(name): 2 * sym(name) for name in e.free if is_slack(name)}
    return bool(doubled) and not identical(e, substitute(e, doubled), trial.domain).holds


def _at_the_estimate(step: WrittenStep, trial: Trial, loose: set[str]) -> Trial | None:
    """A parameter that gives way to its estimate, as when the curvature is taken at the maximum."""
    if not trial.chosen or not symbols_of(trial.chosen[1]):
        return None
    gone = symbols_of(trial.chosen[0]) - symbols_of(trial.chosen[1])
    hats = {
        sym(name): estimate(name)
        for name in gone
        if estimate(name) in step.scope.values or estimate(name).value in trial.chosen[1].free
    }
    if not hats:
        return None
    found = search(
        step.scope, [[substitute(e, hats) for e in step.left.versions], step.right.versions], identical, loose
    )
    return found if found.outcome.holds else None


def _loosely(step: WrittenStep, ratios: tuple[bool, ...]) -> Trial:
    """Equal but for a factor, or a term, that is free of the variables."""
    trials = []
    for ratio in ratios:
        primitive = [frozenset({x}) for x in integrated(symbols_of(*step.left.versions, *step.right.versions))]
        for names in primitive or step.variables or [_likely_variables(step)]:

            def test(
                left: Expr, right: Expr, domain: Domain, names: frozenset[str] = names, ratio: bool = ratio
            ) -> Comparison:
                if not names & (left.free | right.free) or not (is_finite(left) and is_finite(right)) or right is ZERO:
                    return Comparison("unknown", reason="it is not clear what is held constant")
                if any(
                    names & step.scope.opaque[n][1]
                    for n in (left / right if ratio else left - right).free
                    if is_opaque(n)
                ):
                    return Comparison("fails")
                outcome = constant_in(names, left, right, domain, ratio)
                if outcome.status == "unknown":
                    return outcome
                return outcome._replace(gap="ratio" if ratio else "difference", variables=names)

            trials.append(
                search(step.scope, [step.left.versions, step.right.versions], test, keep=tuple(map(sym, names)))
            )
            if trials[-1].outcome.holds:
                return trials[-1]
    return trials[0]


def _likely_variables(step: WrittenStep) -> frozenset[str]:
    scope, names = step.scope, symbols_of(*step.right.versions)
    if scope.model and scope.model.parameters & names:
        return scope.model.parameters & names
    slots = [slot for head in sorted(step.left.functions) for d in scope.functions.get(head, ()) for slot in d.slots]
    usual = frozenset(name for name in names if is_greek(name) or name == "p")
    return usual & symbols_of(*slots) or symbols_of(*slots[:1]) & names or usual


def up_to_a_constant(step: WrittenStep, ratio: bool) -> Trial:
    return _loosely(step, (ratio,))


def rule_on_identity(step: WrittenStep, trial: Trial, sides: tuple[str, str] = SIDES) -> Ruling:
    outcome = trial.outcome
    if outcome.holds and outcome.gap:
        return verified(trial, f"the {outcome.gap} of the two sides is free of {names_of(outcome.variables)}")
    if outcome.holds:
        return verified(trial, "the two sides are equal")
    if doubt := doubt_about_identity(step, trial):
        return Ruling("unchecked", doubt)
    assert outcome.witness is not None
    left, right = trial.expanded
    if step.sign == "\\approx" and (symbols_of(right) or not (step.right.is_number or _is_arithmetic(step))):
        return Ruling("unchecked", "an approximation that is not a rounding is not judged")
    if step.sign == "\\approx" and step.context.mentions(prose.APPROXIMATES) and _is_close(trial):
        return Ruling("unchecked", "an approximation that is not a rounding is not judged")
    if outcome.gap:
        return _wrong_loosely(step, trial, outcome.gap, outcome.variables)
    return wrong_identity(left, right, outcome.witness, trial.domain, step.left.contains("derivative", "prime"), sides)


def _is_arithmetic(step: WrittenStep) -> bool:
    """Whether the right side puts decimals for the parts of the left, and is no other formula."""
    return bool(step.right.decimals) and not step.context.says(prose.APPROXIMATES)


def _is_close(trial: Trial, parts: int = 5) -> bool:
    assert trial.outcome.witness is not None
    left, right = (value(trial.outcome.witness, e) for e in trial.expanded)
    return left is not None and right is not None and bool(abs(left - right) < abs(left) / parts)


def _wrong_loosely(step: WrittenStep, trial: Trial, kind: Gap, names: frozenset[str]) -> Ruling:
    left, right = (substitute(e, {CONSTANT: ZERO, SCALE: ONE}) for e in trial.expanded)
    if (
        len(names) > 1
        and any(constant_in(frozenset({n}), left, right, trial.domain, kind == "ratio").holds for n in names)
        and step.context.mentions(prose.FIXES)
    ):
        return Ruling("unchecked", "it is not clear which of the variables are held constant")
    rest, witness = left / right if kind == "ratio" else left - right, trial.outcome.witness
    assert witness is not None
    formula = tidied(rest, trial.domain.near(rest).facts(rest))
    moving = sorted(names & rest.free)
    message = f"the {kind} of the two sides {f'is {formula}, which ' if formula else ''}"
    message += f"depends on {names_of(set(moving))}" if moving else "is negative"
    return Ruling("wrong", f"{message}: {at_point(witness, rest)}it is {number(witness, rest)}", "not-proportional")
