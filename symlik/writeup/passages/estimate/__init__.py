"""The write-up of an estimation: the model, the likelihood, the general case, the exceptions and the answer."""

from symlik.inference.estimate.properties import Properties
from symlik.inference.estimate.record import Estimation
from symlik.kernel.expr.conditions import TRUE
from symlik.kernel.prover.numbers import Point
from symlik.writeup.document import Detail, Document, literal
from symlik.writeup.passages.estimate.answer import state_answer, state_functions, state_repeats
from symlik.writeup.passages.estimate.example import refusal, work_example
from symlik.writeup.passages.estimate.exceptions import state_exceptions
from symlik.writeup.passages.estimate.opening import open_problem, state_logarithm
from symlik.writeup.passages.estimate.stages import argue
from symlik.writeup.passages.estimate.voice import Voice, sentence
from symlik.writeup.passages.phrases import in_words, listed, unproved
from symlik.writeup.passages.properties import state_properties

__all__ = ["refusal", "write_up"]


def write_up(
    record: Estimation, detail: Detail = "full", properties: Properties | None = None, data: Point | None = None
) -> Document:
    """`properties` and `data` let a caller share what has been worked out already."""
    voice = Voice(record, detail)
    page = voice.page
    page.authored(record.problem.statement)
    if record.parts:
        _derive_apart(voice)
    else:
        _derive(voice)
    work_example(voice, data or Point(record.problem.data))
    state_properties(page, properties or Properties(record), voice.is_full)
    return page.document()


def _derive(voice: Voice) -> None:
    record = voice.record
    open_problem(voice)
    if record.arguments and record.arguments[0].stages:
        argue(voice, record.arguments[0])
        state_exceptions(voice)
        state_answer(voice)
    elif record.arguments:
        state_logarithm(voice)
    for case in record.cases:
        if case.unproved is not None:
            where = "" if case.guard is TRUE else f"if {in_words(case.guard, voice.page.tex)}, "
            voice.page.add(unproved(where + literal(case.unproved)))


def _derive_apart(voice: Voice) -> None:
    """Each factor in turn. Those that repeat an earlier one under other names get only their answers."""
    page = voice.page
    parts = voice.record.parts
    what = "group of parameters" if any(len(part.problem.parameters) > 1 for part in parts) else "parameter"
    page.paragraph(
        "@ is a product with one factor for each @, and no condition links one factor with another.",
        sentence(voice.subject),
        what,
    )
    page.say("So maximise each factor on its own, and write $@$ for the one at hand.", voice.letter)
    for position, part in enumerate(parts):
        if part.repeats is None:
            own = voice.about(part)
            own.page.paragraph("**The factor in @.**", listed([page.prose("@", x) for x in part.problem.parameters]))
            _derive(own)
            page.add(*own.page.blocks)
        if repeats := [other for other in parts if other.repeats == position]:
            state_repeats(voice, repeats)
    state_functions(voice)
