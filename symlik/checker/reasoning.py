"""Following one problem's stretch of a document from top to bottom, with one finding for each step."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from symlik.checker import prose
from symlik.checker.asides import reading_order
from symlik.checker.chains import Chain, Opening, pose, variable_of
from symlik.checker.conclusions import Conclusions, Rulings
from symlik.checker.declarations import declare, note_moments, take_survey
from symlik.checker.distributions import rule_on_interval
from symlik.checker.equations import opening_equality
from symlik.checker.inequalities import CONDITION, closing_inequality, comparisons, joined, opening_inequality
from symlik.checker.links import later_equality
from symlik.checker.lowering import RELATIONS
from symlik.checker.model import StatedProblem
from symlik.checker.names import Survey, name_of
from symlik.checker.prose import Surroundings
from symlik.checker.regions import conditions_of, joined_clauses, tree_of
from symlik.checker.report import Finding, Ruling
from symlik.checker.rules import rule_on_region
from symlik.checker.scope import DocumentScope, Premise, symbols_of
from symlik.checker.sides import Side, WrittenStep
from symlik.checker.suppositions import suppose, suppose_in_words
from symlik.checker.symbols import decimal, estimate, is_decimal, unmarked
from symlik.checker.tables import rule_on_table
from symlik.checker.targets import Target, target_of
from symlik.checker.thresholds import inequality_from_above
from symlik.kernel.effort import Seconds, budget
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import Expr, sym
from symlik.latex.reading.clauses import SIGNS, MathClause, Prose, Sign
from symlik.latex.reading.documents import Part, SectionTitle, Tabular
from symlik.latex.reading.syntax import Node
from symlik.latex.tokens import Token

_SAME_STATEMENT = Ruling("given", "part of the same statement")
_QUOTED = Ruling("given", "it is quoted as a mistake, not claimed")
_INEQUALITIES = frozenset(RELATIONS) - {"="}
_EQUALITIES = frozenset({"=", ":=", "=:", "\\equiv", "\\approx", "\\propto"})
_NEVER_NUMBERS = frozenset({"L", "ell", "Lambda", "calL"})
_DECLINED = (Unsolved, ArithmeticError, RecursionError)


class Reasoning:
    def __init__(self, parts: Sequence[Part], previous: DocumentScope | None, model: StatedProblem | None) -> None:
        self.parts, (self.contexts, self.sentences) = parts, prose.contexts(parts)
        clauses = [part for part in parts if isinstance(part, MathClause)]
        words = " ".join(part.text for part in parts if isinstance(part, Prose))
        survey = Survey.of((o.tree for clause in clauses for o in (*clause.fellows, *clause.operands) if o.tree), words)
        self.scope = previous.successor(survey, model) if previous else DocumentScope(survey, model)
        take_survey(self.scope, clauses)
        self.rulings: Rulings = {}
        self.conclusions = Conclusions(self.scope, self.rulings, words)
        self.chain: Chain | None = None
        self.joined: dict[int, Ruling] = {}  # for the later clauses of one condition
        self.sentence, self.is_supposing = -1, False

    def follow(self) -> list[Finding]:
        for position in reading_order(self.parts, self.contexts):
            part = self.parts[position]
            if isinstance(part, MathClause):
                self._clause(position, part)
            elif isinstance(part, SectionTitle):
                self.scope.passage += 1
            elif isinstance(part, Prose):
                self._prose(position, part.text)
            elif isinstance(part, Tabular):
                words = "".join(p.text for p in self.parts[max(position - 6, 0) : position] if isinstance(p, Prose))
                entries = rule_on_table(self.scope, part.rows, words[-300:])
                self.rulings |= {(position, k): entry for k, entry in enumerate(entries)}
        self.conclusions.settle()
        return [_finding(*self.rulings[key], key in self.conclusions.final) for key in sorted(self.rulings)]

    def _prose(self, position: int, text: str) -> None:
        scope = self.scope
        note_moments(scope, self.parts[position : position + 4])
        self.conclusions.hear(text)
        scope.cases_mentioned |= prose.SETS_APART.search(text) is not None
        scope.counts_mentioned |= prose.COUNTS.search(text) is not None
        scope.exact_decimals |= set(map(decimal, re.findall(r"\d{0,40}\.\d+", text))) - scope.rounded_decimals

    def _clause(self, position: int, clause: MathClause) -> None:
        if self.sentences[position] > self.sentence:
            self.sentence, self.is_supposing = self.sentences[position], False
            self.scope.end_sentence()
        context, chain, premises = self.contexts.get(position), self.chain, self.scope.premises
        rulings: list[Ruling] = []
        try:
            self._judge(position, clause, context, rulings) if context else self._mention(position, clause)
        except _DECLINED as error:
            reason = "it is too large to decide" if isinstance(error, RecursionError) else str(error)
            rulings += [Ruling("unchecked", reason or "it has no value")] * (len(clause.signs) - len(rulings))
            self.chain = None
        if context and context.is_aside:
            self.chain, self.scope.premises = chain, premises
        elif context and clause.display and self.chain:
            self.scope.last_values = self.chain.last.versions
        self.scope.has_slipped |= any(ruling.verdict == "wrong" for ruling in rulings)
        self.rulings |= {(position, k): (sign.token, rulings[k]) for k, sign in enumerate(clause.signs)}
        if clause.arrow and rulings and clause.arrow.token.line != clause.signs[0].token.line:
            self.rulings[position, -1] = clause.arrow.token, _shared(rulings[0])

    def _mention(self, position: int, clause: MathClause) -> None:
        """A formula with no sign. If it is displayed, the next display may carry on from it."""
        operand = clause.operands[0]
        with budget(Seconds.checked_step):
            suppose_in_words(self.scope, self.parts[position - 1 : position + 3])
            if clause.display and operand.tree:
                side, line = Side.read(operand, self.scope), operand.tokens[0].line
                self.chain = Chain(side, side, line, values=side.versions, variable=variable_of(side, self.scope))
            elif clause.display and (hidden := next((token for token in operand.tokens if token.text in SIGNS), None)):
                self.rulings[position, 0] = hidden, Ruling("unchecked", f"it is not read: {operand.trouble}")
                self.chain = None

    def _judge(self, position: int, clause: MathClause, context: Surroundings, rulings: list[Ruling]) -> None:
        """Add a ruling for each sign, so that those made before the budget runs out are kept."""
        scope, signs = self.scope, clause.signs
        if prose.QUOTES_A_MISTAKE.search(context.lead) and not prose.FOLLOWS.search(context.lead[-12:]):
            rulings += [_QUOTED] * len(signs)
            self.chain = None
            return
        with budget(Seconds.checked_step):
            rulings += self._region(position, clause, context)
            ruling = None if rulings else suppose(scope, clause, context, self.is_supposing)
            self.is_supposing = ruling is not None
            if not rulings and (ruling or (ruling := declare(scope, clause, context))):
                rulings += [ruling] * len(signs)
        if clause.is_continuation and self.chain is None:
            nothing = Side(Node("empty"), trouble="no formula comes before this sign")
            self.chain = Chain(nothing, nothing)
        while len(rulings) < len(signs):
            with budget(Seconds.checked_step):
                if rulings or clause.is_continuation:
                    right = Side.read(clause.operands[len(rulings) + 1], scope)
                    rulings.append(self._later(signs[len(rulings)], right, context))
                else:
                    rulings += self._opening(position, clause, context)
                if self.chain and self.chain.target and self.chain.target.parameter:
                    self.conclusions.estimate((position, len(rulings) - 1), self.chain, context)

    def _link(self, clause: MathClause, context: Surroundings) -> str | None:
        """The arrow that leads to the clause, or "row" if it is the next row under an equation."""
        if clause.arrow:
            return clause.arrow.text
        if not (self.chain and self.scope.premises and self.chain.premise is self.scope.premises[-1]):
            return None
        is_restated = (
            self.chain.is_derived and not self.chain.premise.is_equation and context.lead.strip(" ,\n") == "or"
        )
        if is_restated or prose.EQUIVALENT.fullmatch(context.lead):
            return "\\iff"
        return (
            "row" if clause.display and clause.joint in ("row", "start") and not context.lead.strip(" .,\n") else None
        )

    def _region(self, position: int, clause: MathClause, context: Surroundings) -> list[Ruling]:
        """A rule or a solution set that is more than one inequality. Its first sign carries the verdict."""
        scope, sign = self.scope, clause.signs[0]
        if position in self.joined:
            return [self.joined[position]] * len(clause.signs)
        joined, link = joined_clauses(self.parts, position), self._link(clause, context)
        is_rule = prose.DECIDES.search(context.lead) and prose.INTRODUCES_A_CASE.search(context.lead)
        is_offered = link or (len(joined) > 1 and prose.FOLLOWS.search(context.lead))
        is_solution = is_offered and sign.text != "=" and scope.premises and not scope.premises[-1].is_equation
        is_compound = len(joined) > 1 or (len(joined) == len(clause.signs) == 1 and sign.text in ("=", "\\in"))
        if context.is_aside or not (is_compound and (is_rule or is_solution)):
            return []
        if len(joined) > 1 and joined[1][0] == "or" and not is_rule and self._says_it_all(joined[0], context):
            return []
        tree = tree_of(self.parts, joined)
        if not (claims := conditions_of(scope, tree)):
            return []
        whole = Side(tree, claims)
        step = WrittenStep(scope, replace(context, after=self.contexts[joined[-1][1]].after), whole, "<", whole)
        self.chain = Chain(whole, Side(tree, trouble="it is a condition"), sign.token.line)
        ruling = self._inequality(position, Opening(step, clause, self.chain, link), claims)
        self.joined |= {at: _shared(ruling) for _, at in joined[1:]}
        return [ruling, *[_shared(ruling)] * (len(clause.signs) - 1)]

    def _says_it_all(self, first: tuple[str, int], context: Surroundings) -> bool:
        """Whether the "or" after this clause means "in other words"."""
        tree = tree_of(self.parts, [first])
        side = Side(tree, conditions_of(self.scope, tree))
        step = WrittenStep(self.scope, context, side, "<", side)
        return (
            bool(side.versions) and inequality_from_above(step, side.versions, self.scope.premises[-1], "\\iff").holds
        )

    def _opening(self, position: int, clause: MathClause, context: Surroundings) -> list[Ruling]:
        """The first link of a chain, or all of a < b < c."""
        scope, sign, link = self.scope, clause.signs[0], self._link(clause, context)
        self._free_the_unknown(clause, context)
        count = next((k for k, s in enumerate(clause.signs) if s.text not in _INEQUALITIES), len(clause.signs)) or 1
        sides = [Side.read(operand, scope) for operand in clause.operands[: count + 1]]
        chain = self.chain = Chain(sides[0], sides[-1], sign.token.line, seen=symbols_of(*sides[0].versions))
        opening = Opening(WrittenStep(scope, context, sides[0], sign.text, sides[1], chain.seen), clause, chain, link)
        if sign.text in _EQUALITIES:
            chain.variable = variable_of(sides[0], scope)
            rulings = [opening_equality(opening)]
            chain.is_split = rulings[0].verdict == "wrong"
        elif sign.text not in _INEQUALITIES:
            rulings = [_not_judged(sign)]
        elif unread := next((side for side in sides if not side.versions), None):
            rulings, scope.premises = [Ruling("unchecked", f"it is not read: {unread.trouble}")] * count, []
        else:
            rulings = self._comparison(position, opening, sides)
        self._note_numbers(sides)
        return rulings

    def _comparison(self, position: int, opening: Opening, sides: list[Side]) -> list[Ruling]:
        scope, step = self.scope, opening.step
        signs = [sign.text for sign in opening.clause.signs[: len(sides) - 1]]
        is_interval = len(signs) == 2 and set(signs) <= {"<", "\\le"}
        if len(signs) == 2 and (ends := rule_on_interval(scope, sides, signs, step.context)):
            return ends
        if len(signs) > 1:
            step.right = replace(step.right, tree=Node("terms", "", tuple(side.tree for side in sides)))
        ruling = self._inequality(position, opening, joined(sides, signs))
        rest = step.context.following
        is_broken = rest and rest.is_continuation and rest.signs[0].text in _INEQUALITIES
        if ruling.verdict == "wrong" and is_broken and (opening.clause.arrow or step.context.says(prose.DECIDES)):
            ruling = Ruling("unchecked", "it is one half of a condition that goes on in the next row")
        if is_interval and (middle := _estimate_between(sides[1], scope, step.context)):
            for k, end in enumerate(sides[::2]):
                self.conclusions.estimate((position, k), Chain(sides[1], end, target=middle), step.context)
        for fellow in opening.clause.fellows if ruling == CONDITION else ():
            if (side := Side.read(fellow, scope)).versions:
                scope.assume(joined([side, sides[1]], signs[:1])[0], False)
        return [ruling, *[_shared(ruling)] * (len(signs) - 1)]

    def _inequality(self, position: int, opening: Opening, claims: list[Expr]) -> Ruling:
        step, chain = opening.step, opening.chain
        ruling = opening_inequality(opening, claims)
        chain.is_derived = ruling.holds and opening.is_linked
        if found := rule_on_region(step, claims, ruling):
            ruling = found
            self.scope.withdraw(claims[0])
            chain.premise = chain.premise or pose(self.scope, Premise(claims, chain.line, is_rule=True))
        if chain.premise and chain.premise.is_rule and step.context.says(prose.DECIDES):
            self.conclusions.last_rule = position, 0
        return ruling

    def _later(self, sign: Sign, right: Side, context: Surroundings) -> Ruling:
        chain = self.chain
        assert chain is not None
        step = WrittenStep(self.scope, context, chain.last, sign.text, right, chain.seen, chain.variables)
        if sign.text in _EQUALITIES:
            ruling = later_equality(step, sign, chain)
            if sign.text == "\\approx" and right.is_number and ruling.verdict in ("given", "unchecked"):
                self.scope.rounded_decimals |= {name for e in right.versions for name in e.free if is_decimal(name)}
        else:
            is_second_half = chain.premise is not None and not chain.premise.is_equation
            ruling = step.unread or closing_inequality(step, chain) if sign.text in _INEQUALITIES else _not_judged(sign)
            if ruling.verdict == "given" and not is_second_half:
                ruling = rule_on_region(step, comparisons(step.left, sign.text, right), ruling) or ruling
            if is_second_half and not ruling.holds:  # neither half alone is what the next lines follow from
                self.scope.premises = []
            chain.last, chain.target, chain.variable, chain.values = right, None, None, []
        chain.seen |= symbols_of(*step.left.versions)
        self._note_numbers([right])
        return ruling

    def _free_the_unknown(self, clause: MathClause, context: Surroundings) -> None:
        """A symbol that is about to be chosen or solved for loses the value that it had."""
        following = context.following
        solved = following.operands[0] if following and following.arrow and following.signs[0].text == "=" else None
        is_a_size = clause.operands[0].text.startswith("P")
        operand = clause.operands[-1] if prose.CHOOSES.search(context.after) else solved if is_a_size else None
        name = name_of(operand.tree) if operand and operand.tree else None
        if (
            name
            and not name.accent
            and any(o.tree and Node("name", name.stem) in o.tree.walk() for o in clause.operands)
        ):
            known = self.scope.values.get(sym(name.plain))
            if known and 0 < known.line < clause.signs[0].token.line - 3:
                del self.scope.values[sym(name.plain)]

    def _note_numbers(self, sides: list[Side]) -> None:
        names = symbols_of(*[version for side in sides for version in side.versions[:1]])
        self.scope.scalars |= {unmarked(name) for name in names} - _NEVER_NUMBERS


def _shared(ruling: Ruling) -> Ruling:
    """For the other signs of one statement. One slip gives one finding."""
    return ruling if ruling.verdict != "wrong" else _SAME_STATEMENT


def _not_judged(sign: Sign) -> Ruling:
    return Ruling("unchecked", f"the sign {sign.text} is not judged")


def _estimate_between(side: Side, scope: DocumentScope, context: Surroundings) -> Target | None:
    """The middle of a <= estimate <= b, both of whose ends must then be maximisers."""
    target = target_of(side, scope)
    if target and scope.model and target.head in scope.model.parameters and context.says(prose.PEAK):
        return Target(estimate(target.head))
    return target if target and target.parameter else None


def _finding(token: Token, ruling: Ruling, is_conclusion: bool) -> Finding:
    line, column = token.source.line_at(token.offset)
    place = str(token.source.path), token.line, column
    return Finding(*place, ruling.verdict, ruling.message, line, ruling.slip, is_conclusion)
