"""The two ways in which symlik declines to answer."""


class InputError(ValueError):
    """A mistake in a problem, a file or the values given. The message names the place and the cause."""


class Unsolved(Exception):
    """The input is valid, but the answer could not be proved. The message names the claim left open."""
