"""The meanings of special functions, and the notice that a derivation is unfinished."""

from symlik.kernel.expr import Expr
from symlik.writeup.document import Paragraph

_GLOSSARY = (
    ({"Q", "Qinv"}, r"$Q(z)$ is the probability that a standard normal variable exceeds $z$"),
    ({"gamma_p"}, r"$G_a$ is the gamma distribution function with shape $a$ and rate $1$"),
    ({"gamma_pinv"}, r"$G_a^{-1}$ is the quantile function of the gamma distribution with shape $a$ and rate $1$"),
    ({"gamma_q"}, r"$\bar{G}_a$ is the upper tail of the gamma distribution with shape $a$ and rate $1$"),
    ({"gamma_qinv"}, r"$\bar{G}_a^{-1}$ inverts the upper tail of the gamma distribution with shape $a$ and rate $1$"),
    ({"beta_i"}, r"$I_z(a, b)$ is the distribution function of $\operatorname{Beta}(a, b)$ at $z$"),
    ({"beta_inv"}, r"$I_q^{-1}(a, b)$ is the $q$-quantile of $\operatorname{Beta}(a, b)$"),
    ({"polygamma"}, r"$\psi$ is the digamma function, the derivative of $\ln \Gamma$"),
    ({"indicator"}, r"$\mathbf{1}\{\cdot\}$ is $1$ where its condition holds and $0$ elsewhere"),
    ({"ranked"}, r"a subscript in brackets gives the rank of a value, counted from the smallest"),
    ({"root"}, r"$\operatorname{root}$ is the one point of its range at which the expression vanishes"),
)


def glossary(*expressions: Expr | str) -> str:
    """A sentence that explains the special functions among these expressions or ops; empty if there are none."""
    used = frozenset[str]().union(*[{e} if isinstance(e, str) else e.ops for e in expressions])
    meanings = [meaning for ops, meaning in _GLOSSARY if not used.isdisjoint(ops)]
    return f"Here {', and '.join(meanings)}." if meanings else ""


def unproved(claim: str) -> Paragraph:
    """The notice that ends an unfinished derivation. `claim` is markup: pass an exception's text through `literal`."""
    claim = claim.strip().rstrip(".")
    return Paragraph(f"**Not proved.** The steps above hold, but the derivation stops here: {claim}.")
