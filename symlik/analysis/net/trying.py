"""The net under the engines: before an answer is given, it is tried by a second route at a few exact witnesses.

That proves nothing. It turns a fault of an engine into `unproved`, and into a warning that fails the tests.
"""

import warnings
from collections.abc import Callable
from typing import NoReturn

from symlik.analysis.net import floats
from symlik.kernel.effort import Seconds, budget
from symlik.kernel.errors import Disagreement, Unsolved
from symlik.kernel.expr import Expr, TooLarge, Undefined
from symlik.kernel.functions.enclosures import Imprecise
from symlik.kernel.numeric.columns import Column, Values


class Caught(Unsolved):
    """The two routes disagree, so the answer is withdrawn."""


def disagree(what: str) -> NoReturn:
    """`what` says how the second route contradicts the answer, and at which values."""
    warnings.warn(f"symlik withdrew an answer, since {what}. This is a fault of symlik's", Disagreement, stacklevel=2)
    raise Caught(f"the answer that was found failed a check: {what}")


def tried(check: Callable[[], None]) -> None:
    """Run a check, which may raise Caught. One that cannot be carried out, or takes too long, says nothing."""
    try:
        with budget(Seconds.net):
            check()
    except Caught:
        raise
    except (Unsolved, Undefined, TooLarge, Imprecise):
        return


def spelt(values: Values) -> str:
    """A witness, for a message."""

    def of(value: Expr | Column) -> str:
        if isinstance(value, Column):
            return f"({', '.join(str(value[k]) for k in range(len(value)))})"
        return str(value.value) if value.op == "num" else f"{floats.value(value, {}):.6g}"

    return ", ".join(f"{name} = {of(value)}" for name, value in sorted(values.items()))
