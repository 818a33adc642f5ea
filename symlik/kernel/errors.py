"""The two ways in which symlik declines to answer, and the warning that it has caught itself out."""


class InputError(ValueError):
    """A mistake in a problem, a file or the values given. The message names the place and the cause."""


class Unsolved(Exception):
    """The input is valid, but the answer could not be proved. The message names the claim left open."""


class NoValue(ArithmeticError):
    """The engine's own arithmetic gave no result. A caller sees it as Unsolved."""


class Disagreement(RuntimeWarning):
    """An answer failed its check by a second route, and was withdrawn. That is a fault of symlik, not of the input."""


InputError.__module__ = Unsolved.__module__ = Disagreement.__module__ = "symlik"  # as callers know them
