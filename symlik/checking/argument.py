"""Following a document from top to bottom, with one finding for each step."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symlik.algebra.budget import budget
from symlik.algebra.expr import TooLarge, Undefined
from symlik.checking import prose
from symlik.checking.conclusions import Conclusions
from symlik.checking.declarations import declare, note_moments, take_survey
from symlik.checking.equations import Chain, Opening, pose, variable_of
from symlik.checking.identities import Step
from symlik.checking.inequalities import TWO_SIDED, closing_inequality, comparisons, joined, opening_inequality
from symlik.checking.links import later_equality
from symlik.checking.lowering import RELATIONS
from symlik.checking.model import Model
from symlik.checking.names import Survey, estimate, name_of
from symlik.checking.prose import Context
from symlik.checking.report import Finding, Ruling
from symlik.checking.rules import rule_on_region
from symlik.checking.scope import Premise, Scope, symbols_of
from symlik.checking.sides import Side
from symlik.checking.suppositions import suppose, suppose_in_words
from symlik.checking.tables import rule_on_table
from symlik.checking.targets import Target, target_of
from symlik.algebra.expr import Expr, sym
from symlik.reading.latex.syntax import Node
from symlik.checking.regions import conditions_of, joined_clauses, tree_of
from symlik.errors import Unsolved
from symlik.reading.latex.clauses import SIGNS, Clause, Prose, Sign
from symlik.reading.latex.documents import Heading, Part, Table
from symlik.reading.latex.tokens import Token

STEP_SECONDS = 4.0
SAME_STATEMENT = Ruling("given", "part of the same statement")
_INEQUALITIES = frozenset(RELATIONS) - {"="}
_EQUALITIES = frozenset({"=", ":=", "=:", "\\equiv", "\\approx", "\\propto"})


class Argument:
    """One problem's stretch of a document."""

    def __init__(self, parts: Sequence[Part], previous: Scope | None, model: Model | None) -> None:
        self.parts, (self.contexts, self.sentences) = parts, prose.contexts(parts)
        clauses = [part for part in parts if isinstance(part, Clause)]
        survey = Survey.of(
            operand.tree for clause in clauses for operand in (*clause.fellows, *clause.operands) if operand.tree
        )
        survey.has_spreads = any(
            isinstance(part, Prose) and re.search(r"sample (co)?variance", part.text) for part in parts
        )
        self.scope = previous.successor(survey, model) if previous else Scope(survey, model)
        take_survey(self.scope, clauses)
        self.rulings: dict[tuple[int, int], tuple[Token, Ruling]] = {}
        self.conclusions = Conclusions(self.scope, self.rulings)
        self.conclusions.is_covered_in_words = any(
            isinstance(part, Prose) and prose.COVERS.search(part.text) for part in parts
        )
        self.chain: Chain | None = None
        self.is_supposing = False
        self.joined: dict[int, Ruling] = {}  # for the later clauses of one condition
        self.sentence = -1

    def follow(self) -> list[Finding]:
        for position in self._order():
            part = self.parts[position]
            if isinstance(part, Clause):
                self._clause(position, part)
            elif isinstance(part, Heading):
                self.scope.passage += 1
            elif isinstance(part, Prose):
                note_moments(self.scope, self.parts[position : position + 4])
                self.conclusions.words = (self.conclusions.words + part.text + prose.FORMULA)[:2000]
                self.scope.counts_mentioned |= prose.COUNTS.search(part.text) is not None
                self.scope.exact_decimals |= {
                    "#" + digits for digits in re.findall(r"\d*\.\d+", part.text)
                } - self.scope.rounded_decimals
            elif isinstance(part, Table):
                before = self.parts[max(position - 6, 0) : position]
                words = "".join(earlier.text for earlier in before if isinstance(earlier, Prose))[-300:]
                self.rulings |= {
                    (position, k): entry for k, entry in enumerate(rule_on_table(self.scope, part.rows, words))
                }
        self.conclusions.settle()
        return [
            _finding(token, ruling, key in self.conclusions.final)
            for key, (token, ruling) in sorted(self.rulings.items())
        ]

    def _order(self) -> Iterator[int]:
        """The document's order, but that a "where ..." comes before the formula that it explains."""
        order: list[int] = []
        host: int | None = None  # where the last formula starts in `order`
        row = 0  # and where its last chain does
        last: int | None = None
        for position, part in enumerate(self.parts):
            context = self.contexts.get(position)
            if context is None or not isinstance(part, Clause):
                order.append(position)
                continue
            if host is not None and last is not None and self._is_aside(part, context, last):
                context.is_aside = True
                is_of_the_row = part.display and part.joint != "start"
                order.insert(row if is_of_the_row else host, position)
                host, row = host + (not is_of_the_row), row + 1
            else:
                carries_on = (
                    last is not None
                    and not context.lead.strip()
                    and (part.joint != "start" or not part.operands[0].tokens)
                )
                host = host if carries_on else len(order)
                row = len(order) if part.operands[0].tokens else row
                order.append(position)
            last = position
        return iter(order)

    def _is_aside(self, clause: Clause, context: Context, last: int) -> bool:
        host, before = self.parts[last], self.contexts[last]
        assert isinstance(host, Clause)
        if (
            clause.arrow
            or not clause.operands[0].tokens
            or not (context.sentence == before.sentence or re.match(r"\W*(where|here)\b", context.lead, re.I))
        ):
            return False
        if context.following and not context.following.operands[0].tokens:
            return False
        signs = {sign.text for sign in clause.signs}
        trees = [operand.tree for operand in clause.operands if operand.tree]
        is_worked = any(node.kind in ("derivative", "prime") for tree in trees for node in tree.walk())
        is_range = signs <= _INEQUALITIES - set(TWO_SIDED) | {"\\in"} or any(
            tree.text.startswith(" ,") for tree in trees
        )
        if is_worked or prose.DECIDES.search(context.lead) or prose.EQUIVALENT.fullmatch(context.lead):
            return False
        if not context.lead.strip(" ,\n"):
            return (
                clause.joint == "comma"
                and (is_range or before.is_aside)
                and host.signs[0].text not in _INEQUALITIES
                or (before.is_aside and (clause.joint != "start" or not clause.display))
            )
        match = prose.ASIDE.fullmatch(context.lead)
        if match is None and (clause.display > host.display or any(tree.kind != "term" and not name_of(tree) and not is_range and tree.kind != "sup" for tree in trees[:1])):
            return False
        if match is None:
            return (
                before.is_aside
                and re.fullmatch(r"[^§]{0,60}\band\W*", context.lead) is not None
                and not prose.FOLLOWS.search(context.lead)
            )
        sets_to_zero = host.operands[-1].text == "0" and host.signs[-1].text == "="
        if match["case"]:
            return (is_range or not sets_to_zero) and not clause.display or is_range and clause.joint != "start"
        return not prose.FOLLOWS.search(context.lead) and not (
            sets_to_zero and not is_range and "solution" in context.lead
        )

    def _clause(self, position: int, clause: Clause) -> None:
        context = self.contexts.get(position)
        if self.sentences[position] > self.sentence:
            self.sentence, self.is_supposing = self.sentences[position], False
            self.scope.end_sentence()
        if context is None:
            with budget(STEP_SECONDS):
                suppose_in_words(self.scope, self.parts[position - 1 : position + 3])
            operand = clause.operands[0]
            if operand.tree is None and (
                hidden := next((t for t in operand.tokens if t.text in SIGNS and clause.display), None)
            ):
                self.rulings[position, 0] = hidden, Ruling("unchecked", f"it is not read: {operand.trouble}")
                self.chain = None
            if clause.display and clause.operands[0].tree:
                side = Side.read(clause.operands[0], self.scope)
                self.chain = Chain(
                    side,
                    side,
                    clause.operands[0].tokens[0].line,
                    values=side.versions,
                    variable=variable_of(side, self.scope),
                )
            return
        chain, premises = self.chain, self.scope.premises
        rulings: list[Ruling] = []
        try:
            self._judge(position, clause, context, rulings)
        except (Unsolved, Undefined, TooLarge, RecursionError) as error:
            reason = "it is too large to decide" if isinstance(error, RecursionError) else str(error)
            rulings += [Ruling("unchecked", reason)] * (len(clause.signs) - len(rulings))
            self.chain = None
        if context.is_aside:
            self.chain, self.scope.premises = chain, premises
        elif clause.display and self.chain:
            self.scope.last_values = self.chain.last.versions
        self.scope.has_slipped |= any(ruling.verdict == "wrong" for ruling in rulings)
        for k, (sign, ruling) in enumerate(zip(clause.signs, rulings, strict=True)):
            self.rulings[position, k] = sign.token, ruling
        if clause.arrow and clause.arrow.token.line != clause.signs[0].token.line:
            first = rulings[0]
            self.rulings[position, -1] = (
                clause.arrow.token,
                first if first.verdict != "wrong" else Ruling("given", "it leads to the next line"),
            )

    def _judge(self, position: int, clause: Clause, context: Context, rulings: list[Ruling]) -> None:
        scope, signs = self.scope, clause.signs
        with budget(STEP_SECONDS):
            if found := self._region(position, clause, context):
                rulings += found
                return
            ruling = suppose(scope, clause, context, self.is_supposing)
            self.is_supposing = ruling is not None
            if ruling or (ruling := declare(scope, clause, context)):
                rulings += [ruling] * len(signs)
                return
        is_open = not clause.operands[0].tokens
        if is_open and self.chain is None:
            side = Side.read(clause.operands[0], scope)
            self.chain = Chain(side, replace(side, trouble="nothing comes before this sign"))
        while len(rulings) < len(signs):
            with budget(STEP_SECONDS):
                if rulings or is_open:
                    rulings.append(
                        self._later(signs[len(rulings)], Side.read(clause.operands[len(rulings) + 1], scope), context)
                    )
                else:
                    rulings += self._opening(position, clause, context)
                if self.chain and self.chain.target and self.chain.target.parameter:
                    self.conclusions.estimate((position, len(rulings) - 1), self.chain, context)

    def _region(self, position: int, clause: Clause, context: Context) -> list[Ruling]:
        """A rule or a solution set that is more than one inequality. Its first sign carries the verdict."""
        scope, sign = self.scope, clause.signs[0]
        if position in self.joined:
            return [self.joined[position]] * len(clause.signs)
        joined = joined_clauses(self.parts, position)
        link = self._link(clause, context) if scope.premises else None
        is_rule = bool(prose.DECIDES.search(context.lead) and prose.INTRODUCES_A_CASE.search(context.lead))
        is_solution = link is not None and sign.text != "=" and scope.premises[-1].versions[0].op != "eq"
        is_compound = len(joined) > 1 or (len(joined) == len(clause.signs) == 1 and sign.text in ("=", "\\in"))
        if not (is_compound and (is_rule or is_solution)) or context.is_aside:
            return []
        tree = tree_of(self.parts, joined)
        if not (claims := conditions_of(scope, tree)):
            return []
        whole = Side(tree, claims)
        step = Step(scope, replace(context, after=self.contexts[joined[-1][1]].after), whole, "<", whole)
        self.chain = Chain(whole, Side(tree, trouble="it is a condition"), sign.token.line)
        ruling = self._inequality(position, step, claims, clause, link)
        rest = ruling if ruling.verdict != "wrong" else SAME_STATEMENT
        self.joined |= {at: rest for _, at in joined[1:]}
        return [ruling, *[rest] * (len(clause.signs) - 1)]

    def _inequality(self, position: int, step: Step, claims: list[Expr], clause: Clause, link: str | None) -> Ruling:
        scope, chain = self.scope, self.chain
        assert chain is not None
        ruling = opening_inequality(step, claims, clause, chain, link)
        if found := rule_on_region(step, claims, ruling):
            ruling = found
            scope.withdraw(claims[0])
            chain.premise = chain.premise or pose(scope, Premise(claims, chain.line, is_rule=True))
        if chain.premise and chain.premise.is_rule and step.context.says(prose.DECIDES):
            self.conclusions.last_rule = position, 0
        return ruling

    def _free_the_unknown(self, clause: Clause, context: Context) -> None:
        """A symbol that is about to be chosen or solved for loses the value that it had."""
        following = context.following
        if prose.CHOOSES.search(context.after):
            tree = clause.operands[-1].tree
        else:
            tree = following.operands[0].tree if following and following.arrow and following.signs[0].text == "=" else None
        name = name_of(tree) if tree else None
        if name and not name.accent and any(Node("name", name.stem) in o.tree.walk() for o in clause.operands if o.tree):
            if (known := self.scope.values.get(sym(name.plain))) and known.line < clause.signs[0].token.line - 3:
                del self.scope.values[sym(name.plain)]

    def _link(self, clause: Clause, context: Context) -> str | None:
        if clause.arrow:
            return clause.arrow.text
        if prose.EQUIVALENT.fullmatch(context.lead) and self.chain and self.chain.premise:
            return "\\iff"
        is_next = clause.display and clause.joint in ("row", "start") and not context.lead.strip(" .,\n")
        return (
            "row"
            if is_next and self.chain and self.chain.premise and self.chain.premise is self.scope.premises[-1:][0]
            else None
        )

    def _opening(self, position: int, clause: Clause, context: Context) -> list[Ruling]:
        scope, sign = self.scope, clause.signs[0]
        link = self._link(clause, context) if scope.premises or clause.arrow else None
        self._free_the_unknown(clause, context)
        count = next((k for k, s in enumerate(clause.signs) if s.text not in _INEQUALITIES), len(clause.signs)) or 1
        sides = [Side.read(operand, scope) for operand in clause.operands[: count + 1]]
        left, right = sides[:2]
        chain = self.chain = Chain(
            left, sides[-1], sign.token.line, variable=variable_of(left, scope), seen=symbols_of(*left.versions)
        )
        step = Step(scope, context, left, sign.text, right, chain.seen)
        if sign.text in _EQUALITIES:
            ruling = Opening(step, clause, sign, chain, link is not None).judge()
            chain.is_split = ruling.verdict == "wrong"
        elif sign.text not in _INEQUALITIES:
            ruling = Ruling("unchecked", f"the sign {sign.text} is not judged")
        elif unread := next((side for side in sides if not side.versions), None):
            ruling, scope.premises = Ruling("unchecked", f"it is not read: {unread.trouble}"), []
        else:
            chain.variable = None
            claims = joined(sides, [s.text for s in clause.signs[:count]])
            if count > 1:
                step.right = replace(right, tree=Node("terms", "", tuple(side.tree for side in sides)))
            ruling = self._inequality(position, step, claims, clause, link)
            for k in (0, 1) if count == 2 and (middle := _estimate_between(sides[1], scope, context)) else ():
                end = Chain(sides[1], sides[2 * k], target=middle, values=sides[2 * k].versions)
                self.conclusions.estimate((position, k), end, context)
            for fellow in clause.fellows if ruling.message == "a condition" else ():
                if (side := Side.read(fellow, scope)).versions:
                    scope.assume(joined([side, right], [sign.text])[0], False)
        self._note_scalars(sides)
        return [
            ruling,
            *[ruling if ruling.verdict != "wrong" else SAME_STATEMENT] * (count - 1),
        ]

    def _later(self, sign: Sign, right: Side, context: Context) -> Ruling:
        chain = self.chain
        assert chain is not None
        step = Step(self.scope, context, chain.last, sign.text, right, chain.seen, chain.variables)
        if sign.text in _EQUALITIES:
            ruling = later_equality(step, sign, chain)
        elif sign.text in _INEQUALITIES:
            ruling = step.unread or closing_inequality(step, chain)
            if ruling.verdict == "given":
                ruling = rule_on_region(step, comparisons(step.left, sign.text, right), ruling) or ruling
            chain.target = chain.variable = chain.premise = None
            chain.last = right
        else:
            ruling, chain.last = Ruling("unchecked", f"the sign {sign.text} is not judged"), right
            chain.target = chain.variable = chain.premise = None
        chain.seen |= symbols_of(*step.left.versions)
        self._note_scalars([right])
        return ruling

    def _note_scalars(self, sides: list[Side]) -> None:
        self.scope.scalars |= {name.rstrip("·") for side in sides for name in symbols_of(*side.versions[:1])} - {
            "L",
            "ell",
            "Lambda",
            "calL",
        }


def _estimate_between(side: Side, scope: Scope, context: Context) -> Target | None:
    """The middle of a <= estimate <= b, both of whose ends must then be maximisers."""
    target = target_of(side, scope)
    if target and scope.model and target.head in scope.model.parameters and context.says(prose.PEAK):
        return Target(estimate(target.head))
    return target if target and target.parameter else None


def _finding(token: Token, ruling: Ruling, is_conclusion: bool) -> Finding:
    text = token.source.text
    start, end = text.rfind("\n", 0, token.offset) + 1, text.find("\n", token.offset)
    source = text[start : end if end >= 0 else len(text)][:2000]
    return Finding(
        str(token.source.path),
        token.line,
        token.offset - start + 1,
        ruling.verdict,
        ruling.message,
        source,
        ruling.slip,
        is_conclusion,
    )
