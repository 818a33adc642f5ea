"""A fraction or a slash that is a derivative."""

from symlik.latex.reading.syntax import EMPTY, Node, Unread, term

_D = (Node("name", "d"), Node("name", "partial"))


def with_slashed_derivative(factors: list[Node]) -> list[Node]:
    """dL/dp and d/dp."""
    for at, factor in enumerate(factors[:-2]):
        if factor.kind == "slash" and factors[at + 1] in _D:
            start = next(
                (k for k in range(at) if factors[k] in _D or (factors[k].kind == "sup" and factors[k].args[0] in _D)),
                None,
            )
            if start is not None and (found := as_derivative(term(factors[start:at]), term(factors[at + 1 : at + 3]))):
                return [*factors[:start], found, *factors[at + 3 :]]
    return factors


def as_derivative(top: Node, bottom: Node) -> Node | None:
    """Leibniz's notation: d/dx, df/dx, d^2 f/dx^2 and d^2 f/dx dy."""
    (head, *operand), order = top.factors, 1
    if head.kind == "sup" and head.args[1].text in ("1", "2", "3", "4"):
        head, order = head.args[0], int(head.args[1].text)
    marks, variables = bottom.factors[::2], bottom.factors[1::2]
    if head not in _D or not variables or len(marks) != len(variables) or any(mark not in _D for mark in marks):
        return None
    if len(variables) == 1 and variables[0].kind == "sup" and variables[0].args[1] == Node("number", str(order)):
        variables = (variables[0].args[0],) * order
    if len(variables) != order:
        raise Unread("the orders above and below a derivative differ")
    return Node("derivative", "", (term(operand) if operand else EMPTY, *variables))
