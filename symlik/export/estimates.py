"""An estimation's answer as the function `estimate`: the exceptions first, then the general case."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from symlik.analysis.charts.cells import Interval
from symlik.analysis.maxima.records import Choice, Peak, Search
from symlik.export.baking import Baker, integers_in
from symlik.export.description import header, statement_text, text_of
from symlik.export.interface import Interface, described, observed, refuse_unproved
from symlik.export.lowering import Block
from symlik.export.program import Fail, Procedure, Program, Remark, Term, call, name, number, operation
from symlik.export.properties import add_properties
from symlik.export.searches import Scan
from symlik.inference.estimate.closure import with_closed_ends
from symlik.inference.estimate.record import Case, Estimation, Requirement
from symlik.inference.estimate.values import idle_rows, with_guards
from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import MINUS_INF, UNDEFINED, ZERO, Expr, LogOfZero, is_finite
from symlik.kernel.expr.conditions import FALSE, TRUE, cases
from symlik.kernel.numeric.columns import Values

_ROUNDING = 1e-13  # in a logarithm near 0, whose terms may have cancelled
NO_ESTIMATE = Fail("no_estimate", "no estimate exists: the supremum is not attained")
_IMPOSSIBLE = Fail("invalid", "the data are impossible, whatever the parameter")
_NO_VALUE = Fail("not_covered", "a formula has no value at these data, or none in the range of doubles")
_UNRESOLVED = Fail("not_covered", "doubles cannot tell the maximum from an edge where it is not attained")
_SCAN = "The maximum has no closed form. This code scans for it, which unlike symlik's own search is not certified."


@dataclass(frozen=True)
class _Candidate:
    height: Term
    choices: tuple[Choice, ...] | None  # None if it is not attained
    found: tuple[Expr, Term] | None = None  # the variable of a search, and its value
    is_doubtful: bool = False  # a mode, or only a supremum at an open end: doubles cannot tell


def opened(record: Estimation, values: Values) -> tuple[Interface, list[Requirement], list[Case]]:
    """The interface, the checks and the cases, with the fixed values put in."""
    problem = record.problem
    refuse_unproved(case.unproved for own in (record, *record.parts) for case in own.cases)
    if any(case.is_apart for case in record.cases):
        raise Unsolved("the parameters have too many combinations of cases: export each as a problem of its own")
    if fixed := [parameter.value for parameter in problem.parameters if parameter.value in values]:
        raise InputError(f"`{fixed[0]}` is estimated, so it cannot be set")
    interface = Interface(problem, observed(problem.model), values)
    checks, bake = interface.checks(with_closed_ends(record).requirements), interface.bake
    idle = idle_rows(record, bake.point)
    safe = [with_guards(case, idle) for case in record.cases]
    guards = [(case, bake(case.guard)) for case in safe]
    return interface, checks, [_baked(case, guard, bake) for case, guard in guards if guard is not FALSE]


def estimation_program(record: Estimation, values: Values, for_readers: bool) -> Program:
    problem = record.problem
    interface, checks, answer = opened(record, values)
    interface.for_readers = for_readers
    parameters = [parameter.value for parameter in problem.parameters]
    results = dict(zip(parameters, problem.parameters, strict=True))
    results |= {text: interface.bake(e) for text, e in problem.functions}
    kind = "MAP" if problem.prior else "maximum-likelihood"
    summary = f"The {kind} estimate of {', '.join(results)}." + " Of several, it is one." * any(map(_may_tie, answer))
    branches = [(case.guard, replace(case, guard=TRUE)) for case in answer]

    def at_estimate(shell: Procedure, formulas: Sequence[Expr]) -> None:
        write = _Writer(dict(zip(shell.keys, formulas, strict=True))).case
        interface.function(shell, checks, lambda block: block.by_case(branches, write), interface.observations)

    at_estimate(Procedure("estimate", (), (), summary, keys=tuple(results)), list(results.values()))
    notes = list(add_properties(record, interface, checks, at_estimate)) if problem.show or problem.level else []
    bare = {"Likelihood": problem.likelihood, "Log-likelihood": problem.log_likelihood}
    parts = {
        "Model": [statement_text(statement) for statement in problem.model],
        **{label: [text_of(e)] for label, e in bare.items() if e is not None},
        "Prior": [statement_text(statement) for statement in problem.prior],
        "Parameter space": [text_of(record.objective.space)] if record.objective.space is not TRUE else [],
        "Conditions": described(checks),
    }
    lines = header(problem, f"The {kind} estimate of {', '.join(parameters)}", parts, values)
    is_scanned = any(not _is_one_mode(case) for case in answer if case.searches)
    return Program(tuple(interface.module.functions), (*lines, *[_SCAN] * is_scanned, *notes))


def _baked(case: Case, guard: Expr, bake: Baker) -> Case:
    def choices(given: Sequence[Choice]) -> tuple[Choice, ...]:
        return tuple(Choice(choice.variable, bake(choice.value), choice.span) for choice in given)

    def peak(p: Peak) -> Peak:
        try:
            height = ZERO if case.tied and not case.searches else bake(p.height)  # so that like cases compare equal
        except LogOfZero:
            height = MINUS_INF
        return Peak(choices(p.choices) if p.attained else (), height, p.attained)

    def search(s: Search) -> Search:
        interval = bake.interval(integers_in(s.interval) if s.whole else s.interval)
        slope = s.slope and bake(s.slope)
        return replace(
            s, interval=interval, height=bake(s.height), slope=slope, choices=choices(s.choices * s.attained)
        )

    return replace(case, guard=guard, peaks=tuple(map(peak, case.peaks)), searches=tuple(map(search, case.searches)))


def _may_tie(case: Case) -> bool:
    attained = [peak for peak in case.peaks if peak.attained]
    return bool(case.searches) or len(attained) > 1 or any(c.span for peak in attained for c in peak.choices)


def _is_one_mode(case: Case) -> bool:
    return not case.peaks and len(case.searches) == 1 and case.searches[0].concave and case.searches[0].attained


def _ends(interval: Interval) -> list[tuple[int, Expr, bool]]:
    return [(-1, interval.low, interval.low_closed), (1, interval.high, interval.high_closed)]


@dataclass(frozen=True)
class _Writer:
    results: Mapping[str, Expr]  # formulas in the parameters

    def case(self, block: Block, case: Case) -> None:
        attained = [peak for peak in case.peaks if peak.attained]
        if _is_one_mode(case):
            self.one_mode(block, case.searches[0])
        elif not attained and not any(search.attained for search in case.searches):
            block.statements.append(NO_ESTIMATE if case.peaks or case.searches else _IMPOSSIBLE)
        elif not case.searches and (case.tied or len(case.peaks) == 1):
            if _may_tie(case):
                block.statements.append(Remark("Other values may do as well."))
            self.give(block, attained[0].choices)
        else:
            candidates = [self.peak(block, peak) for peak in case.peaks]
            self.highest(block, candidates + [c for search in case.searches for c in self.modes(block, search)])

    def give(self, block: Block, choices: Sequence[Choice], found: tuple[Expr, Term] | None = None) -> None:
        if found and found[1] != name(found[0].value):
            block.assign(found[0].value, found[1])
        for position, choice in enumerate(choices):
            # An equation is shown the statistics themselves, since they may cancel its own.
            shown = ("num", "mean") if choice.value.op == "root" else ("num",)
            earlier = {c.variable: c.value for c in choices[:position] if c.value.op in shown}
            value = block.doubles.value(substitute(choice.value, earlier))
            is_used = any(e.has(choice.variable) for e in [c.value for c in choices[position + 1 :]])
            is_long = len(choices) > 1 or len(self.results) > 1 or "root" in value.ops
            if is_used or is_long:
                term = block.compound(value) if value.op == "root" and value not in block.known else block.term(value)
                block.known[value] = block.assign(choice.variable.value, term) if value.args else term
                block.known[choice.variable] = block.known[value]
            else:
                block.known[choice.variable] = block.term(value)
            if "root" in value.ops:
                _fail_if(block, operation("not", call("isfinite", block.known[choice.variable])), _NO_VALUE)
        block.give({key: cases((e, domain(e)), (UNDEFINED, TRUE)) for key, e in self.results.items()})

    def one_mode(self, block: Block, search: Search) -> None:
        scan, x = Scan(block, search), search.variable
        found = block.assign(block.module.fresh("crossing") if search.whole else x.value, scan.only_mode())
        _fail_if(block, call("isnan", found), _NO_VALUE)
        open_ends = [block.value(end) for _, end, is_closed in _ends(search.interval) if not is_closed]
        if open_ends:
            _fail_if(block, operation("or", *[operation("==", found, end) for end in open_ends]), NO_ESTIMATE)
        block.assume(search.interval.condition(x))
        self.give(block, search.choices, (x, scan.rounded(found)))

    def peak(self, block: Block, peak: Peak) -> _Candidate:
        height = peak.height
        for choice in reversed(peak.choices):
            height = substitute(height, {choice.variable: choice.value})
        value = _kept(block, "peak_height", block.term(replace(block.doubles, is_height=True).value(height)))
        if height.free:
            _fail_if(block, call("isnan", value), _NO_VALUE)
        return _Candidate(value, peak.choices if peak.attained else None)

    def modes(self, block: Block, search: Search) -> Iterator[_Candidate]:
        scan, x = Scan(block, search), search.variable
        mode = block.assign(block.module.fresh("mode"), scan.highest_mode())
        _fail_if(block, call("isinf", mode), _NO_VALUE)
        points = [("mode", mode)]
        for side, end, is_closed in _ends(search.interval):
            stem = "lower_end" if side < 0 else "upper_end"
            if is_closed and is_finite(end):
                points.insert(0, (stem, _if_inside(block, stem, end, search.interval)))
            else:
                yield _Candidate(_kept(block, f"{stem}_height", scan.height_toward(side)), None)
                flat = scan.flat_toward(side)
                if flat:
                    flat = _kept(block, f"{stem}_flat", flat)
                    points.append((f"{stem}_flat", flat))
                if search.attained and not search.whole:
                    level = scan.level_with_end(mode, flat or number(math.nan), side)
                    yield _Candidate(_kept(block, f"{stem}_level", level), None, is_doubtful=True)
        if len(points) == 1 and not search.whole:  # on some data the function may be flat, and have no mode
            points.append(("inner", _if_inside(block, "inner", search.interval.member(), search.interval)))
        for stem, point in points:
            height = _kept(block, f"{stem}_height", call("height_at", scan.height, point))
            yield _Candidate(height, search.choices if search.attained else None, (x, scan.rounded(point)))

    def highest(self, block: Block, candidates: Sequence[_Candidate]) -> None:
        """A supremum that is only approached wins only by more than rounding."""
        attained = [candidate for candidate in candidates if candidate.choices is not None]
        limits = [c.height for c in candidates if c.choices is None and not c.is_doubtful]
        doubts = [candidate.height for candidate in candidates if candidate.is_doubtful]
        best = _kept(block, "best", _greatest([candidate.height for candidate in attained]))
        if limits:
            _fail_if(block, operation(">", call("difference", _greatest(limits), best), number(_ROUNDING)), NO_ESTIMATE)
        _fail_if(block, operation("==", best, number(-math.inf)), _IMPOSSIBLE)
        if doubts:
            _fail_if(block, operation("==", _greatest(doubts), best), _UNRESOLVED)
        for candidate in attained[:-1]:
            with block.branch(operation("==", candidate.height, best)) as inner:
                self.give(inner, candidate.choices or (), candidate.found)
        self.give(block, attained[-1].choices or (), attained[-1].found)


def _if_inside(block: Block, stem: str, point: Expr, interval: Interval) -> Term:
    """NaN, which is no candidate, on data for which the interval is empty."""
    inside = cases((point, interval.condition(point)), (UNDEFINED, TRUE))
    value = block.value(inside)
    return _kept(block, stem, value) if value.args else value


def _fail_if(block: Block, condition: Term, failure: Fail) -> None:
    with block.branch(condition) as inner:
        inner.statements.append(failure)


def _kept(block: Block, stem: str, value: Term) -> Term:
    return value if value.op == "name" else block.assign(block.module.fresh(stem), value)


def _greatest(terms: Sequence[Term]) -> Term:
    return reduce(lambda a, b: call("max", a, b), terms)
