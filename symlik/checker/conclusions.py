"""A document's estimates, compared with the engine's once the whole argument has been read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symlik.checker import prose
from symlik.checker.analysis import unhatted
from symlik.checker.chains import Chain
from symlik.checker.estimates import Agreement, compare
from symlik.checker.model import StatedProblem
from symlik.checker.names import name_of
from symlik.checker.prose import Surroundings
from symlik.checker.report import Ruling
from symlik.checker.sampling import Domain
from symlik.checker.scope import DocumentScope, at_face_value, symbols_of
from symlik.checker.sides import data_for
from symlik.checker.symbols import estimate, estimated, is_decimal, tag_of
from symlik.checker.wording import at_point, number, shown, tidied
from symlik.kernel.effort import budget
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import Expr, sym
from symlik.kernel.expr.conditions import TRUE, all_of, any_of, conjuncts
from symlik.latex.tokens import Token

Key = tuple[int, int]  # a part of the document, and a sign in it
Rulings = dict[Key, tuple[Token, Ruling]]


@dataclass
class _Estimate:
    key: Key
    chain: Chain
    parameter: Expr
    context: Surroundings
    after_a_slip: bool
    is_pinned: bool  # it is stated for a case that is written as formulas
    agreement: Agreement | None = None

    @property
    def words(self) -> str:
        return self.context.before + self.context.after

    @property
    def is_partial(self) -> bool:
        return self.is_pinned or prose.CONDITIONAL.search(self.words) is not None


class Conclusions:
    def __init__(self, scope: DocumentScope, rulings: Rulings, words: str) -> None:
        self.scope, self.rulings = scope, rulings
        self.estimates: list[_Estimate] = []
        self.final: set[Key] = set()
        self.last_rule: Key | None = None
        self.notes: list[str] = []
        self.is_covered_in_words = prose.COVERS.search(words) is not None
        self.afterword = ""  # what is said after the last estimate

    def hear(self, text: str) -> None:
        self.afterword = (self.afterword + text + prose.FORMULA)[:2000]

    def estimate(self, key: Key, chain: Chain, context: Surroundings) -> None:
        """Note the first formula that a chain gives for an estimate."""
        scope, target = self.scope, chain.target
        assert target is not None and target.parameter is not None
        is_noted = any(entry.chain is chain for entry in self.estimates[-3:])
        if is_noted or not chain.last.versions or tag_of(target.key.value) not in ("", "MAP"):
            return
        entry = _Estimate(key, chain, sym(target.parameter), context, scope.has_slipped, bool(scope.cases_at_hand))
        self.estimates.append(entry)
        self.afterword = ""
        supposed = symbols_of(*[condition for group in scope.cases_at_hand for condition in group])
        if not (scope.model and target.parameter in scope.model.parameters):
            return
        if not supposed & scope.model.parameters:
            entry.agreement = _agreement(_in_its_case(scope), scope.model, entry)
        elif found := _agreement(_in_its_case(replace(scope, cases_at_hand=[])), scope.model, entry):
            entry.agreement = found if found.is_right else None  # "for t > m it falls, so ..." may conclude in general

    def settle(self) -> None:
        self.final |= {self.last_rule} if self.last_rule else set()
        for parameter in dict.fromkeys(entry.parameter for entry in self.estimates):
            entries = [entry for entry in self.estimates if entry.parameter is parameter]
            self.final.add(entries[-1].key)
            compared = [(entry, entry.agreement) for entry in entries if entry.agreement]
            for record in dict.fromkeys(id(found.record) for _, found in compared):
                self._judge([(entry, found) for entry, found in compared if id(found.record) == record])

    def _judge(self, entries: list[tuple[_Estimate, Agreement]]) -> None:
        covered = {case for _, found in entries for case in found.agrees}
        general = [entry for entry, found in entries if symbols_of(found.formula) and not entry.is_pinned] or [
            entries[-1][0]
        ]
        has_slipped = False
        for entry, found in entries:
            token, ruling = self.rulings[entry.key]
            is_last = entry is entries[-1][0]
            if found.is_right and (is_last or not ruling.holds):
                ruling = Ruling(
                    "proved" if found.is_proved else "tested", "it is the estimate that the problem leads to"
                )
            elif not (
                found.is_right
                or has_slipped
                or ruling.verdict == "wrong"
                or self._is_excused(entry, found, entry is general[-1])
            ):
                ruling = _wrong(entry, found)
            self.rulings[entry.key] = token, ruling
            has_slipped |= ruling.verdict == "wrong"
        for entry, found in entries[-1:] if not (has_slipped or self.is_covered_in_words) else ():
            self.notes += [_omission(entry, found, case) for case in sorted(found.left_out - covered) if found.agrees]

    def _is_excused(self, entry: _Estimate, found: Agreement, is_last: bool) -> bool:
        """It may follow from a slip, be another estimator, or be meant for a case that only words describe."""
        if entry.after_a_slip or prose.OTHER_ESTIMATOR.search(entry.context.before):
            return True
        is_hatted = any((name := name_of(node)) and name.is_estimate for node in entry.chain.head.tree.walk())
        if "or" in (entry.context.lead.strip(), entry.context.after.strip()):  # one of two candidates
            return found.is_ever_right or not is_hatted
        if prose.IN_WORDS.search(entry.words):
            return found.is_ever_right or "other case" not in entry.words
        if entry.is_partial:
            return found.is_ever_right and not entry.is_pinned
        is_final = is_last and is_hatted
        return found.is_ever_right and (not is_final or prose.BOUNDARY.search(self.afterword) is not None)


def _in_its_case(scope: DocumentScope) -> DocumentScope:
    """With the lasting conditions and those of this sentence, but not the cases that earlier ones took up."""
    case = any_of(*[all_of(*group) for group in scope.cases_at_hand]) if scope.cases_at_hand else TRUE
    conditions = [*(c for c, is_case in scope.conditions.items() if not is_case), *conjuncts(case)]
    values = {key: d for key, d in scope.values.items() if not (d.passing and scope.cases_at_hand)}
    return replace(scope, conditions=dict.fromkeys(conditions, False), values=values)


def _formulas(scope: DocumentScope, entry: _Estimate) -> Iterator[tuple[Expr, Domain]]:
    """Each reading of the estimate, in general and then on the numbers that the document gives."""
    assert entry.chain.target is not None
    keep = tuple(key for key in scope.values if key.op == "sym" and estimated(key.value))
    numbers = {key: at_face_value(d.versions[0]) for key, d in scope.values.items() if not symbols_of(d.versions[0])}
    data = {key.value: v for key, v in numbers.items() if key.op == "sym" and key not in (*keep, entry.parameter)}
    for stage in (1, 2):
        for value in entry.chain.last.versions[:2]:
            for (e,) in scope.expanded([entry.chain.target.undo(value)], stage, keep):
                loose = set(filter(is_decimal, e.free)) if not symbols_of(e) else scope.rounded_decimals
                formula = at_face_value(e, loose)
                domain = scope.domain(formula, stage=stage, keep=keep, loose=loose)
                known = data_for(scope, {**data, **domain.data}, formula.free) if stage == 2 else {}
                is_pinned = stage == 1 or all(key.op == "sym" for key in numbers)  # no statistic was given a value
                yield formula, replace(domain, data=known, complete=is_pinned)


def _agreement(scope: DocumentScope, model: StatedProblem, entry: _Estimate) -> Agreement | None:
    """With the first reading that is right, or else with the first that can be compared."""
    text = entry.chain.head.text
    is_ml = "ML" in text or ("MAP" not in text and entry.context.says(prose.LIKELIHOOD_ALONE))
    records = model.estimations[::-1] if is_ml else model.estimations
    formulas = {(formula, len(domain.data)): domain for formula, domain in _formulas(scope, entry)}
    first = None
    for record in records[:1] if "ML" in text or "MAP" in text else records:
        for (formula, _), domain in formulas.items() if record else ():
            assert record is not None
            names = symbols_of(unhatted(formula))
            lacks_data = not names and not entry.is_partial and model.names - model.parameters - domain.data.keys()
            if lacks_data or not names <= model.names - entry.parameter.free:
                continue
            try:
                with budget():
                    found = compare(formula, entry.parameter, record, domain)
            except (Unsolved, ArithmeticError):
                continue
            if found.is_right:
                return found
            first = first or (found if (found.agrees or found.differs) and domain.complete else None)
    return first


def _wrong(entry: _Estimate, found: Agreement) -> Ruling:
    position = min(found.differs)
    (point, truth), guard = found.differs[position], found.record.cases[position].guard
    formula = unhatted(found.formula)
    where = at_point(point, *map(sym, (formula.free | truth.free | guard.free) - entry.parameter.free))
    message = f"{where}the maximum is at {number(point, truth)}, but this gives {number(point, formula)}"
    better = tidied(truth) if "root" not in truth.ops and truth.free else None
    advice = f". It should be {shown(estimate(entry.parameter.value))} = {better}" if better else ""
    if found.agrees:
        return Ruling("wrong", f"{message}: it leaves out the case {shown(guard)}", "missed-boundary")
    if found.is_ever_right and not truth.ops.isdisjoint({"cases", "max", "min"}):
        return Ruling("wrong", f"{message}: it leaves out a boundary{advice}", "missed-boundary")
    return Ruling("wrong", message + advice, "wrong-estimate")


def _omission(entry: _Estimate, found: Agreement, position: int) -> str:
    case, name = found.record.cases[position], shown(estimate(entry.parameter.value))
    exists = any(peak.attained for peak in case.peaks)
    what = "the formula has no value, though an estimate exists" if exists else "no estimate exists"
    return f"the argument for {name} does not cover the case {shown(case.guard)}, where {what}"
