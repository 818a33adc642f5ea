"""A name on the left of an equality. If it is new, this defines it; if it has a formula already, this restates it.

The formula may be the author's own, the stated problem's, or one that the words describe. A restatement that fails is
a slip only if the name can mean nothing else. Otherwise it is a new definition.
"""

from __future__ import annotations

from dataclasses import replace

from symlik.checker import prose
from symlik.checker.chains import DEFINITION, Opening
from symlik.checker.consequences import profiled, scores
from symlik.checker.diagnosis import SIDES
from symlik.checker.expectations import expected_of
from symlik.checker.identities import rule_on_identity, try_identity, up_to_a_constant, verified
from symlik.checker.moments import MOMENTS
from symlik.checker.names import DENSITIES, LIKELIHOODS, LOG_LIKELIHOODS
from symlik.checker.report import Ruling
from symlik.checker.scope import Definition, DocumentScope, symbols_of
from symlik.checker.sides import Trial, WrittenStep
from symlik.checker.symbols import SCALE, is_decimal, is_opaque, is_slack
from symlik.checker.targets import STANDARD_LETTERS, Target
from symlik.kernel.expr import Expr, is_finite, log, sym

_OBJECTIVES = LIKELIHOODS | LOG_LIKELIHOODS
_ONLY_LOGS = LOG_LIKELIHOODS - LIKELIHOODS
_NAMED_BY_WORDS = frozenset({"I", "calI", "I_n", "F", "S"})


def define(opening: Opening, target: Target, ruling: Ruling = DEFINITION) -> Ruling:
    """Give the name the value on the right, whatever the ruling on that step."""
    step, chain = opening.step, opening.chain
    scope, values = step.scope, step.right.versions
    if step.sign == "\\propto":
        values = [SCALE * value for value in values if is_finite(value)]
    if target.call is None and values and _is_a_model(scope, target, values[0]):
        return Ruling("given", "a model")
    decimals = {name for value in values for name in value.free if is_decimal(name)}
    (scope.rounded_decimals if step.sign == "\\approx" else scope.exact_decimals).update(decimals)
    is_conditional = prose.CONDITIONAL.search(step.context.lead[-40:]) is not None
    chain.target, chain.is_passing = target, is_conditional and target.call is None and not symbols_of(*values)
    is_a_piece = target.call and target.known and opening.clause.joint == "row" and bool(scope.cases_at_hand)
    chain.take(scope, values + (step.left.versions if ruling.verdict == "wrong" or is_a_piece else []))
    if ruling.verdict == "given" and opening.clause.arrow and not step.context.is_aside:
        return Ruling("unchecked", "nothing above gives a formula to compare this with")
    return ruling


def _is_a_model(scope: DocumentScope, target: Target, value: Expr) -> bool:
    """y = a + b x + noise says how y is distributed, and must not be put in for y."""
    noises = [term for term in value.terms if str(term.value).startswith("epsilon")]
    if noises and str(target.key.value)[0] in "xXyY":
        scope.noise[noises[0]] = target.key, value - noises[0]
        return True
    return target.head in scope.laws and bool(symbols_of(value))


def _keep(opening: Opening, target: Target) -> None:
    """Leave the name its formula, but let the rest of the chain work on it."""
    opening.chain.target, opening.chain.values = target, opening.step.left.versions


def rule_on_name(opening: Opening, target: Target) -> Ruling | None:
    """None if this is no statement about a name, but an equation in which the name stands alone."""
    step, key = opening.step, target.key
    if _is_being_solved_for(opening, target):
        return None
    if target.is_symbol and target.known is None and step.right.versions:
        if step.scope.resolved(step.right.versions[0], 1).has(key):  # a definition, turned round
            return define(opening, target, rule_on_identity(step, try_identity(step)))
        if step.left.versions[:1] == [key] and (expected := _expected(step, key)):
            step.left = replace(step.left, versions=expected)
    if target.known is None and (not step.left.versions or key in step.left.versions[0].walk()):
        return _new(opening, target)
    if unread := step.unread:
        if target.known is None:
            return define(opening, target, unread)
        _keep(opening, target)
        return unread
    trial = try_identity(step)
    return _confirmed(opening, target, trial) if trial.outcome.holds else _disputed(opening, target, trial)


def _is_being_solved_for(opening: Opening, target: Target) -> bool:
    step, key = opening.step, target.key
    scope, right = step.scope, step.right.versions
    if key.op == "item":
        return opening.is_linked and bool(scope.premises)
    if not (target.is_symbol and right):
        return False
    is_unknown = key in scope.slopes or any(p.is_equation and p.versions[0].has(key) for p in scope.premises[-1:])
    is_unknown |= step.is_said_to_be_stationary and any(scores(scope, key.free))
    is_offered = opening.follows or (bool(symbols_of(right[0])) and not step.context.says(prose.DEFINES))
    return right[0].has(key) or (is_unknown and is_offered and not step.context.is_aside)


def _expected(step: WrittenStep, key: Expr) -> list[Expr]:
    """What the problem makes of a plain symbol, or a bare ell of a bare L."""
    if expected := expected_of(step.scope, key, step.context)[0]:
        return expected
    others = [sym(name) for name in sorted(LIKELIHOODS) if sym(name) in step.scope.values and name != key.value]
    return [log(other) for other in others] if key.value in LOG_LIKELIHOODS - {"l"} else []


def _new(opening: Opening, target: Target) -> Ruling | None:
    step = opening.step
    if target.call and (ruling := _from_the_words(step)):
        return define(opening, target, ruling)
    if not (step.left.is_derivative or step.left.contains("integral")) or not is_opaque(str(target.key.value)):
        return define(opening, target)
    what = step.scope.opaque[target.key.value][0]
    return (
        None if step.right.is_zero else define(opening, target, Ruling("unchecked", f"there is no formula for {what}"))
    )


def _from_the_words(step: WrittenStep) -> Ruling | None:
    """A new function that the words call the logarithm of the last formula, or the log-likelihood profiled."""
    scope, context = step.scope, step.context
    if not step.right.versions or step.right.functions or context.says(prose.NEGATED) or not step.variables:
        return None
    if prose.SCORE.search(context.lead) and not context.mentions(prose.OTHER_OBJECTIVE):
        return _as_the_score(step)
    versions: list[Expr] = []
    if context.says(prose.PUTS_BACK):
        versions = profiled(scope, step.variables[0])
    elif context.says(prose.TAKES_LOGS):
        versions = [log(e) for e in scope.last_values if e.free & step.variables[0] and "log" not in e.ops]
        versions += scope.model.log_posteriors if scope.model else []
    if not versions:
        return None
    step = replace(step, left=replace(step.left, versions=versions))
    ruling = rule_on_identity(step, up_to_a_constant(step, False))
    return ruling if ruling.verdict != "unchecked" else None


def _as_the_score(step: WrittenStep) -> Ruling | None:
    found = list(scores(step.scope, step.variables[0]))
    logs = {d.line for head in _ONLY_LOGS for d in step.scope.functions.get(head, [])[-1:]}
    if len(found) != 1 or found[0][2] not in logs - {0}:
        return None
    step = replace(step, left=replace(step.left, versions=found[0][1]))
    ruling = rule_on_identity(step, try_identity(step))
    return ruling if ruling.verdict != "unchecked" else None


def _confirmed(opening: Opening, target: Target, trial: Trial) -> Ruling:
    step = opening.step
    ruling = rule_on_identity(step, trial)
    is_general = trial.outcome.status != "rounded" and trial.stage < 2 and step.sign != "\\propto"
    if target.known and not is_general:
        _keep(opening, target)
        return ruling
    step.right.versions = [trial.chosen[1]]
    define(opening, target, ruling)
    if not is_general and step.sign != "\\propto":
        opening.chain.take(step.scope, [trial.chosen[0], trial.chosen[1]])
    return ruling


def _disputed(opening: Opening, target: Target, trial: Trial) -> Ruling | None:
    step, known = opening.step, target.known
    is_vague = any(map(is_opaque, symbols_of(*trial.expanded)))
    if target.call and not is_vague and symbols_of(*trial.expanded[:1]) and _is_posed(step, target):
        return None
    if ruling := _but_for_a_constant(step, target):
        return define(opening, target, ruling)
    ruling = rule_on_identity(step, trial, SIDES if known else ("it is", SIDES[1]))
    is_remote = (
        known is not None and known.line > 0 and known.passage != step.scope.passage and ruling.verdict != "wrong"
    )
    if known is not None and (is_remote or not _is_the_same_quantity(opening, target, known)):
        ruling = Ruling("given", f"a new definition, in place of that on line {known.line}")
        return _redefine(opening, target, ruling)
    if (
        known
        and known.line
        and ruling.verdict == "wrong"
        and not (opening.follows or ruling.slip or _is_adjacent(opening))
    ):
        return _redefine(
            opening, target, Ruling("unchecked", f"it differs from line {known.line}, and is taken as a new definition")
        )
    is_general = target.is_symbol and ruling.verdict == "unchecked" and not step.right.is_number
    if known is None and (not _is_vouched_for(step, target) or is_vague or is_general):
        return define(opening, target)
    if known is None and _is_only_guessed(step.scope, target):
        is_odd = ruling.verdict == "wrong" and target.call is not None
        return define(
            opening, target, Ruling("unchecked", "it is not what the `~` above gives") if is_odd else DEFINITION
        )
    if known and not target.call:
        step.left.versions = known.versions
    define(opening, target, ruling)
    if known and ruling.verdict == "unchecked":
        clear = [version for version in step.left.versions if not any(map(is_opaque, version.free))]
        opening.chain.take(step.scope, step.right.versions + clear)
    return ruling


def _is_adjacent(opening: Opening) -> bool:
    return opening.clause.display and not opening.step.context.lead.strip(" .,\n")


def _redefine(opening: Opening, target: Target, ruling: Ruling) -> Ruling:
    if target.head in _OBJECTIVES or target.stem == "f":
        opening.step.scope.forget_working(_OBJECTIVES)
    return define(opening, target, ruling)


def _is_posed(step: WrittenStep, target: Target) -> bool:
    """As F(m) = 1/2 and f_0(x) = f_1(x) are."""
    right, context = step.right, step.context
    is_value = not symbols_of(right.versions[0])
    if target.known is None:
        is_solved_next = bool(context.following and context.following.arrow)
        return target.stem in ("P", "p") and (is_value or (right.is_name and is_solved_next))
    return is_value or right.is_name or (bool(right.functions - {target.head}) and context.says(prose.POSES))


def _but_for_a_constant(step: WrittenStep, target: Target) -> Ruling | None:
    """A likelihood is often given without the factors that are free of the parameter."""
    is_density = target.stem in DENSITIES
    if not (target.head in _OBJECTIVES or target.is_log or is_density) or step.sign == "\\propto" or not step.variables:
        return None
    if (target.known and not step.context.mentions(prose.LOOSELY)) or (
        is_density and not step.context.says(prose.LOOSELY)
    ):
        return None
    is_log = target.is_log or target.head in _ONLY_LOGS
    trial = up_to_a_constant(step, not is_log)
    if not trial.outcome.holds:
        return None
    parts = trial.chosen[1].terms if is_log else trial.chosen[1].factors
    if all(part.free & step.variables[0] or any(map(is_slack, part.free)) for part in parts):
        return verified(trial, "it is right but for a constant that is left out")
    return Ruling("unchecked", "it is right only up to a constant, which does not move the maximum")


def _is_the_same_quantity(opening: Opening, target: Target, known: Definition) -> bool:
    step = opening.step
    context, formula = step.context, known.versions[0]
    if known.line == 0:  # the problem's own
        return not context.says(prose.CONDITIONAL)
    if known.stale or known.passing:
        return False
    is_result = step.sign == "\\approx" or prose.RESULTS.search(context.lead)
    if is_result and target.call is None and symbols_of(formula) and not symbols_of(*step.right.versions):
        return True
    if context.is_aside or prose.DEFINES.search(context.lead or context.before):
        return False
    if target.call is None or not formula.args:
        return opening.follows and (bool(formula.args) or target.call is not None)
    return known.passage == step.scope.passage or opening.follows


def _is_vouched_for(step: WrittenStep, target: Target) -> bool:
    """Whether a name that the author has not defined can only mean what it is being compared with."""
    context, head = step.context, target.head
    if head in _OBJECTIVES:
        has_logs = step.scope.model is not None and "log" in step.right.versions[0].ops
        is_as_named = (
            head == "ell" or has_logs or context.mentions(prose.LOGARITHM)
            if head in _ONLY_LOGS
            else not context.says(prose.LOGARITHM)
        )
        return (target.is_log or is_as_named) and not context.says(prose.OTHER_OBJECTIVE)
    if target.call is None and (expected := expected_of(step.scope, target.key, context))[0]:
        return expected[1]
    if head in _NAMED_BY_WORDS:
        return context.mentions(prose.NAMES_A_FUNCTION) and not context.says(prose.OBSERVED_INFORMATION)
    return head not in STANDARD_LETTERS and (step.scope.model is not None or not context.says(prose.CONDITIONAL))


def _is_only_guessed(scope: DocumentScope, target: Target) -> bool:
    """Whether its formula comes from a `~`, which may not be the whole story: the data may be censored, say."""
    written = {*scope.functions, *(key.value for key in scope.values)}
    is_the_logarithm = target.head in _OBJECTIVES and not written.isdisjoint(_OBJECTIVES)
    return scope.model is None and not is_the_logarithm and target.stem not in MOMENTS
