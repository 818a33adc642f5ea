"""An author's decision rule beside the engine's. Unless the problem says who gets a tie, it may go either way."""

from __future__ import annotations

import re
from dataclasses import replace

from symlik.checker import prose
from symlik.checker.comparing import Comparison
from symlik.checker.expectations import is_about, rules_meant
from symlik.checker.identities import verified
from symlik.checker.model import StatedProblem, reindexed
from symlik.checker.report import Ruling
from symlik.checker.sampling import Domain, holds
from symlik.checker.scope import symbols_of
from symlik.checker.sides import Trial, WrittenStep, loose_decimals, search
from symlik.checker.solving import STATISTIC
from symlik.checker.thresholds import TWO_SIDED, compare_conditions
from symlik.checker.wording import at_point, shown
from symlik.inference.decide.record import Decision
from symlik.kernel.expr import Expr, sym
from symlik.kernel.expr.conditions import FALSE, MASKS, TRUE, all_of, any_of, conjuncts, eq, gt, negate
from symlik.models.problem import DecisionProblem

_VERB = re.compile(
    r"\b(?:(?P<not>not|fail to|never|cannot) )?(?P<verb>declar|decid|choos|pick|accept|say|announc|favou?r|reject"
    r"|guess|retain)\w*(?P<object>[^.]{0,40})",
    re.IGNORECASE,
)


def declared_side(step: WrittenStep, labels: dict[str, str]) -> str | None:
    """ "1" or "0", if the words say that the inequality is where that hypothesis is declared."""
    if step.sign in TWO_SIDED:
        return "1"
    context = step.context
    found = (
        list(_VERB.finditer(re.sub(r"(?=\b(?:and|but|otherwise)\b)", ".", context.before)))
        or list(_VERB.finditer(context.after))[:1]
    )
    if not found:
        return None
    match = found[-1]
    named = re.search(r"H([01aA])", match["object"])
    side = (
        ("0" if named[1] == "0" else "1")
        if named
        else next((key[1] for key, label in labels.items() if label.lower() in match["object"].lower()), None)
    )
    is_rejection = match["verb"].lower() == "reject"
    side = side or ("0" if is_rejection or "null" in match["object"] else None)
    return side and (side if is_rejection == bool(match["not"]) else "10"[int(side)])


def _regions(record: Decision) -> tuple[Expr, Expr] | None:
    """Where H1 is declared, and where there is a tie."""
    if not record.proved:
        return None
    ties = any_of(*[all_of(case.guard, case.tie) for case in record.cases if case.tie is not None])
    return reindexed(record.region), reindexed(ties) if record.problem.ties is None else FALSE


def rule_on_region(step: WrittenStep, claims: list[Expr], ruling: Ruling) -> Ruling | None:
    """What the problem says of an inequality on the observations, where that is more than the lines above say."""
    scope, context = step.scope, step.context
    model = scope.model
    if model is None or not isinstance(model.problem, DecisionProblem) or context.is_aside:
        return None
    side = declared_side(step, dict(model.problem.labels))
    names = symbols_of(scope.resolved(claims[0], 2))
    if (
        not names & model.observed
        or not names <= model.names
        or (side is None and ruling.verdict not in ("given", "unchecked"))
    ):
        return None
    claims = [negate(c) for c in claims] if side == "0" else claims
    regions = [found for record in rules_meant(model, context) if (found := _regions(record))]
    if is_about("ml", context) and model.is_regular:
        regions.append((gt(model.ratio, 1), eq(model.ratio, 1)))
    trials = [_compared(step, model, claims, *found) for found in regions]
    for trial in trials:
        if trial.outcome.holds:
            scope.rule_is_confirmed = trial is trials[0]
            return (
                verified(trial, "it is the rule that the problem leads to")
                if ruling.verdict != "proved"
                else Ruling("proved", "it is the rule that the problem leads to")
            )
    cases = model.decisions[0].cases if model.decisions and side and len(model.decisions[0].cases) > 1 else ()
    for case in (case for case in cases if case.region is not None):
        trial = _compared(
            step, model, claims, reindexed(case.region or FALSE), reindexed(case.tie or FALSE), reindexed(case.guard)
        )
        if trial.outcome.holds:
            what = f"it is the rule in the case {shown(case.guard)}"
            return (
                verified(trial, what)
                if scope.cases_mentioned
                else Ruling("unchecked", what + ", but not in every case")
            )
    scope.rule_is_confirmed &= side is None
    is_excused = (
        scope.has_slipped
        or side is None
        or prose.ANOTHER_RULE.search(context.before + context.after)
        or scope.cases_at_hand
        or (step.sign not in TWO_SIDED and prose.PART_OF_A_RULE.search(context.after[:12] + "|" + context.lead[-8:]))
    )
    is_partial = scope.is_in_some_case or (step.left.functions and not model.is_regular)
    if (
        not trials
        or is_excused
        or is_partial
        or ruling.verdict == "wrong"
        or trials[0].outcome.status == "unknown"
        or trials[0].outcome.witness is None
    ):
        return None
    return _wrong(step, model, claims, trials[0])


def _compared(
    step: WrittenStep, model: StatedProblem, claims: list[Expr], region: Expr, ties: Expr, guard: Expr = TRUE
) -> Trial:
    required = [
        c for record in model.decisions[:1] for r in record.requirements for c in conjuncts(reindexed(r.condition))
    ]
    observed = sorted(model.observed - step.scope.sizes.keys())

    def test(first: Expr, second: Expr, domain: Domain) -> Comparison:
        on_data = [c for c in domain.stated if c in model.conditions or not c.free & model.observed]
        is_tied = ties is not FALSE and "sum" not in ties.ops
        domain = replace(
            domain, stated=(*on_data, *required, *conjuncts(guard), *[negate(ties)] * is_tied), implied=(), data={}
        )
        x = sym(observed[0]) if len(observed) == 1 else None
        outcome = compare_conditions(step.scope, first, second, domain, x, step.sign not in TWO_SIDED)
        if not outcome.holds and ties is not FALSE and not is_tied:
            either = compare_conditions(
                step.scope,
                any_of(first, ties) if first.op in ("gt", "lt") else all_of(first, negate(ties)),
                second,
                domain,
                x,
                True,
            )
            return either if either.holds else outcome
        return outcome

    return search(
        step.scope, [[region], claims], test, loose_decimals(step.scope, step.right, False), tuple(map(sym, observed))
    )


def _wrong(step: WrittenStep, model: StatedProblem, claims: list[Expr], trial: Trial) -> Ruling:
    witness, (region, claim) = trial.outcome.witness, trial.expanded
    assert witness is not None and isinstance(model.problem, DecisionProblem)
    truth = holds(witness, region) if STATISTIC.value not in witness.values else None
    where = (
        f"{at_point(witness, region, claim)}the problem calls for H{'₁' if truth else '₀'}, but this does not. "
        if truth is not None
        else ""
    )
    slip, words = (
        ("inequality-not-reversed", "The inequality points the wrong way. ")
        if trial.outcome.relation == "reversed"
        else ("threshold", "")
    )
    for threshold in model.thresholds if model.is_regular and claim.op in MASKS else ():
        if _compared(step, model, claims, gt(model.ratio, 1 / threshold), FALSE).outcome.holds:
            slip, words = (
                "priors-swapped",
                f"The priors look swapped: the threshold on the ratio is {shown(threshold)}. ",
            )
    return Ruling(
        "wrong",
        f"{where or 'it is not the rule that the problem leads to. '}{words}H₁ is declared where {shown(region)}",
        slip,
    )
