"""The law of a statistic: take off the functions around it, and add up its independent parts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce

from symlik.analysis.charts.cells import REALS, Interval
from symlik.analysis.integrals.terms import line_of
from symlik.kernel.algebra.rational import cancel, collect
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import fallible
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import ONE, ZERO, Expr, add, fresh, mul, partition, split_power
from symlik.kernel.expr.conditions import gt, lt, whole
from symlik.kernel.prover.cases import explore
from symlik.kernel.prover.facts import Facts
from symlik.models.distributions import from_family
from symlik.models.families import BY_ROLES
from symlik.models.laws.classical import Classical
from symlik.models.laws.closures import Member, joined, law_of_member, sample_total
from symlik.models.laws.finite import Finite, convolved, gathered
from symlik.models.laws.law import Account, Law
from symlik.models.laws.maps import Conditioned, Extreme, OrderStatistic, added, transformed
from symlik.models.laws.model import Model
from symlik.models.laws.quadratic import normal_form_member
from symlik.models.laws.quotients import as_a_quotient
from symlik.models.laws.residuals import excesses
from symlik.models.laws.terms import (
    Derived,
    as_binomial,
    repeated,
    sample_law,
    sample_member,
    term_law,
    term_member,
    varies,
)
from symlik.models.laws.unlike import unlike_sum
from symlik.models.laws.variable import VALUE, Variable
from symlik.models.statement import Statement


def law_of(statistic: Expr, statements: Sequence[Statement], facts: Facts) -> Law:
    model = Model(statements, facts)
    return law_in(model, model.normal(statistic, facts), facts)


def law_in(model: Model, e: Expr, facts: Facts) -> Law:
    """Of an expression in the model's normal form."""
    if not model.is_random(e):
        return Finite(((e, ONE),), Account("given", e), facts)
    core, outer = core_of(model, e)
    found = _of_core(model, core, facts)
    return transformed(_as_law(found, facts), outer, VALUE, facts)


def core_of(model: Model, e: Expr) -> tuple[Expr, Expr]:
    """(S, g) with e = g(S), where g calls S by the symbol VALUE, and S is as simple as can be seen."""
    atoms = model.atoms(e)
    if len(atoms) == 1:
        return atoms[0], substitute(e, {atoms[0]: VALUE})
    for form in (e, cancel(e)):
        fixed, random = partition(form.args, model.names)
        if len(random) == 1 and form.op != "root":
            core, outer = core_of(model, random[0])
            return core, substitute(form, {random[0]: outer})
        if form.op == "add" and fixed:
            core, outer = core_of(model, add(*random))
            return core, outer + add(*fixed)
        if form.op == "mul" and len({split_power(f)[1] for f in random}) == 1 and fixed:
            return mul(*random), mul(*fixed) * VALUE
    return e, VALUE


def _as_law(found: Law | Derived, facts: Facts) -> Law:
    if isinstance(found, Law):
        return found
    account = found.account
    return law_of_member(found.member, account.statistic, account.rule, account.parts, facts)


def _of_core(model: Model, e: Expr, facts: Facts) -> Law | Derived:
    sources = model.sources(e)
    if len(sources) == 1:
        return _of_one_statement(model, e, sources[0], facts)
    if (share := of_a_share(model, e, facts)) is not None:
        return share
    weights = collect(e, model.names)
    groups = model.independent(c * monomial for monomial, c in weights.items() if monomial is not ONE)
    if len(groups) == 1:
        return (
            normal_form_member(e, model, facts) or of_a_quotient(model, e, facts) or _by_conditioning(model, e, facts)
        )
    parts = [add(*group) for group in groups]
    parts[0] += weights.get(ONE, ZERO)
    found = _closed_up([_of_summand(model, part, facts) for part in parts], facts)

    def one_by_one() -> Law:
        return reduce(lambda a, b: _sum_of(a, b, e, facts), [_as_law(part, facts) for part in found])

    members = [part.member for part in found if isinstance(part, Derived)]
    if len(found) == 1:
        return found[0]
    if len(members) < len(found):
        return one_by_one()
    return unlike_sum(members, Account("convolution", e), one_by_one, facts)


def of_a_share(model: Model, e: Expr, facts: Facts) -> Law | None:
    """A function of the ratio of independent gamma variables U and V. On one scale, U/(U + V) has a beta law."""
    atoms = model.atoms(e)
    if len(atoms) != 2 or len(model.independent(atoms)) != 2:
        return None
    total = fresh("total", e, *facts.stated)
    inside = facts.given(gt(total, 0), gt(VALUE, 0), lt(VALUE, 1))

    def split(first: Expr, second: Expr) -> Expr:
        shares = (first * VALUE * total, second * (1 - VALUE) * total)
        return cancel(inside.normal(substitute(e, dict(zip(atoms, shares, strict=True)))))

    if split(ONE, ONE).has(total):
        return None
    members = [part.member for part in (_of_summand(model, atom, facts) for atom in atoms) if isinstance(part, Derived)]
    if len(members) < 2 or any(
        m.family != "Gamma" or cancel(m.shift) is not ZERO or facts.sign(m.scale) < 1 for m in members
    ):
        return None
    u, v = (atom / m.scale for atom, m in zip(atoms, members, strict=True))
    beta = from_family(BY_ROLES["Beta", ("a", "b")], VALUE, [m.arguments[0] for m in members])
    law = Variable(beta, facts, Account("share", u / (u + v), beta))
    return transformed(law, split(members[0].scale, members[1].scale), VALUE, facts)


def range_of(e: Expr, statements: Sequence[Statement], facts: Facts) -> Interval:
    """An interval that holds every value. A sum of terms that are alike has one, even where its law is not found."""
    with fallible():
        return law_of(e, statements, facts).range
    model = Model(statements, facts)
    core, outer = core_of(model, model.normal(e, facts))
    sample, line = model.owner(core) if core.op == "sum" else None, line_of(outer, VALUE)
    if sample is None or line is None or varies(core.body, sample) or is_nested(model, core):
        return REALS
    return transformed(term_law(core.body, sample, facts), line[0] * core.high * VALUE + line[1], VALUE, facts).range


def of_a_quotient(model: Model, e: Expr, facts: Facts) -> Law | None:
    found = as_a_quotient(e, model, facts, partial(member_in, model, facts=facts))
    return found and transformed(Classical(found[0]), found[1], VALUE, facts)


def member_in(model: Model, e: Expr, facts: Facts) -> Member | None:
    """A polynomial in the model's normal form, as a member of a closed family."""
    with fallible():
        found: Law | Derived | None = normal_form_member(e, model, facts)
        if found is None:
            found = (_of_core if model.sources(e)[1:] else _of_summand)(model, e, facts)
        return found.member if isinstance(found, Derived) else None
    return None


def _of_summand(model: Model, e: Expr, facts: Facts) -> Law | Derived:
    """As a member of a closed family if it is one, so that it can be joined to others."""
    sources = model.sources(e)
    if len(sources) > 1:
        return _by_conditioning(model, e, facts)
    (statement,) = sources
    if statement.index is None and len(statement.variables) == 1:
        found = term_member(e, statement, facts)
        return (
            Derived(found.member, Account("map", e, None, (found.account,))) if found else term_law(e, statement, facts)
        )
    try:
        return _of_one_statement(model, e, statement, facts)
    except Unsolved:
        if core_of(model, e)[0] is e:
            raise
        return law_in(model, e, facts)


def _closed_up(parts: list[Law | Derived], facts: Facts) -> list[Law | Derived]:
    """With the members of each closed family added up."""
    members: list[Derived] = []
    for part in [part for part in parts if isinstance(part, Derived)]:
        for position, (member, account) in enumerate(members):
            if (total := joined(member, part.member, facts)) is not None:
                both = Account(
                    "sum", account.statistic + part.account.statistic, None, account.parts + part.account.parts
                )
                members[position] = Derived(total, both)
                break
        else:
            members.append(part)
    return [*members, *[part for part in parts if isinstance(part, Law)]]


def _sum_of(a: Law, b: Law, statistic: Expr, facts: Facts) -> Law:
    parts = (a.account, b.account)
    if a.entries and b.entries and len(a.entries) * len(b.entries) <= 5000:
        return Finite(convolved(a.entries, b.entries), Account("convolution", statistic, None, parts), facts)
    return added(a, b, Account("conditioning", statistic, None, parts), facts)


def _by_conditioning(model: Model, e: Expr, facts: Facts) -> Law:
    atom = lone_atom(model, e)
    first = law_in(model, atom, facts)
    t = first.symbol(facts, e, *[formula for s in model.statements for formula in s.formulas])
    given = first.within(t, facts)
    rest = without_splits_on(t, given, lambda known: law_in(model, substitute(e, {atom: t}), known))
    return Conditioned(first, t, rest, Account("conditioning", e, None, (first.account, rest.account)))


def lone_atom(model: Model, e: Expr) -> Expr:
    """One that is independent of all the others, discrete if there is a choice, and then the one that occurs most."""
    atoms = model.atoms(e)
    lone = [group[0] for group in model.independent(atoms) if len(group) == 1]
    if not lone or len(atoms) == 1:
        raise Unsolved("no rule gives the joint law of these statistics")
    return max(lone, key=lambda atom: (model.sources(atom)[0].discrete, list(e.walk()).count(atom)))


def without_splits_on(t: Expr, facts: Facts, work: Callable[[Facts], Law]) -> Law:
    branches = explore(facts, work, t.free)
    if len(branches) != 1:
        raise Unsolved("a conditional law changes its form with the condition")
    return branches[0].result


def _of_one_statement(model: Model, e: Expr, statement: Statement, facts: Facts) -> Law | Derived:
    if len(statement.variables) > 1:
        return _of_counts(model, e, statement, facts)
    if statement.index is None or statement.size is None:
        return term_law(e, statement, facts)
    if e.op in ("greatest", "least") and not is_nested(model, e):
        if varies(e.args[0], statement):
            raise Unsolved("no rule gives the law of an extreme of terms that differ in law")
        return Extreme(term_law(e.args[0], statement, facts), statement.size, 1 if e.op == "greatest" else -1, e)
    if e.op in ("ranked", "median") and not is_nested(model, e) and not varies(e.body, statement):
        each, rank = term_law(e.body, statement, facts), e.rank if e.op == "ranked" else (statement.size + 1) / 2
        if each.continuous and facts.decide(whole(rank)):
            return OrderStatistic(each, statement.size, rank, e)
    weights = dict(collect(e, model.names))
    constant = weights.pop(ONE, ZERO)
    if all(
        m.op == "sum" and m.args[1:] == (statement.index, ONE, statement.size) and not is_nested(model, m)
        for m in weights
    ):
        term = add(*[c * m.args[0] for m, c in weights.items()], constant / statement.size)
        return sample_member(term, statement, e, facts) or sample_law(term, statement, e, facts)
    found: Law | Derived | None = (
        excesses(e, statement, facts) if e.ops & {"least", "greatest"} else normal_form_member(e, model, facts)
    )
    if (found := found or of_a_quotient(model, e, facts)) is None:
        raise Unsolved("no rule gives the law of this statistic")
    return found


def is_nested(model: Model, binder: Expr) -> bool:
    """Whether its term holds any observation but the one at the index."""
    return any(atom.op != "item" or atom.args[0] is not binder.args[1] for atom in model.atoms(binder.args[0]))


def _of_counts(model: Model, e: Expr, statement: Statement, facts: Facts) -> Law | Derived:
    """A linear function of multinomial counts is a sum of independent draws from a table."""
    weights = collect(e, model.names)
    if statement.family != "Multinomial" or not weights.keys() <= {ONE, *statement.variables}:
        raise Unsolved("no rule gives the law of this statistic")
    size, *chances = [argument for _, argument in statement.arguments]
    values = [weights.get(count, ZERO) + weights.get(ONE, ZERO) / size for count in statement.variables]
    entries = gathered(zip(values, chances, strict=True))
    account = Account("convolution", e, None, (Account("given", e, statement),))
    if (draw := as_binomial(entries, facts)) is not None and (member := sample_total(draw, VALUE, size, facts)):
        return Derived(member, replace(account, rule="sum"))
    return repeated(entries, facts.normal(size), account, facts)
