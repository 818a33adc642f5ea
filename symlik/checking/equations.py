"""The first equality of a chain: is it a definition, an identity, an equation being posed, or a step in solving one?"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from symlik.algebra.conditions import eq
from symlik.algebra.expr import ONE, Expr, is_finite, log, sym
from symlik.checking import prose
from symlik.checking.analysis import unhatted
from symlik.checking.calls import DENSITIES, LIKELIHOODS, LOG_LIKELIHOODS
from symlik.checking.consequences import equation_from_above, profiled
from symlik.checking.expectations import expected_of
from symlik.checking.identities import Step, rule_on_identity, try_identity, up_to_a_constant, verified
from symlik.checking.lowering import Lowering
from symlik.checking.names import estimate, estimated, is_decimal, is_opaque, is_slack, name_of
from symlik.checking.probability import MOMENTS
from symlik.checking.report import Ruling
from symlik.checking.scope import MAX_VERSIONS, Premise, Scope, symbols_of
from symlik.checking.sides import Side, Trial
from symlik.checking.targets import Target, statistic_of, target_of
from symlik.reading.latex.clauses import Clause, Sign
from symlik.reading.latex.syntax import Unread

DEFINITION = Ruling("given", "a definition")
POSED = Ruling("given", "an equation that is being posed")
_POSING_MARK = re.compile(r"!|set|want")
_DEFINING_MARK = re.compile(r"def|Delta|triangle")
_PREMISES = 12


@dataclass
class Chain:
    """a = b = c = ..., as far as it has been read."""

    head: Side
    last: Side
    line: int = 0
    target: Target | None = None  # the name that the chain gives a value to
    values: list[Expr] = field(default_factory=list)  # the versions of that value
    premise: Premise | None = None  # the equation or inequality that its first link states
    variable: Expr | None = None  # of the first derivative that it works out
    seen: frozenset[str] = frozenset()
    variables: list[frozenset[str]] = field(default_factory=list)
    is_passing: bool = False
    is_split: bool = False  # whether a link has failed, so that its values differ

    def take(self, scope: Scope, values: list[Expr]) -> None:
        self.values = list(dict.fromkeys(values))[:MAX_VERSIONS]
        finite = [value for value in self.values if is_finite(value)]
        if self.target is not None:
            self.target.define(scope, finite, self.line, self.is_passing)
        if self.variable is not None and finite:
            scope.slopes[self.variable] = Premise(
                [eq(unhatted(v), 0) for v in finite], self.line, self.variable, is_stationary=True
            )
            scope.growth = scope.slopes[self.variable]
        elif finite and (variable := _variable_of_ratio(self.head)):
            scope.growth = Premise(equations_of(finite, [ONE]), self.line, variable)


def _variable_of_ratio(side: Side) -> Expr | None:
    """N, in L(N)/L(N - 1)."""
    calls = (
        [part.factors for part in side.tree.args] if side.tree.kind == "fraction" and len(side.functions) == 1 else []
    )
    labels = [row[1].label for row in calls if len(row) == 2]
    return (
        sym(labels[0])
        if len(labels) == 2 and labels[1] == labels[0] + "1"
        else sym(labels[1])
        if len(labels) == 2 and labels[0] == labels[1] + "1"
        else None
    )


def pose(scope: Scope, premise: Premise) -> Premise:
    if premise.versions and all(version.free for version in premise.versions[:1]):
        scope.premises = [*scope.premises[-_PREMISES:], premise]
    return premise


def is_posing(sign: Sign) -> bool:
    return _POSING_MARK.search(sign.note) is not None


def is_defining(sign: Sign) -> bool:
    return sign.text in (":=", "\\equiv") or _DEFINING_MARK.search(sign.note) is not None


def equations_of(left: list[Expr], right: list[Expr]) -> list[Expr]:
    return [c for a in left[:3] for b in right[:3] if is_finite(a) and is_finite(b) and (c := eq(a, b)).op == "eq"]


def remember_slip(step: Step, trial: Trial) -> None:
    if trial.chosen and trial.chosen[0].args and step.sign != "\\propto":
        step.scope.slips[trial.chosen[0]] = step.right.versions[:2]


class Opening:
    """The judgement of one first link."""

    def __init__(self, step: Step, clause: Clause, sign: Sign, chain: Chain, is_linked: bool) -> None:
        self.step, self.clause, self.sign, self.chain = step, clause, sign, chain
        self.scope, self.context, self.left, self.right = step.scope, step.context, step.left, step.right
        self.is_linked = is_linked  # by an arrow, by "that is", or as the next row under an equation
        self.follows = is_linked or any(cue.search(self.context.lead) for cue in (prose.FOLLOWS, prose.ROOT))

    def judge(self) -> Ruling:
        target = target_of(self.left, self.scope)
        self.chain.variables = self.step.variables = target.variables if target else []
        if target and is_defining(self.sign):
            return self._define(target)
        if target and self._is_a_peak(target):
            self.chain.is_passing = True
            target = Target(estimate(target.key.value))
        if target and target.parameter:
            return self._estimate(target)
        if target and (ruling := self._naming(target)):
            return ruling
        if (other := target_of(self.right, self.scope)) and self._names_the_left(other):
            other.define(self.scope, self.left.versions, self.chain.line)
            return DEFINITION
        return self.step.unread or self._claim()

    def _is_a_peak(self, target: Target) -> bool:
        """ "... and is largest at p = 1" states an estimate."""
        scope, key = self.scope, target.key
        is_parameter = key in scope.slopes or (scope.model is not None and key.value in scope.model.parameters)
        said = prose.PEAK.search(self.context.before) and re.search(r"\bat\s*$", self.context.lead)
        return bool(is_parameter and said and target.call is None and not prose.ROOT.search(self.context.lead))

    def _names_the_left(self, other: Target) -> bool:
        is_new = other.known is None and other.head not in self.scope.scalars and not other.parameter
        return self.sign.text == "=:" or (
            is_new
            and other.call is None
            and self.left.contains("operator")
            and not self.left.functions
            and not self.is_linked
        )

    def _define(self, target: Target, ruling: Ruling = DEFINITION) -> Ruling:
        scope, values = self.scope, self.right.versions
        if target.known and target.head in LIKELIHOODS | LOG_LIKELIHOODS and ruling.verdict == "given":
            scope.forget_working()
            for head in (LIKELIHOODS | LOG_LIKELIHOODS) - {target.head}:
                scope.functions.pop(head, None)
        if self.step.sign == "\\propto":
            values = [sym("~scale") * value for value in values if is_finite(value)]
        if any(
            str(term.value).startswith("epsilon") and target.call is None and target.head[:1] in "yYxX"
            for value in values
            for term in value.terms
        ) or (target.head in scope.laws and target.call is None and symbols_of(*values)):
            for noise in values[0].terms if values else ():
                scope.noise |= (
                    {noise: (target.key, values[0] - noise)} if str(noise.value).startswith("epsilon") else {}
                )
            return Ruling("given", "a model")
        decimals = {name for value in values for name in value.free if is_decimal(name)}
        (scope.rounded_decimals if self.step.sign == "\\approx" else scope.exact_decimals).update(decimals)
        self.chain.target = target
        self.chain.is_passing = (
            not symbols_of(*values)
            and target.call is None
            and prose.CONDITIONAL.search(self.context.lead[-40:]) is not None
        )
        self.chain.take(scope, values + (self.left.versions if ruling.verdict == "wrong" else []))
        if ruling.verdict == "given" and self.clause.arrow and not self.context.is_aside:
            return Ruling("unchecked", "nothing above gives a formula to compare this with")
        return ruling

    def _naming(self, target: Target) -> Ruling | None:
        scope, key = self.scope, target.key
        is_value = bool(self.right.versions) and not symbols_of(self.right.versions[0])
        if target.call is None and key.op == "sym" and not is_opaque(key.value):
            standing = [p for p in scope.premises[-1:] if p.versions[0].op == "eq" and p.versions[0].has(key)]
            if (standing or key in scope.slopes) and not self.context.is_aside and self.right.versions:
                if self.follows or not (is_value or self.context.says(prose.DEFINES)):
                    return None
            if self.right.versions and self.right.versions[0].has(key):
                return None
            if (
                target.known is None
                and self.right.versions
                and scope.resolved(self.right.versions[0], 1).has(key)
            ):
                return self._define(
                    target, rule_on_identity(self.step, try_identity(self.step))
                )  # a definition, turned round
            if target.known is None and self.left.versions[:1] == [key] and (expected := self._expected_of(key)):
                self.step.left = self.left = replace(self.left, versions=expected)
        if key.op == "item" and self.is_linked and self.scope.premises:
            return None
        has_formula = bool(self.left.versions) and key not in self.left.versions[0].walk()
        if target.known is None and not has_formula:
            if target.call and (ruling := self._from_the_words(target)):
                return self._define(target, ruling)
            if self.left.contains("derivative", "prime", "integral"):
                return (
                    self._define(target, Ruling("unchecked", f"there is no formula for {scope.opaque[key.value][0]}"))
                    if not self.right.is_zero
                    else None
                )
            return self._define(target)
        if not self.right.versions or not self.left.versions:
            return self._define(target, self.step.unread or DEFINITION) if target.known is None else self._kept(target)
        return self._restated(target, is_value)

    def _from_the_words(self, target: Target) -> Ruling | None:
        """A new function that the words call the logarithm of the last formula, or the log-likelihood profiled."""
        step, scope, context = self.step, self.scope, self.context
        versions: list[Expr] = []
        if not step.right.versions or step.right.functions or context.says(prose.NEGATED) or not step.variables:
            return None
        if context.says(prose.PUTS_BACK):
            versions = profiled(scope, step.variables[0])
        elif context.says(prose.TAKES_LOGS):
            versions = [log(e) for e in scope.last_values if e.free & step.variables[0] and "log" not in e.ops]
            versions += scope.model.log_posteriors if scope.model else []
        if not versions:
            return None
        step = replace(step, left=replace(step.left, versions=versions))
        trial = up_to_a_constant(step, False)
        ruling = rule_on_identity(step, trial)
        return ruling if ruling.verdict != "unchecked" else None

    def _kept(self, target: Target) -> Ruling:
        self.chain.target, self.chain.values = target, self.left.versions
        return self.step.unread or DEFINITION

    def _expected_of(self, key: Expr) -> list[Expr]:
        """What a bare L or ell stands for, once the other is defined."""
        if (expected := expected_of(self.scope, key, self.context))[0]:
            return expected[0]
        others = [sym(name) for name in sorted(LIKELIHOODS) if sym(name) in self.scope.values and name != key.value]
        return [log(other) for other in others] if key.value in LOG_LIKELIHOODS - {"l"} else []

    def _restated(self, target: Target, is_value: bool) -> Ruling | None:
        """The name has a formula already: the author's own, the problem's, or the logarithm of the likelihood."""
        step, context, known = self.step, self.context, target.known
        trial = try_identity(step)
        if trial.outcome.holds:
            ruling = rule_on_identity(step, trial)
            if step.sign == "\\propto" and known:
                return ruling if self._kept(target) else ruling
            self.right.versions = [
                trial.chosen[1],
                *(v for v in self.right.versions if v is not trial.chosen[1] and trial.stage),
            ]
            is_general = trial.outcome.status != "rounded" and (trial.stage < 2 or known is None)
            self._define(target, ruling) if is_general or known is None else self._kept(target)
            if not is_general and known is None:
                self.chain.take(self.scope, [trial.chosen[0], *self.right.versions])
            return ruling
        if (
            target.call
            and (
                is_value
                or _is_one_symbol(self.right)
                or self.right.functions - {target.head}
                and self.context.says(prose.POSES)
            )
            and symbols_of(*trial.expanded[:1])
            and not any(map(is_opaque, symbols_of(*trial.expanded)))
            and (known or (target.call.name.stem in "Pp" and (is_value or context.following and context.following.arrow)))
        ):
            return None
        if (
            target.head in LIKELIHOODS | LOG_LIKELIHOODS
            or target.is_log
            or (target.call and target.call.name.stem in DENSITIES)
        ):
            if (ruling := self._loosely_restated(target)) is not None:
                return self._define(target, ruling)
        ruling = rule_on_identity(step, trial, "the left side" if known else "it")
        if known is not None and not self._is_same_quantity(target, ruling):
            return self._define(target, Ruling("given", f"a new definition, in place of that on line {known.line}"))
        if known is None and not self._is_vouched_for(target):
            return self._define(target)
        if known is None and self.scope.model is None and not self._is_the_logarithm(target):
            is_odd = ruling.verdict == "wrong" and not self.left.contains("derivative")
            if target.call is None or target.call.name.stem not in MOMENTS:
                return self._define(
                    target,
                    Ruling("unchecked", "it is not what the stated distribution gives")
                    if is_odd and target.call
                    else DEFINITION,
                )
        if ruling.verdict == "unchecked":
            self._define(target, ruling)
            self.chain.take(
                self.scope,
                self.right.versions + [v for v in self.left.versions if known and not any(map(is_opaque, v.free))],
            )
            return ruling if known or not any(map(is_opaque, symbols_of(*trial.expanded))) else DEFINITION
        if known and not target.call:
            self.left.versions = known.versions
        return self._define(target, ruling)

    def _is_the_logarithm(self, target: Target) -> bool:
        """Of a likelihood that the author wrote, and not of one that a `~` statement implies."""
        written = {*self.scope.functions, *(key.value for key in self.scope.values)}
        return target.head in LIKELIHOODS | LOG_LIKELIHOODS and bool(written & (LIKELIHOODS | LOG_LIKELIHOODS))

    def _loosely_restated(self, target: Target) -> Ruling | None:
        """A likelihood is often given without the factors that are free of the parameter."""
        is_log = target.is_log or target.head in LOG_LIKELIHOODS - LIKELIHOODS
        if (
            self.step.sign == "\\propto"
            or not self.step.variables
            or (target.known and not self.context.mentions(prose.LOOSELY))
        ):
            return None
        trial = up_to_a_constant(self.step, not is_log)
        if not trial.outcome.holds or (
            target.call and target.call.name.stem in DENSITIES and not self.context.mentions(prose.LOOSELY)
        ):
            return None
        names = self.step.variables[0]
        written = trial.chosen[1].terms if is_log else trial.chosen[1].factors
        if all(part.free & names or any(map(is_slack, part.free)) for part in written):
            return verified(trial, "it is right but for a constant that is left out")
        return Ruling("unchecked", "it is right only up to a constant, which does not move the maximum")

    def _is_same_quantity(self, target: Target, ruling: Ruling) -> bool:
        known, context = target.known, self.context
        assert known is not None
        if known.line == 0:
            return not context.says(prose.CONDITIONAL)
        if (
            known.stale
            or known.passing
            or context.is_aside
            or prose.DEFINES.search(context.lead or context.before)
            or is_defining(self.sign)
        ):
            return False
        if target.call is None and not (self.follows and known.versions[0].args):
            return False
        if not known.versions[0].args and not self.follows:
            return False
        return (known.passage == self.scope.passage or self.follows) and (
            ruling.verdict == "wrong" or "formula" in ruling.message or self.follows
        )

    def _is_vouched_for(self, target: Target) -> bool:
        """Whether the name can only mean what it is being compared with."""
        context = self.context
        if target.head in LOG_LIKELIHOODS | LIKELIHOODS:
            is_log = target.head in LOG_LIKELIHOODS - LIKELIHOODS
            if context.says(prose.OTHER_OBJECTIVE):
                return False
            return target.is_log or (
                context.mentions(prose.LOGARITHM) or target.head == "ell"
                if is_log
                else not context.says(prose.LOGARITHM)
            )
        if target.call is None and (expected := expected_of(self.scope, target.key, context))[0]:
            return expected[1]
        if target.head in _DEFINABLE_STANDARD:
            return False
        return not context.says(prose.CONDITIONAL) or self.scope.model is not None

    def _estimate(self, target: Target) -> Ruling:
        step, scope, context = self.step, self.scope, self.context
        claims = equations_of(self.left.versions, self.right.versions)
        parameter, ruling = sym(target.parameter or ""), None
        found = equation_from_above(step, claims, parameter, self.is_linked) if claims else None
        if found is not None:
            ruling, premise, _ = found
            is_other = not target.key.value.endswith(("^", "^MAP", "^star")) or bool(
                prose.OTHER_ESTIMATE.search(context.before + context.after[:30])
            )
            is_other |= any(
                key is not target.key and estimated(key.value or "") == parameter.value and d.line > premise.line
                for key, d in scope.values.items()
            )
            if not ruling.holds and not self.is_linked and prose.OTHER_ESTIMATOR.search(context.lead):
                ruling = DEFINITION
            if (
                ruling.verdict == "wrong"
                and not self.is_linked
                and (
                    is_other
                    or (context.says(prose.CONDITIONAL) or self.chain.is_passing)
                    and not prose.ROOT.search(context.lead)
                    or premise.unknown not in (parameter, None)
                )
            ):
                ruling = Ruling("unchecked", f"it does not solve line {premise.line}, and may be another estimate")
        if not (ruling and ruling.holds) and claims and any(map(estimated, self.right.versions[0].free)):
            trial = try_identity(
                replace(
                    step,
                    left=replace(self.left, versions=list(map(unhatted, self.left.versions))),
                    right=replace(self.right, versions=list(map(unhatted, self.right.versions))),
                )
            )
            ruling = verified(trial, "it follows by invariance") if trial.outcome.holds else ruling
        if (
            not (ruling and ruling.holds)
            and target.known
            and claims
            and (ruling is None or ruling.verdict == "unchecked")
        ):
            trial = try_identity(step)
            if trial.outcome.holds:
                ruling = verified(trial, f"it agrees with line {target.known.line}")
            elif self.right.is_number and not symbols_of(*trial.expanded) and self.follows:
                ruling = rule_on_identity(step, trial)
        if ruling is None:
            is_derived = self.follows and (scope.functions or scope.premises) and not context.says(prose.ANNOUNCES)
            ruling = step.unread or (
                Ruling("unchecked", "no equation above leads to this estimate")
                if is_derived and scope.functions
                else Ruling("given", "an estimate that is stated, not derived")
            )
            if step.unread and self.right.contains("operator") and "arg" in self.right.trouble:
                ruling = DEFINITION
        old = (
            target.known.versions
            if target.known and ruling.verdict != "given" and target.undo(parameter) is parameter
            else []
        )
        self.chain.target = target
        self.chain.take(scope, self.right.versions + (old if not ruling.holds or self.right.is_number else []))
        if claims and ruling.verdict != "given" and not self.chain.is_passing:
            self.chain.premise = pose(
                scope, Premise([unhatted(c) for c in claims], self.chain.line, parameter, is_stationary=True)
            )
        return ruling

    def _claim(self) -> Ruling:
        step, scope, context, chain = self.step, self.scope, self.context, self.chain
        claims = equations_of(self.left.versions, self.right.versions)
        slopes = [
            side
            for side, other in ((self.left, self.right), (self.right, self.left))
            if side.contains("derivative", "prime") and other.is_zero
        ]
        if slopes or is_posing(self.sign):
            trial = (
                try_identity(step)
                if any(map(estimated, symbols_of(*claims))) and not context.says(prose.POSES)
                else None
            )
            if trial and trial.outcome.holds and scope.premises:
                return verified(trial, "the two sides are equal")
            chain.premise = pose(
                scope,
                Premise(
                    [unhatted(c) for c in claims],
                    chain.line,
                    variable_of(slopes[0], scope) if slopes else None,
                    is_stationary=bool(slopes),
                ),
            )
            chain.variable = None
            return POSED
        is_worked = (
            self.left.contains("derivative", "prime", "integral", "at")
            or bool(self.left.functions)
            or not symbols_of(*self.left.versions)
            and not symbols_of(*self.right.versions)
        )
        is_solving = (
            not is_worked
            and bool(scope.premises or scope.slopes)
            and (self.follows or context.says(prose.POSES) or any(map(estimated, symbols_of(*claims))))
        )
        found = equation_from_above(step, claims, None, self.is_linked) if is_solving and claims else None
        if found and found[0].holds:
            return self._solved(claims, *found)
        trial = try_identity(step)
        if trial.outcome.holds and not (found and found[0].verdict == "wrong" and trial.stage):
            chain.take(scope, [trial.chosen[1]])
            if trial.stage and not is_worked and claims and symbols_of(*trial.expanded):
                chain.premise = pose(scope, Premise(claims, chain.line))
            return rule_on_identity(step, trial)
        if found is None and claims and (not is_worked or self.is_linked) and not is_solving:
            found = equation_from_above(step, claims, None, self.is_linked)
            if found and found[0].holds:
                return self._solved(claims, *found)
        if found and found[0].verdict == "wrong" and not is_worked and self._continues(found[1]):
            return self._solved(claims, *found)
        if self._is_identity(trial, is_worked):
            ruling = rule_on_identity(step, trial)
            if ruling.verdict == "wrong":
                remember_slip(step, trial)
            chain.take(scope, self.right.versions + self.left.versions)
            return ruling
        return self._unsupported(claims, found[0] if found else None, trial)

    def _continues(self, premise: Premise) -> bool:
        context = self.context
        if self.is_linked or (
            premise.is_stationary and (context.says(prose.TO_ZERO) or prose.ROOT.search(context.lead))
        ):
            return True
        return (
            self.follows
            and not context.says(prose.DEFINES)
            and any(premise is last for last in self.scope.premises[-1:])
        )

    def _solved(self, claims: list[Expr], ruling: Ruling, premise: Premise, x: Expr) -> Ruling:
        versions = [unhatted(c) for c in claims]
        self.chain.premise = pose(
            self.scope, Premise(versions, self.chain.line, premise.unknown or x, is_stationary=premise.is_stationary)
        )
        self.chain.variable = None
        target = target_of(self.left, self.scope)
        if target and target.key is x and not self.right.versions[0].has(x):
            target.key = sym(f"{x.value}^") if premise.is_stationary else x
            self.chain.target = target
            self.chain.take(self.scope, self.right.versions)
        return ruling

    def _is_identity(self, trial: Trial, is_worked: bool) -> bool:
        """Whether the author can only mean that the sides are equal for all values."""
        left, right = (symbols_of(e) for e in trial.expanded) if trial.expanded else (frozenset(), frozenset())
        following = self.context.following
        if (following and following.arrow) or (
            left and (not right or _is_one_symbol(self.right) and not right <= left)
        ):
            return is_worked and bool(right) and not _is_one_symbol(self.right) and not self.right.functions
        if is_worked or not left | right:
            return not (
                self.right.functions and self.right.functions != self.left.functions and self.context.says(prose.POSES)
            )
        goes_on = len(self.clause.signs) > 1 or bool(following and not following.operands[0].tokens)
        is_alike = (
            left == right
            and not any(map(estimated, left))
            and not self.context.says(prose.POSES)
            and not self.is_linked
        )
        return is_alike and (
            goes_on or self.context.says(prose.IDENTITY) or self.left.tree.factors[0].kind == "operator"
        )

    def _unsupported(self, claims: list[Expr], ruling: Ruling | None, trial: Trial) -> Ruling:
        scope, context = self.scope, self.context
        self.chain.variable = None
        statistic = statistic_of(self.left, scope)
        if (
            statistic
            and not self.is_linked
            and len(symbols_of(*self.right.versions)) <= 1
            and not self.right.contains("operator")
            and not any(map(estimated, symbols_of(*claims)))
        ):
            return self._define(statistic, Ruling("given", "a value for a statistic"))
        hats = [sym(p) for name in sorted(symbols_of(*claims)) if (p := estimated(name))]
        target = target_of(self.left, scope)
        if (
            target
            and target.call is None
            and target.key.op == "sym"
            and not self.is_linked
            and not self.right.versions[0].has(target.key)
        ):
            return self._define(
                target, DEFINITION if not self.follows or ruling is None else ruling._replace(verdict="unchecked")
            )
        self.chain.premise = pose(
            scope,
            Premise(
                [unhatted(c) for c in claims],
                self.chain.line,
                hats[0] if len(hats) == 1 else None,
                is_stationary=context.says(prose.TO_ZERO) and self.right.is_zero,
            ),
        )
        scope.tied |= set() if self.chain.premise.is_stationary or self.is_linked else symbols_of(*claims)
        unknown = sorted({scope.opaque[name][0] for name in symbols_of(*trial.expanded) if name in scope.opaque})
        if self.is_linked:
            return Ruling(
                "unchecked",
                ruling.message
                if ruling and ruling.verdict == "unchecked"
                else "it could not be related to the line above",
            )
        following = context.following
        if (
            context.says(prose.POSES)
            or context.is_aside
            or (following and (following.arrow or following.joint == "row" and following.operands[0].tokens))
            or not self.follows
            and not self.clause.display
        ):
            return POSED
        if unknown:
            return Ruling("unchecked", f"there is no formula for {', '.join(unknown)}")
        return (
            POSED
            if self.right.is_number
            else Ruling("unchecked", "it is not an identity, and does not follow from the lines above")
        )


_DEFINABLE_STANDARD = frozenset({"Q", "Phi", "phi", "psi", "B", "C"})


def _is_one_symbol(side: Side) -> bool:
    return name_of(side.tree) is not None


def variable_of(side: Side, scope: Scope) -> Expr | None:
    """The variable, if the side is a first derivative and nothing more."""
    first = side.tree.factors[0]
    if first.kind == "at":
        first = first.args[0].factors[0]
    if first.kind == "derivative" and len(first.args) == 2:
        node = first.args[1]
    elif (
        (name := name_of(first))
        and name.primes == 1
        and len(side.tree.factors) == 2
        and side.tree.factors[1].kind == "group"
    ):
        node = side.tree.factors[1].args[0]
    elif (
        first.kind == "operator" and first.text == "nabla" or (first.kind == "sub" and first.args[0].text == "partial")
    ):
        node = first.args[first.kind == "sub"]
    else:
        return None
    try:
        e = unhatted(Lowering(scope, {}).expr(node))
    except (Unread, ArithmeticError):
        return None
    return sym(min(e.free)) if len(symbols_of(e)) == 1 and "item" not in e.ops else None
