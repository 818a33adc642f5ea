"""The posterior distribution, its mean and variance beside the other estimates, and the credible interval."""

from symlik.inference.estimate.properties.record import Lack, Marginal, Parts
from symlik.inference.estimate.properties.values import estimates_at, number_at, part_at, present
from symlik.inference.estimate.record import Estimation, explicit
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import Expr, Undefined, add, sym
from symlik.kernel.expr.conditions import TRUE, all_of, branches_of, negate
from symlik.kernel.functions import INVERSES
from symlik.kernel.prover.numbers import Number
from symlik.models.statement import Statement
from symlik.simplify.lengths import length
from symlik.writeup.page import Item
from symlik.writeup.passages.phrases import equals, law, listed, rounded, support_of
from symlik.writeup.passages.properties.intervals import in_digits, state_ends
from symlik.writeup.passages.properties.section import Section, punctuated, value_in_words

_KINDS = {
    **{name: f"a {name.lower()}" for name in ("Beta", "Gamma", "Normal", "Uniform", "Binomial", "Geometric")},
    "InverseGamma": "an inverse gamma",
    "LogNormal": "a log-normal",
    "NegativeBinomial": "a negative binomial",
    "DiscreteUniform": "a uniform",
}
_UNWIELDY = 40
_LONG = 32  # the `tidy.length` of an end that is given only in digits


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
        section.suppose(parts.guard)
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
        _state_table(section, statement, kernel, left)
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
        page.say("This is the kernel of @ distribution, so", _KINDS.get(statement.family, f"a {statement.family}"))
        page.display(r"@ \mid @ \sim @.", x, _given(section), law(statement, page.tex))
        return
    page.say("To normalise it, divide by its @", "sum" if statement.discrete else "integral")
    page.display("Z = @.", marginal.normaliser)
    section.explain(marginal.normaliser)
    if marginal.normaliser.op == "sum":
        page.tex = page.tex.naming({marginal.normaliser: "Z"})


def _state_table(section: Section, statement: Statement, kernel: Expr, left: str) -> None:
    page, x = section.page, statement.variables[0]
    page.say("Each value of @ has a weight, proportional to its prior probability times the likelihood.", x)
    page.say("Its posterior probability is its share of the total weight.")
    total = add(*[p for _, p in statement.entries])
    rows: list[list[Item]] = [[value, substitute(kernel, {x: value})] for value, _ in statement.entries]
    if not section.problem.data or not total.free <= section.data.values.keys():
        page.table([x, "weight"], *rows)
        return
    chances = [number_at(p, section.data) for _, p in statement.entries]
    digits = [f"${0 if chance.rational == 0 else rounded(chance)}$" for chance in chances]
    page.table([x, "weight", f"${left}$ on the data"], *[[*row, text] for row, text in zip(rows, digits, strict=True)])


def _general(e: Expr) -> tuple[Expr, Expr]:
    return branches_of(e)[0] if e.op == "cases" else (e, TRUE)


def _state_moments(section: Section, target: Expr, marginal: Marginal) -> None:
    page, given = section.page, _given(section)
    if isinstance(marginal.mean, Lack):
        section.state_lack("the posterior mean", marginal.mean)
        return
    if "integral" in marginal.mean.ops:
        page.say("The posterior mean and variance are integrals with no closed form here, and are found by quadrature.")
        return
    expected = page.formula(r"\operatorname{E}[@ \mid @]", target, given)
    lines = [("mean", expected, marginal.mean)]
    if not isinstance(marginal.variance, Lack) and not isinstance(marginal.second, Lack):
        if max(length(marginal.second), _UNWIELDY) < length(marginal.variance):
            lines.append(
                ("second moment", page.formula(r"\operatorname{E}[@ \mid @]", target**2, given), marginal.second)
            )
        else:
            lines.append(("variance", page.formula(r"\operatorname{Var}(@ \mid @)", target, given), marginal.variance))
    _state_together(section, lines)
    if isinstance(marginal.variance, Lack):
        section.state_lack("the posterior variance", marginal.variance)
    elif lines[-1][0] == "second moment":
        page.say("The variance is the second moment less the square of the mean.")


def _state_together(section: Section, lines: list[tuple[str, str, Expr]]) -> None:
    page, names = section.page, listed([name for name, _, _ in lines])
    page.say("The posterior @ @", names, "are" if len(lines) > 1 else "is")
    formulas = []
    for _, left, e in lines:
        value, guard = _general(e)
        proviso = "" if guard is TRUE else page.formula(r" \qquad (@)", page.tex.inline(guard))
        formulas.append(page.formula("@ = @@", left, value, proviso))
    page.aligned(*punctuated(formulas))
    section.explain(*[e for _, _, e in lines])
    for name, _, e in lines:
        untaken = TRUE
        for value, guard in branches_of(e) if e.op == "cases" else ():
            if untaken is not TRUE:
                page.say(
                    "If @, the @ is @.", section.words(all_of(untaken, guard)), name, value_in_words(value, page.tex)
                )
            untaken = all_of(untaken, negate(guard))


def _compare(section: Section, target: Expr, parts: Parts[Marginal]) -> None:
    page, plain = section.page, section.properties.without_prior
    general = plain.cases[0] if plain is not None else None
    if general is not None and general.outcome == "unique" and target in section.problem.parameters:
        value = next(choice.value for choice in explicit(general.peaks[0]) if choice.variable is target)
        if "root" not in value.ops and not any(prior.discrete for prior in section.problem.prior):
            proviso = "" if general.guard is TRUE else f" if {section.words(general.guard)}"
            joint = "joint " * (len(section.problem.parameters) > 1)
            page.say("The MAP estimate is the mode of the @posterior; without the prior,", joint)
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
    has_formula = not is_discrete and all(
        end.ops.isdisjoint(("root", *INVERSES)) and length(end) <= _LONG for end in ends
    )
    sentence = "The @ credible interval leaves @ of the posterior probability in each tail@"
    page.paragraph(sentence, section.percent, share, ":" if has_formula else ".")
    if has_formula:
        state_ends(section, target, ends, page.tex)

    def describe() -> str:
        low, high = present(part_at(parts, section.data).ends or ends)
        digits = in_digits((number_at(low, section.data), number_at(high, section.data)))
        return f"For these data the interval is ${digits}$."

    section.example(describe)
