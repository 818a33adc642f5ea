"""Steps that work on the equation above them, or on a derivative set to zero."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from symlik.checker import prose
from symlik.checker.analysis import slope, unhatted
from symlik.checker.comparing import Comparison
from symlik.checker.diagnosis import repair_of
from symlik.checker.doubts import doubt_about_consequence
from symlik.checker.identities import verified
from symlik.checker.lowering import readings
from symlik.checker.names import LIKELIHOODS, LOG_LIKELIHOODS
from symlik.checker.overloads import variables_of
from symlik.checker.report import Ruling
from symlik.checker.sampling import Domain
from symlik.checker.scope import DocumentScope, Premise, at_face_value, symbols_of
from symlik.checker.sides import Trial, WrittenStep, loose_decimals, record_decimals, search
from symlik.checker.solving import equation_follows, is_a_root, solution
from symlik.checker.symbols import estimate, estimated, is_greek, is_opaque
from symlik.checker.wording import at_point, number, shown, tidied
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.expr import AGGREGATES, Expr, Undefined, log, sym
from symlik.kernel.expr.conditions import MASKS, difference, eq
from symlik.latex.reading.syntax import Unread

_RECENT = 4
COUNT_LETTERS = frozenset({"k", "n", "m", "N", "K", "r"})


class Consequence(NamedTuple):
    ruling: Ruling
    premise: Premise  # that it rests on
    unknown: Expr
    is_rootless: bool = False  # the premise has no root to try it at


def unknown_of(scope: DocumentScope, claim: Expr, premise: Premise) -> Expr | None:
    """What the two are statements about."""
    shared = symbols_of(unhatted(claim)) & symbols_of(*premise.versions) - scope.sizes.keys()
    shared -= {
        name
        for e in (claim, *premise.versions)
        for part in e.walk()
        if part.op in AGGREGATES
        for name in part.args[3].free
    }
    valued = {
        key.value for key, d in scope.values.items() if not symbols_of(d.versions[0]) and key is not premise.unknown
    }
    shared = shared - valued or shared
    sides = [symbols_of(unhatted(side)) for side in claim.args] if claim.op in MASKS else []
    hatted = [p for name in sorted(claim.free) if (p := estimated(name))]
    alone = [min(names) for names in sides if len(names) == 1]
    is_other = not premise.is_stationary or claim.op in MASKS and any(map(estimated, claim.args[0].free))
    ranked = [*alone[:is_other], *([premise.unknown.value] if premise.unknown else []), *alone, *hatted]
    ranked += sorted(shared, key=lambda name: (name in COUNT_LETTERS, not is_greek(name), name))
    return next(
        (sym(name) for name in ranked if name in shared and not is_opaque(name) or name in shared & set(alone)), None
    )


def scores(scope: DocumentScope, names: frozenset[str]) -> Iterator[tuple[Expr, list[Expr], int]]:
    """Each of these variables, the derivatives in it of the function last defined, and that function's line."""
    known = [
        d
        for head, found in scope.functions.items()
        for d in found[-1:]
        if head in LIKELIHOODS | LOG_LIKELIHOODS | {"J", "g"}
    ]
    for definition in sorted(known, key=lambda d: -d.line)[:1]:
        for variable in variables_of(definition):
            if variable.free <= names and not definition.stale:
                with suppress(Unread):
                    yield sym(min(variable.free)), _slopes(scope, definition.versions, variable), definition.line


def _slopes(scope: DocumentScope, versions: list[Expr], variable: Expr) -> list[Expr]:
    return readings(scope, lambda w: slope(w, w.choose("version", versions), variable)).versions


def _stationary_equations(scope: DocumentScope, names: frozenset[str]) -> Iterator[Premise]:
    """Where the author took no derivative."""
    for variable, slopes, line in scores(scope, names):
        yield Premise([eq(e, 0) for e in slopes], line, variable, is_stationary=True)


def _announced_equations(step: WrittenStep, names: frozenset[str]) -> Iterator[Premise]:
    """What "setting the derivative to zero" can mean, if the author shows no derivative."""
    scope, model = step.scope, step.scope.model
    posteriors = model.log_posteriors if model else []
    if not posteriors and step.context.mentions(prose.OTHER_OBJECTIVE):
        return
    own = list(_stationary_equations(scope, names))
    likelihoods = [log(e) for e in model.likelihoods[:1]] if model and not own else []
    for objective, name in product(posteriors + likelihoods, sorted(names & model.parameters) if model else ()):
        with suppress(Unread):
            yield Premise([eq(e, 0) for e in _slopes(scope, [objective], sym(name))], 0, sym(name), is_stationary=True)
    yield from own


def profiled(scope: DocumentScope, names: frozenset[str]) -> list[Expr]:
    """The last function of more variables than these, with the estimates of the others put in."""
    wider = [
        d for found in scope.functions.values() for d in found if names < symbols_of(*variables_of(d)) and not d.stale
    ]
    if not wider:
        return []
    definition = max(wider, key=lambda d: d.line)
    others = sorted(symbols_of(*variables_of(definition)) - names)
    values = [(sym(name), scope.values.get(estimate(name))) for name in others]
    known = [(x, unhatted(d.versions[0])) for x, d in values if d is not None]
    return [_after(e, known * 2) for e in definition.versions] if len(known) == len(others) else []


def _candidates(
    step: WrittenStep, claim: Expr, subject: Expr | None, is_direct: bool, is_marked: bool
) -> list[Premise]:
    scope = step.scope
    equations = [p for p in scope.premises if p.versions[0].op == "eq"][::-1][:_RECENT]
    slopes = [p for x, p in scope.slopes.items() if unhatted(claim).has(x)][::-1]
    found = equations[:1] * is_direct + sorted(
        [*equations, *slopes], key=lambda p: (subject is not None and p.unknown is not subject, -p.line)
    )
    if subject is not None and subject not in scope.slopes and any(map(estimated, claim.free)):
        found += _stationary_equations(scope, subject.free)
    elif is_marked or step.is_said_to_be_stationary or (is_direct and found and step.right.is_zero):
        found += _announced_equations(step, unhatted(claim).free - symbols_of(*scope.slopes))
    return list({id(p): p for p in found}.values())


def _eliminations(scope: DocumentScope, kept: tuple[Expr, ...], gaps: list[Expr]) -> list[tuple[Expr, Expr]] | None:
    """Formulas for the other unknowns, from their own equations. None if one of them has none."""
    done: list[tuple[Expr, Expr]] = []
    equations = {
        p.unknown: p for p in (*scope.slopes.values(), *scope.premises) if p.unknown and p.versions[0].op == "eq"
    }
    estimates = [sym(p) for key in scope.values if key.op == "sym" and (p := estimated(key.value))]
    for _ in range(2):
        for other in dict.fromkeys([*equations, *estimates]):
            if (
                other in kept
                or any(other is old for old, _ in done)
                or not any(_after(gap, done).has(other) for gap in gaps)
            ):
                continue
            stated = scope.values.get(estimate(other.value))
            gap = (
                difference(equations[other].versions[0])
                if other in equations
                else other - unhatted(stated.versions[0])
                if stated
                else other
            )
            gap = at_face_value(_after(scope.resolved(gap, 1, (other, *kept)), done))
            formula = solution(gap, other, scope.domain(gap))
            if formula is None:
                return None
            done.append((other, formula))
    return done


def _after(e: Expr, changes: list[tuple[Expr, Expr]]) -> Expr:
    for old, new in changes:
        e = substitute(e, {old: new})
    return e


def _is_an_alternative(step: WrittenStep) -> bool:
    return "or" in step.context.after.split()[:2] + step.context.lead.split()[-1:]


def _origin(premise: Premise) -> str:
    return f"line {premise.line}" if premise.line else "the stated problem"


def _try_equation(step: WrittenStep, claims: list[Expr], premise: Premise) -> tuple[Trial, Expr] | None:
    scope = step.scope
    entries = {
        e: sym(f"{e.value}_{e.args[0].value}")
        for c in claims
        for e in outermost(c, frozenset({"item"}))
        if e.args[0].op == "sym"
    }
    if entries:  # one entry of a vector of parameters is an unknown like any other
        claims = [substitute(c, entries) for c in claims]
        premise = replace(premise, versions=[substitute(c, entries) for c in premise.versions])
    x = unknown_of(scope, claims[0], premise) or next(
        (y for c in scope.expanded(claims[:1], 1) if (y := unknown_of(scope, c[0], premise))), None
    )
    if x is None:
        return None
    sides = [
        [difference(c) for c in map(unhatted, versions) if c.op == "eq"] for versions in (premise.versions, claims)
    ]
    loose = loose_decimals(scope, step.right, step.sign == "\\approx")

    def test(first: Expr, second: Expr, domain: Domain) -> Comparison:
        first, second = unhatted(first), unhatted(second)
        if not (first.has(x) and second.has(x)):
            return Comparison("unknown", reason=f"it does not hold {shown(x)}")
        domain = replace(domain, data={name: v for name, v in domain.data.items() if name != x.value})
        outcome = equation_follows(first, second, x, domain)
        if outcome.holds:
            return outcome
        if _is_an_alternative(step) and is_a_root(first, second, x, domain):  # it may lie outside the domain
            return Comparison("tested")
        try:
            changes = _eliminations(scope, (x, premise.unknown or x), [first, second])
            if changes is None:
                return Comparison("unknown", reason="the equations for the other unknowns could not be solved")
            return equation_follows(_after(first, changes), _after(second, changes), x, domain) if changes else outcome
        except Undefined:
            return Comparison("unknown", reason="the equations for the other unknowns could not be solved")

    return search(scope, sides, test, loose, keep=(x, *scope.slopes)), x


def equation_from_above(
    step: WrittenStep, claims: list[Expr], subject: Expr | None, is_direct: bool, is_marked: bool = False
) -> Consequence | None:
    """None if no line above bears on the equation. A marked one is set to zero by a "!" on its sign."""
    first: Consequence | None = None
    for premise in _candidates(step, claims[0], subject, is_direct, is_marked):
        found = _try_equation(step, claims, premise)
        if found is None:
            continue
        trial, x = found
        if trial.outcome.holds:
            record_decimals(step.scope, step.right, trial)
            is_chosen = any(map(estimated, claims[0].free)) or "\\pm" in step.right.text or _is_an_alternative(step)
            if trial.outcome.relation == "partial" and not is_chosen:
                return Consequence(
                    Ruling("unchecked", f"it gives only some of the roots of {_origin(premise)}"), premise, x
                )
            return Consequence(verified(trial, f"it follows from {_origin(premise)}"), premise, x)
        if first is None or (first.is_rootless and first.premise.is_stationary and premise.is_stationary):
            is_rootless = trial.outcome.relation == "rootless"
            first = Consequence(_failed_equation(step, trial, premise, x), premise, x, is_rootless)
    return first


def _failed_equation(step: WrittenStep, trial: Trial, premise: Premise, x: Expr) -> Ruling:
    outcome = trial.outcome
    if doubt := doubt_about_consequence(step, trial):
        return Ruling("unchecked", doubt)
    assert outcome.witness is not None
    above, here = map(unhatted, trial.expanded)
    if outcome.status == "mixed" or not here.ops.isdisjoint(
        {"floor", "ceil", "max", "min", "greatest", "least", "cases", "median"} - above.ops
    ):
        return Ruling("unchecked", f"it is not always a root of {_origin(premise)}, and may rest on a boundary")
    if step.sign == "\\approx" and not step.right.is_number:
        return Ruling("unchecked", "an approximation that is not a rounding is not judged")
    where = at_point(outcome.witness, above, here)
    message = f"it does not follow from {_origin(premise)}: {where}that holds, but this does not"
    formula = solution(trial.domain.exact(above), x, trial.domain)
    if formula is None or "root" in formula.ops:
        return Ruling("wrong", message)
    repair = repair_of(
        here,
        lambda e: e.has(x) and _vanishes(e, outcome) and equation_follows(above, e, x, trial.domain).holds,
        above.free,
    )
    words = {
        "lost-sign": ": a sign is wrong",
        "missing-factor": ": a factor is lost",
        "extra-factor": ": a factor is lost",
    }.get(repair.slip if repair else "", "")
    better = tidied(formula, trial.domain.near(formula).facts(formula))
    return Ruling(
        "wrong",
        message + words + (f". {_origin(premise).capitalize()} gives {shown(x)} = {better}" if better else ""),
        repair.slip if repair and words else "",
    )


def _vanishes(e: Expr, outcome: Comparison) -> bool:
    return outcome.witness is not None and number(outcome.witness, e) == "0"
