"""The ends that a density's support leaves out, such as 0 for an exponential. Rounded readings fall there."""

from typing import NamedTuple

from symlik.kernel.expr import Expr
from symlik.kernel.expr.conditions import MASKS, NIL, conjuncts, relation
from symlik.models.statement import Statement


class End(NamedTuple):
    variable: Expr
    point: Expr
    side: int  # -1 for a lower end
    strict: Expr  # the condition that leaves it out

    @property
    def weak(self) -> Expr:
        left, right = self.strict.args
        return relation(left, MASKS[self.strict.op] | NIL, right)


def open_ends(statement: Statement) -> list[End]:
    if statement.discrete:
        return []
    ends = []
    for strict in conjuncts(statement.support):
        if strict.op in ("lt", "gt"):
            smaller, larger = strict.args if strict.op == "lt" else strict.args[::-1]
            ends += [End(larger, smaller, -1, strict), End(smaller, larger, 1, strict)]
    names = {variable.value for variable in statement.variables}
    return [end for end in ends if end.variable in statement.variables and names.isdisjoint(end.point.free)]
