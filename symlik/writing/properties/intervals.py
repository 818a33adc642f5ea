"""Confidence intervals."""

from symlik.algebra.conditions import branches_of
from symlik.algebra.expr import Expr, is_finite
from symlik.algebra.numbers import Number
from symlik.algebra.rewrite import substitute
from symlik.derivation.properties import OBSERVED, Confidence, Lack, Parts
from symlik.derivation.property_values import interval_at, part_at
from symlik.writing.notation import Notation, applied, ordered_product
from symlik.writing.phrases import in_words, rounded
from symlik.writing.properties.section import Section, value_in_words


def state_confidence(section: Section, level: Expr) -> None:
    page, intervals = section.page, section.properties.confidence
    found = [parts.general for parts in intervals.values() if not isinstance(parts.general, Lack)]
    kind = (
        "An approximate confidence interval"
        if found and not any(own.is_exact for own in found)
        else "A confidence interval"
    )
    page.paragraph("**@.**", kind if len(intervals) == 1 else kind.partition(" ")[2].capitalize() + "s")
    for position, (name, parts) in enumerate(intervals.items()):
        target = section.properties.targets[name]
        if position:
            page.paragraph("Now take @.", target)
        if isinstance(parts.general, Lack):
            section.state_lack(page.prose("an interval for @", target), parts.general, parts.guard)
            continue
        section.suppose(parts.guard)
        _METHODS[parts.general.method](section, target, parts.general, level)
        _state_numbers(section, parts)


def _state_numbers(section: Section, parts: Parts[Confidence]) -> None:
    def describe() -> str:
        own = part_at(parts, section.data)
        ends = in_digits(interval_at(own, section.properties.record, section.data))
        return f"For these data the {'' if own.is_exact else 'approximate '}interval is ${ends}$."

    section.example(describe)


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


def _by_normal(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    page, hat = section.page, section.hat(target)
    if found.error is None or found.multiplier is None:
        return
    page.say("The estimator $@$ is normal with mean @ and the known variance @,", hat, target, found.error**2)
    page.say("so the exact @ confidence interval for @ is", section.percent, target)
    _give_or_take(section, page.tex, hat, found.multiplier, found.error)
    section.explain(found.multiplier)


def _by_student(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    page, hat = section.page, section.hat(target)
    if found.error is None or found.freedom is None or found.statistic is None:
        return
    section.introduce(found.statistic)
    name, seen = section.name_of(found.statistic)
    page.say("The estimator $@$ is normal with mean @, and is independent of $@$, so the ratio", hat, target, name)
    page.display(r"\frac{@ - @}{@}", hat, target, page.tex.naming({OBSERVED: name}).inline(found.error))
    page.say("has Student's $t$ distribution with @ degrees of freedom, whatever the parameters.", found.freedom)
    t = applied(f"t_{{{page.tex.inline(found.freedom)}}}", (1 + level) / 2)
    page.say("With @ for its @ quantile, and $@$ for the observed value of $@$,", t, (1 + level) / 2, seen, name)
    page.say("the exact @ confidence interval for @ is", section.percent, target)
    _give_or_take(section, _notation(section, found), hat, t, found.error)


def _by_invariance(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    way, tex = "an increasing" if found.rising else "a decreasing", _notation(section, found)
    section.page.say("As it is @ function of the parameter, its exact @ confidence interval is", way, section.percent)
    state_ends(section, target, _in_chi_squared(found.bounds, found, tex), tex)


def _by_large_sample(section: Section, target: Expr, found: Confidence, level: Expr) -> None:
    page, hat = section.page, section.hat(target)
    if found.multiplier is None or found.error is None:
        return
    source = "observed" if found.is_observed else "Fisher"
    page.say("No exact interval was found. In a large sample $@$ is approximately normal about @,", hat, target)
    page.say("with the variance that the inverse of the @ information gives at the estimate.", source)
    page.say("So an approximate @ confidence interval for @ is", section.percent, target)
    _give_or_take(section, page.tex.hatted(*section.problem.parameters), hat, found.multiplier, found.error)
    section.explain(found.multiplier, found.error)


_METHODS = {
    "quantiles": _by_quantiles,
    "tails": _by_tails,
    "normal": _by_normal,
    "student": _by_student,
    "invariance": _by_invariance,
    "large-sample": _by_large_sample,
}
