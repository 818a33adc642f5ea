"""Steps that claim to hold for all values: equalities in a chain, proportionalities and rounded arithmetic."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import product

from symlik.algebra.expr import ONE, ZERO, Expr, Undefined, is_finite, sym
from symlik.algebra.rewrite import substitute
from symlik.checking import prose
from symlik.checking.analysis import unhatted
from symlik.checking.comparing import Outcome, constant_in, identical, value
from symlik.checking.diagnosis import wrong_identity
from symlik.checking.names import estimate, estimated, is_greek, is_opaque, is_slack
from symlik.checking.prose import Context
from symlik.checking.report import Ruling
from symlik.checking.sampling import Domain
from symlik.checking.scope import Scope, symbols_of
from symlik.checking.sides import Side, Trial, loose_decimals, record_decimals, search
from symlik.checking.wording import at_point, names_of, number, tidied

_SWITCHES = frozenset({"indicator", "cases"})


@dataclass
class Step:
    """Two sides, and what is known of the chain that they are part of."""

    scope: Scope
    context: Context
    left: Side
    sign: str
    right: Side
    seen: frozenset[str] = frozenset()  # the names that occur earlier in the chain
    variables: list[frozenset[str]] = field(default_factory=list)  # what a proportionality may be in

    @property
    def unread(self) -> Ruling | None:
        for side, which in ((self.right, "right"), (self.left, "left")):
            if not side.versions:
                return Ruling("unchecked", f"the {which} side is not read: {side.trouble}")
        return None


def verified(trial: Trial, what: str) -> Ruling:
    status = trial.outcome.status
    if status == "proved":
        return Ruling("proved", what)
    if status == "rounded":
        return Ruling("tested" if symbols_of(*trial.expanded) else "proved", f"{what}, to the digits shown")
    return Ruling("tested", f"{what} at every point tried")


def try_identity(step: Step) -> Trial:
    scope, left, right = step.scope, step.left.versions, step.right.versions
    loose = loose_decimals(scope, step.right, step.sign == "\\approx")
    if step.sign == "\\approx" and step.right.tree.kind == "number" and "." not in step.right.tree.text:
        loose, right = loose | {"#" + step.right.tree.text}, [sym("#" + step.right.tree.text)]
    if step.sign == "\\propto":
        return _loosely(step, (True,))
    trial = search(scope, [left, right], identical, loose)
    is_primitive = any(name.startswith("~in ") and name[4:] in symbols_of(*right) for name in symbols_of(*left))
    if is_primitive and not trial.outcome.holds:
        return _loosely(
            replace(step, left=replace(step.left, versions=[e for e in left if any(map(is_slack, e.free))])), (False,)
        )
    if not trial.outcome.holds and any(map(_is_constant, _slack_candidates(step, trial))):
        return _loosely(
            step, (False, True) if any(name == "~scale" for name in symbols_of(*trial.expanded)) else (False,)
        )
    if not trial.outcome.holds and (at_estimate := _at_the_estimate(step, trial, loose)):
        return at_estimate
    spent = {"#" + digits for digits in step.right.numerals} & scope.rounded_decimals - right[0].free
    if spent and trial.outcome.status == "fails" and not symbols_of(*trial.expanded) and _is_close(trial, 100):
        return trial._replace(outcome=Outcome("rounded"))  # a rounded limit of an integral, or end of an event
    if trial.outcome.holds:
        record_decimals(scope, step.right, trial)
    return trial


def _slack_candidates(step: Step, trial: Trial) -> list[str]:
    added = [term.value for e in trial.expanded for term in e.terms if term.op == "sym"]
    return [
        *filter(is_slack, symbols_of(*trial.expanded)),
        *(
            name
            for name in added
            if name[0] in "CcK"
            and not (step.scope.model and name in step.scope.model.names)
            and sum(name in term.free for e in trial.expanded for term in e.terms) <= 2
            and step.variables
        ),
    ]


def _is_constant(name: str) -> bool:
    return is_slack(name) or name.rstrip("'0123456789") in ("C", "c", "K")


def _at_the_estimate(step: Step, trial: Trial, loose: set[str]) -> Trial | None:
    """A parameter that gives way to its estimate, as when the curvature is taken at the maximum."""
    if not trial.chosen or not symbols_of(trial.chosen[1]):
        return None
    gone = symbols_of(trial.chosen[0]) - symbols_of(trial.chosen[1])
    hats = {
        sym(name): estimate(name)
        for name in gone
        if estimate(name) in step.scope.values or estimate(name).value in trial.chosen[1].free
    }
    if not hats:
        return None
    found = search(
        step.scope, [[substitute(e, hats) for e in step.left.versions], step.right.versions], identical, loose
    )
    return found if found.outcome.holds else None


def _loosely(step: Step, ratios: tuple[bool, ...]) -> Trial:
    """Equal but for a factor, or a term, that is free of the variables."""
    trials = []
    for ratio in ratios:
        primitive = [
            frozenset({name[4:]})
            for name in symbols_of(*step.left.versions, *step.right.versions)
            if name.startswith("~in ")
        ]
        for names in primitive or step.variables or [_likely_variables(step)]:

            def test(
                left: Expr, right: Expr, domain: Domain, names: frozenset[str] = names, ratio: bool = ratio
            ) -> Outcome:
                if not names & (left.free | right.free) or not (is_finite(left) and is_finite(right)) or right is ZERO:
                    return Outcome("unknown", remark="it is not clear what is held constant")
                if any(
                    names & step.scope.opaque[n][1]
                    for n in (left / right if ratio else left - right).free
                    if is_opaque(n)
                ):
                    return Outcome("fails")
                outcome = constant_in(names, left, right, domain, ratio)
                return outcome._replace(
                    remark=outcome.remark or f"{'ratio' if ratio else 'difference'} {' '.join(sorted(names))}"
                )

            trials.append(
                search(step.scope, [step.left.versions, step.right.versions], test, keep=tuple(map(sym, names)))
            )
            if trials[-1].outcome.holds:
                return trials[-1]
    return trials[0]


def _likely_variables(step: Step) -> frozenset[str]:
    scope, names = step.scope, symbols_of(*step.right.versions)
    if scope.model and scope.model.parameters & names:
        return scope.model.parameters & names
    slots = [slot for head in sorted(step.left.functions) for d in scope.functions.get(head, ()) for slot in d.slots]
    usual = frozenset(name for name in names if is_greek(name) or name == "p")
    return usual & symbols_of(*slots) or symbols_of(*slots[:1]) & names or usual


def up_to_a_constant(step: Step, ratio: bool) -> Trial:
    return _loosely(step, (ratio,))


def doubt_about(step: Step, trial: Trial) -> str | None:
    """Why a failure may be no slip: the author may know something of these names that is not written as a formula."""
    scope, outcome = step.scope, trial.outcome
    names = symbols_of(*trial.expanded)
    if unknown := sorted({scope.opaque.get(name, (name,))[0] for name in names if is_opaque(name)}):
        return f"there is no formula for {', '.join(unknown)}"
    if outcome.status == "unknown" or outcome.witness is None:
        return outcome.remark or "it could not be decided"
    if step.left.is_stale or step.right.is_stale or scope.is_stale(*trial.chosen):
        return "it does not agree with a formula from elsewhere in the document, which may not apply here"
    if mixed := {name for name in names if name.endswith("·") and name[:-1] in names}:
        return f"{names_of(mixed)} stands both for the sample and for one number"
    left, right = (
        symbols_of(e) - trial.domain.data.keys() - scope.survey.indices - set(filter(is_slack, names))
        for e in trial.expanded
    )
    gone, new = left - right, right - left
    if gone and (step.left.is_distant or step.right.is_distant) and not step.left.contains("derivative", "prime"):
        return "it does not agree with a formula under an earlier heading, which may not apply here"
    familiar = (
        step.seen
        | symbols_of(*[s.density for laws in scope.laws.values() for s in laws], *scope.moments.values())
        | (scope.model.names if scope.model else frozenset())
    )
    if new - familiar or (new and gone and not new | gone <= (scope.model.names if scope.model else frozenset())):
        return f"it is not known how {names_of(new)} relate{'s' * (len(new) == 1)} to the other side"
    if gone & (scope.tied | scope.survey.named - {key.value for key in scope.values}) and not trial.domain.complete:
        return f"the value of {names_of(gone)} is not known here"
    numerals = (
        step.right.numerals
        - step.left.numerals
        - {"0", "1", "2"}
        - {str(part.value) for part in trial.expanded[0].walk() if part.op == "num"}
    )
    if gone and (not right or numerals) and not (outcome.remark.startswith(("ratio", "diff")) and right):
        return f"the value of {names_of(gone)} is not given as a formula"
    if (
        any(estimated(name) for name in names)
        and unhatted(trial.expanded[0] - trial.expanded[1]) is not trial.expanded[0] - trial.expanded[1]
    ):
        if identical(unhatted(trial.expanded[0]), unhatted(trial.expanded[1]), trial.domain).holds or any(
            estimated(n) for n in gone | new
        ):
            return "it is not clear at which value of the parameter this is taken"
    if (gone and step.context.mentions(prose.HIDDEN_VALUES) and _holds_at_special_values(trial, gone)) or _needs_more(
        step, trial
    ):
        return "it holds under a condition that may be stated in words"
    if (
        outcome.status == "mixed"
        and not trial.domain.complete
        and any(_SWITCHES.isdisjoint(e.ops) for e in trial.expanded)
    ):
        return f"it needs a condition that is not stated: it fails {at_point(outcome.witness, *trial.expanded)}".strip()
    return None


def _holds_at_special_values(trial: Trial, gone: frozenset[str]) -> bool:
    for values in product((ZERO, ONE, ONE / 2), repeat=min(len(gone), 3)):
        try:
            left = substitute(trial.expanded[0], dict(zip(map(sym, sorted(gone)), values, strict=False)))
            if identical(left, trial.expanded[1], replace(trial.domain, stated=(), implied=())).holds:
                return True
        except Undefined:
            continue
    return False


def _needs_more(step: Step, trial: Trial) -> bool:
    """Whether the words may constrain a sample, as "the weights sum to one" and "the inputs are centred" do."""
    columns = {part.value for e in trial.expanded for part in e.walk() if part.op == "item"}
    constrained = any(key.op == "sum" and key.free & columns for key in step.scope.values)
    return bool(columns) and not trial.domain.complete and (constrained or step.context.mentions(prose.CONSTRAINS))


def rule_on_identity(step: Step, trial: Trial, what: str = "the left side") -> Ruling:
    outcome = trial.outcome
    kind, _, names = outcome.remark.partition(" ")
    is_loose = kind in ("ratio", "difference")
    if outcome.holds:
        return verified(
            trial,
            f"the {kind} of the two sides is free of {names_of(set(names.split()))}"
            if is_loose
            else "the two sides are equal",
        )
    if doubt := doubt_about(step, trial):
        return Ruling("unchecked", doubt)
    assert outcome.witness is not None
    left, right = trial.expanded
    if step.sign == "\\approx" and (symbols_of(right) or not (step.right.is_number or _is_arithmetic(step))):
        return Ruling("unchecked", "an approximation that is not a rounding is not judged")
    if step.sign == "\\approx" and step.context.mentions(prose.APPROXIMATES) and _is_close(trial):
        return Ruling("unchecked", "an approximation that is not a rounding is not judged")
    if is_loose:
        return _wrong_loosely(step, trial, kind, frozenset(names.split()))
    return wrong_identity(left, right, outcome.witness, trial.domain, step.left.contains("derivative", "prime"), what)


def _is_arithmetic(step: Step) -> bool:
    """Whether the right side puts decimals for the parts of the left, and is no other formula."""
    return any("." in digits for digits in step.right.numerals) and not step.context.says(prose.APPROXIMATES)


def _is_close(trial: Trial, parts: int = 5) -> bool:
    assert trial.outcome.witness is not None
    left, right = (value(trial.outcome.witness, e) for e in trial.expanded)
    return left is not None and right is not None and bool(abs(left - right) < abs(left) / parts)


def _wrong_loosely(step: Step, trial: Trial, kind: str, names: frozenset[str]) -> Ruling:
    left, right = (substitute(e, {sym("~const"): ZERO, sym("~scale"): ONE}) for e in trial.expanded)
    if (
        len(names) > 1
        and any(constant_in(frozenset({n}), left, right, trial.domain, kind == "ratio").holds for n in names)
        and step.context.mentions(prose.FIXES)
    ):
        return Ruling("unchecked", "it is not clear which of the variables are held constant")
    rest, witness = left / right if kind == "ratio" else left - right, trial.outcome.witness
    assert witness is not None
    formula = tidied(rest, trial.domain.near(rest).facts(rest))
    moving = sorted(names & rest.free)
    message = f"the {kind} of the two sides {f'is {formula}, which ' if formula else ''}"
    message += f"depends on {names_of(set(moving))}" if moving else "is negative"
    return Ruling("wrong", f"{message}: {at_point(witness, rest)}it is {number(witness, rest)}", "not-proportional")
