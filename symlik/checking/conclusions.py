"""A document's final estimates and rules, compared with the engine's once the whole argument has been read."""

from __future__ import annotations

from dataclasses import dataclass, replace

from symlik.algebra.budget import budget
from symlik.algebra.conditions import TRUE, all_of, any_of, conjuncts
from symlik.algebra.expr import Expr, Undefined, sym
from symlik.checking import prose
from symlik.checking.analysis import unhatted
from symlik.checking.comparing import JUMPS
from symlik.checking.equations import Chain
from symlik.checking.estimates import Agreement, compare
from symlik.checking.names import estimated, is_decimal
from symlik.checking.prose import Context
from symlik.checking.report import Ruling
from symlik.checking.sampling import Domain
from symlik.checking.scope import Scope, at_face_value, symbols_of
from symlik.checking.wording import at_point, number, shown, tidied
from symlik.derivation.estimates import Estimation
from symlik.errors import Unsolved
from symlik.reading.latex.tokens import Token

Key = tuple[int, int]  # a part of the document, and a sign in it
Rulings = dict[Key, tuple[Token, Ruling]]


@dataclass
class _Estimate:
    key: Key
    chain: Chain
    parameter: Expr
    context: Context
    after_a_slip: bool
    versions: list[tuple[Expr, Domain]]
    is_map: bool
    is_partial: bool  # it is stated for one case only
    is_pinned: bool  # and that case is written as formulas
    agreement: Agreement | None = None
    record: Estimation | None = None


class Conclusions:
    def __init__(self, scope: Scope, rulings: Rulings) -> None:
        self.scope, self.rulings = scope, rulings
        self.estimates: list[_Estimate] = []
        self.final: set[Key] = set()
        self.last_rule: Key | None = None
        self.notes: list[str] = []
        self.is_covered_in_words = False  # whether the prose speaks of degenerate data
        self.words = ""  # what is said after the last estimate

    def estimate(self, key: Key, chain: Chain, context: Context) -> None:
        """Note the first formula that a chain gives for an estimate."""
        scope, target = self.scope, chain.target
        assert target is not None and target.parameter is not None
        if (
            not chain.values
            or any(entry.chain is chain for entry in self.estimates[-3:])
            or not target.key.value.endswith(("^", "^MAP"))
        ):
            return
        conditions = scope.conditions
        case = any_of(*[all_of(*group) for group in scope.cases_at_hand]) if scope.cases_at_hand else TRUE
        scope.conditions = {c: False for c, is_case in conditions.items() if not is_case} | dict.fromkeys(
            conjuncts(case), False
        )
        values, scope.values = (
            scope.values,
            {key: d for key, d in scope.values.items() if not d.passing or not scope.cases_at_hand},
        )
        versions = []
        keep = tuple(key for key in scope.values if key.op == "sym" and estimated(key.value))
        for stage in (1, 2) if scope.model else ():
            for value in chain.values[:2]:
                for (e,) in scope.expanded([target.undo(value)], stage, keep):
                    loose = {
                        name
                        for name in e.free
                        if is_decimal(name) and (not symbols_of(e) or name in scope.rounded_decimals)
                    }
                    e = at_face_value(e, loose)
                    domain = scope.domain(e, stage=stage, keep=keep, loose=loose)
                    settings = {
                        key.value: at_face_value(d.versions[0])
                        for key, d in scope.values.items()
                        if stage == 2
                        and key.op == "sym"
                        and key not in keep
                        and not symbols_of(d.versions[0])
                        and key.value != target.parameter
                    }
                    is_settled = stage == 2 and any(
                        key.op != "sym" for key in scope.values if not symbols_of(scope.values[key].versions[0])
                    )
                    versions += [(e, replace(domain, data={**settings, **domain.data}, complete=not is_settled))]
        is_partial = (
            bool(scope.cases_at_hand or any(d.passing for d in scope.values.values()))
            or prose.CONDITIONAL.search(context.before + context.after) is not None
        )
        scope.conditions, scope.values = conditions, values
        is_map = (
            target.key.value.endswith("MAP") or not context.says(prose.LIKELIHOOD_ALONE) and "ML" not in chain.head.text
        )
        self.estimates.append(
            _Estimate(
                key,
                chain,
                sym(target.parameter),
                context,
                scope.has_slipped,
                versions,
                is_map,
                is_partial,
                bool(scope.cases_at_hand),
            )
        )
        self.words = ""

    def settle(self) -> None:
        model = self.scope.model
        self.final |= {self.last_rule} if self.last_rule else set()
        for parameter in dict.fromkeys(entry.parameter for entry in self.estimates):
            entries = [entry for entry in self.estimates if entry.parameter is parameter]
            self.final.add(entries[-1].key)
            if model is not None and parameter.value in model.parameters and model.estimations:
                for entry in entries:
                    self._compare(entry, model.estimations)
                self._judge([entry for entry in entries if entry.agreement])

    def _compare(self, entry: _Estimate, records: list[Estimation]) -> None:
        assert self.scope.model is not None
        tried = set()
        for record in records if entry.is_map else records[::-1]:
            for formula, domain in entry.versions:
                names = {estimated(name) or name for name in symbols_of(formula)}
                is_numeric = (
                    not names
                    and record.problem.names - self.scope.model.parameters - domain.data.keys()
                    and not entry.is_partial
                )
                if (
                    not names <= self.scope.model.names - {entry.parameter.value}
                    or is_numeric
                    or (id(record), formula, len(domain.data)) in tried
                ):
                    continue
                tried.add((id(record), formula, len(domain.data)))
                try:
                    with budget():
                        found = compare(formula, entry.parameter, record, domain)
                except (Unsolved, Undefined):
                    continue
                is_right = found.agrees and not found.differs
                if is_right or (entry.agreement is None and (found.agrees or found.differs) and domain.complete):
                    entry.agreement, entry.record, entry.versions = found, record, [(formula, domain)]
                if is_right:
                    return
            if entry.chain.target and entry.chain.target.key.value.endswith("MAP"):
                return

    def _judge(self, entries: list[_Estimate]) -> None:
        covered = {case for entry in entries if entry.agreement for case in entry.agreement.agrees}
        has_slipped = False
        for entry in entries:
            found, record = entry.agreement, entry.record
            assert found is not None and record is not None
            token, ruling = self.rulings[entry.key]
            if found.agrees and not found.differs:
                what = "it is the estimate that the problem leads to"
                if not ruling.holds or entry is entries[-1]:
                    self.rulings[entry.key] = (
                        token,
                        Ruling("proved" if found.is_proved or ruling.verdict == "proved" else "tested", what),
                    )
            elif (
                ruling.verdict == "wrong"
                or entry.after_a_slip
                or has_slipped
                or prose.OTHER_ESTIMATOR.search(entry.context.before)
            ):
                has_slipped |= ruling.verdict == "wrong"
            elif (
                found.is_ever_right and not entry.is_partial
                and (
                    found.differs.keys() <= covered - found.agrees
                    and entry is not entries[-1]
                    or prose.BOUNDARY.search(self.words)
                )
            ):
                continue
            elif not (
                entry.is_partial
                and (
                    prose.IN_WORDS.search(entry.context.before + entry.context.after)
                    or (found.is_ever_right and not entry.is_pinned)
                )
            ):
                self.rulings[entry.key], has_slipped = (token, _wrong(entry)), True
        last = entries[-1] if entries else None
        if last and last.agreement and last.record and not has_slipped and not self.is_covered_in_words:
            self.notes += [
                _omission(last, position)
                for position in sorted(last.agreement.left_out - covered)
                if last.agreement.agrees
            ]


def _wrong(entry: _Estimate) -> Ruling:
    found, record = entry.agreement, entry.record
    assert found is not None and record is not None
    position, (point, truth) = min(found.differs.items(), key=lambda pair: pair[0])
    formula = entry.versions[0][0]
    plain = sym(entry.parameter.value + "^")
    at = at_point(
        point,
        *[
            sym(name)
            for name in (formula.free | truth.free | record.cases[position].guard.free)
            if name != entry.parameter.value and not estimated(name)
        ],
    )
    message = f"{at}the maximum is at {number(point, truth)}, but this gives {number(point, unhatted(formula))}"
    better = tidied(truth) if "root" not in truth.ops and truth.free else None
    if found.is_ever_right and len(found.differs) + len(found.agrees) == 1 and not JUMPS.isdisjoint(truth.ops):
        return Ruling("wrong", f"{message}: it leaves out a boundary. It should be {shown(plain)} = {better}", "missed-boundary")
    if found.agrees:
        return Ruling(
            "wrong", f"{message}: it leaves out the case {shown(record.cases[position].guard)}", "missed-boundary"
        )
    return Ruling("wrong", message + (f". It should be {shown(plain)} = {better}" if better else ""), "wrong-estimate")


def _omission(entry: _Estimate, position: int) -> str:
    assert entry.record is not None
    case = entry.record.cases[position]
    peaks = [peak for peak in case.peaks if peak.attained]
    what = "no estimate exists" if not peaks else "the formula has no value, though an estimate exists"
    return f"the argument for {shown(sym(entry.parameter.value + '^'))} does not cover the case {shown(case.guard)}, where {what}"
