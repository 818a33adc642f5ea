"""Bias, variance and mean squared error."""

from collections.abc import Callable

from symlik.algebra.conditions import TRUE, all_of
from symlik.algebra.expr import ONE, ZERO, Expr, is_finite
from symlik.algebra.numbers import Point
from symlik.algebra.tidy import length
from symlik.derivation.properties import Accuracy, Lack, Parts
from symlik.derivation.property_values import number_at, part_at
from symlik.writing.notation import ordered_product, ordered_sum, verbatim
from symlik.writing.phrases import data_in_words, equals, listed
from symlik.writing.properties.section import Section, capital, value_in_words

_LONG = 16  # an estimator of this `tidy.length` is not written out again


def state_accuracy(section: Section) -> None:
    page, records = section.page, list(section.properties.accuracy.values())
    page.paragraph("**Bias and variance.**")
    first = records[0].mean.general
    if isinstance(first, Lack) and all(record.mean.general == first for record in records):
        _state_no_moments(section, records[0].mean, first, "the moments of the estimator")
        return
    for position, record in enumerate(records):
        _state_one(section, record, position > 0)


def _state_no_moments(section: Section, mean: Parts[Expr], lack: Lack, subject: str) -> None:
    if lack.chance is None or lack.chance is ONE:
        section.state_lack(subject, lack, mean.guard)
        return
    lead = "There" if mean.guard is TRUE else f"If {section.words(mean.guard)}, there"
    section.page.say("@ is no estimate with probability", lead)
    section.page.display("@ > 0,", lack.chance)
    section.page.say("so the estimator has no mean, and no bias or variance.")
    section.explain(lack.chance)


def _state_one(section: Section, record: Accuracy, is_further: bool) -> None:
    page, hat = section.page, section.hat(record.target)
    mean, bias = record.mean.general, record.bias.general
    start = page.paragraph if is_further else page.say
    if isinstance(mean, Lack) or isinstance(bias, Lack):
        start("For $@$:", hat)
        _state_no_moments(
            section,
            record.mean,
            mean if isinstance(mean, Lack) else Lack("open", "the bias has no formula"),
            "its moments",
        )
        return
    if record.estimator is not None:
        _state_estimator(section, record, record.estimator, start)
    guard = all_of(record.mean.guard, record.bias.guard)
    page.say("@@", _how(section, record), section.provided(guard) or _comma(record))
    expected = rf"\operatorname{{E}}[{hat}]"
    if bias is ZERO:
        page.display("@ = @,", expected, mean)
        page.say("so $@$ is unbiased.", hat)
    elif is_finite(mean):
        gap = ordered_sum(verbatim(expected), -record.target)
        page.display(r"@ = @, \qquad \operatorname{bias}(@) = @ = @.", expected, mean, hat, gap, bias)
    else:
        page.display("@ = @.", expected, mean)
    section.explain(mean)
    if is_finite(mean):
        _state_spread(section, record, hat, guard, bias is ZERO)
    _state_exceptions(section, record)
    _state_consequences(section, record, hat)
    _state_numbers(section, record, hat)


def _state_estimator(section: Section, record: Accuracy, estimator: Expr, start: Callable[..., None]) -> None:
    page, tex, hat = section.page, section.random, section.hat(record.target)
    if length(estimator) > _LONG or estimator.op == "cases":
        start("Take $@$ as a function of the random observations.", hat)
    else:
        start("As a random variable, the estimator is $@ = @$.", hat, tex.inline(estimator))
    for term, mean, variance in record.term_moments:
        subject = "Each $@$ has" if "item" in term.ops else "Here $@$ has"
        page.say(subject + " mean @ and variance @.", tex.inline(term), mean, variance)
    if record.account is not None and not record.term_moments:
        section.state_law(record.account)


def _how(section: Section, record: Accuracy) -> str:
    if record.term_moments or record.account is None or record.account.statement is None:
        return "Hence" if record.term_moments else "Taking expectations"
    return "Summing over this distribution" if record.account.statement.discrete else "Integrating against this density"


def _comma(record: Accuracy) -> str:
    return "" if record.term_moments else ","


def _state_spread(section: Section, record: Accuracy, hat: str, known: Expr, is_unbiased: bool) -> None:
    page, spread, error = section.page, record.variance.general, record.mse.general
    guard = all_of(record.variance.guard, record.mse.guard)
    if isinstance(spread, Lack) or isinstance(error, Lack):
        lack = spread if isinstance(spread, Lack) else error
        section.state_lack("the variance", lack if isinstance(lack, Lack) else Lack("open", ""), record.variance.guard)
        return
    lead = "" if guard in (known, TRUE) else f"if {section.words(guard)}, "
    if not is_finite(spread):
        page.say("@.", capital(f"{lead}its variance is infinite"))
        return
    variance, mse = rf"\operatorname{{Var}}({hat})", rf"\operatorname{{MSE}}({hat})"
    if is_unbiased:
        page.say("@", capital(f"{lead}its mean squared error is therefore its variance,"))
        page.display("@ = @ = @.", mse, variance, spread)
    else:
        page.say("@", capital(f"{lead}the variance and the mean squared error are"))
        squared = rf"\operatorname{{bias}}({hat})^2"
        page.aligned(
            page.formula("@ = @,", variance, spread), page.formula("@ = @ + @ = @.", mse, variance, squared, error)
        )
    section.explain(spread)


def _state_exceptions(section: Section, record: Accuracy) -> None:
    said = set()
    for subject, quantity in (("the mean", record.mean), ("the variance", record.variance)):
        for guard, value in quantity.parts[1:]:
            if not isinstance(value, Lack):
                section.page.say(
                    "If @, @ is @.", section.words(guard), subject, value_in_words(value, section.page.tex)
                )
            elif (guard, value) not in said:
                section.state_lack("the moments" if quantity is record.mean else subject, value, guard)
                said.add((guard, value))


def _state_consequences(section: Section, record: Accuracy, hat: str) -> None:
    page = section.page
    if record.correction is not None:
        lead = "The" if record.mean.guard is TRUE else f"If {section.words(record.mean.guard)}, the"
        kind = "multiple" if record.correction[1] is ZERO else "shifted estimator"
        page.say("@ @ @ is unbiased.", lead, kind, corrected(record, hat))
    if record.consistent_in is not None:
        page.say(
            r"The mean squared error tends to $0$ as $@ \to \infty$, so $@$ is consistent.", record.consistent_in, hat
        )


def corrected(record: Accuracy, hat: str) -> Expr:
    multiple, shift = record.correction or (ONE, ZERO)
    return ordered_sum(ordered_product(multiple, verbatim(hat)), shift)


def _state_numbers(section: Section, record: Accuracy, hat: str) -> None:
    """Only where the data give true values of the parameters."""
    data, tex = section.problem.data, section.page.tex
    if not any(x.value in data for x in section.problem.parameters):
        return

    def describe() -> str:
        point = Point(data)
        named = {"bias": record.bias, "Var": record.variance, "MSE": record.mse}
        values = {name: number_at(part_at(quantity, point), point) for name, quantity in named.items()}
        shown = [rf"$\operatorname{{{name}}}({hat}) {equals(value, tex)}$" for name, value in values.items()]
        used = frozenset().union(*[value.expression.free for value in values.values()])
        return f"With {data_in_words({name: value for name, value in data.items() if name in used} or data, tex)}, {listed(shown)}."

    section.example(describe)
