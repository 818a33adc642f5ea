"""From a problem to its record: solve the rule in every case of the unknown constants, and merge the cases that agree."""

from collections.abc import Sequence
from dataclasses import replace

from symlik.algebra.budget import budget
from symlik.algebra.cases import Branch, explore, without_splits
from symlik.algebra.conditions import FALSE, TRUE, all_of, any_of
from symlik.algebra.expr import Expr
from symlik.algebra.facts import Facts
from symlik.algebra.guards import telling_apart
from symlik.algebra.piecewise import covers
from symlik.algebra.rewrite import substitute
from symlik.decision.hypotheses import Setting, setting_of, threshold, with_named_threshold
from symlik.decision.rules import FAILURES, reason, rule_for
from symlik.derivation.decision_steps import Argument
from symlik.derivation.decisions import Case, Decision, Errors, Kind
from symlik.errors import InputError
from symlik.models.problem import DecisionProblem

_SECONDS = 6.0
_SECONDS_TO_MERGE = 1.0
_SECONDS_FOR_A_RIVAL = 1.0


def solve(problem: DecisionProblem) -> Decision:
    setting = setting_of(problem)
    kind: Kind = "own" if problem.region is not None else problem.rule
    record = _decision(setting, kind, _SECONDS)
    if not record.proved:
        return record
    rivals = [_decision(setting, other, _SECONDS_FOR_A_RIVAL) for other in _rivals(problem, kind)]
    return replace(record, rivals=tuple(rival for rival in rivals if rival.proved))


def _rivals(problem: DecisionProblem, kind: Kind) -> list[Kind]:
    """A user's rule is compared with the one that the problem implies, and with a prior, ML with MAP."""
    kinds: list[Kind] = ["ml", "map"] if problem.pi0 is not None else []
    return [other for other in dict.fromkeys([*kinds, problem.rule]) if other != kind]


def _decision(setting: Setting, kind: Kind, seconds: float) -> Decision:
    problem = setting.problem
    tau = None if kind in ("own", "neyman-pearson") else threshold(problem, kind)
    symbol = None
    try:
        with budget(seconds):
            if tau is not None and (named := with_named_threshold(setting, tau)) is not None:
                setting, symbol = named, named.tau
            branches = explore(setting.facts, lambda known: rule_for(setting, kind, known))
    except FAILURES as error:
        branches = [Branch((), setting.facts, Case(TRUE, unproved=reason(error)))]
    if not branches:
        raise InputError("the assumptions contradict one another, or a family's parameter space")
    shown = _merged(branches, setting.facts)
    cases = shown if symbol is None or tau is None else tuple(_substituted(case, {symbol: tau}) for case in shown)
    return Decision(problem, kind, *setting.likelihoods, tau, setting.requirements, cases, symbol, shown)


def _substituted(case: Case, values: dict[Expr, Expr]) -> Case:
    def put(e: Expr) -> Expr:
        return substitute(e, values)

    return replace(
        case,
        guard=put(case.guard),
        region=case.region and put(case.region),
        intervals=tuple(replace(part, low=put(part.low), high=put(part.high)) for part in case.intervals),
        tie=case.tie and put(case.tie),
        errors=case.errors and Errors(put(case.errors.false_alarm), put(case.errors.miss)),
    )


def _merged(branches: Sequence[Branch[Case]], facts: Facts) -> tuple[Case, ...]:
    if len(branches) == 1:
        return (branches[0].result,)
    try:
        with budget(_SECONDS_TO_MERGE):
            branches = [b for b in branches if without_splits(b.facts, Facts.possible) is not False]
            groups = _groups(branches)
            others = [[b for other in groups if other is not group for b in other] for group in groups]
            guards = [telling_apart(group, rest, facts) for group, rest in zip(groups, others, strict=True)]
    except FAILURES:
        groups = _groups(branches)
        guards = [any_of(*[all_of(*branch.guard) for branch in group]) for group in groups]
    return tuple(_joined(group, guard) for group, guard in zip(groups, guards, strict=True))


def _groups(branches: Sequence[Branch[Case]]) -> list[list[Branch[Case]]]:
    """The general case first. The first of a group gives the answer for all of it."""
    groups: list[list[Branch[Case]]] = []
    for branch in sorted(branches, key=_specialness):
        group = next((group for group in groups if _covers(group[0].result, branch)), None)
        if group is None:
            groups.append([branch])
        else:
            group.append(branch)
    return groups


def _covers(general: Case, branch: Branch[Case]) -> bool:
    case = branch.result
    if (general.region, general.randomisation, general.unproved) != (case.region, case.randomisation, case.unproved):
        return False
    if general.errors == case.errors or general.errors is None or case.errors is None:
        return general.errors == case.errors
    pairs = ((general.errors.false_alarm, case.errors.false_alarm), (general.errors.miss, case.errors.miss))
    return any(c.op == "eq" for c in branch.guard) and all(
        without_splits(branch.facts, lambda _: covers(formula, Branch(branch.guard, branch.facts, value)))  # noqa: B023
        for formula, value in pairs
    )


def _specialness(branch: Branch[Case]) -> tuple[bool, bool, int, bool]:
    case = branch.result
    falls = case.comparison is not None and case.comparison[0].startswith("<")
    return case.region in (TRUE, FALSE), case.unproved is not None, sum(c.op == "eq" for c in branch.guard), falls


def _joined(group: list[Branch[Case]], guard: Expr) -> Case:
    """The steps of one branch are kept only if they are those of every other."""
    first, *rest = (branch.result for branch in group)
    case = replace(first, guard=guard)
    if any(other.tie is not first.tie or other.tie_has_mass != first.tie_has_mass for other in rest):
        ties = [all_of(*branch.guard, branch.result.tie or FALSE) for branch in group]
        has_mass = False if all(branch.result.tie_has_mass is False for branch in group) else None
        case = replace(case, tie=any_of(*ties), tie_has_mass=has_mass)
    if first.argument is None or all(_is_shown_by(first.argument, branch) for branch in group[1:]):
        return _without_sides(case, rest)
    return replace(case, argument=None)


def _is_shown_by(argument: Argument, branch: Branch[Case]) -> bool:
    own = branch.result.argument
    if own is None or (own.outcomes, own.steps, own.trend) != (argument.outcomes, argument.steps, argument.trend):
        return False
    return len(own.stretches) == len(argument.stretches) and all(
        mine.condition is theirs.condition
        and (mine.ratio is theirs.ratio or branch.facts.equal(mine.ratio, theirs.ratio))
        for mine, theirs in zip(own.stretches, argument.stretches, strict=True)
    )


def _without_sides(case: Case, others: list[Case]) -> Case:
    """A constant ratio may lie differently against the threshold in the branches of one case."""
    sides = {tuple(s.side for s in own.argument.stretches) for own in (case, *others) if own.argument}
    if case.argument is None or len(sides) == 1:
        return case
    stretches = tuple(replace(stretch, side=None) for stretch in case.argument.stretches)
    return replace(case, argument=replace(case.argument, stretches=stretches))
