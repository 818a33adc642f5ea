"""Confidence intervals."""

from symlik.analysis.charts.cells import LINE
from symlik.inference.estimate.properties.likelihood_intervals import Intervals
from symlik.inference.estimate.properties.record import OBSERVED, Confidence, Lack, Parts
from symlik.inference.estimate.properties.values import Incompatible, part_at
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import Expr, is_finite
from symlik.kernel.expr.conditions import FALSE, branches_of
from symlik.kernel.prover.numbers import Number
from symlik.writeup.document import literal
from symlik.writeup.notation import Notation, applied, ordered_product
from symlik.writeup.passages.phrases import in_words, rounded
from symlik.writeup.passages.properties.likelihood import state_likelihood_interval
from symlik.writeup.passages.properties.section import Section, in_a_list, value_in_words


def state_confidence(section: Section, level: Expr) -> None:
    page, intervals = section.page, section.properties.confidence
    found = [parts.general for parts in intervals.values() if not isinstance(parts.general, Lack)]
    kind = (
        "An approximate confidence interval"
        if found and not any(own.is_exact for own in found)
        else "A confidence interval"
    )
    page.paragraph("**@.**", kind if len(intervals) == 1 else kind.partition(" ")[2].capitalize() + "s")
    numbers = Intervals(section.properties.record, section.data)
    by_likelihood = {name: parts for name, parts in intervals.items() if _is_by_likelihood(parts.general)}
    stated: set[Expr] = set()
    for name, parts in intervals.items():
        target, own = section.properties.targets[name], parts.general
        if name in by_likelihood:
            continue
        if stated:
            page.paragraph("Now take @.", target)
        if isinstance(own, Lack):
            section.state_lack(page.prose("an interval for @", target), own, parts.guard)
            stated.add(target)
            continue
        section.suppose(parts.guard)
        if own.source is not None and own.source[0] not in stated:
            page.say("Start with @.", own.source[0])
            _state_method(section, *own.source, level)
            stated.add(own.source[0])
        _state_method(section, target, own, level)
        _state_numbers(section, numbers, {target: parts})
        stated.add(target)
    targets = {section.properties.targets[name]: parts for name, parts in by_likelihood.items()}
    if targets:
        state_likelihood_interval(section, targets, level, is_first=not stated)
        _state_numbers(section, numbers, targets, are_named=len(intervals) > 1)


def _is_by_likelihood(found: Confidence | Lack) -> bool:
    return isinstance(found, Confidence) and found.method == "likelihood"


def _state_method(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    _METHODS[found.method](section, target, found, level)
    page, (low, high) = section.page, found.cut_to
    if is_finite(low) and is_finite(high):
        page.say("It is cut to $[@, @]$, where @ lies.", low, high, target)
    elif is_finite(low) or is_finite(high):
        side, end = ("below", low) if is_finite(low) else ("above", high)
        page.say("It is cut off at @, as @ is never @ that.", end, target, side)
    if found.empty is not FALSE and found.source is None:
        page.say("If it lies wholly outside the parameter space, then no value is compatible with the data.")


def _state_numbers(
    section: Section, numbers: Intervals, targets: dict[Expr, Parts[Confidence]], are_named: bool = False
) -> None:
    """In one sentence, and then one for each target that has no numbers."""
    page, found, failures = section.page, [], []
    kind = "interval"
    for target, parts in targets.items() if section.problem.data else ():
        name = page.prose(" for @", target) if are_named else ""
        try:
            own = part_at(parts, section.data)
            found.append(f"${in_digits(numbers.of(target, own))}${name}")
            kind = "interval" if own.is_exact else "approximate interval"
        except Incompatible:
            failures.append("the interval is empty: no value in the parameter space is compatible with them")
        except Unsolved as error:
            failures.append(f"there is no value{name}: {literal(str(error))}")
        except InputError:
            return
    if found:
        page.say("For these data the @ @.", f"{kind}s are" if found[1:] else f"{kind} is", in_a_list(found))
    for failure in failures:
        page.say("For these data @.", failure)


def in_digits(ends: tuple[Number, Number]) -> str:
    """With enough digits to tell the ends apart."""
    digits = next((count for count in range(4, 13) if ends[0].digits(count - 2) != ends[1].digits(count - 2)), 4)
    low, high = (
        str(end.rational) if end.rational is not None and end.rational.denominator == 1 else rounded(end, digits)
        for end in ends
    )
    return (
        f"{'[' if is_finite(ends[0].expression) else '('}{low}, {high}{']' if is_finite(ends[1].expression) else ')'}"
    )


def state_ends(section: Section, target: Expr, ends: tuple[Expr, Expr], tex: Notation) -> None:
    """The box, and then the cases in which an end is something else."""
    page = section.page
    low, high = (branches_of(end)[-1][0] if end.op == "cases" else end for end in ends)
    page.boxed(r"@ \le @ \le @.", tex(low), target, tex(high))
    section.explain(low, high)
    for which, end in zip(("lower", "upper"), ends, strict=True):
        for position, (value, condition) in enumerate(branches_of(end)[:-1] if end.op == "cases" else ()):
            lead = "Otherwise, if" if position else "If"
            page.say("@ @, the @ end is @.", lead, in_words(condition, tex), which, value_in_words(value, tex))


def _notation(section: Section, found: Confidence) -> Notation:
    """With the statistic's letter."""
    return section.page.tex.naming({OBSERVED: section.name_of(found.statistic)[1]} if found.statistic else {})


def _in_chi_squared(pair: tuple[Expr, Expr], found: Confidence, tex: Notation) -> tuple[Expr, Expr]:
    if found.statistic is None or found.statistic.chi_squared is None:
        return pair
    name = rf"\chi^2_{{{tex.inline(found.statistic.chi_squared[0])}}}"
    quantiles = [part for e in pair for part in e.walk() if part.op == "gamma_pinv"]
    values = {quantile: applied(name, quantile.args[1]) / 2 for quantile in quantiles}
    return substitute(pair[0], values), substitute(pair[1], values)


def _by_quantiles(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    page = section.page
    if found.statistic is None or found.limits is None:
        return
    section.introduce(found.statistic)
    name, tex = section.name_of(found.statistic)[0], _notation(section, found)
    low, high = _in_chi_squared(found.limits, found, tex)
    page.say("Leaving out @ of the probability in each tail of $@$ gives", (1 - level) / 2, name)
    page.display(r"P\!\left(@ \le @ \le @\right) = @.", low, name, high, level)
    page.say(r"Here $\chi^2_k(q)$ is the $q$ quantile with $k$ degrees of freedom." * (low is not found.limits[0]))
    section.explain(low, high)
    page.say("Solving both inequalities for @, with $@$ the observed value of $@$,", target, tex(OBSERVED), name)
    page.say("gives the exact @ confidence interval", section.percent)
    state_ends(section, target, _in_chi_squared(found.bounds, found, tex), tex)


def _by_tails(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    page = section.page
    if found.statistic is None:
        return
    section.introduce(found.statistic)
    name, seen = section.name_of(found.statistic)
    first, second = (rf"P({name} {sign} {seen})" for sign in ((r"\ge", r"\le") if found.rising else (r"\le", r"\ge")))
    page.say("The larger @ is, the @ $@$ tends to be.", target, "larger" if found.rising else "smaller", name)
    page.say(
        "So for the observed $@$, take as the lower end the @ at which $@$ is @,", seen, target, first, (1 - level) / 2
    )
    page.say("and as the upper end the one at which $@$ is @.", second, (1 - level) / 2)
    is_discrete = any(statement.discrete for statement in section.problem.model)
    coverage = ", whose coverage is at least that, and usually more, as the data are discrete:" * is_discrete
    page.say("This is the exact @ confidence interval@", section.percent, coverage)
    state_ends(section, target, found.bounds, _notation(section, found))


def _give_or_take(section: Section, tex: Notation, centre: str, multiplier: Expr, error: Expr) -> None:
    section.page.boxed(r"@ \pm @.", centre, tex(ordered_product(multiplier, error)))


def _centre(section: Section, target: Expr, found: Confidence) -> tuple[str, str]:
    """A pivot's estimator and its value. It is written out where the space has an edge, at which the estimate stops."""
    if found.centre is None or found.cut_to == LINE:
        return (_estimate(section, target),) * 2
    return section.random.inline(found.centre), section.page.tex.inline(found.centre)


def _estimate(section: Section, target: Expr) -> str:
    if target.op == "sym":
        return section.hat(target)
    return section.page.tex.hatted(*section.problem.parameters).inline(target)


def _by_normal(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    if found.error is None or found.multiplier is None:
        return
    page, (hat, value) = section.page, _centre(section, target, found)
    page.say("The estimator $@$ is normal with mean @ and the known variance @,", hat, target, found.error**2)
    page.say("so the exact @ confidence interval for @ is", section.percent, target)
    _give_or_take(section, page.tex, value, found.multiplier, found.error)
    section.explain(found.multiplier)


def _by_student(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    if found.error is None or found.freedom is None or found.statistic is None:
        return
    page, (hat, value) = section.page, _centre(section, target, found)
    section.introduce(found.statistic)
    name, seen = section.name_of(found.statistic)
    page.say("The estimator $@$ is normal with mean @, and is independent of $@$, so the ratio", hat, target, name)
    truth = page.tex.inline(target)
    truth = rf"\left({truth}\right)" if target.op == "add" or truth.startswith("-") else truth
    page.display(r"\frac{@ - @}{@}", hat, truth, page.tex.naming({OBSERVED: name}).inline(found.error))
    page.say("has Student's $t$ distribution with @ degrees of freedom, whatever the parameters.", found.freedom)
    t = applied(f"t_{{{page.tex.inline(found.freedom)}}}", (1 + level) / 2)
    page.say("With @ for its @ quantile, and $@$ for the observed value of $@$,", t, (1 + level) / 2, seen, name)
    page.say("the exact @ confidence interval for @ is", section.percent, target)
    _give_or_take(section, _notation(section, found), value, t, found.error)


def _by_invariance(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    page, tex = section.page, _notation(section, found)
    if found.source is None:
        return
    source = found.source[0]
    if not found.turns:
        way = "an increasing" if found.rising else "a decreasing"
        page.say("As @ is @ function of @, its exact @ confidence interval is", target, way, source, section.percent)
        state_ends(section, target, _in_chi_squared(found.bounds, found, tex), tex)
        return
    turns = " and ".join(page.prose("$@ = @$", source, turn) for turn in found.turns)
    page.say("Whenever the interval for @ holds the true value, so does its image under @.", source, target)
    page.say("So the least and the greatest value of @ on it are the ends of a confidence interval", target)
    page.say("whose coverage is at least @. The function is not monotone:", section.percent)
    page.say("compare its values at the two ends with those near @, if the interval reaches there.", turns)


def _by_wald(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    page, hat = section.page, _estimate(section, target)
    if found.multiplier is None or found.error is None:
        return
    source = "observed" if found.is_observed else "Fisher"
    page.say("In a large sample $@$ is approximately normal about @,", hat, target)
    page.say("with the variance that the inverse of the @ information gives at the estimate.", source)
    page.say("So the Wald interval for @, an approximate @ confidence interval, is", target, section.percent)
    _give_or_take(section, page.tex.hatted(*section.problem.parameters), hat, found.multiplier, found.error)
    section.explain(found.multiplier, found.error)


_METHODS = {
    "quantiles": _by_quantiles,
    "tails": _by_tails,
    "normal": _by_normal,
    "student": _by_student,
    "invariance": _by_invariance,
    "wald": _by_wald,
}
