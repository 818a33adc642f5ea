"""The formulas of an answer, as a statistician writes them."""

from dataclasses import replace

from symlik.analysis.charts.cells import Interval
from symlik.analysis.maxima.records import Choice, Peak
from symlik.inference.estimate.record import Case, explicit
from symlik.kernel.algebra.rational import expand, fraction, linear_in
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.expr import (
    AGGREGATES,
    ONE,
    ZERO,
    Expr,
    item,
    node,
)
from symlik.kernel.functions import call
from symlik.kernel.prover.facts import Facts
from symlik.simplify.lengths import length, shortest
from symlik.simplify.tidy import tidy

_WORTH_A_NAME = 5  # how much shorter a formula must get for another estimate to stand in it


def shown(e: Expr, facts: Facts) -> Expr:
    """Tidy, with the midpoint of the two middle values as the median, and the common value of equal ones as x[1]."""
    forms = [e]
    for low in e.walk() if "ranked" in e.ops else ():
        if low.op == "ranked" and low.args[4] is call("ceil", low.args[3] / 2):
            high = node("ranked", (*low.args[:4], call("floor", low.args[3] / 2) + 1))
            forms = [substitute(e, {high: 2 * node("median", low.args[:4]) - low}), e]
    common = {
        value: item(x.value, 1) for x, value in facts.equalities.items() if x.op == "item" and value.op == "least"
    }
    return substitute(shortest(tidy(form, facts) for form in forms), common)


def shown_interval(interval: Interval, facts: Facts) -> Interval:
    return replace(interval, low=shown(interval.low, facts), high=shown(interval.high, facts))


def _shown_choice(choice: Choice, facts: Facts) -> Choice:
    return replace(choice, value=shown(choice.value, facts), span=choice.span and shown_interval(choice.span, facts))


def shown_peak(peak: Peak, facts: Facts, with_height: bool = False) -> Peak:
    height = tidy(peak.height, facts) if with_height else peak.height
    return Peak(tuple(_shown_choice(choice, facts) for choice in peak.choices), height, peak.attained)


def shown_case(case: Case, facts: Facts) -> Case:
    peaks = [shown_peak(peak, facts, not case.tied) for peak in case.peaks]
    if case.tied:
        peaks = [_shortened(old, new, facts) for old, new in zip(case.peaks, peaks, strict=True)]
    searches = [
        replace(
            s, interval=shown_interval(s.interval, facts), choices=tuple(_shown_choice(c, facts) for c in s.choices)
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
