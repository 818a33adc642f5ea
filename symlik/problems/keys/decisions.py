"""The keys of a decision problem."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast, get_args

from symlik.kernel.errors import InputError
from symlik.kernel.expr import ZERO, Expr
from symlik.kernel.expr.conditions import FALSE, conjuncts, eq
from symlik.models.problem import DecisionProblem, Rule
from symlik.models.statement import Statement
from symlik.problems.description import Description
from symlik.problems.formulas.expressions import free_items
from symlik.problems.formulas.reader import Formulas, pairs
from symlik.problems.keys.consistency import check_independent
from symlik.problems.keys.ranges import NONNEGATIVE, OPEN_UNIT, UNIT, bounded, read_bounded
from symlik.problems.mistakes import listed, quoted, suggestion

_RULE_KEYS: dict[Rule, str] = {"neyman-pearson": "alpha", "lrt": "tau", "bayes": "costs"}
_COSTS = ("false_alarm", "miss")


def read_decision(description: Description, formulas: Formulas) -> DecisionProblem:
    h1, h0 = (_hypothesis(description, formulas, key) for key in ("h1", "h0"))
    with description.at("h0"):
        h0 = _aligned(h1, h0)
    problem = _with_prior(DecisionProblem(h1=h1, h0=h0), description, formulas)
    tau, tau_range = read_bounded(description, formulas, "tau", NONNEGATIVE)
    alpha, alpha_range = read_bounded(description, formulas, "alpha", UNIT)
    power, power_range = read_bounded(description, formulas, "power", OPEN_UNIT)
    costs, costs_range = description.one("costs", lambda value: _costs(value, description, formulas)) or (None, ())
    problem = replace(
        problem,
        tau=tau,
        alpha=alpha,
        power=power,
        costs=costs,
        assume=(*problem.assume, *tau_range, *alpha_range, *power_range, *costs_range),
        rule=_rule(description),
        labels=description.one("labels", _labels) or {},
        ties=description.one("ties", lambda value: cast(Any, _choice(value, ("h0", "h1")))),
        region=description.one("region", lambda value: _region(description, formulas, h1)),
    )
    if power is not None:
        with description.at("power"):
            _check_power(problem)
    return problem


def _hypothesis(description: Description, formulas: Formulas, key: str) -> tuple[Statement, ...]:
    if key not in description:
        raise description.mistake(None, f"`{key}` is missing: a decision needs both `h1` and `h0`")
    statements = tuple(description.each(key, formulas.statement))
    with description.at(key):
        check_independent(statements)
    return statements


def _observed(statement: Statement) -> str:
    names = ", ".join(variable.value + "[...]" * (variable.op == "item") for variable in statement.variables)
    return f"({names})" if len(statement.variables) > 1 else names


def _aligned(h1: Sequence[Statement], h0: Sequence[Statement]) -> tuple[Statement, ...]:
    by_variables = {statement.variables: statement for statement in h0}
    if set(by_variables) != {statement.variables for statement in h1}:
        first, second = listed(map(_observed, h1)), listed(map(_observed, h0))
        raise InputError(f"both hypotheses must be about the same observations, but h1 has {first} and h0 has {second}")
    aligned = tuple(by_variables[statement.variables] for statement in h1)
    for one, other in zip(h1, aligned, strict=True):
        if one.discrete != other.discrete:
            count, density = ("h1", "h0") if one.discrete else ("h0", "h1")
            raise InputError(
                f"`{_observed(one)}` is discrete under {count} and continuous under {density}, "
                "and a mass cannot be compared with a density"
            )
        if one.event is not other.event:
            raise InputError(f"`{_observed(one)}` must be censored in the same way under both hypotheses")
    return aligned


def _with_prior(problem: DecisionProblem, description: Description, formulas: Formulas) -> DecisionProblem:
    pi0, range0 = read_bounded(description, formulas, "pi0", UNIT)
    pi1, range1 = read_bounded(description, formulas, "pi1", UNIT)
    if pi0 is not None and pi1 is not None:
        total = eq(pi0 + pi1, 1)
        if total is FALSE:
            raise description.mistake("pi1", "`pi0` and `pi1` do not total 1. One of them is enough.")
        return replace(problem, pi0=pi0, pi1=pi1, assume=(*range0, *range1, *conjuncts(total)))
    if pi0 is not None:
        return replace(problem, pi0=pi0, pi1=1 - pi0, assume=range0)
    if pi1 is not None:
        return replace(problem, pi0=1 - pi1, pi1=pi1, assume=range1)
    if "costs" in description:
        raise description.mistake("costs", "costs need a prior: give `pi0` or `pi1`")
    return problem


def _choice(value: object, choices: Sequence[str]) -> str:
    word = str(value).strip().lower()
    if word not in choices:
        raise InputError(f"{quoted(value)} is not one of the choices{suggestion(word, choices)}")
    return word


def _costs(value: object, description: Description, formulas: Formulas) -> tuple[tuple[Expr, Expr], tuple[Expr, ...]]:
    given = {_choice(key, _COSTS): cost for key, cost in pairs(value, "{false_alarm = 1, miss = 5}").items()}
    if len(given) < 2:
        raise InputError("give both `false_alarm` and `miss`")
    (false_alarm, first), (miss, second) = (bounded(given[key], NONNEGATIVE, description, formulas) for key in _COSTS)
    if false_alarm is miss is ZERO:
        raise InputError("both costs are 0, so every rule is as good as any other")
    return (false_alarm, miss), first + second


def _labels(value: object) -> dict[str, str]:
    labels = pairs(value, '{h1 = "person present", h0 = "room empty"}')
    if not all(isinstance(label, str) for label in labels.values()):
        raise InputError("a label is text")
    return {_choice(key, ("h0", "h1")): label.strip() for key, label in labels.items()}


def _rule(description: Description) -> Rule:
    has_prior = "pi0" in description or "pi1" in description
    rule = description.one("rule", lambda value: cast(Rule, _choice(value, get_args(Rule))))
    if rule is None:
        implied = [rule for rule, key in _RULE_KEYS.items() if key in description]
        if len(implied) > 1:
            keys = [_RULE_KEYS[rule] for rule in implied]
            message = f"{listed(keys)} ask for different rules: set `rule` to {listed(implied, 'or')}"
            raise description.mistake(keys[1], message)
        return implied[0] if implied else "map" if has_prior else "ml"
    if rule in _RULE_KEYS and _RULE_KEYS[rule] not in description:
        raise description.mistake("rule", f"the rule `{rule}` needs `{_RULE_KEYS[rule]}`")
    if rule == "map" and not has_prior:
        raise description.mistake("rule", "the rule `map` needs `pi0` or `pi1`")
    return rule


def _region(description: Description, formulas: Formulas, h1: Sequence[Statement]) -> Expr:
    if isinstance(description.keys["region"], list | tuple):
        raise InputError("give one condition, joined by `and` or `or`")
    region = formulas.samples.canonical(formulas.condition(description.keys["region"]).value)
    observed = {variable.value for statement in h1 for variable in statement.variables}
    if loose := free_items(region):
        name = loose[0].value
        raise InputError(
            f"`{name}` is a sample: use a statistic such as `sum({name})`, `mean({name})` or `max({name})`"
        )
    if unknown := {part.value for part in region.walk() if part.op == "item"} - set(formulas.samples.columns):
        raise InputError(f"`{min(unknown)}` is not a sample{suggestion(min(unknown), formulas.samples.columns)}")
    if region.free.isdisjoint(observed):
        raise InputError(f"the rule does not mention what is observed, {listed(sorted(observed), 'or')}")
    return region


def _check_power(problem: DecisionProblem) -> None:
    if problem.alpha is None:
        raise InputError("a power needs `alpha`, the bound on the false-alarm probability")
    if not any(statement.size is not None and statement.size.free for statement in problem.h1):
        raise InputError(
            "a power asks for the sample size, so the hypotheses need a sample such as `x[i]` of unfixed size"
        )
