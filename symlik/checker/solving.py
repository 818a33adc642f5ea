"""Whether one equation or inequality follows from another.

With the other names sampled, each is a statement about one unknown. An equation follows if it holds at the roots of
its premise. Two inequalities agree if they do between and around all their roots, and at the integers next to them.
"""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from symlik.analysis.charts.cells import LINE
from symlik.analysis.charts.chart import truth_chart
from symlik.checker.comparing import (
    Comparison,
    Relation,
    Status,
    equal_at,
    separated,
    sign_at,
    value,
    vanishes,
    within_rounding,
)
from symlik.checker.sampling import Domain, holds, moved, points
from symlik.kernel.algebra.rational import coefficients, expand, factored
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.expr import AGGREGATES, Expr, add, by_key, fresh, num, sym
from symlik.kernel.expr.conditions import MASKS, NIL, difference, eq, negate, relation, whole
from symlik.kernel.functions import root
from symlik.kernel.prover.cases import attempt
from symlik.kernel.prover.facts import Facts, Split
from symlik.kernel.prover.numbers import Point
from symlik.kernel.prover.sums import separate

STATISTIC = sym("the statistic")
_SAMPLES = 6
_MAX_SPLITS = 12
_POSITIVE_GRID = sorted(
    {
        *(Fraction(k, 12) + Fraction(1, 997) for k in range(1, 12)),
        *(Fraction(9, 5) ** k for k in range(-13, 17)),
        Fraction(999, 1000),
    }
    - {1}
)
_GRID = [-x for x in _POSITIVE_GRID[::-2]] + _POSITIVE_GRID


def landmarks(gap: Expr, x: Expr, domain: Domain, point: Point) -> list[Expr] | None:
    """Formulas for the roots of `gap` in x, and the ends of its domain, from its chart in the case that holds here."""

    def charted() -> list[Expr] | None:
        facts = Facts.of(*[c for c in (*domain.stated, *domain.implied) if not c.has(x) and holds(point, c)])
        for _ in range(_MAX_SPLITS):
            try:
                parts = truth_chart(eq(separate(gap, [x], facts), 0), x, [LINE], facts)
                return [cell.low for cell, _ in parts if cell.is_point]
            except Split as split:
                facts = facts.given(*[c for c in split.alternatives if holds(point, c)][:1])
        return None

    tops = [f for f, k in (attempt(lambda: factored(gap)) or (0, ()))[1] if k > 0 and f.has(x)]
    if len(tops) == 1 and (line := coefficients(tops[0], x)) and max(line) == 1:
        return [-line.get(0, num(0)) / line[1]]
    return attempt(charted)


def solution(gap: Expr, x: Expr, domain: Domain) -> Expr | None:
    """The formula for x, if the equation has just one root in the domain."""
    domain = domain.near(gap)
    for point in points(domain, gap, count=4):
        roots = _root_points(gap, x, landmarks(gap, x, domain, point) or [], point)
        roots = [at for at in roots if _is_natural(at, x, domain)]
        roots = [at for at in roots if domain.admits(at, x)] or roots
        if len(roots) == 1 and isinstance(formula := roots[0].values[x.value], Expr):
            return formula
    return None


def _roots(gap: Expr, x: Expr, formulas: list[Expr] | None, point: Point) -> list[Expr]:
    """At one point. Without formulas, the roots are bracketed on a grid."""
    if formulas is None:
        signs = [(num(t), sign_at(moved(point, x.value, num(t)), gap)) for t in _GRID]
        formulas = [t for t, sign in signs if sign == 0][:3]
        formulas += [root(b * gap, x, low, high) for (low, a), (high, b) in pairwise(signs) if a and b and a != b]
    return [formula for formula in formulas if value(point, formula) is not None]


def _root_points(gap: Expr, x: Expr, formulas: list[Expr] | None, point: Point) -> list[Point]:
    candidates = [moved(point, x.value, _frozen(formula, x)) for formula in _roots(gap, x, formulas, point)]
    return [at for at in candidates if sign_at(at, gap) == 0]


def _frozen(formula: Expr, x: Expr) -> Expr:
    """A root that is to be the value of x binds another name."""
    if formula.op != "root":
        return formula
    other = fresh("t", formula)
    return root(substitute(formula.args[0], {x: other}), other, *formula.args[2:])


def equation_follows(premise: Expr, claim: Expr, x: Expr, domain: Domain) -> Comparison:
    """Whether claim = 0 where premise = 0. If it holds at only some of the roots, it is "partial"."""
    domain = domain.near(premise, claim)
    facts = domain.facts(premise, claim)
    formulas: list[Expr] | None = []
    results: list[tuple[Status, Point, bool]] = []
    outside: list[Status] = []
    partial = False
    for point in points(domain, premise, count=4 * _SAMPLES, also=claim):
        roots = _root_points(premise, x, formulas, point)
        if not roots and formulas is not None:
            formulas = landmarks(premise, x, domain, point)
            roots = _root_points(premise, x, formulas, point)
        inside = [at for at in roots if domain.admits(at, x) and _is_natural(at, x, domain)]
        statuses = [(_vanishes_at(at, premise, claim, x, domain), at) for at in inside or roots]
        good = [pair for pair in statuses if pair[0] in ("tested", "rounded")]
        if inside:
            partial |= 0 < len(good) < len(statuses)
            results.append((*(good or statuses)[0], True))
        elif roots:
            outside.append((good or statuses)[0][0])
            results += [(*(good or statuses)[0], False)] * (not domain.complete)
        if sum(admitted for _, _, admitted in results) >= _SAMPLES:
            break
    if any(admitted for _, _, admitted in results):
        results = [result for result in results if result[2]]
    elif outside and all(status in ("tested", "rounded") for status in outside):
        return Comparison("tested")
    elif not results or any(status != "fails" for status in outside):
        return Comparison("unknown", reason="the equation above has no root to try it at", relation="rootless")
    failures = [at for status, at, _ in results if status not in ("tested", "rounded")]
    if failures:
        if formulas is None and len(failures) == len(results) and is_a_root(premise, claim, x, domain):
            return Comparison("tested")
        if any(status == "unknown" for status, _, _ in results) and value(failures[0], claim) is not None:
            return Comparison("unknown", reason="it could not be evaluated")
        return Comparison("fails" if len(failures) >= 0.8 * len(results) else "mixed", failures[0])
    extent: Relation | None = "partial" if partial else None
    if any(status == "rounded" for status, _, _ in results):
        return Comparison("rounded", relation=extent)
    proved = not partial and attempt(lambda: _shares_roots(domain.exact(premise), domain.exact(claim), x, facts))
    return Comparison("proved" if proved else "tested", relation=extent)


def _is_natural(point: Point, x: Expr, domain: Domain) -> bool:
    """A scale is positive, though only its square may occur."""
    return not x.value.startswith(("sigma", "tau")) or sign_at(point, x) == 1 or x.value in domain.real


def _vanishes_at(point: Point, premise: Expr, claim: Expr, x: Expr, domain: Domain) -> Status:
    first, *rest = claim.terms
    status = equal_at(point, first, -add(num(0), *rest), domain)
    if status == "fails" and any(premise.has(decimal) for decimal in domain.rounded):
        own = _root_points(claim, x, landmarks(claim, x, domain, point), point)
        if any(within_rounding(premise, at, domain) for at in own):
            return "rounded"
    return status


def is_a_root(premise: Expr, claim: Expr, x: Expr, domain: Domain) -> bool:
    """Whether the claim names a root that the grid passed over."""
    found = [
        at
        for point in points(domain, premise, count=3, also=claim)
        for at in _root_points(claim, x, landmarks(claim, x, domain, point), point)
    ]
    return bool(found) and all(sign_at(at, premise) == 0 for at in found)


def _shares_roots(premise: Expr, claim: Expr, x: Expr, facts: Facts) -> bool:
    zeros = {f for f, k in factored(separated(premise, facts))[1] if k > 0 and f.has(x) and facts.signs(f) & NIL}
    if zeros <= {f for f, k in factored(separated(claim, facts))[1] if k > 0}:
        return True
    if len(zeros) == 1 and (line := coefficients(min(zeros, key=by_key), x)) and max(line) == 1:
        return vanishes(substitute(claim, {x: -line.get(0, num(0)) / line[1]}), facts)
    return bool(facts.given(eq(premise, 0)).proves(eq(claim, 0)))


def _gaps(condition: Expr) -> list[Expr]:
    if condition.op in MASKS:
        return [difference(condition)]
    return [gap for part in condition.args for gap in _gaps(part)] if condition.op in ("and", "or") else []


def by_statistic(first: Expr, second: Expr, domain: Domain) -> tuple[Expr, Expr, Domain, Expr] | None:
    """Both conditions in terms of a symbol for the one statistic through which they see a sample, and its domain."""
    domain = domain.near(first, second)
    facts = domain.facts(first, second)
    sides = [side for c in (first, second) for part in c.walk() if part.op in MASKS for side in part.args]
    split = attempt(lambda: {side: separated(side, facts) for side in sides})
    if split is None:
        return None
    first, second = substitute(first, split), substitute(second, split)
    statistics = {found for c in (first, second) for gap in _gaps(c) for found in outermost(expand(gap), AGGREGATES)}
    if len(statistics) != 1:
        return None
    (statistic,) = statistics
    t = STATISTIC
    known = [relation(t, facts.signs(statistic)), *([whole(t)] if facts.is_whole(statistic) else [])]
    both = [substitute(c, {statistic: t}) for c in (first, second)]
    return both[0], both[1], replace(domain, stated=(*domain.stated, *known)), statistic


def listed_values(x: Expr, domain: Domain) -> list[Expr]:
    """The values of x, if a condition lists them."""
    parts = [part for condition in domain.stated if condition.op == "or" for part in condition.walk()]
    return [part.args[1] for part in parts if part.op == "eq" and part.args[0] is x]


def _probes(gaps: list[tuple[Expr, list[Expr] | None]], x: Expr, point: Point, integer: bool) -> list[Fraction]:
    found = [value(point, r) for gap, formulas in gaps for r in _roots(gap, x, formulas, point)]
    marks = sorted({round(float(ball), 12) for ball in found if ball is not None and abs(ball) < 1e15} | {0.0})
    if integer:
        return [Fraction(k) for k in sorted({math.floor(mark) + step for mark in marks for step in (-1, 0, 1, 2, 9)})]
    between = [_simple(a + (b - a) * share, b - a) for a, b in pairwise(marks) for share in (0.5, 0.03, 0.97)]
    return [
        *between,
        *(
            _simple(end + side * step, step)
            for end, side in ((marks[-1], 1), (marks[0], -1))
            for step in (0.5, 0.01, 5)
        ),
    ]


def _simple(x: float, width: float) -> Fraction:
    return round(Fraction(x), 2 - math.floor(math.log10(width)))


def conditions_agree(premise: Expr, claim: Expr, x: Expr | None, domain: Domain, ties: bool) -> Comparison:
    """Whether the two hold at the same points.

    The relation of a failure is "weaker" or "stronger" if one implies the other, and "reversed" if they are opposites.
    """
    domain = domain.near(premise, claim)
    facts = domain.facts(premise, claim)
    gaps = _gaps(premise) + _gaps(claim)
    integer = x is not None and whole(x) in (*domain.stated, *domain.implied)
    listed = listed_values(x, domain) if x else []
    solved: list[tuple[Expr, list[Expr] | None]] = []
    witnesses: dict[tuple[bool | None, bool | None], Point] = {}
    tallies, rounded = [], False
    for point in points(domain, *gaps, count=_SAMPLES if x is not None else 40 * _SAMPLES):
        if x is not None and not (solved and all(formulas != [] for _, formulas in solved)):
            solved = [(gap, landmarks(gap, x, domain, point)) for gap in gaps if gap.has(x)]
        probes = (
            [point]
            if x is None
            else [moved(point, x.value, t) for t in listed or map(num, _probes(solved, x, point, integer))]
        )
        tally = set()
        for probe in probes:
            pair = holds(probe, premise), holds(probe, claim)
            if None in pair or not domain.admits(probe) or (not ties and any(sign_at(probe, gap) == 0 for gap in gaps)):
                continue
            if pair[0] != pair[1] and not integer and any(within_rounding(gap, probe, domain) for gap in gaps):
                rounded = True
                continue
            tally.add(pair)
            witnesses.setdefault(pair, probe)
        tallies += [tally] * bool(tally)
    return _judged(tallies, witnesses, rounded, x is None) or _proved(domain.exact(premise), domain.exact(claim), facts)


def _judged(
    tallies: list[set[tuple[bool | None, bool | None]]],
    witnesses: dict[tuple[bool | None, bool | None], Point],
    rounded: bool,
    blind: bool,
) -> Comparison | None:
    lost, gained = (True, False), (False, True)
    if len(witnesses) < 2 and (blind or not witnesses.keys() & {lost, gained}):
        return Comparison("unknown", reason="no point tells the two apart")
    if lost not in witnesses and gained not in witnesses:
        return Comparison("rounded") if rounded else None
    reversals = [tally for tally in tallies if tally <= {lost, gained}]
    agreements = [tally for tally in tallies if not tally & {lost, gained}]
    witness = witnesses.get(lost) or witnesses[gained]
    if len(reversals) == len(tallies):
        return Comparison("fails", witness, relation="reversed")
    if reversals and len(reversals) + len(agreements) == len(tallies) and not blind:
        return Comparison("mixed", witness, relation="reversed")
    if lost in witnesses and gained in witnesses:
        return Comparison("fails", witness)
    return Comparison("fails", witness, relation="stronger" if lost in witnesses else "weaker")


def _proved(premise: Expr, claim: Expr, facts: Facts) -> Comparison:
    def proof() -> bool:
        return facts.given(premise).proves(claim) and facts.given(negate(premise)).proves(negate(claim))

    return Comparison("proved" if attempt(proof) else "tested")
