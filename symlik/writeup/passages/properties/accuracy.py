"""Bias, variance and mean squared error."""

from collections.abc import Callable

from symlik.inference.estimate.properties.record import Accuracy, Lack
from symlik.inference.estimate.properties.values import number_at, part_at
from symlik.kernel.expr import INF, ONE, ZERO, Expr, is_finite
from symlik.kernel.expr.conditions import TRUE, all_of
from symlik.kernel.prover.numbers import Point
from symlik.simplify.lengths import length
from symlik.writeup.notation import ordered_product, ordered_sum, verbatim
from symlik.writeup.passages.phrases import data_in_words, equals, listed
from symlik.writeup.passages.properties.section import Section, capital, value_in_words

_Part = tuple[Expr, Expr | Lack]
_UNWIELDY = 32
_LONG = 18  # an estimator of this `tidy.length` is not written out again


def state_accuracy(section: Section) -> None:
    page, records = section.page, list(section.properties.accuracy.values())
    page.paragraph("**Bias and variance.**")
    mean = records[0].mean
    if isinstance(mean.general, Lack) and all(record.mean.general == mean.general for record in records):
        _state_no_moments(section, mean.guard, mean.general, "the moments of the estimator")
        return
    shared = [
        part for part in mean.parts[1:] if isinstance(part[1], Lack) and all(part in r.mean.parts for r in records)
    ]
    if len(records) > 1 and shared and len(shared) == len(mean.parts) - 1:
        for guard, lack in shared:
            _state_case(section, guard, [("the moments", lack)])
        section.suppose(mean.guard)
    else:
        shared = []
    for position, record in enumerate(records):
        _state_one(section, record, page.paragraph if position else page.say, shared)


def _state_no_moments(section: Section, guard: Expr, lack: Lack, subject: str) -> None:
    if lack.chance is None or lack.chance is ONE:
        section.state_lack(subject, lack, guard)
        return
    section.page.say("@ fails to exist with probability", section.on(guard, "the estimate"))
    section.page.display("@.", lack.chance)
    section.explain(lack.chance)
    section.page.say("As that is positive, the estimator has no mean, and so no bias or variance.")


def _state_one(section: Section, record: Accuracy, start: Callable[..., None], said: list[_Part]) -> None:
    page, hat = section.page, section.hat(record.target)
    mean, bias = record.mean.general, record.bias.general
    if isinstance(mean, Lack) or isinstance(bias, Lack):
        start("Now take $@$.", hat)
        lack = next(value for value in (mean, bias) if isinstance(value, Lack))
        _state_no_moments(section, record.mean.guard, lack, "its moments")
        return
    _state_estimator(section, record, start)
    guard = all_of(record.mean.guard, record.bias.guard)
    page.say("@", section.on(guard, _how(record, section.unstated(guard) is TRUE)))
    expected = rf"\operatorname{{E}}[{hat}]"
    gap = page.formula(r"\operatorname{bias}(@) = @", hat, ordered_sum(verbatim(expected), -record.target))
    if bias is ZERO:
        page.display("@ = @,", expected, mean)
        page.say("so $@$ is unbiased.", hat)
    elif not is_finite(mean):
        page.display("@ = @.", expected, mean)
    elif bias is mean - record.target and length(mean) > _LONG:
        page.display("@ = @,", expected, mean)
        page.say("and the bias is $@$.", page.tex.inline(ordered_sum(verbatim(expected), -record.target)))
    else:
        page.display(r"@ = @, \qquad @ = @.", expected, mean, gap, bias)
    section.explain(mean)
    if is_finite(mean):
        _state_spread(section, record, hat, guard, bias is ZERO)
    _state_exceptions(section, record, said)
    _state_consequences(section, record, hat)
    _state_numbers(section, record, hat)


def _state_estimator(section: Section, record: Accuracy, start: Callable[..., None]) -> None:
    page, tex, hat, estimator = section.page, section.random, section.hat(record.target), record.estimator
    statistic = record.statistic
    if statistic is not None and statistic.value is estimator and section.is_new(statistic):
        start("As a random variable,")
        section.introduce(statistic, f"${hat}$ is")
    elif estimator is None or length(estimator) > _LONG or estimator.op == "cases":
        start("Regard $@$ as a function of the random observations.", hat)
    else:
        start("As a random variable, the estimator is $@ = @$.", hat, tex.inline(estimator))
    for term, mean, variance in record.term_moments:
        subject = "Each $@$ has" if "item" in term.ops else "Here $@$ has"
        page.say(subject + " mean @ and variance @.", tex.inline(term), mean, variance)
    if statistic is not None:
        section.introduce(statistic)


def _how(record: Accuracy, stands_first: bool) -> str:
    if record.term_moments:
        return "by linearity," if stands_first else "linearity gives"
    statistic = record.statistic
    if statistic is None or statistic.account.statement is None or statistic.value.op == "sym":
        return "taking expectations gives"
    return f"{'summing' if statistic.account.statement.discrete else 'integrating'} over this distribution gives"


def _state_spread(section: Section, record: Accuracy, hat: str, known: Expr, is_unbiased: bool) -> None:
    page, spread, error = section.page, record.variance.general, record.mse.general
    guard = all_of(record.variance.guard, record.mse.guard)
    guard = TRUE if guard is known else guard
    variance, mse = rf"\operatorname{{Var}}({hat})", rf"\operatorname{{MSE}}({hat})"
    parts = rf"{variance} + \operatorname{{bias}}({hat})^2"
    if isinstance(spread, Lack) or isinstance(error, Lack):
        section.state_lack("the variance", next(e for e in (spread, error) if isinstance(e, Lack)), guard)
    elif not is_finite(spread):
        page.say("@.", section.on(guard, "its variance is infinite"))
    elif is_unbiased:
        page.say("@", section.on(guard, "its mean squared error is therefore its variance,"))
        page.display("@ = @ = @.", mse, variance, spread)
    elif record.second is not None and max(length(record.second), _UNWIELDY) < length(spread):
        second = rf"\operatorname{{E}}[{page.tex(verbatim(hat) ** 2)}]"
        page.say("@", section.on(guard, "the second moment is"))
        page.display("@ = @,", second, record.second)
        page.say(r"which gives $@ = @ - \operatorname{E}[@]^2$ and $@ = @$.", variance, second, hat, mse, parts)
    else:
        page.say("@", section.on(guard, "the variance and the mean squared error are"))
        page.aligned(page.formula("@ = @,", variance, spread), page.formula("@ = @ = @.", mse, parts, error))
    section.explain(*[e for e in (spread,) if isinstance(e, Expr)])


def _state_exceptions(section: Section, record: Accuracy, said: list[_Part]) -> None:
    by_guard: dict[Expr, list[tuple[str, Expr | Lack]]] = {}
    for subject, quantity in (("the mean", record.mean), ("the variance", record.variance)):
        for guard, value in quantity.parts[1:]:
            if (guard, value) not in said:
                by_guard.setdefault(guard, []).append((subject, value))
    if len(by_guard) == 2 and all(len(values) == 1 and values[0][1] is INF for values in by_guard.values()):
        clauses = [f"{values[0][0]} is infinite if {section.words(guard)}" for guard, values in by_guard.items()]
        section.page.say("@.", capital(", and ".join(clauses)))
        return
    for guard, values in by_guard.items():
        _state_case(section, guard, values)


def _state_case(section: Section, guard: Expr, values: list[tuple[str, Expr | Lack]]) -> None:
    known = [f"{subject} is {value_in_words(v, section.page.tex)}" for subject, v in values if not isinstance(v, Lack)]
    if known:
        section.page.say("If @, @.", section.words(guard), listed(known))
    for subject, value in values:
        if isinstance(value, Lack):
            section.state_lack(subject, value, guard)
            break


def _state_consequences(section: Section, record: Accuracy, hat: str) -> None:
    page = section.page
    if record.correction is not None:
        kind = "the multiple" if record.correction[1] is ZERO else "the shifted estimator"
        page.say("@ $@$ is unbiased.", section.on(record.mean.guard, kind), page.tex(corrected(record, hat)))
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
        given = data_in_words({name: value for name, value in data.items() if name in used} or data, tex)
        return f"With {given}, {listed(shown)}."

    section.example(describe)
