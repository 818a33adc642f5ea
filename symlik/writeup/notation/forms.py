"""Nodes that exist only to be printed, exactly as they stand."""

from symlik.kernel.expr import ONE, ZERO, Expr, Operand, lift, node


def ordered_sum(*terms: Operand) -> Expr:
    """The terms in this order, uncollected. Zeros are left out."""
    return _ordered("terms", ZERO, terms)


def ordered_product(*factors: Operand) -> Expr:
    """The factors side by side in this order, each in its own form. Ones are left out."""
    return _ordered("factors", ONE, factors)


def _ordered(op: str, unit: Expr, operands: tuple[Operand, ...]) -> Expr:
    parts = tuple(part for part in map(lift, operands) if part is not unit)
    return node(op, parts) if len(parts) > 1 else next(iter(parts), unit)


def ratio(top: Operand, bottom: Operand) -> Expr:
    """A fraction in which nothing cancels."""
    return lift(top) if lift(bottom) is ONE else node("ratio", (lift(top), lift(bottom)))


def verbatim(latex: str) -> Expr:
    r"""A piece of LaTeX that behaves as one symbol, such as \hat{\theta} or L(N)."""
    return node("verbatim", (), f"`{latex}")  # the mark keeps it apart from a symbol of the same name


def applied(function: str, *arguments: Operand) -> Expr:
    r"""A named function at its arguments: applied(r"\ell'", p)."""
    return node("applied", (verbatim(function), *map(lift, arguments)))


def upper_point(letter: str, *indices: Operand) -> Expr:
    r"""The value that a law exceeds with a probability, which is the last index: z_{0.025}, t_{n-1,\,\alpha/2}."""
    return node("point", (verbatim(letter), *map(lift, indices)))
