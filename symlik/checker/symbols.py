"""The kinds of symbol that the checker adds to a document's own.

A symbol of the kernel is only a name, so each kind carries a mark that no author's name can hold. The marks are put
on and read here alone.
"""

import re
from collections.abc import Iterable

from symlik.kernel.expr import Expr, sym
from symlik.latex.commands import NAMED_LETTERS

_ESTIMATE, _OPAQUE, _DECIMAL, _SLACK, _SCALAR = "^", "?", "#", "~", "·"
_INTEGRATION = f"{_SLACK}in "
CONSTANT, SCALE = sym(f"{_SLACK}const"), sym(f"{_SLACK}scale")


def estimate(parameter: str, tag: str = "") -> Expr:
    return sym(parameter + _ESTIMATE + tag)


def estimated(name: str) -> str | None:
    """The parameter that a name is an estimate of."""
    return name.partition(_ESTIMATE)[0] if _ESTIMATE in name and not is_opaque(name) else None


def tag_of(name: str) -> str | None:
    """Which estimate it is: "" for a plain hat, MAP, or the author's own mark."""
    return name.rpartition(_ESTIMATE)[2] if _ESTIMATE in name else None


def opaque(text: str) -> str:
    """A quantity that has a name but no formula, such as P(A | B)."""
    return _OPAQUE + text


def is_opaque(name: str) -> bool:
    return name.startswith(_OPAQUE)


def decimal(digits: str) -> str:
    """A number that may have been rounded."""
    return _DECIMAL + digits


def is_decimal(name: str) -> bool:
    return name.startswith(_DECIMAL)


def digits_of(name: str) -> str:
    return name.removeprefix(_DECIMAL)


def is_slack(name: str) -> bool:
    """The unnamed constant of `+ const`, of a proportionality or of an integral."""
    return name.startswith(_SLACK)


def constant_of_integration(x: Expr) -> Expr:
    return sym(_INTEGRATION + x.value)


def integrated(names: Iterable[str]) -> list[str]:
    """The variables whose constants of integration are among these names."""
    return [name.removeprefix(_INTEGRATION) for name in names if name.startswith(_INTEGRATION)]


def label_of(name: str) -> str:
    """The first word of an opaque quantity or a slack constant."""
    return name[1:].partition(" ")[0]


def scalar(sample: str) -> str:
    """One number that goes by the letter of a sample, as x does in f(x)."""
    return sample + _SCALAR


def is_scalar(name: str) -> bool:
    return name.endswith(_SCALAR)


def unmarked(name: str) -> str:
    """The same for a sample and for its scalar."""
    return name.rstrip(_SCALAR)


def letter_of(name: str) -> str:
    return re.split(rf"[\d_{_ESTIMATE}{_SCALAR}]", name)[0]


def is_greek(name: str) -> bool:
    return letter_of(name) in NAMED_LETTERS
