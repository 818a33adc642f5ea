"""Which parts of an expression are random, and which of them are independent."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from symlik.algebra.expr import AGGREGATES, BINDERS, Expr, item
from symlik.algebra.facts import Facts
from symlik.algebra.rewrite import outermost, substitute
from symlik.algebra.sums import multiplied_out
from symlik.errors import Unsolved
from symlik.models.statement import Statement


class Model:
    def __init__(self, statements: Sequence[Statement], facts: Facts) -> None:
        self.statements = tuple(replace(s, size=facts.normal(s.size)) if s.size else s for s in statements)
        self._owners = {variable.value: s for s in self.statements for variable in s.variables}
        self.names = frozenset(self._owners)

    def is_random(self, e: Expr) -> bool:
        return not self.names.isdisjoint(e.free)

    def normal(self, e: Expr, facts: Facts) -> Expr:
        """The normal form on the support, with no statistic left inside a sum."""
        plain = [
            s for s in self.statements if len(s.variables) == 1 and not s.entries and s.variables[0].value in e.free
        ]
        needs_signs = not e.ops.isdisjoint(("log", "abs", "pow", "product"))
        known = facts.given(*[s.for_each(s.support) for s in plain]) if needs_signs else facts
        e = known.normal(e)
        nested = any(
            self.is_random(s) for atom in self.atoms(e) if atom.op == "sum" for s in outermost(atom.args[0], AGGREGATES)
        )
        return multiplied_out(e, known) if nested else e

    def atoms(self, e: Expr) -> list[Expr]:
        """The observations, and the aggregates of them, that e is built from."""
        if not self.is_random(e):
            return []
        if e.op in ("sym", "item") or e.op in BINDERS - {"root", "integral"}:
            return [e]
        return list(dict.fromkeys(atom for arg in e.args for atom in self.atoms(arg)))

    def sources(self, e: Expr) -> list[Statement]:
        """The statements that e depends on. One observation of a sample, such as x[2], is a statement by itself."""
        found = []
        for atom in self.atoms(e):
            owners = [self._owners[name] for name in sorted(atom.free & self.names)]
            found += [_at(owners[0], atom.args[0])] if atom.op == "item" else owners
        found = list(dict.fromkeys(found))
        names = [s.variables[0].value for s in found]
        if any(s.index is not None and names.count(s.variables[0].value) > 1 for s in found):
            raise Unsolved("no rule gives the joint law of a sample's statistic and one of its observations")
        return found

    def independent(self, parts: Iterable[Expr]) -> list[list[Expr]]:
        """The parts in groups that share no statement."""
        groups: list[tuple[set[Statement], list[Expr]]] = []
        parts = list(parts)
        for part in parts:
            own, members = set(self.sources(part)), [part]
            for group in [group for group in groups if group[0] & own]:
                groups.remove(group)
                own, members = own | group[0], group[1] + members
            groups.append((own, members))
        return [members for _, members in groups]


def _at(statement: Statement, position: Expr) -> Statement:
    if statement.index is None or not position.is_integer:
        raise Unsolved("no rule gives the law of an observation whose position is not a number")
    place = {statement.index: position}
    return replace(
        statement,
        variables=tuple(item(variable.value, position) for variable in statement.variables),
        arguments=tuple((role, substitute(value, place)) for role, value in statement.arguments),
        entries=tuple((substitute(value, place), substitute(p, place)) for value, p in statement.entries),
        density=substitute(statement.density, place),
        support=substitute(statement.support, place),
        index=None,
        size=None,
    )
