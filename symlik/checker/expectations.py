"""What a plain symbol should come to in a stated decision problem: a threshold, an error probability, a sample size."""

from __future__ import annotations

import re

from symlik.checker import prose
from symlik.checker.model import StatedProblem, reindexed
from symlik.checker.prose import Surroundings
from symlik.checker.scope import DocumentScope
from symlik.inference.decide.record import Decision
from symlik.inference.decide.sample_sizes import Designs
from symlik.inference.decide.values import size_symbol
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import HALF, Expr, num
from symlik.kernel.expr.conditions import MASKS, cases
from symlik.kernel.prover.numbers import Point
from symlik.models.problem import DecisionProblem

_RULES = {"ml": r"\bML\b|[Mm]aximum.likelihood|[Ee]qual priors", "map": r"\bMAP\b|a posteriori", "bayes": r"[Cc]ost"}
_ERRORS = {
    "false alarm": r"p_(fa?|false ?alarm)",
    "miss": r"p_(md?|miss(ed)?)",
    "detection": r"p_(d|detect(ion)?)|power",
    "error": r"p_(e|err(or)?)",
}


def is_about(kind: str, context: Surroundings) -> bool:
    """Whether this kind of rule is the one last named."""
    named = [(match.start(), own) for own, words in _RULES.items() for match in re.finditer(words, context.earlier)]
    return bool(named) and max(named)[1] == kind


def rules_meant(model: StatedProblem, context: Surroundings) -> list[Decision]:
    """The problem's own rule, and any that the engine sets beside it and the words name."""
    return [record for k, record in enumerate(model.decisions) if k == 0 or is_about(record.kind, context)]


def error_named(name: str) -> str | None:
    return next((kind for kind, pattern in _ERRORS.items() if re.fullmatch(pattern, name, re.IGNORECASE)), None)


def error_probability(kind: str, alarm: Expr, miss: Expr, problem: DecisionProblem) -> Expr:
    priors = (problem.pi0, problem.pi1) if problem.pi0 is not None and problem.pi1 is not None else (HALF, HALF)
    values = {"false alarm": alarm, "miss": miss, "detection": 1 - miss, "error": priors[0] * alarm + priors[1] * miss}
    return reindexed(values[kind])


def errors_of(records: list[Decision], kind: str) -> list[Expr]:
    """Under each of the rules."""
    found = []
    for record in records:
        if known := [(case.errors, case.guard) for case in record.cases if case.errors is not None]:
            alarm = cases(*[(errors.false_alarm, guard) for errors, guard in known])
            miss = cases(*[(errors.miss, guard) for errors, guard in known])
            found.append(error_probability(kind, alarm, miss, record.problem))
    return found


def expected_of(scope: DocumentScope, key: Expr, context: Surroundings) -> tuple[list[Expr], bool]:
    """Its versions, and whether the author can mean nothing else by the symbol."""
    model = scope.model
    if model is None or not isinstance(model.problem, DecisionProblem) or key.op != "sym":
        return [], False
    is_settled = scope.rule_is_confirmed and not scope.has_slipped and not context.says(prose.ANOTHER_RULE)
    if key is size_symbol(model.problem) and model.problem.power is not None and context.says(prose.SMALLEST):
        try:
            return [
                num(Designs(record, Point(model.problem.data)).smallest()) for record in model.decisions[:1]
            ], is_settled
        except (Unsolved, InputError):
            return [], False
    if key.value in model.names:
        return [], False
    if kind := error_named(key.value):
        return errors_of(rules_meant(model, context), kind), is_settled
    if prose.CHANCE.search(context.lead):
        return [
            case.randomisation.probability for r in model.decisions[:1] for case in r.cases if case.randomisation
        ], False
    last = scope.premises[-1].versions[0] if scope.premises and scope.premises[-1].is_ratio else None
    is_threshold = last is not None and last.op in MASKS and last.args[1] is key
    return model.thresholds if is_threshold or key.value in ("tau", "eta") else [], is_threshold
