"""The worked example, and the reason why some values are refused."""

from symlik.algebra.expr import Expr, Undefined
from symlik.algebra.numbers import Point
from symlik.algebra.rewrite import substitute
from symlik.derivation.estimate_values import Maximisers, maximisers
from symlik.derivation.estimates import Estimation, Requirement
from symlik.errors import Unsolved
from symlik.writing import formats
from symlik.writing.document import Document, Paragraph, literal
from symlik.writing.estimation.exceptions import consequence
from symlik.writing.estimation.voice import Voice
from symlik.writing.phrases import data_in_words, equals, in_words, listed, notation_for, rounded


def refusal(requirement: Requirement, record: Estimation) -> str:
    need = in_words(requirement.condition, notation_for(record.problem))
    text = {
        "assumed": f"these values are outside the problem, which requires that {need}",
        "possible": f"these data are impossible under the model, which requires that {need}",
        "proviso": f"the derivation covers only the case that {need}",
    }[requirement.kind]
    return " ".join(formats.to_text(Document(blocks=(Paragraph(text),))).split())


def work_example(voice: Voice) -> None:
    record, page = voice.record, voice.page
    data = {
        name: value for name, value in record.problem.data.items() if not any(x.value == name for x in voice.parameters)
    }
    if not data or not record.inputs <= data.keys():
        return
    point = Point(data)
    page.paragraph("**Example.** With @,", data_in_words(data, page.tex))
    try:
        found = maximisers(record, point)
        if found is not None:
            _state(found, point, voice)
    except Unsolved as error:
        page.say("the estimate could not be certified: @.", literal(str(error)))


def _state(found: Maximisers, point: Point, voice: Voice) -> None:
    page = voice.page
    if found.outcome == "none":
        own = next((a for a in voice.record.arguments if a.stages and point.holds(a.guard)), None)
        is_known = own is not None and own.stages[-1].ascent.tied
        page.say(
            "@.",
            consequence(own, voice) if own and is_known else "the supremum is not attained, so there is no estimate",
        )
        return
    options = []
    for peak in found.peaks:
        parts = []
        values = {choice.variable: choice.value for choice in peak.choices}
        for choice in sorted(peak.choices, key=lambda choice: voice.parameters.index(choice.variable)):
            if choice.span is None:
                parts.append(_value(choice.variable, choice.value, point, voice))
            else:
                ends = [_end(end, point, voice) for end in (choice.span.low, choice.span.high)]
                parts.append(f"${voice.hat(choice.variable)}$ may be any value from ${ends[0]}$ to ${ends[1]}$")
        for _, function in voice.record.problem.functions:
            try:
                parts.append(_value(function, substitute(function, values), point, voice))
            except Undefined:
                parts.append(page.prose("@ is undefined", function))
        options.append(listed(parts))
    lead = "" if found.outcome == "unique" else "the maximum is not unique: "
    page.say("@@.", lead or "this gives ", ", or ".join(options))


def _value(target: Expr, value: Expr, point: Point, voice: Voice) -> str:
    return f"${voice.hat(target)} {equals(point.number(value), voice.page.tex)}$"


def _end(end: Expr, point: Point, voice: Voice) -> str:
    number = point.number(end)
    text = equals(number, voice.page.tex)
    return text.split("=")[-1].strip() if "approx" not in text else rounded(number)
