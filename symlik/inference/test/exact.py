"""From an order of the data to an exact test.

The evidence against the null is written as a function g of one statistic, whose law under the null is free of the
unknowns. The sign chart of g' shows whether g rises to one side or to both. In the second case a level of g is met
once on each side, and the two tails beyond those points are in general not equal.
"""

from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise

from symlik.analysis.charts.cells import Cell
from symlik.analysis.charts.inverses import Run, runs, strict_sign
from symlik.inference.test.hypotheses import Hypotheses
from symlik.inference.test.record import Calibration, Tails, at
from symlik.kernel.algebra.calculus import derivative
from symlik.kernel.algebra.rational import by_logarithms, cancel, collect
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.claims.equality import are_same
from symlik.kernel.effort import fallible
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import INF, MINUS_INF, ONE, ZERO, Expr, Undefined, add, fresh, is_finite
from symlik.kernel.expr.conditions import TRUE, any_of, cases, eq, ge, gt, indicator, le, lt
from symlik.kernel.functions import aggregate, call, root
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.limits import limit
from symlik.kernel.prover.sums import multiplied_out
from symlik.models.laws import law_of, piecewise
from symlik.models.laws.blocks import blocks_of, in_terms_of
from symlik.models.laws.classical import Classical, Pivot, pivot_of
from symlik.models.laws.model import Model
from symlik.models.laws.quotients import as_a_quotient, function_of, upright_part
from symlik.models.laws.statistics import member_in
from symlik.models.laws.variable import VALUE
from symlik.simplify.piecewise import in_each_case
from symlik.simplify.tidy import textbook


def calibrated(evidence: Expr, hypotheses: Hypotheses, facts: Facts) -> Calibration:
    """The evidence is in the data, and in the model's normal form."""
    null = Model(hypotheses.null_model, hypotheses.null_facts(facts))
    statistic, pivot, g = _reduced(multiplied_out(evidence, null.facts), null, hypotheses)
    law = Classical(pivot) if pivot else law_of(statistic, null.statements, null.facts)
    tails = Tails.of(law, null.facts)
    if any(e.free & hypotheses.unknowns for e in (statistic, g, *tails)):
        raise Unsolved("the law of the statistic under the null depends on the unknown parameters")
    if not law.continuous and (law.lattice is None or law.lattice[1] is not ONE or not facts.is_whole(law.lattice[0])):
        raise Unsolved("the statistic has neither a density nor whole values")
    found = _shaped(Calibration(statistic, law, tails, g, pivot=pivot), facts)
    return with_region(_in_general(found, hypotheses, facts), hypotheses.problem.alpha, facts)


# The statistic


def _reduced(e: Expr, null: Model, hypotheses: Hypotheses) -> tuple[Expr, Pivot | None, Expr]:
    """The statistic, its name if it has one, and e as a function of it."""
    facts, atoms = null.facts, null.atoms(e)
    member = partial(member_in, null, facts=facts)
    blocks = atoms if len(atoms) == 1 else blocks_of(e, null)
    for block in blocks:
        with fallible(Undefined):
            if (pivot := _standardised(block, null, hypotheses)) is not None:
                return pivot.statistic, pivot, function_of(pivot, e, null, facts)
            block -= collect(block, null.names).get(ONE, ZERO)
            g = substitute(e, {block: VALUE}) if atoms == [block] else in_terms_of(e, {block: VALUE}, null)
            return block, None, in_each_case(by_logarithms, g)
    if (found := as_a_quotient(e, null, facts, member)) is None:
        raise Unsolved("the likelihood ratio is not shown to be a function of one statistic")
    pivot, g = found
    if pivot.is_signed and _direction(pivot.parts[0], hypotheses, facts) < 0:
        pivot = pivot._replace(parts=(-pivot.parts[0], pivot.parts[1]), noncentrality=-pivot.noncentrality)
        g = at(g, -VALUE)
    return pivot.statistic, pivot, g


def _standardised(block: Expr, null: Model, hypotheses: Hypotheses) -> Pivot | None:
    """As a standard normal or a chi-squared variable. One exponential observation is better left as it is."""
    member = partial(member_in, null, facts=null.facts)
    part, own = upright_part(block, member, null.facts)
    if own is not None and own.family == "Normal":
        part = _direction(part, hypotheses, null.facts) * (part - own.arguments[0])
        own = own._replace(arguments=(ZERO, own.arguments[1]))
    pivot = pivot_of([part], [own], null.facts)
    if pivot is None or pivot.is_signed:
        return pivot
    return pivot if block.op != "sym" and null.facts.is_whole(pivot.freedom[0]) else None


def _direction(linear: Expr, hypotheses: Hypotheses, facts: Facts) -> int:
    """-1 if its mean falls as the null's gap grows, so that it reads better with the other sign."""
    inside, x = facts.given(hypotheses.space), next(iter(hypotheses.restriction))
    own = member_in(Model(hypotheses.model, inside), linear, inside)
    slope = derivative(own.arguments[0], x) * derivative(hypotheses.gaps[0], x) if own else ONE
    return strict_sign(slope, inside) or 1


def _in_general(found: Calibration, hypotheses: Hypotheses, facts: Facts) -> Calibration:
    """With the statistic's law at any value of the parameters, if that can be had."""
    within = facts.given(hypotheses.space)
    if any(s.support.has(x) for s in hypotheses.model for x in hypotheses.restriction):
        found = replace(found, possible=_possible(found, hypotheses, within), has_fixed_range=False)
    with fallible(Undefined):
        model, own = Model(hypotheses.model, within), found.pivot
        pivot = own and pivot_of(own.parts, [member_in(model, part, within) for part in own.parts], within)
        if own is not None and pivot is not None:
            standard = VALUE * within.normal(cancel(pivot.factor / own.factor))
            return replace(
                found,
                general=Tails(*[at(p, standard) for p in Tails.of(Classical(pivot), within)]),
                general_pivot=pivot,
            )

        def tail(side: int, known: Facts) -> Expr:
            return law_of(found.statistic, hypotheses.model, known).tail(VALUE, side, known)

        return replace(found, general=Tails(*[piecewise(within, partial(tail, side)) for side in (-1, 1)]))
    return found


def _possible(found: Calibration, hypotheses: Hypotheses, within: Facts) -> Cell:
    """The ends of the statistic's range under the null, where the alternative lets it go beyond them."""
    own, wider = found.law.range, law_of(found.statistic, hypotheses.model, within).range
    otherwise = within.given(hypotheses.alternative)
    sides = (-1, 1) if hypotheses.is_equation else (found.side,)  # the rest of an inequality may go further too
    low = own.low if -1 in sides and otherwise.possible(lt(wider.low, own.low)) else MINUS_INF
    return Cell(low, own.high if 1 in sides and otherwise.possible(gt(wider.high, own.high)) else INF)


# The shape of the evidence


def _shaped(found: Calibration, facts: Facts) -> Calibration:
    stretches = runs(found.evidence, VALUE, found.law.range.interior, facts)
    for left, right in pairwise(stretches):
        before, after = _limit(left, 1, facts), _limit(right, -1, facts)
        if not is_finite(before) or not facts.equal(before, after):
            raise Unsolved("the likelihood ratio is not shown to be continuous in its statistic")
    groups = [(direction, list(own)) for direction, own in groupby(stretches, lambda run: run.direction)]
    directions = tuple(direction for direction, _ in groups)
    if directions not in ((1,), (-1,), (0, 1), (-1, 0), (-1, 1)):
        raise Unsolved("the likelihood ratio does not fall and then rise with its statistic")
    turn = textbook(groups[1][1][0].cell.low, facts) if groups[1:] else None
    return replace(found, side=sum(directions), turn=turn)


def _limit(run: Run, side: int, facts: Facts) -> Expr:
    return limit(run.formula, VALUE, run.cell[side > 0], -side, facts)


def _mirror(found: Calibration, turn: Expr, facts: Facts) -> Expr | None:
    """For a value above the turn, the one below it that has the same evidence and an equal tail."""
    inside = Cell(turn, found.law.range.high).inside(VALUE, facts)
    for image in (2 * turn - VALUE, turn**2 / VALUE):
        with fallible(Undefined):
            pairs = (found.evidence, found.evidence), (found.tails.below, found.tails.above)
            if all(are_same(inside.normal(at(a, image)), inside.normal(b), inside) for a, b in pairs):
                return image
    return None


def _across(found: Calibration, turn: Expr, side: int, facts: Facts) -> tuple[Expr, Expr]:
    """The point on that side of the turn whose evidence is that of VALUE, and the condition that there is one."""
    g, end = found.evidence, found.law.range.interior[side > 0]
    half = Cell(*(turn, end)[::side])
    highest = _limit(runs(g, VALUE, half, facts)[::side][-1], side, facts)
    other = fresh("u", g, *half)
    return root(side * (at(g, other) - g), other, *half), lt(g, highest)


# The region and the p-value


def with_region(found: Calibration, alpha: Expr, facts: Facts) -> Calibration:
    side, turn, (low, high) = found.side, found.turn, found.possible
    if side:
        accepted = None if found.is_count else found.one_tail(alpha, facts)
        tail = found.tails.beyond(VALUE - side * found.is_count, side)
        p_value = tail if turn is None else cases((tail, gt(side * (VALUE - turn), 0)), (ONE, TRUE))
    elif turn is None or found.is_count:
        accepted, p_value = None, _summed(found, facts)
    elif (image := _mirror(found, turn, facts)) is not None:
        end = textbook(found.law.critical(alpha / 2, 1, facts), facts)
        accepted, found = Cell(at(image, end), end), replace(found, is_mirrored=True)
        p_value = 2 * found.tails.beyond(call("abs", VALUE) if image is -VALUE else call("max", VALUE, image), 1)
    else:
        accepted, p_value = _unequal_tails(found, turn, alpha, facts)
    p_value = cases((ZERO, any_of(lt(VALUE, low), gt(VALUE, high))), (p_value, TRUE))
    return replace(found, accepted=accepted, p_value=p_value)


def _unequal_tails(found: Calibration, turn: Expr, alpha: Expr, facts: Facts) -> tuple[Cell, Expr]:
    """The p-value falls from 1 to 0 on each side of the turn, so the region ends where it is alpha."""
    span, beyond, ends = found.law.range.interior, {}, {}
    for side in (-1, 1):
        half, (other, exists) = Cell(*(turn, span[side > 0])[::side]), _across(found, turn, -side, facts)
        if not half.inside(VALUE, facts).proves(exists):
            raise Unsolved("the likelihood ratio is bounded on one side, so the region may have one tail or two")
        beyond[side] = found.tails.beyond(VALUE, side) + found.tails.beyond(other, -side)
        end = fresh("c", alpha, beyond[side], *half)
        ends[side] = root(side * (alpha - at(beyond[side], end)), end, *half)
    outside = any_of(le(VALUE, span.low), ge(VALUE, span.high))
    p_value = cases((ZERO, outside), (beyond[-1], lt(VALUE, turn)), (beyond[1], gt(VALUE, turn)), (ONE, TRUE))
    return Cell(ends[-1], ends[1]), p_value


def _summed(found: Calibration, facts: Facts) -> Expr:
    """The probability of the counts whose evidence is no less. Past a bound, that of every count is greater."""
    g, (low, last) = found.evidence, found.law.range.interior
    if not is_finite(last):
        other, exists = _across(found, found.turn or low, 1, facts)
        if exists is not TRUE:
            raise Unsolved("the likelihood ratio is not shown to grow without bound")
        last = call("ceil", root(other.body - 1, *other.span))
    count = fresh("j", g, last, *found.law.formulas, *facts.stated)
    is_as_strong = any_of(eq(count, VALUE), ge(at(g, count), g))
    mass = found.law.mass(count, found.law.within(count, facts))
    further = ZERO if last is found.law.range.high else found.tails.beyond(last, 1)
    return add(aggregate("sum", mass * indicator(is_as_strong), count, last, low), further)
