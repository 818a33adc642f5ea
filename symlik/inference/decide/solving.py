"""From a problem to its record: the rule in every case of the unknown constants, and its rivals."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations
from operator import attrgetter

from symlik.analysis.charts.ranges import as_ranges
from symlik.analysis.net.trying import Caught, tried
from symlik.inference.decide.constants import solution
from symlik.inference.decide.criteria import CRITERIA, GIVEN, MAP, ML, Criterion
from symlik.inference.decide.hypotheses import Contest, setting_of
from symlik.inference.decide.net import try_rule
from symlik.inference.decide.record import Decision, Errors, JointDensity, Randomisation, Reduction, RuleCase
from symlik.inference.decide.regions import ends_of, with_ends
from symlik.inference.decide.rules import PairRule, reason
from symlik.inference.decide.several import partitions
from symlik.inference.decide.values import goal_of
from symlik.inference.estimate.record import Requirement
from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.effort import Seconds, budget
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import ARITHMETIC, ONE, Expr, partition, sym
from symlik.kernel.expr.conditions import FALSE, MASKS, TRUE, all_of, any_of, cases, conjuncts, gt, negate, relation
from symlik.kernel.prover.cases import FAILURES, Branch, attempt, explore, without_splits
from symlik.kernel.prover.facts import Facts
from symlik.kernel.prover.numbers import Point
from symlik.models.laws.densities import interior
from symlik.models.problem import DecisionProblem
from symlik.simplify import piecewise
from symlik.simplify.guards import telling_apart
from symlik.simplify.tidy import tidy


def solve(problem: DecisionProblem) -> Decision:
    """A user's rule is set beside the one that the problem implies, and with a prior, ML beside MAP."""
    setting, implied = setting_of(problem), CRITERIA[problem.rule]
    record = _decision(setting, implied if problem.region is None else GIVEN, Seconds.rule)
    if problem.solve is not None:
        return _solved(record, problem.solve)
    others = dict.fromkeys([ML, MAP, implied] if problem.priors else [implied]) if problem.is_pair else {}
    unexplained = replace(setting, is_explained=False)
    rivals = [_decision(unexplained, c, Seconds.rival) for c in others if record.proved and c is not record.criterion]
    return replace(record, rivals=tuple(rival for rival in rivals if rival.proved))


def almost_surely(record: Decision) -> Decision:
    """The same decision without the ends of the supports, if they are all that one hypothesis has and the other lacks.

    The ends have probability 0, so this is the record to write up, unless the data lie at one.
    """
    problem = record.problem
    is_plain = (
        problem.is_pair and problem.region is None and not any(s.discrete or s.origin for s in problem.statements)
    )
    if not is_plain or not record.proved or record.likelihoods[0].positive is record.likelihoods[1].positive:
        return record
    opened = [tuple(replace(s, support=interior(s.support)) for s in own) for own in problem.hypotheses]
    facts = Facts.of(record.supposed)
    for s0, s1 in zip(*opened, strict=True):
        if not all(facts.given(a, particular=True).proves(b) for a, b in permutations((s0.support, s1.support))):
            return record
    inside, point = all_of(*[s.for_each(s.support) for s in opened[0]]), Point(problem.data)
    if inside.free <= problem.data.keys() and not point.holds(inside):
        return record
    shared = tuple(replace(s1, support=s0.support) for s0, s1 in zip(*opened, strict=True))
    other = solve(replace(problem, hypotheses=(opened[0], shared)))
    return other if other.proved else record


def _decision(setting: Contest, criterion: Criterion, seconds: float) -> Decision:
    problem = setting.problem
    tau = (criterion.threshold(problem) if problem.is_pair else None) or ONE
    try:
        with budget(seconds if problem.is_pair else Seconds.problem):
            setting = _with_named_threshold(setting, tau)
            if problem.is_pair:
                branches = explore(setting.facts, lambda known: PairRule(setting, criterion, known).rule())
            else:
                branches = partitions(setting, criterion)
        constants = problem.names - problem.observed | (setting.tau or ONE).free
        if any(not condition.free <= constants for branch in branches for condition in branch.guard):
            raise Unsolved("a sign that the proof needs does not depend on the constants alone")
    except FAILURES as error:
        branches = [Branch((), setting.facts, RuleCase(unproved=reason(error)))]
    if not branches:
        raise InputError("the assumptions contradict one another, or a family's parameter space")
    shown = merged(branches, setting.facts)
    found = tuple(_with(case, {setting.tau: tau}, setting.facts) for case in shown) if setting.tau else shown
    given, known = (setting.likelihoods, setting.requirements), all_of(*setting.facts.stated)
    return _tried(Decision(problem, criterion, *given, found, shown, known, setting.tau))


def _tried(record: Decision) -> Decision:
    try:
        tried(lambda: try_rule(record))
    except Caught as error:
        withdrawn = (RuleCase(unproved=str(error)),)
        return replace(record, cases=withdrawn, shown=withdrawn)
    return record


def _solved(record: Decision, c: Expr) -> Decision:
    """With the constant's value in its place. That there is one becomes a requirement on the other constants."""
    facts, (side, goal) = Facts.of(*partition(conjuncts(record.supposed), c.free)[0]), goal_of(record.problem)

    def fixed(known: Facts) -> RuleCase:
        if (found := solution(record, c, known)) is None:
            return RuleCase(unproved=f"no value of {c.value} gives that probability")
        case = _with(replace(found[0], guard=TRUE, ladder=None), {c: found[1]}, known)
        errors = case.errors and case.errors._replace(**{Errors._fields[side]: goal})
        return replace(case, errors=errors, solved=found[1])

    try:
        with budget(Seconds.rule):
            found = merged(explore(facts, fixed), facts)
    except FAILURES as error:
        found = (RuleCase(unproved=reason(error)),)
    solvable = tuple(case for case in found if case.solved is not None)
    if not solvable:
        return replace(record, cases=found)
    value = {c: cases(*[(case.solved or ONE, case.guard if solvable[1:] else TRUE) for case in solvable])}
    kept = [r for r in record.requirements if r.kind != "assumed" or not r.condition.has(c)]
    exists = [Requirement(negate(case.guard), "assumed") for case in found if case not in solvable]
    requirements = tuple(replace(r, condition=substitute(r.condition, value)) for r in (*exists, *kept))
    likelihoods = tuple(JointDensity(*[substitute(e, value) for e in own]) for own in record.likelihoods)
    return replace(record, cases=solvable, requirements=requirements, likelihoods=likelihoods, unsolved=record)


def _with_named_threshold(setting: Contest, tau: Expr) -> Contest:
    """A positive threshold in priors and costs of its own is best solved for as one symbol."""
    problem, facts = setting.problem, setting.facts
    assumed = [requirement.condition for requirement in setting.requirements if requirement.kind == "assumed"]
    is_linked = any(c.free & tau.free and c.free - tau.free for c in assumed)
    is_shared = any(statement.names & tau.free for statement in problem.statements)
    if not tau.free or not tau.args or is_linked or is_shared or not facts.proves(all_of(gt(tau, 0), domain(tau))):
        return setting
    symbol = setting.symbol("eta" if "tau" in problem.names else "tau")
    return replace(setting, tau=symbol, facts=facts.given(gt(symbol, 0), relation(symbol, facts.signs(tau - 1), 1)))


def _with(case: RuleCase, meanings: dict[Expr, Expr], facts: Facts) -> RuleCase:
    """The case with formulas for its symbols, and its ends and probabilities made short again."""
    values = dict(meanings)
    with suppress(*FAILURES), budget(Seconds.one_step):
        for e in (*ends_of(case.intervals), *[e for e in case.errors or () if e.ops <= ARITHMETIC]):
            if any(map(e.has, meanings)):
                values[e] = tidy(substitute(e, meanings), facts)

    def put(e: Expr) -> Expr:
        return substitute(e, values)

    return replace(
        case,
        guard=put(case.guard),
        region=put(case.region),
        intervals=tuple(with_ends(part, put) for part in case.intervals),
        half_line=case.half_line and with_ends(case.half_line, put),
        tie=put(case.tie),
        errors=case.errors and Errors(*map(put, case.errors)),
        randomisation=case.randomisation and Randomisation(*map(put, case.randomisation)),
    )


def merged(branches: Sequence[Branch[RuleCase]], facts: Facts) -> tuple[RuleCase, ...]:
    """One case for all the branches that one rule, with one formula for each error, covers."""
    if len(branches) == 1:
        return (branches[0].result,)
    inhabited = list(filter(None, map(_plainer, branches)))
    groups, found = piecewise.merged(inhabited, _covers, _specialness), []
    for group in groups:
        others = [branch for other in groups if other is not group for branch in other]
        guard = without_splits(facts, lambda known: telling_apart(group, others, known), Seconds.one_step)  # noqa: B023
        found.append(_joined(group, guard or any_of(*[all_of(*branch.guard) for branch in group])))
    return tuple(found)


def _plainer(branch: Branch[RuleCase]) -> Branch[RuleCase] | None:
    """None if it is shown to be empty. Logarithms of one constant may defeat the prover, and not a chart."""
    guard = all_of(*branch.guard)
    if attempt(branch.facts.possible, Seconds.extra) is False:
        return None
    if len(guard.free) != 1 or guard.ops.isdisjoint(("log", "e")) or "item" in guard.ops:
        return branch
    bounds = all_of(*[c for c in branch.facts.stated if c.free == guard.free and c.op in MASKS])
    ranges = attempt(partial(as_ranges, bounds, sym(*guard.free), Facts.of()), Seconds.extra)
    if ranges is None or not all(c.op in MASKS for c in branch.guard):
        return branch
    return None if ranges is FALSE else Branch(conjuncts(ranges), branch.facts.given(ranges), branch.result)


def _covers(general: RuleCase, branch: Branch[RuleCase]) -> bool:
    case = branch.result
    answer = attrgetter("region", "partition", "randomisation", "minimax", "solved", "unproved")
    if answer(general) != answer(case):
        return False
    if general.errors == case.errors or general.errors is None or case.errors is None:
        return general.errors == case.errors
    own = [Branch(branch.guard, branch.facts, value) for value in case.errors]
    is_special = any(condition.op == "eq" for condition in branch.guard)
    return is_special and bool(attempt(lambda: all(map(piecewise.covers, general.errors or (), own))))


def _specialness(branch: Branch[RuleCase]) -> tuple[int, bool, int, bool]:
    case = branch.result
    falls = case.comparison is not None and case.comparison[0] in ("<", "<=")
    idle = sum(not region.args for region in case.regions)
    return idle, case.unproved is not None, sum(c.op == "eq" for c in branch.guard), falls


def _joined(group: list[Branch[RuleCase]], guard: Expr) -> RuleCase:
    """Each part of the first branch's argument is kept only if it is that of every other."""
    results = [branch.result for branch in group]
    case, own = replace(results[0], guard=guard), results[0].argument
    if len({(other.tie, other.tie_has_mass) for other in results}) > 1:
        has_mass = None if any(other.tie_has_mass is not False for other in results) else False
        case = replace(case, tie=any_of(*[all_of(*b.guard, b.result.tie) for b in group]), tie_has_mass=has_mass)
    if any((other.argument.pieces, other.argument.outcomes) != (own.pieces, own.outcomes) for other in results):
        return replace(case, argument=Reduction(pieces=own.pieces))  # which a write-up shows only if it proves them
    parts = zip(*[other.argument for other in results], Reduction(), strict=True)
    shared = Reduction(*[first if all(part == first for part in rest) else blank for first, *rest, blank in parts])
    return replace(case, argument=shared._replace(line=own.line))
