"""A function of which nothing is known, so that no rule applies to it."""

from typing import NoReturn

from symlik.kernel.errors import Unsolved
from symlik.kernel.functions.record import Function, Latex, define, everywhere

UNKNOWN = "an unknown function"
ONLY_MOMENTS = "only the mean and the variance of the distribution are known"


def _no_value(*_: object) -> NoReturn:
    raise Unsolved(ONLY_MOMENTS)


define(Function(name=UNKNOWN, arity=3, domain=everywhere, ball=_no_value, latex=Latex("g")))
