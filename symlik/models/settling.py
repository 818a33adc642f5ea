"""One statement from a derivation that may split into cases on its constants.

Where the derivation finds no distribution, the constants are left out of the statement's space. An edge such as p = 1
keeps the general formula if that has a value there, since both it and the law are continuous in the constants.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.rational import expand, is_zero
from symlik.kernel.effort import Exhausted
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, ZERO, Expr, Undefined, mul, split_power
from symlik.kernel.expr.conditions import (
    TRUE,
    all_of,
    any_of,
    branches_of,
    branches_taken,
    cases,
    conjuncts,
    negate,
    whole,
)
from symlik.kernel.functions import JUMPS
from symlik.kernel.prover.cases import Branch, attempt, explore, without_splits
from symlik.kernel.prover.facts import Facts
from symlik.models.distributions import from_family, from_table
from symlik.models.families import BY_ROLES
from symlik.models.laws.densities import almost_surely
from symlik.models.laws.supports import intervals_of
from symlik.models.laws.variable import Variable
from symlik.models.statement import Statement
from symlik.simplify.guards import telling_apart
from symlik.simplify.lengths import length
from symlik.simplify.tidy import tidy

_LINEAR = frozenset({"add", "mul", "num", "sym"})
_RECIPROCALS = {"Gamma": "scale", "Exponential": "mean"}  # of a rate
_LISTED = 6  # a count with no family and so few values is a table


def settled(work: Callable[[Facts], Statement], facts: Facts) -> Statement:
    """Its space is only what the facts lack. The work raises Undefined where there is no distribution."""

    def tried(known: Facts) -> Statement | Exception:
        try:
            return work(known)
        except Exhausted:
            raise
        except (Undefined, Unsolved) as error:
            return error

    branches = [b for b in explore(facts, tried) if not b.guard or b.facts.possible()]
    branches.sort(key=lambda b: (_equations(b), isinstance(b.result, Exception)))
    if not branches:
        raise Undefined("its assumptions contradict each other")
    general = branches[0].result
    if isinstance(general, Exception):
        raise general
    kept, lacking, pieces = branches[:1], [], []
    for branch in branches[1:]:
        own = branch.result
        if attempt(partial(_serves, general, branch)):
            kept.append(branch)
        elif isinstance(own, Unsolved):
            raise own
        elif isinstance(own, Exception) or (_equations(branch) and _is_degenerate(own, general)):
            lacking.append(branch)
        elif own.support is general.support:
            pieces.append((own.density, branch))
        else:
            raise Unsolved(f"its support changes with {_names(branch)}: say under `assume` which case is meant")
    space = telling_apart([*kept, *[branch for _, branch in pieces]], lacking, facts)
    if pieces:
        density = cases(*[(own, all_of(*branch.guard)) for own, branch in pieces], (general.density, TRUE))
        family = "pmf" if general.discrete else "pdf"
        general = replace(general, family=family, arguments=(), entries=(), density=density)
    found = plainest(general, facts.given(space))
    distinct = [c for c in conjuncts(found.space) if found.entries and c.op == "ne" and not facts.proves(c)]
    return replace(found, space=all_of(space, *distinct))  # a table's formula needs its values to differ


def _is_degenerate(own: Statement, general: Statement) -> bool:
    """A measurement has become a count, or values of a table coincide."""
    return own.discrete != general.discrete or (bool(general.entries) and own.support is not general.support)


def _equations(branch: Branch[Statement | Exception]) -> int:
    return sum(condition.op == "eq" for condition in branch.guard)


def _names(branch: Branch[Statement | Exception]) -> str:
    return " and ".join(f"`{name}`" for name in sorted(all_of(*branch.guard).free))


def _serves(general: Statement, branch: Branch[Statement | Exception]) -> bool:
    own, inside = branch.result, branch.facts.given(almost_surely(general))
    if isinstance(own, Undefined) or not branch.facts.proves(general.space):
        return False
    if not inside.possible() or not inside.proves(domain(general.density)):
        return False
    if isinstance(own, Statement) and own.support is general.support:
        return is_zero(inside.normal(general.density) - inside.normal(own.density)) or _is_a_limit(general, branch)
    return _is_a_limit(general, branch)


def _is_a_limit(general: Statement, branch: Branch[Statement | Exception]) -> bool:
    """For masses, which stay a distribution in the limit."""
    is_continuous = bool(general.entries) or JUMPS.isdisjoint(general.density.ops)
    return general.discrete and is_continuous and _equations(branch) == len(branch.guard)


def plainest(statement: Statement, facts: Facts) -> Statement:
    """With its formulas tidied. A few masses are a table, and masses on 0 and 1 are a trial."""
    x, entries = statement.variables[0], statement.entries
    if statement.arguments:
        return _of_a_family(statement.family, dict(statement.arguments), x, facts)
    if statement.family == "pmf" and len(statement.variables) == 1:
        entries = attempt(lambda: Variable(statement, facts).entries) or ()
    if not entries or (len(entries) > _LISTED and not statement.entries):
        statement = _where_positive(statement, facts)
        return replace(statement, density=tidy(statement.density, facts.given(almost_surely(statement))))
    table = {value: tidy(p, facts) for value, p in entries}
    if set(table) == {ZERO, ONE}:
        return _of_a_family("Bernoulli", {"p": table[ONE]}, x, facts)
    return from_table(x, sorted(table.items(), key=lambda pair: pair[0].value if pair[0].op == "num" else 0))


def _of_a_family(name: str, arguments: dict[str, Expr], x: Expr, facts: Facts) -> Statement:
    """In the form that a textbook would choose."""
    if name == "Gamma" and arguments["shape"] is ONE and "rate" in arguments:
        name, arguments = "Exponential", {"rate": arguments["rate"]}
    if name in _RECIPROCALS and "rate" in arguments and length(1 / arguments["rate"]) < length(arguments["rate"]):
        arguments[_RECIPROCALS[name]] = 1 / arguments.pop("rate")
    values = [
        expand(e) if len(expand(e).terms) == 2 and expand(e).ops <= _LINEAR else tidy(e, facts)
        for e in arguments.values()
    ]
    found = from_family(BY_ROLES[name, tuple(arguments)], x, values)
    if not found.discrete:
        return found
    return replace(found, density=mul(*[tidy(base, facts) ** k for base, k in map(split_power, found.density.factors)]))


def _where_positive(statement: Statement, facts: Facts) -> Statement:
    """A case in which the density is 0 is no part of the support."""
    branches = branches_taken(statement.density) if statement.density.op == "cases" else []
    if all(f is not ZERO for f, _ in branches):
        return statement
    support = all_of(statement.support, *[negate(where) for f, where in branches if f is ZERO])
    support = in_intervals(support, statement, facts) if len(statement.variables) == 1 else support
    kept = [pair for pair in branches_of(statement.density) if pair[0] is not ZERO]
    return replace(statement, density=cases(*kept[:-1], (kept[-1][0], TRUE)), support=support)


def in_intervals(support: Expr, like: Statement, facts: Facts) -> Expr:
    """As plainly as it can be put, for the variable of that statement."""
    x = like.variables[0]
    parts = without_splits(facts, partial(intervals_of, support, x, like.discrete))
    return (
        all_of(whole(x) if like.discrete else TRUE, any_of(*[part.condition(x) for part in parts]))
        if parts
        else support
    )
