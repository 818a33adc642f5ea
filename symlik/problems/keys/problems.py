"""A description to a Problem: the keys that all kinds share."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from symlik.kernel.errors import InputError
from symlik.kernel.expr import ONE, Expr
from symlik.kernel.expr.conditions import FALSE, all_of, conjuncts, whole
from symlik.kernel.functions.catalogue.unknown import UNKNOWN
from symlik.models.composite import CompositeProblem
from symlik.models.problem import EstimationProblem, Problem, QuestionsProblem
from symlik.models.statement import ANY_LAW
from symlik.problems.data.values import read_data
from symlik.problems.description import Description, describe
from symlik.problems.formulas.reader import Formulas, name_of, observed_in, separated
from symlik.problems.formulas.shorthand import subscripted
from symlik.problems.keys.consistency import check_consistency, check_names
from symlik.problems.keys.decisions import read_decision
from symlik.problems.keys.estimations import read_estimation, worked_out
from symlik.problems.keys.lets import read_lets
from symlik.problems.keys.listings import with_listing
from symlik.problems.keys.models import MODEL_KEYS
from symlik.problems.keys.questions import read_questions, read_sheet
from symlik.problems.keys.tests import check_hypotheses, read_test
from symlik.problems.keys.voices import read_voice
from symlik.problems.keywords import KEYS, ProblemKind
from symlik.problems.mistakes import quoted, suggestion
from symlik.problems.scalars import is_sympy

_PROSE = {"title", "statement", "labels", "data", "voice", "symbols"}


_OF_A_DENSITY = {"sufficiency", "information", "posterior"}
_READERS: dict[ProblemKind, Callable[[Description, Formulas], Problem]] = {
    "estimation": read_estimation,
    "decision": read_decision,
    "test": read_test,
    "questions": read_questions,
}


def read_problem(source: Description | Mapping[str, Any] | str | os.PathLike[str]) -> Any:
    """The problem in a mapping of keys or a TOML file, of its own kind. Raises InputError at any mistake."""
    description = source if isinstance(source, Description) else describe(source)
    if "shapes" in description:
        raise description.mistake("shapes", "here a problem is of scalars")
    stems = subscripted(value for key in MODEL_KEYS for value in description.items(key))
    formulas = Formulas(_variables(description, stems), description.words(*_mathematical(description)), stems)
    formulas.assume, formulas.integers = description.items("assume"), description.items("integers")
    read_lets(description, formulas, are_samples_known=False)
    problem = _READERS[description.kind](description, formulas)
    read_lets(description, formulas, are_samples_known=True)
    problem = replace(problem, sheet=read_sheet(problem, description, formulas))
    problem = _completed(with_listing(problem, description, formulas), description, formulas)
    problem = _with_moments_alone(problem, description)
    if isinstance(problem, CompositeProblem):
        check_hypotheses(problem, description)
    return worked_out(problem, description) if isinstance(problem, EstimationProblem) else problem


def _with_moments_alone(problem: Problem, description: Description) -> Problem:
    """Where only a mean and a variance are given, what needs a density is refused, and an interval is Wald's."""
    seen = [s for graph in problem.sheet.graphs.values() for s in graph.seen]
    stated = [*[s for graph in problem.sheet.graphs.values() for s in graph.statements], *problem.sheet.prior]
    if isinstance(problem, QuestionsProblem) or all(s.family != ANY_LAW for s in stated):
        return problem
    if isinstance(problem, EstimationProblem):
        methods = {problem.method, *[method for method, _ in problem.compare]}
        is_hidden = any(UNKNOWN in s.density.ops and s.family != ANY_LAW for s in seen)
        is_credible = problem.prior and problem.level is not None
        needs_more = is_hidden or is_credible or problem.show & _OF_A_DENSITY or problem.interval not in (None, "wald")
        if methods <= {"own", "moments", "linear"} and not needs_more:
            return replace(problem, interval=None if problem.level is None else "wald")
    uses = "`find`, your own `estimator`, the methods `moments` and `linear`, and Wald intervals"
    raise description.mistake(None, f"`{ANY_LAW}` gives no likelihood: it serves for {uses}")


def _variables(description: Description, stems: frozenset[str]) -> set[str]:
    """The names that are observed or estimated, which must be known before `e` and `pi` can be read."""
    names: set[str] = set()
    for key in MODEL_KEYS:
        names = names.union(*description.each(key, partial(observed_in, subscripted=stems)))
    key = "unknown" if "unknown" in description else "estimate"
    with description.at(key):
        for value in separated(description.items(key)):
            words = set(re.findall(r"[^\W\d]\w*(?!\w*\s*\()", name_of(value)))
            names |= {name_of(word) for word in words} if len(words) == 1 else set()
    return names


def _mathematical(description: Description) -> list[str]:
    return [key for key in KEYS if key in description and key not in _PROSE]


def _completed(problem: Problem, description: Description, formulas: Formulas) -> Problem:
    stated = description.each("assume", lambda value: _assumption(value, formulas))
    known = problem.readable
    with description.at("assume"):
        check_names(stated, known)
    known = known.union(*[condition.free for condition in stated])
    with description.at("integers"):
        integers = [_integer(value, known, formulas) for value in separated(description.items("integers"))]
    assume = all_of(*stated, *integers, *formulas.declared(known), *formulas.samples.conditions, *problem.assume)
    problem = replace(
        problem,
        title=description.one("title", _text) or "",
        statement=description.one("statement", _text) or "",
        **read_voice(description),
        assume=conjuncts(assume),
        samples=dict(formulas.samples.columns),
        starts={name: span.first.value for name, span in formulas.samples.spans.items() if span.first is not ONE},
        originals=formulas.originals,
        toml=description.as_toml(*_mathematical(description)),
    )
    with description.at(None):
        problem = replace(problem, assume=(*problem.assume, *formulas.samples.bounds(problem.formulas)))
    problem = check_consistency(problem, description)
    with description.at("data"):
        return replace(problem, data=read_data(description.items("data"), problem, description.folder))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"expected text, not {quoted(value)}")
    return value.strip()


def _assumption(value: object, formulas: Formulas) -> Expr:
    condition = formulas.condition(value).value
    if condition is FALSE:
        raise InputError(f"{quoted(value)} is never true")
    return formulas.samples.quantified(condition)


def _integer(value: object, known: frozenset[str], formulas: Formulas) -> Expr:
    if not (isinstance(value, str) or is_sympy(value)):
        raise InputError(f"expected a name, not {quoted(value)}")
    name = formulas.name(value)
    if name not in known:
        raise InputError(f"{quoted(name)} is not a name in this problem{suggestion(name, known)}")
    return formulas.samples.quantified(whole(formulas.named(name)))
