"""The write-up of an estimation: the model, the likelihood, the general case, the exceptions and the answer."""

from symlik.algebra.conditions import TRUE
from symlik.algebra.numbers import Point
from symlik.derivation.estimates import Estimation
from symlik.estimation.properties import Properties
from symlik.writing.document import Detail, Document, literal
from symlik.writing.estimation.answer import state_answer
from symlik.writing.estimation.example import refusal, work_example
from symlik.writing.estimation.exceptions import state_exceptions
from symlik.writing.estimation.opening import open_problem, state_logarithm
from symlik.writing.estimation.stages import argue
from symlik.writing.estimation.voice import Voice
from symlik.writing.phrases import in_words, unproved
from symlik.writing.properties import state_properties

__all__ = ["refusal", "write_up"]


def write_up(
    record: Estimation, detail: Detail = "full", properties: Properties | None = None, data: Point | None = None
) -> Document:
    """`properties` and `data` let a caller share what has been worked out already."""
    voice = Voice(record, detail)
    page = voice.page
    page.authored(record.problem.statement)
    open_problem(voice)
    if record.arguments and record.arguments[0].stages:
        argue(voice, record.arguments[0])
        state_exceptions(voice)
        state_answer(voice)
    elif record.arguments:
        state_logarithm(voice)
    for case in record.cases:
        if case.unproved is not None:
            where = "" if case.guard is TRUE else f"if {in_words(case.guard, page.tex)}, "
            page.add(unproved(where + literal(case.unproved)))
    work_example(voice, data or Point(record.problem.data))
    state_properties(page, properties or Properties(record), voice.is_full)
    return page.document()
