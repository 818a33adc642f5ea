"""The formulas of a derivation, in the forms in which a textbook would print them."""

from dataclasses import replace

from symlik.algebra.aggregates import canonical, split_off_constant
from symlik.algebra.calculus import derivative
from symlik.algebra.cases import without_splits
from symlik.algebra.cells import Cell, Interval
from symlik.algebra.conditions import NEGATIVE, POSITIVE, TRUE, all_of
from symlik.algebra.expr import (
    AGGREGATES,
    ONE,
    ZERO,
    E,
    Expr,
    add,
    exp,
    is_finite,
    mul,
    node,
    partition,
    split_power,
)
from symlik.algebra.facts import Facts
from symlik.algebra.functions import aggregate, call
from symlik.algebra.maxima.records import Ascent, Choice, Peak, Stretch
from symlik.algebra.rational import coefficients, expand, fraction, linear_in
from symlik.algebra.rewrite import outermost, substitute
from symlik.algebra.tidy import as_written, length, one_fraction, shortest, tidy, with_means
from symlik.derivation.estimates import Case, Objective, Slope, Stage, explicit
from symlik.models.likelihood import Likelihood, joint_density
from symlik.models.problem import EstimationProblem

_WORTH_A_NAME = 5  # how much shorter a formula must get for another estimate to stand in it


def objective_of(
    problem: EstimationProblem, likelihood: Likelihood, space: list[Expr], support: list[Expr]
) -> Objective:
    facts = likelihood.facts
    names = frozenset(x.value for x in problem.parameters)
    joint = joint_density(problem.model) if problem.model else problem.likelihood
    forms = () if joint is None else tuple(dict.fromkeys([joint, _multiplied_out(joint, facts)]))
    posterior: tuple[Expr, ...] = ()
    if problem.prior:
        own = forms[-1] if forms else exp(problem.log_likelihood or ZERO)
        parts = [_kernel(part, names) for part in (own, joint_density(problem.prior))]
        posterior = (parts[0], parts[1], mul(*parts))
    return Objective(
        likelihood=forms,
        posterior=posterior,
        height=likelihood.height,
        constant=likelihood.constant,
        space=all_of(*space),
        support=all_of(*[_with_subject(c, names, facts) for c in support]),
        closed_ends=likelihood.closed_ends,
        squares=_sum_of_squares(likelihood.height, problem.parameters, facts.given(*space)),
    )


def _with_subject(condition: Expr, names: frozenset[str], facts: Facts) -> Expr:
    """A bound, with its parameter alone on the left if it has one."""
    held = sorted(names & condition.free)
    if condition.op not in ("lt", "le", "gt", "ge") or len(held) != 1:
        return tidy(condition, facts)
    x = node("sym", (), held[0])
    line = coefficients(condition.args[0] - condition.args[1], x)
    if line is None or max(line) != 1 or (signs := facts.signs(line[1])) not in (POSITIVE, NEGATIVE):
        return tidy(condition, facts)
    sides = (x, tidy(-line.get(0, ZERO) / line[1], facts))
    return node(condition.op, sides if signs == POSITIVE else sides[::-1])


def _kernel(e: Expr, names: frozenset[str]) -> Expr:
    return mul(ONE, *partition(e.factors, names)[1])


def _multiplied_out(e: Expr, facts: Facts) -> Expr:
    """Each product over the sample, with its powers of one base gathered."""
    factors = []
    for factor in e.factors:
        if factor.op != "product":
            factors.append(factor)
            continue
        body, index, low, high = factor.args
        left = []
        for part in body.factors:
            base, exponent = split_power(part)
            if base.has(index):
                left.append(part)
            else:
                constant, varying = split_off_constant(exponent, index)
                total = aggregate("sum", varying, index, high, low)
                factors.append(base ** (constant * (canonical(total, facts) if varying.op == "add" else total)))
        factors.append(aggregate("product", mul(ONE, *left), index, high, low))
    return mul(*factors)


def _sum_of_squares(height: Expr, parameters: tuple[Expr, ...], facts: Facts) -> Expr | None:
    """The one term that holds the parameters of a fitted curve, if it is a sum of squares with a negative weight."""
    terms = [term for term in height.terms if any(f.op == "sum" and any(map(f.has, parameters)) for f in term.factors)]
    if len(terms) != 1:
        return None
    total = next(factor for factor in terms[0].factors if factor.op == "sum")
    fitted = [x for x in parameters if total.has(x)]
    squares = [f for f in total.args[0].factors if any(map(f.has, fitted))]
    is_square = len(squares) == 1 and split_power(squares[0])[1].value == 2 and split_power(squares[0])[0] is not E
    has_covariate = len(outermost(total.args[0], frozenset({"item"}))) > 1
    alone = not any(map((height - terms[0]).has, fitted)) and not any(map((terms[0] / total).has, fitted))
    return total if is_square and has_covariate and alone and facts.signs(terms[0] / total) == NEGATIVE else None


def shown(e: Expr, facts: Facts) -> Expr:
    """Tidy, and with the midpoint of the two middle values called the median."""
    for low in outermost(e, frozenset({"ranked"})) if is_finite(e) else ():
        size = low.args[3]
        if low.args[4] is facts.normal(call("ceil", size / 2)):
            return _with_median(e, low, facts)
    if "ranked" in e.ops:
        inner = [part for part in e.walk() if part.op == "ranked" and part.args[4] is call("ceil", part.args[3] / 2)]
        return _with_median(e, inner[0], facts) if inner else tidy(e, facts)
    return tidy(e, facts)


def _with_median(e: Expr, low: Expr, facts: Facts) -> Expr:
    high = node("ranked", (*low.args[:4], call("floor", low.args[3] / 2) + 1))
    return shortest([tidy(substitute(e, {high: 2 * node("median", low.args[:4]) - low}), facts), tidy(e, facts)])


def _shown_interval(interval: Interval, facts: Facts) -> Interval:
    return replace(interval, low=shown(interval.low, facts), high=shown(interval.high, facts))


def _shown_choice(choice: Choice, facts: Facts) -> Choice:
    return replace(choice, value=shown(choice.value, facts), span=choice.span and _shown_interval(choice.span, facts))


def _shown_peak(peak: Peak, facts: Facts, with_height: bool) -> Peak:
    height = tidy(peak.height, facts) if with_height else peak.height
    return Peak(tuple(_shown_choice(choice, facts) for choice in peak.choices), height, peak.attained)


def shown_case(case: Case, facts: Facts) -> Case:
    peaks = [_shown_peak(peak, facts, not case.tied) for peak in case.peaks]
    if case.tied:
        peaks = [_shortened(old, new, facts) for old, new in zip(case.peaks, peaks, strict=True)]
    searches = [
        replace(
            s, interval=_shown_interval(s.interval, facts), choices=tuple(_shown_choice(c, facts) for c in s.choices)
        )
        for s in case.searches
    ]
    return replace(case, peaks=tuple(peaks), searches=tuple(searches))


def _shortened(peak: Peak, as_found: Peak, facts: Facts) -> Peak:
    """Each estimate in the data alone, unless it is much shorter in terms of the other estimates."""
    choices = peak.choices
    if (
        len(choices) == 1
        or not peak.attained
        or any(a.span and b.value.has(a.variable) for a in choices for b in choices)
    ):
        return as_found
    originals = {choice.variable: choice.value for choice in choices}
    pairs = zip(explicit(peak), as_found.choices, strict=True)
    ranked = sorted(pairs, key=lambda pair: (pair[0].value.key.count("root("), length(pair[0].value)))
    placed: list[tuple[Choice, Expr]] = []
    for full, found in ranked:
        names = frozenset(choice.variable.value for choice, _ in placed)
        others = frozenset(choice.variable.value for choice in choices) - names
        options = [found.value] if others.isdisjoint(found.value.free) else []
        options += _in_terms_of(full.value, [(choice.variable, value) for choice, value in placed], facts)
        plain = _shown_choice(full, facts)
        best = shortest(options) if options else plain.value
        is_shorter = length(best) + _WORTH_A_NAME * (not names.isdisjoint(best.free)) <= length(plain.value)
        source = originals[full.variable] if others.isdisjoint(found.value.free) else full.value
        placed.append((replace(plain, value=best) if is_shorter else plain, source))
    return replace(as_found, choices=tuple(choice for choice, _ in placed))


def _in_terms_of(e: Expr, estimates: list[tuple[Expr, Expr]], facts: Facts) -> list[Expr]:
    """With a statistic inside a sum over the data traded for each estimate that is linear in it."""
    forms = []
    for x, value in estimates:
        if not any(found.op == "sum" and AGGREGATES & found.args[0].ops for found in outermost(e, AGGREGATES)):
            break
        top, bottom = fraction(value) if length(value) > _WORTH_A_NAME and value.op != "root" else (ZERO, ONE)
        atoms = sorted(outermost(top, frozenset({"sum"})), key=lambda atom: (-length(atom), atom.key))
        parts = next(((a, found) for a in atoms if (found := linear_in(expand(top), a)) and found[0].op == "num"), None)
        if parts is not None and parts[0] not in bottom.walk():
            e = substitute(e, {parts[0]: (x * bottom - parts[1][1]) / parts[1][0]})
            forms.append(shown(e, facts))
    return forms


def shown_stages(stages: tuple[Stage, ...], objective: Objective, facts: Facts, in_full: bool) -> tuple[Stage, ...]:
    """Derivatives are worked out only for the argument that is shown in full."""
    facts = facts.given(objective.space) if len(stages) > 1 else facts
    result = []
    for stage in stages:
        ascent, first = stage.ascent, stage.ascent.variable is stages[0].ascent.variable
        slopes = [_slope(ascent, s, objective.height if first else None, facts) for s in ascent.stretches if in_full]
        result.append(Stage(tidy(stage.region, facts), _shown_ascent(ascent, facts), tuple(slopes)))
    return tuple(result)


def _shown_ascent(ascent: Ascent, facts: Facts) -> Ascent:
    are_compared = len(ascent.candidates) > 1
    peaks = {peak: _shown_peak(peak, facts, are_compared) for peak in (*ascent.candidates, *ascent.peaks)}
    return replace(
        ascent,
        domain=tuple(_shown_interval(interval, facts) for interval in ascent.domain),
        slopes=tuple((Cell(shown(cell.low, facts), shown(cell.high, facts)), sign) for cell, sign in ascent.slopes),
        candidates=tuple(peaks[peak] for peak in ascent.candidates),
        peaks=tuple(peaks[peak] for peak in ascent.peaks),
    )


def _slope(ascent: Ascent, stretch: Stretch, original: Expr | None, facts: Facts) -> Slope:
    x, interval = ascent.variable, stretch.interval
    inside = facts if interval.is_point else Cell(interval.low, interval.high).inside(x, facts)
    region = _shown_interval(interval, facts).condition(x)
    is_original = original is not None and len(ascent.stretches) == 1 and "abs" not in original.ops - stretch.height.ops
    height = original if original is not None and is_original else _moving_part(stretch.height, x, inside)
    if ascent.method == "lagrange" or stretch.slope is None:
        return Slope(TRUE, stretch.height if ascent.method == "lagrange" else height, (), None)
    if ascent.method == "ratio":
        return _ratio(region, height, stretch.slope, inside)
    direct = without_splits(inside, lambda known: as_written(derivative(height, x), known))
    if ascent.method in ("median", "search") or any(f.has(x) for f in outermost(stretch.slope, AGGREGATES)):
        return _with_curvature(Slope(region, height, (direct or tidy(stretch.slope, inside),), None), ascent, inside)
    factored = shortest(one_fraction(form, inside) for form in with_means(stretch.slope))
    telling = [f for f in factored.factors if inside.signs(f) != POSITIVE]
    forms = tuple(dict.fromkeys([direct or factored, factored]))
    slope = Slope(region, height, forms, mul(ONE, *telling) if len(telling) < len(factored.factors) else None)
    return _with_curvature(slope, ascent, inside)


def _moving_part(height: Expr, x: Expr, facts: Facts) -> Expr:
    return add(*[shown(term, facts) for term in height.terms if term.has(x)])


def _with_curvature(slope: Slope, ascent: Ascent, inside: Facts) -> Slope:
    """Where the stationary point has no closed form, the function that it is the root of, and why it is monotone."""
    x = ascent.variable
    roots = [cell.low for cell, _ in ascent.slopes if cell.is_point and cell.low.op == "root"]
    if not roots and not any(search.concave for search in ascent.searches):
        return slope
    falling = -roots[0].args[0] if len(roots) == 1 else slope.forms[0]
    proportional = without_splits(inside, lambda known: known.signs(falling / slope.forms[0])) == POSITIVE
    if not proportional:
        return replace(slope, forms=slope.forms[:1], sign_of=None)
    own = (
        None if inside.equal(falling, slope.forms[0]) else shortest(as_written(f, inside) for f in with_means(falling))
    )
    bend = without_splits(inside, lambda known: derivative(own or slope.forms[0], x))
    is_monotone = bend is not None and not inside.signs(bend) & POSITIVE
    curvature = tidy(bend, inside) if bend is not None and is_monotone else None
    return replace(slope, forms=slope.forms[:1], sign_of=own, curvature=curvature)


def _ratio(region: Expr, height: Expr, step: Expr, inside: Facts) -> Slope:
    """`sign_of` has the sign of the ratio minus 1."""
    ratio = inside.normal(exp(add(*[term for part in step.terms for term in _spread(part)])))
    if "e" in ratio.ops:
        return Slope(region, height, (tidy(ratio, inside),), None)
    excess = one_fraction(ratio - 1, inside)
    telling = mul(ONE, *[factor for factor in excess.factors if inside.signs(factor) != POSITIVE])
    return Slope(region, height, (one_fraction(ratio, inside),), telling)


def _spread(term: Expr) -> list[Expr]:
    if term.op == "mul" and len(term.args) == 2 and term.args[0].op == "num" and term.args[1].op == "add":
        return [term.args[0] * part for part in term.args[1].args]
    return [term]
