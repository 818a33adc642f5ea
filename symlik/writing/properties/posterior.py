"""The posterior distribution, its mean and variance beside the other estimates, and the credible interval."""

from symlik.algebra.conditions import TRUE
from symlik.algebra.expr import Expr, Undefined, sym
from symlik.algebra.numbers import Number
from symlik.algebra.rewrite import substitute
from symlik.algebra.tidy import length
from symlik.derivation.estimates import Estimation, explicit
from symlik.derivation.properties import Lack, Marginal, Parts
from symlik.derivation.property_values import estimates_at, number_at, part_at, present
from symlik.errors import Unsolved
from symlik.models.statement import Statement
from symlik.writing.phrases import equals, law, listed, support_of
from symlik.writing.properties.intervals import in_digits, state_ends
from symlik.writing.properties.section import Section

_LONG = 45  # the `tidy.length` of an end that is given only in digits


def state_posterior(section: Section) -> None:
    page = section.page
    page.paragraph("**The posterior.**")
    for position, (name, parts) in enumerate(section.properties.posterior.items()):
        target, marginal = section.properties.targets[name], parts.general
        if position:
            page.paragraph("Now take @.", target)
        if isinstance(marginal, Lack):
            section.state_lack(page.prose("the posterior of @", target), marginal, parts.guard)
            continue
        if parts.guard is not TRUE:
            page.say("Suppose that @.", section.words(parts.guard))
        if marginal.statement is not None and marginal.kernel is not None:
            _state_distribution(section, marginal, marginal.statement, marginal.kernel)
        if "posterior" in section.problem.show:
            _state_moments(section, target, marginal)
            _compare(section, target, parts)
        if marginal.ends is not None:
            _state_credible(section, target, marginal.ends, parts)


def _given(section: Section) -> str:
    names = [sym(variable.value) for statement in section.problem.model for variable in statement.variables]
    return ", ".join(map(section.page.tex, names)) or r"\text{data}"


def _state_distribution(section: Section, marginal: Marginal, statement: Statement, kernel: Expr) -> None:
    page, x = section.page, statement.variables[0]
    left = page.formula(r"\pi(@ \mid @)", x, _given(section))
    if statement.entries:
        page.say("Divide the prior times the likelihood at each value of @ by their total", x)
        page.display("Z = @.", marginal.normaliser or "")
        page.tex = page.tex.naming(
            {marginal.normaliser: "Z"} if marginal.normaliser and marginal.normaliser.op == "add" else {}
        )
        page.table([x, f"${left}$"], *statement.entries)
        return
    others = [page.prose("@", other) for other in section.problem.parameters if other is not x]
    page.say(
        "With @ integrated out, the posterior is" if others else "As a function of @, the posterior is",
        listed(others) or x,
    )
    support = support_of(statement, page.tex)
    page.display(
        r"@ \propto @@", left, kernel, rf", \qquad {support}" + "." * (not support.endswith("dots")) if support else "."
    )
    if marginal.normaliser is None:
        page.say("This is the kernel of a known @, so", "mass function" if statement.discrete else "density")
        page.display(r"@ \mid @ \sim @.", x, _given(section), law(statement, page.tex))
        return
    page.say("To normalise it, divide by its @", "sum" if statement.discrete else "integral")
    page.display("Z = @.", marginal.normaliser)
    section.explain(marginal.normaliser)
    if marginal.normaliser.op in ("integral", "sum"):
        page.tex = page.tex.naming({marginal.normaliser: "Z"})


def _state_moments(section: Section, target: Expr, marginal: Marginal) -> None:
    page, given = section.page, _given(section)
    mean, variance = marginal.mean, marginal.variance
    if isinstance(mean, Lack):
        section.state_lack("the posterior mean", mean)
        return
    expected = page.formula(r"\operatorname{E}[@ \mid @]", target, given)
    if isinstance(variance, Lack):
        page.say("The posterior mean is")
        page.display("@ = @.", expected, mean)
        section.state_lack("the posterior variance", variance)
        return
    page.say("The posterior mean and variance are")
    spread = page.formula(r"\operatorname{Var}(@ \mid @)", target, given)
    page.aligned(page.formula("@ = @,", expected, mean), page.formula("@ = @.", spread, variance))
    section.explain(mean, variance)


def _compare(section: Section, target: Expr, parts: Parts[Marginal]) -> None:
    page, plain = section.page, section.properties.without_prior
    general = plain.cases[0] if plain is not None else None
    if general is not None and general.outcome == "unique" and target in section.problem.parameters:
        value = next(choice.value for choice in explicit(general.peaks[0]) if choice.variable is target)
        if "root" not in value.ops:
            proviso = "" if general.guard is TRUE else f" if {section.words(general.guard)}"
            page.say("The MAP estimate is the mode of the posterior; without the prior,")
            page.say("the maximum-likelihood estimate is $@ = @$@.", page.tex.hat(target, "ML"), value, proviso)

    def describe() -> str:
        marginal, tex = part_at(parts, section.data), page.tex
        mean, variance = (number_at(present(e), section.data) for e in (marginal.mean, marginal.variance))
        records = {"ML": plain, "MAP": section.properties.record}
        found = {name: _estimate(record, target, section) for name, record in records.items() if record is not None}
        beside = listed([f"${tex.hat(target, name)} {equals(v, tex)}$" for name, v in found.items() if v is not None])
        given = _given(section)
        numbers = page.prose(
            r"$\operatorname{E}[@ \mid @] @$ and $\operatorname{Var}(@ \mid @) @$",
            *(target, given, equals(mean, tex), target, given, equals(variance, tex)),
        )
        return f"For these data {numbers}" + (f", beside {beside}." if beside else ".")

    section.example(describe)


def _estimate(record: Estimation, target: Expr, section: Section) -> Number | None:
    try:
        return section.data.number(substitute(target, estimates_at(record, section.data)))
    except (Unsolved, Undefined):
        return None


def _state_credible(section: Section, target: Expr, ends: tuple[Expr, Expr] | Lack, parts: Parts[Marginal]) -> None:
    page, level = section.page, section.problem.level
    if isinstance(ends, Lack):
        section.state_lack("the credible interval", ends)
        return
    is_discrete = any(
        statement.discrete for statement in section.problem.prior if any(map(target.has, statement.variables))
    )
    share = page.prose("at most @" if is_discrete else "@", (1 - level) / 2 if level else "")
    has_formula = not is_discrete and all("root" not in end.ops and length(end) <= _LONG for end in ends)
    sentence = "The @ credible interval leaves @ of the posterior probability in each tail@"
    page.paragraph(sentence, section.percent, share, ":" if has_formula else ".")
    if has_formula:
        state_ends(section, target, ends)

    def describe() -> str:
        low, high = present(part_at(parts, section.data).ends or ends)
        return f"For these data it is ${in_digits((number_at(low, section.data), number_at(high, section.data)))}$."

    section.example(describe)
