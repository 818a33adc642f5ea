"""What is put to the solver beside a question: the facts and lemmas that are connected to it through shared atoms."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from symlik.kernel.expr import AGGREGATES, Expr
from symlik.kernel.expr.conditions import MASKS, any_of, difference, eq, ge, le
from symlik.kernel.memo import memo
from symlik.kernel.prover import aggregates, lemmas
from symlik.kernel.prover.solver import Clause, encode

if TYPE_CHECKING:
    from symlik.kernel.prover.facts import Facts

_MAX_ATOMS = 60


def relevant(start: Iterable[Expr], facts: Facts) -> list[Clause]:
    unused = {condition: encode(condition) for condition in facts.conditions}
    clauses = [clause for clause in unused.values() if not clause.atoms]
    atoms = list(start)
    for position, atom in enumerate(atoms):  # which grows meanwhile
        new = [encode(lemma, True) for lemma in _lemmas(atom, atoms[:position], facts)] + integrality([atom], facts)
        for condition in [condition for condition, clause in unused.items() if _bears_on(clause, atom)]:
            new.append(clause := unused.pop(condition))
            if condition.op in MASKS and len(clause.atoms) + (condition.op in ("lt", "gt", "ne")) > 1:
                new += integrality([difference(condition)], facts)
        clauses += new
        if len(atoms) < _MAX_ATOMS:
            atoms += [other for other in dict.fromkeys(a for clause in new for a in clause.atoms) if other not in atoms]
    return clauses


def _bears_on(clause: Clause, atom: Expr) -> bool:
    return atom in clause.atoms or (
        atom.op in AGGREGATES and any(aggregates.are_ordered(atom, a) for a in clause.atoms)
    )


def _lemmas(atom: Expr, earlier: list[Expr], facts: Facts) -> list[Expr]:
    if atom.op == "sym":
        return []
    found = list(lemmas.about(atom))
    for other in earlier:
        if other.args:
            found += lemmas.about_pair(atom, other) + lemmas.about_pair(other, atom)
    return found + aggregates.lemmas_for(atom, earlier, facts)


def integrality(expressions: Iterable[Expr], facts: Facts) -> list[Clause]:
    return [_not_a_small_fraction(e) for e in expressions if facts.is_whole(e)]


@memo
def _not_a_small_fraction(e: Expr) -> Clause:
    """An integer is not strictly between -1 and 0, or between 0 and 1."""
    return encode(any_of(le(e, -1), eq(e, 0), ge(e, 1)), True)
