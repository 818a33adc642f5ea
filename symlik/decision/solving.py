"""From a problem to its record: solve the rule in every case of the unknown constants, and merge the cases that agree."""

from collections.abc import Sequence
from dataclasses import replace

from symlik.algebra.budget import budget
from symlik.algebra.cases import Branch, explore, without_splits
from symlik.algebra.conditions import FALSE, TRUE, all_of, any_of
from symlik.algebra.expr import Expr
from symlik.algebra.facts import Facts
from symlik.algebra.guards import telling_apart
from symlik.decision.hypotheses import Setting, setting_of, threshold
from symlik.decision.rules import FAILURES, reason, rule_for
from symlik.derivation.decisions import Case, Decision, Kind
from symlik.errors import InputError
from symlik.models.problem import DecisionProblem

_SECONDS = 6.0
_SECONDS_TO_MERGE = 1.0
_SECONDS_FOR_A_RIVAL = 1.0


def solve(problem: DecisionProblem) -> Decision:
    setting = setting_of(problem)
    kind: Kind = "own" if problem.region is not None else problem.rule
    record = _decision(setting, kind, _SECONDS)
    if not record.proved or len([case for case in record.cases if case.region not in (TRUE, FALSE)]) > 2:
        return record
    rivals = [_decision(setting, other, _SECONDS_FOR_A_RIVAL) for other in _rivals(problem, kind)]
    return replace(record, rivals=tuple(rival for rival in rivals if rival.proved))


def _rivals(problem: DecisionProblem, kind: Kind) -> list[Kind]:
    """A user's rule is compared with the one that the problem implies, and with a prior, ML with MAP."""
    kinds: list[Kind] = ["ml", "map"] if problem.pi0 is not None else []
    return [other for other in dict.fromkeys([*kinds, problem.rule]) if other != kind]


def _decision(setting: Setting, kind: Kind, seconds: float) -> Decision:
    problem, facts = setting.problem, setting.facts
    try:
        with budget(seconds):
            branches = explore(facts, lambda known: rule_for(setting, kind, known))
    except FAILURES as error:
        branches = [Branch((), facts, Case(TRUE, unproved=reason(error)))]
    if not branches:
        raise InputError("the assumptions contradict one another, or a family's parameter space")
    tau = None if kind in ("own", "neyman-pearson") else threshold(problem, kind)
    return Decision(problem, kind, *setting.likelihoods, tau, setting.requirements, _merged(branches, facts))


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
    """The general case first."""
    groups: dict[object, list[Branch[Case]]] = {}
    for branch in sorted(branches, key=_specialness):
        case = branch.result
        groups.setdefault((case.region, case.errors, case.randomisation, case.unproved), []).append(branch)
    return list(groups.values())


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
    if first.argument is not None and any(_outline(other) != _outline(first) for other in rest):
        return replace(case, argument=None)
    return case


def _outline(case: Case) -> object:
    argument = case.argument
    return argument and (argument.outcomes, argument.stretches, argument.steps, argument.trend)
