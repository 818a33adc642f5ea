"""The statistic that an estimator is a function of, in the form in which a textbook would give its law."""

from dataclasses import replace
from functools import partial

from symlik.inference.estimate.properties.record import Estimator, Statistic
from symlik.inference.estimate.properties.setting import Setting
from symlik.kernel.algebra.rational import cancel, collect, is_zero
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.expr import AGGREGATES, HALF, ONE, ZERO, Expr, add, fresh, mul, node, partition, sqrt
from symlik.kernel.functions import aggregate, call
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts
from symlik.models.laws import Account, Law, law_of
from symlik.models.laws.closures import law_of_member, member_of
from symlik.models.laws.maps import Extreme
from symlik.models.laws.model import Model
from symlik.models.laws.statistics import core_of
from symlik.models.laws.supports import intervals_of
from symlik.models.laws.variable import VALUE
from symlik.models.statement import ANY_LAW, Statement
from symlik.simplify.moments import shown
from symlik.simplify.tidy import tidy


def statistic_of(formula: Expr, setting: Setting, facts: Facts) -> tuple[Statistic, Law]:
    model = Model(setting.statements, facts)
    account = law_of(core_of(model, model.normal(formula, facts))[0], setting.statements, facts).account
    member = account.statement and member_of(account.statement)
    if member and member.family == "Gamma" and _is_of_squares(account):
        weight = 2 / mul(ONE, *partition(cancel(member.scale).factors, setting.names)[0])
        e, member = cancel(weight * account.statistic), member.mapped(weight, ZERO)
        law = law_of_member(member, e, account.rule, account.parts, facts)
        value, freedom, variance = (shown(part, facts) for part in (e, 2 * member.arguments[0], member.scale / 2))
        return Statistic(value, value, _shown_account(law.account, facts), (freedom, variance)), law
    law, value = law_of(account.statistic, setting.statements, facts), _shown_statistic(account.statistic, facts)
    if isinstance(law, Extreme) and law.continuous:
        t = law.symbol(facts)
        below = shown(law.tail(t, -1, law.within(t, facts)), law.within(t, facts))
        return Statistic(value, value, law.described(facts), below=below), law
    return Statistic(value, value, _shown_account(account, facts)), law


def in_terms_of(statistic: Statistic, formula: Expr, setting: Setting, facts: Facts) -> Expr | None:
    """A function of the statistic, in the variable of its law."""
    model, statement = Model(setting.statements, facts), statistic.account.statement
    (core, outer), own = core_of(model, model.normal(formula, facts)), model.normal(statistic.value, facts)
    monomial, weight = next((m, c) for m, c in collect(own, model.names).items() if m is not ONE)
    slope = cancel(collect(core, model.names).get(monomial, ZERO) / weight)
    if statement is None or model.is_random(shift := cancel(core - slope * own)):
        return None
    return tidy(substitute(outer, {VALUE: slope * statement.variables[0] + shift}), facts)


def as_residuals(statistic: Statistic, estimator: Estimator, setting: Setting, facts: Facts) -> Statistic:
    """A sum of squares is defined by the sums in the formula of some estimate, where those add up to it."""
    model = Model(setting.statements, facts)
    estimates: dict[Expr, Expr] = {}
    for x, formula in estimator.written.items() if statistic.chi_squared else ():
        estimates[x] = substitute(formula, estimates)
        sums = outermost(formula, frozenset({"sum", "mean"}))
        total = add(ZERO, *[aggregate("sum", s.body, s.index, s.high) for s in sums])
        if is_zero(model.normal(substitute(total, estimates), facts) - model.normal(statistic.value, facts)):
            return replace(statistic, definition=total)
    return statistic


def written_out(g: Expr, statement: Statement, between: tuple[Expr, Expr] | None = None) -> Expr | None:
    """The integral or the sum that defines the mean of g, a function of the statement's variable."""
    x = statement.variables[0]
    if statement.family == ANY_LAW:
        return None
    if statement.entries:
        return add(*[substitute(g, {x: value}) * p for value, p in statement.entries])
    t = x if x.op == "sym" and x is not VALUE else fresh("s" if x is VALUE else "t", g, *statement.formulas)
    body, support = (substitute(e, {x: t}) for e in (g * statement.density, statement.support))
    parts = without_splits(Facts.of(statement.space), partial(intervals_of, support, t, statement.discrete))
    if not parts or len(statement.variables) > 1:
        return None
    ends = [between] if between else [(part.low, part.high) for part in parts]
    return add(*[node("sum" if statement.discrete else "integral", (body, t, *pair)) for pair in ends])


def over_the_sample(term: Expr, statement: Statement) -> Expr:
    return aggregate("sum", term, statement.index, statement.size) if statement.index and statement.size else term


def _is_of_squares(account: Account) -> bool:
    """For a gamma law: whether it is that of a quadratic form in normal variables."""
    if account.parts:
        return all(map(_is_of_squares, account.parts)) or account.rule == "squares"
    return account.statement is not None and account.statement.family in ("Normal", "LogNormal")


def _shown_account(account: Account, facts: Facts) -> Account:
    statement = account.statement
    if statement is not None and account.rule != "given":
        statement = replace(statement, arguments=tuple((role, shown(e, facts)) for role, e in statement.arguments))
    parts = tuple(_shown_account(part, facts) for part in account.parts)
    return Account(account.rule, _shown_statistic(account.statistic, facts), statement, parts)


def _shown_statistic(e: Expr, facts: Facts) -> Expr:
    return e if e.op in AGGREGATES and e.body.op == "item" else shown(e, facts)


def student_point(freedom: Expr, p: Expr) -> Expr:
    """The value that Student's t exceeds with probability p <= 1/2."""
    return sqrt(freedom * (1 / call("beta_inv", freedom / 2, HALF, 2 * p) - 1))
