"""The sections that follow an estimate: bias and variance, information, the posterior and the interval."""

from symlik.inference.estimate.properties import Properties
from symlik.writeup.passages.context import Context
from symlik.writeup.passages.properties.accuracy import state_accuracy
from symlik.writeup.passages.properties.information import state_information
from symlik.writeup.passages.properties.intervals import state_confidence
from symlik.writeup.passages.properties.posterior import state_posterior
from symlik.writeup.passages.properties.section import Section

__all__ = ["state_properties"]


def state_properties(page: Context, properties: Properties, is_full: bool = True) -> None:
    """Append those that the problem asks for."""
    problem = properties.record.problem
    section = Section(page, properties, is_full)
    if "bias" in problem.show:
        state_accuracy(section)
    if "information" in problem.show:
        state_information(section)
    if problem.prior and ("posterior" in problem.show or problem.level is not None):
        state_posterior(section)
    elif problem.level is not None:
        state_confidence(section, problem.level)
