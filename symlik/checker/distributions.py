"""A `~` that is derived and not assumed: the law of a statistic, or a posterior. Also the ends of an interval."""

from __future__ import annotations

from dataclasses import replace

from symlik.checker import prose
from symlik.checker.diagnosis import SIDES
from symlik.checker.families import statements_of
from symlik.checker.identities import rule_on_identity, try_identity
from symlik.checker.lowering import Lowering
from symlik.checker.moments import chance
from symlik.checker.names import name_of
from symlik.checker.probability import statements_in_force
from symlik.checker.prose import Surroundings
from symlik.checker.report import Ruling
from symlik.checker.scope import DUMMY, DocumentScope, at_face_value, symbols_of
from symlik.checker.sides import Side, WrittenStep
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.expr import exp, sym
from symlik.kernel.expr.conditions import conjuncts, gt
from symlik.latex.reading.syntax import EMPTY, Node
from symlik.models.distributions import family_tail

_NOT_CHECKED = Ruling("unchecked", "no rule gives this distribution")


def rule_on_distribution(scope: DocumentScope, subject: Node, family: Node, context: Surroundings) -> Ruling | None:
    """None if the subject is a new name, so that the statement is a model."""
    lowering = Lowering(scope, {})
    if subject.kind == "group" and "|" in subject.text:
        return _posterior(lowering, subject, family, context)
    if subject.kind == "group" and len(subject.args) > 1:
        return None
    statistic = lowering.expr(subject)
    if name_of(subject) and statistic.op in ("sym", "item") and statistic not in scope.values:
        return None
    statistic = scope.resolved(statistic, 1)
    assumed, claimed = (
        statements_in_force(lowering, context.before + context.after),
        statements_of(lowering, DUMMY, family),
    )
    tails = [tail for s in claimed if (tail := family_tail(s, DUMMY)) is not None]
    truth = chance(lowering.scope, assumed, gt(statistic, DUMMY)) if assumed and tails else None
    if truth is None:
        return None if name_of(subject) and not assumed else _NOT_CHECKED
    conditions = scope.conditions
    scope.conditions = conditions | dict.fromkeys(conjuncts(at_face_value(claimed[0].support)), False)
    step = WrittenStep(scope, context, Side(EMPTY, [truth]), "=", Side(family, tails), symbols_of(truth, *tails))
    ruling = rule_on_identity(step, try_identity(step), ("the chance that it exceeds t′ is", SIDES[1]))
    scope.conditions = conditions
    return ruling._replace(message="that is its distribution") if ruling.holds else ruling


def _posterior(lowering: Lowering, subject: Node, family: Node, context: Surroundings) -> Ruling | None:
    scope, x = lowering.scope, lowering.expr(subject.args[0])
    claimed = statements_of(lowering, x, family)
    kernels = [e for e in scope.last_values if e.has(x)] if context.mentions(prose.POSTERIOR) else []
    kernels += [exp(e) for e in scope.model.log_posteriors if scope.model.parameters == x.free] if scope.model else []
    if x.op != "sym" or not (kernels or context.mentions(prose.POSTERIOR)):
        return None
    scope.posteriors[x.value] = claimed
    if not (claimed and kernels):
        return _NOT_CHECKED
    densities = Side(family, [s.density for s in claimed])
    step = WrittenStep(scope, context, Side(EMPTY, kernels), "\\propto", densities, variables=[x.free])
    ruling = rule_on_identity(step, try_identity(step))
    return ruling._replace(message="its density is proportional to the posterior") if ruling.holds else ruling


def rule_on_interval(
    scope: DocumentScope, sides: list[Side], signs: list[str], context: Surroundings
) -> list[Ruling] | None:
    """low <= parameter <= high, where the problem asks for an interval."""
    model, middle = scope.model, sides[1].versions[0]
    if model is None or not context.says(prose.INTERVAL) or not (ends := model.interval(middle)):
        return None
    is_rising = [sign in ("<", "\\le") for sign in signs]
    if is_rising[0] != is_rising[1]:
        turned = Ruling("wrong", "the two signs of an interval point opposite ways", "direction")
        return [Ruling("given", "part of the same statement") if rises else turned for rises in is_rising]
    ends = ends if is_rising[0] else ends[::-1]
    observed = {
        sym(key.value.lower()): key for key in scope.values if key.op == "sym" and key.value.lower() not in model.names
    }
    rulings = []
    for end, side in zip(ends, sides[::2], strict=True):
        side = replace(side, versions=[substitute(e, observed) for e in side.versions])
        step = WrittenStep(scope, context, Side(EMPTY, [end]), "=", side, model.names)
        ruling = rule_on_identity(step, try_identity(step), ("this end of the interval is", SIDES[1]))
        if ruling.verdict == "wrong" and (scope.has_slipped or not context.says(prose.EXACT)):
            ruling = Ruling("unchecked", "it is not the interval that symlik derives, and may be another")
        rulings.append(ruling._replace(message="it is that end of the interval") if ruling.holds else ruling)
    return rulings
