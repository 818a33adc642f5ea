"""The bare answer, as LaTeX or as text that SymPy reads: a line for each formula."""

import keyword
from collections.abc import Iterator
from dataclasses import replace

from symlik.export import decisions, estimates
from symlik.inference.decide.record import Decision
from symlik.inference.estimate.estimators import equation, estimator
from symlik.inference.estimate.record import Estimation
from symlik.kernel.errors import Unsolved
from symlik.kernel.expr import UNDEFINED, Expr
from symlik.kernel.expr.conditions import TRUE, all_of, any_of, cases
from symlik.kernel.numeric.columns import Values
from symlik.writeup.passages.phrases import notation_for

_LATEX = {
    "region": r"\text{declare } H_1 \iff",
    "p_false_alarm": r"p_{\text{false alarm}} =",
    "p_miss": r"p_{\text{miss}} =",
    "equation": "",
}


def source(record: Estimation | Decision, values: Values, language: str) -> str:
    formulas = dict(_estimators(record, values) if isinstance(record, Estimation) else _rule(record, values))
    if language == "sympy":
        return _sympy(formulas)
    tex = notation_for(record.problem)
    labels = {key: _LATEX.get(key, rf"\text{{{key.replace('_', ' ')}}} =") for key in formulas}
    if isinstance(record, Estimation):
        labels |= {f"{parameter.value}_hat": f"{tex.hat(parameter)} =" for parameter in record.problem.parameters}
    return "".join(f"{labels[key]} {tex(e)}".strip() + "\n" for key, e in formulas.items())


def _estimators(record: Estimation, values: Values) -> list[tuple[str, Expr]]:
    baked = replace(record, cases=tuple(estimates.opened(record, values)[2]))
    try:
        return [(f"{parameter.value}_hat", estimator(baked, parameter)) for parameter in record.problem.parameters]
    except Unsolved:
        return [("equation", equation(baked))]


def _rule(record: Decision, values: Values) -> Iterator[tuple[str, Expr]]:
    interface, _, answer = decisions.opened(record, values)

    def by_case(formulas: list[Expr]) -> Expr:
        guards = [case.guard if len(set(formulas)) > 1 else TRUE for case in answer]
        return cases(*zip(formulas, guards, strict=True))

    ends = [{text: end for end, text in decisions.thresholds(case).items()} for case in answer]
    yield "region", any_of(*[all_of(case.guard, case.region or TRUE) for case in answer])
    for text in dict.fromkeys(text for named in ends for text in named):
        yield text, by_case([named.get(text, UNDEFINED) for named in ends])
    errors = [case.errors for case in answer if case.errors]
    if len(errors) == len(answer):
        yield "p_false_alarm", by_case([interface.bake(pair.false_alarm) for pair in errors])
        yield "p_miss", by_case([interface.bake(pair.miss) for pair in errors])


def _sympy(formulas: dict[str, Expr]) -> str:
    from symlik.sympy_bridge.conversion import respelt, to_sympy

    def spelt(text: str) -> str:
        return text + "_" * keyword.iskeyword(text)

    return "".join(f"{key} = {respelt(to_sympy(e), spelt)}\n" for key, e in formulas.items())
