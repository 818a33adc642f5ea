"""An inequality: a condition on the names, a claim about a sign, or a step in solving for a threshold."""

from __future__ import annotations

from dataclasses import replace

from symlik.algebra.conditions import MASKS, all_of, relation
from symlik.algebra.expr import Expr
from symlik.checking import prose
from symlik.checking.comparing import ordered
from symlik.checking.consequences import inequality_from_above
from symlik.checking.equations import Chain, pose
from symlik.checking.identities import Step, verified
from symlik.checking.lowering import RELATIONS
from symlik.checking.names import estimated, is_opaque
from symlik.checking.report import Ruling
from symlik.checking.scope import Premise, symbols_of
from symlik.checking.sides import Side, loose_decimals, search
from symlik.checking.wording import at_point, number
from symlik.reading.latex.clauses import Clause

CONDITION = Ruling("given", "a condition")
POSED = Ruling("given", "an inequality that is being posed")
TWO_SIDED = ("\\gtrless", "\\lessgtr")


def comparisons(left: Side, sign: str, right: Side) -> list[Expr]:
    return [relation(a, MASKS[RELATIONS[sign]], b) for a in left.versions[:4] for b in right.versions[:3]]


def joined(sides: list[Side], signs: list[str]) -> list[Expr]:
    """a < b < c as one condition."""
    if len(signs) == 1:
        return comparisons(sides[0], signs[0], sides[1])
    return [all_of(*[comparisons(a, sign, b)[0] for a, sign, b in zip(sides, signs, sides[1:], strict=False)])]


def _as_claim(step: Step, claims: list[Expr], is_sure: bool) -> Ruling | None:
    """The ruling if it holds throughout, or if it never holds and can only be meant as a claim."""
    if step.sign in TWO_SIDED or claims[0].op in ("and", "or"):
        return None
    trial = search(step.scope, [claims], ordered, loose_decimals(step.scope, step.right, False))
    outcome = trial.outcome
    names = symbols_of(*trial.expanded)
    if outcome.holds and (outcome.status != "tested" or is_sure):
        return verified(trial, "it holds")
    if outcome.status != "fails" or outcome.witness is None or any(map(is_opaque, names)) or step.left.is_stale:
        return None
    if not (is_sure and (step.right.is_zero or not names)) and symbols_of(*claims):
        return None
    sides = trial.expanded[0].args or (step.left.versions[0], step.right.versions[0])
    where = at_point(outcome.witness, *sides)
    if names and not trial.domain.complete and not _signs_are_known(step, trial.expanded[0]):
        return Ruling("unchecked", f"it depends on signs that are not stated: it fails {where}".strip())
    return Ruling(
        "wrong",
        f"{where}the left side is {number(outcome.witness, sides[0])} and the right side is {number(outcome.witness, sides[1])}",
        "direction",
    )


def _signs_are_known(step: Step, claim: Expr) -> bool:
    domain = step.scope.domain(claim).near(claim)
    bounded = frozenset().union(*[c.free for c in (*domain.stated, *domain.implied)])
    return all((estimated(name) or name) in bounded or name.startswith("sigma") for name in symbols_of(claim))


def _premise(step: Step, claims: list[Expr], line: int, above: Premise | None = None) -> Premise:
    is_rule = (
        step.sign in TWO_SIDED
        or step.context.mentions(prose.DECIDES)
        or any(name.startswith(("Lambda", "LR", "LLR")) for name in step.left.functions)
    )
    return pose(
        step.scope,
        Premise(claims, line, above.unknown if above else None, step.sign in TWO_SIDED, is_ratio=step.left.text.startswith("\\Lambda"), is_rule=is_rule or bool(above and above.is_rule)),
    )


def _trend(step: Step, claims: list[Expr]) -> Premise | None:
    """What words such as "L rises while" say: that the derivative, or the ratio of neighbours less 1, is positive."""
    scope, said = step.scope, prose.TREND.search(step.context.lead)
    if (
        said is None
        or scope.growth is None
        or claims[0].op == "and"
        or not claims[0].has(scope.growth.unknown or claims[0])
    ):
        return None
    mask = MASKS["gt" if said["up"] else "lt"]
    return replace(scope.growth, versions=[relation(c.args[0], mask, c.args[1]) for c in scope.growth.versions])


def opening_inequality(step: Step, claims: list[Expr], clause: Clause, chain: Chain, link: str | None) -> Ruling:
    """`link` is the arrow that leads to it, "row" for the next row of a display, or None."""
    scope, context = step.scope, step.context
    following = context.following
    leads_on = bool(
        following and (following.arrow or (following.joint == "row" and following.operands[0].tokens))
    ) or bool(prose.EQUIVALENT.fullmatch(context.after))
    leads_on &= not context.is_aside
    above = next((p for p in scope.premises[-1:] if p.versions[0].op != "eq"), None)
    follows = (
        prose.FOLLOWS.search(context.lead) or context.says(prose.DECIDES) or (clause.display and step.sign in TWO_SIDED)
    )
    ruling = None
    if (trend := _trend(step, claims)) is not None:
        ruling = inequality_from_above(step, claims, trend, "\\iff")
        if ruling.holds or (ruling.verdict == "wrong" and prose.EXACTLY.search(context.lead)):
            chain.premise = _premise(step, claims, chain.line, trend)
            return ruling
    is_reason = bool(prose.REASONS.search(context.lead[-30:])) and not link
    if above and not is_reason and not context.is_aside and (link or follows) and symbols_of(*claims):
        ruling = inequality_from_above(step, claims, above, link if link != "row" else None)
        if not ruling.holds and above.before_the_slip is not None:
            again = inequality_from_above(step, claims, above.before_the_slip, link if link != "row" else None)
            ruling = again if again.holds else ruling
        is_sure = link is not None or (
            above.is_rule
            and above.line >= chain.line - 12
            and not context.says(prose.OTHER_RULE)
            and not step.left.functions
            and (clause.display or prose.DECIDES.search(context.lead) or context.lead.rstrip().endswith("is"))
        )
        if ruling.holds or (
            ruling.verdict == "wrong" and is_sure and not (link == "row" and _as_claim(step, claims, False))
        ):
            chain.premise = _premise(step, claims, chain.line, above)
            chain.premise.before_the_slip = None if ruling.holds else above
            return ruling
    is_worked = step.left.contains("derivative", "prime") or bool(step.left.functions) or not symbols_of(*claims)
    is_bare = len(symbols_of(*claims)) == 1 and not is_worked
    is_case = bool(prose.CASE.search(context.lead[-30:] or context.before[-30:]))
    if (
        not leads_on
        and (is_worked or is_reason or (follows and not is_bare) or clause.display)
        and not (is_case and not is_worked)
    ):
        if found := _as_claim(step, claims, (is_worked and (is_case or not context.says(prose.POSES))) or (is_reason and not is_bare and scope.model is not None)):
            return found
    if link and link != "row":
        chain.premise = _premise(step, claims, chain.line, above)
        return (
            ruling._replace(verdict="unchecked")
            if ruling
            else Ruling("unchecked", "it could not be related to the line above")
        )
    is_rule = (
        context.says(prose.DECIDES)
        and not is_reason
        and not context.is_aside
        and (is_case or clause.display or bool(prose.DECIDES.search(context.lead)))
    )
    if (
        leads_on
        or is_worked
        or is_rule
        or link
        or step.sign in TWO_SIDED
        or (clause.display and clause.joint != "comma" and not context.is_aside and not is_bare)
    ):
        chain.premise = _premise(step, claims, chain.line)
        return (
            Ruling("unchecked", ruling.message)
            if ruling and (link or prose.FOLLOWS.search(context.lead)) and not (step.left.functions or prose.CHOOSES.search(context.after))
            else POSED
        )
    if not any(map(is_opaque, symbols_of(*claims))):
        if is_case and not context.says(prose.ASSUMES):
            scope.suppose(claims[0])
        else:
            scope.assume(claims[0], False)
    return CONDITION


def closing_inequality(step: Step, chain: Chain) -> Ruling:
    """An inequality at the end of a chain, as in l'' = -n/p^2 < 0."""
    claims = comparisons(step.left, step.sign, step.right)
    following = step.context.following
    is_posed = (
        bool(following and following.arrow)
        or step.context.says(prose.DECIDES)
        or bool(prose.EQUIVALENT.fullmatch(step.context.after))
    )
    found = _as_claim(step, claims, not is_posed) if not is_posed or not symbols_of(*claims) else None
    if found:
        return found
    _premise(step, claims, chain.line)
    if (
        is_posed
        or step.sign in TWO_SIDED
        or step.context.says(prose.POSES)
        or not step.right.is_zero
        and not step.left.contains("operator")
    ):
        return POSED
    if (
        chain.target
        and chain.target.call is None
        and not chain.target.parameter
        and not step.context.says(prose.FOLLOWS)
    ):
        step.scope.assume(claims[0], False)
        return CONDITION
    return Ruling("unchecked", "it holds for some values and not for others, or could not be decided")
