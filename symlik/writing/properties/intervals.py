"""Confidence intervals."""

from symlik.algebra.conditions import TRUE, branches_of
from symlik.algebra.expr import Expr, is_finite
from symlik.algebra.numbers import Number
from symlik.derivation.properties import Confidence, Lack, Parts
from symlik.derivation.property_values import interval_at, part_at
from symlik.writing.notation import Notation, ordered_product, verbatim
from symlik.writing.phrases import rounded
from symlik.writing.properties.section import Section, value_in_words


def state_confidence(section: Section) -> None:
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
        if parts.guard is not TRUE:
            page.say("Suppose that @.", section.words(parts.guard))
        _METHODS[parts.general.method](section, target, parts.general)
        _state_numbers(section, parts)


def _state_numbers(section: Section, parts: Parts[Confidence]) -> None:
    def describe() -> str:
        own = part_at(parts, section.data)
        ends = in_digits(interval_at(own, section.properties.record, section.data))
        return f"For these data {'it' if own.is_exact else 'the approximate interval'} is ${ends}$."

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


def state_ends(section: Section, target: Expr, ends: tuple[Expr, Expr]) -> None:
    """The box, and then the cases in which an end is something else."""
    page = section.page
    low, high = (branches_of(end)[-1][0] if end.op == "cases" else end for end in ends)
    page.boxed(r"@ \le @ \le @.", low, target, high)
    for which, end in zip(("lower", "upper"), ends, strict=True):
        for position, (value, condition) in enumerate(branches_of(end)[:-1] if end.op == "cases" else ()):
            lead = "Otherwise, if" if position else "If"
            page.say("@ @, the @ end is @.", lead, section.words(condition), which, value_in_words(value, page.tex))
    section.explain(low, high)


def _by_quantiles(section: Section, target: Expr, found: Confidence) -> None:
    page, level = section.page, section.problem.level
    if found.account is None or found.statistic is None or found.limits is None or level is None:
        return
    _recall_law(section, found)
    page.say("Leaving out @ of its probability in each tail,", (1 - level) / 2)
    statistic = section.random(found.statistic)
    page.display(r"P\!\left(@ \le @ \le @\right) = @.", found.limits[0], statistic, found.limits[1], level)
    section.explain(*found.limits)
    page.say("Solving both inequalities for @ gives the exact @ confidence interval", target, section.percent)
    state_ends(section, target, found.ends)


def _recall_law(section: Section, found: Confidence) -> None:
    account = found.account
    if account is None or found.statistic is None:
        return
    if account.statement is None or account.rule == "given" or section.has_stated(account):
        section.page.say("Use the distribution of $@$.", section.random.inline(found.statistic))
    else:
        section.state_law(account)


def _by_tails(section: Section, target: Expr, found: Confidence) -> None:
    page, level = section.page, section.problem.level
    if found.statistic is None or level is None:
        return
    _recall_law(section, found)
    random, seen = section.random.inline(found.statistic), page.tex.inline(found.statistic)
    first, second = (rf"P({random} {sign} {seen})" for sign in ((r"\ge", r"\le") if found.rising else (r"\le", r"\ge")))
    page.say("It moves @ as @ grows.", "up" if found.rising else "down", target)
    page.say(
        "The lower end is the @ at which $@$ is @, and the upper end the one at which $@$ is.",
        target,
        first,
        (1 - level) / 2,
        second,
    )
    page.say("This gives the exact @ confidence interval", section.percent)
    state_ends(section, target, found.ends)
    if any(statement.discrete for statement in section.problem.model):
        page.say("As the data are discrete, its coverage is at least @, and usually more.", section.percent)


def _give_or_take(section: Section, tex: Notation, centre: str, multiplier: Expr, error: Expr) -> None:
    section.page.boxed(r"@ \pm @.", centre, tex(ordered_product(multiplier, error)))


def _by_student(section: Section, target: Expr, found: Confidence) -> None:
    page, level = section.page, section.problem.level
    if level is None or found.centre is None or found.error is None or found.freedom is None or found.statistic is None:
        return
    hat, random = section.hat(target), section.random
    page.say(
        "The estimator $@$ is normal with mean @, and is independent of the sum of squares, so the ratio", hat, target
    )
    page.display(r"\frac{@ - @}{@}", hat, target, random(found.error))
    page.say("has Student's $t$ distribution with @ degrees of freedom, whatever the parameters.", found.freedom)
    t = rf"t_{{{page.tex.inline(found.freedom)}}}({page.tex.inline((1 + level) / 2)})"
    page.say("With $@$ for its quantile, the exact @ confidence interval for @ is", t, section.percent, target)
    _give_or_take(section, page.tex, hat, verbatim(t), found.error)


def _by_invariance(section: Section, target: Expr, found: Confidence) -> None:
    way = "increasing" if found.rising else "decreasing"
    section.page.say(
        "It is an @ function of the parameter, so it carries the ends over to the exact @ interval",
        way,
        section.percent,
    )
    state_ends(section, target, found.ends)


def _by_large_sample(section: Section, target: Expr, found: Confidence) -> None:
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
    "student": _by_student,
    "invariance": _by_invariance,
    "large-sample": _by_large_sample,
}
