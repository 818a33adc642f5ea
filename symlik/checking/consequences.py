"""Steps that work on the equation or inequality above them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symlik.algebra.conditions import MASKS, difference, eq, whole
from symlik.algebra.expr import AGGREGATES, Expr, Undefined, sym
from symlik.algebra.rewrite import outermost, substitute
from symlik.checking import prose
from symlik.checking.analysis import slope, unhatted
from symlik.checking.calls import LIKELIHOODS, LOG_LIKELIHOODS, variables_of
from symlik.checking.comparing import Outcome
from symlik.checking.diagnosis import repair_of
from symlik.checking.identities import Step, verified
from symlik.checking.lowering import readings
from symlik.checking.names import estimate, estimated, is_decimal, is_greek, is_opaque
from symlik.checking.report import Ruling
from symlik.checking.sampling import Domain, holds
from symlik.checking.scope import Premise, Scope, at_face_value, symbols_of
from symlik.checking.sides import Trial, loose_decimals, record_decimals, search
from symlik.checking.solving import by_statistic, conditions_agree, equation_follows, solution
from symlik.checking.wording import at_point, names_of, number, shown, tidied
from symlik.reading.latex.syntax import Unread

_RECENT = 4
_COUNTS = frozenset({"k", "n", "m", "N", "K", "r"})


def unknown_of(scope: Scope, claim: Expr, premise: Premise) -> Expr | None:
    """What the two are statements about."""
    shared = symbols_of(unhatted(claim)) & symbols_of(*premise.versions) - scope.sizes.keys()
    shared -= {name for e in (claim, *premise.versions) for part in e.walk() if part.op in AGGREGATES for name in part.args[3].free}
    sides = [symbols_of(unhatted(side)) for side in claim.args] if claim.op in MASKS else []
    hatted = [p for name in sorted(claim.free) if (p := estimated(name))]
    alone = [min(names) for names in sides if len(names) == 1]
    ranked = [*alone[:1], *([premise.unknown.value] if premise.unknown else []), *alone, *hatted]
    ranked += sorted(shared, key=lambda name: (name in _COUNTS, not is_greek(name), name))
    return next(
        (sym(name) for name in ranked if name in shared and not is_opaque(name) or name in shared & set(alone)), None
    )


def _stationary_equations(scope: Scope, names: frozenset[str]) -> Iterator[Premise]:
    """Of the function last defined in each of these variables, where the author took no derivative."""
    known = [
        d
        for head, found in scope.functions.items()
        for d in found[-1:]
        if head in LIKELIHOODS | LOG_LIKELIHOODS | {"J", "g"}
    ]
    for definition in sorted(known, key=lambda d: -d.line)[:1]:
        for variable in variables_of(definition):
            if variable.free <= names and not definition.stale:
                try:
                    found = readings(scope, lambda w: slope(w, w.choose("version", definition.versions), variable))  # noqa: B023
                except Unread:
                    continue
                yield Premise(
                    [eq(e, 0) for e in found.versions], definition.line, sym(min(variable.free)), is_stationary=True
                )


def profiled(scope: Scope, names: frozenset[str]) -> list[Expr]:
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


def _candidates(scope: Scope, claim: Expr, subject: Expr | None, is_direct: bool) -> list[Premise]:
    equations = [p for p in scope.premises if p.versions[0].op == "eq"][::-1][:_RECENT]
    slopes = [p for x, p in scope.slopes.items() if unhatted(claim).has(x)][::-1]
    found = equations[:1] * is_direct + sorted(
        [*equations, *slopes], key=lambda p: (subject is not None and p.unknown is not subject, -p.line)
    )
    if subject is not None and subject not in scope.slopes and any(map(estimated, claim.free)):
        found += _stationary_equations(scope, subject.free)
    return list({id(p): p for p in found}.values())


def _eliminations(scope: Scope, kept: tuple[Expr, ...], gaps: list[Expr]) -> list[tuple[Expr, Expr]] | None:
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


def _try_equation(step: Step, claims: list[Expr], premise: Premise) -> tuple[Trial, Expr] | None:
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
    sides = [[difference(unhatted(c)) for c in versions if c.op == "eq"] for versions in (premise.versions, claims)]
    loose = loose_decimals(scope, step.right, step.sign == "\\approx")

    def test(first: Expr, second: Expr, domain: Domain) -> Outcome:
        first, second = unhatted(first), unhatted(second)
        if not (first.has(x) and second.has(x)):
            return Outcome("unknown", remark=f"it does not hold {shown(x)}")
        domain = replace(domain, data={name: v for name, v in domain.data.items() if name != x.value})
        outcome = equation_follows(first, second, x, domain)
        if outcome.holds:
            return outcome
        try:
            changes = _eliminations(scope, (x, premise.unknown or x), [first, second])
            if changes is None:
                return Outcome("unknown", remark="the equations for the other unknowns could not be solved")
            return equation_follows(_after(first, changes), _after(second, changes), x, domain) if changes else outcome
        except Undefined:
            return Outcome("unknown", remark="the equations for the other unknowns could not be solved")

    return search(scope, sides, test, loose, keep=(x, *scope.slopes)), x


def equation_from_above(
    step: Step, claims: list[Expr], subject: Expr | None, is_direct: bool
) -> tuple[Ruling, Premise, Expr] | None:
    """The ruling, the premise that it rests on and the unknown. None if no line above bears on the equation."""
    first = None
    for premise in _candidates(step.scope, claims[0], subject, is_direct):
        found = _try_equation(step, claims, premise)
        if found is None:
            continue
        trial, x = found
        if trial.outcome.holds:
            record_decimals(step.scope, step.right, trial)
            is_chosen = (
                any(map(estimated, claims[0].free))
                or "\\pm" in step.right.text
                or "or" in step.context.after.split()[:2] + step.context.lead.split()[-1:]
            )
            if trial.outcome.remark == "partial" and not is_chosen:
                return Ruling("unchecked", f"it gives only some of the roots of line {premise.line}"), premise, x
            return verified(trial, f"it follows from line {premise.line}"), premise, x
        if first is None or (
            first[0].verdict != "wrong"
            and premise.is_stationary
            and first[1].is_stationary
            and "to try it at" in first[0].message
        ):
            first = _failed_equation(step, trial, premise, x), premise, x
    return first


def _vocabulary_doubt(step: Step, trial: Trial) -> str | None:
    scope, outcome = step.scope, trial.outcome
    if outcome.status == "unknown" or outcome.witness is None:
        return outcome.remark or "it could not be decided"
    above, here = (symbols_of(unhatted(e)) - trial.domain.data.keys() - scope.survey.indices for e in trial.expanded)
    if unknown := {scope.opaque[name][0] for name in above ^ here if name in scope.opaque}:
        return f"there is no formula for {', '.join(sorted(unknown))}"
    if new := here - above - (scope.model.names if scope.model and above <= scope.model.names else set()):
        return f"it is not known how {names_of(new)} relate{'s' * (len(new) == 1)} to the line above"
    known = {
        str(abs(n))
        for part in trial.expanded[0].walk()
        if part.op == "num"
        for n in (part.value.numerator, part.value.denominator)
    }
    numerals = (step.left.numerals | step.right.numerals) - known - {"0", "1", "2"}
    if above - here and (numerals or len(here) == 1 or step.context.mentions(prose.HIDDEN_VALUES)):
        return f"the value of {names_of(above - here)} is not given as a formula"
    if step.left.is_stale or step.right.is_stale or step.context.mentions(prose.CONSTRAINS):
        return "it may rest on a condition that is stated in words"
    return None


def _failed_equation(step: Step, trial: Trial, premise: Premise, x: Expr) -> Ruling:
    outcome = trial.outcome
    if doubt := _vocabulary_doubt(step, trial):
        return Ruling("unchecked", doubt)
    assert outcome.witness is not None
    above, here = map(unhatted, trial.expanded)
    if outcome.status == "mixed" or not here.ops.isdisjoint(
        {"floor", "ceil", "max", "min", "greatest", "least", "cases", "median"} - above.ops
    ):
        return Ruling("unchecked", f"it is not always a root of line {premise.line}, and may rest on a boundary")
    if step.sign == "\\approx" and not step.right.is_number:
        return Ruling("unchecked", "an approximation that is not a rounding is not judged")
    message = f"it does not follow from line {premise.line}: {at_point(outcome.witness, above, here)}that holds, but this does not"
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
        message + words + (f". Line {premise.line} gives {shown(x)} = {better}" if better else ""),
        repair.slip if repair and words else "",
    )


def _vanishes(e: Expr, outcome: Outcome) -> bool:
    return outcome.witness is not None and number(outcome.witness, e) == "0"


def compare_conditions(scope: Scope, first: Expr, second: Expr, domain: Domain, x: Expr | None, ties: bool) -> Outcome:
    if first.op in ("true", "false") or second.op in ("true", "false"):
        return Outcome("unknown", remark="one of the two always holds, or never does")
    if (x is None or not (first.has(x) and second.has(x)) or "sum" in second.ops) and (
        found := by_statistic(first, second, domain)
    ):
        first, second, x, domain = found
    if x is not None and not (first.has(x) and second.has(x)):
        x = None
    outcome = conditions_agree(
        first,
        second,
        x,
        domain,
        ties
        and x is not None
        and whole(x) in (*domain.near(first, second).stated, *domain.near(first, second).implied),
    )
    if outcome.holds or x is None or whole(x) in domain.stated or domain.complete:
        return outcome
    if not all(
        side.is_integer or side.op in ("floor", "ceil") or side.has(x) or side.free
        for c in second.walk()
        if c.op in MASKS
        for side in c.args
    ) or any(map(is_decimal, second.free)):
        return outcome
    as_count = conditions_agree(first, second, x, replace(domain, stated=(*domain.stated, whole(x))), ties)
    if as_count.holds and not (x.value in _COUNTS or x.value == "statistic" or scope.counts_mentioned):
        return Outcome("unknown", remark=f"it holds if {shown(x)} is an integer, which is not stated")
    return as_count if as_count.holds else outcome


def inequality_from_above(step: Step, claims: list[Expr], premise: Premise, arrow: str | None) -> Ruling:
    scope = step.scope
    x = unknown_of(scope, claims[0], premise)
    two_sided = premise.two_sided or step.sign in ("\\gtrless", "\\lessgtr")
    loose = loose_decimals(scope, step.right, False)
    keep = () if x is None else (x,)

    def test(first: Expr, second: Expr, domain: Domain) -> Outcome:
        shared = (
            x if x is not None and first.has(x) and second.has(x) else unknown_of(scope, second, Premise([first], 0))
        )
        return compare_conditions(scope, first, second, replace(domain, data={}), shared, not two_sided)

    trial = search(
        scope,
        [premise.versions, claims],
        test,
        loose,
        keep=tuple(k for k in keep if k not in scope.values or not symbols_of(*scope.values[k].versions)),
    )
    outcome, line = trial.outcome, premise.line
    if outcome.holds:
        record_decimals(scope, step.right, trial)
        return verified(trial, f"it says the same as line {line}")
    if doubt := _vocabulary_doubt(step, trial):
        return Ruling("unchecked", doubt)
    assert outcome.witness is not None
    if outcome.status == "mixed" and not trial.domain.complete:
        return Ruling("unchecked", "its direction depends on a sign that is not stated")
    one_way = {"\\implies": "weaker", "\\impliedby": "stronger"}.get(arrow or "\\implies")
    if outcome.remark == one_way and not (premise.is_rule or two_sided):
        return Ruling(
            "tested" if arrow else "unchecked",
            f"it {'follows from' if one_way == 'weaker' else 'implies'} line {line}, but is not equivalent to it",
        )
    names = [sym(name) for name in outcome.witness.values]
    where = at_point(outcome.witness, *trial.expanded, *(name for name in names if name.value == "statistic"))
    if "statistic" in outcome.witness.values:
        where = f"where the statistic is {number(outcome.witness, sym('statistic'))}, " + at_point(
            outcome.witness, *trial.expanded
        )
        message = f"{where}it disagrees with line {line}"
    else:
        above = holds(outcome.witness, trial.expanded[0])
        message = f"{where}line {line} {'holds, but this does not' if above else 'does not hold, but this does'}"
    if outcome.remark == "reversed":
        return Ruling(
            "wrong",
            f"{message}: the inequality points the wrong way. Dividing by a negative number reverses it",
            "inequality-not-reversed",
        )
    first = trial.domain.exact(trial.expanded[0])
    boundary = (
        solution(difference(first), x, trial.domain) if x is not None and first.op in MASKS and first.has(x) else None
    )
    if boundary is not None and x is not None:
        better = tidied(boundary) if boundary.free else number(outcome.witness, boundary)
        message += (
            f". Its two sides are equal at {shown(x)} = {better}".replace("Its", f"Line {line}'s") if better else ""
        )
    return Ruling("wrong", message, "threshold")
