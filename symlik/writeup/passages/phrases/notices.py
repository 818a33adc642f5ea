"""The meanings of special functions, and the notice that a derivation is unfinished."""

from symlik.kernel.expr import Expr
from symlik.kernel.functions import RECORDS
from symlik.writeup.document import Paragraph

_GLOSSARY = {
    **{name: f.glossary for name, f in RECORDS.items() if f.glossary},
    "indicator": r"$\mathbf{1}\{\cdot\}$ is $1$ where its condition holds and $0$ elsewhere",
    "ranked": r"a subscript in brackets gives the rank of a value, counted from the smallest",
    "root": r"$\operatorname{root}$ is the one point of its range at which the expression vanishes",
}


def glossary(*expressions: Expr | str) -> str:
    """A sentence that explains the special functions among these expressions or ops; empty if there are none."""
    used = frozenset[str]().union(*[{e} if isinstance(e, str) else e.ops for e in expressions])
    meanings = dict.fromkeys(meaning for op, meaning in _GLOSSARY.items() if op in used)
    return f"Here {', and '.join(meanings)}." if meanings else ""


def unproved(claim: str) -> Paragraph:
    """The notice that ends an unfinished derivation. `claim` is markup: pass an exception's text through `literal`."""
    claim = claim.strip().rstrip(".")
    return Paragraph(f"**Not proved.** The steps above hold, but the derivation stops here: {claim}.")
