"""Rules side by side, and the operating characteristic."""

from symlik.algebra.conditions import FALSE, TRUE
from symlik.algebra.expr import PI, Expr, is_finite
from symlik.algebra.numbers import Point
from symlik.algebra.rewrite import substitute
from symlik.algebra.tidy import length
from symlik.derivation import decision_values as values
from symlik.derivation.decisions import Case, Decision
from symlik.errors import Unsolved
from symlik.writing.decision.voice import ERROR, FALSE_ALARM, MISS, RULES, Voice
from symlik.writing.page import Item
from symlik.writing.phrases import data_in_words, in_words

_LONGEST_CELL = 22
_MOST_POINTS = 12
_ORDER = ("own", "ml", "map", "bayes", "lrt", "neyman-pearson")


def compare_rules(voice: Voice) -> None:
    """In numbers if the data give the constants, and otherwise in the general case's formulas."""
    page, problem = voice.page, voice.problem
    rules = sorted((voice.record, *voice.record.rivals), key=lambda rule: _ORDER.index(rule.kind))
    constants = Point({name: value for name, value in problem.data.items() if name not in voice.record.observed})
    cases = [_case_for(rule, constants) for rule in rules]
    if len(rules) < 2 or len({case.guard for case in cases if not case.guard.free <= constants.values.keys()}) > 1:
        return
    rows = [_row(voice, rule, case, constants) for rule, case in zip(rules, cases, strict=True)]
    header = ["rule", "declares $H_1$ if", f"${FALSE_ALARM}$", f"${MISS}$", f"${ERROR}$", "risk"]
    kept = [k for k in range(len(header)) if all(row[k] for row in rows)]
    if len(kept) < 2:
        return
    page.paragraph("**Comparison.**")
    used = frozenset[str]().union(
        *[
            e.free
            for case in cases
            for e in (case.guard, case.region or TRUE, case.errors.miss if case.errors else TRUE)
        ]
    )
    given = {name: value for name, value in constants.values.items() if name in used}
    guard = next((case.guard for case in cases if not case.guard.free <= given.keys()), TRUE)
    setting = [f"with {data_in_words(given, page.tex)}"] * bool(given) + [f"if {in_words(guard, page.tex)}"] * (
        guard is not TRUE
    )
    page.say("The rules compare as follows@.", "".join(f", {clause}" for clause in setting))
    page.table(*[[row[k] for k in kept] for row in (header, *rows)])
    if any(rule.kind == "map" for rule in rules):
        page.say("No rule has a smaller average error probability than the MAP rule.")


def _case_for(rule: Decision, constants: Point) -> Case:
    if all(case.guard.free <= constants.values.keys() for case in rule.cases):
        try:
            with values.evaluating():
                return values.case_at(rule, constants)
        except Unsolved:
            pass
    return rule.cases[0]


def _row(voice: Voice, rule: Decision, case: Case, point: Point) -> list[str]:
    """A cell is empty if what belongs there is unknown or too long."""
    formulas: list[Expr | None] = [None] * 4
    if (errors := case.errors) is not None:
        averages = values.average_error(voice.problem, errors), values.bayes_risk(voice.problem, errors)
        formulas = [errors.false_alarm, errors.miss, *averages]
    cells = [_cell(voice, e, point) for e in formulas]
    return [RULES[rule.kind], region_cell(voice, case, point), *cells]


def _cell(voice: Voice, e: Expr | None, point: Point) -> str:
    if e is None or (voice.number(e, point) is None and (length(e) > _LONGEST_CELL or "cases" in e.ops)):
        return ""
    return voice.short(e, point)


def region_cell(voice: Voice, case: Case, point: Point) -> str:
    region = case.region or FALSE
    if region in (TRUE, FALSE):
        return "always" if region is TRUE else "never"
    ends = [end for part in case.intervals for end in (part.low, part.high) if is_finite(end) and end.op != "num"]
    names = {end: voice.short(end, point).strip("$") for end in ends if voice.number(end, point) is not None}
    if length(substitute(region, dict.fromkeys(names, PI))) > _LONGEST_CELL + 4:
        return ""
    return f"${voice.page.tex.naming(names).inline(region)}$"


def state_roc(voice: Voice, case: Case) -> None:
    page, roc = voice.page, case.argument.roc if case.argument else None
    if roc is None or len(roc.points) > _MOST_POINTS or voice.record.kind == "own":
        return
    lead = "**Operating characteristic.**"
    if roc.points:
        page.paragraph("@ Lowering the threshold buys detections with false alarms.", lead)
        rows: list[list[Item]] = [["declare $H_1$ if", f"${FALSE_ALARM}$", f"$1 - {MISS}$"]]
        for false_alarm, detection, region in roc.points:
            if length(region) > _LONGEST_CELL + 4:
                page.blocks.pop()
                return
            rows.append([in_words(region, page.tex), voice.short(false_alarm), voice.short(detection)])
        page.table(*rows)
    elif roc.parameter is not None and roc.detection is not None and voice.record.kind != "neyman-pearson":
        when = "" if case.guard is TRUE else f" If {in_words(case.guard, page.tex)}, then"
        moving = "moving" if when else "Moving"
        page.paragraph(
            "@@ @ the threshold until the false-alarm probability is @ gives the detection probability",
            lead,
            when,
            moving,
            roc.parameter,
        )
        page.display(r"@, \qquad 0 < @ < 1.", voice.show(roc.detection), roc.parameter)
        voice.explain()
