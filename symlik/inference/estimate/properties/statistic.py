"""The statistic that an estimator is a function of, in the form in which a textbook would give its law."""

from dataclasses import replace

from symlik.inference.estimate.properties.record import Statistic
from symlik.inference.estimate.properties.setting import Setting, shown
from symlik.inference.estimate.record import explicit
from symlik.kernel.algebra.rational import cancel, is_zero
from symlik.kernel.algebra.rewrite import outermost, substitute
from symlik.kernel.expr import AGGREGATES, ONE, ZERO, Expr, add, mul, partition
from symlik.kernel.functions import aggregate
from symlik.kernel.prover.facts import Facts
from symlik.models.laws import Account, Law, law_of
from symlik.models.laws.closures import law_of_member, member_of
from symlik.models.laws.maps import Extreme
from symlik.models.laws.model import Model
from symlik.models.laws.statistics import core_of


def statistic_of(estimator: Expr, setting: Setting, facts: Facts) -> tuple[Statistic, Law]:
    model = Model(setting.statements, facts)
    account = law_of(core_of(model, model.normal(estimator, facts))[0], setting.statements, facts).account
    member = account.statement and member_of(account.statement)
    if member and member.family == "Gamma" and _is_of_squares(account):
        weight = 2 / mul(ONE, *partition(cancel(member.scale).factors, setting.names)[0])
        e, member = cancel(weight * account.statistic), member.mapped(weight, ZERO)
        law = law_of_member(member, e, account.rule, account.parts, facts)
        definition = _residual_squares(e, model, setting, facts)
        freedom, variance = shown(2 * member.arguments[0], facts), shown(member.scale / 2, facts)
        value = shown(e, facts)
        return Statistic(value, definition or value, _shown_account(law.account, facts), (freedom, variance)), law
    law = law_of(account.statistic, setting.statements, facts)
    account = law.described(facts) if isinstance(law, Extreme) and law.continuous else _shown_account(account, facts)
    value = _shown_statistic(account.statistic, facts)
    return Statistic(value, value, account), law


def _is_of_squares(account: Account) -> bool:
    """For a gamma law: whether it is that of a quadratic form in normal variables."""
    if account.parts:
        return all(map(_is_of_squares, account.parts)) or account.rule == "squares"
    return account.statement is not None and account.statement.family in ("Normal", "LogNormal")


def _residual_squares(e: Expr, model: Model, setting: Setting, facts: Facts) -> Expr | None:
    """The sums in the formula of some estimate, where they add up to e. A parameter in them stands for its estimate."""
    for peak in setting.record.cases[0].peaks[:1]:
        estimates = {choice.variable: choice.value for choice in explicit(peak)}
        for choice in peak.choices:
            found = outermost(choice.value, frozenset({"sum", "mean"}))
            total = add(ZERO, *[aggregate("sum", s.args[0], s.args[1], s.args[3]) for s in found])
            if found and is_zero(model.normal(substitute(total, estimates), facts) - model.normal(e, facts)):
                return total
    return None


def _shown_account(account: Account, facts: Facts) -> Account:
    statement = account.statement
    if statement is not None and account.rule != "given":
        statement = replace(statement, arguments=tuple((role, shown(e, facts)) for role, e in statement.arguments))
    parts = tuple(_shown_account(part, facts) for part in account.parts)
    return Account(account.rule, _shown_statistic(account.statistic, facts), statement, parts)


def _shown_statistic(e: Expr, facts: Facts) -> Expr:
    return e if e.op in AGGREGATES and e.args[0].op == "item" else shown(e, facts)
